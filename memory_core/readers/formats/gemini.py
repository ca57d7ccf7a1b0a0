"""Gemini's part of Google Takeout's "My Activity": a log of prompts and answers, as JSON or as a web page."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from memory_core.readers.files import File
from memory_core.readers.parsing.assistant_chats import paragraphs, time_of
from memory_core.readers.parsing.html_text import BLOCKS, html_text
from memory_core.readers.parsing.json_conversations import record_paths
from memory_core.readers.parsing.message_body import as_text
from memory_core.readers.parsing.takeout import PRODUCT, Activity, activity_messages
from memory_core.readers.parsing.times import Times
from memory_core.readers.records import RawMessage, UnreadableFile
from memory_core.readers.source import Format, Source

_SIDE_FILES = ("Takeout/*", "archive_browser.html", "MyActivity.*", "My Activity.*")
_PAGE = re.compile(r"\s*(?:<!--.*?-->\s*)?<(?:!doctype|html|head|body|div)", re.IGNORECASE | re.DOTALL)
_CELL = re.compile(r"""(?=<div\s[^<>]{0,200}?\bouter-cell\b)""")
_PAST_THE_STYLES_BYTES = 2**20
_STAMP = re.compile(r"(?=.*\d{4})(?=.*\d[:.]\d\d).{10,80}")
_COUNT_OF_FILES = re.compile(r"Attached \d+ files?\.|\d+ generated (?:image|video)s?\.")


def _is_json(head: str) -> bool:
    paths = record_paths(head)
    # Other products' records can have Gemini for a header, as when its site was visited.
    if "products" in paths:
        names = re.findall(r'"products"\s*:\s*\[?\s*"([^"]*)"', head)
        return bool(paths & {"header", "title", "safeHtmlItem"}) and any(map(PRODUCT.search, names))
    if "header" in paths:
        return "title" in paths and any(map(PRODUCT.search, re.findall(r'"header"\s*:\s*"([^"]*)"', head)))
    return "safeHtmlItem" in paths


def _read_json(source: Source) -> Iterator[RawMessage]:
    log = []
    try:
        for number, record in enumerate(source.json_items(), 1):
            with source.record(where := f"record {number}"):
                log.append(_json_activity(source, record, where))
    except UnreadableFile:
        yield from activity_messages(source, log)
        raise
    yield from activity_messages(source, log)


def _json_activity(source: Source, record: Any, where: str) -> Activity:
    product = ", ".join(_fields(record.get("products") or record.get("header") or "Gemini", "name"))
    if not PRODUCT.search(product):
        return Activity(where, product, "")
    pages = _fields(record.get("safeHtmlItem"), "html")
    title = as_text(record.get("title") if pages else record["title"]).strip()
    if title.startswith("Created Gemini Canvas"):
        title = "\n".join([title, *_fields(record.get("subtitles"), "name")])
    files = [
        path for name in ("attachedFiles", "imageFile", "audioFiles") for path in _fields(record.get(name), "name")
    ]
    subtitles = [subtitle for subtitle in _listed(record.get("subtitles")) if isinstance(subtitle, dict)]
    return Activity(
        where,
        product,
        title,
        time_of(source, record.get("time"), where),
        paragraphs(*map(html_text, pages)),
        links=[*_fields(record.get("details"), "url"), *_fields(record.get("titleUrl"), "url")],
        sent=_local([*files, *_fields(subtitles, "url")]),
        drawn=[path for page in pages for path in _paths(LexborHTMLParser(page).css("img"))],
    )


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _fields(value: Any, name: str) -> list[str]:
    """The texts in a field that may be one or a list, of strings or of objects that hold theirs under `name`."""
    found = (item.get(name) if isinstance(item, dict) else item for item in _listed(value))
    return [text for text in found if text and isinstance(text, str)]


def _local(addresses: Iterable[str]) -> list[str]:
    return [address for address in addresses if address and not re.match(r"[a-z]+:|[#/]", address)]


def _paths(nodes: Iterable[LexborNode]) -> list[str]:
    return _local(unquote(node.attributes.get("src") or node.attributes.get("href") or "") for node in nodes)


def _is_html(head: str) -> bool:
    cells = islice(_cells([head]), 20) if _PAGE.match(head) else ()
    return any(PRODUCT.search(_product(LexborHTMLParser(cell))) for cell in cells)


def _is_styled_html(file: File) -> bool:
    """Takeout puts a style sheet before the first record that is longer than the start by which files are known."""
    return bool(_PAGE.match(_loosely(file.head(256)))) and _is_html(_loosely(file.head(_PAST_THE_STYLES_BYTES)))


def _loosely(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace")


def _cells(lines: Iterable[str]) -> Iterator[str]:
    """The HTML of each record. They are parsed apart, so that an unclosed tag in one does not swallow the next."""
    cell: list[str] = []
    for line in lines:
        rest, *starts = _CELL.split(line)
        if cell:
            cell.append(rest)
        for start in starts:
            if cell:
                yield "".join(cell)
            cell = [start]
    if cell:
        yield "".join(cell)


def _product(cell: LexborHTMLParser) -> str:
    """The caption starts with "Products:" and the product. The header may name an app or a site instead."""
    caption, header = cell.css_first(".mdl-typography--caption"), cell.css_first(".header-cell")
    if caption and (label := caption.css_first("b")) and not re.match("Details|Why", label.text()):
        named = (
            text for node in caption.iter(include_text=True) if node.is_text_node and (text := node.text().strip())
        )
        return next(named, "")
    return header.text().strip() if header else ""


def _read_html(source: Source) -> Iterator[RawMessage]:
    log, stamps, html = [], [], ""
    for number, html in enumerate(_cells(source.lines()), 1):
        activity, stamp = _html_activity(LexborHTMLParser(html), f"record {number}")
        if activity.title and not stamp:
            source.note(activity.where, "No time is found in it; its messages are kept without one.")
        log.append(activity)
        stamps.append(_plain_stamp(stamp))
    times = Times(source, reversed(stamps))
    for activity, stamp in zip(log, stamps, strict=True):
        activity.time = times.parse(stamp, activity.where)
    _report_zones(source, log)
    yield from activity_messages(source, log)
    if html.count("<div") > html.count("</div"):
        raise UnreadableFile(f"The page is cut short at record {len(log)}. Download or export it again.")


def _plain_stamp(stamp: str) -> str:
    """Google never writes the month first in a date with dots, so its order need not be guessed."""
    stamp = re.sub(r"^(\d\d?)\. ?(\d\d?)\. ?(\d{4})\.?(?:\sг\.)?", r"\3-\2-\1", stamp.strip())
    return stamp.replace("−", "-")


def _report_zones(source: Source, log: list[Activity]) -> None:
    """A name such as PST or BST has one usual meaning, but not only one."""
    for name, offset in sorted(
        {(str(at.time.tzname()), f"{at.time:%z}") for at in log if at.time and at.time.utcoffset()}
    ):
        if name.isalpha():
            source.note("the times", f"{name} is read as {offset}. If it means another zone, export the log as JSON.")


def _html_activity(cell: LexborHTMLParser, where: str) -> tuple[Activity, str]:
    """A record, and its time as written. Its first cell is the prompt, the time and the answer, in that order."""
    product, body = _product(cell), cell.css_first(".content-cell")
    if not body or not PRODUCT.search(product):
        return Activity(where, product, ""), ""
    nodes = list(body.iter(include_text=True))
    stamps = [at for at, node in enumerate(nodes) if at and node.is_text_node and _STAMP.fullmatch(node.text().strip())]
    if stamps:
        # A prompt may quote a time, but the record's own comes after it.
        before, stamp, after = nodes[: stamps[-1]], nodes[stamps[-1]].text(), nodes[stamps[-1] + 1 :]
    else:
        at = next((at for at, node in enumerate(nodes) if node.tag in BLOCKS), len(nodes))
        before, stamp, after = nodes[:at], "", nodes[at:]
    title, sent = _prompt(before)
    sent += _paths(cell.css(".mdl-typography--text-right [src]"))
    answer = "".join(node.html or "" for node in after)
    links = [node.attributes.get("href") or "" for node in cell.css("a") if not _is_in_answer(node, body)]
    drawn = _paths(LexborHTMLParser(answer).css("img"))
    return Activity(where, product, title, None, html_text(answer), links, sent, drawn), stamp


def _is_in_answer(link: LexborNode, body: LexborNode) -> bool:
    parent = link.parent
    while parent and parent.parent and parent.parent.mem_id != body.mem_id:
        parent = parent.parent
    return bool(parent and parent.parent)


def _prompt(nodes: list[LexborNode]) -> tuple[str, list[str]]:
    """The title, without the lines below it that count and link to its files, and those files."""
    lines: list[list[LexborNode]] = [[]]
    for node in nodes:
        if node.tag == "br":
            lines.append([])
        else:
            lines[-1].append(node)
    kept: list[str] = []
    files: list[str] = []
    for line in lines:
        text = "".join(node.text() for node in line).rstrip()
        linked = _paths(node for node in line if node.tag in ("a", "img"))
        if linked and not files and len(kept) > 1 and len(kept[-1]) < 50 and re.search(r"\d", kept[-1]):
            kept.pop()  # "Attached 2 files.", in any language
        if not (kept and linked):
            kept.append(text)
        files += linked
    return "\n".join(text for text in kept if not _COUNT_OF_FILES.fullmatch(text.strip())).strip(), files


JSON = Format("gemini", "Gemini", _is_json, _read_json, _SIDE_FILES)
HTML = Format("gemini-html", "Gemini", _is_html, _read_html, _SIDE_FILES, recognises_file=_is_styled_html)
