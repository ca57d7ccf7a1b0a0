"""Checks the wire against a real local server, which CI has none of. It says nothing of the model's quality.

    python -m tests.llm.real_server http://localhost:11434/v1 qwen3:8b [CHECK...]

The model must call a tool when it has nothing else to go on. Give the server a small context: it is filled twice.
"""

import os
import sys
import threading
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from memory_core import Budget, Filters, Memory, ModelChoice, Scan
from memory_core.llm import ModelError, Request, UserMessage, connect
from memory_core.llm.context import Context
from memory_core.llm.local_servers import find_models
from memory_core.spending.ledger import read_ledger
from tests.archives import ENCODERS, FLAT, write_chat

QUESTION = "What did Ines name the kitten?"
LONGEST_REPLY = 100


class Brief:
    """Keeps the replies short, for a slow computer, and prints each exchange."""

    def __init__(self, choice):
        self._model = connect(choice)
        self.choice, self.server = choice, self._model.server
        self.count = 0

    def complete(self, request):
        self.count += 1
        print(f"  sent {len(request.turns)} turns, {len(request.tools)} tools, room for {request.max_output_tokens}")
        reply = self._model.complete(request.limited_to(LONGEST_REPLY))
        print(f"  read {reply.usage.input_tokens} tokens: {reply.message.tool_calls or reply.message.text!r:.150}")
        return reply


def listing(_memory, model):
    names = [found.name.removesuffix(":latest") for found in find_models([model.choice.base_url])]
    assert model.choice.name.removesuffix(":latest") in names
    assert model.server().context
    return names, model.server()


def streaming(memory, model):
    texts = []
    trace = memory.ask(QUESTION, method="rag", evidence=3, model=model, on_text=texts.append)
    assert len(texts) > 2
    assert trace.calls[0].usage.output_tokens
    return f"{len(texts)} updates", trace.answer, trace.error


def stopping(memory, model):
    stop, stopped = threading.Event(), []

    def on_text(_):
        stopped.append(perf_counter())
        stop.set()

    trace = memory.ask(QUESTION, method="rag", evidence=3, model=model, on_text=on_text, stop=stop)
    assert (trace.error_kind, bool(trace.evidence)) == ("stopped", True)
    return f"returned after {perf_counter() - stopped[0]:.2f} s"


def tool_round(memory, model):
    trace = memory.ask(QUESTION, method="reconstruct", model=model, budget=Budget(rounds=1), on_text=len)
    steps = [(step.tool, step.failed) for step in trace.steps if step.call == 0]
    assert steps, [call.error for call in trace.calls]
    assert trace.calls[1].usage.output_tokens, trace.error
    return steps, trace.answer, trace.error, trace.notices


def scanning(memory, model):
    only = Filters(speakers=("Ines Rocha",))
    scan = Scan(name="pet", question="Is it about a pet?", per="message", filters=only)
    report = memory.scan(scan, model, max_tokens=10**6)
    assert report.messages, report.error
    return report.summary()


def long_scan(memory, model):
    scan = Scan(name="pets", question="Is it about a pet?", labels=("yes", "no"))
    report = memory.scan(scan, model, max_tokens=10**6)
    assert report.calls
    assert all(call.usage.input_tokens < model.server().context for call in report.calls)
    return report.summary(), report.error


def too_long(memory, model):
    trace = memory.ask(QUESTION, method="full-context", model=model, budget=Budget(tokens=10**7))
    assert (trace.error_kind, trace.calls) == ("too_long", [])
    return trace.error


def overflowing(_memory, model):
    """What was not fitted is refused by the server, or found out afterwards."""
    context = Context(model)
    request = Request("Be brief.", (UserMessage("1234567890" * (context.tokens // 9)),), max_output_tokens=1)
    try:
        try:
            usage = model.complete(request).usage
        except ModelError as error:
            if error.kind != "truncated":
                raise
            usage = error.usage
        context.check_was_read_whole(request, usage)
    except ModelError as error:
        assert error.kind == "too_long"
        return str(error)
    raise AssertionError("It went unnoticed.")


def main(base_url, name, *only):
    model = Brief(ModelChoice("compatible", name, base_url, timeout=600))
    with TemporaryDirectory() as folder, Memory(Path(folder, "archive"), _encoders=ENCODERS) as memory:
        os.environ["THREADBACK_HOME"] = folder
        pages = range((model.server().context or 0) // 40)
        diary = [("2025-07-01T10:00", "Noor", f"Diary, page {n}. " + "The cat slept all day. " * 8) for n in pages]
        memory.ingest(write_chat(Path(folder, "chat.jsonl"), [*FLAT, *diary], "Chat"))
        for check in (listing, streaming, stopping, tool_round, scanning, long_scan, too_long):
            if not only or check.__name__ in only:
                print(f"{check.__name__}:")
                print("  ok", check(memory, model))
        assert len(read_ledger().entries) == model.count
        if not only or "overflowing" in only:
            print("overflowing:")
            print("  ok", overflowing(memory, model))


if __name__ == "__main__":
    main(*sys.argv[1:])
