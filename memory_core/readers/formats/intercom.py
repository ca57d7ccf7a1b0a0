"""Intercom's conversations, from its API: the first message is in `source`, and the rest are its parts."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from memory_core.readers.fields import json_fields
from memory_core.readers.parsing.html_text import html_text
from memory_core.readers.parsing.json_conversations import paths_under, record_paths
from memory_core.readers.parsing.json_records import json_records
from memory_core.readers.parsing.message_body import Body, as_text, first_text, name_in, tally, time_of
from memory_core.readers.parsing.reactions import number_in
from memory_core.readers.parsing.tickets import AGENT, BOT, CUSTOMER, Author, Ticket
from memory_core.readers.records import RawMessage
from memory_core.readers.source import Format, Source

_ROLES = {"user": CUSTOMER, "lead": CUSTOMER, "contact": CUSTOMER, "admin": AGENT, "team": AGENT, "bot": BOT}


def _recognises(head: str) -> bool:
    top = record_paths(head)
    return any(
        "conversation_parts.conversation_parts" in paths or {"source.delivered_as", "source.author"} <= paths
        for paths in (top, paths_under(top, "conversations"), paths_under(top, "data"))
    )


def _read(source: Source) -> Iterator[RawMessage]:
    with tally(source, "the conversations") as left_out:
        for where, line, record in json_records(source):
            with source.record(where):
                for conversation in record.get("conversations") or record.get("data") or [record]:
                    with source.record(where):
                        yield from _messages(source, conversation, line, left_out)


def _messages(source: Source, record: Any, line: int | None, left_out: Counter[str]) -> Iterator[RawMessage]:
    opening, listed = record.get("source") or record.get("conversation_message") or {}, record.get("conversation_parts")
    parts = listed if isinstance(listed, list) else (listed or {}).get("conversation_parts") or []
    number, subject = as_text(record["id"]), html_text(first_text(opening, "subject"))
    if listed is None:
        left_out["Conversations that are listed with only their first message (fetch each by its id)"] += 1
    elif (number_in(first_text(listed, "total_count")) or 0) > len(parts):
        source.note(f"conversation {number}", f"The file has {len(parts)} of its {listed['total_count']} parts.")
    key = f"intercom:{number} {first_text(record, 'created_at')}"
    ticket = Ticket(key, first_text(record, "title") or subject, line, _fields(source, record, opening, subject))
    first = [opening | {"created_at": record.get("created_at")}] if opening else []
    for place, part in enumerate([*first, *parts]):
        with source.record(where := f"conversation {number}, part {place}"):
            body, kind, who = Body(source, where, left_out), first_text(part, "part_type"), part.get("author")
            author = Author(first_text(who, "name", "email", "id"), _ROLES.get(first_text(who, "type"), ""))
            _fill(body, part)
            if body.is_empty or part.get("redacted"):
                source.notice(where, f"{author.name}: {'redacted' if part.get('redacted') else kind or 'no words'}")
                continue
            time = time_of(source, first_text(part, "created_at"), where)
            yield ticket.message(first_text(part, "id"), author, time, body, is_private=kind.startswith("note"))


def _fill(body: Body, part: Any) -> None:
    written = as_text(part.get("body"))
    body.add(html_text(written) if "</" in written or written.startswith("<") else written)
    for image in LexborHTMLParser(written).css("img[src]") if "<img" in written else ():
        body.attach(name_in(image.attributes["src"] or ""), None, image=True)
    for attachment in part.get("attachments") or []:
        body.attach(first_text(attachment, "name"), None)


def _fields(source: Source, record: Any, opening: Any, subject: str) -> dict[str, str]:
    tags, rating, custom = (record.get(key) for key in ("tags", "conversation_rating", "custom_attributes"))
    tags = tags.get("tags") if isinstance(tags, dict) else tags
    fields = {
        "ticket": first_text(record, "id"),
        "subject": subject,
        "state": first_text(record, "state"),
        "priority": first_text(record, "priority"),
        "channel": first_text(opening, "type"),
        "tags": [first_text(tag, "name") for tag in tags] if isinstance(tags, list) else None,
        "rating": first_text(rating, "rating"),
        "rating remark": first_text(rating, "remark"),
    }
    return json_fields(source, (custom if isinstance(custom, dict) else {}) | fields)


FORMAT = Format("intercom", "Intercom", _recognises, _read)
