"""The ways of answering. Whatever goes wrong with a model, the user still gets the local answer and the bill."""

import re
from collections.abc import Callable
from functools import cached_property

from memory_core.ask import prompts
from memory_core.ask.briefing import Briefing
from memory_core.ask.citations import likely_source, number_citations
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.loop import Budget, Dialogue
from memory_core.ask.quotation import answer_locally, say_not_found
from memory_core.ask.tools import CueTags
from memory_core.ask.walk import Walked, walk
from memory_core.language.wording import counted
from memory_core.llm import AssistantMessage, ModelError, Request

Complete = Callable[[Request], AssistantMessage]

MOST_OPENING_CUES = 4

_NOT_FOUND = re.compile(rf"\W*{prompts.NOT_FOUND}\b[\s:：.*-]*", re.IGNORECASE)
# Some servers hand a small model's attempt at a tool call back as its answer.
_TOOL_CALL_AS_TEXT = re.compile(r'<tool_call>|"name"\s*:\s*"\w+"\s*,\s*"(arguments|parameters)"')


def answer(inquiry: Inquiry, limit: int, complete: Complete | None, budget: Budget) -> None:
    """Fills in the inquiry's trace."""
    trace = inquiry.trace
    attempt = _ModelAttempt(inquiry, limit, complete, budget) if complete else None
    if attempt is None:
        answer_locally(inquiry, walk(inquiry), limit)
    else:
        try:
            attempt.run()
        except ModelError as error:
            trace.error = str(error)
            answer_locally(inquiry, attempt.walked, limit)
    inquiry.draw_hops([item.id for item in trace.evidence])


class _ModelAttempt:
    def __init__(self, inquiry: Inquiry, limit: int, complete: Complete, budget: Budget) -> None:
        self._inquiry = inquiry
        self._limit = limit
        self._complete = complete
        self._budget = budget

    @cached_property
    def walked(self) -> Walked:
        return walk(self._inquiry)

    def run(self) -> None:
        if self._try_with_tools():
            return
        self._inquiry.notice(
            "The model did not manage tools or citations, so it was asked again with the local evidence."
        )
        briefing = Briefing(self._inquiry)
        dialogue = Dialogue(self._inquiry, briefing, self._complete, self._budget)
        if not self._accept(dialogue.without_tools(briefing.opening(self.walked.ranked)), briefing):
            raise ModelError(
                "malformed", "The model's answer rests on no message that it was shown. Try a larger model."
            )

    def _try_with_tools(self) -> bool:
        inquiry = self._inquiry
        briefing = Briefing(inquiry)
        if inquiry.trace.method == "auto":
            opening = briefing.opening(self.walked.ranked)
        else:
            cues = [*inquiry.reading.people, *inquiry.reading.cues][:MOST_OPENING_CUES]
            opening = briefing.opening(
                [], [inquiry.call(CueTags(cue=c.label, reason="The question names it.")) for c in cues]
            )
        try:
            text = Dialogue(inquiry, briefing, self._complete, self._budget).with_tools(opening)
        except ModelError as error:
            if error.kind == "no_tools":
                return False
            raise
        return not _TOOL_CALL_AS_TEXT.search(text) and self._accept(text, briefing)

    def _accept(self, text: str, briefing: Briefing) -> bool:
        """Makes the model's text the answer, if it rests on something that the model was shown."""
        inquiry, trace, shown = self._inquiry, self._inquiry.trace, briefing.shown
        declined = _NOT_FOUND.match(text)
        cited = number_citations(text[declined.end() if declined else 0 :], shown, self._limit)
        if cited.rejected:
            inquiry.notice(f"Removed {counted(cited.rejected, 'citation')} of messages that the model was never shown.")
        if cited.surplus:
            inquiry.notice(
                f"Left out {counted(cited.surplus, 'citation')} beyond the limit on evidence. Raise it to see them."
            )
        if declined and shown:
            say_not_found(inquiry, cited.text)
        elif declined:
            return False
        else:
            if not cited.message_ids:
                source = likely_source(cited.text, trace.question, shown)
                if source is None:
                    return False
                inquiry.notice("The model cited nothing, so its answer was matched to a message by their shared words.")
                cited.text, cited.message_ids = f"{cited.text} [1]", [source]
            trace.answer, trace.answer_kind = cited.text, "model"
        trace.citations = list(range(1, len(cited.message_ids) + 1))
        trace.evidence = [shown[id_] for id_ in dict.fromkeys([*cited.message_ids, *shown])][: self._limit]
        trace.messages_read = len(shown)
        return True
