"""The answer without a language model: a few words and their sentence, the closest passages, or nothing."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from memory_core.ask.answer import Answer, not_found, not_sure
from memory_core.ask.evidence import gather
from memory_core.ask.inquiry import Inquiry
from memory_core.ask.local.candidates import Candidate
from memory_core.ask.local.changes import said
from memory_core.ask.local.confidence import SURE
from memory_core.ask.local.foreign import Foreign
from memory_core.ask.local.judging import Verdict, judge
from memory_core.ask.local.walk import Walked
from memory_core.ask.trace import Evidence, Statement
from memory_core.graph.times import archive_span
from memory_core.language.dates.period import days
from memory_core.language.phrases.english_tagger import tag
from memory_core.language.phrases.words import PartOfSpeech
from memory_core.language.terms import is_exact, query_terms
from memory_core.language.values import tells_of_a_change

MOST_ITEMS, MOST_OTHERS = 8, 2
WORTH_SHOWING = 0.1
NO_CLEAR_ANSWER = "No message clearly answers this."
# Log-odds from the reranker, and the share of the question's words found together, below which nothing fits.
FAR_OFF, FEW_WORDS = -7.0, 0.3
UNRELATED_MEANING = 0.35
CONSIDERED = 60
_NEED_NO_WORDS = ("fact", "exact", "looks", "like_example", "said_then", "happened_then")
_WHEN = ("when", "after", "before", "during", "once")
_FROM_TO = re.compile(r"(?:from )?(?P<old>\S*\d\S*) to (?P<new>\S*\d.*)")


class _Line(NamedTuple):
    role: Literal["answer", "other", "step"]
    label: str
    words: str
    candidate: Candidate


def closest(inquiry: Inquiry, walked: Walked, limit: int) -> list[Evidence]:
    return gather(inquiry, walked.ranked[:limit])


def read_answer(inquiry: Inquiry, walked: Walked, foreign: Foreign, limit: int) -> Answer:
    widened = replace(walked, ranked=foreign.among(walked.ranked))
    if reason := _why_nothing(inquiry, widened):
        return not_found(inquiry, reason, closest(inquiry, widened, limit))
    if foreign.answer:
        return _stated([_Line("answer", "", "", foreign.answer)], closest(inquiry, widened, limit), None)
    if foreign.leads:
        return not_sure("The closest message is in a language that the reader lacks.", closest(inquiry, widened, limit))
    verdict = judge(inquiry, walked)
    lines = _lines(verdict, verdict.best) if verdict.best and verdict.is_sure else []
    likely = [one for one in verdict.candidates if one.chance >= WORTH_SHOWING]
    if verdict.best and verdict.chance >= WORTH_SHOWING:
        likely.insert(0, verdict.best)  # What holds leads, sure or not.
    ids = [one.message.id for one in [*(line.candidate for line in lines), *likely]]
    evidence = gather(verdict.inquiry, list(dict.fromkeys([*ids, *foreign.among(verdict.ranked)]))[:limit])
    if not likely and not verdict.step and not foreign.close and _nothing_fits(inquiry, walked):
        return not_found(
            inquiry, "No message comes close in its wording, though one may say it in other words.", evidence
        )
    if not lines:
        unread = "These match, but no model was at hand to read them."
        reason = unread if inquiry.cannot_read else NO_CLEAR_ANSWER
        return replace(not_sure(reason, evidence), confidence=verdict.chance)
    return _stated(lines, evidence, verdict.chance)


def _stated(lines: list[_Line], evidence: list[Evidence], confidence: float | None) -> Answer:
    numbers = {item.id: number for number, item in enumerate(evidence, 1)}
    statements = []
    for role, label, words, candidate in lines:
        if number := numbers.get(candidate.message.id):
            evidence[number - 1].quote = candidate.sentence
            statements.append(Statement(role=role, label=label, words=words, sentence=candidate.text, citation=number))
    citations = list(dict.fromkeys(statement.citation for statement in statements))
    if (block := statements[0].sentence).startswith("```"):
        return Answer("quotation", f"{block}\n[1]", evidence, [1], len(evidence), confidence=confidence)
    text = "\n".join(map(_in_words, statements))
    return Answer("quotation", text, evidence, citations, len(evidence), statements, confidence)


def _lines(verdict: Verdict, best: Candidate) -> list[_Line]:
    inquiry = verdict.inquiry
    answers = _items(best, verdict.candidates) if inquiry.reading.asks == "list" else [best]
    lines = [_Line("answer", "", _words(inquiry, one), one) for one in answers]
    for rival in sorted(best.rivals, key=said, reverse=True)[:MOST_OTHERS]:
        lines.append(_Line("other", "Earlier" if said(rival) < said(best) else "Later", _words(inquiry, rival), rival))
    if verdict.step:
        description, name, source = verdict.step
        lines.append(_Line("step", description.text[0].upper() + description.text[1:], name, source))
    return lines


def _items(best: Candidate, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Each further item must be sure by itself, were the others not there."""
    none = 1 - sum(one.chance for one in candidates)
    items, seen = [best], set(query_terms(best.words))
    for one in candidates:
        terms = set(query_terms(one.words))
        is_sure = one.mark and one.mark.margin > 0 and one.chance >= SURE * (one.chance + none)
        if is_sure and not terms <= seen:
            items.append(one)
            seen |= terms
    return items[:MOST_ITEMS]


