"""Messages, computed rows and figures as CSV."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from memory_core.ask.trace import Computation, Trace
from memory_core.files import Field, spreadsheet
from memory_core.labels.scans import Labelled
from memory_core.reports.outcome import statements
from memory_core.reports.redaction import BLOCK
from memory_core.store.label_models import BY_THE_USER, GROUPED, LEARNT
from memory_core.store.messages import Message
from memory_core.tables.export import plain_value
from memory_core.tables.operations import Result
from memory_core.tables.operations.grouping import PAIR, grouping_parts

_HEADINGS = ("id", "time", "zone", "conversation", "speaker", "text", "images", "image_text", "file", "line")
_GIVERS = {BY_THE_USER: "you", LEARNT: "a classifier", GROUPED: "automatic grouping"}
_NEGATIVE = re.compile(r"-(0|[1-9][0-9]*)(\.[0-9]+)?")


def message_sheet(messages: Iterable[Message]) -> bytes:
    listed = list(messages)
    others = _other_columns(listed)
    return spreadsheet([_headed(_HEADINGS, others), *(_fields(message, others) for message in listed)])


def label_sheet(labelled: Iterable[tuple[Message, Labelled]]) -> bytes:
    """Each label beside the message that shows it."""
    listed = list(labelled)
    others = _other_columns(message for message, _ in listed)
    rows = ([one.label, _GIVERS.get(one.model, one.model), *_fields(message, others)] for message, one in listed)
    return spreadsheet([_headed(("label", "labelled_by", "source_id", *_HEADINGS[1:]), others), *rows])


def evidence_sheet(trace: Trace) -> bytes:
    """Every row says the outcome, so that no passage can pass for an answer once the rows are sorted or copied."""
    answers, _ = statements(trace)
    others = _other_columns(trace.evidence)
    rows = (
        [
            number,
            "yes" if trace.found and number in trace.citations else "no",
            *_fields(item, ()),
            trace.outcome,
            "\n".join(one.words or one.sentence for one in answers if one.citation == number),
            *_fields(item, others)[len(_HEADINGS) :],
        ]
        for number, item in enumerate(trace.evidence, 1)
    )
    return spreadsheet([_headed(("number", "cited", *_HEADINGS, "outcome", "answer"), others), *rows])


def row_sheet(computation: Computation, sources: dict[int, Message]) -> bytes:
    """Each row beside the message that it was read from, if that is among the `sources`."""
    own = {place: name for place, name in enumerate(computation.columns) if name not in computation.searched}
    with_unit = {place for place in own if any(row.units[place] for row in computation.rows)}
    headings = [
        heading for place, name in own.items() for heading in [name, f"{name} unit"][: 1 + (place in with_unit)]
    ]
    # The tables of all messages and conversations have the files' other columns among their own.
    shown = set(map(_bare, own.values()))
    others = [name for name in _other_columns(sources.values()) if _bare(name) not in shown]
    headings += ["doubts", *(f"source {h}" if h in headings else h for h in _HEADINGS)]
    lines: list[list[Field]] = [_headed(headings, others)]
    for row in computation.rows:
        line: list[Field] = []
        for place in own:
            number = row.numbers[place]
            line += [Decimal(number) if number and BLOCK not in number else row.cells[place]]
            line += [row.units[place]] if place in with_unit else []
        source = sources.get(row.message_id)
        lines.append([*line, " ".join(row.doubts), *(_fields(source, others) if source else ())])
    return spreadsheet(lines)


def figure_lines(result: Result, limit: int | None = None) -> list[list[Field]]:
    """The headings, and then each group with its figure and the number of rows that it rests on."""
    names = [*grouping_parts(result.table, result.group_by), *["compared"] * bool(result.sides)]
    is_nested = len(names) > 1 and PAIR not in (result.group_by or "")
    groups = [names[0], " and ".join(names[1:])] if is_nested else [" and ".join(names)] * bool(names)
    lines: list[list[Field]] = [[*groups, result.title, "unit", f"{result.table.noun}s", "out of"]]
    for figure in result.figures[:limit]:
        group, value = figure.group or "", figure.value
        labels = [figure.within, group.removeprefix(f"{figure.within}, ")] if is_nested else [group] * bool(names)
        lines.append([*labels, plain_value(value), value.unit, len(figure.rows), figure.out_of])
    return lines


def figure_sheet(result: Result) -> bytes:
    return spreadsheet(figure_lines(result))


def _other_columns(messages: Iterable[Message]) -> list[str]:
    """In the files' order, although the first message may lack some."""
    names: list[str] = []
    for own in dict.fromkeys(tuple(message.fields) for message in messages):
        place = len(names)
        for name in reversed(own):
            if name in names:
                place = names.index(name)
            else:
                names.insert(place, name)
    return names


def _headed(ours: Sequence[str], others: Sequence[str]) -> list[Field]:
    """Our own headings keep their meaning, whatever a file's columns are called."""
    headings: list[Field] = [*ours]
    taken = {heading.casefold() for heading in ours}
    for name in others:
        heading = name
        while heading.casefold() in taken:
            heading += " (in file)"
        taken.add(heading.casefold())
        headings.append(heading)
    return headings


def _bare(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold() or name


def _cell(text: str | None) -> Field:
    """As text, a negative score would be given the apostrophe that keeps formulas from running."""
    return Decimal(text) if text and _NEGATIVE.fullmatch(text) else text


def _fields(message: Message, others: Sequence[str]) -> list[Field]:
    """Excel reads a time only without its zone."""
    time = message.time
    return [
        message.source_id,
        time.replace(tzinfo=None).isoformat(" ", "seconds") if time else None,
        time.tzname() if time else None,
        message.conversation,
        message.speaker,
        message.text,
        "\n".join(message.images),
        "\n\n".join(image.text for image in message.attachments if image.text),
        message.file,
        message.line,
        *(_cell(message.fields.get(name)) for name in others),
    ]
