"""DiscordChatExporter's text: a banner, then `[date time] name` with the words and `{Sections}` below."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from memory_core.pictures import SUFFIXES
from memory_core.readers.parsing.chat_folders import find_by_ending
from memory_core.readers.parsing.message_body import LINK_PREVIEWS, Body, claim, name_in, oldest_first, tally
from memory_core.readers.parsing.reactions import total_reactions
from memory_core.readers.parsing.times import CLOCK, Times
from memory_core.readers.parsing.turns import HeadedTurn
from memory_core.readers.records import KnownBy, RawMessage
from memory_core.readers.source import Format, Source, said_at

_BANNER = re.compile(r"\s*={20,}\s+Guild: (.*?)\s*\n\s*Channel: (.*?)\s*\n")
_HEADER = re.compile(rf"\[(?P<stamp>[^\[\]]{{6,40}}\s{CLOCK})\] (?P<name>[^:]{{1,80}}?)(?:#0000)?(?: \(pinned\))?")
_SECTION = re.compile(r"^\{(Attachments|Embed|Stickers|Reactions|Components|Forwarded Message)\}$", re.MULTILINE)
_CLOSING = re.compile(r"={20,}\s+Exported [^\n]* message\(s\)\s+={20,}.*", re.DOTALL)
_NOTICE = re.compile(
    r"(?:Joined the server|Pinned a message|Started a thread|Left the group|Changed the channel icon"
    r"|Started a call that lasted .*|(?:Added|Removed) .* (?:to|from) the group|(?:Added|Removed) a recipient)\."
    r"|Changed the channel name[:.].*"
)


def _entries(source: Source) -> Iterator[HeadedTurn]:
    entry = None
    for number, line in enumerate(map(str.rstrip, source.lines()), 1):
        # A header that was pasted into a message has no blank line before it.
        if (header := _HEADER.fullmatch(line)) and not (entry and entry.lines and entry.lines[-1]):
            yield from [entry] if entry else []
            entry = HeadedTurn(number, header["stamp"], header["name"])
        elif entry:
            entry.lines.append(line)
    yield from [entry] if entry else []


def _messages(source: Source) -> Iterator[RawMessage]:
    banner = _BANNER.match(source.head())
    server, channel = banner.groups() if banner else ("", source.stem)
    name = channel.rpartition(" / ")[2]
    times = Times(source, (entry.stamp for entry in source.survey(_entries)))
    with tally(source, "the channel") as left_out:
        for entry in _entries(source):
            body = Body(source, f"line {entry.line}", left_out)
            words, *sections = (part.strip("\n") for part in _SECTION.split(_CLOSING.sub("", "\n".join(entry.lines))))
            body.add(words)
            reactions = []
            for kind, content in zip(sections[::2], sections[1::2], strict=True):
                if kind == "Reactions":
                    reactions += [int(count or 1) for count in re.findall(r"[^\s(]+(?: ?\((\d+)\))?", content)]
                else:
                    _fill(body, kind, content, has_link="://" in words)
            if body.is_empty or _NOTICE.fullmatch(words):
                source.notice(body.where, f"{entry.name}: {words or 'an event'}")
                continue
            time = times.parse(entry.stamp, body.where)
            yield RawMessage(
                f"discord:{server} / {channel}",
                name if server in ("", "Direct Messages") else f"{name} ({server})",
                body.text,
                entry.name,
                time,
                images=tuple(body.images),
                line=entry.line,
                identity=said_at(time, words),
                fields=total_reactions(reactions),
                known_by=KnownBy.NAME,
            )


def _fill(body: Body, kind: str, content: str, *, has_link: bool) -> None:
    if kind == "Forwarded Message":
        body.add("Forwarded:", re.sub(r"(?m)^Originally sent: .*", "", content).strip())
        return
    is_preview = kind == "Embed" and has_link
    if is_preview:
        body.left_out[LINK_PREVIEWS] += 1
    for line in filter(None, content.split("\n")):
        is_a_file = kind in ("Attachments", "Stickers") or name_in(line).lower().endswith(SUFFIXES)
        file = (find_by_ending(body.source, line) or find_by_ending(body.source, unquote(line))) if is_a_file else None
        if is_preview:
            claim(body.source, file)
        elif kind == "Stickers":
            body.placeholder("sticker", file)
        elif is_a_file:
            body.attach(name_in(line), file)
        else:
            body.add(line)


FORMAT = Format(
    "discord_text",
    "Discord",
    lambda head: bool(_BANNER.match(head)),
    lambda source: oldest_first(_messages(source)),
    side_files=("*.txt_Files/*",),
)
