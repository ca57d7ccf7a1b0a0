"""Images that may be bills and gave no record. Each gets one that is left out, so that a sum can list it."""

import re
from collections.abc import Collection, Iterator

from memory_core.store.messages import AttachedImage, Message
from memory_core.tables.observe.payments.grammar import says_anywhere
from memory_core.tables.records import UNREAD, Observation, Record, Value
from memory_core.tables.values.quantities import MONEY_IN_TEXT

NO_RECORD = "It has amounts, but no record could be read from it."
NOT_LEGIBLE = "It is called a bill, but no amount could be read in it."
MISSING = "It is called a bill, but the export does not hold it."
NO_AMOUNT = "No amount could be read in it."
"""Of a loose image, which may as well be any photo."""
_CENTS = re.compile(r"(?<![\d.,])\d+[.,]\d\d(?![\d.,:])")


def unread_images(message: Message, read: Collection[str | None]) -> Iterator[tuple[str | None, Record]]:
    """With each one's hash. `read` holds the hashes of those that gave records."""
    for image in message.attachments:
        is_done = image.hash and (image.text is None or image.hash in read)
        if not is_done and (reason := _reason(message, image)):
            yield image.hash, Record((Observation("image", Value("text", image.name)),), UNREAD, reason)


def _reason(message: Message, image: AttachedImage) -> str | None:
    text = image.text or ""
    if MONEY_IN_TEXT.search(text) or len(_CENTS.findall(text)) > 1:
        return NO_RECORD
    if says_anywhere("receipt", f"{message.text} {image.name}"):
        return NOT_LEGIBLE if image.hash else MISSING
    return NO_AMOUNT if image.hash and not (message.speaker or message.text) else None
