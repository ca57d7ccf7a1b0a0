"""The amounts on a bill, each with the part that its label, its heading or its neighbours give it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from itertools import combinations, groupby
from operator import attrgetter

from babel.core import get_global

from memory_core.tables.observe.bills.lexicon import Lexicon, letters
from memory_core.tables.observe.bills.origin import Origin
from memory_core.tables.observe.bills.roles import PAYMENTS, SUMS, Role, bare, role_of
from memory_core.tables.observe.page import Line, Piece, phrases_of, text_of
from memory_core.tables.records import Observation, Value
from memory_core.tables.values import ParsedValue
from memory_core.tables.values.currencies import SIGN, currency_of, is_familiar
from memory_core.tables.values.days import find_dates

HIGHEST_TAX = Decimal("0.28")

_GROUPED = r"\d{1,3}(?:(?:,\d\d)*[.,']\d{3})+"
_BEFORE = rf"(?P<minus>(?<![:-])-)? ?(?P<sign>(?<![A-Za-z]){SIGN}|[$€£¥])? ?(?P<inner>(?<![:-])-)?"
_MEASURED = r" ?(?:%|(?i:l|ltr|kg|km|lbs?|gal|uhr|h|[ap]m)\b)"
_AFTER = rf"(?![.,]?\d|{_MEASURED})(?:[.,]?-)?(?: ?(?P<after>{SIGN})(?![A-Za-z]| ?\d))?+(?! ?/ ?[^\W\d])"
_WHOLE = re.compile(
    rf"{_BEFORE}(?<![\d.,#:/*])(?P<whole>{_GROUPED}|[1-9]\d{{0,2}}(?: \d{{3}})+(?= ?[^\W\d]{{1,3}}$)|[1-9]\d{{0,7}}|0)"
    rf"(?:[.,](?P<cents>\d))?(?![:/点件個个]){_AFTER}"
)
_CODE = re.compile(r"\b[A-Z]{3}\b")
_TABLE_HEADINGS = {"tax", "excl", "net", "gross", "subtotal", "amount", "total"}


@dataclass(frozen=True, eq=False)
class Amount:
    number: Decimal
    """Without its sign, which tills print or leave out as they like."""
    currency: str | None
    piece: Piece
    line: int
    has_minus: bool
    is_signed: bool
    """A currency is printed with it."""
    role: Role | None = None
    in_tax_summary: bool = False

    def observed(self, attribute: str, doubt: str | None = None) -> Observation:
        value = Value("money", self.piece.text, self.number, self.currency)
        return self.piece.observed(attribute, ParsedValue(value, doubt))


def amounts_of(lines: list[Line], origin: Origin) -> list[Amount]:
    lexicon = origin.lexicon
    exact = [[a for piece in line for a in _with_cents(piece, index, origin)] for index, line in enumerate(lines)]
    loose = [[a for piece in line for a in _found(_WHOLE, piece, index)] for index, line in enumerate(lines)]
    priced = [amount.number for row in exact for amount in row]
    digits, cash_digits = _decimals(origin.conventions.currency)
    signed = sum(amount.is_signed for row in loose for amount in row)
    has_cents = len(priced) > (1 if signed or not cash_digits else 0) and (digits > 0 or len(priced) > signed + 2)
    rows = []
    for line, row, others in zip(lines, exact, loose, strict=True):
        others = [other for other in others if not any(_overlap(other.piece, amount.piece) for amount in row)]
        if has_cents:
            others = [a for a in others if _counts_among_cents(a, line, priced if cash_digits else [], lexicon)]
        rows.append(sorted([*row, *others], key=lambda amount: amount.piece.start))
    amounts = [amount for index in range(len(lines)) for amount in _labelled(lines, rows, index, lexicon)]
    return _in_context(_with_tax_summary(_without_tip_guides(amounts, lines, lexicon), lines, lexicon))


def by_line(amounts: list[Amount]) -> list[list[Amount]]:
    return [list(row) for _, row in groupby(amounts, attrgetter("line"))]


def gross_in(row: list[Amount]) -> Amount | None:
    """Of a line that has a net amount, its tax and their sum, in any order."""
    for three in combinations(row[-5:], 3):
        tax, net, gross = sorted(three, key=attrgetter("number"))
        if 0 < tax.number <= HIGHEST_TAX * net.number and abs(net.number + tax.number - gross.number) <= 0.011:
            return gross
    return None


def _decimals(currency: str | None) -> tuple[int, int]:
    """How many it has in accounts, and how many in cash."""
    digits, _, cash_digits, _ = get_global("currency_fractions").get(currency or "", (2, 0, 2, 0))
    return digits, cash_digits


@cache
def _cents_pattern(digits: int, groups_by_space: bool) -> re.Pattern[str]:
    spaced = r"|(?<![\d.,] )[1-9]\d{0,2}(?: \d{3})+(?=,)" if groups_by_space else ""
    # After a sign, a space is a point that OCR lost.
    mark = rf"(?:\. ?|(?<=\d),{' ?' * groups_by_space}|(?<=\d)€|(?<=[$£€]\d) |(?<=[$£€]\d\d) )"
    whole = rf"{_GROUPED}{spaced}|\d{{0,7}}"
    return re.compile(rf"{_BEFORE}(?<!\d)(?<!\d[.,])(?P<whole>{whole}){mark}(?P<cents>\d{{2,{digits}}}){_AFTER}")


def _with_cents(piece: Piece, line: int, origin: Origin) -> Iterator[Amount]:
    digits, _ = _decimals(origin.conventions.currency)
    return _found(_cents_pattern(max(digits, 2), origin.groups_by_space), piece, line)


def _found(pattern: re.Pattern[str], piece: Piece, line: int) -> Iterator[Amount]:
    text, local = piece.plain, piece.conventions.currency
    if not any(map(str.isdigit, text)):
        return
    for start, end, _ in find_dates(text, piece.conventions):
        text = text[:start] + "_" * (end - start) + text[end:]
    for match in pattern.finditer(text):
        number = Decimal(re.sub(r"\D", "", match["whole"]) or 0) + Decimal(f"0.{match['cents'] or ''}")
        sign = match["sign"] or match["after"]
        # The document's own currency outweighs a letter or two that happen to spell another.
        is_signed = bool(sign) and (not sign.isalpha() or currency_of(sign, local) == local or _is_code(sign, match))
        start = match.end() - len(match[0].lstrip())
        has_minus = bool(match["minus"] or match["inner"]) and "- " not in match[0]
        currency = (currency_of(sign, local) if is_signed and local else None) or local
        yield Amount(number, currency, piece.part(start, match.end()), line, has_minus, is_signed)


def _is_code(sign: str, match: re.Match[str]) -> bool:
    return bool(_CODE.fullmatch(sign) and is_familiar(sign) and match["cents"])


def _overlap(one: Piece, other: Piece) -> bool:
    return one.start < other.end and other.start < one.end


def _counts_among_cents(amount: Amount, line: Line, near: list[Decimal], lexicon: Lexicon) -> bool:
    """A whole number is a price if it has a currency, or is a sum rounded to the coins that there are."""
    before = " ".join(piece.plain[: max(amount.piece.start - piece.start, 0)] for piece in line)
    after = " ".join(piece.plain[max(amount.piece.end - piece.start, 0) :] for piece in line)
    if len(letters(after)) > 3 or any(map(str.isdigit, after)):
        return False
    if amount.is_signed:
        return not letters(before) or role_of(before, lexicon) is not None
    fits = not near or any(abs(amount.number - other) < 1 for other in near) or 1 < amount.number / (max(near) + 1) < 2
    return amount.number >= 10 and fits and role_of(before, lexicon) in (*SUMS, "cash", "change")


def _labelled(lines: list[Line], rows: list[list[Amount]], index: int, lexicon: Lexicon) -> list[Amount]:
    phrases, done = phrases_of(lines[index]), 0
    runs, is_labelled = list[list[Amount]](), False
    for amount in rows[index]:
        start = amount.piece.start
        labels = [
            p.plain[max(done - p.start, 0) : start - p.start] for p in phrases if p.start < start and p.end > done
        ]
        done = amount.piece.end
        has_words = len(letters(bare(" ".join(labels)))) > 1 or role_of(" ".join(labels), lexicon) is not None
        if not has_words:
            labels = [] if is_labelled else _headings(amount, lines, rows, lexicon)
        role = _role_among(labels, lexicon)
        codes = [code for code in _CODE.findall(" ".join(labels[-1:])) if is_familiar(code) or code == amount.currency]
        if codes and role and amount.currency and not amount.is_signed:
            amount = replace(amount, currency=currency_of(codes[-1]), is_signed=True)
        is_labelled = is_labelled or bool(has_words and role)
        if has_words or role or not runs:
            runs.append([])
        runs[-1].append(replace(amount, role=role))
    return [amount for run in runs for amount in _share_label(run)]


def _role_among(labels: list[str], lexicon: Lexicon) -> Role | None:
    """The nearest label decides, unless all read as one. On a wide page, words further left are of something else."""
    whole = " ".join(labels)
    tried = [whole] if lexicon.share_known(bare(whole)) > 0.8 else []
    return next(filter(None, (role_of(label, lexicon) for label in (*tried, *reversed(labels)))), None)


def _headings(amount: Amount, lines: list[Line], rows: list[list[Amount]], lexicon: Lexicon) -> list[str]:
    """For a figure without words: the label over it, or one that a curled slip has put a little above or below."""
    piece, index = amount.piece, amount.line
    above, below = (lines[at] if 0 <= at < len(lines) and not rows[at] else [] for at in (index - 1, index + 1))
    if len(rows[index]) == 1:
        lone = [line for line in (above, below) if 0 < len(line) <= 2 and role_of(text_of(line), lexicon)]
        level = [line for line in lone if abs(line[-1].middle - piece.middle) < piece.height]
        if level or above in lone[:1]:
            return [text_of(min(level or lone[:1], key=lambda line: abs(line[-1].middle - piece.middle)))]
    # A heading over the things bought, or over several rows, labels no one figure.
    is_listed = {"count", "price"}.intersection(lexicon.meanings(text_of(above)))
    if is_listed or len(letters(bare(text_of(lines[index])))) > 1 or any(len(row) > 1 for row in rows[index + 1 :][:1]):
        return []
    headings = [over.plain for over in above if over.left < piece.right and piece.left < over.right][-1:]
    return [heading for heading in headings if lexicon.meanings(heading) != ["amount"]]


def _share_label(run: list[Amount]) -> list[Amount]:
    """After one label there may be several figures: a tax is the smallest of them, and a sum the largest."""
    role, figures = run[0].role, [amount for amount in run if amount.number] or run
    if len(run) == 1 or role not in (*SUMS, "tax", "taxes"):
        return run
    owner = (max if role in SUMS else min)(figures, key=attrgetter("number"))
    return [replace(amount, role=role if amount is owner else None) for amount in run]


def _without_tip_guides(amounts: list[Amount], lines: list[Line], lexicon: Lexicon) -> list[Amount]:
    """What a tip of each of several sizes would come to."""
    rated, since_tip = {}, len(lines)
    for index, line in enumerate(lines):
        meanings = lexicon.meanings(text := text_of(line))
        since_tip = 0 if "tip" in meanings or "suggested" in meanings else since_tip + 1
        if since_tip <= 5 and "tax" not in meanings and re.search(r"[123]\d(?:\.\d+)? ?%", text):
            rated[index] = "suggested" in meanings or sum(amount.line == index for amount in amounts) > 1
    guides = {index for index in rated if rated[index] or index - 1 in rated or index + 1 in rated}
    return [amount for amount in amounts if amount.line not in guides]


def _with_tax_summary(amounts: list[Amount], lines: list[Line], lexicon: Lexicon) -> list[Amount]:
    """Marks the table of tax by rate that follows the total. It ends where the payment begins, or figures stop."""
    rows = {row[0].line: row for row in by_line(amounts)}
    marked, lines_left, has_total = list[Amount](), 0, False
    for index, line in enumerate(lines):
        if not (row := rows.get(index)):
            meanings = lexicon.meanings(text_of(line))
            is_heading = "summary" in meanings or sum(map(_TABLE_HEADINGS.__contains__, meanings)) > 2
            lines_left = 3 if has_total and "tax" in meanings and is_heading else max(lines_left - 1, 0)
            continue
        roles = {amount.role for amount in row}
        lines_left = 0 if roles & {"due", *PAYMENTS, "change", "rounding"} else lines_left and 3
        is_split = len(row) == 2 and has_total and sum(a.number for a in row) in {a.number for a in marked if a.role}
        is_split = is_split and all(amount.number for amount in row) and "total" in roles
        has_total = has_total or bool(roles & {"final", "due", "total", "taxes", *PAYMENTS})
        marked += [replace(amount, in_tax_summary=bool(lines_left) or is_split) for amount in row]
    return marked


def _in_context(amounts: list[Amount]) -> list[Amount]:
    """Settles the labels that mean different things on different bills."""
    body = [amount for amount in amounts if not amount.in_tax_summary]
    first_sum = next((amount.line for amount in body if amount.role in (*SUMS, "net", "balance")), 0)
    largest = max((amount.number for amount in body if amount.role in SUMS), default=0)
    has_change = {"cash", "change"} <= {amount.role for amount in body}
    numbers = {amount.number for amount in body if amount.role not in ("cash", "change")}
    taxes = [amount.number for amount in amounts if amount.role in ("tax", "taxes")]

    def settled(amount: Amount) -> Role | None:
        role, number = amount.role, amount.number
        if (
            role in ("cash", "paid", "change", "rounding")
            and amount.line < first_sum
            and not (amount.has_minus or has_change)
        ):
            return None  # Above the first sum, "gift card" and "cash box" are things bought.
        if role == "net":
            return "subtotal" if any(number + tax in numbers for tax in (*taxes, sum(taxes)) if tax) else "final"
        if role == "taxes":  # "Total VAT" may have lost its "incl.".
            return "total" if number and 2 * number > max(numbers, default=0) and not amount.in_tax_summary else "tax"
        if role == "balance":
            return _balance(amount, body)
        # Tills put the same words beside an adjustment and beside its result.
        if role == "rounding" and number >= 1 and 2 * number > largest:
            return "final"
        return "rounding" if role == "final" and 0 < number < Decimal("0.1") else role

    return [replace(amount, role=settled(amount)) for amount in amounts]


def _balance(amount: Amount, body: list[Amount]) -> Role:
    """A "balance" is the change after cash, and what is due on a bill with no other total. Else it may be a card's."""
    earlier = {other.role for other in body if other.line < amount.line}
    if "cash" in earlier:
        return "change"
    has_total = any(other.role in ("final", "due") for other in body) or earlier & {"total", "card", "paid"}
    return "balance" if has_total else "due"
