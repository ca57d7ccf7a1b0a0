"""Gets the models that a question needs ready before it is asked."""

from collections.abc import Callable

from memory_core.encoders import Encoders, ModelComing, ModelUnavailable, not_waiting
from memory_core.encoders.downloads import Download, under_way
from memory_core.retrieval.other_scripts import fetch_model_if_needed
from memory_core.store.archive import TEXT_MODEL, Archive


def load_question_models(archive: Archive, encoders: Encoders) -> list[Download]:
    """Loads those that are on disk. The others begin to be fetched, side by side, and are returned."""

    def for_search() -> None:
        if model := archive.setting(TEXT_MODEL):
            encoders.text(model)

    def for_other_scripts() -> None:
        with archive.session() as session:
            fetch_model_if_needed(archive, encoders, session)

    return begin(for_search, encoders.reranker, encoders.reader, for_other_scripts)


def warm_up(archive: Archive, encoders: Encoders) -> None:
    """The second reader is fetched only after the others, whose download it would slow."""
    load_question_models(archive, encoders)
    if not under_way():
        begin(encoders.fetch_second_reader, encoders.second_reader)


def begin(*loaders: Callable[[], object]) -> list[Download]:
    downloads = []
    for load in loaders:
        try:
            with not_waiting():
                load()
        except ModelComing as coming:
            downloads.append(coming.download)
        except ModelUnavailable:
            pass  # A question that misses it says so.
    return downloads
