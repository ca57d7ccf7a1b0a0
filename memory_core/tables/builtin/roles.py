"""Who is an agent, a customer or a bot. Response times and "unanswered" rest on it."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Literal, NamedTuple, cast, get_args

import numpy as np
from sqlalchemy import delete
from sqlmodel import Session, col, select

from memory_core.errors import ThreadbackError
from memory_core.store.label_models import SpeakerRole
from memory_core.store.models import Setting
from memory_core.tables.builtin.fields import Field, heading_words
from memory_core.tables.builtin.turns import Turns
from memory_core.tables.rows import Ints

Role = Literal["agent", "customer", "bot"]
ROLES: tuple[Role, ...] = get_args(Role)
AGENT, CUSTOMER, BOT = range(3)

# No person reads a message and answers it this fast, chat after chat.
INSTANT_SECONDS = 10
FEWEST_FOR_A_HABIT, HABITUAL = 5, 0.8
OWNER, FEWEST_FOR_AN_OWNER = "owner", 3
FEWEST_TICKETS, LONGEST_TICKET = 6, 100
_PERSONAL_APPS = (
    *("whatsapp", "telegram", "line", "wechat", "messenger", "discord", "slack", "teams", "google_chat", "chatlab"),
    *("imessage", "imazing", "sms_backup", "subtitles"),
)
_SAYS_THE_ROLE = re.compile(
    r"(?:(?:author|sender|speaker|user|from|actor|participant|message|msg) )?(?:role|direction|side|party)"
    r"|(?:author|sender|speaker|from|actor) (?:type|kind)|役割|角色"
    r"|(?:is )?(?:(inbound|customer)|(agent|staff|outbound))"
)
_AS_A_VALUE: dict[Role, re.Pattern[str]] = {
    "bot": re.compile(r"(?i)auto.*|ai"),
    "agent": re.compile(r"(?i)out(?:bound|going)?|admin|host|mod(?:erator)?|advis[eo]r|rep|team|employee"),
    "customer": re.compile(r"(?i)in(?:bound|coming)?|requester|tenant|patient|member|resident|caller|buyer|lead"),
}

# Not any name that ends in "bot": Talbot is a person.
_BY_NAME: dict[Role, re.Pattern[str]] = {
    "bot": re.compile(
        r"[a-z]Bot\b|(?i:(?<![a-z])(?:chat|slack|help|support|auto|alert)?bot\b|auto.?(?:reply|responder)|no.?reply"
        r"|^system$|virtual (?:agent|assistant))|ボット|自動応答|机器人|機器人"
    ),
    "agent": re.compile(
        r"(?i)(?<![a-z])(?:agent|support|assistant|staff|helpdesk|operator)(?![a-z])|客服|担当|サポート|オペレータ"
    ),
    "customer": re.compile(
        r"(?i)(?<![a-z])(?:customer|user|client|visitor|guest)(?![a-z])|お客様|顧客|客[户戶]|用[户戶]"
    ),
}

# Exports of chats with an AI call it just this. A "Shop assistant", or someone whose role is "assistant", is a person.
_AN_AI = re.compile(r"(?i)(?:ai )?assistant|chatgpt")


class Roles(NamedTuple):
    of_turns: Ints
    """Places in `ROLES`, or -1."""
    field: str | None
    """The file's own column that says them."""


def assign_roles(turns: Turns, fields: Sequence[Field], chosen: Mapping[str, Role]) -> Roles:
    """The user's word comes first, then the file's, then a bot's habits, then the name. The rest is a guess."""
    name, by_file = _in_the_file(turns, fields)
    known: dict[str, Role] = {**dict.fromkeys(_acting_like_bots(turns), "bot"), **chosen}
    known = {one: role for one in turns.names if (role := known.get(one) or _of_a_speaker(one))}
    is_desk = any(role != "bot" for role in chosen.values())
    tickets = _tickets(turns, by_file, is_desk=is_desk)
    guessed = roles_in(tickets, known)
    roles = (guessed if is_desk or _have_one_customer_each(tickets, guessed) else {}) | known

    def of_turns(roles: Mapping[str, Role]) -> Ints:
        return np.array([*(ROLES.index(roles[one]) if one in roles else -1 for one in turns.names), -1], np.int8)[
            turns.speakers
        ]

    by_user = of_turns(chosen)
    return Roles(np.select([by_user >= 0, by_file >= 0], [by_user, by_file], of_turns(roles)), name)


