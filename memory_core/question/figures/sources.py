"""What a table's sources say outside its cells: a list's heading, a row's own lines, and the message sent with it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise

import regex
from sqlmodel import Session

from memory_core.language.dates import Period, find_times
from memory_core.language.dates.period import DAY, MONTH_NAMES, around, days
from memory_core.language.phrases.english_lexicon import base_forms
from memory_core.language.sentences import sentence_spans
from memory_core.question.crossing_out import folded, phrase, tokens
from memory_core.question.figures.pieces import NotCovered, Unclear, one_of
from memory_core.question.vocabulary import OPERATORS, SIGNS
from memory_core.store.messages import Message, ids_around, load_messages
from memory_core.tables.operations import Condition
from memory_core.tables.operations.conditions import passing
from memory_core.tables.rows import rows_of
from memory_core.tables.table import WHEN, Row, Table, date_cell, value_of
from memory_core.tables.views import texts_of, view

MONTHS = {name.lower()[:size]: name.lower() for name in MONTH_NAMES for size in (3, None)}
TURNS_AROUND = 3
MOST_ROWS = 1000
"""A longer table's sources would take too long to read for each question, so it goes by its cells alone."""


@dataclass(frozen=True)
class Source:
    """Of one row."""

    row: Row
    image_hash: str | None
    whole: str
    """The text or the screen that it was read from."""
    lines: str
    """From its first cell to its last."""
    sent_with: str
    """What was written with a screenshot."""
    is_listed: bool
    """The screen has other rows too."""
    heading: str
    period: Period | None
    """What its heading or its label says that it is about, if it has no date of its own."""


