"""Small pieces of the English that Threadback writes itself."""

from datetime import date
from decimal import Decimal


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortened(text: str, length: int) -> str:
    """On one line, and at most `length` characters."""
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def day_in_words(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def dollars(amount: float | Decimal | None) -> str:
    """Most questions cost less than a cent, and none that cost anything may read as free."""
    if amount is None:
        return "unpriced"
    if 0 < float(amount) < 0.0001:
        return "under $0.0001"
    return f"${amount:,.4f}" if 0 < amount < 1 else f"${amount:,.2f}"


def time_left(seconds: float) -> str:
    if seconds < 45:
        return "under a minute left"
    if seconds < 5400:
        return f"about {counted(round(seconds / 60), 'minute')} left"
    return f"about {counted(round(seconds / 3600), 'hour')} left"
