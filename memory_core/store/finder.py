"""Every message that holds some words. Nothing is ranked and nothing is cut."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

import regex
from sqlalchemy import union
from sqlmodel import Session, col, select

from memory_core.language.matching import Keyword, Keywords
from memory_core.language.terms import index_terms
from memory_core.store import keywords
from memory_core.store.batches import rows_among
from memory_core.store.messages import moment_of
from memory_core.store.models import Attachment, Image, StoredMessage, Work
from memory_core.store.scope import Scope

SAMPLED_FOR_FORMS = 300
MOST_FORMS = 8


@dataclass(frozen=True)
class Finder:
    session: Session
    images_only: bool = False
    """Looks in the text read from images, and not in the messages' own."""
    unindexed: Mapping[int, str] = field(default_factory=dict)
    """Further texts to look in, by their messages' ids."""

    def matching(self, wanted: Keywords) -> set[int]:
        # What an import has not indexed yet is read directly.
        waiting = set(self.session.exec(select(Work.message_id).where(Work.stage == keywords.STAGE)))
        groups = ([self._holding(word, waiting) for word in group] for group in wanted.alternatives)
        return set().union(*(set.intersection(*group) for group in groups))

    def forms(self, wanted: Keywords, ids: Collection[int]) -> list[str]:
        """The commonest ways in which these messages write the words, so that a stem's reach can be seen."""
        sample = sorted(ids)[:: len(ids) // SAMPLED_FOR_FORMS + 1]
        texts, counts = [text for _, text in self._texts(sample)], Counter[str]()
        # A stem never matches across a space, so then each different word need be read only once.
        are_stems = all(word.stem for group in wanted.alternatives for word in group)
        for text, times in Counter(" ".join(texts).split() if are_stems else texts).items():
            for form in wanted.forms_in([text]):
                counts[form] += times
        return [form for form, _ in counts.most_common(MOST_FORMS)]

    def _holding(self, word: Keyword, unsure: set[int]) -> set[int]:
        """The index only narrows it down, since unlike words share a stem."""
        passages: Iterable[tuple[int, str]] = ()
        if word.stem is None:
            indexed = keywords.messages_holding(self.session, index_terms(word.text), images_only=self.images_only)
            unsure = unsure | indexed | self._containing(word)
        else:
            passages = keywords.texts_holding(self.session, word.stem, images_only=self.images_only)
        return {id_ for id_, text in chain(passages, self._texts(unsure)) if word.is_in(text)} | self._unindexed(word)

    def _unindexed(self, word: Keyword) -> set[int]:
        if word.stem is None:
            return {id_ for id_, text in self.unindexed.items() if word.is_in(text)}
        # Stemming is slow, so each different word is read once.
        written = set(chain.from_iterable(map(str.split, self.unindexed.values())))
        forms = {form for form in written if word.is_in(form)}
        return {id_ for id_, text in self.unindexed.items() if not forms.isdisjoint(text.split())}

    def _containing(self, word: Keyword) -> set[int]:
        """The index has no symbols, and splits E-4417 otherwise than E4417."""
        longest = max(regex.findall(r"\d+|\p{L}+", word.text) or word.text.split(), key=len)
        read = select(Attachment.message_id).join(Image).where(col(Image.text).icontains(longest, autoescape=True))
        typed = select(StoredMessage.id).where(col(StoredMessage.text).icontains(longest, autoescape=True))
        return set(self.session.connection().execute(read if self.images_only else union(read, typed)).scalars())

    def _texts(self, ids: Collection[int]) -> Iterator[tuple[int, str]]:
        read = select(Attachment.message_id, Image.text).join(Image).where(col(Image.text).is_not(None))
        yield from rows_among(self.session, read, Attachment.message_id, ids)
        yield from ((id_, self.unindexed[id_]) for id_ in ids if id_ in self.unindexed)
        if not self.images_only:
            yield from rows_among(self.session, select(StoredMessage.id, StoredMessage.text), StoredMessage.id, ids)


def in_order_of_time(session: Session, ids: Iterable[int], scope: Scope) -> list[int]:
    """Those in scope, oldest first and undated last. Times in different zones go by the moment."""
    query = select(StoredMessage.id, StoredMessage.time, StoredMessage.utc_offset).where(*scope.conditions())
    rows = list(rows_among(session, query, StoredMessage.id, set(ids)))
    dated = sorted((moment_of(time, offset), id_) for id_, time, offset in rows if time)
    return [*(id_ for _, id_ in dated), *sorted(id_ for id_, time, _ in rows if not time)]
