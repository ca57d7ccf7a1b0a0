"""Whatever fails, and wherever: the ledger is what the server billed, plus the calls that it marks as unknown."""

import json
import shutil
import subprocess
import sys
import threading
from decimal import Decimal
from itertools import takewhile
from random import Random

import httpx2
import pytest

from memory_core import Scan
from memory_core.llm import Cost, Price, Usage, cost_in_words
from memory_core.llm.bill import UNFINISHED
from memory_core.locations import archive_folder
from memory_core.spending import policy, today
from memory_core.spending.ledger import calls_in, read_ledger
from memory_core.spending.report import Total, calls_csv
from tests.archives import FLAT
from tests.llm.wire import CHOICES, PROVIDERS, MockServer, cut_short, error, events, reply, streamed
from tests.scripted import calls

QUESTION = "What is the kitten called?"
PRICE = Price(input=2, cached="0.5", cache_write=3, output=10)
LABELS = json.dumps({"labels": [{"item": 1, "label": "yes", "turn": 1}]})
TOLD = ("answer", "tool", "tool", "empty", "cut", "failed")
FREE = ("limited", "overloaded", "refused connection")
UNTOLD = ("timeout", "hung up", "gateway", "garbage", "no usage", "broken stream", "stopped")


class Biller:
    """Bills by its own count, and keeps apart what it never got to report."""

    def __init__(self, provider, random):
        self.provider, self.random = provider, random
        self.told, self.untold, self.fates = Decimal(0), [], []
        self.stop, self.released = threading.Event(), threading.Event()
        self.lock = threading.Lock()
        self.deck = [*TOLD, *FREE, *UNTOLD] * 2
        random.shuffle(self.deck)

    def __call__(self, body):
        with self.lock:
            possible = (fate for fate in self.deck if body.get("stream") or fate not in ("stopped", "broken stream"))
            if fate := next(possible, None):
                self.deck.remove(fate)
            fate = fate or "answer"
            read = self.random.randint(len(json.dumps(body)) // 5, len(json.dumps(body)) // 2)
            written = self.random.randint(1, body.get("max_tokens") or body["max_output_tokens"])
            usage = Usage(
                input_tokens=read, cached_tokens=read // 3, cache_write_tokens=read // 4, output_tokens=written
            )
            self.fates.append(fate)
            self.told += PRICE.cost(usage) if fate in TOLD else 0
            self.untold += [PRICE.cost(usage)] if fate in UNTOLD else []
        if fate == "stopped":
            released = self.released
            self.stop.set()
            released.wait(30)
        return self._response(fate, body, usage)

    def _response(self, fate, body, usage):
        provider = self.provider
        text = LABELS if "labels" in json.dumps(body) else "Pepper [m3]."
        good = reply(provider, {"tool": calls("no_such_tool"), "empty": ""}.get(fate, text), usage)
        good = cut_short(provider, good) if fate == "cut" else good
        failures = {
            "failed": good | {"error": {"code": "server_error", "message": "Lost"}},
            "limited": error(429),
            "overloaded": error(503),
            "refused connection": httpx2.ConnectError("Refused"),
            "timeout": httpx2.ReadTimeout("Slow"),
            "hung up": httpx2.RemoteProtocolError("Disconnected"),
            "gateway": error(504),
            "garbage": httpx2.Response(200, text="<html>"),
            "no usage": good | {"usage": None},
            "broken stream": streamed(events(provider, good)[:3]),
        }
        return failures.get(fate, streamed(events(provider, good)) if body.get("stream") else good)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_ledger_is_the_servers_bill_plus_the_calls_marked_unknown(memory, add, provider):
    add(*FLAT[:3])
    random, cap = Random(provider), Decimal(2)
    policy.set_price(str(CHOICES[provider]), **PRICE.model_dump())
    policy.set_caps(day_usd=cap, question_usd="0.09")
    biller, shown = Biller(provider, random), []
    server = MockServer(provider, *[biller] * 500)
    for turn in takewhile(lambda _: biller.deck, range(60)):
        biller.stop, biller.released = threading.Event(), threading.Event()
        if turn % 5 == 4:
            scan = Scan(name=f"pet {turn}", question="A pet?", labels=("yes", "no"))
            shown += memory.scan(scan, server.model, max_usd=1).calls
        else:
            on_text = random.choice([None, len, len])
            shown += memory.trace(memory.ask(QUESTION, model=server.model, on_text=on_text, stop=biller.stop).id).calls
        biller.released.set()

        ledger = calls_in(memory._archive)
        cost, unknown = Cost.of(ledger), [call.up_to_usd for call in ledger if call.cost_usd is None]
        assert (ledger, len(ledger)) == (shown, len(biller.fates))
        assert (cost.priced_usd, cost.unknown_calls, cost.unpriced_calls) == (biller.told, len(biller.untold), 0)
        assert all(billed <= most for billed, most in zip(biller.untold, unknown, strict=True))
        assert cost.priced_usd + cost.up_to_usd == today.counted() <= cap
    assert biller.deck == []


def test_a_call_under_way_when_its_process_dies_is_in_the_ledger(memory):
    script = """
import os, sys
from pathlib import Path
from memory_core.llm import Request, UserMessage
from memory_core.spending import Meter
from memory_core.store.archive import Archive
from tests.scripted import ScriptedModel
dying = ScriptedModel(lambda _: os._exit(9))
Meter(Archive(Path(sys.argv[1]))).reserve(dying, Request("", (UserMessage("Hello"),))).send("answering")
"""
    assert subprocess.run([sys.executable, "-c", script, memory._archive.folder], check=False).returncode == 9
    entries = read_ledger().entries
    assert [(entry.call.error, entry.call.up_to_usd) for entry in entries] == [(UNFINISHED, today.counted())]
    assert Total.of(entries).cost_in_words() == "unknown, up to $0.0186"
    assert ",unknown," in calls_csv(entries).decode()


def test_a_copy_made_during_a_call_does_not_count_it_again(archives):
    home, _ = archives

    def copying(_body):
        shutil.copytree(archive_folder("Home"), archive_folder("A copy"))
        return reply("openai", "Pepper [m3].")

    trace = home.ask(QUESTION, model=MockServer("openai", copying).model)
    assert [entry.call for entry in read_ledger().entries] == trace.calls


@pytest.mark.parametrize(
    ("reported", "usd"),
    [
        ({"cost": 0.0123}, "0.0123"),
        ({"cost": 0}, "0"),
        ({"cost": 0.001, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.02}}, "0.021"),
        ({"cost": {"total_cost": 0.5}}, "0.5"),
        ({"estimated_cost": 0.25}, "0.25"),
        ({"cost_in_usd_ticks": 123_000_000}, "0.0123"),
        ({"cost": -1}, "0.0004"),
        ({"cost": "free"}, "0.0004"),
    ],
)
def test_the_cost_that_a_server_reports_comes_before_any_price(memory, reported, usd):
    policy.set_price(str(CHOICES["compatible"]), **PRICE.model_dump())
    body = reply("compatible", "OK")
    memory.test_model(MockServer("compatible", body | {"usage": body["usage"] | reported}).model)
    assert [entry.call.cost_usd for entry in read_ledger().entries] == [Decimal(usd)] == [today.counted()]


@pytest.mark.parametrize(
    ("cost", "words"),
    [
        (("0", 1, "0.00001", 0), "unknown, up to $0.0001"),
        (("0.012", 2, "0.04001", 0), "$0.0120 + unknown, up to $0.0401"),
        (("0", 1, "1.001", 3), "unknown, up to $1.01 + 3 unpriced"),
    ],
)
def test_an_upper_bound_is_never_rounded_down(cost, words):
    assert cost_in_words(Cost(Decimal(cost[0]), cost[1], Decimal(cost[2]), cost[3])) == words
