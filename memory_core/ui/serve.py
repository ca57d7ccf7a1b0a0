"""What app.py gives Streamlit's server: the gate, and what happens as it starts and stops."""

import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import click
import streamlit as st
from starlette.middleware import Middleware
from streamlit import net_util

from memory_core import ThreadbackError
from memory_core.encoders import downloads
from memory_core.ui.ask import running
from memory_core.ui.gate import Gate
from memory_core.ui.shared import access, owner_link, shell
from memory_core.ui.ticket import Ticket

_TICKET = Ticket()
MIDDLEWARE = [Middleware(Gate, ticket=_TICKET)]


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    # Streamlit asks Amazon for this computer's address whenever a page of another origin tries to connect, and then
    # trusts that origin. No option turns that off.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    _announce()
    try:
        yield
    finally:
        downloads.stop_all()
        running.wind_up()
        shell.close_archives()  # A server that is told to terminate runs no exit handlers.


def _announce() -> None:
    printed = opened = _address()
    advice = ""
    try:
        if not (access.sign_in() or access.allows_anyone()):
            printed += f"?{owner_link.PARAMETER}={owner_link.secret()}"
            advice = "  Keep the link to yourself: its secret opens your archives.\n"
    except ThreadbackError as error:
        advice = f"  It is closed for now. {error}\n"
    click.echo(f"\n  Threadback is at {printed}\n{advice}")
    if not st.get_option("server.headless"):
        opened += f"?{owner_link.PARAMETER}={_TICKET.issue()}" if printed != opened else ""
        threading.Thread(target=_open, args=[opened], daemon=True).start()


def _open(address: str) -> None:
    """In a thread, since some browsers return only when they are closed."""
    with suppress(webbrowser.Error):  # The link is printed.
        webbrowser.open(address)


def _address() -> str:
    host, base = st.get_option("browser.serverAddress"), st.get_option("server.baseUrlPath").strip("/")
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{st.get_option('browser.serverPort')}/{base}"
