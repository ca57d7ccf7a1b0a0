"""Finds the fenced code in a text."""

import re
from collections.abc import Iterator

# A block that was cut short runs to the end. A stray fence within a line opens nothing.
_FENCE = re.compile(
    r"(?P<fence>`{3,})(?:(?P<language>[\w+#-]*)[ \t]*\r?\n)?(?P<code>.*?)\r?\n?[ \t]*"
    r"(?:(?P=fence)|(?(language)\Z|(?!)))",
    re.DOTALL,
)


def code_blocks(text: str) -> list[re.Match[str]]:
    """Each has the groups `code` and `language`."""
    return [match for match in _FENCE.finditer(text) if match["code"].strip()]


def prose_and_code(text: str) -> Iterator[tuple[int, int, re.Match[str] | None]]:
    """The span of each part, with its block if it is code."""
    place = 0
    for code in [*code_blocks(text), None]:
        prose = text[place : code.start() if code else None]
        if prose.strip():
            start = place + len(prose) - len(prose.lstrip("\n"))
            yield start, place + len(prose.rstrip()), None
        if code:
            yield *code.span(), code
            place = code.end()


def without_code(text: str) -> str:
    """With spaces for each block, so that the rest keeps its place. Chat apps also fence words within a line."""
    return _FENCE.sub(lambda block: block[0] if block["language"] is None else " " * len(block[0]), text)
