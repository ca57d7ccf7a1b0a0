"""Measures asking for a photo, by description and by example, among ordinary messages and screenshots.

    apt-get download python3-skimage lomiri-wallpapers-16.04 mate-backgrounds palapeli-data opencv-doc
    for package in *.deb; do dpkg-deb -x $package PHOTOS; done
    python -m benchmarks.photos PHOTOS WORK

What the image model and OCR gave is kept in WORK, so a second run is quick.
"""

import hashlib
import json
import shelve
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from io import BytesIO
from itertools import cycle
from pathlib import Path
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from benchmarks.harness import CHATS, Bench
from memory_core import Memory, Trace
from memory_core.encoders import Encoders, TextPiece
from memory_core.encoders.image import SIGLIP2
from memory_core.pictures import as_jpeg, open_picture

SET = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
SCREENSHOTS = sorted((Path(__file__).parents[1] / "data").rglob("*.png"))[::5]
SIDE = 1024
"""Chat apps shrink photos to about this."""
BY_EXAMPLE = ("Find this photo", "Who sent this?", "When was this picture shared?", "Do we have this one?")


class Kept:
    """The image model and OCR, each run once on any one input."""

    def __init__(self, saved: shelve.Shelf[Any]) -> None:
        self._saved = saved
        self.calibration = self._once("calibration", lambda: Encoders().image(SIGLIP2).calibration)

    def images(self, pictures: Sequence[Image]) -> NDArray[np.float32]:
        return np.array(
            [self._of("looks", one, lambda x: Encoders().image(SIGLIP2).images([x])[0]) for one in pictures]
        )

    def descriptions(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return np.array([self._of("words", x, lambda x: Encoders().image(SIGLIP2).descriptions([x])[0]) for x in texts])

    def ocr(self, picture: Image) -> list[TextPiece]:
        return list(self._of("text", picture, Encoders().ocr))

    def _of(self, kind: str, item: Any, work: Callable[[Any], Any]) -> Any:
        content = item.encode() if isinstance(item, str) else item.tobytes()
        return self._once(f"{kind} {hashlib.sha256(content).hexdigest()}", lambda: work(item))

    def _once(self, key: str, work: Callable[[], Any]) -> Any:
        if key not in self._saved:
            self._saved[key] = work()
            self._saved.sync()
        return self._saved[key]


@click.command(help=__doc__)
@click.argument("photos", type=click.Path(exists=True, path_type=Path))
@click.argument("work", type=click.Path(path_type=Path))
def main(photos: Path, work: Path) -> None:
    files = {path.name: path for path in sorted(photos.rglob("*")) if "html" not in path.parts}
    names = [*SET["photos"], *SET["others"].values(), *SET["strangers"]]
    shrunk = {name: as_jpeg(files[name].read_bytes(), SIDE) for name in names}
    encoders = Bench([], work).encoders
    with shelve.open(work / "kept") as saved:
        kept = Kept(saved)
        with Memory(work / "archive", _encoders=replace(encoders, image=lambda _: kept, ocr=kept.ocr)) as memory:
            memory.ingest(_export(shrunk, work / "export"))
            print(
                f"{len(SET['photos'])} photos and {len(SCREENSHOTS)} screenshots in {memory.status().messages} messages"
            )
            looks = kept.images([open_picture(shrunk[name]) for name in SET["photos"]])
            _by_description(memory, kept, looks)
            _by_example(memory, kept, looks, shrunk)
            _thresholds(kept, looks)


def _export(shrunk: dict[str, bytes], folder: Path) -> Path:
    """Each image follows a message of an invented chat, and its name says nothing."""
    folder.mkdir(exist_ok=True)
    turns = [
        turn[1:]
        for chat in ("family", "club")
        for turn in json.loads((CHATS / f"{chat}.json").read_bytes())["messages"]
    ]
    rows = [dict(zip(("conversation", "speaker", "time", "text"), turn, strict=True)) for turn in turns]
    images = {_sent_as(name): shrunk[name] for name in SET["photos"]} | {x.name: x.read_bytes() for x in SCREENSHOTS}
    for (name, data), row, caption in zip(images.items(), rows[:: len(rows) // len(images)], cycle(SET["captions"])):
        (folder / name).write_bytes(data)
        time = datetime.fromisoformat(row["time"]) + timedelta(seconds=20)
        rows.append(row | {"time": time.isoformat(), "text": caption, "image": name})
    rows.sort(key=lambda row: (row["conversation"], row["time"]))
    (folder / "chat.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


def _sent_as(name: str) -> str:
    return f"IMG_{list(SET['photos']).index(name):04}.jpg"


def _by_description(memory: Memory, kept: Kept, looks: NDArray[np.float32]) -> None:
    wordings = cycle(SET["wordings"])
    described = [(name, words) for name, descriptions in SET["photos"].items() for words in descriptions]
    _report(
        "By description",
        [(name, memory.ask(next(wordings).format(words))) for name, words in described],
        kept.descriptions([words for _, words in described]) @ looks.T,
    )
    foreign = [(name, request) for name, requests in SET["requests"].items() for request in requests]
    _report("In Chinese and Japanese", [(name, memory.ask(request)) for name, request in foreign])
    _report("Descriptions of no photo", [(None, memory.ask(next(wordings).format(words))) for words in SET["absent"]])


def _by_example(memory: Memory, kept: Kept, looks: NDArray[np.float32], shrunk: dict[str, bytes]) -> None:
    examples: dict[str, list[tuple[str | None, bytes]]] = {}
    for name, (kind, change) in zip(SET["photos"], cycle(_changes())):
        examples.setdefault(kind, []).append((name, change(shrunk[name])))
    examples["Another photo of it"] = [(name, shrunk[other]) for name, other in SET["others"].items()]
    examples["An example of no photo"] = [(None, shrunk[name]) for name in SET["strangers"]]
    for kind, pairs in examples.items():
        asked = zip(pairs, cycle(BY_EXAMPLE))
        traces = [(name, memory.ask(question, image=data)) for (name, data), question in asked]
        _report(kind, traces, kept.images([open_picture(data) for _, data in pairs]) @ looks.T)


def _changes() -> Iterator[tuple[str, Callable[[bytes], bytes]]]:
    def saved(picture: Image, quality: int) -> bytes:
        picture.save(data := BytesIO(), "JPEG", quality=quality)
        return data.getvalue()

    def cropped(picture: Image) -> Image:
        width, height = picture.size
        return picture.crop((width // 10, height // 5, width * 8 // 10, height * 9 // 10))

    yield "Cropped to half", lambda data: saved(cropped(open_picture(data)), 85)
    yield "Shrunk to 160 pixels", lambda data: as_jpeg(data, 160)
    yield "Recompressed at quality 15", lambda data: saved(open_picture(data), 15)


def _report(title: str, traces: Sequence[tuple[str | None, Trace]], cosines: NDArray[Any] | None = None) -> None:
    tally: Counter[str] = Counter()
    for place, (name, trace) in enumerate(traces):
        is_first = bool(name and trace.evidence and _sent_as(name) in trace.evidence[0].images)
        outcome = ("stated rightly" if is_first else "stated wrongly") if trace.found else trace.outcome
        if name and cosines is not None:
            tally["first for the model alone"] += list(SET["photos"])[cosines[place].argmax()] == name
        tally.update([outcome, *["first on Ask"] * is_first])
        if outcome == "stated wrongly" or (name and not is_first):
            print(f"    {trace.question} ({name}): {trace.answer[:100]}")
    print(f"{title}, of {len(traces)}: " + ", ".join(f"{what} {count}" for what, count in sorted(tally.items())))


def _thresholds(kept: Kept, looks: NDArray[np.float32]) -> None:
    """The last column takes each photo away in turn, and asks for it among its neighbours."""
    scale, bias = kept.calibration
    own = np.array([place for place, descriptions in enumerate(SET["photos"].values()) for _ in descriptions])
    odds = scale * kept.descriptions([words for both in SET["photos"].values() for words in both]) @ looks.T + bias
    absent = (scale * kept.descriptions(SET["absent"]) @ looks.T + bias).max(axis=1)
    without = np.where(np.arange(len(looks)) == own[:, None], -np.inf, odds).max(axis=1)
    right = np.where(odds.argmax(axis=1) == own, odds.max(axis=1), -np.inf)
    print(f"Log-odds; right photos that pass, of {len(own)}; absent, of {len(absent)}; taken away, of {len(own)}")
    for least in range(-9, -1):
        print(least, *(int((values >= least).sum()) for values in (right, absent, without)), sep="\t")


if __name__ == "__main__":
    main()
