"""Keeps Python's garbage collector from slowing an import."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_THRESHOLDS = (5000, 50, 10)


@contextmanager
def few_full_collections() -> Iterator[None]:
    """A batch is so many lasting objects that Python would search all that the process has, again and again."""
    usual = gc.get_threshold()
    if is_raised := 0 < usual[0] < _THRESHOLDS[0]:
        gc.set_threshold(*_THRESHOLDS)
    try:
        yield
    finally:
        if is_raised:
            gc.set_threshold(*usual)
