"""Gets text from outside into a state in which it can be stored."""

import re

import chardet

_PLAIN = bytes(range(32, 127)) + b"\t\n\r"
_DECLARATION = re.compile(rb"charset|coding", re.IGNORECASE)
_DECLARED_WITHIN = 4096


def guess_encoding(data: bytes) -> str:
    if not data.translate(None, _PLAIN) and not _DECLARATION.search(data, 0, _DECLARED_WITHIN):
        return "utf-8"  # chardet would agree, and then spend milliseconds on the language.
    found = chardet.detect(data, max_bytes=len(data) + 1, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    return "utf-8" if found in (None, "ascii") else str(found).lower()


def clean(text: str) -> str:
    """Join surrogate halves that pair up, and drop the others and NUL: databases take neither."""
    if text.isascii():
        return text.replace("\0", "")
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore").replace("\0", "")
