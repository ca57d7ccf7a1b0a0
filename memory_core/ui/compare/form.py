"""Sets up a comparison: questions, methods and models, then an estimate, a cap and the start."""

from typing import get_args

import streamlit as st

from memory_core import Memory, ModelChoice
from memory_core.ask.trace import Method
from memory_core.evaluation import background, runs
from memory_core.evaluation.comparison import USUAL_METHODS, USUAL_PRICES, plan_comparison, ready_asker
from memory_core.evaluation.forecast import BASIS, Forecast, first_prompts, forecast
from memory_core.evaluation.plan import Item, Plan
from memory_core.evaluation.question_files import SUFFIXES, item_for, read_questions
from memory_core.evaluation.runner import Runner
from memory_core.language.wording import counted
from memory_core.llm import SUGGESTED_MODELS
from memory_core.spending import Cap
from memory_core.ui.compare.models import cap_input, check_keys, destinations, lacking_keys
from memory_core.ui.shared import access, plain, preferences, shell
from memory_core.ui.shared.preferences import choice_for

METHODS_EXPLAINED = (
    "**auto** searches locally first. **reconstruct** has the model walk the graph. **analytic** computes over tables. "
    "The baselines: **rag** sends the ten nearest messages, and **full-context** the whole archive."
)
NO_JUDGE = "No judge"


def show_form(memory: Memory) -> None:
    st.markdown("See what each way of answering costs on this archive, and what it gets.")
    asking, answering = st.columns(2, border=True)
    items: list[Item] = []
    with asking, shell.shown_errors():
        items, source = _questions()
    with answering:
        methods = st.pills("Methods", get_args(Method), selection_mode="multi", default=list(USUAL_METHODS))
        st.caption(METHODS_EXPLAINED)
        choices = {str(choice): choice for choice in map(choice_for, _model_names())}
        callable_ = bool(choices) and not access.is_read_only() and not lacking_keys(choices.values())
        judge = None
        if callable_ and any(item.is_open for item in items):
            judge = st.selectbox("Judge", [*choices, NO_JUDGE], help="Grades each answer against the expected one.")
    ready = bool(items and methods)
    with st.container(horizontal=True):
        estimating = callable_ and st.button("Estimate the price", type="primary", disabled=not ready)
        free = st.button("Compare without a model", type="secondary" if callable_ else "primary", disabled=not ready)
    _explain_keyless(choices)
    if not ready:
        return
    judge, budget = None if judge == NO_JUDGE else judge, preferences.load().budget
    plan = plan_comparison(
        items, methods, list(choices), keyless=free or not callable_, judge=judge, budget=budget, source=source
    )
    if free:
        _start(memory, plan, Cap())
    # Counting searches the archive, so it is done on request and kept for this very plan. Pricing is done each time.
    selection = (shell.current_archive(), plan.fingerprint(), memory.status().messages)
    if estimating:
        with st.spinner("Counting the prompts"):
            st.session_state["forecast"] = (selection, first_prompts(memory, plan))
    estimated, prompts = st.session_state.get("forecast", (None, None))
    if estimated == selection:
        _offer(memory, plan, forecast(memory, plan, choices, prompts), list(choices.values()))


def _questions() -> tuple[list[Item], str | None]:
    one = "One question"
    if st.segmented_control("Ask", [one, "A set of questions"], default=one, required=True) == one:
        question = st.text_input("Question", placeholder="Ask about this archive")
        expected = st.text_input("Expected answer", placeholder="Optional. With one, the answers are scored.")
        return [item_for(question, expected)] if question.strip() else [], None
    file = st.file_uploader("Questions", type=list(SUFFIXES))
    st.caption(
        "Text with one on each line, or CSV or JSON Lines with `question` and optionally `expected`. "
        "Where the archive holds no answer, expect `not found`."
    )
    if file is None:
        return [], None
    items = read_questions(file.name, file.getvalue())
    st.caption(f"{counted(len(items), 'question')}, {sum(bool(i.expected) for i in items):,} with an expected answer")
    st.dataframe([{"Question": i.text, "Expected": i.expected or ""} for i in items], hide_index=True, height=180)
    return items, file.name


def _model_names() -> list[str]:
    settings = preferences.load()
    own = [f"{settings.provider}:{settings.model_name(settings.provider)}"] if settings.provider else []
    hosted = [f"{provider}:{name}" for provider in ("openai", "anthropic") for name in SUGGESTED_MODELS[provider]]
    return st.multiselect(
        "Models",
        list(dict.fromkeys([*own, *hosted])),
        own or list(USUAL_PRICES),
        accept_new_options=True,
        placeholder="Choose, or type PROVIDER:NAME",
        help="Type any other as PROVIDER:NAME. A compatible server's address is the one in Settings.",
    )


def _explain_keyless(choices: dict[str, ModelChoice]) -> None:
    text = "Without a model, nothing is sent or spent: you get each method's local answer, and its first prompt priced."
    if not access.is_read_only() and (lacking := lacking_keys(choices.values())):
        text += f" To call {' and '.join(lacking)}, enter a key in Settings."
    plain.text(text, "muted")


def _offer(memory: Memory, plan: Plan, outlook: Forecast, choices: list[ModelChoice]) -> None:
    with st.container(border=True):
        st.markdown(":orange-badge[Estimate] Nothing has been sent yet.")
        lines = [*outlook.lines, outlook.total]
        rows = [
            {"For": line.name, "Estimated tokens": line.tokens(), "Estimated price": line.price()} for line in lines
        ]
        st.dataframe(rows, hide_index=True)
        st.caption(BASIS)
        whole = any(arm.method == "full-context" for arm in plan.arms)
        sent = "With full-context, the whole archive goes" if whole else "The questions and the excerpts for them go"
        plain.note(f"{sent} to {destinations(choices)}.", "warning" if whole else "info")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            cap = cap_input(outlook.cap)
            # By its key, a click on an estimate that has since changed starts nothing.
            pressed = st.button("Send and compare", f"send for {outlook.total.price()}", type="primary")
        if pressed:
            check_keys(choices)
            _start(memory, plan, cap)


def _start(memory: Memory, plan: Plan, cap: Cap) -> None:
    runner = Runner(memory, plan, [choice_for(name) for name in [*plan.called, *plan.priced_for]], cap)
    ready_asker(memory)
    run = runs.create_run(memory, plan)
    background.start(memory, runner, run.id)
    st.session_state.pop("forecast", None)
    st.query_params["run"] = str(run.id)
    st.rerun()
