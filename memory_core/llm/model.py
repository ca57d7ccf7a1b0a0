"""The interface that the rest of the program sees."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Protocol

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
