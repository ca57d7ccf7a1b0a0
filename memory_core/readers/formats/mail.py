"""Mail: one to a file (eml, emlx), or many, each after a line that starts with `From ` (mbox) or simply joined.

A mailbox is in no order and may be gigabytes long. So a first pass notes where each mail lies and when it was sent,
and a second parses them one at a time, oldest first.
"""

import base64
import codecs
import hashlib
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.errors import MessageError
from email.header import decode_header
from email.message import Message
from email.parser import BytesFeedParser, BytesParser
from email.policy import Compat32
from email.utils import getaddresses, parsedate_to_datetime
from functools import partial
from io import BufferedReader
from mimetypes import guess_extension
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from memory_core.readers.files import File
from memory_core.readers.limits import MAX_RECORD_CHARS
from memory_core.readers.parsing import emlx
from memory_core.readers.parsing.assistant_chats import instant, paragraphs
from memory_core.readers.parsing.chat_folders import once
from memory_core.readers.parsing.joined_mails import TECHNICAL, joined_mails
from memory_core.readers.parsing.mail_labels import DRAFT, Discarded, discarded_as
from memory_core.readers.parsing.mail_text import INLINE_IMAGE, MailText, divided, from_html, only_repeats
from memory_core.readers.parsing.message_body import Body, claim, tally, time_of
from memory_core.readers.records import QUOTED, RawMessage, UnreadableFile
from memory_core.readers.source import HEAD_BYTES, Format, Source, excerpt
from memory_core.text import guess_encoding

_SEPARATOR = re.compile(rb"From (?:-?\s*$|(?:\S*|\S+ at \S+|.{1,200}@\S+) +\w{3},? .{3,15}\d\d?:\d\d)")
_HEADER = re.compile(rb"([A-Za-z][\w.-]*):")
_ESCAPED_FROM = re.compile(rb"^>(?=>*From )", re.MULTILINE)
_REPLY, _FORWARD = "re|aw|sv|antw|odp|res|回复|回覆|答复", "fwd?|wg|tr|rv|enc|转发|轉寄|転送"
_PREFIX = re.compile(rf"\s*(?:\[[^\]]{{1,30}}\]\s*)?(?:({_REPLY})|({_FORWARD}))(?:\[\d+\])?\s?[:：]\s*", re.IGNORECASE)
# Mail programs name the narrower set, and use the wider.
_WIDER = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932", "ks_c_5601-1987": "cp949"}
_STUB_CHARS = 200
_COMPARED_BYTES = 2**18
"""A mail's text comes before its attachments."""
_QUOTED = "Mails whose quotes of earlier mails are left out"
_ONLY_QUOTED = f"Replies whose quotes have words that this import lacks, and are kept in the column {QUOTED!r}"
_QUOTED_IMAGES = "Images in quotes and signatures left out"


class _Policy(Compat32):
    """The modern policy is several times slower, and raises on many a real header."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return " ".join(_decoded(value.encode("utf-8", "surrogateescape"), None).split())


class _Place(NamedTuple):
    sent: float
    line: int
    start: int
    end: int
    is_draft: bool = False


@dataclass
class _Threads:
    """The mails that are met so far, oldest first."""

    by_id: dict[str, str] = field(default_factory=dict)
    by_subject: dict[tuple[str, str], str] = field(default_factory=dict)
    """For replies that name no mail: by the subject and each person who had it."""
    parsers: dict[str, Callable[[], Message]] = field(default_factory=dict)
    """Each reads its mail again, for a quote to be compared with."""

    def add(self, mail: Message, own_id: str) -> str:
        earlier, subject = _earlier(mail), _topic(mail).casefold()
        people = [address for name in ("From", "To", "Cc") for _, address in _people(mail, name)]
        thread = mail["X-GM-THRID"] or next(filter(None, map(self.by_id.get, [own_id, *reversed(earlier)])), None)
        if not thread and not earlier and people and _PREFIX.match(_header(mail, "Subject")):
            thread = self.by_subject.get((subject, people[0]))
        thread = self.by_id[own_id] = thread or next(iter(earlier), own_id)
        self.by_subject.update(((subject, address), thread) for address in people)
        return thread


def _recognises(head: str) -> bool:
    lines = emlx.without_length(head.lstrip().encode(errors="replace")).split(b"\n")
    is_mailbox = bool(_SEPARATOR.match(lines[0]))
    fields = {}
    for line in lines[is_mailbox:-1]:
        if name := _HEADER.match(line):
            fields[name[1].lower()] = line
        elif not line.strip():
            break
        elif not line.startswith((b" ", b"\t")):
            return False
    is_signed = b"@" in fields.get(b"from", b"") and b"date" in fields
    is_technical = not TECHNICAL.isdisjoint(fields)
    return len(fields) > 1 and (is_mailbox or is_technical or (is_signed and not _is_printed_run(head, fields)))


def _is_printed_run(head: str, fields: dict[bytes, bytes]) -> bool:
    """Several mails that are written one below the other, which would all be taken for the first one's words."""
    subject = fields.get(b"subject", b"").decode().partition(":")[2]
    return not _PREFIX.match(subject) and bool(re.search(r"\n[-=_*\s]*\nFrom:.*@", head))


