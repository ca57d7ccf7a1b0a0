"""Imports invented chat, and reports how long each part takes and the most memory used."""

import gc
import json
import resource
import sqlite3
import subprocess
import sys
import time
import uuid
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from datetime import datetime
from functools import partial
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

import click
import numpy as np

from benchmarks.corpus import invent_messages, questions, write_corpus
from memory_core import Memory, ReadOptions
from memory_core.encoders import Encoders, ModelUnavailable
from memory_core.encoders.devices import choose_device, cpu_threads
from memory_core.encoders.text import ENGLISH_MODEL
from memory_core.ingest import jobs, queue
from memory_core.ingest.stages import STAGES
from memory_core.ingest.status import progress_reporter

ADDED = 100
BARE_SAMPLE = 2000
TURNS_A_CHAT = 12
MESSAGES_AN_ANSWER = 10
MESSAGES_A_FILE = 5
BARE_RUNS = 3
SHAPES = ("one big file", "many small files", "one-message chats", "one long chat", "into a non-empty archive")


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """In seconds by the clock, and of CPU."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def peak_megabytes(who: int = resource.RUSAGE_SELF) -> float:
    return resource.getrusage(who).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def timed_import(memory: Memory, scratch: Path, messages: int, *, start: int = 0, quick: bool) -> tuple[float, float]:
    """With its progress worked out, as on the command line."""
    path = scratch / f"messages-{start}-{messages}.jsonl"
    write_corpus(path, messages, start=start)
    before = memory.status().messages
    took = timed(lambda: memory.ingest(path, quick=quick, on_progress=lambda _: None))
    if memory.status().messages != before + messages:
        raise click.ClickException("Not every message was added. Give --keep a folder that holds no archive yet.")
    return took


def store_barely(path: Path) -> None:
    """The least that makes a file searchable: no checks, no search for duplicates, and no other index."""
    with TemporaryDirectory(dir=path.parent) as folder, closing(sqlite3.connect(f"{folder}/bare.db")) as database:
        database.execute("CREATE TABLE message (id, conversation, speaker, time, text)")
        database.execute("CREATE VIRTUAL TABLE words USING fts5(text, content = message, tokenize = porter)")
        with database, path.open(encoding="utf-8") as lines:
            storing = "INSERT INTO message VALUES (:id, :conversation, :speaker, :time, :text)"
            database.executemany(storing, map(json.loads, lines))
            database.execute("INSERT INTO words (words) VALUES ('rebuild')")


def measure_searchable(memory: Memory, scratch: Path, messages: int) -> None:
    tenth, path = max(messages // 10, 1), scratch / "bare.jsonl"
    for size in (ADDED, tenth):  # The first only warms up, or the ratio would flatter.
        with TemporaryDirectory(dir=scratch) as folder, Memory(folder) as smaller:
            small, small_cpu = timed_import(smaller, scratch, size, quick=True)
    wall, cpu = timed_import(memory, scratch, messages, quick=True)
    write_corpus(path, messages)
    bare, bare_cpu = np.median([timed(lambda: store_barely(path)) for _ in range(BARE_RUNS)], axis=0)
    click.echo(f"Searchable by keyword: {messages:,} messages in {wall:.1f} s ({cpu:.1f} s of CPU)")
    click.echo(f"  {wall / bare:.1f} times the {bare:.2f} s of bare SQLite ({cpu / bare_cpu:.1f} times the CPU)")
    click.echo(f"  {wall / small:.1f} times the {small:.1f} s for {tenth:,} ({cpu / small_cpu:.1f} times the CPU)")


class HashedWords:
    """Stands in for the text model, whose time would hide that of everything else."""

    def passages(self, texts: Sequence[str]) -> Any:
        vectors = np.full((len(texts), 384), 1e-3, dtype=np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            vector[[zlib.crc32(word.encode()) % len(vector) for word in text.split()]] = 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    queries = passages


def _left_out() -> NoReturn:
    raise ModelUnavailable("for questions")


def write_shape(folder: Path, shape: str, messages: int, start: int = 0) -> Path:
    folder.mkdir()
    for number, message in enumerate(invent_messages(messages, start=start)):
        name = number // MESSAGES_A_FILE if shape == "many small files" else 0
        chat = {"many small files": f"Case {name}", "one-message chats": f"Note {number}", "one long chat": "Family"}
        with (folder / f"chat-{name:07}.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps(message | {"conversation": chat.get(shape, message["conversation"])}) + "\n")
    return folder


def time_stages(scratch: Path, shape: str, messages: int) -> dict[str, float]:
    """In seconds of CPU."""
    encoders = Encoders(text=lambda _: HashedWords(), reranker=_left_out)
    with TemporaryDirectory(dir=scratch) as name, Memory(Path(name, "archive"), _encoders=encoders) as memory:
        folder, start = Path(name), 0
        if shape == "into a non-empty archive":  # A later export, half of which is known.
            memory.ingest(write_shape(folder / "earlier", shape, messages), quick=True)
            memory.engine.worker.run(list(STAGES))
            start = messages // 2
        jobs.queue_paths(memory.engine.archive, [write_shape(folder / "export", shape, messages, start)], ReadOptions())
        parts = {"reading": STAGES[:0]} | {stage.name: (stage,) for stage in STAGES if stage.name != queue.OCR}
        seconds = {}
        for part, stages in parts.items():
            gc.collect()  # A full collection takes as long as a short stage, and would fall on any.
            seconds[part] = timed(partial(memory.engine.worker.run, stages))[1]
        if (status := memory.status()).pending or status.messages != start + messages:
            raise click.ClickException(f"The import did not finish. {' '.join(status.problems)}")
    return seconds


def measure_growth(scratch: Path, messages: int) -> None:
    tenth = messages // 10
    stages = time_stages(scratch, SHAPES[0], tenth)  # This warms up.
    click.echo(f"Seconds of CPU for {messages:,} messages, and how many times that for {tenth:,}")
    click.echo(" " * 25 + "".join(f"{name:>15}" for name in stages))
    for shape in SHAPES:
        before, large, after = (time_stages(scratch, shape, size) for size in (tenth, messages, tenth))
        cells = (f"{large[name]:.2f} s {2 * large[name] / (before[name] + after[name]):4.1f}x" for name in stages)
        click.echo(f"{shape:25}" + "".join(f"{cell:>15}" for cell in cells))


def measure_remaining(memory: Memory, messages: int) -> None:
    encoder = Encoders().text(ENGLISH_MODEL)
    Encoders().reranker()  # Preparing a model happens once on a computer, and is not measured.
    encoder.passages(["The first run is slower."])
    sample = islice(invent_messages(messages), 0, None, max(messages // BARE_SAMPLE, 1))
    texts = [f"{message['speaker']}: {message['text']}" for message in sample]
    # Half before and half after, in case the machine's pace drifts.
    before = timed(lambda: encoder.passages(texts[::2]))
    wall, cpu = timed(lambda: memory.work.run(progress_reporter(memory.status, lambda _: None)))
    after = timed(lambda: encoder.passages(texts[1::2]))
    if (status := memory.status()).pending:
        raise click.ClickException(f"The import did not finish. {' '.join(status.problems)}")
    bare, bare_cpu = (len(texts) / (one + other) for one, other in zip(before, after, strict=True))
    click.echo(f"Bare encoder on {choose_device()}, {cpu_threads()} threads: {bare:.0f} messages a second")
    click.echo(f"Remaining stages: {messages / wall:.0f} messages a second, {messages / wall / bare:.0%} of that")
    click.echo(f"  {1000 * cpu / messages:.1f} ms of CPU a message, beside the bare encoder's {1000 / bare_cpu:.1f}")


def invent_chats() -> Iterator[dict[str, Any]]:
    """As ChatGPT exports them: short questions and long answers, in a tree of turns."""
    messages = invent_messages(sys.maxsize)
    for number in count():
        ids = [str(uuid.UUID(int=number * TURNS_A_CHAT + turn)) for turn in range(TURNS_A_CHAT)]
        mapping = {}
        for turn, id_ in enumerate(ids):
            parts = list(islice(messages, MESSAGES_AN_ANSWER if turn % 2 else 1))
            message = {
                "id": id_,
                "author": {"role": "assistant" if turn % 2 else "user", "name": None, "metadata": {}},
                "create_time": datetime.fromisoformat(parts[0]["time"] + "Z").timestamp(),
                "content": {"content_type": "text", "parts": ["\n\n".join(part["text"] for part in parts)]},
                "status": "finished_successfully",
                "metadata": {},
                "recipient": "all",
            }
            parent = ids[turn - 1] if turn else None
            mapping[id_] = {"id": id_, "message": message, "parent": parent, "children": ids[turn + 1 : turn + 2]}
        title = "New chat" if number % 3 == 0 else parts[0]["text"][:40]
        yield {"title": title, "conversation_id": ids[0], "current_node": ids[-1], "mapping": mapping}


def measure_chatgpt(archive: Path, scratch: Path, megabytes: int) -> None:
    export, written = scratch / "conversations.json", 0
    with export.open("w", encoding="utf-8") as file:
        for chat in invent_chats():
            written += file.write(("," if written else "[") + json.dumps(chat))
            if written >= megabytes * 10**6:
                break
        file.write("]")
    command = [str(Path(sys.executable).with_name("threadback")), "ingest", "--quick", "--archive", archive, export]
    wall, _ = timed(lambda: subprocess.run(list(map(str, command)), check=True))
    peak = peak_megabytes(resource.RUSAGE_CHILDREN)
    click.echo(f"A ChatGPT export of {megabytes:,} MB: searchable in {wall:.0f} s, in at most {peak:.0f} MB of memory")


@click.command(help=__doc__)
@click.option("--messages", type=click.IntRange(min=10), default=100_000, show_default=True)
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Make the archive here, and keep it.")
@click.option("--quick", is_flag=True, help="Stop once the messages can be found by keyword.")
@click.option("--chatgpt", type=click.IntRange(min=1), metavar="MB", help="Instead, a ChatGPT export of this size.")
@click.option("--growth", type=click.IntRange(min=100), metavar="MESSAGES", help="Instead, each stage and shape.")
def main(messages: int, keep: Path | None, quick: bool, chatgpt: int | None, growth: int | None) -> None:
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        archive = keep or scratch / "archive"
        if chatgpt:
            measure_chatgpt(archive, scratch, chatgpt)
            return
        if growth:
            measure_growth(scratch, growth)
            return
        with Memory(archive) as memory:
            measure_searchable(memory, scratch, messages)
            if not quick:
                measure_remaining(memory, messages)
                wall, cpu = timed_import(memory, scratch, ADDED, start=messages, quick=False)
                click.echo(f"Adding {ADDED} more, every stage: {wall:.1f} s ({cpu:.1f} s of CPU)")
                memory.ask(questions(1)[0])
        click.echo(f"Peak memory: {peak_megabytes():.0f} MB" + ("" if quick else ", with the models and a question"))


if __name__ == "__main__":
    main()
