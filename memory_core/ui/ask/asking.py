"""The ways of putting a question on the Ask page. One box takes them all, and its words say which are follow-ups."""

from collections.abc import Callable, Mapping

import streamlit as st

from memory_core import Trace
from memory_core.language.wording import day_in_words, shortened
from memory_core.ui.ask import options, place
from memory_core.ui.ask.options import Options
from memory_core.ui.ask.running import Asked
from memory_core.ui.shared import filters, plain, shell

FIND_IMAGE = "Find this image"


def show_box(*, in_thread: bool) -> None:
    """A chat input sends its words once and empties itself. A box that the server empties loses what is typed next."""

    def submit() -> None:
        if text := " ".join(st.session_state["question_box"].split()):
            put(text, place.ticket())

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.chat_input("Ask a question" + ", or follow up" * in_thread, key="question_box", on_submit=submit)
        if options.current().image:  # An empty box cannot be sent.
            ticket = place.ticket()
            st.button(FIND_IMAGE, f"find_image_{ticket}", on_click=put, args=[FIND_IMAGE, ticket])


def show_what_a_follow_up_keeps(trace: Trace, *, is_last: bool) -> None:
    which = "" if is_last else f"goes on from “{shortened(trace.question, 50)}”"
    day = f"is answered as of {day_in_words(trace.as_of)}" if trace.as_of and not options.current().as_of else ""
    if which or day:
        plain.text(f"A follow-up {' and '.join(filter(None, [which, day]))}.", "muted")


def offer_the_other_reading(trace: Trace, before: int | None) -> None:
    """For words that were wrongly taken as a follow-up, or as a new question. Only a model could use the latter."""
    typed, ticket = trace.follow_up or trace.question, place.ticket()
    if trace.follows:
        label, icon, after = "Ask it by itself", ":material/link_off:", None
    elif before and trace.calls:
        label, icon, after = "Ask it as a follow-up", ":material/reply:", before
    else:
        return
    asked = Asked(typed, Options(trace.method), trace.filters, is_follow_up=not trace.follows)
    st.button(label, f"reread_{ticket}", type="tertiary", icon=icon, on_click=place.put, args=[asked, ticket, after])


def show_questions(name: str, questions: Mapping[str, str], on_click: Callable[[str, int], None]) -> None:
    """Each with its hint. A key holds the words, so that a click means the same after the list has changed."""
    ticket = place.ticket()
    with st.container(horizontal=True, gap="xsmall"):
        for question, hint in questions.items():
            key = f"{name}_{ticket}_{question.encode().hex()}"
            st.button(plain.label(question), key, plain.label(hint), on_click=on_click, args=[question, ticket])


def offer_to_ask_again(trace: Trace, label: str = "Ask again", *, go_ahead: bool = False) -> None:
    ticket = place.ticket()
    st.button(label, f"again_{label}_{ticket}", type="primary", on_click=put_again, args=[trace, ticket, go_ahead])


def put_again(trace: Trace, ticket: int, go_ahead: bool = False) -> None:
    """Just as it was asked, whatever is set beside the box."""
    memory = shell.open_archive(shell.current_archive())
    chosen = Options(trace.method, trace.as_of, memory.image(trace.image_hash) if trace.image_hash else None)
    asked = Asked(trace.follow_up or trace.question, chosen, trace.filters, bool(trace.follows), go_ahead)
    place.put(asked, ticket, trace.follows or trace.id)


def put(text: str, ticket: int) -> None:
    place.put(Asked(text, options.current(), filters.current()), ticket)
    options.clear()
