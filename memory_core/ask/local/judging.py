"""Reads the best messages and says how likely each is to answer, by a second hop where the question needs one."""

from dataclasses import dataclass, replace
from math import inf

from memory_core.ask.inquiry import Inquiry
from memory_core.ask.local.candidates import Candidate, candidates_around, read_candidates, whole_things
from memory_core.ask.local.changes import find_rivals, later_changes
from memory_core.ask.local.confidence import LIKELY, SURE, SURE_UNREAD, Way, choose, fitted
from memory_core.ask.local.features import describe
from memory_core.ask.local.second_reading import read_again
from memory_core.ask.local.walk import Walked, walk
from memory_core.graph.cues import exact_cue
from memory_core.language.phrases import find_phrases
from memory_core.question.descriptions import Description, find_description
from memory_core.tools import EventCues, EventTimes, Search, TagEvents

# A first reading this sure has found the description and the answer in one place.
NEEDS_NO_HOP = 0.85
# A name is worth following on less than it takes to state it, since a wrong one leads nowhere.
WORTH_FOLLOWING = 0.3
# Outside these, a second reading all but never changes the outcome.
WORTH_REREADING = (0.05, 0.95)


@dataclass(frozen=True)
class Verdict:
    inquiry: Inquiry
    """Of the question that was read last."""
    ranked: list[int]
    candidates: list[Candidate]
    """Likeliest first."""
    best: Candidate | None = None
    """The one that holds, of the likeliest and its rivals."""
    chance: float = 0.0
    step: tuple[Description, str, Candidate] | None = None
    """What the question described, its name, and where that was read."""
    needed: float = SURE
    chance_before: float = 1.0
    """Before a second reading, if there was one."""

    @property
    def is_sure(self) -> bool:
        return self.chance >= self.needed

    @property
    def chance_alone(self) -> float:
        """Without what a second reading added."""
        return min(self.chance, self.chance_before)


def judge(inquiry: Inquiry, walked: Walked) -> Verdict:
    first = judge_once(inquiry, walked)
    may_hop = first.chance_alone < NEEDS_NO_HOP and walked.closeness and "loop" not in inquiry.trace.without
    description = find_description(inquiry.reading.text) if may_hop and inquiry.reading.asks != "yes_no" else None
    second = _by_way_of(inquiry, description) if description else None
    if second is None:
        return first
    if displaces(second, first):
        return replace(second, ranked=list(dict.fromkeys([*second.ranked[:3], *first.ranked])))
    return replace(first, ranked=list(dict.fromkeys([*first.ranked[:3], *second.ranked[:2], *first.ranked])))


def displaces(second: Verdict, first: Verdict) -> bool:
    """Whether the answer after a second hop is the better one."""
    if second.is_sure and first.best and second.best and first.best.message.id == second.best.message.id:
        return True  # It is the same, and cites how the description led to it.
    # The second reader saw the same passages as the first, so its agreement does not show that they were enough.
    stops_short = first.best and second.step and first.best.message.id == second.step[2].message.id
    to_beat = first.chance_alone if stops_short and second.is_sure else first.chance
    # Now that the name is known, a first answer that neither has it nor gave it is about someone else.
    return to_beat < NEEDS_NO_HOP and (second.chance >= to_beat or not _concerns(first.best, second))


def _concerns(candidate: Candidate | None, second: Verdict) -> bool:
    if not (candidate and candidate.mark and second.step):
        return False
    _, name, source = second.step
    return source.chance < SURE or name in candidate.mark.context or source.message is candidate.message


def judge_once(inquiry: Inquiry, walked: Walked) -> Verdict:
    verdict = with_second_reading(judge_words(inquiry, walked), walked)
    if not verdict.is_sure and (asked_for := whole_things(inquiry, walked)):
        whole = _weighed(inquiry, walked, asked_for)
        holders = [event for event, signals in walked.scores.signals.items() if signals.get("exact") == 1]
        is_the_only_one = whole.best and holders == [whole.best.message.id]  # Nothing else has the id or the amount.
        whole = replace(whole, chance=max(whole.chance, LIKELY) if is_the_only_one else whole.chance, needed=LIKELY)
        return max(verdict, whole, key=lambda one: (one.is_sure, one.chance))
    return verdict


