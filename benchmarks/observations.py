"""Measures the share of labelled values that the local observer recovers from a folder of images.

    python benchmarks/observations.py FOLDER [--cache DIR] [--half first|second]

The folder's labels.json maps each image's name to `rows` and `fields` (screenshots), or to `total` and `date_iso`
(receipts). A row is found when one record holds at least two of its values, and a field when its value is observed
anywhere else. Attribute names and extra observations are not scored. docs/accuracy.md has the figures.
"""

import argparse
import json
import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

from memory_core.encoders.ocr import read_text
from memory_core.ingest.image_text import lay_out
from memory_core.pictures import open_picture
from memory_core.tables.observe import observe_image
from memory_core.tables.records import Record, Value
from memory_core.tables.values import parse_value


def records_in(image: Path, cache: Path | None) -> list[Record]:
    saved = cache / f"{image.name}.json" if cache else None
    if saved and saved.exists():
        text, pieces, size = json.loads(saved.read_bytes())
    else:
        picture = open_picture(image.read_bytes())
        (text, pieces), size = lay_out(read_text(picture)), picture.size
        if saved:
            saved.parent.mkdir(parents=True, exist_ok=True)
            saved.write_text(json.dumps([text, pieces, size]), "utf-8")
    return observe_image(text, pieces, size, None)


def is_same(label: str, value: Value) -> bool:
    wanted = parse_value(label)
    if squeezed(label) == squeezed(value.written):
        return True
    if wanted and wanted.day:
        return wanted.day == value.day and wanted.clock in (None, value.clock)
    return bool(wanted and wanted.number is not None and wanted.number == value.number)


def squeezed(text: str) -> str:
    return re.sub(r"\s", "", unicodedata.normalize("NFKC", text)).casefold()


def recovered(labels: list[str], record: Record) -> int:
    """Each observation answers for one label at most."""
    left = [observation.value for observation in record.observations]
    for label in labels:
        if match := next((value for value in left if is_same(label, value)), None):
            left.remove(match)
    return len(record.observations) - len(left)


def score_screen(labels: dict[str, Any], records: list[Record]) -> Counter[str]:
    score, free = Counter[str](), list(records)
    for row in labels.get("rows", []):
        values = [value for value in row.values() if value]
        counts = [recovered(values, record) for record in free]
        best = max(counts, default=0)
        # One value alone does not show that the row was found.
        if is_found := best >= min(2, len(values)):
            del free[counts.index(best)]
        score.update({"rows": 1, "rows found": int(is_found), "row values": len(values)})
        score["row values recovered"] += best * is_found
    fields = list(labels.get("fields", {}).values())
    everything = Record(tuple(observation for record in free for observation in record.observations))
    score.update({"fields": len(fields), "fields recovered": recovered(fields, everything)})
    return score


def score_receipt(labels: dict[str, Any], records: list[Record]) -> Counter[str]:
    score = Counter({"receipts": 1})
    for attribute, wanted in (("total", f"{labels['total']:.2f}"), ("date", labels["date_iso"])):
        found = [o.value for record in records for o in record.observations if o.attribute == attribute]
        outcome = "empty" if not found else "right" if all(is_same(wanted, value) for value in found) else "wrong"
        score[f"{attribute} {outcome}"] += 1
    return score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path, help="keeps what OCR read, for the next run")
    parser.add_argument("--half", choices=("first", "second"), help="every other image by name, from this one")
    options = parser.parse_args()
    labelled = json.loads((options.folder / "labels.json").read_bytes())
    names = sorted(labelled)[options.half == "second" :: 2] if options.half else sorted(labelled)
    total = Counter[str]()
    for name in names:
        scorer = score_receipt if "date_iso" in labelled[name] else score_screen
        score = scorer(labelled[name], records_in(options.folder / name, options.cache))
        print(name, json.dumps(score))
        total.update(score)
    print("all", json.dumps(total))


if __name__ == "__main__":
    main()
