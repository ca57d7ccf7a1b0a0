"""Every chat format, in the order in which they are tried and read."""

from memory_core.readers.formats import chatgpt, native, whatsapp

FORMATS = (
    chatgpt.FORMAT,
    whatsapp.FORMAT,
    native.JSON_LINES,
    native.CSV,
)
