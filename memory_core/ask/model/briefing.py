"""Writes findings out for the model, and remembers what it has been shown so that nothing is paid for twice."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, takewhile

from sqlalchemy import func
from sqlmodel import select

from memory_core.ask.evidence import annotate, gather
from memory_core.ask.figures.computation import row_evidence, source_of, verdict_on
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.model import prompts
from memory_core.ask.model.toolbox import Described
from memory_core.ask.trace import Evidence
from memory_core.language.wording import counted, shortened
from memory_core.llm import UserMessage, estimate_tokens
from memory_core.store.messages import main_speakers
from memory_core.store.models import Conversation, Setting, StoredMessage
from memory_core.tables.builtin.roles import OWNER
from memory_core.tables.operations import Result, shown
from memory_core.tables.table import Column, Row, is_doubtful
from memory_core.tools.finding import Computed, Finding
from memory_core.tools.reading import Passage
from memory_core.tools.results import figure_in_words, heading

OPENING_TOKENS, READ_TOKENS = 1700, 2500
RESULT_TOKENS, TOKENS_PER_MESSAGE, MOST_AT_ONCE = 700, 85, 30
MOST_CONSIDERED = 120
MOST_UNCUT, UNCUT_CHARACTERS = 3, 12_000
SAMPLED_MESSAGES, SAMPLED_RUN = 2000, 20
SPEAKERS_LISTED = 8
# Guessing who "I" is reads every message's speaker, which a larger archive should not wait for.
OWNER_GUESSED_UP_TO = 100_000
CARRIED_OVER = 3
ROWS_SHOWN, CITED_PER_RESULT, TOKENS_PER_ROW = 5, 3, 30


class Briefing:
    def __init__(self, inquiry: Inquiry, *, remembers: bool = True) -> None:
        """Unless it `remembers`, it lasts for one call."""
        self._inquiry = inquiry
        self._remembers = remembers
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
        room: int = OPENING_TOKENS,
    ) -> str:
        """`analytic` holds further sections. `room` is the most tokens that the messages may take."""
        inquiry = self._inquiry
        if ranked and (context := inquiry.context_tokens()):  # The rest is for instructions, tools and the reply.
            room = min(room or OPENING_TOKENS, context // 4)
        cited = [trace.evidence[number - 1].id for trace in inquiry.earlier[-1:] for number in trace.citations]
        carried = inquiry.in_scope(cited[:CARRIED_OVER]) if ranked else []
        sections = {
            **(analytic or {}),
            "question_image": self._question_image(),
            "cues": [prompts.CUES_EXPLAINED, *map(self.describe, cues)] if cues else [],
            "messages": self.excerpts(list(dict.fromkeys([*carried, *ranked])), room),
        }
        return self.around(sections)

    def opening_with(self, evidence: list[Evidence], *, whole: bool = False) -> str:
        """With all of these messages: in the order given if `whole`, and otherwise as excerpts in order of time."""
        lines = self.in_full(evidence) if whole else self._lines(evidence, len(evidence), sys.maxsize)
        return self.around({"messages": lines, "question_image": self._question_image()})

    def around(self, sections: dict[str, list[str]]) -> str:
        """The sections between the archive's description and the question."""
        inquiry = self._inquiry
        if inquiry.reading.periods:
            read_as = "; ".join(map(str, inquiry.reading.periods))
            sections = sections | {"time": [f"Rules that count from the archive's last day read it as: {read_as}"]}
        return prompts.opening(inquiry.trace, inquiry.earlier, self.archive, sections)

    def excerpts(self, ranked: list[int], tokens: int = sys.maxsize) -> list[str]:
        return self._lines(gather(self._inquiry, ranked[:MOST_CONSIDERED]), MOST_CONSIDERED, tokens)

    def in_full(self, evidence: list[Evidence]) -> list[str]:
        self.shown |= {item.id: item for item in evidence}
        return self._transcript(evidence, whole=True)

    def tokens_of(self, ids: Sequence[int]) -> int:
        """Of these messages in full. Many are sampled, in runs, since neighbours share their headings."""
        starts = range(0, len(ids), SAMPLED_RUN * math.ceil(len(ids) / SAMPLED_MESSAGES) or 1)
        sample = [id_ for start in starts for id_ in ids[start : start + SAMPLED_RUN]]
        tokens = estimate_tokens("\n".join(self._transcript(annotate(self._inquiry, sample), whole=True)))
        return round(tokens * len(ids) / max(len(sample), 1))

    def pictures(self) -> UserMessage | None:
        """The images that go with the best messages shown since this was last called, where they may be sent."""
        leading, self._leading = self._leading, []
        return self._inquiry.vision.originals(leading, self._pictured)

    def describe(self, finding: Finding) -> str:
        if isinstance(finding, Computed):
            return self.describe_result(finding, RESULT_TOKENS + finding.rows_listed * TOKENS_PER_ROW)
        if isinstance(finding, Described):
            self._notes.update(finding.lines)
            return "\n".join([*finding.lines, prompts.CITE_RESULTS] if self._remembers else finding.lines)
        if isinstance(finding, Passage):
            return self._describe_passage(finding)
        self._notes.update(finding.notes)
        most = min(finding.worth_reading, MOST_AT_ONCE)
        considered = gather(self._inquiry, finding.events[: most + len(self.shown)], finding.matches)
        repeated = [f"m{item.id}" for item in considered[:most] if prompts.excerpt(item) in self._excerpts]
        lines = self._lines(considered, most, max(RESULT_TOKENS, most * TOKENS_PER_MESSAGE))
        lines += self._uncut([item for item in considered if item.id in finding.in_full])
        ending = [f"Already shown: {', '.join(repeated)}"] if repeated else []
        if any(event not in self.shown for event in finding.events):
            ending.append("The rest fit less well." + " The same call again shows the next." * self._remembers)
        return "\n".join([*map(prompts.data, [finding.summary, *finding.notes]), *lines, *ending])

    def _uncut(self, evidence: list[Evidence]) -> list[str]:
        """Again at length, those whose excerpts left something out."""
        cut = [item for item in evidence if prompts.excerpt(item) != prompts.excerpt(item, most=None)][:MOST_UNCUT]
        longer = {prompts.excerpt(item, most=UNCUT_CHARACTERS // len(cut)): item for item in cut}
        lines = [line for line in longer if line not in self._excerpts]
        self._excerpts.update(lines)
        self.shown = {item.id: item for item in longer.values()} | self.shown
        return ["At length:", *lines] if lines else []

    def _describe_passage(self, passage: Passage) -> str:
        evidence = annotate(self._inquiry, passage.events)
        repeated = [f"m{item.id}" for item in evidence if prompts.excerpt(item) in self._excerpts]
        ending = [f"Already shown: {', '.join(repeated)}"] if repeated else []
        lines = self._lines(evidence, len(evidence), READ_TOKENS)
        read = list(takewhile(lambda item: prompts.excerpt(item) in self._excerpts, evidence))
        if len(read) == passage.total:
            return "\n".join([prompts.data(f"{passage.summary}. That is all of them."), *lines, *ending])
        going_on = f"{passage.total - len(read):,} more follow. To go on, add after={read[-1].id}."
        outline = ["Its longest episodes, to read around:", *map(prompts.data, passage.outline)] * bool(passage.outline)
        return "\n".join([prompts.data(passage.summary), *lines, *ending, going_on, *outline])

    def describe_result(self, computed: Computed, tokens: int = RESULT_TOKENS) -> str:
        """Its figures, and then the rows that are part of the answer, as far as they fit."""
        result = computed.result
        opening = prompts.data(shortened(f"{heading(result)}. Covers {result.coverage()}", tokens))
        figures = [prompts.data(figure_in_words(result, figure)) for figure in result.figures[:tokens]]
        figures = _fitting(figures, tokens - estimate_tokens(opening))
        lines = [f"[{computed.handle}] {opening}", *figures, *map(prompts.data, _small_print(result))]
        if result.kind != "rows" and (not figures or len(figures) < len(result.figures)):
            lines.append(
                f"{counted(len(result.figures) - len(figures), 'value')} not shown." if figures else "No value."
            )
        self._notes.add(opening)
        behind, ranked = result.behind(result.figures), result.ranked_rows
        ranked = ranked[ranked.among(behind.places)] if behind else ranked
        rows = list(ranked[: computed.rows_listed or _rows_needed(result)])
        leading = behind if result.kind == "cells" else ()
        sources = row_evidence(self._inquiry, result, leading or ranked, CITED_PER_RESULT)
        self.results[computed.handle] = [item.id for item in sources]
        new = [(row, line) for row in rows if (line := _row_line(result, row)) not in self._excerpts]
        row_lines = _fitting([line for _, line in new], tokens - sum(map(estimate_tokens, lines)))
        self._excerpts.update(row_lines)
        seen = [row for row in rows if _row_line(result, row) in self._excerpts]
        self.shown |= {item.id: item for item in [*row_evidence(self._inquiry, result, seen, len(seen)), *sources]}
        if repeated := [f"m{source_of(result, row)[0]}" for row in seen if _row_line(result, row) not in row_lines]:
            row_lines.append(f"Already shown: {', '.join(repeated)}")
        if rows and len(ranked) > len(seen):
            row_lines.append(f"It also covers {counted(len(ranked) - len(seen), 'row')} not listed here.")
        return "\n".join([*lines, *row_lines])

    def _lines(self, evidence: list[Evidence], most: int, tokens: int) -> list[str]:
        """The best new excerpts that fit, in the order in which they were said, since turns explain each other."""
        chosen: list[Evidence] = []
        headings: set[str] = set()
        for item in evidence:
            line, heading = prompts.excerpt(item), prompts.heading_of(item, self._several_chats)
            if line in self._excerpts:
                continue
            tokens -= estimate_tokens(line if heading in headings else f"{heading}\n00:00 {line}")
            if len(chosen) == most or (chosen and tokens < 0):
                break
            chosen.append(item)
            headings.add(heading)
            self._excerpts.add(line)
            if not any(item.id in ids for ids in self.results.values()):  # Those stay quoted at their cells.
                self.shown[item.id] = item
        self._leading += chosen
        return self._transcript(sorted(chosen, key=_by_day_and_chat))

    def _transcript(self, evidence: list[Evidence], *, whole: bool = False) -> list[str]:
        return prompts.transcript(evidence, name_conversations=self._several_chats, whole=whole)

    def _question_image(self) -> list[str]:
        return [prompts.question_image(self._inquiry.vision.example_text)] if self._inquiry.trace.image_hash else []

    @cached_property
    def archive(self) -> str:
        """What the question may read, in a line."""
        inquiry, session = self._inquiry, self._inquiry.session
        total, filters = inquiry.trace.messages_total, inquiry.trace.filters
        ends = (select(end(StoredMessage.time)).where(*inquiry.scope.conditions()) for end in (func.min, func.max))
        first, last = (session.exec(end).one() for end in ends)
        parts = [counted(total, "message") + (f", {first:%Y-%m-%d} to {last:%Y-%m-%d}" if first and last else "")]
        if filters:
            return f"{parts[0]}, which are those {prompts.data(str(filters))}. The user has filtered out the rest"
        if speakers := [shortened(name, 40) for name in main_speakers(session, SPEAKERS_LISTED)]:
            parts.append(f"main speakers {', '.join(speakers)}")
        is_chosen = session.get(Setting, OWNER) is not None
        if (is_chosen or total <= OWNER_GUESSED_UP_TO) and (owner := inquiry.tables.built_in.owner):
            parts.append(f"the user is {'' if is_chosen else 'probably '}{shortened(owner, 40)}")
        return prompts.data("; ".join(parts))


def _by_day_and_chat(item: Evidence) -> tuple[str, str, float, int]:
    return str(item.time.date()) if item.time else "", item.conversation, item.moment, item.id


def _rows_needed(result: Result) -> int:
    """A total needs none. A ranking or a look-up needs those that it picked."""
    if result.kind == "statistic":
        return 0
    return ROWS_SHOWN if result.kind == "rows" else min(len(result.figures), MOST_AT_ONCE)


def _small_print(result: Result) -> Iterator[str]:
    if result.title.startswith("share") and result.covered is not None:
        rows, table = result.covered, result.table
        whole = f"{len(rows):,} of the table's {counted(len(table.rows), table.noun)}"
        of = f"the sum of {result.column} over " if result.column else ""
        of_each = result.group_by and any(figure.out_of not in (None, len(rows)) for figure in result.figures)
        yield f"Each is out of its own group, within {whole}." if of_each else f"The whole is {of}{whole}."
    if verdict := verdict_on(result):
        yield verdict


def _telling_columns(result: Result) -> list[Column]:
    """A message's length, hour and so on matter only where they were asked about."""
    table, used = result.table, {"speaker", "conversation", *(column.name for column in result.columns_used())}
    if not (table.is_built_in and table.noun == "message"):
        return list(table.columns)
    return [
        c for c in table.columns if c.name in used or c.kept or c.labelled or (c.searched and c.name.endswith("text"))
    ]


def _row_line(result: Result, row: Row) -> str:
    cells = [
        f"{column.name}: {shortened(shown(value), 240 if column.searched else 60)}"
        + " (doubtful)" * is_doubtful(row, column.name)
        for column in _telling_columns(result)
        if (value := row.value(column.name))
    ]
    day = f"{row.time:%Y-%m-%d}" if row.time else "undated"
    return f"[m{source_of(result, row)[0]}] {day} | {prompts.data('; '.join(cells))}"


def _fitting(lines: list[str], tokens: int) -> list[str]:
    sizes = accumulate(map(estimate_tokens, lines))
    return [line for line, size in zip(lines, sizes, strict=True) if size <= tokens]
