"""Measures the keyless walk on LoCoMo, Mem-Gallery or LongMemEval files. See docs/accuracy.md."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import mean, median

import click

from benchmarks.fitting import fit_weights
from benchmarks.harness import Bench, Result
from memory_core import Memory
from memory_core.retrieval.scores import SPREAD_WEIGHTS, WEIGHTS, weights_for

ADDITIONS = {
    "Keywords": ["words", "exact"],
    "+ meaning vectors": ["meaning"],
    "+ hop to neighbouring turns": ["words_nearby", "answers_match", "after_match", "answers_id"],
    "+ the episode": ["episode", "opens_episode"],
    "+ the person named": ["person", "about_listener"],
    "+ dates": ["said_then", "said_soon_after", "happened_then", "recent"],
    "+ the kind of answer wanted": ["tells_when", "kind_of_answer", "has_image", "asks"],
    "+ hop from person through aspect": ["fact"],
    "+ reranker": ["close_reading"],
    "+ cues, and activation spread over them": ["activation", "first_mention", "names"],
}
LONG_TURN = 2000


@click.group()
def main() -> None:
    pass


def measurement(measure: Callable[[Bench], None]) -> click.Command:
    @main.command(measure.__name__.replace("_", "-"), help=measure.__doc__)
    @click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
    @click.option("--work", required=True, type=click.Path(path_type=Path), help="Keeps the archives between runs.")
    def command(files: tuple[Path, ...], work: Path) -> None:
        measure(Bench(files, work))

    return command


@measurement
def ablate(bench: Bench) -> None:
    """Recall as each signal and hop is added."""
    results = [run.result() for run in bench.runs()]
    used: set[str] = set()
    for name, signals in ADDITIONS.items():
        used |= set(signals)
        kept = {signal: weight * (signal in used) for signal, weight in WEIGHTS.items()}
        report(name, [result.rescored(kept) for result in results])
    report("+ weights for lists", [result.rescored(weights_for(result.asks)) for result in results])
    report("+ those weights after the tenth place", results)


@measurement
def fit(bench: Bench) -> None:
    """Fits both sets of weights, and scores each conversation with weights fitted to the others."""
    results = [run.result() for run in bench.runs()]
    held_out: list[Result] = []
    for name, weights in (("WEIGHTS", WEIGHTS), ("SPREAD_WEIGHTS", SPREAD_WEIGHTS)):
        own = [result for result in results if weights_for(result.asks) is weights]
        click.echo(f"{name}: { {signal: round(weight, 2) for signal, weight in fit_weights(own).items()} }")
        for case, _ in bench.cases:
            fitted = fit_weights([result for result in own if result.case is not case])
            held_out += [result.rescored(fitted) for result in own if result.case is case]
    report("Held out", held_out)


@measurement
def speed(bench: Bench) -> None:
    """Seconds for a whole keyless question, with the models loaded."""
    seconds = []
    for case, folder in bench.cases:
        with Memory(folder) as memory:
            memory.ask("Load the models")
            seconds += [memory.ask(question.text).seconds for question in case.questions[::5]]
    click.echo(f"{len(seconds)} questions: median {median(seconds):.2f} s, slowest {max(seconds):.2f} s")


@measurement
def long_turns(bench: Bench) -> None:
    """How often a long turn is among the first 3 messages when searched by words from its start, middle or end."""
    found = defaultdict(list)
    for case, folder in bench.cases:
        with Memory(folder) as memory:
            for row in [row for row in case.rows if len(row["text"]) > LONG_TURN][:1]:
                words = row["text"].split()
                for place, share in (("start", 0), ("middle", 0.5), ("end", 0.9)):
                    trace = memory.ask(" ".join(words[int(share * len(words)) :][:12]), evidence=3)
                    found[place].append(row["id"] in [item.source_id for item in trace.evidence])
    click.echo(", ".join(f"{place}: {sum(hits)} of {len(hits)}" for place, hits in found.items()))


def report(name: str, results: list[Result]) -> None:
    """The mean share of the evidence among the first 10 and 20 messages, and how often the first is evidence."""
    shares: Mapping[str, list[float]] = defaultdict(list)
    for result in results:
        evidence, dataset = result.question.evidence, result.case.dataset
        for group in [dataset, *(["multi-hop"] if result.question.kind == "multi-hop" else [])]:
            for depth in (10, 20):
                shares[f"{group} at {depth}"].append(len(evidence.intersection(result.labels[:depth])) / len(evidence))
        shares[f"{dataset} first"].append(result.labels[0] in evidence)
    click.echo(f"{name}: " + ", ".join(f"{group} {100 * mean(values):.1f}" for group, values in sorted(shares.items())))


if __name__ == "__main__":
    main()
