"""Drives a running dashboard through Chromium."""

import os
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from urllib.parse import urlencode

import psutil
from playwright.sync_api import expect

from memory_core.ui.shared import owner_link

PATIENCE = 120_000


@contextmanager
def serving(arguments, port_option, folder, **variables):
    """Runs Python with these arguments and a free port, and gives the port once it answers."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, *arguments, f"{port_option}={port}"]
    with subprocess.Popen(command, cwd=folder, env=os.environ | variables) as server:
        try:
            deadline = time.monotonic() + 60
            while not _is_healthy(port):
                assert server.poll() is None and time.monotonic() < deadline, "The dashboard did not start"
                time.sleep(0.2)
            yield port
        finally:
            server.kill()


def _is_healthy(port):
    with suppress(OSError), closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET", "/_stcore/health")
        return connection.getresponse().status == 200
    return False


def link(port, home, path="", **query):
    """As its owner has it, with the secret."""
    secret = (home / owner_link.FILE).read_text("ascii")
    return f"http://127.0.0.1:{port}/{path}?{urlencode(query | {owner_link.PARAMETER: secret})}"


def addresses_served(port):
    """By the servers that the tests have started."""
    sockets = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            sockets += child.net_connections()
    return {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN and one.laddr.port == port}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE / 1000
    while not condition():
        assert time.monotonic() < deadline, "It never came about"
        time.sleep(0.05)


def settle(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def question_box(page):
    return page.get_by_role("textbox", name="Ask a question")


def send_button(page):
    return page.get_by_test_id("stChatInput").get_by_role("button", name="Send message")


def answered(page, question):
    """As it was typed, or read."""
    expect(page.locator(".st-key-selected:has(.tb-outcome) .tb-bubble")).to_contain_text(question)
    expect(page.locator(".tb-doing")).to_have_count(0)
    settle(page)
    expect(page.get_by_role("button", name="Export", exact=True)).to_have_count(1)


def ask(page, question):
    question_box(page).fill(question)
    send_button(page).click()
    answered(page, question)


def close_dialog(page):
    page.get_by_role("dialog").get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def click_bar(page, place):
    """Plotly lays a sheet over its bars, and takes a click for whichever the pointer rests on."""
    settle(page)
    page.locator(".bars .point path").nth(place).hover(force=True)
    expect(page.locator(".hovertext")).to_be_visible()
    page.mouse.down()
    page.mouse.up()
