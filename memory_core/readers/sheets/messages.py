"""A table's messages, whether a row holds one, an exchange of two or a whole transcript."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import islice, pairwise

from memory_core.pictures import SUFFIXES
from memory_core.readers.fields import json_fields
from memory_core.readers.parsing.message_body import OWNER
from memory_core.readers.parsing.times import Times, is_year_first
from memory_core.readers.records import Account, ImageRef, KnownBy, RawMessage, UnreadableFile
from memory_core.readers.sheets import headings
from memory_core.readers.sheets.cells import is_clock, turns_in
from memory_core.readers.sheets.header import SAMPLE_ROWS
from memory_core.readers.sheets.layout import INCOMING, OUTGOING
from memory_core.readers.sheets.records import FIRST_SPEAKER, Holder, ObjectRow, Sheet, SheetRow, records
from memory_core.readers.source import Source, holds_picture, opening_key

_FEWEST_BAD_ROWS = 5
_STOPWATCH = re.compile(r"0?0:0[0-4]\b")


def table_messages(source: Source, table: Sheet) -> Iterator[RawMessage]:
    return _Reader(source, table).messages()


def _unheard(source: Source) -> Source:
    return replace(source, account=Account(guesses=dict(source.account.guesses)))


def _check_that_most_is_read(source: Source, table: Sheet) -> None:
    """When most rows do not fit, those that do are likely to be misread."""
    trial, read = _unheard(source), 0
    with suppress(UnreadableFile):
        for _ in islice(table.rows(trial), SAMPLE_ROWS):
            read += 1
    if len(bad := trial.account.skipped) > max(_FEWEST_BAD_ROWS, read) and not source.options.format:
        raise UnreadableFile(
            f"Most of it cannot be read: {len(bad):,} of the first {len(bad) + read:,} records. At {bad[0].where}: "
            f"{bad[0].reason} Export it again or, to read the rest, choose its format (--format)."
        )


def _is_newest_first(source: Source, table: Sheet) -> bool:
    """Whether, in the first rows, time runs backwards in some conversation and forwards in none."""
    unheard = _unheard(source)
    sample = [
        record for record in islice(unheard.survey(partial(records, table)), SAMPLE_ROWS) if not record["transcript"]
    ]
    times = Times(unheard, (record["time"] for record in sample))
    chats: dict[object, list[datetime]] = defaultdict(list)
    for record in sample:
        if time := times.parse(record["time"], record.where):
            chats[record["conversation"] or _holder(record)].append(time.replace(tzinfo=time.tzinfo or UTC))
    steps = [pair for chat in chats.values() for pair in pairwise(chat) if pair[0] != pair[1]]
    return bool(steps) and all(above > below for above, below in steps)


def _speaker(record: SheetRow) -> str:
    if not record["other_speaker"]:
        return record["speaker"] or record[FIRST_SPEAKER]
    other = "" if INCOMING.fullmatch(record["other_speaker"]) else record["other_speaker"]
    return OWNER if OUTGOING.fullmatch(other) else record["speaker"] or record[FIRST_SPEAKER] or other


def _holder(record: SheetRow) -> Holder | None:
    return record.row.holder if isinstance(record.row, ObjectRow) else None


class _Reader:
    def __init__(self, source: Source, table: Sheet) -> None:
        self._source = source
        self._table = table
        self._layout = layout = table.layout
        self._times = Times(source, self._stamps())
        self._in_utc = headings.says_utc(layout.heading("time") or layout.heading("date"))
        self._unnamed_key = ""
        self._transcripts: Counter[str] = Counter()
        self._held: tuple[Holder | None, str] = None, ""
        taken = {at for role, at in layout.columns.items() if role != "other_speaker"}
        self._others = {at: name for at, name in enumerate(layout.headings) if at not in taken}
        names = layout.opening.names
        self._spellings = {name.lower(): name for name in names}
        self._with_role = {names[at].lower() for at in taken if at < len(names)}
        self._in_texts = tuple(
            f"{layout.heading(role).lower()}." for role in ("text", "other_text") if role in layout.columns
        )
        for name in self._others.values():
            source.account.places.setdefault(name, len(source.account.places))

    def messages(self) -> Iterator[RawMessage]:
        _check_that_most_is_read(self._source, self._table)
        rows: Iterable[SheetRow] = records(self._table, self._source)
        if not self._layout.own and _is_newest_first(self._source, self._table):
            rows = reversed(list(rows))
        for record in rows:
            time = self._time(record["time"], record.where)
            attachment, images = self._attachment(record)
            said = list(self._said(record, time))
            speaker, when, text = said[0] if said else (_speaker(record), time, "")
            said[:1] = [(speaker, when, f"{text}\n{attachment}".strip())]
            opening = said[0][2] or (images[0].name if images else "")
            key, title = self._conversation(record, record["conversation"], opening, time)
            fields = self._fields(record.row)
            is_numbered = record["transcript"] and record["id"]
            is_named = record["conversation"] or ((holder := _holder(record)) and holder.id)
            known_by = KnownBy.NAME if is_named else KnownBy.NUMBER if is_numbered else KnownBy.OPENING
            for speaker, when, text in said:
                yield RawMessage(
                    key,
                    title,
                    text,
                    speaker,
                    when,
                    record["id"],
                    images,
                    record.line,
                    record["reply_to"],
                    known_as=record.cells.get(FIRST_SPEAKER, record["speaker"] if record["other_speaker"] else None),
                    fields=fields,
                    known_by=known_by,
                )
                images = ()

    def _fields(self, row: list[str]) -> dict[str, str]:
        if not isinstance(row, ObjectRow):
            return {self._others[at]: cell for at, cell in enumerate(row) if cell and at in self._others}
        rest = {name: one for name, one in row.record.items() if name not in self._with_role or type(one) is not str}
        return rest and {
            self._spellings.get(key, name): value
            for name, value in json_fields(self._source, rest).items()
            if (key := " ".join(name.lower().split())) not in self._with_role and not self._is_a_piece(key)
        }

    def _is_a_piece(self, key: str) -> bool:
        """Of a text that was given as a list of blocks."""
        return key.startswith(self._in_texts) and key not in self._spellings

    def _stamps(self) -> Iterator[str]:
        roles = self._layout.columns.keys() & {"time", "date", "transcript"}
        if roles and not (roles == {"time"} and self._has_years_first()):
            for record in self._source.survey(partial(records, self._table)):
                yield record["time"]
                if record["transcript"]:
                    yield from (turn.stamp for turn in turns_in(record["transcript"]) or ())

    def _has_years_first(self) -> bool:
        """Then the order of day and month is not in question. This is far quicker to see than the records are."""
        if (at := self._layout.columns["time"]) in self._table.years_first:
            return True
        first_line = self._layout.opening.first_line
        rows = self._source.survey(self._table.rows)
        return all(is_year_first(row[at]) for line, row in rows if line >= first_line and at < len(row) and row[at])

    def _time(self, text: str, where: str) -> datetime | None:
        time = self._times.parse(text, where)
        return time.replace(tzinfo=UTC) if time and self._in_utc and not time.tzinfo else time

    def _said(self, record: SheetRow, time: datetime | None) -> Iterator[tuple[str | None, datetime | None, str]]:
        if record["text"]:
            yield _speaker(record), time, record["text"]
        if record["prompt"] or record["answer"]:
            yield from self._exchange(record, time)
        if record["transcript"]:
            yield from self._turns(record, time)

    def _exchange(self, record: SheetRow, time: datetime | None) -> Iterator[tuple[str | None, datetime | None, str]]:
        by_staff = headings.key(self._layout.heading("answer")) in headings.STAFF_SIDE
        by_heading = by_staff and headings.key(self._layout.heading("prompt")) in headings.USER_SIDE
        if record["prompt"]:
            yield (
                record["speaker"] or (self._layout.heading("prompt") if by_heading else "user"),
                time,
                record["prompt"],
            )
        if record["answer"]:
            yield self._layout.heading("answer") if by_staff else "assistant", time, record["answer"]

    def _turns(self, record: SheetRow, time: datetime | None) -> Iterator[tuple[str | None, datetime | None, str]]:
        """A turn without a time of its own has its row's."""
        turns = turns_in(record["transcript"])
        if not turns:
            yield None, time, record["transcript"]
            return
        from_zero = _STOPWATCH.match(next((turn.stamp for turn in turns if turn.stamp), ""))
        latest = None
        for turn in turns:
            when = None
            if turn.stamp and not is_clock(turn.stamp):
                when = self._time(turn.stamp, record.where)
            elif turn.stamp and time and not from_zero:
                when = self._next_at(turn.stamp, latest or time, record.where)
            latest = when or latest
            yield turn.speaker, when or time, turn.text

    def _next_at(self, clock: str, after: datetime, where: str) -> datetime | None:
        """A time of day, on the following day if the chat has run past midnight."""
        time = self._times.parse(f"{after.date()} {clock}", where)
        if not time:
            return None
        time = time.replace(tzinfo=time.tzinfo or after.tzinfo)
        return time + timedelta(days=after.hour - time.hour > 12 and after.year < datetime.max.year)

    def _conversation(self, record: SheetRow, name: str, text: str, time: datetime | None) -> tuple[str, str]:
        title = self._table.title
        if name:
            return f"named:{name}", name
        if (holder := _holder(record)) and not record["transcript"]:
            if holder != self._held[0]:
                key = opening_key(holder.title, time, text)
                self._transcripts[key] += 1
                self._held = holder, f"named:{holder.id}" if holder.id else f"listed:{key}:{self._transcripts[key]}"
            return self._held[1], holder.title or holder.id or title
        if record["transcript"]:
            # Many transcripts open with the same greeting.
            key = opening_key(record["id"], time, text if record["id"] else record["transcript"])
            self._transcripts[key] += 1
            return f"transcript:{key}:{self._transcripts[key]}", f"{title} {record['id'] or record.line}"
        opener = record.cells.get(FIRST_SPEAKER, record["speaker"])
        self._unnamed_key = self._unnamed_key or f"unnamed:{opening_key(opener, time, text)}"
        return self._unnamed_key, title

    def _attachment(self, record: SheetRow) -> tuple[str, tuple[ImageRef, ...]]:
        """The name of an attached file that is no image, and the file if it is an image or a PDF."""
        if not (reference := record["image"]):
            return "", ()
        source = self._source
        name = re.split(r"[/\\]", reference.partition("?")[0] if "://" in reference else reference)[-1] or reference
        file = source.bundle.find(source.file, reference)
        promised = self._layout.heading("image").lower() == "image" or name.lower().endswith(SUFFIXES)
        if promised or (file and holds_picture(file)):
            return "", (source.image(name, file, record.where),)
        return name, source.attachment(name, file, record.where)
