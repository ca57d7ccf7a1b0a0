"""Sorts episodes into the timeline's rows: the themes or, until those are found, the conversations.

Nothing is stored, so a change to the themes shows at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import CTE, ColumnElement, Select, and_, case, func, select
from sqlmodel import Session, col

from memory_core.labels.scans import NONE
from memory_core.labels.themes import saved_themes
from memory_core.store.label_models import ScanLabel
from memory_core.store.models import Conversation
from memory_core.store.scope import Scope
from memory_core.store.timeline_models import TimelineEpisode, TimelineEvent
from memory_core.timeline.episodes import Episode, load_episodes

# Of an episode's labelled messages, at least one in so many must have a theme. Much of any chat is small talk.
THEMED_ONE_IN = 4


@dataclass(frozen=True)
class TimelineRow:
    name: str | None
    """Of the theme or the conversation. None for the episodes that fit no theme."""
    first_time: datetime | None
    last_time: datetime | None
    size: int
    """In episodes. This and the span are of the whole row."""
    episodes: list[Episode]
    """Those to show."""


def count_rows(session: Session) -> int:
    names = select(_placed(session).c.name).distinct().subquery()
    return session.connection().execute(select(func.count()).select_from(names)).scalar_one()


def largest_rows(session: Session, offset: int, limit: int, most_episodes: int) -> list[TimelineRow]:
    """Each with its newest episodes. The row of those that fit no theme comes last."""
    placed = _placed(session)
    size, messages, first_id = func.count(), func.sum(placed.c.messages), func.min(placed.c.id)
    place = func.row_number().over(order_by=(placed.c.name.is_(None), size.desc(), messages.desc(), first_id))
    page = _totals(placed).add_columns(place.label("place")).order_by("place").offset(offset).limit(limit).subquery()
    newest_first = placed.c.first_time.desc().nulls_last(), placed.c.id
    age = func.row_number().over(partition_by=page.c.place, order_by=newest_first)
    own = select(page, placed.c.id, age.label("age")).join_from(placed, page, _same_row(placed, page)).subquery()
    return _rows(session, _run(session, select(own).where(own.c.age <= most_episodes).order_by("place", "age")))


def rows_holding(session: Session, episode_ids: Sequence[int]) -> list[TimelineRow]:
    """Each with only those episodes. Rows and episodes keep the order of the ids."""
    placed = _placed(session)
    totals = _totals(placed).subquery()
    own = select(totals, placed.c.id).join_from(placed, totals, _same_row(placed, totals))
    found = _run(session, own.where(placed.c.id.in_(episode_ids)))
    return _rows(session, sorted(found, key=lambda one: episode_ids.index(one.id)))


def _placed(session: Session) -> CTE:
    """Every episode, with the name of its row."""
    episode = TimelineEpisode
    query = select(col(episode.id), col(episode.first_time), col(episode.last_time), col(episode.messages))
    if (saved := saved_themes(session)) is None:
        return query.add_columns(col(Conversation.name)).join_from(episode, Conversation).cte()
    scan_id, scan = saved
    if scan.per == "conversation":
        own = _label_of(scan_id, episode.conversation_id)
        name = func.nullif(ScanLabel.label, NONE).label("name")
        return query.add_columns(name).outerjoin_from(episode, ScanLabel, own).cte()
    themes = _commonest_themes(scan_id).subquery()
    # Given an outer join from the episodes, SQLite would go through all of these for each.
    return query.add_columns(themes.c.name).join_from(themes, episode, themes.c.episode_id == episode.id).cte()


def _commonest_themes(scan_id: int) -> Select[Any]:
    """Of every episode, or null. A tie goes by the messages, so that renaming moves no episode."""
    episode_id, label, labelled = col(TimelineEvent.episode_id), col(ScanLabel.label), col(ScanLabel.row_id)
    messages = func.count(labelled)
    themed = case((label == NONE, 0), else_=messages)
    ranked = (
        select(
            episode_id,
            label,
            func.row_number()
            .over(partition_by=episode_id, order_by=(themed.desc(), func.min(labelled)))
            .label("place"),
            func.sum(THEMED_ONE_IN * themed - messages).over(partition_by=episode_id).label("to_spare"),
        )
        .outerjoin_from(TimelineEvent, ScanLabel, _label_of(scan_id, TimelineEvent.message_id))
        .group_by(episode_id, label)
        .subquery()
    )
    name = case((ranked.c.to_spare >= 0, ranked.c.label)).label("name")
    return select(ranked.c.episode_id, name).where(ranked.c.place == 1)


def _label_of(scan_id: int, row_id: Any) -> ColumnElement[bool]:
    return and_(col(ScanLabel.scan_id) == scan_id, col(ScanLabel.row_id) == row_id)


def _totals(placed: CTE) -> Select[Any, Any, Any, int]:
    return select(
        placed.c.name,
        func.min(placed.c.first_time).label("first_time"),
        func.max(placed.c.last_time).label("last_time"),
        func.count().label("size"),
    ).group_by(placed.c.name)


def _same_row(one: Any, other: Any) -> Any:
    return one.c.name.is_not_distinct_from(other.c.name)


def _run(session: Session, query: Select[Any]) -> Sequence[Any]:
    return session.connection().execute(query).all()


def _rows(session: Session, found: Sequence[Any]) -> list[TimelineRow]:
    episodes = {episode.id: episode for episode in load_episodes(session, [one.id for one in found], Scope())}
    rows: dict[str | None, TimelineRow] = {}
    for one in found:
        if one.id in episodes:  # Unless an import has just redone it.
            row = rows.setdefault(one.name, TimelineRow(one.name, one.first_time, one.last_time, one.size, []))
            row.episodes.append(episodes[one.id])
    return list(rows.values())
