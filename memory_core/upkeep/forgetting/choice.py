"""What the user's words pick out, and what they should know before it goes."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from pydantic import BaseModel
from sqlmodel import Session, col, select

from memory_core.errors import ThreadbackError
from memory_core.ingest.contents import Contents
from memory_core.language.wording import counted, shortened
from memory_core.store.batches import rows_among
from memory_core.store.messages import load_messages
from memory_core.store.models import LARGEST_ID, Conversation, Holding, ImportJob, StoredMessage, StoredSource
from memory_core.text import clean
from memory_core.upkeep.forgetting.fields import holds_something
from memory_core.upkeep.forgetting.holdings import held_by, holders_of

NAMED_FILES = 5


class NothingMatches(ThreadbackError):
    pass


@dataclass(frozen=True)
class Wish:
    source: str | os.PathLike[str] | None = None
    conversation: str | None = None
    message: int | Sequence[int] | None = None
    import_id: int | None = None

    def __post_init__(self) -> None:
        if sum(part is not None for part in astuple(self)) != 1:
            raise ThreadbackError("Name one thing to forget: a source, a conversation, a message or an import.")


class Targets(BaseModel):
    """Ids only, since this is stored while the words are being removed."""

    sources: list[int] = []
    conversation: int | None = None
    messages: list[int] = []
    job: int | None = None

    def message_ids(self, session: Session) -> set[int]:
        ids = select(StoredMessage.id)
        if self.conversation:
            return set(session.exec(ids.where(StoredMessage.conversation_id == self.conversation)))
        if self.messages:
            return set(rows_among(session, ids, StoredMessage.id, self.messages))
        return held_by(session, self.sources, alone=True)


@dataclass(frozen=True)
class Choice:
    targets: Targets
    what: str
    notes: Sequence[str] = ()


def choose(session: Session, wish: Wish) -> Choice:
    if wish.source is not None:
        return _of_files(session, _one_upload(session, os.fspath(wish.source)))
    if wish.conversation is not None:
        name = clean(wish.conversation)
        chat = session.exec(select(Conversation.id).where(Conversation.name == name)).first()
        if chat is None:
            raise NothingMatches(f"No conversation is called “{name}”. Use a name as answers show it.")
        targets = Targets(conversation=chat)
        return Choice(targets, f"the conversation “{name}”, with {_size(session, targets)}")
    if isinstance(wish.message, Sequence):
        targets = Targets(messages=[id_ for id_ in wish.message if 0 < id_ <= LARGEST_ID])
        if not targets.message_ids(session):
            raise NothingMatches("None of those messages is in the archive. Search for them again.")
        return Choice(targets, _size(session, targets))
    if wish.message is not None:
        found = load_messages(session, [wish.message]) if 0 < wish.message <= LARGEST_ID else {}
        if not (message := found.get(wish.message)):
            raise NothingMatches(f"There is no message {wish.message}. Use the `id` that an answer's evidence gives.")
        words = shortened(message.spoken(message.text or ", ".join(message.images)), 100)
        return Choice(Targets(messages=[message.id]), f"the message “{words}”")
    if not 0 < (wish.import_id or 0) <= LARGEST_ID or not session.get(ImportJob, wish.import_id):
        raise NothingMatches(f"There is no import {wish.import_id}. Use the `id` that its report gives.")
    sources = session.exec(select(StoredSource).where(StoredSource.job_id == wish.import_id)).all()
    return _of_files(session, sources, wish.import_id)


def namesakes(session: Session, name: str) -> dict[str, str]:
    """Where a name was imported several times: what to call each as a source, and words to tell them apart by."""
    uploads = _uploads(_sources_called(session, name))
    described = {}
    for number, sources in uploads.items() if len(uploads) > 1 else ():
        imported = session.get_one(ImportJob, sources[0].job_id).created.astimezone()
        contents = max((Contents.model_validate(source.contents) for source in sources), key=lambda one: one.messages)
        parts = [f"imported {imported:%d %b, %H.%M}", counted(contents.messages, "message")]
        parts += [shortened(", ".join(contents.main_speakers), 50)] if contents.main_speakers else []
        described[f"{name}#{number}"] = " · ".join([f"#{number}", *parts])
    return described | ({name: "All of them"} if described and _are_of_one_chat(session, uploads.values()) else {})


def _one_upload(session: Session, given: str) -> list[StoredSource]:
    """`NAME#12` is one of several. A bare name is all of them, if they are exports of the same chat."""
    name, _, number = given.rpartition("#")
    try:
        sources = _sources_called(session, given)
    except NothingMatches:
        if not (name and (chosen := _uploads(_sources_called(session, name)).get(number))):
            raise
        return chosen
    if not _are_of_one_chat(session, _uploads(sources).values()):
        example = f"{clean(given)}#{min(source.id for source in sources)}"
        listed = "; ".join(namesakes(session, given).values())
        raise ThreadbackError(
            f"Files of different chats are called “{clean(given)}”: {listed}. Name one, as in “{example}”."
        )
    return sources


def _uploads(sources: Sequence[StoredSource]) -> dict[str, list[StoredSource]]:
    """By the id of the first file of each. One import may have been given two files of one name."""
    seen: Counter[tuple[int, str]] = Counter()
    uploads = defaultdict(list)
    for source in sorted(sources, key=lambda source: source.id):
        seen[source.job_id, source.path] += 1
        uploads[source.job_id, seen[source.job_id, source.path]].append(source)
    return {str(own[0].id): own for own in uploads.values()}


def _are_of_one_chat(session: Session, uploads: Collection[list[StoredSource]]) -> bool:
    """Or of several, as long as shared conversations link them all."""
    chats = select(StoredMessage.conversation_id).join(Holding).distinct()
    held = (set(rows_among(session, chats, Holding.source_id, [source.id for source in one])) for one in uploads)
    groups = list(filter(None, held))
    reached = groups.pop() if groups else set()
    while touching := [group for group in groups if group & reached]:
        groups = [group for group in groups if group not in touching]
        reached = reached.union(*touching)
    return not groups


def _sources_called(session: Session, given: str) -> list[StoredSource]:
    """By its path in a report, the end of that, a zip or folder that it lay in, or where it was on disk."""
    name = clean(given).replace(os.sep, "/").rstrip("/")
    rows = session.exec(select(StoredSource.id, StoredSource.job_id, StoredSource.path, StoredSource.added)).all()
    # Each is told apart by the part of its path that ends with the name.
    places = {
        id_: f"/{path}/".partition(f"/{name}/")[0] for id_, _, path, _ in rows if name and f"/{name}/" in f"/{path}/"
    }
    filled = {places[id_] for id_, _, _, added in rows if added and id_ in places}
    if len(filled) > 1 and "" not in filled:
        paths = _listed(sorted(f"{place[1:]}/{name}" for place in filled))
        raise ThreadbackError(f"Several files are called “{name}”: {paths}. Give the path of one.")
    ids = [id_ for id_, place in places.items() if len(filled) < 2 or not place]
    if not ids and name:
        inside = _paths_within_jobs(session, Path(os.path.abspath(os.path.expanduser(given))))  # noqa: PTH100, PTH111
        ids = [id_ for id_, job, path, _ in rows if job in inside and f"{path}/".startswith(f"{inside[job]}/")]
    if not ids:
        raise NothingMatches(
            f"No imported file is called “{name}”. Use a name or path as the import's report shows it."
        )
    return list(rows_among(session, select(StoredSource), StoredSource.id, ids))


def _paths_within_jobs(session: Session, on_disk: Path) -> dict[int, str]:
    """What each job that was given this place, or a folder above it, calls it in its report."""
    return {
        job: clean(on_disk.relative_to(root.parent).as_posix())
        for job, paths in session.exec(select(ImportJob.id, ImportJob.paths))
        for root in (Path(os.path.normpath(path)) for path in paths)
        if on_disk.is_relative_to(root)
    }


def _of_files(session: Session, sources: Sequence[StoredSource], job: int | None = None) -> Choice:
    targets = Targets(sources=[source.id for source in sources], job=job)
    what = f"{counted(len(sources), 'file')} ({_paths(sources) or 'none read'}), with {_size(session, targets)}"
    return Choice(
        targets, what, [*_held_elsewhere(session, targets), *_perhaps_held_elsewhere(session, targets, sources)]
    )


def _held_elsewhere(session: Session, targets: Targets) -> list[str]:
    if not (staying := held_by(session, targets.sources, alone=False)):
        return []
    holders = holders_of(session, staying) - set(targets.sources)
    others = list(rows_among(session, select(StoredSource), StoredSource.id, holders))
    notes = [
        f"{counted(len(staying), 'message')} in it will stay, since another file holds the same ({_paths(others)}). "
        "Any wording, image or column's value that only this one gave them goes."
    ]
    if guessed := [source for source in others if _repeats_unrecorded(source) and source.format != "image"]:
        notes.append(
            f"An earlier version did not record which messages some files repeat ({_paths(guessed)}), so all stay "
            "that they may have. To keep no more than they do have, forget them too and import them again."
        )
    return notes


def _perhaps_held_elsewhere(session: Session, targets: Targets, sources: Sequence[StoredSource]) -> list[str]:
    """Of a loose image that it had already, version 0.1.0 kept only the name."""
    if not (images := [source.id for source in sources if source.format == "image" and source.added]):
        return []
    later = col(StoredSource.id) > min(images), col(StoredSource.id).not_in(targets.sources)
    query = select(StoredSource).where(*later, StoredSource.format == "image", ~holds_something())
    if not (copies := list(filter(_repeats_unrecorded, session.exec(query)))):
        return []
    return [
        f"An earlier version did not record which images some later files are copies of ({_paths(copies)}). "
        "Import those again to keep them."
    ]


def _repeats_unrecorded(source: StoredSource) -> bool:
    """Version 0.1.0 kept only the number of a file's duplicates, and no signature."""
    return source.signature is None and source.duplicates > 0


def _paths(sources: Iterable[StoredSource]) -> str:
    return _listed(dict.fromkeys(source.path for source in sources))


def _size(session: Session, targets: Targets) -> str:
    return counted(len(targets.message_ids(session)), "message")


def _listed(paths: Collection[str]) -> str:
    more = f" and {len(paths) - NAMED_FILES:,} more" if len(paths) > NAMED_FILES else ""
    return ", ".join(list(paths)[:NAMED_FILES]) + more
