"""Taking an answer elsewhere: its reports, its rows and its link."""

import re
from base64 import b64encode
from collections.abc import Callable
from functools import lru_cache, partial
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import urlencode, urljoin
from uuid import uuid4

import streamlit as st

from memory_core import Memory, Trace
from memory_core.reports import SUFFIXES, Format
from memory_core.ui.shared import plain, shell

PREVIEWS_KEPT = 4
_OFFERED: dict[Format, str] = {"html": "HTML report", "markdown": "Markdown", "json": "JSON", "csv": "Evidence as CSV"}
# Not the comma in 1,245.
_BETWEEN_ENTRIES = re.compile(r"[;，、；]|(?<!\d),|,(?!\d{3}(?!\d)|\d\d(?!\d))")
# Without it, a citation in the preview would load the dashboard into the frame.
_OWN_BASE = '<head><base href="about:srcdoc">'


class _Offer(NamedTuple):
    label: str
    name: str
    make: Callable[[], bytes]
    help: str | None = None


def show_sharing(memory: Memory, trace: Trace) -> None:
    """Draws into a horizontal container."""
    if st.button("Export", icon=":material/download:", key="export"):
        _export(memory, trace, lru_cache(PREVIEWS_KEPT)(partial(_preview, memory, trace)))
    with st.popover("Link", icon=":material/link:", key="link"), st.container(width=420):
        st.caption("Whoever is admitted to this dashboard gets the same answer, and can replay its hops at no cost.")
        query = urlencode({"archive": shell.current_archive(), "question": trace.id})
        st.code(urljoin(st.context.url or "/", f"?{query}"), language=None, wrap_lines=True)


@st.dialog("Export", width="large")
def _export(memory: Memory, trace: Trace, preview: Callable[[tuple[str, ...], bool, bool], str]) -> None:
    """`preview` remembers its reports for as long as the dialog is open."""
    with shell.shown_errors():
        typed = st.text_input(
            "Black out",
            placeholder="Names and numbers, with commas between them",
            help="Also a name's parts and aliases, and a number however it is spaced. Images are then left out.",
            key=f"redact_{trace.id}",
            live="700ms",
            persist_state="page",
            autocomplete="off",
        )
        with st.container(horizontal=True, gap="medium"):
            contacts = st.checkbox(
                "Black out all phone numbers and e-mail addresses", key="contacts", persist_state="page"
            )
            uncited = st.checkbox("Add what was found but not cited", key=f"uncited_{trace.id}")
        words = tuple(filter(None, map(str.strip, _BETWEEN_ENTRIES.split(typed))))
        report = partial(memory.export, trace.id or 0, redact=words, redact_contacts=contacts, uncited=uncited)
        offers = [_Offer(label, f"answer-{trace.id}{SUFFIXES[k]}", partial(report, k)) for k, label in _OFFERED.items()]
        for number, computation in enumerate(trace.computations):
            count = computation.row_count if trace.query else len(computation.rows)
            label = f"{'All' if count == computation.row_count else 'The first'} {count:,} rows as CSV"
            rows = partial(memory.answers.rows_csv, trace, number, words, redact_contacts=contacts)
            offers.append(_Offer(label, f"rows-{trace.id}.csv", rows, "Cited or not, each with its message."))
        # Not download buttons, whose files are settled before the click and would miss a name that was just typed.
        with st.container(horizontal=True, gap="xsmall"):
            pressed = [
                offer
                for place, offer in enumerate(offers)
                if st.button(offer.label, key=f"export_{place}", help=offer.help, icon=":material/download:")
            ]
        plain.text("Preview", "muted")
        st.iframe(preview(words, contacts, uncited), height=480, alt="Preview of the report")
        for offer in pressed:
            _saver()(data={"id": uuid4().hex, "name": offer.name, "content": b64encode(offer.make()).decode()})


def _preview(memory: Memory, trace: Trace, words: tuple[str, ...], contacts: bool, uncited: bool) -> str:
    report = memory.export(trace.id or 0, "html", redact=words, redact_contacts=contacts, uncited=uncited)
    return report.decode().replace("<head>", _OWN_BASE, 1)


@st.cache_resource(show_spinner=False)
def _saver() -> Callable[..., Any]:
    script = files("memory_core.ui").joinpath("assets/download.js").read_text("utf-8")
    return st.components.v2.component("threadback_download", js=script)
