"""Meeting transcripts in WebVTT and SRT: cues, each a `start --> end` line and the words below it.

The libraries for subtitles drop, without a word, what they find malformed, and know neither lines nor speakers.
"""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from memory_core.readers.parsing.speakers import looks_like_a_name, may_be_a_name
from memory_core.readers.parsing.turns import find_speakers, uncoloured
from memory_core.readers.records import KnownBy, RawMessage
from memory_core.readers.source import OPENING_TURNS, Format, Source, excerpt, opening_key

_OFFSET = r"(?:\d+:)?\d\d?:\d\d?(?:[.,]\d+)?"
_SETTING = r"(?:[a-z]+|[A-Z][12]?):\S+"
_TIMING = re.compile(rf"\s*\[?({_OFFSET})\s*-->\s*({_OFFSET})\]?(?:\s+{_SETTING})*\s*(.*)")
_NO_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?(?:\s+([^>]*))?>")
_MARKUP = re.compile(r"</?(?:[cibuv]|font|lang|ruby|rt)(?:[.\s][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}")
_LEAD = re.compile(r"^(?:>>|-(?!\d))\s*")
_LABEL = re.compile(r"\[([^\[\]]{1,60})\](?::|(?=\s+\S))|([^\s:：\[][^:：?!]{0,59}?)\s?(?::(?=\s|$)|：)")
_WEBEX_ID = re.compile(r'\d+ "(.+)" \(\d+\)')
_LABELLED = 0.8
_TURN_CHARS, _PAUSE_SECONDS = 2000, 3


@dataclass
class _Speech:
    """A cue, a line of one, or several that are joined."""

    line: int
    start: float
    end: float
    speaker: str | None
    text: str


def _recognises(head: str) -> bool:
    lines = [line for line in map(uncoloured, head.split("\n", 40)[:40]) if line.strip()]
    timings = list(map(_TIMING.match, lines[:4]))
    # Further down, a timing with words after it may be pasted into a chat.
    is_timed = any(timing and not (at and timing[3]) for at, timing in enumerate(timings))
    return is_timed or (bool(lines) and lines[0].strip().startswith("WEBVTT"))


def _read(source: Source) -> Iterator[RawMessage]:
    lines = [line for cue in _headed(list(_cues(source))) for line in _voiced(cue)]
    turns = list(_joined(lines if any(line.speaker for line in lines) else _labelled(lines)))
    if turns and not any(turn.speaker for turn in turns):
        source.note("the text", "The cues name no speakers, so a message ends at each pause.")
    key = opening_key(None, None, " ".join(f"{turn.start} {turn.text}" for turn in turns[:OPENING_TURNS]))
    for turn in turns:
        offset = f"{turn.start // 3600:02.0f}:{turn.start // 60 % 60:02.0f}:{turn.start % 60 // 1:02.0f}"
        yield RawMessage(
            f"subtitles:{key}",
            source.stem,
            turn.text,
            turn.speaker,
            line=turn.line,
            identity=(offset, turn.text),
            fields={"into the recording": offset},
            known_by=KnownBy.OPENING,
        )


def _cues(source: Source) -> Iterator[_Speech]:
    """A timing line starts a cue, whether or not the blank line before it has survived."""
    cue: _Speech | None = None
    lines: list[str] = []
    for number, line in enumerate(map(uncoloured, source.lines()), 1):
        if not (timing := _TIMING.match(line)):
            lines.append(" ".join(line.split()))
            continue
        has_id = lines and (lines[-1].isdecimal() or (lines[-1] and lines[-2:-1] == [""]))
        named = _WEBEX_ID.fullmatch(lines.pop()) if has_id else None
        yield from _filled(source, cue, lines)
        cue, lines = _Speech(number, _seconds(timing[1]), _seconds(timing[2]), named and named[1], timing[3]), []
    yield from _filled(source, cue, lines)


def _filled(source: Source, cue: _Speech | None, lines: list[str]) -> Iterator[_Speech]:
    """`lines` are all that lie between the cue's timing and the next cue."""
    words = [cue.text] if cue and cue.text else []
    for place, block in enumerate(re.split(r"\n{2,}", "\n".join(lines).strip())):
        if (place or not cue) and _NO_CUE.match(block):
            continue
        if cue and not (place and "-->" in block):
            words.append(block)
        elif block:
            source.skip(f"after line {cue.line}" if cue else "line 1", f"It has no timing: {excerpt(block)}")
    if cue:
        yield replace(cue, text="\n".join(words))


def _headed(cues: list[_Speech]) -> list[_Speech]:
    """Teams' transcript for Word has the speaker's name alone on each cue's first line."""
    split = [cue.text.partition("\n") for cue in cues]
    names = {name for name, _, words in split if words}
    are_names = all(may_be_a_name(name) and looks_like_a_name(name) and not _LABEL.match(name) for name in names)
    if not (are_names and all(words for _, _, words in split) and len(names) <= 0.75 * len(cues)):
        return cues
    return [replace(cue, speaker=name, text=words) for cue, (name, _, words) in zip(cues, split, strict=True)]


def _seconds(offset: str) -> float:
    return float(sum(float(part) * 60**power for power, part in enumerate(offset.replace(",", ".").split(":")[::-1])))


def _voiced(cue: _Speech) -> Iterator[_Speech]:
    """Its lines, without markup. A cue may have several voices."""
    pieces = [cue.speaker, *_VOICE.split(cue.text)]
    for voice, words in zip(pieces[::2], pieces[1::2], strict=True):
        for line in _MARKUP.sub("", words or "").split("\n"):
            if text := html.unescape(line).strip():
                yield replace(cue, speaker=html.unescape(voice or "").strip() or None, text=text)


def _labelled(lines: list[_Speech]) -> Iterator[_Speech]:
    """For "Name: words". Zoom opens every cue so, whatever people call themselves; others only a new voice."""
    bare = [_LEAD.sub("", line.text) for line in lines]
    labels = list(map(_LABEL.match, bare))
    names = [label and (label[1] or label[2]) for label in labels]
    openers = {line.line: name for line, name in zip(lines[::-1], names[::-1], strict=True)}
    if sum(map(bool, openers.values())) >= _LABELLED * len(openers):
        led = (name for line, name in zip(lines, names, strict=True) if _LEAD.match(line.text))
        speakers = set(filter(None, [*openers.values(), *led]))
    else:
        speakers = find_speakers(bare)
    speaker = None
    for line, text, label, name in zip(lines, bare, labels, names, strict=True):
        if label and name in speakers:
            speaker, text = name, text[label.end() :].strip()
        if text:
            yield replace(line, speaker=speaker, text=text)


def _joined(lines: Iterable[_Speech]) -> Iterator[_Speech]:
    """A long speech is cut after a sentence, so that a citation points to a passage."""
    turn, last = None, None
    for line in lines:
        if last and not line.speaker and line.text == last.text and 0 <= line.start - last.end < 0.1:
            last = line  # Captions that roll up show each line twice.
            continue
        if turn and last and turn.speaker == line.speaker and not _is_over(turn, line.start - last.end):
            turn.text += f" {line.text}"
        else:
            yield from [turn] if turn else []
            turn = replace(line)
        last = line
    yield from [turn] if turn else []


def _is_over(turn: _Speech, pause: float) -> bool:
    longest = _TURN_CHARS if turn.text.endswith(tuple(".!?。！？")) else 2 * _TURN_CHARS
    return len(turn.text) > longest or (not turn.speaker and pause >= _PAUSE_SECONDS)


FORMAT = Format("subtitles", "WebVTT and SRT", _recognises, _read)
