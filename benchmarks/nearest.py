"""Measures what a large archive's search by meaning loses against an exact one, on a data set's real vectors."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from memory_core.encoders.text import ENGLISH_MODEL, load_text_encoder
from memory_core.evaluation.datasets import read_cases
from memory_core.retrieval.search import SEARCH_DEPTH
from memory_core.store.scope import Scope
from memory_core.store.vectors import Points, Vectors, edge

# The fewer are asked for, the more alike the last ones in and the first ones out, as among very many messages.
DEPTHS = (SEARCH_DEPTH, 10, 3)


def recalls(vectors: Vectors, queries: Vectors) -> dict[int, float]:
    """By depth, the share of the truly nearest that are found."""
    edge.MOST_EXACT, truth = 0, np.argsort(-queries @ vectors.T)
    with TemporaryDirectory() as folder:
        shard = edge.Shard.create(Path(folder), vectors.shape[1])
        shard.upsert(Points(range(len(vectors)), vectors, [{}] * len(vectors)))
        found = {depth: [list(shard.nearest(query, depth, Scope())) for query in queries] for depth in DEPTHS}
        shard.close()
    return {depth: float(np.mean(list(map(np.isin, truth[:, :depth], found[depth])))) for depth in DEPTHS}


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--model", default=ENGLISH_MODEL, show_default=True)
def main(files: tuple[Path, ...], model: str) -> None:
    cases, encoder = [case for file in files for case in read_cases(file)], load_text_encoder(model)
    texts = sorted({f"{row['speaker']}: {row['text']}" for case in cases for row in case.rows})
    asked = [question.text for case in cases for question in case.questions]
    click.echo(f"{model}, {len(texts):,} messages, {len(asked):,} questions")
    for depth, recall in recalls(encoder.passages(texts), encoder.queries(asked)).items():
        click.echo(f"Of the nearest {depth}: {recall:.2%} found")


if __name__ == "__main__":
    main()
