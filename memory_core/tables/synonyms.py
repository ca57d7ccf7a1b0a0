"""Decides which labels name the same attribute."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache

import regex

from memory_core.tables.vocabulary import WORDS, is_only, says


def _lexicon(entries: str) -> dict[str, str]:
    pairs = (entry.split(":") for entry in entries.split())
    return {form: main for main, forms in pairs for form in forms.split(",")}


_ABBREVIATIONS = _lexicon("""
account:acct,acc address:addr amount:amt average:avg balance:bal category:cat description:desc,descr discount:disc
height:ht invoice:inv maximum:max minimum:min number:no,nr,num,#,id percent:pct,% phone:tel,telephone quantity:qty
receipt:rcpt reference:ref temperature:temp total:tot,ttl transaction:txn,trans volume:vol weight:wt,wgt
""")
# Whole labels, without their spaces. Only those that mean the same in any document.
_EQUIVALENTS = _lexicon("""
total:grandtotal,totalamount,amounttotal,合計,合計金額,合计,总计,總計,总额,總額 subtotal:小計,小计 amount:金額,金额
date:dated,日付,日期 time:時刻 price:価格,値段,价格,價格 quantity:数量,數量 weight:重さ,重量 status:状態,状态,狀態
merchant:shop,store,seller,vendor,supplier,店,お店,店名,店舗,店铺,商店,商家,商户
carrier:courier note:comment,remark,memo,備考,メモ,备注 color:colour
ordernumber:注文番号,订单号,訂單號,订单编号 trackingnumber:trackingcode,追跡番号,运单号,快递单号 phone:phonenumber
""")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+|[#%\p{Sc}]")
_LOOKALIKES = str.maketrans("01i5", "olls")
SHORTEST_WITH_A_SLIP = 7
"""A shorter word that loses a letter is too often another word."""


def tidy_label(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).lower().replace("_", " ").split()).strip(" :.*-") or "value"


@lru_cache(maxsize=50_000)
def meaning(label: str) -> str:
    """Equal for labels that differ in punctuation, number, abbreviation or language."""
    label = _without_asides(label)
    words = [_singular(_ABBREVIATIONS.get(word, word)) for word in _WORD.findall(label)]
    joined = "".join(words) or label
    return _EQUIVALENTS.get(joined, joined)


def group_labels(layouts: Mapping[tuple[str, ...], int], typed: Collection[str]) -> dict[str, str]:
    """Each label's attribute, which is the commonest label of its group. Two labels of one record stay apart.

    `layouts` counts the records that have each run of labels. `typed` labels occur in a message's own text, so they
    are not slips of OCR.
    """
    holders: dict[str, set[int]] = defaultdict(set)
    counts: Counter[str] = Counter()
    for index, (labels, count) in enumerate(layouts.items()):
        for label in labels:
            holders[label].add(index)
            counts[label] += count
    attributes: dict[str, str] = {}
    claimed: dict[str, list[str]] = defaultdict(list)
    for label in sorted(holders, key=lambda label: (-counts[label], label not in typed, label)):
        word = meaning(label)
        forms = [word] if label in typed else [word, outline(word)]
        candidates = (main for form in forms for main in claimed[form])
        main = next((main for main in candidates if holders[main].isdisjoint(holders[label])), label)
        attributes[label] = main
        holders[main] |= holders[label]
        for form in {word, *_misreadings(word)}:
            claimed[form].append(main)
    return attributes


def _without_asides(label: str) -> str:
    """A "total (incl. tax)" is a total, and so is a "total (refund)", which is told apart by its sign."""
    bare = regex.sub(
        r"\((.*?)\)", lambda m: "" if is_only(m[1], "inclusive", "neutral", "rough", "refund") else m[0], label
    )
    for start, end in (match.span() for match in WORDS["sum"].finditer(bare)):
        rest = f"{bare[:start]} {bare[end:]}"
        # "Total cash" and "net total" are other figures than the total.
        if is_only(rest, "inclusive", "rough") and any(map(str.isalpha, rest)):
            return bare[start:end]
    return bare if says("sum", bare) else label


def _singular(word: str) -> str:
    if len(word) < 4 or word.endswith(("ss", "us", "is")):
        return word
    return regex.sub(r"(?<=ss|x|[cs]h)es$|s$", "", regex.sub(r"ies$", "y", word))


def outline(word: str) -> str:
    """What is left of a word when the shapes that OCR confuses are made one."""
    return "~" + word.replace("rn", "m").translate(_LOOKALIKES)


def _misreadings(word: str) -> list[str]:
    """The word's outline, whole and with each inner letter dropped."""
    droppable = range(1, len(word) - 1) if len(word) >= SHORTEST_WITH_A_SLIP and word.isalpha() else ()
    return [outline(word), *(outline(word[:at] + word[at + 1 :]) for at in droppable)]
