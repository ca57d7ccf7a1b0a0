"""Answers what an archive is about, what people complain of, and what they say of a thing, from groups by meaning."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from time import perf_counter

import numpy as np
from sqlalchemy.exc import IntegrityError
from sqlmodel import Session

from memory_core.ask.answer import Answer, not_sure
from memory_core.ask.figures.calculation import computed_answer, run_query
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.trace import Evidence, Step
from memory_core.errors import ThreadbackError
from memory_core.labels import scans
from memory_core.labels.columns import TABLE_OF, BuiltInTables
from memory_core.labels.gists import Gists
from memory_core.labels.notes import is_outgrown
from memory_core.labels.sampling import Sampler
from memory_core.labels.scans import NONE, Scan
from memory_core.labels.themes import FEWEST_TO_SPLIT, Themer, TooFewRows, require_themes, saved_themes
from memory_core.labels.tones import Tone
from memory_core.labels.trends import Theme, Themes, themes_of
from memory_core.language.terms import query_terms
from memory_core.language.wording import counted, day_in_words, shortened
from memory_core.question.figures.pieces import one_of
from memory_core.question.themes import ThemeQuestion, Wants
from memory_core.store.label_models import StoredScan
from memory_core.store.scope import Scope
from memory_core.tables.builtin.message_table import MESSAGES, TEXT
from memory_core.tables.operations import WHEN, Condition, Result, column_of
from memory_core.tables.query import Query
from memory_core.tables.rows import Rows
from memory_core.tools.finding import ToolError

LISTED, MOST_PARTS, QUOTED_CHARACTERS, JUDGED_BY = 10, 6, 140, 20
MOSTLY = 0.5
FEWEST_VOICES, FEWEST_TO_GROUP = 4, 13
"""What is said of a subject is listed where it lies between these, and left to the reader below them."""
_TONES: dict[Wants, Tone] = {"complaints": "complaint", "praise": "praise"}
_READ_AS = {"complaint": "complaints", "praise": "praise"}


def themes_answer(inquiry: Inquiry, asked: ThemeQuestion, limit: int) -> Answer | None:
    """None where there is too little to group, or no group is of the kind asked for."""
    try:
        return _about_a_subject(inquiry, asked, limit) if asked.subject else _from_the_themes(inquiry, asked, limit)
    except (TooFewRows, ToolError):
        return None
    except ThreadbackError as error:
        inquiry.notice(f"The messages could not be grouped into themes. {error}")
        return None


def _from_the_themes(inquiry: Inquiry, asked: ThemeQuestion, limit: int) -> Answer | None:
    scan, tone = _themes(inquiry), _TONES.get(asked.wants)
    table, conditions = TABLE_OF[scan.per], _conditions(inquiry)
    every = run_query(inquiry, Query(table=table, operation="count", filters=conditions)).result
    standing = themes_of(every.rows, scan.name, scan.per, column_of(every.table, scan.name).note)
    rows = counted(standing.rows, scan.per) + _where(conditions, every)
    if not standing.rows:
        return Answer("not_found", f"Not found. There are {rows}.")
    chosen, opening = standing.themes, f"The main themes of {rows}:"
    if tone:
        chosen, opening = (
            _of_a_tone(inquiry, scan, chosen, tone),
            f"The themes that mostly read as {_READ_AS[tone]}, of {rows}:",
        )
    elif asked.wants == "rising":
        trend, moved = ("falling", "fallen") if asked.is_falling else ("rising", "risen")
        if not standing.lately_from:
            return not_sure(f"The {rows} have no dates, or all the same one.", [])
        if not (chosen := [theme for theme in chosen if theme.trend == trend]):
            reason = f"Of {rows}, no theme has {moved} by more than chance would explain. {standing.note}"
            return replace(not_sure(reason, []), rests_on=[every])
        opening = f"The themes that have {moved} since {day_in_words(standing.lately_from)}, of {rows}:"
    if not chosen:
        return None
    which = Condition(column=scan.name, operator="!=", value=NONE)
    which = which if chosen is standing.themes else one_of(scan.name, [theme.name for theme in chosen])
    query = Query(table=table, operation="count", filters=(*conditions, which), group_by=scan.name)
    result = run_query(inquiry, query).result
    listed = chosen[: min(asked.top or LISTED, limit)]
    evidence = _evidence(inquiry, [_most_typical(inquiry, scan, theme.name, result) for theme in listed])
    lines = [
        f"{theme.name}: {_size(theme, asked.wants)}. {_quotation(item)} [{number}]"
        for number, (theme, item) in enumerate(zip(listed, evidence, strict=True), 1)
    ]
    notes = [_not_listed(standing, len(chosen) - len(listed)), standing.note]
    notes += ["Their tone is judged automatically too, and each is counted whole."] if tone else []
    text = "\n".join([opening, *lines, " ".join(filter(None, notes))])
    return _worded(computed_answer(inquiry, query, result, limit), text, evidence)


def _not_listed(standing: Themes, smaller: int) -> str:
    parts = {
        counted(smaller, "smaller theme"): smaller,
        f"{counted(standing.fit_none, standing.per)} in no theme": standing.fit_none,
        f"{standing.ungrouped:,} not grouped yet": standing.ungrouped,
    }
    listed = ", ".join(words for words, count in parts.items() if count)
    return f"Not listed: {listed}." if listed else ""


def _where(conditions: Sequence[Condition], result: Result) -> str:
    return f" where {' and '.join(one.in_words(result.table) for one in conditions)}" if conditions else ""


def _about_a_subject(inquiry: Inquiry, asked: ThemeQuestion, limit: int) -> Answer | None:
    """Its messages are grouped for this question alone."""
    query, opening, notes = _subject_query(inquiry, asked.subject)
    result, tone = run_query(inquiry, query).result, _TONES.get(asked.wants)
    if len(result.rows) < FEWEST_TO_GROUP:
        if tone or len(result.rows) < FEWEST_VOICES:
            return None
        query = query.model_copy(update={"operation": "list"})
        return computed_answer(inquiry, query, run_query(inquiry, query).result, limit)
    started, per = perf_counter(), result.table.noun
    gists = Gists(inquiry.archive, inquiry.tables.built_in, "message" if per == "message" else "conversation")
    sampler, places = Sampler(gists, inquiry.encoders), np.unique(gists.places_holding(_message_ids(result.rows)))
    drawn = sampler.drawn(places)
    if len((sample := sampler.read(drawn, alone=per == "message")).places) < FEWEST_TO_SPLIT:
        return None
    groups = sorted(sample.parts(MOST_PARTS).members, key=len, reverse=True)
    _record(inquiry, started, f"Made {counted(len(groups), 'group')} of {counted(len(sample.places), per)}")
    if not (listed := [own for own in groups if not tone or sample.chance_of(tone)[own].mean() >= MOSTLY][:limit]):
        return None
    evidence = _evidence(inquiry, [int(sample.message_ids[own[0]]) for own in listed])
    lines = [
        f"{len(own):,} like {_quotation(item)} [{number}]"
        for number, (own, item) in enumerate(zip(listed, evidence, strict=True), 1)
    ]
    among = f"a sample of {len(drawn):,}" if len(drawn) < len(places) else "them"
    groups_are = (
        f"These groups among {among} mostly read as {_READ_AS[tone]}:" if tone else f"The groups among {among}:"
    )
    left = len(drawn) - sum(map(len, listed))
    notes = f"Not listed: {left:,} in none of these. " * bool(left) + f"The grouping is automatic. {notes}"
    text = "\n".join(
        [
            f"{counted(len(places), per)}{_where(_conditions(inquiry), result)} {opening}. {groups_are}",
            *lines,
            notes.strip(),
        ]
    )
    return _worded(computed_answer(inquiry, query, result, limit), text, evidence)


def _subject_query(inquiry: Inquiry, subject: str) -> tuple[Query, str, str]:
    """The themes of that name, which have it in any words, or else the messages that have its words."""
    conditions, terms = _conditions(inquiry), _terms(subject)
    with suppress(TooFewRows):
        scan = _themes(inquiry)
        every = scans.label_counts(inquiry.session, scans.named(inquiry.session, scan.name)[0])
        if names := [name for name in every if name != NONE and terms in map(_terms, name.split(" & "))]:
            query = Query(table=TABLE_OF[scan.per], operation="count", filters=(*conditions, one_of(scan.name, names)))
            return query, f"have the theme “{'” or “'.join(names)}”", ""
    is_a_desk = inquiry.tables.built_in.is_a_desk
    conditions += (
        Condition(column=TEXT, operator="contains", value=subject),
        *[one_of("role", ["customer"])] * is_a_desk,
    )
    query = Query(table=MESSAGES, operation="count", filters=conditions)
    return query, f"{'by customers ' * is_a_desk}mention “{subject}”", "What puts it in other words is left out."


def _terms(words: str) -> set[str]:
    return set(query_terms(words))


def lasting_themes(session: Session) -> Scan | None:
    """Those that are saved, unless the archive has outgrown them and the user has not shaped them."""
    if not (saved := saved_themes(session)):
        return None
    figures = session.get_one(StoredScan, saved[0]).figures or {}
    lasts = figures.get("is_the_users") or not is_outgrown(figures, sum(scans.label_counts(session, saved[0]).values()))
    return saved[1] if lasts else None


def _themes(inquiry: Inquiry) -> Scan:
    """Where there are none that last, they are found over the whole archive."""
    started = perf_counter()
    with inquiry.archive.session() as session:
        if lasting := lasting_themes(session):
            return lasting
        whole, saved = BuiltInTables(inquiry.archive, session, Scope()), saved_themes(session)
        gists = Gists(inquiry.archive, whole, saved[1].per if saved else whole.usual_row)
        try:
            Themer(gists, inquiry.encoders).find()
            session.commit()
        except IntegrityError:  # Another question has just found them.
            session.rollback()
    inquiry.tables.built_in = inquiry.tables.built_in.anew()
    _record(inquiry, started, f"Grouped {counted(len(gists.ids), gists.per)} into themes")
    return require_themes(inquiry.session)[1]


def _conditions(inquiry: Inquiry) -> tuple[Condition, ...]:
    reading = inquiry.reading
    days = [one_of(WHEN, [f"{period.start}..{period.end}" for period in reading.periods])] if reading.periods else []
    return (*days, *([one_of("speaker", [person.label for person in reading.people])] if reading.people else []))


def _of_a_tone(inquiry: Inquiry, scan: Scan, themes: Sequence[Theme], tone: Tone) -> list[Theme]:
    started, session = perf_counter(), inquiry.session
    gists = Gists(inquiry.archive, inquiry.tables.built_in, scan.per)
    theme_of = {
        row_id: theme.name
        for theme in themes
        for row_id in scans.labelled_as(session, scan.name, theme.name, 0, JUDGED_BY, Scope())
    }
    sample = Sampler(gists, inquiry.encoders).read(np.sort(gists.places_of(theme_of)), second_opinion=False)
    names = np.array([theme_of[id_] for id_ in gists.ids[sample.places].tolist()])
    chances = sample.chance_of(tone)
    chosen = [one for one in themes if one.name in names and chances[names == one.name].mean() >= MOSTLY]
    _record(inquiry, started, f"{len(chosen)} of {counted(len(themes), 'theme')} mostly read as {_READ_AS[tone]}")
    return chosen


def _most_typical(inquiry: Inquiry, scan: Scan, theme: str, result: Result) -> int:
    """Of the rows that were asked about."""
    rows = next(figure.rows for figure in result.figures if figure.group == theme)
    asked, scan_id = set(_message_ids(rows)), scans.named(inquiry.session, scan.name)[0]
    typical = scans.typical_messages(inquiry.session, scan_id, theme)
    return next((id_ for id_ in typical if id_ in asked), min(asked))


def _message_ids(rows: Rows) -> list[int]:
    return list(rows.source.message_ids(rows.places).tolist())


def _size(theme: Theme, wants: Wants) -> str:
    if wants == "rising":
        return f"{theme.lately:.0%} since then, and {theme.earlier:.0%} before"
    return f"{theme.count:,} ({theme.share:.0%}){', rising' * (theme.trend == 'rising')}"


def _evidence(inquiry: Inquiry, ids: list[int]) -> list[Evidence]:
    return [Evidence(**dict(message), quote=None) for message in inquiry.messages(ids).values()]


def _quotation(item: Evidence) -> str:
    return f"“{shortened(' '.join(' '.join(item.texts().values()).split()), QUOTED_CHARACTERS)}”"


def _worded(answer: Answer, text: str, evidence: list[Evidence]) -> Answer:
    citations = list(range(1, len(evidence) + 1))
    return replace(answer, kind="computed", text=text, evidence=evidence, citations=citations, value=None)


def _record(inquiry: Inquiry, started: float, summary: str) -> None:
    reason = "No count of words can say what messages are about."
    inquiry.record(Step(tool="group", arguments={}, reason=reason, summary=summary, seconds=perf_counter() - started))
