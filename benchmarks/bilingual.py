"""Measures English questions about English chats that also hold Japanese or Chinese. See docs/accuracy.md.

An answer is right when the message that it cites first is labelled evidence.
"""

from collections import Counter, defaultdict
from pathlib import Path

import click

from benchmarks.harness import CHATS, Bench
from memory_core.ask.groundwork import Groundwork
from memory_core.language.english import is_in_another_script

EVIDENCE = 10


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--work", required=True, type=click.Path(path_type=Path), help="Keeps archives and models' scores.")
@click.option("--each", is_flag=True, help="Prints every answer.")
def main(files: tuple[Path, ...], work: Path, each: bool) -> None:
    bench = Bench(files or sorted((CHATS / "bilingual").glob("*.json")), work)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for case, question, inquiry in bench.inquiries(unanswerable=True):
        answer = Groundwork(inquiry, EVIDENCE).read
        right = [case.labels[int(item.source_id or 0)] in question.evidence for item in answer.evidence]
        foreign = [is_in_another_script(item.text) for item in answer.evidence]
        outcome = "declined"
        if answer.citations:
            cited = answer.citations[0] - 1
            outcome = f"{'right' if right[cited] else 'wrong'} from {'another script' if foreign[cited] else 'English'}"
        seen = {"questions": 1, outcome: 1, "evidence found": any(right), "another script shown": any(foreign)}
        counts[f"{case.dataset}, {question.kind}"].update(seen)
        if each:
            click.echo(f"{question.kind}, {outcome}: {question.text} {answer.text!r}")
    for kind, count in counts.items():
        click.echo(f"{kind}: " + ", ".join(f"{name} {number}" for name, number in count.items()))


if __name__ == "__main__":
    main()
