"""Language models behind one interface, with every call counted and priced. Vendor SDKs load on first use."""

from memory_core.llm.adapters.choosing import connect
from memory_core.llm.bill import Cost, ModelCall, TotalUsage, cost_in_words
from memory_core.llm.calls import call_model, check_connection
from memory_core.llm.choice import KEY_VARIABLES, SUGGESTED_MODELS, ModelChoice, Provider
from memory_core.llm.errors import ErrorKind, ModelError
from memory_core.llm.messages import AssistantMessage, Request, ToolCall, ToolResult, ToolSpec, Turn, UserMessage
from memory_core.llm.model import Model, Reply
from memory_core.llm.picture import Picture
from memory_core.llm.prices import Price, price_of
from memory_core.llm.usage import Usage, estimate_request_tokens, estimate_tokens, likely_usage

__all__ = [
    "KEY_VARIABLES",
    "SUGGESTED_MODELS",
    "AssistantMessage",
    "Cost",
    "ErrorKind",
    "Model",
    "ModelCall",
    "ModelChoice",
    "ModelError",
    "Picture",
    "Price",
    "Provider",
    "Reply",
    "Request",
    "ToolCall",
    "ToolResult",
    "ToolSpec",
    "TotalUsage",
    "Turn",
    "Usage",
    "UserMessage",
    "call_model",
    "check_connection",
    "connect",
    "cost_in_words",
    "estimate_request_tokens",
    "estimate_tokens",
    "likely_usage",
    "price_of",
]
