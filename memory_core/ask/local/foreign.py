"""What an English archive says in other scripts, where neither its vectors nor the reader reach.

Such messages are compared with the best English ones on the multilingual model. The limits are cosines on that model,
and `benchmarks/bilingual.py` measures them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from time import perf_counter

from memory_core.ask.inquiry import Inquiry
from memory_core.ask.local import quoting
from memory_core.ask.local.candidates import Candidate
from memory_core.ask.local.signals import told_by
from memory_core.ask.trace import Quote, Step
from memory_core.encoders import ModelUnavailable
from memory_core.encoders.text import MULTILINGUAL_MODEL
from memory_core.graph import nodes
from memory_core.graph.times import event_times
from memory_core.language.english import is_in_another_script
from memory_core.language.sentences import is_question, sentence_spans
from memory_core.language.terms import index_terms, is_exact, without_function_words
from memory_core.language.values import AMOUNT, CLOCK, tells_of_a_change
from memory_core.language.wording import counted
from memory_core.question.reading import Reading
from memory_core.retrieval.other_scripts import other_scripts
from memory_core.retrieval.search import Match
from memory_core.store.messages import Message, ids_around
from memory_core.store.models import Passage
from memory_core.store.vectors import Vectors
from memory_core.tools.finding import Finding

CLOSE, VERY_CLOSE = 0.45, 0.55
"""To join the evidence, and to be stated."""
CLEAR_LEAD = 0.1
SAME_THING = 0.4
ON_THE_TOPIC = 0.3
"""To the question's topic alone. A bare "How much was it?" lies close to every question for a price."""
COMPARED, MOST_SHOWN, MOST_SENTENCES = 6, 3, 8
_HOUR = re.compile(r"[\d一二两三四五六七八九十]+\s?[時时点點시](?![間间간])(?:\d+分)?")
_ASKING = re.compile(r"(?i)\b(?:how (?:much|many)|what time|cost)\b")
_ASKS_A_PRICE = re.compile(r"(?i)\bhow much (?:is|are|was|were)\b")
_ASKS_AN_ID = re.compile(r"(?i)^\W*wh(?:at|ich)\b.*\b(?:number|code|id|password|pin|reference)\b")


@dataclass(frozen=True)
class _Said:
    message: Message
    sentence: Quote
    cosine: float
    vector: Vectors

    @property
    def text(self) -> str:
        return self.message.text_at(self.sentence)


@dataclass(frozen=True)
class Foreign:
    close: list[int] = field(default_factory=list)
    """Messages that are closer to the question than any of the best English ones, best first."""
    leads: bool = False
    """The first is so much closer that no English one is to be stated."""
    answer: Candidate | None = None

    def among(self, ranked: Sequence[int]) -> list[int]:
        place = 0 if self.leads else 1
        return list(dict.fromkeys([*ranked[:place], *self.close, *ranked]))


def find_foreign(inquiry: Inquiry, ranked: Sequence[int]) -> Foreign:
    """`ranked` is what the walk found."""
    if inquiry.trace.image_hash:
        return Foreign()
    started, query = perf_counter(), inquiry.reading.subject
    try:
        known = other_scripts(inquiry.archive, inquiry.encoders, inquiry.session)
        if not (passages := known.within(inquiry.session, inquiry.scope)):
            return Foreign()
        topic = without_function_words(_ASKING.sub("", query)) or query
        asked, about = inquiry.encoders.text(MULTILINGUAL_MODEL).queries([query, topic])
    except ModelUnavailable as error:
        inquiry.notice(f"{error} Messages in other scripts were matched by their words but not their meaning.")
        return Foreign()
    if known.is_capped:
        inquiry.notice(f"Only the last {len(known.texts):,} passages in other scripts were searched by meaning.")
    on_topic = [passage for passage in passages if known.cosine(passage, about) >= ON_THE_TOPIC]
    nearest = sorted(on_topic, key=lambda passage: (-known.cosine(passage, asked), passage.id))[:COMPARED]
    theirs, found = _closest_sentences(inquiry, asked, nearest), Foreign()
    if theirs and theirs[0].cosine >= CLOSE:
        rivals = [inquiry.matches[id_].passage for id_ in ranked[:COMPARED] if id_ in inquiry.matches]
        english = _closest_sentences(inquiry, asked, [one for one in rivals if one.id not in known.texts])
        vector = theirs[0].vector
        alike = [(p.message_id, known.texts[p.id]) for p in passages if known.cosine(p, vector) >= SAME_THING]
        alike += [(one.message.id, one.text) for one in english if one.vector @ vector >= SAME_THING]
        found = _weighed(inquiry, theirs, english, [id_ for id_, text in alike if tells_of_a_change(text)])
    for passage in nearest:
        if passage.message_id in found.close:
            inquiry.matches.setdefault(passage.message_id, Match(passage))
    step = Step(
        tool="search_other_scripts",
        arguments={"query": query},
        reason="It may have been said in another language.",
        summary=f"Compared {counted(len(passages), 'passage')}; {counted(len(found.close), 'message')} came close",
        seconds=perf_counter() - started,
    )
    inquiry.record(step, Finding(step.summary, found.close, hops=[(nodes.search(query), id_) for id_ in found.close]))
    return found


