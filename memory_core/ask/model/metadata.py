"""Chooses the tables that a model is told of, and describes them without their rows."""

from collections import Counter

import numpy as np

from memory_core.ask.inquiry import Inquiry
from memory_core.ask.model import prompts
from memory_core.labels.columns import BuiltInTables
from memory_core.labels.scans import label_counts
from memory_core.language.wording import counted, shortened
from memory_core.llm import estimate_tokens
from memory_core.question.figures.lexicon import overlap
from memory_core.store.scope import Scope
from memory_core.tables.builtin.fields import Field
from memory_core.tables.table import Column, Table
from memory_core.tables.views import days_of, texts_of, view
from memory_core.timeline.episodes import load_episodes

MOST_TABLES = 3
MOST_NAMED = 20
MOST_EPISODES = 3
MOST_LABELS = 12
MOST_KEPT_COLUMNS, MOST_EXAMPLES = 24, 5
_EXPLAINED = {
    "text": "operator contains: every word must occur, in any form, and a | b gives choices; operator != excludes",
    "answer topic": "operator contains: statements with those words, and replies to messages that have them",
    "role": "agent | customer | bot",
    "reply delay": "minutes",
    "first response": "minutes to an agent's first reply, bots aside",
    "duration": "minutes",
    "ending": "answered | unanswered | thanked",
}
MEANING_WEIGHT = 0.35
# A table that shares no word with the question is relevant if it is closer in meaning than this is.
SMALL_TALK = "People chatting about what they did, what they think, their plans, friends, family and work."
CLOSER_BY = 0.05


def about_messages(inquiry: Inquiry) -> bool:
    return inquiry.reading.figure.about_messages


def matching_tables(inquiry: Inquiry, *, only_relevant: bool) -> list[Table]:
    whole = inquiry.tables.built_in.outlines.values() if about_messages(inquiry) else ()
    return [*whole, *_matching_induced(inquiry, only_relevant=only_relevant)]


def every_table(inquiry: Inquiry) -> list[Table]:
    """Those that fit the question come first."""
    fitting = _matching_induced(inquiry, only_relevant=True) if inquiry.trace.question else []
    induced = {table.name: table for table in (*fitting, *inquiry.tables.induced)}
    return [*inquiry.tables.built_in.outlines.values(), *induced.values()]


def name_others(inquiry: Inquiry, described: list[Table]) -> list[str]:
    """A call that gets a table's columns wrong is told them, so its name is enough to begin with."""
    known = {table.name for table in described}
    names = [table.name for table in (*inquiry.tables.induced, *inquiry.tables.built_in.outlines.values())]
    others = [shortened(name, 40) for name in names if name not in known][:MOST_NAMED]
    return [prompts.data(f"Other tables: {', '.join(others)}")] if others else []


def _matching_induced(inquiry: Inquiry, *, only_relevant: bool) -> list[Table]:
    """The best few, by cosine blended with shared words."""
    tables, question = inquiry.tables.induced, inquiry.trace.question
    if not tables:
        return []
    texts = [f"{t.name}. {t.description} {', '.join(column.name for column in t.columns)}" for t in tables]
    *cosines, baseline = inquiry.similarities(question, [*texts, SMALL_TALK]) or [0.0] * (len(tables) + 1)
    floor = min(*cosines, baseline)
    width = max(*cosines, baseline) - floor or 1
    overlaps = [overlap(question, table) for table in tables]
    scored = [
        (MEANING_WEIGHT * (cosine - floor) / width + (1 - MEANING_WEIGHT) * shared / (max(overlaps) or 1), table)
        for table, cosine, shared in zip(tables, cosines, overlaps, strict=True)
        if shared or cosine > baseline + CLOSER_BY or not only_relevant
    ]
    return [table for _, table in sorted(scored, key=lambda pair: -pair[0])[:MOST_TABLES]]


