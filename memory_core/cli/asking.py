"""threadback ask."""

import re
import shlex
import sys
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, get_args

import click

from memory_core import Budget, Filters, Scan, ThreadbackError, Trace
from memory_core.ask.request import MOST_EVIDENCE
from memory_core.ask.trace import Method
from memory_core.cli.common import (
    archive_option,
    base_url_option,
    chosen_model,
    filter_options,
    json_option,
    open_existing,
    say,
    timeout_option,
    warn,
)
from memory_core.language.wording import counted, dollars, shortened
from memory_core.llm import cost_in_words
from memory_core.memory import Memory
from memory_core.reports import outcome
from memory_core.text import guess_encoding


@click.command()
@click.argument("question", required=False)
@click.option(
    "--questions",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file with one question a line. With --json, each answer is one line too.",
)
@archive_option
@click.option("--method", type=click.Choice(get_args(Method)), default="auto", show_default=True)
@click.option("--evidence", type=click.IntRange(1, MOST_EVIDENCE), default=10, help="The most messages to return.")
@filter_options
@click.option("--follows", type=int, metavar="ID", help="The question that this follows up, as in “and in April?”.")
@click.option("--as-of", type=click.DateTime(["%Y-%m-%d"]), help="Leave out what was said after this day.")
@click.option("--model", metavar="PROVIDER:NAME", help="openai, anthropic or compatible. Without it, no LLM is called.")
@base_url_option
@timeout_option
@click.option("--image", type=click.File("rb"), help="An image that the question is about.")
@click.option("--send-images", is_flag=True, help="Let the model see that image and the few that matter most.")
@click.option("--max-rounds", type=click.IntRange(0), default=Budget.rounds, show_default=True, help="Of tool calls.")
@click.option("--max-calls", type=click.IntRange(0), default=Budget.tool_calls, show_default=True, help="To tools.")
@click.option("--max-tokens", type=click.IntRange(0), default=Budget.tokens, show_default=True, help="For a question.")
@click.option("--go-ahead", is_flag=True, help="Write a summary although it passes --max-tokens.")
@json_option
def ask(
    question: str | None,
    questions: Path | None,
    archive: Path,
    method: Method,
    evidence: int,
    filters: Filters,
    follows: int | None,
    as_of: datetime | None,
    model: str | None,
    base_url: str | None,
    timeout: float,
    image: BinaryIO | None,
    send_images: bool,
    max_rounds: int,
    max_calls: int,
    max_tokens: int,
    go_ahead: bool,
    as_json: bool,
) -> None:
    """Answer a question, with its evidence, steps and cost."""
    if (question is None) == (questions is None):
        raise click.UsageError("Give either a question or --questions FILE.")
    choice = chosen_model(model, base_url, timeout) if model or base_url else None
    budget, day = Budget(max_rounds, max_calls, max_tokens), as_of.date() if as_of else None
    picture, failed = image.read() if image else None, False
    with open_existing(archive) as memory:
        for text in _read_questions(questions) if questions else [question or ""]:
            trace = memory.ask(
                text,
                method=method,
                model=choice,
                evidence=evidence,
                filters=filters or None,
                follows=follows,
                as_of=day,
                image=picture,
                send_images=send_images,
                budget=budget,
                go_ahead=go_ahead,
            )
            if as_json:
                click.echo(trace.model_dump_json())
            else:
                _print(memory, trace)
            if trace.error:
                warn(f"Error: {trace.error}")
                failed = True
    sys.exit(int(failed))


def _read_questions(path: Path) -> list[str]:
    data = path.read_bytes()
    text = data.decode(guess_encoding(data), "replace").removeprefix("\ufeff")
    lines = [line for line in re.split(r"[\r\n]+", text) if line.strip()]
    if not lines:
        raise ThreadbackError(f"{path} holds no questions. Write one on each line.")
    return lines


def _print(memory: Memory, trace: Trace) -> None:
    say(f"{trace.question}\n\n{outcome.outcome_text(trace)}\n\n{trace.coverage}\n")
    if photos := [f"[{n}] {memory.browser.image_path(image.hash or '')}" for n, image in outcome.photos(trace)]:
        say("\n".join(["To look at:", *photos, ""]))
    if trace.scan:
        say(f"For the estimate, add --model to: {_scan_command(trace.scan)}\n")
    if trace.teachable:
        name, per = trace.teachable.name, trace.teachable.per
        say(f"Or teach it yourself, free: {shlex.join(['threadback', 'teach', name, '--about', name, '--per', per])}\n")
    if estimate := trace.summary_estimate:
        price = "The model has no price" if estimate.cost_usd is None else f"That is about {dollars(estimate.cost_usd)}"
        say(f"{price}. To have it written, ask again with --go-ahead.\n")
    for computation in [] if trace.query else trace.computations:
        say(f"{computation.title}. Covers {computation.coverage}\n")
    if trace.evidence and trace.outcome != "nothing":
        _print_evidence(trace)
    usage = trace.usage
    tokens = counted(usage.input_tokens + usage.output_tokens, "token")
    spent = f"{counted(usage.calls, 'model call')}, {tokens}, {cost_in_words(usage)}" if usage.calls else "no model"
    say(f"Question {trace.id}: {counted(len(trace.steps), 'step')}, {spent}, {trace.seconds:.1f} s\n")
    for notice in trace.notices:
        warn(notice)


def _print_evidence(trace: Trace) -> None:
    say(f"{outcome.EVIDENCE_HEADINGS[trace.outcome]}:")
    for exchange in outcome.exchanges(trace):
        for place, (number, item) in enumerate(exchange):
            origin = [f"{item.time:%Y-%m-%d}" if item.time else None, item.speaker, *item.images]
            words = (item.quote and item.text_at(item.quote)) or item.text
            say(f"{'    ' * bool(place)}[{number}] {', '.join(filter(None, origin))}: {shortened(words, 120)}")
    say("")


def _scan_command(scan: Scan) -> str:
    only = scan.filters
    options: dict[str, Sequence[object]] = {
        "question": [scan.question],
        "per": [scan.per],
        "label": scan.labels,
        "since": [only.since],
        "until": [only.until],
        "speaker": only.speakers,
        "conversation": only.conversations,
        "source": only.sources,
        "where": [f"{name}={value}" for name, values in only.fields for value in values],
    }
    flags = (f"--{name}={value}" for name, values in options.items() for value in values if value)
    return shlex.join(["threadback", "scan", scan.name, *flags])
