"""Claude Code's log of a session: a record to a line, most of them tool traffic."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from memory_core.readers.parsing.assistant_chats import ASSISTANT, USER, paragraphs, report_rest, time_of
from memory_core.readers.parsing.json_conversations import record_paths
from memory_core.readers.parsing.json_records import json_records
from memory_core.readers.parsing.message_body import first_text
from memory_core.readers.parsing.turn_content import content_of
from memory_core.readers.records import RawMessage
from memory_core.readers.source import Format, Source, excerpt

_TITLES = ("customTitle", "aiTitle", "summary")
_NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_INSERTED = re.compile(
    r"<(system-reminder|local-command-\w+|command-message|bash-std\w+|ide_\w+|task-notification|[\w-]+-hook)>.*?</\1>"
    r"|^\[Request interrupted by user[^\]]*\]$",
    re.DOTALL | re.MULTILINE,
)
_COMMAND = re.compile(r"<command-name>(.*?)</command-name>\s*(?:<command-args>(.*?)</command-args>)?", re.DOTALL)


def _recognises(head: str) -> bool:
    """A subagent's log is tool traffic throughout, and so one of a session's side files."""
    paths = record_paths(head)
    is_a_log = {"sessionId", "type"} <= paths and bool(paths & {"parentUuid", "message.role", "operation"})
    return (is_a_log or "leafUuid" in paths) and set(re.findall(r'"isSidechain":\s*(\w+)', head)) != {"true"}


def _read(source: Source) -> Iterator[RawMessage]:
    """The log is only ever added to, so turns that were rewound stay in it, in the order in which they were said."""
    titles: dict[str, str] = {}
    turns: list[RawMessage] = []
    met: set[str] = set()
    unseen, last_answer = 0, ""
    for where, line, record in json_records(source):
        with source.record(where):
            titles |= {key: title for key in _TITLES if (title := first_text(record, key))}
            turn = _turn(source, record, where, line)
            if not turn or turn.source_id in met:
                unseen += 1
                continue
            met.update(filter(None, [turn.source_id]))
            answer = first_text(record.get("message"), "id")
            if answer and answer == last_answer:  # Each block of an answer has a line of its own.
                turns[-1] = replace(turns[-1], text=paragraphs(turns[-1].text, turn.text))
            else:
                turns.append(turn)
            last_answer = answer
    report_rest(source, "the session", len(turns), unseen)
    title = first_text(titles, *_TITLES) or excerpt(next((turn.text for turn in turns), ""))
    # A session that is resumed repeats the earlier one's turns, and goes on under another id.
    yield from (replace(turn, conversation_key=turns[0].conversation_key, conversation_title=title) for turn in turns)


def _turn(source: Source, record: Any, where: str, line: int | None) -> RawMessage | None:
    speaker, message = record.get("type"), record.get("message")
    if first_text(queued := record.get("attachment"), "type") == "queued_command":  # typed while Claude was working
        speaker, message = USER, {"content": queued.get("prompt")}
    if speaker not in (USER, ASSISTANT) or any(map(record.get, _NOT_SAID)) or message.get("model") == "<synthetic>":
        return None
    text, images = content_of(source, message, speaker, [], where)
    if speaker == USER:
        text = _COMMAND.sub(lambda call: f"{call[1]} {call[2]}" if call[2] else "", _INSERTED.sub("", text))
        text = re.sub("</?bash-input>", "", text)
    if not text.strip() and not images:
        return None
    key, uuid = f"claude-code:{first_text(record, 'sessionId', 'uuid')}", first_text(record, "uuid")
    time = time_of(source, record.get("timestamp"), where)
    fields = {"folder": first_text(record, "cwd"), "branch": first_text(record, "gitBranch")}
    return RawMessage(key, "", text, speaker, time, uuid, images, line, identity=(uuid, text), fields=fields)


FORMAT = Format(
    "claude_code",
    "Claude Code",
    _recognises,
    _read,
    side_files=("subagents/*", "agent-*.jsonl", "tool-results/*", "sessions-index.json", "memory/*.md"),
    has_unique_ids=True,
)
