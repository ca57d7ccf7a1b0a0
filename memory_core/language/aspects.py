"""The words by which a question asks about each of the fixed aspects."""

from collections.abc import Set

from memory_core.language.terms import query_terms

_ASKED_BY = {
    "home": "live address reside based move 住 引越 搬",
    "employer": "work company 勤 働 会社 工作 公司",
    "job": "work profession occupation career 仕事 職業 工作 职业",
    "origin": "born hometown grew 出身 老家",
    "likes": "like love enjoy favourite favorite fan 好 喜欢",
    "dislikes": "dislike hate 嫌 苦手 讨厌",
    "activities": "activity hobby sport play pastime 趣味 爱好",
    "has": "own buy possess 買 买",
    "family": "child kid son daughter wife husband brother sister 家族 家人",
    "pets": "pet dog cat ペット 宠物",
    "health": "allergy allergic illness injury condition アレルギー 过敏",
    "plans": "plan intend 予定 计划 打算",
    "study": "learn degree major 勉強 学",
}
_TERMS = {aspect: {t for word in words.split() for t in query_terms(word)[:1]} for aspect, words in _ASKED_BY.items()}
# An open aspect ends in the kind of its value, as in "launch date", which a question need not spell out.
_VALUE_KINDS = set(query_terms("date time location"))


def asks_about(aspect: str, question_terms: Set[str]) -> bool:
    own = set(query_terms(aspect))
    return bool(_TERMS.get(aspect, set()) & question_terms) or (own - _VALUE_KINDS or own) <= question_terms
