"""The result of an exhaustive search."""

from collections.abc import Iterator, Sequence
from typing import overload

from sqlalchemy import func
from sqlmodel import Session, col, select

from memory_core.filters import Filters, scope_of
from memory_core.language.matching import Keywords, Span
from memory_core.language.wording import counted
from memory_core.readers.formats import mail
from memory_core.readers.records import QUOTED
from memory_core.store.archive import Archive
from memory_core.store.batches import BATCH
from memory_core.store.finder import Finder, in_order_of_time
from memory_core.store.messages import Message, count_messages, load_messages
from memory_core.store.models import Image, MessageField, StoredMessage, StoredSource


class Matches(Sequence[Message]):
    """The messages that a search found, oldest first. They are loaded as they are read."""

    def __init__(self, archive: Archive, words: str, filters: Filters) -> None:
        self._archive = archive
        self._wanted = Keywords.parse(words)
        with archive.session() as session:
            finder, scope = Finder(session, unindexed=_quotes(session)), scope_of(session, filters)
            self.ids = in_order_of_time(session, finder.matching(self._wanted), scope)
            self.searched = count_messages(session, scope)
            """How many messages lie within the filters."""
            self.forms = finder.forms(self._wanted, self.ids)
            """The commonest ways in which the words were written."""
            self._unread_images = session.exec(select(func.count()).where(col(Image.text).is_(None))).one()

    def __len__(self) -> int:
        return len(self.ids)

    @overload
    def __getitem__(self, place: int) -> Message: ...
    @overload
    def __getitem__(self, place: slice) -> list[Message]: ...
    def __getitem__(self, place: int | slice) -> Message | list[Message]:
        return list(self._load(self.ids[place])) if isinstance(place, slice) else next(self._load([self.ids[place]]))

    def __iter__(self) -> Iterator[Message]:
        return self._load(self.ids)

    def spans(self, text: str) -> list[Span]:
        """Where a text holds the words, for highlighting."""
        return self._wanted.spans(text)

    def quote_in(self, message: Message) -> str:
        """What a mail quotes, if the words are there."""
        quote = message.fields.get(QUOTED, "") if message.format == mail.FORMAT.name else ""
        return quote if self.spans(quote) else ""

    def summary(self) -> str:
        forms = f", written as: {', '.join(self.forms)}" if self.forms else ""
        unread = f" The text of {counted(self._unread_images, 'image')} has not been read yet." * bool(
            self._unread_images
        )
        return f"Found in {len(self):,} of {counted(self.searched, 'message')}{forms}.{unread}"

    def _load(self, ids: list[int]) -> Iterator[Message]:
        for start in range(0, len(ids), BATCH):
            with self._archive.session() as session:
                loaded = load_messages(session, ids[start : start + BATCH])
            yield from loaded.values()


def _quotes(session: Session) -> dict[int, str]:
    """Of mails that the import lacked. They are not indexed, or answers and counts would credit them to the quoter."""
    quotes = select(MessageField.message_id, MessageField.value).where(MessageField.name == QUOTED).join(StoredMessage)
    of_mails = quotes.join(StoredSource, col(StoredSource.id) == StoredMessage.source_id)
    return dict(session.exec(of_mails.where(StoredSource.format == mail.FORMAT.name)).all())
