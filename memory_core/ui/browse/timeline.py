"""Each theme's or conversation's episodes along time, and the messages of the episode that is picked."""

import html

import plotly.graph_objects as go
import streamlit as st

from memory_core import Memory
from memory_core.browse.browser import Browser
from memory_core.browse.timeline import TimelineRow
from memory_core.language.dates.period import days
from memory_core.language.wording import counted, shortened
from memory_core.timeline.episodes import Episode
from memory_core.ui.shared import messages, plain, shell
from memory_core.ui.shared.charts import AMBER, TEAL
from memory_core.ui.shared.paging import page_offset

ROWS_PER_PAGE = 12
EPISODES_PER_ROW = 200
MOST_MATCHES = 12
# A search always has a nearest episode. Those far behind the best are left out.
WEAKEST_MATCH = 0.5
FAINT = "rgba(128, 138, 143, 0.45)"


def show_timeline(memory: Memory, browser: Browser) -> None:
    total = browser.count_timeline_rows()
    if not total:
        st.markdown("Episodes appear here once an import has built its meaning vectors.")
        shell.link("Import", "See the import's progress")
        return
    noun = "Theme" if memory.themes.column else "Conversation"
    if noun != "Theme":
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Each row is a conversation. Once themes are found, each row is a theme.", width="content")
            shell.link("Themes", "Find themes")
    query = st.text_input("Search the timeline", placeholder="A subject, in your own words", icon=":material/search:")
    if query.strip():
        with st.spinner("Searching"):
            found = browser.find_episodes(query, MOST_MATCHES)
            rows = browser.timeline_rows_of([one for one in found if one.score >= WEAKEST_MATCH * found[0].score])
        st.caption("The closest episodes, best first." if rows else "No episode matches. Try other words.")
    else:
        offset = page_offset(total, ROWS_PER_PAGE, "Rows", f"timeline_{noun}_{shell.current_archive()}")
        rows = browser.timeline_rows(offset, ROWS_PER_PAGE, EPISODES_PER_ROW)
    if rows:
        _show(memory, browser, rows, noun)


def _show(memory: Memory, browser: Browser, rows: list[TimelineRow], noun: str) -> None:
    episodes = [episode for row in rows for episode in row.episodes]
    # In the keys, this makes a new search, page or grouping begin at its first episode.
    view = hash((shell.current_archive(), *((row.name, episode.id) for row in rows for episode in row.episodes)))
    chart, (left, right) = st.container(), st.columns([2, 3], gap="medium")
    titles = [f"{_name(row)} ({counted(row.size, 'episode')})" for row in rows]
    place = left.selectbox(noun, range(len(rows)), format_func=titles.__getitem__, key=f"row_{view}")
    own, size = {episode.id: episode for episode in rows[place].episodes}, rows[place].size
    with left.container(height=460, border=False):
        picked = st.radio(
            "Episodes" if len(own) == size else f"{len(own):,} of its {size:,} episodes",
            list(own),
            format_func=lambda id_: plain.label(own[id_].description),
            captions=[plain.label(_about(episode)) for episode in own.values()],
            key=f"episode_{view}_{place}",
        )
    with right:
        _show_messages(memory, browser, own[picked])

    def pick_clicked() -> None:
        for point in st.session_state[f"chart_{view}"]["selection"]["points"][:1]:
            place, episode_id = point["customdata"][:2]
            st.session_state.update({f"row_{view}": place, f"episode_{view}_{place}": episode_id})

    if any(episode.first_time for episode in episodes):
        chart.plotly_chart(
            timeline_figure(rows, picked),
            key=f"chart_{view}",
            on_select=pick_clicked,
            selection_mode="points",
            config={"displayModeBar": False},
        )
    if undated := sum(episode.first_time is None for episode in episodes):
        chart.caption(f"Not on the timeline, for lack of a date: {counted(undated, 'episode')}.")


def _show_messages(memory: Memory, browser: Browser, episode: Episode) -> None:
    st.html(plain.block(episode.description, "large strong") + plain.block(_about(episode), "muted"))
    with st.container(height=470, border=False, gap="xsmall"):
        for message in browser.messages(list(episode.message_ids)).values():
            with st.container(border=True, horizontal=True, vertical_alignment="center"):
                st.html(messages.card(message))
                if st.button("Open", key=f"message_{message.id}", type="tertiary"):
                    messages.open_message(memory, message.id)


def timeline_figure(rows: list[TimelineRow], picked: int) -> go.Figure:
    """A dot for each episode. Plotly reads labels as HTML, so they are escaped."""
    places = {episode.id: place for place, row in enumerate(rows) for episode in row.episodes}
    dated = [episode for row in rows for episode in row.episodes if episode.first_time]
    dated.sort(key=lambda episode: episode.id == picked)  # Drawn last, so that no dot hides it.
    spans = go.Scatter(
        x=[time for row in rows for time in (row.first_time, row.last_time, None)],
        y=[place for place in range(len(rows)) for _ in range(3)],
        mode="lines",
        line={"color": FAINT, "width": 2},
        hoverinfo="skip",
    )
    dots = go.Scatter(
        x=[episode.first_time for episode in dated],
        y=[places[episode.id] for episode in dated],
        customdata=[[places[episode.id], episode.id] for episode in dated],
        hovertext=[f"<b>{_escaped(episode.description)}</b><br>{_escaped(_about(episode))}" for episode in dated],
        hoverinfo="text",
        mode="markers",
        marker={
            "size": [min(7 + 3 * len(episode.message_ids) ** 0.5, 22) for episode in dated],
            "color": [AMBER if episode.id == picked else TEAL for episode in dated],
            "opacity": 0.9,
            "line": {"width": 0},
        },
        unselected={"marker": {"opacity": 0.9}},
    )
    labels = [_escaped(shortened(_name(row), 48)) for row in rows]
    return go.Figure([spans, dots]).update_layout(
        height=70 + 26 * len(rows),
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        showlegend=False,
        hovermode="closest",
        xaxis={"type": "date", "showgrid": True},
        yaxis={
            "tickvals": list(range(len(rows))),
            "ticktext": labels,
            "range": [len(rows) - 0.4, -0.6],
            "fixedrange": True,
            "showgrid": False,
            "zeroline": False,
        },
    )


def _name(row: TimelineRow) -> str:
    return "Fits none" if row.name is None else row.name


def _escaped(text: str) -> str:
    # Plotly does not know the entities for quotation marks.
    return html.escape(text, quote=False)


def _about(episode: Episode) -> str:
    first, last = episode.first_time, episode.last_time
    span = days(first.date(), last.date()) if first and last else "No date"
    return f"{span} · {episode.conversation} · {counted(len(episode.message_ids), 'message')}"
