"""Makes the 8-bit ONNX copy of a text model. Run by quantised.py as a process of its own."""

import json
import os
import shutil
import sys
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from filelock import FileLock

from memory_core.encoders.downloads import report_done
from memory_core.encoders.quantised import GRAPH, PROMPTS, REFUSAL, TOKENIZER, QuantisedModel
from memory_core.encoders.torch_model import Kind, Role, TorchModel, TorchReader, in_torch

LEAST_COSINE = 0.99
MOST_LOG_ODDS_APART = 0.5
LEAST_CORRELATION = 0.97

_PLAIN_MODULES = {"Transformer", "Pooling", "Normalize"}
_ROLES: tuple[Role, ...] = ("query", "document")
_QUESTION = "When is the plumber coming?"
_SAMPLES = [
    "Noor: The plumber is coming on Thursday at 9, so somebody has to be at home.",
    "When did we last pay the electricity bill?",
    "ok thanks!! 😀",
    "Refund of $42.10 sent for order #8841, see https://example.com/orders",
    "明天下午三点在车站见。 Ich habe den Schlüssel vergessen.",
]
_PROBES = [
    "He said he can fix the tap tomorrow morning.",
    "¿Dónde dejaste las llaves del coche?",
    "We walked along the river until the rain began, and took the late train back. " * 40,
]


def convert(folder: Path, name: str, kind: Kind, **hub_options: Any) -> None:
    """The folder appears whole or not at all. Of two processes, the second waits and finds the work done."""
    draft = folder.with_name(f"{folder.name}.draft")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if folder.exists():
            return
        model = in_torch(name, kind, device="cpu", **hub_options)
        report_done(0.3)
        _empty(draft)
        try:
            _write_copy_or_refusal(model, kind, draft)
            for path in draft.iterdir():
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()


def _write_copy_or_refusal(model: TorchModel | TorchReader, kind: Kind, folder: Path) -> None:
    try:
        if isinstance(model, TorchReader):
            _write_reader(model, folder)
        else:
            _write_copy(model, kind, folder)
    except (OSError, MemoryError):
        raise  # No fault of the model's, so worth another try.
    except Exception:
        _empty(folder)
        (folder / REFUSAL).write_text(traceback.format_exc(), "utf-8")


def _write_copy(model: TorchModel, kind: Kind, folder: Path) -> None:
    network = model.network.float().eval()
    if not all(type(part).__name__ in _PLAIN_MODULES and getattr(part, "include_prompt", True) for part in network):
        raise ValueError(f"Only a transformer with plain pooling is converted, not {network}")
    expected = _probe(model, kind)

    prompts = {role: network.prompts.get(role) or "" for role in _ROLES}
    (folder / PROMPTS).write_text(json.dumps(prompts), "utf-8")
    texts = [[prompts["document"] + text] if kind == "encoder" else [(_QUESTION, text)] for text in _SAMPLES]
    samples = [network.preprocess(text) for text in texts]
    tokenizer = network.tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(network.max_seq_length, direction=network.tokenizer.truncation_side)
    (folder / TOKENIZER).write_text(tokenizer.to_str(), "utf-8")

    _write_graph(network, samples, "sentence_embedding" if kind == "encoder" else "scores", folder)
    _check(expected, _probe(QuantisedModel(folder), kind), kind)


def _write_reader(model: TorchReader, folder: Path) -> None:
    import torch

    def probe(reader: TorchReader | QuantisedModel) -> Any:
        return np.concatenate([one.logits.ravel() for one in reader.outputs([(_QUESTION, text) for text in _PROBES])])

    expected = probe(model)
    (folder / PROMPTS).write_text("{}", "utf-8")
    (folder / TOKENIZER).write_text(model.tokenizer.to_str(), "utf-8")
    samples = [{"input_ids": torch.tensor([model.tokenizer.encode(_QUESTION, text).ids])} for text in _SAMPLES]
    _write_graph(model.network.float(), samples, "logits", folder)
    _check(expected, probe(QuantisedModel(folder)), "reader")


def _write_graph(network: Any, samples: list[Any], output: str, folder: Path) -> None:
    from memory_core.encoders.tracing import balance_activations, export

    balance_activations(network, samples)
    with TemporaryDirectory(dir=folder) as scratch:
        export(network, samples[0], output, Path(scratch, GRAPH))
        report_done(0.7)
        _quantise(Path(scratch, GRAPH), folder / GRAPH)
    report_done(0.9)


def _quantise(source: Path, target: Path) -> None:
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    # The quantiser transposes some weights, and then trips over the shapes that the exporter noted for them.
    graph = onnx.load(source, load_external_data=False)
    del graph.graph.value_info[:]
    onnx.save(graph, source)
    quantize_dynamic(
        source,
        target,
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        reduce_range=True,  # x86 without VNNI adds products in 16 bits, which weights of a full 8 overflow.
        use_external_data_format=True,  # Mapped from disk, so the vectors of unused words take no memory.
    )


def _probe(model: TorchModel | QuantisedModel, kind: Kind) -> Any:
    if kind == "reranker":
        return model.scores(_QUESTION, _PROBES)
    return np.concatenate([model.vectors(_PROBES, role) for role in _ROLES])


def _check(expected: Any, found: Any, kind: Kind) -> None:
    if kind == "reranker":
        np.testing.assert_allclose(found, expected, atol=MOST_LOG_ODDS_APART, equal_nan=False)
    elif kind == "reader":
        if not (correlation := np.corrcoef(expected, found)[0, 1]) >= LEAST_CORRELATION:
            raise ValueError(f"The copy's scores stray from the model's, to a correlation of {correlation:.3f}.")
    elif not (cosine := (expected * found).sum(axis=1).min()) >= LEAST_COSINE:
        raise ValueError(f"The copy's vectors stray from the model's, to a cosine of {cosine:.3f}.")


if __name__ == "__main__":
    convert(Path(sys.argv[1]), **json.loads(sys.argv[2]))
