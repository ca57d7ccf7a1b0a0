"""WhatsApp's "Export chat": `[date, time] Name: text` from iOS, `date, time - Name: text` from Android."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memory_core.pictures import SUFFIXES
from memory_core.readers.records import ImageRef, RawMessage
from memory_core.readers.source import Format, Source, excerpt, holds_picture, opening_key
from memory_core.readers.times import CLOCK, DATE, Times

_MARKS = "\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_WITHOUT_MARKS = str.maketrans("", "", _MARKS)
_APP_MARK = ("\u200e", "\u200f")  # iOS puts one before words that are the app's and not the sender's

_STAMP = rf"(?P<date>{DATE})[,،]?\s+(?:(?:klo|kl\.|à|à\(s\)|um)\s)?(?P<clock>{CLOCK})"
_IOS = re.compile(rf"[{_MARKS}]*\[[{_MARKS}]*{_STAMP}\]\s(?P<rest>.*)")
_ANDROID = re.compile(rf"[{_MARKS}]*{_STAMP}\s[-–]\s(?P<rest>.*)")

_MAX_NAME_CHARS = 100
_QUOTE = re.compile('["“”„«»「」]')
_NOTICE_VERB = re.compile(r" (changed (the|this|their) |created (the )?group|pinned a message)")
_ATTACHMENT = [
    re.compile(r"(?P<caption>.*?)<(?P<label>[^<>:：]{1,30})[:：]\s?(?P<name>[^<>/]{1,250}\.\w{2,5})>"),
    re.compile(r"(?P<caption>)(?P<name>[^<>/]{1,250}\.\w{2,5}) ?[(<（](?P<label>[^()<>]{1,40})[)>）]"),
]
_ATTACHED = re.compile(r"attached|anhang|angehängt|adjunto|joint|allegato|anex|bijge|添付|附件|附加", re.IGNORECASE)
_APP_FILE_NAME = re.compile(r"[A-Z]{3}-\d{8}-WA\d+|\d{8}-[A-Z]+-")
# What iOS words itself although a person sent it: media left out, a location or a poll.
_SENT = re.compile(r"(omitted|weggelassen|weggelaten|omitid[oa]|omise?|absente?|omess[oa]|ocultad[oa])$|https?://|\n")
_NOT_SAID = re.compile(
    r"(This message was deleted|You deleted this message|Missed (group )?(voice|video) call"
    r"|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Se eliminó este mensaje"
    r"|Eliminaste este mensaje|Ce message a été supprimé|Vous avez supprimé ce message|Mensagem apagada"
    r"|Questo messaggio è stato eliminato|Dit bericht is verwijderd)\.?"
)
_EDITED = re.compile(
    r"<(This message was edited|Diese Nachricht wurde bearbeitet|Se editó este mensaje|Ce message a été modifié"
    r"|Mensagem editada|Questo messaggio è stato modificato|Dit bericht is bewerkt)\.?>$"
)
_TITLE = re.compile(
    r"(?:WhatsApp[ -]Chat (?:with|mit|met|-)|(?:Chat de|Chat|Discussion|Conversa do) WhatsApp (?:con|avec|com)) "
    r"(.+?)(?: \(\d+\))?(?:\.txt|\.zip)?"
)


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


def _recognises(head: str) -> bool:
    for line in [line for line in head.split("\n") if line.strip()][:5]:
        if _IOS.match(line) or _ANDROID.match(line):
            return True
        if '"' in line:  # a table or JSON that quotes a chat
            break
    return False


def _read(source: Source) -> Iterator[RawMessage]:
    times = Times(source, (entry.stamp for entry in source.survey(_entries)))
    key, title = "", _title_in_path(source.file.path)
    for entry in _entries(source):
        where = f"line {entry.line}"
        body = "\n".join(line.rstrip() for line in entry.lines).strip()
        text = _EDITED.sub("", body.translate(_WITHOUT_MARKS).strip()).strip()
        attached = _attachment(source, text, where)
        if not attached and _is_notice(entry, body, text):
            if not key:
                title = title or entry.sender  # iOS files its opening notice under the chat's name
            source.notice(where, text)
            continue
        time = times.parse(entry.stamp, where)
        if not key:
            # Exports with and without media word an attachment differently.
            media = attached or entry.marked or text.startswith("<")
            key = f"whatsapp:{opening_key(entry.sender, time, '' if media else text)}"
            title = title or ("WhatsApp chat" if source.stem == "_chat" else source.stem)
        text, images = attached or (text, ())
        yield RawMessage(key, title or "", text, entry.sender, time, images=images, line=entry.line)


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
            stamp = f"{match['date']} {match['clock']}"
            entry = _Entry(number, stamp, sender, [body], ios=match.re is _IOS, marked=line.startswith(_APP_MARK))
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
    name = " ".join(rest[: colon.start()].translate(_WITHOUT_MARKS).split())
    # A notice can hold a colon too, most often inside a quoted group name.
    if len(name) > _MAX_NAME_CHARS or len(_QUOTE.findall(name)) % 2 or _NOTICE_VERB.search(name):
        return None, rest
    return name.removeprefix("~").strip() or name, rest[colon.end() :]


def _is_notice(entry: _Entry, body: str, text: str) -> bool:
    if entry.sender is None or _NOT_SAID.fullmatch(text):
        return True
    return entry.ios and body.startswith("\u200e") and not entry.marked and not _SENT.search(text)


def _attachment(source: Source, text: str, where: str) -> tuple[str, tuple[ImageRef, ...]] | None:
    """The text and images of a message that carries a file. Files other than images stay named in the text."""
    lines = text.split("\n")
    for index in (0, len(lines) - 1):  # Android puts a caption after the file, iOS before it
        for match in filter(None, (pattern.fullmatch(lines[index]) for pattern in _ATTACHMENT)):
            name = match["name"].strip()
            file = source.bundle.find(source.file, name)
            if not (file or _ATTACHED.search(match["label"]) or _APP_FILE_NAME.match(name)):
                continue
            if name.lower().endswith(SUFFIXES) or (file and holds_picture(file)):
                lines[index] = match["caption"].strip()
                return "\n".join(lines), (source.image(name, file, where),)
            if file:
                source.bundle.claim(file)
            return text, ()
    return None


def _title_in_path(path: str) -> str | None:
    parts = path.translate(_WITHOUT_MARKS).split("/")[-2:]
    return next((match[1] for part in reversed(parts) if (match := _TITLE.fullmatch(part))), None)


FORMAT = Format(
    "whatsapp",
    "WhatsApp",
    _recognises,
    _read,
    side_files=("???-????????-WA*", "????????-VIDEO-*", "????????-AUDIO-*", "????????-GIF-*"),
)
