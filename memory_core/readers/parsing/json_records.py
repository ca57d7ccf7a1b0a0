"""JSON records that may be one to a line, in an array, or alone."""

import re
from collections.abc import Iterator
from io import StringIO
from typing import Any

from memory_core.readers.json_stream import JsonStream
from memory_core.readers.records import UnreadableFile
from memory_core.readers.source import Source

_WHOLE_LINE = re.compile(r'^\{\s*".*\}[ \t]*$', re.MULTILINE)


def json_records(source: Source) -> Iterator[tuple[str, int | None, Any]]:
    """Each with where it is, in words and as a line. Among lines, a damaged one costs only itself."""
    head = source.head().strip()
    if head.startswith("[") or not _WHOLE_LINE.search(head) or "\n" not in head:
        yield from ((f"record {number}", None, record) for number, record in enumerate(source.json_items(), 1))
        return
    for number, line in enumerate(source.lines(), 1):
        try:
            records = [] if line.startswith("#") else list(JsonStream(StringIO(line)).items())
        except UnreadableFile:
            source.skip(f"line {number}", "It is not JSON, or is cut short.")
        else:
            yield from ((f"line {number}", number, record) for record in records)
