"""An export that gives every stage something to do, and the work that child processes do with it."""

from contextlib import closing, contextmanager
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from memory_core import Memory
from memory_core.ingest.stages import VECTOR_STAGE
from memory_core.store.vectors import Origin, embedded
from memory_core.upkeep.backup import back_up
from memory_core.upkeep.reindex import reindex
from memory_core.upkeep.restore import restore
from tests.archives import FLAT, screenshot, write_chat
from tests.upkeep.contents import TWO_MODELS

VECTOR_BATCH = 8
IMAGES = {"gate.png": screenshot("Boarding at gate nine"), "loose.png": screenshot("Total €12.40", colour="gold")}
TURNS = [
    *FLAT,
    ("2025-06-02T10:00", "Noor", "Shop: Oarhouse\nOrder: OH-7\nTotal: €18.00"),
    ("2025-06-02T10:01", "Noor", "Here it is.", "gate.png"),
]


def write_export(folder):
    export = folder / "export"
    export.mkdir()
    for name, data in IMAGES.items():
        (export / name).write_bytes(data)
    write_chat(export / "chat.jsonl", TURNS)
    return export


@contextmanager
def opened(folder, encoders=TWO_MODELS):
    """Batches are small, so that the export fills several."""
    with (
        patch("memory_core.ingest.storing.BATCH", 5),
        patch.dict(vars(VECTOR_STAGE), batch=VECTOR_BATCH),
        Memory(folder, _encoders=encoders) as memory,
    ):
        yield memory


def ingest(folder, export):
    with opened(folder) as memory:
        memory.ingest(export)
        return memory.status().problems + memory.status().notices


def work(folder):
    """Returns the texts that this worker encoded."""
    encoded = []

    class Noting:
        def __init__(self, name):
            self._encoder = TWO_MODELS.text(name)

        def passages(self, texts):
            encoded.extend(texts)
            return self._encoder.passages(texts)

    with opened(folder, replace(TWO_MODELS, text=Noting)) as memory:
        assert memory.work.run() == []
    return encoded


def rebuild(folder, model):
    with opened(folder) as memory:
        reindex(memory._archive, TWO_MODELS, model)
        return memory.work.run()


def restore_unless_there(file, folder):
    return folder.exists() or restore(file, folder)


def back_up_unless_there(folder, file):
    with opened(folder) as memory:
        return file.exists() or back_up(memory._archive, file)


def placement(folder):
    with opened(folder) as memory:
        return memory._archive.placement, memory.status().messages


def in_shards(work, *arguments):
    """As in a large archive. For a child, since it is not undone."""
    embedded.MOST_FLAT = 0
    return work(*arguments)


def put_vectors(folder, ids):
    with closing(embedded.EmbeddedCollection(folder)) as collection:
        collection.upsert(ids, np.ones((len(ids), 384), np.float32), [Origin("Ana", 1, 1, None)] * len(ids))
        return collection.ids()
