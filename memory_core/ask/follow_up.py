"""Tells a follow-up from a new question, and makes one such as "and in April?" whole. The trace shows how.

Only a period, a person or something that a table knows is put into the earlier question, and a pronoun is replaced only
where nothing in its own question can be meant. Any other words may begin a new subject, and are asked as they stand.
"""

from collections.abc import Callable, Iterator
from datetime import date

import regex

from memory_core.ask.trace import Trace
from memory_core.language.dates import read_question_time
from memory_core.language.dates.period import MONTH_NAMES
from memory_core.language.phrases import find_phrases
from memory_core.language.phrases.english_lexicon import singular
from memory_core.question.crossing_out import Span, folded, name_pattern, phrase
from memory_core.question.names import Names
from memory_core.question.photos import read_photo_request
from memory_core.question.vocabulary import SIGNS, SUPERLATIVE
from memory_core.tables.query import Query

QueryOf = Callable[[str], Query | None]

_WH = r"(?:who|whose|what|when|where|why|how|which)"
_AUXILIARY = r"(?:did|does|do|is|was|are|were|has|have|had|can|could|will|would|should)(?:n['’]t)?"
_WHOLE_QUESTION = rf"(?:{_WH}|{_AUXILIARY})\b"
_CONNECTIVE = regex.compile(r"^(?:and|but|so),? ", regex.IGNORECASE)
_CONTINUES = regex.compile(
    rf"(?:(?:and|but|so|ok|okay|now),? )?(?:what|how) about (?P<part>.+)|and,? (?!{_WHOLE_QUESTION})(?P<part>.+)"
    r"|(?:では|じゃあ)、?(?P<part>.+?)(?:は|なら)|那[么麼]?(?P<part>.+)呢",
    regex.IGNORECASE,
)
_FRAGMENT = regex.compile(
    r"(?:only |just )?(?P<part>(?:in|on|by|per|for|from|since|before|after|last|this) \S+(?: \S+){0,3})"
    r"|(?:only|just) (?P<part>.+)|(?P<part>[^の ]{1,4}?|[^\p{Hiragana} ]{1,10}?)(?:では|は|呢)",
    regex.IGNORECASE,
)
_PREPOSITION = r"(?:in|on|during|for|from|by|with|at) "
_GROUPING = regex.compile(r"\b(?:by|per|each) \w+|\b(?:dai|week|month|year)ly\b", regex.IGNORECASE)
_CALCULATIONS = "|".join([*(SIGNS[sign] for sign in ("latest", "earliest", "mean", "median")), SUPERLATIVE])
# Without spaces between words, a pronoun is certain only at the start: 吉他 is a guitar.
_PERSON = regex.compile(r"\b(?:he|she|him|her|his)\b|^彼女?(?=[はがのをに])|^[他她](?![们們の人に])", regex.IGNORECASE)
_THING = regex.compile(
    r"\b(?:it|its|they|them|their|(?:that|this|those|these)(?=\W*$))\b|^それ(?=[はがのを])|^它", regex.IGNORECASE
)
_PLURAL = ("they", "them", "their", "those", "these")
_UP_TO_THE_SUBJECT = regex.compile(
    rf"(?:(?:\w+ )?{_WH}(?: (?!{_AUXILIARY} )\w+){{0,3}} )?{_AUXILIARY} |{_WH}['’]s ", regex.IGNORECASE
)
_OWNS_OR_DOES = regex.compile(r"(?:who|which|how many)\b.* (?:did|does|do|has|have|had) ", regex.IGNORECASE)
_ANOTHER_SUBJECT = regex.compile(rf"(?>{_UP_TO_THE_SUBJECT.pattern})(?!I |we |you )\w", regex.IGNORECASE)
_SOMEBODY = regex.compile(r"\b(?:who|which|how many|(?:any|some|every|no) ?(?:one|body))\b", regex.IGNORECASE)
_EMPTY_IT = regex.compile(
    r"\b(?:time|day|date|year) (?:is|was) it\W*$|\bit (?:\w+ ){0,2}?(?:rain|snow|hail|storm|thunder|freez|sunny|windy"
    r"|cloudy|foggy|hot|cold|warm|dark)(?:s|e|ed|ing|y)?\b|\b(?:make|made) it\b"
    r"|\bit (?:\w+ ){1,4}(?:to|that|if) \w",
    regex.IGNORECASE,
)
_POINTS_BACK = regex.compile(
    rf"^(?:{_WH}(?: \w+)?|(?:are you )?sure|really|explain|elaborate|go on|continue|summari[sz]e)$"
    rf"|(?:^|\b(?:{_AUXILIARY}|{_PREPOSITION.strip()}|about|of|to|after|before) )(?:that|those)\b"
    r"|\b(?:else|instead|the (?:rest|others|former|latter|above)|(?:which|first|second|third|other) ones?"
    r"|you (?:just )?said|your answer|more (?:about|details?)|of these)\b"
    r"|\b(?:then|too|again|more|there(?<!(?:is|are|was|were) there))$"
    r"|その|それ(?!ぞれ)|他に|もっと|^なぜ$|那个|那些|这些|其他|还有|^为什么$",
    regex.IGNORECASE,
)
_ASKS_WHO = regex.compile(r"\bwho\b|誰|谁", regex.IGNORECASE)
_LONGEST_VALUE_WORDS = 4
_ENDING = "?？.。! "
_ANY_YEAR = date(2000, 1, 1), date(2000, 12, 31)


