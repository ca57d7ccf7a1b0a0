"""A merged person is one value, under whichever name a cell or a filter gives them."""

from collections.abc import Callable, Mapping
from functools import cache

from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from memory_core.graph.draft import key_of
from memory_core.language.phrases.english_lexicon import base_forms
from memory_core.store.memo import kept_until_changed
from memory_core.store.models import Cue
from memory_core.tables.table import Column, Table
from memory_core.tables.views import view


@kept_until_changed
def main_names(session: Session) -> dict[str, str]:
    """The person whom each other name stands for, by that name's key."""
    main = aliased(Cue)
    return dict(session.exec(select(Cue.key, main.label).join(main, col(main.id) == Cue.same_as)).all())


def main_name(name: str, names: Mapping[str, str]) -> str:
    return names.get(key_of(name), name) if names else name


def names_to_search(words: str, names: Mapping[str, str]) -> list[str]:
    """Every name of the person whom these words name, or else the words. In lower case, "bill" names no one.

    A search ignores case, so another name that is also a word, such as Will, would match most messages.
    """
    main = main_name(words, names)
    others = [key.title() for key, person in names.items() if key_of(person) == key_of(main) and not base_forms(key)]
    if words.islower() or not others:
        return [words]
    every = {key_of(name): name for name in (*others, words, main)}
    return [name for key, name in every.items() if not any(set(other.split()) < set(key.split()) for other in every)]


@view
def merging(table: Table, column: Column) -> Callable[[str], str] | None:
    """Gives the main name for a text of this column, or is None where no names are to be merged.

    Any text of an induced table may be a name. Two chats that are titled with one person's names are still two.
    """
    names = table.main_names
    holds_names = column.of_people or (not table.is_built_in and column.type in ("category", "text"))
    return cache(lambda text: main_name(text, names)) if names and holds_names else None
