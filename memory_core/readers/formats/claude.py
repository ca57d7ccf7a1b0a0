"""Claude's data export: conversations whose turns, of every branch, lie in one flat list."""

import re
from collections.abc import Iterator
from typing import Any

from memory_core.pictures import SUFFIXES
from memory_core.readers.parsing.assistant_chats import (
    ASSISTANT,
    USER,
    BranchNode,
    current_branch,
    document,
    moment,
    paragraphs,
    report_rest,
    time_of,
    with_unread_files,
)
from memory_core.readers.parsing.json_conversations import conversation_paths, conversations_in, record_paths
from memory_core.readers.parsing.message_body import as_text, first_text
from memory_core.readers.parsing.unknown_content import unknown_content
from memory_core.readers.records import ImageRef, RawMessage, UnreadableFile
from memory_core.readers.source import Format, Source, excerpt, opening_key

_SPEAKERS = {"human": USER, "user": USER, "assistant": ASSISTANT}
_ROOT = "00000000-0000-4000-8000-000000000000"
_NOT_SHOWN = re.compile(
    r"(?:```\s{0,2})?This block is not supported on your current device yet\.(?:\s*```)?"
    r"|<antThinking>[^<]*</antThinking>"
)
_INLINE_ARTIFACT = re.compile(r'<antArtifact\b(?:[^<>]*?\stitle="([^"]*)")?[^<>]*>')
_WRITING_TOOLS = ("artifacts", "create_file", "str_replace")


def _recognises(head: str) -> bool:
    return "chat_messages" in conversation_paths(head, "chat_messages") or _is_manifest(head)


def _is_manifest(head: str) -> bool:
    return "data_files.export_url" in record_paths(head)


def _what_to_download(source: Source) -> str:
    """The links are not repeated, since they open the export to anyone."""
    files = [file for _, file in source.json_lists("data_files")]
    chats = [file for file in files if "conversations" in first_text(file, "category", "filename")]
    names = excerpt(", ".join(filter(None, (first_text(file, "filename") for file in chats or files))))
    return (
        "This is the list of links from Claude's email, and holds no conversations. Open it in a text editor, and "
        f"download {names or 'each zip'} from its export_url, in a browser that is signed in to Claude. Import that."
    )


def _read(source: Source) -> Iterator[RawMessage]:
    if _is_manifest(source.head()):
        raise UnreadableFile(_what_to_download(source))
    for number, conversation in enumerate(conversations_in(source, "chat_messages"), 1):
        with source.record(where := f"conversation {number}"):
            yield from _conversation(source, conversation, where)


def _conversation(source: Source, conversation: Any, where: str) -> Iterator[RawMessage]:
    title, chat_id = str(conversation.get("name") or ""), conversation.get("uuid") or conversation.get("id")
    where = f"{where} ({excerpt(title)})" if title else where
    kept = unseen = 0
    for number, turn in _branch(source, conversation, where):
        with source.record(at := f"{where}, message {number}"):
            speaker = _SPEAKERS.get(turn["sender"].lower())
            text, images = _content(source, turn, at) if speaker else ("", ())
            if not text and not images:
                if speaker and (reason := unknown_content({"content": _other_blocks(turn)})):
                    source.skip(at, reason)
                else:
                    unseen += 1
                continue
            time, turn_id = time_of(source, turn.get("created_at"), at), as_text(turn.get("uuid"))
            chat_id, title = chat_id or opening_key(speaker, time, text), title or excerpt(text)
            kept += 1
            identity = (turn_id or speaker, text)
            yield RawMessage(f"claude:{chat_id}", title, text, speaker, time, turn_id, images, identity=identity)
    report_rest(source, where, kept, unseen)


def _branch(source: Source, conversation: Any, where: str) -> list[tuple[int, Any]]:
    """The turns of the current branch, each with its place in the list."""
    turns: dict[str, tuple[int, Any]] = {}
    for number, turn in enumerate(conversation["chat_messages"] or [], 1):
        with source.record(f"{where}, message {number}"):
            key = as_text(turn.get("uuid"))
            turns[key if key and key not in turns else f"#{number}"] = number, turn
    named = {key: str(turn.get("parent_message_uuid")) for key, (_, turn) in turns.items()}
    linked = not turns.keys().isdisjoint(named.values())
    nodes, previous = {}, None
    for key, (_, turn) in turns.items():
        # A turn from before parents were recorded, or whose parent is lost, follows the one above it.
        parent = named[key] if named[key] in turns or named[key] == _ROOT else previous
        nodes[key], previous = BranchNode(parent if linked else None, moment(turn.get("created_at"))), key
    return [turns[key] for key in current_branch(source, nodes, conversation.get("current_leaf_message_uuid"), where)]


def _content(source: Source, turn: Any, where: str) -> tuple[str, tuple[ImageRef, ...]]:
    """What was written, then what was pasted or attached. Images are named in an export, but never included."""
    attachments = turn.get("attachments") or []
    read = [file for file in attachments if file.get("extracted_content")]
    text = paragraphs(
        _written(turn), *(document("attached", file.get("file_name"), file["extracted_content"]) for file in read)
    )
    files = [*attachments, *(turn.get("files") or turn.get("files_v2") or [])]
    unread = {as_text(file.get("file_name")): file for file in files if file.get("file_name")}
    for file in read:
        unread.pop(file.get("file_name"), None)
    images = [
        name for name, file in unread.items() if name.lower().endswith(SUFFIXES) or file.get("file_kind") == "image"
    ]
    text = with_unread_files(source, text, [name for name in unread if name not in images], where)
    return text, tuple(source.image(name, None, where) for name in images)


def _written(turn: Any) -> str:
    content = turn.get("content") or []
    blocks = content if isinstance(content, list) else [content]
    blocks = [block if isinstance(block, dict) else {"type": "text", "text": block} for block in blocks]
    pieces = [_block(block) for block in blocks]
    if not any(piece.strip() for piece, block in zip(pieces, blocks, strict=True) if block.get("type") != "tool_use"):
        # `text` repeats the blocks, thinking and all.
        text = as_text(turn.get("text"))
        for block in blocks:
            text = text.replace(as_text(block.get("thinking")), "")
        pieces.insert(0, text)
    if turn["sender"].lower() != ASSISTANT:
        return paragraphs(*pieces)
    text = paragraphs(*(_NOT_SHOWN.sub("", piece) for piece in pieces)).replace("</antArtifact>", "")
    return _INLINE_ARTIFACT.sub(lambda tag: document("artifact", tag[1], None), text).strip()


def _other_blocks(turn: Any) -> list[Any]:
    content = turn.get("content") or []
    blocks = content if isinstance(content, list) else [content]
    return [block for block in blocks if isinstance(block, dict) and block.get("type") != "text"]


def _block(block: Any) -> str:
    kind = str(block.get("type")).strip().lower()
    if kind in ("text", "voice_note"):
        return as_text(block.get("text"))
    if kind == "tool_use" and block.get("name") in _WRITING_TOOLS:
        call = block["input"] if isinstance(block.get("input"), dict) else {}
        name = call.get("title") or call.get("path") or call.get("id")
        if whole := call.get("content") or call.get("file_text"):
            return document("artifact", name, whole)
        if changed := call.get("new_str"):
            return document("artifact edited", name, changed)
    return ""


FORMAT = Format(
    "claude",
    "Claude",
    _recognises,
    _read,
    branches=True,
    side_files=("users.json", "projects.json", "projects/*.json", "memories.json", "login_history.json"),
)
