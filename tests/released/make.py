"""Writes this version's samples: `python -m tests.released.make [FOLDER]`. Those of a release are never made again.

VERSION.zip      a backup of the archive
VERSION.tar.xz   the home folder as it lies on disk: that archive with its indexes, prices, caps and settings
VERSION.json     what its user saw
"""

import json
import os
import sys
import tarfile
import tomllib
from datetime import date
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from memory_core import Budget, Filters, Memory, ReadOptions, Scan
from memory_core.evaluation import runs
from memory_core.evaluation.comparison import compare_keyless, plan_comparison, run_comparison
from memory_core.evaluation.plan import Item
from memory_core.evaluation.runner import Runner
from memory_core.ingest import jobs
from memory_core.ingest.stages import KEYWORD_STAGE
from memory_core.llm import ModelError
from memory_core.locations import archive_folder
from memory_core.spending import Cap
from memory_core.spending.ledger import calls_in
from memory_core.spending.policy import set_caps, set_price
from memory_core.ui.shared.preferences import Preferences
from memory_core.upkeep.backup import back_up
from tests.archives import ENCODERS, chat_bytes, screenshot
from tests.evaluation.replies import citing, verdict
from tests.ingest.exports import chatgpt
from tests.pdfs import locked, pdf, words
from tests.scripted import ScriptedModel
from tests.upkeep.contents import TABLES, rows

HERE = Path(__file__).parent
ARCHIVE, SETTINGS = "Club", ("spending.json", "dashboard.json")
NEVER_SET = ["alias.image_hash"]
CLUB = [
    ("2025-04-05T09:00+01:00", "Odile Varga", "I live in Ghent. Call me Dilly."),
    ("2025-04-05T09:02+01:00", "Tomo", "Bertil mended the rowing boat yesterday. ボートは青いです。"),
    ("2025-04-05T09:03+01:00", "Odile Varga", "Here is the mooring permit.", "permit.png"),
    ("2025-04-05T09:04+01:00", "Tomo", "Shop: Keel & Co\nOrder: KC-11\nTotal: €42.50"),
    ("2025-04-05T09:05+01:00", "Tomo", "Shop: Oarhouse\nOrder: OH-20417\nTotal: €18.00"),
    ("2025-04-05T09:06+01:00", "Tomo", "Shop: Keel & Co\nOrder: KC-19\nTotal: €7.25"),
    ("2025-04-05T09:07+01:00", "Tomo", "Shop: Oarhouse\nOrder: OH-9\nTotal: €99.00\nDate: 2025-04-05 08:45"),
    ("2025-04-05T09:08+01:00", "Odile Varga", "My locker code is 7731."),
]
NOTES = {
    "events": [
        {
            "turn": 2,
            "statement": "Bertil repaired the club's skiff.",
            "date": "2025-04-04",
            "tag": "repair",
            "cues": ["skiff"],
            "topic": "boat upkeep",
        }
    ],
    "facts": [{"turn": 1, "person": "Odile Varga", "aspect": "home", "value": "Ghent", "exclusive": True}],
    "aliases": [{"turn": 1, "name": "Dilly", "person": "Odile Varga"}],
}
ASIDE = ("aside.jsonl", chat_bytes([("2025-04-07T08:00", "Tomo", "Never mind.")], "Aside"))
ASKED = ["The oar blade is cracked", "Please refund my membership fee", "The clubhouse shower runs cold"]
SUMS = "Subtotal\t€10.00", "VAT\t€1.00", "Total\t€12.00"  # They do not add up, so the total is doubted.
PLANS = (0, "Plan a crew outing"), (60, "Row to the weir.")


def queue(memory, *files, **options):
    """Uploads, unlike paths, record nothing of this computer."""
    encoded = [(name, data.encode() if isinstance(data, str) else data) for name, data in files]
    jobs.queue_uploads(memory._archive, encoded, ReadOptions(**options))


def fill(memory):
    """Gives every column of every table a value, and leaves work waiting."""
    for step in (_club, _other_files, _bills, _labels, _answers, _unfinished):
        step(memory)
    stored = rows(memory)
    empty = [
        f"{name}.{column.name}"
        for name, table in TABLES.items()
        for column in table.columns
        if all(row[column.name] in (None, [], {}) for row in stored[name])
    ]
    assert empty == NEVER_SET, f"Give these columns a value: {empty}"


