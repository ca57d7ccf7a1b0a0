"""threadback search."""

from pathlib import Path

import click

from memory_core import Filters
from memory_core.cli.common import archive_option, filter_options, json_option, open_existing, say, warn, write_file
from memory_core.language.wording import shortened
from memory_core.reports.sheets import message_sheet
from memory_core.reports.wording import byline

LEAD_IN, SHOWN_CHARACTERS = 60, 240


@click.command()
@click.argument("words", nargs=-1, required=True)
@archive_option
@filter_options
@click.option("--csv", "as_csv", is_flag=True, help="Print every matching message as CSV.")
@json_option
def search(words: tuple[str, ...], archive: Path, filters: Filters, as_csv: bool, as_json: bool) -> None:
    """List every message that holds all the words, oldest first.

    A word matches its other forms, and a "phrase in quotation marks" only itself. OR divides alternatives.
    """
    if as_csv and as_json:
        raise click.UsageError("Choose either --json or --csv.")
    with open_existing(archive) as memory:
        matches = memory.search(" ".join(words), filters=filters)
        if as_csv:
            write_file(message_sheet(matches), None)
        elif as_json:
            click.echo(f"[{','.join(message.model_dump_json() for message in matches)}]")
        else:
            for message in matches:
                text = " ".join(filter(None, [*message.texts().values(), matches.quote_in(message)]))
                start = max(next(iter(matches.spans(text)), (0, 0))[0] - LEAD_IN, 0)
                say(f"{byline(message)}\n  {'…' * bool(start)}{shortened(text[start:], SHOWN_CHARACTERS)}")
        warn(matches.summary())
