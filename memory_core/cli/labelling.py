"""threadback themes, teach and labels."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import get_args

import click

from memory_core import Filters
from memory_core.areas.labels import Lesson
from memory_core.cli.building import cap_options, estimate_then_run
from memory_core.cli.common import (
    archive_option,
    base_url_option,
    chosen_model,
    filter_options,
    json_option,
    open_existing,
    say,
    timeout_option,
    write_file,
)
from memory_core.labels.scans import Per
from memory_core.labels.trends import Themes
from memory_core.language.wording import counted, shortened

per_option = click.option(
    "--per", type=click.Choice(get_args(Per)), help="By default, conversation where they are short, as tickets are."
)


@click.command()
@archive_option
@per_option
@click.option("--count", type=int, help="At most this many, for coarser or finer themes. By default it is found.")
@click.option("--saved", is_flag=True, help="Show the saved themes, and find none.")
@filter_options
@click.option(
    "--model", metavar="PROVIDER:NAME", help="Have it name the saved themes. Without a cap, only an estimate."
)
@base_url_option
@timeout_option
@cap_options
@json_option
def themes(
    archive: Path,
    per: Per | None,
    count: int | None,
    saved: bool,
    filters: Filters,
    model: str | None,
    base_url: str | None,
    timeout: float,
    max_usd: float | None,
    max_tokens: int | None,
    as_json: bool,
) -> None:
    """Group the messages or conversations by meaning, and save the groups as the label `theme`."""
    if (saved or model) and (per or count):
        raise click.UsageError("--saved and --model use the themes as they are. Find them first, in another command.")
    with open_existing(archive) as memory:
        if model:
            choice = chosen_model(model, base_url, timeout)
            estimate_then_run(
                memory.estimate_naming(choice),
                choice,
                lambda: memory.name_themes(choice, max_usd=max_usd, max_tokens=max_tokens),
                is_capped=max_usd is not None or max_tokens is not None,
                as_json=as_json,
            )
            return
        found = memory.themes.current(filters) if saved else memory.themes.find(per=per, count=count, filters=filters)
    if found is None:
        raise click.ClickException("No themes have been found in this archive yet. Leave out --saved.")
    if as_json:
        click.echo(json.dumps(asdict(found), ensure_ascii=False, default=str))
    else:
        _print_themes(found)


def _print_themes(found: Themes) -> None:
    for theme in found.themes:
        say(f"{theme.count:>7,} {theme.share:>4.0%}  {theme.name}{f' ({theme.trend})' if theme.trend else ''}")
    say(f"{found.fit_none:>7,} of {counted(found.rows, found.per)} fit none. {found.note}")


@click.command()
@click.argument("name")
@archive_option
@click.option("--about", help="What a yes is, such as “asks to cancel”. It begins a new label.")
@per_option
@click.option("--yes", "yeses", type=int, multiple=True, metavar="ID", help="A message's id; repeat for more.")
@click.option("--no", "noes", type=int, multiple=True, metavar="ID", help="Likewise.")
@json_option
def teach(
    name: str,
    archive: Path,
    about: str | None,
    per: Per | None,
    yeses: tuple[int, ...],
    noes: tuple[int, ...],
    as_json: bool,
) -> None:
    """Teach a yes-or-no label called NAME, by marking the messages that are offered. The rest are labelled for you."""
    with open_existing(archive) as memory:
        lesson = memory.labels.teach(name, about, per=per, yes=yeses, no=noes)
    if as_json:
        offered = [message.model_dump(mode="json") for message in lesson.next]
        click.echo(json.dumps(vars(lesson) | {"next": offered}, ensure_ascii=False))
    else:
        _print_lesson(lesson)


def _print_lesson(lesson: Lesson) -> None:
    say(lesson.summary())
    if lesson.next:
        say("\nMark these with --yes ID or --no ID:")
    for message in lesson.next:
        say(f"{message.id:>8}  {shortened(' '.join(' '.join(message.texts().values()).split()), 200)}")


@click.command()
@click.argument("name", required=False)
@archive_option
@click.option("--csv", "as_csv", is_flag=True, help="Print every labelled row as CSV.")
@click.option("--undo", is_flag=True, help="Take back the last correction, renaming, merge or regrouping.")
@click.option("--delete", is_flag=True, help="Delete it, with all its labels.")
@json_option
def labels(name: str | None, archive: Path, as_csv: bool, undo: bool, delete: bool, as_json: bool) -> None:
    """Count or export the themes, a taught label or a scan called NAME. Without NAME, they are all counted."""
    if as_csv + undo + delete + as_json > 1 or (name is None and (as_csv or undo or delete)):
        raise click.UsageError("Give a NAME, and with it one of --csv, --json, --undo and --delete.")
    with open_existing(archive) as memory:
        if name and as_csv:
            write_file(memory.labels.csv(name), None)
        elif name and undo:
            undone = memory.labels.last_change(name)
            memory.labels.undo(name)
            say(f"Undone: {undone}.")
        elif name and delete:
            memory.delete_scan(name)
        else:
            wanted = memory.labels.saved(name).name if name else None
            found = [one for one in memory.browser.scan_summaries() if wanted in (None, one.scan.name)]
            if as_json:
                listed = [
                    {"name": one.scan.name, "per": one.scan.per, "note": one.note, "counts": one.counts}
                    for one in found
                ]
                click.echo(json.dumps(listed, ensure_ascii=False))
                return
            for one in found:
                say(
                    "\n".join(
                        [f"{one.scan.name}: {one.note}", *(f"{n:>8,}  {label}" for label, n in one.counts.items())]
                    )
                )
            if not found:
                say("There are no labels yet. `threadback themes`, `teach` and `scan` make them.")
