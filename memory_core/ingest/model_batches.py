"""Divides what the model builder has yet to read into calls."""

from collections.abc import Callable, Iterator
from itertools import groupby

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, select

from memory_core.errors import ThreadbackError
from memory_core.llm import estimate_tokens
from memory_core.store import models
from memory_core.store.messages import Message, in_order, load_messages
from memory_core.store.models import Conversation

# An episode of very long turns is read in parts, so that the notes on it fit in one reply.
MOST_TOKENS_PER_CALL = 6000
# One of a line or two shares a call with the next: alone it would lack context, and cost mostly instructions.
LEAST_TOKENS_PER_CALL = 400
MOST_IMAGES_PER_CALL = 4


def unread_episodes(
    session: Session, unread: ColumnElement[bool], can_read: Callable[[Message], bool], conversation: str | None
) -> Iterator[list[Message]]:
    """One list for each call, loaded as it is needed."""
    row = models.StoredMessage
    query = select(row.episode_id, row.id).where(unread).order_by(col(row.conversation_id), col(row.episode_id))
    if conversation is not None:
        chat = session.exec(select(Conversation).where(Conversation.name == conversation)).first()
        if chat is None:
            raise ThreadbackError(f"No conversation is called “{conversation}”. Use a name as answers show it.")
        query = query.where(row.conversation_id == chat.id)
    held: list[Message] = []
    for _, members in groupby(session.exec(in_order(query)).all(), key=lambda pair: pair[0] or -pair[1]):
        turns = [turn for turn in load_messages(session, [id_ for _, id_ in members]).values() if can_read(turn)]
        if held and turns and turns[0].conversation != held[0].conversation:
            yield from _parts(held)
            held = []
        held += turns
        if sum(map(_size, held)) >= LEAST_TOKENS_PER_CALL:
            yield from _parts(held)
            held = []
    yield from _parts(held)


def _size(turn: Message) -> int:
    return sum(map(estimate_tokens, turn.texts().values()))


def _parts(turns: list[Message]) -> Iterator[list[Message]]:
    part: list[Message] = []
    size = 0
    for turn in turns:
        tokens = _size(turn)
        images = sum(len(other.attachments) for other in [*part, turn])
        if part and (size + tokens > MOST_TOKENS_PER_CALL or (turn.attachments and images > MOST_IMAGES_PER_CALL)):
            yield part
            part, size = [], 0
        part.append(turn)
        size += tokens
    if part:
        yield part
