"""Which way of answering cost least, and by how much."""

from memory_core.evaluation.payoff import Scale
from memory_core.evaluation.records import Run, Trial
from memory_core.evaluation.report import arm_label
from memory_core.language.wording import counted, dollars
from memory_core.llm import TotalUsage


def cheapest_in_words(run: Run, scale: Scale) -> str:
    """Over the questions that they all got through, or a method would look cheap by failing or by being cut short."""
    costs: dict[int, dict[int, float]] = {}
    for (item, arm), trial in sorted(run.trials.items()):
        if (cost := _cost(run, trial, scale)) is not None:
            costs.setdefault(arm, {})[item] = cost
    if len(costs) < 2 or not (shared := set.intersection(*map(set, costs.values()))):
        return ""
    means = {arm_label(run, arm): sum(own[item] for item in shared) / len(shared) for arm, own in costs.items()}
    (name, least), *others = sorted(means.items(), key=lambda pair: pair[1])

    def amount(mean: float) -> str:
        return "about " * bool(scale.priced_for and mean) + (
            dollars(mean) if scale.in_dollars else counted(round(mean), "token")
        )

    def beside(mean: float) -> str:
        times = mean / least if least else 0
        if not times:
            return amount(mean)
        return "about the same" if times < 1.05 else f"{times:,.{int(times < 10)}f} times as much"

    words = f"{name} is the cheapest, at {amount(least)} a question. "
    words += "; ".join(f"{other} {'costs' if scale.in_dollars else 'uses'} {beside(mean)}" for other, mean in others)
    if scale.priced_for:
        words += f". That is for first prompts alone, with {scale.priced_for}"
    if len(shared) < len(run.plan.items):
        words += f". It counts only the {counted(len(shared), 'question')} that each got through"
    return f"{words}."


def _cost(run: Run, trial: Trial, scale: Scale) -> float | None:
    if prompt := trial.first_prompt:
        if (model := scale.priced_for or "") not in prompt.usd:
            return None
        return prompt.usd[model] if scale.in_dollars else prompt.tokens
    usage = TotalUsage.of(trial.calls)
    if trial.failure or usage.unknown_calls or not run.plan.arms[trial.arm].model:
        return None
    return usage.cost_usd if scale.in_dollars else usage.input_tokens + usage.output_tokens
