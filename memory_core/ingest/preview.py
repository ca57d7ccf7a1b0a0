"""Reads files as an import would, and stores nothing."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from memory_core.errors import ThreadbackError
from memory_core.ingest.report import Remark
from memory_core.ingest.storing import distinct_name
from memory_core.readers import ReadOptions, read


class PreviewedMessage(BaseModel):
    source_id: str | None
    file: str
    conversation: str
    speaker: str | None
    time: datetime | None
    text: str
    images: list[str]


class Preview(BaseModel):
    format: str | None = None
    """That of the first file with any messages."""
    messages: list[PreviewedMessage] = []
    skipped: list[Remark] = []
    guesses: dict[str, str] = {}
    errors: list[str] = []


def preview_files(paths: Sequence[Path], options: ReadOptions) -> Preview:
    preview = Preview()
    names: dict[str, str] = {}
    for reading in read(paths, options):
        try:
            for raw in reading.messages:
                if raw.conversation_key not in names:
                    names[raw.conversation_key] = distinct_name(raw.conversation_title, set(names.values()))
                preview.format = preview.format or reading.format
                preview.messages.append(
                    PreviewedMessage(
                        source_id=raw.source_id,
                        file=reading.file,
                        conversation=names[raw.conversation_key],
                        speaker=raw.speaker,
                        time=raw.time,
                        text=raw.text,
                        images=[image.name for image in raw.images],
                    )
                )
        except ThreadbackError as error:
            preview.errors.append(f"{reading.path}: {error}")
        preview.skipped += [
            Remark(where=f"{reading.file}, {s.where}", reason=s.reason) for s in reading.account.skipped
        ]
        preview.guesses |= reading.account.guesses
    return preview
