"""Imports question sets once, and walks their questions again and again without repeating the models' work."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from benchmarks.question_sets import Case, Question, read_cases
from memory_core import Memory, Trace
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.walk import Walked, walk
from memory_core.encoders import Encoders
from memory_core.store.archive import Archive


@dataclass
class Run:
    case: Case
    question: Question
    inquiry: Inquiry
    walked: Walked

    def labels(self, message_ids: Sequence[int]) -> list[str]:
        return [self.case.labels[int(m.source_id or 0)] for m in self.inquiry.messages(message_ids).values()]

    def returned(self) -> list[str]:
        return self.labels(self.walked.ranked[:20])


class Bench:
    def __init__(self, files: Iterable[Path], work: Path) -> None:
        work.mkdir(parents=True, exist_ok=True)
        self._saved = work / "reranker.json"
        self._scores: dict[str, dict[str, float]] = json.loads(self._saved.read_bytes()) if self._saved.exists() else {}
        self._encoders = Encoders(reranker=lambda: self._rerank)
        self.cases = [(case, _imported(case, work)) for file in files for case in read_cases(file)]

    def runs(self, weights: Mapping[str, float], *, clues: bool = True, unanswerable: bool = False) -> Iterator[Run]:
        for case, folder in self.cases:
            archive = Archive(folder)
            with archive.session() as session:
                for question in case.questions:
                    if unanswerable or question.kind != "unanswerable":
                        trace = Trace(question=question.text, method="auto")
                        inquiry = Inquiry(archive, self._encoders, session, trace, lambda _: None)
                        yield Run(case, question, inquiry, walk(inquiry, weights, clues=clues))
            archive.close()
        self._saved.write_text(json.dumps(self._scores), "ascii")

    def _rerank(self, question: str, passages: Sequence[str]) -> list[float]:
        known = self._scores.setdefault(question, {})
        if new := [passage for passage in passages if passage not in known]:
            known.update(zip(new, Encoders().reranker()(question, new), strict=True))
        return [known[passage] for passage in passages]


def recall(results: Iterable[tuple[Case, Question, list[str]]]) -> dict[str, float]:
    """The mean share of a question's evidence among the first 10 and 20 messages, in percent."""
    shares = defaultdict(list)
    for case, question, labels in results:
        for group in [case.dataset, *(["multi-hop"] if question.kind == "multi-hop" else [])]:
            for depth in (10, 20):
                shares[f"{group}@{depth}"].append(len(question.evidence & set(labels[:depth])) / len(question.evidence))
    return {name: round(100 * mean(values), 1) for name, values in shares.items()}


def _imported(case: Case, work: Path) -> Path:
    content = "".join(json.dumps(row) + "\n" for row in case.rows).encode()
    folder = work / hashlib.sha256(content).hexdigest()[:12]
    with Memory(folder) as memory:
        status = memory.status()
        if status.pending or not status.messages:
            (folder / "chat.jsonl").write_bytes(content)
            memory.ingest(folder / "chat.jsonl")
    return folder
