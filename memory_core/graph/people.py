"""One person under several names is one cue. What the user merges or splits is pinned, and no guess changes it."""

from sqlmodel import Session

from memory_core.errors import ThreadbackError
from memory_core.graph.cues import cue_by_key, main_cue, names_of
from memory_core.graph.draft import key_of
from memory_core.store.messages import all_speakers
from memory_core.store.models import Cue


def speakers_named(session: Session, person: Cue) -> tuple[str, ...]:
    """The names under which a person writes."""
    keys = {cue.key for cue in names_of(session, person) if cue.kind == "person"}
    speakers = all_speakers(session) if keys else ()
    return tuple(speaker for speaker in speakers if key_of(speaker) in keys)


def merge(session: Session, name: str, person: str) -> None:
    alias, main = main_cue(session, _named(session, name)), main_cue(session, _named(session, person))
    if alias.id != main.id:
        for cue in names_of(session, alias):
            cue.same_as, cue.pinned = main.id, True
        main.pinned = True


def split(session: Session, name: str) -> None:
    cue = _named(session, name)
    if cue.same_as is None:
        raise ThreadbackError(f"“{name}” is not another name for anyone. Split off one of its own aliases instead.")
    cue.same_as, cue.pinned = None, True


def _named(session: Session, name: str) -> Cue:
    cue = cue_by_key(session, key_of(name))
    if cue is None:
        raise ThreadbackError(f"No one in this archive is called “{name}”. Check the spelling on the Graph page.")
    return cue
