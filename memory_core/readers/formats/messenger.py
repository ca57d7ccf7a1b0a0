"""Facebook Messenger and Instagram: `message_1.json` and on for each thread, or one file for an encrypted chat."""

import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from memory_core.readers.files import File
from memory_core.readers.parsing.chat_folders import Chat, ChatFolders, find_by_ending, place, set_aside
from memory_core.readers.parsing.message_body import NO_NAME, Body, as_text, claim, first_text, tally, time_of
from memory_core.readers.parsing.message_lists import key_paths, keys_under
from memory_core.readers.parsing.reactions import reactions_of
from memory_core.readers.parsing.unknown_content import skip_empty
from memory_core.readers.records import KnownBy, RawMessage, UnreadableFile
from memory_core.readers.source import HEAD_BYTES, Format, Source, opening_key

_PART = r"message(_\d+)?\.json"
_THREAD_KEYS = {"thread_path", "magic_words", "is_still_participant", "threadName"}
_OPENING_PATHS = {"participants", "participants.name", "messages", "messages.sender_name", "messages.content"}
_HTML_CLASS = re.compile(r'[."\s]_a6-g\b')
_THREAD_ID = re.compile(r"_([A-Za-z0-9]{10}|\d{10,})$")

_NOTICE_TYPES = ("Call", "Subscribe", "Unsubscribe", "placeholder")
_BANNER = re.compile(r"Liked a message|Reacted \S{1,12} to your message|You are now connected on Messenger\.?")
# Newer downloads mark none of these, and word them as the sender's own message.
_EVENT = re.compile(
    r"reacted \S{1,12} to your message|liked a message"
    r"|((named|created|left|joined) the group|named the group .+|(added .+ to|removed .+ from) the group"
    r"|changed the (group photo|(chat )?theme( to .+)?)|set (the|your|his|her|their) (own )?nickname .+"
    r"|set the (emoji|quick reaction) to .+|(un)?pinned a message|unsent a message"
    r"|(started|joined) (an?|the) (audio |video )?(call|chat))\."
)

_DOWNLOAD = re.compile(r"(.*?)/?((?<![^/])your_\w+/)?(?<![^/])messages(/[^/]+/[^/]+)?")
_THREAD_FILE = re.compile(
    r"(^|/)messages/(media/|[^/]+/[^/]+/(message(_\d+)?\.json$|(photos|videos|audio|gifs|files)/))"
)
# The top of a download, as it has been laid out over the years.
_SECTIONS = """
    about_you account_information ads ads_and_businesses ads_and_topics ads_information apps_and_websites
    apps_and_websites_off_of_facebook apps_and_websites_off_of_instagram autofill_information comments
    comments_and_reactions connections contacts content device_information events facebook_gaming facebook_marketplace
    facebook_payments files followers_and_following following_and_followers friends friends_and_followers groups
    information_about_you likes likes_and_reactions location logged_information login_and_account_creation marketplace
    media messages notifications other_activity other_logged_information pages payment_history personal_information
    photos_and_videos polls posts preferences profile_information recent_searches saved saved_items_and_collections
    search search_history security_and_login_information start_here.html stories story_sticker_interactions
    your_activity_across_facebook your_facebook_activity your_instagram_activity your_interactions_on_facebook
    your_places your_topics
""".split()  # noqa: SIM905


@dataclass
class _Thread:
    title: str = ""
    records: list[tuple[Source, str, Any]] = field(default_factory=list)
    """Each with its file, and its place in that."""


def _recognises(head: str) -> bool:
    paths, keys = key_paths(head), keys_under(head, "messages")
    return (
        keys >= {"sender_name", "timestamp_ms"}
        or keys >= {"senderName", "timestamp", "isUnsent"}
        or ("messages" in paths and bool(paths & _THREAD_KEYS) and "role" not in keys)
        or {"participants.name"} <= paths <= _OPENING_PATHS  # the first message fills the head
        or _is_html(head)
    )


def _is_html(head: str) -> bool:
    return head.lstrip().startswith("<") and "<base href=" in head and bool(_HTML_CLASS.search(head))


def _read(source: Source) -> Iterator[RawMessage]:
    if _is_html(source.file.head(HEAD_BYTES).decode(errors="replace")):
        raise UnreadableFile("Facebook and Instagram downloads in HTML are not read. Ask for one in the format JSON.")
    download = _DOWNLOAD.fullmatch(source.file.folder)
    # A folder of one's own may be called "messages" too.
    if download and (download[2] or (download[3] and re.fullmatch(_PART, source.file.name))):
        set_aside(source, download[1], _SECTIONS, keep=lambda file: _is_of_a_thread(source, file))
    yield from _THREADS.read(source)


def _is_of_a_thread(source: Source, file: File) -> bool:
    if _THREAD_FILE.search(file.location) or file.named_by_user:
        return True
    return file.name.endswith(".json") and _THREADS.is_recognised(source, file)


