"""The `threadback` command. Results go to standard output; progress and errors go to standard error."""

import io
import sys
from typing import Any

import click
from sqlalchemy.exc import DatabaseError

from memory_core.cli.asking import ask
from memory_core.cli.building import build
from memory_core.cli.common import printable, reporting_downloads
from memory_core.cli.comparing import compare, evaluate
from memory_core.cli.dashboard import ui
from memory_core.cli.exporting import export, history
from memory_core.cli.forgetting import forget
from memory_core.cli.importing import ingest, preview, status
from memory_core.cli.labelling import labels, teach, themes
from memory_core.cli.mcp import mcp
from memory_core.cli.scanning import scan
from memory_core.cli.searching import search
from memory_core.cli.spending import spending
from memory_core.cli.tables import tables
from memory_core.cli.upkeep import backup, doctor, reindex, restore
from memory_core.cli.working import worker
from memory_core.errors import ThreadbackError
from memory_core.store.database import database_trouble


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            with reporting_downloads():
                return super().invoke(ctx)
        except ThreadbackError as error:
            raise click.ClickException(printable(str(error))) from error
        except DatabaseError as error:
            raise click.ClickException(printable(database_trouble(error))) from error


@click.group(
    cls=_Commands,
    commands=[
        ui,
        preview,
        ingest,
        status,
        ask,
        search,
        history,
        export,
        themes,
        teach,
        scan,
        labels,
        tables,
        build,
        compare,
        evaluate,
        spending,
        forget,
        backup,
        restore,
        doctor,
        reindex,
        worker,
        mcp,
    ],
)
@click.version_option(package_name="threadback")
def main() -> None:
    """Ask questions of archived chats and screenshots."""
    # Windows would otherwise write a pipe in its legacy code page, which cannot hold most chats.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
