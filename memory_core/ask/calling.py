"""A question's calls to its model: fitted to its context, under the caps, in view of the user, and in the trace."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from threading import Event

from memory_core.ask.model.loop import LEAST_OUTPUT_TOKENS, Budget
from memory_core.ask.trace import Trace
from memory_core.llm import (
    AssistantMessage,
    Model,
    ModelError,
    Request,
    ToolResult,
    estimate_request_tokens,
    estimate_tokens,
)
from memory_core.llm.calls import check_not_stopped
from memory_core.llm.context import Context
from memory_core.spending import Allowance, Meter

_CITATION = r"\[[mr]\d[^\]\n]*\]"
# What follows must show that the stop is no decimal point, and that no citation is still to come.
_WHOLE_SENTENCES = re.compile(rf".*(?:[.!?](?: ?{_CITATION})*(?=\s+[^\s\[])|[。！？](?: ?{_CITATION})*|(?=\n))", re.S)


@dataclass
class Caller:
    model: Model
    meter: Meter
    allowances: Sequence[Allowance]
    budget: Budget
    trace: Trace
    on_text: Callable[[str], object] | None
    stop: Event | None
    _shown: str = ""

    def __call__(self, request: Request) -> AssistantMessage:
        is_watched = self.on_text and not request.response_schema  # JSON is not for reading.
        request = replace(request, on_text=self._show if is_watched else None, stop=self.stop)
        check_not_stopped(request)
        try:
            reply = self._with_second_try(request)
        except ModelError as error:
            if error.kind not in ("truncated", "cap") or request.response_schema or not (kept := _usable(error.text)):
                raise
            self.trace.notice(f"The model's reply is incomplete: only its whole sentences are kept. {error}")
            reply = AssistantMessage(f"{kept} …")
        check_not_stopped(request)
        if is_watched:  # Not every server streams.
            self._show(reply.text)
        return reply

    def context_tokens(self) -> int | None:
        return self._context.tokens

    @cached_property
    def _context(self) -> Context:
        return Context(self.model, self.stop)

    def _with_second_try(self, request: Request) -> AssistantMessage:
        """Only with another request than the one that failed, and within the budget."""
        sent = self._fitted(request)
        try:
            return self._send(sent)
        except ModelError as error:
            usage = self.trace.usage
            room = self.budget.tokens - usage.input_tokens - usage.output_tokens - estimate_request_tokens(sent)
            if room < LEAST_OUTPUT_TOKENS:
                raise
            if error.kind == "too_long":
                self._context.overflowed()
                again = self._fitted(request.limited_to(room))
                was_refused = bool(self.trace.calls[-1].error)  # Perhaps only for the length of the reply.
                if again == sent or (not was_refused and (again.turns, again.tools) == (sent.turns, sent.tools)):
                    raise
            elif error.kind == "truncated" and _only_thought(error):
                more = min(2 * request.max_output_tokens, room)
                again = self._fitted(replace(request, max_output_tokens=more, effort="none"))
                thinks_less = self.model.choice.provider == "compatible" and sent.effort != "none"
                if again.max_output_tokens <= sent.max_output_tokens and not thinks_less:
                    raise
                self.trace.notice("The model thought until it had no room left to answer, so it was asked again.")
            else:
                raise
        return self._send(again)

    def _fitted(self, request: Request) -> Request:
        fitted = self._context.fitted(request, LEAST_OUTPUT_TOKENS)
        holds = f"The model holds only {self._context.tokens or 0:,} tokens"
        if request.may_call_tools and not fitted.may_call_tools:
            self.trace.notice(f"{holds}, which left no room for it to search further.")
        if fitted.turns != request.turns:
            self.trace.notice(f"{holds}, so it was shown only the start of what its searches found.")
            self._note_what_it_was_told(fitted)
        return fitted

    def _note_what_it_was_told(self, request: Request) -> None:
        latest = takewhile(lambda turn: not isinstance(turn, AssistantMessage), reversed(request.turns))
        steps = (step for step in reversed(self.trace.steps) if step.result is not None)
        for result, step in zip((turn for turn in latest if isinstance(turn, ToolResult)), steps, strict=False):
            step.result, step.result_tokens = result.text, estimate_tokens(result.text)

    def _send(self, request: Request) -> AssistantMessage:
        self._show("")
        choice, request = self.model.choice, self._context.as_sent(request)
        # With less room than it thinks for, a model would be paid for a reply that says nothing.
        least = LEAST_OUTPUT_TOKENS + self.meter.usual_thinking(choice)
        reservation = self.meter.reserve(self.model, request, self.allowances, least_output=least)
        if notice := self.meter.uncapped(choice, [allowance.cap for allowance in self.allowances]):
            self.trace.notice(notice)
        try:
            reply = reservation.send("answering", self.trace.calls.append)
        except ModelError as error:
            if error.text:  # A part of it may be kept, but not if its prompt was cut too.
                self._context.check_was_read_whole(request, self.trace.calls[-1].usage)
            raise
        self._context.check_was_read_whole(request, self.trace.calls[-1].usage)
        return reply

    def _show(self, text: str) -> None:
        if self.on_text and text != self._shown:
            self._shown = text
            self.on_text(text)


def _only_thought(cut: ModelError) -> bool:
    return cut.text == "" or bool(not cut.text and cut.usage and cut.usage.reasoning_tokens)


def _usable(cut: str | None) -> str:
    """The whole sentences of a reply that was cut, if they cite anything."""
    whole = _WHOLE_SENTENCES.match(cut or "")
    return whole[0].strip() if whole and re.search(_CITATION, whole[0]) else ""
