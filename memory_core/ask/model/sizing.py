"""Which messages `auto` sends first, and how many: few where the local reader is sure, more for a list.

`python -m benchmarks.opening` measures their tokens against how often they hold the labelled evidence.
"""

from typing import NamedTuple

from memory_core.ask.groundwork import Groundwork
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.local.walk import Walked
from memory_core.tools.reading import HITS_WITH_REPLIES, LEADING_HITS, EpisodesAround, Replies

BESIDE_A_FIGURE, NARROW, USUAL, WIDE, STORY = 300, 550, 810, 1400, 3000
"""Tokens of messages."""
SURE, LOST = 0.8, 0.15
"""The reader's chance from which NARROW will do, and that below which it takes WIDE."""
FAR_BEHIND = 7.0
"""In log-odds from the best message. What lies further behind shares only a word or a speaker."""
OFF_THE_SUBJECT = -10.0
"""The reranker's log-odds for a greeting."""
MOST_HITS, TURNS_AROUND = 40, 2
STORY_HITS = 20
_BEYOND_WORDING = ("exact", "answers_id", "looks", "like_example")


class Opening(NamedTuple):
    events: list[int]
    """Those that matter most come first."""
    tokens: int


def choose_opening(inquiry: Inquiry, local: Groundwork, *, has_figure: bool = False) -> Opening:
    reading, walked = inquiry.reading, local.walked
    if has_figure:
        return Opening(_close_to_the_best(walked, walked.ranked), BESIDE_A_FIGURE)
    if reading.asks == "summary":
        return Opening(_with_episodes(inquiry, _close_to_the_best(walked, walked.ranked)), STORY)
    if reading.asks == "figure":
        return Opening(_with_replies(inquiry, _without_small_talk(walked, walked.ranked[:MOST_HITS])), WIDE)
    chance = local.read.confidence
    ranked = list(dict.fromkeys([*(item.id for item in local.read.evidence), *walked.ranked]))[:MOST_HITS]
    if reading.asks != "fact" or reading.intent.wants == "count":
        tokens = WIDE  # One sure passage says nothing of how many more there are.
    else:
        ranked = _close_to_the_best(walked, ranked)
        tokens = USUAL if chance is None else NARROW if chance >= SURE else WIDE if chance < LOST else USUAL
    return Opening(_with_replies(inquiry, _without_small_talk(walked, ranked)), tokens)


def _close_to_the_best(walked: Walked, ranked: list[int]) -> list[int]:
    """A message that only the reader's second hop reached has no score, and stays."""
    totals = {event: walked.scores.total(event) for event in ranked[:MOST_HITS] if event in walked.scores.signals}
    least = max(totals.values(), default=0) - FAR_BEHIND
    return [e for place, e in enumerate(ranked[:MOST_HITS]) if place < LEADING_HITS or totals.get(e, least) >= least]


def _without_small_talk(walked: Walked, ranked: list[int]) -> list[int]:
    """One that the reranker did not read goes as the one before it did, unless it has the question's words."""
    kept, is_off = ranked[:LEADING_HITS], False
    for event in ranked[LEADING_HITS:]:
        was_read = event in walked.closeness
        is_off = walked.closeness[event] < OFF_THE_SUBJECT if was_read else is_off
        if not is_off or walked.scores.has(event, *_BEYOND_WORDING, *["words"] * (not was_read)):
            kept.append(event)
    return kept


def _with_replies(inquiry: Inquiry, hits: list[int]) -> list[int]:
    if not hits or "loop" in inquiry.trace.without:
        return hits
    step = Replies(events=hits[:HITS_WITH_REPLIES], reach=TURNS_AROUND, reason="A hit may need its reply.")
    return list(dict.fromkeys([*inquiry.call(step).events, *hits]))


def _with_episodes(inquiry: Inquiry, hits: list[int]) -> list[int]:
    step = EpisodesAround(events=hits[:STORY_HITS], reason="A subject's story lies in the episodes that touch on it.")
    return list(dict.fromkeys([*inquiry.call(step).events, *hits]))
