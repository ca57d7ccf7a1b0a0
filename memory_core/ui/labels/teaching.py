"""Teaching a label: say what it is about, mark ten rows at a time from the keyboard, and watch the count settle."""

from collections.abc import Callable, Sequence
from importlib.resources import files
from typing import Any, get_args

import streamlit as st

from memory_core import Memory, Scan
from memory_core.areas.labels import Lesson
from memory_core.browse.overview import ScanSummary
from memory_core.labels.scans import LONGEST_NAME, Per
from memory_core.language.wording import counted, shortened
from memory_core.reports.wording import byline
from memory_core.store.messages import Message
from memory_core.ui.shared import labelled, plain, shell

PARAMETER = "teach"
TURNS_AROUND, LONGEST_TURN = 12, 600


def being_taught(summaries: Sequence[ScanSummary]) -> str | None:
    name = st.query_params.get(PARAMETER)
    return name if any(one.scan.name == name and one.scan.kind == "taught" for one in summaries) else None


def go_on(name: str | None) -> None:
    if name:
        st.query_params[PARAMETER] = name
    else:
        del st.query_params[PARAMETER]


def offer_to_teach(memory: Memory, scan: Scan) -> None:
    plain.text(f"Teach it what “{scan.name}” means", "strong")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Teach this label", type="primary", icon=":material/school:"):
            is_begun = any(one.scan.name == scan.name for one in memory.browser.scan_summaries())
            with st.spinner("Finding the likeliest"):
                name = memory.labels.teach(
                    scan.name, None if is_begun else scan.name, per=None if is_begun else scan.per
                ).name
            st.switch_page(shell.PAGES["Labels"][0], query_params={"archive": shell.current_archive(), PARAMETER: name})
        st.caption("Mark a few dozen as yes or no. It takes a minute, and nothing is sent.")


def show_new_label(memory: Memory) -> None:
    with st.form("new label", border=False):
        left, right = st.columns([2, 1])
        about = left.text_input("What should count?", placeholder="asks to cancel")
        name = right.text_input("Name", placeholder="The same words", help="Later questions ask about it by this.")
        rows = get_args(Per)
        per = st.radio("Mark each", rows, rows.index(memory.themes.usual_row()), horizontal=True)
        if st.form_submit_button("Start marking", type="primary"):
            with st.spinner("Finding the likeliest"):
                go_on(memory.labels.teach(name.strip() or about[:LONGEST_NAME], about, per=per).name)
            st.rerun()


def show_lesson(memory: Memory, name: str) -> None:
    key = f"marks for {name} of {shell.current_archive()}"

    def take_marks() -> None:
        given = st.session_state[key].marked or {}
        labelled.change(lambda: memory.labels.teach(name, yes=given.get("yes", ()), no=given.get("no", ())))

    scan = memory.labels.saved(name)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(plain.block(f"Yes or no: {scan.question}", "large strong"), width="stretch")
        st.button("Done", icon=":material/check:", on_click=go_on, args=[None])
    with st.spinner("Learning"):
        lesson = memory.labels.teach(name)
    marking, standing = st.columns([3, 1], gap="large")
    with standing:
        _show_standing(lesson)
    with marking:
        labelled.show_refusal()
        if not lesson.next:
            plain.note(f"Every {lesson.per} has been marked, so the count is exact.")
            return
        rows = [{"id": message.id, "turns": _turns(memory, lesson.per, message)} for message in lesson.next]
        _marker()(key=key, data={"rows": rows, "round": f"{key} {lesson.marks}"}, on_marked_change=take_marks)


def _show_standing(lesson: Lesson) -> None:
    if lesson.count:
        st.metric("Labelled yes", f"{lesson.count:,}")
        plain.text(f"The true number is probably {lesson.low:,} to {lesson.high:,}.", "strong")
        st.caption("A 95% interval. It allows for the rows that nobody has checked, and narrows as you mark more.")
    else:
        plain.text("Counting begins with the first yes.", "strong")
    plain.text(f"{counted(lesson.marks, 'mark')} · {counted(lesson.rows, lesson.per)}", "muted")


def _turns(memory: Memory, per: Per, message: Message) -> list[dict[str, Any]]:
    turns = memory.context(message.id, TURNS_AROUND) if per == "conversation" else [message]
    return [
        {
            "who": one.author or "" if number else byline(one),
            "text": shortened("\n".join(one.texts().values()) or ", ".join(one.images), LONGEST_TURN),
            "tells": one.id == message.id,
        }
        for number, one in enumerate(turns)
    ]


@st.cache_resource(show_spinner=False)
def _marker() -> Callable[..., Any]:
    script = files("memory_core.ui").joinpath("assets/marking.js").read_text("utf-8")
    return st.components.v2.component("threadback_marking", html="<div></div>", js=script, isolate_styles=False)
