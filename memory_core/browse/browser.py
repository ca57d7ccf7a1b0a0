"""What the Browse page and the filters read."""

from collections.abc import Iterable
from io import BytesIO

from PIL import ImageOps
from sqlalchemy import func, tuple_
from sqlmodel import col, select

from memory_core.browse.overview import Overview, ScanSummary, overview_of, scan_summaries
from memory_core.browse.pages import ShownPage, page_with_box, page_with_span
from memory_core.browse.timeline import TimelineRow, count_rows, largest_rows, rows_holding
from memory_core.encoders import Encoders
from memory_core.filters import Filters, scope_of, source_names
from memory_core.labels.columns import BuiltInTables
from memory_core.labels.scans import label_counts, saved_scans
from memory_core.store.archive import Archive
from memory_core.store.fields import field_choices, fields_version, folded
from memory_core.store.label_models import ScanLabel
from memory_core.store.messages import Message, earlier_wordings, in_order, load_messages, main_speakers
from memory_core.store.models import Attachment, Conversation, StoredMessage, StoredSource
from memory_core.store.scope import Scope
from memory_core.tables.catalogue import extent
from memory_core.tables.records import Box
from memory_core.timeline.episodes import Episode, find_episodes
from memory_core.timeline.images import ImageHit, ImageResults, search_images

THUMBNAIL_SIDE = 360
OFFERED = 1000
"""The most names in a list to choose from. Any other can be typed, or searched for."""


def names_with(part: str, names: Iterable[str]) -> list[str]:
    """In any case, which SQLite's LIKE knows only for ASCII. A name that is all of `part` comes first."""
    wanted = part.strip().casefold()
    found = (name for name in names if wanted in name.casefold())
    return sorted(found, key=lambda name: name.casefold() != wanted)[:OFFERED]


