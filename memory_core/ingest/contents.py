"""What a file holds, summed up as its messages go by."""

from collections import Counter
from datetime import datetime

from pydantic import BaseModel

from memory_core.language.wording import counted, day_in_words, shortened
from memory_core.readers import Account, RawMessage

MOST_NAMED = 50


class Contents(BaseModel):
    messages: int = 0
    conversations: int = 0
    titles: list[str] = []
    """Of the first conversations."""
    speakers: int = 0
    main_speakers: list[str] = []
    """Busiest first."""
    first_time: datetime | None = None
    last_time: datetime | None = None
    untimed: int = 0
    fields: list[str] = []
    """The other columns that were kept, in the file's order."""

    def lines(self) -> list[str]:
        if not self.messages:
            return []
        lines = [f"{counted(self.conversations, 'conversation')}: {some(self.titles, self.conversations)}"]
        if self.speakers:
            lines.append(f"{counted(self.speakers, 'speaker')}: {some(self.main_speakers, self.speakers)}")
        if self.first_time and self.last_time:
            span = " to ".join(dict.fromkeys(map(day_in_words, (self.first_time, self.last_time))))
            lines.append(span + (f", and {self.untimed:,} without a time" if self.untimed else ""))
        else:
            lines.append("No times")
        return lines + self.kept()

    def kept(self) -> list[str]:
        total = len(self.fields)
        return [f"{counted(total, 'other column')} kept: {some(self.fields, total, 12)}"] if total else []


class Tally:
    def __init__(self, account: Account) -> None:
        self._account = account
        self._fields: set[str] = set()
        self._titles: list[str] = []
        self._conversations: set[str] = set()
        self._speakers: Counter[str] = Counter()
        self._messages = self._untimed = 0
        self._first: tuple[datetime, datetime] | None = None
        self._last: tuple[datetime, datetime] | None = None
        """By the clock and as given, since a file may mix times with a zone and without."""

    def add(self, message: RawMessage) -> None:
        self._messages += 1
        if message.conversation_key not in self._conversations and len(self._titles) < MOST_NAMED:
            self._titles.append(message.conversation_title)
        self._conversations.add(message.conversation_key)
        self._fields.update(message.fields)
        if message.speaker:
            self._speakers[message.speaker] += 1
        if not (time := message.time):
            self._untimed += 1
            return
        clock = time.replace(tzinfo=None) if time.tzinfo else time
        if not self._first or clock < self._first[0]:
            self._first = clock, time
        if not self._last or clock > self._last[0]:
            self._last = clock, time

    def contents(self) -> Contents:
        return Contents(
            messages=self._messages,
            conversations=len(self._conversations),
            titles=self._titles,
            speakers=len(self._speakers),
            main_speakers=[name for name, _ in self._speakers.most_common(MOST_NAMED)],
            first_time=self._first[1] if self._first else None,
            last_time=self._last[1] if self._last else None,
            untimed=self._untimed,
            fields=sorted(self._fields, key=self._account.places.__getitem__),
        )


def some(names: list[str], total: int, shown: int = 6) -> str:
    listed = ", ".join(shortened(name, 40) for name in names[:shown])
    return f"{listed} and {total - shown:,} more" if total > shown else listed
