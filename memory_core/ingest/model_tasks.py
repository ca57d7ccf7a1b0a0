"""The two things that a model can be asked to read an archive for: the graph, and the tables."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar, Literal

from sqlalchemy import ColumnElement, func, update
from sqlmodel import Session, col, select

from memory_core.errors import ThreadbackError
from memory_core.graph.aliases import settle_names
from memory_core.graph.cues import exact_cue, names_of
from memory_core.graph.model_builder import Vocabulary, draft_from_reply, episode_request
from memory_core.graph.writing import store_draft, store_topics
from memory_core.ingest import queue
from memory_core.ingest.model_batches import unread_episodes
from memory_core.ingest.model_plan import Batch, Task, halved
from memory_core.llm import Request, estimate_tokens
from memory_core.store import keywords, models
from memory_core.store.archive import Archive
from memory_core.store.messages import Message
from memory_core.store.models import Fact, Image, Topic, TopicEvent
from memory_core.store.table_models import ModelObserved
from memory_core.tables.observe.model_observer import observation_request, records_from_reply
from memory_core.tables.storing import known_attributes, store_records

Target = Literal["graph", "tables"]
KNOWN_NAMES = 40
# Notes on ordinary chat come to about this share of its size.
OUTPUT_SHARE = 0.8


class _Building(ABC):
    name = "the model builder"
    purpose = "construction"
    is_sequential = False
    unread: ClassVar[ColumnElement[bool]]
    """A condition on the message table."""

    def __init__(self, conversation: str | None) -> None:
        self._conversation = conversation

    @abstractmethod
    def can_read(self, turn: Message) -> bool: ...

    def batches(self, session: Session) -> Iterator[Batch[Sequence[Message]]]:
        episodes = unread_episodes(session, self.unread, self.can_read, self._conversation)
        return (Batch(turns, len(turns)) for turns in episodes)

    def halves(self, turns: Sequence[Message]) -> list[Batch[Sequence[Message]]]:
        return [Batch(half, len(half)) for half in halved(turns)]

    def abridged(self, turns: Sequence[Message]) -> None:
        """A message would be marked as read, though a part of it was not."""
        return

    def identity(self, turns: Sequence[Message]) -> object:
        return type(self).__name__, [turn.id for turn in turns]

    def likely_output(self, turns: Sequence[Message], request: Request) -> int:
        return min(round(OUTPUT_SHARE * estimate_tokens(request.turns[0].text)), request.max_output_tokens)


def task_for(
    archive: Archive, target: Target, *, send_images: bool, conversation: str | None
) -> Task[Sequence[Message]]:
    if target == "tables":
        return TablesTask(conversation, archive.get_image if send_images else None)
    if target != "graph":
        raise ThreadbackError(f"A model cannot build {target!r}. Choose graph or tables.")
    if send_images:
        raise ThreadbackError("The graph is built from the text in images. Send the images only when building tables.")
    return GraphTask(conversation)


class GraphTask(_Building):
    unread = ~col(models.StoredMessage.read_by_model)

    def can_read(self, turn: Message) -> bool:
        return bool(turn.texts())

    def request(self, session: Session, turns: Sequence[Message]) -> Request:
        return episode_request(turns, _vocabulary(session, turns))

    def store(self, session: Session, turns: Sequence[Message], reply: str) -> int:
        ids, draft = [turn.id for turn in turns], draft_from_reply(turns, reply)
        passages = [(models.Passage(**span.columns(), statement=text), text) for text, span in draft.statements]
        session.exec(
            update(models.StoredMessage).where(col(models.StoredMessage.id).in_(ids)).values(read_by_model=True)
        )
        store_draft(session, "model", ids, draft)
        store_topics(session, "model", ids, draft.topics)
        keywords.add_passages(session, passages)
        queue.enqueue(session, [queue.VECTORS], {passage.message_id for passage, _ in passages})
        return draft.dropped

    def finish(self, session: Session) -> None:
        settle_names(session)


class TablesTask(_Building):
    unread = col(models.StoredMessage.id).not_in(select(ModelObserved.message_id))

    def __init__(self, conversation: str | None, load_image: Callable[[str], bytes] | None) -> None:
        """Without `load_image`, the model gets only the text that OCR read."""
        super().__init__(conversation)
        self.load_image = load_image

    def can_read(self, turn: Message) -> bool:
        return bool(turn.texts() or (self.load_image and _image_hashes([turn])))

    def request(self, session: Session, turns: Sequence[Message]) -> Request:
        pictures = {digest: self.load_image(digest) for digest in _image_hashes(turns)} if self.load_image else {}
        return observation_request(turns, pictures, known_attributes(session))

    def store(self, session: Session, turns: Sequence[Message], reply: str) -> int:
        pieces = {digest: session.get_one(Image, digest).pieces for digest in _image_hashes(turns)}
        found = records_from_reply(turns, reply, pieces, seen=pieces if self.load_image else ())
        store_records(session, "model", [turn.id for turn in turns], found.records)
        return found.dropped

    def finish(self, session: Session) -> None:
        """Tables are induced when they are next read."""


def _image_hashes(turns: Sequence[Message]) -> list[str]:
    return [image.hash for turn in turns for image in turn.attachments if image.hash]


def _vocabulary(session: Session, turns: Sequence[Message]) -> Vocabulary:
    """From the turns' own conversation only: another's topics would be misapplied, and may not be meant to be sent."""
    row = models.StoredMessage
    same_chat = row.conversation_id == session.get_one(row, turns[0].id).conversation_id
    topics = select(Topic.label).join(TopicEvent).join(row).where(TopicEvent.builder == "model").group_by(Topic.label)
    aspects = select(Fact.aspect).join(row).where(Fact.exclusive).group_by(Fact.aspect)
    newest = (
        query.where(same_chat).order_by(func.max(row.id).desc()).limit(KNOWN_NAMES) for query in (topics, aspects)
    )
    speakers = filter(None, (exact_cue(session, name) for name in dict.fromkeys(t.speaker for t in turns) if name))
    people = [" = ".join(name.label for name in names_of(session, person)) for person in speakers]
    known_topics, known_aspects = (session.exec(query).all() for query in newest)
    return Vocabulary(known_topics, known_aspects, people)
