"""Finds passages by their words and by their meaning, and carries on with whichever of the two is available."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

from sqlmodel import Session, col, select

from memory_core.encoders import Encoders, ModelUnavailable
from memory_core.encoders.text import can_read, meaningful
from memory_core.language.english import MOSTLY_ENGLISH, english_share, may_be_english
from memory_core.store import keywords
from memory_core.store.archive import PASSAGES, TEXT_MODEL, Archive
from memory_core.store.memo import count_rows
from memory_core.store.messages import passage_texts
from memory_core.store.models import Passage
from memory_core.store.scope import Scope
from memory_core.store.vectors import IndexUnavailable, VectorCollection, Vectors
from memory_core.store.vectors.scoped import nearest_within

SEARCH_DEPTH = 300
FEW_MATCHES = 30
PASSAGES_EACH = 10


@dataclass
class Match:
    """How well a message's best passage fits a query."""

    passage: Passage
    words: float = 0.0
    """BM25."""
    meaning: float | None = None
    """Cosine similarity, when the passage has a vector from a model that can read it."""


class Retriever:
    def __init__(self, archive: Archive, encoders: Encoders, session: Session, notice: Callable[[str], None]) -> None:
        self._archive = archive
        self._encoders = encoders
        self._session = session
        self._notice = notice
        self._vectors: dict[str, Vectors] = {}
        self._model = archive.setting(TEXT_MODEL)
        self._counts: dict[str, int] = {}
        self.lacks_reranker = False
        self._passage_count = count_rows(session, Passage)

    def search(self, query: str, terms: Sequence[str], scope: Scope) -> dict[int, Match]:
        by_words = keywords.search_passages(self._session, terms, scope, SEARCH_DEPTH, self.occurrences)
        by_meaning = self._nearest(query, SEARCH_DEPTH, scope)
        by_meaning |= self._similarities(query, by_words.keys() - by_meaning.keys())
        passages = self._session.exec(select(Passage).where(col(Passage.id).in_(by_words | by_meaning))).all()
        return _by_message(passages, by_words, by_meaning)

    def nearest(self, query: str, scope: Scope, count: int) -> dict[int, Match]:
        """The closest messages by vector alone, best first."""
        depth = max(SEARCH_DEPTH, PASSAGES_EACH * count)
        found = self._nearest(query, depth, scope)
        passages = self._session.exec(select(Passage).where(col(Passage.id).in_(found))).all()
        matches: dict[int, Match] = {}
        for passage in sorted(passages, key=lambda passage: (-found[passage.id], passage.id)):
            matches.setdefault(passage.message_id, Match(passage, meaning=found[passage.id]))
        return dict(list(matches.items())[:count])

    def compare(self, query: str, message_ids: Collection[int]) -> dict[int, Match]:
        """The meaning of messages that were reached some other way than by search."""
        passages = self._session.exec(select(Passage).where(col(Passage.message_id).in_(message_ids))).all()
        return _by_message(passages, {}, self._similarities(query, [passage.id for passage in passages]))

    def rerank(self, question: str, texts: Sequence[str]) -> list[float] | None:
        """Log-odds that each text answers the question. The reranker reads English only."""
        if not texts or not may_be_english(question) or english_share(texts) < MOSTLY_ENGLISH:
            return None
        try:
            return self._encoders.reranker()(question, texts)
        except ModelUnavailable as error:
            self.lacks_reranker = True
            self._notice(f"{error} The best matches were not read closely, so their order is rougher.")
            return None

    def occurrences(self, term: str) -> int:
        if term not in self._counts:
            self._counts[term] = keywords.count_passages(self._session, term)
        return self._counts[term]

    def rarity(self, term: str) -> float:
        return math.log((self._passage_count + 1) / (self.occurrences(term) + 0.5))

    def _nearest(self, query: str, limit: int, scope: Scope) -> dict[int, float]:
        return self._by_meaning(
            query, lambda index, vector: nearest_within(self._session, index, Passage, vector, limit, scope)
        )

    def _similarities(self, query: str, passage_ids: Collection[int]) -> dict[int, float]:
        return self._by_meaning(query, lambda index, vector: index.similarities(vector, passage_ids))

    def _by_meaning(self, query: str, ask: Callable[[VectorCollection, Vectors], dict[int, float]]) -> dict[int, float]:
        if self._model is None:
            return {}
        if query not in self._vectors and not can_read(self._model, query):
            self._notice("This archive's vectors are for English, so most of it was matched by words alone.")
            return {}
        try:
            with self._archive.vectors_by(PASSAGES, self._model) as index:
                if query not in self._vectors:
                    self._vectors[query] = self._encoders.text(self._model).queries([query])[0]
                cosines = ask(index, self._vectors[query])
            return meaningful(self._model, cosines, partial(passage_texts, self._session))
        except (ModelUnavailable, IndexUnavailable) as error:
            self._notice(f"{error} This search matched words but not meaning.")
            self._model = None
            return {}


def scaled(matches: dict[int, Match]) -> dict[int, tuple[float, float]]:
    """Words and meaning, each from 0 to 1, so that they can be added whatever the model or the archive's size."""
    most_words = max((match.words for match in matches.values()), default=0) or 1
    meanings = sorted(match.meaning for match in matches.values() if match.meaning is not None) or [0.0]
    floor = meanings[len(meanings) // 10]
    if len(meanings) < FEW_MATCHES:
        # So few do not show what "unrelated" scores, and stretching them would turn noise into a verdict.
        floor = min(floor, meanings[-1] - 0.6 * (1 - meanings[-1]))
    width = meanings[-1] - floor or 1
    fits = {}
    for id_, match in matches.items():
        words = match.words / most_words
        # A passage that has no vector yet must not lose to every one that has.
        fits[id_] = (words, words if match.meaning is None else max(match.meaning - floor, 0) / width)
    return fits


def blend(fits: dict[int, tuple[float, float]]) -> dict[int, float]:
    """One score from 0 to 1 for each message."""
    return {id_: 0.35 * words + 0.65 * meaning for id_, (words, meaning) in fits.items()}


def blended(matches: dict[int, Match]) -> dict[int, float]:
    """Best first."""
    return dict(sorted(blend(scaled(matches)).items(), key=lambda item: (-item[1], item[0])))


def _by_message(
    passages: Sequence[Passage], by_words: dict[int, float], by_meaning: dict[int, float]
) -> dict[int, Match]:
    found = {p.id: Match(p, by_words.get(p.id, 0.0), by_meaning.get(p.id)) for p in passages}
    matches: dict[int, Match] = {}
    for passage_id in blended(found):
        match = found[passage_id]
        best = matches.setdefault(match.passage.message_id, match)
        best.words = max(best.words, match.words)
        if match.meaning is not None:
            best.meaning = max(best.meaning or match.meaning, match.meaning)
    return matches
