"""The interface that the rest of the program sees."""

from dataclasses import dataclass
from decimal import Decimal
from threading import Event
from typing import NamedTuple, Protocol, runtime_checkable

from memory_core.llm.choice import ModelChoice
from memory_core.llm.messages import AssistantMessage, Request
from memory_core.llm.usage import Usage


@dataclass(frozen=True)
class Reply:
    message: AssistantMessage
    usage: Usage | None
    """None when the server reported none."""
    cost_usd: Decimal | None = None
    """What the server says that it charged. Few do."""


class Model(Protocol):
    choice: ModelChoice

    def complete(self, request: Request) -> Reply:
        """Make one attempt, or raise ModelError. Go through `call_model`, which retries and records."""


class Server(NamedTuple):
    """What a server says of itself."""

    context: int | None = None
    """The most tokens of prompt and reply together."""
    is_ollama: bool = False


@runtime_checkable
class Served(Protocol):
    """A model whose server can be asked."""

    def server(self, stop: Event | None = None) -> Server:
        """Sends nothing from any archive, and costs nothing. Raises ModelError."""
