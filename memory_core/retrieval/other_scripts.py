"""Vectors from the multilingual model for the passages that an archive's English model cannot read."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from sqlalchemy import func
from sqlmodel import Session, col, select

from memory_core.encoders import Encoders
from memory_core.encoders.text import ENGLISH_MODEL, MULTILINGUAL_MODEL
from memory_core.language.english import says_something_in_another_script
from memory_core.store import keywords
from memory_core.store.archive import TEXT_MODEL, Archive
from memory_core.store.batches import rows_among
from memory_core.store.memo import count_rows
from memory_core.store.messages import passage_texts
from memory_core.store.models import Passage
from memory_core.store.scope import Scope
from memory_core.store.vectors import Vectors

MOST_PASSAGES = 2000
# Many that hold a word in another script are English all the same.
MOST_LOOKED_AT = 20_000


@dataclass(frozen=True)
class OtherScripts:
    state: tuple[int, int | None] = (0, None)
    """The archive's count of passages, and the last one's id. Ids are never reused, so any change shows."""
    texts: dict[int, str] = field(default_factory=dict)
    """By passage."""
    vectors: dict[str, Vectors] = field(default_factory=dict)
    is_capped: bool = False

    def cosine(self, passage: Passage, vector: Vectors) -> float:
        return float(self.vectors[self.texts[passage.id]] @ vector)

    def within(self, session: Session, scope: Scope) -> list[Passage]:
        query = select(Passage).where(col(Passage.statement).is_(None), *scope.holds(Passage.message_id))
        return list(rows_among(session, query, Passage.id, self.texts))


_known: WeakKeyDictionary[Archive, OtherScripts] = WeakKeyDictionary()


def other_scripts(archive: Archive, encoders: Encoders, session: Session) -> OtherScripts:
    """Those imported last, encoded on first need and kept while the archive is open. With none, no model is loaded."""
    if archive.setting(TEXT_MODEL) != ENGLISH_MODEL:
        return OtherScripts()
    count, last = count_rows(session, Passage), session.exec(select(func.max(Passage.id))).one()
    known = _known.get(archive, OtherScripts())
    if known.state == (count, last):
        return known
    found = _passages(session)
    ids = sorted(found)
    texts = {id_: found[id_] for id_ in ids[-MOST_PASSAGES:]}
    vectors = {text: known.vectors[text] for text in texts.values() if text in known.vectors}
    if new := sorted(set(texts.values()) - vectors.keys()):
        vectors |= zip(new, encoders.text(MULTILINGUAL_MODEL).passages(new), strict=True)
    known = _known[archive] = OtherScripts((count, last), texts, vectors, len(ids) > len(texts))
    return known


def fetch_model_if_needed(archive: Archive, encoders: Encoders, session: Session) -> None:
    if archive.setting(TEXT_MODEL) == ENGLISH_MODEL and _passages(session):
        encoders.text(MULTILINGUAL_MODEL)


def _passages(session: Session) -> dict[int, str]:
    found = passage_texts(session, keywords.passages_beyond_latin(session, MOST_LOOKED_AT))
    return {id_: text for id_, text in found.items() if says_something_in_another_script(text)}
