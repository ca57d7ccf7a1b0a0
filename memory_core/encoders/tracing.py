"""Turns a network into an ONNX graph that reads one text. Importing this imports torch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

_INPUTS = ("input_ids", "token_type_ids")  # One text has no padding, so it needs no mask.
_OPSET = 23  # The first with attention as one operator.


class SpanScorer(torch.nn.Module):  # type: ignore[misc]
    """For each token, the logits that the answer starts there and that it ends there."""

    def __init__(self, name: str, adapter: Path, **hub_options: Any) -> None:
        from safetensors.torch import load_file
        from transformers import AutoModelForQuestionAnswering

        super().__init__()
        self.reader = AutoModelForQuestionAnswering.from_pretrained(name, **hub_options)
        changes = load_file(adapter)
        for layer in {key.rpartition(".")[0] for key in changes}:
            change = changes[f"{layer}.up"].float() @ changes[f"{layer}.down"].float()
            self.reader.get_submodule(layer).weight.data += change

    def forward(self, features: Mapping[str, Any]) -> dict[str, Any]:
        found = self.reader(**features)
        return {"logits": torch.stack([found.start_logits, found.end_logits], dim=-1)}


def balance_activations(network: Any, samples: Sequence[Mapping[str, Any]]) -> None:
    """Shrinks each linear layer's loudest inputs and grows their weights to match, which changes no output.

    A few channels are far louder than the rest, and would leave the others only a few of the 256 levels.
    The idea is SmoothQuant's (Xiao et al., 2023).
    """
    peaks: dict[Any, Any] = {}

    def note_peaks(layer: Any, inputs: Any) -> None:
        peak = inputs[0].abs().flatten(0, -2).amax(dim=0)
        peaks[layer] = torch.maximum(peak, peaks.get(layer, peak))

    hooks = [part.register_forward_pre_hook(note_peaks) for part in network.modules() if type(part) is torch.nn.Linear]
    with torch.no_grad():
        for sample in samples:
            network(dict(sample))
    for hook in hooks:
        hook.remove()
    for layer, peak in peaks.items():
        # Quiet channels are left alone: so few samples cannot show that they are always quiet.
        scale = peak.clamp(min=max(float(peak.median()), 0.01)).sqrt()
        layer.weight = torch.nn.Parameter(layer.weight.detach() * scale)
        layer.register_buffer("input_scale", 1 / scale)
        layer.register_forward_pre_hook(lambda layer, inputs: inputs[0] * layer.input_scale)


def export(network: Any, sample: Mapping[str, Any], output: str, path: Path) -> None:
    names = [name for name in _INPUTS if name in sample]

    class OneText(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.network = network

        def forward(self, inputs: list[Any]) -> Any:
            return self.network(dict(zip(names, inputs, strict=True)))[output]

    torch.onnx.export(
        OneText().eval(),
        ([sample[name] for name in names],),
        path,
        input_names=names,
        dynamic_shapes=([{1: torch.export.Dim.DYNAMIC} for _ in names],),
        opset_version=_OPSET,
    )
