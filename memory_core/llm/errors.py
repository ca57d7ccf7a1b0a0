from decimal import Decimal
from typing import Literal

from memory_core.errors import ThreadbackError
from memory_core.llm.usage import Usage

ErrorKind = Literal[
    "bad_key",
    "rate_limit",
    "timeout",
    "unreachable",
    "refusal",
    "malformed",
    "truncated",
    "rejected",
    "no_tools",
    "no_vision",
    "server_error",
    "too_long",
    "budget",
    "cap",
    "stopped",
]
_AFTER_WORK = ("timeout", "malformed", "truncated", "refusal", "stopped")
STOPPED = "It was stopped before it had answered."


class ModelError(ThreadbackError):
    """A model call that gave no usable reply, with the tokens that it used all the same."""

    def __init__(
        self, kind: ErrorKind, message: str, usage: Usage | None = None, *, retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.usage = usage
        self.retry_after = retry_after
        self.maybe_billed = kind in _AFTER_WORK
        """Whether the model may have done work, even if no usage came back."""
        self.cost_usd: Decimal | None = None
        """What the server says that it charged."""
        self.text: str | None = None
        """Of a reply that was cut, what it had said by then: empty if it had only thought."""
