"""One chat as each kind of app would export it, and what an archive makes of that."""

import csv
import json
from datetime import UTC, datetime, timedelta
from io import StringIO
from typing import NamedTuple

from sqlmodel import select

from memory_core import ReadOptions
from memory_core.ingest import jobs
from memory_core.store.messages import earlier_wordings, in_order
from memory_core.store.models import Conversation, StoredMessage

START = datetime(2026, 3, 14, 9)


class Said(NamedTuple):
    id: int
    time: datetime
    speaker: str
    text: str
    edited: datetime | None = None

    @property
    def epoch(self):
        return int(self.time.replace(tzinfo=UTC).timestamp())

    def reworded(self, text, days=30):
        return self._replace(text=text, edited=self.time + timedelta(days=days))


def talk(size, topic="note", start=START, step=timedelta(hours=5), names=("Ana", "Bo")):
    return [Said(n + 1, start + n * step, names[n % 2], f"The {topic} is number {n}") for n in range(size)]


def table(heading, rows):
    text = StringIO()
    csv.writer(text).writerows([heading.split(","), *rows])
    return text.getvalue()


def whatsapp(chat, name="Bo", form="%d/%m/%Y, %H:%M"):
    lines = (f"{m.time:{form}} - {m.speaker}: {m.text}{' <This message was edited>' * bool(m.edited)}\n" for m in chat)
    return "_chat.txt", "".join(lines)


def telegram(chat, name="Bo"):
    messages = [
        {
            "id": m.id,
            "type": "message",
            "date": m.time.isoformat(),
            "from": m.speaker,
            "from_id": "user1",
            "text": m.text,
        }
        | ({"edited": m.edited.isoformat()} if m.edited else {})
        for m in chat
    ]
    return "result.json", json.dumps(
        {"name": name, "type": "personal_chat", "id": sum(name.encode()), "messages": messages}
    )


def messenger(chat, name="Bo"):
    """An encrypted chat's download, which has no id."""
    same = {"isUnsent": False, "media": [], "reactions": [], "type": "text"}
    messages = [same | {"senderName": m.speaker, "text": m.text, "timestamp": m.epoch * 1000 + m.id} for m in chat]
    return f"{name}_1.json", json.dumps(
        {"participants": ["Ana", name], "threadName": f"{name}_1", "messages": messages}
    )


def slack(chat, name="Bo"):
    """A day's file without its workspace."""
    messages = [
        {"type": "message", "user": "U1", "user_profile": {"real_name": m.speaker}, "text": m.text}
        | {"user": f"U{m.speaker}", "ts": f"{m.epoch}.{m.id:06}"}
        | ({"edited": {"ts": f"{m.edited.timestamp()}"}} if m.edited else {})
        for m in chat
    ]
    return "2026-03-14.json", json.dumps(messages)


def discord(chat, name="Bo"):
    messages = [
        {"id": str(m.id), "type": "Default", "timestamp": f"{m.time.isoformat()}+00:00", "content": m.text}
        | {"timestampEdited": m.edited and f"{m.edited.isoformat()}+00:00", "author": {"name": m.speaker}}
        for m in chat
    ]
    channel = {"id": str(sum(name.encode())), "type": "GuildTextChat", "name": name}
    return "channel.json", json.dumps({"guild": {"id": "1", "name": "Club"}, "channel": channel, "messages": messages})


def log(chat, name="log", form="%Y-%m-%d %H:%M"):
    """A table with no conversation column."""
    return f"{name}.csv", table("time,speaker,text", ((f"{m.time:{form}}", m.speaker, m.text) for m in chat))


def ticket(chat, name="desk", form="%Y-%m-%d %H:%M"):
    rows = ((m.id, 1001, f"{m.time:{form}}", m.speaker, m.text) for m in chat)
    return f"{name}.csv", table("id,conversation,time,speaker,text", rows)


def transcript(chat, name="call"):
    return f"{name}.txt", "".join(f"[{m.speaker}]: {m.text}\n" for m in chat)


def turns(chat, name="turns"):
    messages = [{"role": "user" if m.speaker == "Ana" else "assistant", "content": m.text} for m in chat]
    return f"{name}.jsonl", json.dumps({"messages": messages}) + "\n"


def chatgpt(name, *said):
    """Each turn is its second, its words and any images. Its second makes its id."""
    nodes = [
        {"id": f"{name}{time}", "author": {"role": ("user", "assistant")[n % 2]}, "create_time": 1772359200 + time}
        | {"content": {"content_type": "multimodal_text", "parts": [*map(_pointer, images), text]}}
        for n, (time, text, *images) in enumerate(said)
    ]
    parents = [None, *(node["id"] for node in nodes)]
    mapping = {n["id"]: {"id": n["id"], "message": n, "parent": p} for n, p in zip(nodes, parents, strict=False)}
    chat = {"title": name, "conversation_id": name, "current_node": parents[-1], "mapping": mapping}
    return "conversations.json", json.dumps([chat])


def _pointer(image):
    return {"content_type": "image_asset_pointer", "asset_pointer": f"file-service://{image}"}


TIMED = [whatsapp, telegram, messenger, slack, discord, log, ticket]
UNTIMED = [transcript, turns]


def store(memory, *files, **options):
    """Reads them as one upload, and leaves the stages waiting."""
    archive = memory._archive
    jobs.queue_uploads(archive, _encoded(files), ReadOptions(**options))
    jobs.run_job(archive, jobs.unfinished_jobs(archive)[-1], lambda: None)
    report = memory.imports(1)[0]
    assert [file.error for file in report.files if file.error] == []
    return report


def preview(memory, *files, **options):
    return memory.work.preview_uploads(_encoded(files), ReadOptions(**options))


def _encoded(files):
    return [(name, content.encode() if isinstance(content, str) else content) for name, content in files]


def chats(memory, *columns):
    """Each conversation's texts, or these columns, in order. The conversations are sorted."""
    found = {}
    query = select(Conversation.id, *(getattr(StoredMessage, name) for name in columns or ["text"])).join(StoredMessage)
    with memory._archive.session() as session:
        for id_, *values in session.exec(in_order(query)):
            found.setdefault(id_, []).append(tuple(values) if len(values) > 1 else values[0])
    return sorted(found.values())


def texts_of(*chats):
    return sorted([message.text for message in chat] for chat in chats)


def earlier(memory):
    with memory._archive.session() as session:
        return sorted(earlier_wordings(session, session.exec(select(StoredMessage.id)).all()).values())
