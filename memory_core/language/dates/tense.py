"""Whether a sentence looks back or ahead, from shallow cues."""

import re
from datetime import date, timedelta
from typing import Literal

from memory_core.language.dates.grammar import before, leading, words
from memory_core.language.dates.period import Period

Tense = Literal["past", "future", "arranged"]
"""What was arranged is told in the past tense, but usually still lies ahead: "we postponed it to May"."""

_REACH = 120
_FURTHEST_ARRANGED = timedelta(days=270)
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|[。!?\n]")
_SINCE = leading(r"\b(?:since|back in|back on) ")
_ARRANGED_BEFORE = leading(
    r"\b(?:(?:booked|(?:re)?scheduled|planned|set)\b[^,.!?]* for|(?<!was )(?<!were )due \w+|is(?: now)?(?: on)?"
    r"|(?:postponed|delayed|rescheduled|extended|moved|pushed|put (?:\w+ )?off)\b[^,.!?]* (?:to|until|till)"
    r"|(?:asked|told|promised|agreed)\b[^,.!?]* by) "
    r"|(?:推迟|推遲|延期|延后|延後|提前|改)[到至]|定[在于於]|[决決]定了?"
)
_ARRANGED_AFTER = words(r"(?:に|へ|まで)(?:延期|延長|変更|決ま)|[^、]*?(?:ことに(?:し|なり|なっ|決め)|予約)")
_LOOKS_AHEAD = leading(r"\b(?:until|till|by|for) ")
# "As discussed, we move on 30 June" does not look back. "As discussed on 30 June" does.
_REMINDER = words(
    r"\b(?:as|like) (?:(?:I|we|you|he|she|they) )?(?:\w+ly )?(?:discussed|agreed|promised|planned|arranged|mentioned"
    r"|requested|expected|explained|noted|said|told you)\b(?! (?:on |in )?$)"
)
_CUE = words(
    r"\b(?:will|won't|shall|gonna|wanna|(?:going|need|want|hope|have|got) to|let's|see you|can't wait|plan(?:ning|s)?"
    r"|needs?|hoping|forward|upcoming|(?<!was )(?<!were )due|can (?:you|we)|(?:are|'re) (?:you )?free|am|'m"
    r"|(?:'re|is|are) \w+ing|starts|begins|opens|leaves|arrives|'ll)\b"
    r"|予定|つもり|ましょう|でしょう|ます|たい|打算|计划|計劃|准备|準備|[将將]|(?<![主重需只])要|[我你他她们們就][会會]"
    r"|(?P<past>\b(?:was|were|had|did|(?:was|were|had|did)n't|went|(?<!'ve )(?<!ave )got|saw|met|took|made|came"
    r"|left|bought|sold|ran|won"
    r"|lost|found|gave|began|spent|told|said|sent|ate|flew|drove|wrote|paid|broke|fell|felt|threw|held"
    r"|(?:I|we|he|she|they) (?:read|put|cut|quit|hit)|built|brought|caught|taught|heard|kept|slept|swam|became"
    r"|(?<!'m )(?<!am )(?<!is )(?<!re )(?<!be )(?<!so )(?<!ing )(?!excited)[a-z]{2,}[a-df-z]ed)\b"
    r"|[っしいんきえけべめれり見来出]た(?![いらりだめし])|んだ(?![よねけ])|(?<![为為])了(?!解)|[去看吃来來见見做][过過])"
)


def tense(text: str, start: int, end: int) -> Tense | None:
    """Of the sentence that holds the words at `start:end`, if anything tells."""
    if before(_SINCE, text, start):
        return "past"
    lead_up = _SENTENCE_END.split(text[max(0, start - _REACH) : start])[-1]
    follow_up = _SENTENCE_END.split(text[end : end + _REACH])[0]
    if before(_ARRANGED_BEFORE, text, start) or _ARRANGED_AFTER.match(follow_up):
        return "arranged"
    lead_up, follow_up = _REMINDER.sub(" ", lead_up), _REMINDER.sub(" ", follow_up)
    earlier, later = list(_CUE.finditer(lead_up))[-1:], list(_CUE.finditer(follow_up))[:1]
    # The verb usually precedes the time in English, and follows it in Japanese and Chinese.
    cues = later + earlier if not follow_up[:1].isascii() else earlier + later
    if not cues:
        return "future" if before(_LOOKS_AHEAD, text, start) else None
    return "past" if cues[0]["past"] else "future"


def choose(periods: list[Period], today: date, told: Tense | None) -> Period:
    """The period nearest to today, among those on the side that the tense points to."""
    fitting = [p for p in periods if (p.start <= today if told == "past" else p.end >= today)] if told else []
    if told == "arranged":
        fitting = [p for p in fitting if p.start - today <= _FURTHEST_ARRANGED]
    return min(fitting or periods, key=lambda p: max(p.start - today, today - p.end))
