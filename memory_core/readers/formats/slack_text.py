"""What a Slack message shows: its markup, and the blocks and attachments that bots write instead."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from memory_core.readers.parsing.message_body import as_text, first_text

_MARKUP = re.compile(r"<([^<>|\s]+)(?:\|([^<>]*))?>")
_TOKEN = re.compile(r"[?&]t=xox[a-z][\w.%-]*|xoxe[.-][\w.%-]*")
_NAMED_ID = re.compile(r"(<[@#]\w+)\|[^<>]*")
_ELEMENTS = {
    "user": "<@{user_id}>",
    "channel": "<#{channel_id}>",
    "usergroup": "<@{usergroup_id}>",
    "broadcast": "<!{range}>",
    "emoji": ":{name}:",
}
_RUNS = ("rich_text_section", "rich_text_quote", "rich_text_preformatted")


def plain(text: str, names: Mapping[str, str]) -> str:
    """Markup as people saw it, without the token that opens the export's files to anyone."""

    def shown(markup: re.Match[str]) -> str:
        target, label = markup[1], markup[2] or ""
        if target[0] in "@#":
            return target[0] + (names.get(target[1:]) or label or target[1:])
        if target[0] == "!":
            return label or f"@{target[1:].rpartition('^')[2]}"
        if ":" not in target:
            return markup[0]
        if not label or label == target:
            return target
        return label if label == target.partition(":")[2].strip("/") else f"{label} ({target})"

    text = _MARKUP.sub(shown, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return _TOKEN.sub("", text)


def lasting(text: str) -> str:
    """Markup without what changes from one export to the next."""
    return _TOKEN.sub("", _NAMED_ID.sub(r"\1", text))


def block_lines(block: Any) -> Iterator[str]:
    """In markup, like a message's own text."""
    if isinstance(block, str):
        yield block
    elif isinstance(block, list):
        for inner in block:
            yield from block_lines(inner)
    elif isinstance(block, dict) and block.get("type") in _RUNS:
        yield "".join(map(_element, block.get("elements") or []))
    elif isinstance(block, dict) and block.get("type") != "actions":
        for key in ("title", "caption", "alt_text", "text", "fields", "elements"):
            yield from block_lines(block.get(key))
        yield from (" | ".join(map(_cell, row)) for row in block.get("rows") or [])


def _cell(cell: Any) -> str:
    if isinstance(cell, dict) and str(cell.get("type")).startswith("raw_"):  # Not in markup.
        return " ".join(_element({"text": first_text(cell, "text", "value")}).split())
    return " ".join(" ".join(block_lines(cell)).split())


def _element(element: Any) -> str:
    kind, text = element.get("type"), as_text(element.get("text"))
    if kind == "link":
        return f"<{element.get('url')}|{text}>"
    if kind in _ELEMENTS:
        return _ELEMENTS[kind].format_map(element)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def forward_lines(attachment: Any) -> list[str]:
    """Someone else's message, under a line that says whose."""
    author = first_text(attachment, "author_name", "author_subname")
    if not author and (key := first_text(attachment, "author_id")):
        author = f"<@{key}>"
    text = first_text(attachment, "text")
    blocks = [block for held in attachment.get("message_blocks") or [] for block in held["message"].get("blocks") or []]
    blocks = [block for block in blocks + (attachment.get("blocks") or []) if not text or block["type"] != "rich_text"]
    lines = [text, *(line for line in block_lines(blocks) if line not in text)]
    if not any(lines) and not attachment.get("files"):
        lines = [first_text(attachment, "fallback")]
    return [f"Forwarded from {author}:" if author else "Forwarded:", *lines]


def attachment_lines(attachment: Any) -> list[str]:
    lines = [first_text(attachment, key) for key in ("pretext", "author_name", "title", "title_link", "text")]
    for field in attachment.get("fields") or []:
        lines.append(": ".join(filter(None, (first_text(field, "title"), first_text(field, "value")))))
    lines += block_lines(attachment.get("blocks"))
    if not any(lines):
        lines = [first_text(attachment, "fallback", "image_url")]
    return [*lines, first_text(attachment, "footer")]
