"""The ways in which a question may name a table, its columns and its values."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

import regex
from sqlmodel import Session

from memory_core.language.terms import index_terms, query_terms
from memory_core.question.crossing_out import Span, Token, Words, folded, phrase
from memory_core.question.figures import headings, values
from memory_core.question.figures.headings import Key, has_quality, key_of, runs, synonyms
from memory_core.question.figures.parts import Parts
from memory_core.question.figures.pieces import Link, Part, Threshold, Unclear
from memory_core.question.figures.sources import MONTHS, Sources, month_column
from memory_core.question.figures.values import LONGEST_VALUE, Values, by_every_name
from memory_core.question.vocabulary import COUNTING, EXTREMES, HEADINGS, SIGNS, WORDS, pattern
from memory_core.tables.operations import Condition, Result, filter_rows
from memory_core.tables.people import main_name
from memory_core.tables.rows import Rows, rows_of
from memory_core.tables.spending import SPENT, payer_column, price_column, records_spending, records_whole_purchases
from memory_core.tables.table import MEASURES, SENDER, Column, Table
from memory_core.tables.values.quantities import SECONDS_IN, UNITS
from memory_core.tables.views import days_of, texts_of, view

# Of two readings of the same words, the one of lower rank is taken.
NAME_OF_ROWS, OWN_NAME, VALUE, GRAMMAR, COMMON_NAME, PERSON = range(6)
_CORE_SIGNS = "|".join(SIGNS[sign] for sign in ("total", "mean", "many", "when", "who", "rows", "most"))
_ONLY_FOR_MESSAGES = ("words", "subject", "about", "knows", "kind", "saying", "timeline", "hours")


class Lexicon:
    """An induced table as one question may speak of it: by its own labels and cells."""

    def __init__(self, table: Table, parts: Parts, session: Session | None = None) -> None:
        self.table = table
        self.sources = Sources(table, session)
        self.parts = parts
        self.notices: list[str] = []
        self.notes: list[str] = []
        """What was taken from the sources, which the answer must say."""
        self._computes = parts.has("compare", "more", *COUNTING, *EXTREMES)

    @property
    def columns(self) -> Sequence[Column]:
        """Those that are named by their headings."""
        return [column for column in self.table.columns if column.name != SPENT]

    @property
    def known_values(self) -> Values:
        return values_of(self.table)

    @property
    def rows(self) -> Rows:
        return rows_of(self.table)

    @property
    def days(self) -> Sequence[date]:
        return days_of(self.table)

    @property
    def doer(self) -> Column | None:
        """The column that answers "who". Whoever sent a row may have paid for it, but need not have scored it."""
        is_sender = records_spending(self.table) or self.parts.has("sending")
        return payer_column(self.table) or (SENDER if is_sender else None)

    def is_flag(self, column: Column) -> bool:
        return headings.is_flag(self.known_values.get(column.name, ()))

    def has_several(self, column: Column) -> bool:
        """Whether one row can have two of its values, as with tags."""
        return self.rows.source.coded(column.name).has_several

    def is_unique(self, name: str) -> bool:
        return all(count == 1 for _, count in self.rows.counts(name)[:1])

    def rows_passing(self, conditions: Sequence[Condition]) -> Rows:
        return filter_rows(Result(self.table, self.rows), conditions).rows

    def search(self, topic: str) -> Condition:
        raise Unclear(f"“{self.table.name}” cannot be searched for “{topic}”.")

    def accepts(self, part: Part) -> bool:
        """Only a question for arithmetic is about the rows when it speaks of who sent them or what they mention."""
        if isinstance(part, Threshold) and part.unit and not part.is_money:
            return any(headings.fits_unit(column, part.unit) for column in self.table.columns)
        if part.kind in ("who", "sending", "mentions"):
            return self._computes
        if part.kind == "number" and part.span in self.parts.harmless:  # "What did one mug cost?"
            return False
        return part.kind not in _ONLY_FOR_MESSAGES

    def measure(self, quality: str) -> Column | None:
        """The one column that an adjective or a word such as "money" can be about."""
        measures = [column for column in self.columns if column.type in MEASURES]
        apt = [column for column in measures if has_quality(column, quality)]
        if quality == "price" and not self.table.is_built_in:
            return price_column(self.table)
        words = Words(self.parts.question)
        named = {column for _, own in headings.named_in_part(apt, words, words.tokens, self.is_flag) for column in own}
        plain = [column for column in apt if quality == "price" and headings.says(column, "worth")]
        return next((next(iter(some)) for some in (named, apt, plain) if len(some) == 1), None)

    # Linking, in three rounds. Each has the words that the one before has left.

    def firm_links(self, words: Words) -> Iterator[tuple[int, Link]]:
        """Names and values in full, with their ranks. They may overlap each other and the grammar."""
        said = runs(words)
        for key, column, is_rows in _names_in(self.table):
            for span in said.get(key, ()):
                yield self._rank(words, span), Link(span, (column,) if column else (), rows="row" if is_rows else None)
        yield from ((VALUE, link) for link in values.in_full(self.known_values, words, with_longer=True))
        for name, who in (("each_person", self.doer), ("sender", SENDER)):
            yield from ((COMMON_NAME, Link(m.span(), (who,))) for m in phrase(WORDS[name]).finditer(words.whole) if who)

    def loose_links(self, words: Words) -> Iterator[Link]:
        """In other forms, in part, or by other words. The likeliest come first."""
        free = [one for one in words.tokens if words.is_left(one.span) and one.span not in self.parts.plain_words]
        yield from self._loose(words, free) if free else ()
        for token in free:
            if negated := regex.fullmatch(rf"{WORDS['negating_prefix']}(\w{{3,}})", token.text):
                root = Words(" " * (token.span[0] + negated.start(1)) + negated[1])
                links = (*values.in_full(self.known_values, root, with_longer=False), *self._loose(root, root.tokens))
                yield from (replace(link, span=token.span, is_negated=True) for link in links)

    def last_links(self, words: Words) -> Iterator[Link]:
        """For words that would otherwise stop the answer."""
        for span in words.unread():
            text = words.left[span[0] : span[1]].removesuffix("'s")
            own = [(token.span, token.text) for token in words.tokens if span[0] <= token.span[0] < span[1]]
            for at, piece in dict([(span, text), *own * text.isascii()]).items():
                is_telling = len(query_terms(f"{piece} zz")) > 1 and len(piece.encode()) > 1 and not piece.isdecimal()
                if (
                    is_telling
                    and not phrase(WORDS["never_a_value"]).search(piece)
                    and (link := self._leftover(words, at, piece))
                ):
                    yield link
        yield from self.named_measures(words)

    def named_measures(self, words: Words) -> Iterator[Link]:
        """Whatever their headings, "kilos" are the columns in kg, and "ratings" those that hold scores."""
        for token in (token for token in words.tokens if words.is_left(token.span)):
            qualities = [one for one in ("score", "weight") if regex.fullmatch(HEADINGS[one], token.key)]
            units = {UNITS.get(token.text)} - {None, *SECONDS_IN}
            measures = (column for column in self.columns if column.type in MEASURES)
            if own := [c for c in measures if units & {*c.units} or any(has_quality(c, one) for one in qualities)]:
                yield Link(token.span, tuple(own))

    def about_the_rows(self, words: Words) -> list[Span]:
        """Where the rows are bookings, "booked" narrows nothing. Nor does "bought", where they are purchases."""
        bought = phrase(WORDS["buying"]).finditer(words.whole) if records_spending(self.table) else ()
        return [match.span() for match in bought]

    def settle(self, links: list[Link], parts: Sequence[Part], words: Words) -> list[Link]:
        """Chooses among the tables that the links may be about."""
        return links

    def complete(self, conditions: list[Condition], groups: Sequence[str], measure: str | None) -> list[Condition]:
        """With what goes without saying."""
        return conditions

    def _rank(self, words: Words, span: Span) -> int:
        """A column may well be called "volume" or "share", and is then what the word means. "Total" asks for one."""
        return COMMON_NAME if words.are(_CORE_SIGNS, span) else OWN_NAME

    def _loose(self, words: Words, free: Sequence[Token]) -> list[Link]:
        parts = self.parts
        ordinary = (*parts.harmless, *parts.harmless_before_a_name, *parts.plain_words)
        links = [
            *values.in_another_form(self.known_values, free),
            *(Link(span, own) for span, own in headings.named_in_part(self.columns, words, free, self.is_flag)),
            *values.by_a_synonym(self.known_values, words),
        ]
        for span, columns in headings.named_otherwise(self.columns, words):
            if span not in ordinary or words.follows(pattern("$each|$which"), span):  # Not in "Did I place it?"
                links.append(Link(span, columns))
        return sorted(links, key=lambda link: -words.whole.count(" ", *link.span))

    def _leftover(self, words: Words, span: Span, text: str) -> Link | None:
        """Words that are part of some values, or nearly a value or a heading, or the name of somebody who sent rows."""
        if link := values.in_part(self._values_in_part(), span, text):
            return link
        names = {" ".join(key): column for column in self.columns for key in headings.full_names(column)}
        if close := values.nearest(text, names):
            return Link(span, (names[close],))
        sender = self._person(words, span, text)
        return Link(span, values=(sender,)) if sender else None

    def _values_in_part(self) -> Values:
        return self.known_values

    def _person(self, words: Words, span: Span, text: str) -> Condition | None:
        may_be_sender = self.doer is SENDER and self._computes and not self.parts.has("asker", "askers")
        sender = values.the_one(text, _senders(self.table)) if may_be_sender else None
        return Condition(column=SENDER.name, value=sender) if sender else None


@view
def _names_in(table: Table) -> list[tuple[Key, Column | None, bool]]:
    """With whether each names the rows. Of equal names a column's own wins, then the rows', then another for it."""
    rows = row_names(table)
    own = [
        (key, column) for column in table.columns if column.name != SPENT for key in sorted(headings.full_names(column))
    ]
    same = [(other, column) for key, column in own for other in synonyms(key)]
    named: dict[Key, Column | None] = {}
    for key, column in [*own, *(one for one in same if one[1].type in MEASURES), *((key, None) for key in rows), *same]:
        named.setdefault(key, column if column and (key not in rows or column.type in MEASURES) else None)
    return [(key, column, key in rows) for key, column in named.items()]


def row_names(table: Table) -> set[Key]:
    """What one row may be called. A row of "Bike rides" is also a ride."""
    names = [table.name, *table.kinds]
    heads = [name.split()[-1] for name in names if name.split() and name.split()[-1].isalpha()]
    return {key for name in (*names, *heads) for key in synonyms(key_of(name))}


@view
def values_of(table: Table) -> Values:
    texts = {c.name: set(texts_of(table, c.name)) for c in table.columns if c.type in ("category", "text")}
    short = {name: sorted(text for text in texts[name] if len(text) <= LONGEST_VALUE) for name in texts}
    values = {name: by_every_name(short[name], table.main_names) for name in short}
    if name := month_column(table):
        values[name] |= {MONTHS[folded(value)]: value for value in values[name].values()}
    return values


@view
def _senders(table: Table) -> dict[str, str]:
    people = {main_name(sender, table.main_names) for sender in {row.sender for row in table.rows} if sender}
    return by_every_name(people, table.main_names)


def tally_column(table: Table) -> str | None:
    """The one that says how many of its thing a row stands for, when the rows are things and not events."""
    lists_things = any(key_of(column.name) in row_names(table) for column in table.columns)
    tallies = {same for name in ("value", *["count", "quantity"] * lists_things) for same in synonyms((name,))}
    return next((c.name for c in table.columns if c.type == "number" and tallies & headings.full_names(c)), None)


def overlap(question: str, table: Table) -> float:
    """From 0 to 1, how much of a question is in a table's own words. A value alone counts half: chats hold them too."""
    words, asked = Words(question), set(query_terms(question))
    said = runs(words)
    spans = [span for key, c, _ in _names_in(table) if not c or c.type != "date" for span in said.get(key, ())]
    undated = [column for column in table.columns if column.type != "date"]
    spans += [span for span, _ in headings.named_in_part(undated, words, words.tokens, lambda _: False)]
    named = {term for span in spans for term in query_terms(words.written(span))}
    spending = records_spending(table) + records_whole_purchases(table) if words.says(SIGNS["spend"]) else 0
    computing = any(words.says(SIGNS[sign]) for sign in ("much", "many", "times", "total", "mean"))
    values = len((asked & _terms_in_values(table)) - named) if named or spending or computing else 0
    return min((len(named) + spending + values / 2) / max(len(asked), 1), 1)


@view
def _terms_in_values(table: Table) -> set[str]:
    return {term for values in values_of(table).values() for value in values for term in index_terms(value)}
