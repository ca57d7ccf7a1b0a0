"""Compares the text encoder with plain fp32 torch, in speed and in recall by vectors alone."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import click
import numpy as np

from memory_core.encoders.devices import choose_device, cpu_threads
from memory_core.encoders.text import ENGLISH_MODEL, load_text_encoder
from memory_core.encoders.torch_model import TorchModel
from memory_core.evaluation.datasets import read_cases

DEPTH = 10
MESSAGES_A_TURN = 256


@dataclass
class Contender:
    name: str
    queries: Callable[[Sequence[str]], Any]
    passages: Callable[[Sequence[str]], Any]
    seconds: float = 0
    cpu_seconds: float = 0
    recalls: list[float] = field(default_factory=list)

    def timed_passages(self, texts: Sequence[str]) -> Any:
        wall, cpu = time.perf_counter(), time.process_time()
        vectors = self.passages(texts)
        self.seconds += time.perf_counter() - wall
        self.cpu_seconds += time.process_time() - cpu
        return vectors


def contenders(model: str) -> tuple[Contender, Contender]:
    encoder = load_text_encoder(model)
    network = TorchModel(model, "encoder", device="cpu").network.float()
    options = {"batch_size": 16, "normalize_embeddings": True, "show_progress_bar": False}
    plain = Contender(
        "Plain fp32 torch on cpu",
        lambda texts: network.encode_query(texts, **options),
        lambda texts: network.encode_document(texts, **options),
    )
    return plain, Contender(f"Threadback on {choose_device()}", encoder.queries, encoder.passages)


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--model", default=ENGLISH_MODEL, show_default=True)
@click.option("--chats", type=click.IntRange(min=1), help="Use only the first few chats.")
def main(file: Path, model: str, chats: int | None) -> None:
    plain, ours = both = contenders(model)
    for contender in both:
        contender.passages(["The first run is slower."])
    cosines: list[float] = []
    for case in islice(read_cases(file), chats):
        texts = [f"{row['speaker']}: {row['text']}" for row in case.rows]
        questions = [question for question in case.questions if question.evidence]
        # They take turns, so that other work on the machine slows both alike.
        turns = [texts[start : start + MESSAGES_A_TURN] for start in range(0, len(texts), MESSAGES_A_TURN)]
        vectors = np.concatenate([[contender.timed_passages(turn) for contender in both] for turn in turns], axis=1)
        cosines.extend((vectors[0] * vectors[1]).sum(axis=1).tolist())
        for contender, passages in zip(both, vectors, strict=True):
            for question, query in zip(questions, contender.queries([one.text for one in questions]), strict=True):
                found = {case.labels[row] for row in np.argsort(-passages @ query)[:DEPTH]}
                contender.recalls.append(100 * len(question.evidence & found) / len(question.evidence))

    messages = len(cosines)
    click.echo(f"{model}, {messages} messages, {len(ours.recalls)} questions, threads: {cpu_threads()}")
    for one in both:
        speed = f"{messages / one.seconds:.1f} messages a second ({messages / one.cpu_seconds:.1f} a CPU second)"
        click.echo(f"{one.name}: {speed}, recall@{DEPTH} {mean(one.recalls):.2f}")
    changes = [after - before for before, after in zip(plain.recalls, ours.recalls, strict=True)]
    click.echo(f"Speed: {plain.seconds / ours.seconds:.2f} times")
    click.echo(f"Recall: {mean(changes):+.2f} points, standard error {stdev(changes) / len(changes) ** 0.5:.2f}")
    click.echo(f"Cosine between the two vectors of a message: mean {mean(cosines):.4f}, least {min(cosines):.4f}")


if __name__ == "__main__":
    main()
