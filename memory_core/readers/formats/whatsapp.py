"""WhatsApp's "Export chat": `[date, time] Name: text` from iOS, `date, time - Name: text` from Android."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memory_core.pictures import SUFFIXES
from memory_core.readers.parsing import whatsapp_words as words
from memory_core.readers.parsing.times import CLOCK, DATE, Times
from memory_core.readers.records import ImageRef, KnownBy, RawMessage
from memory_core.readers.source import Format, Source, excerpt, holds_picture, opening_key, said_at

_MARKS = "\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_WITHOUT_MARKS = str.maketrans("", "", _MARKS)
_APP_MARK = ("\u200e", "\u200f")  # iOS puts one before words that are the app's and not the sender's

_BETWEEN = rf"[,،]?[{_MARKS}]*\s+[{_MARKS}]*(?:(?:klo|kl\.|à|à\(s\)|às|um|pukul)\s)?"
_STAMP = rf"(?P<stamp>(?:{DATE}){_BETWEEN}{CLOCK}(?:\sน\.)?|{CLOCK}{_BETWEEN}(?:{DATE}))[{_MARKS}]*"
_IOS = re.compile(rf"[{_MARKS}]*\[[{_MARKS}]*{_STAMP}\]\s(?P<rest>.*)")
_ANDROID = re.compile(rf"[{_MARKS}]*{_STAMP}\s[-–]\s(?P<rest>.*)")

_MAX_NAME_CHARS = 100
_QUOTE = re.compile('["“”„«»「」]')
_ATTACHMENT = [
    re.compile(r"(?P<caption>.*?)<(?P<label>[^<>:：]{1,30})[:：]\s?(?P<name>[^<>/]{1,250}\.\w{2,5})>"),
    re.compile(r"(?P<caption>)(?P<name>[^<>/]{1,250}\.\w{2,5}) ?[(<（](?P<label>[^()<>]{1,40})[)>）]"),
]
_APP_FILE_NAME = re.compile(r"[A-Z]{3}-\d{8}-WA\d+|\d{8}-[A-Z]+-")
# The shapes of the app's own words, which hold in any language.
_IN_ANGLES = r"<[^<>:：/=\d\n]{2,60}>"
_OMITTED_ON_ANDROID = re.compile(rf"{_IN_ANGLES}(?: {_IN_ANGLES})?(?:\n|$)")
_OMITTED_ON_IOS = re.compile(rf"[\u200e\u200f][^{_MARKS}:：\d\n]{{2,60}}$")
_EDITED_ON_IOS = re.compile(rf"(?<=\S)\s[\u200e\u200f]{_IN_ANGLES}$")
_MAYBE_EDITED = re.compile(rf"\s{_IN_ANGLES}$")
_MENTION = re.compile("@\u2068[^\u2068\u2069]*\u2069")


@dataclass
class _Entry:
    """A stamped line and the lines that continue it."""

    line: int
    stamp: str
    sender: str | None
    lines: list[str]
    ios: bool
    marked: bool
    """Whether the line starts with a direction mark, as iOS media lines do in every language."""


@dataclass(frozen=True)
class _Content:
    text: str
    images: tuple[ImageRef, ...] = ()
    caption: str | None = None
    """Of media, whether or not the export holds the file; None for a message of words alone."""


def _recognises(head: str) -> bool:
    for line in [line for line in head.split("\n") if line.strip()][:5]:
        if match := _IOS.match(line) or _ANDROID.match(line):
            # Logs and other transcripts have such stamps too: with seconds and no senders, or before [Name].
            stamped = filter(None, map(match.re.match, head.split("\n")))
            senders = [sender for found in stamped if (sender := _split_sender(found["rest"])[0])]
            if senders:
                return not all(sender.startswith(("[", "<", "**")) for sender in senders)
            return not re.search(r":\d\d:\d\d", match["stamp"])
        if '"' in line:  # a table or JSON that quotes a chat
            break
    return False


def _read(source: Source) -> Iterator[RawMessage]:
    times = Times(source, (entry.stamp for entry in source.survey(_entries)))
    key, title = "", _title_in_path(source.file.path)
    for position, entry in enumerate(_entries(source)):
        where = f"line {entry.line}"
        body = "\n".join(line.rstrip() for line in entry.lines).strip()
        is_edited = any(mark.search(body) for mark in (words.EDITED, _EDITED_ON_IOS, _MAYBE_EDITED))
        body = words.EDITED.sub("", _EDITED_ON_IOS.sub("", body)).rstrip(f" \n{_MARKS[:2]}")
        content = _content(source, entry, body, opens_chat=not position)
        if not content:
            if not key:
                title = title or entry.sender  # iOS files its opening notice under the chat's name
            source.notice(where, _unmarked(body))
            continue
        time = times.parse(entry.stamp, where)
        identity = said_at(time, _lasting_words(content, body))
        if not key:
            key = f"whatsapp:{opening_key(entry.sender, time, identity[-1] or '')}"
            title = title or ("WhatsApp chat" if source.stem == "_chat" else source.stem)
        yield RawMessage(
            key,
            title or "",
            content.text,
            entry.sender,
            time,
            images=content.images,
            line=entry.line,
            identity=identity,
            known_by=KnownBy.OPENING,
            edited=time if is_edited else None,
        )


def _entries(source: Source) -> Iterator[_Entry]:
    # A file keeps to one style: a line in the other was pasted into a message.
    styles = [_IOS, _ANDROID]
    entry = None
    for number, line in enumerate(source.lines(), 1):
        if match := next(filter(None, (style.match(line) for style in styles)), None):
            if entry:
                yield entry
            styles = [match.re]
            sender, body = _split_sender(match["rest"])
            entry = _Entry(number, match["stamp"], sender, [body], match.re is _IOS, line.startswith(_APP_MARK))
        elif entry:
            entry.lines.append(line)
        elif line.strip():
            source.skip(f"line {number}", f"It comes before the first message: {excerpt(line)}")
    if entry:
        yield entry


def _split_sender(rest: str) -> tuple[str | None, str]:
    colon = re.search(r":(\s|$)", rest) or re.search(r":(?![\d/])", rest)
    if not colon:
        return None, rest
    name = " ".join(_unmarked(rest[: colon.start()]).split())
    # A notice can hold a colon too, most often inside a quoted group name.
    if len(name) > _MAX_NAME_CHARS or len(_QUOTE.findall(name)) % 2 or words.NOTICE_VERB.search(name):
        return None, rest
    return name.removeprefix("~").strip() or name, rest[colon.end() :]


def _content(source: Source, entry: _Entry, body: str, opens_chat: bool) -> _Content | None:
    """None for a notice."""
    text = _unmarked(body)
    if attached := _attachment(source, text, f"line {entry.line}"):
        return attached
    if entry.sender is None or words.NOT_SAID.fullmatch(text):
        return None
    if omitted := _OMITTED_ON_ANDROID.match(text):
        return _Content(text, caption=text[omitted.end() :])
    if not entry.ios:
        return _Content(text)
    if body.startswith("\u200e") and words.CALL.match(text):
        return None
    # The opening notice is known by its words too, in case the marks were lost or run right to left.
    if opens_chat and len(text) > 40 and words.ENCRYPTION.search(text):
        return None
    if omitted := (entry.marked and _OMITTED_ON_IOS.search(body)) or words.OMITTED.search(text):
        return _Content(text, caption=_unmarked(omitted.string[: omitted.start()]))
    # iOS words a location or a poll itself, although a person sent it.
    is_notice = body.startswith("\u200e") and not entry.marked and not re.search(r"https?://|\n", text)
    return None if is_notice else _Content(text)


def _attachment(source: Source, text: str, where: str) -> _Content | None:
    """A message that carries a file. Files other than images stay named in the text."""
    lines = text.split("\n")
    for index in (0, len(lines) - 1):  # Android puts a caption after the file, iOS before it
        for match in filter(None, (pattern.fullmatch(lines[index]) for pattern in _ATTACHMENT)):
            name = match["name"].strip()
            file = source.bundle.find(source.file, name)
            if not (file or words.ATTACHED.search(match["label"]) or _APP_FILE_NAME.match(name)):
                continue
            lines[index] = match["caption"].strip()
            caption = "\n".join(line for line in lines if line != name)  # Android repeats a document's name
            if name.lower().endswith(SUFFIXES) or (file and holds_picture(file)):
                return _Content(caption, (source.image(name, file, where),), caption)
            return _Content(text, source.attachment(name, file, where), caption)
    return None


def _lasting_words(content: _Content, body: str) -> str:
    """What every export repeats: not how media is worded, whom a mention names, or that the message was edited."""
    text = content.text if content.caption is None else f"<media> {content.caption.strip()}"
    for mention in _MENTION.findall(body):
        text = text.replace(_unmarked(mention), "@", 1)
    return _MAYBE_EDITED.sub("", text)


def _unmarked(text: str) -> str:
    return text.translate(_WITHOUT_MARKS).strip()


def _title_in_path(path: str) -> str | None:
    for part in reversed(_unmarked(path).split("/")[-2:]):
        stem = re.sub(r"(?: \(\d+\))?(?:\.txt|\.zip)?$", "", part)
        if match := next(filter(None, (pattern.fullmatch(stem) for pattern in words.TITLES)), None):
            return match[1]
    return None


FORMAT = Format(
    "whatsapp",
    "WhatsApp",
    _recognises,
    _read,
    side_files=("???-????????-WA*", "????????-VIDEO-*", "????????-AUDIO-*", "????????-GIF-*"),
    one_chat_without_id=True,
    marks_edits=True,
)
