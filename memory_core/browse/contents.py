"""What an archive holds, in a few lines."""

from dataclasses import dataclass
from datetime import date

from sqlmodel import Session

from memory_core.graph.times import archive_span
from memory_core.labels.columns import BuiltInTables
from memory_core.labels.scans import NONE, label_counts
from memory_core.labels.themes import saved_themes
from memory_core.language.dates.period import days
from memory_core.language.wording import counted, shortened
from memory_core.store.archive import Archive
from memory_core.store.memo import count_rows
from memory_core.store.models import Image
from memory_core.store.scope import Scope
from memory_core.tables.builtin.conversation_table import CONVERSATIONS
from memory_core.tables.builtin.message_table import MESSAGES
from memory_core.tables.catalogue import load_tables
from memory_core.tables.rows import rows_of

NAMED, LONGEST_NAME = 4, 30


@dataclass(frozen=True)
class Contents:
    messages: int
    conversations: int
    images: int
    span: tuple[date, date] | None
    people: list[str]
    """Like the tables and themes, the largest first."""
    columns: list[str]
    """The files' own."""
    tables: list[str]
    themes: list[str]

    def headline(self) -> str:
        counts = {"message": self.messages, "conversation": self.conversations, "image": self.images}
        parts = [counted(count, noun) for noun, count in counts.items() if count]
        return " · ".join([*parts, *([str(days(*self.span))] if self.span else [])])

    def lists(self) -> dict[str, str]:
        """By their headings. Those that would be empty are left out."""
        names = {"People": self.people, "Columns": self.columns, "Tables": self.tables, "Themes": self.themes}
        return {heading: _some_of(own) for heading, own in names.items() if own}


def contents_of(archive: Archive, session: Session) -> Contents:
    built_in, themes = BuiltInTables(archive, session, Scope()), saved_themes(session)
    messages = rows_of(built_in.table(MESSAGES))
    sizes = label_counts(session, themes[0]) if themes else {}
    return Contents(
        messages=len(messages),
        conversations=len(built_in.table(CONVERSATIONS).rows),
        images=count_rows(session, Image),
        span=archive_span(session),
        people=[name.written for name, _ in messages.counts("speaker")],
        columns=[field.column.name for field in built_in.fields],
        tables=[table.name for table in load_tables(archive)],
        themes=sorted(sizes.keys() - {NONE}, key=lambda name: (-sizes[name], name)),
    )


def _some_of(names: list[str]) -> str:
    shown = names if len(names) <= NAMED + 1 else names[:NAMED]
    listed = ", ".join(shortened(name, LONGEST_NAME) for name in shown)
    return listed + f" and {len(names) - NAMED:,} more" * (len(shown) < len(names))
