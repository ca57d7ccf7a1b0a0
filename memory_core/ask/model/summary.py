"""A cited summary of a period or a conversation: in one call, or from notes on a few episodes at a time."""

import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from time import perf_counter

from memory_core.ask.answer import Answer, not_found
from memory_core.ask.evidence import annotate
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.model import prompts
from memory_core.ask.model.acceptance import accept
from memory_core.ask.model.briefing import Briefing
from memory_core.ask.model.loop import Budget, Dialogue
from memory_core.ask.model.stretch import Stretch
from memory_core.ask.trace import Evidence, Step, SummaryEstimate
from memory_core.graph import nodes
from memory_core.language.wording import counted
from memory_core.llm import AssistantMessage, ModelChoice, ModelError, Request, estimate_tokens, likely_usage
from memory_core.spending import Meter
from memory_core.tools.finding import Finding

PART_TOKENS, LEAST_PART_TOKENS = 12_000, 1000
SLACK = 1.2
"""Parts are of even size, and may be this much larger so as to end with an episode."""
REPLY_TOKENS = 400
UNASKED_SHARE = 0.5
"""Of the question's budget. The rest is for the estimate's error, and for a model's thinking."""
LOADED_AT_ONCE = 500


class Summary:
    def __init__(
        self,
        inquiry: Inquiry,
        stretch: Stretch,
        briefing: Briefing,
        complete: Callable[[Request], AssistantMessage],
        budget: Budget,
        limit: int,
    ) -> None:
        self._inquiry = inquiry
        self._stretch = stretch
        self._briefing = briefing
        self._budget = budget
        self._limit = limit
        # Its calls are counted out beforehand, and the caps in dollars still hold.
        lifted = replace(budget, tokens=sys.maxsize) if inquiry.go_ahead else budget
        self._dialogue = Dialogue(inquiry, briefing, complete, lifted)
        self._ids = stretch.messages
        self._tokens = briefing.tokens_of(self._ids)
        self._parts = math.ceil(self._tokens / PART_TOKENS) or 1
        self._room = max(round(SLACK * self._tokens / self._parts), LEAST_PART_TOKENS)
        self._read = 0

    def write(self) -> Answer:
        inquiry, started = self._inquiry, perf_counter()
        if not self._ids:
            return not_found(inquiry, f"There are no messages {self._stretch.words}.")
        estimate = self._estimate()
        total = estimate.input_tokens + estimate.output_tokens
        if total > UNASKED_SHARE * self._budget.tokens and not inquiry.go_ahead:
            inquiry.trace.summary_estimate = estimate
            text = (
                f"No summary yet: it would read {self._in_words()}, in {counted(estimate.calls, 'model call')} and "
                f"about {total:,} tokens. Go ahead, or name a shorter period or one conversation."
            )
            return Answer("estimate", text, estimated_tokens=estimate.input_tokens, summed_up=self._ids)
        finding = Finding(f"Gathered {self._in_words()}")
        reason = "A summary must read all that it covers."
        step = Step(tool="episodes", arguments={}, reason=reason, summary=finding.summary, seconds=0)
        inquiry.record(step.model_copy(update={"seconds": perf_counter() - started}), finding)
        answer = accept(inquiry, self._text(), self._briefing, self._limit)
        if answer is None:
            raise ModelError("malformed", prompts.UNSUPPORTED)
        cited = answer.evidence[: len(answer.citations)]  # The rest were read too, but in no order of merit.
        finding.hops = [(nodes.period(self._stretch.words or "All messages"), item.id) for item in cited]
        return replace(answer, evidence=cited, messages_read=self._read, coverage=self._coverage(), summed_up=self._ids)

    def _estimate(self) -> SummaryEstimate:
        tokens, parts = self._tokens, self._parts
        merges = math.ceil(parts * REPLY_TOKENS / PART_TOKENS) if parts > 1 else 0
        calls = parts + merges + (merges > 1)
        fixed = estimate_tokens(prompts.system_prompt(with_tools=False) + self._prompt("messages", [], is_last=True))
        return SummaryEstimate(
            messages=len(self._ids),
            calls=calls,
            input_tokens=tokens + calls * fixed + (calls - 1) * REPLY_TOKENS,
            output_tokens=calls * REPLY_TOKENS,
        )

    def _text(self) -> str:
        """What has been paid for is kept, whatever fails later."""
        notes: list[str] = []
        try:
            for note in self._notes():
                notes.append(note)
            while len(notes) > 1:
                notes = self._merged(notes)
        except ModelError as error:
            if not notes:
                raise
            self._inquiry.notice(f"The summary was not finished, so these are its notes so far. {error}")
        return "\n".join(notes) or f"{prompts.NOT_FOUND}: None of the messages bears on it."

    def _notes(self) -> Iterator[str]:
        """On each part in turn. If one part holds everything, that is the summary."""
        while part := self._next_part():
            shown = dict(self._briefing.shown)
            is_all = len(part) == len(self._ids)
            try:
                note = self._ask("messages", self._briefing.in_full(part), is_last=is_all)
            except ModelError as error:
                self._briefing.shown = shown
                if error.kind != "too_long" or len(part) == 1 or self._room <= LEAST_PART_TOKENS:
                    raise
                self._room = max(sum(map(_tokens, part)) // 2, LEAST_PART_TOKENS)
                continue
            self._read = self._ids.index(part[-1].id, self._read) + 1
            # A part with nothing on the subject must not make the whole "not found".
            if is_all or not note.lstrip("*# ").upper().startswith(prompts.NOT_FOUND):
                yield note

    def _next_part(self) -> list[Evidence]:
        """Ends with an episode, unless that would leave it half empty."""
        part: list[Evidence] = []
        tokens, ends, whole = 0, {episode[-1] for episode in self._stretch.episodes}, 0
        for start in range(self._read, len(self._ids), LOADED_AT_ONCE):
            for item in annotate(self._inquiry, self._ids[start : start + LOADED_AT_ONCE]):
                tokens += _tokens(item)
                if part and tokens > self._room:
                    return part[:whole] if 2 * whole > len(part) else part
                part.append(item)
                whole = len(part) if item.id in ends else whole
        return part

    def _merged(self, notes: list[str]) -> list[str]:
        size = max(self._room // max(map(estimate_tokens, notes), default=1), 2)
        groups = [notes[start : start + size] for start in range(0, len(notes), size)]
        return [self._ask("notes", list(map(prompts.note, group)), is_last=len(groups) == 1) for group in groups]

    def _ask(self, name: str, lines: list[str], *, is_last: bool) -> str:
        return self._dialogue.without_tools(self._prompt(name, lines, is_last=is_last))

    def _prompt(self, name: str, lines: list[str], *, is_last: bool) -> str:
        task = prompts.summary_task(prompts.data(self._stretch.words), self._limit, is_last=is_last)
        return self._briefing.around({name: lines, "task": [task]})

    def _in_words(self) -> str:
        trace, stretch = self._inquiry.trace, self._stretch
        where = [stretch.words, "within the filters" * bool(trace.filters or trace.as_of)]
        amount = f"{counted(len(self._ids), 'message')} in {counted(len(stretch.episodes), 'episode')}"
        return ", ".join([amount, *filter(None, where)])

    def _coverage(self) -> tuple[str, bool]:
        if self._read < len(self._ids):
            return f"Read a selection: the first {self._read:,} of {self._in_words()}.", False
        return f"Read everything asked about: all {self._in_words()}.", True


def _tokens(item: Evidence) -> int:
    return estimate_tokens(prompts.excerpt(item, clock=True, most=None))


def price_estimate(estimate: SummaryEstimate, choice: ModelChoice, meter: Meter) -> None:
    """Call by call, since rates rise with the length of a prompt."""
    calls = estimate.calls
    each = likely_usage(choice, estimate.input_tokens // calls, estimate.output_tokens // calls)
    price = meter.price(choice, each)
    estimate.cost_usd = None if price is None else float(price * calls)
