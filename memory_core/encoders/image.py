"""Images and descriptions of them as vectors in one space, through open_clip."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from memory_core.encoders.devices import choose_device
from memory_core.encoders.downloads import Download
from memory_core.encoders.hub import ModelTurnedOff, ModelUnavailable, load_or_fetch, load_pretrained, numbers
from memory_core.encoders.torch_model import loading

SIGLIP2 = "hf-hub:timm/ViT-B-16-SigLIP2"
"""open_clip's `ViT-B-16-SigLIP2:webli`. Named by its repository, its weights can be sought without importing torch."""
MODEL_VARIABLE = "THREADBACK_IMAGE_MODEL"
OFF = "off"

_HUB, _FOLDER = "hf-hub:", "local-dir:"
_WEIGHTS = "open_clip_model.safetensors"
_FORMS = f"Set {MODEL_VARIABLE} to NAME:TAG, {_HUB}OWNER/REPOSITORY, {_FOLDER}FOLDER or {OFF}."

_running = threading.Lock()


class ImageEncoder(Protocol):
    """Images and descriptions get one unit vector each."""

    def images(self, pictures: Sequence[Image]) -> NDArray[np.float32]: ...

    def descriptions(self, texts: Sequence[str]) -> NDArray[np.float32]: ...

    @property
    def calibration(self) -> tuple[float, float] | None:
        """The scale and bias that turn a cosine into log-odds that a description fits. SigLIP has them; CLIP lacks."""


def choose_image_model(recorded: str | None) -> str:
    """The user's choice, or else the model that the archive already uses."""
    name = os.environ.get(MODEL_VARIABLE, "").strip() or recorded or SIGLIP2
    if name.casefold() == OFF:
        raise ModelTurnedOff(MODEL_VARIABLE)
    return name


def load_image_encoder(name: str) -> ImageEncoder:
    folder = Path(name.removeprefix(_FOLDER)).expanduser() if name.startswith(_FOLDER) else _download(name)
    advice = f"Check that {folder} holds open_clip_config.json, the weights and the tokenizer."
    if not (folder / "open_clip_config.json").is_file():
        raise ModelUnavailable(name, advice)
    encoder: ImageEncoder = load_pretrained(name, lambda: _load(folder), advice)
    return encoder


def _load(folder: Path) -> ImageEncoder:
    with loading:
        return _OpenClip(folder)


def _download(name: str) -> Path:
    from huggingface_hub import file_exists, hf_hub_download, snapshot_download

    repository = name.removeprefix(_HUB) if name.startswith(_HUB) else _repository(name)

    def find() -> Path:
        return Path(hf_hub_download(repository, _WEIGHTS, local_files_only=True))

    def fetch(download: Download) -> Path:
        if not file_exists(repository, _WEIGHTS):
            raise FileNotFoundError(_WEIGHTS)
        # The weights come last, so that a folder that has them is complete.
        snapshot_download(repository, allow_patterns=["*.json", "*.txt", "*.model"])
        return download.file(repository, _WEIGHTS)

    return Path(load_or_fetch(repository, "image model", find, fetch)).parent


def _repository(name: str) -> str:
    import open_clip

    architecture, _, tag = name.partition(":")
    if location := open_clip.get_pretrained_cfg(architecture, tag).get("hf_hub"):
        return "/".join(location.split("/")[:2])
    raise ModelUnavailable(name, _FORMS)


class _OpenClip:
    def __init__(self, folder: Path) -> None:
        import open_clip

        self._name, self._device = str(folder), choose_device()
        # Without `require_pretrained`, missing weights are replaced by random ones with only a warning.
        self._model, _, self._prepare = open_clip.create_model_and_transforms(
            f"{_FOLDER}{folder}", device=self._device, require_pretrained=True
        )
        self._model.eval()
        self._tokenize = open_clip.get_tokenizer(f"{_FOLDER}{folder}")

    @property
    def calibration(self) -> tuple[float, float] | None:
        bias = getattr(self._model, "logit_bias", None)
        return None if bias is None else (self._model.logit_scale.exp().item(), bias.item())

    def images(self, pictures: Sequence[Image]) -> NDArray[np.float32]:
        import torch

        with _running:
            return self._encode(self._model.encode_image, torch.stack([self._prepare(one) for one in pictures]))

    def descriptions(self, texts: Sequence[str]) -> NDArray[np.float32]:
        with _running:
            return self._encode(self._model.encode_text, self._tokenize(list(texts)))

    def _encode(self, encode: Any, batch: Any) -> NDArray[np.float32]:
        import torch

        with torch.inference_mode():
            vectors = encode(batch.to(self._device), normalize=True).cpu().numpy()
        return numbers(self._name, np.asarray(vectors, dtype=np.float32))