def _read(source: Source) -> Iterator[RawMessage]:
    with _rewindable(source) as stream, tally(source, "the mail") as left_out:
        places = sorted(_places(source, stream))
        threads = once(source, "mail", partial(_loose_threads, source)) if len(places) == 1 else _Threads()
        met: set[str] = set()
        for place in places:
            with source.record(where := f"line {place.line}"):
                if place.end - place.start > MAX_RECORD_CHARS:
                    source.skip(where, f"The mail is over {MAX_RECORD_CHARS // 10**6} MB. Remove its attachments.")
                    continue
                mail = _parsed(stream, place)
                if (own_id := _id(mail)) in met:
                    source.skip(where, f"It is a second copy of a mail: {excerpt(_header(mail, 'Subject'))}")
                elif kind := _discarded(source, mail):
                    left_out[kind.heading] += 1
                    source.skip(where, f"{kind.reason}: {excerpt(_header(mail, 'Subject'))}")
                elif place.is_draft:
                    source.skip(where, f"{DRAFT.reason}: {excerpt(_header(mail, 'Subject'))}")
                else:
                    met.add(own_id)
                    if len(places) > 1:
                        opening = place._replace(end=min(place.end, place.start + _COMPARED_BYTES))
                        threads.parsers[own_id] = partial(_parsed, stream, opening)
                    yield _message(source, mail, place.line, threads, left_out)


def _discarded(source: Source, mail: Message) -> Discarded | None:
    kind = discarded_as(_header(mail, "X-Gmail-Labels"))
    return kind if kind is DRAFT or not source.options.format else None


@contextmanager
def _rewindable(source: Source) -> Iterator[IO[bytes]]:
    """The file itself, or a copy of one that is in a zip or that an editor has saved in its own way."""
    head = source.file.head(HEAD_BYTES)
    is_resaved = b"\0" in head[:8] or b"\n" not in head
    with source.file.open() as stream:
        if isinstance(stream, BufferedReader) and not is_resaved:
            yield stream
            return
        with TemporaryFile() as copy:
            if is_resaved:
                copy.writelines(line.encode(errors="replace") for line in source.lines())
            else:
                shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield copy


def _places(source: Source, stream: IO[bytes]) -> Iterator[_Place]:
    """A body's `From ` is not always escaped, so a mail begins only where a date and a header follow."""
    start, first_line, at, sent = -1, 1, 0, 0.0
    in_header = False
    separator: int | None = None
    for number, line in enumerate(iter(partial(stream.readline, HEAD_BYTES), b""), 1):
        if number == 1 and line.startswith(codecs.BOM_UTF8):
            at, line = len(codecs.BOM_UTF8), line.removeprefix(codecs.BOM_UTF8)
        if (separator is not None or start < 0) and _HEADER.match(line):
            if separator is None:
                yield from _unseparated(source, stream, at, number)
                return
            if start >= 0:
                yield _Place(sent, first_line, start, separator)
            in_header, start, first_line = True, at, number - 1
        if in_header:
            in_header = bool(line.strip())
            if line[:5].lower() == b"date:" and (time := _time(line[5:].decode("latin-1"))):
                sent = instant(time)
        separator = at if line[:5] == b"From " and _SEPARATOR.match(line) else None
        at += len(line)
    if start >= 0:
        yield _Place(sent, first_line, start, at)


def _unseparated(source: Source, stream: IO[bytes], start: int, line: int) -> Iterator[_Place]:
    is_apples, sent = emlx.is_emlx(stream), 0.0
    mails = list(joined_mails(stream, start, line))
    if len(mails) > 1:
        source.note("the mail", f"It holds {len(mails):,} mails with no separators. Each begins at its header.")
    for mail in mails:
        sent = instant(time) if (time := _time(mail.date)) else sent
        end, is_draft = emlx.ending(stream, mail.start, mail.end) if is_apples else (mail.end, False)
        yield _Place(sent, mail.line, mail.start, end, is_draft)


