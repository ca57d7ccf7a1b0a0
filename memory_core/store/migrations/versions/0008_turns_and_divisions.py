"""Keeps the turns of a replaced branch, and the column by which a table was divided into conversations."""

import re

import sqlalchemy as sa
from alembic import op

from memory_core.store.marks import mark_of

revision = "0008"
down_revision = "0007"

_HEADING = re.compile(r"(?:^|, )conversation=(.*?)(?=, [a-z_]+=|$)")


def upgrade() -> None:
    op.add_column("holding", sa.Column("turn", sa.JSON(), nullable=True))
    op.add_column("conversation", sa.Column("division", sa.BigInteger(), nullable=True))
    op.add_column("forgotten_chat", sa.Column("division", sa.BigInteger(), nullable=True))
    connection = op.get_bind()
    source = sa.table("source", sa.column("id"), sa.column("guesses", sa.JSON))
    message = sa.table("message", sa.column("source_id"), sa.column("conversation_id"))
    chat = sa.table("conversation", sa.column("id"), sa.column("division", sa.BigInteger))
    for id_, guesses in connection.execute(sa.select(source).order_by(source.c.id.desc())).all():
        if "columns" in guesses:
            heading = _HEADING.search(guesses["columns"])
            own = chat.c.id.in_(sa.select(message.c.conversation_id).where(message.c.source_id == id_))
            connection.execute(sa.update(chat).where(own).values(division=mark_of(None, heading[1] if heading else "")))
