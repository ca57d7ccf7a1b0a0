"""Figures of money that are right for their rows, but may not be what was asked. They are shown, and not stated."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
from sqlmodel import col, select

from memory_core.ask.answer import Answer, not_sure
from memory_core.ask.figures.calculation import run_query
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.trace import Evidence
from memory_core.language.wording import counted
from memory_core.question.figure import Interpretation
from memory_core.store.batches import rows_among
from memory_core.store.models import StoredMessage
from memory_core.store.table_models import StoredRecord
from memory_core.tables.observe.payments.grammar import says_anywhere
from memory_core.tables.observe.prose import REASONS
from memory_core.tables.operations import Result
from memory_core.tables.people import main_name
from memory_core.tables.query import Query
from memory_core.tables.records import DETAILS, PAYEE
from memory_core.tables.spending import payer_column, records_spending
from memory_core.tables.table import SENDER, Row, Table
from memory_core.tools.finding import ToolError
from memory_core.tools.results import figure_in_words, heading

FIGURES_LISTED, TABLES_LISTED = 12, 4
REPAID = "Some of this may have been paid back, and repayments are not subtracted."
_SEVERAL_TABLES = "More than one table has spending for this, and they may overlap. Name the one that you mean."


def with_doubts(inquiry: Inquiry, figure: Interpretation, result: Result, answer: Answer, limit: int) -> Answer:
    if not answer.query or not result.figures:
        return answer
    results = [result]
    for query in figure.other_spending[: TABLES_LISTED - 1]:
        with suppress(ToolError):
            results += [other] if (other := run_query(inquiry, query).result).figures else []
    repaid = repayments(inquiry, answer.query, result, limit)
    doubts = [REPAID] * bool(repaid) + [_SEVERAL_TABLES] * (len(results) > 1)
    if not doubts:
        return answer
    evidence = [Evidence(**dict(message), quote=None) for message in inquiry.messages(repaid).values()]
    doubted = not_sure("\n".join([" ".join(doubts), *map(_in_a_line, results)]), evidence or answer.evidence)
    return replace(doubted, suggestion=answer.query, rests_on=results, summed_up=repaid)


def _in_a_line(result: Result) -> str:
    listed = [figure_in_words(result, figure) for figure in result.figures[:FIGURES_LISTED]]
    if more := len(result.figures) - len(listed):
        listed.append(f"and {counted(more, 'more value')}")
    return f"{heading(result)}: {'; '.join(listed)}."


def repayments(inquiry: Inquiry, query: Query, result: Result, limit: int) -> list[int]:
    """For a split, messages that may tell of money passing between those who share it, since its first row."""
    if query.operation != "split" or not result.rows:
        return []
    table, turns = result.table, inquiry.tables.built_in.turns
    payers = (value.written for value, _ in result.rows.counts(query.group_by or SENDER.name))
    people = {main_name(name, table.main_names) for name in (*payers, *(query.among or ()))}
    chats = np.unique(turns.chats[turns.among(row.message_ids[0] for row in result.rows)])
    first = min((row.time.date() for row in result.rows if row.time), default=None)
    is_since = ~(turns.times < np.datetime64(first)) if first else np.ones(len(turns), bool)
    found = {id_ for one in inquiry.tables.induced if not one.joins for id_ in _paid_to_one_of(one, people)}
    found = set(turns.ids[turns.among(found) & is_since].tolist())
    found.update(_told(inquiry, turns.ids[np.isin(turns.chats, chats) & is_since].tolist()))
    in_scope = select(StoredMessage.id).where(*inquiry.scope.conditions())
    return list(islice(rows_among(inquiry.session, in_scope, StoredMessage.id, found), limit))


def _paid_to_one_of(table: Table, people: Collection[str]) -> Iterator[int]:
    if not records_spending(table):
        return
    names = {name for person in people for name in (person.casefold(), *person.casefold().split()[:1])}
    payer = payer_column(table)
    texts = [column.name for column in table.columns if column.type in ("text", "category") and column != payer]

    def is_to_one(row: Row) -> bool:
        if row.is_told and (words := row.value(DETAILS)) and says_anywhere("to_you", words.written):
            return True
        values = filter(None, map(row.value, [PAYEE] if row.is_told else texts))
        return any(main_name(value.written, table.main_names).casefold() in names for value in values)

    yield from (row.message_ids[0] for row in table.rows if is_to_one(row))


def _told(inquiry: Inquiry, ids: list[int]) -> Iterator[int]:
    """Neither "Ben sent me $20" nor "paid you back" is a row of any table."""
    received = select(StoredRecord.message_id).where(col(StoredRecord.left_out) == REASONS["received"])
    yield from set(inquiry.session.exec(received)).intersection(ids)
    texts = rows_among(inquiry.session, select(StoredMessage.id, StoredMessage.text), StoredMessage.id, ids)
    yield from (id_ for id_, text in texts if says_anywhere("repaying", text))
