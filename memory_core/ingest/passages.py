"""Cuts a long text into passages, so that it is found by its middle as well as by its start."""

from collections.abc import Iterator

from memory_core.language.sentences import sentence_spans

# In UTF-8 bytes, which track tokens across scripts far better than characters do.
PASSAGE_BYTES = 700


def cut_passages(text: str) -> list[tuple[int, int]]:
    """Spans that hold whole sentences wherever a sentence fits."""
    if text and text == text.strip() and len(text.encode()) <= PASSAGE_BYTES:
        return [(0, len(text))]
    passages: list[tuple[int, int]] = []
    for sentence in sentence_spans(text) or [(0, len(text))]:
        for start, end in _pieces(text, *sentence):
            if passages and len(text[passages[-1][0] : end].encode()) <= PASSAGE_BYTES:
                start = passages.pop()[0]
            passages.append((start, end))
    return passages


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        fitting = text[start : min(end, start + PASSAGE_BYTES)].encode()[:PASSAGE_BYTES].decode(errors="ignore")
        size = len(fitting)
        if start + size < end:
            size = fitting.rfind(" ") + 1 or size
        yield start, start + size
        start += size
