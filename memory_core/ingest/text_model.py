"""Keeps an archive's text model suited to what it holds, unless the user has named one."""

from sqlalchemy import delete, func
from sqlmodel import Session, col, select

from memory_core.encoders import Encoders, TextEncoder
from memory_core.encoders.text import choose_text_model, named_text_model
from memory_core.ingest import queue
from memory_core.store.archive import PASSAGES, TEXT_MODEL, Archive
from memory_core.store.messages import load_messages
from memory_core.store.models import Setting, StoredMessage
from memory_core.store.timeline_models import TimelineEpisode

NAMED_BY_USER = "text_model_named"
"""Set while the text model is the user's choice."""
CHANGE_DUE = "text_model_due"
"""Tells an idle worker to look again, since sampling the archive at each of its visits would cost too much."""
LANGUAGE_SAMPLE = 1000


def recorded_encoder(archive: Archive, encoders: Encoders, session: Session) -> TextEncoder:
    """For a worker that holds a turn. The first to ask chooses the model."""
    if not (model := archive.setting(TEXT_MODEL)):
        named = named_text_model()
        model = named or choose_text_model(_sample(session))
        encoders.text(model)  # It is recorded only once it has loaded.
        if named:
            archive.settle_setting(NAMED_BY_USER, "yes")
        model = archive.settle_setting(TEXT_MODEL, model)  # Another worker may have chosen first.
    return encoders.text(model)


def suited_model(archive: Archive, current: str | None = None) -> str:
    with archive.session() as session:
        return choose_text_model(_sample(session), current)


def better_model(archive: Archive) -> str | None:
    """The one to change to, if any."""
    current = archive.setting(TEXT_MODEL)
    if not current or archive.setting(NAMED_BY_USER) or named_text_model():
        return None
    suited = suited_model(archive, current)
    return None if suited == current else suited


def note_if_unsuited(archive: Archive) -> bool:
    """Leaves the change to a worker, since it may take hours. The vectors serve as they are until then."""
    is_due = better_model(archive) is not None
    if is_due:
        archive.settle_setting(CHANGE_DUE, "yes")
    return is_due


def try_model(encoders: Encoders, model: str) -> None:
    encoders.text(model).passages(["A model that cannot encode this must not cost the archive its vectors."])


def change_text_model(archive: Archive, model: str, *, named: bool) -> None:
    """The old model stays on record until its last vector is gone, and the caller's turn keeps others from adding any.

    The work is queued first, so that no kill leaves vectors gone that the database takes for done.
    """
    with archive.session() as session, session.begin():
        queue.enqueue_all(session, queue.VECTORS)
    archive.collection(PASSAGES).clear()
    with archive.session() as session, session.begin():
        session.exec(delete(Setting).where(col(Setting.key).in_([TEXT_MODEL, NAMED_BY_USER, CHANGE_DUE])))
        session.add(Setting(key=TEXT_MODEL, value=model))
        if named:
            session.add(Setting(key=NAMED_BY_USER, value="yes"))
        session.exec(delete(TimelineEpisode))  # They hold means of the old vectors too.
        queue.enqueue_all(session, queue.TIMELINE)


def _sample(session: Session) -> list[str]:
    """Evenly from the messages' own words and the text in their images."""
    # An odd stride, or of two speakers who take turns only one would be heard.
    stride = session.exec(select(func.count()).select_from(StoredMessage)).one() // LANGUAGE_SAMPLE | 1
    ids = session.exec(select(StoredMessage.id).where(col(StoredMessage.id) % stride == 0)).all()
    return [text for message in load_messages(session, ids).values() for text in message.texts().values()]
