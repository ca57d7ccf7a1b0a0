"""The signals that the local walk gathers about each message, and what each is worth."""

from collections.abc import Collection, Iterable, Mapping

# Log-odds per unit, rounded from `python -m benchmarks.retrieval fit`. Those for words, exact ids, recency and images
# are set by judgement, since the benchmarks barely exercise them and the fit gives them about zero.
WEIGHTS: Mapping[str, float] = {
    "words": 0.4,
    "meaning": 2.6,
    "exact": 8.0,
    "answers_id": 5.0,
    "words_nearby": 2.3,
    "answers_match": 1.3,
    "after_match": 0.8,
    "episode": 4.0,
    "opens_episode": 0.7,
    "person": 1.9,
    "about_listener": -0.6,
    "said_then": 1.7,
    "said_soon_after": 2.7,
    "happened_then": 1.1,
    "recent": 1.5,
    "tells_when": 2.2,
    "kind_of_answer": 1.2,
    "fact": 0.9,
    "has_image": 3.0,
    "looks": 4.0,
    "like_example": 20.0,
    "close_reading": 0.15,
    "asks": -0.4,
    "activation": 0.3,
    "first_mention": 0.2,
    "names": 0.4,
}
# The parts of a list lie in many episodes, each in its own words.
SPREAD_WEIGHTS: Mapping[str, float] = {
    **WEIGHTS,
    "words": 0.1,
    "meaning": 3.0,
    "words_nearby": 0.7,
    "answers_match": 1.0,
    "after_match": 0.0,
    "episode": 1.9,
    "opens_episode": 0.4,
    "person": 2.5,
    "about_listener": -0.9,
    "kind_of_answer": 0.8,
    "activation": 1.2,
    "first_mention": 0.6,
    "names": 0.5,
}


def weights_for(asks: str) -> Mapping[str, float]:
    return WEIGHTS if asks in ("fact", "yes_no") else SPREAD_WEIGHTS


class Scores:
    def __init__(self, weights: Mapping[str, float]) -> None:
        self.weights = weights
        self.signals: dict[int, dict[str, float]] = {}

    def add(self, signal: str, values: Mapping[int, float]) -> None:
        """A message reached twice keeps the stronger value."""
        for message_id, value in values.items():
            signals = self.signals.setdefault(message_id, {})
            signals[signal] = max(value, signals.get(signal, value))

    def mark(self, signal: str, message_ids: Iterable[int]) -> None:
        self.add(signal, dict.fromkeys(message_ids, 1.0))

    def has(self, message_id: int, *signals: str) -> bool:
        """Whether any of them counts for it. A hop can lead to a message that has none at all."""
        return any(map(self.signals.get(message_id, {}).get, signals))

    def total(self, message_id: int, leaving_out: Collection[str] = ()) -> float:
        signals = self.signals[message_id].items()
        return sum(self.weights[signal] * value for signal, value in signals if signal not in leaving_out)

    def ranked(self) -> list[int]:
        return sorted(self.signals, key=lambda message_id: (-self.total(message_id), message_id))

    def widened(self, first: int) -> list[int]:
        """If the first few do not hold all of the answer, the rest is more likely far from them than beside them."""
        wider = Scores(SPREAD_WEIGHTS)
        wider.signals = self.signals
        return list(dict.fromkeys([*self.ranked()[:first], *wider.ranked()]))