def chosen_roles(session: Session) -> dict[str, Role]:
    return {row.speaker: cast(Role, row.role) for row in session.exec(select(SpeakerRole))}


def choose_role(session: Session, speaker: str, role: Role | None) -> None:
    """None goes back to the guess."""
    if role is not None and role not in get_args(Role):
        raise ThreadbackError(f"There is no role {role!r}. Choose one of: {', '.join(get_args(Role))}.")
    session.exec(delete(SpeakerRole).where(col(SpeakerRole.speaker) == speaker))
    if role:
        session.add(SpeakerRole(speaker=speaker, role=role))


def choose_owner(session: Session, speaker: str | None) -> None:
    """Who "I" is in a question. None goes back to the guess."""
    session.exec(delete(Setting).where(col(Setting.key) == OWNER))
    if speaker:
        session.add(Setting(key=OWNER, value=speaker))


def likely_owner(turns: Turns) -> str | None:
    """Whoever made the exports: some call them "user" or "you", and they are in every one of their own chats."""
    if named := [name for name in turns.names if name.casefold() in ("user", "you", "me")]:
        return named[0]
    chats = len(np.unique(turns.chats[turns.entrances]))
    in_all = np.flatnonzero(np.bincount(turns.speakers[turns.entrances]) == chats)
    return turns.names[in_all[0]] if len(in_all) == 1 and chats >= FEWEST_FOR_AN_OWNER else None


def roles_in(conversations: Collection[Sequence[str]], given: Mapping[str, Role]) -> dict[str, Role]:
    """Each conversation lists its speakers once, in the order in which they first write.

    Of those whose role is not `given`, an agent is whoever is the regular in most of their conversations: of
    those present, the one who is in most others or, failing that, the one who did not begin it. Whoever takes a
    conversation over is a regular too, if they are in far more than the person who began it.
    """
    joined = Counter(speaker for speakers in conversations for speaker in speakers)
    known = {speaker: role for speaker in joined if (role := given.get(speaker) or _of_a_speaker(speaker))}
    as_regular: Counter[str] = Counter()
    for speakers in conversations:
        people = [speaker for speaker in speakers if known.get(speaker) != "bot"]
        candidates = [speaker for speaker in people if known.get(speaker) != "customer"]
        if len(people) > 1 and candidates:
            regular = max(reversed(candidates), key=lambda name: (name in known, joined[name]))
            as_regular.update({regular, *(name for name in candidates if joined[name] > 2 * joined[people[0]])})
    return {
        speaker: known.get(speaker) or ("agent" if 2 * as_regular[speaker] > count else "customer")
        for speaker, count in joined.items()
    }


def _of_a_speaker(name: str) -> Role | None:
    return "bot" if _AN_AI.fullmatch(name) else _by_name(name)


def _by_name(speaker: str) -> Role | None:
    return next((role for role, pattern in _BY_NAME.items() if pattern.search(speaker)), None)


