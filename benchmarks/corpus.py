"""Invented chat of any size, and questions about it, for measuring speed and memory. It says nothing of accuracy.

Half of the messages are in a few huge conversations, and the rest in very many small tickets. Words follow Zipf's law
with no last rank, so the vocabulary grows with the archive. A smaller corpus is the start of a larger one.
"""

import json
import math
import random
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import count, islice
from pathlib import Path

FIRST_DAY = datetime(2018, 1, 8, 9)
BLOCK = 100  # Each block of messages has a seed of its own, so that any stretch can be written by itself.
FIRST_TICKET = 10_000
CHANNELS = ("General", "Operations", "Family", "Allotment society")


def _listed(text: str) -> list[str]:
    return [word.replace("_", " ") for word in text.split()]


GIVEN_NAMES = _listed("""
    Amara Bastian Celeste Dmitri Esther Farid Greta Hamish Imogen Jonas Keiko Leopold Marisol Nikhil Odile Piotr
    Rosalind Stefan Tamsin Ulrich Valeria Wendell Ximena Yusuf Zelda""")
FAMILY_NAMES = _listed("""
    Abara Bergstrom Castellano Dunmore Eze Fairweather Galloway Haddad Ivanova Jessop Kowalczyk Lindqvist Moreau
    Nakamura Okonkwo Pereira Quennell Rasmussen Sandoval Thackeray""")
PEOPLE = [f"{given} {family}" for given in GIVEN_NAMES for family in FAMILY_NAMES]
random.Random(0).shuffle(PEOPLE)
THINGS = _listed("""
    order meeting report invoice delivery account project kitchen garden ticket budget contract laptop printer
    password holiday train dinner school car bike camera recipe concert parcel refund server database dashboard
    schedule roof boiler fence window sofa piano guitar novel podcast museum hotel flight passport visa dentist
    prescription workshop spreadsheet warehouse supplier battery charger router monitor keyboard subscription
    licence audit survey newsletter brochure greenhouse compost orchard tent kayak marathon choir rehearsal wedding
    birthday mortgage insurance pension thermostat dishwasher mattress bookshelf aquarium telescope pottery_class
    fire_drill parking_permit sales_forecast""")
QUALITIES = _listed("new old second spare broken shared weekly final small blue cheap urgent missing original annual")
DEEDS = _listed("""
    checked ordered fixed moved cancelled booked sent replaced reviewed bought cleaned updated returned tested
    painted approved finished borrowed found measured collected installed printed signed""")
TASKS = _listed("check order fix move cancel book send replace review collect update return test sign compare")
TOWNS = _listed("Leeds Porto Ghent Tallinn Osaka Denver Nairobi Lyon Halifax Graz Cork Bergen Adelaide Recife")
MONTHS = _listed("January February March April May June July August September October November December")
DAYS = _listed("yesterday last_week on_Monday last_Friday this_morning two_days_ago last_month at_the_weekend")
SYLLABLES = _listed("bar cel dor fen gal hin jor kal lum mer nov pel quin ras sol tam ver wick zan bro")
ENDINGS = _listed("ite on er ium et ock")

SENTENCES = (
    "I {deed} the {subject} {day}, and it took a lot longer than I had expected.",
    "Could you {task} the {quality} {subject} before we talk about the {thing}?",
    "We still need to {task} the {thing}, because {name} never {deed} it.",
    "{name} said the {subject} was fine, but I am not so sure about the {thing} {other}.",
    "The {quality} {thing} from {town} has not turned up yet.",
    "Has anyone heard back about the {subject}?",
    "Honestly, I think the {thing} is a better idea than another {other}.",
    "If the {subject} is ready in time, we can {task} the {other} as well.",
    "They {deed} our {thing} without telling anyone, which was a bit annoying.",
    "There is a problem with the {subject} again, and the {thing} does not help.",
    "Thanks {name}, that makes sense to me.",
    "Sounds good, I will let you know how it goes.",
    "Sorry, I only just saw this.",
    "That is great news, well done!",
    "No rush at all, whenever you get a moment.",
    "Do you remember where we put the {thing} after the {other}?",
    "It would be nice to get the {subject} sorted out so that we can stop worrying about it.",
    "Apparently {brand} makes a {quality} {thing} that works with the {other}.",
)
PARTICULARS = (
    "The {subject} is booked for {date} in {town}.",
    "Your reference is {reference}, in case you need to {task} the {subject}.",
    "I {deed} {reference} {day}, so the {thing} should arrive by {date}.",
    "I live in {town} now, and I work at {brand}.",
    "I really love my {quality} {thing}.",
    "\nOrder: {reference}\nItem: {thing}\nTotal: ${amount}\n",
)
QUESTIONS = (
    "What did {person} say about the {thing}?",
    "What happened with the {thing} in {month} {year}?",
    "What was ticket {ticket} about?",
    "Who {deed} the {quality} {thing}?",
    "When did we talk about the {rare}?",
    "Where does {person} live?",
    "What is the status of {reference}?",
    "Why was there a problem with the {thing} from {town}?",
)


