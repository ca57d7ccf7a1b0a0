"""threadback build."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import get_args

import click

from memory_core import ModelChoice
from memory_core.cli.common import (
    archive_option,
    base_url_option,
    chosen_model,
    json_option,
    open_existing,
    say,
    timeout_option,
    warn,
)
from memory_core.ingest.model_build import BuildReport
from memory_core.ingest.model_plan import BuildEstimate
from memory_core.ingest.model_tasks import Target


def cap_options(command: Callable[..., None]) -> Callable[..., None]:
    usd = click.option("--max-usd", type=click.FloatRange(0), help="The most that this run may cost.")
    tokens = click.option("--max-tokens", type=click.IntRange(0), help="The most tokens that this run may use.")
    return usd(tokens(command))


@click.command()
@archive_option
@click.option("--model", required=True, metavar="PROVIDER:NAME", help="openai, anthropic or compatible.")
@base_url_option
@timeout_option
@click.option(
    "--target", type=click.Choice(get_args(Target)), default="graph", show_default=True, help="What to add to."
)
@click.option("--send-images", is_flag=True, help="For tables: send a vision model the images, not just their text.")
@click.option("--conversation", help="Read only the conversation with this name.")
@cap_options
@json_option
def build(
    archive: Path,
    model: str,
    base_url: str | None,
    timeout: float,
    target: Target,
    send_images: bool,
    conversation: str | None,
    max_usd: float | None,
    max_tokens: int | None,
    as_json: bool,
) -> None:
    """Have a model read the archive and add to its graph or tables. Without a cap, only the estimate is shown."""
    choice = chosen_model(model, base_url, timeout)
    with open_existing(archive) as memory:
        estimate_then_run(
            memory.estimate_build(choice, target=target, send_images=send_images, conversation=conversation),
            choice,
            lambda: memory.build(
                choice,
                max_usd=max_usd,
                max_tokens=max_tokens,
                target=target,
                send_images=send_images,
                conversation=conversation,
            ),
            is_capped=max_usd is not None or max_tokens is not None,
            as_json=as_json,
        )


def estimate_then_run(
    estimate: BuildEstimate, choice: ModelChoice, run: Callable[[], BuildReport], *, is_capped: bool, as_json: bool
) -> None:
    """Giving a cap is how the estimate is approved."""
    warn(estimate.summary(choice))
    if not is_capped:
        warn("Nothing was sent. To go ahead, add --max-usd or --max-tokens.")
    report = run() if is_capped else None
    if as_json:
        click.echo(json.dumps({"estimate": estimate.model_dump(), "report": report and report.model_dump()}))
    elif report:
        say(report.summary())
    if report and report.error:
        warn(f"Error: {report.error}")
        sys.exit(1)
