"""threadback tables."""

import json
from collections.abc import Iterator
from pathlib import Path

import click

from memory_core import ThreadbackError
from memory_core.cli.common import archive_option, json_option, open_existing, say, write_file
from memory_core.language.wording import counted, shortened
from memory_core.tables import export
from memory_core.tables.accounts import Account, Seen
from memory_core.tables.table import Table

SHOWN_ROWS, SHOWN_COLUMNS, CELL_WIDTH = 10, 6, 22


@click.command()
@archive_option
@json_option
@click.option("--csv", "name", metavar="NAME", help="Print the table of this name as CSV.")
@click.option("--account", "accounted", metavar="NAME", help="List what the table of this name merged and left out.")
def tables(archive: Path, name: str | None, accounted: str | None, as_json: bool) -> None:
    """Show the tables that were found in an archive's messages and images."""
    if as_json + (name is not None) + (accounted is not None) > 1:
        raise click.UsageError("Choose one of --json, --csv and --account.")
    with open_existing(archive) as memory:
        found = memory.tables()
        account = None
        if accounted is not None:
            induced = tuple(table for table in memory.answers.queryable_tables().values() if not table.is_built_in)
            account = memory.editor.account(_named(induced, accounted).name)
    if account:
        say("\n".join(_entries(account)) or "Nothing was merged or left out.")
    elif as_json:
        click.echo(json.dumps([export.as_json(table) for table in found], ensure_ascii=False))
    elif name is not None:
        write_file(export.as_csv(_named(found, name)), None)
    else:
        say("\n\n".join(map(_readable, found)) or "There are no tables yet. Two records of one kind make the first.")


def _named(found: tuple[Table, ...], name: str) -> Table:
    for table in found:
        if table.name.casefold() == name.casefold():
            return table
    choices = f"Choose one of: {', '.join(table.name for table in found)}." if found else "Import some records first."
    raise ThreadbackError(f"There is no table “{name}”. {choices}")


def _entries(account: Account) -> Iterator[str]:
    yield from (f"Merged: {_placed(again)}, with {_placed(first)}." for first, again in account.repeats)
    unread = ((one.seen, one.reason) for one in account.unread)
    yield from (f"Left out: {_placed(seen)}. {reason}" for seen, reason in (*unread, *account.left_out))
    yield from (f"Not read: {_placed(seen)}. {reason}" for seen, reason in account.images)
    yield from (f"Overruled: {_placed(one.seen)}. {one.summary}" for one in account.overruled)


def _placed(seen: Seen) -> str:
    return f"{shortened(seen.words, 120)} ({seen.byline})"


def _readable(table: Table) -> str:
    names = [column.name for column in table.columns[:SHOWN_COLUMNS]]
    rows = [[value.written if (value := row.value(name)) else "" for name in names] for row in table.rows[:SHOWN_ROWS]]
    grid = [[shortened(text, CELL_WIDTH) for text in line] for line in (names, *rows)]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    lines = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in grid]
    if rest := len(table.rows) - len(rows):
        lines.append(f"and {counted(rest, 'more row')}")
    return "\n  ".join([f"{table.name}: {table.description}", *lines])