def leans_on_another(typed: str) -> bool:
    """Whether its words call for an earlier question. If not, nothing of that question may reach it."""
    bare = typed.strip(_ENDING)
    pronouns = (_unexplained(_CONNECTIVE.sub("", bare), pronoun) for pronoun in (_PERSON, _THING))
    return bool(_new_part(bare) or _CONNECTIVE.match(bare) or _POINTS_BACK.search(bare) or any(pronouns))


def whole_question(typed: str, earlier: Trace, names: Names, query_of: QueryOf) -> str:
    """A question that stands alone is left as it is."""
    if part := _new_part(typed.strip(_ENDING)):
        over_a_table = _over_a_table(earlier, part, names, query_of) if earlier.query or earlier.scan else ()
        return _with_period_or_person(earlier.question, part, names) or next(filter(query_of, over_a_table), typed)
    return _without_pronouns(_CONNECTIVE.sub("", typed), earlier)


def _new_part(bare: str) -> str | None:
    """Of words that are only part of a question. "In March, who paid?" is a whole one, and so is "Last order?"."""
    match = _CONTINUES.fullmatch(bare) or _FRAGMENT.fullmatch(bare)
    if not match or regex.search(rf"(?i)\b{_WH}\b|\b{_AUXILIARY} ", part := match["part"].strip()):
        return None
    is_a_thing = regex.match(r"(?i)(?:last|this) ", bare) and list(_dates(bare)) != [(0, len(bare))]
    return None if is_a_thing else part


def _with_period_or_person(question: str, part: str, names: Names) -> str | None:
    bare = _bare(part)
    when = f"in {bare}" if bare.capitalize() in MONTH_NAMES or regex.fullmatch(r"(19|20)\d\d", bare) else part
    if spans := list(_dates(when)):
        dates, is_only_a_time = list(_dates(question)), not _bare(when[: spans[0][0]] + when[spans[-1][1] :]).strip()
        return _replaced(question, next(iter(dates), None), when) if is_only_a_time and len(dates) < 2 else None
    people = _speakers(question, names) if names.speaker(bare) else []
    return _replaced(question, people[0], bare) if len(people) == 1 else None


def _over_a_table(earlier: Trace, part: str, names: Names, query_of: QueryOf) -> Iterator[str]:
    """The earlier question with the new part added, or in the place of one of its own. The likeliest first."""
    question, bare = earlier.question, _bare(part)
    if _GROUPING.fullmatch(part):
        grouping = _GROUPING.search(question)
        yield _replaced(question, grouping.span() if grouping else None, part)
    elif phrase(_CALCULATIONS).fullmatch(folded(bare)):
        yield from (_replaced(question, m.span(), bare) for m in phrase(_CALCULATIONS).finditer(folded(question)))
    elif len(bare.split()) <= _LONGEST_VALUE_WORDS:
        added = f"from {bare}" if bare.isascii() and names.speaker(bare) else part
        # What can stand beside the question's own values is of another column, and must not take the place of one.
        beside = query_of(f"{question.rstrip(_ENDING)}, {added}")
        if beside and not (earlier.query and _adds_to_a_column(earlier.query, beside)):
            yield _replaced(question, None, added)
        else:
            yield from (_replaced(question, span, bare) for span in _values(earlier))


def _adds_to_a_column(earlier: Query, later: Query) -> bool:
    """A second shop is read as a side to compare with the first, or as a choice."""
    had = {*earlier.filters, *earlier.sides}
    columns = {condition.column for condition in had}
    return any(one.column in columns for one in (*later.filters, *later.sides) if one not in had)


def _bare(part: str) -> str:
    return regex.sub(rf"(?i)^(?:{_PREPOSITION})?(?:the )?", "", part)


def _replaced(question: str, span: Span | None, words: str) -> str:
    if span:
        return question[: span[0]] + words + question[span[1] :]
    if not question.isascii() and " " not in question:
        return words + ("の" if regex.search(r"\p{Hiragana}", question) else "") + question
    # A second clause, such as "and how many of each", stays last.
    end = len(regex.sub(r", and .*", "", question).rstrip(_ENDING))
    return f"{question[:end]} {words}{question[end:]}"


