"""Loads pretrained weights once per process, touching the network only when they are not on disk."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from memory_core.errors import ThreadbackError

RETRY_AFTER_SECONDS = 300
_CHECK_THE_HUB = "Check the connection to huggingface.co and free space."

_loading = threading.Lock()
_fetching: dict[str, threading.Lock] = {}
_models: dict[str, Any] = {}
_failed_at: dict[str, float] = {}


class ModelUnavailable(ThreadbackError):
    """A local model could be neither found on disk nor downloaded."""

    def __init__(self, name: str, advice: str = _CHECK_THE_HUB) -> None:
        super().__init__(f"The model {name} could not be loaded. {advice}")


class ModelTurnedOff(ModelUnavailable):
    """By the user, so it is no fault."""

    def __init__(self, variable: str) -> None:
        ThreadbackError.__init__(self, f"The model is not used, since {variable} turns it off.")


def load_pretrained(name: str, load: Callable[..., Any], advice: str = _CHECK_THE_HUB) -> Any:
    """`load` takes the model's name and `local_files_only`."""
    return _once(name, load, _loading, advice)


def fetch_pretrained(repository: str, fetch: Callable[..., Path]) -> Path:
    """As `load_pretrained`, for files alone: a long download keeps no other model waiting."""
    return Path(_once(repository, fetch, _fetching.setdefault(repository, threading.Lock()), _CHECK_THE_HUB))


def _once(name: str, load: Callable[..., Any], lock: threading.Lock, advice: str) -> Any:
    if name in _models:
        return _models[name]
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    with lock:
        if name not in _models:
            # Offline, every attempt waits out the hub's retries, which would stall each question.
            if time.monotonic() - _failed_at.get(name, -RETRY_AFTER_SECONDS) < RETRY_AFTER_SECONDS:
                raise ModelUnavailable(name, advice)
            _models[name] = _from_disk_or_hub(name, load, advice)
        return _models[name]


def _from_disk_or_hub(name: str, load: Callable[..., Any], advice: str) -> Any:
    # The hub, its HTTP client and the loaders share no base error.
    with suppress(Exception):
        return load(name, local_files_only=True)
    try:
        return load(name, local_files_only=False)
    except Exception as error:
        _failed_at[name] = time.monotonic()
        raise ModelUnavailable(name, advice) from error
