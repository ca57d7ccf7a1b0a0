"""Reads LoCoMo, LongMemEval, Mem-Gallery and MemEye files into chats, with their labels kept apart."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import zip_longest
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple

from memory_core.errors import ThreadbackError
from memory_core.evaluation.plan import Item
from memory_core.pictures import SUFFIXES
from memory_core.readers.json_stream import JsonStream
from memory_core.readers.records import UnreadableFile
from memory_core.text import clean, guess_encoding

UNANSWERABLE = "unanswerable"
LOCOMO_KINDS = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop", 5: UNANSWERABLE}
_ENCODING_SAMPLE_BYTES = 2**20


class Photo(NamedTuple):
    name: str
    path: Path | None
    """None when it does not lie beside the file."""


@dataclass
class Case:
    """One history and the questions about it. Only `rows` and `photos` reach an archive."""

    dataset: str
    rows: list[dict[str, str]] = field(default_factory=list)
    photos: dict[int, list[Photo]] = field(default_factory=dict)
    """By row."""
    labels: list[str] = field(default_factory=list)
    """For each row, what the questions call it. A Mem-Gallery label covers a turn and its reply."""
    questions: list[Item] = field(default_factory=list)

    def say(self, label: str, speaker: str, time: datetime, text: str, photos: Sequence[Photo] = ()) -> None:
        if not text.strip() and not any(photo.path for photo in photos):
            return
        if photos:
            self.photos[len(self.rows)] = list(photos)
        row = {"id": str(len(self.rows)), "conversation": "chat", "speaker": speaker, "time": time.isoformat()}
        self.rows.append(row | {"text": text})
        self.labels.append(label)

    def ask(self, text: str, answer: object, kind: str, evidence: Sequence[str], **more: Any) -> None:
        known = frozenset(evidence).intersection(self.labels)
        expected = None if answer is None else clean(str(answer))
        more |= {"dataset": self.dataset, "kind": kind, "unanswerable": kind == UNANSWERABLE}
        self.questions.append(Item(text=clean(text), expected=expected, evidence=known, **more))


def read_cases(path: Path, *, images: bool = False) -> Iterator[Case]:
    """Holds one history in memory at a time. A caption stands in for each image, unless `images` and it is found."""
    number = 0
    try:
        with path.open("rb") as file:
            encoding = guess_encoding(file.read(_ENCODING_SAMPLE_BYTES))
        with path.open(encoding=encoding, errors="replace") as text:
            for sample in JsonStream(text).items():
                number += 1
                yield _case(sample, path.resolve().parent if images else None)
    except OSError as error:
        raise ThreadbackError(f"{path} cannot be read ({error.strerror}). Check the path.") from error
    except UnreadableFile as error:
        raise ThreadbackError(f"{path.name} is not a benchmark's JSON file. {error}") from error
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise ThreadbackError(
            f"Record {number} of {path.name} cannot be read: {problem}. "
            "Give a LoCoMo, LongMemEval, Mem-Gallery or MemEye file as it was published."
        ) from error


def _case(sample: Any, folder: Path | None) -> Case:
    fields = sample if isinstance(sample, dict) else {}
    if "multi_session_dialogues" in fields:
        return _gallery(sample, folder)
    if "haystack_sessions" in fields:
        return _longmemeval(sample)
    if "qa" in fields:
        return _locomo(sample)
    raise ValueError("it has no benchmark's layout")


def _locomo(sample: dict[str, Any]) -> Case:
    case, chat = Case("LoCoMo"), sample["conversation"]
    sessions = sorted(filter(re.compile(r"session_\d+").fullmatch, chat), key=lambda name: int(name.split("_")[1]))
    for session in sessions:
        time = datetime.strptime(chat[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
        for turn in chat[session]:
            case.say(turn["dia_id"], turn["speaker"], time, _captioned(turn["text"], [turn.get("blip_caption")]))
    for item in sample["qa"]:
        # A few labels are misspelt, as "D:11:26" or "D30:05".
        pairs = re.findall(r"(\d+):(\d+)", " ".join(item.get("evidence", [])))
        evidence = [f"D{int(session)}:{int(turn)}" for session, turn in pairs]
        case.ask(item["question"], item.get("answer"), LOCOMO_KINDS[item["category"]], evidence)
    return case


def _longmemeval(sample: dict[str, Any]) -> Case:
    case, evidence = Case("LongMemEval"), []
    sessions = zip(map(_moment, sample["haystack_dates"]), sample["haystack_sessions"], strict=True)
    for number, (time, session) in enumerate(sorted(sessions, key=lambda pair: pair[0])):
        for place, turn in enumerate(session):
            case.say(f"{number}:{place}", turn["role"], time, turn["content"])
            evidence += [f"{number}:{place}"] if turn.get("has_answer") else []
    kind = UNANSWERABLE if sample["question_id"].endswith("_abs") else sample["question_type"]
    case.ask(sample["question"], sample["answer"], kind, evidence, as_of=_moment(sample["question_date"]).date())
    return case


def _moment(text: str) -> datetime:
    return datetime.strptime(text, "%Y/%m/%d (%a) %H:%M")


def _gallery(dialogue: dict[str, Any], folder: Path | None) -> Case:
    questions = dialogue["human-annotated QAs"]
    case = Case("MemEye" if any(isinstance(item["point"], list) for item in questions) else "Mem-Gallery")
    for session in dialogue["multi_session_dialogues"]:
        time = datetime.fromisoformat(session["date"])
        for turn in session["dialogues"]:
            photos, captions = _photos(turn, folder, len(case.rows))
            case.say(turn["round"], "user", time, _captioned(turn.get("user") or "", captions), photos)
            case.say(turn["round"], "assistant", time, turn.get("assistant") or "")
    for item in questions:
        kind = " ".join(_listed(item["point"]))
        kind = UNANSWERABLE if kind == "AR" else kind  # Mem-Gallery's "answer refusal".
        references = _listed(item.get("question_image") or item.get("question_images"))
        image = _found(references[0], folder) if references else None
        text = item["question"] if image else _captioned(item["question"], _listed(item.get("image_caption")))
        more = {"image": image and str(image), "captioned": bool(references) and not image}
        for rotation, (options, answer) in enumerate(_rotations(item)):
            asked = {"letters": "".join(options), "rotation": rotation}
            case.ask(_with_options(text, options), answer, kind, _listed(item.get("clue")), **more, **asked)
    return case


def _photos(turn: dict[str, Any], folder: Path | None, row: int) -> tuple[list[Photo], list[str]]:
    """A round's images, and the captions of those that are missing."""
    photos, captions = [], []
    columns = (_listed(turn.get(name)) for name in ("input_image", "image_id", "image_caption"))
    for number, (reference, image_id, caption) in enumerate(zip_longest(*columns, fillvalue="")):
        path = _found(reference, folder)
        # Answers name an image by its id. Its file's name might give away what it shows.
        name = re.sub(r"\W", "_", image_id) or f"image_{row}_{number}"
        photos.append(Photo(name + (path.suffix if path else ""), path))
        captions += [] if path else [caption]
    return photos, captions


