"""`Memory.agents`: the archive's tools for other assistants, and the lines that set one up."""

import json
import os
import re
import shlex
import subprocess
import sys
import threading
from collections.abc import Mapping
from typing import Any, NamedTuple

from memory_core.areas.answers import Answers
from memory_core.areas.engine import Engine
from memory_core.ask.serving import serve, specs
from memory_core.errors import ThreadbackError
from memory_core.llm import ToolSpec
from memory_core.store import servers

# An assistant starts its servers with next to no environment. These say where the local models lie.
_INHERITED = ("HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "XDG_CACHE_HOME")


class McpSetup(NamedTuple):
    config: str
    """JSON, for the `mcpServers` file of Claude Desktop, Cursor and most others."""
    command: str
    """For an assistant that asks for a command line."""
    to_fill_in: tuple[str, ...]
    """The variables that `config` leaves empty, because they may hold a password."""


class Agents:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._archive = engine.archive
        self._one_at_a_time = threading.Lock()

    def tools(self) -> list[ToolSpec]:
        return specs()

    def call(self, name: str, arguments: Mapping[str, Any]) -> str:
        """Stores nothing and calls no language model. Raises ThreadbackError for a call that cannot be answered.

        An assistant keeps its server running for days, so the archive is let go of after each call.
        """
        with self._one_at_a_time:
            if not servers.is_archive(self._archive.folder):
                raise ThreadbackError(f"There is no longer an archive in {self._archive.folder}.")
            try:
                return serve(Answers(self._engine).asker(), name, arguments)
            finally:
                self._archive.close()

    def mcp_setup(self) -> McpSetup:
        """What to paste into an assistant, so that it starts `threadback mcp` on this archive."""
        folder, placement = self._archive.folder, self._archive.placement
        arguments = ["-P", "-m", "memory_core.cli", "mcp", "--archive", str(folder)]
        needed = {
            servers.DATABASE_URL: placement.postgresql,
            servers.QDRANT_URL: placement.qdrant,
            servers.QDRANT_KEY: placement.qdrant and servers.QDRANT_KEY in os.environ,
        }
        secrets = {name: "" for name, is_needed in needed.items() if is_needed}
        server: dict[str, Any] = {"command": sys.executable, "args": arguments}
        if environment := {name: os.environ[name] for name in _INHERITED if name in os.environ} | secrets:
            server["env"] = environment
        name = "-".join(["threadback", *re.findall(r"[a-z0-9]+", folder.name.lower())])[:40]
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        config = json.dumps({"mcpServers": {name: server}}, indent=2, ensure_ascii=False)
        return McpSetup(config, join([sys.executable, *arguments]), tuple(secrets))
