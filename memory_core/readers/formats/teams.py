"""Microsoft Teams' messages as Graph gives them, or as the admin's export tool does, with capitalised keys."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from memory_core.readers.files import File
from memory_core.readers.parsing.chat_folders import Chat, ChatFolders, beside, place, side_records
from memory_core.readers.parsing.html_text import html_text
from memory_core.readers.parsing.json_conversations import record_paths
from memory_core.readers.parsing.message_body import NO_NAME, Body, as_text, first_text, oldest_first, tally, time_of
from memory_core.readers.parsing.reactions import reactions_of
from memory_core.readers.records import RawMessage
from memory_core.readers.source import Format, Source

_MESSAGE = ("createddatetime", "body.content")
_OWN_KEYS = ("messagetype", "chatid", "channelidentity", "replytoid", "from.user")  # Graph's mail has none of them.
_NAMES_IN_A_TITLE = 4
_CARD_TEXT = ("title", "subtitle", "text", "value")


def _recognises(head: str) -> bool:
    paths = {re.sub(r"^(value|messages)\.", "", path.lower()) for path in record_paths(head)}
    return paths.issuperset(_MESSAGE) and not paths.isdisjoint(_OWN_KEYS)


def _folder_of(file: File) -> str:
    """Each person's folder has a copy of every chat that they are in, so all are read together."""
    above = posixpath.dirname(file.folder)
    return above if posixpath.basename(above).lower() == "users" else file.folder


def _read_chats(chats: Chat) -> Iterator[RawMessage]:
    messages = list(oldest_first(_messages(chats)))
    people: dict[str, dict[str | None, None]] = defaultdict(dict)
    for message in messages:
        people[message.conversation_key][message.speaker] = None
    for message in messages:
        names = sorted(map(str, list(people[message.conversation_key])[:_NAMES_IN_A_TITLE]))
        yield replace(message, conversation_title=message.conversation_title or ", ".join(names))


def _messages(chats: Chat) -> Iterator[RawMessage]:
    latest: dict[tuple[str, object], RawMessage] = {}
    with tally(chats.source, "the export") as left_out:
        for source, records in chats.parts(_records):
            names = _names(source)
            for number, record in enumerate(records, 1):
                with source.record(where := f"{place(source.file)}, message {number}"):
                    if message := _message(Body(source, where, left_out), record, names):
                        id_ = message.conversation_key, message.source_id or where
                        latest[id_] = max(latest.get(id_, message), message, key=lambda copy: str(copy.edited or ""))
    yield from latest.values()


def _records(source: Source) -> Iterator[Any]:
    for item in map(_lowered, source.json_items()):
        page = item.get("value", item.get("messages")) if isinstance(item, dict) else None
        for record in page if isinstance(page, list) else [item]:
            replies = record.get("replies") if isinstance(record, dict) else None
            yield from [record, *(replies if isinstance(replies, list) else [])]


def _lowered(value: Any) -> Any:
    if isinstance(value, dict):
        return {key.lower(): _lowered(inner) for key, inner in value.items()}
    return list(map(_lowered, value)) if isinstance(value, list) else value


def _names(source: Source) -> dict[str, str]:
    """Of the export's teams, channels and people, by their ids."""
    lists = [file.name for file in beside(source) if file.name.lower().startswith("channels")]
    lists += ["../teamsList.json", "../../users/usersList.json"]
    listed = (_lowered(record) for name in lists for record in side_records(source, name))
    return {first_text(one, "groupsid", "id"): first_text(one, "displayname", "name") for one in listed} | {"": ""}


def _message(body: Body, record: Any, names: dict[str, str]) -> RawMessage | None:
    source, where = body.source, body.where
    sender = (record.get("from") or {}).get("user") or (record.get("from") or {}).get("application")
    speaker = first_text(sender, "displayname") or names.get(first_text(sender, "id")) or NO_NAME
    if record.get("deleteddatetime"):
        source.notice(where, f"{speaker}: a deleted message")
        return None
    if record.get("eventdetail") or "<systemEventMessage" in first_text(record["body"], "content"):
        source.notice(where, first_text(record.get("eventdetail"), "@odata.type").rpartition(".")[2] or "an event")
        return None
    quoted = _fill(body, record)
    channel, team = (first_text(record.get("channelidentity"), key) for key in ("channelid", "teamid"))
    title = " ".join(filter(None, [names.get(channel), names.get(team) and f"({names[team]})"]))
    source_id, edited = first_text(record, "id"), time_of(source, first_text(record, "lastediteddatetime"), where)
    return RawMessage(
        f"teams:{channel or first_text(record, 'chatid') or source.stem}",
        title if names.get(channel) else "",
        body.text,
        " ".join(speaker.split()),
        time_of(source, first_text(record, "createddatetime"), where),
        source_id,
        tuple(body.images),
        reply_to=first_text(record, "replytoid") or quoted,
        identity=(source_id, body.text) if source_id else None,
        fields=reactions_of(record),
        edited=edited,
    )


def _fill(body: Body, record: Any) -> str | None:
    """Returns the id of the message that it quotes."""
    content, quoted = as_text(record["body"].get("content")), None
    body.add(record.get("subject"))
    if first_text(record["body"], "contenttype").lower() == "text":
        body.add(re.sub(r"<attachment id=[^<>]*></attachment>", "", content))
    else:
        _fill_from_html(body, content)
    for attachment in record.get("attachments") or []:
        kind, inner = first_text(attachment, "contenttype"), first_text(attachment, "content")
        details = json.loads(inner, strict=False) if inner.startswith("{") else {}
        if kind == "messageReference":
            quoted = first_text(attachment, "id")
        elif kind == "forwardedMessageReference":
            body.add("Forwarded:", html_text(first_text(details, "originalMessageContent")))
        elif ".card." in kind:
            body.add(*(list(_card_lines(details)) or ["<card>"]))
        else:
            body.attach(first_text(attachment, "name") or kind, None)
    return quoted


def _fill_from_html(body: Body, html: str) -> None:
    page = LexborHTMLParser(html)
    for quote in page.css("blockquote[itemtype$='Reply']"):
        quote.remove()
    for node in page.css("emoji, customemoji, img"):
        if node.tag != "img" or "Emoji" in (node.attributes.get("itemtype") or ""):
            node.insert_before(node.attributes.get("alt") or "")
        else:
            body.attach("image", None, image=True)
    # Each word of a name may be a mention of its own.
    marked = re.sub(r"</at>(?:&nbsp;|\s)<at\b[^<>]*>", " ", page.html or "")
    body.add(html_text(re.sub(r"<at\b[^<>]*>", "@", marked)).replace("\xa0", " ").strip())


def _card_lines(card: Any) -> Iterator[str]:
    if isinstance(card, dict):
        yield from filter(None, [": ".join(filter(None, (first_text(card, key) for key in _CARD_TEXT)))])
        card = [inner for key, inner in card.items() if key not in ("actions", "buttons", "msteams")]
    for inner in card if isinstance(card, list) else ():
        yield from _card_lines(inner)


FORMAT = Format(
    "teams",
    "Microsoft Teams",
    _recognises,
    ChatFolders(r"messages_.*\.json", _recognises, _read_chats, _folder_of).read,
    side_files=(
        *("teamsList.json", "usersList.json", "teamsSettings.json", "channels_*.json", "messages_*.json"),
        *("teams/*/*.json", "users/*/*.json"),
    ),
)
