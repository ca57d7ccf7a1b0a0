"""The most that will be read. Each lies well above what real exports hold; docs/importing.md lists them."""

from memory_core.readers.records import UnreadableFile

MAX_UNPACKED_BYTES = 20 * 10**9
MAX_ZIP_ENTRIES = 200_000
MAX_ZIP_DEPTH = 3
MAX_WORKBOOK_BYTES = 10**9  # Unpacked. It is held in memory, which a zip is not.
MAX_IMAGE_BYTES = 100 * 10**6
MAX_RECORD_CHARS = 200 * 10**6
MAX_MESSAGE_CHARS = 5 * 10**6
MAX_NAME_CHARS = 300
MAX_LOADED_CELLS = 4 * 10**6  # A workbook that spans more is streamed, which is slower.
MAX_COLUMNS = 5000
MAX_FIELDS = 200
MAX_FIELD_CHARS = 2000
MAX_QUOTED_CHARS = 4 * 10**6
MAX_FIELD_DEPTH = 5
MAX_ROW_FIELD_CHARS = 5 * 10**6  # Over all the messages of one row, each of which gets a copy.


def check_record_length(characters: int) -> None:
    if characters >= MAX_RECORD_CHARS:
        raise UnreadableFile(
            f"One line or conversation is over {MAX_RECORD_CHARS // 10**6} million characters. Split or remove it."
        )
