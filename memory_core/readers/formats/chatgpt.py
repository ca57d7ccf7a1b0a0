"""ChatGPT's data export: a list of conversations, each a tree of turns of which one branch is current."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from memory_core.readers.files import File
from memory_core.readers.records import ImageRef, RawMessage, UnreadableFile
from memory_core.readers.source import Format, Source, excerpt, holds_picture, opening_key
from memory_core.readers.times import from_epoch

_ASSET_NAMES = "conversation_asset_file_names.json"
_ASSET_ID = re.compile(r"file[-_][A-Za-z0-9]+")
_HIDDEN_CONTENT = ("user_editable_context", "model_editable_context", "thoughts", "reasoning_recap")
_MARKER = re.compile("\ue200([^\ue200-\ue202]*)\ue202?([^\ue200\ue201]*)\ue201")
_MARKER_DEBRIS = re.compile("[\ue200-\ue206]|【[^【】†]*†[^【】]*】")


class _Assets:
    """The export's uploaded and generated files, whose names start with their ids."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._files: dict[str, File] = {}
        for file in source.bundle.around(source.file):
            if match := _ASSET_ID.match(file.name):
                self._files.setdefault(match[0], file)
        self._names: dict[str, Any] = {}
        if index := source.bundle.find(source.file, _ASSET_NAMES):
            with source.record(_ASSET_NAMES), suppress(UnreadableFile):
                for names in source.sibling(index).json_items():
                    self._names.update(names)

    def images(self, message: Any, where: str) -> tuple[ImageRef, ...]:
        uploads = {upload.get("id"): upload.get("name") for upload in _metadata(message).get("attachments") or []}
        ids = [
            part["asset_pointer"].rpartition("/")[2]
            for part in _parts(message)
            if isinstance(part, dict) and part.get("content_type") == "image_asset_pointer"
        ]
        for upload, name in uploads.items():
            file = self._files.get(upload)
            if upload in ids:
                continue
            if file and holds_picture(file):
                ids.append(upload)
                continue
            if file:
                self._source.bundle.claim(file)
            self._source.note(where, f"The attachment {name} is not read: only images are.")
        return tuple(self._image(asset, uploads.get(asset), where) for asset in ids)

    def _image(self, asset: str, uploaded_as: Any, where: str) -> ImageRef:
        file = self._files.get(asset)
        stored_as = file.name if file else asset
        return self._source.image(str(self._names.get(stored_as) or uploaded_as or stored_as), file, where)


def _recognises(head: str) -> bool:
    # DeepSeek has `mapping` too, but no `author`.
    return head.lstrip().startswith(("[", "{")) and all(
        re.search(rf'"{key}"\s*:\s*\{{', head) for key in ("mapping", "author")
    )


def _read(source: Source) -> Iterator[RawMessage]:
    assets = _Assets(source)
    for number, conversation in enumerate(source.json_items(), 1):
        where = f"conversation {number}"
        with source.record(where):
            yield from _conversation(source, assets, conversation, where)


def _conversation(source: Source, assets: _Assets, conversation: Any, where: str) -> Iterator[RawMessage]:
    nodes = {key: node for key, node in conversation["mapping"].items() if isinstance(node, dict)}
    title = str(conversation.get("title") or "Untitled")
    where = f"{where} ({excerpt(title)})"
    branch = _current_branch(nodes, conversation.get("current_node"))
    if abandoned := sum(bool(nodes[key].get("message")) for key in nodes.keys() - set(branch)):
        source.skip(where, f"Turns that were edited away or regenerated: {abandoned}.")
    chat_id = conversation.get("conversation_id") or conversation.get("id")
    unseen = 0
    for key in branch:
        if not (message := nodes[key].get("message")):
            continue
        with source.record(f"{where}, message {key}"):
            role = message["author"]["role"]
            visible = _is_visible(message)
            images = assets.images(message, f"{where}, message {key}") if visible else ()
            # A tool's words are for the model, but the images that it draws are shown as the assistant's.
            text = _text(message) if visible and role != "tool" else ""
            if not text.strip() and not images:
                unseen += 1
                continue
            speaker, time = "assistant" if role == "tool" else str(role), _time(message)
            chat_id = chat_id or opening_key(speaker, time, text)
            yield RawMessage(f"chatgpt:{chat_id}", title, text, speaker, time, str(message.get("id") or key), images)
    if unseen:
        source.skip(where, f"System, tool, thinking or blank turns: {unseen}.")


def _current_branch(nodes: dict[str, Any], current: Any) -> list[str]:
    def written(key: str) -> float:
        time = _time(nodes[key].get("message"))
        return time.timestamp() if time else 0

    parents = {key: parent for key, node in nodes.items() if isinstance(parent := node.get("parent"), str)}
    if not parents:
        turns = [key for key, node in nodes.items() if node.get("message")]
        return sorted(turns, key=written) if all(map(written, turns)) else turns
    if not isinstance(current, str) or current not in nodes:
        inner = set(parents.values())
        current = max(reversed(nodes), key=lambda key: (key not in inner, written(key)))
    branch: dict[str, None] = {}
    while current in nodes and current not in branch:
        branch[current] = None
        current = parents.get(current)
    return list(reversed(branch))


def _is_visible(message: Any) -> bool:
    return (
        message["author"]["role"] != "system"
        and message.get("recipient") in (None, "all")
        and not _metadata(message).get("is_visually_hidden_from_conversation")
        and message["content"].get("content_type") not in _HIDDEN_CONTENT
    )


def _metadata(message: Any) -> Any:
    return message.get("metadata") or {}


def _parts(message: Any) -> list[Any]:
    parts = message["content"].get("parts") or message["content"].get("text") or []
    return parts if isinstance(parts, list) else [parts]


def _text(message: Any) -> str:
    pieces = (part.get("text") if isinstance(part, dict) else part for part in _parts(message))
    text = "\n".join(piece for piece in pieces if piece)
    if not text and message["author"]["role"] == "user":  # a file sent without a word is still a turn
        uploads = _metadata(message).get("attachments") or []
        return "\n".join(f"<attached: {u.get('name')}>" for u in uploads if not _is_image_upload(u))
    return _MARKER_DEBRIS.sub("", _MARKER.sub(_shown_for_marker, text))


def _is_image_upload(upload: Any) -> bool:
    return "width" in upload or str(upload.get("mime_type") or upload.get("mimeType")).startswith("image/")


def _shown_for_marker(marker: re.Match[str]) -> str:
    """An entity marker stands for a name in the sentence; the others are citations and widgets."""
    if marker[1].endswith("entity"):
        with suppress(ValueError, LookupError, TypeError):
            return str(json.loads(marker[2])[1])
    return ""


def _time(message: Any) -> datetime | None:
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        return from_epoch(float(message["create_time"]))
    return None


FORMAT = Format(
    "chatgpt",
    "ChatGPT",
    _recognises,
    _read,
    side_files=(
        *("chat.html", "user.json", "user_settings.json", "message_feedback.json", "model_comparisons.json"),
        *("shared_conversations.json", "export_manifest.json", "sora.json", "shopping.json", _ASSET_NAMES),
        "file[-_]" + "[A-Za-z0-9]" * 12 + "*",  # voice clips and documents
    ),
)