def _closest_sentences(inquiry: Inquiry, asked: Vectors, passages: Sequence[Passage]) -> list[_Said]:
    """One for each message, closest first. A long passage lies far from any question, so its sentences count too."""
    messages, parts = inquiry.messages([passage.message_id for passage in passages]), []
    for whole in passages:
        message = messages[whole.message_id]
        inner = sentence_spans(message.text_at(whole))[:MOST_SENTENCES]
        spans = dict.fromkeys([(whole.start, whole.end), *((whole.start + a, whole.start + b) for a, b in inner)])
        parts += [(message, Quote(image_hash=whole.image_hash, start=a, end=b)) for a, b in spans]
    texts = [message.text_at(span) for message, span in parts]
    vectors = inquiry.encoders.text(MULTILINGUAL_MODEL).passages(texts) if texts else ()
    said = [_Said(*part, float(vector @ asked), vector) for part, vector in zip(parts, vectors, strict=True)]
    closest: dict[int, _Said] = {}
    for one in sorted(said, key=lambda one: -one.cosine):
        closest.setdefault(one.message.id, one)
    return list(closest.values())


def _weighed(inquiry: Inquiry, theirs: list[_Said], english: list[_Said], changes: list[int]) -> Foreign:
    reading, nearest = inquiry.reading, theirs[0]
    best = _reply(inquiry, nearest) or nearest
    fits = _fits_person_and_time(reading, best.message)
    # An English message of another person or time is a weaker rival.
    rivals = (one.cosine - CLEAR_LEAD * (fits and not _fits_person_and_time(reading, one.message)) for one in english)
    to_beat = max(rivals, default=0)
    close = [one for one in theirs if one.cosine >= max(CLOSE, to_beat, best.cosine - CLEAR_LEAD)]
    if not close:
        return Foreign()
    shown = list(dict.fromkeys([best.message.id, *(one.message.id for one in close)]))[:MOST_SHOWN]
    # Within one language cosines run higher than those that the limits were chosen on.
    if not fits or best.cosine < to_beat + CLEAR_LEAD or is_in_another_script(reading.subject):
        return Foreign(shown)
    later = [one for one in inquiry.messages(changes).values() if one.moment > best.message.moment]
    if in_its_chat := [one for one in later if one.conversation == best.message.conversation]:
        latest = max(in_its_chat, key=lambda one: one.moment)
        shown = list(dict.fromkeys([best.message.id, latest.id, *shown]))[:MOST_SHOWN]
    is_alone = not any(_has_wanted_value(inquiry, one) for one in close if one.message is not best.message)
    is_sure = best.cosine >= VERY_CLOSE and is_alone and not later and reading.asks == "fact"
    if not (is_sure and _has_wanted_value(inquiry, best)):
        return Foreign(shown, leads=True)
    answer = Candidate(best.message, quoting.lengthened(best.message, best.sentence), best.text, None, None, None)
    return Foreign(shown, leads=True, answer=answer)


def _reply(inquiry: Inquiry, asking: _Said) -> _Said | None:
    """To a question: the next turn, if it is short and someone else's. It is as close as what it answers."""
    if not is_question(asking.text):
        return None
    *_, last = inquiry.messages(inquiry.in_scope(ids_around(inquiry.session, asking.message.id, 1))).values()
    if last.speaker == asking.message.speaker or len(last.text) > quoting.QUOTED_WHOLE:
        return None
    return _Said(last, Quote(image_hash=None, start=0, end=len(last.text)), asking.cosine, asking.vector)


def _fits_person_and_time(reading: Reading, message: Message) -> bool:
    """They are no part of what was searched for."""
    is_named = any(name in message.text.lower() for name in reading.main_names)
    if reading.people and message.speaker not in reading.speakers and not is_named:
        return False
    day = message.time and message.time.date()
    return all(day and period.start <= day <= told_by(period) for period in reading.periods)


def _has_wanted_value(inquiry: Inquiry, said: _Said) -> bool:
    """Nothing shows whether it has a name, a place or a reason, or which row of an image is meant."""
    question, wants, span, text = inquiry.reading.text, inquiry.reading.intent.wants, said.sentence, said.text
    if span.image_hash or is_question(text):
        return False
    rows = event_times(inquiry.session, [said.message.id]).get(said.message.id, [])
    dates = [said.message.text_at(row) for row in rows if not row.image_hash and span.start <= row.start < span.end]
    if wants == "date":
        return bool(dates)
    if wants == "time":
        return bool(CLOCK.search(text) or _HOUR.search(text))
    if wants == "amount" or _ASKS_A_PRICE.search(question):
        return bool(AMOUNT.search(text))
    if AMOUNT.search(text):
        return False
    for when in dates:
        text = text.replace(when, " ")
    text = _HOUR.sub(" ", CLOCK.sub(" ", text))
    if _ASKS_AN_ID.search(question):
        return any(map(is_exact, index_terms(text)))
    return wants in ("count", "number") and any(map(str.isdigit, text))
