"""threadback spending, with its prices and caps."""

import json
import sys
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import click

from memory_core.cli.common import base_url_option, fail_on, json_option, open_existing, printable, say, warn
from memory_core.language.wording import counted, dollars
from memory_core.llm import Price
from memory_core.spending import policy, report, today
from memory_core.spending.ledger import Entry, read_ledger
from memory_core.spending.report import GROUPINGS, Grouping, Total

DAY = click.DateTime(["%Y-%m-%d"])


@click.group(invoke_without_command=True)
@click.option("--archive", type=click.Path(path_type=Path, file_okay=False), help="Only the archive in this folder.")
@click.option("--since", type=DAY, metavar="YYYY-MM-DD", help="The first day.")
@click.option("--until", type=DAY, metavar="YYYY-MM-DD", help="The last day.")
@click.option("--by", type=click.Choice(GROUPINGS), multiple=True, help="Add up by this. Repeatable. [default: all]")
@click.option("--calls", is_flag=True, help="List the single calls.")
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.pass_context
def spending(
    context: click.Context,
    archive: Path | None,
    since: datetime | None,
    until: datetime | None,
    by: Sequence[Grouping],
    calls: bool,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Show what model calls have cost, in all archives."""
    if command := context.invoked_subcommand:
        if any(context.params.values()):
            raise click.UsageError(f"Options before `{command}` are the ledger's. See `spending {command} --help`.")
        return
    if as_json and as_csv:
        raise click.UsageError("Choose either --json or --csv.")
    if by and calls:
        raise click.UsageError("Choose either --by or --calls.")
    if since and until and since > until:
        raise click.UsageError("--since is later than --until. Swap them.")
    if archive:
        open_existing(archive).close()
    entries, left_out = read_ledger(
        since.date() if since else None, until.date() if until else None, archive.expanduser() if archive else None
    )
    by = list(dict.fromkeys(by or GROUPINGS))
    if as_json:
        rows = report.call_rows(entries) if calls else report.total_rows(entries, by)
        _print_json({"total": Total.of(entries).row(), "rows": rows})
    elif as_csv:
        data = report.calls_csv(entries) if calls else report.totals_csv(entries, by)
        click.echo(printable(data.decode("utf-8-sig")) if sys.stdout.isatty() else data, nl=False)
    elif entries:
        say(_readable_calls(entries) if calls else _readable_totals(entries, by))
        total = Total.of(entries)
        say(f"\nIn all: {counted(total.calls, 'call')}, {counted(total.tokens, 'token')}, {total.cost_in_words()}.")
    else:
        say("No model calls are recorded" + (" for those days." if since or until else "."))
    fail_on(left_out)


@spending.command()
@click.argument("model", required=False, metavar="[PROVIDER:NAME]")
@click.option("--input", metavar="USD", help="Per million input tokens.")
@click.option("--output", metavar="USD", help="Per million output tokens, reasoning included.")
@click.option("--cached", metavar="USD", help="Per million read from the cache. [default: as input]")
@click.option("--cache-write", metavar="USD", help="Per million written to the cache. [default: as input]")
@click.option("--remove", is_flag=True, help="Drop your price, and go back to the listed one.")
@base_url_option
@json_option
def prices(model: str | None, remove: bool, base_url: str | None, as_json: bool, **rates: str | None) -> None:
    """Show the listed prices beside your own, or set your price for a model."""
    setting = any(rate is not None for rate in rates.values())
    if setting and remove:
        raise click.UsageError("Choose either rates or --remove.")
    if not model and (setting or remove or base_url):
        raise click.UsageError("Name the model, as PROVIDER:NAME.")
    if model and (setting or remove):
        policy.prices_for(model, base_url)  # A wrong address is refused before anything is saved.
        if remove:
            policy.remove_price(model)
        else:
            policy.set_price(model, **rates)
        warn(policy.PAST_CALLS)
    found = [policy.prices_for(name, base_url) for name in ([model] if model else policy.usual_models())]
    if as_json:
        _print_json(
            [{"model": p.model, "listed": p.listed and p.listed.rates(), "own": p.own and p.own.rates()} for p in found]
        )
    else:
        say("US dollars per million tokens: input / cached / cache write / output")
        say(
            _grid(
                ["model", "listed", "yours"],
                [[p.model, _rates(p.listed, "unpriced"), _rates(p.own, "")] for p in found],
            )
        )


@spending.command()
@click.option("--question", "question_usd", metavar="USD", help="The most that one question may cost, or `none`.")
@click.option("--day", "day_usd", metavar="USD", help="The most that a day's calls may cost, or `none`.")
@json_option
def caps(as_json: bool, **given: str | None) -> None:
    """Show or set the caps, which are checked before every call."""
    if changes := {name: None if usd.lower() == "none" else usd for name, usd in given.items() if usd is not None}:
        policy.set_caps(**changes)
    saved = policy.load_policy()
    if as_json:
        _print_json({"question_usd": saved.question_usd, "day_usd": saved.day_usd, "today_usd": today.counted()})
    else:
        question, day = ("no cap" if usd is None else dollars(usd) for usd in (saved.question_usd, saved.day_usd))
        say(f"A question: {question}\nA day: {day} ({dollars(today.counted())} counted today, at known prices)")


def _print_json(content: object) -> None:
    click.echo(json.dumps(content, ensure_ascii=False, default=float))


def _rates(price: Price | None, missing: str) -> str:
    return price.in_words() if price else missing


def _readable_totals(entries: Sequence[Entry], by: Sequence[Grouping]) -> str:
    rows = [[*key, f"{total.calls:,}", *_figures(total)] for key, total in report.totals(entries, by).items()]
    return _grid([*by, "calls", "input", "cached", "output", "cost"], rows)


def _readable_calls(entries: Sequence[Entry]) -> str:
    rows = []
    for entry in entries:
        started = f"{entry.call.started.astimezone():%Y-%m-%d %H:%M:%S}"
        rows.append(
            [started, entry.model, entry.archive, entry.purpose, *_figures(Total.of([entry])), entry.call.error or ""]
        )
    return _grid(["started", "model", "archive", "purpose", "input", "cached", "output", "cost", "error"], rows)


def _figures(total: Total) -> list[str]:
    tokens = (total.usage.input_tokens, total.usage.cached_tokens, total.usage.output_tokens)
    return [*(f"{count:,}" for count in tokens), total.cost_in_words()]


def _grid(names: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(names, *rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in (names, *rows))
