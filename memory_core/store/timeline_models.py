"""The timeline's part of the schema. All of it is derived from messages, their cues and their vectors."""

from pydantic import NaiveDatetime
from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from memory_core.store.models import FRESH_IDS, belongs_to, serial


class TimelineEpisode(SQLModel, table=True):
    """The part of an `Episode` that keeps to one subject, or a loose image."""

    __tablename__ = "timeline_episode"
    __table_args__ = FRESH_IDS

    id: int = serial()
    conversation_id: int = belongs_to("conversation")
    fingerprint: str
    """Of what it was made from, so that an unchanged episode keeps its id."""
    description: str = ""
    cues: dict[str, tuple[str, float]] = Field(default={}, sa_type=JSON)
    """The most distinctive cues by head word, each with its label and weight."""
    text_vector: bytes | None = None
    visual_vector: bytes | None = None
    """Both are means, as float32. None while there is no text, or no embedded image."""
    first_time: NaiveDatetime | None = None
    last_time: NaiveDatetime | None = None
    messages: int = 0


class TimelineEvent(SQLModel, table=True):
    __tablename__ = "timeline_event"

    message_id: int = Field(foreign_key="message.id", ondelete="CASCADE", primary_key=True)
    episode_id: int = belongs_to("timeline_episode")


class EmbeddedImage(SQLModel, table=True):
    """An attachment that the image model has handled. Unless it was unreadable, its id names a point."""

    __tablename__ = "embedded_image"

    attachment_id: int = Field(foreign_key="attachment.id", ondelete="CASCADE", primary_key=True)
