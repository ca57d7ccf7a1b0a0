"""Labelled values in the text of a message: "Hive: 3, Weight: 41.5 kg", on one line or several."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from memory_core.tables.observe.labels import CJK, is_label, is_sum_label, length_in_words, narrowed, read_labelled
from memory_core.tables.observe.prose import told_amounts
from memory_core.tables.records import Observation, Record, Value
from memory_core.tables.values import UNKNOWN, Conventions, ParsedValue, conventions_of, read_value
from memory_core.tables.values.phrases import amounts_in, is_void, may_be_refund, names_refund, read_phrase, says_refund
from memory_core.tables.values.quantities import UNITS
from memory_core.tables.vocabulary import WORDS, is_only, says

_LONGEST_VALUE = 6
_LONGEST_LINE = 1000
# Figures amid more prose than this, and more prose than figures, illustrate an argument and record nothing.
_MOST_PROSE = 60
_AMID_PROSE = "It stands amid long prose, where figures are more often examples."
_AMONG_SENTENCES = "Its other labels are followed by sentences."
_NO_ONE_AMOUNT = "Its words give no one amount."

_NOT_DATA = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`|\b(?:https?://|www\.)\S+", re.DOTALL)
_CODE = re.compile(r"[{}]|[=!<>]=|=>|::|\w\(\)|\w\(\w+=|</?\w+>|^\s*(?:let|const|var|int|def|self|export|SET)\b")
_BULLET = re.compile(r"(?:\d{1,2}[.)] )?[\W_]*")
# Not the colon of a time, a ratio or a smiley.
_SEPARATOR = re.compile(r"(?:(?<!\d):|:(?!\d)|=)(?![()/]|-?[DP)]\B)")
_DELIMITER = re.compile(
    r"(?<!\d),|,(?!\d)|[;|、。!?]|(?<![Nn]o)(?<![Ii]ncl)(?<![Ee]xcl)(?<!\b[Ii]nc)(?<![Aa]pprox)\. | [/·•-] |\t| {2}"
)
_PADDING = " \t\r*_,;|、。\"'"
_ASIDE = re.compile(
    r"(?:note|nb|ps|p\.s\.?|tip|edit|update|re|fyi|btw|reminder|warning|example|e\.g\.?|question|answer|q|a|source"
    r"|(?:step|option|tip|day|week|part|chapter) \d+|注意?|追記|例如?|提示)\Z"
    r"|.*\b(?:i|i'm|you|we|it's|is|are|was|were|here's|this|that)\b",
    re.IGNORECASE,
)


class _Pair(NamedTuple):
    label: str
    start: int
    end: int


def observe_text(text: str, said: date | None) -> list[Record]:
    """A run of labelled lines is one record, until a label comes again. Those that are left out come last."""
    plain = _NOT_DATA.sub(lambda match: re.sub(".", " ", match[0]), narrowed(text))
    records = []
    if blocks := list(_blocks(plain)):
        conventions = conventions_of(plain, said)
        records = [record for block in blocks for record in _records(block, text, conventions)]
        records = _under_heading(records, text, plain)
    kept = [o for record in records if not record.left_out for o in record.observations]
    labelled = sum(length_in_words(f"{o.attribute} {o.value.written}") for o in kept)
    if kept and length_in_words(plain) - labelled > max(_MOST_PROSE, labelled):
        records = [r if _is_an_entry(r) else replace(r, left_out=r.left_out or _AMID_PROSE) for r in records]
    taken = [o.span for r in records if not _may_be_told(r) for o in r.observations if o.span]
    told = list(told_amounts(text, plain, said, taken))
    for record in list(filter(_may_be_told, records)):
        start, end = record.observations[0].span or (0, 0)
        own = [one for one in told if (span := one.observations[0].span) and start <= span[0] < end]
        if any(not one.left_out for one in own):
            records.remove(record)
        else:
            told = [one for one in told if one not in own]
    return sorted([*records, *told], key=lambda record: bool(record.left_out))


def _may_be_told(record: Record) -> bool:
    """ "Paid the vet: $90" is a sentence, though it has a colon. "Amount paid: $90" is a field."""
    first, *others = record.observations
    is_a_field = length_in_words(first.attribute) < 2 or is_only(first.attribute, "sum", "neutral")
    return first.value.type == "money" and not others and not is_a_field


def _under_heading(records: list[Record], text: str, plain: str) -> list[Record]:
    """A message that opens with "Refund" says what its record is."""
    heading = WORDS["refund"].search(plain)
    if len(records) != 1 or not heading or not is_only(plain[: heading.start()]):
        return records
    first, *_ = observations = records[0].observations
    between = plain[heading.end() : first.span[0] if first.span else 0].replace(first.attribute, "", 1)
    if heading[0] in first.attribute or not is_only(between) or not names_refund(heading[0]):
        return records
    said = Observation("type", Value("text", text[slice(*heading.span())]), heading.span())
    return [replace(records[0], observations=(*observations, said))]


def _is_an_entry(record: Record) -> bool:
    """What was bought and for how much, which a long message may hold as well as a short one."""
    values = [(o.attribute, o.value) for o in record.observations]
    named = any(value.type == "text" and (says("naming", label) or says("party", label)) for label, value in values)
    return named and any(value.type == "money" and says("sum", label) for label, value in values)


def _blocks(text: str) -> Iterator[list[_Pair]]:
    block: list[_Pair] = []
    in_paragraph = 0
    for line in re.finditer(r"^.*$", text, re.MULTILINE):
        pairs = (
            [] if len(line[0]) > _LONGEST_LINE or _CODE.search(line[0]) else list(labelled_spans(text, *line.span()))
        )
        # Blank lines between single fields are only spacing.
        if not pairs and block and (line[0].strip() or in_paragraph > 1):
            yield block
            block = []
        block += pairs
        in_paragraph = in_paragraph + len(pairs) if pairs else 0
    if block:
        yield block


def labelled_spans(text: str, start: int = 0, end: int | None = None) -> Iterator[_Pair]:
    """Each label in one line of a text that is `narrowed`, with where its value lies. That may be empty."""
    end = len(text) if end is None else end
    marks = [match.start() for match in _SEPARATOR.finditer(text, start, end)]
    if not marks:
        return
    label_starts = [_after_delimiter(text, start, marks[0]) or start]
    label_starts += [_next_label(text, one + 1, other) for one, other in pairwise(marks)]
    for label_start, mark, value_end in zip(label_starts, marks, [*label_starts[1:], end], strict=True):
        label = _BULLET.sub("", text[label_start:mark].lstrip(), count=1).strip(_PADDING)
        value = text[mark + 1 : value_end]
        first = value_end - len(value.lstrip(_PADDING))
        if is_label(label):
            yield _Pair(label, first, first + len(_trimmed(value.lstrip(_PADDING))))


def _after_delimiter(text: str, start: int, end: int) -> int | None:
    end = start + len(text[start:end].rstrip())
    return max((match.end() for match in _DELIMITER.finditer(text, start, end)), default=None)


def _next_label(text: str, start: int, end: int) -> int:
    """Where one value ends and the next label begins, in the text between two separators."""
    start = end - len(text[start:end].lstrip())
    if delimited := _after_delimiter(text, start, end):
        return delimited
    gaps = [start + match.end() for match in re.finditer(rf" (?=\S)|(?<=[0-9a-z])(?=[{CJK}])", text[start:end])]
    typed = [gap for gap in gaps if _is_typed(text[start:gap])]
    typed += [gap for gap in gaps if read_phrase(text[start:gap], UNKNOWN, any_words=False) and text[gap:end].strip()]
    capitalised = [gap for gap in gaps if text[gap].isupper()]
    return (sorted(typed) or capitalised or gaps or [start])[-1]


@lru_cache(maxsize=5000)
def _is_typed(written: str) -> bool:
    reading = read_value(written)
    return reading is not None and reading.value.type != "text"


def _trimmed(value: str) -> str:
    """Without closing punctuation, or a remark that changes nothing about its figure: "41 kg (a record!)"."""
    value = value.rstrip(_PADDING + "./·•").removesuffix(" -")
    if _is_typed(value):
        return value
    remarks = re.finditer(rf"{_DELIMITER.pattern}| ?\(| ?[^\w\s$-~¢-¥°₠-₿฿]", value)
    end = next((remark.start() for remark in remarks if _is_typed(value[: remark.start()])), len(value))
    remark = value[end:]
    is_doubt = is_only(remark, "rough", "partial") and any(map(str.isalpha, remark))
    matters = remark and (is_doubt or says_refund(value) or is_void(remark) or may_be_refund(remark))
    return value if matters else value[:end]


def _read(label: str, written: str, conventions: Conventions) -> ParsedValue | None:
    """Words may stand beside an amount, but a "$5 gift card" under "Item" is a name."""
    reading = read_labelled(label, written, conventions)
    is_amount = says("sum", label) or says("rate", label)
    if not reading or (not is_amount and says("naming", label)):
        return reading
    # The word after a number is taken for its unit, though it may be "cash".
    unit = reading.value.unit if reading.value.type == "number" else None
    if reading.value.type == "text" or (unit and is_amount and unit.casefold() not in UNITS):
        return read_phrase(written, conventions, any_words=is_amount) or reading
    return reading


def _records(block: list[_Pair], text: str, conventions: Conventions) -> Iterator[Record]:
    groups: list[dict[str, _Pair]] = [{}]
    for pair in block:
        if pair.label.casefold() in groups[-1]:
            groups.append({})
        groups[-1][pair.label.casefold()] = pair
    for group in groups:
        observations, sentences = [], 0
        for label, start, end in group.values():
            written = text[start:end]
            if not (reading := _read(label, written, conventions)):
                continue
            is_wordy = reading.value.type == "text" and _is_sentence(written)
            is_tip = label.casefold() == "tip" and reading.value.type == "money"
            is_aside = _ASIDE.match(label) and not (is_tip or names_refund(written))
            if is_aside or (is_wordy and not is_sum_label(label)):
                sentences += 1
            else:
                observations.append(Observation(label, reading.value, (start, end), doubt=reading.doubt))
        if _is_record(observations, sentences):
            yield Record(tuple(observations))
        elif any(_has_an_amount(observation) for observation in observations):
            yield Record(tuple(observations), left_out=_AMONG_SENTENCES if sentences else _NO_ONE_AMOUNT)


def _is_record(observations: list[Observation], sentences: int) -> bool:
    figures = sum(o.value.type != "text" or o.value.written.isdigit() for o in observations)
    is_priced = any(o.value.type == "money" and says("sum", o.attribute) for o in observations)
    return (
        figures > sentences
        or (figures > 0 and len(observations) > sentences + 1)
        or (is_priced and len(observations) >= sentences)
        or len(observations) > 2 + 3 * sentences
    )


def _has_an_amount(observation: Observation) -> bool:
    written = narrowed(observation.value.written)
    if observation.value.type != "text":
        return observation.value.number is not None
    is_labelled_so = says("sum", observation.attribute)
    return is_labelled_so or (any(map(str.isdigit, written)) and any(amounts_in(written, UNKNOWN)))


def _is_sentence(text: str) -> bool:
    return length_in_words(text) > _LONGEST_VALUE or text.endswith(("?", "!"))
