"""What an answer rests on besides what it cites, so that forgetting can tell whether it must go."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from pydantic import BaseModel

from memory_core.language.terms import index_terms, query_terms
from memory_core.store.messages import Message
from memory_core.tables.operations import Result

MOST_LENDERS = 50


class Provenance(BaseModel):
    counted: str = ""
    """The messages behind its figures: a bit for each id, compressed, since a count may cover a million."""
    borrowed: dict[str, list[int]] = {}
    """The terms that a model took from what it was sent but did not cite, each with the messages that had it.
    There are none where it came from a summary or a list of names, or from too many messages to keep."""

    def counts_any(self, message_ids: Collection[int]) -> bool:
        if not self.counted:
            return False
        bits = np.unpackbits(np.frombuffer(zlib.decompress(b64decode(self.counted)), np.uint8))
        ids = np.fromiter(message_ids, np.int64)
        return bool(bits[ids[ids < len(bits)]].any())


def counted_in(results: Iterable[Result], others: Sequence[int] = ()) -> str:
    # One step's rows are often the next one's, and may be a million.
    counted = {id(rows): rows for one in results for rows in (one.rows, one.whole, one.covered) if rows}.values()
    parts = [np.array(others, np.int64), *(rows.source.message_ids(rows.places) for rows in counted)]
    if not any(map(len, parts)):
        return ""
    bits = np.zeros(max(ids.max(initial=0) for ids in parts) + 1, bool)
    for ids in parts:
        bits[ids] = True
    return b64encode(zlib.compress(np.packbits(bits).tobytes(), level=1)).decode()


def borrowed_by(
    answer: str, question: str, cited: Iterable[Message], shown: Iterable[Message], sent: Iterable[str]
) -> dict[str, list[int]]:
    terms = set(query_terms(answer)).difference(index_terms(question), *map(terms_of, cited))
    terms = {term for term in terms if len(term) > 2 or not term.isascii()}
    lenders: dict[str, list[int]] = {term: [] for text in sent for term in terms.intersection(index_terms(text))}
    for message in shown if lenders else ():
        for term in lenders.keys() & terms_of(message):
            lenders[term].append(message.id)
    return {term: ids if len(ids) <= MOST_LENDERS else [] for term, ids in sorted(lenders.items())}


def terms_of(message: Message) -> set[str]:
    texts = [*message.texts().values(), message.speaker, message.conversation, *message.images]
    return set(index_terms("\n".join(filter(None, [*texts, *message.fields, *message.fields.values()]))))
