"""Turns Gemini's activity log, whichever way it was saved, into conversations."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath

from memory_core.language.wording import counted
from memory_core.pictures import SUFFIXES
from memory_core.readers.parsing.assistant_chats import (
    ASSISTANT,
    USER,
    document,
    instant,
    paragraphs,
    with_file_names,
)
from memory_core.readers.records import ImageRef, KnownBy, RawMessage
from memory_core.readers.source import Source, excerpt, holds_picture

PRODUCT = re.compile(r"\b(?:Gemini|Bard)(?![a-z])", re.ASCII)

_PAUSE_MINUTES = 30
_THREAD = re.compile(r"(?:gemini|bard)\.google\.com/(?:u/\d+/)?(?:app|chat|gem/[\w-]+)/([\w-]+)")
_PROMPTED = re.compile(
    r"(?:Prompted|Branched|Live Prompt):?(?:\s|$)"
    r"|[^:：\n]{0,40}?(?i:prompt|送信したメッセージ|提示|запрос|istem\b|프롬프트)[^:：\n]{0,20}[:：]"
)
_NOT_PROMPTED = re.compile(r"(?:Gave|Cleared|Selected|Used)\s")
_CANVAS = re.compile(r"Created Gemini Canvas titled\s(.*)")
_LABEL = re.compile(r"[^:：\n]{1,50}[:：]")


@dataclass
class Activity:
    """One record of the log: usually a prompt and its answer."""

    where: str
    product: str
    title: str
    time: datetime | None = None
    answer: str = ""
    links: list[str] = field(default_factory=list)
    sent: list[str] = field(default_factory=list)
    """The paths of the files that came with the prompt."""
    drawn: list[str] = field(default_factory=list)
    """The paths of the images in the answer."""

    @property
    def answered(self) -> bool:
        return bool(self.answer or self.drawn)

    @property
    def thread(self) -> str | None:
        return next((match[1] for link in self.links if (match := _THREAD.search(link))), None)


class _Files:
    def __init__(self, source: Source) -> None:
        self._source = source
        # A file is not always stored with the extension that the log gives it.
        self._by_stem = {PurePosixPath(file.name).stem: file for file in source.bundle.around(source.file)}

    def attach(self, text: str, paths: Iterable[str], where: str) -> tuple[str, tuple[ImageRef, ...]]:
        source, images, others = self._source, [], []
        for path in dict.fromkeys(paths):
            name = PurePosixPath(path)
            file = source.bundle.find(source.file, path)
            if not file and (alike := self._by_stem.get(name.stem)) and holds_picture(alike):
                file = alike
            if path.lower().endswith(SUFFIXES) or (file and holds_picture(file)):
                images.append(source.image(name.name, file, where))
                continue
            others.append(name.name)
            images += source.attachment(name.name, file, where)
        return with_file_names(text, others), tuple(images)


def activity_messages(source: Source, log: list[Activity]) -> Iterator[RawMessage]:
    ours = [activity for activity in log if PRODUCT.search(activity.product)]
    if others := len(log) - len(ours):
        source.skip("the log", f"{counted(others, 'record')} of other Google products.")
    files = _Files(source)
    titles: dict[str, str] = {}
    for key, activity, prompt in _threaded(source, _prompts(source, _oldest_first(ours))):
        title = titles.setdefault(key, excerpt(prompt or activity.title))
        # What JSON and HTML agree on, so that a log saved both ways is added once.
        identity = (_second(activity), "".join(prompt.split()))
        known_by = KnownBy.ID if activity.thread else KnownBy.OPENING
        sent = [path for path in activity.sent if path not in activity.drawn]
        for speaker, said, paths in ((USER, prompt, sent), (ASSISTANT, activity.answer, activity.drawn)):
            text, images = files.attach(said, paths, activity.where)
            if text or images:
                yield RawMessage(
                    key,
                    title,
                    text,
                    speaker,
                    activity.time,
                    images=images,
                    identity=(speaker, *identity),
                    known_by=known_by,
                )


def _oldest_first(log: list[Activity]) -> list[Activity]:
    """Takeout lists the newest first. A record without a time stays after the one that came before it."""
    times = [instant(activity.time) for activity in log if activity.time]
    placed, latest = [], float("-inf")
    for activity in log if times and times[0] < times[-1] else reversed(log):
        latest = instant(activity.time) if activity.time else latest
        placed.append((latest, activity))
    return [activity for _, activity in sorted(placed, key=lambda pair: pair[0])]


def _prompts(source: Source, log: list[Activity]) -> Iterator[tuple[Activity, str]]:
    """The records that are part of a chat, each with the user's words."""
    prefixes = _translated_prefixes(log)
    for activity in log:
        title, prefix = activity.title, prefixes.get(activity.product)
        if canvas := _CANVAS.match(title):
            if content := paragraphs(title[canvas.end() :], activity.answer):
                activity.answer = document("canvas", canvas[1], content)
                yield activity, ""
                continue
        elif _NOT_PROMPTED.match(title):
            pass
        elif known := _PROMPTED.match(title):
            yield activity, title[known.end() :].strip()
            continue
        elif activity.answered or (prefix and title.startswith(prefix)):
            yield activity, title.removeprefix(prefix or "").strip()
            continue
        source.notice(activity.where, title)


def _translated_prefixes(log: list[Activity]) -> dict[str, str]:
    """What "Prompted" is in other languages, by the product's name in each: it starts the titles that got an answer."""
    titles = defaultdict(set)
    for activity in log:
        if activity.answered and not any(known.match(activity.title) for known in (_PROMPTED, _NOT_PROMPTED, _CANVAS)):
            titles[activity.product].add(activity.title)
    known_products = {activity.product for activity in log if _PROMPTED.match(activity.title)}
    prefixes = {}
    for product, answered in titles.items():
        labels = Counter(label[0] for title in answered if (label := _LABEL.match(title)))
        # Among prompts in a known language, one title with a colon does not show another language.
        if max(labels.values(), default=0) > max(len(answered) / 2, product in known_products):
            prefixes[product] = labels.most_common(1)[0][0]
        elif len(answered) > 2:
            openings = ({title[: space.end()] for space in re.finditer(r"\s", title[:40])} for title in answered)
            prefixes[product] = max(set.intersection(*openings), key=len, default="")
    return prefixes


def _threaded(source: Source, prompts: Iterable[tuple[Activity, str]]) -> Iterator[tuple[str, Activity, str]]:
    """Adds each record's conversation: the thread that it names, or else its run of records without a long pause."""
    run, latest, guessed = "", None, 0
    for activity, prompt in prompts:
        if thread := activity.thread:
            yield f"gemini:{thread}", activity, prompt
            continue
        now = instant(activity.time) if activity.time else latest
        if not run or (now is not None and (latest is None or now - latest > _PAUSE_MINUTES * 60)):
            run = f"gemini:from {_second(activity) or excerpt(prompt)}"
        latest, guessed = now, guessed + 1
        yield run, activity, prompt
    if guessed:
        source.note(
            "the log",
            f"No chat is named for {counted(guessed, 'record')}. "
            f"A pause of over {_PAUSE_MINUTES} minutes is taken to start a new one.",
        )


def _second(activity: Activity) -> str | None:
    return str(int(instant(activity.time))) if activity.time else None
