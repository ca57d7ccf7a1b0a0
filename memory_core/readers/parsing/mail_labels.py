"""Gmail's labels for mail that is no part of anyone's correspondence. Takeout names them in the account's language."""

import re
from typing import NamedTuple


class Discarded(NamedTuple):
    reason: str
    heading: str
    """Of their count in the report."""


DRAFT = Discarded("It is a draft, and was not sent", "Drafts left out")
_SPAM = Discarded("It is marked as spam", "Spam left out, unless you choose the format mail (--format mail)")
_BIN = Discarded("It is in the bin", "Mails in the bin left out, unless you choose the format mail (--format mail)")
_NAMES = {
    DRAFT: "draft, drafts, entwurf, entwürfe, brouillon, brouillons, borrador, borradores, bozza, bozze, rascunho, "
    "rascunhos, concepten, utkast, kladder, luonnokset, wersje robocze, koncepty, piszkozatok, taslaklar, черновики, "
    "чернетки, πρόχειρα, draf, thư nháp, 下書き, 草稿, 임시보관함",
    _SPAM: "spam, pourriel, skräppost, søppelpost, roskaposti, спам, ανεπιθύμητα, thư rác, 迷惑メール, "
    "垃圾邮件, 垃圾郵件, 스팸, 스팸함",
    _BIN: "trash, bin, papierkorb, corbeille, papelera, cestino, lixeira, caixote do lixo, prullenbak, papperskorgen, "
    "papirkurv, roskakori, kosz, koš, kuka, çöp kutusu, корзина, кошик, κάδος απορριμμάτων, sampah, thùng rác, ゴミ箱, "
    "已删除邮件, 垃圾桶, 휴지통",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split(", ")}


def discarded_as(labels: str) -> Discarded | None:
    """The user's own label is in quotation marks if it has a comma."""
    kinds = {_KINDS.get(label.strip().lower()) for label in re.sub(r'"[^"]*"', "", labels).split(",")}
    return next((kind for kind in _NAMES if kind in kinds), None)