def _dates(question: str) -> Iterator[Span]:
    for start, end in read_question_time(question, *_ANY_YEAR).spans:
        lead = regex.search(rf"(?i)\b{_PREPOSITION}$", question[:start])
        yield lead.start() if lead else start, end


def _speakers(question: str, names: Names) -> list[Span]:
    runs = regex.finditer(r"\p{Lu}[\w-]*(?: \p{Lu}[\w-]*)*|(?<=the )\w+|\p{Han}{2,4}", question)
    return [run.span() for run in runs if run[0] != "I" and names.speaker(run[0])]


def _values(earlier: Trace) -> Iterator[Span]:
    """Where the question names what its query filters by, and then the column that it measures."""
    query = earlier.query
    values = [condition.value.strip('"').replace(" | ", " or ") for condition in query.filters] if query else []
    for value in reversed([*filter(None, [query.column if query else None]), *values]):
        if match := phrase(name_pattern(value)).search(folded(earlier.question)):
            yield match.span()


def _without_pronouns(question: str, earlier: Trace) -> str:
    for pronoun in (_PERSON, _THING):
        if match := _unexplained(question, pronoun):
            words = _person(earlier) if pronoun is _PERSON else _thing(earlier, is_plural=match[0].lower() in _PLURAL)
            # Away from the subject, "her" may own the next word or not: "what made her change?"
            is_clear = match[0] != "her" or not _owns(match) or _UP_TO_THE_SUBJECT.fullmatch(question[: match.start()])
            if words and is_clear and folded(words) not in folded(question):
                question = _replaced(question, match.span(), words + "'s" * _owns(match))
    return question


def _unexplained(question: str, pronoun: regex.Pattern[str]) -> regex.Match[str] | None:
    """ "Who lost his keys?" says itself who is meant, "Is it far to Oslo?" what, and "Did it rain?" means nothing."""
    if not (match := pronoun.search(question)):
        return None
    before, phrases = question[: match.start()], find_phrases(question)
    is_object = match[0].lower() in ("him", "her", "it", "them", "that", "this") and not _owns(match)
    is_subject = _UP_TO_THE_SUBJECT.fullmatch(before) and not (_owns(match) and _OWNS_OR_DOES.fullmatch(before))
    if not (is_subject or is_object) and _SOMEBODY.search(before):
        return None
    if pronoun is _PERSON:
        is_named = _ANOTHER_SUBJECT.match(before) or any(found.start < match.start() for found in phrases)
        return match if is_subject or not is_named else None
    others = [found for found in phrases if found.start != match.end() + 1]  # Not its verb, or what it owns.
    has_a_subject = any(found.kind != "name" or found.start > match.start() for found in others)
    return None if has_a_subject or _EMPTY_IT.search(question) else match


def _owns(pronoun: regex.Match[str]) -> bool:
    rest = pronoun.string[pronoun.start() :]
    return bool(regex.match(rf"(?i)(?:his|its|their)\b|her (?!{_PREPOSITION}|to |about |last )\w", rest))


def _person(earlier: Trace) -> str | None:
    """Whoever the question named or, if it asked who, whoever the answer does."""
    cited = [earlier.evidence[number - 1] for number in earlier.citations]
    asked = [found.text for found in find_phrases(earlier.question) if found.kind == "name"]
    names = [found for found in find_phrases(earlier.answer) if found.kind == "name" and found.text not in asked]
    # Later sentences may name whoever told of it.
    end = regex.compile(r"[.!?](?=\s)|[。\n]|$").search(earlier.answer, pos=names[0].end if names else 0)
    told = [found.text for found in names if end and found.start < end.start()]
    speakers = [item.speaker for item in cited if item.speaker]
    if earlier.answer_kind == "computed":
        told = speakers
    told.sort(key=lambda name: name not in speakers)  # Any other name may be a firm's or a town's.
    answered = [*told, *speakers] if earlier.found else []
    if _ASKS_WHO.search(earlier.question):
        return next(iter([*answered, *asked]), None)
    return next(iter([*asked, *answered]), None) if len(set(asked)) < 2 else None


def _thing(earlier: Trace, *, is_plural: bool) -> str | None:
    question = earlier.question
    if earlier.answer_kind == "photo" and (request := read_photo_request(question)):
        return f"the photo{'s' * is_plural} of {request.description}"
    things = [(found.start, found.end) for found in reversed(find_phrases(question)) if found.kind != "name"]
    if not (span := next(iter([*_values(earlier), *things]), None)):
        return None
    words = question[span[0] : span[1]]
    if is_plural and singular(head := words.split()[-1].lower()) == head:
        return None
    return "the " * bool(regex.search(r"(?i)\b(?:the|an?|my|our) $", question[: span[0]])) + words
