"""A streamed Chat Completion, put back together, and the part of its text that is not thinking."""

import re
from collections.abc import Iterable

from memory_core.llm.adapters.base import Body, Show

_TAGS = {"<think>": "</think>", "<thinking>": "</thinking>", "<thought>": "</thought>", "[THINK]": "[/THINK]"}
# Where the prompt's template opens the thinking, the reply only closes it.
_END_ALONE = re.compile(r"</think> *\n")
_WRITTEN_IN_PIECES = ("content", "refusal", "reasoning", "reasoning_content")


def without_thinking(content: str) -> str:
    """Some servers leave a model's thinking at the start of its text. A tag that is half written may open some."""
    text = content.lstrip()
    for opening, closing in _TAGS.items():
        if text.startswith(opening) or opening.startswith(text):
            return without_thinking(text.partition(closing)[2]).lstrip() if closing in text else ""
    end = _END_ALONE.search(text)
    return text[end.end() :].lstrip() if end and "<think>" not in text[: end.start()] else content


def gather_completion(events: Iterable[Body], show: Show) -> Body | None:
    message: Body = {}
    calls: list[Body] = []
    finish_reason, usage, is_done = None, None, False
    for event in events:
        usage, is_done = event.get("usage") or usage, event.get("type") == "done"
        if event.get("error"):
            return {"error": event["error"], "usage": usage}
        for choice in event.get("choices") or ():
            finish_reason, delta = choice.get("finish_reason") or finish_reason, choice.get("delta") or {}
            _extend(message, delta)
            for piece in delta.get("tool_calls") or ():
                _extend_calls(calls, piece)
            show(without_thinking(message.get("content", "")))
    choice = {"message": message | {"tool_calls": calls}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": usage} if finish_reason or is_done else None


def _extend(message: Body, delta: Body) -> None:
    for name in _WRITTEN_IN_PIECES:
        if delta.get(name):
            message[name] = message.get(name, "") + delta[name]
    if delta.get("extra_content"):
        message["extra_content"] = delta["extra_content"]
    for piece in delta.get("reasoning_details") or ():
        details = message.setdefault("reasoning_details", [])
        last = details[-1] if details else {}
        if last.get("type") == piece.get("type") == "reasoning.text" and last.get("index") == piece.get("index"):
            text = (last.get("text") or "") + (piece.get("text") or "")
            last |= {name: value for name, value in piece.items() if value} | {"text": text}
        else:
            details.append(dict(piece))


def _extend_calls(calls: list[Body], piece: Body) -> None:
    """Some servers number no call, or all alike, so a new id also begins a new one."""
    function = piece.get("function") or {}
    call = next((call for call in reversed(calls) if call.get("index") == piece.get("index")), None)
    is_another = piece["id"] != (call or {}).get("id") if piece.get("id") else piece.get("index") is None
    if call is None or (is_another and function.get("name")):
        calls.append(piece | {"function": dict(function)})
        return
    call["function"]["name"] = call["function"].get("name") or function.get("name")
    if function.get("arguments"):
        call["function"]["arguments"] = (call["function"].get("arguments") or "") + function["arguments"]
    if piece.get("extra_content"):
        call["extra_content"] = piece["extra_content"]
