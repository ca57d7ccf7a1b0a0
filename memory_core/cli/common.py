"""Options and output that several commands share."""

import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import Any

import click

from memory_core import Filters, Memory, ModelChoice, ThreadbackError
from memory_core.encoders.downloads import under_way
from memory_core.files import write_whole
from memory_core.locations import DEFAULT_ARCHIVE, archive_folder
from memory_core.store.servers import is_archive

SECONDS_BETWEEN_REPORTS = 1

archive_option = click.option(
    "--archive",
    type=click.Path(path_type=Path, file_okay=False),
    default=lambda: archive_folder(DEFAULT_ARCHIVE),
    help=f"The archive's folder. The default is the dashboard's \"{DEFAULT_ARCHIVE}\".",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else, on standard output.")
base_url_option = click.option("--base-url", help="A compatible server's address, such as http://localhost:11434/v1.")
timeout_option = click.option(
    "--timeout", type=float, default=ModelChoice.timeout, show_default=True, help="Seconds to wait for a model's reply."
)

_DAY = click.DateTime(["%Y-%m-%d"])
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _as_field(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[tuple[str, str]]:
    pairs = [(name.strip(), value.strip()) for name, _, value in (text.partition("=") for text in given)]
    if not all(name and value for name, value in pairs):
        raise click.BadParameter("Give a column's name and a value, such as plan=Pro.")
    return pairs


def filter_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the filters, which reach the command as `filters`."""

    @click.option("--since", type=_DAY, help="Only what was said on this day or later.")
    @click.option("--until", type=_DAY, help="Only what was said on this day or earlier.")
    @click.option("--speaker", "speakers", multiple=True, metavar="NAME", help="Only this person; repeat for more.")
    @click.option("--conversation", "conversations", multiple=True, metavar="NAME", help="Likewise.")
    @click.option("--source", "sources", multiple=True, metavar="NAME", help="Likewise: a file, zip, folder or format.")
    @click.option(
        "--where",
        "fields",
        multiple=True,
        metavar="NAME=VALUE",
        callback=_as_field,
        help="Only this value of one of the files' other columns; repeat for more values or columns.",
    )
    @wraps(command)
    def filtered(*, since: datetime | None, until: datetime | None, **options: Any) -> None:
        names = {name: options.pop(name) for name in ("speakers", "conversations", "sources", "fields")}
        command(filters=Filters(since=since and since.date(), until=until and until.date(), **names), **options)

    return filtered


def write_file(data: bytes, path: Path | None) -> None:
    """To standard output without a path: as it is into a pipe, and made harmless on a terminal."""
    if path is None:
        click.echo(printable(data.decode("utf-8-sig")) if sys.stdout.isatty() else data, nl=False)
        return
    try:
        write_whole(path, data)
    except OSError as error:
        raise ThreadbackError(f"{path} cannot be written ({error.strerror}). Choose another place.") from error


def open_existing(folder: Path) -> Memory:
    if not is_archive(folder.expanduser()):
        raise ThreadbackError(
            f"There is no archive in {folder}. Check --archive, or make one with `threadback ingest`."
        )
    return Memory(folder)


def chosen_model(model: str | None, base_url: str | None, timeout: float) -> ModelChoice:
    if not model:
        raise click.UsageError("--base-url needs --model compatible:NAME.")
    return replace(ModelChoice.parse(model, base_url), timeout=timeout)


def printable(text: str) -> str:
    """Chat text must not be able to send escape sequences to the terminal."""
    return _CONTROL.sub("", text)


def say(text: str) -> None:
    click.echo(printable(text))


def warn(text: str) -> None:
    click.echo(printable(text), err=True)


def fail_on(errors: list[str]) -> None:
    for error in errors:
        warn(f"Error: {error}")
    if errors:
        sys.exit(1)


@contextmanager
def progress_line() -> Iterator[Callable[[str], None] | None]:
    """A way to rewrite one line of the terminal, or None when no one is watching."""

    def show(text: str) -> None:
        click.echo("\r\033[K" + printable(text), err=True, nl=False)

    if not sys.stderr.isatty():
        yield None
        return
    try:
        yield show
    finally:
        show("")


@contextmanager
def reporting_downloads() -> Iterator[None]:
    """Any command may be the first to need a model. A line for each quarter of a step suits a log as well."""
    ended = threading.Event()

    def report() -> None:
        told = set()
        while not ended.wait(SECONDS_BETWEEN_REPORTS):
            for progress in (download.progress for download in under_way()):
                if (state := (progress.model, progress.step, progress.size, int(4 * progress.share))) not in told:
                    told.add(state)
                    click.echo("\r\033[K" * sys.stderr.isatty() + printable(str(progress)), err=True)

    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
