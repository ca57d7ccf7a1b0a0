"""Slack's workspace export: a folder for each channel, holding a list of messages for each day."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from memory_core.readers.files import File
from memory_core.readers.formats.slack_text import attachment_lines, block_lines, forward_lines, lasting, plain
from memory_core.readers.parsing.chat_folders import Chat, ChatFolders, beside, once, place, side_records
from memory_core.readers.parsing.message_body import LINK_PREVIEWS, Body, as_text, first_text, tally, time_of
from memory_core.readers.parsing.message_lists import key_paths, keys_under
from memory_core.readers.parsing.reactions import number_in, reactions_of
from memory_core.readers.parsing.unknown_content import skip_empty
from memory_core.readers.records import REPLIES, KnownBy, RawMessage
from memory_core.readers.source import Format, Source

_DAY = r"\d{4}-\d\d-\d\d\.json"
_CANVAS = "canvas_in_the_conversation.json"
_CHANNEL_LISTS = ("channels.json", "groups.json", "mpims.json", "dms.json")
_USER_LISTS = ("org_users.json", "users.json")

_STAMP = re.compile(r'"ts"\s*:\s*"\d+\.\d+"')
_SIGN = re.compile(r'"type"\s*:\s*"message"|"(user|bot_id)"\s*:\s*"[UWB][0-9A-Z]+"|"(client_msg_id|block_id)"\s*:')
_SENDER_KEYS = {"user", "bot_id", "username", "subtype", "user_profile", "client_msg_id", "type"}
_LONG_KEYS = {"text", "blocks", "attachments", "files"}

_NOTICE = re.compile(
    r"(channel|group|mpdm|sh_room|reminder|app_conversation|tabbed_canvas|joiner)_\w+|bot_(add|remove|enable|disable)"
    r"|(un)?pinned_item|huddle_thread|tombstone|message_(deleted|changed|replied)|ekm_access_denied"
)
_BUILT_IN = {"USLACKBOT": "Slackbot", "USLACK": "Slack"}
"""No export lists them."""
_BUILT_IN_BOT_ID = "B01"
_STAND_INS = ("This content can't be displayed.", "This content can’t be displayed.")


@dataclass
class _Workspace:
    names: dict[str, str] = field(default_factory=_BUILT_IN.copy)
    """Of people and channels, by id."""
    channels: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Each one's id and title, by the name of its folder."""
    zones: dict[str, tzinfo] = field(default_factory=dict)
    """Of people, by id."""
    usual_zone: tzinfo = UTC
    """For bots and guests: the one that most people have."""


def _recognises(head: str) -> bool:
    keys = keys_under(head, "messages") or keys_under(head)
    if not keys.isdisjoint({"role", "speaker"}):
        return False
    if "ts" in keys:
        return bool(keys & _SENDER_KEYS and _STAMP.search(head))
    # The first message is so long that its `ts` is out of sight.
    is_cut = head.lstrip().startswith("[") and not head.rstrip().endswith("]") and "messages" not in key_paths(head)
    fits = keys <= _SENDER_KEYS | _LONG_KEYS | {"team", "app_id", "bot_profile", "edited", "thread_ts", "icons"}
    return is_cut and fits and bool(keys & _LONG_KEYS and _SIGN.search(head))


def _workspace(source: Source) -> _Workspace:
    workspace = _Workspace()
    for name in _USER_LISTS:  # Enterprise Grid keeps each workspace two folders below the organisation's list
        for user in side_records(source, f"../{name}") or side_records(source, f"../../../{name}"):
            if known_as := _name(user):
                workspace.names[first_text(user, "id")] = known_as
            if zone := _zone(user):
                workspace.zones[first_text(user, "id")] = zone
    if workspace.zones:
        [(workspace.usual_zone, _)] = Counter(workspace.zones.values()).most_common(1)
    for listing in _CHANNEL_LISTS:
        for channel in side_records(source, f"../{listing}"):
            if not (key := first_text(channel, "id")):
                continue
            title = folder = first_text(channel, "name") or key
            if listing in ("dms.json", "mpims.json") and isinstance(members := channel.get("members"), list):
                title = ", ".join(workspace.names.get(member, member) for member in map(str, members)) or folder
            workspace.names[key] = title
            workspace.channels[key] = workspace.channels[unicodedata.normalize("NFC", folder)] = key, title
    return workspace


