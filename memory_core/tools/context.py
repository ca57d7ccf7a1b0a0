"""What a tool may read, and what earlier calls for the same question have found."""

from collections.abc import Callable, Collection, Iterable, Sequence

from sqlmodel import Session, col, select

from memory_core.encoders import Encoders, ModelUnavailable
from memory_core.encoders.text import can_read
from memory_core.retrieval.search import Match, Retriever, blend, scaled
from memory_core.store.archive import TEXT_MODEL, Archive
from memory_core.store.messages import Message, load_messages
from memory_core.store.models import StoredMessage
from memory_core.store.scope import Scope
from memory_core.timeline.episodes import Episode, find_episodes
from memory_core.tools.ablation import Part
from memory_core.tools.open_tables import OpenTables
from memory_core.tools.vision import Vision


class ToolContext:
    def __init__(
        self,
        archive: Archive,
        encoders: Encoders,
        session: Session,
        *,
        subject: str,
        scope: Scope,
        tables: OpenTables,
        vision: Vision,
        notice: Callable[[str], None],
        without: Collection[Part] = (),
    ) -> None:
        self.session = session
        self.subject = subject
        """What a tool orders its messages by."""
        self.scope = scope
        """The user's filters. No tool reads beyond them."""
        self.tables = tables
        self.vision = vision
        self.notice = notice
        self.without = without
        self.retriever = Retriever(archive, encoders, session, notice)
        self.matches: dict[int, Match] = {}
        """How each message met so far fits the subject."""
        self.encoders = encoders
        self.archive = archive
        self._messages: dict[int, Message] = {}

    def messages(self, ids: Collection[int]) -> dict[int, Message]:
        if missing := [id_ for id_ in ids if id_ not in self._messages]:
            self._messages |= load_messages(self.session, missing)
        return {id_: self._messages[id_] for id_ in ids if id_ in self._messages}

    def in_scope(self, ids: Collection[int]) -> list[int]:
        """Those of the messages that exist and that this question may read."""
        allowed = set(
            self.session.exec(select(StoredMessage.id).where(col(StoredMessage.id).in_(ids), *self.scope.conditions()))
        )
        return [id_ for id_ in ids if id_ in allowed]

    def rank(self, ids: Iterable[int]) -> list[int]:
        """Orders messages by how well they fit the question."""
        wanted = list(dict.fromkeys(ids))
        if unmet := [id_ for id_ in wanted if id_ not in self.matches]:
            self.matches |= self.retriever.compare(self.subject, unmet)
        scores = blend(scaled(self.matches))
        return sorted(wanted, key=lambda id_: -scores.get(id_, 0))

    def similarities(self, query: str, texts: Sequence[str]) -> list[float] | None:
        """Cosines for texts that are in no index, such as a table's cells. None when the archive's model cannot say."""
        model = self.archive.setting(TEXT_MODEL)
        if not texts or not model or not can_read(model, query):
            return None
        try:
            encoder = self.encoders.text(model)
        except ModelUnavailable as error:
            self.notice(f"{error} Tables were matched by their words but not their meaning.")
            return None
        return [float(cosine) for cosine in encoder.passages(texts) @ encoder.queries([query])[0]]

    def episodes(self, limit: int) -> list[Episode]:
        """Those of the timeline that the question is most about."""
        return find_episodes(self.archive, self.encoders, self.session, self.subject, self.scope, limit)