def _words(inquiry: Inquiry, candidate: Candidate) -> str:
    reading, time = inquiry.reading, candidate.message.time
    if reading.intent.wants == "date" and candidate.period:
        when, clock = str(candidate.period), candidate.clock
        return when[0].upper() + when[1:] + (f", {clock}" if clock else "")
    if reading.intent.wants == "date" and (not candidate.words or (reading.intent.past and not _tells_time(candidate))):
        return f"Said on {days(time.date(), time.date())}" if time else ""
    if candidate.mark is None or candidate.is_whole or reading.asks == "yes_no":
        return ""
    words = _whole_list(candidate.words.strip(" ,;"), candidate.claim)
    if not reading.periods and tells_of_a_change(candidate.text) and (change := _FROM_TO.fullmatch(words)):
        return change["old" if reading.intent.earlier else "new"]
    return words


def _whole_list(words: str, sentence: str) -> str:
    """The reader may mark only the end of "Ana, Ben and Cy"."""
    is_a_list = re.fullmatch(r"[A-Z]\w*(?:, [A-Z]\w*)*,? (?:and|or) [A-Z]\w*", words)
    whole = re.search(rf"(?<=[^.!?] )(?:[A-Z]\w*, )+{re.escape(words)}", sentence) if is_a_list else None
    return whole[0] if whole else words


def _tells_time(candidate: Candidate) -> bool:
    """As "every Thursday" and "when I was ten" do, although no day can be worked out from them."""
    words = tag(candidate.words)
    return any(word.tag in (PartOfSpeech.TIME, PartOfSpeech.NUMBER) or word.base in _WHEN for word in words)


def _in_words(statement: Statement) -> str:
    sentence = " / ".join(line.strip() for line in statement.sentence.splitlines() if line.strip())
    lead = ", ".join(filter(None, [statement.label, " ".join(statement.words.split())]))
    return f"{lead}{': ' * bool(lead)}“{sentence}” [{statement.citation}]"


def _why_nothing(inquiry: Inquiry, walked: Walked) -> str | None:
    if not walked.ranked:
        return "Nothing matches."
    if inquiry.trace.image_hash:
        alike = any(walked.scores.has(event, "like_example") for event in walked.ranked)
        return None if alike else "No image is like the one given."
    exact = list(filter(is_exact, inquiry.reading.terms))
    if exact and not any(map(inquiry.retriever.occurrences, exact)):
        return f"No message holds {exact[0].upper()}."
    if periods := inquiry.reading.periods:
        span = archive_span(inquiry.session)
        is_told_of = any(walked.scores.has(event, "said_soon_after", "happened_then") for event in walked.ranked)
        if not is_told_of and not (span and span[0] <= max(period.end for period in periods)):
            return f"Nothing is dated {periods[-1]}."
    return None


def _nothing_fits(inquiry: Inquiry, walked: Walked) -> bool:
    best = [walked.scores.signals.get(event, {}) for event in walked.ranked[:CONSIDERED]]
    if any(signals.get(name) for signals in best for name in _NEED_NO_WORDS):
        return False
    rarities = {term: inquiry.retriever.rarity(term) for term in inquiry.reading.terms}
    known = sum(rarity for term, rarity in rarities.items() if inquiry.retriever.occurrences(term))
    share = max(signals.get("words_nearby", 0) for signals in best) * known / (sum(rarities.values()) or 1)
    if walked.closeness:
        return max(walked.closeness.values()) < FAR_OFF and share < FEW_WORDS
    return share == 0 and all((match.meaning or 0) < UNRELATED_MEANING for match in inquiry.matches.values())
