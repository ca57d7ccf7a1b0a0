"""Gives a table's columns their roles: as the user says, then by their headings, then by what their cells hold."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice, pairwise
from statistics import median

from memory_core.language.phrases.english_lexicon import base_forms
from memory_core.readers.parsing.speakers import is_an_id
from memory_core.readers.records import UnreadableFile
from memory_core.readers.sheets import cells, headings
from memory_core.readers.sheets.cells import mostly
from memory_core.readers.sheets.header import Opening
from memory_core.readers.source import excerpt

WORDING_ROLES = ("text", "prompt", "answer", "transcript", "other_text")

MOST_IN_AN_EXCHANGE = 4
OUTGOING = re.compile(r"(out(going|bound)?|sent|true|yes|1)\W*", re.IGNORECASE)
"""What marks the rows that the owner of a phone wrote."""
INCOMING = re.compile(r"(in(coming|bound|box)?|received|false|no|0)\W*", re.IGNORECASE)
_FROM_ME = re.compile(r"(is)?(fromme|outgoing)|is(me|mine|self|send|sender)")
_WEIGHED_COLUMNS = 300
_CODE = re.compile(r"(?=.*\d)[#\w][\w/#-]{1,39}")
_ACCOUNT = re.compile(r"\S+[@:/]\S+|\+[\d ()-]{6,}|[a-z]{1,8}[_:-]?\d+", re.IGNORECASE)
_DOER = re.compile(r"(?:er|or|ian|ist|ant|ee)$", re.IGNORECASE)
_FULL_NAME = re.compile(r"[^\W\d_][^\d,]*,? [^\W\d_a-z][^\d\s,]+")
_FILE_NAME = re.compile(r"\w\.[a-z]\w{1,4}(\?|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    opening: Opening
    headings: list[str]
    columns: dict[str, int]
    """Each role's column, from 0."""
    own: bool
    """Whether this is our own format, which means just what it says."""
    named: bool
    """Whether a heading, or the user, says where the messages are."""
    at_first_sight: dict[str, int | None]
    """The speaker that the headings alone gave, where the cells have shown a better one.

    Stored messages are known by that, so a better guess never makes a known file look new.
    """

    @property
    def has_content(self) -> bool:
        return any(role in self.columns for role in (*WORDING_ROLES, "image"))

    @property
    def is_chat(self) -> bool:
        """Whether there is more to go by than a column with some words in it."""
        return self.has_content and (self.named or "speaker" in self.columns or "transcript" in self.columns)

    def heading(self, role: str) -> str:
        return self.headings[self.columns[role]] if role in self.columns else ""


def headings_of(opening: Opening) -> list[str]:
    """A distinct name for each column."""
    names: dict[str, None] = {}
    for number, name in enumerate(opening.names or [""] * opening.width, 1):
        name = excerpt(name) or f"Column {number}"
        while name in names:
            name += f" ({number})"
        names[name] = None
    return list(names)


def lay_out(opening: Opening, chosen: Mapping[str, str]) -> Layout:
    names = headings_of(opening)
    roles = _Roles(opening, {role: _column_named(name, names) if name else None for role, name in chosen.items()})
    own = _is_own(opening.names)
    if own:
        roles.take_own_fields()
    else:
        roles.take_content_by_heading()
    named = roles.has(*WORDING_ROLES, "image")
    roles.take_the_rest_by_heading()
    if not named:
        roles.take_content_by_cells()
    roles.take_time_by_cells(strict=own)
    if not own:
        roles.take_speaker_by_cells()
        roles.settle_transcript()
        roles.take_recurring_ids()
    first = roles.columns.get("speaker")
    if not own and not roles.has("prompt", "answer", "transcript"):
        roles.prefer_names()
        roles.prefer_tickets()
    if not roles.has("prompt", "answer", "transcript"):
        roles.prefer_names_to_ids(strict=own)
        if not own:
            roles.take_the_other_side()
    replaced = {"speaker": first} if first != roles.columns.get("speaker") else {}
    return Layout(opening, names, roles.columns, own, named, replaced)


def _is_own(names: list[str]) -> bool:
    """Other fields do not make it another format, unless they are other words for ours."""
    lowered = {name.lower() for name in names}
    if "speaker" in lowered and "text" in lowered:
        return True
    others = lowered.difference(headings.OWN_FIELDS)
    return not any(map(headings.is_known, others)) and ("text" in lowered or ("image" in lowered and not others))


