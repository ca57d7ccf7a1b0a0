"""Scripted replies that read their prompt."""

import json
import re

from memory_core.llm import ModelError


def citing(words, answer):
    """Answers, citing the message in the prompt that holds the words."""

    def reply(request):
        (number,) = re.findall(rf"\[m(\d+)\][^\n]*{words}", request.turns[0].text)
        return f"{answer} [m{number}]"

    return reply


def verdict(correct):
    return json.dumps({"reason": "It quotes the boiler.", "correct": correct})


def failing(kind):
    return ModelError(kind, f"The server said {kind} about the boiler.")
