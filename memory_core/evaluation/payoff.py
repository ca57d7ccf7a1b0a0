"""Total cost against the number of questions asked of one archive, with the building of its memory included."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from memory_core.evaluation.plan import BASELINES
from memory_core.evaluation.records import Run, known_usd
from memory_core.evaluation.report import ArmReport, Report, arm_label, total_usd


@dataclass(frozen=True)
class Curve:
    arm: int
    name: str
    start: float
    each: float
    estimated: bool
    supposes_building: bool = False
    """It adds a construction that did not take place."""

    def overtakes(self, other: "Curve") -> int | None:
        """The number of questions from which it is the cheaper, if it starts dearer and ever is."""
        if self.start <= other.start or self.each >= other.each:
            return None
        return math.floor((self.start - other.start) / (other.each - self.each)) + 1


@dataclass(frozen=True)
class Scale:
    """Dollars where everything in view has a price, and tokens otherwise."""

    in_dollars: bool
    priced_for: str | None = None
    """The model whose prices a keyless comparison is shown at."""

    @classmethod
    def of(cls, report: Report, priced_for: str | None) -> "Scale":
        prices = [known_usd(arm.answering) for arm in report.arms]
        prompts = filter(None, (arm.estimated_first_prompt for arm in report.arms))
        prices += [prompt.usd.get(priced_for or "", 0) for prompt in prompts]
        if report.construction and report.construction.measured:
            prices.append(total_usd(report.construction))
        return cls(None not in prices and any(prices), priced_for)

    def each(self, arm: ArmReport) -> float | None:
        """The mean for one question. None where nothing was sent, or could be."""
        if prompt := arm.estimated_first_prompt:
            if self.priced_for not in prompt.usd:
                return None
            return prompt.usd[self.priced_for or ""] if self.in_dollars else prompt.tokens
        if not arm.model or arm.trials == arm.too_long:
            return None
        usage = arm.answering
        total = usage.priced_usd if self.in_dollars else usage.input_tokens + usage.output_tokens
        return total / (arm.trials - arm.too_long)


def curves(run: Run, report: Report, scale: Scale) -> Iterator[Curve]:
    """The baselines use no memory, so they start at nothing."""
    built, histories, supposed = report.construction, len(run.state.construction), set()
    for number, arm in enumerate(report.arms):
        each, name, estimated = scale.each(arm), arm_label(run, number), not arm.model
        if each is None or (estimated and not each):
            continue
        if built is None or arm.method in BASELINES:
            yield Curve(number, name, 0, each, estimated)
        elif built.measured:
            cost = total_usd(built) or 0 if scale.in_dollars else built.tokens
            yield Curve(number, name, cost / histories, each, estimated)
        else:
            yield Curve(number, name, 0, each, estimated)
            model = arm.model or scale.priced_for or ""
            guess = built.usd.get(model) if scale.in_dollars else built.tokens
            if guess and model not in supposed:  # One for each model is enough to show the height of the step.
                supposed.add(model)
                yield Curve(number, f"{name} + model-built memory", guess / histories, each, True, True)
