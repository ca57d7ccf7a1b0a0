"""The archive at a glance: how much, when, who and from where."""

from functools import partial
from typing import Literal, get_args

import streamlit as st

from memory_core import Memory, ThreadbackError
from memory_core.ask.figures.charts import over_time
from memory_core.browse.browser import Browser, names_with
from memory_core.browse.overview import Overview
from memory_core.language.dates.period import days
from memory_core.language.wording import counted
from memory_core.tables.builtin.conversation_table import CONVERSATIONS
from memory_core.tables.builtin.roles import Role
from memory_core.ui.shared import access, plain, shell
from memory_core.ui.shared.charts import show_chart
from memory_core.ui.shared.names import choose_name

LISTED = 200
GRID_HEIGHT = 320
_DAY = st.column_config.DateColumn(format="D MMM YYYY")


def show_overview(memory: Memory, browser: Browser) -> None:
    with st.spinner("Counting"):
        overview = browser.overview()
    figures = {
        "Messages": len(overview.messages.rows),
        "Conversations": len(overview.conversations),
        "Speakers": len(overview.speakers),
        "Images": memory.status().images,
    }
    for column, (label, count) in zip(st.columns(len(figures), border=True), figures.items(), strict=True):
        column.metric(label, f"{count:,}")
    st.caption(_caveats(overview))
    for plot in over_time(overview.messages):
        show_chart(plot.chart, "volume")
    left, right = st.columns([2, 3], gap="medium")
    with left:
        _show_speakers(memory, overview)
    with right:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.subheader("Conversations", anchor=False, width="stretch")
            rows = partial(memory.answers.table_csv, CONVERSATIONS)
            st.download_button(
                "CSV", rows, "conversations.csv", "text/csv", icon=":material/download:", on_click="ignore"
            )
        _grid(overview.conversations, "conversation")
    st.subheader("Sources", anchor=False)
    _grid(overview.sources, "source")


def _caveats(overview: Overview) -> str:
    parts = [f"From {days(*overview.span)}." if overview.span else "No message has a date."]
    if overview.undated and overview.span:
        parts.append(f"Without a date: {counted(overview.undated, 'message')}.")
    if overview.missing_images:
        parts.append(f"Named but not in the exports: {counted(overview.missing_images, 'image')}.")
    return " ".join(parts)


def _show_speakers(memory: Memory, overview: Overview) -> None:
    names = [str(row["Speaker"]) for row in overview.speakers]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Speakers", anchor=False, width="stretch")
        if names and not access.is_read_only():
            _offer_roles(memory, names)
    has_roles = any(row["Role"] for row in overview.speakers[:LISTED])  # A family has no agents or customers.
    _grid(overview.speakers, "speaker", None if has_roles else ["Speaker", "Messages"])
    if names:
        _show_owner(memory, names)


def _show_owner(memory: Memory, speakers: list[str]) -> None:
    owner = memory.answers.owner()
    who = f"{owner.name}{'' if owner.is_chosen else ', at a guess'}" if owner.name else "not known"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.html(plain.block(f"“I” in a question is {who}."), width="stretch")
        if access.is_read_only():
            return
        with st.popover("Who are you?", icon=":material/person:"), st.container(width=340), shell.shown_errors():
            st.caption("It decides whose payments “How much did I spend?” adds up, for everyone who uses this archive.")
            chosen = owner.name if owner.is_chosen else None
            key, names = f"owner of {shell.current_archive()}: {chosen}", partial(names_with, names=speakers)
            speaker = choose_name("I am", names, key, also=chosen, starts_empty=not chosen)
            with st.container(horizontal=True):
                if st.button("That is me", type="primary"):
                    if not speaker:
                        raise ThreadbackError("Choose a speaker first.")
                    memory.set_owner(speaker)
                    st.rerun()
                if chosen and st.button("Go back to the guess"):
                    memory.set_owner(None)
                    st.rerun()


def _offer_roles(memory: Memory, speakers: list[str]) -> None:
    with st.popover("Set a role", icon=":material/badge:"), st.container(width=340), shell.shown_errors():
        st.caption("Response times and “unanswered” depend on who is an agent. Bots are left out of both.")
        speaker = choose_name("Speaker", partial(names_with, names=speakers), f"role in {shell.current_archive()}")
        roles: list[Role | None] = [*get_args(Role), None]
        role = st.radio("Role", roles, format_func=lambda role: role or "guess", horizontal=True)
        if st.button("Save", type="primary", disabled=not speaker) and speaker:
            memory.set_role(speaker, role)
            st.rerun()


def _grid(rows: list[dict[str, object]], noun: str, columns: list[str] | None = None) -> None:
    if rows:
        height: int | Literal["content"] = GRID_HEIGHT if len(rows) > 8 else "content"
        st.dataframe(
            rows[:LISTED],
            hide_index=True,
            height=height,
            column_order=columns,
            column_config={"First": _DAY, "Last": _DAY},
            placeholder="",
        )
    if len(rows) > LISTED:
        st.caption(f"The {LISTED} with most messages, of {counted(len(rows), noun)}.")
