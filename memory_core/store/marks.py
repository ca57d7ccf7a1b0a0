"""A message's mark: a number for what it says and when, which is equal in any chat, file and order of day and month.

Archives hold marks, so a change here needs a migration that makes them again.
"""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime


def mark_of(time: datetime | None, text: str, images: Iterable[str] = ()) -> int:
    clock = time and in_utc(time)
    when = f"{sorted((clock.year % 100, clock.month, clock.day))} {clock.hour}:{clock.minute}" if clock else ""
    said = "\n".join([when, " ".join(text.split()), *images])
    return int.from_bytes(hashlib.blake2b(said.encode(), digest_size=8).digest(), signed=True)


def in_utc(time: datetime) -> datetime:
    """Without its zone. A time that has none is left as it is."""
    if not time.tzinfo:
        return time
    with suppress(OverflowError):  # The first or last day that there is.
        time = time.astimezone(UTC)
    return time.replace(tzinfo=None)
