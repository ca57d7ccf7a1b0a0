"""The interface that the rest of the program sees."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from memory_core.llm.choice import ModelChoice
from memory_core.llm.messages import AssistantMessage, Request
from memory_core.llm.usage import Usage

if TYPE_CHECKING:
    import httpx2


@dataclass(frozen=True)
class Reply:
    message: AssistantMessage
    usage: Usage | None
    """None when the server reported none."""


class Model(Protocol):
    choice: ModelChoice

    def complete(self, request: Request) -> Reply:
        """Make one attempt, or raise ModelError. Go through `call_model`, which retries and records."""


def connect(choice: ModelChoice, http_client: "httpx2.Client | None" = None) -> Model:
    """The adapter for a choice. Nothing is sent, and no key is needed, until the first request."""
    match choice.provider:
        case "openai":
            from memory_core.llm.adapters.openai_responses import OpenAIResponses

            return OpenAIResponses(choice, http_client)
        case "anthropic":
            from memory_core.llm.adapters.anthropic_messages import AnthropicMessages

            return AnthropicMessages(choice, http_client)
        case "compatible":
            from memory_core.llm.adapters.chat_completions import ChatCompletions

            return ChatCompletions(choice, http_client)
