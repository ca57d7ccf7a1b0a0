"""Tells what a mail's writer wrote from the mails quoted in it and from the signature.

It goes by layout. The libraries for this go by wording, and take all that follows "Thanks," for a signature.
"""

import re
from dataclasses import dataclass
from itertools import dropwhile

from selectolax.lexbor import LexborHTMLParser

from memory_core.readers.parsing.html_text import html_text

INLINE_IMAGE = re.compile(r" ?\[cid:([^\]\s]+)\]")

_QUOTE_STARTS, _QUOTE_ENDS, _SIGNED = _MARKS = "\ufdd0", "\ufdd1", "\ufdd2"  # no characters of any text
_QUOTES = "blockquote[type=cite], blockquote.gmail_quote, .gmail_quote blockquote, .yahoo_quoted, .protonmail_quote"
_SIGNATURES = ".gmail_signature, .moz-signature, #Signature, #signature"
_DASHES = "-- "
_SIGNATURE_LINES = 12
_SHORT_LINE = 80

_FROM = "from|von|de|da|van|från|fra|od|от|差出人|送信者|发件人|寄件者|보낸 사람|kimden|lähettäjä"
_FROM_LINE = re.compile(rf"\W{{0,2}}(?:{_FROM})\s?[:：]", re.IGNORECASE)
_SUBJECT = "subject|betreff|objet|asunto|assunto|oggetto|onderwerp|ämne|emne|temat|тема|件名|主题|主旨|제목|konu|aihe"
_SUBJECT_LINE = re.compile(rf"\W{{0,2}}(?:{_SUBJECT})\s?[:：]", re.IGNORECASE)
_FIELD_LINE = re.compile(r"\W{0,2}[^\W\d][\w -]{0,20}\s?[:：]")
_RULE = re.compile(r"[-_=]{8,}|-{2,}\s?[^-]{4,40}-{2,}")
_FORWARD = re.compile(
    r"forwarded|weitergeleitet|transféré|réexpédié|reenviado|inoltrato|encaminhad|doorgestuurd|пересылаем|転送|转发",
    re.IGNORECASE,
)
_RETURNED = re.compile(r"(?:original|ursprüngliche) (?:message|nachricht)\W*$|copy of the message", re.IGNORECASE)
_WROTE = re.compile(r"wrote|writes|schrieb|écrit|escribió|scritto|escreveu|schreef|skrev|написал|写道|寫道|작성")
_WHEN = re.compile(r"\d[:.]\d\d|\b(?:19|20)\d\d")
_ADDRESS = re.compile(r"<\s?\S+@\S+\s?>")
_SENT_FROM = re.compile(
    r"(?:Sent from (?:my|Outlook|Mail for|Yahoo)|Get Outlook for|Von meinem|Envoyé de mon|Enviado d(?:esde mi|o meu))"
    r" [^.,!?]{0,40}(?:[(<]http\S+)?|iPhoneから送信|发自我的\w+"
)
_POSTSCRIPT = re.compile(r"p\.?\s?p?\.?s\b", re.IGNORECASE)


@dataclass(frozen=True)
class MailText:
    own: str
    quoted: str
    signature: str


def introduces_a_mail(line: str) -> bool:
    """As the line above a forwarded, pasted or returned one does."""
    is_rule = line.startswith("--") and bool(_FORWARD.search(line) or _RETURNED.search(line))
    return is_rule or line.endswith((":", "："))


def from_html(html: str) -> str:
    """As the mail would be in plain text: with `>` before quotes, `--` before a signature, and images marked."""
    page = LexborHTMLParser(html)
    for image in page.css("img[src^='cid:']"):
        image.insert_before(f"[{image.attributes['src']}]")
    for quote in page.css(_QUOTES):
        quote.insert_before(_QUOTE_STARTS)
        quote.insert_after(_QUOTE_ENDS)
    for signature in page.css(_SIGNATURES):
        signature.insert_before(_SIGNED)
    lines, depth = [], 0
    for piece in re.split(f"([{''.join(_MARKS)}])", html_text(page.html or "")):
        if piece in (_QUOTE_STARTS, _QUOTE_ENDS):
            depth += 1 if piece == _QUOTE_STARTS else -1
        elif piece == _SIGNED:
            lines += [] if depth else [_DASHES]
        elif piece.strip():
            lines += [f"> {line}" if depth > 0 else line for line in piece.strip().split("\n")]
    return "\n".join(lines).replace("\xa0", " ")


def divided(text: str, writer: str, *, is_reply: bool, is_forward: bool) -> MailText:
    """What is forwarded counts as the writer's own, since that is what the mail is sent for."""
    lines = [line if line == _DASHES else line.rstrip() for line in text.split("\n")]
    history = _history_start(lines)
    lines, below = lines[:history], lines[history:]
    if not is_forward and not any(_FORWARD.search(line) for line in below[:1]) and (is_reply or not below):
        lines, quoted = _without_quotes(lines, is_reply)
        quoted, below = quoted + below, []
    else:
        quoted, below = [], [re.sub(r"^> ?", "", line) for line in below]
    end = _signature_start(lines, writer)
    signature = [line for line in lines[end:] if line.strip("- ")]
    return MailText(_joined([*lines[:end], "", *below]), _joined(quoted), _joined(signature))


