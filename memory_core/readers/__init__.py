"""Chat exports and images in, messages out. docs/formats.md describes the formats and how to add one."""

from memory_core.readers.batch import read
from memory_core.readers.records import ImageRef, RawMessage, Reading, ReadOptions, Skipped, UnreadableFile

__all__ = ["ImageRef", "RawMessage", "ReadOptions", "Reading", "Skipped", "UnreadableFile", "read"]
