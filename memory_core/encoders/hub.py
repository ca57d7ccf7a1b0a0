"""Loads pretrained weights once per process, touching the network only when they are not on disk."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memory_core.encoders.downloads import Download, under_way
from memory_core.errors import ThreadbackError

RETRY_AFTER_SECONDS = 300
_CHECK_THE_HUB = "Check the connection to huggingface.co and free space."

_locks: dict[str, threading.Lock] = {}
_models: dict[str, Any] = {}
_failed_at: dict[str, float] = {}
_may_wait = ContextVar("may_wait", default=True)


class ModelUnavailable(ThreadbackError):
    """A local model could be neither found on disk nor downloaded."""

    def __init__(self, name: str, advice: str = _CHECK_THE_HUB) -> None:
        super().__init__(f"The model {name} could not be loaded. {advice}")


class ModelTurnedOff(ModelUnavailable):
    """By the user, so it is no fault."""

    def __init__(self, variable: str) -> None:
        ThreadbackError.__init__(self, f"The model is not used, since {variable} turns it off.")


class ModelComing(ModelUnavailable):
    """It is being downloaded or converted, and the caller would not wait."""

    def __init__(self, download: Download) -> None:
        ThreadbackError.__init__(self, f"The {download.progress.purpose} is still being fetched.")
        self.download = download


@contextmanager
def not_waiting() -> Iterator[None]:
    """Within this, a model that is not on disk begins to be fetched, and its loader raises `ModelComing`."""
    token = _may_wait.set(False)
    try:
        yield
    finally:
        _may_wait.reset(token)


def load_pretrained(name: str, load: Callable[[], Any], advice: str) -> Any:
    """For a model whose files are in place."""
    with _locks.setdefault(name, threading.Lock()):
        if name not in _models:
            _refuse_if_just_failed(name, advice)
            try:
                _models[name] = load()
            except Exception as error:
                _failed_at[name] = time.monotonic()
                raise ModelUnavailable(name, advice) from error
        return _models[name]


def load_or_fetch(name: str, purpose: str, load: Callable[[], Any], fetch: Callable[[Download], Any]) -> Any:
    """`load` is quick, and raises if anything is missing. `fetch` gives the same, and may take minutes."""

    def keep(download: Download) -> None:
        try:
            _models[name] = fetch(download)
        except BaseException:
            _failed_at[name] = time.monotonic()
            raise

    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    with _locks.setdefault(name, threading.Lock()):
        download = next((one for one in under_way() if one.progress.model == name), None)
        if download is None:
            if name in _models:
                return _models[name]
            _refuse_if_just_failed(name, _CHECK_THE_HUB)
            with suppress(Exception):
                return _models.setdefault(name, load())
            download = Download(name, purpose, keep)
            download.start()
    if not _may_wait.get():
        raise ModelComing(download)
    download.wait()
    if download.error:
        raise ModelUnavailable(name) from download.error
    return _models[name]


def _refuse_if_just_failed(name: str, advice: str) -> None:
    """Offline, every attempt waits out the hub's retries, which would stall each question."""
    if time.monotonic() - _failed_at.get(name, -RETRY_AFTER_SECONDS) < RETRY_AFTER_SECONDS:
        raise ModelUnavailable(name, advice)


def numbers(name: str, output: NDArray[np.float32]) -> NDArray[np.float32]:
    """The output of a model, if it is all numbers. NaN would rank passages at random, with no error."""
    if not np.isfinite(output).all():
        raise ModelUnavailable(name, "It gives NaN on this computer. Try another version of torch or onnxruntime.")
    return output
