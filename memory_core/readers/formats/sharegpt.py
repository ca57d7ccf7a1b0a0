"""ShareGPT, the layout of many chat data sets: conversations that are lists of `{"from", "value"}`."""

from memory_core.readers.parsing.turn_lists import read_turn_lists, turn_fields
from memory_core.readers.source import Format


def _recognises(head: str) -> bool:
    fields = turn_fields(head)
    # The first text may be so long that nothing after it is in sight.
    return {"from", "value"} <= fields or fields == {"value"} or "human" in fields


FORMAT = Format("sharegpt", "ShareGPT", _recognises, read_turn_lists)
