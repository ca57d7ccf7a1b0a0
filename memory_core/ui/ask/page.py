"""The Ask page."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from memory_core import Memory, Trace
from memory_core.language.wording import shortened
from memory_core.ui.ask import answer, asking, live, options, place, thread
from memory_core.ui.ask.running import Job
from memory_core.ui.ask.welcome import show_welcome
from memory_core.ui.shared import access, demo, filters, plain, preferences, shell
from memory_core.ui.shared.past import show_past
from memory_core.ui.shared.progress import show_progress


def _offer_a_start() -> None:
    st.title("Ask your old chats anything", anchor=False)
    st.markdown("Get a cited answer, beside the hops that found it and what it cost. No API key is needed.")
    if access.is_read_only():
        st.caption(
            "This archive is empty, and the dashboard is read-only. Whoever runs it can fill it or name another."
        )
        return
    sample, own = st.columns(2, border=True)
    with sample:
        st.subheader("Try the demo", anchor=False)
        st.markdown("Six invented months in the life of a tea shop's owner: five chats, orders and health screenshots.")
        if st.button("Load the demo", type="primary", icon=":material/play_arrow:"):
            demo.open_or_load()
            st.rerun()
    with own:
        st.subheader("Bring your own", anchor=False)
        kept = "Everyone who uses this dashboard can see them." if access.is_shared() else "They stay on this computer."
        st.markdown(f"Exports of WhatsApp, Slack, ChatGPT and more, spreadsheets and screenshots. {kept}")
        shell.link("Import", "Import files")


def show_page(memory: Memory) -> None:
    status = memory.status()
    if not status.messages and not status.pending:
        _offer_a_start()
        st.stop()
    if shell.is_arriving() or status.working:
        memory.answers.warm_up()
    with st.sidebar:
        elsewhere = st.container(gap=None)
        show_past("question", memory.answers.past)
    heading, where = st.container(horizontal=True, vertical_alignment="center", key="heading"), None
    with st.container():
        show_progress(memory)
        with shell.shown_errors():
            where = place.locate(memory)
        place.stop_watching_once_seen()
    watched, selected = (where, None) if isinstance(where, Job) else (None, where)
    last_saved = watched.last_saved() if watched else selected and selected.id
    turns = memory.answers.thread(last_saved) if last_saved else []
    jobs = _jobs_in([turn.id for turn in turns], watched)
    with elsewhere:
        _offer_to_watch([job for job in place.own_jobs() if job not in jobs])
    total = _show_heading(heading, in_thread=bool(where))

    left, right = st.columns(2, gap="medium")
    # The box keeps its place among these, or it would lose its words and the cursor.
    saved, going, box = left.container(), left.container(), left.container(key="composer", gap="xsmall")
    beside = right.container(key="beside")
    with box:
        _show_composer(memory, selected, in_thread=bool(where), is_last=bool(turns) and turns[-1].id == last_saved)
    with saved:
        thread.show_turns(memory, turns, selected)
    with going:
        live.show_jobs(turns, jobs, watched, total, beside.container())
    with beside:
        if selected:
            answer.show_beside(memory, selected)
        if (is_demo := shell.current_archive() == demo.ARCHIVE) and (selected or not where):
            with st.expander("Questions written for the demo", expanded=not where):
                asking.show_questions("written", demo.suggested_questions(), asking.put)
    if not where:
        # Above the demo's questions, it would move them from under a click.
        show_welcome(memory, status, (left if is_demo else beside).container(), left.container(), asking.put)


def _jobs_in(ids: list[int], watched: Job | None) -> list[Job]:
    """Those of this thread that are not saved yet."""
    own = [*watched.waits_for(), watched] if watched else []
    others = [job for job in place.own_jobs() if job.last_saved() in ids and job not in own]
    return [job for job in [*others, *own] if job.answer_id not in ids]


def _offer_to_watch(jobs: list[Job]) -> None:
    if jobs:
        st.caption("Being answered")
    for job in jobs:
        label = plain.label(shortened(job.asked.text, 36))
        st.button(label, f"past_job_{job.key}", type="tertiary", on_click=place.watch, args=[job])


def _show_heading(heading: DeltaGenerator, *, in_thread: bool) -> DeltaGenerator:
    """Gives the place for the thread's total."""
    with heading:
        st.title("Ask", anchor=False, width="content")
        total = st.container()
        if shell.current_archive() == demo.ARCHIVE:
            shell.link("Tour", "Take the tour")
        if in_thread:
            st.button("New thread", icon=":material/add:", on_click=place.open_question, args=[None])
    return total


def _show_composer(memory: Memory, selected: Trace | None, *, in_thread: bool, is_last: bool) -> None:
    asking.show_box(in_thread=in_thread)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"), shell.shown_errors():
        options.show_options()
        filters.show_filters(memory)
        settings = preferences.load()
        plain.text(preferences.who_answers(settings) if in_thread else preferences.what_leaves(settings), "muted")
    if selected and not selected.forgotten:
        asking.show_what_a_follow_up_keeps(selected, is_last=is_last)
