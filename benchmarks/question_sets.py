"""Reads public question sets into chats with labelled evidence. The labels never reach the archive."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

LOCOMO_KINDS = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop", 5: "unanswerable"}


@dataclass(frozen=True)
class Question:
    text: str
    kind: str
    evidence: frozenset[str]


@dataclass
class Case:
    dataset: str
    rows: list[dict[str, str]] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    """For each row, what the questions call it. A Mem-Gallery label covers a turn and its reply."""
    questions: list[Question] = field(default_factory=list)

    def say(self, label: str, speaker: str, time: datetime, text: str, captions: list[str]) -> None:
        text += "".join(f" [photo: {caption}]" for caption in captions if caption)
        if text.strip():
            row = {"id": str(len(self.rows)), "conversation": "chat", "speaker": speaker, "time": time.isoformat()}
            self.rows.append(row | {"text": text})
            self.labels.append(label)

    def ask(self, text: str, kind: str, evidence: list[str]) -> None:
        known = frozenset(evidence).intersection(self.labels)
        if known or kind == "unanswerable":
            self.questions.append(Question(text, kind, known))


def read_cases(path: Path) -> Iterator[Case]:
    data = json.loads(path.read_bytes())
    if isinstance(data, dict):
        yield _mem_gallery(data)
    else:
        yield from (_locomo(sample) if "qa" in sample else _longmemeval(sample) for sample in data)


def _locomo(sample: dict[str, Any]) -> Case:
    case, chat = Case("LoCoMo"), sample["conversation"]
    for session, turns in chat.items():
        if isinstance(turns, list):
            time = datetime.strptime(chat[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
            for turn in turns:
                case.say(turn["dia_id"], turn["speaker"], time, turn["text"], [turn.get("blip_caption", "")])
    for item in sample["qa"]:
        # A few labels are misspelt, as "D:11:26" or "D30:05".
        pairs = re.findall(r"(\d+):(\d+)", " ".join(item["evidence"]))
        case.ask(item["question"], LOCOMO_KINDS[item["category"]], [f"D{int(s)}:{int(t)}" for s, t in pairs])
    return case


def _mem_gallery(dialogue: dict[str, Any]) -> Case:
    case = Case("Mem-Gallery")
    for session in dialogue["multi_session_dialogues"]:
        time = datetime.fromisoformat(session["date"])
        for turn in session["dialogues"]:
            case.say(turn["round"], "user", time, turn.get("user", ""), turn.get("image_caption", []))
            case.say(turn["round"], "assistant", time, turn.get("assistant", ""), [])
    for item in dialogue["human-annotated QAs"]:
        if not item.get("question_image"):
            case.ask(item["question"], item["point"], item.get("clue", []))
    return case


def _longmemeval(sample: dict[str, Any]) -> Case:
    case, evidence = Case("LongMemEval"), []
    for day, session in zip(sample["haystack_dates"], sample["haystack_sessions"], strict=True):
        time = datetime.strptime(day, "%Y/%m/%d (%a) %H:%M")
        for turn in session:
            label = str(len(case.rows))
            case.say(label, turn["role"], time, turn["content"], [])
            evidence += [label] if turn.get("has_answer") else []
    unanswerable = sample["question_id"].endswith("_abs")
    case.ask(sample["question"], "unanswerable" if unanswerable else sample["question_type"], evidence)
    return case
