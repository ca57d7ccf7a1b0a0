"""Adds the pages of a PDF, and the attachments that an import did not read."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("image", sa.Column("pages", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("source", sa.Column("unread", sa.JSON(), nullable=False, server_default="[]"))
