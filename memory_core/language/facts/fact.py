"""A stated fact, and the aspects that all languages share."""

from dataclasses import dataclass
from typing import NamedTuple

# Aspects that gather values. Any other, such as home, employer, job or "wifi password", holds one at a time.
CUMULATIVE_ASPECTS = frozenset(
    {"origin", "likes", "dislikes", "activities", "has", "family", "pets", "health", "plans", "study"}
)


@dataclass(frozen=True, slots=True)
class StatedFact:
    """One fact, stated by the sentence at `start:end`."""

    subject: str | None  # A name as written. None is the speaker, or nobody when the fact is shared.
    aspect: str
    value: str
    start: int
    end: int
    exclusive: bool  # A later, different value supersedes this one.
    shared: bool = False  # "The/our X": it belongs to the conversation, whoever said it.


class Claim(NamedTuple):
    """What one language's rules read in a sentence."""

    subject: str | None
    aspect: str
    value: str
    shared: bool = False

    @property
    def exclusive(self) -> bool:
        return self.aspect not in CUMULATIVE_ASPECTS
