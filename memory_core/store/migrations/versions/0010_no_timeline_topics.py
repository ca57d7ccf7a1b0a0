"""Drops the timeline's own topics, since its rows are now the themes. Episodes and events stay."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.drop_index("ix_timeline_episode_topic", "timeline_episode")
    if op.get_bind().dialect.name == "sqlite":
        _rebuild_episodes()
    else:
        op.drop_column("timeline_episode", "topic_id")
    op.drop_table("timeline_topic")


def _rebuild_episodes() -> None:
    """SQLite drops a foreign key only with its table, and that takes the events and the last id given out too."""
    counter = "FROM sqlite_sequence WHERE name = 'timeline_episode'"
    last_id = op.get_bind().scalar(sa.text(f"SELECT seq {counter}")) or 0
    op.execute("CREATE TABLE kept_event AS SELECT message_id, episode_id FROM timeline_event")
    op.execute("DELETE FROM timeline_event")
    with op.batch_alter_table("timeline_episode", table_kwargs={"sqlite_autoincrement": True}) as episodes:
        episodes.drop_column("topic_id")
    op.execute("INSERT INTO timeline_event (message_id, episode_id) SELECT message_id, episode_id FROM kept_event")
    op.drop_table("kept_event")
    op.execute(f"DELETE {counter}")
    op.execute(sa.text("INSERT INTO sqlite_sequence VALUES ('timeline_episode', :last)").bindparams(last=last_id))
