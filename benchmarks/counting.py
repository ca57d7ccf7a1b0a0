"""Times questions about a whole archive of invented chat. They need no vectors, so it is only indexed by keyword."""

import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.asking import peak_gigabytes
from benchmarks.corpus import write_corpus
from benchmarks.importing import timed
from benchmarks.tables import report
from memory_core import Memory
from memory_core.store.servers import DATABASE_FILE

# The same counts in bare SQLite, on the archive's own tables and indexes. A count's answer charts it by month.
BY_MONTH = "SELECT substr(time, 1, 7), count(*) FROM message {} GROUP BY 1"
COUNTS = {
    "Who writes most?": "SELECT speaker, count(*) FROM message GROUP BY 1 ORDER BY 2 DESC",
    "How many messages per month?": BY_MONTH.format(""),
    "How many messages mention refund?": BY_MONTH.format(
        "WHERE id IN (SELECT message_id FROM passage WHERE id IN "
        "(SELECT rowid FROM passage_terms WHERE terms MATCH 'refund'))"
    ),
}
QUESTIONS = (
    "What share of messages mention invoice per month?",
    "What is the median first-response time per agent?",
    "Which chats ended with the customer unanswered?",
)
SEARCHES = ("refund", "order", '"heard back"', "ORD-10012")


def count(memory: Memory, question: str) -> None:
    if not memory.ask(question).read_everything:
        raise click.ClickException(f"“{question}” was not computed over every message.")


def against_sqlite(memory: Memory, database: sqlite3.Connection, question: str, repeats: int) -> str:
    """They take turns, so that other work on the machine slows both alike. The first turn only warms up."""
    works = partial(count, memory, question), lambda: database.execute(COUNTS[question]).fetchall()
    (wall, cpu), (bare, bare_cpu) = np.median([[timed(work) for work in works] for _ in range(1 + repeats)][1:], axis=0)
    ratios = f"{wall / bare:.1f} times bare SQLite's {bare:.3f} s ({cpu / bare_cpu:.1f} times the CPU)"
    return f"{question} {wall:.3f} s, {ratios}"


@click.command(help=__doc__)
@click.option("--messages", type=click.IntRange(min=1000), default=1_000_000, show_default=True)
@click.option("--repeats", type=click.IntRange(min=1), default=5, show_default=True)
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Import into this folder, or reuse it.")
def main(messages: int, repeats: int, keep: Path | None) -> None:
    with TemporaryDirectory() as scratch, Memory(folder := keep or Path(scratch, "archive")) as memory:
        if not memory.status().messages:
            write_corpus(corpus := Path(scratch, "messages.jsonl"), messages)
            memory.ingest(corpus, quick=True)
        first = partial(count, memory, next(iter(COUNTS)))
        report(f"The first question over {memory.status().messages:,} messages", first)
        with closing(sqlite3.connect(folder / DATABASE_FILE)) as database:
            for question in COUNTS:
                click.echo(against_sqlite(memory, database, question, repeats))
        for question in QUESTIONS:
            report(question, partial(count, memory, question), repeats)
        for words in SEARCHES:
            report(f"Search for {words}, {len(memory.search(words)):,} found", partial(memory.search, words), repeats)
        report("The overview", memory.browser.overview, repeats)
    click.echo(f"Peak memory: {peak_gigabytes():.2f} GB")


if __name__ == "__main__":
    main()
