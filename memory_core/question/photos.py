"""Whether a question asks for a photo, and what that should show.

The words that only ask are left out, since an image model takes every word for a part of the scene.
"""

from dataclasses import dataclass

import regex

from memory_core.language.phrases import find_phrases
from memory_core.question.crossing_out import Span, folded, phrase
from memory_core.question.vocabulary import PHOTO_WORDS


def _run_of(*names: str) -> str:
    words = phrase("|".join(PHOTO_WORDS[name] for name in names)).pattern
    return rf"(?:[\s,.:;!?'’。、]|{words})*"


_WORDS = {name: phrase(words) for name, words in PHOTO_WORDS.items()}
_ASKING = regex.compile(_run_of("counting", "seeking", "sending", "when_or_who", "opening", "filler", "determiner"))
# Fewer words may close a description than may open a request: "a dog show" and "a tin can" stay whole.
_CLOSING = regex.compile("(?r)" + _run_of("sending", "filler", "determiner"))
_NO_VERB = regex.compile(_run_of("determiner"))
_ENDS_IN_A_LINK = regex.compile(rf"{_WORDS['link'].pattern}\s*$")
_ENDS_IN_A_DETERMINER = regex.compile(rf"{_WORDS['determiner'].pattern}\s*$")
_LONGEST_READ = 400


@dataclass(frozen=True)
class PhotoRequest:
    description: str
    """Empty when the question's own image stands for it."""
    is_plain: bool = True
    """It can mean nothing but a photo. A screenshot is known by its words, and "Show me the lease" may be a message."""
    wants_all: bool = False
    wants_a_count: bool = False


def read_photo_request(question: str, *, has_example: bool = False) -> PhotoRequest | None:
    """None for a question that only mentions a photo, as "Where was the photo of the bay taken?" does."""
    text = folded(question)
    if len(text) > _LONGEST_READ or _WORDS["about_a_photo"].search(text):
        return None
    noun = _WORDS["photo"].search(text)
    if not (noun or has_example or _WORDS["bare_request"].match(text)):
        return None
    start, end = noun.span() if noun else (len(text), len(text))
    before, after = _before(text, start), _after(text, end)
    if before is None or after is None:
        return None
    description = " ".join(f"{question[slice(*before)]} {question[slice(*after)]}".split())
    lead = text[: before[0]]
    asking = " ".join(f"{lead} {text[before[1] : after[0]]} {text[after[1] :]}".split())
    if bool(description) == has_example or not _asks_for_it(lead, asking):
        return None
    is_plain = has_example or bool(noun and not _WORDS["screen"].fullmatch(noun[0]))
    return PhotoRequest(
        description, is_plain, bool(_WORDS["many"].search(asking)), bool(_WORDS["counting"].search(lead))
    )


def scene_in(question: str) -> str:
    """What a photo would show that a question only mentions: the dog of "What is the dog in the photo doing?"."""
    things = (phrase.text for phrase in find_phrases(question) if not _WORDS["photo"].fullmatch(folded(phrase.text)))
    return ", ".join(things) or question


def _before(text: str, noun: int) -> Span | None:
    """The "red kayak" of "Find the red kayak photo". None where those words are a clause, or put photos in order."""
    opening = _ASKING.match(text)
    start = min(opening.end(), noun) if opening else 0
    if _WORDS["not_a_scene"].search(text, start, noun) or _ENDS_IN_A_DETERMINER.search(text, start, noun):
        return None
    link = _ENDS_IN_A_LINK.search(text, start, noun)
    return start, link.start() if link else start + len(text[start:noun].rstrip(" .?!"))


def _after(text: str, noun: int) -> Span | None:
    """The "a kayak" of "the photo that I sent of a kayak". None where the noun goes on, as in "photo album"."""
    opening = _ASKING.match(text, noun)
    reach = opening.end() if opening else noun
    if reach == len(text):
        return reach, reach
    links = [link.end() for link in _WORDS["link"].finditer(text, noun) if link.start() <= reach]
    closing = _CLOSING.match(text, reach)
    return (links[-1], max(closing.start() if closing else len(text), links[-1])) if links else None


def _asks_for_it(lead: str, asking: str) -> bool:
    """A photo's message tells who sent it and when, but not who took it or whether it is sharp."""
    is_sent = _WORDS["sending"].search(asking)
    if _WORDS["when_or_who"].search(asking):
        return bool(is_sent)
    is_sought = _WORDS["seeking"].search(asking) or _WORDS["counting"].search(lead)
    return bool(is_sent or is_sought or _NO_VERB.fullmatch(lead))