def describe_tables(inquiry: Inquiry, tables: list[Table], tokens: int) -> list[str]:
    """A line for each, while they fit. A wide table gives up its examples, and then its last columns."""
    lines = [_built_in_line(inquiry.tables.built_in, table) for table in tables if table.is_built_in]
    tables = [table for table in tables if not table.is_built_in]
    for place, table in enumerate(tables):
        share = tokens // min(len(tables) - place, 2)
        cuts = [(len(table.columns), 5), (len(table.columns), 2), *((n, 0) for n in range(len(table.columns), 0, -1))]
        drafts = (_line(table, columns, examples) for columns, examples in cuts)
        if line := next((draft for draft in drafts if estimate_tokens(draft) <= share), None):
            lines.append(line)
            tokens -= estimate_tokens(line)
    return lines


def describe_episodes(inquiry: Inquiry) -> list[str]:
    """What was talked of and when, so that a plan can tell whether an event needs locating."""
    episodes = inquiry.episodes(MOST_EPISODES)
    whole = load_episodes(inquiry.session, [episode.id for episode in episodes], Scope())
    return [
        prompts.data(f"{episode.first_time:%Y-%m-%d}: {shortened(episode.description, 80)}")
        for episode, unfiltered in zip(episodes, whole, strict=True)
        # A description draws on all of its episode, even what the filters hide.
        if episode.first_time and episode.message_ids == unfiltered.message_ids
    ]


def _built_in_line(built_in: BuiltInTables, table: Table) -> str:
    """Without reading its rows, which a question that only speaks of a chat should not wait for."""
    counts = {scan.name: label_counts(built_in.session, id_) for id_, scan in built_in.scans.items()}

    def labelled(name: str) -> str:
        return f"only in the {sum(counts[name].values())} rows scanned: {' | '.join(list(counts[name])[:MOST_LABELS])}"

    def described(column: Column) -> str:
        details = labelled(column.name) if column.labelled else _EXPLAINED.get(column.name)
        return f"{column.name} ({details})" if details else column.name

    columns = [described(column) for column in table.columns if not column.kept]
    # A column that both tables have is described once.
    own = [field for field in built_in.fields if field.column.name in {c.name for c in table.columns if c.kept}]
    columns += [
        _kept_column(field) if field.column.of_conversation == (table.noun == "conversation") else field.column.name
        for field in own[:MOST_KEPT_COLUMNS]
    ]
    columns += [f"{len(own) - MOST_KEPT_COLUMNS} more"] * (len(own) > MOST_KEPT_COLUMNS)
    return prompts.data(f"{table.name} (a row for every {table.noun}): {'; '.join(columns)}")


def _kept_column(field: Field) -> str:
    column, coded = field.column, field.coded
    details = [column.type, *filter(None, column.units)]
    if column.type == "category":
        commonest = np.argsort(-np.bincount(coded.codes), kind="stable")[:MOST_EXAMPLES].tolist()
        some = [shortened(coded.values[code].written, 20) for code in commonest]
        details = [" | ".join(some + ["…"] * (len(coded.values) > len(some)))]
    return f"{column.name} ({', '.join(details)})"


def _line(table: Table, columns: int, examples: int) -> str:
    days = days_of(table)
    span = f", when {days[0]} to {days[-1]}" if days else ""
    described = [_column(table, column, examples) for column in table.columns[:columns]]
    described += [f"{len(table.columns) - columns} more"] if columns < len(table.columns) else []
    return prompts.data(f"{table.name} ({counted(len(table.rows), 'row')}{span}): {'; '.join(described)}")


@view
def _column(table: Table, column: Column, examples: int) -> str:
    values = texts_of(table, column.name)
    details = [column.type, *filter(None, column.units)]
    details += [f"in {len(values)} rows"] if len(values) < len(table.rows) else []
    if examples and column.type in ("category", "text"):
        counts = Counter(shortened(text, 30) for text in values)
        some = [text for text, _ in counts.most_common(examples if column.type == "category" else min(examples, 2))]
        details.append(" | ".join(some + ["…"] * (len(counts) > len(some))))
    return f"{column.name} ({', '.join(details)})"