def _zone(user: dict[str, Any]) -> tzinfo | None:
    """Slack gives every bot its own, in California."""
    if user.get("is_bot") or first_text(user, "id") in _BUILT_IN:
        return None
    with suppress(LookupError, ValueError, OSError):
        return ZoneInfo(first_text(user, "tz"))
    with suppress(ValueError, OverflowError):
        return timezone(timedelta(seconds=int(first_text(user, "tz_offset"))))
    return None


def _name(user: Any) -> str:
    profile = user.get("profile") if isinstance(user, dict) else None
    names = (first_text(holder, key) for key in ("real_name", "display_name", "name") for holder in (profile, user))
    return next(filter(None, names), "")


def _read_channel(chat: Chat) -> Iterator[RawMessage]:
    first = chat.source.sibling(chat.files[0])
    root, folder = posixpath.split(first.file.folder)
    workspace = once(first, ("slack", root), lambda: _workspace(first))
    key, title = workspace.channels.get(unicodedata.normalize("NFC", folder), ("", ""))
    if key:
        chat.files = _days_only(chat, first)
    known_by = KnownBy.ID if key else KnownBy.OPENING
    if workspace.zones and not chat.source.options.time_zone:
        chat.source.guess("time_zone", "each person's own")
    seen: set[tuple[str, str]] = set()
    with tally(chat.source, place(first.file)) as left_out:
        for day, records in chat.parts(_records):
            for number, record in sorted(enumerate(records, 1), key=lambda item: _order(item[1])):
                where = f"{place(day.file)}, record {number}"
                with day.record(where):
                    ts, said = as_text(record["ts"]), lasting(as_text(record.get("text")))
                    if (ts, said) in seen:
                        day.skip(where, "The export holds this message twice.")
                        continue
                    seen.add((ts, said))
                    # Days that come without the list of channels are known by how they start.
                    key, title = key or ts, title or first_text(record, "channel_name") or _title(first)
                    if message := _message(Body(day, where, left_out), record, workspace, key, title):
                        yield replace(message, known_by=known_by)


def _days_only(chat: Chat, first: Source) -> list[File]:
    """Canvases and the like lie among a channel's days, and look like messages."""
    days = [file for file in chat.files if re.fullmatch(_DAY, file.name)]
    if not days and first.file.name != _CANVAS:
        return list(chat.files)
    for file in beside(first):
        if file.name.endswith(".json") and not re.fullmatch(_DAY, file.name):
            first.bundle.claim(file)
            first.skip(place(file), "It is not a day of the channel.")
    return days


def _title(source: Source) -> str:
    folder = posixpath.basename(source.file.folder)
    is_channel = folder and not source.file.named_by_user and re.fullmatch(_DAY, source.file.name)
    return folder if is_channel else f"Slack {source.stem}"


def _records(day: Source) -> Iterator[Any]:
    for item in day.json_items():
        wrapped = item.get("messages") if isinstance(item, dict) else None  # as Slack's API gives a channel's history
        yield from wrapped if isinstance(wrapped, list) else [item]


def _order(record: Any) -> tuple[int, str]:
    seconds, _, fraction = first_text(record, "ts").partition(".")
    return len(seconds), f"{seconds}.{fraction}"


