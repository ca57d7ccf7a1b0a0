"""Writes findings out for the model, and remembers what it has been shown so that nothing is paid for twice."""

import sys
from collections.abc import Mapping, Sequence
from itertools import accumulate

from sqlmodel import select

from memory_core.ask.evidence import gather
from memory_core.ask.figures.computation import row_evidence, source_of
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.model import prompts
from memory_core.ask.trace import Evidence
from memory_core.graph.times import archive_span
from memory_core.language.wording import counted, shortened
from memory_core.llm import UserMessage, estimate_tokens
from memory_core.store.messages import main_speakers
from memory_core.store.models import Conversation
from memory_core.tables.operations import Result, shown
from memory_core.tables.table import Row, is_doubtful
from memory_core.tools.finding import Computed, Finding
from memory_core.tools.results import figure_in_words, heading

OPENING_MESSAGES, OPENING_TOKENS = 20, 1700
RESULT_TOKENS, TOKENS_PER_MESSAGE = 700, 85
SPEAKERS_LISTED = 8
CARRIED_OVER = 3
ROWS_SHOWN, CITED_PER_RESULT = 5, 3


class Briefing:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._several_chats = len(inquiry.session.exec(select(Conversation.id).limit(2)).all()) > 1
        self._excerpts: set[str] = set()
        self._notes: set[str] = set()
        self._pictured: set[str] = set()
        self._leading: list[Evidence] = []
        self.shown: dict[int, Evidence] = {}
        self.results: dict[str, list[int]] = {}
        """The results that the model was shown, each with the messages that a citation of it stands for."""

    @property
    def progress(self) -> int:
        """Grows whenever the model is told something new."""
        return len(self._excerpts) + len(self._notes)

    def opening(
        self,
        ranked: list[int],
        cues: Sequence[Finding] = (),
        *,
        analytic: Mapping[str, list[str]] | None = None,
        room: int | None = None,
    ) -> str:
        """`analytic` holds further sections. `room` is the most tokens that the messages may take."""
        inquiry = self._inquiry
        if ranked and (context := inquiry.context_tokens()):  # The rest is for instructions, tools and the reply.
            room = min(room or OPENING_TOKENS, context // 4)
        cited = [trace.evidence[number - 1].id for trace in inquiry.earlier[-1:] for number in trace.citations]
        carried = inquiry.in_scope(cited[:CARRIED_OVER]) if ranked else []
        evidence = gather(inquiry, list(dict.fromkeys([*carried, *ranked]))[:OPENING_MESSAGES])
        if room is not None:
            evidence = [item for item in evidence if estimate_tokens(self._line(item)) <= room]
        sections = {
            **(analytic or {}),
            "question_image": self._question_image(),
            "cues": [prompts.CUES_EXPLAINED, *map(self.describe, cues)] if cues else [],
            "messages": self._lines(evidence, OPENING_MESSAGES, min(room or OPENING_TOKENS, OPENING_TOKENS)),
        }
        return prompts.opening(inquiry.trace, inquiry.earlier, self._archive(), sections)

    def opening_with(self, evidence: list[Evidence], *, whole: bool = False) -> str:
        """With all of these messages: in the order given if `whole`, and otherwise as excerpts in order of time."""
        self.shown |= {item.id: item for item in evidence}
        if whole:
            lines = [prompts.excerpt(item, name_conversation=self._several_chats, whole=True) for item in evidence]
        else:
            lines = self._lines(evidence, len(evidence), sys.maxsize)
        trace, sections = self._inquiry.trace, {"messages": lines, "question_image": self._question_image()}
        return prompts.opening(trace, self._inquiry.earlier, self._archive(), sections)

    def pictures(self) -> UserMessage | None:
        """The images that go with the best messages shown since this was last called, where they may be sent."""
        leading, self._leading = self._leading, []
        return self._inquiry.vision.originals(leading, self._pictured)

    def describe(self, finding: Finding) -> str:
        if isinstance(finding, Computed):
            return self.describe_result(finding)
        self._notes.update(finding.notes)
        most = min(finding.worth_reading, OPENING_MESSAGES)
        considered = gather(self._inquiry, finding.events[: most + len(self.shown)], finding.matches)
        repeated = [f"m{item.id}" for item in considered[:most] if self._line(item) in self._excerpts]
        lines = self._lines(considered, most, max(RESULT_TOKENS, most * TOKENS_PER_MESSAGE))
        ending = [f"Already shown: {', '.join(repeated)}"] if repeated else []
        if any(event not in self.shown for event in finding.events):
            ending.append("The rest fit less well; the same call again shows the next of them.")
        return "\n".join([*map(prompts.data, [finding.summary, *finding.notes]), *lines, *ending])

    def describe_result(self, computed: Computed, tokens: int = RESULT_TOKENS) -> str:
        """Its figures, and then its first rows, as far as they fit."""
        result = computed.result
        opening = prompts.data(shortened(f"{heading(result)}. Covers {result.coverage()}", tokens))
        figures = [prompts.data(figure_in_words(result, figure)) for figure in result.figures[:tokens]]
        figures = _fitting(figures, tokens - estimate_tokens(opening))
        lines = [f"[{computed.handle}] {opening}", *figures]
        if result.kind != "rows" and (not figures or len(figures) < len(result.figures)):
            lines.append(
                f"{counted(len(result.figures) - len(figures), 'value')} not shown." if figures else "No value."
            )
        self._notes.add(opening)
        behind, ranked = result.behind(result.figures), result.ranked_rows
        ranked = ranked[ranked.among(behind.places)] if behind else ranked
        rows = list(ranked[:ROWS_SHOWN])
        leading = behind if result.kind == "cells" else ()
        sources = row_evidence(self._inquiry, result, leading or rows, CITED_PER_RESULT)
        self.results[computed.handle] = [item.id for item in sources]
        new = [(row, line) for row in rows if (line := _row_line(result, row)) not in self._excerpts]
        row_lines = _fitting([line for _, line in new], tokens - sum(map(estimate_tokens, lines)))
        self._excerpts.update(row_lines)
        seen = [row for row in rows if _row_line(result, row) in self._excerpts]
        self.shown |= {item.id: item for item in [*row_evidence(self._inquiry, result, seen, ROWS_SHOWN), *sources]}
        if repeated := [f"m{source_of(result, row)[0]}" for row in seen if _row_line(result, row) not in row_lines]:
            row_lines.append(f"Already shown: {', '.join(repeated)}")
        if len(ranked) > len(seen):
            row_lines.append(f"It also covers {counted(len(ranked) - len(seen), 'row')} not listed here.")
        return "\n".join([*lines, *row_lines])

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
            if not any(item.id in ids for ids in self.results.values()):  # Those stay quoted at their cells.
                self.shown[item.id] = item
        self._leading += [item for item, _ in chosen]
        chosen.sort(key=lambda pair: (str(pair[0].time), pair[0].id))
        return [line for _, line in chosen]

    def _line(self, item: Evidence) -> str:
        return prompts.excerpt(item, name_conversation=self._several_chats)

    def _question_image(self) -> list[str]:
        return [prompts.question_image(self._inquiry.vision.example_text)] if self._inquiry.trace.image_hash else []

    def _archive(self) -> str:
        session = self._inquiry.session
        speakers = [shortened(name, 40) for name in main_speakers(session, SPEAKERS_LISTED)]
        parts = [counted(self._inquiry.trace.messages_total, "message")]
        if filters := self._inquiry.trace.filters:
            return f"{parts[0]}, which are those {prompts.data(str(filters))}. The user has filtered out the rest"
        if span := archive_span(session):
            parts.append(f"{span[0]} to {span[1]}")
        if speakers:
            parts.append(f"main speakers {prompts.data(', '.join(speakers))}")
        return "; ".join(parts)


def _row_line(result: Result, row: Row) -> str:
    cells = [
        f"{column.name}: {shortened(shown(value), 240 if column.searched else 60)}"
        + " (doubtful)" * is_doubtful(row, column.name)
        for column in result.table.columns
        if (value := row.value(column.name))
    ]
    day = f"{row.time:%Y-%m-%d}" if row.time else "undated"
    return f"[m{source_of(result, row)[0]}] {day} | {prompts.data('; '.join(cells))}"


def _fitting(lines: list[str], tokens: int) -> list[str]:
    sizes = accumulate(map(estimate_tokens, lines))
    return [line for line, size in zip(lines, sizes, strict=True) if size <= tokens]
