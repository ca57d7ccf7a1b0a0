"""Adds the indexes without which every file of an import looks through all earlier files and conversations."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    corrected = sa.text("corrections IS NOT NULL")
    op.create_index("ix_source_corrected", "source", ["format"], sqlite_where=corrected, postgresql_where=corrected)
    op.create_index("ix_source_is_partial", "source", ["is_partial"])
    op.create_index("ix_source_certainty", "source", ["certainty"])
    op.create_index("ix_conversation_division", "conversation", ["division"])
