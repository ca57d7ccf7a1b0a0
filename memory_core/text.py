"""Gets text from outside into a state in which it can be stored."""

import chardet


def guess_encoding(data: bytes) -> str:
    found = chardet.detect(data, max_bytes=len(data) + 1, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    return "utf-8" if found in (None, "ascii") else str(found).lower()


def clean(text: str) -> str:
    """Join surrogate halves that pair up, and drop the others and NUL: databases take neither."""
    if text.isascii():
        return text.replace("\0", "")
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore").replace("\0", "")
