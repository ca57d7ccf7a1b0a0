"""The Ask page."""

from datetime import date
from itertools import count
from typing import NamedTuple

import streamlit as st

from memory_core import Memory
from memory_core.ask.trace import Method
from memory_core.language.wording import shortened
from memory_core.pictures import SUFFIXES
from memory_core.ui import access, demo, plain, preferences, shell
from memory_core.ui.answer import show_trace
from memory_core.ui.cost import step_line
from memory_core.ui.progress import show_progress

METHODS: dict[Method, str] = {
    "auto": "Search here first, for free. A model, if one is set, starts from that evidence.",
    "reconstruct": "A model walks the graph itself, from the question's cues. Slower, and costs more.",
    "analytic": "Count, add up or rank over the tables, and nothing else. A model, if one is set, plans the steps.",
    "rag": "A baseline: the ten messages nearest by vector, and one call.",
    "full-context": "A baseline: the whole archive in one call. Without a model, only its size and price.",
}
PAST_QUESTIONS = 25


def welcome() -> None:
    st.title("Ask your old chats anything", anchor=False)
    st.markdown("Get a cited answer, beside the hops that found it and what it cost. No API key is needed.")
    sample, own = st.columns(2, border=True)
    with sample:
        st.subheader("Try the demo", anchor=False)
        st.markdown("Six invented months in the life of a tea shop's owner: five chats, orders and health screenshots.")
        if st.button("Load the demo", type="primary", icon=":material/play_arrow:"):
            demo.load()
            st.rerun()
    with own:
        st.subheader("Bring your own", anchor=False)
        kept = "Everyone who uses this dashboard can see them." if access.is_shared() else "They stay on this computer."
        st.markdown(f"Exports of WhatsApp, Slack, ChatGPT and more, spreadsheets and screenshots. {kept}")
        shell.link("Import", "Import files")


class Options(NamedTuple):
    method: Method
    as_of: date | None
    image: bytes | None


def question_form() -> tuple[str, Options]:
    """The form empties itself, so that an image or a date cannot linger unseen and narrow the next question."""
    form = st.form("ask", border=False, clear_on_submit=True)
    with form, st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        question = st.text_input("Question", placeholder="Ask about this archive", label_visibility="collapsed")
        with st.popover("Options"):
            method = st.radio("Method", list(METHODS), captions=list(METHODS.values()))
            as_of = st.date_input("As of", None, min_value=date(1970, 1, 1), help="Leave out what was said later.")
            image = st.file_uploader("An image to ask about", type=list(SUFFIXES))
        submitted = st.form_submit_button("Ask", type="primary")
    if not submitted:
        return "", Options("auto", None, None)
    return question.strip() or ("Find this image" if image else ""), Options(
        method, as_of, image.getvalue() if image else None
    )


def suggestions(*, expanded: bool) -> str:
    chosen = ""
    with st.expander("Suggested questions", expanded=expanded), st.container(horizontal=True, gap="xsmall"):
        for question, shows in demo.suggested_questions().items():
            if st.button(plain.label(question), help=plain.label(shows)):
                chosen = question
    return chosen


def ask(memory: Memory, question: str, options: Options) -> None:
    settings = preferences.load()
    model, numbers = preferences.chosen_model(settings), count(1)
    with st.status("Looking. The first question also loads the search models.", expanded=True):
        trace = memory.ask(
            question,
            method=options.method,
            model=model,
            as_of=options.as_of,
            image=options.image,
            send_images=settings.send_images,
            budget=settings.budget,
            on_step=lambda step: st.html(step_line(next(numbers), step)),
        )
    st.query_params["question"] = str(trace.id)
    st.rerun()


def past_questions(memory: Memory) -> None:
    if history := memory.history(PAST_QUESTIONS):
        st.caption("Past questions")
    with st.container(gap=None):
        for past in history:
            if st.button(plain.label(shortened(past.text, 36)), key=f"past_{past.id}", type="tertiary"):
                st.query_params["question"] = str(past.id)


with shell.page("Ask") as memory:
    status = memory.status()
    if not status.messages and not status.pending:
        welcome()
        st.stop()
    with st.sidebar:
        past_questions(memory)
    opened = st.query_params.get("question", "")
    st.title("Ask", anchor=False)
    with st.container():
        show_progress(memory)
    question, options = question_form()
    with shell.shown_errors():
        plain.text(preferences.what_leaves(preferences.load()), "muted")
    if shell.current_archive() == demo.ARCHIVE:
        question = suggestions(expanded=not opened) or question
    if question:
        ask(memory, question, options)
    elif opened.isdecimal():
        show_trace(memory, memory.trace(int(opened[:9])))
