"""A scan's labels and question, and the roles that the user gave, may repeat what is forgotten."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from sqlalchemy import delete, exists, func
from sqlmodel import Session, col, select

from memory_core.labels.naming import unused_name
from memory_core.labels.scans import BLANK, LONGEST_QUESTION, NONE, relabel
from memory_core.language.phrases.english_lexicon import base_forms, usual_tag
from memory_core.language.terms import index_terms, query_terms
from memory_core.language.wording import counted
from memory_core.question.vocabulary import WORDS
from memory_core.store.batches import delete_among
from memory_core.store.label_models import BY_THE_USER, GROUPED, LEARNT, LabelChange, ScanLabel, SpeakerRole, StoredScan
from memory_core.store.models import Setting, StoredMessage
from memory_core.tables.builtin.roles import OWNER
from memory_core.upkeep.forgetting.words import LostWords

_WORD = re.compile(r"\w(?:\S*\w)?")
_NEGATIVE = {NONE, "no"}
# Any scan may say these. Labels that were paid for should not go because the last message with "main" did.
_STOCK_WORDS = re.compile(rf"(?i)\b(?:{WORDS['kind']}|main|conversation|message|hold|one|yes|none)s?\b")


@dataclass
class Scrubbed:
    losses: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    terms: set[str] = field(default_factory=set)
    """Those that were taken out of the scans that stay."""


def count_labels(session: Session) -> int:
    """Those that were given or paid for. The others are made again for free."""
    return session.exec(select(func.count()).where(col(ScanLabel.model).not_in([LEARNT, GROUPED]))).one()


def scrub_scans(session: Session, lost: LostWords, names: set[str], chats: Collection[int]) -> Scrubbed:
    """`chats` have lost a message, on which their label may have rested. `names` are its speakers' terms."""
    # A theme or a mark stays, unless the message that shows it has gone. A model read every turn for its label.
    by_a_model = col(ScanLabel.model).not_in([BY_THE_USER, GROUPED])
    of_conversations = select(StoredScan.id).where(StoredScan.per == "conversation")
    is_scanned = col(ScanLabel.scan_id).in_(of_conversations.where(StoredScan.kind == "scan"))
    delete_among(
        session, ScanLabel.row_id, chats, col(ScanLabel.scan_id).in_(of_conversations), by_a_model | is_scanned
    )
    result = Scrubbed()
    if changes := len(session.exec(select(LabelChange.id)).all()):  # They hold labels under their old names.
        session.exec(delete(LabelChange))
        result.losses.append(f"The chance to undo {counted(changes, 'change')} to labels; the changes themselves stay")
    for scan in session.exec(select(StoredScan)).all():
        own = col(ScanLabel.scan_id) == scan.id
        given = set(session.exec(select(ScanLabel.label).where(own).distinct()))
        if scan.kind == "themes":
            _scrub_themes(session, scan, given, lost, result)
            continue
        if not scan.labels:  # The model's own, which it may have taken from any message and given to others.
            taken = {label for label in given if label not in _NEGATIVE and lost.within(label)}
            session.exec(delete(ScanLabel).where(own, col(ScanLabel.label).in_(taken)))
            given -= taken
        name, wording = scan.name, _wording(scan)
        if not any(lost.quoted_by(_STOCK_WORDS.sub("", text)) for text in wording):
            continue
        if not given - _NEGATIVE:
            session.delete(scan)
            result.losses.append(f"The scan “{name}”")
            result.notes.append("A scan held forgotten words and found nothing that is left, so it went too.")
            continue
        _reword(session, scan, partial(_blanked, lost, names))
        if _wording(scan) != wording:
            before, after = (set(index_terms(" ".join(texts))) for texts in (wording, _wording(scan)))
            result.terms.update(filter(lost.is_lost, before - after))
            result.losses.append(f"Part of the wording of the scan “{name}”; its labels on other messages stay")
            result.notes.append(f"Forgotten words were taken out of the scan that is now called “{scan.name}”.")
    return result


def _scrub_themes(session: Session, scan: StoredScan, given: set[str], lost: LostWords, result: Scrubbed) -> None:
    """A theme is named in its messages' words. It stays, since it has other messages."""
    if not given - {NONE}:
        session.delete(scan)
    for theme in sorted(theme for theme in given - {NONE} if lost.within(theme)):
        given.add(new := unused_name(given))
        relabel(session, scan.id, theme, new)
        result.terms.update(filter(lost.is_lost, index_terms(theme)))
        result.notes.append(f"A theme's name held forgotten words, so it is now “{new}”.")


def _wording(scan: StoredScan) -> list[str]:
    return [scan.name, scan.question, *scan.labels]


def _blanked(lost: LostWords, names: set[str], text: str) -> str:
    """An everyday word describes the other messages that the scan found. A name, number or quotation does not."""

    def blank(match: re.Match[str]) -> str:
        word = match[0]
        gone = set(filter(lost.is_lost, query_terms(word)))
        parts = re.findall(r"\w{3,}|\d|[^\x00-\x7f’]", _STOCK_WORDS.sub("", word).casefold())
        is_everyday = all(part.isalpha() and (base_forms(part) or usual_tag(part)) for part in parts)
        return BLANK if gone & names or (gone and not is_everyday) else word

    return BLANK if lost.is_copied_in(text) else _WORD.sub(blank, text)


def _reword(session: Session, scan: StoredScan, blanked: Callable[[str], str]) -> None:
    if blanked(scan.name) != scan.name:
        scan.name = _numbered("scan", session.exec(select(StoredScan.name)).all())
    scan.question = blanked(scan.question)
    for label in [label for label in scan.labels if blanked(label) != label]:
        new = _numbered("label", scan.labels)
        scan.labels = [new if one == label else one for one in scan.labels]
        relabel(session, scan.id, label, new)
        scan.question += f" {BLANK}" * (BLANK not in scan.question)  # A model could no longer tell what it means.
    if len(scan.question) > LONGEST_QUESTION:
        scan.question = BLANK


def _numbered(noun: str, taken: Collection[str]) -> str:
    return next(name for number in count(1) if (name := f"{noun} {number}") not in taken)


def scrub_roles(session: Session) -> None:
    session.exec(delete(SpeakerRole).where(~exists().where(col(StoredMessage.speaker) == SpeakerRole.speaker)))
    is_gone = ~exists().where(col(StoredMessage.speaker) == Setting.value)
    session.exec(delete(Setting).where(col(Setting.key) == OWNER, is_gone))
