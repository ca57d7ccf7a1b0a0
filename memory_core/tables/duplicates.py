"""Finds the sightings that show one and the same record.

Equal values alone prove nothing, since people buy the same coffee twice. There must also be a sign that only one
record could give: its reference number, its own moment, or its place in a run of equal rows.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from datetime import timedelta
from itertools import product

import regex

from memory_core.tables.records import Value
from memory_core.tables.sightings import Sighting, gist
from memory_core.tables.synonyms import meaning

ONE_SITTING = timedelta(minutes=30)
"""Undated lists that are sent further apart may be alike by habit."""
ALIGNED = 2 / 3
"""The share of rows that must be equal where two lists overlap. OCR and the screen's edge spoil some."""
COMPARED = 20
"""How many earlier sightings with the same sign each one is compared with."""

# The number of a customer, a product or a hive recurs in many records, so only those of documents count.
_REFERENCE = regex.compile(
    r"(order|invoice|receipt|bill|booking|reservation|confirmation|transaction|ticket|tracking|parcel|shipment|"
    r"document|reference)(number|code|reference)?|.*(单号|單號|流水号)|(伝票|予約|領収書|請求書)番号"
)
Pair = tuple[Sighting, Sighting]
Page = list[Sighting]


def group_sightings(sightings: list[Sighting]) -> list[list[Sighting]]:
    """One group for each record, in the order given. No group has two sightings of one text or image."""
    pages: dict[str, Page] = defaultdict(list)
    for sighting in sightings:
        pages[sighting.source].append(sighting)
    groups = {sighting: [sighting] for sighting in sightings}
    for one, other in (*_marked_alike(sightings, pages), *_overlapping(pages)):
        if all(a.source != b.source and _agree(a, b) for a, b in product(groups[one], groups[other])):
            joined = sorted(groups[one] + groups[other], key=lambda sighting: sighting.place)
            groups.update(dict.fromkeys(joined, joined))
    return [group for sighting, group in groups.items() if group[0] is sighting]


def _references(sighting: Sighting) -> dict[str, str]:
    return {
        attribute: gist(value)
        for attribute, value in sighting.values.items()
        if value.type in ("text", "number")
        and _REFERENCE.fullmatch(meaning(attribute))
        and sum(map(str.isdigit, value.written)) >= 3
    }


def _same(one: Value, other: Value) -> bool:
    details = (one.unit, other.unit), (one.clock, other.clock)
    return gist(one) == gist(other) and all(a is None or b is None or a == b for a, b in details)


def _agree(one: Sighting, other: Sighting) -> bool:
    """Under one reference number the wording may move on, as a status does. Figures and dates may not."""
    referenced = _references(one).items() & _references(other).items()
    return all(
        _same(value, other.values[attribute]) or (referenced and value.type == "text" and not _is_item(attribute))
        for attribute, value in one.values.items()
        if attribute in other.values
    )


def _is_item(attribute: str) -> bool:
    return meaning(attribute) in ("item", "product") or bool(_REFERENCE.fullmatch(meaning(attribute)))


def _signs(sighting: Sighting, page: Page) -> Iterator[Hashable]:
    values = sighting.values.values()
    days, clocks = {v.day for v in values if v.day}, {v.clock for v in values if v.clock}
    figures = {(attribute, gist(v)) for attribute, v in sighting.values.items() if v.number is not None}
    money = sorted(figure for figure in figures if sighting.values[figure[0]].type == "money")
    for reference in _references(sighting).items():
        # The lines of an order may repeat its number, and are then told from it by their fields.
        shared = any(other is not sighting and reference in _references(other).items() for other in page)
        yield reference, frozenset(sighting.values) if shared else None
    if days and clocks:
        yield from ((min(days), min(clocks), figure) for figure in sorted(figures))
    if days and figures and not money and sighting.image_hash:
        yield min(days), frozenset(figures)  # A day's readings, on screen twice.
    if len(page) == 1:
        yield from ((sighting.first.fingerprint, figure) for figure in money)  # A caption that repeats its image.


def _marked_alike(sightings: list[Sighting], pages: dict[str, Page]) -> Iterator[Pair]:
    earlier: dict[Hashable, list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        for sign in _signs(sighting, pages[sighting.source]):
            yield from ((other, sighting) for other in earlier[sign][-COMPARED:])
            earlier[sign].append(sighting)


def _content(sighting: Sighting) -> Hashable:
    return frozenset((attribute, gist(value)) for attribute, value in sighting.values.items())


def _overlapping(pages: dict[str, Page]) -> Iterator[Pair]:
    """The rows that two screenshots of one list have in common."""
    earlier: dict[Hashable, list[tuple[str, int]]] = defaultdict(list)
    for source, page in pages.items():
        if not page[0].image_hash:
            continue
        shifts: dict[str, dict[int, list[Pair]]] = defaultdict(lambda: defaultdict(list))
        for index, row in enumerate(page):
            for other, other_index in earlier[_content(row)][-COMPARED:]:
                shifts[other][other_index - index].append((pages[other][other_index], row))
        for other, by_shift in shifts.items():
            runs = (pairs for pairs in by_shift.values() if _is_overlap(pages[other], page, pairs))
            yield from max(runs, key=len, default=[])
        for index, row in enumerate(page):
            earlier[_content(row)].append((source, index))


def _is_overlap(one: Page, other: Page, pairs: list[Pair]) -> bool:
    """Whether these equal rows are the same rows, and not a coincidence or a habit."""
    first, second = pairs[-1]
    if first.digits == second.digits and any(value.day for row in one for value in row.values.values()):
        return True  # A copy, such as one that a messenger compressed.
    references = [{item for row in page for item in _references(row).items()} for page in (one, other)]
    if references[0] & references[1]:
        return True
    bills = [_bill_signs(page) for page in (one, other)]
    if bills[0] is not None and bills[1] is not None:
        return bool(bills[0] & bills[1])
    rows = [[row for row in page if _alike(row, first)] for page in (one, other)]
    if all(references) or min(map(len, rows)) == 1:
        return False
    above = rows[0].index(first), rows[1].index(second)
    stretch = min(above) + min(len(rows[0]) - above[0], len(rows[1]) - above[1])
    dated = any(value.day for value in first.values.values())
    return (dated or abs(first.first.sent - second.first.sent) <= ONE_SITTING) and len(pairs) >= ALIGNED * stretch


def _bill_signs(page: Page) -> set[Hashable] | None:
    """Two bills may list the same things, so their lines are the same only if the bills are. None for other pages."""
    totals = [row for row in page if "total" in map(meaning, row.values)]
    return set(_signs(totals[0], page)) if len(totals) == 1 else None


def _alike(one: Sighting, other: Sighting) -> bool:
    return 2 * len(one.values.keys() & other.values.keys()) > len(one.values.keys() | other.values.keys())
