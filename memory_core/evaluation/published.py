"""The papers' own results. Threadback measured none of them, and they are shown only under that label."""

from typing import NamedTuple

CAVEAT = "Published by the papers' authors, not measured here. Their models and judges differ, and so may the data."


class Published(NamedTuple):
    dataset: str
    system: str
    model: str
    metric: str
    score: float
    paper: str


_MRAGENT, _ADAMM = "arXiv 2606.06036", "arXiv 2607.29440"
RESULTS = (
    Published("LoCoMo", "MRAgent", "Gemini-2.5-Flash", "Judge", 84.21, _MRAGENT),
    Published("LoCoMo", "Mem0", "Gemini-2.5-Flash", "Judge", 68.31, _MRAGENT),
    Published("LoCoMo", "MRAgent", "Claude Sonnet 4.5", "Judge", 88.32, _MRAGENT),
    Published("LongMemEval", "MRAgent", "", "Overall", 72.95, _MRAGENT),
    Published("LongMemEval", "MemoryOS", "", "Overall", 54.92, _MRAGENT),
    Published("Mem-Gallery", "AdaMM", "GPT-5.4-mini", "Overall", 83.9, _ADAMM),
    Published("MemEye", "AdaMM", "GPT-5.4-mini", "Multiple choice", 65.5, _ADAMM),
    Published("MemEye", "MM-RAG", "GPT-5.4-mini", "Multiple choice", 61.8, _ADAMM),
    Published("MemEye", "AdaMM", "GPT-5.4-mini", "Judge", 60.7, _ADAMM),
    Published("MemEye", "MM-RAG", "GPT-5.4-mini", "Judge", 49.4, _ADAMM),
)
