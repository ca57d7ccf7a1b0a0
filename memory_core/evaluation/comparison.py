"""A comparison: the user's own questions, put to their own archive in several ways."""

from collections.abc import Sequence

from memory_core.ask.history import save_trace
from memory_core.ask.model.loop import Budget
from memory_core.ask.request import Asker, Question
from memory_core.ask.trace import Method
from memory_core.errors import ThreadbackError
from memory_core.evaluation import runs
from memory_core.evaluation.construction import estimated_construction, measured_construction
from memory_core.evaluation.plan import Arm, Item, Plan
from memory_core.evaluation.records import Cost, Run, Trial
from memory_core.evaluation.runner import Runner, question_for
from memory_core.evaluation.scoring import bare_answer
from memory_core.language.wording import counted, shortened
from memory_core.llm import SUGGESTED_MODELS, ModelChoice, likely_usage
from memory_core.llm.prices import context_window
from memory_core.memory import Memory
from memory_core.spending import Cap

USUAL_METHODS: tuple[Method, ...] = ("auto", "rag", "full-context")
USUAL_PRICES = tuple(f"{provider}:{SUGGESTED_MODELS[provider][0]}" for provider in ("openai", "anthropic"))
"""What a keyless comparison is priced for when no model is named."""


def plan_comparison(
    items: Sequence[Item],
    methods: Sequence[Method] = USUAL_METHODS,
    models: Sequence[str] = (),
    *,
    keyless: bool = False,
    judge: str | None = None,
    budget: Budget | None = None,
    source: str | None = None,
) -> Plan:
    """When `keyless`, the models are priced and never called. `source` is the name of the questions' file."""
    if not methods:
        raise ThreadbackError("No method is chosen. Choose at least one.")
    keyless, names = keyless or not models, tuple(dict.fromkeys(models))
    answerers: Sequence[str | None] = [None] if keyless else names
    return Plan(
        kind="comparison",
        title=f"{source}: {counted(len(items), 'question')}" if source else shortened(items[0].text, 120),
        items=tuple(items),
        arms=tuple(Arm(method=method, model=model) for model in answerers for method in dict.fromkeys(methods)),
        judge=judge if not keyless and any(item.is_open for item in items) else None,
        priced_for=(names or USUAL_PRICES) if keyless else (),
        budget=budget or Budget(),
    )


def ready_asker(memory: Memory) -> Asker:
    """Without the vector index, `rag` would find nothing and the comparison would flatter the rest."""
    asker = memory.answers.asker()
    if not asker.messages:
        raise ThreadbackError("This archive is empty. Import something before comparing.")
    memory.engine.archive.claim()
    return asker


def run_comparison(memory: Memory, runner: Runner, run_id: int) -> None:
    with runner.sitting(run_id) as run:
        asker = ready_asker(memory)
        if asker.shortfalls:
            run.note("The import was not finished when some of these questions were asked.")
        if runner.pending(0):
            # Otherwise the first method would be charged with the seconds that the local models take to load.
            runner.checkpoint("Loading the search models")
            asker.ask(Question(run.plan.items[0].text))
        runner.work_through(0, _OwnArchive(asker, runner))
        runner.checkpoint("Pricing construction")
        choices = [runner.choices[name] for name in run.plan.answerers or run.plan.priced_for]
        built = measured_construction(memory)
        run.state.construction[0] = built or estimated_construction(memory, runner.meter, choices)


def compare_keyless(memory: Memory, items: Sequence[Item], methods: Sequence[Method] = USUAL_METHODS) -> Run:
    """Makes a free comparison, priced for the usual models, and waits for it."""
    plan = plan_comparison(items, methods)
    runner = Runner(memory, plan, [ModelChoice.parse(name) for name in plan.priced_for], Cap())
    ready_asker(memory)
    run_comparison(memory, runner, runs.create_run(memory, plan).id)
    return runner.run


def fits(choice: ModelChoice, tokens: int) -> bool:
    window = context_window(choice)
    return not window or likely_usage(choice, tokens).input_tokens <= window


class _OwnArchive:
    def __init__(self, asker: Asker, runner: Runner) -> None:
        self._asker = asker
        self._runner = runner

    def attempt(self, trial: Trial) -> None:
        runner, plan = self._runner, self._runner.plan
        question = question_for(plan, plan.items[trial.item], plan.arms[trial.arm])
        trace = runner.ask(trial, question, self._asker.ask)
        save_trace(self._asker.archive, trace, listed=False)
        trial.trace_id = trace.id
        if plan.priced_for:
            trial.first_prompt = self._priced(trace.estimated_tokens or self._asker.first_request_tokens(question))
        if trial.failure or trace.answer_kind != "estimate":  # Keyless full-context gives nothing to grade.
            runner.grade(trial, trace)

    def write_off(self, trial: Trial) -> None:
        self._runner.grade(trial, None)

    def answer_of(self, trial: Trial) -> str:
        trace = self._runner.host.trace(trial.trace_id or 0)
        return "" if trace.forgotten else bare_answer(trace)

    def _priced(self, tokens: int) -> Cost:
        """A model that could not hold the prompt gets no entry."""
        runner = self._runner
        choices = [runner.choices[name] for name in runner.plan.priced_for]
        prices = {str(c): runner.meter.price(c, likely_usage(c, tokens)) for c in choices if fits(c, tokens)}
        return Cost(tokens=tokens, usd={name: None if usd is None else float(usd) for name, usd in prices.items()})