class Sources:
    def __init__(self, table: Table, session: Session | None) -> None:
        self._table, self._session = table, session

    @cached_property
    def _all(self) -> list[Source]:
        """For every row, or for none."""
        table = self._table
        if not self._session or not (screens := _by_source(table)):
            return []
        messages = load_messages(self._session, {id_ for row in table.rows for id_ in row.message_ids})
        found = {one.row.key: one for key, rows in screens.items() for one in self._read(key, rows, messages)}
        return [found[row.key] for row in table.rows] if len(found) == len(table.rows) else []

    @cached_property
    def _listed(self) -> list[Source]:
        has_a_list = any(image_hash and len(rows) > 1 for (_, image_hash), rows in _by_source(self._table).items())
        return self._all if has_a_list else []

    @property
    def have_periods(self) -> bool:
        """Whether those take the place of dates, which none of the rows has."""
        return any(one.period for one in self._listed) and not any(map(date_cell, self._table.rows))

    @property
    def are_the_top_few(self) -> bool:
        """Such a list has neither the total nor the lowest."""
        return any(
            phrase(f"{SIGNS['top']}|{SIGNS['best']}|{SIGNS['most']}").search(one.heading) for one in self._listed
        )

    def all_headed(self, words: str) -> bool:
        return bool(self._listed) and all(_holds(one.heading, words) for one in self._listed)

    def during(self, periods: Sequence[Period]) -> tuple[Condition | None, str]:
        """The rows about the latest of these that any are about, and in words what they are about."""
        known = [one.period for one in self._listed if one.period]
        asked = next((one for one in reversed(periods) if any(map(one.overlaps, known))), periods[-1])
        held = [one for one in self._listed if one.period and one.period.overlaps(asked)]
        is_cut = any(not _is_within(one, asked) for one in known if one.overlaps(asked))
        if not held or is_cut or len(known) < len(self._listed):
            raise NotCovered(f"“{self._table.name}” has figures for {_in_words(known)}, and none for just {asked}.")
        return self._picking(held, month_column(self._table) or WHEN), _in_words(
            [one for one in known if one.overlaps(asked)]
        )

    def leave_out(self, image_hash: str, periods: Sequence[Period]) -> bool:
        """Whether that screen says which periods it is about, and none of those is within these."""
        own = [one.period for one in self._listed if one.image_hash == image_hash]
        return bool(own) and all(one and not any(_is_within(one, asked) for asked in periods) for one in own)

    def all_say(self, rows: Iterable[Row], words: str) -> bool:
        """Whether each one's bill, or the talk around that, has the words and does not deny them."""
        keys, found = {row.key for row in rows}, []
        for one in (one for one in self._all if one.row.key in keys):
            around = (text for id_ in one.row.message_ids if self._session for text in said_around(self._session, id_))
            clauses = regex.split(r"\n|[,.;!?] ", "\n".join([one.whole, *around]))
            found.append([folded(clause) for clause in clauses if _holds(clause, words)])
        return bool(found) and all(own and not any(map(phrase(OPERATORS["negation"]).search, own)) for own in found)

    def saying(self, words: str, *, in_message: bool, anywhere: bool) -> tuple[Condition | None, int]:
        """The rows whose own text has the words, and how many. Raises `Unclear` unless it is certain which they are."""
        found = []
        for one in self._all:
            texts = [one.lines, *[one.whole] * (anywhere and not one.is_listed)]
            texts += self._said_of(one, words) if in_message else []
            lines = [line for text in texts for line in text.splitlines() if _holds(line, words)]
            if any(phrase(OPERATORS["negation"]).search(folded(line)) for line in lines):
                raise Unclear(f"A source may say that a row is not for “{words}”.")
            found += [one] * bool(lines)
        placed = {one.whole for one in found}
        if not found or any(
            one.whole not in placed and _holds(f"{one.whole}\n{one.sent_with}", words) for one in self._all
        ):
            raise Unclear(f"It is not certain which rows “{words}” means.")
        columns = self._table.columns
        texts = [column.name for kind in ("text", "category") for column in columns if column.type == kind]
        return self._picking(found, *texts, WHEN), len(found)

    def _said_of(self, source: Source, words: str) -> list[str]:
        """The sentences of its message that have the words. One sent with a list must name the row, and no other."""
        said = (source.sent_with[start:end] for start, end in sentence_spans(source.sent_with))
        return [one for one in said if _holds(one, words) and (not source.is_listed or self._named_in(one) == [source])]

    def _named_in(self, text: str) -> list[Source]:
        said = {token.text for token in tokens(folded(text)) if not base_forms(token.text)}
        return [
            one
            for one in self._all
            if any(
                _holds(text, value.written) or any(token.text in said for token in tokens(folded(value.written))[:1])
                for cell in one.row.cells.values()
                if (value := cell.value) and value.type == "text"
            )
        ]

    def _picking(self, chosen: list[Source], *columns: str) -> Condition | None:
        """Just these rows, by a column that tells them from the rest, so that the reading can be run again."""
        table, keys = self._table, {one.row.key for one in chosen}
        if len(keys) == len(table.rows):
            return None
        wanted = [row.key in keys for row in table.rows]
        for name in columns:
            values = [value for one in chosen if (value := value_of(one.row, name))]
            condition = one_of(name, [str(value.day or value.written) for value in values])
            if len(values) == len(chosen) and passing(table, rows_of(table), condition).tolist() == wanted:
                return condition
        raise Unclear(f"No column of “{table.name}” tells the rows that are meant from the others.")

    def _read(self, key: tuple[int, str | None], rows: list[Row], messages: dict[int, Message]) -> Iterator[Source]:
        message_id, image_hash = key
        if not (message := messages.get(message_id)):
            return
        text, sent = message.texts().get(image_hash, ""), message.time.date() if message.time else None
        spans = [_extent(text, row, image_hash) for row in rows]
        is_headed = image_hash and len(rows) > 1
        heading = self._heading(text[: min(start for start, _ in spans)], sent) if is_headed else ""
        # A single day over a list is as likely that of its delivery, or of the last update.
        times = [one.period for one in find_times(heading, sent) if one.period.precision != "day"]
        for row, (start, end) in zip(rows, spans, strict=True):
            said = "\n".join(messages[id_].text for id_ in row.message_ids if id_ in messages and image_hash)
            period = None if date_cell(row) else self._period(row, times, sent)
            yield Source(row, image_hash, text, text[start:end], said, len(rows) > 1, folded(heading), period)

    def _heading(self, above: str, sent: date | None) -> str:
        """From the title down, since an app's name says nothing of the rows. A figure's label is no caption."""
        lines, titles = above.splitlines(), {folded(name) for name in (self._table.name, *self._table.kinds)}
        title = next((n for n, line in enumerate(lines) if folded(line).strip() in titles), max(len(lines) - 1, 0))
        below = lines[title + 1 :]
        dated = [line for line in below if find_times(line, sent)]
        has_a_figure = any(regex.search(r"\d", line) for line in below if line not in dated)
        return "\n".join([*lines[title : title + 1], *(dated if has_a_figure else below)])

    def _period(self, row: Row, times: list[Period], sent: date | None) -> Period | None:
        label = (name := month_column(self._table)) and row.value(name)
        if not label:
            return times[0] if len(times) == 1 and times[0].end < date.max and date.min < times[0].start else None
        if not (last := min(filter(None, [max((one.end for one in times), default=None), sent]), default=None)):
            return None
        month = MONTH_NAMES.index(MONTHS[folded(label.written)].title()) + 1
        ahead = (day for one in times if one.start <= (day := date(one.end.year, month, 1)) <= one.end)
        return around(next(ahead, date(last.year - (month > last.month), month, 1)), "month")


