"""Token counts: as providers report them, and as estimated before a call."""

import json
import math
import re
import unicodedata

from pydantic import BaseModel, NonNegativeInt

from memory_core.llm.choice import ModelChoice
from memory_core.llm.messages import AssistantMessage, Request, UserMessage
from memory_core.llm.picture import Picture

_CJK = re.compile(r"[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")
_BYTES_PER_TOKEN = 4
_FRAMING_TOKENS = 4
_CLAUDE_TOKENS = 1.3
"""How many tokens Claude makes of what others count as one."""
_LEAST_CACHED = 1024
# What a server may add: to each part, to the whole, to explain tools or a schema, and for an image however small.
_MOST_FRAMING, _MOST_PREAMBLE, _MOST_FOR_TOOLS, _MOST_FOR_AN_IMAGE = 16, 100, 800, 2500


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
    texts = sum(estimate_tokens(part) + _FRAMING_TOKENS for part in parts_of(request))
    return texts + sum(image.tokens for image in images_of(request))


def likely_usage(choice: ModelChoice, input_tokens: int, output_tokens: int = 0) -> Usage:
    """What this model would report for one call of that estimated size. Every estimate of a price starts here."""
    scale = token_scale(choice)
    read = round(scale * input_tokens)
    # OpenAI writes every long prompt to its cache unasked, and charges for that.
    written = read if choice.provider == "openai" and read >= _LEAST_CACHED else 0
    return Usage(input_tokens=read, cache_write_tokens=written, output_tokens=round(scale * output_tokens))


def token_scale(choice: ModelChoice) -> float:
    return _CLAUDE_TOKENS if choice.provider == "anthropic" or "claude" in choice.name.lower() else 1


def most_request_tokens(request: Request) -> int:
    """A bound, for the caps: whatever the text, no tokeniser makes more than one token of a byte."""
    replays = [turn.replay for turn in request.turns if isinstance(turn, AssistantMessage) and turn.replay]
    parts = [*parts_of(request), *(json.dumps(replay, ensure_ascii=False) for replay in replays)]
    added = _MOST_PREAMBLE + (_MOST_FOR_TOOLS if request.tools or request.response_schema else 0)
    images = sum(2 * image.tokens + _MOST_FOR_AN_IMAGE for image in images_of(request))
    return sum(_most_bytes(part) + _MOST_FRAMING for part in parts) + added + images


def parts_of(request: Request) -> list[str]:
    parts = [request.system, *(turn.text for turn in request.turns)]
    for turn in request.turns:
        if isinstance(turn, AssistantMessage):
            parts += [call.name + call.arguments for call in turn.tool_calls]
    parts += [json.dumps(vars(tool), ensure_ascii=False) for tool in request.tools]
    if request.response_schema:
        parts.append(json.dumps(request.response_schema, ensure_ascii=False))
    return parts


def images_of(request: Request) -> list[Picture]:
    return [image for turn in request.turns if isinstance(turn, UserMessage) for image in turn.images]


def _most_bytes(text: str) -> int:
    """Some tokenisers first spell out ligatures and the like."""
    return max(len(form.encode(errors="replace")) for form in (text, unicodedata.normalize("NFKC", text)))
