"""Zendesk's JSON export, one ticket to a line with its comments, and the same tickets from its API."""

import html
from collections import Counter
from collections.abc import Iterator
from typing import Any

from memory_core.readers.fields import json_fields
from memory_core.readers.parsing.chat_folders import side_records
from memory_core.readers.parsing.html_text import html_text
from memory_core.readers.parsing.json_conversations import paths_under, record_paths
from memory_core.readers.parsing.json_records import json_records
from memory_core.readers.parsing.message_body import Body, first_text, tally, time_of
from memory_core.readers.parsing.tickets import AGENT, BOT, CUSTOMER, Author, Ticket
from memory_core.readers.records import RawMessage
from memory_core.readers.source import Format, Source

_ROLES = {"end-user": CUSTOMER, "agent": AGENT, "admin": AGENT}
_SYSTEM = {"-1": Author("Zendesk", BOT)}
_PARTIES = ("requester", "assignee", "submitter")
_COLUMNS = ("subject", "status", "priority", "type", "tags", "external_id")
_PARTS = {
    **{name: (name, "name") for name in ("requester", "assignee", "group", "organization", "brand")},
    "channel": ("via", "channel"),
    "satisfaction": ("satisfaction_rating", "score"),
    "satisfaction comment": ("satisfaction_rating", "comment"),
    "solved at": ("dates", "solved_at"),
}
_UNNAMED = "Comments whose author is only an id (import the export of users with it, as users.json)"


def _recognises(head: str) -> bool:
    top = record_paths(head)
    return any(
        {"comments.author_id", "comments.public"} <= paths
        or ("comments.author_id" in paths and bool(paths & {"comments.plain_body", "requester", "requester_id"}))
        or ({"subject", "description", "via.channel"} <= paths and bool(paths & {"requester", "requester_id"}))
        for paths in (top, *(paths_under(top, wrapper) for wrapper in ("ticket", "tickets", "results")))
    )


def _read(source: Source) -> Iterator[RawMessage]:
    people = _people(source)
    with tally(source, "the tickets") as left_out:
        for where, line, record in _tickets(source):
            with source.record(where):
                yield from _messages(source, record, line, people, left_out)


def _tickets(source: Source) -> Iterator[tuple[str, int | None, Any]]:
    """The API wraps them, and lists comments and users beside them."""
    for where, line, record in json_records(source):
        with source.record(where):
            beside = {"users": record.get("users"), "comments": record.get("comments")}
            for ticket in record.get("tickets") or record.get("results") or [record.get("ticket") or record]:
                yield where, line, beside | ticket if isinstance(ticket, dict) else ticket


def _people(source: Source) -> dict[str, Author]:
    """A comment has only its author's id, whom another ticket may name."""

    def named(source: Source) -> Iterator[Any]:
        for record in side_records(source, "users.json"):
            yield from record.get("users") or [record]
        for where, _, ticket in _tickets(source):
            with source.record(where):
                yield from (ticket.get(party) for party in _PARTIES)
                yield from (
                    user for key in ("users", "collaborator", "collaborators") for user in ticket.get(key) or []
                )
                yield from (comment.get("author") for comment in ticket.get("comments") or [])

    return _SYSTEM | {
        first_text(user, "id"): Author(name, _ROLES.get(first_text(user, "role"), ""))
        for user in source.survey(named)
        if first_text(user, "id") and (name := first_text(user, "name", "email"))
    }


def _messages(
    source: Source, record: Any, line: int | None, people: dict[str, Author], left_out: Counter[str]
) -> Iterator[RawMessage]:
    number, requester = first_text(record, "id"), _id_of(record, "requester")
    if not (comments := record["comments"]):
        left_out["Tickets that are exported with only their first message"] += 1
        comments = [{"author_id": requester, "body": record["description"], "created_at": record.get("created_at")}]
    # Every desk counts its tickets from 1.
    created = time_of(source, first_text(record, "created_at"), f"ticket {number}")
    key = f"{number} {created.timestamp() if created else first_text(comments[0], 'id', 'created_at')}"
    ticket = Ticket(f"zendesk:{key}", first_text(record, "subject"), line, _fields(source, record, people))
    for place, comment in enumerate(comments, 1):
        with source.record(where := f"ticket {number}, comment {place}"):
            body = Body(source, where, left_out)
            plain = first_text(comment, "body") or html.unescape(first_text(comment, "plain_body"))
            body.add(plain or html_text(first_text(comment, "html_body")))
            for attachment in comment.get("attachments") or []:
                name = first_text(attachment, "file_name", "name")
                body.attach(name, None)
            if body.is_empty:
                source.notice(where, first_text(comment, "type") or "an empty comment")
                continue
            author_id, is_private = _id_of(comment, "author"), comment.get("public") is False
            name, role = people.get(author_id) or (first_text(_sender(comment), "name", "address"), "")
            if not name:
                left_out[_UNNAMED] += 1
            is_staff = is_private or author_id == _id_of(record, "assignee")
            author = Author(name or author_id, role or (CUSTOMER if author_id == requester else AGENT * is_staff))
            time = time_of(source, first_text(comment, "created_at"), where)
            yield ticket.message(first_text(comment, "id"), author, time, body, is_private=is_private)


def _id_of(record: Any, party: str) -> str:
    return first_text(record, f"{party}_id") or first_text(record.get(party), "id")


def _sender(comment: Any) -> Any:
    """Of a comment that came by mail."""
    return ((comment.get("via") or {}).get("source") or {}).get("from")


def _fields(source: Source, record: Any, people: dict[str, Author]) -> dict[str, str]:
    fields = {"ticket": first_text(record, "id"), **{name: record.get(name) for name in _COLUMNS}}
    fields |= {name: first_text(record.get(holder), key) for name, (holder, key) in _PARTS.items()}
    fields |= {party: people[id_].name for party in _PARTIES[:2] if (id_ := _id_of(record, party)) in people}
    for custom in record.get("custom_fields") or record.get("fields") or []:
        if isinstance(custom, dict):
            fields[first_text(custom, "title", "name") or f"field {first_text(custom, 'id')}"] = custom.get("value")
    return json_fields(source, fields)


FORMAT = Format("zendesk", "Zendesk", _recognises, _read, side_files=("users.json", "organizations.json"))
