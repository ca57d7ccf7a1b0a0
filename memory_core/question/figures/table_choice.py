"""Whether a question is about the messages themselves, and whether it counts them or their conversations."""

from collections.abc import Sequence

from memory_core.question.crossing_out import Words
from memory_core.question.figures.parts import Parts
from memory_core.question.figures.pieces import Link, head_of
from memory_core.question.figures.row_names import RowNames
from memory_core.question.figures.thresholds import is_of_a_total
from memory_core.question.vocabulary import EXTREMES, STATISTICS, WORDS, pattern
from memory_core.tables.builtin.conversation_table import CONVERSATIONS, FIRST_RESPONSE
from memory_core.tables.builtin.message_table import MESSAGES, REPLY_DELAY
from memory_core.tables.builtin.roles import ROLES
from memory_core.tables.table import MEASURES

_OF_CONVERSATIONS = {FIRST_RESPONSE, "duration", "ending", "writers"}
_OF_MESSAGES = {REPLY_DELAY, "length", "images", "file"}
# A question about anything at all may name a person, a photo or a length.
_EVERYDAY = {"speaker", "conversation", "length", "file", "images", "duration"}


def speaks_of_messages(parts: Parts, links: Sequence[Link], *, has_columns: bool) -> bool:
    has, says, names = parts.has, parts.says, _columns_in(links)
    if any(link.rows for link in links) or names - _EVERYDAY or has("kind", "knows", "timeline"):
        return True
    writes, people = has("sending", "saying"), any(link.person for link in links)
    asks = has("who", "many", "times") or says(WORDS["asks_for_several"])
    if "images" in names:  # A picture is known to have been sent, and not to have been taken.
        return (has("many") and not says(WORDS["taking"])) or (writes and asks)
    is_compared = has("more", "compare")
    by_their_words = (
        has("words") and has("mentions") and (asks or is_compared or has("trend", "share", "latest", "earliest"))
    ) or (has("subject") and writes and is_compared)
    by_writers = writes and (
        (people and has("many"))
        or has("everything")
        or ((is_compared or has("most", "least")) and (has("who", "compare") or says(WORDS["which"])))
    )
    narrows = people or has("time", "weekday", "hours", "each", "handling")
    by_columns = (
        has("money", "spend", "wait", "how") or any(part.quality for part in parts.found) or (narrows and has("many"))
    )
    is_everything = has("everything") and has("about")
    return bool(
        by_their_words
        or by_writers
        or is_everything
        or says(WORDS["activity"])
        or (has_columns and (by_columns or says(WORDS["volume"])))
    )


def table_for(parts: Parts, links: Sequence[Link], words: Words, row_names: RowNames) -> str:
    names = _columns_in(links)
    if names & _OF_CONVERSATIONS:
        return CONVERSATIONS
    if names & _OF_MESSAGES or parts.has("knows") or row_names.is_flat:
        return MESSAGES
    return CONVERSATIONS if _counts_conversations(parts, links, words, row_names) else MESSAGES


def _counts_conversations(parts: Parts, links: Sequence[Link], words: Words, row_names: RowNames) -> bool:
    """A column that belongs to a conversation counts once for it, whatever the rows are called."""
    has, head = parts.has, head_of(links, parts.found, words)
    tests = [part.span for part in parts.found if part.kind in ("threshold", "number")]
    untested = [link for link in links if not any(words.adjoin(link.span, at, WORDS["link"]) for at in tests)]
    if _tests_their_messages(parts, links, words) or words.says(WORDS["writes_most_in"]):
        return False
    measures = [column for link in untested for column in link.columns if column.kept and column.type in MEASURES]
    if measures and not (head and head.rows and has("many", "share")):
        return measures[0].of_conversation
    if head and head.person == "anyone":
        return False
    nouns = {link.rows: link.span for link in reversed(links) if link.rows}
    if len(nouns) > 1:
        is_ranked = has(*EXTREMES) and words.says(pattern("$which(?:$conversation|$ticket)"))
        if has(*STATISTICS) or is_ranked or any(words.joins(at, nouns["message"]) for at in tests):
            # A conversation knows how many messages it has, and not whose they are or what they say.
            return not has("words") and not any(
                not one.rows and words.joins(one.span, nouns["message"]) for one in links
            )
        return head is not None and head.rows == "conversation"
    if "conversation" in nouns and row_names.is_a_guess(words, nouns["conversation"]):
        is_dated = row_names.is_what_is_dated(words, nouns["conversation"])
        return row_names.belong_to_conversations(_columns_in(links)) and not is_dated
    if nouns:  # That one message must be both a customer's and have the words, only the messages can tell.
        is_by_someone = any(link.person in ROLES for link in links) or "speaker" in _columns_in(links)
        return "conversation" in nouns and not (
            is_by_someone and has("words") and has("many") and parts.says(WORDS["someone_says"])
        )
    is_of_writers = any(link.person == "anyone" for link in links) or (has("who") and not row_names.is_a_desk)
    if has("sending", "saying", "words", "subject", "kind") or (is_of_writers and not has("handling", "opening")):
        return False
    if parts.says(WORDS["activity"]) and not _columns_in(links):
        return False
    return has("handling") or row_names.belong_to_conversations(_columns_in(links))


def _tests_their_messages(parts: Parts, links: Sequence[Link], words: Words) -> bool:
    """What a conversation's messages add up to, and how many people wrote them, only the messages can tell."""
    measures = [column for link in links for column in link.columns if column.type in MEASURES]
    return any(
        (is_of_a_total(words, part) and any(column.kept and not column.of_conversation for column in measures))
        or any(link.person and words.joins(part.span, link.span) for link in links)
        for part in parts.found
        if part.kind == "threshold"
    )


def _columns_in(links: Sequence[Link]) -> set[str]:
    return {name for link in links for name in (*(c.name for c in link.columns), *(one.column for one in link.values))}
