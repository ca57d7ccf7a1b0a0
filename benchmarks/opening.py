"""Measures the messages that `auto` sends first: their tokens, and how often they hold the labelled evidence.

python -m benchmarks.opening WORK_FOLDER FILE...
"""

import sys
from pathlib import Path
from statistics import mean, median

from benchmarks.harness import Bench
from memory_core.ask.groundwork import Groundwork
from memory_core.ask.model.briefing import Briefing
from memory_core.ask.model.sizing import choose_opening
from memory_core.llm import estimate_tokens


def main(work: Path, files: list[Path]) -> None:
    rows: dict[str, list[tuple[int, bool, bool]]] = {"as sized": [], "the best 20": []}
    for case, question, inquiry in Bench(files, work).inquiries():
        local = Groundwork(inquiry, 10)
        openings = choose_opening(inquiry, local), (local.walked.ranked[:20], sys.maxsize)
        for measured, (events, room) in zip(rows.values(), openings, strict=True):
            briefing = Briefing(inquiry)
            tokens = estimate_tokens("\n".join(briefing.excerpts(events, room)))
            sent = {case.labels[int(item.source_id or 0)] for item in briefing.shown.values()}
            measured.append((tokens, question.evidence <= sent, not question.evidence.isdisjoint(sent)))
    for name, measured in rows.items():
        sizes, whole, some = zip(*measured, strict=True)
        print(
            f"{name}: {len(sizes)} questions, median {median(sizes):.0f} tokens, mean {mean(sizes):.0f}; "
            f"all the evidence in {mean(whole):.1%}, some in {mean(some):.1%}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
