"""What help desks' tickets have in common: roles, private notes, and fields that every message shares."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from memory_core.readers.parsing.message_body import Body
from memory_core.readers.records import PRIVATE_NOTE, RawMessage
from memory_core.readers.source import excerpt

AGENT, CUSTOMER, BOT = "agent", "customer", "bot"


class Author(NamedTuple):
    name: str
    role: str


@dataclass
class Ticket:
    key: str
    title: str
    """Without one, it is named after its first message."""
    line: int | None
    fields: Mapping[str, str]

    def message(self, id_: str, author: Author, time: datetime | None, body: Body, *, is_private: bool) -> RawMessage:
        self.title = self.title or excerpt(body.text)
        return RawMessage(
            self.key,
            self.title,
            f"<{PRIVATE_NOTE}> {body.text}" if is_private else body.text,
            author.name,
            time,
            id_,
            tuple(body.images),
            self.line,
            identity=(id_, body.text) if id_ else None,
            fields={"role": author.role, PRIVATE_NOTE: "yes" if is_private else "no", **self.fields},
        )
