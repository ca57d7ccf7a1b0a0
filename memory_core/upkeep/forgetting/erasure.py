"""Erases messages from the database. Rows that point to one go with it; this sees to those that do not."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import exists, func
from sqlmodel import Session, col, select

from memory_core.ingest import queue
from memory_core.ingest.identity import remember_forgotten
from memory_core.language.terms import index_terms
from memory_core.language.wording import counted
from memory_core.store.batches import batches, delete_among, rows_among
from memory_core.store.label_models import StoredScan
from memory_core.store.messages import load_messages
from memory_core.store.models import (
    Attachment,
    Conversation,
    Fact,
    Image,
    ImportJob,
    StoredEpisode,
    StoredMessage,
    StoredQuestion,
    StoredSource,
    TopicEvent,
)
from memory_core.store.timeline_models import TimelineEpisode, TimelineEvent
from memory_core.upkeep.forgetting import answers, edits, fields, holdings, model_notes, reports, scans
from memory_core.upkeep.forgetting.choice import Targets
from memory_core.upkeep.forgetting.labels import LabelWatch
from memory_core.upkeep.forgetting.names import rename_conversations
from memory_core.upkeep.forgetting.trimming import Going
from memory_core.upkeep.forgetting.words import LostWords, WordWatch


class Forgotten(BaseModel):
    messages: int = 0
    images: int = 0
    conversations: int = 0
    files: int = 0
    answers: int = 0
    """Saved traces that were emptied, because they rested on what went."""
    notes: list[str] = []
    losses: list[str] = Field(default=[], exclude=True)
    """What goes with the messages, for the user to see beforehand. It quotes them, so it is never stored."""

    def summary(self) -> str:
        counts = {"image": self.images, "conversation": self.conversations, "file": self.files}
        parts = [counted(self.messages, "message"), *(counted(n, noun) for noun, n in counts.items() if n)]
        emptied = f" Emptied {counted(self.answers, 'saved answer')}." if self.answers else ""
        return f"Forgot {', '.join(parts)}.{emptied}"


class Erasure:
    """One transaction, which the caller commits. It reads no file and loads no model."""

    def __init__(self, session: Session, targets: Targets) -> None:
        self._session = session
        self._targets = targets
        self._doomed = targets.message_ids(session)
        self._chats = self._of_doomed(StoredMessage.conversation_id)
        self._sources = holdings.holders_of(session, self._doomed) | set(targets.sources)
        self._annotated: set[int] = set()
        """The messages that stay, but lose a value, a wording or an image that only these files gave."""
        self._episodes = self._of_doomed(StoredMessage.episode_id) - {None}
        self._words = WordWatch(
            [
                *session.exec(select(StoredQuestion.text)),
                *session.exec(select(StoredScan.question)),
                *answers.comparison_questions(session),
            ]
        )
        self._labels = LabelWatch(session)
        self._titles: set[str] = set()
        self._unplaced: set[int] = set()
        self._result = Forgotten(messages=len(self._doomed))

    def run(self) -> Forgotten:
        session, doomed, result = self._session, self._doomed, self._result
        imported = select(ImportJob.created).join(StoredSource).where(fields.holds_something()).distinct()
        since = min(rows_among(session, imported, StoredSource.id, self._sources), default=None)
        openings = select(StoredMessage.conversation_id, func.min(StoredMessage.id)).group_by(
            col(StoredMessage.conversation_id)
        )
        headless = {
            chat
            for chat, id_ in rows_among(session, openings, StoredMessage.conversation_id, self._chats)
            if id_ in doomed
        }
        unread = model_notes.read_beside(session, doomed, self._chats)
        facts = set(rows_among(session, select(Fact.value).distinct(), Fact.message_id, doomed))
        names = set(index_terms(" ".join(filter(None, self._of_doomed(StoredMessage.speaker)))))
        labels = edits.GoneLabels(session, doomed)
        corrections = edits.hand_over_edits(session, doomed, labels)
        scan_labels = scans.count_labels(session)

        if doomed and not self._targets.sources:  # A file that is forgotten whole may be imported anew.
            remember_forgotten(session, doomed)
        handed = holdings.hand_over(session, self._targets.sources)
        self._annotated = handed.changed | fields.given_by(session, self._targets.sources, "message_id")
        headless |= handed.chats
        self._words.add(*handed.texts, *holdings.earlier_texts(session, doomed))
        self._words.add(*fields.wording_of(session, doomed, self._targets.sources))
        self._delete_messages()
        fields.withdraw(session, self._targets.sources, self._annotated)
        images = self._delete_emptied()
        self._drop_notes(unread)

        lost = LostWords(session, self._words, headless)
        renamed = rename_conversations(session, lost, headless, by_file=bool(self._targets.sources))
        result.files += reports.scrub_reports(session, lost, self._sources, self._titles)
        scanned = scans.scrub_scans(session, lost, names, self._chats)
        going = Going(doomed | self._annotated, lost, self._words.terms, names, labels, facts, scanned.terms)
        traces = answers.scrub_traces(session, going, images, since)
        result.answers = len(traces.emptied)
        answers.scrub_comparisons(session, lost)
        answers.scrub_ledger(session, lost)
        corrections += edits.scrub_edits(session, labels, lost)
        echoing = model_notes.noted_with(session, lost, self._chats) if doomed else set()
        self._drop_notes(echoing)
        self._requeue_neighbours()

        result.notes = [f"A conversation's name held forgotten words, so it is now “{name}”." for name in renamed]
        result.notes += scanned.notes
        scans.scrub_roles(session)
        if unread := unread | echoing:
            result.notes.append(
                f"A model's notes on {counted(len(unread), 'other message')} could repeat the words, so they went "
                "too. The next build reads those again."
            )
        counts = {
            "{} that no other message shows": (result.images, "image"),
            "{} given by scans or by you": (scan_labels - scans.count_labels(session), "label"),
            "The name of {}, which came from what goes": (len(renamed), "conversation"),
            "A model's notes on {}, which the next build pays for again": (len(unread), "other message"),
            "What {} showed of them along the way; the answers themselves stay": (traces.trimmed, "saved answer"),
        }
        result.losses = [
            *corrections,
            *scanned.losses,
            *traces.emptied,
            *(line.format(counted(*count)) for line, count in counts.items() if count[0]),
        ]
        return result

    def _of_doomed(self, column: Any) -> set[Any]:
        return set(rows_among(self._session, select(column).distinct(), StoredMessage.id, self._doomed))

    def _delete_messages(self) -> None:
        self._labels.doubt(self._doomed)
        self._take_off_timeline(self._doomed)
        names: set[str | None] = set()
        for batch in batches(self._doomed):
            for message in load_messages(self._session, batch).values():
                self._words.add(*message.texts().values())
                self._titles.add(message.conversation)
                names.update([message.speaker, *message.images])
            delete_among(self._session, StoredMessage.id, batch)
        self._words.add(*names)

    def _delete_emptied(self) -> set[str]:
        """The episodes, conversations, files and images that are left with nothing. Returns the images' hashes."""
        session, result = self._session, self._result
        delete_among(
            session,
            StoredEpisode.id,
            self._episodes,
            ~exists().where(col(StoredMessage.episode_id) == StoredEpisode.id),
        )

        is_empty = ~exists().where(col(StoredMessage.conversation_id) == Conversation.id)
        named = select(Conversation.id, Conversation.name).where(is_empty)
        chats = dict(rows_among(session, named, Conversation.id, self._chats))
        delete_among(session, Conversation.id, chats)

        is_empty = ~fields.holds_something()
        paths = dict(
            rows_among(
                session, select(StoredSource.id, StoredSource.path).where(is_empty), StoredSource.id, self._sources
            )
        )
        reports.remove_reports(session, paths, self._targets.job)
        self._words.add(*chats.values(), *paths.values())

        is_unused = ~exists().where(col(Attachment.image_hash) == Image.hash)
        images: set[Any] = set(session.exec(select(Image.hash).where(is_unused))) - holdings.images_in_waiting(session)
        delete_among(session, Image.hash, images)
        result.conversations, result.files, result.images = len(chats), len(paths), len(images)
        return images

    def _drop_notes(self, message_ids: Collection[int]) -> None:
        self._labels.doubt(message_ids)
        self._take_off_timeline(message_ids)
        model_notes.drop_notes(self._session, message_ids)

    def _take_off_timeline(self, message_ids: Collection[int]) -> None:
        """At once and not when the stage next runs, since a summary holds its messages' words."""
        session = self._session
        episodes = set(rows_among(session, select(TimelineEvent.episode_id), TimelineEvent.message_id, message_ids))
        self._unplaced.update(rows_among(session, select(TimelineEvent.message_id), TimelineEvent.episode_id, episodes))
        delete_among(session, TimelineEpisode.id, episodes)

    def _requeue_neighbours(self) -> None:
        session = self._session
        neighbours = set(rows_among(session, select(StoredMessage.id), StoredMessage.episode_id, self._episodes))
        self._labels.doubt(neighbours)
        delete_among(session, TopicEvent.message_id, neighbours, TopicEvent.builder == "local")
        self._take_off_timeline(self._labels.repair())
        for stage, ids in {queue.GRAPH: neighbours, queue.TIMELINE: neighbours | self._unplaced}.items():
            for batch in batches(ids - self._doomed):
                queue.enqueue(session, [stage], batch)
