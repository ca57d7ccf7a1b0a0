"""Uploads files as the dashboard does, and reports how soon a question gets a cited answer and all is indexed.

Run it twice: the first run may have to fetch the models.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from memory_core import Memory


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.argument("question")
def main(path: Path, question: str) -> None:
    files = sorted(one for one in path.rglob("*") if one.is_file()) if path.is_dir() else [path]
    with TemporaryDirectory() as folder, Memory(folder) as memory:
        started = time.perf_counter()

        def report(what: str) -> None:
            click.echo(f"{time.perf_counter() - started:5.1f} s  {what}")

        memory.upload((file.relative_to(path.parent).as_posix(), file.read_bytes()) for file in files)
        memory.answers.warm_up()
        while (status := memory.status()).pending_imports or status.stages[0].done < status.messages:
            time.sleep(0.1)
        report(f"{status.messages:,} messages are searchable by keyword")
        while not (trace := memory.ask(question)).found and status.pending:
            status = memory.status()
        report(trace.answer)
        while memory.status().pending and memory.status().working:
            time.sleep(0.2)
        report(" ".join(memory.status().problems) or "Every stage is done")
        while memory.status().working:
            time.sleep(0.2)
        report(f"The optional work is done, and {memory.work.pending_images()} images have no vector")


if __name__ == "__main__":
    main()
