"""Small files that Threadback writes for itself or for a spreadsheet."""

import csv
import io
import os
import uuid
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path

import regex

LONGEST_CELL = 32_760
_FORMULA = regex.compile(r"[\s\p{Cf}]*[-+=@－＋＝＠]|[\t\r\n]")

Field = str | int | float | Decimal | None


def write_whole(path: Path, data: bytes, *, drafts: Path | None = None) -> None:
    """A reader sees the old content or the new, even after a kill or a power cut.

    A kill can leave a `.draft` file, beside `path` or in the folder `drafts`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not tempfile's, which only its owner could read: a team's workers share the folder.
    draft = (drafts or path.parent) / f"{uuid.uuid4().hex}.draft"
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def spreadsheet(rows: Iterable[Iterable[Field]]) -> bytes:
    """CSV, with the byte order mark without which Excel does not read UTF-8."""
    written = io.StringIO()
    csv.writer(written).writerows(map(_inert, _fitted(row)) for row in rows)
    return written.getvalue().encode("utf-8-sig")


def _fitted(row: Iterable[Field]) -> list[Field]:
    """Excel would spill what a cell cannot hold into the next row. It goes on in further cells, after the last."""
    fields, overflow = list(row), []
    for place, field in enumerate(fields):
        if isinstance(field, str) and len(field.encode("utf-16-le")) > 2 * LONGEST_CELL:
            size = LONGEST_CELL // 2  # Excel counts an emoji twice.
            fields[place], *rest = (field[start : start + size] for start in range(0, len(field), size))
            overflow += rest
    return [*fields, *overflow]


def _inert(field: Field) -> Field:
    """A spreadsheet runs text that begins like a formula, unless an apostrophe comes first."""
    if isinstance(field, Decimal):
        return f"{field:f}"
    return f"'{field}" if isinstance(field, str) and _FORMULA.match(field) else field
