"""Gives each conversation a name that no other has."""

from collections import Counter
from collections.abc import Container


class ConversationNames:
    """Half of anyone's AI chats are called "New chat", so later ones are numbered."""

    def __init__(self) -> None:
        self._given: set[str] = set()
        self._numbers: Counter[str] = Counter()

    def next_for(self, title: str, taken: Container[str] = ()) -> str:
        while True:
            self._numbers[title] += 1
            name = title if self._numbers[title] == 1 else f"{title} ({self._numbers[title]})"
            if name not in self._given and name not in taken:
                self._given.add(name)
                return name
