"""threadback mcp."""

import asyncio
from importlib.metadata import version
from pathlib import Path
from typing import Any

import click
from sqlalchemy.exc import DatabaseError

from memory_core import Memory, ThreadbackError
from memory_core.ask.serving import INSTRUCTIONS
from memory_core.cli.common import archive_option, open_existing, say
from memory_core.store.database import database_trouble


@click.command()
@archive_option
@click.option("--setup", is_flag=True, help="Print the lines to paste into an assistant, and stop.")
def mcp(archive: Path, setup: bool) -> None:
    """Serve the read-only tools to an assistant, over standard input and output."""
    with open_existing(archive) as memory:
        if setup:
            say(memory.agents.mcp_setup().config)
        else:
            asyncio.run(_serve(memory))


async def _serve(memory: Memory) -> None:
    # No other command should wait for the SDK to load.
    from mcp import types
    from mcp.server import Server
    from mcp.server.stdio import stdio_server

    hints = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
    tools = [
        types.Tool(name=spec.name, description=spec.description, input_schema=spec.parameters, annotations=hints)
        for spec in memory.agents.tools()
    ]

    async def list_tools(*_: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(_: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            text, failed = await asyncio.to_thread(memory.agents.call, call.name, call.arguments or {}), False
        except ThreadbackError as error:
            text, failed = str(error), True
        except DatabaseError as error:
            text, failed = database_trouble(error), True
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    server = Server(
        "threadback",
        version=version("threadback"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
