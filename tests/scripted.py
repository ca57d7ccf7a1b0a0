"""A model that says what a test tells it to."""

import json
from collections import deque
from itertools import count

from memory_core.llm import AssistantMessage, ModelChoice, ModelError, Reply, ToolCall, Usage

PRICED_CHOICE = ModelChoice("openai", "gpt-5.4-mini")
USAGE = Usage(input_tokens=100, output_tokens=20)
_call_numbers = count(1)


class ScriptedModel:
    """Gives its replies in order. Each is a str, an AssistantMessage, a ModelError, or a function of the Request.

    Retries do not wait. An error at the end of the script is raised again for each of them.
    """

    def __init__(self, *replies, choice=PRICED_CHOICE):
        self.choice = choice
        self.requests = []
        self._replies = deque(replies)

    def complete(self, request):
        self.requests.append(request)
        assert self._replies, f"The script has no reply for request {len(self.requests)}"
        reply = self._replies.popleft()
        if callable(reply):
            reply = reply(request)
        if isinstance(reply, ModelError):
            if not self._replies:
                self._replies.append(reply)
            reply.retry_after = reply.retry_after or 0
            raise reply
        return Reply(AssistantMessage(reply) if isinstance(reply, str) else reply, USAGE)


def calls(name, /, **arguments):
    """A turn that calls one tool."""
    return AssistantMessage(tool_calls=(ToolCall(f"call_{next(_call_numbers)}", name, json.dumps(arguments)),))
