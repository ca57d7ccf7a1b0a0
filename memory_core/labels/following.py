"""Keeps themes and learnt labels up with the archive, as messages come and go."""

from sqlmodel import col, select

from memory_core.encoders import Encoders
from memory_core.labels.columns import BuiltInTables
from memory_core.labels.gists import Gists
from memory_core.labels.teaching import Lessons
from memory_core.labels.themes import Themer
from memory_core.store.archive import Archive
from memory_core.store.label_models import StoredScan
from memory_core.store.scope import Scope


def catch_up(archive: Archive, encoders: Encoders) -> None:
    """It does nothing while vectors are still being made. Raises ModelUnavailable or IndexUnavailable."""
    with archive.session() as session:
        built_in = BuiltInTables(archive, session, Scope())
        rows = session.exec(select(StoredScan).order_by(col(StoredScan.id))).all()
        derived = [row.id for row in rows if row.kind == "themes" or row.figures]
        for scan_id in derived if derived and not built_in.lacks_vectors else ():
            scan = built_in.scans[scan_id]
            gists = Gists(archive, built_in, scan.per)
            if not len(gists.ids):
                continue
            if scan.kind == "themes":
                if (themer := Themer(gists, encoders)).is_behind(scan_id):
                    themer.join(scan_id)
            elif (lessons := Lessons(gists, encoders, scan, scan_id)).is_stale():
                lessons.label_the_rest()
            session.commit()
