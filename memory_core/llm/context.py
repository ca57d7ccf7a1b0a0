"""A prompt that does not fit a model is reported, whether the server refuses it or cuts it without a word."""

from memory_core.llm.choice import ModelChoice
from memory_core.llm.errors import ModelError
from memory_core.llm.messages import Request
from memory_core.llm.prices import context_window
from memory_core.llm.usage import Usage, estimate_request_tokens

# No tokeniser packs text this much tighter than the estimate does.
LEAST_SHARE_READ = 0.55
# A prompt that was cut fills the context exactly, and contexts come in multiples of this.
_SIZE_STEP = 2048


def check_fits(choice: ModelChoice, request: Request) -> None:
    tokens, window = estimate_request_tokens(request), context_window(choice)
    if window and tokens > window:
        raise ModelError(
            "too_long",
            f"The prompt is about {tokens:,} tokens, and {choice} holds {window:,}. Nothing was sent. "
            "Use another method, or a model with a longer context.",
        )


def check_was_read_whole(choice: ModelChoice, request: Request, usage: Usage) -> None:
    """Ollama drops the start of a long prompt and answers all the same. Only its token count shows that."""
    sent, read = estimate_request_tokens(request), usage.input_tokens
    if choice.provider != "compatible" or read < _SIZE_STEP // 2:
        return
    if read < LEAST_SHARE_READ * sent or read % _SIZE_STEP == 0:
        raise ModelError(
            "too_long",
            f"The server read {read:,} tokens of a prompt of about {sent:,}, so it cut the prompt to fit its context. "
            "Raise its context length (for Ollama, OLLAMA_CONTEXT_LENGTH), or use another method.",
        )
