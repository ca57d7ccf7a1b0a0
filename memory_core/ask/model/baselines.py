"""`rag` and `full-context`: one call each, with the same instructions and dated excerpts as the other methods."""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter

from sqlmodel import col, select

from memory_core.ask.answer import Answer, not_found, not_sure
from memory_core.ask.evidence import annotate
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.model import prompts
from memory_core.ask.model.acceptance import accept
from memory_core.ask.model.briefing import SAMPLED_MESSAGES, Briefing
from memory_core.ask.model.loop import Dialogue
from memory_core.ask.trace import Evidence, Step
from memory_core.language.wording import counted, dollars
from memory_core.llm import (
    SUGGESTED_MODELS,
    ModelChoice,
    ModelError,
    Request,
    UserMessage,
    estimate_request_tokens,
    likely_usage,
    price_of,
)
from memory_core.llm.prices import context_window
from memory_core.spending.policy import load_policy
from memory_core.store.messages import in_order
from memory_core.store.models import StoredMessage

# No model holds more, so a larger archive is refused without being loaded.
LONGEST_CONTEXT = 10_000_000


def nearest_only(inquiry: Inquiry, evidence: list[Evidence]) -> Answer:
    """The answer of `rag` when no model gives one."""
    if not evidence:
        return not_found(inquiry, "No message has a vector to compare with.")
    if inquiry.trace.error:
        return not_sure("The model gave no usable answer from the nearest messages.", evidence)
    return not_sure("Without a model, rag finds the nearest messages and does not read them.", evidence)


def after_failure(inquiry: Inquiry, closest: list[Evidence]) -> Answer:
    """The answer of `full-context` when its model fails. It states nothing, since a baseline must not borrow ours."""
    answer = not_sure("The model gave no usable answer, so the local search found the closest passages.", closest)
    return replace(answer, estimated_tokens=_prompt_tokens(inquiry, _all_ids(inquiry)))


def ask_about_nearest(
    inquiry: Inquiry, evidence: list[Evidence], briefing: Briefing, dialogue: Dialogue, limit: int
) -> Answer:
    return _accept(inquiry, dialogue.without_tools(briefing.opening_with(evidence)), briefing, limit)


def ask_about_everything(inquiry: Inquiry, briefing: Briefing, dialogue: Dialogue, limit: int) -> Answer:
    started, ids = perf_counter(), _all_ids(inquiry)
    if len(ids) > SAMPLED_MESSAGES and (tokens := _prompt_tokens(inquiry, ids)) > LONGEST_CONTEXT:
        raise ModelError("too_long", f"At about {tokens:,} tokens, the archive fits no model. Use another method.")
    evidence = [
        item for i in range(0, len(ids), SAMPLED_MESSAGES) for item in annotate(inquiry, ids[i : i + SAMPLED_MESSAGES])
    ]
    opening = briefing.opening_with(evidence, whole=True)
    reason, summary = "The baseline: everything in one prompt.", f"Loaded {counted(len(ids), 'message')}"
    inquiry.record(
        Step(tool="read_all", arguments={}, reason=reason, summary=summary, seconds=perf_counter() - started)
    )
    reused = opening.rfind("</messages>") if inquiry.one_of_many else 0
    answer = _accept(inquiry, dialogue.without_tools(opening, reused=max(reused, 0)), briefing, limit)
    # The rest were read too, but in no order of merit.
    return replace(answer, evidence=answer.evidence[: len(answer.citations)])


def price_everything(inquiry: Inquiry) -> Answer:
    """The answer of `full-context` without a model."""
    if not inquiry.trace.messages_total:
        return not_found(inquiry, "There is nothing to read.")
    ids = _all_ids(inquiry)
    tokens = _prompt_tokens(inquiry, ids)
    prices = []
    for provider in ("openai", "anthropic"):
        choice = ModelChoice(provider, SUGGESTED_MODELS[provider][0])
        cost = price_of(choice, likely_usage(choice, tokens), load_policy().prices)
        too_long = tokens > (context_window(choice) or tokens)
        prices.append(f"{'too long for' if too_long else f'{dollars(cost)} with'} {choice}")
    text = (
        f"No answer: full-context needs a model. Its prompt would hold {counted(len(ids), 'message')}, an estimated "
        f"{tokens:,} tokens for each question: {'; '.join(prices)}."
    )
    return Answer("estimate", text, estimated_tokens=tokens)


def _accept(inquiry: Inquiry, text: str, briefing: Briefing, limit: int) -> Answer:
    if answer := accept(inquiry, text, briefing, limit):
        return answer
    raise ModelError("malformed", prompts.UNSUPPORTED)


def _all_ids(inquiry: Inquiry) -> Sequence[int]:
    query = select(StoredMessage.id).where(*inquiry.scope.conditions()).order_by(col(StoredMessage.conversation_id))
    return list(inquiry.session.exec(in_order(query)))


def _prompt_tokens(inquiry: Inquiry, ids: Sequence[int]) -> int:
    briefing = Briefing(inquiry)
    bare = Request(prompts.system_prompt(with_tools=False), (UserMessage(briefing.around({"messages": [""]})),))
    return estimate_request_tokens(bare) + briefing.tokens_of(ids)
