"""A trace cut down to what its answer cites, for a report that will be sent on.

Other messages leave marks all over a trace: in hops, rows and charts, and in what a model was told or searched for.
So such text is kept only if each of its words is already in the question, the answer or a cited message.
"""

import re
from collections.abc import Iterable
from typing import Any

from memory_core.ask.trace import Computation, ComputedRow, Evidence, Hop, Step, Trace
from memory_core.graph.nodes import QUESTION, Node
from memory_core.language.terms import index_terms
from memory_core.language.wording import counted
from memory_core.reports.hop_layout import is_message, reached
from memory_core.reports.outcome import citation_marks

LEFT_OUT, NOT_CITED = "(left out)", "A message that is not cited"
CHANGED_LATER = "a later message, which is not cited, says otherwise"
# What tools say of their own work. A word that is missing here costs a line of the report, and leaks nothing.
_OWN_WORDS = """
    a about all an and answer around best by candidates checked cue cut dated earliest fact filter first highest image
    in into keywords latest lifted linked lowest may meaning message nearest of on passage question ranked read
    reordered row some such superseded tag the to turn value with words
    compute rank lookup count sum mean median min max calculate beside best gathered episode dated tables
"""
_HANDLE_OR_DAY = re.compile(r"[rm]\d+|\d{4}-\d\d(-\d\d)?|\W*")
_COUNT = re.compile(r"(?<![\w.,-])\d+(,\d{3})*(?![\w-]|[.,]\d)")


class _Disclosed:
    def __init__(self, texts: Iterable[str | None]) -> None:
        self._terms = set(index_terms("\n".join(filter(None, [_OWN_WORDS, *texts]))))

    def holds(self, text: str) -> bool:
        return self._terms.issuperset(index_terms(text))

    def screened(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key if key.isidentifier() else self.screened(key): self.screened(v) for key, v in value.items()}
        if isinstance(value, list):
            return [self.screened(item) for item in value]
        is_safe = not isinstance(value, str) or _HANDLE_OR_DAY.fullmatch(value) or self.holds(value)
        return value if is_safe else LEFT_OUT


def cited_only(trace: Trace) -> Trace:
    numbers = {old: new for new, old in enumerate(sorted(set(trace.citations)) if trace.found else [], 1)}
    evidence = [trace.evidence[old - 1] for old in numbers]
    disclosed = _Disclosed([*_said_by_the_answer(trace), *(text for item in evidence for text in _said_by(item))])
    cited = {item.id for item in evidence}
    # A list is its rows, so it cites them all.
    is_list = trace.found and trace.query and trace.query.operation == "list"
    computations = trace.computations if is_list else [_cited_rows(c, cited, disclosed) for c in trace.computations]
    nodes = _nodes(trace, cited, disclosed)

    def renumbered(mark: re.Match[str]) -> str:
        old = int(mark[2])
        return f"{mark[1]}[{numbers[old]}]" if old in numbers else "" if old in trace.citations else mark[0]

    left_out = len(trace.evidence) - len(evidence)
    notice = f"Left out of this report: {counted(left_out, 'message')} that the answer does not cite."
    changes = {
        "answer": citation_marks(trace).sub(renumbered, trace.answer),
        "evidence": [_without_later_values(item, disclosed) for item in evidence],
        "citations": [numbers[old] for old in trace.citations if old in numbers],
        "statements": [
            one.model_copy(update={"citation": numbers[one.citation]})
            for one in trace.statements
            if one.citation in numbers
        ],
        "exchanges": [kept for group in trace.exchanges if (kept := [numbers[n] for n in group if n in numbers])],
        "computations": computations,
        "nodes": list(nodes.values()),
        "steps": [_step(trace, step, nodes, disclosed) for step in trace.steps],
        "notices": [*trace.notices, *[notice] * bool(left_out)],
    }
    return trace.model_copy(update=changes)


def _said_by_the_answer(trace: Trace) -> list[str | None]:
    headings = (text for one in trace.computations for text in (one.title, one.coverage, *one.columns))
    return [trace.question, trace.answer, trace.reading, str(trace.filters), *headings]


def _said_by(item: Evidence) -> list[str | None]:
    return [item.author, item.conversation, *item.texts().values(), *item.images, *item.fields.values()]


def _is_worked_from_the_question(trace: Trace) -> bool:
    """A figure that no model had a hand in. Its steps read no message."""
    return bool(trace.query and trace.computations and not trace.calls)


def _without_later_values(item: Evidence, disclosed: _Disclosed) -> Evidence:
    changes = (
        change if all(map(disclosed.holds, re.findall("“(.*?)”", change, re.DOTALL))) else CHANGED_LATER
        for change in item.superseded
    )
    return item.model_copy(update={"superseded": list(dict.fromkeys(changes))})


def _cited_rows(computation: Computation, cited: set[int], disclosed: _Disclosed) -> Computation:
    """Columns show totals by period. Bars and lines may show single rows."""
    rows = [_without_text(row, computation) for row in computation.rows if row.message_id in cited]
    charts = [
        chart
        for chart in computation.charts
        if len(rows) == computation.row_count
        or (
            (chart.kind != "line" and all(map(disclosed.holds, chart.series)))
            and (chart.kind == "columns" or all(disclosed.holds(point.label) for point in chart.points))
        )
    ]
    return computation.model_copy(update={"rows": rows, "charts": charts})


def _without_text(row: ComputedRow, computation: Computation) -> ComputedRow:
    """A conversation's row holds the start of its text, which need not be the message that is cited."""
    cells = [
        None if name in computation.searched else c for name, c in zip(computation.columns, row.cells, strict=True)
    ]
    return row.model_copy(update={"cells": cells})


def _nodes(trace: Trace, cited: set[int], disclosed: _Disclosed) -> dict[str, Node]:
    """Those on the way to a cited message or a result, by their former ids, which may spell out a label."""
    is_figure = _is_worked_from_the_question(trace)
    goals = [n.id for n in trace.nodes if (n.message_id in cited if is_message(n) else n.kind == "result")]
    backwards = [(hop.target, hop.source) for step in trace.steps for hop in step.hops]
    on_the_way, kept = reached(goals, backwards), {}
    for place, node in enumerate(trace.nodes):
        if node.id not in on_the_way:
            continue
        if node.message_id is not None and node.message_id not in cited:
            label = NOT_CITED if is_message(node) else LEFT_OUT
            kept[node.id] = Node(id=f"{node.kind}:#{place}", kind=node.kind, label=label)
        elif node == QUESTION or is_figure or is_message(node) or disclosed.holds(node.label):
            kept[node.id] = node
        else:
            kept[node.id] = Node(id=f"{node.kind}:#{place}", kind=node.kind, label=LEFT_OUT)
    return kept


def _step(trace: Trace, step: Step, nodes: dict[str, Node], disclosed: _Disclosed) -> Step:
    hops = [hop for hop in step.hops if hop.source in nodes and hop.target in nodes]
    changes: dict[str, Any] = {
        "hops": [Hop(source=nodes[hop.source].id, target=nodes[hop.target].id) for hop in hops],
        "result": None,
    }
    if not _is_worked_from_the_question(trace):
        changes["arguments"] = disclosed.screened(step.arguments)
        changes["summary"] = step.summary if disclosed.holds(_COUNT.sub("", step.summary)) else LEFT_OUT
        changes["reason"] = step.reason if step.call is None else disclosed.screened(step.reason)
    return step.model_copy(update=changes)
