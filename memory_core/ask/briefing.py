"""Writes findings out for the model, and remembers what it has been shown so that nothing is paid for twice."""

from collections.abc import Sequence

from sqlalchemy import func
from sqlmodel import col, select

from memory_core.ask import prompts
from memory_core.ask.evidence import gather
from memory_core.ask.finding import Finding
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.trace import Evidence
from memory_core.graph.times import archive_span
from memory_core.language.wording import counted, shortened
from memory_core.llm import estimate_tokens
from memory_core.store.models import Conversation, Message

OPENING_MESSAGES, OPENING_TOKENS = 20, 1700
RESULT_TOKENS, TOKENS_PER_MESSAGE = 700, 85
SPEAKERS_LISTED = 8


class Briefing:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._conversations = inquiry.session.exec(select(func.count()).select_from(Conversation)).one()
        self._excerpts: set[str] = set()
        self._notes: set[str] = set()
        self.shown: dict[int, Evidence] = {}

    @property
    def progress(self) -> int:
        """Grows whenever the model is told something new."""
        return len(self._excerpts) + len(self._notes)

    def opening(self, ranked: list[int], cues: Sequence[Finding] = ()) -> str:
        inquiry = self._inquiry
        sections = {
            "cues": [prompts.CUES_EXPLAINED, *map(self.describe, cues)] if cues else [],
            "messages": self._lines(gather(inquiry, ranked[:OPENING_MESSAGES]), OPENING_MESSAGES, OPENING_TOKENS),
        }
        return prompts.opening(inquiry.trace.question, self._archive(), inquiry.trace.as_of, sections)

    def describe(self, finding: Finding) -> str:
        self._notes.update(finding.notes)
        most = min(finding.worth_reading, OPENING_MESSAGES)
        considered = gather(self._inquiry, finding.events[: most + len(self.shown)], finding.matches)
        repeated = [f"m{item.id}" for item in considered[:most] if self._line(item) in self._excerpts]
        lines = self._lines(considered, most, max(RESULT_TOKENS, most * TOKENS_PER_MESSAGE))
        ending = [f"Already shown: {', '.join(repeated)}"] if repeated else []
        if any(event not in self.shown for event in finding.events):
            ending.append("Repeat the call for weaker results.")
        return "\n".join([*map(prompts.data, [finding.summary, *finding.notes]), *lines, *ending])

    def _lines(self, evidence: list[Evidence], most: int, tokens: int) -> list[str]:
        """The best new excerpts that fit, in the order in which they were said, since turns explain each other."""
        chosen: list[tuple[Evidence, str]] = []
        for item in evidence:
            line = self._line(item)
            if line in self._excerpts:
                continue
            tokens -= estimate_tokens(line)
            if len(chosen) == most or (chosen and tokens < 0):
                break
            chosen.append((item, line))
            self._excerpts.add(line)
            self.shown[item.id] = item
        chosen.sort(key=lambda pair: (str(pair[0].time), pair[0].id))
        return [line for _, line in chosen]

    def _line(self, item: Evidence) -> str:
        return prompts.excerpt(item, name_conversation=self._conversations > 1)

    def _archive(self) -> str:
        session = self._inquiry.session
        busiest = select(Message.speaker).group_by(col(Message.speaker)).order_by(func.count().desc())
        speakers = [shortened(name, 40) for name in session.exec(busiest.limit(SPEAKERS_LISTED)) if name]
        parts = [counted(self._inquiry.trace.messages_total, "message")]
        if span := archive_span(session):
            parts.append(f"{span[0]} to {span[1]}")
        if speakers:
            parts.append(f"main speakers {prompts.data(', '.join(speakers))}")
        return "; ".join(parts)
