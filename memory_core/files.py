"""Small files that Threadback writes for itself or for a spreadsheet."""

import csv
import io
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from tempfile import NamedTemporaryFile

import regex

_FORMULA = regex.compile(r"[\s\p{Cf}]*[-+=@－＋＝＠]|[\t\r\n]")

Field = str | int | float | Decimal | None


def write_whole(path: Path, data: bytes) -> None:
    """A reader sees the old content or the new, whenever the writer is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, suffix=".draft", delete=False) as draft:
        draft.write(data)
    Path(draft.name).replace(path)


def spreadsheet(rows: Iterable[Iterable[Field]]) -> bytes:
    """CSV, with the byte order mark without which Excel does not read UTF-8."""
    written = io.StringIO()
    csv.writer(written).writerows(map(_inert, row) for row in rows)
    return written.getvalue().encode("utf-8-sig")


def _inert(field: Field) -> Field:
    """A spreadsheet runs text that begins like a formula, unless an apostrophe comes first."""
    if isinstance(field, Decimal):
        return f"{field:f}"
    return f"'{field}" if isinstance(field, str) and _FORMULA.match(field) else field
