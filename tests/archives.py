"""Small archives, and stand-ins for the local models that are quick and need no download."""

import hashlib
import json
import re
import time
import zlib
from io import BytesIO
from itertools import groupby, pairwise

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from memory_core.encoders import Encoders, ModelUnavailable, TextPiece
from memory_core.encoders.reader import Marked
from memory_core.labels import scans
from memory_core.language.sentences import sentence_spans
from memory_core.language.terms import index_terms, query_terms
from memory_core.store.label_models import GROUPED
from memory_core.timeline.building import update_timeline

FLAT = [
    ("2025-01-06T09:00", "Ines Rocha", "I live in Porto, above a bakery."),
    ("2025-01-06T09:05", "Marek", "What did you name the kitten?"),
    ("2025-01-06T09:06", "Ines Rocha", "Pepper, obviously."),
    ("2025-02-11T18:00", "Marek", "Yusuf repaired the boiler yesterday. It costs £180."),
    ("2025-02-11T18:02", "Ines Rocha", "Thanks Marek! The wifi password is walnut-77."),
    ("2025-03-20T12:00", "Noor", "I adopted a greyhound last Saturday."),
    ("2025-03-20T12:01", "Marek", "My parcel ZX-4417 is late again."),
    ("2025-04-02T08:00", "Noor", "Yusuf retired to Tavira with his sister."),
    ("2025-05-09T20:00", "Ines Rocha", "I moved to Lisbon last week."),
    ("2025-05-09T20:01", "Marek", "The wifi password is now cedar-902."),
    ("2025-06-01T10:00", "Noor", "ZX-4471 and ZX-4418 arrived together."),
]
_printed = {}


class WordCounts:
    """Vectors that are alike when their texts share words."""

    def passages(self, texts):
        vectors = np.full((len(texts), 512), 1e-3, dtype=np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for term in query_terms(text):
                vector[zlib.crc32(term.encode()) % len(vector)] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    queries = passages


class Colours:
    """Vectors that are alike when their images have the same colour, or their descriptions name it."""

    calibration = (50.0, -50.0)

    def images(self, pictures):
        return self._vectors([picture.resize((1, 1)).getpixel((0, 0)) for picture in pictures])

    def descriptions(self, texts):
        names = (next((word for word in text.split() if word in ImageColor.colormap), "grey") for text in texts)
        return self._vectors([ImageColor.getrgb(name) for name in names])

    @staticmethod
    def _vectors(colours):
        vectors = np.array([[*(level - 128 for level in colour), 64] for colour in colours], dtype=np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def rerank(question, passages):
    asked = set(query_terms(question))
    return [-11 + 24 * len(asked.intersection(index_terms(passage))) / max(len(asked), 1) for passage in passages]


def read(question, excerpts):
    """Marks what a part's best sentence says beyond the question, the more surely the more of its words that has."""
    asked = set(query_terms(question))

    def mark(text, label, end, lead_in):
        start = text.index(": ", label) + 2

        def share(span):
            return len(asked.intersection(index_terms(text[start + span[0] : start + span[1]]))) / max(len(asked), 1)

        best = max(sentence_spans(text[start:end]), key=share, default=None)
        if best is None:
            return None
        words = list(re.compile(r"[\w£$]+(?:[-.,:']\w+)*").finditer(text, start + best[0], start + best[1]))
        new = [list(run) for is_new, run in groupby(words, lambda word: is_telling(word[0])) if is_new]
        if not new and "when" in question.lower():
            return Marked(start + best[0], start + best[1], -10 + 20 * share(best))
        if not new or text[start + best[1] - 1] == "?":
            return Marked(start + best[0], start + best[1], -8)
        run = max(
            new, key=lambda run: (any(c.isdigit() for w in run for c in w[0]), run[0][0].istitle(), run[0].start())
        )
        return Marked(run[0].start(), run[-1].end(), -10 + 20 * max(share(best), lead_in))

    def is_telling(word):
        return bool(set(query_terms(f"{word} x")) - asked - {"x", "now"})

    def lead_in(text, part):
        """A reply has the words of the question before it."""
        before = text[part[0] : part[1] + 1].rstrip() if part else ""
        return len(asked.intersection(index_terms(before))) / max(len(asked), 1) if before.endswith("?") else 0

    return [
        [mark(text, *part, lead_in(text, before)) for before, part in pairwise([None, *parts])]
        for text, parts in excerpts
    ]


def read_printed(picture):
    lines = _printed.get(hashlib.sha256(picture.tobytes()).digest(), ())
    return [TextPiece(line, (20, 60 * row, 400, 60 * row + 40), 0.99) for row, line in enumerate(lines)]


def unavailable(name):
    raise ModelUnavailable(name)


ENCODERS = Encoders(
    text=lambda name: WordCounts(),
    reranker=lambda: rerank,
    reader=lambda: read,
    ocr=read_printed,
    image=lambda name: Colours(),
)


def screenshot(*lines, format="PNG", colour="white"):
    """An image that really shows these lines. The stand-in OCR knows them when the format is lossless."""
    picture = Image.new("RGB", (640, 40 + 60 * len(lines)), colour)
    for row, line in enumerate(lines):
        ImageDraw.Draw(picture).text((20, 20 + 60 * row), line, "black", ImageFont.load_default(32))
    _printed[hashlib.sha256(picture.tobytes()).digest()] = lines
    data = BytesIO()
    picture.save(data, format)
    return data.getvalue()


def chat_bytes(turns, conversation="Chat"):
    """Each turn is (time, speaker, text), with an image's name as a fourth item if it has one."""
    rows = (dict(zip(("time", "speaker", "text", "image"), turn, strict=False)) for turn in turns)
    return "".join(json.dumps(row | {"conversation": conversation}) + "\n" for row in rows).encode()


def write_chat(path, turns, conversation="Chat"):
    path.write_bytes(chat_bytes(turns, conversation))
    return path


def texts(trace):
    return [item.text for item in trace.evidence]


def id_of(memory, words):
    return next(item.id for item in memory.ask(words).evidence if words in item.text)


def give_themes(memory, per, themes):
    """Saves a theme for each of those messages or conversations, by id, as if they had been found."""
    with memory._archive.session() as session, session.begin():
        scan_id = scans.save(session, scans.Scan(name="theme", question="What is it about?", per=per, kind="themes"))
        scans.put_labels(session, scan_id, [scans.Labelled(id_, id_, one, 1, GROUPED) for id_, one in themes.items()])


def build_timeline(memory, message_ids=None, encoders=ENCODERS):
    """Runs the timeline stage by itself, over every message unless told which."""
    ids = list(message_ids or range(1, memory.status().messages + 1))
    with memory._archive.session() as session, session.begin():
        update_timeline(memory._archive, encoders, session, ids)


def wait_until_idle(memory):
    deadline = time.monotonic() + 120
    while memory.status().working:
        assert time.monotonic() < deadline, "The worker never finished"
        time.sleep(0.02)
    return memory.status()
