"""Plain text: a transcript, in "Name: text" lines or by a pattern, or else a document, paragraph by paragraph."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from memory_core.readers.parsing.line_patterns import LinePattern
from memory_core.readers.parsing.not_talk import machine_written, no_document
from memory_core.readers.parsing.pattern_guess import PatternGuess, guess_pattern
from memory_core.readers.parsing.prose import is_code, is_other_format
from memory_core.readers.parsing.speakers import is_an_id, is_role
from memory_core.readers.parsing.times import CLOCK, DATE, Times
from memory_core.readers.parsing.turns import ParsedTurn, find_speakers, split_turns, turns_of, uncoloured
from memory_core.readers.records import KnownBy, RawMessage, UnreadableFile
from memory_core.readers.source import OPENING_TURNS, Format, Source, excerpt, opening_key, said_at
from memory_core.text import clean

_JUDGED_LINES = 1000
_SHOWN_LINES = 12
_MAX_HEADER_CHARS = 1000
_MAX_TITLE_CHARS = 80
_PARAGRAPH_CHARS = 2000
_CLOCK_ALONE = re.compile(rf"{CLOCK}(?:[.,]\d+)?")


def _recognises(head: str) -> bool:
    head = uncoloured(head)
    if is_other_format(head):
        return False
    if not is_code(head):
        return True
    # People paste code into chats. Code has `name: value` lines too, but neither opens with them nor capitalises them.
    turns = [turn for turn in split_turns(head.split("\n")) or () if turn.speaker]
    speakers = {str(turn.speaker) for turn in turns}
    named = speakers >= {"user", "assistant"} or not any(name[0].islower() or "_" in name for name in speakers)
    return len(speakers) > 1 and turns[0].line <= 5 and named


def _read(source: Source) -> Iterator[RawMessage]:
    top = list(islice(source.survey(_lines), _JUDGED_LINES))
    source.account.sample = [[clean(line.rstrip()[:200])] for line in top[:_SHOWN_LINES]]
    if source.options.pattern:
        return _by_pattern(source, LinePattern(source.options.pattern))
    _refuse(source, machine_written(top))
    speakers = find_speakers(source.survey(_lines))
    turns = [turn for turn in turns_of(top, speakers) if turn.speaker]
    guess = guess_pattern(top) if 3 * len(turns) <= 2 * sum(bool(line.strip()) for line in top) else None
    if guess and guess.is_sure and _is_better(guess, turns):
        source.account.patterns = [guess.pattern.written]
        source.guess("pattern", guess.pattern.written)
        return _by_pattern(source, guess.pattern)
    if speakers:
        if all(map(is_an_id, speakers)):
            source.note("the speakers", "They look like ids, and the file gives no names for them.")
        return _dialogue(source, lambda source: turns_of(_lines(source), speakers))
    source.account.patterns = [guess.pattern.written] if guess else []
    _refuse(source, no_document(top) or (_doubt_about(guess) if guess else None))
    return _document(source)


def _lines(source: Source) -> Iterator[str]:
    return map(uncoloured, source.lines())


def _refuse(source: Source, cause: str | None) -> None:
    """Unless the user has named the format."""
    if cause and not source.options.format:
        raise UnreadableFile(
            f"{cause} If it is a chat, give the pattern of its turns (--pattern). "
            "To read it as it is, choose the format plain (--format plain)."
        )


def _doubt_about(guess: PatternGuess) -> str | None:
    """An agenda has times of day and recurring headings too, but no dates or seconds."""
    if not re.search(rf"{DATE}|\d{{4}}|:\d\d:", guess.turns[0].stamp):
        return None
    names = excerpt(", ".join(dict.fromkeys(str(turn.speaker) for turn in guess.turns)))
    return f"Its lines follow the pattern {guess.pattern.written}, but {names} may not be speakers."


def _is_better(guess: PatternGuess, by_colon: list[ParsedTurn]) -> bool:
    """Either kind of line may be pasted into a turn of the other kind."""
    ours, theirs = ({str(turn.speaker) for turn in turns} for turns in (guess.turns, by_colon))
    if not by_colon:
        return True
    if {turn.line for turn in guess.turns} <= {turn.line for turn in by_colon if turn.stamp}:
        return False  # The same turns, in a layout that is known.
    if ours & theirs:
        has_more_lines = len(guess.pattern.lines) > 1 and len(guess.turns) >= len(by_colon)
        return has_more_lines or len(guess.turns) > 1.5 * len(by_colon)
    if guess.turns[0].line <= by_colon[0].line:
        return guess.pattern.is_timed or all(map(is_role, ours)) or len(guess.turns) > len(by_colon)
    is_talk = sum(map(is_role, theirs)) > 1 or len(theirs) < len(by_colon)
    return not is_talk and len(guess.turns) > len(by_colon)


def _by_pattern(source: Source, pattern: LinePattern) -> Iterator[RawMessage]:
    if not (speakers := pattern.speakers(source.survey(_lines))):
        raise UnreadableFile(f"No line fits the pattern {pattern.written}. Compare them, and change it (--pattern).")
    return _dialogue(source, lambda source: pattern.turns(_lines(source), speakers))


def _dialogue(source: Source, scan: Callable[[Source], Iterator[ParsedTurn]]) -> Iterator[RawMessage]:
    times = Times(source, (turn.stamp for turn in source.survey(scan) if turn.stamp))
    title, key, previous, undated = source.stem, "", "", False
    for turn in scan(source):
        where = f"line {turn.line}"
        if turn.speaker is None and len(turn.text) <= _MAX_HEADER_CHARS:
            title = _title(turn.text) or title
            source.skip(where, f"It comes before the first speaker: {excerpt(turn.text)}")
            continue
        clock_alone = bool(_CLOCK_ALONE.fullmatch(turn.stamp))
        if clock_alone and not undated:
            undated = True
            source.note(where, f"Times such as {turn.stamp} have no date, so their messages are kept without a time.")
        time = None if clock_alone else times.parse(turn.stamp, where)
        key = key or (opening_key(turn.speaker, time, turn.text) if time else _key_of(source.survey(scan)))
        # Without a time, what a turn answers tells it from the same words elsewhere.
        identity = (*said_at(time, turn.text), turn.speaker, None if time else turn.stamp or previous)
        previous = " ".join(turn.text[:200].split())
        fields = dict(turn.others)
        chat, source_id = fields.pop("conversation", ""), fields.pop("id", None)
        yield RawMessage(
            f"named:{chat}" if chat else f"plain:{key}",
            chat or title,
            turn.text,
            turn.speaker,
            time,
            source_id,
            line=turn.line,
            identity=identity,
            fields=fields,
            known_by=KnownBy.NAME if chat else KnownBy.OPENING,
        )


def _document(source: Source) -> Iterator[RawMessage]:
    source.note(
        "the text",
        "Few lines name a speaker, so it is read as a document, one message for each paragraph. "
        "If it is a chat, give the pattern of its turns (--pattern).",
    )
    paragraphs = _paragraphs(_lines(source))
    opening = list(islice(paragraphs, OPENING_TURNS))
    key = f"plain:{_key_of(opening)}"
    for paragraph in chain(opening, paragraphs):
        yield RawMessage(key, source.stem, paragraph.text, line=paragraph.line, known_by=KnownBy.OPENING)


def _paragraphs(lines: Iterable[str]) -> Iterator[ParsedTurn]:
    """A long run of lines is cut between two of them, so that a citation points to a passage."""
    start, size = 0, 0
    taken: list[str] = []
    for number, line in enumerate(chain(lines, [""]), 1):
        if taken and (not line.strip() or size > _PARAGRAPH_CHARS):
            yield ParsedTurn(start, None, "", "\n".join(taken))
            taken, size = [], 0
        if line.strip():
            start = start if taken else number
            taken.append(line.rstrip())
            size += len(line)


def _key_of(turns: Iterable[ParsedTurn]) -> str:
    """Many transcripts open with the same greeting, and many documents with the same heading."""
    opening = islice(turns, OPENING_TURNS)
    return opening_key(None, None, " ".join(f"{turn.stamp} {turn.speaker} {turn.text}" for turn in opening))


def _title(header: str) -> str | None:
    first = header.partition("\n")[0].strip("#=-* ")
    return first if len(first) <= _MAX_TITLE_CHARS and not re.search("[:：]", first) else None


FORMAT = Format("plain", "plain text", _recognises, _read, generic=True)
