"""An answer that rests on other messages stays. What it showed of the forgotten ones along the way is cut out."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from memory_core.ask.figures.calculation import NOT_INCLUDED
from memory_core.ask.history import FORGOTTEN_ERROR, FORGOTTEN_QUESTION
from memory_core.ask.provenance import terms_of
from memory_core.ask.trace import Computation, Hop, Step, Trace
from memory_core.language.terms import index_terms, query_terms
from memory_core.upkeep.forgetting.edits import GoneLabels
from memory_core.upkeep.forgetting.words import LostWords

_CITATION = re.compile(r"\[(\d+)\]")
_EXCERPT = re.compile(r"\bm(\d+)\b")


@dataclass(frozen=True)
class Going:
    messages: set[int]
    """They go, or lose a field."""
    words: LostWords
    terms: set[str]
    """All of theirs, though other messages may have them too."""
    names: set[str]
    """The terms of their speakers' names."""
    labels: GoneLabels
    facts: set[str]
    """The values that they stated, which another message's evidence quotes as having replaced its own."""
    blanked: set[str]
    """The terms that were taken out of scans."""

    def names_a_label(self, texts: list[str]) -> bool:
        return any(self.words.is_lost(term) for text in texts for term in self.labels.terms & {*index_terms(text)})


def trimmed(original: Trace, going: Going) -> Trace:
    trace, doomed, lost = original.model_copy(deep=True), going.messages, going.words
    has_met = any(item.id in doomed for item in trace.evidence) or any(n.message_id in doomed for n in trace.nodes)
    if _is_about_them(trace.question, going, has_met):
        trace.question, trace.follow_up, trace.scan, trace.suggestion = FORGOTTEN_QUESTION, None, None, None
    _trim_evidence(trace, going)
    own = set(index_terms(f"{trace.question} {trace.answer}")).union(*map(terms_of, trace.evidence))

    def repeats(text: str) -> bool:
        return any(lost.is_lost(term) for term in query_terms(text) if term not in own)

    def may_repeat(text: str) -> bool:
        """A step that met them may have followed their commonest words too."""
        return repeats(text) or (has_met and any(term in going.terms for term in set(query_terms(text)) - own))

    if not trace.query or trace.calls:  # Otherwise its steps are only its question, read over the rows that stay.
        trace.steps = [_step(step, going, repeats, may_repeat) for step in trace.steps]
        _trim_nodes(trace, doomed, may_repeat)
    head, opening, rivals = trace.answer.partition(NOT_INCLUDED)
    trace.answer = head if opening and going.names_a_label([rivals]) else trace.answer
    trace.computations = [_without_columns(computation, going) for computation in trace.computations]
    trace.notices = [notice for notice in trace.notices if not lost.within(re.findall("“(.*?)”", notice))]
    if trace.suggestion and going.names_a_label([trace.suggestion.model_dump_json()]):
        trace.suggestion = None
    trace.error = FORGOTTEN_ERROR if lost.within(trace.error) else trace.error
    trace.calls = [c.model_copy(update={"error": FORGOTTEN_ERROR}) if lost.within(c.error) else c for c in trace.calls]
    if trace.provenance:
        borrowed = trace.provenance.borrowed.items()
        trace.provenance.borrowed = {term: [id_ for id_ in ids if id_ not in doomed] for term, ids in borrowed}
    return trace


def _is_about_them(question: str, going: Going, has_met: bool) -> bool:
    """It quotes them, names a speaker who is gone, or found them by words that are mostly theirs alone."""
    terms = query_terms(question)
    lost = set(filter(going.words.is_lost, terms))
    return going.words.is_copied_in(question) or bool(lost & going.names) or (has_met and 2 * len(lost) > len(terms))


def _trim_evidence(trace: Trace, going: Going) -> None:
    kept = [number for number, item in enumerate(trace.evidence, 1) if item.id not in going.messages]
    moved = {old: new for new, old in enumerate(kept, 1)}
    cited = {str(number): moved[number] for number in trace.citations if number in moved}
    trace.answer = _CITATION.sub(lambda mark: f"[{cited.get(mark[1], mark[1])}]", trace.answer)
    trace.evidence, trace.citations = [trace.evidence[number - 1] for number in kept], list(cited.values())
    trace.exchanges = [left for group in trace.exchanges if (left := [moved[n] for n in group if n in moved])]
    for statement in trace.statements:
        statement.citation = moved.get(statement.citation, statement.citation)
    for item in trace.evidence:
        item.superseded = [change for change in item.superseded if not _quotes_a_fact(change, going)]


def _quotes_a_fact(change: str, going: Going) -> bool:
    later = re.findall("“(.*?)”", change)[1:]
    return not going.facts.isdisjoint(later) or going.words.within(later)


def _step(step: Step, going: Going, repeats: Callable[[str], bool], may_repeat: Callable[[str], bool]) -> Step:
    def cut(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: cut(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(cut, value))
        return FORGOTTEN_QUESTION if isinstance(value, str) and may_repeat(value) else value

    result = step.result and "\n".join(
        FORGOTTEN_QUESTION if _excerpts(line, going) or repeats(line) else line for line in step.result.split("\n")
    )
    reason = step.reason if step.call is None else cut(step.reason)
    summary = FORGOTTEN_QUESTION if repeats(step.summary) else step.summary
    changes = {"arguments": cut(step.arguments), "reason": reason, "summary": summary, "result": result}
    return step.model_copy(update=changes)


def _excerpts(line: str, going: Going) -> bool:
    quotes_a_change = any(value in going.facts for value in re.findall("“(.*?)”", line))
    return quotes_a_change or any(int(id_) in going.messages for id_ in _EXCERPT.findall(line))


def _trim_nodes(trace: Trace, doomed: set[int], is_suspect: Callable[[str], bool]) -> None:
    """A node on the way to a message that stays loses only its label, which its id may repeat."""
    ids, nodes = {}, []
    for place, node in enumerate(trace.nodes):
        if node.message_id not in doomed:
            is_cut = node.message_id is None and node.kind != "question" and is_suspect(node.label)
            blank = {"id": f"{node.kind}:forgotten {place} of {len(trace.nodes)}", "label": FORGOTTEN_QUESTION}
            nodes.append(node.model_copy(update=blank) if is_cut else node)
            ids[node.id] = nodes[-1].id
    trace.nodes = nodes
    for step in trace.steps:
        hops = (hop for hop in step.hops if hop.source in ids and hop.target in ids)
        step.hops = [Hop(source=ids[hop.source], target=ids[hop.target]) for hop in hops]


def _without_columns(computation: Computation, going: Going) -> Computation:
    """Those that only the forgotten rows of its table had."""
    kept = [
        place
        for place, name in enumerate(computation.columns)
        if name not in going.labels or any(row.cells[place] for row in computation.rows)
    ]
    for row in computation.rows:
        row.cells, row.numbers, row.units = ([some[n] for n in kept] for some in (row.cells, row.numbers, row.units))
    return computation.model_copy(update={"columns": [computation.columns[place] for place in kept]})
