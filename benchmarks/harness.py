"""Imports question sets once, and walks their questions again and again without repeating the models' work."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from memory_core import Memory, Trace
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.local.walk import Walked, walk
from memory_core.encoders import Encoders
from memory_core.encoders.reader import READER_MODEL, Excerpt, Marked
from memory_core.encoders.second_reader import SECOND_READER_MODEL, Reply
from memory_core.encoders.text import RERANKER_MODEL
from memory_core.encoders.torch_model import ADAPTER
from memory_core.evaluation.datasets import Case, read_cases
from memory_core.evaluation.plan import Item
from memory_core.store.archive import Archive

CHATS = Path(__file__).resolve().with_name("chats")
"""Invented chats and their questions, all model-written and model-labelled."""


@dataclass
class Result:
    case: Case
    question: Item
    asks: str
    labels: list[str]
    """Of the messages reached, best first."""
    signals: list[dict[str, float]]

    def rescored(self, weights: Mapping[str, float]) -> "Result":
        totals = [sum(weights[name] * value for name, value in signals.items()) for signals in self.signals]
        # Ties go by label, or the original order would leak the signals that were left out.
        order = sorted(range(len(totals)), key=lambda i: (-totals[i], self.labels[i]))
        return Result(
            self.case, self.question, self.asks, [self.labels[i] for i in order], [self.signals[i] for i in order]
        )


@dataclass
class Run:
    case: Case
    question: Item
    inquiry: Inquiry
    walked: Walked

    def result(self) -> Result:
        messages = self.inquiry.messages(self.walked.ranked)
        labels = [self.case.labels[int(message.source_id or 0)] for message in messages.values()]
        return Result(
            self.case,
            self.question,
            self.inquiry.reading.asks,
            labels,
            [self.walked.scores.signals.get(id_, {}) for id_ in messages],
        )


class Bench:
    def __init__(self, files: Iterable[Path], work: Path) -> None:
        work.mkdir(parents=True, exist_ok=True)
        self._saved = sqlite3.connect(work / "scores.sqlite", timeout=60, isolation_level=None)
        self._saved.execute("PRAGMA synchronous = OFF")
        self._saved.execute("PRAGMA journal_mode = WAL")
        self._saved.execute("CREATE TABLE IF NOT EXISTS saved (key TEXT PRIMARY KEY, value TEXT)")
        self._reader = f"{READER_MODEL} {hashlib.sha256(ADAPTER.read_bytes()).hexdigest()[:12]}"
        self.encoders = Encoders(
            reranker=lambda: self._rerank, reader=lambda: self._read, second_reader=lambda: self._read_again
        )
        self.cases = [(_measurable(case), _imported(case, work)) for file in files for case in _cases(file)]

    def inquiries(self, *, unanswerable: bool = False) -> Iterator[tuple[Case, Item, Inquiry]]:
        for case, folder in self.cases:
            archive = Archive(folder)
            with archive.session() as session:
                for question in case.questions:
                    if unanswerable or not question.unanswerable:
                        trace = Trace(question=question.text, method="auto")
                        yield case, question, Inquiry(archive, self.encoders, session, trace, lambda _: None)
            archive.close()

    def runs(self) -> Iterator[Run]:
        return (Run(case, question, inquiry, walk(inquiry)) for case, question, inquiry in self.inquiries())

    def _rerank(self, question: str, passages: Sequence[str]) -> list[float]:
        return self._once(RERANKER_MODEL, Encoders().reranker, question, passages)

    def _read(self, question: str, excerpts: Sequence[Excerpt]) -> list[list[Marked | None]]:
        found = self._once(self._reader, Encoders().reader, question, excerpts)
        return [[marked and Marked(*marked) for marked in parts] for parts in found]

    def _read_again(self, question: str, passage: str) -> list[Reply]:
        def load() -> Callable[[str, Sequence[str]], list[list[Reply]]]:
            return lambda asked, passages: [Encoders().second_reader()(asked, one) for one in passages]

        return [Reply(*reply) for reply in self._once(SECOND_READER_MODEL, load, question, [passage])[0]]

    def _once(self, name: str, load: Callable[[], Any], question: str, items: Sequence[Any]) -> list[Any]:
        keys = [json.dumps([name, question, item]) for item in items]
        known = dict(self._saved.execute(f"SELECT * FROM saved WHERE key IN ({','.join('?' * len(keys))})", keys))
        if new := {key: item for key, item in zip(keys, items, strict=True) if key not in known}:
            values = dict(zip(new, map(json.dumps, load()(question, list(new.values()))), strict=True))
            self._saved.executemany("INSERT OR REPLACE INTO saved VALUES (?, ?)", values.items())
            known |= values
        return [json.loads(known[key]) for key in keys]


def _cases(file: Path) -> Iterable[Case]:
    if not file.resolve().is_relative_to(CHATS):
        return read_cases(file)
    chat, case = json.loads(file.read_bytes()), Case(file.stem)
    for name in chat.get("includes", ()):
        included = json.loads((CHATS / f"{name}.json").read_bytes())["messages"]
        chat["messages"] += [[f"{name} {label}", *rest] for label, *rest in included]
    for label, conversation, speaker, time, text in chat["messages"]:
        case.say(label, speaker, datetime.fromisoformat(time), text)
        case.rows[-1]["conversation"] = conversation
    for item in chat["questions"]:
        case.ask(item["question"], " | ".join(item["accept"]), item["kind"], item["evidence"])
    return [case]


def _measurable(case: Case) -> Case:
    """With only the questions in words alone that have labelled evidence, or no answer."""
    kept = [item for item in case.questions if not item.captioned and (item.evidence or item.unanswerable)]
    return replace(case, questions=kept)


def _imported(case: Case, work: Path) -> Path:
    content = "".join(json.dumps(row) + "\n" for row in case.rows).encode()
    folder = work / hashlib.sha256(content).hexdigest()[:12]
    with Memory(folder) as memory:
        status = memory.status()
        if status.pending or not status.messages:
            (folder / "chat.jsonl").write_bytes(content)
            memory.ingest(folder / "chat.jsonl")
    return folder
