"""Keeps every file that holds a message, earlier wordings, marks, signs of the forgotten, and how files were read."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa
from alembic import op

from memory_core.store.marks import mark_of

revision = "0004"
down_revision = "0003"

_PAGE = 5000
_GUESSED, _CHOSEN, _PROVEN = range(3)
# These give no zone, or seldom, so a zone on their times is the user's.
_WALL_CLOCKS = ("whatsapp", "line", "plain", "csv", "xlsx", "jsonl")
# Files of these formats could share messages.
_FAMILIES = (("csv", "xlsx", "jsonl", "plain"), ("telegram", "telegram-html"))


def upgrade() -> None:
    op.add_column("source", sa.Column("is_partial", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("source", sa.Column("forgotten", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("source", sa.Column("signature", sa.String(), nullable=True))
    op.add_column("source", sa.Column("corrections", sa.JSON(), nullable=True))
    op.add_column("source", sa.Column("date_order", sa.String(), nullable=True))
    op.add_column("source", sa.Column("certainty", sa.Integer(), nullable=True))
    op.add_column("conversation", sa.Column("given_key", sa.String(), nullable=True))
    op.add_column("message", sa.Column("mark", sa.BigInteger(), nullable=True))
    op.add_column("message", sa.Column("edited", sa.DateTime(), nullable=True))
    op.create_table(
        "holding",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("message_id", sa.Integer(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("wording", sa.String(), nullable=True),
        sa.Column("mark", sa.BigInteger(), nullable=True),
        sa.Column("edited", sa.DateTime(), nullable=True),
        sa.Column("line", sa.Integer(), nullable=True),
        sa.Column("speaker", sa.String(), nullable=True),
        sa.Column("columns", sa.JSON(), nullable=True),
        sa.Column("images", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(["message_id"], ["message.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["source_id"], ["source.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "forgotten_chat",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("conversation_id", sa.Integer(), nullable=True),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["conversation_id"], ["conversation.id"], ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "forgotten_sign",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("chat_id", sa.Integer(), nullable=False),
        sa.Column("message", sa.Integer(), nullable=False),
        sa.Column("sign", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["chat_id"], ["forgotten_chat.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.execute(
        "INSERT INTO holding (message_id, source_id, line, speaker) "
        "SELECT id, source_id, line, speaker FROM message ORDER BY id"
    )
    _hold_duplicates()
    _mark_messages(_describe_sources())
    for table, columns in {
        "source": ["signature"],
        "conversation": ["given_key"],
        "message": ["mark"],
        "holding": ["message_id", "source_id", "mark"],
        "forgotten_chat": ["conversation_id"],
        "forgotten_sign": ["chat_id", "message", "sign"],
    }.items():
        for column in columns:
            op.create_index(f"ix_{table}_{column}", table, [column])
    _hold_images()


def _table(name: str, *plain: str, **typed: Any) -> sa.TableClause:
    return sa.table(name, *map(sa.column, plain), *(sa.column(column, type_) for column, type_ in typed.items()))


def _hold_duplicates() -> None:
    """Only their number was kept. A file holds all the earlier messages that they may be, so that none is lost.

    Those are the ones in its chats and days, or in wider circles until there are enough.
    """
    connection = op.get_bind()
    source = _table("source", "id", "file", "format", "duplicates", contents=sa.JSON, notes=sa.JSON)
    message = _table("message", "id", "source_id", "conversation_id", "speaker", time=sa.DateTime)
    chat, holding = _table("conversation", "id", "name"), _table("holding", "message_id", "source_id", "speaker")

    def size(query: Any) -> int:
        return connection.scalar(sa.select(sa.func.count()).select_from(query.subquery())) or 0

    def chats_with(condition: Any) -> Any:
        return sa.select(message.c.conversation_id).where(condition).distinct().correlate(None)

    for row in connection.execute(sa.select(source).where(source.c.duplicates > 0).order_by(source.c.id)).all():
        formats = next((family for family in _FAMILIES if row.format in family), [row.format])
        files = sa.select(source.c.id).where(source.c.id < row.id, source.c.format.in_(formats))
        if row.format == "image":  # Known by its bytes, of which nothing was kept. Its name is the only sign.
            files = files.where(source.c.file == row.file)
        earlier = sa.select(message.c.id, sa.literal(row.id), message.c.speaker).where(message.c.source_id.in_(files))
        spans = [earlier]
        if (first := row.contents.get("first_time")) and not row.contents.get("untimed"):
            start, end = (datetime.fromisoformat(t).replace(tzinfo=None) for t in (first, row.contents["last_time"]))
            # Read in another zone or date order, it met its duplicates at other times.
            if not any("other times" in note["reason"] for note in row.notes):
                spans.insert(0, earlier.where(message.c.time.between(start, end)))
        added_to, titles = chats_with(message.c.source_id == row.id), row.contents.get("titles", [])
        numbered = (chat.c.name.startswith(f"{title} (", autoescape=True) for title in titles)
        named = sa.select(chat.c.id).where(sa.or_(chat.c.id.in_(added_to), chat.c.name.in_(titles), *numbered))
        circles = [own for own in (added_to, named) if size(own) >= row.contents.get("conversations", 1)]
        if 0 < row.contents.get("speakers", 0) == len(speakers := row.contents.get("main_speakers", [])):
            circles.append(sa.union(named, chats_with(message.c.speaker.in_(speakers))))
        guesses = [span.where(message.c.conversation_id.in_(chats)) for chats in circles for span in spans] + spans
        held = next((guess for guess in guesses if size(guess) >= row.duplicates), earlier)
        connection.execute(sa.insert(holding).from_select(list(holding.c), held))


def _hold_images() -> None:
    """A file is taken to have brought the images that it does not report as missing."""
    connection, hashes = op.get_bind(), defaultdict(list)
    holding = _table("holding", "id", "message_id", "source_id", images=sa.JSON)
    attachment = _table("attachment", "message_id", "name", "image_hash")
    reports = connection.execute(sa.select(_table("source", "id", missing_images=sa.JSON)))
    missing = {row.id: set(row.missing_images) for row in reports}
    shown = sa.select(holding.c.id, holding.c.source_id, attachment.c.name, attachment.c.image_hash)
    shown = shown.join_from(holding, attachment, holding.c.message_id == attachment.c.message_id)
    for row in connection.execute(shown.where(attachment.c.image_hash.is_not(None))):
        if row.name not in missing[row.source_id]:
            hashes[row.id].append(row.image_hash)
    if hashes:
        giving = sa.update(holding).where(holding.c.id == sa.bindparam("of"))
        connection.execute(giving, [{"of": id_, "images": own} for id_, own in hashes.items()])


def _describe_sources() -> set[int]:
    """Returns those whose times got their zone from the user."""
    connection, zoned = op.get_bind(), set()
    documents = dict.fromkeys(("contents", "notes", "guesses", "corrections"), sa.JSON(none_as_null=True))
    plain = "id", "job_id", "path", "format", "added", "date_order", "certainty"
    source = _table("source", *plain, is_partial=sa.Boolean, **documents)
    jobs = {row.id: row.options for row in connection.execute(sa.select(_table("import_job", "id", options=sa.JSON)))}
    for row in connection.execute(sa.select(source)).all():
        options = jobs[row.job_id].get("files", {}).get(row.path, jobs[row.job_id])
        corrections = {name: value for name, value in options.items() if value and name != "files"}
        order = corrections.get("date_order") or row.guesses.get("date_order")
        is_open = any("does not settle" in note["reason"] for note in row.notes)
        values = {
            "corrections": corrections or None,
            "date_order": order,
            "certainty": _CHOSEN if "date_order" in corrections else _GUESSED if is_open else _PROVEN,
            "is_partial": not row.contents or row.added > row.contents.get("messages", 0),
        }
        connection.execute(sa.update(source).where(source.c.id == row.id).values(values))
        if "time_zone" in corrections and row.format in _WALL_CLOCKS:
            zoned.add(row.id)
    return zoned


def _mark_messages(zoned_by_user: set[int]) -> None:
    connection, last = op.get_bind(), 0
    message = _table("message", "id", "source_id", "utc_offset", "text", time=sa.DateTime, mark=sa.BigInteger)
    attachment = _table("attachment", "id", "message_id", "name")
    marking = sa.update(message).where(message.c.id == sa.bindparam("of")).values(mark=sa.bindparam("made"))
    page = sa.select(message).order_by(message.c.id).limit(_PAGE)
    while rows := connection.execute(page.where(message.c.id > last)).all():
        first, last = rows[0].id, rows[-1].id
        images, marks = defaultdict(list), []
        named = sa.select(attachment).where(attachment.c.message_id.between(first, last)).order_by(attachment.c.id)
        for image in connection.execute(named):
            images[image.message_id].append(image.name)
        for row in rows:
            time = row.time
            if row.utc_offset and row.source_id not in zoned_by_user and 1 < time.year < 9999:
                time -= timedelta(seconds=row.utc_offset)
            marks.append({"of": row.id, "made": mark_of(time, row.text, images[row.id])})
        connection.execute(marking, marks)
