"""A conversation with a model, as plain values that every adapter translates."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from threading import Event
from typing import Any, Literal, Self

from memory_core.llm.picture import Picture

_ROOM_TO_THINK = 1024


@dataclass(frozen=True)
class UserMessage:
    text: str
    images: tuple[Picture, ...] = ()
    """Sent in this order, before the text."""
    reused: int = 0
    """How many characters at the start of the text the next requests will repeat, and so are worth caching."""


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """JSON as the model wrote it, valid or not."""


@dataclass(frozen=True)
class AssistantMessage:
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    replay: Any = field(default=None, repr=False)
    """The provider's own form of this turn. Reasoning items and signatures must go back unchanged."""


@dataclass(frozen=True)
class ToolResult:
    call_id: str
    text: str
    is_error: bool = False


Turn = UserMessage | AssistantMessage | ToolResult


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Request:
    system: str
    turns: tuple[Turn, ...]
    tools: tuple[ToolSpec, ...] = ()
    may_call_tools: bool = True
    """False asks for text while the tools stay declared: a changed tool list invalidates earlier reasoning."""
    response_schema: dict[str, Any] | None = None
    max_output_tokens: int = 4096
    effort: Literal["low", "none"] = "low"
    """How much a model that can think should. Reading excerpts needs little, and thinking is billed as output."""
    on_text: Callable[[str], object] | None = field(default=None, compare=False, repr=False)
    """Given the reply's whole visible text each time that it grows, in the thread that waits for it."""
    stop: Event | None = field(default=None, compare=False, repr=False)
    """Once it is set, the call ends as "stopped"."""

    def limited_to(self, tokens: int) -> Self:
        """With no more output than that. Where it is little, none of it should go on thinking."""
        if tokens >= self.max_output_tokens:
            return self
        return replace(self, max_output_tokens=tokens, effort="none" if tokens < _ROOM_TO_THINK else self.effort)


def json_object_in(reply: str) -> str:
    """Servers that ignore a response schema let the model wrap its JSON in prose or a code fence."""
    return reply[reply.find("{") : reply.rfind("}") + 1]
