"""Keeps themes and taught labels beside scans, and what a change to labels replaced."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("scan", sa.Column("kind", sa.String(), nullable=False, server_default="scan"))
    op.add_column("scan", sa.Column("figures", sa.JSON(), nullable=True))
    op.add_column("scan_label", sa.Column("score", sa.Float(), nullable=True))
    op.add_column("scan_label", sa.Column("drawn", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_table(
        "label_change",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("scan_id", sa.Integer(), sa.ForeignKey("scan.id", ondelete="CASCADE"), nullable=False),
        sa.Column("summary", sa.String(), nullable=False),
        sa.Column("made", sa.JSON(), nullable=False),
        sa.Column("per", sa.String(), nullable=False),
        sa.Column("figures", sa.JSON(), nullable=True),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_label_change_scan_id", "label_change", ["scan_id"])
    op.create_table(
        "replaced_label",
        sa.Column("change_id", sa.Integer(), sa.ForeignKey("label_change.id", ondelete="CASCADE"), nullable=False),
        sa.Column("row_id", sa.Integer(), nullable=False),
        sa.Column("message_id", sa.Integer(), sa.ForeignKey("message.id", ondelete="CASCADE"), nullable=False),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("messages", sa.Integer(), nullable=False),
        sa.Column("abridged", sa.Boolean(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("score", sa.Float(), nullable=True),
        sa.Column("drawn", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.PrimaryKeyConstraint("row_id", "change_id"),
    )
    op.create_index("ix_replaced_label_message_id", "replaced_label", ["message_id"])
    op.create_index("ix_replaced_label_change_id", "replaced_label", ["change_id"])
