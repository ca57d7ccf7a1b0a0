"""Discord's own data package: a folder for each channel, holding only what the account's owner wrote there."""

import csv
import posixpath
import re
from collections.abc import Iterator
from datetime import UTC
from typing import Any

from memory_core.readers.files import File
from memory_core.readers.parsing.chat_folders import Chat, ChatFolders, once, place, set_aside, side_records
from memory_core.readers.parsing.message_body import Body, as_text, first_text, name_in, tally, time_of
from memory_core.readers.parsing.message_lists import keys_under
from memory_core.readers.records import RawMessage, UnreadableFile
from memory_core.readers.source import Source

_FIELDS = ("ID", "Timestamp", "Contents", "Attachments")
_PART = r"messages\.(json|csv)"
_FOLDERS = (
    *("account", "activities", "activities_e", "activities_w", "activity", "ads", "messages", "programs", "servers"),
    *("support_tickets", "readme.txt"),
)


def recognises(head: str) -> bool:
    return keys_under(head) == set(_FIELDS) or bool(re.match(",".join(_FIELDS) + r"\s+(\d{15,},|$)", head))


def read(source: Source) -> Iterator[RawMessage]:
    source.note("the export", "Discord's data package holds only your own messages. DiscordChatExporter saves all.")
    yield from CHANNELS.read(source)
    if (index := source.bundle.find(source.file, "../index.json")) and index.folder != source.file.folder:
        set_aside(source, posixpath.dirname(index.folder), _FOLDERS, keep=_may_hold_messages)


def _may_hold_messages(file: File) -> bool:
    try:
        return bool(re.fullmatch(_PART, file.name)) and file.head(16).strip() != b"[]"
    except UnreadableFile:
        return True


def _rows(source: Source) -> Iterator[Any]:
    if not next(source.lines(), "").startswith(_FIELDS[0]):
        yield from source.json_items()
        return
    try:
        yield from csv.DictReader(source.lines())
    except csv.Error as error:
        raise UnreadableFile(f"The table is damaged ({error}). Unpack the package again.") from error


def _owner_and_titles(source: Source) -> tuple[str, dict[str, Any]]:
    users = side_records(source, "../../account/user.json") or side_records(source, "../../Account/user.json")
    owner = first_text(next(iter(users), None), "global_name", "username")
    return owner or "me", next(iter(side_records(source, "../index.json")), {})


def _read_channel(chat: Chat) -> Iterator[RawMessage]:
    first = chat.source.sibling(chat.files[0])
    root, folder = posixpath.split(first.file.folder)
    owner, titles = once(first, ("discord", root), lambda: _owner_and_titles(first))
    channel = next(iter(side_records(first, "channel.json")), None)
    key = first_text(channel, "id") or (folder.removeprefix("c") if re.fullmatch(r"c?\d{15,}", folder) else "")
    title = first_text(titles, key) or first_text(channel, "name") or f"Discord {key}"
    with tally(chat.source, place(first.file)) as left_out:
        for source, rows in chat.parts(_rows):
            for row in sorted(rows, key=lambda row: first_text(row, "ID").zfill(20)):  # ids grow with time
                source_id = first_text(row, "ID")
                where = f"{place(source.file)}, message {source_id}"
                with source.record(where):
                    body = Body(source, where, left_out)
                    body.add(row["Contents"])
                    for url in as_text(row.get("Attachments")).split():
                        body.attach(name_in(url), None)
                    if body.is_empty:
                        source.skip(where, "It has no text or file: the package does not show calls and stickers.")
                        continue
                    time = time_of(source, first_text(row, "Timestamp"), where)
                    key = key or source_id
                    # It marks no edits. Its words show them, unless they hold markup that the exporter spells out.
                    words = [] if "<" in body.text else [body.text]
                    yield RawMessage(
                        f"discord:{key}",
                        title,
                        body.text,
                        owner,
                        time and time.replace(tzinfo=time.tzinfo or UTC),  # newer packages leave off the +00:00
                        source_id,
                        tuple(body.images),
                        identity=(source_id, None, *words) if source_id else None,
                    )


CHANNELS = ChatFolders(_PART, recognises, _read_channel)
