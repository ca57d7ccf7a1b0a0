"""Groups saved questions into threads."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("question", sa.Column("thread", sa.Integer(), nullable=True))
    op.create_index("ix_question_thread", "question", ["thread"])
