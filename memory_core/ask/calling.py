"""A question's calls to its model: under the caps, in view of the user, and recorded in its trace."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from threading import Event

from memory_core.ask.model.loop import LEAST_OUTPUT_TOKENS
from memory_core.ask.trace import Trace
from memory_core.llm import AssistantMessage, Model, Request
from memory_core.llm.calls import check_not_stopped
from memory_core.llm.context import check_fits, check_was_read_whole
from memory_core.spending import Allowance, Meter


@dataclass
class Caller:
    model: Model
    meter: Meter
    allowances: Sequence[Allowance]
    trace: Trace
    on_text: Callable[[str], object] | None
    stop: Event | None
    _shown: str = ""

    def __call__(self, request: Request) -> AssistantMessage:
        self._show("")
        is_watched = self.on_text and not request.response_schema  # JSON is not for reading.
        request = replace(request, on_text=self._show if is_watched else None, stop=self.stop)
        check_not_stopped(request)
        check_fits(self.model.choice, request)
        reservation = self.meter.reserve(self.model, request, self.allowances, least_output=LEAST_OUTPUT_TOKENS)
        reply = reservation.send("answering", self.trace.calls.append)
        check_was_read_whole(self.model.choice, request, self.trace.calls[-1].usage)
        check_not_stopped(request)
        if is_watched:  # Not every server streams.
            self._show(reply.text)
        return reply

    def _show(self, text: str) -> None:
        if self.on_text and text != self._shown:
            self._shown = text
            self.on_text(text)
