"""What the models run on."""

import ctypes
import os
import platform
import sys
from contextlib import suppress
from pathlib import Path


def choose_device() -> str:
    """torch's name for a usable GPU, or else "cpu". Without a GPU driver, torch is not even imported."""
    if not _has_gpu_driver():
        return "cpu"
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def cpu_threads() -> int:
    # OpenMP allows a list, with one count for each level of nesting.
    with suppress(ValueError):
        return max(1, int(os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]))
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _has_gpu_driver() -> bool:
    if sys.platform == "darwin":
        return platform.machine() == "arm64"
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return Path("/dev/kfd").exists()  # AMD's driver. torch calls those cards "cuda" too.
    return True
