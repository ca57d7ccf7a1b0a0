"""The people and conversations that a question about messages may name."""

from collections.abc import Collection
from functools import cached_property

import regex
from sqlalchemy import func
from sqlmodel import Session, select

from memory_core.language.matching import Keywords
from memory_core.question.crossing_out import plain
from memory_core.question.figures.values import by_every_name, the_one
from memory_core.question.vocabulary import pattern
from memory_core.store.finder import Finder
from memory_core.store.memo import kept_until_changed
from memory_core.store.messages import all_speakers, load_messages
from memory_core.store.models import Conversation
from memory_core.tables.people import main_name, main_names

MOST_READ_FOR_A_TITLE = 200


@kept_until_changed
def _conversations_in_lower_case(session: Session) -> dict[str, tuple[str, ...]]:
    titles: dict[str, tuple[str, ...]] = {}
    query = select(func.lower(func.ltrim(Conversation.name, "#@")), Conversation.name)
    for lowered, name in session.connection().execute(query).all():
        titles[lowered] = (*titles.get(lowered, ()), name)
    return titles


class Names:
    def __init__(self, session: Session) -> None:
        self._session = session

    @cached_property
    def speakers(self) -> dict[str, str]:
        """Each speaker's main name, by every name of theirs in its folded form."""
        others = main_names(self._session)
        people = {plain(speaker): main_name(speaker, others) for speaker in all_speakers(self._session)}
        return by_every_name(people.values(), others) | people

    @cached_property
    def conversations(self) -> dict[str, str]:
        return {plain(name): name for name in self._session.exec(select(Conversation.name))}

    def conversations_among(self, texts: Collection[str]) -> dict[str, str]:
        """By those of these plain texts that are their names. An archive may have too many to make each one plain."""
        titles = _conversations_in_lower_case(self._session)
        return {plain(name): name for text in texts for name in titles.get(text, ()) if plain(name) in texts}

    def speaker(self, words: str) -> str | None:
        return the_one(plain(words).removesuffix("'s"), self.speakers)

    def holder_of(self, title: str) -> tuple[str, str] | None:
        """The one speaker whom messages call this, as in "Gerald (our landlord)", and the words that do."""
        if not regex.fullmatch(r"[a-z]{3,}(?: [a-z]{3,})?", title):
            return None
        ids = sorted(Finder(self._session).matching(Keywords.parse(title)))[:MOST_READ_FOR_A_TITLE]
        introduction, holders = regex.compile(pattern("$introduction", title=title)), dict[str, str]()
        for message in load_messages(self._session, ids).values():
            for match in introduction.finditer(message.text):
                if speaker := self.speaker(match["name"] or message.speaker or ""):
                    holders.setdefault(speaker, match[0])
        return holders.popitem() if len(holders) == 1 else None
