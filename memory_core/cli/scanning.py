"""threadback scan."""

import json
from pathlib import Path
from typing import get_args

import click

from memory_core import Filters, Memory, Scan, ThreadbackError
from memory_core.cli.building import cap_options, estimate_then_run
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
from memory_core.labels.scans import YES_OR_NO, Per, tidy


@click.command()
@click.argument("name", required=False)
@archive_option
@click.option("--question", help="What to ask of each. A saved scan needs only its name.")
@click.option("--per", type=click.Choice(get_args(Per)), default="conversation", show_default=True)
@click.option("--label", "labels", multiple=True, help="One that it may give; repeat for more. By default, its own.")
@click.option("--learn", is_flag=True, help="For yes or no: read a sample and the doubtful, and learn the rest.")
@filter_options
@click.option("--model", metavar="PROVIDER:NAME", help="openai, anthropic or compatible.")
@base_url_option
@timeout_option
@cap_options
@click.option("--delete", is_flag=True, help="Delete this scan and its labels.")
@json_option
def scan(
    name: str | None,
    archive: Path,
    question: str | None,
    per: Per,
    labels: tuple[str, ...],
    learn: bool,
    filters: Filters,
    model: str | None,
    base_url: str | None,
    timeout: float,
    max_usd: float | None,
    max_tokens: int | None,
    delete: bool,
    as_json: bool,
) -> None:
    """Have a model label every conversation or message, as a column called NAME.

    Without a cap, only the estimate is shown. Without NAME, the saved scans are listed.
    """
    if (name is None and (delete or question or model)) or (name and not (delete or model)):
        raise click.UsageError("Give a NAME, and with it either --model or --delete.")
    with open_existing(archive) as memory:
        if name is None:
            _list(memory.scans(), as_json=as_json)
        elif delete:
            memory.delete_scan(name)
        else:
            labels = labels or (YES_OR_NO if learn else ())
            asked = Scan(name=name, question=question, per=per, labels=labels) if question else _saved(memory, name)
            wanted, choice = asked.model_copy(update={"filters": filters}), chosen_model(model, base_url, timeout)
            estimate = memory.estimate_scan(wanted, choice)
            if learn:
                warn(f"To read every row instead: {estimate.in_brief().lower()}.")
                estimate = memory.estimate_scan(wanted, choice, learn=True)
            estimate_then_run(
                estimate,
                choice,
                lambda: memory.scan(wanted, choice, max_usd=max_usd, max_tokens=max_tokens, learn=learn),
                is_capped=max_usd is not None or max_tokens is not None,
                as_json=as_json,
            )
            if learn:
                warn(" ".join(one.note for one in memory.browser.scan_summaries() if one.scan.name == wanted.name))


def _saved(memory: Memory, name: str) -> Scan:
    if found := next((saved for saved in memory.scans() if saved.name == tidy(name).lower()), None):
        return found
    raise ThreadbackError(f"There is no scan “{name}” yet. Add --question to say what the model should ask of each.")


def _list(scans: list[Scan], *, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps([saved.model_dump(exclude={"filters"}) for saved in scans], ensure_ascii=False))
    else:
        lines = [f"{saved.name} (per {saved.per}): {saved.question}" for saved in scans]
        say("\n".join(lines) or "There are no scans yet. Give a NAME, a --question and a --model to make one.")
