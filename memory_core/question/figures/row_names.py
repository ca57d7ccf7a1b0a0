"""What the rows of the built-in tables may be called: by the files' own headings and names, or in everyday words."""

from collections.abc import Collection, Iterator
from functools import cached_property

import regex
from sqlmodel import col, select

from memory_core.labels.columns import BuiltInTables
from memory_core.question.crossing_out import Span, Words, phrase, singular, tokens
from memory_core.question.figures.headings import Key, is_form_of, key_of, runs, synonyms
from memory_core.question.figures.lexicon import COMMON_NAME, NAME_OF_ROWS, VALUE
from memory_core.question.figures.pieces import Link
from memory_core.question.vocabulary import HEADINGS, SIGNS, WORDS, pattern
from memory_core.readers.sheets.headings import names_a_channel
from memory_core.store.models import StoredSource
from memory_core.tables.builtin.fields import Field, heading_words

MOST_FILES = 200


class RowNames:
    def __init__(self, built_in: BuiltInTables) -> None:
        self._built_in = built_in
        tabular = select(StoredSource.file, StoredSource.headings).order_by(col(StoredSource.id).desc())
        self._files = [(file, own) for file, own in built_in.session.exec(tabular.limit(MOST_FILES)) if own]

    @cached_property
    def headed(self) -> dict[str, tuple[str, ...]]:
        """The files' headings for the speaker and, where it is a mere category such as "Channel", the conversation."""
        found = {
            "speaker": self._headings("speaker"),
            "conversation": self._headings("conversation") if self.is_flat else (),
        }
        return {name: own for name, own in found.items() if own and own != (name,)}

    @property
    def has_columns(self) -> bool:
        """Whether a spreadsheet's own columns were kept. A chat app's reactions do not make its messages records."""
        return bool(self._built_in.fields and self._files)

    @cached_property
    def is_flat(self) -> bool:
        """Whether each row stands alone, as in a list of reviews, whatever it is called."""
        if not self.has_columns:
            return False
        named = self._headings("conversation")
        return all(map(names_a_channel, named)) and (bool(named) or not self._built_in.are_tickets)

    @cached_property
    def _file_words(self) -> list[str]:
        """The words of their names, which hold for every row. Of several files, one may be "refunds.csv"."""
        names = [heading_words(file.rpartition(".")[0]).split() for file, _ in self._files if self._built_in.fields]
        return [word for word in names[0] if all(word in other for other in names)] if names else []

    @property
    def is_a_desk(self) -> bool:
        return self._built_in.is_a_desk

    def belong_to_conversations(self, columns: Collection[str]) -> bool:
        """Whether the file is one of tickets, and those of these columns that are its own say what a ticket is."""
        own = (field.column for field in self._built_in.fields if field.column.name in columns)
        return self.has_columns and bool(self._headings("conversation")) and all(one.of_conversation for one in own)

    def is_a_guess(self, words: Words, span: Span) -> bool:
        """ "Contacts" may be the conversations or the messages, unless the file calls one of them so."""
        is_own = key_of(words.whole[span[0] : span[1]]) in self._own
        return bool(self._headings("conversation")) and words.are(WORDS["matter"], span) and not is_own

    def is_what_is_dated(self, words: Words, span: Span) -> bool:
        """Under "Contact date", each message is a contact."""
        headings = (*self._headings("time"), *self._headings("date"))
        return any(singular(words.whole[span[0] : span[1]]) in heading_words(one).split() for one in headings)

    def hold_for_all(self, words: Words) -> list[Span]:
        """Where the rows are bookings, "booked" narrows nothing. Nor does a word of the file's name."""
        names = [*(key[0] for key in self._own if len(key) == 1), *self._file_words]
        nouns = [token for name in names for token in tokens(name)] if self.has_columns else []
        return [token.span for token in words.tokens if any(is_form_of(token, noun) for noun in nouns)]

    def links(self, words: Words) -> Iterator[tuple[int, Link]]:
        said, chats = runs(words), "message" if self.is_flat else "conversation"
        for key, noun in self._own.items():
            yield from ((NAME_OF_ROWS, Link(span, rows=noun)) for same in synonyms(key) for span in said.get(same, ()))
        names = {WORDS["message"]: "message", WORDS["conversation"]: chats}
        if self.has_columns:
            names |= {SIGNS["rows"]: "message", WORDS["record"]: "message", WORDS["matter"]: chats}
        else:
            names[WORDS["channel"]] = "conversation"
        if words.says(WORDS["ticket"]) and (self.has_columns or self._built_in.is_a_desk):
            names[WORDS["ticket"]] = chats
        for name, noun in names.items():
            rank = VALUE if name in (WORDS["message"], SIGNS["rows"]) else COMMON_NAME
            spans = [match.span() for match in phrase(name).finditer(words.whole)]
            is_ours = name in (WORDS["message"], WORDS["conversation"], WORDS["ticket"])
            if self.is_flat and name == WORDS["conversation"]:  # Beside "thread_ts", a message is no thread.
                spans = [span for span in spans if all(map(self._is_an_id, self._headed_with(words, span)))]
            yield from (
                (rank, Link(span, rows=noun)) for span in spans if is_ours or not self._is_a_column(words, span)
            )

    def _is_a_column(self, words: Words, span: Span) -> bool:
        """Where there is an "Issue type", "by issue" and "top issues" mean that, and "how many issues" does not."""
        named = self._headed_with(words, span)
        if any(one.names_things and not self._is_an_id(one) for one in named):
            return True  # Several rows have one "Job No".
        is_a_heading = any(one.column.type == "category" for one in named)
        return is_a_heading and words.follows(WORDS["before_a_column"], span)

    def _headed_with(self, words: Words, span: Span) -> list[Field]:
        word = singular(words.whole[span[0] : span[1]])
        return [one for one in self._built_in.fields if word in heading_words(one.column.name).split()]

    def _headings(self, role: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(own[role] for _, own in self._files if role in own))

    @cached_property
    def _own(self) -> dict[Key, str]:
        """ "Booking ref" names the conversations, and "review_text" the messages."""
        chats = "message" if self.is_flat else "conversation"
        fields = self._built_in.fields
        ids = [one.column.name for one in fields if one.column.type == "text" and self._is_an_id(one)]
        # A file's name only says what its rows are in the plural: "parcels.csv", but not "courier export.csv".
        plurals = [word for word in self._file_words if singular(word) != word]
        named = [(word, chats) for word in plurals]
        named += [(heading, "message") for heading in (*ids, *self._headings("id"), *self._headings("text"))]
        dated = (heading_words(heading).split() for heading in self._headings("time") if self.is_flat)
        named += [(first, "message") for first, *rest in dated if rest and not first.endswith("ed")]  # "Visit date"
        named += [(heading, chats) for heading in self._headings("conversation") if not self.is_flat]
        found = {}
        for heading, noun in named:
            nouns = [word for word in heading_words(heading).split() if not regex.fullmatch(HEADINGS["no_noun"], word)]
            if nouns and not phrase(pattern("$customer|$agent|$speaker")).fullmatch(nouns[-1]):
                is_message = phrase(HEADINGS["message"]).fullmatch(nouns[-1])
                found[key_of(nouns[-1])] = "message" if is_message else noun
        return found

    def _is_an_id(self, field: Field) -> bool:
        is_unique = len(field.coded.values) == len(field.coded.codes) == len(self._built_in.turns)
        return is_unique and field.names_things
