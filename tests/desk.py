"""An invented support desk, whose right answers follow from how it is built."""

import json
from datetime import datetime, timedelta

from tests.scripted import ScriptedModel

AGENTS = {"Priya Nair": 4, "Jonas Weber": 15, "Mei Tanaka": 9}
"""The minutes that each takes to respond."""
OPENINGS = {
    "late delivery": ["My parcel is a week late.", "荷物がまだ届きません。", "包裹到现在还没到。"],
    "damaged item": ["The lamp arrived cracked. I want a refund."],
    "double charge": ["You charged my card twice. Can it be refunded?"],
    "none": ["Do you sell gift cards?"],
}
_SUBJECTS = ["late delivery", "damaged item", "late delivery", "none", "double charge", "late delivery"]
START = datetime(2026, 3, 2, 9)


def ticket(number):
    """One every other day from 2 March. Each fifth ends on the customer's question, and each fourth on thanks."""
    opened, customer = START + timedelta(days=2 * number), f"Buyer {chr(65 + number % 26)}{number}"
    agent, subject = list(AGENTS)[number % 3], _SUBJECTS[number % 6]
    turns = [
        (0, customer, OPENINGS[subject][number // 2 % len(OPENINGS[subject])]),
        (0.1, "HelpBot", "An agent will be with you shortly."),
        (AGENTS[agent], agent, "I am looking into it."),
    ]
    if number % 5 == 0:
        turns.append((60, customer, "Thanks, but when will I hear back?"))
    elif number % 4 == 0:
        turns.append((60, customer, "Great, thank you!"))
    return [
        {
            "conversation": f"Ticket {number}",
            "time": (opened + timedelta(minutes=minutes)).isoformat(),
            "speaker": speaker,
            "text": text,
        }
        for minutes, speaker, text in turns
    ]


def write_desk(path, numbers=range(30)):
    """Tickets 0 to 14 are in March, and 15 to 29 in April."""
    path.write_text("".join(json.dumps(turn) + "\n" for number in numbers for turn in ticket(number)), "utf-8")
    return path


def label_correctly(request):
    task, *items = map(json.loads, request.turns[0].text.splitlines())
    labels = []
    for item in items:
        subject = next((name for name, texts in OPENINGS.items() if item["turns"][0][2] in texts), "none")
        label = ("yes" if subject == "late delivery" else "no") if "allowed labels" in task else subject
        labels.append({"item": item["item"], "label": label, "turn": 1})
    return json.dumps({"labels": labels})


def labeller():
    return ScriptedModel(*[label_correctly] * 50)
