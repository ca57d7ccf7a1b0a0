"""Conversations that are plain lists of turns, as APIs take them and data sets hold them.

Such files mix OpenAI's `role` and `content` with ShareGPT's `from` and `value`, so one reader takes both.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from io import StringIO
from itertools import islice
from typing import Any

from memory_core.readers.fields import json_fields
from memory_core.readers.json_stream import JsonStream
from memory_core.readers.parsing.assistant_chats import ASSISTANT, USER, report_rest, time_of
from memory_core.readers.parsing.json_conversations import (
    conversation_paths,
    conversations_in,
    paths_under,
    wrapper_of,
)
from memory_core.readers.parsing.message_body import as_text
from memory_core.readers.parsing.turn_content import content_of, image_at
from memory_core.readers.parsing.unknown_content import UNKNOWN_SHAPE, unknown_content
from memory_core.readers.records import Account, KnownBy, RawMessage, UnreadableFile
from memory_core.readers.source import Source, excerpt

_JUDGED_TURNS = 200
_LISTS = ("messages", "conversations", "conversation", "items")
_HOLDERS = ("conversation", "chat", "body")
_TIMES = ("timestamp", "created_at", "create_time", "time")
_NO_FIELDS = {*_LISTS, *_HOLDERS, "id", "conversation_id", "title", "image", "images", "system", "tools", "functions"}
_UNSEEN = {"system", "developer", "tool", "function", "function_call", "function_response", "observation", "ipython"}
_SPEAKERS = {
    **dict.fromkeys(("user", "human"), USER),
    **dict.fromkeys(("assistant", "gpt", "chatgpt", "bing", "bard", "model", "ai", "bot"), ASSISTANT),
}


def turn_fields(head: str) -> set[str]:
    """The names of the fields in a file's lists of turns."""
    paths = conversation_paths(head, *_LISTS)
    places = [f"{holder}{name}" for holder in ("", *(f"{name}." for name in _HOLDERS)) for name in _LISTS]
    return own_fields(frozenset().union(*(paths_under(paths, place) for place in places))) - set(_LISTS)


def own_fields(paths: frozenset[str]) -> set[str]:
    return {path for path in paths if "." not in path}


def read_turn_lists(source: Source) -> Iterator[RawMessage]:
    """Refused if, among its first turns, those that are not understood could be one side of the chat."""
    trial = replace(source, account=Account(guesses=source.account.guesses))
    read = sum(1 for _ in islice(source.survey(lambda _: _read(trial)), _JUDGED_TURNS))
    unknown = [one for one in trial.account.skipped if one.reason.startswith(UNKNOWN_SHAPE)]
    if len(unknown) > max(1, read / 3) and not source.options.format:
        raise UnreadableFile(
            f"{len(unknown):,} of its first {len(unknown) + read:,} turns cannot be read. At {unknown[0].where}: "
            f"{unknown[0].reason} To say which field is what, choose the format jsonl (--format jsonl)."
        )
    yield from _read(source)


def _read(source: Source) -> Iterator[RawMessage]:
    openings: Counter[str] = Counter()
    for number, (line, record) in enumerate(_conversations(source), 1):
        where = f"line {line}" if line else f"conversation {number}"
        with source.record(where):
            fields = {"messages": record} if isinstance(record, list) else record
            if not (messages := _messages(source, fields, where)):
                continue
            # Ids such as 1, 2, 3 recur from file to file, and data sets repeat whole conversations.
            chat_id = fields.get("conversation_id", fields.get("id"))
            start = [chat_id, *(message.text for message in messages[: 2 if chat_id is None else 1])]
            opening = hashlib.sha256(json.dumps(start).encode()).hexdigest()[:32]
            openings[opening] += 1
            key = f"turns:{opening}.{openings[opening]}"
            title = excerpt(str(fields.get("title") or messages[0].text))
            others = json_fields(source, {name: value for name, value in fields.items() if name not in _NO_FIELDS})
            known_by = KnownBy.OPENING if chat_id is None else KnownBy.NUMBER
            for message in messages:
                yield replace(
                    message, conversation_key=key, conversation_title=title, line=line, fields=others, known_by=known_by
                )


