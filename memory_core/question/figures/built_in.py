"""How a question names the columns, values and people of the tables of all messages and all conversations."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property

import regex

from memory_core.labels.columns import TABLE_OF, BuiltInTables
from memory_core.labels.scans import NONE, label_counts
from memory_core.language.phrases.english_lexicon import base_forms
from memory_core.language.terms import query_terms
from memory_core.question.crossing_out import Span, Words, name_pattern, phrase, plain
from memory_core.question.figures import headings, values
from memory_core.question.figures.lexicon import COMMON_NAME, OWN_NAME, PERSON, VALUE, Lexicon
from memory_core.question.figures.parts import Parts
from memory_core.question.figures.people import People
from memory_core.question.figures.pieces import Link, Part, Threshold, head_of, one_of
from memory_core.question.figures.row_names import RowNames
from memory_core.question.figures.table_choice import speaks_of_messages, table_for
from memory_core.question.names import Names
from memory_core.question.vocabulary import EXTREMES, KIND_VERBS, STATISTICS, WORDS, pattern
from memory_core.readers.sheets.headings import names_a_role
from memory_core.tables.builtin.conversation_table import CONVERSATIONS, FIRST_RESPONSE
from memory_core.tables.builtin.message_table import ANSWER_TOPIC, IMAGE_TEXT, MESSAGES, REPLY_DELAY, TEXT
from memory_core.tables.builtin.roles import ROLES
from memory_core.tables.operations import Condition, column_of
from memory_core.tables.people import names_to_search
from memory_core.tables.rows import Coded, Rows, rows_of
from memory_core.tables.table import MEASURES, Column
from memory_core.tables.views import view

_ANYWHERE = (0, 0)


class BuiltInLexicon(Lexicon):
    """The words are linked to the columns of both tables, and `settle` then chooses one."""

    def __init__(self, parts: Parts, built_in: BuiltInTables, names: Names, *, by_meaning: bool) -> None:
        """With `by_meaning`, "requests" are something that a scan must find, and not a name for the rows."""
        super().__init__(built_in.outlines[MESSAGES], parts)
        self.built_in, self._names, self._by_meaning = built_in, names, by_meaning
        self._row_names = RowNames(built_in)
        self._kept = [field.column for field in built_in.fields]
        self.labels = list(self._label_links(Words(parts.question)))
        """Where the question names a scan or its labels."""
        self.is_meant = False
        """Whether the question speaks of the messages themselves."""

    @cached_property
    def columns(self) -> Sequence[Column]:
        headed = self._row_names.headed.items()
        return [*self._kept, *(replace(column_of(self.table, name), aliases=own) for name, own in headed)]

    @cached_property
    def known_values(self) -> values.Values:
        texts = (field for field in self.built_in.fields if field.column.type in ("category", "text"))
        found = {field.column.name: _values_in(field.coded) for field in texts}
        return (
            found | {"conversation": self._names.conversations} if "conversation" in self._row_names.headed else found
        )

    @property
    def rows(self) -> Rows:
        return rows_of(self.built_in.table(self.table.name))

    @property
    def days(self) -> Sequence[date]:
        return list(self.rows.days())

    @property
    def doer(self) -> Column | None:
        return self._people.doer

    @property
    def _people(self) -> People:
        return People(self.built_in, self.table, self.parts, self._row_names, is_labelled=bool(self.labels))

    def accepts(self, part: Part) -> bool:
        if part.kind == "subject":  # What a scan has labelled is not searched for by its words.
            return not any(link.span[0] < part.span[1] and part.span[0] < link.span[1] for link in self.labels)
        if isinstance(part, Threshold) and part.unit and not part.is_money:
            every = (column for table in self.built_in.outlines.values() for column in table.columns)
            return any(headings.fits_unit(column, part.unit) for column in every)
        return part.kind != "kind" or (self._by_meaning and not self.labels)

    def measure(self, quality: str) -> Column | None:
        if quality != "size" or not self.parts.says(pattern("$message|$conversation|$ticket|$record")):
            return super().measure(quality)
        if self.table.name == MESSAGES:
            return column_of(self.table, "length")
        return super().measure(quality) or column_of(self.table, "messages")

    def search(self, topic: str) -> Condition:
        """A person is mentioned under any of their names."""
        column = ANSWER_TOPIC if self.parts.has("knows") else IMAGE_TEXT if self.parts.says(WORDS["image"]) else TEXT
        choices = " | ".join(names_to_search(topic, self.built_in.main_names))
        return Condition(column=column, operator="contains", value=choices)

    def is_put_otherwise(self, topic: str) -> bool:
        """Whether a count of none would only show that people word the thing differently."""

        def is_held(words: str) -> bool:
            return len(self.rows_passing([self.search(words)])) > 0

        words = [word for word in topic.split() if query_terms(f"{word} zz") != ["zz"]]
        return len(words) > 1 and '"' not in topic and not is_held(topic) and any(map(is_held, words))

    def firm_links(self, words: Words) -> Iterator[tuple[int, Link]]:
        yield from ((OWN_NAME, link) for link in self.labels if words.written(link.span).strip())
        yield from self._row_names.links(words)
        said = headings.runs(words)
        for column in self.columns:
            keys = headings.full_names(column if column.kept else replace(column, name=column.aliases[0]))
            for span in (span for key in keys for span in said.get(key, ())):
                is_speaker = column.name == "speaker"
                yield (
                    (PERSON, Link(span, person="anyone"))
                    if is_speaker
                    else (self._rank(words, span), Link(span, (column,)))
                )
        named: dict[Span, tuple[Condition, ...]] = {}
        for link in (*values.in_full(self.known_values, words, with_longer=False), *self._names_in_full(words)):
            named[link.span] = tuple(dict.fromkeys((*named.get(link.span, ()), *link.values)))
        yield from ((VALUE, self._people.as_a_role(Link(span, values=own))) for span, own in named.items())
        for name, link in (*self._worked_out_columns(), *self._images(), *self._words_for_people()):
            yield from ((COMMON_NAME, replace(link, span=m.span())) for m in phrase(name).finditer(words.whole) if m[0])

    def last_links(self, words: Words) -> Iterator[Link]:
        """Where the rows are comments, "commenters" are those who wrote them."""
        doers = (span for span in self.about_the_rows(words) if words.are(WORDS["doer"], span))
        yield from (Link(span, person="anyone") for span in doers)
        yield from super().last_links(words)

    def about_the_rows(self, words: Words) -> list[Span]:
        return self._row_names.hold_for_all(words)

    def settle(self, links: list[Link], parts: Sequence[Part], words: Words) -> list[Link]:
        self.parts = self.parts.only(parts)
        self.is_meant = speaks_of_messages(self.parts, links, has_columns=self._row_names.has_columns)
        scanned = [TABLE_OF["message" if link.rows == "message" else "conversation"] for link in self.labels[:1]]
        # "How much was paid?" means a column of money without naming it.
        qualities = ["wait"] * self.parts.has("wait") + ["price"] * self.parts.has("spend", "money", "much")
        meant = [*links, *(Link(_ANYWHERE, (column,)) for column in map(self.measure, qualities) if column)]
        self.table = self.built_in.outlines[
            scanned[0] if scanned else table_for(self.parts, meant, words, self._row_names)
        ]
        head = head_of(links, parts, words)
        return [one for link in links if (one := self._settled(link, words, is_head=link is head))]

    def complete(self, conditions: list[Condition], groups: Sequence[str], measure: str | None) -> list[Condition]:
        return [*conditions, *self._people.understood(conditions, groups, measure)]

    def _label_links(self, words: Words) -> Iterator[Link]:
        for id_, scan in sorted(self.built_in.scans.items(), key=lambda item: -len(item[1].name)):
            named = phrase(f"{KIND_VERBS.get(scan.name, '(?!)')}|{_loosely(scan.name)}").finditer(words.whole)
            if not (spans := [match.span() for match in named]):
                continue
            column = column_of(self.built_in.outlines[TABLE_OF[scan.per]], scan.name)
            given = [] if scan.is_yes_or_no else label_counts(self.built_in.session, id_)
            found = [(m.span(), x) for x in given for m in phrase(_loosely(x)).finditer(words.whole)]
            any_label = Condition(column=scan.name, operator="!=", value=NONE)
            implied = () if found else (one_of(scan.name, ["yes"]) if scan.is_yes_or_no else any_label,)
            yield from (Link(span, (column,), implied, rows=scan.per) for span in spans)
            yield from (Link(span, values=(one_of(scan.name, [label]),)) for span, label in found)
            return

    def _worked_out_columns(self) -> Iterator[tuple[str, Link]]:
        """A file's own column is meant sooner than one that is worked out."""
        messages, chats = (self.built_in.outlines[name] for name in (MESSAGES, CONVERSATIONS))
        of_replies = [column for column in self._kept if headings.says(column, "reply")]
        waits = tuple(
            column for column in of_replies if column.type in MEASURES and headings.has_quality(column, "wait")
        )
        yield WORDS["first_response"], Link(_ANYWHERE, waits or (column_of(chats, FIRST_RESPONSE),))
        yield WORDS["reply_delay"], Link(_ANYWHERE, waits or (column_of(messages, REPLY_DELAY),))
        if not self._row_names.is_flat:
            yield WORDS["never_answered"], Link(_ANYWHERE, values=(one_of("writers", ["1"]),))
        if replied := tuple(filter(self.is_flag, of_replies)):
            yield WORDS["no_reply"], Link(_ANYWHERE, replied, is_negated=True)
        elif not of_replies or not self._row_names.has_columns:
            yield WORDS["unanswered"], Link(_ANYWHERE, values=(one_of("ending", ["unanswered"]),))
        if not of_replies and self.parts.says(WORDS["replies"]) and self.built_in.is_a_desk:
            yield WORDS["replies"], Link(_ANYWHERE, values=(one_of("role", ["agent"]),), rows="message")
        for name, table in (("length", messages), ("duration", chats), *[("file", messages)] * (not self._kept)):
            # Beside a file's own columns, "nap length" is one of those.
            is_meant = name != "length" or not self._row_names.has_columns or self.parts.says(WORDS["of_the_text"])
            is_meant = is_meant and not (table is chats and self._row_names.is_flat)
            if is_meant and not any(phrase(WORDS[name]).search(column.name.lower()) for column in self._kept):
                yield WORDS[name], Link(_ANYWHERE, (column_of(table, name),))

    def _images(self) -> Iterator[tuple[str, Link]]:
        """In a spreadsheet without any, "photo" can only be one of its values."""
        has, says, image = self.parts.has, self.parts.says, pattern("$having?$image")
        if self._kept and not self.built_in.turns.images.any():
            return
        if has("words", "subject", "quoted"):
            yield image, Link(_ANYWHERE, rows="conversation" if says(pattern("$conversation|$ticket")) else "message")
        elif says(WORDS["message"]) or has("times", "share", "latest", "earliest", "list", "fetch"):
            yield image, Link(_ANYWHERE, values=(Condition(column="images", operator=">", value="0"),), rows="message")
        yield WORDS["image"], Link(_ANYWHERE, (column_of(self.built_in.outlines[MESSAGES], "images"),))

    def _words_for_people(self) -> Iterator[tuple[str, Link]]:
        yield WORDS["speaker"], Link(_ANYWHERE, person="anyone")
        yield from ((WORDS[role], Link(_ANYWHERE, person=role)) for role in ROLES)
        yield WORDS["unassigned"], Link(_ANYWHERE, person="agent", is_negated=True)

    def _names_in_full(self, words: Words) -> Iterator[Link]:
        """One that is also a word, as April is, only where the words around it show a name."""
        spans = {plain(words.written(span)): span for found in headings.runs(words).values() for span in found}
        for text, name in self._names.conversations_among(spans).items():
            if words.follows(WORDS["before_a_place"], spans[text]) or regex.search(r"\D.*\d", text):
                yield Link(spans[text], values=(one_of("conversation", [name]),))
        for text, span in spans.items():
            if text in self._names.speakers and not words.are(pattern("$agent|$customer|$bot"), span):
                is_a_word = base_forms(text) or words.are(pattern("$month|$filler"), span) or text.isdecimal()
                if not is_a_word or words.follows(WORDS["before_a_doer"], span):
                    yield Link(span, values=(one_of("speaker", [self._names.speakers[text]]),))

    def _leftover(self, words: Words, span: Span, text: str) -> Link | None:
        link = super()._leftover(words, span, text)
        if link and link.values and link.values[0].column != "speaker" and (speaker := self._names.speaker(text)):
            return replace(link, values=(*link.values, one_of("speaker", [speaker])))
        return link

    def _values_in_part(self) -> values.Values:
        """A word within a subject line or an address is no value."""
        prose = {
            c.name
            for c in self._kept
            if c.type == "text" and not (headings.says(c, "agent") or headings.says(c, "customer"))
        }
        return {name: own for name, own in self.known_values.items() if name not in prose}

    def _person(self, words: Words, span: Span, text: str) -> Condition | None:
        if words.follows(WORDS["before_a_place"], span):
            name = values.the_one(text, self._names.conversations)
            return one_of("conversation", [name]) if name else None
        speaker = self._names.speaker(text)
        if not speaker and words.follows(WORDS["before_a_title"], span) and (holder := self._names.holder_of(text)):
            speaker = holder[0]
            self.notices.append(f"“{text}” was taken to mean {speaker}, from “{holder[1]}”.")
        return one_of("speaker", [speaker]) if speaker else None

    def _settled(self, link: Link, words: Words, *, is_head: bool) -> Link | None:
        """As it stands in the table that was chosen."""
        table = self.table
        if link.person:
            return self._people.as_a_column(link, words)
        is_asked = (is_head and self.parts.has("many")) or words.follows(WORDS["which_one"], link.span)
        if is_asked and table.name == MESSAGES and self._names_writers(link, words):
            return replace(link, columns=(column_of(table, "speaker"),), person="anyone")
        if link.rows and self._row_names.is_a_guess(words, link.span):
            link = replace(link, rows=table.noun)
        if not link.rows or link.rows == table.noun or (link.values and self.labels):
            own = {column.name: column for column in table.columns}
            columns = tuple(own.get(column.name, column) for column in link.columns)
            return replace(link, columns=columns, values=self._people.in_the_table(link, words))
        if link.values:
            return Link(link.span, values=link.values)
        if table.name == MESSAGES:  # "Messages in urgent tickets" only says where they are.
            is_counted = is_head and not words.says(WORDS["writes_most_in"])
            is_named = is_counted or words.follows(pattern("$which|$each"), link.span)
            return Link(link.span, (column_of(table, "conversation"),)) if is_named else None
        is_a_size = is_head or self.parts.has("threshold", "number", *STATISTICS, *EXTREMES)
        return Link(link.span, (column_of(table, "messages"),)) if is_a_size else None

    def _names_writers(self, link: Link, words: Words) -> bool:
        """ "How many students" counts people, where a column of roles has that value."""
        is_a_noun = not words.tail(pattern(" (?:$message|$record)"), link.span)
        columns = [one.column.removesuffix(" (file)") for one in link.values]
        return is_a_noun and bool(columns) and all(map(names_a_role, columns))


def _loosely(name: str) -> str:
    """Any of its words may be plural: "complaint about delivery" is also "complaints about deliveries"."""
    return " ".join(map(name_pattern, name.split()))


@view
def _values_in(coded: Coded) -> Mapping[str, str]:
    return {plain(one.written): one.written for one in coded.values if len(one.written) <= values.LONGEST_VALUE}
