"""Whose rows a question is about: who wrote or paid them."""

import numpy as np

from memory_core.labels.columns import BuiltInTables
from memory_core.language.wording import counted
from memory_core.question.figures.binding import Binding
from memory_core.question.figures.combining import Combined
from memory_core.question.figures.pieces import Unclear
from memory_core.question.vocabulary import WORDS
from memory_core.tables.observe.payments.grammar import says_anywhere
from memory_core.tables.operations import Condition, Result, column_of, filter_rows
from memory_core.tables.payments import repayments
from memory_core.tables.people import main_name
from memory_core.tables.query import Query
from memory_core.tables.records import DETAILS, PAYEE
from memory_core.tables.rows import rows_of
from memory_core.tables.spending import payer_column
from memory_core.tables.table import SENDER, Column

MOST_SHARING = 30
BY_PAYER = "Several people paid for these, and none of them is known to be you, so it is given for each."


def check_people(binding: Binding, combined: Combined) -> None:
    words, doer, table = binding.words, binding.lexicon.doer, binding.table
    tests = [(link.span, one) for link in binding.links for one in link.values]
    for span, test in tests if binding.of("spend", "sending") and not table.is_built_in else ():
        is_payer = test.column == (payer_column(table) or SENDER).name
        is_subject = words.follows(WORDS["before_a_payer" if table.is_told else "before_a_subject"], span)
        if binding.of("spend") and binding.of("asker") if is_payer else is_subject:
            raise Unclear(f"“{table.name}” does not say what “{words.written(span)}” paid or sent.")
    if table.noun == "conversation":
        return
    people = [span for span, test in tests if test.column in ("speaker", SENDER.name)]
    people += [span for span, column in combined.mentions.items() if column.of_people]
    people += [part.span for part in binding.of("who") if doer and doer.of_people]
    # An author does get likes and ratings.
    is_of_rows = not any(column.kept for link in binding.links for column in link.columns)
    for span in people:
        receives = (
            binding.of("receiving")
            and is_of_rows
            and not binding.of("askers")
            and not words.follows(WORDS["from"], span)
        )
        if receives or words.follows(WORDS["before_an_addressee"], span) or words.says(WORDS["to_whom"]):
            raise Unclear("Only who sent something is known, and not who received it.")


def for_whom(binding: Binding, query: Query, built_in: BuiltInTables | None) -> tuple[Query, str]:
    """The query with those whom it concerns, and a notice if it is given for each since "I" is not known."""
    table = binding.table
    payer = payer_column(table) or SENDER
    tested = {one.column for one in (*query.filters, *query.either, *query.sides, *(query.part or ()))}
    if table.is_told and built_in and payer.name not in tested:
        query = _without(query, payer.name, _outsiders(binding, query, payer, built_in))
        is_of_each = binding.of("asker") or (payer.name in (query.group_by or "") and query.operation != "split")
        if not is_of_each and PAYEE not in tested:
            query = _without(query, DETAILS, _repaid(binding, query))
    if query.operation == "split" and built_in:
        return query.model_copy(update={"among": _in_the_chat(binding, query, built_in)}), ""
    is_of_the_asker = binding.of("asker") and (binding.of("spend") or table.is_told)
    if not is_of_the_asker or payer.name in (query.group_by or "").split(", "):
        return query, ""
    payers = {main_name(value.written, table.main_names) for value, _ in rows_of(table).counts(payer.name)}
    owner = built_in.owner if built_in and payers else None
    if owner and payers != {owner} and (payer is SENDER or table.is_told or owner in payers):
        # A loose screenshot has no sender, and is the owner's.
        return _without(query, payer.name, payers - {owner}), ""
    if len(payers) < 2:
        return query, ""
    if "," in (query.group_by or "") or query.pick or query.operation not in ("sum", "mean", "median", "count"):
        raise Unclear("Several people paid for these, and it is not known which of them you are. Name the person.")
    group_by = ", ".join(filter(None, [query.group_by, column_of(table, payer.name).name]))
    return query.model_copy(update={"group_by": group_by}), BY_PAYER


def _without(query: Query, column: str, values: set[str]) -> Query:
    others = Condition(column=column, operator="except", value=" | ".join(sorted(values)))
    return query.model_copy(update={"filters": (*query.filters, others)}) if values else query


def _repaid(binding: Binding, query: Query) -> set[str]:
    """The words of each payment that would make a purchase count twice for the group."""
    rows = list(repayments(binding.lexicon.rows_passing(query.filters)))
    note = f"Left out {counted(len(rows), 'payment')} that only paid someone back for a purchase that is counted."
    binding.lexicon.notes += [note] * bool(rows)
    return {words.written for row in rows if (words := row.value(DETAILS))}


def _outsiders(binding: Binding, query: Query, payer: Column, built_in: BuiltInTables) -> set[str]:
    """What "my boss paid" is not what we did. We are those who write in the archive, and their close family."""
    known = {word for name in built_in.turns.names for word in (name.casefold(), *name.casefold().split()[:1])}
    paid = binding.lexicon.rows_passing(query.filters).counts(payer.name)
    names = {main_name(value.written, binding.table.main_names) for value, _ in paid}
    return {name for name in names if name.casefold() not in known and not says_anywhere("kin", name)}


def _in_the_chat(binding: Binding, query: Query, built_in: BuiltInTables) -> tuple[str, ...]:
    """Those who wrote in the conversations that the rows were sent to, and paid nothing."""
    rows, turns = filter_rows(Result.of(binding.table), query.filters).rows, built_in.turns
    chats = turns.chats[turns.among(row.message_ids[0] for row in rows)]
    present = np.unique(turns.speakers[turns.entrances][np.isin(turns.chats[turns.entrances], chats)])
    paid = {
        main_name(value.written, binding.table.main_names) for value, _ in rows.counts(query.group_by or SENDER.name)
    }
    names = [name for code in present.tolist() if (name := turns.names[code]) not in paid]
    names = [name for name in names if built_in.roles.get(name) != "bot"]
    if len(names) > MOST_SHARING:
        raise Unclear("Too many people are in that chat to guess who shares the cost. Choose them.")
    return tuple(names)
