"""Whether a table's first rows bear out the roles that were guessed for its columns."""

import re
from collections import Counter, defaultdict

from memory_core.readers.parsing.speakers import is_ordinary, may_be_a_name
from memory_core.readers.sheets import cells, headings
from memory_core.readers.sheets.layout import WORDING_ROLES, Layout
from memory_core.readers.source import excerpt

_FEWEST_ROWS = 3
_LEVELS = re.compile(r"trace|debug|info|notice|warn(ing)?|error|fatal|critical", re.IGNORECASE)
_NO_ONE = ("system", "developer", "tool", "function", "event", "")
_CHOOSE_TEXT = "If it is a chat, choose the column of its messages (--column text=HEADING)."

Cells = list[dict[int, str]]
"""Each row's filled cells, by column."""


def doubt_about(layout: Layout, chosen: set[str], must_be_talk: bool) -> str | None:
    """The cause and the next step. What the user has `chosen` is not questioned."""
    headed = (row[: len(layout.headings)] for _, row in layout.opening.body)
    rows = [{at: text for at, cell in enumerate(row) if (text := cell.strip())} for row in headed]
    if layout.own or "text" not in layout.columns:
        return None
    if "text" not in chosen and (doubt := _not_messages(layout, rows, must_be_talk)):
        return f"{doubt} {_CHOOSE_TEXT}"
    if "other_text" not in chosen and (doubt := _words_elsewhere(layout, rows)):
        return doubt
    return None if chosen & {"speaker", "other_speaker"} else _false_speakers(layout, rows)


def _column(layout: Layout, rows: Cells, role: str) -> list[str]:
    return [row[at] for row in rows if (at := layout.columns.get(role)) in row and at is not None]


def _not_messages(layout: Layout, rows: Cells, must_be_talk: bool) -> str | None:
    heading, texts = layout.heading("text"), _column(layout, rows, "text")
    writer, is_timed = layout.heading("speaker"), bool(layout.columns.keys() & {"time", "date"})
    is_called_text = layout.named and headings.key(heading) != "description"
    names = _column(layout, rows, "speaker")
    has_writers = (headings.names_a_writer(writer) and bool(names)) or cells.mostly(headings.is_party, names)
    for at, name in enumerate(layout.headings):
        levels = [row[at] for row in rows if at in row] if headings.names_a_level(name) else []
        if cells.mostly(_LEVELS.fullmatch, levels) and {"info", "debug"} & set(map(str.lower, levels)):
            return None if has_writers else f"It looks like a program's log: {name!r} holds levels such as {levels[0]}."
    if must_be_talk and not (
        (is_called_text and (has_writers or (is_timed and cells.mostly(_is_a_persons_name, names))))
        or (has_writers and "time" in layout.columns)
    ):
        return f"Nothing shows that its records are messages. The most words are under {heading!r}."
    has_senders = headings.names_a_sender(writer) or cells.mostly(headings.is_party, names)
    if is_called_text or (has_senders and not headings.names_a_name(heading)):
        return None
    if not has_writers and (figure := next(filter(headings.names_a_sum, layout.headings), None)):
        return f"It looks like a ledger or a catalogue: it has {figure!r}, and no column of writers."
    are_entries = len(texts) >= _FEWEST_ROWS and sum(map(_is_an_entry, texts)) >= 0.8 * len(texts)
    if are_entries and (layout.opening.header or not writer):
        return f"No column seems to hold messages: {heading!r} has names or labels, such as {excerpt(texts[0])!r}."
    return None


def _is_a_persons_name(name: str) -> bool:
    return may_be_a_name(name) and name[0].isupper() and not is_ordinary(name)


def _is_an_entry(text: str) -> bool:
    """As in a catalogue, a ledger or a list of addresses. Scripts without spaces say more in as many characters."""
    is_titled = sum(word[0].islower() for word in text.split()) <= 1 and text.isascii() and len(text) < 80
    is_short = cells.is_label(text) and (" " in text or len(text) < 8 or text.isascii())
    return is_short or (is_titled and not re.search(r"[.?!]$", text))


def _words_elsewhere(layout: Layout, rows: Cells) -> str | None:
    """Rows without a text, whose words are in a column that the other rows leave blank."""
    said = {layout.columns[role] for role in (*WORDING_ROLES, "image") if role in layout.columns}
    spoken, silent = ([row for row in rows if said.isdisjoint(row) is blank] for blank in (False, True))
    taken = {at for row in spoken for at in row} | set(layout.columns.values())
    writer = layout.columns.get("speaker", -1)
    heard = {row.get(writer, "") for row in spoken}
    unread: dict[int, Cells] = defaultdict(list)
    for row in (row for row in silent if row.get(writer, "someone").lower() not in _NO_ONE):
        for at in row.keys() - taken:
            if (
                len(row[at].split()) > 2
                or _holds_text(layout.headings[at])
                or (cells.is_wording(row[at]) and " " not in row[at])
            ):
                unread[at].append(row)
    read = sum(len(row[at]) for row in spoken for at in said & row.keys())
    for at, own in sorted(unread.items(), key=lambda item: -len(item[1])):
        unheard = Counter(row[writer] for row in own if writer in row and row[writer] not in heard)
        is_much = 2 * sum(map(len, {row[at] for row in own})) > read
        is_much |= _is_nested(layout, at) and 3 * len(own) > len(rows)
        if len(own) > 1 and (is_much or 4 * unheard.total() >= len(rows)):
            whose = f"The rows of {excerpt(', '.join(unheard))}" if unheard else f"{len(own)} of {len(rows)} rows"
            name = layout.headings[at].removeprefix(headings.NESTED)
            lack = f"{whose} have nothing under {layout.heading('text')!r}, and their content is under {name!r}."
            if _is_nested(layout, at):
                return f"{lack} Its shape is not known. To leave them out, choose no other text (--column other_text=)."
            return f"{lack} Choose that as the other text, or none to leave them out (--column other_text=HEADING)."
    return None


def _is_nested(layout: Layout, at: int) -> bool:
    return layout.headings[at].startswith(headings.NESTED)


def _holds_text(heading: str) -> bool:
    return any(map(headings.names_a_text, heading.removeprefix(headings.NESTED).split(".")))


def _false_speakers(layout: Layout, rows: Cells) -> str | None:
    heading, names = layout.heading("speaker"), _column(layout, rows, "speaker")
    remedy = "Choose the column of the writers, or none (--column speaker=HEADING)."
    if len(names) > 1 and cells.mostly(lambda name: ":" in name and cells.is_figure(name), names):
        return f"The speakers under {heading!r} look like timings, such as {names[0]}. {remedy}"
    if not names or "other_speaker" in layout.columns:
        return None
    writer, chat = layout.columns["speaker"], layout.columns.get("conversation", -1)
    spoken = [row for row in rows if layout.columns["text"] in row]
    people: dict[str, set[str]] = defaultdict(set)
    for row in spoken:
        people[row.get(chat, "")].add(row.get(writer, ""))
    one_sided = sum(len(own) == 2 and "" in own for own in people.values())
    blank = sum(writer not in row for row in spoken)
    # A name that is given once, over its rows, leaves blanks too.
    is_repeated = len(names) > one_sided
    if blank > 1 and is_repeated and 4 * blank >= len(spoken) and 2 * one_sided > len(people):
        return (
            f"One side of the chat has no name: {heading!r} is blank in {blank} of {len(spoken)} rows. Choose the "
            "column that says who wrote those, or none to leave them unnamed (--column other_speaker=HEADING)."
        )
    return None
