"""Says who gave a column its labels, and how far they can be trusted. Every answer that uses the column repeats it."""

from collections.abc import Mapping

from sqlalchemy import func
from sqlmodel import Session, col, select

from memory_core.labels.scans import Scan
from memory_core.language.wording import counted
from memory_core.store.label_models import BY_THE_USER, GROUPED, LEARNT, ScanLabel, StoredScan

OUTGROWN = 1.25


def who_labelled(session: Session, scan_id: int, scan: Scan) -> str:
    theirs = select(ScanLabel.model, func.count()).where(ScanLabel.scan_id == scan_id)
    givers = dict(session.exec(theirs.group_by(col(ScanLabel.model))).all())
    figures = session.exec(select(StoredScan.figures).where(StoredScan.id == scan_id)).one() or {}
    by_user, learnt = givers.pop(BY_THE_USER, 0), givers.pop(LEARNT, 0)
    grouped = givers.pop(GROUPED, 0)
    if scan.kind == "themes":
        parts = ["Themes are grouped automatically, so their counts are approximate."]
        if is_outgrown(figures, by_user + grouped):
            parts.append(
                f"They were found among only {figures['found_among']:,} of the {counted(by_user + grouped, scan.per)}. "
                "To see the subjects of the others, find them again."
            )
    elif scan.kind == "taught":
        parts = [f"“{scan.name}” was taught by you, with {counted(by_user, 'mark')}."]
    else:
        parts = [f"“{scan.name}” is model-labelled, by {' and '.join(sorted(givers)) or 'no model yet'}."]
    if by_user and scan.kind != "taught":
        parts.append(f"A user corrected {counted(by_user, 'label')}.")
    if learnt:
        parts.append(f"A classifier labelled the other {counted(learnt, scan.per)}.")
        parts += _how_well(scan, figures, is_current=figures.get("marks") == by_user + sum(givers.values()))
    return " ".join(parts)


def is_outgrown(figures: Mapping[str, int], rows: int) -> bool:
    """Whether the themes were found among too few of the rows to speak for them all."""
    return rows >= OUTGROWN * figures.get("found_among", rows)


def _how_well(scan: Scan, figures: Mapping[str, int], *, is_current: bool) -> list[str]:
    parts = []
    if is_current:
        parts.append(
            f"Of all {counted(figures['rows'], scan.per)}, {figures['count']:,} are labelled yes, and the true number "
            f"is probably {figures['low']:,} to {figures['high']:,} (a 95% interval)."
        )
    if "checked_no" in figures:
        sides = [
            f"{figures[f'agreed_{side}']:,} of {figures[f'checked_{side}']:,} labelled {side}"
            for side in ("yes", "no")
            if figures[f"checked_{side}"]
        ]
        parts.append(f"On a held-out sample, the model agreed with {' and '.join(sides)}.")
    elif scan.kind == "scan":
        parts.append("How well it agrees with the model has not been measured yet.")
    return parts
