"""threadback build."""

import json
import sys
from pathlib import Path
from typing import get_args

import click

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
from memory_core.ingest.model_tasks import Target
from memory_core.language.wording import counted, dollars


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
@click.option("--max-usd", type=click.FloatRange(0), help="The most that this run may cost.")
@click.option("--max-tokens", type=click.IntRange(0), help="The most tokens that this run may use.")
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
        estimate = memory.estimate_build(choice, target=target, send_images=send_images, conversation=conversation)
        tokens = counted(estimate.input_tokens + estimate.output_tokens, "token")
        warn(
            f"Estimate: {counted(estimate.messages, 'message')} will go to {choice.destination} in "
            f"{counted(estimate.calls, 'call')}, about {tokens}, {dollars(estimate.cost_usd)}."
        )
        report = None
        if max_usd is None and max_tokens is None:
            warn("Nothing was sent. To go ahead, add --max-usd or --max-tokens.")
        else:
            report = memory.build(
                choice,
                max_usd=max_usd,
                max_tokens=max_tokens,
                target=target,
                send_images=send_images,
                conversation=conversation,
            )
    if as_json:
        click.echo(json.dumps({"estimate": estimate.model_dump(), "report": report and report.model_dump()}))
    elif report:
        say(report.summary())
    if report and report.error:
        warn(f"Error: {report.error}")
        sys.exit(1)
