"""Observations, and the user's edits to the tables induced from them."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "record",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("message_id", sa.Integer(), sa.ForeignKey("message.id", ondelete="CASCADE"), nullable=False),
        sa.Column("image_hash", sa.String()),
        sa.Column("builder", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String()),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_record_message_id", "record", ["message_id"])
    op.create_table(
        "observation",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("record_id", sa.Integer(), sa.ForeignKey("record.id", ondelete="CASCADE"), nullable=False),
        sa.Column("attribute", sa.String(), nullable=False),
        sa.Column("type", sa.String(), nullable=False),
        sa.Column("written", sa.String(), nullable=False),
        sa.Column("number", sa.String()),
        sa.Column("unit", sa.String()),
        sa.Column("day", sa.Date()),
        sa.Column("clock", sa.Time()),
        sa.Column("start", sa.Integer()),
        sa.Column("end", sa.Integer()),
        sa.Column("box", sa.JSON()),
        sa.Column("doubt", sa.String()),
    )
    op.create_index("ix_observation_record_id", "observation", ["record_id"])
    op.create_table(
        "model_observed",
        sa.Column("message_id", sa.Integer(), sa.ForeignKey("message.id", ondelete="CASCADE"), primary_key=True),
    )
    op.create_index("ix_model_observed_message_id", "model_observed", ["message_id"])
    op.create_table(
        "cell_edit",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("message_id", sa.Integer(), sa.ForeignKey("message.id", ondelete="CASCADE"), nullable=False),
        sa.Column("image_hash", sa.String()),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("neighbours", sa.JSON(), nullable=False),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("replaces", sa.String()),
        sa.Column("value", sa.JSON()),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_cell_edit_message_id", "cell_edit", ["message_id"])
    op.create_table(
        "column_edit",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("rows", sa.JSON(), nullable=False),
        sa.Column("labels", sa.JSON(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("summary", sa.String(), nullable=False),
        sqlite_autoincrement=True,
    )
    # Messages that were imported before there were tables have yet to be observed.
    op.execute("INSERT INTO work (stage, message_id) SELECT 'tables', id FROM message")
