"""Makes a model's text the answer, if it rests on something that the model was shown."""

import re
from dataclasses import replace

from memory_core.ask.answer import Answer, not_found
from memory_core.ask.figures.computation import stored
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.model import prompts
from memory_core.ask.model.briefing import Briefing
from memory_core.ask.model.citations import Cited, cite_results, likely_source, number_citations, states_number
from memory_core.language.wording import counted
from memory_core.tables.operations import Result, shown
from memory_core.tables.operations.result import rounded

MOST_COMPUTATIONS = 3

_NOT_FOUND = re.compile(rf"\W*{prompts.NOT_FOUND}\b[\s:：.*-]*", re.IGNORECASE)


def accept(inquiry: Inquiry, text: str, briefing: Briefing, limit: int) -> Answer | None:
    seen = briefing.shown
    inquiry.shown |= seen
    declined = _NOT_FOUND.match(text)
    text = text[declined.end() if declined else 0 :]
    handles: list[str] = []
    if briefing.results:
        text, handles = _with_results(inquiry, text, briefing)
    cited = number_citations(text, seen, limit)
    _report(inquiry, cited)
    if declined and not seen and not briefing.results:
        return None
    if declined:
        answer = not_found(inquiry, cited.text)
    else:
        if not cited.message_ids and not handles:
            source = likely_source(cited.text, inquiry.trace.question, seen)
            if source is None:
                return None
            inquiry.notice("The model cited nothing, so its answer was matched to a message by their shared words.")
            cited.text, cited.message_ids = f"{cited.text} [1]", [source]
        results = [inquiry.tables.results[handle].result for handle in handles]
        computations = [stored(result) for result in results[:MOST_COMPUTATIONS]]
        value = _value(inquiry, results, text)
        answer = Answer("model", cited.text, value=value, computations=computations, rests_on=results)
    behind = [id_ for handle in handles for id_ in inquiry.tables.results[handle].events if id_ in seen]
    return replace(
        answer,
        evidence=[seen[id_] for id_ in dict.fromkeys([*cited.message_ids, *behind, *seen])][:limit],
        citations=list(range(1, len(cited.message_ids) + 1)),
        messages_read=len(seen),
    )


def _with_results(inquiry: Inquiry, text: str, briefing: Briefing) -> tuple[str, list[str]]:
    """A model that gives the last result's figure rests on that result, whether or not it cites it."""
    expanded, handles = cite_results(text, briefing.results)
    last = next(reversed(briefing.results))
    if handles or not _is_stated(inquiry.tables.results[last].result, text):
        return expanded, handles
    if number_citations(expanded, briefing.shown, 1).message_ids:
        # Counting the messages that it cites may give the same small number as a guess that it passed over.
        is_its_own = any(step.call is not None and f"[{last}]" in (step.result or "") for step in inquiry.trace.steps)
        rests_on_it = is_its_own or not inquiry.tables.results[last].result.table.is_built_in
        return expanded, [last] * rests_on_it
    return cite_results(f"{text} [{last}]", briefing.results)


def _is_stated(result: Result, text: str) -> bool:
    numbers = [f"{rounded(figure.value):f}" for figure in result.figures if figure.value.number is not None]
    return any(states_number(text, number) for number in numbers)


def _value(inquiry: Inquiry, results: list[Result], text: str) -> float | None:
    numbers = [result for result in results if result.number is not None]
    stated = {result.number for result in numbers if _is_stated(result, text)}
    if len(stated) == 1 and all(result.number is not None for result in results if result.kind != "rows"):
        return float(stated.pop() or 0)
    if numbers and not stated:
        figures = ", ".join(shown(result.figures[0].value) for result in numbers)
        inquiry.notice(f"The model's answer does not give the figure that it cites, which is {figures}.")
    return None


def _report(inquiry: Inquiry, cited: Cited) -> None:
    if cited.rejected:
        inquiry.notice(f"Removed {counted(cited.rejected, 'citation')} of messages that the model was never shown.")
    if cited.surplus:
        inquiry.notice(
            f"Left out {counted(cited.surplus, 'citation')} beyond the limit on evidence. Raise it to see them."
        )
