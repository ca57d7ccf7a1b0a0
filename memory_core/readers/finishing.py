"""What is done to every format's messages, so that no reader has to."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from memory_core.readers.fields import FieldKeeper
from memory_core.readers.limits import MAX_MESSAGE_CHARS, MAX_NAME_CHARS
from memory_core.readers.options import ReadOptions, zone_named
from memory_core.readers.records import RawMessage, UnreadableFile
from memory_core.readers.source import Format, Source
from memory_core.text import clean

NO_ZONE = "none given"


def finished_messages(format: Format, source: Source) -> Iterator[RawMessage]:
    """Cleaned, with an identity, and in the user's time zone. A file without any is an error."""
    keeper = FieldKeeper(source)
    try:
        yield from _finished(format, source, keeper)
    finally:
        keeper.report()


def _finished(format: Format, source: Source, keeper: FieldKeeper) -> Iterator[RawMessage]:
    found = False
    for raw in format.read(source):
        if len(raw.text) > MAX_MESSAGE_CHARS:
            reason = f"It is over {MAX_MESSAGE_CHARS // 10**6} million characters. Split it into several."
            source.skip(_place_of(raw), reason)
            continue
        message = _cleaned(raw)
        if not message.text and not message.images:
            source.skip(_place_of(raw), "Nothing in it is recognised as text or an image.")
            continue
        if raw.time and not source.options.time_zone and "time_zone" not in source.account.guesses:
            source.guess("time_zone", raw.time.tzname() or NO_ZONE)
        found = True
        # The identity comes first, so that the same file read in another zone is not added twice.
        message.identity = raw.identity or _identity(message)
        message.time, message.fields = in_zone(raw.time, source.options), keeper.kept(raw.fields)
        yield message
    if columns := source.account.columns:
        source.guess("columns", ", ".join(f"{role}={heading}" for role, heading in columns.items()))
    encoding = source.account.guesses.get("encoding", "utf-8")
    if not encoding.startswith("utf"):
        source.note("the text", f"It was read as {encoding}. If letters look wrong, name its encoding (--encoding).")
    if not found:
        why = "".join(f" Skipped {s.where}: {s.reason.rstrip('.')}." for s in source.account.skipped[:2])
        raise UnreadableFile(f"The file holds no messages.{why} Check that it is the right file, or export it again.")


def in_zone(time: datetime | None, options: ReadOptions) -> datetime | None:
    if time and options.time_zone:
        zone = zone_named(options.time_zone)
        with suppress(OverflowError):  # The first or last day that there is.
            return time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)
    return time


def _place_of(raw: RawMessage) -> str:
    return f"line {raw.line}" if raw.line else f"message {raw.source_id}" if raw.source_id else "a message"


def _cleaned(raw: RawMessage) -> RawMessage:
    return RawMessage(
        conversation_key=_key(raw.conversation_key),
        conversation_title=_name(raw.conversation_title) or "Untitled",
        text=clean(raw.text).strip(),
        speaker=_name(raw.speaker),
        time=raw.time,
        source_id=_key(raw.source_id) or None if raw.source_id else None,
        images=raw.images,
        line=raw.line,
        reply_to=_key(raw.reply_to) or None if raw.reply_to else None,
        known_as=raw.known_as,
        known_by=raw.known_by,
        edited=raw.edited,
        given_time=raw.time,
    )


def _name(speaker: str | None) -> str | None:
    return clean(speaker or "").strip()[:MAX_NAME_CHARS] or None


def _key(text: str) -> str:
    """One that is too long for a database's index is shortened, and stays distinct."""
    key = clean(text)
    return key if len(key) <= MAX_NAME_CHARS else f"{key[:200]}…{hashlib.sha256(key.encode()).hexdigest()}"


def _identity(message: RawMessage) -> tuple[str | None, ...]:
    time = message.time
    if time and time.tzinfo:
        with suppress(OverflowError):
            time = time.astimezone(UTC)
    when = time.isoformat() if time else None
    speaker = message.speaker if message.known_as is None else _name(message.known_as)
    return message.source_id, when, speaker, message.text, *message.identifying_images
