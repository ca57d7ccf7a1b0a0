"""Threads: a message and the replies to it, however far apart they lie in their conversation."""

from collections.abc import Collection

from sqlalchemy import and_
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from memory_core.store.models import Message


def threads_of(session: Session, message_ids: Collection[int]) -> list[list[int]]:
    """The threads that these messages start or reply in: the first message, if it is here, then the replies."""
    asked = select(Message.conversation_id, Message.external_id, Message.reply_to)
    roots: dict[int, set[str]] = {}
    for conversation_id, own, parent in session.exec(asked.where(col(Message.id).in_(message_ids))):
        roots.setdefault(conversation_id, set()).update(filter(None, (own, parent)))
    first = aliased(Message)
    is_first = and_(col(Message.conversation_id) == first.conversation_id, col(Message.reply_to) == first.external_id)
    replies = select(Message.conversation_id, Message.reply_to, first.id, Message.id).outerjoin(first, is_first)
    replies = replies.where(
        col(Message.conversation_id).in_(roots), col(Message.reply_to).in_(set().union(*roots.values()))
    )
    threads: dict[tuple[int, str | None], dict[int, None]] = {}
    for chat, root, first_id, id_ in session.exec(replies.order_by(col(Message.order_time), col(Message.id))):
        if root in roots[chat]:
            threads.setdefault((chat, root), {first_id: None} if first_id else {})[id_] = None
    return [list(thread) for thread in threads.values() if len(thread) > 1]


def linked_to(session: Session, message_id: int, reach: int) -> list[int]:
    """What a message answers, its nearest fellow replies, and its own first replies."""
    linked = []
    for thread in threads_of(session, [message_id]):
        if message_id in thread:
            place = thread.index(message_id)
            linked += [thread[0], *thread[max(place - reach, 0) : place + reach + 1]]
    return [id_ for id_ in dict.fromkeys(linked) if id_ != message_id]
