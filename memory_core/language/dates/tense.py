"""Whether a sentence looks back or ahead, from shallow cues."""

import re
from datetime import date

from memory_core.language.dates.grammar import before, leading, words
from memory_core.language.dates.period import Period

_REACH = 120
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|[。!?\n]")
_PREPOSITION = leading(r"\b(?:(?P<past>since|back in|back on)|(?:booked|scheduled|planned|set)\b[^,.!?]* for|due \w+) ")
_LOOKS_AHEAD = leading(r"\b(?:until|till|by|for) ")
_CUE = words(
    r"\b(?:will|won't|shall|gonna|wanna|(?:going|need|want|hope|have|got) to|let's|see you|can't wait|plan(?:ning|s)?"
    r"|hoping|forward|upcoming|due|can (?:you|we)|(?:are|'re) (?:you )?free|am|'m|(?:'re|is|are) \w+ing"
    r"|starts|begins|opens|leaves|arrives|'ll)\b"
    r"|予定|つもり|ましょう|でしょう|ます|たい|打算|计划|計劃|准备|準備|[将將]|(?<![主重需只])要|[我你他她们們就][会會]"
    r"|(?P<past>\b(?:was|were|had|did|(?:was|were|had|did)n't|went|(?<!'ve )(?<!ave )got|saw|met|took|made|came"
    r"|left|bought|sold|ran|won"
    r"|lost|found|gave|began|spent|told|said|sent|ate|flew|drove|wrote|paid|broke|fell|felt|threw|held"
    r"|(?:I|we|he|she|they) (?:read|put|cut|quit|hit)|built|brought|caught|taught|heard|kept|slept|swam|became"
    r"|(?<!'m )(?<!am )(?<!is )(?<!re )(?<!be )(?<!so )(?<!ing )(?!excited)[a-z]{2,}[a-df-z]ed)\b"
    r"|[っしいんきえけべめれり見来出]た(?![いらりだめ])|んだ(?![よねけ])|(?<![为為])了(?!解)|[去看吃来來见見做][过過])"
)


def tense(text: str, start: int, end: int) -> int:
    """-1 if the words at `start:end` sit in a past sentence, 1 in a future one, and 0 if nothing tells."""
    if preposition := before(_PREPOSITION, text, start):
        return -1 if preposition["past"] else 1
    lead_up = _SENTENCE_END.split(text[max(0, start - _REACH) : start])[-1]
    follow_up = _SENTENCE_END.split(text[end : end + _REACH])[0]
    earlier, later = list(_CUE.finditer(lead_up))[-1:], list(_CUE.finditer(follow_up))[:1]
    # The verb usually precedes the time in English, and follows it in Japanese and Chinese.
    cues = later + earlier if not follow_up[:1].isascii() else earlier + later
    if not cues:
        return 1 if before(_LOOKS_AHEAD, text, start) else 0
    return -1 if cues[0]["past"] else 1


def choose(periods: list[Period], today: date, direction: int) -> Period:
    """The period nearest to today, among those on the side that the tense points to."""
    fitting = [p for p in periods if (p.start <= today if direction < 0 else p.end >= today)] if direction else []
    return min(fitting or periods, key=lambda p: max(p.start - today, today - p.end))
