"""Observations, and the user's edits to the tables induced from them."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    pass