def _club(memory):
    queue(
        memory, ("club.jsonl", chat_bytes(CLUB, "Rowing club")), ("permit.png", screenshot("Berth 14", colour="teal"))
    )
    queue(memory, ASIDE)
    memory.work.run()
    memory.ask("What is Odile's locker code?")
    memory.forget(conversation="Aside")
    memory.forget(message=len(CLUB))
    memory.build(ScriptedModel(json.dumps(NOTES)), max_usd=1)
    memory.build(ScriptedModel('{"records": []}'), max_usd=1, target="tables")
    memory.merge_names("Bertil", "Tomo")
    (table,) = memory.tables()
    total = next(column.name for column in table.columns if column.type == "money")
    memory.editor.correct(table.name, table.rows[0].key, total, "€43.50")
    memory.editor.rename(table.name, total, "paid")
    memory.editor.leave_out(table.name, table.rows[-1].key)
    memory.set_role("Tomo", "agent")
    memory.set_owner("Tomo")
    labels = {"labels": [{"item": 1, "label": "boat upkeep", "turn": 2}]}
    memory.scan(Scan(name="subject", question="What is it about?"), ScriptedModel(json.dumps(labels)), max_usd=1)
    memory.labels.rename("subject", "boat upkeep", "boats")


def _other_files(memory):
    """Other columns, corrected guesses, an edit, a replaced branch, a reply, and a file that cannot be read."""
    for crew in ("one", "two", "four"):
        log = "id,conversation,time,Who,text,Crew,reply_to\n"
        log += f"1,Log,06/04/2025,Tomo,Out,{crew},\n2,Log,06/04/2025,Ane,Back,eight,1\n3,Log,06/04/2025,Ane,,,"
        queue(memory, (f"{crew}.csv", log), date_order="dmy", columns={"speaker": "Who"})
    for hour, text in ((9, "Launch at six"), (10, "Launch at seven")):
        message = {"id": 1, "type": "message", "date": "2025-04-08T08:00:00", "from": "Ane", "text": text}
        edited = {"edited": f"2025-04-08T{hour:02}:00:00", "photo": "permit.png"}
        chat = {"name": "Launches", "type": "personal_chat", "id": 7, "messages": [message | edited]}
        queue(memory, ("result.json", json.dumps(chat)))
    queue(memory, chatgpt("Outing", *PLANS))
    queue(memory, chatgpt("Outing", PLANS[0], (300, "Row to the lock."), (360, "Thanks"), (420, "Enjoy it.")))
    queue(memory, ("old.csv", "conversation,time,speaker,text\nOld,2025-01-01,Ane,Gone"), ("empty.txt", ""))
    memory.work.run()
    memory.forget(conversation="Old")


def _bills(memory):
    """PDFs, one of which cannot be read, and the user's word on a cell, a repeat and an estimate."""
    files = {
        "bill.pdf": pdf(words("Harbour Chandlers", "Invoice", "Date: 4 March 2025", *SUMS), words("Bye")),
        "estimate.pdf": pdf(words("Sail Loft", "Estimate", "Date: 9 April 2025", "Total\t€5.00")),
        "notice.pdf": pdf(words("The wifi password is heron-52.")),
        "winch.pdf": locked(),
    }
    turns = [(f"2025-04-11T08:0{minute}", "Tomo", "See this.", name) for minute, name in enumerate(files)]
    queue(memory, ("bills.jsonl", chat_bytes([*turns, ("2025-04-12T08:00", *CLUB[4][1:])], "Bills")), *files.items())
    memory.work.run()
    (table,) = memory.tables()
    account = memory.editor.account(table.name)
    memory.editor.correct(table.name, table.rows[0].key, "date", "2025-04-03")
    memory.editor.count_apart(table.name, account.repeats[0].again.key)
    memory.editor.count_in(table.name, next(one.seen.key for one in account.left_out if "Sail" in one.seen.words))


def _labels(memory):
    """Themes that a model has named, and a taught label with a correction."""
    tickets = [(f"2025-05-{day:02}T09:00", "Member", f"{text} ({day})") for day in range(1, 9) for text in ASKED]
    queue(memory, ("desk.jsonl", chat_bytes(tickets, "Desk")))
    memory.work.run()
    memory.themes.find(per="message", count=3, filters=Filters(conversations=["Desk"]))
    names = [{"theme": number, "name": name} for number, name in enumerate(("Oars", "Fees", "Showers"), 1)]
    memory.name_themes(ScriptedModel(json.dumps({"names": names})), max_usd=1)
    lesson = memory.labels.teach("refund", "refund my fee", per="message")
    said = {message.id: "refund" in message.text for message in lesson.next}
    memory.labels.teach("refund", yes=[id_ for id_ in said if said[id_]], no=[id_ for id_ in said if not said[id_]])
    memory.labels.correct("refund", memory.search("shower").ids[0], "yes")


