"""Lists of `{"role", "content"}`, as OpenAI's API takes them: a conversation on each line, or in an array."""

from memory_core.readers.parsing.json_conversations import record_paths
from memory_core.readers.parsing.turn_lists import own_fields, read_turn_lists, turn_fields
from memory_core.readers.source import Format

_MESSAGE_FIELDS = {"role", "content", "name", "tool_calls", "tool_call_id", "function_call", "refusal", "annotations"}
_PREAMBLE = {"tools", "functions", "system"}


def _recognises(head: str) -> bool:
    in_turns, in_records = turn_fields(head), own_fields(record_paths(head))
    if "role" in in_turns and in_turns & {"content", "text", "parts", "value"}:
        return True
    # The first text, or the list of tools, may be so long that nothing after it is in sight.
    if in_turns and in_turns <= _MESSAGE_FIELDS and in_turns & {"role", "content"}:
        return True
    if in_records & _PREAMBLE and in_records <= _PREAMBLE | {"id", "model"}:
        return not head.rstrip().endswith("}")
    # Turns with other fields, such as a time or a chat's id, are rows of a table.
    return {"role", "content"} <= in_records <= _MESSAGE_FIELDS


FORMAT = Format("openai-messages", "OpenAI messages", _recognises, read_turn_lists)
