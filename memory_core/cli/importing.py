"""threadback preview, ingest and status."""

import os
import re
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps
from itertools import chain, repeat
from pathlib import Path
from typing import Any, get_args

import click

from memory_core import Memory, ReadOptions
from memory_core.areas.welcome import Introduction
from memory_core.cli.common import archive_option, fail_on, json_option, open_existing, progress_line, say, warn
from memory_core.encoders.downloads import under_way
from memory_core.ingest.preview import FilePreview, Preview, preview_files
from memory_core.ingest.report import ImportReport
from memory_core.ingest.status import Status
from memory_core.language.wording import counted, shortened, time_left
from memory_core.locations import DEFAULT_ARCHIVE, archive_folder
from memory_core.readers.formats import FORMATS
from memory_core.readers.options import COLUMN_ROLES, DateOrder
from memory_core.store.archive import ArchiveBusy

_SHOWN_COLUMNS, _SHOWN_QUESTIONS = 40, 4
# Shells differ in how these are escaped, so a question that has one is not printed. PowerShell takes the curly quotes.
_LIVE_IN_QUOTES = re.compile(r'["“”„$`\\!%]')
_PASSED_ON = ("format", "encoding", "date_order", "time_zone", "sheet", "records", "pattern", "owner")
_GUESSES = [
    click.option("--format", type=click.Choice([f.name for f in FORMATS]), help="When it is not recognised rightly."),
    click.option("--encoding", help="Such as cp932, when the guess is wrong."),
    click.option("--date-order", type=click.Choice(get_args(DateOrder)), help="How to read 03/04/26."),
    click.option("--time-zone", help="Such as Asia/Tokyo. Times without a zone get it; others are converted to it."),
    click.option("--delimiter", help="What separates a CSV's columns: one character, or `tab`."),
    click.option("--sheet", help="The one sheet of a workbook to read."),
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="ROLE=HEADING",
        help=f"Which column is what; repeat it for each. Roles: {', '.join(COLUMN_ROLES)}.",
    ),
    click.option("--records", metavar="PATH", help="Where a JSON document has its messages, such as data.posts."),
    click.option("--pattern", help="How each turn of a text opens, such as '[{time}] {speaker} > {text}'."),
    click.option("--owner", metavar="NAME", help="Whose phone an SMS backup is from."),
    click.option(
        "--include-forgotten", is_flag=True, help="Let in again the forgotten messages that these files have."
    ),
]


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command a flag for each guess, and hands them over as `options`."""

    @wraps(command)
    def run(*, columns: tuple[str, ...], delimiter: str | None, **arguments: Any) -> None:
        if bare := [column for column in columns if "=" not in column]:
            raise click.UsageError(f"Write --column as ROLE=HEADING, such as text={bare[0]}.")
        options = ReadOptions(
            delimiter="\t" if delimiter in ("tab", "\\t") else delimiter,
            columns={role.strip().lower(): name.strip() for role, _, name in (c.partition("=") for c in columns)},
            include_forgotten=arguments.pop("include_forgotten"),
            **{name: arguments.pop(name) for name in _PASSED_ON},
        )
        command(options=options, **arguments)

    decorated: Callable[..., None] = run
    for option in reversed(_GUESSES):
        decorated = option(decorated)
    return decorated


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--archive", type=click.Path(path_type=Path), metavar="DIR", help="Say what would be new to this archive."
)
@json_option
@reading_options
def preview(paths: tuple[Path, ...], archive: Path | None, options: ReadOptions, as_json: bool) -> None:
    """Show how files, folders or zips would be read, without importing them."""
    if archive is None:
        _preview(partial(preview_files, paths, options), as_json)
        return
    with open_existing(archive) as memory:
        _preview(partial(memory.work.preview, paths, options), as_json)


def _preview(read: Callable[..., Preview], as_json: bool) -> None:
    if as_json:
        # Messages are written as they are read, since an export can be larger than memory.
        commas = chain([""], repeat(","))
        sys.stdout.write('{"messages":[')
        result = read(lambda m: sys.stdout.write(next(commas) + m.model_dump_json()))
        click.echo("]," + result.model_dump_json().removeprefix("{"))
    else:
        result = read()
        for file in result.files:
            _print_preview(file)
    fail_on(result.errors)


def _print_sample(file: FilePreview) -> None:
    """What the user needs in order to map a file that was refused."""
    if file.sample:
        say(f"{file.path} starts:")
    if file.headings:
        for at, heading in enumerate(file.headings[:_SHOWN_COLUMNS]):
            say(f"  {heading}: {shortened(' | '.join(cell for row in file.sample for cell in row[at : at + 1]), 100)}")
    else:
        for [line] in file.sample:
            say(f"  {line}")
    if file.lists:
        say(f"Its lists (--records): {', '.join(file.lists)}")


def _print_preview(file: FilePreview) -> None:
    if not (file.contents.messages or file.forgotten):
        _print_sample(file)
        return
    say(f"{file.path}: {file.kind}, {file.counts()}")
    if file.kind == "image":
        return
    guessed = [f"Guessed {file.guesses_in_words()}"] if file.guesses else []
    for line in [*file.contents.lines(), *guessed, *file.remarks()]:
        say(f"  {line}")
    for message in file.first_messages:
        origin = " ".join(filter(None, [f"{message.time:%Y-%m-%d %H:%M}" if message.time else None, message.speaker]))
        say(f"    {origin}{': ' * bool(origin)}{shortened(message.text or message.images[0], 100)}")


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@archive_option
@click.option("--quick", is_flag=True, help="Return once the messages can be found by keyword.")
@json_option
@reading_options
def ingest(paths: tuple[Path, ...], archive: Path, quick: bool, options: ReadOptions, as_json: bool) -> None:
    """Import files, folders and zips, and finish any earlier import that was cut short."""
    with Memory(archive) as memory:
        with progress_line() as show:
            on_progress = (lambda state: show(_progress(state))) if show else None
            report = memory.work.ingest(paths, options, quick, on_progress, wait_for_extras=False)
        state = memory.status()
        _print_report(report, state, as_json)
        if state.messages and not as_json and (introduction := memory.welcome.introduction(state).result()):
            _print_introduction(introduction, archive)
    if memory.work.left_extras:
        _finish_extras(archive)
    fail_on([f"{file.path}: {file.error}" for file in report.files if file.error] + state.problems)


def _print_report(report: ImportReport, state: Status, as_json: bool) -> None:
    if as_json:
        click.echo(report.model_dump_json())
    else:
        say(f"Added {counted(report.added, 'message')}; {report.duplicates:,} already there.")
    for file in report.files:
        for remark in [*file.contents.kept(), *file.remarks()]:
            warn(f"{file.path}: {remark}")
    if report.forgotten:
        warn("To let forgotten messages in again, repeat this with --include-forgotten.")
    for notice in [*state.notices, *state.partly_read()]:
        warn(notice)


def _print_introduction(introduction: Introduction, archive: Path) -> None:
    say(f"\nIn this archive: {introduction.contents.headline()}")
    for heading, names in introduction.contents.lists().items():
        say(f"  {heading}: {names}")
    folder = f'"{archive}"' if os.name == "nt" else shlex.quote(str(archive))
    where = f" --archive {folder}" * (archive != archive_folder(DEFAULT_ARCHIVE))
    if questions := [one.question for one in introduction.suggestions if not _LIVE_IN_QUOTES.search(one.question)]:
        say("\nQuestions that it can answer:")
    for question in questions[:_SHOWN_QUESTIONS]:
        say(f'  threadback ask "{question}"{where}')


def _finish_extras(archive: Path) -> None:
    """The archive is closed meanwhile, so that another process can have it. That one then embeds the images."""
    warn("The import is done, and can be asked. Optional models are being fetched, once; Ctrl-C leaves that for later.")
    with suppress(KeyboardInterrupt, ArchiveBusy):
        for download in under_way():
            download.wait()
        with Memory(archive) as memory:
            memory.work.run()
            for notice in memory.status().notices:
                warn(notice)


@click.command()
@archive_option
@json_option
def status(archive: Path, as_json: bool) -> None:
    """Show what an archive holds, and what work is left."""
    with open_existing(archive) as memory:
        state = memory.status()
    if as_json:
        click.echo(state.model_dump_json(exclude={"working", "problems", "notices", "downloads"}))
        return
    say(f"{counted(state.messages, 'message')}, {counted(state.images, 'image')}")
    for stage in state.stages:
        say(f"{stage.title}: {stage.done:,} of {stage.total:,}")
    for line in state.partly_read():
        warn(line)


def _progress(state: Status) -> str:
    if state.pending_imports:
        return f"Reading: {state.messages:,}"
    busy = next((stage for stage in state.stages if stage.done < stage.total), None)
    return f"{busy.title}: {busy.done:,} of {busy.total:,}, {time_left(state.seconds_left)}" if busy else ""
