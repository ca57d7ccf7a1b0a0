"""Chat exports and images in, messages out. docs/formats.md describes the formats and how to add one."""

from memory_core.readers.batch import consume, read
from memory_core.readers.options import ReadOptions
from memory_core.readers.records import Account, ImageRef, RawMessage, Reading, Remark, UnreadableFile

__all__ = ["Account", "ImageRef", "RawMessage", "ReadOptions", "Reading", "Remark", "UnreadableFile", "consume", "read"]
