"""The timeline of episodes and topics, and image vectors."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "timeline_topic",
        *_summary(),
        sa.Column("episodes", sa.Integer(), nullable=False, index=True),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "timeline_episode",
        *_summary(),
        _reference("topic_id", "timeline_topic", index=True),
        _reference("conversation_id", "conversation", index=True),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "timeline_event",
        _reference("message_id", "message", primary_key=True),
        _reference("episode_id", "timeline_episode", index=True),
    )
    op.create_table("embedded_image", _reference("attachment_id", "attachment", primary_key=True))


def _summary() -> list[sa.Column[Any]]:
    return [
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("description", sa.String(), nullable=False),
        sa.Column("cues", sa.JSON(), nullable=False),
        sa.Column("text_vector", sa.LargeBinary()),
        sa.Column("visual_vector", sa.LargeBinary()),
        sa.Column("first_time", sa.DateTime()),
        sa.Column("last_time", sa.DateTime()),
        sa.Column("messages", sa.Integer(), nullable=False),
    ]


def _reference(name: str, table: str, **options: Any) -> sa.Column[int]:
    return sa.Column(name, sa.Integer(), sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, **options)
