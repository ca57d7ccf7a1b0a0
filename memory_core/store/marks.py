"""A message's mark: a number for what it says and when, which is equal in any chat, file and order of day and month.

Archives hold marks, so a change here needs a migration that makes them again.
"""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache


def mark_of(time: datetime | None, text: str, images: Iterable[str] = ()) -> int:
    clock = time and in_utc(time)
    when = f"{_in_any_order(clock.date())} {clock.hour}:{clock.minute}" if clock else ""
    said = "\n".join([when, " ".join(text.split()), *images])
    return int.from_bytes(hashlib.blake2b(said.encode(), digest_size=8).digest(), signed=True)


@lru_cache(maxsize=64)
def _in_any_order(day: date) -> str:
    return str(sorted((day.year % 100, day.month, day.day)))


def in_utc(time: datetime) -> datetime:
    """Without its zone. A time that has none is left as it is."""
    if not time.tzinfo:
        return time
    with suppress(OverflowError):  # The first or last day that there is.
        time = time.astimezone(UTC)
    return time.replace(tzinfo=None)
