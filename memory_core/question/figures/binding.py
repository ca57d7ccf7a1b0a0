"""Binds a question's words to one table's rows, columns and values.

A word that fits nothing, and could narrow the rows, stays in `unread`: a filter is never dropped to give a number.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from memory_core.question.crossing_out import Span, Words, phrase
from memory_core.question.figures import leftovers
from memory_core.question.figures.asked import Asked, figure_asked
from memory_core.question.figures.lexicon import GRAMMAR, Lexicon, tally_column
from memory_core.question.figures.pieces import Link, Part, Unclear, head_of
from memory_core.question.figures.values import beside_their_column, in_full
from memory_core.question.vocabulary import COUNTING, CUES, EXTREMES, SIGNS, STATISTICS, WORDS, pattern
from memory_core.tables.spending import records_spending, total_column
from memory_core.tables.table import MEASURES, SENDER, WHEN

_PLACEHOLDERS = {
    **dict.fromkeys(("time", "weekday", "hours"), "TIME"),
    **dict.fromkeys(("words", "subject"), "TOPIC"),
    **{"threshold": "LIMIT", "number": "NUMBER", "top_n": "NUMBER", "kind": "ROWS"},
}


class Binding:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.words = words = Words(lexicon.parts.question)
        self.parts: list[Part] = []
        """Those whose words this table has no better use for."""
        self.links: list[Link] = []
        self.signs: dict[str, Span] = {}
        """Where each first stands."""
        self._take_names()
        self._take_the_rest()
        self._join_neighbours()
        self._prefer_a_measure()
        self._prefer_a_listed_value()
        self.parts = [part for part in self.parts if not self._is_relative(part)]
        self.links = sorted(lexicon.settle(self.links, self.parts, words), key=lambda link: link.span)
        self.parts.sort(key=lambda part: part.span)
        self.signs |= {part.kind: part.span for part in reversed(self.parts) if part.kind in (*SIGNS, "how")}
        self.table = lexicon.table
        self.unread = [words.written(span) for span in words.unread()]

    def of(self, *kinds: str) -> list[Part]:
        return [part for part in self.parts if part.kind in kinds]

    def text_of(self, kind: str) -> str | None:
        return next((part.text for part in self.of(kind)), None)

    @property
    def rows(self) -> list[Span]:
        """Where it names the rows."""
        return [link.span for link in self.links if link.rows]

    @cached_property
    def head(self) -> Link | None:
        return head_of(self.links, self.parts, self.words)

    @property
    def anchors(self) -> int:
        """How firmly the question points at this table."""
        return (
            3 * bool(self.rows)
            + any(column is not SENDER for link in self.links for column in link.columns)
            + any(value.column != SENDER.name for link in self.links for value in link.values)
            + (bool(self.signs.keys() & {"spend", "split"}) and records_spending(self.table))
            + ("total" in self.signs and total_column(self.table) is not None)
        )

    @cached_property
    def asked(self) -> tuple[Asked, float]:
        """The kind of figure, and the chance of that."""
        names = {part.span: _PLACEHOLDERS[part.kind] for part in self.parts if part.kind in _PLACEHOLDERS}
        names |= {link.span: self._placeholder(link) for link in self.links}
        names |= dict.fromkeys(self.words.unread(), "WORD")
        outline = self.words.whole
        for (start, end), name in sorted(names.items(), reverse=True):
            outline = f"{outline[:start]}{name}{' ' * outline[end : end + 1].isupper()}{outline[end:]}"
        return figure_asked(outline)

    def withdraw(self, span: Span) -> None:
        """These words have turned out to be no sign."""
        self.parts = [part for part in self.parts if part.span != span]
        for kind in [kind for kind, at in self.signs.items() if at == span]:
            del self.signs[kind]
            self.signs.update((part.kind, part.span) for part in self.of(kind)[:1])

    def is_asked(self, span: Span) -> bool:
        """As in "which shop", and "which support team"."""
        if not (lead := self.words.lead(pattern("$which_one$one_more_word"), span)):
            return False
        others = [part.span for part in self.parts if part.kind not in ("top_n", "number")]
        others += [link.span for link in self.links if not link.values]
        return not any(lead[0] <= at < span[0] for at, _ in others)

    def link_within(self, span: Span) -> Link | None:
        """What these words name, if they name one thing and nothing else."""
        words = self.words.alone(span)
        words.take(f"{WORDS['determiner']}|{WORDS['beside_a_value']}s?$")
        content = words.unread()
        firm = (link for _, link in sorted(self.lexicon.firm_links(words), key=lambda item: item[0]))
        found = (link for link in (*firm, *self.lexicon.loose_links(words), *self.lexicon.named_measures(words)))
        whole = (link for link in found if all(link.span[0] <= a and b <= link.span[1] for a, b in content))
        return next((replace(link, span=span) for link in whole), None)

    def _take_names(self) -> None:
        """The longest reading of any words wins. Verbs come last, since most are also nouns."""
        lexicon, words = self.lexicon, self.words
        accepted = list(filter(lexicon.accepts, lexicon.parts.found))
        self._take_topics(accepted)
        firm: list[tuple[int, Part | Link]] = [(GRAMMAR, part) for part in accepted if part.kind not in CUES]
        firm += lexicon.firm_links(words)
        self._take(one for _, one in sorted(firm, key=lambda item: (item[1].span[0] - item[1].span[1], item[0])))
        about_rows = lexicon.about_the_rows(words)
        self._take(link for link in lexicon.loose_links(words) if link.span not in about_rows or _is_telling(link))
        for link in list(beside_their_column(lexicon.known_values, words, self.links)):
            taken = [part for part in self.parts if part.span == link.span]  # For a number, or for grammar.
            self.parts = [part for part in self.parts if part not in taken]
            self.links += [link] if taken or words.claim(link.span) else []
        self._take(part for part in accepted if part.kind in CUES)

    def _take_the_rest(self) -> None:
        lexicon, words, links, parts = self.lexicon, self.words, self.links, self.lexicon.parts
        self._pass_over([*parts.filler, *(span for span in parts.harmless if leftovers.is_a_plain_verb(words, span))])
        if not words.unread():
            return
        self._pass_over(leftovers.explaining(words, links, self.parts))
        self._take(lexicon.last_links(words))
        about_rows = (span for span in lexicon.about_the_rows(words) if not leftovers.is_asked_for(words, span, links))
        self._pass_over([*parts.harmless, *about_rows, *leftovers.explaining(words, links, self.parts)])
        # Some lay within a part that has lost its place to a name.
        self._pass_over(match.span() for match in phrase(WORDS["filler"]).finditer(words.left))
        self._pass_over(
            at for at in parts.harmless_before_a_name if leftovers.is_before_a_name(words, at, links, self.parts)
        )
        for start, end in list(leftovers.asides(words, links, self.parts)):
            self.parts = [part for part in self.parts if not start <= part.span[0] < end]
            words.cross_out((start, end))

    def take_from_sources(self) -> None:
        """Words that fit no cell may be in the heading over all the rows, or in what some rows' sources say."""
        words, lexicon, headed = self.words, self.lexicon, []
        for span in words.unread():
            text = words.written(span)
            if phrase(WORDS["never_a_value"]).search(words.whole, *span):
                continue
            if not words.follows(WORDS["before_an_addressee"], span) and lexicon.sources.all_headed(text):
                # "Cups sold" over a column of bare numbers is its heading.
                measure = None if records_spending(self.table) else lexicon.measure("any")
                self.links += [Link(span, (measure,))] if measure else []
                words.cross_out(span)
                headed.append(f"“{text}”")
            elif self.of("negation", "missing", "or"):
                continue
            elif self._holds_for_the_things_named(text):
                words.cross_out(span)
                lexicon.notes.append(f"“{text}” is on the bill of each of these, or was said with it.")
            else:
                with suppress(Unclear):
                    self._take_as_a_note(span)
        lexicon.notes += [f"The screen's heading says {' and '.join(headed)} of every row."] * bool(headed)
        self.links.sort(key=lambda link: link.span)
        self._join_neighbours()
        self.unread = [words.written(span) for span in words.unread()]

    def _holds_for_the_things_named(self, text: str) -> bool:
        """A line of a bill says neither where it was bought nor what for."""
        named = [value for link in self.links for value in link.values]
        lexicon, is_of_things = self.lexicon, records_spending(self.table) and tally_column(self.table)
        return bool(named and is_of_things) and lexicon.sources.all_say(lexicon.rows_passing(named), text)

    def _take_as_a_note(self, span: Span) -> None:
        """ "The parasol order" is a whole order, but what was paid "for the parasol" is one line of it."""
        words, text = self.words, self.words.written(span)
        rows = [at for at in self.rows if not words.follows(WORDS["before_a_verb"], at)]
        named = [at for at in rows if words.joins(span, at) or words.joins(at, span, WORDS["said_of_a_row"])]
        if not named and (total_column(self.table) or not words.follows(WORDS["purpose"], span)):
            return
        is_of_a_party = any(link.values for link in self.links)
        condition, count = self.lexicon.sources.saying(
            text, in_message=bool(named) or is_of_a_party, anywhere=bool(named)
        )
        is_one = any(not words.is_plural(at) for at in named)
        if not condition or (is_one and count > 1) or (condition.column == WHEN and self.of("time")):
            return
        # Two values of one column would be read as alternatives.
        alike = [one for link in self.links for one in link.values if one.column == condition.column]
        if alike not in ([], [condition]):
            return
        words.cross_out(span)
        self.links += [] if alike else [Link(span, values=(condition,))]
        self.lexicon.notes.append(f"“{text}” is taken to mean the rows whose source or message says so.")

    def _placeholder(self, link: Link) -> str:
        if link.rows or not link.columns:
            return "ROWS" if link.rows else "VALUE"
        if link.columns[0].type in MEASURES:
            return "MEASURE"
        is_grouped = self.words.follows(WORDS["each"], link.span)
        return "VALUE" if self.lexicon.is_flag(link.columns[0]) and not is_grouped else "COLUMN"

    def _take(self, found: Iterable[Part | Link]) -> None:
        for one in [one for one in list(found) if self.words.claim(one.span)]:
            if isinstance(one, Link):
                self.links.append(one)
            else:
                self.parts += [one, *([Part(one.span, one.sign)] if one.sign else [])]

    def _take_topics(self, parts: list[Part]) -> None:
        """ "About billing" goes by the column that has such a value, if one does, and "mention billing" never."""
        is_literal = any(part.kind == "mentions" for part in parts)
        for part in parts:
            may_be_a_value = part.kind == "subject" or (part.kind == "quoted" and not is_literal)
            link = self.link_within(part.span) if may_be_a_value else None
            if link and link.values and not link.person:
                self._take([link])
            elif part.kind in ("words", "subject", "quoted"):
                self._take([replace(part, kind="words") if part.kind == "quoted" else part])

    def _pass_over(self, spans: Iterable[Span]) -> None:
        for span in list(spans):
            self.words.claim(span)

    def _join_neighbours(self) -> None:
        """ "CSAT score" names one column once."""
        joined: list[Link] = []
        for link in sorted(self.links, key=lambda link: link.span):
            last = joined[-1] if joined else None
            shared = tuple(column for column in link.columns if last and column in last.columns)
            if (
                last
                and shared
                and self.words.joins(last.span, link.span, "-")
                and not (link.rows or link.values or last.values)
            ):
                joined[-1] = replace(last, span=(last.span[0], link.span[1]), columns=shared)
            else:
                joined.append(link)
        self.links = joined

    def _prefer_a_measure(self) -> None:
        """In "the average refund", a column of amounts is meant sooner than a category that is called Refund."""
        has_measure = any(column.type in MEASURES for link in self.links for column in link.columns)
        if has_measure or self.of("many") or not self.of("total", "much", "highest", "lowest", *STATISTICS):
            return
        for place, link in enumerate(self.links):
            alone = self.words.alone(link.span)
            others = () if link.rows or link.person else self.lexicon.loose_links(alone)
            if measure := next((one for one in others if one.columns and one.columns[0].type in MEASURES), None):
                self.links[place] = replace(measure, span=link.span)
                return

    def _prefer_a_listed_value(self) -> None:
        """In "tagged billing or refund", a category is meant sooner than a column that is called Refund."""
        for place, link in enumerate(self.links):
            listed = (one for one in self.links if self.words.adjoin(one.span, link.span, WORDS["in_one_list"]))
            columns = {
                value.column for one in listed if self.words.between(one.span, link.span) for value in one.values
            }
            if link.columns and not link.values and columns:
                alone = self.words.alone(link.span)
                own = {name: self.lexicon.known_values.get(name, {}) for name in columns}
                self.links[place] = next(in_full(own, alone, with_longer=False), link)

    def _is_relative(self, part: Part) -> bool:
        """The "who" of "couples who stayed" asks for nobody."""
        nouns = (link.span for link in self.links if link.span < part.span)
        is_asked_before = any(one.span < part.span for one in self.of(*COUNTING, *EXTREMES, "list", "fetch"))
        return part.kind == "who" and is_asked_before and any(not self.words.between(noun, part.span) for noun in nouns)


def _is_telling(link: Link) -> bool:
    """Where the rows are claims, "claimed" may still name a column of amounts, though not that of their ids."""
    return bool(link.values) or any(column.kept and column.type != "text" for column in link.columns)
