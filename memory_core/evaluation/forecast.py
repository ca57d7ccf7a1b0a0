"""What a comparison is likely to cost, before anything is sent."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from memory_core.ask.model.loop import MOST_OUTPUT_TOKENS
from memory_core.evaluation.comparison import fits, ready_asker
from memory_core.evaluation.judge import judge_request
from memory_core.evaluation.plan import BASELINES, Plan
from memory_core.evaluation.runner import question_for
from memory_core.language.wording import dollars
from memory_core.llm import ModelChoice, estimate_request_tokens, likely_usage
from memory_core.memory import Memory
from memory_core.spending import Cap, Meter

SAMPLED_QUESTIONS = 3
REPLY_TOKENS = 150
PROMPT_HEADROOM = 6
"""A call's worst case is a token for each byte of its prompt, at the price of writing that to a cache."""
BASIS = (
    "The low end is one call for each question. The high end has every tool-calling method use its whole budget. "
    "A reasoning model's thinking is extra, and nothing is taken off for a cache."
)


@dataclass(frozen=True)
class Outlay:
    tokens: int = 0
    usd: Decimal | None = Decimal(0)

    def __add__(self, other: "Outlay") -> "Outlay":
        return Outlay(
            self.tokens + other.tokens, None if self.usd is None or other.usd is None else self.usd + other.usd
        )


@dataclass(frozen=True)
class Line:
    name: str
    low: Outlay = Outlay()
    high: Outlay = Outlay()
    too_long: bool = False

    def tokens(self) -> str:
        return "does not fit" if self.too_long else _range(f"{self.low.tokens:,}", f"{self.high.tokens:,}")

    def price(self) -> str:
        return "nothing is sent" if self.too_long else _range(dollars(self.low.usd), dollars(self.high.usd))


@dataclass(frozen=True)
class Forecast:
    lines: list[Line]
    total: Line
    cap: Cap
    """One that should see the run through: in dollars, unless a model is unpriced."""


def first_prompts(memory: Memory, plan: Plan) -> dict[str, int]:
    """Each method's mean, over a few of the questions. It searches the archive, which pricing does not."""
    asker, sample = ready_asker(memory), plan.items[:: math.ceil(len(plan.items) / SAMPLED_QUESTIONS)]
    return {
        method: sum(asker.first_request_tokens(question_for(plan, item, arm)) for item in sample) // len(sample)
        for method, arm in {arm.method: arm for arm in plan.arms}.items()
    }


def forecast(
    memory: Memory, plan: Plan, choices: Mapping[str, ModelChoice], prompts: Mapping[str, int] | None = None
) -> Forecast:
    """At the prices of this moment."""
    meter, questions, prompts = Meter(memory.engine.archive), len(plan.items), prompts or first_prompts(memory, plan)

    def amount(model: str, tokens_in: int, tokens_out: int, times: int = 1) -> Outlay:
        usage = likely_usage(choices[model], tokens_in, tokens_out)
        price = meter.price(choices[model], usage)
        return Outlay(times * (usage.input_tokens + usage.output_tokens), None if price is None else times * price)

    lines, longest = [], 0
    for arm in plan.arms:
        assert arm.model
        first = prompts[arm.method]
        if not first or not fits(choices[arm.model], first):
            lines.append(Line(str(arm), too_long=first > 0))
            continue
        longest, low = max(longest, first), amount(arm.model, first, REPLY_TOKENS, questions)
        replies = REPLY_TOKENS * (plan.budget.rounds + 1)
        high = amount(arm.model, max(plan.budget.tokens - replies, first), replies, questions)
        lines.append(Line(str(arm), low, low if arm.method in BASELINES else high))
    if plan.judge:
        judged = [item for item in plan.items if item.is_open]
        prompt = estimate_request_tokens(judge_request(judged[0], "")) + REPLY_TOKENS
        judging = amount(plan.judge, prompt, REPLY_TOKENS, len(judged) * len(plan.arms))
        lines.append(Line(f"judging · {plan.judge}", judging, judging))
    total = Line("Total", sum((line.low for line in lines), Outlay()), sum((line.high for line in lines), Outlay()))
    # A call is only made if its worst case fits under the cap.
    needed = sum((amount(name, PROMPT_HEADROOM * longest, MOST_OUTPUT_TOKENS) for name in plan.called), total.high)
    in_tokens = Cap(tokens=1000 * math.ceil(needed.tokens / 1000))
    return Forecast(lines, total, in_tokens if needed.usd is None else Cap(math.ceil(100 * needed.usd) / 100))


def _range(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"