def _parsed(stream: IO[bytes], place: _Place) -> Message:
    """A piece at a time: given a whole mail, the parser takes ten times its size in memory."""
    parser = BytesFeedParser(policy=_Policy())
    stream.seek(place.start)
    while piece := stream.read(min(HEAD_BYTES, place.end - stream.tell())):
        parser.feed(_ESCAPED_FROM.sub(b"", piece + stream.readline(place.end - stream.tell())))
    return parser.close()


def _loose_threads(source: Source) -> _Threads:
    """A folder of eml files is one mailbox."""
    headers = []
    for file in source.bundle.files:
        with suppress(UnreadableFile):
            if file.name.lower().endswith((".eml", ".emlx")):
                head = _opening(file, HEAD_BYTES)
                headers.append((BytesParser(policy=_Policy()).parsebytes(re.split(rb"\n\r?\n", head)[0]), file))
    threads = _Threads()
    for mail, file in sorted(headers, key=lambda one: instant(time) if (time := _time(one[0]["Date"])) else 0):
        if mail["Message-ID"] and not _discarded(source, mail):
            threads.add(mail, _id(mail))
            threads.parsers[_id(mail)] = partial(_parsed_file, file)
    return threads


def _parsed_file(file: File) -> Message:
    with suppress(UnreadableFile):
        return BytesParser(policy=_Policy()).parsebytes(_opening(file, _COMPARED_BYTES))
    return Message()


def _opening(file: File, size: int) -> bytes:
    return emlx.without_length(file.head(size).removeprefix(codecs.BOM_UTF8))


def _message(source: Source, mail: Message, line: int, threads: _Threads, left_out: Counter[str]) -> RawMessage:
    body, own_id, earlier = Body(source, f"line {line}", left_out), _id(mail), _earlier(mail)
    name, address = next(iter(_people(mail, "From")), ("", ""))
    prefix = _PREFIX.match(subject := _header(mail, "Subject"))
    is_forward = bool(prefix and prefix[2])
    is_reply = bool(earlier or prefix) and not is_forward
    written, files = _content(mail)
    text = divided(written, name, is_reply=is_reply, is_forward=is_forward)
    body.add("" if is_reply else subject, INLINE_IMAGE.sub("", text.own))
    _attach(body, mail, files, text)
    if body.is_empty:
        body.add(subject)
    answered = threads.parsers.get(earlier[-1]) if earlier and text.quoted else None
    is_quote_elsewhere = answered is not None and only_repeats(text.quoted, _content(answered())[0])
    if text.quoted:
        left_out[_QUOTED if is_quote_elsewhere else _ONLY_QUOTED] += 1
    fields = {
        "subject": subject,
        "from address": address,
        **{kind.lower(): "; ".join(who or at for who, at in _people(mail, kind)) for kind in ("To", "Cc")},
        "labels": _header(mail, "X-Gmail-Labels"),
        "signature": INLINE_IMAGE.sub("", text.signature),
        QUOTED: "" if is_quote_elsewhere else text.quoted,
    }
    return RawMessage(
        f"mail:{threads.add(mail, own_id)}",
        _topic(mail) or "(no subject)",
        body.text,
        name or address,
        _time(mail["Date"]) or time_of(source, mail["Date"] or "", body.where),
        own_id,
        tuple(body.images),
        line,
        reply_to=earlier[-1] if earlier else None,
        identity=(own_id,),
        fields=fields,
    )


def _attach(body: Body, mail: Message, files: Iterable[Message], text: MailText) -> None:
    repeated = set(INLINE_IMAGE.findall(text.quoted + text.signature)) - set(INLINE_IMAGE.findall(text.own))
    for part in files:
        name = _words(part.get_filename() or "") or f"attachment{guess_extension(part.get_content_type()) or ''}"
        file = emlx.attachment(body.source, mail, part, name) if emlx.is_apart(part) else File.of(name, _bytes(part))
        if (part["Content-ID"] or "").strip("<>") in repeated:
            body.left_out[_QUOTED_IMAGES] += 1
            claim(body.source, file)
        else:
            body.attach(name, file)


