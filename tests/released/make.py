"""Writes this version's sample archive: `python -m tests.released.make`. Never run it again once that is released."""

import json
import os
from datetime import date
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from memory_core import Filters, Memory, ReadOptions, Scan
from memory_core.evaluation import runs
from memory_core.evaluation.comparison import compare_keyless
from memory_core.evaluation.plan import Item
from memory_core.ingest import jobs
from memory_core.ingest.stages import KEYWORD_STAGE
from memory_core.upkeep.backup import back_up
from tests.archives import ENCODERS, chat_bytes, screenshot
from tests.scripted import ScriptedModel
from tests.upkeep.contents import rows

HERE = Path(__file__).parent
CLUB = [
    ("2025-04-05T09:00+01:00", "Odile Varga", "I live in Ghent. Call me Dilly."),
    ("2025-04-05T09:02+01:00", "Tomo", "Bertil mended the rowing boat yesterday. ボートは青いです。"),
    ("2025-04-05T09:03+01:00", "Odile Varga", "Here is the mooring permit.", "permit.png"),
    ("2025-04-05T09:04+01:00", "Tomo", "Shop: Keel & Co\nOrder: KC-11\nTotal: €42.50"),
    ("2025-04-05T09:05+01:00", "Tomo", "Shop: Oarhouse\nOrder: OH-7\nTotal: €18.00"),
    ("2025-04-05T09:06+01:00", "Tomo", "Shop: Keel & Co\nOrder: KC-19\nTotal: €7.25"),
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


def fill(memory):
    """Puts a row in every table, and leaves work waiting. Uploads, unlike paths, record nothing of this computer."""

    def queue(*files):
        jobs.queue_uploads(memory._archive, files, ReadOptions())

    queue(("club.jsonl", chat_bytes(CLUB, "Rowing club")), ("permit.png", screenshot("Berth 14", colour="teal")))
    memory.work.run()
    queue(("aside.jsonl", chat_bytes([("2025-04-07T08:00", "Tomo", "Never mind.")], "Aside")))
    memory.forget(conversation="Aside")
    memory.build(ScriptedModel(json.dumps(NOTES)), max_usd=1)
    memory.build(ScriptedModel('{"records": []}'), max_usd=1, target="tables")
    memory.merge_names("Bertil", "Tomo")
    (table,) = memory.tables()
    total = next(column.name for column in table.columns if column.type == "money")
    memory.editor.correct(table.name, table.rows[0].key, total, "€43.50")
    memory.editor.rename(table.name, total, "paid")
    memory.editor.leave_out(table.name, table.rows[1].key)
    memory.set_role("Tomo", "agent")
    labels = {"labels": [{"item": 1, "label": "boat upkeep", "turn": 2}]}
    memory.scan(Scan(name="subject", question="What is it about?"), ScriptedModel(json.dumps(labels)), max_usd=1)
    memory.labels.rename("subject", "boat upkeep", "boats")
    counted = memory.ask("How many messages mention keel?", filters=Filters(speakers=["Tomo"], since=date(2025, 4, 1)))
    memory.ask("and oarhouse?", follows=counted.id)
    memory.ask("What are the top complaints?")
    memory.ask("Who mended the rowing boat?")
    memory.ask("What is the sum of paid?")
    memory.ask("Where does Odile live?", model=ScriptedModel("In Ghent [1]."))
    compare_keyless(memory, [Item(text="Which berth is on the permit?")], ["rag"])
    for crew in ("two", "four"):
        queue((f"{crew}.csv", f"id,conversation,time,speaker,text,Crew\n1,Log,2025-04-06,Tomo,Out,{crew}".encode()))
    queue(("later.jsonl", chat_bytes([("2025-06-01T08:00", "Tomo", "The regatta starts at noon.")], "Regatta")))
    memory._worker.run([KEYWORD_STAGE])
    queue(("notes/unread.jsonl", chat_bytes([(None, "Bertil", "The spare oars are in the loft.")], "Notes")))
    empty = [name for name, found in rows(memory).items() if not found]
    assert not empty, f"Give these tables a row: {empty}"


def as_seen(memory):
    """The archive as its user sees it."""
    made = [runs.load_run(memory, listing.id) for listing in runs.list_runs(memory)]
    messages = [memory.context(id_, 0)[0] for id_ in (row["id"] for row in rows(memory)["message"])]
    seen = {
        "messages": messages,
        "imports": memory.imports(),
        "scans": memory.scans(),
        "traces": [memory.trace(past.id) for past in memory.history()],
        "trials": [trial for run in made for trial in run.trials.values()],
    }
    cells = [{name: cell.value.written for name, cell in row.cells.items()} for row in memory.tables()[0].rows]
    return {name: [item.model_dump(mode="json") for item in items] for name, items in seen.items()} | {"cells": cells}


def main():
    backup = HERE / f"{version('threadback')}.zip"
    with TemporaryDirectory() as scratch:
        for name in [name for name in os.environ if name.startswith("THREADBACK_")]:
            del os.environ[name]
        os.environ["THREADBACK_HOME"] = scratch
        with Memory(Path(scratch, "archive"), _encoders=ENCODERS) as memory:
            fill(memory)
            backup.unlink(missing_ok=True)
            assert back_up(memory._archive, backup) == []
            backup.with_suffix(".json").write_text(json.dumps(as_seen(memory)) + "\n", "utf-8")


if __name__ == "__main__":
    main()
