"""What the model builder has yet to read, and what that would cost."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby

from pydantic import BaseModel
from sqlmodel import Session, col, select

from memory_core.errors import ThreadbackError
from memory_core.graph.model_builder import LONGEST_TURN
from memory_core.ingest.model_tasks import Task
from memory_core.llm import ModelChoice, Request, Usage, estimate_request_tokens, estimate_tokens
from memory_core.spending import Meter
from memory_core.store import models
from memory_core.store.messages import Message, in_order, load_messages
from memory_core.store.models import Conversation

# An episode of very long turns is read in parts, so that the notes on it fit in one reply.
MOST_TOKENS_PER_CALL = 6000
# One of a line or two shares a call with the next: alone it would lack context, and cost mostly instructions.
LEAST_TOKENS_PER_CALL = 400
MOST_IMAGES_PER_CALL = 4
# Notes on ordinary chat come to about this share of its size. A reasoning model's thinking is extra.
OUTPUT_SHARE = 0.8


class BuildEstimate(BaseModel):
    messages: int = 0
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0
    """None when the model's price is unknown."""


def unread_episodes(session: Session, task: Task, conversation: str | None) -> Iterator[list[Message]]:
    """One list for each call, loaded as it is needed."""
    row = models.Message
    query = select(row.episode_id, row.id).where(task.unread).order_by(col(row.conversation_id), col(row.episode_id))
    if conversation is not None:
        chat = session.exec(select(Conversation).where(Conversation.name == conversation)).first()
        if chat is None:
            raise ThreadbackError(f"No conversation is called “{conversation}”. Use a name as answers show it.")
        query = query.where(row.conversation_id == chat.id)
    held: list[Message] = []
    for _, members in groupby(session.exec(in_order(query)).all(), key=lambda pair: pair[0] or -pair[1]):
        turns = [turn for turn in load_messages(session, [id_ for _, id_ in members]).values() if task.can_read(turn)]
        if held and turns and turns[0].conversation != held[0].conversation:
            yield from _parts(held)
            held = []
        held += turns
        if sum(map(_size, held)) >= LEAST_TOKENS_PER_CALL:
            yield from _parts(held)
            held = []
    yield from _parts(held)


def _size(turn: Message) -> int:
    return sum(estimate_tokens(text[:LONGEST_TURN]) for text in turn.texts().values())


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


def estimate_build(
    session: Session, task: Task, meter: Meter, choice: ModelChoice, conversation: str | None
) -> BuildEstimate:
    total, messages = Usage(), 0
    prices = []
    for turns in unread_episodes(session, task, conversation):
        usage = _likely_usage(task.request(session, turns))
        total, messages = total + usage, messages + len(turns)
        prices.append(meter.price(choice, usage))  # Call by call, since a price can depend on the prompt's length.
    return BuildEstimate(
        messages=messages,
        calls=len(prices),
        input_tokens=total.input_tokens,
        output_tokens=total.output_tokens,
        cost_usd=None if None in prices else float(sum((price or 0 for price in prices), Decimal(0))),
    )


def _likely_usage(request: Request) -> Usage:
    notes = round(OUTPUT_SHARE * estimate_tokens(request.turns[0].text))
    return Usage(input_tokens=estimate_request_tokens(request), output_tokens=notes)
