"""What can be found without a model. The local answer and a model's both start from it."""

from dataclasses import replace
from functools import cached_property

from memory_core.ask.answer import Answer
from memory_core.ask.evidence import gather
from memory_core.ask.figures.calculation import read_query, run_query
from memory_core.ask.figures.event_day import Located, by_event_day
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.local.foreign import Foreign, find_foreign
from memory_core.ask.local.photos import photo_answer
from memory_core.ask.local.stating import read_answer
from memory_core.ask.local.walk import Walked, walk
from memory_core.ask.trace import Evidence
from memory_core.question.figure import Interpretation
from memory_core.tools.finding import Computed, ToolError
from memory_core.tools.search import Nearest


class Groundwork:
    """Each part is done once, when first needed."""

    def __init__(self, inquiry: Inquiry, limit: int) -> None:
        self._inquiry = inquiry
        self._limit = limit

    @cached_property
    def walked(self) -> Walked:
        walked, foreign = self._found
        return replace(walked, ranked=foreign.among(walked.ranked))

    @cached_property
    def read(self) -> Answer:
        """What the reader makes of the best messages."""
        return read_answer(self._inquiry, *self._found, self._limit)

    @cached_property
    def photo(self) -> Answer | None:
        """For a question that asks for a photo, unless words answer it better than looks."""
        return photo_answer(self._inquiry, lambda: self.walked, lambda: self.read, self._limit)

    @property
    def figure(self) -> Interpretation:
        return self._calculation[0]

    @property
    def computed(self) -> Computed | None:
        return self._calculation[1]

    @cached_property
    def nearest(self) -> list[Evidence]:
        inquiry, reason = self._inquiry, "The baseline: top-k by vector."
        found = inquiry.call(Nearest(query=inquiry.trace.question, count=self._limit, reason=reason))
        inquiry.matches |= found.matches
        return gather(inquiry, found.events, found.matches)

    @cached_property
    def _found(self) -> tuple[Walked, Foreign]:
        """Apart, so that what the reader cannot read does not take the place of what it can."""
        walked = walk(self._inquiry)
        return walked, find_foreign(self._inquiry, walked.ranked)

    @cached_property
    def located(self) -> Located | None:
        """The day of the event by which a question for a figure gives its time."""
        return by_event_day(self._inquiry)

    @cached_property
    def _calculation(self) -> tuple[Interpretation, Computed | None]:
        trace = self._inquiry.trace
        if trace.image_hash:  # It narrows the question in a way that the parser would silently drop.
            return Interpretation(problem="A question with an image needs a model, or the auto method."), None
        if trace.method == "reconstruct":
            return Interpretation(), None
        figure = read_query(self._inquiry, self.located.figure if self.located else None)
        try:
            return figure, run_query(self._inquiry, figure.query) if figure.query else None
        except ToolError as error:
            return Interpretation(problem=str(error), table=figure.query.table if figure.query else None), None
