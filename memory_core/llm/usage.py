"""Token counts: as providers report them, and as estimated before a call."""

import json
import math
import re

from pydantic import BaseModel, NonNegativeInt

from memory_core.llm.messages import AssistantMessage, Request, UserMessage

_CJK = re.compile(r"[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")
_BYTES_PER_TOKEN = 4
_FRAMING_TOKENS = 4


class Usage(BaseModel, frozen=True):
    """Input includes the tokens read from and written to the cache. Output includes reasoning."""

    input_tokens: NonNegativeInt = 0
    cached_tokens: NonNegativeInt = 0
    cache_write_tokens: NonNegativeInt = 0
    output_tokens: NonNegativeInt = 0
    reasoning_tokens: NonNegativeInt = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in self})


def estimate_tokens(text: str) -> int:
    """A rule of thumb that needs no tokeniser: one token per CJK character, and one per four bytes of the rest."""
    rest, cjk_characters = _CJK.subn("", text)
    return cjk_characters + math.ceil(len(rest.encode(errors="replace")) / _BYTES_PER_TOKEN)


def estimate_request_tokens(request: Request) -> int:
    """Estimate a request's input. Replayed reasoning is opaque, and is left out."""
    parts = [request.system, *(turn.text for turn in request.turns)]
    for turn in request.turns:
        if isinstance(turn, AssistantMessage):
            parts += [call.name + call.arguments for call in turn.tool_calls]
    parts += [json.dumps(vars(tool), ensure_ascii=False) for tool in request.tools]
    if request.response_schema:
        parts.append(json.dumps(request.response_schema, ensure_ascii=False))
    images = [image for turn in request.turns if isinstance(turn, UserMessage) for image in turn.images]
    return sum(estimate_tokens(part) + _FRAMING_TOKENS for part in parts) + sum(image.tokens for image in images)
