"""What a word before a colon, or in a column, can be: a name, a role, an id or a field's label."""

import re

from memory_core.language.phrases.english_lexicon import base_forms

_MAX_NAME_CHARS = 60
_MAX_NAME_WORDS = 6
_NOT_IN_A_NAME = re.compile(r'[?!;=<>{}"“”「」。，、？！]|\w\(\)|\w{5}\.\s|^[-*#•+>/|]\s|^[-#(]|^\d+[.)]\s')
_PHONE_NUMBER = re.compile(r"\+?\d[\d ()-]{6,}")
_PARTICLES = {"al", "bin", "da", "de", "del", "der", "di", "du", "el", "la", "le", "van", "von", "-", "–", "&"}
_SMALL_WORDS = {"a", "an", "and", "at", "by", "for", "from", "i", "in", "it", "of", "on", "the", "to", "until", "we"}
_ROLE = re.compile(
    r"(user|assistant|human|ai|bot|chatgpt|claude|gemini|system|agent|customer|client|caller|visitor|operator|support"
    r"|interviewer|interviewee|host|guest|speaker|doctor|patient|me|you|q|a|question|answer"
    r"|客服|客户|客戶|顾客|用户|用戶|我|顧客|お客様|担当者|オペレーター|ユーザー|고객|상담원)[ _]?\d*",
    re.IGNORECASE,
)
_FIELD = re.compile(
    r"(notes?|nb|p\.?p?\.?s\.?|fyi|btw|todo|tl;?dr|edit|update|tip|hint|warning|warn|caution|important|reminder|error"
    r"|info|debug|exception|traceback|examples?|e\.g\.|i\.e\.|step|option|item|part|chapter|section|figure|table|phase"
    r"|day|week|summary|abstract|introduction|background|overview|conclusion|results?|reason|problem|solution|goals?"
    r"|pros|cons|action( items?)?|next steps|decisions?|agenda|title|subject|topic|re|fwd?|from|to|b?cc|sent|date|time"
    r"|duration|location|venue|place|when|where|what|why|how|who|meeting|transcript|attendees|participants|present"
    r"|author|source|name|address|phone|tel|e-?mail|url|link|website|id|ref|order|ticket|status|priority|type|version"
    r"|description|details|total|price|cost|amount|budget|deadline|due|input|output|usage|ingredients|https?|mailto"
    r"|first|second|third|finally|also|monday|tuesday|wednesday|thursday|friday|saturday|sunday|today|tomorrow"
    r"|hinweis|achtung|betreff|datum|nota|asunto|fecha|remarque|objet|примечание|тема|дата"
    r"|注意?|备注|備註|備考|例如?|时间|時間|日期|日時|地点|地點|場所|地址|住所"
    r"|电话|電話|主题|件名|議題|参加者|참고|날짜)( ?#?\d+| \w)?",
    re.IGNORECASE,
)
_HEADER = re.compile(
    r"(?:X|Content|MIME|Message|Return|DKIM|ARC|List|Thread|Accept|Cache|Transfer)(?:-\w+)+"
    r"|(?:In-)?Reply-To|Delivered-To|User-Agent|Set-Cookie|Last-Modified",
    re.IGNORECASE,
)
_FAILURE = re.compile(r"[\w.]*[a-z.](?:Error|Exception|Warning)|Traceback .*|Caused by")
_ID = re.compile(r"(?=\S*\d\S*\d)[\w:/#.=-]{3,}|\d+|wxid_\w+|[UWB](?=\w*\d)[0-9A-Z]{6,}", re.ASCII)


def may_be_a_name(name: str) -> bool:
    if len(name) > _MAX_NAME_CHARS or len(name.split()) > _MAX_NAME_WORDS or _NOT_IN_A_NAME.search(name):
        return False
    return not name.isascii() or bool(re.search("[A-Za-z]", name) or _PHONE_NUMBER.fullmatch(name))


def looks_like_a_name(name: str) -> bool:
    """Capitalised throughout or, in a script without capitals, short."""
    words = re.sub(r"\(.*\)", "", name).split()
    if name.lower() == name.upper():
        return bool(_PHONE_NUMBER.fullmatch(name)) or (len(words) <= 3 and all(len(word) <= 7 for word in words))
    return len(words) <= 4 and not any(word[0].islower() and word not in _PARTICLES for word in words)


def is_role(name: str) -> bool:
    return bool(_ROLE.fullmatch(name))


def is_label(name: str) -> bool:
    """A familiar one, such as "Note", "Date" or "Content-Type"."""
    return bool(_FIELD.fullmatch(name) or _HEADER.fullmatch(name) or _FAILURE.fullmatch(name))


def is_an_id(name: str) -> bool:
    return bool(_ID.fullmatch(name)) and not is_role(name)


def is_ordinary(name: str) -> bool:
    """Made of common English words, as headings are and few names."""
    words = re.findall(r"[^\W\d_]+", name.lower())
    return bool(words) and all(word in _SMALL_WORDS or base_forms(word) for word in words)
