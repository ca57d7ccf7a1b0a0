"""The signals that the local walk gathers about each message, and what each is worth."""

from collections.abc import Iterable, Mapping

# Log-odds per unit. docs/retrieval.md gives the method by which they were fitted, and what each adds.
WEIGHTS: Mapping[str, float] = {
    "words": 1.2,
    "meaning": 2.7,
    "words_nearby": 1.4,
    "answers_match": 1.2,
    "after_match": 0.8,
    "before_match": 0.8,
    "episode": 3.0,
    "opens_episode": 0.5,
    "speaker": 2.3,
    "said_then": 1.8,
    "said_soon_after": 3.0,
    "happened_then": 1.0,
    "tells_when": 1.9,
    "has_date": 0.4,
    "length": 0.6,
    "about_listener": -0.5,
    "has_name": 0.3,
    "names_answer": 0.5,
    "cue": 0.1,
    "cue_and_tag": 0.1,
    "fact": 0.1,
    "topic": 0.1,
    "clue": 0.1,
    "close_reading": 0.3,
}


class Scores:
    def __init__(self, weights: Mapping[str, float]) -> None:
        self.weights = weights
        self.signals: dict[int, dict[str, float]] = {}

    def uses(self, *signals: str) -> bool:
        return any(self.weights[signal] for signal in signals)

    def add(self, signal: str, values: Mapping[int, float]) -> None:
        """A message reached twice keeps the stronger value."""
        for message_id, value in values.items():
            signals = self.signals.setdefault(message_id, {})
            signals[signal] = max(value, signals.get(signal, value))

    def mark(self, signal: str, message_ids: Iterable[int]) -> None:
        self.add(signal, dict.fromkeys(message_ids, 1.0))

    def total(self, message_id: int) -> float:
        return sum(self.weights[signal] * value for signal, value in self.signals[message_id].items())

    def ranked(self) -> list[int]:
        return sorted(self.signals, key=lambda message_id: (-self.total(message_id), message_id))