def _in_the_file(turns: Turns, fields: Sequence[Field]) -> tuple[str | None, Ints]:
    roles = np.full(len(turns), -1, np.int8)
    for field in fields:
        heading, coded = _SAYS_THE_ROLE.fullmatch(heading_words(field.column.name)), field.coded
        if not heading or field.column.of_conversation or field.column.type != "category":
            continue
        words = [value.written for value in coded.values]
        if heading[1] or heading[2]:
            flags = {"yes": CUSTOMER, "no": AGENT} if heading[1] else {"yes": AGENT, "no": CUSTOMER}
            found = [flags.get(word, -1) for word in words]
        else:
            found = [ROLES.index(role) if (role := _by_name(word) or _by_value(word)) else -1 for word in words]
            if heading[0].endswith(("role", "type")) or max(found) >= 0:
                found = _completed(found, coded.at(turns.starts[:-1])[1], len(turns.titles))
        if AGENT in found and CUSTOMER in found:
            roles[coded.places] = np.array(found)[coded.codes]
            return field.column.name, roles
    return None, roles


def _by_value(word: str) -> Role | None:
    return next((role for role, pattern in _AS_A_VALUE.items() if pattern.fullmatch(word)), None)


def _completed(roles: list[int], openers: Ints, conversations: int) -> list[int]:
    """Each trade has its own words. Whoever opens most conversations is the customer, and the others serve them."""
    opened = np.bincount(openers, minlength=len(roles))
    if CUSTOMER not in roles and conversations >= FEWEST_TICKETS and -1 in roles:
        roles[max((code for code, role in enumerate(roles) if role < 0), key=opened.__getitem__)] = CUSTOMER
    return [AGENT if role < 0 and CUSTOMER in roles and conversations >= FEWEST_TICKETS else role for role in roles]


def _tickets(turns: Turns, by_file: Ints, *, is_desk: bool) -> list[list[str]]:
    """The speakers of each conversation in which roles are to be guessed. A family has no customers."""
    at = turns.entrances[by_file[turns.entrances] < 0]
    if not is_desk:
        is_personal = turns.in_files((file.format or "").startswith(_PERSONAL_APPS) for file in turns.files)
        at = at[~is_personal[at] & (np.diff(turns.starts) <= LONGEST_TICKET)[turns.chats[at]]]
    pairs = zip(turns.chats[at].tolist(), turns.speakers[at].tolist(), strict=True)
    present = [[turns.names[speaker] for _, speaker in own] for _, own in groupby(pairs, itemgetter(0))]
    exchanges = [speakers for speakers in present if len(speakers) > 1]
    has_strangers = len({speaker for speakers in exchanges for speaker in speakers}) > FEWEST_TICKETS
    return present if is_desk or (len(exchanges) >= FEWEST_TICKETS and has_strangers) else []


def _have_one_customer_each(tickets: list[list[str]], roles: Mapping[str, Role]) -> bool:
    """A forum has regulars too, but several others join in, and the regulars begin threads of their own."""
    exchanges = [[roles[one] for one in speakers if roles[one] != "bot"] for speakers in tickets]
    exchanges = [own for own in exchanges if len(own) > 1]
    return sum(own.count("customer") == 1 for own in exchanges) >= HABITUAL * len(exchanges)


def _acting_like_bots(turns: Turns) -> list[str]:
    """A bot may be called Pip. It answers at once, or opens chats with one greeting, and then leaves them to others."""
    at, size = turns.entrances, len(turns.names)
    at = at[np.bincount(turns.chats[at], minlength=len(turns.titles))[turns.chats[at]] >= 3]
    first, last = turns.starts[turns.chats[at]], turns.starts[turns.chats[at] + 1] - 1
    speakers, opens = turns.speakers[at], at == first
    is_instant = ~opens & (turns.seconds_between(at - 1, at) <= INSTANT_SECONDS)
    is_instant &= turns.moments[first] != turns.moments[last]
    greetings = np.unique([speakers[opens], turns.lengths[at[opens]]], axis=1)[0]
    repeats = np.bincount(speakers[opens], minlength=size) - np.bincount(greetings, minlength=size) + 1
    habit, entered = (
        np.maximum(np.bincount(speakers[is_instant], minlength=size), repeats),
        np.bincount(speakers, minlength=size),
    )
    return [
        turns.names[code] for code in np.flatnonzero((entered >= FEWEST_FOR_A_HABIT) & (habit >= HABITUAL * entered))
    ]
