"""Keeps the most that a call of unknown cost can have cost."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("ledger_entry", sa.Column("up_to_usd", sa.String(), nullable=True))
