"""How a question names payments that were told in sentences: by who paid, and by any of their words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memory_core.question.crossing_out import Span, Words, phrase
from memory_core.question.figures import values
from memory_core.question.figures.lexicon import Lexicon, values_of
from memory_core.question.figures.parts import Parts
from memory_core.question.figures.pieces import Link, Part
from memory_core.question.figures.values import Values
from memory_core.question.vocabulary import COUNTING, EXTREMES, WORDS, pattern
from memory_core.tables.operations import Condition, column_of
from memory_core.tables.records import DETAILS, PAYEE, PAYER

BY_WORDS = "Matched by words, not by meaning."


def asks_of_payments(parts: Parts) -> bool:
    """Their sentences hold words of every subject, so a question must be for a figure of what was paid."""
    is_of_paying = parts.has("spend", "split") or parts.says(WORDS["of_payments"])
    asks = parts.has("compare", "more", "trend", "change", "list", "each", *COUNTING, *EXTREMES)
    return is_of_paying and (asks or parts.says(WORDS["what_was_paid"])) and not parts.has("wait")


class PaymentsLexicon(Lexicon):
    @property
    def known_values(self) -> Values:
        sentences = column_of(self.table, DETAILS).name
        return {name: own for name, own in values_of(self.table).items() if name != sentences}

    def firm_links(self, words: Words) -> Iterator[tuple[int, Link]]:
        """Where purchases are among the rows, "spending" and "payments" are no names for them."""
        return ((rank, link) for rank, link in super().firm_links(words) if not (link.rows and self.table.joins))

    def about_the_rows(self, words: Words) -> list[Span]:
        return [
            *super().about_the_rows(words),
            *(m.span() for m in phrase(WORDS["handing_over"]).finditer(words.whole)),
        ]

    def settle(self, links: list[Link], parts: Sequence[Part], words: Words) -> list[Link]:
        """In "pay the plumber for the boiler", one payment must have both words."""
        settled: list[Link] = []
        run: list[int] = []
        for link in sorted(links, key=lambda link: link.span):
            settled.append(replace(link, values=(self._meant(link, words),)) if link.values else link)
            if [(one.column, one.operator) for one in settled[-1].values] == [(DETAILS, "contains")]:
                gap = words.between(settled[run[-1]].span, link.span) if run else ""
                run = [*(() if phrase(WORDS["between_choices"]).search(gap) else run), len(settled) - 1]
                both = _having(DETAILS, " ".join(words.written(settled[place].span) for place in run))
                for place in run if len(run) > 1 else ():
                    settled[place] = replace(settled[place], values=(both,))
                self.notes.append(BY_WORDS)
        return settled

    def _meant(self, link: Link, words: Words) -> Condition:
        """A person may have paid in one row, and been paid in another."""
        written = words.written(link.span).removesuffix("'s")
        payer = next((one for one in link.values if one.column == PAYER), None)
        is_paid = words.follows(pattern("$before_an_addressee|$before_a_payee"), link.span)
        if payer and (is_paid or words.tail(WORDS["after_a_payee"], link.span)):
            return _having(PAYEE, written)
        if payer and not words.follows(WORDS["purpose"], link.span):
            return payer
        by_words = _having(DETAILS, written)
        return by_words if payer or self.rows_passing([by_words]) else link.values[0]

    def _leftover(self, words: Words, span: Span, text: str) -> Link | None:
        if payer := values.the_one(text, self.known_values.get(PAYER, {})):
            return Link(span, values=(Condition(column=PAYER, value=payer),))
        by_words = _having(DETAILS, text)
        is_held = not words.are(WORDS["handing_over"], span) and self.rows_passing([by_words])
        return Link(span, values=(by_words,)) if is_held else None


def _having(column: str, words: str) -> Condition:
    return Condition(column=column, operator="contains", value=words)
