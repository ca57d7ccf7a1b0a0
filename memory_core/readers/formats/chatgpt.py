"""ChatGPT's data export: a list of conversations, each a tree of turns of which one branch is current."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from memory_core.readers.files import File
from memory_core.readers.parsing.assistant_chats import (
    ASSISTANT,
    document,
    mapping_branch,
    paragraphs,
    report_rest,
    time_of,
    with_file_names,
)
from memory_core.readers.parsing.json_conversations import conversation_paths, conversations_in
from memory_core.readers.parsing.message_body import as_text
from memory_core.readers.records import ImageRef, RawMessage, UnreadableFile
from memory_core.readers.source import Format, Source, excerpt, holds_picture, opening_key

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

    def attached(self, message: Any, where: str) -> tuple[tuple[ImageRef, ...], list[str]]:
        """A message's images and PDFs, and the names of its other files."""
        uploads = {upload.get("id"): upload for upload in _metadata(message).get("attachments") or []}
        ids = [
            part["asset_pointer"].rpartition("/")[2].partition("?")[0]
            for part in _parts(message)
            if isinstance(part, dict) and part.get("content_type") == "image_asset_pointer"
        ]
        others: list[str] = []
        documents: list[ImageRef] = []
        for asset, upload in uploads.items():
            file = self._files.get(asset)
            if asset in ids:
                continue
            if holds_picture(file) if file else _is_image_upload(upload):
                ids.append(asset)
                continue
            others.append(str(upload.get("name") or asset))
            documents += self._source.attachment(others[-1], file, where)
        images = (self._image(asset, uploads.get(asset, {}).get("name"), where) for asset in ids)
        return (*images, *documents), others

    def _image(self, asset: str, uploaded_as: Any, where: str) -> ImageRef:
        file = self._files.get(asset)
        stored_as = file.name if file else asset
        return self._source.image(str(self._names.get(stored_as) or uploaded_as or stored_as), file, where)


def _recognises(head: str) -> bool:
    paths = conversation_paths(head, "mapping")
    # DeepSeek has `mapping` too, but none of these.
    marks = (".message.author", ".message.content.parts", ".message.content.content_type")
    return "mapping" in paths and any(path in ("current_node", "create_time") or path.endswith(marks) for path in paths)


def _read(source: Source) -> Iterator[RawMessage]:
    assets = _Assets(source)
    for number, conversation in enumerate(conversations_in(source, "mapping"), 1):
        with source.record(where := f"conversation {number}"):
            title = str(conversation.get("title") or "Untitled")
            chat_id = conversation.get("conversation_id") or conversation.get("id")
            for message in _with_canvases(_turns(source, assets, conversation, f"{where} ({excerpt(title)})")):
                chat_id = chat_id or opening_key(message.speaker, message.time, message.text)
                yield replace(message, conversation_key=f"chatgpt:{chat_id}", conversation_title=title)


def _turns(source: Source, assets: _Assets, conversation: Any, where: str) -> Iterator[tuple[RawMessage, bool]]:
    """What the user saw, and whether it was beside the chat, in Canvas."""
    kept = unseen = 0
    for key, message in mapping_branch(source, conversation, "create_time", where):
        with source.record(at := f"{where}, message {key}"):
            role = as_text(message["author"]["role"])
            text = canvas = _canvas(message)
            images: tuple[ImageRef, ...] = ()
            if _is_visible(message):
                images, others = assets.attached(message, at)
                # A tool's words are for the model, but the images that it draws are shown as the assistant's.
                text = "" if role == "tool" else with_file_names(_text(message), others)
            if not text.strip() and not images:
                unseen += 1
                continue
            speaker, turn_id = ASSISTANT if role == "tool" else role, str(message.get("id") or key)
            time = time_of(source, message.get("create_time"), at)
            kept += 1
            yield RawMessage("", "", text, speaker, time, turn_id, images, identity=(turn_id, text)), bool(canvas)
    report_rest(source, where, kept, unseen)


def _with_canvases(turns: Iterator[tuple[RawMessage, bool]]) -> Iterator[RawMessage]:
    """Puts what was written in Canvas into the answer that presents it. Without one, it is a message itself."""
    waiting: list[RawMessage] = []
    for message, in_canvas in turns:
        if in_canvas:
            waiting.append(message)
            continue
        if waiting and message.speaker == ASSISTANT:
            yield replace(message, text=paragraphs(message.text, *(canvas.text for canvas in waiting)))
        else:
            yield from (*waiting, message)
        waiting = []
    yield from waiting


def _canvas(message: Any) -> str:
    """The document, the new passages or the comments in a call to Canvas."""
    if not str(message.get("recipient")).startswith("canmore."):
        return ""
    written = "".join(map(as_text, _parts(message)))
    try:
        call = json.loads(written, strict=False)
    except ValueError:  # cut off while it was being written
        return written and document("canvas", None, written)
    if "updates" in call:
        return document("canvas edited", None, paragraphs(*(as_text(edit["replacement"]) for edit in call["updates"])))
    if "comments" in call:
        return document("canvas comments", None, paragraphs(*(as_text(note["comment"]) for note in call["comments"])))
    return document("canvas", call.get("name"), call["content"])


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
    if not text and any("audio" in str(part.get("content_type")) for part in _parts(message) if isinstance(part, dict)):
        return "<audio>"
    return _MARKER_DEBRIS.sub("", _MARKER.sub(_shown_for_marker, text))


def _is_image_upload(upload: Any) -> bool:
    return "width" in upload or str(upload.get("mime_type") or upload.get("mimeType")).startswith("image/")


def _shown_for_marker(marker: re.Match[str]) -> str:
    """An entity marker stands for a name in the sentence; the others are citations and widgets."""
    if marker[1].endswith("entity"):
        with suppress(ValueError, LookupError, TypeError):
            return str(json.loads(marker[2])[1])
    return ""


FORMAT = Format(
    "chatgpt",
    "ChatGPT",
    _recognises,
    _read,
    branches=True,
    side_files=(
        *("chat.html", "user.json", "user_settings.json", "message_feedback.json", "model_comparisons.json"),
        *("shared_conversations.json", "export_manifest.json", "sora.json", "shopping.json", _ASSET_NAMES),
        *("group_chats.json", "library_files.json", "ads.json", "textdocs/*", "audio/*.wav", "personal/files/*"),
        "file[-_]" + "[A-Za-z0-9]" * 12 + "*",  # voice clips and documents
    ),
    wrapping=(  # The privacy portal's download.
        "User Online Activity/Conversations_*.zip",
        *("report.html", "User Online Activity/*", "User Profile/*", "Contact Info/*", "Financial/*", "Workspace/*"),
    ),
)