def _content(part: Message) -> tuple[str, list[Message]]:
    """A part's text, and the files in it."""
    kind = part.get_content_type()
    if not part.is_multipart():
        is_body = kind in ("text/plain", "text/html") or kind.startswith("multipart/")  # one that has lost its bounds
        if not is_body or part.get_content_disposition() == "attachment" or emlx.is_apart(part):
            return "", [part]
        return _text(part), []
    parts = [inner for inner in part.get_payload() if isinstance(inner, Message)]
    if kind == "multipart/alternative":
        return _best_form(parts)
    contents = list(map(_content, parts))
    text, files = paragraphs(*(text for text, _ in contents)), [file for _, files in contents for file in files]
    if kind == "message/rfc822" and parts:
        header = (f"{name}: {_header(parts[0], name)}" for name in ("From", "Date", "Subject"))
        text = "\n".join(["--- Forwarded message ---", *header, "", text])
    return text, files


def _best_form(forms: list[Message]) -> tuple[str, list[Message]]:
    """The plain one, unless it only says to read the other, or the other shows where its images stand."""
    text, files = "", []
    for form in forms:
        if len(text) < _STUB_CHARS or form.is_multipart():
            other, more = _content(form)
            is_fuller = len(text) < _STUB_CHARS and len(other) > 2 * len(text)
            text = other if is_fuller or INLINE_IMAGE.search(other) else text
            files += more
    return text, files


def _text(part: Message) -> str:
    text = re.sub(r"\r+\n?", "\n", _decoded(_bytes(part), part.get_content_charset()))
    if part.get_content_subtype() == "html":
        return from_html(text)
    if str(part.get_param("format")).lower() == "flowed":  # A line that ends in a space goes on in the next.
        joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        return re.sub(r"(?m)^(?!>|-- $)(.+) \n(?=[^>\n])", rf"\1{joint}", text)
    return text


def _bytes(part: Message) -> bytes:
    if str(part["Content-Transfer-Encoding"]).lower() == "base64":
        with suppress(ValueError):  # The library mends what is damaged, but makes several copies on the way.
            return base64.b64decode(str(part.get_payload()))
    return data if isinstance(data := part.get_payload(decode=True), bytes) else b""


def _decoded(data: bytes, charset: str | None) -> str:
    with suppress(LookupError, ValueError):
        return data.decode(_WIDER.get(charset or "", charset or "utf-8"))
    return data.decode(guess_encoding(data), "replace")


def _header(mail: Message, name: str) -> str:
    return _words(mail[name] or "")


def _words(value: str) -> str:
    """With its `=?utf-8?q?…?=` spelled out."""

    def spelled(run: re.Match[str]) -> str:
        with suppress(MessageError):
            return "".join(_decoded(p, charset) if isinstance(p, bytes) else p for p, charset in decode_header(run[0]))
        return run[0]

    return re.sub(r"(?:=\?[^?\s]+\?[bqBQ]\?[^?]*\?=(?:\s+(?==\?))?)+", spelled, value)


def _people(mail: Message, name: str) -> list[tuple[str, str]]:
    """Each one's name and address."""
    value = mail[name] or ""
    if name == "From" and (sender := re.fullmatch(r'([^<>"]*)<([^<>]*)>', value)):  # "Okoro, Ada", without quotes
        return [(_words(sender[1]).strip(" '\""), sender[2].lower())]
    return [(_words(who).strip(" '\""), address.lower()) for who, address in getaddresses([value]) if who or address]


def _id(mail: Message) -> str:
    if given := (mail["Message-ID"] or "").strip("<> "):
        return given.partition(">")[0]
    signs = [mail["Date"], mail["From"], mail["Subject"], _content(mail)[0].split()]
    return hashlib.sha256(ascii(signs).encode()).hexdigest()[:32]


def _earlier(mail: Message) -> list[str]:
    """The ids of the mails that lead to it, from the thread's first to the one that it answers."""
    return re.findall(r"<([^<>\s]+)>", f"{mail['References']} {mail['In-Reply-To']}")


def _topic(mail: Message) -> str:
    subject = _header(mail, "Subject")
    while prefix := _PREFIX.match(subject):
        subject = subject[prefix.end() :]
    return subject


def _time(written: str | None) -> datetime | None:
    with suppress(ValueError, OverflowError, IndexError):
        time = parsedate_to_datetime(written or "")
        return time.replace(tzinfo=UTC) if "-0000" in str(written) else time
    return None


FORMAT = Format(
    "mail",
    "mail (mbox, eml and emlx)",
    _recognises,
    _read,
    side_files=("archive_browser.html", "User Settings/*.json", "*.msf", "*.mbox/table_of_contents", "*.mbox/*.plist"),
    has_unique_ids=True,
)
