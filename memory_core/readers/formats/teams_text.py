"""A chat that was copied from Microsoft Teams' window: a time and a name, and the words below."""

import re
from collections.abc import Iterator

from memory_core.readers.parsing.reactions import total_reactions
from memory_core.readers.parsing.speakers import is_ordinary, looks_like_a_name
from memory_core.readers.parsing.times import CLOCK, DATE, Times
from memory_core.readers.parsing.turns import HeadedTurn
from memory_core.readers.records import KnownBy, RawMessage
from memory_core.readers.source import OPENING_TURNS, Format, Source, excerpt, opening_key, said_at

_STAMP = rf"(?P<stamp>(?:[^\[\]:]{{1,32}}?\s)?{CLOCK})"
_NAME = r"(?P<name>[^\s\[<*:：][^:：?!]{0,79})"
_HEADER = re.compile(rf"\[{_STAMP}\]\s*{_NAME}")
_BARE_STAMP = re.compile(_STAMP)
_AS_SEEN = str.maketrans("\xa0", " ", "\u200b\u200e\u200f")
_EMOTIONS = r"(?:like|heart|laugh|surprised|sad|angry)"
_REACTIONS = re.compile(rf"(?:{_EMOTIONS} \d+\s*)+|\(\d+ liked\)|\d+ [\w ]{{3,30}} reactions?(?: with [\w -]+)?\.")
_NAME_WORDS = 7


def _recognises(head: str) -> bool:
    """Logs have such lines too, but with seconds, or with nothing below them."""
    above, *entries = _entries(head.split("\n")[:400])
    spoken = [entry for entry in entries if any(entry.lines) and not re.search(r":\d\d:\d\d", entry.stamp)]
    others = [line for entry in (above, *entries) for line in entry.lines if re.match(rf"\[{_STAMP}\]", line)]
    if len(entries) == len(spoken) == 1 and not others and not any(above.lines):
        is_announced = not _HEADER.match(head.translate(_AS_SEEN).lstrip())
        return is_announced or _is_a_persons(entries[0])
    is_a_chat = len(spoken) > max(1, len(others)) and len(spoken) >= 0.7 * len(entries)
    # An agenda has a heading after each time.
    names = {entry.name for entry in entries}
    is_an_agenda = 3 < len(names) == len(entries) < 2 * sum(map(is_ordinary, names))
    return is_a_chat and not is_an_agenda and sum(map(bool, above.lines)) <= 5


def _is_a_persons(entry: HeadedTurn) -> bool:
    """A lone note has a time and a heading too, but seldom a day in its brackets."""
    return looks_like_a_name(entry.name) and not (is_ordinary(entry.name) and re.fullmatch(CLOCK, entry.stamp))


def _read(source: Source) -> Iterator[RawMessage]:
    above, *entries = _entries(list(source.lines()))
    if any(above.lines):
        source.skip("line 1", f"It comes before the first message: {excerpt(' '.join(above.lines))}")
    # Teams says "Yesterday" or "Monday", and leaves out the current year.
    dated = {entry.stamp for entry in entries if re.search(rf"(?:{DATE}|\d{{4}}),?\s", entry.stamp)}
    if undated := next((entry for entry in entries if entry.stamp not in dated), None):
        reason = f"Times such as {undated.stamp} have no whole date, so their messages are kept without a time."
        source.note(f"line {undated.line}", reason)
    times = Times(source, (entry.stamp for entry in entries if entry.stamp in dated))
    key = opening_key(None, None, " ".join(line for entry in entries[:OPENING_TURNS] for line in entry.lines))
    for entry in entries:
        text, reactions = _words(entry.lines)
        if text == "This message has been deleted.":
            source.notice(f"line {entry.line}", f"{entry.name}: a deleted message")
            continue
        clock = re.findall(CLOCK, entry.stamp)[-1]  # A later copy words the day otherwise.
        yield RawMessage(
            f"teams-text:{key}",
            source.stem,
            text,
            entry.name,
            times.parse(entry.stamp, f"line {entry.line}") if entry.stamp in dated else None,
            line=entry.line,
            identity=(entry.name, " ".join(clock.split()), *said_at(None, text)),
            fields=total_reactions(reactions),
            known_by=KnownBy.OPENING,
        )


def _entries(raw: list[str]) -> list[HeadedTurn]:
    """The first is what stands above the first header."""
    lines = [line.translate(_AS_SEEN).rstrip() for line in raw]
    entries, at = [HeadedTurn(1, "", "")], 0
    while at < len(lines):
        header = _HEADER.fullmatch(lines[at].strip())
        if header and _is_a_name(header["name"]):
            entries.append(HeadedTurn(at + 1, header["stamp"], header["name"]))
        elif announced := _announced(lines[at : at + 3]):
            entries.append(HeadedTurn(at + 1, *announced))
            at += 2
        else:
            entries[-1].lines.append(lines[at])
        at += 1
    return entries


def _announced(lines: list[str]) -> tuple[str, str] | None:
    """Newer versions copy a line for screen readers, "First words by Name", then the name and the time."""
    for stamp, name in (lines[1:], lines[:0:-1]) if len(lines) == 3 else ():
        if name and lines[0].endswith(f" by {name}") and _BARE_STAMP.fullmatch(stamp):
            return stamp, name
    return None


def _is_a_name(name: str) -> bool:
    words = re.sub(r"\(.*\)|\[.*\]", "", name).split()
    is_a_sentence = 2 * sum(word[0].islower() for word in words) > max(len(words), 2)
    return 0 < len(words) <= _NAME_WORDS and not is_a_sentence


def _words(lines: list[str]) -> tuple[str, list[int]]:
    """Without the marks above them and the reactions below, whose counts are given."""
    words = "\n".join(lines).strip().split("\n")
    if len(words) > 1 and words[0].strip() == "Edited":
        del words[0]
    marks = (at for at, line in enumerate(words) if at and _REACTIONS.fullmatch(line.strip()))
    end = next((at for at in marks if all(map(_is_no_word, words[at:]))), len(words))
    counts = [int(n) for line in words[end:] if _REACTIONS.fullmatch(line.strip()) for n in re.findall(r"\d+", line)]
    if end < len(words) and end > 1 and words[end].endswith(".") and not re.search(r"\w", words[end - 1]):
        end -= 1  # the emoji itself
    if len(words[:end]) > 1 and words[end - 1].strip() == "Edited":
        end -= 1
    return "\n".join(words[:end]).strip(), counts


def _is_no_word(line: str) -> bool:
    return bool(_REACTIONS.fullmatch(line.strip())) or not re.search(r"[^\W\d]", line)


FORMAT = Format("teams_text", "Microsoft Teams", _recognises, _read)
