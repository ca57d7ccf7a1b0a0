"""Cuts a run of messages where its subject changes."""

from collections.abc import Sequence
from datetime import timedelta

import numpy as np

from memory_core.timeline.events import Event

FEWEST_EVENTS = 3
# The variance between the two sides over the variance within them. It is near 1 when nothing changes, whatever
# range of similarities the text model has.
CHANGE = 1.8
PAUSE = timedelta(minutes=30)
PAUSE_BONUS = 1.25


def cut_at_changes(events: Sequence[Event]) -> list[Sequence[Event]]:
    """Splits at the clearest change, then looks again on both sides. An event without text follows the one before."""
    vectors = {place: vector for place, event in enumerate(events) if (vector := event.vector) is not None}
    places, count = list(vectors), len(vectors)
    if count < 2 * FEWEST_EVENTS:
        return [events]
    deviations = np.array(list(vectors.values()), dtype=np.float64)
    deviations -= deviations.mean(axis=0)
    total, sums = float((deviations**2).sum()), deviations.cumsum(axis=0)

    def change(size: int) -> float:
        between = float(sums[size - 1] @ sums[size - 1]) * count / (size * (count - size))
        ratio = between / max((total - between) / (count - 2), 1e-9)
        before, after = events[places[size] - 1].time, events[places[size]].time
        return ratio * PAUSE_BONUS if before and after and after - before >= PAUSE else ratio

    best = max(range(FEWEST_EVENTS, count - FEWEST_EVENTS + 1), key=change)
    if change(best) < CHANGE:
        return [events]
    return cut_at_changes(events[: places[best]]) + cut_at_changes(events[places[best] :])
