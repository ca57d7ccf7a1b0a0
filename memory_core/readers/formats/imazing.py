"""iMazing's table of an iPhone's messages. The owner's rows name no sender: their `Type` is Outgoing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from memory_core.readers.files import File
from memory_core.readers.parsing.chat_folders import once
from memory_core.readers.parsing.message_body import OWNER, Body, oldest_first, tally
from memory_core.readers.parsing.times import Times
from memory_core.readers.records import KnownBy, RawMessage, UnreadableFile
from memory_core.readers.sheets.cells import Row, filled
from memory_core.readers.sheets.csv_rows import sniff, sniff_head
from memory_core.readers.sheets.header import Opening
from memory_core.readers.sheets.headings import key
from memory_core.readers.sheets.records import Rows
from memory_core.readers.source import Format, Source, said_at

_HEADER = {"chatsession", "messagedate", "type", "text"}
_READ = {*_HEADER, "sendername", "subject", "attachment", "attachmenttype", "editeddate"}
_SAVED_FILE = re.compile(r"(\d{4}-\d\d-\d\d \d\d \d\d \d\d) - ")


def is_table(opening: Opening) -> bool:
    return _header(opening) is not None


def table_messages(source: Source, opening: Opening, rows: Rows, place: str) -> Iterator[RawMessage]:
    if not (header := _header(opening)):
        raise UnreadableFile("It lacks the columns that iMazing writes. Read it as CSV (--format csv).")
    return oldest_first(_messages(source, header, rows, place))


def _header(opening: Opening) -> Row | None:
    rows = [*opening.titles, *filter(None, [opening.header]), *opening.body[:30]]
    return next((row for row in rows if set(map(key, row[1])) >= _HEADER), None)


def _messages(source: Source, header: Row, rows: Rows, place: str) -> Iterator[RawMessage]:
    names = list(map(key, header[1]))
    # `Reactions` is words here, and a count in other apps.
    others = {
        name: "Tapbacks" if name == "reactions" else heading.strip()
        for name, heading in zip(names, header[1], strict=True)
        if name and name not in _READ
    }

    def records(source: Source) -> Iterator[tuple[int, dict[str, str]]]:
        for line, cells in rows(source):
            if filled(cells[len(names) :]):
                source.skip(f"{place} {line}", f"It has {len(cells)} cells, not {len(names)}. Put its text in quotes.")
            elif line > header[0] and filled(cells) and cells != header[1]:
                yield line, defaultdict(str, zip(names, map(str.strip, cells), strict=False))

    times = Times(source, (row["messagedate"] for _, row in source.survey(records)))
    with tally(source, "the table") as left_out:
        for line, row in records(source):
            body, kind = Body(source, f"{place} {line}", left_out), row["type"].lower()
            if kind == "notification" or not (kind or row["text"]):
                source.notice(body.where, row["text"] or " ".join(filled(list(row.values()))))
                continue
            time, sender = times.parse(row["messagedate"], body.where), row["sendername"] or row["senderid"]
            body.add(row["subject"], row["text"])
            if name := row["attachment"]:
                body.attach(name, _saved(source, name, time))
            yield RawMessage(
                f"imazing:{row['chatsession']}",
                row["chatsession"],
                body.text,
                OWNER if kind == "outgoing" or not (sender or kind == "incoming") else sender or row["chatsession"],
                time,
                images=tuple(body.images),
                line=line,
                identity=(*said_at(time, row["text"]), name),
                fields={heading: row[column] for column, heading in others.items()},
                known_by=KnownBy.NAME,
                edited=times.parse(row["editeddate"], body.where),
            )


def _saved(source: Source, name: str, time: datetime | None) -> File | None:
    """It is saved as `2025-03-04 09 15 00 - Chat - IMG_1.jpg`, and perhaps converted."""

    def index() -> dict[str, list[File]]:
        files = defaultdict(list)
        for file in {*source.bundle.around(source.file), *source.bundle.files}:
            if saved := _SAVED_FILE.match(file.name):
                files[saved[1]].append(file)
        return files

    of_then = once(source, ("imazing", source.file.folder), index).get(f"{time:%Y-%m-%d %H %M %S}", []) if time else []
    alike = [file for file in of_then if file.name.rpartition(".")[0].endswith(f" - {name.rpartition('.')[0]}")]
    best = min(alike, key=lambda file: (not file.name.endswith(name), file.location), default=None)
    return best or source.bundle.find(source.file, name)


def _recognises(head: str) -> bool:
    return bool(re.search(r"chat[ _]?session", head, re.IGNORECASE)) and is_table(sniff_head(head)[1])


def _read(source: Source) -> Iterator[RawMessage]:
    dialect, opening = sniff(source)
    yield from table_messages(source, opening, dialect.rows, "line")


FORMAT = Format("imazing", "iMessage", _recognises, _read, marks_edits=True)
