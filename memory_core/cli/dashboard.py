"""threadback ui."""

import os
import subprocess
import sys

import click

from memory_core.locations import dashboard_folder


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="The default is 8501, or the next one free.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser tab.")
def ui(port: int | None, no_browser: bool) -> None:
    """Open the dashboard. It listens on this computer only."""
    # A flag outranks the environment, so a STREAMLIT_SERVER_ADDRESS meant for another app cannot expose this one.
    flags = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    flags += [f"--server.port={port}"] if port else []
    flags += ["--server.headless=true"] if no_browser else []
    arguments = ["-m", "streamlit", "run", str(dashboard_folder() / "app.py"), *flags]
    # -P keeps the current folder off the import path: an analyst's own csv.py must not be loaded.
    command = [sys.executable, "-P", *arguments]
    if os.name == "nt":  # exec would detach it from the console
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)
