"""The real open_clip path, on a tiny model with untrained weights. It shows the wiring, and nothing about quality."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from memory_core.encoders import ModelUnavailable, hub
from memory_core.encoders.image import SIGLIP2, load_image_encoder

TINY = {
    "embed_dim": 16,
    "vision_cfg": {"image_size": 32, "patch_size": 16, "width": 32, "head_width": 16, "layers": 1},
    "text_cfg": {"context_length": 16, "width": 16, "heads": 2, "layers": 1},
}
PICTURES = [Image.new("RGB", (300, 40), "red"), Image.new("RGB", (1, 1), "blue")]


@pytest.fixture(autouse=True)
def nothing_loaded(monkeypatch):
    monkeypatch.setattr(hub, "_models", {})
    monkeypatch.setattr(hub, "_failed_at", {})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    import open_clip
    import torch
    from safetensors.torch import save_file

    folder = tmp_path_factory.mktemp("tiny")
    torch.manual_seed(0)
    save_file(open_clip.CLIP(**TINY).state_dict(), folder / "open_clip_model.safetensors")
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": TINY}))
    return folder


def test_images_and_descriptions_become_unit_vectors_from_the_saved_weights(folder):
    encoder = load_image_encoder(f"local-dir:{folder}")
    images, texts = encoder.images(PICTURES), encoder.descriptions(["a red door", "赤い扉 " * 500])
    for vectors in (images, texts):
        assert (vectors.shape, vectors.dtype) == ((2, 16), np.float32)
        assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
        assert not np.allclose(*vectors)
    hub._models.clear()
    assert load_image_encoder(f"local-dir:{folder}").images(PICTURES) == pytest.approx(images)


def test_only_a_model_with_a_bias_is_calibrated(folder, tmp_path):
    import open_clip
    from safetensors.torch import save_file

    siglip = TINY | {"init_logit_scale": 2.0, "init_logit_bias": -10.0}
    save_file(open_clip.CLIP(**siglip).state_dict(), tmp_path / "open_clip_model.safetensors")
    (tmp_path / "open_clip_config.json").write_text(json.dumps({"model_cfg": siglip}))
    assert load_image_encoder(f"local-dir:{tmp_path}").calibration == pytest.approx((np.exp(2), -10))
    assert load_image_encoder(f"local-dir:{folder}").calibration is None


@pytest.mark.parametrize("missing", ["open_clip_model.safetensors", "open_clip_config.json"])
def test_an_incomplete_folder_is_refused_and_never_given_random_weights(folder, tmp_path, missing):
    shutil.copytree(folder, tmp_path / "model", ignore=shutil.ignore_patterns(missing))
    with pytest.raises(ModelUnavailable, match="holds open_clip_config"):
        load_image_encoder(f"local-dir:{tmp_path / 'model'}")


@pytest.mark.parametrize("name", [SIGLIP2, "ViT-B-16-SigLIP2:webli"])
def test_a_model_in_the_hubs_cache_is_loaded_offline_by_either_name(folder, tmp_path, monkeypatch, name):
    repository, commit = tmp_path / "models--timm--ViT-B-16-SigLIP2", "a" * 40
    shutil.copytree(folder, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert load_image_encoder(name).images(PICTURES).shape == (2, 16)


def test_an_unknown_name_is_told_the_forms_that_a_name_takes():
    with pytest.raises(ModelUnavailable, match="NAME:TAG"):
        load_image_encoder("ViT-B-32")


def test_missing_weights_are_known_before_torch_is_imported(tmp_path):
    script = """
import sys
from memory_core.encoders import Encoders, ModelUnavailable, choose_image_model
try:
    Encoders().image(choose_image_model(None))
except ModelUnavailable as error:
    print(error, "torch" in sys.modules)
"""
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    printed = subprocess.run([sys.executable, "-c", script], env=offline, capture_output=True, text=True, check=True)
    assert "ViT-B-16-SigLIP2 could not be loaded" in printed.stdout
    assert printed.stdout.split()[-1] == "False"
