"""Sorts records into tables by the attributes that they hold together.

As in AdaMM, a schema is a maximal set of attributes with enough support and all-confidence, extended by whatever
nearly all of its records also hold. Listing every frequent set takes time exponential in a record's width, so one set
is grown greedily from each attribute instead.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

# The paper publishes no values. Only FIT matters much: set lower, it mixes records of different kinds.
SUPPORT = 2
"""How many records must hold a schema."""
ALL_CONFIDENCE = 0.6
"""A set's support, over that of its commonest attribute."""
EXTENSION = 0.8
"""The share of a schema's records that must hold a further attribute for it to join the schema."""
FIT = 0.5
"""A record joins a table when it holds more than this share of the schema, or the table knows more of its own."""
STABLE_SHARE, STABLE_ROWS = 0.1, 5
"""An attribute is typical of a table once this share of its rows, or this many, have it."""


class Shape(NamedTuple):
    """All that induction sees of a record. Dates and times are left out, since records of every kind have them."""

    attributes: frozenset[str]
    kind: str


@dataclass(frozen=True, eq=False)
class _Schema:
    core: frozenset[str]
    support: int
    known: frozenset[str]
    """The stable attributes of the records that hold most of the core."""
    kinds: frozenset[str]

    def fit(self, shape: Shape, count: int) -> float:
        """Zero if `count` records of this shape do not belong here, and higher the better they do."""
        held = len(shape.attributes & self.core) / len(self.core)
        covered = len(shape.attributes & self.known) / len(shape.attributes)
        alike = shape.kind in self.kinds
        if len(self.core) == 1 and not alike:
            held = min(held, covered)
        # A long run of bare weights is a series of its own, and not the remains of a few records of parcels.
        outnumbers = len(shape.attributes) == 1 < len(self.core) and count > self.support
        fits = (alike and max(held, covered) >= FIT) or (max(held, covered) > FIT and not outnumbers)
        return held + covered + alike if fits else 0


def is_stable(count: int, rows: int) -> bool:
    return count >= min(STABLE_SHARE * rows, STABLE_ROWS)


def sort_into_tables(counts: Mapping[Shape, int]) -> list[set[Shape]]:
    """The shapes of each table. Those in none are too unlike any other, so far."""
    schemas: dict[str, list[_Schema]] = defaultdict(list)
    waiting = {shape: count for shape, count in counts.items() if shape.attributes}

    def is_free(shape: Shape) -> bool:
        return not any(_homes(schemas, shape, counts[shape]))

    def add_schemas(among: Mapping[Shape, int]) -> None:
        for schema in _new_schemas(among, is_free):
            for attribute in schema.known:
                schemas[attribute].append(schema)

    # Each round sees only what earlier ones left, so a rare kind is not drowned by a common one with the same words.
    while True:
        before = len(waiting)
        add_schemas(waiting)
        waiting = {shape: count for shape, count in waiting.items() if is_free(shape)}
        if len(waiting) == before:
            break
    # Records with the same labels are a table, however many odd ones use some of those labels too.
    for shape in sorted(waiting, key=lambda shape: (-waiting[shape], sorted(shape.attributes), shape.kind)):
        if waiting[shape] >= SUPPORT:
            add_schemas({shape: waiting[shape]})
    tables: dict[_Schema, set[Shape]] = defaultdict(set)
    for shape, count in counts.items():
        if homes := set(_homes(schemas, shape, count)):
            tables[max(homes, key=lambda s: (s.fit(shape, count), s.support, sorted(s.core)))].add(shape)
    return [shapes for shapes in tables.values() if sum(counts[shape] for shape in shapes) >= SUPPORT]


def _homes(schemas: Mapping[str, list[_Schema]], shape: Shape, count: int) -> Iterator[_Schema]:
    near = set().union(*(schemas.get(attribute, ()) for attribute in shape.attributes))
    return (schema for schema in near if schema.fit(shape, count))


def _new_schemas(counts: Mapping[Shape, int], is_free: Callable[[Shape], bool]) -> Iterator[_Schema]:
    """Those whose records mostly have no table yet: the best supported first, and single attributes last."""
    holding: dict[str, list[Shape]] = defaultdict(list)
    for shape in counts:
        for attribute in shape.attributes:
            holding[attribute].append(shape)
    support = _supports(counts, counts)
    found: dict[frozenset[str], list[Shape]] = {}
    cores_with: dict[str, set[frozenset[str]]] = defaultdict(set)
    for seed in sorted(support):
        if support[seed] >= SUPPORT and not any(found[core] == holding[seed] for core in cores_with[seed]):
            core, holders = _grow(seed, holding[seed], counts, support)
            found[core] = holders
            for attribute in core:
                cores_with[attribute].add(core)
    for core, holders in found.items():
        if len(core) == 1:
            # One label in common is too little, unless there is no other or the records say that they are alike.
            kinds = _kinds(holders, counts)
            found[core] = [shape for shape in holders if len(shape.attributes) == 1 or shape.kind in kinds]
    sizes = {core: sum(counts[shape] for shape in holders) for core, holders in found.items()}
    for core in sorted(found, key=lambda core: (len(core) == 1, -sizes[core], -len(core), sorted(core))):
        holders = found[core]
        if sum(counts[shape] for shape in holders if is_free(shape)) >= max(SUPPORT, sizes[core] // 2 + 1):
            shared = Counter(shape for attribute in core for shape in holding[attribute])
            members = [shape for shape in shared if shared[shape] > FIT * len(core)] if len(core) > 1 else holders
            size, held = sum(counts[shape] for shape in members), _supports(members, counts)
            known = {name for name, count in held.items() if support[name] >= SUPPORT and is_stable(count, size)}
            yield _Schema(core, sizes[core], core | known, _kinds(holders, counts))


def _kinds(shapes: list[Shape], counts: Mapping[Shape, int]) -> frozenset[str]:
    tally = Counter(shape.kind for shape in shapes if shape.kind for _ in range(counts[shape]))
    return frozenset(kind for kind, count in tally.items() if count >= SUPPORT)


def _grow(
    seed: str, holders: list[Shape], counts: Mapping[Shape, int], support: Mapping[str, int]
) -> tuple[frozenset[str], list[Shape]]:
    """Adds the attribute that keeps most support, until all-confidence allows no more. Then extends the set."""
    core, commonest = {seed}, support[seed]
    while True:
        together = _supports(holders, counts)
        core |= {name for name, count in together.items() if count == together[seed] and support[name] <= commonest}
        options = [
            (count, name)
            for name, count in together.items()
            if name not in core and count >= max(SUPPORT, ALL_CONFIDENCE * max(commonest, support[name]))
        ]
        if not options:
            return frozenset(name for name, count in together.items() if count >= EXTENSION * together[seed]), holders
        _, name = max(options)
        core.add(name)
        commonest = max(commonest, support[name])
        holders = [shape for shape in holders if name in shape.attributes]


def _supports(shapes: Collection[Shape], counts: Mapping[Shape, int]) -> Counter[str]:
    support: Counter[str] = Counter()
    for shape in shapes:
        for attribute in shape.attributes:
            support[attribute] += counts[shape]
    return support
