"""threadback preview, ingest and status."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, TypeVar

import click

from memory_core import Memory, ReadOptions
from memory_core.cli.common import archive_option, json_option, open_existing, say, warn
from memory_core.ingest.preview import preview_files
from memory_core.ingest.status import Status
from memory_core.language.wording import counted, shortened

Command = TypeVar("Command", bound=Callable[..., Any])
DateOrder = Literal["dmy", "mdy"] | None
PREVIEWED = 5


def reading_options(command: Command) -> Command:
    command = click.option("--encoding", help="The files' encoding, such as cp932, when the guess is wrong.")(command)
    orders = click.Choice(["dmy", "mdy"])
    return click.option("--date-order", type=orders, help="Whether day or month comes first in 03/04/2026.")(command)


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@reading_options
@json_option
def preview(path: Path, encoding: str | None, date_order: DateOrder, as_json: bool) -> None:
    """Show how a file, folder or zip would be read, without importing it."""
    result = preview_files([path], ReadOptions(encoding=encoding, date_order=date_order))
    if as_json:
        click.echo(result.model_dump_json())
    elif result.messages:
        say(f"{result.format}: {counted(len(result.messages), 'message')}, {len(result.skipped)} skipped")
        for name, guess in result.guesses.items():
            say(f"{name}: {guess}")
        for message in result.messages[:PREVIEWED]:
            say(f"  {message.time or ''} {message.speaker or ''}: {shortened(message.text or message.images[0], 100)}")
    _fail_on(result.errors)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@archive_option
@click.option("--quick", is_flag=True, help="Return once the messages can be found by keyword.")
@reading_options
@json_option
def ingest(
    paths: tuple[Path, ...], archive: Path, quick: bool, encoding: str | None, date_order: DateOrder, as_json: bool
) -> None:
    """Import files, folders and zips, and finish any earlier import that was cut short."""
    options = ReadOptions(encoding=encoding, date_order=date_order)
    with Memory(archive) as memory:
        watched = sys.stderr.isatty()
        report = memory.ingest(*paths, quick=quick, options=options, on_progress=_show_progress if watched else None)
        state = memory.status()
    if watched:
        click.echo("\r\033[K", err=True, nl=False)
    if as_json:
        click.echo(report.model_dump_json())
    else:
        say(f"Added {counted(report.added, 'message')}; {report.duplicates:,} already there.")
    for file in report.files:
        for remark in file.remarks():
            warn(f"{file.path}: {remark}")
    for notice in state.notices:
        warn(notice)
    _fail_on([f"{file.path}: {file.error}" for file in report.files if file.error] + state.problems)


@click.command()
@archive_option
@json_option
def status(archive: Path, as_json: bool) -> None:
    """Show what an archive holds, and what work is left."""
    with open_existing(archive) as memory:
        state = memory.status()
    if as_json:
        click.echo(state.model_dump_json(exclude={"working", "problems", "notices"}))
        return
    say(f"{counted(state.messages, 'message')}, {counted(state.images, 'image')}")
    for stage in state.stages:
        say(f"{stage.title}: {stage.done:,} of {stage.total:,}")


def _show_progress(state: Status) -> None:
    busy = next((stage for stage in state.stages if stage.done < stage.total), None)
    line = f"{busy.title}: {busy.done:,} of {busy.total:,}" if busy else ""
    click.echo("\r\033[K" + (f"Reading: {state.messages:,}" if state.pending_imports else line), err=True, nl=False)


def _fail_on(errors: list[str]) -> None:
    for error in errors:
        warn(f"Error: {error}")
    if errors:
        sys.exit(1)
