"""Tells what people write from binary data, markup and source code."""

import re

from memory_core.language.code import without_code

_SAMPLE_CHARS = 16_000
_OTHER_FORMAT = re.compile(
    r"""\s*(?:
        \{ \s* (?: ["'}/\\] | $ | \w+\s*: )                                   # a JSON object, or RTF
      | \[ \s* (?: [\[{"'\]] | $ | (?:-?\d+(?:\.\d+)?|true|false|null) \s* (?:,|\]\s*$) )  # a JSON array
      | < (?: [?!] | [a-z][\w:.-]* (?:\s[^>]*=|/?>\s*<) | (?:html|body|div|p|svg|table)\b )  # markup
      | %PDF | %!PS | \#!/ | /\*[*!\s] | @(?:charset|import|font-face|media)\b | BEGIN:V | -----BEGIN
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_CODE_LINE = re.compile(
    r"""(?: [{}] | (?<![:;'-])[\[(] | [)\]][;,:] | => | \*/ )$
      | ^(?: [)\]]+$ | /\* | // | \*\s@ | </?[a-z][\w-]*(?:\s\S+=|>$|><) | \#(?:include|define|if|endif) | @[\w.]+\( )
      | ^(?: import\s[\w.{*"']+(?:$|[;,]|\sas\s|.*\sfrom\s) | from\s[\w.]+\simport\s | (?:def|func|function|fn)\s\w+\( )
      | ^(?: class\s\w+[:(] | (?:if|elif|for|while|with|except|else|try)\b.*:$ | SELECT\s | INSERT\sINTO\s )
      | ^(?:(?:const|let|var|export)\s)? [\w.$\[\]"'-]+ (?::\s\S+)? \s?[-+|:]?=\s?[^\s=]   # an assignment
      | ^["'][^"']*["'](?::|,$) | ^[a-z_][\w.]*\(.*\)$                                     # an entry, a call
      | ^(?: [a-z-]+:.* | .*[=(_].* | return.* );$                                         # a statement
    """,
    re.VERBOSE,
)
_INDENTED_CODE = re.compile(r"\s+(?:(?:- )?[a-z_][\w.-]*:(?:\s|$)|(?:return|raise|yield|assert|pass)\b|[\w.]+,$)")


def is_other_format(head: str) -> bool:
    """Binary data, or text that opens as JSON, markup or the like does."""
    sample = head[:_SAMPLE_CHARS]
    unprintable = len(re.findall("[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f\ufffd]", sample))
    return unprintable > max(1, len(sample) / 100) or bool(_OTHER_FORMAT.match(sample)) or not re.search(r"\w", sample)


def is_code(head: str) -> bool:
    """Source code, a stylesheet or settings. Fenced examples in a document do not count."""
    text = without_code(head[: 4 * _SAMPLE_CHARS])
    lines = [line for line in text.split("\n") if line.strip()]
    code = sum(
        len(line) < 300 and bool(_CODE_LINE.search(line.strip()) or _INDENTED_CODE.match(line)) for line in lines
    )
    return any(map(_is_minified, lines[:20])) or code > 0.2 * len(lines)


def _is_minified(line: str) -> bool:
    return len(line) > 150 and "{" in line and len(re.findall(r"[{}=]|[;,:][a-z_$\"'`-]", line)) > line.count(" ") + 5