class Browser:
    def __init__(self, archive: Archive, encoders: Encoders) -> None:
        self._archive = archive
        self._encoders = encoders
        self._offered: tuple[object, dict[str, list[str]]] = None, {}

    def overview(self) -> Overview:
        with self._archive.session() as session:
            return overview_of(BuiltInTables(self._archive, session, Scope()))

    def scan_summaries(self) -> list[ScanSummary]:
        with self._archive.session() as session:
            return scan_summaries(BuiltInTables(self._archive, session, Scope()))

    def filter_choices(self) -> dict[str, list[str]]:
        with self._archive.session() as session:
            speakers, sources = main_speakers(session, OFFERED), source_names(session, OFFERED)
        return {"speakers": speakers, "conversations": self.conversation_names(), "sources": sources}

    def field_choices(self) -> dict[str, list[str]]:
        """The themes and other labels, and the values of the files' other columns where they are few."""
        with self._archive.session() as session:
            if (version := self.fields_version()) != self._offered[0]:
                labels = {scan.name: list(label_counts(session, id_)) for id_, scan in saved_scans(session).items()}
                fields = {
                    name + " (file)" * (folded(name) in labels): own for name, own in field_choices(session).items()
                }
                self._offered = version, {name: own for name, own in labels.items() if own} | fields
        return self._offered[1]

    def fields_version(self) -> object:
        with self._archive.session() as session:
            return fields_version(session), extent(session, ScanLabel)

    def conversation_names(self, part: str = "") -> list[str]:
        """The newest of those that hold `part`."""
        newest = select(Conversation.name).order_by(col(Conversation.id).desc())
        with self._archive.session() as session:
            return names_with(part, session.exec(newest if part else newest.limit(OFFERED)))

    def file_names(self, part: str = "") -> list[str]:
        """Likewise, each after the zip or folder that it came in."""
        newest = select(StoredSource.path).order_by(col(StoredSource.id).desc())
        with self._archive.session() as session:
            paths = session.exec(newest if part else newest.limit(OFFERED)).all()
        return names_with(part, dict.fromkeys(name for path in paths for name in (path.partition("/")[0], path)))

    def earlier_wordings(self, ids: list[int]) -> dict[int, list[str]]:
        with self._archive.session() as session:
            return earlier_wordings(session, ids)

    def about_conversation(self, name: str) -> tuple[int, str | None]:
        """Its size, and whose messages go on the right: those of an AI's user, or else of whoever wrote most."""
        with self._archive.session() as session:
            own = scope_of(session, Filters(conversations=(name,))).conditions()
            counts = dict(
                session.exec(
                    select(StoredMessage.speaker, func.count()).where(*own).group_by(col(StoredMessage.speaker))
                ).all()
            )
        return sum(counts.values()), "user" if "user" in counts else max(counts, key=counts.__getitem__, default=None)

    def turns(self, name: str, offset: int, limit: int) -> list[Message]:
        with self._archive.session() as session:
            own = select(StoredMessage.id).where(*scope_of(session, Filters(conversations=(name,))).conditions())
            return list(load_messages(session, session.exec(in_order(own).offset(offset).limit(limit)).all()).values())

    def place_of(self, message_id: int) -> tuple[str, int] | None:
        """Its conversation, and how many messages come before it there."""
        with self._archive.session() as session:
            if not (row := session.get(StoredMessage, message_id)):
                return None
            earlier = tuple_(col(StoredMessage.order_time), col(StoredMessage.id)) < (row.order_time, row.id)
            before = select(func.count()).where(StoredMessage.conversation_id == row.conversation_id, earlier)
            return session.get_one(Conversation, row.conversation_id).name, session.exec(before).one()

    def count_timeline_rows(self) -> int:
        with self._archive.session() as session:
            return count_rows(session)

    def timeline_rows(self, offset: int, limit: int, most_episodes: int) -> list[TimelineRow]:
        with self._archive.session() as session:
            return largest_rows(session, offset, limit, most_episodes)

    def timeline_rows_of(self, episodes: list[Episode]) -> list[TimelineRow]:
        with self._archive.session() as session:
            return rows_holding(session, [episode.id for episode in episodes])

    def find_episodes(self, query: str, limit: int) -> list[Episode]:
        with self._archive.session() as session:
            return find_episodes(self._archive, self._encoders, session, query, Scope(), limit)

    def messages(self, ids: list[int]) -> dict[int, Message]:
        with self._archive.session() as session:
            return load_messages(session, ids)

    def count_images(self) -> int:
        with self._archive.session() as session:
            return session.exec(select(func.count(col(Attachment.image_hash)))).one()

    def newest_images(self, offset: int, limit: int) -> list[ImageHit]:
        # With a join, SQLite may go through every message in order of time, looking for the few that have images.
        sent = select(StoredMessage.time).where(StoredMessage.id == Attachment.message_id).scalar_subquery()
        held = select(Attachment).where(col(Attachment.image_hash).is_not(None))
        held = held.order_by(sent.desc().nulls_last(), col(Attachment.id)).offset(offset).limit(limit)
        with self._archive.session() as session:
            return [ImageHit(row.message_id, row.image_hash, 0.0) for row in session.exec(held) if row.image_hash]

    def find_images(self, description: str, example: bytes | None, limit: int) -> ImageResults:
        with self._archive.session() as session:
            return search_images(
                self._archive,
                self._encoders,
                session,
                description=description,
                example=example,
                scope=Scope(),
                limit=limit,
            )

    def page_with_box(self, image_hash: str, box: Box | None) -> ShownPage:
        return page_with_box(self._archive, image_hash, box)

    def page_with_span(self, image_hash: str, index: int, span: tuple[int, int] | None) -> ShownPage:
        return page_with_span(self._archive, image_hash, index, span)

    def thumbnail(self, image_hash: str) -> bytes:
        """A square JPEG. A tall screenshot is known by its top."""
        picture = ImageOps.fit(self.page_with_box(image_hash, None).picture, (THUMBNAIL_SIDE,) * 2, centering=(0.5, 0))
        picture.save(data := BytesIO(), "JPEG", quality=85)
        return data.getvalue()
