"""What the archive is about: ranked themes beside the messages of one, their course over time, and a map."""

import streamlit as st

from memory_core import Filters, Memory, Scan
from memory_core.labels.scans import NONE
from memory_core.labels.trends import Theme, Themes
from memory_core.language.wording import counted, day_in_words
from memory_core.store.fields import folded
from memory_core.ui.shared import access, filters, labelled, messages, model_task, plain, shell
from memory_core.ui.shared.progress import show_progress
from memory_core.ui.themes import charts, controls

VIEWS = ("Ranked", "Over time", "Map")


def show_page(memory: Memory) -> None:
    st.title("Themes", anchor=False)
    with st.container():
        show_progress(memory)
    if not memory.status().messages:
        st.markdown("See what an archive is about: its messages, grouped by meaning. No API key is needed.")
        shell.link("Import", "Import something to group")
        return
    may_change = not access.is_read_only() and not model_task.is_running(memory)
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    _drop_dead_filter(memory)
    with bar:
        chosen = filters.show_filters(memory)
    labelled.show_refusal()
    with st.spinner("Counting"):
        found = memory.themes.current(chosen)
    if found is None:
        controls.show_start(memory, chosen, may_change=may_change)
        return
    scan = memory.labels.saved(memory.themes.column or "")
    controls.show_controls(memory, scan, found, chosen, bar, may_change=may_change)
    plain.text(_summary(found), "muted")
    if not found.themes:
        _show_theme(memory, scan, found, chosen, may_change=may_change)
        return
    left, right = st.columns([3, 2], gap="large")
    with left:
        _show_view(memory, found, chosen)
    with right:
        _show_theme(memory, scan, found, chosen, may_change=may_change)


def _drop_dead_filter(memory: Memory) -> None:
    """The theme that it names may just have been renamed, merged or split."""
    chosen, column = filters.current(), memory.themes.column
    live = {*map(folded, memory.browser.field_choices().get(column or "", ()))}
    kept = {name: own for name, own in chosen.fields if folded(name) != column or live.issuperset(map(folded, own))}
    if len(kept) < len(chosen.fields):
        filters.set_to(Filters.model_validate(dict(chosen) | {"fields": kept}))


def _summary(found: Themes) -> str:
    text = f"{counted(len(found.themes), 'theme')} in {counted(found.rows, found.per)}."
    text += f" {found.fit_none:,} fit none: they are small talk, or too unlike the rest." * bool(found.fit_none)
    text += f" {found.ungrouped:,} are not grouped yet. They will be at the end of an import." * bool(found.ungrouped)
    return f"{text} {found.note}"


def _key() -> str:
    return f"theme of {shell.current_archive()}"


def _pick(name: str) -> None:
    st.session_state[_key()] = name


def _show_view(memory: Memory, found: Themes, chosen: Filters) -> None:
    ranked, over_time, plane = st.tabs(VIEWS, key="view of themes", on_change="rerun")
    picked = st.session_state.get(_key()) or next((theme.name for theme in found.themes), NONE)
    if over_time.open:
        with over_time:
            _show_over_time(found, picked)
    elif plane.open:
        with plane, shell.shown_errors():
            with st.spinner("Laying out the map"):
                points = memory.themes.map(chosen)
            if opened := charts.show_map(points, found):
                messages.open_message(memory, opened)
            st.caption(
                f"{counted(len(points), found.per)}, without small talk. Near means alike. Click one to open it."
            )
    else:
        with ranked:
            charts.show_ranking(found, picked, _pick)


def _show_over_time(found: Themes, picked: str) -> None:
    if not found.lately_from:
        st.markdown("These have no dates, or all have the same one.")
        return
    since, moving = day_in_words(found.lately_from), [theme for theme in found.themes if theme.trend]
    for theme in sorted(moving, key=lambda one: one.trend != "rising"):
        plain.note(
            f"{theme.name} is {theme.trend}: {_shares(theme, since)}", "warning" if theme.trend == "rising" else "info"
        )
    if not moving:
        plain.text(f"No theme has risen or fallen since {since} by more than chance would explain.", "muted")
    charts.show_course(found, picked, _pick)


def _shares(theme: Theme, since: str) -> str:
    return f"{theme.lately:.0%} since {since}, and {theme.earlier:.0%} before."


def _show_theme(memory: Memory, scan: Scan, found: Themes, chosen: Filters, *, may_change: bool) -> None:
    counts = {theme.name: theme.count for theme in found.themes} | ({NONE: found.fit_none} if found.fit_none else {})
    if not counts:
        return
    if st.session_state.get(_key()) not in counts:
        _pick(next(iter(counts)))
    name = st.selectbox("Theme", list(counts), key=_key(), format_func=charts.title_of)
    facts = f"{counted(counts[name], found.per)}, {counts[name] / found.rows:.0%} of all."
    theme = next((theme for theme in found.themes if theme.name == name), None)
    if theme and theme.trend and found.lately_from:
        facts += f" It is {theme.trend}: {_shares(theme, day_in_words(found.lately_from))}"
    plain.text(facts, "strong")
    if may_change:
        controls.show_changes(memory, scan, name, list(counts), _pick)
    st.caption("Most typical first." if theme else "They are not alike.")
    labelled.show_rows(memory, scan, name, counts, chosen, may_change=may_change)
