"""What a question took: tool calls, tokens, money and time."""

from concurrent.futures import wait
from html import escape

import plotly.graph_objects as go
import streamlit as st

from memory_core import Memory, ThreadbackError, Trace
from memory_core.evaluation.alternatives import alternatives, count_prompts
from memory_core.evaluation.comparison import USUAL_PRICES
from memory_core.language.wording import shortened
from memory_core.reports import wording
from memory_core.ui.shared import plain, preferences
from memory_core.ui.shared.charts import AMBER, BLUE, GREY, TEAL, VIOLET

SECONDS_FOR_BASELINES = 2


def show_totals(trace: Trace) -> None:
    with st.container(horizontal=True, gap="medium"):  # They wrap, since a cost that is unknown takes some words.
        for label, value in wording.totals(trace).items():
            st.metric(label, value, width="content")


@st.fragment
def show_baselines(memory: Memory, trace: Trace) -> None:
    """Draw it last, since it waits a little for the count.

    The browser does not poll for a longer one: Streamlit loses clicks and dialogs that coincide with such a request.
    """
    prompts = count_prompts(memory, trace.id or 0)
    with st.container(key="baselines", gap=None):
        plain.text("The same question by the baselines", "muted")
        if not wait([prompts], SECONDS_FOR_BASELINES).done:
            plain.text("Counting their prompts takes a while.", "muted")
            st.button("Show them if they are ready", "baselines_again", type="tertiary", icon=":material/refresh:")
            return
        try:
            settings = preferences.load()
            usual = preferences.chosen_model(settings) or USUAL_PRICES[0]
            choice = preferences.choice_for(trace.model or str(usual))
            found = alternatives(memory, trace, prompts.result(), choice)
        except ThreadbackError as error:
            plain.text(f"They cannot be estimated. {error}", "muted")
            return
        rows = (f"<tr><th>{one.method}</th><td>{escape(str(one))}</td></tr>" for one in found)
        st.html(f'<table class="tb-baselines">{"".join(rows)}</table>')
        plain.text(f"Estimated for {choice}. Nothing was sent for this.", "muted")


def show_tool_chain(trace: Trace) -> None:
    for number, step in enumerate(trace.steps, 1):
        icon = (
            ":material/error:" if step.failed else ":material/route:" if step.call is None else ":material/smart_toy:"
        )
        with st.expander(
            plain.label(f"{number}. {shortened(step.tool, 30)} · {shortened(step.summary, 70)}"), icon=icon
        ):
            st.html(plain.block(step.reason) + plain.block(wording.step_facts(step), "muted"))
            st.code(wording.arguments(step), language="json", wrap_lines=True)
            if step.result:
                st.code(step.result, language=None, wrap_lines=True)


def show_cost(trace: Trace) -> None:
    if trace.calls:
        _chart(_tokens_by_call(trace), "Tokens by model call")
        st.dataframe(wording.calls_table(trace), hide_index=True)
    else:
        st.caption("No model was called, so this answer used no tokens and cost nothing.")
    _chart(_time_by_step(trace), "Seconds by step")


def _tokens_by_call(trace: Trace) -> go.Figure:
    """Stacked so that the parts add up: input includes cached, and output includes reasoning."""
    usages = [call.usage for call in trace.calls]
    kinds = {
        "Fresh input": (BLUE, [usage.input_tokens - usage.cached_tokens for usage in usages]),
        "Cached input": (TEAL, [usage.cached_tokens for usage in usages]),
        "Reasoning": (VIOLET, [usage.reasoning_tokens for usage in usages]),
        "Visible output": (AMBER, [usage.output_tokens - usage.reasoning_tokens for usage in usages]),
    }
    calls = [f"Call {number}" for number in range(1, len(usages) + 1)]
    return go.Figure(
        [go.Bar(name=name, x=x, y=calls, orientation="h", marker_color=colour) for name, (colour, x) in kinds.items()]
    )


def _time_by_step(trace: Trace) -> go.Figure:
    # Plotly renders HTML in labels, so a tool name that a model invented is not shown here.
    rows = [(f"{n}. {'failed call' if s.failed else s.tool}", s.seconds, TEAL) for n, s in enumerate(trace.steps, 1)]
    rows += [(f"Model call {n}", call.seconds, BLUE) for n, call in enumerate(trace.calls, 1)]
    rows.append(("Scoring and loading", max(trace.seconds - sum(row[1] for row in rows), 0), GREY))
    labels, seconds, colours = zip(*rows, strict=True)
    return go.Figure(
        go.Bar(x=seconds, y=labels, orientation="h", marker_color=colours, hovertemplate="%{x:.3f} s<extra></extra>")
    )


def _chart(figure: go.Figure, title: str) -> None:
    figure.update_layout(
        title={"text": title, "font": {"size": 14}},
        barmode="stack",
        height=130 + 26 * len(figure.data[0].y),
        margin={"l": 0, "r": 0, "t": 40, "b": 0},
        legend={"orientation": "h", "traceorder": "normal", "y": -0.35},
        yaxis={"autorange": "reversed"},
    )
    st.plotly_chart(figure, config={"displayModeBar": False})
