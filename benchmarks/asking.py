"""Times each page from a cold start, and then keyless questions, on an archive imported from `benchmarks.corpus`."""

import logging
import os
import resource
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

import click
from streamlit.testing.v1 import AppTest

from benchmarks.corpus import questions
from benchmarks.growing import grow
from memory_core import Memory, ThreadbackError
from memory_core.encoders import Encoders, ModelTurnedOff, hub
from memory_core.locations import DEFAULT_ARCHIVE, HOME_VARIABLE, archive_folder, dashboard_folder
from memory_core.store.servers import is_archive
from memory_core.ui.shared import shell

WARMING_QUESTIONS = 8
PAGE_TIMEOUT_SECONDS = 600


def page_times(folder: Path) -> Iterator[str]:
    """The first page pays for opening the archive, and each for importing what only it uses."""
    logging.disable(logging.WARNING)  # Streamlit warns of running without its server.
    with TemporaryDirectory() as home:
        os.environ[HOME_VARIABLE] = home
        link = archive_folder(DEFAULT_ARCHIVE)
        link.parent.mkdir()
        link.symlink_to(folder.absolute(), target_is_directory=True)
        app = AppTest.from_file(dashboard_folder() / "app.py", default_timeout=PAGE_TIMEOUT_SECONDS)
        for name, (path, _) in shell.PAGES.items():
            app.switch_page(path)
            yield _drawn(app, name)
            for view in [view for control in app.segmented_control[:1] for view in control.options[1:]]:
                app.segmented_control[0].set_value(view)
                yield _drawn(app, f"{name}, {view}")
        shell.open_archive(DEFAULT_ARCHIVE).close()


def _drawn(app: AppTest, name: str) -> str:
    seconds = []
    for _ in range(2):
        started = time.perf_counter()
        app.run()
        seconds.append(time.perf_counter() - started)
        if app.exception:
            raise click.ClickException(f"The page {name} failed: {app.exception[0].message}")
    loaded = ", ".join(hub._models) or "none"
    return f"{name}: {seconds[0]:.2f} s at first, {seconds[1]:.2f} s again; models loaded: {loaded}"


class Readers:
    """The reranker and both readers, behind one switch. They read as much in an archive of any size."""

    def __init__(self) -> None:
        self.are_on, usual = True, Encoders()
        names = ("reranker", "reader", "second_reader")
        self.encoders = replace(usual, **{name: partial(self._load, getattr(usual, name)) for name in names})

    def _load(self, load: Callable[[], Any]) -> Any:
        if not self.are_on:
            raise ModelTurnedOff("The readers are off.")
        return load()


def question_times(folders: Sequence[Path], count: int) -> Iterator[str]:
    """No archive gets a question twice, so nothing that is kept between questions can hold an answer."""
    readers, asked = Readers(), list(dict.fromkeys(questions(10 * (WARMING_QUESTIONS + count))))
    with ExitStack() as stack:
        memories = [stack.enter_context(Memory(folder, _encoders=readers.encoders)) for folder in folders]
        for title, readers.are_on in (("The whole question", True), ("The search alone, with no reader", False)):
            yield f"{title}:"
            yield from _compared(memories, asked[: WARMING_QUESTIONS + count], with_notices=readers.are_on)
            del asked[: WARMING_QUESTIONS + count]


def _compared(memories: Sequence[Memory], asked: Sequence[str], *, with_notices: bool) -> Iterator[str]:
    """The archives take turns, so that other work on the machine slows them alike."""
    times: list[list[tuple[float, float]]] = [[] for _ in memories]
    notices = set[str]()
    for question, (memory, own) in product(asked, zip(memories, times, strict=True)):
        started, spent = time.perf_counter(), time.process_time()
        notices.update(memory.ask(question).notices)
        own.append((time.perf_counter() - started, time.process_time() - spent))
    medians = []
    for memory, own in zip(memories, times, strict=True):
        wall, cpu = zip(*own[WARMING_QUESTIONS:], strict=True)
        medians.append((median(wall), median(cpu)))
        yield (
            f"  {memory.status().messages:,} messages: the first {own[0][0]:.1f} s; {len(wall)} warm ones, median "
            f"{median(wall):.3f} s ({median(cpu):.3f} s of CPU), 90th percentile "
            f"{quantiles(wall, n=10, method='inclusive')[-1]:.3f} s"
        )
    for wall, cpu in medians[1:]:
        yield f"  The larger takes {wall / medians[0][0]:.2f} times as long ({cpu / medians[0][1]:.2f} times the CPU)"
    yield from (f"  An answer came with a notice: {notice}" for notice in sorted(notices) if with_notices)


def peak_gigabytes() -> float:
    """Resident, so it counts the pages of the vector files, which the system can take back."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


@click.command(help=__doc__)
@click.option("--archive", "folder", required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--grow-to", type=click.IntRange(min=1), help="Compare with DIR-N, a copy grown to N messages.")
@click.option("--questions", "count", type=click.IntRange(min=2), default=40, show_default=True)
@click.option("--pages/--no-pages", default=True, show_default=True)
def main(folder: Path, grow_to: int | None, count: int, *, pages: bool) -> None:
    if not is_archive(folder):
        raise click.ClickException(f"{folder} is not an archive. Make one with `threadback ingest`.")
    try:
        folders = [folder, _grown(folder.resolve(), grow_to)] if grow_to else [folder]
        for line in page_times(folders[-1]) if pages else ():
            click.echo(line)
        for line in question_times(folders, count):
            click.echo(line)
    except ThreadbackError as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"Peak memory: {peak_gigabytes():.2f} GB")


def _grown(small: Path, messages: int) -> Path:
    large, started = small.with_name(f"{small.name}-{messages}"), time.perf_counter()
    if large.exists():
        click.echo(f"Using {large}, grown earlier, with made-up vectors.")
        return large
    # In a process of its own, so that its memory is not counted as the questions'.
    with ProcessPoolExecutor(1) as apart:
        done = apart.submit(grow, small, large, messages).result()
    click.echo(f"{done} It took {time.perf_counter() - started:.0f} s.")
    return large


if __name__ == "__main__":
    main()