def _message(body: Body, record: Any, workspace: _Workspace, key: str, title: str) -> RawMessage | None:
    names = workspace.names
    ts, subtype = as_text(record["ts"]), first_text(record, "subtype")
    user = first_text(record, "user") or first_text(record.get("comment"), "user")
    bot = first_text(record, "username") or first_text(record.get("bot_profile"), "name")
    if bot and user in _BUILT_IN:  # Apps and webhooks post through it, under their own names.
        user = ""
    elif not (user or bot) and record.get("bot_id") == _BUILT_IN_BOT_ID:
        user = "USLACKBOT"
    if user not in names and (profiled := _name(record.get("user_profile"))) and user:
        names[user] = profiled  # guests are not listed, and not each of their messages has a profile
    if _NOTICE.fullmatch(subtype):
        text = first_text(record, "text") or first_text(record.get("message"), "text")
        body.source.notice(body.where, plain(text, names) or subtype.replace("_", " "))
        return None
    _fill(body, record)
    if body.is_empty:
        skip_empty(body.source, record, body.where)
        return None
    said = lasting(as_text(record.get("text")))
    thread = first_text(record, "thread_ts")
    time = time_of(body.source, ts, body.where)
    return RawMessage(
        f"slack:{key}",
        title,
        plain(body.text, names),
        names.get(user) or _name(record.get("user_profile")) or bot or user or first_text(record, "bot_id"),
        time and time.astimezone(workspace.zones.get(user, workspace.usual_zone)),
        ts,
        tuple(body.images),
        reply_to=thread if thread != ts else None,
        identity=(ts, said),
        edited=time_of(body.source, first_text(record.get("edited"), "ts"), body.where),
        fields=reactions_of(record) | (_replies(record, bool(thread)) if thread in ("", ts) else {}),
    )


def _replies(record: Any, starts_thread: bool) -> dict[str, str]:
    count = number_in(first_text(record, "reply_count"))
    if count is None and isinstance(record.get("replies"), list):
        count = len(record["replies"])
    return {} if count is None and starts_thread else {REPLIES: str(count or 0)}


def _fill(body: Body, record: Any) -> None:
    text, blocks = as_text(record.get("text")), record.get("blocks") or []
    text = "" if blocks and text in _STAND_INS else text
    # Rich text repeats `text`. A bot's other blocks are what people saw, and its `text` only their summary.
    lines = list(block_lines([block for block in blocks if not text or block.get("type") != "rich_text"]))
    body.add(None if text in lines else text, *(line for line in lines if line == text or line not in text))
    for attachment in record.get("attachments") or []:
        if attachment.get("is_share") or attachment.get("is_msg_unfurl"):
            body.add(*forward_lines(attachment))
            for upload in attachment.get("files") or []:
                _upload(body, upload)
        elif text and first_text(attachment, "from_url", "original_url"):
            body.left_out[LINK_PREVIEWS] += 1
        else:
            body.add(*attachment_lines(attachment))
    for upload in record.get("files") or filter(None, [record.get("file")]):
        _upload(body, upload)


def _upload(body: Body, upload: Any) -> None:
    """Slack gives only links. Tools that fetch the files put them in one of two places."""
    key, name = first_text(upload, "id"), plain(first_text(upload, "name", "title"), {})
    if not name:
        body.placeholder("file no longer available")
        return
    places = (f"../__uploads/{key}/{name}", f"attachments/{key}-{name}")
    file = next(filter(None, (body.source.bundle.find(body.source.file, path) for path in places)), None)
    body.attach(name, file)
    body.add(first_text(upload, "plain_text", "preview"))  # of an email or a snippet


FORMAT = Format(
    "slack",
    "Slack",
    _recognises,
    ChatFolders(f"{_DAY}|{re.escape(_CANVAS)}", _recognises, _read_channel).read,
    side_files=(
        *_CHANNEL_LISTS,
        *_USER_LISTS,
        *("integration_logs.json", "canvases.json", "lists.json", "huddle_transcripts.json", "content_flags.json"),
        *("file_conversations.json", _CANVAS, "__uploads/*"),
    ),
)
