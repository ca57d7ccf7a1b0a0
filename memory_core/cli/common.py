"""Options and output that several commands share."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click

from memory_core import Memory, ModelChoice, ThreadbackError
from memory_core.locations import DEFAULT_ARCHIVE, archive_folder
from memory_core.store.servers import is_archive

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

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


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
