"""With stand-ins for the driver and for torch: these show the choice of a GPU, and nothing about running on one."""

import sys
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from memory_core.encoders import devices, image
from memory_core.encoders.devices import choose_device, cpu_threads


def pretend(monkeypatch, system, machine, *, library=None, amd=False):
    def load_library(name):
        if name != library:
            raise OSError(name)

    monkeypatch.setattr(devices, "sys", SimpleNamespace(platform=system))
    monkeypatch.setattr(devices, "platform", SimpleNamespace(machine=lambda: machine))
    monkeypatch.setattr(devices, "ctypes", SimpleNamespace(CDLL=load_library))
    monkeypatch.setattr(devices, "Path", lambda _: SimpleNamespace(exists=lambda: amd))


@pytest.mark.parametrize(
    ("system", "machine", "driver", "usable"),
    [
        ("linux", "x86_64", {"library": "libcuda.so.1"}, "cuda"),
        ("linux", "x86_64", {"library": "libcuda.so.1"}, "cpu"),
        ("linux", "x86_64", {"amd": True}, "cuda"),
        ("win32", "AMD64", {"library": "nvcuda.dll"}, "cuda"),
        ("darwin", "arm64", {}, "mps"),
    ],
)
def test_with_a_driver_torch_says_which_gpu_is_usable(monkeypatch, system, machine, driver, usable):
    pretend(monkeypatch, system, machine, **driver)
    torch = MagicMock()
    torch.cuda.is_available.return_value = usable == "cuda"
    torch.backends.mps.is_available.return_value = usable == "mps"
    monkeypatch.setitem(sys.modules, "torch", torch)
    assert choose_device() == usable


@pytest.mark.parametrize(("system", "machine"), [("linux", "aarch64"), ("win32", "AMD64"), ("darwin", "x86_64")])
def test_without_a_driver_torch_is_not_imported(monkeypatch, system, machine):
    pretend(monkeypatch, system, machine)
    monkeypatch.setitem(sys.modules, "torch", None)
    assert choose_device() == "cpu"


def test_the_image_model_goes_to_the_chosen_device(monkeypatch, tmp_path):
    open_clip = MagicMock()
    open_clip.create_model_and_transforms.return_value = (MagicMock(), None, None)
    monkeypatch.setitem(sys.modules, "open_clip", open_clip)
    monkeypatch.setattr(image, "choose_device", lambda: "mps")
    (tmp_path / "open_clip_config.json").touch()
    image.load_image_encoder(f"local-dir:{tmp_path}")
    assert open_clip.create_model_and_transforms.call_args.kwargs["device"] == "mps"


@pytest.mark.parametrize(("setting", "threads"), [("1", 1), ("6", 6), ("3,2", 3), ("", None), ("many", None)])
def test_threads_follow_omp_num_threads(monkeypatch, setting, threads):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    every_core = cpu_threads()
    monkeypatch.setenv("OMP_NUM_THREADS", setting)
    assert cpu_threads() == (threads or every_core)
