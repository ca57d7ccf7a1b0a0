"""One question's answers side by side, and the evidence that they share and miss."""

from collections import Counter

import streamlit as st

from memory_core import Memory, Trace
from memory_core.ask.trace import Evidence
from memory_core.evaluation.records import Metric, Run, Trial
from memory_core.evaluation.report import arm_label
from memory_core.evaluation.sheets import estimated_price, trace_of
from memory_core.language.wording import counted, shortened
from memory_core.llm import TotalUsage, cost_in_words
from memory_core.reports.wording import byline
from memory_core.ui.shared import plain, shell
from memory_core.ui.shared.outcome import card, show_outcome

CARDS_ACROSS = 3
# For each metric, what a score of 1 and of 0 are called.
_VERDICTS: dict[Metric, tuple[str, str]] = {
    "judge": ("Judged correct", "Judged wrong"),
    "choice": ("Right option", "Wrong option"),
    "declined": ("Rightly declined", "Should have declined"),
    "contains": ("Has the expected words", "Lacks the expected words"),
}


def show_answers(memory: Memory, run: Run) -> None:
    items, number = run.plan.items, 0
    if len(items) > 1:
        number = st.selectbox(
            "Question",
            range(len(items)),
            format_func=lambda n: f"{n + 1}. {shortened(items[n].text, 140)}",
            key=f"question_of_{run.id}",
            label_visibility="collapsed",
        )
    if items[number].text != run.plan.title and (len(items) == 1 or len(items[number].text) > 140):
        plain.text(items[number].text, "strong")
    if expected := "not found" if items[number].unanswerable else items[number].expected:
        plain.text(f"Expected: {expected}", "muted")
    trials = [trial for arm in range(len(run.plan.arms)) if (trial := run.trials.get((number, arm)))]
    traces = {trial.arm: trace for trial in trials if (trace := trace_of(memory, trial))}
    across = 2 if len(trials) in (2, 4) else CARDS_ACROSS
    for start in range(0, len(trials), across):
        for column, trial in zip(st.columns(across), trials[start : start + across], strict=False):
            trace = traces.get(trial.arm)
            with column, card(None if trial.failure else trace, height="stretch"):
                _show_card(memory, run, trial, trace)
    if not trials:
        st.caption("This question has not been asked yet.")
    # After a failure, a trace's evidence is the local answer's and not the method's.
    _show_overlap(run, {arm: trace for arm, trace in traces.items() if trace.evidence and not trace.error})


def _show_card(memory: Memory, run: Run, trial: Trial, trace: Trace | None) -> None:
    plain.text(arm_label(run, trial.arm), "strong")
    if badges := _badges(trial):
        st.markdown(" ".join(badges))
    with st.container(height="stretch", gap="xsmall", key=f"side-by-side-{trial.arm}"):
        if trace and trace.forgotten:
            plain.text(trace.answer, "muted")
        elif trial.failure:
            reason = trace.error if trace else trial.answer
            plain.note(reason or "It failed unexpectedly. The log has the cause.", "error")
        elif trace and trace.answer_kind == "estimate":
            plain.text(
                f"Only a model can answer this way. It would read all {trace.messages_total:,} messages.", "muted"
            )
        elif trace:
            show_outcome(memory, trace)
        elif trial.answer:
            plain.text(shortened(trial.answer, 600))
        else:
            plain.text(
                "Its trace has been deleted." if trial.trace_id else "It ranks messages, and gives no answer.", "muted"
            )
    plain.text(_bill(run, trial), "muted")
    if trace:
        query = {"archive": shell.current_archive(), "question": str(trace.id)}
        st.page_link(shell.PAGES["Ask"][0], label="Open the trace", icon=":material/route:", query_params=query)


def _badges(trial: Trial) -> list[str]:
    badges = []
    if metric := next((metric for metric in _VERDICTS if metric in trial.scores), None):
        right, wrong = _VERDICTS[metric]
        badges.append(f":green-badge[{right}]" if trial.scores[metric] else f":red-badge[{wrong}]")
    if "f1" in trial.scores:
        badges.append(f":gray-badge[F1 {100 * trial.scores['f1']:.0f}]")
    if "recall@10" in trial.scores:
        badges.append(f":gray-badge[Recall at 10: {trial.scores['recall@10']:.0%}]")
    return badges


def _bill(run: Run, trial: Trial) -> str:
    usage, seconds = TotalUsage.of(trial.calls), f"{trial.seconds:.1f} s"
    if usage.calls:
        tokens = f"{usage.input_tokens:,} in ({usage.cached_tokens:,} cached) · {usage.output_tokens:,} out"
        return f"{cost_in_words(usage)} · {counted(usage.calls, 'call')} · {seconds}\n{tokens}"
    prompt = trial.first_prompt
    if prompt is None:
        return f"No model call · {seconds}"
    if not prompt.tokens:
        return f"No model · {seconds}\nIt would send no prompt."
    model = run.plan.priced_for[0]
    price = estimated_price(prompt, model)
    return f"No model · {seconds}\nEstimated first prompt: ≈ {prompt.tokens:,} tokens, {price} with {model}"


def _show_overlap(run: Run, traces: dict[int, Trace]) -> None:
    if len(traces) < 2:
        return
    evidence: dict[int, Evidence] = {item.id: item for trace in traces.values() for item in trace.evidence}
    marks = {
        arm_label(run, arm): {
            item.id: f"★ cited [{rank}]" if rank in trace.citations else f"found, no. {rank}"
            for rank, item in enumerate(trace.evidence, 1)
        }
        for arm, trace in traces.items()
    }
    finders = Counter(id_ for found in marks.values() for id_ in found)
    citers = Counter(trace.evidence[number - 1].id for trace in traces.values() for number in trace.citations)
    shared = sum(count == len(marks) for count in finders.values())
    alone = sum(count == 1 for count in finders.values())
    with st.expander(f"Evidence: {counted(shared, 'message')} shared by all, {alone:,} found by one method alone"):
        rows = [
            {"Message": _words(evidence[id_]), "From": byline(evidence[id_])}
            | {label: found.get(id_, "–") for label, found in marks.items()}
            for id_ in sorted(evidence, key=lambda id_: (-citers[id_], -finders[id_]))
        ]
        st.dataframe(rows, hide_index=True, column_config={"Message": st.column_config.TextColumn(width="large")})
        st.caption("A dash is a miss. Full-context reads everything, so only what it cited is listed.")


def _words(item: Evidence) -> str:
    return shortened(item.text_at(item.quote) if item.quote else item.text or ", ".join(item.images), 300)
