"""Names and describes a table from what its rows hold."""

from collections import Counter
from collections.abc import Container, Sequence
from itertools import count

import regex

from memory_core.language.wording import counted, day_in_words
from memory_core.tables.table import Column, Row

DESCRIBED_COLUMNS = 8
_NUMBERED = regex.compile(r"(.+?) ?(?:\b(?:number|no|id)|#)")


def unused_name(name: str, taken: Container[str]) -> str:
    if name not in taken:
        return name
    return next(numbered for n in count(2) if (numbered := f"{name} ({n})") not in taken)


def row_kinds(kinds: Sequence[str], columns: Sequence[Column], *, from_images: bool) -> tuple[str, ...]:
    """Words for one row, best first: what its sources call themselves, and what its columns number."""
    tally = Counter(filter(None, kinds))
    # Among several rows, a title that only one has is that row's own, such as its shop.
    ranked = sorted(
        (kind for kind in tally if tally[kind] > 1 or len(kinds) < 3), key=lambda kind: (-tally[kind], kind)
    )
    usual = [kind for kind in ranked if tally[kind] > len(kinds) / 3]
    numbered = [match[1] for column in columns if (match := _NUMBERED.fullmatch(column.name))]
    # Few receipts say that they are one.
    are_receipts = from_images and any(column.name == "total" and column.type == "money" for column in columns)
    return tuple(dict.fromkeys([*usual, *numbered[:1], *ranked[:5]])) or ("receipt",) * are_receipts


def table_name(kinds: Sequence[str], columns: Sequence[Column]) -> str:
    telling = [column.name for column in columns if column.type not in ("date", "time")]
    name = _plural(kinds[0]) if kinds else " and ".join(telling[:2]) or "dates"
    return name[0].upper() + name[1:]


def describe(columns: Sequence[Column], rows: Sequence[Row]) -> str:
    names = [column.name for column in columns[:DESCRIBED_COLUMNS]]
    names += [f"{len(columns) - len(names)} more"] if len(columns) > len(names) else []
    listed = " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
    days = sorted({row.time.date() for row in rows if row.time})
    span = " to ".join(dict.fromkeys(day_in_words(day) for day in days[:1] + days[-1:]))
    return f"{counted(len(rows), 'record')} with {listed}{', from ' * bool(span)}{span}."


def _plural(kind: str) -> str:
    """A title of several words is left as it is."""
    if not regex.fullmatch(r"[a-z]+[^s]", kind) or kind.endswith(("ing", "ed", "th")):
        return kind
    return regex.sub(r"(?<=[^aeiou])y$", "ie", kind) + ("es" if kind.endswith(("x", "ch", "sh")) else "s")