def judge_words(inquiry: Inquiry, walked: Walked) -> Verdict:
    """Reads, and looks for a later change."""
    verdict = _weighed(inquiry, walked, read_candidates(inquiry, walked))
    if verdict.best and verdict.chance >= WORTH_FOLLOWING and "loop" not in inquiry.trace.without:
        read = {one.message.id for one in verdict.candidates}
        if changes := [event for event in later_changes(inquiry, verdict.best) if event not in read]:
            later = [
                one
                for one in candidates_around(inquiry, changes, len(changes))
                if one.mark and one.message.id in changes
            ]
            verdict = _weighed(inquiry, walked, [*verdict.candidates, *later])
    return verdict


def with_second_reading(first: Verdict, walked: Walked) -> Verdict:
    """The same verdict where the first reader is all but certain, either way."""
    inquiry = first.inquiry
    is_open = first.best and first.best.mark and WORTH_REREADING[0] <= first.chance < WORTH_REREADING[1]
    if not (is_open and inquiry.reading.asks == "fact"):
        return first
    candidates = read_again(inquiry, walked.ranked, [replace(one, rivals={}) for one in first.candidates])
    return replace(_weighed(inquiry, walked, candidates), chance_before=first.chance) if candidates else first


def _weighed(inquiry: Inquiry, walked: Walked, candidates: list[Candidate]) -> Verdict:
    find_rivals(inquiry, candidates)
    describe(inquiry, walked, candidates)
    way: Way = "read" if any(one.mark for one in candidates) else "unread"
    way = "reread" if any(one.seconded is not None for one in candidates) else way
    best, chance = choose(inquiry.reading, candidates, fitted()[way])
    likeliest = sorted(candidates, key=lambda one: -one.chance)
    # Where no model could read, matching words alone are wrong as often as right.
    needed = inf if inquiry.cannot_read else SURE_UNREAD if way == "unread" else SURE
    return Verdict(inquiry, walked.ranked, likeliest, best, chance, needed=needed)


def _by_way_of(inquiry: Inquiry, description: Description) -> Verdict | None:
    """The reader's answer to the description is the next cue, and only what that cue leads to is read."""
    naming = inquiry.rephrased(description.question)
    named = judge_once(naming, walk(naming))
    if named.best is None or named.chance < WORTH_FOLLOWING or not (name := _name_in(naming, named.best)):
        return None
    source, asking = named.best.message.id, inquiry.rephrased(description.named(name))
    if naming.reading.intent.wants == "date":
        asking.call(EventTimes(events=[source], reason=f"This tells of {description.text}."))
        walked = walk(asking)
    else:
        asking.call(EventCues(events=[source], reason=f"This names {description.text}."))
        hop = asking.call(TagEvents(cue=name, reason="A new cue, which the question did not give."))
        longer = asking.call(Search(query=name, reason="It may be part of a longer name.")).matches
        led_to = {*hop.events, *(event for event, match in longer.items() if match.words)} - {source}
        if not led_to:
            return None
        walked = walk(asking, among=sorted(led_to))
        for event in led_to.intersection(hop.events):
            asking.credit(event, hop)
    verdict = judge_once(asking, walked)
    ranked = list(dict.fromkeys([*verdict.ranked[:1], source, *verdict.ranked]))
    chance = verdict.chance * min(named.chance / SURE, 1)
    return replace(verdict, ranked=ranked, chance=chance, step=(description, name, named.best))


def _name_in(inquiry: Inquiry, candidate: Candidate) -> str | None:
    """A day, or a name or an id that the graph knows."""
    if inquiry.reading.intent.wants == "date":
        return str(candidate.period) if candidate.period else None
    if candidate.mark is None:
        return None
    words = candidate.mark.quote
    phrases = [phrase for phrase in find_phrases(candidate.message.texts()[words.image_hash]) if phrase.kind != "thing"]
    names = [candidate.words, *(p.text for p in phrases if p.start < words.end and words.start < p.end)]
    cues = (exact_cue(inquiry.session, name) for name in names)
    return next((cue.label for cue in cues if cue and cue.kind in ("person", "name", "id")), None)
