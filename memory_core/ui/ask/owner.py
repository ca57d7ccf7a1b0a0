"""Asks who "I" is, when an answer had to be given for each person who paid."""

import streamlit as st

from memory_core import Memory, Trace
from memory_core.question.figures.payers import BY_PAYER
from memory_core.ui.ask import asking, place
from memory_core.ui.shared import access, plain, shell

MOST_OFFERED = 12


def offer_to_say_who(memory: Memory, trace: Trace) -> None:
    if BY_PAYER not in trace.notices or not trace.query or access.is_read_only():
        return
    payers, owner = memory.answers.payers(trace.query.table), memory.answers.owner()
    if not payers or (owner.is_chosen and owner.name not in payers):
        return
    with st.container(border=True, gap="xsmall"):
        if owner.is_chosen:
            plain.text(f"You have since said that you are {owner.name}.")
            asking.offer_to_ask_again(trace)
            return
        plain.text("Which of these is you?", "strong")
        with st.container(horizontal=True, gap="xsmall"):
            for number, name in enumerate(payers[:MOST_OFFERED]):
                arguments = [memory, trace, name, ticket := place.ticket()]
                st.button(plain.label(name), f"owner_{number}_{ticket}", on_click=_choose, args=arguments)
        st.caption("It is remembered for this archive. Change it, or choose someone else, in Browse → Overview.")


def _choose(memory: Memory, trace: Trace, name: str, ticket: int) -> None:
    with shell.shown_errors():
        memory.set_owner(name)
        asking.put_again(trace, ticket)
