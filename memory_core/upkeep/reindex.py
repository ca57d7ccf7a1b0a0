"""Mends the indexes, or changes the text model. Vectors are only queued here: a worker makes them."""

from memory_core.encoders import Encoders
from memory_core.ingest.text_model import change_text_model, suited_model, try_model
from memory_core.store.archive import IMAGES, PASSAGES, Archive
from memory_core.store.vectors import IndexUnavailable, NoRoom
from memory_core.upkeep import keyword_index, vector_index
from memory_core.upkeep.copying import Progress

AUTOMATIC = "auto"
"""In place of a model's name: whichever suits the archive, now and later."""


def reindex(
    archive: Archive, encoders: Encoders, text_model: str | None = None, progress: Progress = lambda text: None
) -> None:
    archive.claim()
    model = suited_model(archive) if text_model == AUTOMATIC else text_model
    if model:
        progress(f"Loading {model}")
        try_model(encoders, model)
    with archive.turn(while_waiting=lambda: progress("Waiting for another worker")):
        keyword_index.mend(archive, progress)
        _mend_vectors(archive, IMAGES, progress)
        if model:
            change_text_model(archive, model, named=text_model != AUTOMATIC)
        else:
            _mend_vectors(archive, PASSAGES, progress)


def _mend_vectors(archive: Archive, name: str, progress: Progress) -> None:
    try:
        faults = vector_index.find_faults(archive, name, progress)
    except IndexUnavailable as error:
        if archive.placement.qdrant or isinstance(error, NoRoom):  # A silent server or a full disk has lost nothing.
            raise
        _start_over(archive, name)
        return
    archive.collection(name).delete(faults.stray)
    vector_index.queue_again(archive, name, faults.missing)


def _start_over(archive: Archive, name: str) -> None:
    """Queued first, so that no kill leaves vectors gone that the database takes for done."""
    vector_index.queue_again(archive, name, vector_index.done_ids(archive, name))
    archive.collection(name).clear()