def _column_named(name: str, names: list[str]) -> int:
    for fold in (str, str.casefold):
        if fold(name.strip()) in (folded := [fold(heading) for heading in names]):
            return folded.index(fold(name.strip()))
    if re.fullmatch(r"\d{1,6}", name) and 1 <= int(name) <= len(names):
        return int(name) - 1
    raise UnreadableFile(f"There is no column {name!r}. Choose one of: {', '.join(names)}.")


class _Roles:
    """The roles given out so far. Each goes to one column, and those that the user has settled never change."""

    def __init__(self, opening: Opening, chosen: Mapping[str, int | None]) -> None:
        self._names = opening.names or [""] * opening.width
        self._values = [cells.column(opening.body, index) for index in range(opening.width)]
        filled = (index for index, values in enumerate(self._values) if values)
        self._outer = [index for index, name in enumerate(self._names) if name.startswith(headings.OUTER)]
        self._weighed = [index for index in islice(filled, _WEIGHED_COLUMNS) if index not in self._outer]
        """The columns that may get a role by their cells. Each is compared with every other."""
        self._rows = [row for _, row in opening.body]
        self._chosen = chosen
        self.columns = {role: index for role, index in chosen.items() if index is not None}

    def has(self, *roles: str) -> bool:
        return any(role in self.columns for role in roles)

    def take_own_fields(self) -> None:
        for role in headings.OWN_FIELDS:
            called = [index for index, name in enumerate(self._names) if name.lower() == role]
            if len(called) > 1 and role not in self._chosen:
                raise UnreadableFile(
                    f"More than one column is called {role!r}. Rename the others, or choose one (--column)."
                )
            if role != "text" or not self.has(*WORDING_ROLES):
                self._take(role, called)

    def take_content_by_heading(self) -> None:
        if self.has("text", "transcript"):
            return
        texts = sorted(self._called("text"), key=lambda index: not self._values[index])
        answers = self._called("answer", lambda values: not mostly(cells.is_figure, values))
        prompts = self._called("prompt", lambda values: not mostly(cells.is_figure, values))
        dialogues = self._called("transcript", lambda values: any(map(cells.is_dialogue, values)))
        if self.has("prompt", "answer"):
            self._take("prompt", prompts + texts)
            self._take("answer", answers)
        elif dialogues and self._take("transcript", dialogues):
            return
        elif exchange := self._exchange(prompts, answers, texts):
            self.columns["prompt"], self.columns["answer"] = exchange
        else:
            wordy = [index for index in self._called("transcript") + prompts + answers if self._is_wordy(index)]
            self._take("text", texts + [index for index in wordy if not self._names_a_party(index)])

    def take_the_rest_by_heading(self) -> None:
        self._take("image", self._called("image", lambda values: not values or mostly(_FILE_NAME.search, values)))
        self._take("time", self._called("time", lambda values: any(map(_has_digit, values))))
        self._take("date", self._called("date", lambda values: mostly(_has_digit, values)))
        self._take("id", self._called("id"))
        self._take("reply_to", self._called("reply_to"))
        self._take("conversation", self._called("conversation", _are_short))
        self._take("speaker", self._called("speaker", _are_short))

    def take_content_by_cells(self) -> None:
        wordy = [index for index in self._free() if any(map(cells.is_wording, self._values[index]))]
        self._take("text", sorted(wordy, key=lambda index: -sum(map(len, set(self._values[index])))))

    def take_time_by_cells(self, strict: bool) -> None:
        """In a table of ours, a bare date in some other column is more likely a due date than a message's time."""
        if "time" in self._chosen and not self.has("time"):
            return
        free = sorted(self._free(), key=lambda index: not headings.hints_at_time(self._names[index]))
        free = [index for index in free if headings.may_be_time(self._names[index])]
        moments = [index for index in free if mostly(cells.is_moment, self._values[index])]
        if self.has("time"):
            if mostly(cells.is_clock, self._values[self.columns["time"]]):
                days = [index for index in self._outer if mostly(cells.is_moment, self._values[index])]
                self._take("date", moments + days)
            return
        clocks = [
            index for index in free if mostly(lambda cell: ":" in cell and cells.is_clock(cell), self._values[index])
        ]
        if self.has("date"):
            self._take("time", clocks)
            return
        self._take("time", [index for index in moments if ":" in self._values[index][0]])
        if not self.has("time") and not strict and self._take("date", filter(self._may_be_date, moments)):
            self._take("time", clocks)

    def take_speaker_by_cells(self) -> None:
        self._take("speaker", (index for index in self._free() if mostly(headings.is_party, self._values[index])))
        before = [index for index in self._free() if index < self.columns.get("text", 0)]
        named = [index for index in before if cells.are_names(self._values[index])]
        if not named and self.has("time", "date"):  # In a short chat, no one may speak twice.
            named = [index for index in before[-1:] if self._values[index] and self._holds_names(index)]
            named = [index for index in named if not any(map(_has_digit, self._values[index]))]
        # Ticket numbers recur as names do.
        coded = [index for index in named if all(map(_has_digit, self._values[index]))]
        people = [index for index in named if index not in coded] or coded[-1:]
        self._take("speaker", (index for index in reversed(people) if headings.may_be_speaker(self._names[index])))
        self._take("conversation", (index for index in coded if not (self._names[index] or self._is_a_user_id(index))))

    def settle_transcript(self) -> None:
        guessed = self.has("text") and not self._chosen.keys() & {"text", "transcript"}
        if guessed and not self.has("speaker") and mostly(cells.is_dialogue, self._values[self.columns["text"]]):
            self.columns["transcript"] = self.columns.pop("text")

    def take_recurring_ids(self) -> None:
        """An `ID` that several rows share is their ticket's."""
        if self.has("id") and not self.has("conversation") and not self._chosen.keys() & {"id", "conversation"}:
            ids = self._values[self.columns["id"]]
            if len(set(ids)) <= 0.7 * len(ids) and ids:
                self.columns["conversation"] = self.columns.pop("id")

    def prefer_names(self) -> None:
        """To a column of roles, a mere guess or none. A ticket's customer has several roles, so is not its writer."""
        at = self.columns.get("speaker")
        called = [index for index in self._free() if self._is_of_people(index)]
        heading = "" if at is None else self._names[at]
        by_whom = [index for index in called if self._names[index].lower().endswith("by")]
        if by_whom and "speaker" not in self._chosen and headings.is_party(heading):
            self.columns["speaker"] = by_whom[0]  # The note is about the customer.
            return
        if "speaker" in self._chosen or (at is not None and not headings.names_a_role(heading)):
            is_a_guess = "speaker" not in self._chosen and not (
                headings.is_known(heading) or self._is_of_people(at or 0)
            )
            if is_a_guess and at is not None and mostly(_is_a_word, self._values[at]):  # "Gearbox", "Yes"
                called += [index for index in self._free() if self._holds_full_names(index)]
            if is_a_guess and called and not mostly(headings.is_party, self._values[at or 0]):
                self.columns["speaker"] = called[0]
            elif is_a_guess and mostly(_is_yes_or_no, self._values[at or 0]):
                del self.columns["speaker"]
            return
        for index in dict.fromkeys([*self._called("speaker", _are_short), *called]):
            pairs = set(self._pairs(index, index if at is None else at))
            one_each = len(dict(pairs)) == len(pairs) and len({role for _, role in pairs}) > 1
            if one_each and _are_short(self._values[index]) and not headings.names_a_role(self._names[index]):
                self.columns["speaker"] = index
                return

    def prefer_names_to_ids(self, strict: bool) -> None:
        """Where each id has one name. In a table of ours, that column has to be called the speaker's."""
        at = self.columns.get("speaker")
        if at is None or "speaker" in self._chosen or not self._holds_ids(at):
            return
        called = [index for index in self._free() if headings.names_a_name(self._names[index])]
        called = [index for index in called if not strict or headings.key(self._names[index]).startswith("speaker")]
        for index in sorted(called, key=lambda index: -len(self._values[index])):
            pairs = set(self._pairs(at, index))
            ids, names = len(dict(pairs)), len({name for _, name in pairs})
            if pairs and len(pairs) <= 1.25 * ids and names >= 0.8 * ids and not mostly(is_an_id, self._values[index]):
                self.columns["speaker"] = index
                return

    def take_the_other_side(self) -> None:
        """Some tables have one side's words, or its names, in a column of their own."""
        if (text := self.columns.get("text")) is not None:
            wordy = [*filter(self._is_wordy, self._called("answer") + self._called("prompt"))]
            texts = [index for index in self._called("text") if headings.names_a_text(self._names[index])]
            texts += [index for index in self._free() if self._names[index].startswith(f"{self._names[text]}.")]
            self._take("other_text", (index for index in texts + wordy if self._fills_in(index, text)))
        if (speaker := self.columns.get("speaker")) is not None:
            self._take("other_speaker", (index for index in self._free() if self._names_the_rest(index, speaker)))

    def _fills_in(self, index: int, other: int) -> bool:
        return self._is_wordy(index) and not self._pairs(index, other)

    def _names_the_rest(self, index: int, speaker: int) -> bool:
        """Whether a column says who wrote the rows that have no speaker, or only the other party's name."""
        name, pairs = self._names[index], self._pairs(index, speaker)
        if self._is_a_direction(index):
            sent = {person for way, person in pairs if OUTGOING.fullmatch(way)}
            received = {person for way, person in pairs if not OUTGOING.fullmatch(way)}
            is_the_contact = not headings.names_a_sender(self._names[speaker]) and "speaker" not in self._chosen
            return not sent or (is_the_contact and 2 * len(sent & received) > len(sent))
        rows = [row for row in self._rows if len(row) > max(index, speaker)]
        theirs = [row[index].strip() for row in rows if not row[speaker].strip() and row[index].strip()]
        if not theirs or not set(theirs).isdisjoint(value for value, _ in pairs):
            return False
        is_of_people = headings.names_a_writer(name) or headings.names_a_name(name)
        return mostly(headings.is_party, theirs) or (is_of_people and not pairs)

    def _is_a_direction(self, index: int) -> bool:
        values = {value.lower() for value in self._values[index]}
        sent = set(filter(OUTGOING.fullmatch, values))
        if _FROM_ME.fullmatch(headings.key(self._names[index])):
            return bool(sent) and values != sent
        return bool(sent - {"1", "true", "yes"}) and any(map(INCOMING.fullmatch, values))

    def _is_a_user_id(self, index: int) -> bool:
        """It changes back and forth with the speaker."""
        pairs = self._pairs(index, self.columns["speaker"]) if self.has("speaker") else []
        people = {len(set(pairs)), len(dict(pairs)), len({name for _, name in pairs})}
        return len(people) == 1 and sum(one != other for one, other in pairwise(pairs)) >= len(set(pairs)) > 1

    def _holds_ids(self, index: int) -> bool:
        is_opaque = mostly(lambda cell: is_an_id(cell) or _ACCOUNT.fullmatch(cell), self._values[index])
        return is_opaque or headings.names_an_id(self._names[index])

    def prefer_tickets(self) -> None:
        """Each trade has its own word for a ticket. "Channel" beside one says only how the ticket came."""
        at = self.columns.get("conversation")
        if "conversation" in self._chosen or (at is not None and not headings.names_a_channel(self._names[at])):
            return
        coded = [
            index for index in self._free() if self._values[index] and mostly(_CODE.fullmatch, self._values[index])
        ]
        for index in sorted(coded, key=lambda index: not headings.names_an_id(self._names[index])):
            is_a_code = headings.names_an_id(self._names[index]) or not mostly(cells.is_figure, self._values[index])
            if is_a_code and self._holds_exchanges(index):
                self.columns["conversation"] = index
                return

    def _holds_exchanges(self, index: int) -> bool:
        """Whether the rows of each value lie close together, and it is called an id or people take turns in them."""
        rows: dict[str, list[int]] = defaultdict(list)
        for place, (value, _) in enumerate(self._pairs(index, index)):
            rows[value].append(place)
        gaps = [later - earlier for own in rows.values() for earlier, later in pairwise(own)]
        if len(rows) < 3 or len(gaps) < len(rows) / 4:
            return False
        is_an_id = headings.names_an_id(self._names[index]) and not headings.names_a_person(self._names[index])
        is_a_ticket = is_an_id and self.has("speaker") and self._decides_a_column(index)
        # Rows drawn at random, such as reviews of products, lie further apart than either.
        if median(gaps) > max(1, len(rows) / (3 if is_a_ticket else 5)):
            return False
        if is_a_ticket or not self.has("speaker"):
            return is_an_id
        speakers: dict[str, list[str]] = defaultdict(list)
        for value, speaker in self._pairs(index, self.columns["speaker"]):
            speakers[value].append(speaker)
        several = [own for own in speakers.values() if len(own) > 1]
        return 2 * sum(1 < len(set(own)) <= MOST_IN_AN_EXCHANGE for own in several) > len(several)

    def _decides_a_column(self, index: int) -> bool:
        """As a ticket does its status. An id that decides the speaker is that person's."""
        pairs = {other: set(self._pairs(index, other)) for other in (*self._free(), self.columns["speaker"])}
        decided = {
            other for other, own in pairs.items() if len(dict(own)) == len(own) and len({value for _, value in own}) > 1
        }
        return self.columns["speaker"] not in decided and bool(decided - {index})

    def _is_of_people(self, index: int) -> bool:
        """Each trade has its own word for who wrote, such as "Technician". Under it stand full names."""
        name = self._names[index]
        return headings.names_a_person(name) or (bool(_DOER.search(name)) and self._holds_full_names(index))

    def _holds_full_names(self, index: int) -> bool:
        name, values = self._names[index], self._values[index]
        are_names = mostly(lambda cell: _FULL_NAME.fullmatch(cell) and not all(map(_is_a_word, cell.split())), values)
        return bool(values) and are_names and headings.may_be_speaker(name) and not headings.is_party(name)

    def _pairs(self, one: int, other: int) -> list[tuple[str, str]]:
        pairs = ((row[one].strip(), row[other].strip()) for row in self._rows if len(row) > max(one, other))
        return [pair for pair in pairs if all(pair)]

    def _exchange(self, prompts: list[int], answers: list[int], texts: list[int]) -> tuple[int, int] | None:
        """`customer` and `agent` hold what was said in one table, and who said it in another."""
        if self._chosen.keys() & {"prompt", "answer"}:
            return None
        said = [index for index in prompts if not self._names_a_party(index)] + texts
        logs = [index for index in self._called("transcript") if not self._holds_names(index)]
        if said or logs:
            answers = [index for index in answers if self._is_wordy(index) or not (texts or self._names_a_party(index))]
            answers = [index for index in answers if not (self._names_a_party(index) and self._holds_names(index))]
        asked = said + prompts
        if not (asked and answers):
            return None
        # Where each row has a writer and one of the two, it holds one message.
        writers = self._called("speaker", _are_short)[:1]
        if texts and writers and self._pairs(writers[0], answers[0]) and not self._pairs(asked[0], answers[0]):
            return None
        return asked[0], answers[0]

    def _take(self, role: str, candidates: Iterable[int]) -> bool:
        if role not in self.columns and role not in self._chosen:
            index = next((index for index in candidates if index not in self.columns.values()), None)
            if index is not None:
                self.columns[role] = index
        return role in self.columns

    def _called(self, role: str, fit: Callable[[list[str]], bool] = lambda _: True) -> list[int]:
        ranked = headings.ranked(self._names, role)
        return [index for index in ranked if index not in self.columns.values() and fit(self._values[index])]

    def _free(self) -> list[int]:
        return [index for index in self._weighed if index not in self.columns.values()]

    def _names_a_party(self, index: int) -> bool:
        return headings.is_party(self._names[index])

    def _is_wordy(self, index: int) -> bool:
        return any(map(cells.is_wording, self._values[index]))

    def _holds_names(self, index: int) -> bool:
        return all(map(cells.is_label, self._values[index]))

    def _may_be_date(self, index: int) -> bool:
        """Ten digits under another heading are a phone number sooner than a time."""
        return (
            not self._values[index][0].isdecimal()
            or not self._names[index]
            or headings.hints_at_time(self._names[index])
        )


def _is_a_word(cell: str) -> bool:
    return bool(base_forms(cell.lower())) or _is_yes_or_no(cell)


def _is_yes_or_no(cell: str) -> bool:
    return cell.lower() in ("yes", "no", "y", "n", "true", "false")


def _has_digit(cell: str) -> bool:
    return bool(re.search(r"\d", cell))


def _are_short(values: list[str]) -> bool:
    return mostly(lambda cell: len(cell) <= 200 and "\n" not in cell, values)
