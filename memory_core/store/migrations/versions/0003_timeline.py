"""The timeline of episodes and topics, and image vectors."""

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    pass
