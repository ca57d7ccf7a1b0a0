"""An answer as Markdown. Text from the archive is escaped or fenced, so that no viewer takes it for markup."""

import re
from collections.abc import Iterable, Iterator, Sequence

from memory_core.ask.trace import Statement, Trace
from memory_core.reports import outcome, wording
from memory_core.reports.hops import paths_in_words

_MARKUP = re.compile(
    r"[\\`*_{}<>#|~$&!]|\](?=[(\[:])|\[(?!\d+\])|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]|:(?=//)|(?<=www)\."
)


def as_markdown(trace: Trace) -> str:
    return "\n\n".join(filter(None, _blocks(trace))) + "\n"


def _blocks(trace: Trace) -> Iterator[str]:
    yield f"# {_inline(trace.question)}"
    yield f"## {outcome.heading(trace)}"
    yield from _outcome(trace)
    yield _inline(f"{trace.coverage} {wording.provenance(trace)}. Asked {trace.asked:%d %b %Y, %H:%M %Z}.")
    yield from (f"> {_inline(warning)}" for warning in wording.warnings(trace))
    for computation in trace.computations:
        yield "## Rows"
        yield _inline(f"{computation.title}. Covers {computation.coverage} {wording.rows_shown(computation)}")
        yield _table(computation.columns, (row.cells for row in computation.rows))
    yield from _exchanges(trace)
    yield "## Tool chain"
    for number, step in enumerate(trace.steps, 1):
        yield f"### {_inline(f'Step {number}, {step.tool}: {step.summary}')}"
        yield _inline(f"{step.reason} ({wording.step_facts(step)})")
        yield _fenced(wording.arguments(step))
        yield "\n".join(f"- {_inline(path)}" for path in paths_in_words(trace, step))
    yield "## Cost"
    for rows in wording.cost_tables(trace):
        yield _table(list(rows[0]), (row.values() for row in rows))


def _outcome(trace: Trace) -> Iterator[str]:
    answers, others = outcome.statements(trace)
    if not trace.found:
        yield _inline(outcome.reason(trace))
    elif answers:
        for one in answers:
            words = f"**{_inline(one.words)}**" if one.words.strip() else ""
            yield "- " * (len(answers) > 1) + "  \n".join(filter(None, [words, _sentence(trace, one)]))
        for one in others:
            lead = _inline(": ".join(filter(None, [one.label, one.words])))
            yield "> " + "  \n> ".join(filter(None, [lead, _sentence(trace, one)]))
    else:
        for start, end, code in wording.answer_parts(trace):
            yield _fenced(code["code"]) if code else "  \n".join(map(_inline, trace.answer[start:end].splitlines()))


def _sentence(trace: Trace, one: Statement) -> str:
    return _inline(f"“{one.sentence}” [{one.citation}] {outcome.said_by(trace, one.citation)}")


def _exchanges(trace: Trace) -> Iterator[str]:
    if not trace.evidence:
        return
    yield f"## {outcome.EVIDENCE_HEADINGS[trace.outcome]}"
    yield "" if trace.found else outcome.PASSAGES_EXPLAINED
    for exchange in outcome.exchanges(trace):
        yield f"### {_inline(exchange[0][1].conversation)}"
        for number, item in exchange:
            yield f"**{_inline(f'[{number}] {wording.byline(item)}')}**"
            yield _fenced(item.text)
            for image in item.attachments:
                text, _ = wording.page_text(image, wording.cited_page(image, item.quote), None)
                yield from (_inline(wording.attachment_label(image, item.quote)), _fenced(text))
            yield _inline(wording.fields_in_words(item.fields))
            changes = (f"Since changed: {change}" for change in item.superseded)
            yield _inline(". ".join([wording.origin(item), *changes]))


def _inline(text: object) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(str("" if text is None else text).split()))


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}" if text else ""


def _table(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [map(_inline, headings), ["---"] * len(headings), *(map(_inline, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
