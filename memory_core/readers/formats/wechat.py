"""WeChat has no export of its own. These are the tables that WeChatMsg writes and that WeClone reads."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from memory_core.pictures import SUFFIXES
from memory_core.readers.parsing.message_body import OWNER
from memory_core.readers.parsing.times import Times
from memory_core.readers.records import ImageRef, KnownBy, RawMessage, UnreadableFile
from memory_core.readers.sheets.cells import Row, filled
from memory_core.readers.sheets.csv_rows import sniff, sniff_head
from memory_core.readers.sheets.header import Opening
from memory_core.readers.sheets.headings import key
from memory_core.readers.sheets.records import Rows
from memory_core.readers.source import Format, Source, excerpt, opening_key, said_at

_HEADERS = ({"strcontent", "issender"}, {"msg", "issender", "typename"})
_BILL = {"交易时间", "交易类型", "交易对方"}
_NAMES_IN_A_TITLE = 3

# A type is a number for WeChatMsg and a name for WeClone.
_TEXT = ("", "1", "text", "文本")
_NOTICE = re.compile(
    r"50|51|1000[02]|system.*|.*call|.*recall.*|revoke.*|pat|系统.*|.*通话|.*撤回.*|拍一拍|.*添加好友.*"
)
_PLACEHOLDERS = {
    name: placeholder
    for placeholder, names in {
        "image": "3 image 图片",
        "voice message": "34 voice 语音",
        "contact": "42 card 名片 推荐公众号",
        "video": "43 video 视频",
        "sticker": "47 sticker 动画表情 用户上传的gif表情",
        "location": "48 location 位置",
        "link or file": "49",
        "file": "file 文件",
    }.items()
    for name in names.split()
}
_IN_GROUP = re.compile(r"([A-Za-z][\w@-]{5,}):\n")
_XML = re.compile(r"<(\?xml|msg|sysmsg|voipmsg|appmsg|revokemsg)\b")


@dataclass(frozen=True)
class _Entry:
    line: int
    id: str
    chat: str
    """The other party's or the group's WeChat id, if the table has it."""
    local_chat: str
    """The chat's number in one computer's database."""
    sender: str
    sender_id: str
    kind: str
    content: str
    attachment: str
    stamp: str


def is_table(opening: Opening) -> bool:
    """Whether it is one of WeChat's tables: a chat, or a bill."""
    return bool(_header(opening))


def table_messages(source: Source, opening: Opening, rows: Rows, place: str) -> Iterator[RawMessage]:
    header = _header(opening)
    if not header:
        raise UnreadableFile("It lacks the columns that WeChatMsg and WeClone use. Read it as CSV (--format csv).")
    if set(filled(header[1])) >= _BILL:
        raise UnreadableFile("This is a WeChat Pay bill, not a chat. Export the chat itself, with WeChatMsg.")
    entries = partial(_entries, rows, header, place)
    times = Times(source, (entry.stamp for entry in source.survey(entries)))
    people: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for entry in source.survey(entries):
        if entry.sender not in (OWNER, "") and not _NOTICE.fullmatch(entry.kind):
            people[entry.chat, entry.local_chat].setdefault(entry.sender_id, entry.sender)
    chats: dict[tuple[str, str], tuple[str, str]] = {}
    for entry in entries(source):
        where = f"{place} {entry.line}"
        if _NOTICE.fullmatch(entry.kind):
            source.notice(
                where, "A call" if entry.kind == "50" else re.sub(r"<[^<>]*>", "", entry.content) or entry.kind
            )
            continue
        time, text = times.parse(entry.stamp, where), _text(entry)
        name = re.split(r"[/\\]", entry.attachment)[-1]
        file = source.bundle.find(source.file, entry.attachment) if name else None
        images: tuple[ImageRef, ...] = ()
        if name and (_PLACEHOLDERS.get(entry.kind) == "image" or name.lower().endswith(SUFFIXES)):
            images = (source.image(name, file, where),)
        elif name:
            images = source.attachment(name, file, where)
        if (chat := (entry.chat, entry.local_chat)) not in chats:
            others = people[chat]
            known_as = entry.chat or f"{entry.local_chat}:{next(iter(others), '') or opening_key(None, time, text)}"
            chats[chat] = f"wechat:{known_as}", _title(entry.chat, list(others.values())) or source.stem
        yield RawMessage(
            *chats[chat],
            text,
            entry.sender,
            time,
            entry.id,
            images,
            entry.line,
            reply_to=_element("svrid", entry.content.partition("<refermsg>")[2]),
            identity=said_at(time, text),
            known_by=KnownBy.ID if entry.chat else KnownBy.OPENING,
        )


