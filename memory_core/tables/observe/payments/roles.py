"""Who paid whom, for what and when, from the words around an amount."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import takewhile

from memory_core.language.dates import find_times
from memory_core.language.phrases.english_lexicon import usual_tag
from memory_core.language.phrases.english_tagger import is_common
from memory_core.tables.observe.payments.grammar import DATE
from memory_core.tables.observe.payments.mentions import Clause, Mention
from memory_core.tables.records import DAY, DETAILS, PAYEE, PAYER, PURPOSE, Observation, Value

Span = tuple[int, int]
_OF_SOMETHING_ELSE = {"planning", "asking", "unreal", "present", "owing", "is"}
RECENT = timedelta(days=150)
"""A date with no year that would lie further back is that of something to come, such as a booked flight."""
_PADDING = " ,，;:、(—–-"


def details(written: str, start: int, end: int) -> Observation:
    words = written[start:end]
    start, end = end - len(words.lstrip(_PADDING)), start + len(words.rstrip(_PADDING))
    return Observation(DETAILS, Value("text", written[start:end]), (start, end))


class Roles:
    def __init__(self, mention: Mention, written: str, said: date | None) -> None:
        self._mention, self._written, self._said = mention, written, said
        self._clauses = self._telling()
        start, end = min(self._extent[0], mention.governing.start), self._extent[1]  # A list shares its date.
        times = find_times(mention.text[start:end], said)
        self._times = [(start + time.start, start + time.end, time.period) for time in times]
        self._text = mention.text
        for a, b, _ in self._times:
            self._text = self._text[:a] + DATE * (b - a) + self._text[b:]

    @property
    def has_unknown_payer(self) -> bool:
        """In "they paid $400", it may as well have been paid to the one who says so."""
        return self._find("unknown_payer", [self._mention.governing]) is not None

    def says(self, name: str) -> bool:
        return self._mention.grammar.pattern(f"${name}").search(self._mention.text, *self._extent) is not None

    def observations(self) -> Iterator[Observation]:
        mention, found = self._mention, dict[str, Span]()
        nearest = sorted(self._clauses, key=lambda one: (one != mention.clause, one != mention.governing))
        for role, clauses in ((PAYER, [mention.governing]), (PAYEE, nearest), (PURPOSE, nearest)):
            if (span := self._find(role, clauses, *found.values())) and (role != PAYER or self._is_a_person(span)):
                found[role] = span
        for role, span in found.items():
            yield Observation(role, Value("text", self._written[slice(*span)]), span)
        yield from self._day()
        yield details(self._written, *self._extent)

    @property
    def _extent(self) -> Span:
        return self._clauses[0].start, self._clauses[-1].end

    def _telling(self) -> list[Clause]:
        """Its own clause and those beside it, up to one that has another amount or is about something else."""
        mention, own = self._mention, self._mention.clause
        points_back = mention.grammar.pattern("$pointing_back").search(mention.text, own.start, own.end)
        is_bare = not any(self._found_in(role, own, mention.text) for role in (PAYEE, PURPOSE))

        def belongs(other: Clause) -> bool:
            is_near = other.sentence == own.sentence or is_bare or (points_back and other.start < own.start)
            is_apart = other.has_amount or other.names & _OF_SOMETHING_ELSE
            return bool(is_near and not is_apart) or (other is mention.governing and not other.has_amount)

        before, after = list(takewhile(belongs, mention.before)), list(takewhile(belongs, mention.after))
        if any(other.has_amount for other in mention.after[len(after) :][:1]):
            after = []  # They lead up to the next amount.
        return [*reversed(before), own, *after]

    def _is_a_person(self, span: Span) -> bool:
        """What opens "Reluctantly paid $40" is none, and taking it for one would move the payment to a stranger."""
        words, grammar = self._written[slice(*span)], self._mention.grammar
        if not words.isascii() or grammar.pattern("$kin").search(words):
            return True
        last = words.split()[-1]
        is_listed = usual_tag(last.title()) == "NNP"
        is_a_name = (is_listed or not is_common(last.lower())) if last.istitle() else is_listed and not is_common(last)
        return is_a_name or grammar.pattern(r"$determiner \Z").search(self._text, 0, span[0]) is not None

    def _find(self, role: str, clauses: list[Clause], *taken: Span) -> Span | None:
        spans = (span for clause in clauses for span in self._found_in(role, clause, self._text))
        return next((span for span in spans if all(span[1] <= a or b <= span[0] for a, b in taken)), None)

    def _found_in(self, role: str, clause: Clause, text: str) -> list[Span]:
        words = text[clause.start : clause.end]
        matches = (match for pattern in self._mention.grammar.role(role) for match in pattern.finditer(words))
        return [(clause.start + match.start("it"), clause.start + match.end("it")) for match in matches]

    def _day(self) -> Iterator[Observation]:
        """With none, the row goes by the day of its message. "March rent" and "for Friday" date no payment."""
        others = [one.start() for one in self._mention.grammar.pattern("$not_its_date").finditer(self._text)]
        long_ago = self._mention.grammar.pattern("$long_ago")
        for start, end, period in sorted(self._times, key=lambda time: abs(time[0] - self._mention.amount.start)):
            is_a_day = period.start == period.end
            age = self._said - period.end if self._said else RECENT
            is_past = age.days >= (not is_a_day) and (age <= RECENT or long_ago.search(self._written, start, end))
            if is_past and start not in others and (is_a_day or period.precision != "day") and period.start > date.min:
                doubt = None if is_a_day else f"It was on some day of {period}, and the first was taken."
                value = Value("date", self._written[start:end], day=period.start)
                yield Observation(DAY, value, (start, end), doubt=doubt)
                return
