"""Runs 8-bit copies of text models on the CPU, without torch. conversion.py makes each copy, once.

Every text is run by itself, on one thread. Activations are rounded on a scale that a whole batch shares, so in a batch
a text's vector would depend on its neighbours. It also leaves no padding to compute, and no lock for a question to
wait on while an import runs.
"""

import hashlib
import json
import logging
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from memory_core.encoders.devices import cpu_threads
from memory_core.encoders.torch_model import ADAPTER, Kind, Output, Role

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
        return np.asarray(output[0])


def cache_folder() -> Path:
    return user_cache_path("threadback", appauthor=False) / "models"


def load_quantised(name: str, kind: Kind, *, local_files_only: bool) -> QuantisedModel | None:
    """None when the model has to run in torch."""
    revision = _revision(name, local_files_only=local_files_only)
    adapter = ADAPTER.read_bytes() if kind == "reader" else b""
    key = hashlib.sha256(f"{name} {kind} {revision} {RECIPE}".encode() + adapter).hexdigest()[:16]
    folder = cache_folder() / f"{Path(name).name}-{key}"
    try:
        if not folder.exists():
            job = {"name": name, "kind": kind, "revision": revision, "local_files_only": local_files_only}
            run_converter("memory_core.encoders.conversion", folder, json.dumps(job))
        return None if (folder / REFUSAL).exists() else QuantisedModel(folder)
    except Exception as error:  # ONNX Runtime's and the tokenizer's errors have no narrower base.
        advice = f"Check that there is room for {folder}, or delete it to have it made again."
        _log.warning("The faster copy of %s cannot be used. %s (%s)", name, advice, error)
        return None


def _revision(name: str, *, local_files_only: bool) -> str:
    """Changes whenever the weights may have."""
    if Path(name).is_dir():
        files = [path for path in sorted(Path(name).resolve().rglob("*")) if path.is_file()]
        listing = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        return hashlib.sha256(json.dumps(listing).encode()).hexdigest()
    from huggingface_hub import file_exists, hf_hub_download, try_to_load_from_cache

    # sentence-transformers lets its own models go by their short names.
    repository = name if "/" in name else f"sentence-transformers/{name}"
    # One file names the commit. A listing of the repository would too, but not every mirror serves one.
    if local_files_only:
        has_config = isinstance(try_to_load_from_cache(repository, "config.json"), str)
    else:
        has_config = file_exists(repository, "config.json")  # Offline this fails at once, where a download retries.
    file = "config.json" if has_config else "modules.json"  # A model of static vectors has only the second.
    return Path(hf_hub_download(repository, file, local_files_only=local_files_only)).parent.name


def run_converter(module: str, folder: Path, job: str) -> None:
    """In another process, which takes torch's memory and the exporter's chatter with it when it ends."""
    # It imports from where this process does, and (-P) not from whatever folder the user is in.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    command = [sys.executable, "-P", "-m", module, str(folder), job]
    ended = subprocess.run(command, env=environment, input="", capture_output=True, text=True, errors="replace")
    if not folder.exists():
        last_words = ended.stderr.strip().rpartition("\n")[2]
        raise ChildProcessError(f"status {ended.returncode}: {last_words}")
