import json
import socket
from contextlib import ExitStack

import pytest

from memory_core import ThreadbackError
from memory_core.llm.local_servers import find_models
from tests.llm.wire import serving


def test_models_are_found_where_a_server_lists_them_and_no_key_is_sent(monkeypatch):
    monkeypatch.setenv("THREADBACK_COMPATIBLE_API_KEY", "secret")
    asked = []

    def saying(content, status=200):
        def respond(handler):
            asked.append((handler.command, handler.path, handler.headers["authorization"]))
            handler.begin(status=status)
            handler.wfile.write(content.encode())

        return serving(respond)

    listing = json.dumps({"data": [{"id": name} for name in ("qwen3:8b", "nomic-embed-text", "gpt-oss:120b-cloud")]})
    servers = [saying(listing), saying('{"data": null}'), saying("<html>"), saying(listing, 401), saying("[]")]
    with ExitStack() as stack, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        addresses = [*map(stack.enter_context, servers), f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"]
        found = find_models(addresses)
    assert [(model.base_url, model.name, model.choice.is_local) for model in found] == [
        (addresses[0], "qwen3:8b", True),
        (addresses[0], "gpt-oss:120b-cloud", False),
    ]
    assert asked == [("GET", "/v1/models", None)] * len(servers)


def test_only_this_computer_is_searched(monkeypatch):
    monkeypatch.setattr("memory_core.llm.local_servers._served_at", lambda _: pytest.fail("It was asked."))
    with pytest.raises(ThreadbackError, match="not this computer"):
        find_models(["http://models.invalid/v1"])
