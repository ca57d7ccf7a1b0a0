"""Decides, without a model, that the archive does not answer a question."""

from memory_core.ask.inquiry import Inquiry
from memory_core.ask.walk import Walked


def reason_to_doubt(inquiry: Inquiry, walked: Walked) -> str | None:
    if not walked.ranked:
        return "Nothing matches."
    return None
