"""The scan that would answer a question which no count of words can."""

from datetime import date
from typing import Any

import regex

from memory_core.filters import Filters
from memory_core.labels.columns import BuiltInTables
from memory_core.labels.scans import LONGEST_NAME, YES_OR_NO, Per, Scan
from memory_core.language.phrases.script import HAN, KANA
from memory_core.question.figures.binding import Binding
from memory_core.question.vocabulary import EXTREMES, WORDS, pattern
from memory_core.tables.operations import WHEN, Condition


def propose_scan(binding: Binding, conditions: list[Condition], built_in: BuiltInTables) -> Scan:
    kind, says = binding.text_of("kind"), binding.words.says
    wants_messages = says(WORDS["message"]) or not (kind or says(pattern("$conversation|$ticket")))
    per: Per = "conversation" if built_in.are_tickets and not wants_messages else "message"
    topics = [part.text.replace('"', "") for part in binding.of("words", "subject")]
    topics = [" or ".join(topics)] if topics and binding.of("or") else topics
    name = " about ".join([kind, *topics]) if kind else " and ".join(topics)
    is_ranking = bool(binding.signs.keys() & EXTREMES)
    return Scan(
        name=name[:LONGEST_NAME],
        question=_question(binding.words.question, name, per, is_kind=bool(kind), is_ranking=is_ranking),
        per=per,
        labels=() if is_ranking else YES_OR_NO,
        filters=_filters(conditions),
    )


def propose_label(binding: Binding, conditions: list[Condition], noun: str) -> Scan | None:
    """For words that were not understood, where they say what the writers do: from a verb of saying to their end."""
    question = binding.words.question
    verb = regex.search(rf"(?i)\b(?:{WORDS['says']})\b", question)
    starts = [question.lower().find(text.lower(), verb.start() if verb else 0) for text in binding.unread]
    if verb is None or min(starts) < 0:
        return None
    does = question[verb.start() : max(start + len(text) for start, text in zip(starts, binding.unread, strict=True))]
    per: Per = "conversation" if noun == "conversation" else "message"
    asked = f"Is this one of the {per}s that {does}, in whatever words?"
    return Scan(name=does[:LONGEST_NAME], question=asked, per=per, labels=YES_OR_NO, filters=_filters(conditions))


def _question(asked: str, name: str, per: Per, *, is_kind: bool, is_ranking: bool) -> str:
    """In the user's language, which the model then names its labels in."""
    if regex.search(f"[{KANA}]", asked):
        this = "この会話" if per == "conversation" else "このメッセージ"
        return f"{this}の主な{name}は何ですか？" if is_ranking else f"{this}に{name}は含まれますか？"
    if regex.search(f"[{HAN}]", name):
        this = "这段对话" if per == "conversation" else "这条消息"
        return f"{this}的主要{name}是什么？" if is_ranking else f"{this}里有{name}吗？"
    if is_ranking:
        return f"What is the main {name} in this {per}, if there is one?"
    return f"Does this {per} hold any {name}?" if is_kind else f"Is this {per} about {name}, in whatever words?"


def _filters(conditions: list[Condition]) -> Filters:
    fields: dict[str, Any] = {}
    for condition in (one for one in conditions if one.operator in ("=", "<=", ">=")):
        if condition.column == WHEN and " | " not in condition.value:
            first, _, last = condition.value.partition("..")
            fields |= {"since": date.fromisoformat(first)} if condition.operator != "<=" else {}
            fields |= {"until": date.fromisoformat(last or first)} if condition.operator != ">=" else {}
        elif condition.column in ("conversation", "speaker", "agent", "customer"):
            fields["conversations" if condition.column == "conversation" else "speakers"] = condition.value.split(" | ")
    return Filters(**fields)
