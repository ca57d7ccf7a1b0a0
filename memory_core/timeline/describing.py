"""Says what a group of messages is about, in the words that set it apart from the rest of the archive."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from memory_core.language.terms import index_terms
from memory_core.language.wording import shortened
from memory_core.timeline.events import Background, Event

Cues = dict[str, tuple[str, float]]
"""By head word, a label and a weight, heaviest first."""

KEPT_CUES = 24
NAMED_CUES = 3
LONGEST_LABEL = 32
# "Pottery class" says more than "class".
COMPOUND_BONUS = 1.3


def episode_cues(events: Sequence[Event], background: Background) -> Cues:
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for event in events:
        for head, label in event.cues:
            if 1 < len(label) <= LONGEST_LABEL:
                labels[head][label] += 2 if _is_compound(head, label) else 1
    mentions = Counter(head for event in events for head in dict(event.cues))
    cues = {}
    for head, counts in labels.items():
        ((label, _),) = counts.most_common(1)
        bonus = COMPOUND_BONUS if _is_compound(head, label) else 1
        cues[head] = (label, mentions[head] * background.rarity(head) * bonus)
    return _heaviest(cues)


def describe(cues: Cues) -> str:
    """The heaviest labels that repeat no word. Empty when there are no cues."""
    chosen: list[str] = []
    used: set[str] = set()
    for label, _ in cues.values():
        terms = set(index_terms(label))
        if len(chosen) < NAMED_CUES and terms.isdisjoint(used):
            chosen.append(shortened(label, LONGEST_LABEL))
            used |= terms
    return " · ".join(chosen)


def _is_compound(head: str, label: str) -> bool:
    return " " in label or len(label) > len(head) + 2


def _heaviest(cues: Cues) -> Cues:
    """Scaled to unit length, so that a long episode weighs no more than a short one."""
    kept = sorted(cues.items(), key=lambda item: -item[1][1])[:KEPT_CUES]
    length = math.hypot(*(weight for _, (_, weight) in kept))
    return {head: (label, weight / length) for head, (label, weight) in kept}