def _conversations(source: Source) -> Iterator[tuple[int | None, Any]]:
    """Each conversation, and its line if it has one. Turns that stand by themselves make up one together."""
    records = _lines(source) if _is_json_lines(source.head()) else _document(source)
    loose = []
    try:
        for line, record in records:
            if isinstance(record, dict) and ("role" in record or "from" in record) and _turns(record) is None:
                loose.append(record)
            else:
                yield line, record
    except UnreadableFile:
        yield from [(None, loose)] if loose else []
        raise
    yield from [(None, loose)] if loose else []


def _is_json_lines(head: str) -> bool:
    lines = [line.strip() for line in head.split("\n") if line.strip()]
    if not lines or wrapper_of(head, *_LISTS):
        return False
    if lines[0].startswith("["):
        return len(lines) > 1 and all(re.match(r"\[\s*\{", line) for line in lines[:2])
    for line in lines:
        with suppress(ValueError, RecursionError):
            record = json.loads(line, strict=False)
            if isinstance(record, dict) and (_turns(record) is not None or (line is lines[0] and "role" in record)):
                return True
    # No whole record is in sight: either they are long, or this is one document laid out over many lines.
    return lines[0].startswith('{"') and not lines[0].endswith((",", "[", "{"))


def _document(source: Source) -> Iterator[tuple[int | None, Any]]:
    return ((None, record) for record in conversations_in(source, *_LISTS))


def _lines(source: Source) -> Iterator[tuple[int | None, Any]]:
    for number, line in enumerate(source.lines(), 1):
        try:
            records = list(JsonStream(StringIO(line)).items())
        except UnreadableFile:
            source.skip(f"line {number}", f"It is not JSON, or is cut short: {excerpt(line)}")
            continue
        yield from ((number, record) for record in ([records] if line.lstrip().startswith("[") else records))


def _turns(record: dict[str, Any]) -> list[Any] | None:
    holders = [record, *(record[name] for name in _HOLDERS if isinstance(record.get(name), dict))]
    return next((holder[name] for holder in holders for name in _LISTS if isinstance(holder.get(name), list)), None)


def _messages(source: Source, record: Any, where: str) -> list[RawMessage]:
    turns = _turns(record)
    if turns is None:
        raise KeyError("messages")
    listed = record.get("images") or record.get("image") or []
    waiting = list(listed) if isinstance(listed, list) else [listed]
    messages, unseen = [], 0
    for number, turn in enumerate(_one_by_one(turns), 1):
        at = f"{where}, turn {number}"
        with source.record(at):
            if message := _message(source, turn, waiting, at):
                messages.append(message)
            elif not _is_unseen(turn) and (reason := unknown_content(turn)):
                source.skip(at, reason)
            else:
                unseen += 1
    if messages and waiting:
        unplaced = (image for reference in waiting if (image := image_at(source, reference, where)))
        messages[0] = replace(messages[0], images=(*messages[0].images, *unplaced))
    report_rest(source, where, len(messages), unseen)
    return messages


def _one_by_one(turns: list[Any]) -> Iterator[Any]:
    """Some data sets hold a prompt and its answer in one item."""
    for turn in turns:
        if isinstance(turn, dict) and "human" in turn:
            yield from ({"role": role, "content": turn[role]} for role in _SPEAKERS if role in turn)
        else:
            yield turn


def _role(turn: Any) -> str:
    return as_text(turn["from"] if "from" in turn else turn["role"]).strip()


def _is_unseen(turn: Any) -> bool:
    return _role(turn).lower() in _UNSEEN or turn.get("channel") == "analysis"


def _message(source: Source, turn: Any, waiting: list[Any], where: str) -> RawMessage | None:
    if _is_unseen(turn):
        return None
    speaker = _SPEAKERS.get(_role(turn).lower(), _role(turn))
    text, images = content_of(source, turn, speaker, waiting, where)
    if not text.strip() and not images:
        return None
    time = time_of(source, next((turn[name] for name in _TIMES if turn.get(name)), None), where)
    return RawMessage("", "", text, speaker, time, as_text(turn.get("id")), images)
