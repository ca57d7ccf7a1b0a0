"""Drives the dashboard through AppTest."""

import html
from pathlib import Path

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from memory_core.evaluation import alternatives
from memory_core.locations import DEFAULT_ARCHIVE, archive_names
from memory_core.ui.ask import running
from memory_core.ui.shared import preferences, shell
from tests.archives import FLAT, chat_bytes, wait_until_idle

APP = Path(__file__).parents[1] / "app.py"


@pytest.fixture
def fresh_server(stand_in_models):
    yield
    for name in archive_names():
        shell.open_archive(name).close()
    st.cache_resource.clear()


@pytest.fixture
def filled(fresh_server):
    memory = shell.open_archive(DEFAULT_ARCHIVE)
    memory.upload([("chat.jsonl", chat_bytes(FLAT))])
    wait_until_idle(memory)
    return memory


def visit(page=None, **query):
    app = AppTest.from_file(APP, default_timeout=120)
    app.query_params.update(query)
    return ran(app.switch_page(page) if page else app)


def ran(thing):
    """AppTest runs no timers, so this waits for what is done in the background."""
    app = thing.run()
    while not app.exception and any(sign in shown(app) for sign in ('tb-doing"', "Counting their prompts")):
        for job in running.jobs():
            assert job.ended.wait(120)
        alternatives.counter.submit(lambda: None).result(120)
        app = app.run()
    assert not app.exception
    return app


def named(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def press(app, label):
    return ran(named(app.button, label).click())


def shown(app):
    return html.unescape("\n".join(element.proto.body for element in app.get("html")))


def use(monkeypatch, server):
    preferences.save(preferences.Preferences(provider="openai", models={"openai": "gpt-6.1-terra"}))
    monkeypatch.setattr("memory_core.memory.connect", lambda choice: server.model)
