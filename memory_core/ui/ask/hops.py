"""A trace's hops on the page, and what a click on one opens."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

import streamlit as st

from memory_core import Memory, Trace
from memory_core.graph.nodes import QUESTION, Node
from memory_core.reports.hops import STYLES, captions, hops_html
from memory_core.ui.shared import messages


def show_hops(memory: Memory, trace: Trace) -> None:
    if not (html := hops_html(trace, linked=False)):
        return
    data = {"html": html, "captions": captions(trace)}
    clicked = _component()(data=data, key=f"hops_{trace.id}", on_clicked_change=lambda: None).clicked
    if node := next((node for node in trace.nodes if node.id == clicked), None):
        _open(memory, trace, node)


def show_hops_so_far(trace: Trace) -> None:
    if html := hops_html(trace, linked=True):  # Without evidence, that makes no node a link or a button.
        _component()(data={"html": html, "captions": []}, key="hops_so_far")


def _open(memory: Memory, trace: Trace, node: Node) -> None:
    if node.message_id is not None:
        quote = next((item.quote for item in trace.evidence if item.id == node.message_id), None)
        messages.open_message(memory, node.message_id, quote)
        return
    hops = [hop for step in trace.steps for hop in step.hops]
    by_id = {other.id: other for other in trace.nodes}
    reached = [node.id]
    for source in reached:
        if by_id[source].message_id is None:
            reached += dict.fromkeys(hop.target for hop in hops if hop.source == source and hop.target not in reached)
    ids = dict.fromkeys(by_id[node_id].message_id for node_id in reached)
    found = [message for id_ in ids if id_ is not None for message in memory.context(id_, reach=0)]
    explanation = "It led to these messages." if found else "It led to none of the evidence."
    label = trace.question if node == QUESTION else node.label
    messages.open_list(f"{STYLES[node.kind][0]}: {label}", explanation, found)


@st.cache_resource(show_spinner=False)
def _component() -> Callable[..., Any]:
    script = files("memory_core.ui").joinpath("assets/hops.js").read_text("utf-8")
    return st.components.v2.component(
        "threadback_hops", html='<div class="tb-trace"></div>', js=script, isolate_styles=False
    )
