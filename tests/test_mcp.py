import asyncio
import json
import os
import re
import shlex
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from memory_core import Memory, ThreadbackError
from tests.archives import ENCODERS, FLAT
from tests.tables.made import PURCHASES

# Runs the module that the lines name, with the stand-in models.
WITH_STAND_INS = """
import runpy, sys, memory_core.memory, tests.archives
memory_core.memory.Encoders = lambda: tests.archives.ENCODERS
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


def test_the_sdk_s_client_is_served_while_another_process_owns_the_archive(memory, add):
    add(*FLAT, *PURCHASES)
    (server,) = json.loads(memory.agents.mcp_setup().config)["mcpServers"].values()
    arguments = ["-c", WITH_STAND_INS, *server["args"][server["args"].index("-m") + 1 :]]
    addresses = {name: value for name, value in os.environ.items() if name.startswith("THREADBACK_")}
    started = StdioServerParameters(
        command=server["command"], args=arguments, cwd=Path(__file__).parent.parent, env=addresses
    )

    async def converse():
        async with Client(started) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                return result.is_error, result.content[0].text

            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == ["ask", "search", "read", "find_images", "tables", "calculate"]
            assert all(
                tool.annotations.read_only_hint and "reason" not in tool.input_schema["required"] for tool in tools
            )

            _, answer = await call("ask", question="Who repaired the boiler?")
            assert re.search(r"<answer>\nYusuf: “.*” \[m4\]\n", answer)
            assert f'Tue 2025-02-11:\n[m4] 18:00 Marek: "{FLAT[3][2]}"' in answer
            table = memory.tables()[0].name
            assert f"{table} (4 rows" in (await call("tables"))[1]
            assert "4 rows" in (await call("calculate", table=table, operation="sum", column="total"))[1]
            assert FLAT[8][2] in (await call("read", since="2025-05-01", until="2025-05-31"))[1]
            assert re.findall(r"\[m(\d+)\]", (await call("ask", question="Summarise May"))[1]) == ["9", "10"]
            assert not (await call("find_images", description="a receipt"))[0]

            add(("2025-07-01T10:00", "Noor", "The kayak is in the shed."))
            assert "in the shed" in (await call("search", query="kayak"))[1]

            for name, arguments, advice in [
                ("search", {"query": "x", "speaker": "Zed"}, "Speakers include"),
                ("ask", {"question": " "}, "Invalid call. question"),
                ("forget", {}, "The tools are ask"),
            ]:
                failed, text = await call(name, **arguments)
                assert (failed, advice in text) == (True, True)

    asyncio.run(converse())
    assert memory.history() == []


def test_a_server_holds_the_archive_only_during_a_call(memory, add, tmp_path):
    add(*FLAT)
    memory._archive.close()
    with Memory(tmp_path / "archive", _encoders=ENCODERS) as served:
        assert "Note:" not in served.agents.call("search", {"query": "boiler"})
        assert add(("2025-07-01T10:00", "Noor", "The kayak is in the shed.")).added == 1
        memory.forget(message=4)
        assert "boiler" not in served.agents.call("search", {"query": "Yusuf"})
        with pytest.raises(ThreadbackError, match="no such message"):
            served.agents.call("read", {"around": [4]})


def test_the_lines_name_the_archive_whatever_its_path_holds(tmp_path):
    folder = tmp_path / "Noor's “chats”"
    with Memory(folder, _encoders=ENCODERS) as memory:
        setup = memory.agents.mcp_setup()
    server = json.loads(setup.config)["mcpServers"]["threadback-noor-s-chats"]
    assert server["args"][-3:] == ["mcp", "--archive", str(folder)]
    assert shlex.split(setup.command) == [server["command"], *server["args"]]
    assert all(server["env"][name] == "" for name in setup.to_fill_in)