def said_around(session: Session, message_id: int) -> list[str]:
    """What was written with a message's image, and in the nearest turns of that day."""
    turns = load_messages(session, ids_around(session, message_id, TURNS_AROUND))
    days = {id_: one.time and one.time.date() for id_, one in turns.items()}
    return [one.text for id_, one in turns.items() if days[id_] == days[message_id]]


@view
def month_column(table: Table) -> str | None:
    """Rows labelled Jan, Feb and so on, like a chart's bars, are about those months and not the day they were sent."""
    for column in table.columns:
        texts = texts_of(table, column.name) if column.type in ("category", "text") else ()
        if all(folded(text) in MONTHS for text in texts) and len(set(map(folded, texts))) > 1:
            return column.name
    return None


@view
def _by_source(table: Table) -> dict[tuple[int, str | None], list[Row]]:
    rows = defaultdict(list)
    for row in table.rows if len(table.rows) <= MOST_ROWS else ():
        if cell := next((cell for cell in row.cells.values() if cell.span), None):
            rows[cell.message_id, cell.image_hash].append(row)
    return rows


def _in_words(periods: list[Period]) -> str:
    own = sorted(set(periods), key=lambda one: one.start)
    is_a_run = len(own) > 1 and all(one.end + DAY == following.start for one, following in pairwise(own))
    return str(days(own[0].start, own[-1].end)) if is_a_run else ", ".join(map(str, own))


def _is_within(one: Period, other: Period) -> bool:
    return other.start <= one.start and one.end <= other.end


def _extent(text: str, row: Row, image_hash: str | None) -> tuple[int, int]:
    """In whole lines."""
    cells = [cell for cell in row.cells.values() if cell.span]
    spans = [c.span for c in cells if c.span and (c.message_id, c.image_hash) == (cells[0].message_id, image_hash)]
    return text.rfind("\n", 0, min(spans)[0]) + 1, f"{text}\n".find("\n", max(end for _, end in spans))


def _holds(text: str, words: str) -> bool:
    """Each of them, in any form: "sell" is in "Cups sold"."""

    def forms(some: str) -> list[set[str]]:
        return [{token.key, *base_forms(token.text).get("VERB", ())} for token in tokens(folded(some))]

    if not words.isascii() and " " not in words:
        return folded(words) in folded(text)
    held = set().union(*forms(text))
    return all(held & one for one in forms(words))
