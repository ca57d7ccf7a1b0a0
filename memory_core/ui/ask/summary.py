"""A large summary's estimate, and the way to go ahead with it."""

import streamlit as st

from memory_core import Memory, Trace
from memory_core.language.wording import counted, dollars
from memory_core.ui.ask.asking import offer_to_ask_again
from memory_core.ui.shared import access, plain, preferences, shell


def offer_the_summary(memory: Memory, trace: Trace) -> None:
    if not trace.summary_estimate or access.is_read_only():
        return
    with st.container(border=True, gap="xsmall"), shell.shown_errors():
        choice = preferences.chosen_model(preferences.load())
        if choice is None:
            shell.link("Settings", "Choose a model first")
        elif estimate := memory.answers.summary_estimate(trace, choice):
            price = "which has no price" if estimate.cost_usd is None else f"for about {dollars(estimate.cost_usd)}"
            messages = counted(estimate.messages, "message")
            plain.text(f"{messages} will go to {choice.name} at {choice.destination}, {price}.")
            offer_to_ask_again(trace, "Write the summary", go_ahead=True)
        else:
            plain.text("The archive has changed since this estimate.")
            offer_to_ask_again(trace, "Estimate again")
