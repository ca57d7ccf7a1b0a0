"""A shop's invented tickets on a few subjects, worded so that the stand-in encoder can tell them apart."""

import json
import random
from datetime import datetime, timedelta

from tests.scripted import ScriptedModel

SUBJECTS = {
    "parcel": ("My parcel", "late courier van tracking depot missing waiting delayed"),
    "lamp": ("The lamp", "cracked glass shade bulb broken dented scratched shattered"),
    "invoice": ("Your invoice", "charged twice bank statement amount overcharged tax total"),
    "voucher": ("A gift voucher", "birthday present code expiry redeem balance wrapping postcard"),
    "password": ("My password", "login reset locked account email link username forgotten"),
}
START = datetime(2026, 1, 5, 9)


def subject_of(number):
    """Passwords come up only from the 90th ticket on, and then in every other."""
    return "password" if number >= 90 and number % 2 else list(SUBJECTS)[number // 2 % 4]


def ticket(number, subject=None):
    opening, words = SUBJECTS[subject or subject_of(number)]
    customer, when = f"Buyer {number}", START + timedelta(days=number)
    details = ", ".join(random.Random(number).sample(words.split(), 4))
    turns = [
        (customer, "customer", "hi"),
        ("Priya", "agent", "Welcome to the shop, thank you for getting in touch with us, how can I help you today?"),
        (customer, "customer", f"{opening}, {details}, and again I still have not got it, nobody replied for weeks"),
        ("Priya", "agent", "I am very sorry to hear that, and I will look into it for you straight away."),
    ]
    shared = {"conversation": f"Ticket {number}"}
    return [
        shared | {"time": (when + timedelta(minutes=at)).isoformat(), "speaker": who, "role": role, "text": text}
        for at, (who, role, text) in enumerate(turns)
    ]


def write_shop(path, numbers=range(120), more=()):
    turns = [*(turn for number in numbers for turn in ticket(number)), *more]
    path.write_text("".join(json.dumps(turn) + "\n" for turn in turns), "utf-8")
    return path


def number_of(message):
    return int(message.conversation.split()[1])


def teach(memory, subject="lamp", rounds=3, name="breakage"):
    lessons = [memory.labels.teach(name, SUBJECTS[subject][1])]
    for _ in range(rounds):
        said = {one.id: subject_of(number_of(one)) == subject for one in lessons[-1].next}
        yes, no = ([id_ for id_ in said if said[id_] == side] for side in (True, False))
        lessons.append(memory.labels.teach(name, yes=yes, no=no))
    return lessons


def knows_lamps():
    def reply(request):
        items = map(json.loads, request.turns[0].text.splitlines()[1:])
        said = {one["item"]: "yes" if "lamp" in json.dumps(one) else "no" for one in items}
        return json.dumps({"labels": [{"item": item, "label": label, "turn": 1} for item, label in said.items()]})

    return ScriptedModel(*[reply] * 100)