def _coined(rank: int) -> str:
    word, rest = ENDINGS[rank % len(ENDINGS)], rank // len(ENDINGS)
    while rest:
        rest, syllable = divmod(rest, len(SYLLABLES))
        word = SYLLABLES[syllable] + word
    return word


def _thing(rng: random.Random) -> str:
    rank = int(25 * (rng.paretovariate(0.6) - 1))
    return THINGS[rank] if rank < len(THINGS) else _coined(rank + 100)


def _favouring_first(rng: random.Random, choices: Sequence[str]) -> str:
    return choices[int(len(choices) * rng.random() ** 3)]


class _Slots(dict[str, str]):
    """Makes up a value for each slot of a sentence that is not given."""

    def __init__(self, rng: random.Random, **given: str) -> None:
        super().__init__(given)
        self._rng = rng

    def __missing__(self, slot: str) -> str:
        rng = self._rng
        match slot:
            case "thing" | "other":
                return _thing(rng)
            case "rare":
                return _coined(rng.randrange(200, 1500))
            case "brand":
                return _coined(int(200 * rng.paretovariate(0.8))).title()
            case "date":
                return f"{rng.randint(1, 28)} {rng.choice(MONTHS)}"
            case "amount":
                return f"{rng.lognormvariate(4, 1):.2f}"
        lists = {"deed": DEEDS, "task": TASKS, "quality": QUALITIES, "town": TOWNS, "day": DAYS, "person": PEOPLE}
        return _favouring_first(rng, lists[slot])


def _text(rng: random.Random, **given: str) -> str:
    sentences = rng.sample(SENTENCES, 10 if rng.random() < 0.01 else rng.choice((1, 1, 1, 2, 2, 3)))
    if rng.random() < 0.15:
        sentences.append(rng.choice(PARTICULARS))
    return " ".join(sentences).format_map(_Slots(rng, **given)).replace(" \n", "\n").strip()


def _time(number: int) -> datetime:
    """Traffic grows, so that 10,000 messages span two years and a million span eight."""
    return FIRST_DAY + timedelta(seconds=int(4e7 * math.log1p(number / 2000)))


def _reference(number: int) -> str:
    return f"ORD-{FIRST_TICKET + number}"


def _block(block: int, seed: int) -> Iterator[dict[str, str]]:
    rng = random.Random(f"{seed}/{block}")
    first, end = block * BLOCK, (block + 1) * BLOCK
    while first < end:
        if rng.random() < 0.2:
            conversation, size = _favouring_first(rng, CHANNELS), rng.randint(8, 50)
            speakers = [_favouring_first(rng, PEOPLE[:60]) for _ in range(4)]
        else:
            conversation, size = f"Ticket {FIRST_TICKET + first}", rng.randint(2, 9)
            speakers = [rng.choice(PEOPLE), _favouring_first(rng, PEOPLE[:20])]
        subject, pause = _thing(rng), min(_time(first + 1) - _time(first), timedelta(seconds=rng.randint(20, 400)))
        for turn, number in enumerate(range(first, min(first + size, end))):
            name = speakers[(turn + 1) % len(speakers)].split()[0]
            yield {
                "id": str(number),
                "conversation": conversation,
                "speaker": speakers[turn % len(speakers)],
                "time": (_time(first) + turn * pause).isoformat(),
                "text": _text(rng, subject=subject, name=name, reference=_reference(first)),
            }
        first += size


def invent_messages(messages: int, seed: int = 0, start: int = 0) -> Iterator[dict[str, str]]:
    endless = (message for block in count(start // BLOCK) for message in _block(block, seed))
    return islice(endless, start % BLOCK, start % BLOCK + messages)


def write_corpus(path: Path, messages: int, seed: int = 0, start: int = 0) -> None:
    """As JSON Lines. With `start`, the messages are those that follow a corpus of that size."""
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(message) + "\n" for message in invent_messages(messages, seed, start))


def questions(count: int, seed: int = 0) -> list[str]:
    """Of each kind in turn. Their ids and dates are from the first 10,000 messages of the corpus with this seed."""
    rng = random.Random(seed)
    asked = []
    for number in range(count):
        messages = list(_block(rng.randrange(10_000 // BLOCK), seed))
        ticket = next((one for one in messages if one["conversation"] not in CHANNELS), messages[0])
        first, time = int(ticket["id"]), datetime.fromisoformat(ticket["time"])
        given = {"ticket": str(FIRST_TICKET + first), "reference": _reference(first), "year": str(time.year)}
        asked.append(QUESTIONS[number % len(QUESTIONS)].format_map(_Slots(rng, month=MONTHS[time.month - 1], **given)))
    return asked