def only_repeats(quoted: str, original: str) -> bool:
    """People write their answers into a quote, and quote other mails than the one that they answer."""
    known = set(re.findall(r"\w+", original))
    lines = [line.lstrip("> ") for line in INLINE_IMAGE.sub("", quoted).split("\n")]
    if lead := next((count for count in (1, 2) if _is_attribution(" ".join(lines[:count]))), 0):
        del lines[:lead]
    elif not quoted.startswith(">"):
        lines = list(dropwhile(lambda line: _RULE.fullmatch(line) or _FIELD_LINE.match(line), lines))
    return known.issuperset(re.findall(r"\w+", " ".join(lines)))


def _joined(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _history_start(lines: list[str]) -> int:
    """Where another mail begins that runs to the end, under its header or a line that says who wrote it."""
    filled = [at for at, line in enumerate(lines) if line]
    for place, at in enumerate(filled):
        line, above = lines[at], lines[filled[place - 1]] if place else ""
        following = [lines[after] for after in filled[place + 1 : place + 8]]
        is_announced = bool(_RULE.fullmatch(above) or (above.endswith(":") and _FORWARD.search(above)))
        if line.startswith(">") and not (is_announced and _FORWARD.search(above)):
            continue
        fields = [field for field in (other.lstrip("> ") for other in following) if _FIELD_LINE.match(field)]
        is_header = len(fields) > 1 and (is_announced or any(map(_SUBJECT_LINE.match, fields)))
        if is_header and _FROM_LINE.match(line.lstrip("> ")):
            return filled[place - 1] if is_announced else at
        is_unmarked = following and not following[0].startswith(">")
        if is_unmarked and _is_attribution(line) and _WROTE.search(line) and re.search(r"\d:\d\d", line):
            return at
    return len(lines)


def _is_attribution(line: str) -> bool:
    """Such as "On 4 March, Ann wrote:", in any language."""
    is_signed = _WROTE.search(line) or _ADDRESS.search(line)
    return len(line) < 300 and line.endswith((":", "：")) and bool(is_signed)


def _without_quotes(lines: list[str], is_reply: bool) -> tuple[list[str], list[str]]:
    """Answers between the quotes stay. In a mail that answers none, a `>` may be a prompt or a bullet."""
    own: list[str] = []
    quoted: list[str] = []
    in_quote = False
    for line in lines:
        if line.startswith(">") and not in_quote:
            start = _attribution_start(own)
            is_reply = is_reply or start < len(own)
            quoted += own[start:]
            del own[start:]
        in_quote = line.startswith(">") and is_reply
        (quoted if in_quote else own).append(line)
    return own, quoted


def _attribution_start(lines: list[str]) -> int:
    """Of the line that leads into a quote at the end of these. It may be wrapped."""
    last = next((at for at in reversed(range(len(lines))) if lines[at]), None)
    if last is None:
        return len(lines)
    wrapped = " ".join(lines[last - 1 : last + 1])
    if last and _WHEN.search(lines[last - 1]) and not _WHEN.search(lines[last]) and _is_attribution(wrapped):
        is_a_remnant = len(wrapped) > 70 or _WROTE.match(lines[last]) or _ADDRESS.search(lines[last - 1])
        if is_a_remnant and not lines[last - 1].endswith((".", "!", "?")):
            return last - 1
    return last if _is_attribution(lines[last]) else len(lines)


def _signature_start(lines: list[str], writer: str) -> int:
    filled = [at for at, line in enumerate(lines) if line]
    for place in range(max(1, len(filled) - 2 * _SIGNATURE_LINES), len(filled)):
        line, rest = lines[filled[place]], [lines[at] for at in filled[place + 1 :]]
        if any(map(_POSTSCRIPT.match, rest)):
            continue
        if line == _DASHES or (not rest and _SENT_FROM.fullmatch(line)):
            return filled[place]
        # The writer's full name, over a title, a firm and a phone number.
        is_name = " " in writer and re.split(r"\s*[|,–]", line.strip("* "))[0].casefold() == writer.casefold()
        is_opening = line == "--" or (is_name and not lines[filled[place - 1]].endswith(":"))
        if is_opening and 0 < len(rest) <= _SIGNATURE_LINES and not any(map(_is_a_sentence, rest[:2])):
            return filled[place]
    return len(lines)


def _is_a_sentence(line: str) -> bool:
    words = re.sub(r"\S*(?:://|@)\S*", "", line)
    return len(words) > _SHORT_LINE or (len(words.split()) > 4 and words.endswith((".", "!", "?")))
