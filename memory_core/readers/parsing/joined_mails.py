"""Where each mail begins in a file that has no separators, as when eml files are joined with `cat`.

A mail begins at a header such as only a mail program writes. One that lies among another mail's parts, or that the
line above introduces, belongs to that mail. The mail before may lack its last line feed, and may end in lines that
look like a header's.
"""

import re
from collections.abc import Iterator
from email.message import Message
from email.parser import BytesHeaderParser
from mmap import ACCESS_READ, mmap
from typing import IO, NamedTuple

from memory_core.readers.parsing.mail_text import introduces_a_mail
from memory_core.readers.source import HEAD_BYTES

TECHNICAL = frozenset({b"message-id", b"mime-version", b"received", b"x-gm-thrid"})
"""Fields that no mail program shows, or puts above a quote."""
_ONCE = frozenset({b"from", b"date", b"subject", b"to", b"message-id"})
_NAME = re.compile(rb"[A-Za-z][\w.-]*(?=:)")
_FIRST_FIELD = re.compile(
    rb"(?<!\s)(?:From|To|Cc|Date|Subject|Sender|Delivered-To|(?:In-)?Reply-To|References|Return-[Pp]ath|Message-I[Dd]"
    rb"|M(?:IME|ime)-[Vv]ersion|Authentication-Results|Received(?=: (?:from|by|\())|(?:X|ARC|DKIM|Content)(?:-\w+)+): "
)
_FIELDS = re.compile(rb"^.*+\n(?:(?:[A-Za-z][\w.-]*+:|[ \t]++\S).*+\n){2,}+", re.MULTILINE)
_BLANK_LINE = re.compile(rb"\n\r?\n")
_MACHINE_DATE = re.compile(rb"date: .*\d\d:\d\d [+-]\d{4}", re.IGNORECASE)
_BETWEEN = re.compile(rb"(?:\xef\xbb\xbf)?(?:From \S+ +\w{3} .{3,15}\d\d:\d\d.*\n)?\Z")
_LOOK_BACK = 400
_MOST_FIELDS = 500


class Joined(NamedTuple):
    line: int
    start: int
    end: int
    date: str


def joined_mails(stream: IO[bytes], start: int, line: int) -> Iterator[Joined]:
    """All of a file's mails, given where the first one's header begins."""
    with mmap(stream.fileno(), 0, access=ACCESS_READ) as data:
        while start < len(data):
            body = blank.end() if (blank := _BLANK_LINE.search(data, start)) else len(data)
            header = BytesHeaderParser().parsebytes(data[start : min(body, start + HEAD_BYTES)])
            end = following = _next_header(data, _past_parts(data, header, body), header)
            if between := _BETWEEN.search(data, max(start, end - _LOOK_BACK), end):
                end = between.start()
            yield Joined(line, start, end, str(header["Date"]))
            if following < len(data):
                line += sum(data[at : min(at + 2**20, following)].count(b"\n") for at in range(start, following, 2**20))
            start = following


def _past_parts(data: mmap, header: Message, body: int) -> int:
    """The start of the first line in which the next mail may begin."""
    if header.get_content_type() == "message/rfc822":
        return blank.end() if (blank := _BLANK_LINE.search(data, body)) else len(data)
    if not (boundary := header.get_boundary()):
        return body
    mark = b"\n--" + boundary.encode(errors="replace")
    last = data.find(mark + b"--", body - 1)
    return max(body, 1 + (last if last >= 0 else data.rfind(mark, body - 1)))


def _next_header(data: mmap, at: int, before: Message) -> int:
    # Mails that a script wrote may have none of the technical fields.
    is_bare = not any(name.decode() in before for name in TECHNICAL)
    for run in _FIELDS.finditer(data, at - 1):
        if (opening := _opening(run[0], is_bare)) is not None:
            start = run.start() + opening
            above = data[max(at, start - _LOOK_BACK) : start].decode(errors="replace").strip().rpartition("\n")[2]
            if not introduces_a_mail(above):
                return start
    return len(data)


def _opening(run: bytes, is_bare: bool) -> int | None:
    """Where the longest header begins that these lines end with, if they end with one."""
    below: dict[bytes, bytes] = {}
    opening, at = None, len(run)
    for line in reversed(run.splitlines(keepends=True)):
        at -= len(line)
        if known := _FIRST_FIELD.search(line):
            name = known[0][:-2].lower()
            is_second = name in _ONCE and name in below
            if not is_second and _is_header(below | {name: line[known.start() :]}, is_bare):
                opening = at + known.start()
        if own := _NAME.match(line):
            if (name := own[0].lower()) in _ONCE and name in below:
                break
            below[name] = line
            if len(below) > _MOST_FIELDS:
                break
    return opening


def _is_header(fields: dict[bytes, bytes], is_bare: bool) -> bool:
    if b"from" not in fields:
        return False
    if TECHNICAL.isdisjoint(fields):
        return is_bare and bool(_MACHINE_DATE.match(fields.get(b"date", b"")))
    return b"date" in fields or b"message-id" in fields