def _read_thread(chat: Chat) -> Iterator[RawMessage]:
    threads: dict[str, _Thread] = defaultdict(_Thread)  # files uploaded together may be of several
    for source, found in chat.parts(lambda part: part.json_lists("messages")):
        fields = found[0][0] if found else {}  # whole by now, though the title comes after the messages
        claim(source, find_by_ending(source, first_text(fields.get("image"), "uri")))
        thread = threads[_thread_id(source, fields)]
        thread.title = thread.title or _title(fields)
        records = [(source, f"{place(source.file)}, record {n}", record) for n, (_, record) in enumerate(found, 1)]
        # Turned over, and not only sorted, for the sake of messages that share a time or have none.
        is_newest_first = "threadName" not in fields
        thread.records = [*reversed(records), *thread.records] if is_newest_first else [*thread.records, *records]
    with tally(chat.source, place(chat.files[0])) as left_out:
        for key, thread in threads.items():
            yield from _messages(key, thread, left_out)


def _thread_id(source: Source, fields: dict[str, Any]) -> str:
    """A thread's folder is its name and its id. The name can change, and so can the box that it is in."""
    in_own_folder = not source.file.named_by_user and _THREAD_FILE.search(source.file.location)
    name = posixpath.basename(first_text(fields, "thread_path") or (source.file.folder if in_own_folder else ""))
    return match[1] if (match := _THREAD_ID.search(name)) else name


def _title(fields: dict[str, Any]) -> str:
    people = fields.get("participants")
    names = [p if isinstance(p, str) else first_text(p, "name") for p in (people if isinstance(people, list) else [])]
    title = first_text(fields, "title") or re.sub(r"_\d+$", "", first_text(fields, "threadName"))
    return _mended(title) or ", ".join(map(_mended, names))


def _stamp(record: Any) -> str:
    return first_text(record, "timestamp_ms", "timestamp")


def _in_order(records: list[tuple[Source, str, Any]]) -> list[tuple[Source, str, Any]]:
    """By time. A message without one stays behind its neighbour."""
    stamp, stamped = "", []
    for found in records:
        stamp = _stamp(found[2]) or stamp
        stamped.append((stamp.zfill(20), found))
    return [found for _, found in sorted(stamped, key=lambda pair: pair[0])]


def _messages(key: str, thread: _Thread, left_out: Counter[str]) -> Iterator[RawMessage]:
    known_by = KnownBy.ID if key else KnownBy.OPENING
    for source, where, record in _in_order(thread.records):
        with source.record(where):
            speaker = _mended(first_text(record, "sender_name", "senderName")) or NO_NAME
            said = _mended(as_text(record.get("content") or record.get("text")))
            body = Body(source, where, left_out)
            body.add(said)
            _fill(body, record)
            if notice := _notice(record, speaker, body):
                source.notice(where, notice)
            elif body.is_empty:
                skip_empty(source, record, where)
            else:
                stamp = _stamp(record)
                key = key or opening_key(None, None, f"{stamp} {said}")
                # "Ana sent an attachment." would change with her name.
                identity = (stamp, "" if said.endswith("sent an attachment.") else said)
                time = time_of(source, stamp, where)
                title = thread.title or source.stem
                yield RawMessage(
                    f"messenger:{key}",
                    title,
                    body.text,
                    speaker,
                    time,
                    None,
                    tuple(body.images),
                    identity=identity,
                    known_by=known_by,
                    fields=reactions_of(record),
                )


def _notice(record: Any, speaker: str, body: Body) -> str | None:
    text = body.text.strip()
    if record.get("is_unsent") or record.get("isUnsent"):
        return f"{speaker} unsent a message."
    if record.get("type") in _NOTICE_TYPES or "call_duration" in record:
        return text or first_text(record, "type") or "Call"
    actors = (f"{name} " for name in (speaker, speaker.partition(" ")[0], "You"))
    is_event = any(text.startswith(actor) and _EVENT.fullmatch(text, len(actor)) for actor in actors)
    return text if not body.images and (is_event or _BANNER.fullmatch(text)) else None


def _fill(body: Body, record: Any) -> None:
    for kind in ("photos", "gifs", "videos", "audio_files", "files", "media"):
        for item in record.get(kind) or []:
            uri = first_text(item, "uri")
            file = find_by_ending(body.source, _mended(uri)) or find_by_ending(body.source, uri)
            name = posixpath.basename(_mended(uri).partition("?")[0])
            body.attach(name or kind.removesuffix("s"), file, image=kind == "photos")
    if sticker := record.get("sticker"):
        body.placeholder("sticker", find_by_ending(body.source, first_text(sticker, "uri")))
    for kind, keys in {"share": ("share_text", "link"), "plan": ("title", "location")}.items():
        pieces = (_mended(first_text(record.get(kind), key)) for key in keys)
        body.add(*(piece for piece in pieces if piece not in body.text))
    if record.get("share") and body.is_empty:
        body.placeholder("shared post")


def _mended(text: str) -> str:
    """Meta writes each byte of UTF-8 as a character of its own, though not in every string."""
    with suppress(UnicodeError):
        return unicodedata.normalize("NFC", text).encode("latin-1").decode()
    return text


_THREADS = ChatFolders(_PART, _recognises, _read_thread)

FORMAT = Format(
    "messenger",
    "Messenger and Instagram",
    _recognises,
    _read,
    side_files=tuple(f"messages/*/*/{folder}/*" for folder in ("videos", "audio", "files")),
    times_are_ids=True,
)
