"""Runs 8-bit copies of text models on the CPU, without torch. conversion.py makes each copy, once.

Every text is run by itself, on one thread. Activations are rounded on a scale that a whole batch shares, so in a batch
a text's vector would depend on its neighbours. It also leaves no padding to compute, and no lock for a question to
wait on while an import runs.
"""

import hashlib
import json
import logging
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from memory_core.encoders.devices import choose_device, cpu_threads
from memory_core.encoders.downloads import WEIGHTS, Download
from memory_core.encoders.hub import load_or_fetch, numbers
from memory_core.encoders.torch_model import ADAPTER, Kind, Output, Role, in_torch

RECIPE = 1
"""Part of each copy's name. Raise it when conversion.py changes what it writes."""
GRAPH, TOKENIZER, PROMPTS = "model.onnx", "tokenizer.json", "prompts.json"
REFUSAL = "not-converted.txt"
"""Stands in place of the other files and says why, so that a hopeless conversion is tried only once."""

_log = logging.getLogger(__name__)

# ONNX Runtime reports to Microsoft unless this is set before anything imports it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


class QuantisedModel:
    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # The caller's own: there is no pool of threads to spin between runs.
        options.enable_mem_pattern = False  # It would keep a plan for every length of text.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            folder / GRAPH,
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # Slower than the two steps that it replaces.
        )
        self._name = folder.name
        self._inputs = [one.name for one in self._session.get_inputs()]
        self._tokenizer: Any = Tokenizer.from_file(str(folder / TOKENIZER))
        self._prompts = json.loads((folder / PROMPTS).read_bytes())

    def fits(self, passage: str) -> bool:
        return not self._tokenizer.encode(self._prompts["document"] + passage).overflowing

    def vectors(self, texts: Sequence[str], role: Role) -> NDArray[np.float32]:
        vectors = self._run_each([(self._prompts[role] + text,) for text in texts])
        vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-12)
        return vectors

    def scores(self, question: str, passages: Sequence[str]) -> NDArray[np.float32]:
        return self._run_each([(question, passage) for passage in passages]).ravel()

    def outputs(self, items: Sequence[tuple[str, ...]]) -> list[Output]:
        encodings = [self._tokenizer.encode(*item) for item in items]
        return list(map(Output, encodings, self._run_all(encodings)))

    def _run_each(self, items: Sequence[tuple[str, ...]]) -> NDArray[np.float32]:
        return np.array(self._run_all(self._tokenizer.encode(*item) for item in items), dtype=np.float32)

    def _run_all(self, encodings: Iterable[Any]) -> list[NDArray[np.float32]]:
        # A pool for each call, so that a question never queues behind an import's texts.
        with ThreadPoolExecutor(cpu_threads()) as pool:
            return list(pool.map(self._run, encodings))

    def _run(self, tokens: Any) -> NDArray[np.float32]:
        inputs = {"input_ids": tokens.ids, "token_type_ids": tokens.type_ids}
        (output,) = self._session.run(None, {name: np.array([inputs[name]], dtype=np.int64) for name in self._inputs})
        return numbers(self._name, np.asarray(output[0]))


def cache_folder() -> Path:
    return user_cache_path("threadback", appauthor=False) / "models"


def load_text_model(name: str, kind: Kind, purpose: str) -> Any:
    """Its 8-bit copy on a CPU. On a GPU, or if no copy can be made, the model in torch."""

    def load(download: Download | None = None, *, local_files_only: bool = True) -> Any:
        device = choose_device()
        copy = load_quantised(name, kind, download, local_files_only=local_files_only) if device == "cpu" else None
        return copy or in_torch(name, kind, device=device, local_files_only=local_files_only)

    def fetch(download: Download) -> Any:
        from huggingface_hub import file_exists

        if _has_weights(name):
            with suppress(Exception):  # Another of its files may be missing.
                return load(download)
        elif file_exists(_repository(name), WEIGHTS):  # Offline this fails at once, where a download retries.
            download.file(_repository(name), WEIGHTS)
        return load(download, local_files_only=False)

    return load_or_fetch(name, purpose, load, fetch)


def load_quantised(
    name: str, kind: Kind, download: Download | None, *, local_files_only: bool
) -> QuantisedModel | None:
    """None when the model has to run in torch. Only a download makes a copy that is missing."""
    revision = _revision(name, local_files_only=local_files_only)
    adapter = ADAPTER.read_bytes() if kind == "reader" else b""
    key = hashlib.sha256(f"{name} {kind} {revision} {RECIPE}".encode() + adapter).hexdigest()[:16]
    folder = cache_folder() / f"{Path(name).name}-{key}"
    if not (download or folder.exists()):
        raise FileNotFoundError(folder)
    try:
        if download and not folder.exists():
            job = {"name": name, "kind": kind, "revision": revision, "local_files_only": local_files_only}
            download.convert("memory_core.encoders.conversion", folder, json.dumps(job))
        return None if (folder / REFUSAL).exists() else QuantisedModel(folder)
    except Exception as error:  # ONNX Runtime's and the tokenizer's errors have no narrower base.
        advice = f"Check that there is room for {folder}, or delete it to have it made again."
        _log.warning("The faster copy of %s cannot be used. %s (%s)", name, advice, error)
        return None


def _repository(name: str) -> str:
    """sentence-transformers lets its own models go by their short names."""
    return name if "/" in name else f"sentence-transformers/{name}"


def _has_weights(name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    cached = (try_to_load_from_cache(_repository(name), file) for file in (WEIGHTS, "pytorch_model.bin"))
    return Path(name).is_dir() or any(isinstance(path, str) for path in cached)


def _revision(name: str, *, local_files_only: bool) -> str:
    """Changes whenever the weights may have."""
    if Path(name).is_dir():
        files = [path for path in sorted(Path(name).resolve().rglob("*")) if path.is_file()]
        listing = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        return hashlib.sha256(json.dumps(listing).encode()).hexdigest()
    from huggingface_hub import file_exists, hf_hub_download, try_to_load_from_cache

    repository = _repository(name)
    # One file names the commit. A listing of the repository would too, but not every mirror serves one.
    if local_files_only:
        has_config = isinstance(try_to_load_from_cache(repository, "config.json"), str)
    else:
        has_config = file_exists(repository, "config.json")
    file = "config.json" if has_config else "modules.json"  # A model of static vectors has only the second.
    return Path(hf_hub_download(repository, file, local_files_only=local_files_only)).parent.name
