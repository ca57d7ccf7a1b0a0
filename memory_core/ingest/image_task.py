"""Has a vision model read only some images for their records. Nothing else of their messages is sent."""

from collections.abc import Callable, Iterator, Sequence

from sqlmodel import Session, col, select

from memory_core.ingest.model_plan import Batch
from memory_core.llm import Request
from memory_core.store.messages import Message, load_messages
from memory_core.store.models import Attachment, Image
from memory_core.tables.observe.model_observer import completed, observation_request, records_from_reply
from memory_core.tables.storing import images_marked, known_attributes, local_records, mark_image, store_image_records

TOKENS_IN_A_BILL = 500
"""Of the reply, for one with a few items."""


class ImageTask:
    name = "reading images"
    purpose = "construction"
    is_sequential = False

    def __init__(self, hashes: Sequence[str], load_image: Callable[[str], bytes]) -> None:
        self._hashes = hashes
        self._load_image = load_image

    def batches(self, session: Session) -> Iterator[Batch[Message]]:
        """One image a call, so that no value can stray to another bill. Its day stays, to read its dates by."""
        seen = images_marked(session, "vision")
        for digest in (digest for digest in self._hashes if digest not in seen):
            holders = select(Attachment.message_id).where(Attachment.image_hash == digest)
            for message in load_messages(
                session, session.exec(holders.order_by(col(Attachment.id)).limit(1)).all()
            ).values():
                image = next(image for image in message.attachments if image.hash == digest)
                yield Batch(message.model_copy(update={"text": "", "speaker": None, "attachments": [image]}), 1)

    def halves(self, message: Message) -> list[Batch[Message]]:
        return []

    def abridged(self, message: Message) -> None:
        return

    def identity(self, message: Message) -> object:
        return type(self).__name__, _hash_of(message)

    def request(self, session: Session, message: Message) -> Request:
        digest = _hash_of(message)
        return observation_request([message], {digest: self._load_image(digest)}, known_attributes(session))

    def likely_output(self, message: Message, request: Request) -> int:
        return TOKENS_IN_A_BILL

    def store(self, session: Session, message: Message, reply: str) -> int:
        digest = _hash_of(message)
        found = records_from_reply([message], reply, {digest: session.get_one(Image, digest).pieces}, seen=[digest])
        if records := [record for _, _, record in found.records]:
            store_image_records(
                session, "model", digest, completed(local_records(session, message.id, digest), records)
            )
        mark_image(session, "vision", digest)
        return found.dropped

    def finish(self, session: Session) -> None:
        """Tables are induced when they are next read."""


def _hash_of(message: Message) -> str:
    return message.attachments[0].hash or ""
