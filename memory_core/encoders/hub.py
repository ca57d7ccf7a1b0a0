"""Loads pretrained weights once per process, touching the network only when they are not on disk."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from memory_core.errors import ThreadbackError

RETRY_AFTER_SECONDS = 300

_loading = threading.Lock()
_models: dict[str, Any] = {}
_failed_at: dict[str, float] = {}


class ModelUnavailable(ThreadbackError):
    """A local model could be neither found on disk nor downloaded."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"The model {name} could not be loaded. Check the connection to huggingface.co and free space."
        )


def load_pretrained(name: str, load: Callable[..., Any]) -> Any:
    """`load` takes the model's name and `local_files_only`."""
    if name in _models:
        return _models[name]
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    with _loading:
        if name not in _models:
            # Offline, every attempt waits out the hub's retries, which would stall each question.
            if time.monotonic() - _failed_at.get(name, -RETRY_AFTER_SECONDS) < RETRY_AFTER_SECONDS:
                raise ModelUnavailable(name)
            _models[name] = _from_disk_or_hub(name, load)
        return _models[name]


def _from_disk_or_hub(name: str, load: Callable[..., Any]) -> Any:
    with suppress(OSError, ValueError):
        return load(name, local_files_only=True)
    try:
        return load(name, local_files_only=False)
    except Exception as error:  # The hub, its HTTP client and the loaders share no base error.
        _failed_at[name] = time.monotonic()
        raise ModelUnavailable(name) from error