def _answers(memory):
    counted = memory.ask("How many messages mention keel?", filters=Filters(speakers=["Tomo"], since=date(2025, 4, 1)))
    followed = memory.ask("and oarhouse?", follows=counted.id)
    memory.ask("Who mended the rowing boat?", after=followed.id)
    memory.ask("How many messages per week?", filters=Filters(fields={"Crew": ["four"]}))
    for question in (
        "What are the main topics?",
        "What is the sum of paid?",
        "Who won the cup?",
        "Show me a teal photo",
    ):
        memory.ask(question)
    memory.ask("Where does Odile live?", model=ScriptedModel(citing("Ghent", "In Ghent.")))
    memory.ask("Where does Odile live?", model=ScriptedModel(ModelError("timeout", "It took too long.")))
    compare_keyless(memory, [Item(text="Which berth is on the permit?")], ["rag"])
    model = ScriptedModel(citing("Ghent", "In Ghent."), verdict(True))
    items, name = [Item(text="Where does Odile live?", expected="Ghent")], str(model.choice)
    plan = plan_comparison(items, ["auto"], [name], judge=name)
    run_comparison(memory, Runner(memory, plan, [model], Cap(Decimal(1))), runs.create_run(memory, plan).id)


def _unfinished(memory):
    queue(memory, ("later.jsonl", chat_bytes([("2025-06-01T08:00", "Tomo", "The regatta starts at noon.")], "Regatta")))
    memory._worker.run([KEYWORD_STAGE])
    queue(memory, ("notes/unread.jsonl", chat_bytes([(None, "Bertil", "The spare oars are in the loft.")], "Notes")))


def as_seen(memory):
    """The archive as its user sees it."""
    made = [runs.load_run(memory, listing.id) for listing in runs.list_runs(memory)]
    stored = rows(memory)
    seen = {
        "messages": [memory.context(row["id"], 0)[0] for row in stored["message"]],
        "imports": memory.imports(100),
        "scans": memory.scans(),
        "traces": [memory.trace(past.id) for past in memory.history()],
        "trials": [trial for run in made for trial in run.trials.values()],
        "calls": calls_in(memory._archive),
    }
    tables = {
        table.name: [{name: cell.value.written for name, cell in row.cells.items() if cell.value} for row in table.rows]
        for table in memory.tables()
    }
    themes = memory.themes.current()
    return {name: [item.model_dump(mode="json") for item in items] for name, items in seen.items()} | {
        "cells": next(cells for cells in tables.values() if "paid" in cells[0]),
        "tables": tables,
        "threads": [[turn.id for turn in memory.answers.thread(past.id)] for past in memory.history()],
        "themes": themes and sorted(theme.name for theme in themes.themes),
        "last changes": {row["name"]: memory.labels.last_change(row["name"]) for row in stored["scan"]},
        "owner": list(memory.answers.owner()),
    }


def _anonymous(entry):
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return None if entry.name.endswith(".lock") else entry


def main(folder=HERE):
    # Not the installed version, which an editable install leaves behind.
    version = tomllib.loads((HERE.parents[1] / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    backup = Path(folder, f"{version}.zip")
    if backup.exists():
        sys.exit(f"{backup} exists. If {version} is not released yet, delete it and run this again.")
    with TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith("THREADBACK_")]:
            del os.environ[name]
        os.environ["THREADBACK_HOME"] = home
        set_price("compatible:oar", input="0.5", cached="0.05", output="2")
        set_caps(question_usd="0.75", day_usd="20")
        chosen = Preferences(archive=ARCHIVE, provider="compatible", models={"compatible": "oar"}, budget=Budget(3))
        Path(home, "dashboard.json").write_text(chosen.model_dump_json(), "utf-8")
        with Memory(archive_folder(ARCHIVE), _encoders=ENCODERS) as memory:
            fill(memory)
            assert back_up(memory._archive, backup) == []
            backup.with_suffix(".json").write_text(json.dumps(as_seen(memory)) + "\n", "utf-8")
        with tarfile.open(backup.with_suffix(".tar.xz"), "w:xz") as packed:
            for name in ("archives", *SETTINGS):
                packed.add(Path(home, name), name, filter=_anonymous)


if __name__ == "__main__":
    main(*sys.argv[1:])