def _read(source: Source) -> Iterator[RawMessage]:
    dialect, opening = sniff(source)
    yield from table_messages(source, opening, dialect.rows, "line")


def _header(opening: Opening) -> Row | None:
    for row in [*opening.titles, *filter(None, [opening.header]), *opening.body[:30]]:
        names = set(map(key, row[1]))
        if any(names >= header for header in (*_HEADERS, _BILL)):
            return row
    return None


def _entries(rows: Rows, header: Row, place: str, source: Source) -> Iterator[_Entry]:
    names = [key(name) for name in header[1]]
    for line, cells in rows(source):
        if line <= header[0] or not filled(cells) or cells == header[1]:
            continue
        if filled(cells[len(names) :]):
            source.skip(f"{place} {line}", f"It has {len(cells)} cells, not {len(names)}. Put its text in quotes.")
            continue
        entry = _entry(line, defaultdict(str, zip(names, map(str.strip, cells), strict=False)))
        if re.search(r"\w", entry.stamp) or (entry.content and entry.kind in _TEXT):
            yield entry
        else:
            source.skip(f"{place} {line}", f"It has no time and no text: {excerpt(' '.join(filled(cells)))}")


def _entry(line: int, row: dict[str, str]) -> _Entry:
    chat, content = row["strtalker"] or row["roomname"], row["strcontent"] or row["msg"]
    sender_id = row["sender"] or row["talker"]
    if chat.endswith("@chatroom") and (prefix := _IN_GROUP.match(content)):
        sender_id, content = sender_id or prefix[1], content[prefix.end() :]
    sender_id = sender_id or ("" if chat.endswith("@chatroom") else chat)
    # The name columns may show the other party on every row.
    is_owner = _whole(row["issender"]).lower() in ("1", "true")
    return _Entry(
        line=line,
        # Excel rounds a long id to 7.4E+18.
        id=row["msgsvrid"] if row["msgsvrid"].isdecimal() else _whole(row["localid"] or row["id"]),
        chat=chat,
        local_chat="" if chat else _whole(row["talkerid"]),
        sender=OWNER if is_owner else row["remark"] or row["nickname"] or sender_id,
        sender_id=sender_id or row["nickname"],
        kind=_whole(row["type"]) or row["typename"].lower(),
        content=content,
        attachment=row["src"],
        stamp=row["createtime"] if "E+" not in row["createtime"] and row["createtime"] else row["strtime"],
    )


def _whole(cell: str) -> str:
    """A number that has been through pandas or a spreadsheet may come back as 3.0 or 3E+00."""
    return f"{float(cell):.0f}" if re.fullmatch(r"\d+(\.0+|(\.\d+)?E\+0\d)", cell) else cell


def _text(entry: _Entry) -> str:
    """Any message but a text is XML, most of it keys and addresses that are of no use outside the app."""
    if entry.kind in _TEXT:
        return entry.content
    placeholder = f"<{_PLACEHOLDERS.get(entry.kind) or ('attachment' if entry.kind.isdecimal() else entry.kind)}>"
    if not _XML.search(entry.content):
        return entry.content if entry.content.lower() not in ("", entry.kind) else placeholder
    own, quotes, _ = entry.content.partition("<refermsg>")
    if shared := filled([_element(name, own) for name in (("title",) if quotes else ("title", "des", "url"))]):
        return "\n".join(shared)
    details = re.findall(r'\b(?:transtext|poiname|label|nickname)="([^"]+)"', own)
    return " ".join([placeholder, *map(html.unescape, details)])


def _element(name: str, xml: str) -> str:
    text = xml.partition(f"<{name}>")[2].partition(f"</{name}>")[0].strip()
    return text[9:].removesuffix("]]>") if text.startswith("<![CDATA[") else html.unescape(text)


def _title(chat: str, others: list[str]) -> str:
    if chat and (len(others) != 1 or chat.endswith("@chatroom")):
        return chat
    return ", ".join(others[:_NAMES_IN_A_TITLE]) + (" and others" if len(others) > _NAMES_IN_A_TITLE else "")


def _recognises(head: str) -> bool:
    worth_splitting = re.search(r"is[_ ]?sender|交易对方", head, re.IGNORECASE)
    return bool(worth_splitting) and is_table(sniff_head(head)[1])


FORMAT = Format("wechat", "WeChat CSV", _recognises, _read)