def _found(reference: str, folder: Path | None) -> Path | None:
    """Both sets keep `image/` beside the folder of their dialogues. Nothing outside that is read."""
    if folder is None or not reference.lower().endswith(SUFFIXES):
        return None
    places = ((base / reference).resolve() for base in (folder, folder.parent, folder.parent / "image"))
    return next((path for path in places if path.is_relative_to(folder.parent) and path.is_file()), None)


def _rotations(item: dict[str, Any]) -> list[tuple[dict[str, str], object]]:
    """Options by letter, with the answer. MemEye repeats them, with the right one under each letter in turn."""
    options = item.get("options") or {}
    if isinstance(options, list) and isinstance(options[0], str):
        options = dict(zip(ascii_uppercase, options, strict=False))
    orders = options if isinstance(options, list) else [options]
    return [
        ({k: v for k, v in order.items() if k != "answer"}, order.get("answer", item.get("answer"))) for order in orders
    ]


def _with_options(question: str, options: dict[str, str]) -> str:
    if not options:
        return question
    lines = (f"{letter}. {option}" for letter, option in options.items())
    return "\n".join([question, *lines, "Begin with the letter of one option."])


def _captioned(text: str, captions: Sequence[str | None]) -> str:
    return text + "".join(f" [photo: {caption}]" for caption in captions if caption)


def _listed(value: object) -> list[str]:
    if isinstance(value, list):
        return [part for inner in value for part in _listed(inner)]
    return [] if value is None else [str(value)]
