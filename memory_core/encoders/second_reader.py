"""The second reader writes the answer that it finds in several passages together, through CTranslate2.

It is six times the size of the first, and takes a description for the thing named ("the dog" for "Rex"), which the
first does not. Run as a module, it makes the 8-bit copy, which is all that is kept.
"""

import math
import os
import shutil
import sys
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from filelock import FileLock

from memory_core.encoders.devices import cpu_threads
from memory_core.encoders.downloads import WEIGHTS, Download, report_done
from memory_core.encoders.hub import ModelTurnedOff, ModelUnavailable, load_or_fetch, load_pretrained
from memory_core.encoders.quantised import cache_folder
from memory_core.errors import ThreadbackError

SECOND_READER_MODEL = "google/flan-t5-large"
VARIABLE = "THREADBACK_SECOND_READER"
REPLIES, LONGEST_REPLY_TOKENS, MOST_TOKENS = 4, 20, 900

# The model was taught to read in these words.
_TASK = 'Read this and answer the question. If the question is unanswerable, say "unanswerable".'
_NO_ANSWER = "unanswerable"
_TOKENIZER = "tokenizer.json"


class NotFetched(ModelUnavailable):
    def __init__(self) -> None:
        needs = "needs huggingface.co and 4 GB of free space"
        ThreadbackError.__init__(
            self, f"The second reader is not here yet: it comes at the end of an import, and {needs}."
        )


class Reply(NamedTuple):
    words: str
    """Empty for "no answer"."""
    chance: float


class SecondReader(Protocol):
    def __call__(self, question: str, passage: str) -> list[Reply]:
        """The likeliest replies, best first."""


def load_second_reader() -> SecondReader:
    """Never downloads it, which no question should wait for."""
    if not _folder().exists():
        raise NotFetched
    advice = f"Delete {_folder()}, and the next import fetches it again."
    reader: SecondReader = load_pretrained(str(_folder()), lambda: _Flan(_folder()), advice)
    return reader


def fetch_second_reader() -> None:
    folder = _folder()
    load_or_fetch(SECOND_READER_MODEL, "second reader", folder.stat, partial(_fetch, folder))


def _fetch(folder: Path, download: Download) -> None:
    """Of two processes, the second waits and finds the work done."""
    from huggingface_hub import file_exists, snapshot_download

    original = folder.with_name(f"{folder.name}.download")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if not (folder.exists() or (original / WEIGHTS).exists()):
            if not file_exists(SECOND_READER_MODEL, WEIGHTS):
                raise FileNotFoundError(WEIGHTS)
            shutil.rmtree(original, ignore_errors=True)  # What a killed download left cannot be resumed.
            snapshot_download(SECOND_READER_MODEL, local_dir=original, allow_patterns=["*.json", "*.model"])
            download.file(SECOND_READER_MODEL, WEIGHTS, local_dir=original)
        if not folder.exists():
            download.convert(__name__, folder, str(original))
        shutil.rmtree(original, ignore_errors=True)


def _folder() -> Path:
    if os.environ.get(VARIABLE, "").strip().casefold() == "off":
        raise ModelTurnedOff(VARIABLE)
    return cache_folder() / f"{Path(SECOND_READER_MODEL).name}-int8"


class _Flan:
    def __init__(self, folder: Path) -> None:
        from ctranslate2 import Translator
        from tokenizers import Tokenizer

        self._model = Translator(str(folder), intra_threads=cpu_threads())
        self._tokenizer: Any = Tokenizer.from_file(str(folder / _TOKENIZER))
        self._tokenizer.no_truncation()

    def __call__(self, question: str, passage: str) -> list[Reply]:
        read = self._tokenizer.encode(f"{_TASK} {passage}", add_special_tokens=False).tokens[:MOST_TOKENS]
        (found,) = self._model.translate_batch(
            [[*read, *self._tokenizer.encode(question).tokens]],
            beam_size=REPLIES,
            num_hypotheses=REPLIES,
            max_decoding_length=LONGEST_REPLY_TOKENS,
            length_penalty=0,  # So that a score is the log of a chance.
            return_scores=True,
        )
        texts = (self._tokenizer.decode(list(map(self._tokenizer.token_to_id, one))) for one in found.hypotheses)
        return [
            Reply("" if text.lower() == _NO_ANSWER else text, math.exp(score))
            for text, score in zip(texts, found.scores, strict=True)
        ]


def _convert(folder: Path, original: str) -> None:
    """The folder appears whole or not at all."""
    from ctranslate2.converters import TransformersConverter

    report_done(0.2)
    draft = folder.with_name(f"{folder.name}.draft")
    converter = TransformersConverter(original, copy_files=[_TOKENIZER], low_cpu_mem_usage=True)
    converter.convert(str(draft), quantization="int8", force=True)
    draft.rename(folder)


if __name__ == "__main__":
    _convert(Path(sys.argv[1]), sys.argv[2])
