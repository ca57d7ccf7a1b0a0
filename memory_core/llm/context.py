"""Fits requests to what a model holds, and finds out when a server has cut a prompt without a word."""

import json
import math
import re
from dataclasses import replace
from threading import Event

from memory_core.llm.errors import ModelError
from memory_core.llm.messages import AssistantMessage, Request, ToolResult, Turn, UserMessage
from memory_core.llm.model import Model, Served, Server
from memory_core.llm.prices import context_window
from memory_core.llm.usage import Usage, estimate_request_tokens, images_of, most_request_tokens, parts_of

# No tokeniser packs text this much tighter than the estimate does.
LEAST_SHARE_READ = 0.55
SAFE_SHARE = 0.5
"""Of the context. A prompt that seems smaller fits, however far the estimate is out."""
AFTER_AN_OVERFLOW = 1.3
LEFT_OUT = "(The rest did not fit.)"
_MARGIN = 1.15
_SIZE_STEP = 2048
# Small models' tokenisers give every digit a token, so ids and dates take twice the usual estimate.
_PIECE = re.compile(r"[A-Za-z]{1,5}|[0-9\n]|[!-/:-@\[-`{-~]{1,2}| (?=[0-9])|\s{2,8}")
_FRAMING_TOKENS, _TOOLS_EXPLAINED = 8, 100
RAISE_IT = "Raise the server's context length (for Ollama, OLLAMA_CONTEXT_LENGTH), or choose another model."


class Context:
    """Of one model, for one question or run. It learns from the server's counts as they come."""

    def __init__(self, model: Model, stop: Event | None = None) -> None:
        self._choice = model.choice
        self._server = model.server(stop) if isinstance(model, Served) else Server()
        self.tokens = self._server.context or context_window(model.choice)
        self._scale = 1.0

    def fitted(self, request: Request, least_output: int) -> Request:
        """With a reply that fits too, or raises ModelError. Only a tool's results and the tools are ever cut."""
        if self._server.is_ollama and not request.may_call_tools:  # It ignores the request not to call them.
            request = replace(request, tools=())
        if not self.tokens:
            return request
        least = min(least_output, request.max_output_tokens)
        if self._server.context and request.tools:
            request = self._shortened(request, self.tokens - max(least, self.tokens // 8))
        if (size := self._size(request)) + least > self.tokens:
            raise ModelError(
                "too_long",
                f"The prompt is about {size:,} tokens and needs {least:,} for its reply, and {self._choice} holds "
                f"{self.tokens:,}. It was not sent. {RAISE_IT}",
            )
        return request.limited_to(max(self.tokens - round(_MARGIN * size), least))

    def as_sent(self, request: Request) -> Request:
        """Ollama drops the first messages of a long talk, and leaves no sure sign. A single message cannot be lost."""
        is_at_risk = self._server.is_ollama and self.tokens and self._size(request) > SAFE_SHARE * self.tokens
        if not is_at_risk or len(request.turns) == 1:
            return request
        calls = {c.id: c for turn in request.turns if isinstance(turn, AssistantMessage) for c in turn.tool_calls}
        texts = []
        for turn in request.turns:
            if isinstance(turn, ToolResult):
                call = calls[turn.call_id]
                texts.append(f"Your call of {call.name} with {call.arguments} gave:\n{turn.text}")
            elif isinstance(turn, UserMessage):
                texts.append(turn.text)
        return replace(request, turns=(UserMessage("\n\n".join(texts), tuple(images_of(request))),))

    def check_was_read_whole(self, request: Request, usage: Usage) -> None:
        """Some servers cut a prompt and answer all the same. Only their token count shows that."""
        if self._choice.provider != "compatible" or not (read := usage.input_tokens):
            return
        if self._was_cut(request, read):
            raise ModelError("too_long", f"The server cut the prompt, and read {read:,} tokens of it. {RAISE_IT}")
        self._scale = max(self._scale, read / _cautious_tokens(request))

    def overflowed(self) -> None:
        """A prompt was longer than it had seemed, so from now on all are taken to be."""
        self._scale *= AFTER_AN_OVERFLOW

    def _size(self, request: Request) -> int:
        # A host in the price list refuses what is too long, so there is no need to err on the safe side.
        estimate = _cautious_tokens if self._server.context else estimate_request_tokens
        return math.ceil(self._scale * estimate(request))

    def _shortened(self, request: Request, room: int) -> Request:
        """The tools go before more than half of what they found does, since there is no room to find more."""
        found = sum(len(turn.text) for turn in request.turns if isinstance(turn, ToolResult))
        shorter = self._with_shorter_results(request, room)
        kept = sum(len(turn.text) for turn in shorter.turns if isinstance(turn, ToolResult))
        if self._size(shorter) <= room and 2 * kept >= found:
            return shorter
        return self._with_shorter_results(replace(request, tools=(), may_call_tools=False), room)

    def _with_shorter_results(self, request: Request, room: int) -> Request:
        """The longest gives up its last line, until they fit."""
        turns = list(request.turns)
        lines = {place: turn.text.split("\n") for place, turn in enumerate(turns) if isinstance(turn, ToolResult)}
        while self._size(request) > room and any(lines.values()):
            place = max(lines, key=lambda place: (sum(map(len, lines[place])), len(lines[place])))
            lines[place].pop()
            turns[place] = replace(turns[place], text="\n".join([*lines[place], LEFT_OUT]))
            request = replace(request, turns=tuple(turns))
        return request

    def _was_cut(self, request: Request, read: int) -> bool:
        sent, context = estimate_request_tokens(replace(request, response_schema=None)), self._server.context
        if context and most_request_tokens(request) <= context:
            return False
        if not (context and self._server.is_ollama):
            is_full = read % _SIZE_STEP == 0 and not context and sent > 1.1 * read
            return read >= _SIZE_STEP // 2 and (is_full or read < LEAST_SHARE_READ * sent)
        # It cuts a message to its whole context or, in newer versions, to just over half.
        return read >= context - 1 or read - context // 2 in (2, 3) or read < LEAST_SHARE_READ * sent


def _cautious_tokens(request: Request) -> int:
    """Somewhat more than most tokenisers count. A schema is left out: these servers make it a grammar."""
    parts = [*parts_of(replace(request, response_schema=None)), *map(_thinking, request.turns)]
    texts = sum(len(_PIECE.findall(part)) + _other_scripts(part) + _FRAMING_TOKENS for part in parts if part)
    return texts + _TOOLS_EXPLAINED * bool(request.tools) + sum(image.tokens for image in images_of(request))


def _other_scripts(text: str) -> int:
    return (len(text.encode(errors="replace")) - len(text.encode("ascii", "ignore"))) // 3


def _thinking(turn: Turn) -> str:
    """What goes back with a reply, besides its text and its calls."""
    if not (isinstance(turn, AssistantMessage) and isinstance(turn.replay, dict)):
        return ""
    thinking = turn.replay.get("reasoning") or turn.replay.get("reasoning_content")
    return json.dumps(thinking, ensure_ascii=False) if thinking else turn.replay["content"].removesuffix(turn.text)
