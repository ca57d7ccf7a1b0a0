"""Chat exports and images in, messages out. docs/formats.md lists the formats, and `formats` says how to add one."""

from memory_core.readers.batch import consume, read
from memory_core.readers.options import ReadOptions
from memory_core.readers.records import (
    Account,
    Certainty,
    ImageRef,
    KnownBy,
    OpenFile,
    RawMessage,
    Remark,
    UnreadableFile,
)

__all__ = [
    "Account",
    "Certainty",
    "ImageRef",
    "KnownBy",
    "OpenFile",
    "RawMessage",
    "ReadOptions",
    "Remark",
    "UnreadableFile",
    "consume",
    "read",
]
