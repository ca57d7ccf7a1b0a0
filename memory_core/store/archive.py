"""An archive's folder: its database, its images by hash, and its vector collections."""

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Connection, bindparam, delete
from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, col, select

from memory_core.errors import ThreadbackError
from memory_core.files import keep_private, make_folder, write_whole
from memory_core.store import label_models, run_models, servers, timeline_models  # noqa: F401  All of the schema.
from memory_core.store.database import check_postgresql, missing_extra, open_postgresql, open_sqlite
from memory_core.store.models import Attachment, Image, Setting
from memory_core.store.timeline_models import EmbeddedImage
from memory_core.store.turns import Turns
from memory_core.store.vectors import IndexUnavailable, VectorCollection
from memory_core.store.vectors.embedded import EmbeddedCollection

PASSAGES = "passages"
TEXT_MODEL = "text_model"
"""The setting that names the model behind the passage vectors. Vectors of two models must never mix."""
IMAGES = "images"
IMAGE_MODEL = "image_model"
MODEL_SETTINGS = {PASSAGES: TEXT_MODEL, IMAGES: IMAGE_MODEL}
PAUSED = "paused"
"""Set while the user has cancelled the import, so that no worker takes it up again unasked."""
_FOLDERS = ("images", "vectors", "uploads", "runs")
_SETTING = select(Setting.value).where(Setting.key == bindparam("key"))


class ArchiveBusy(IndexUnavailable):
    """Another process holds the archive's vector index and import queue."""


class Archive:
    """Any process may use the database.

    Importing and vector search belong to the first one that claims them, unless both are on servers.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            make_folder(folder)
            keep_private(folder)
            self.placement = servers.placement_of(folder, _check_addresses)
        except OSError as error:
            raise ThreadbackError(
                f"{folder} cannot hold an archive ({error.strerror}). Choose another folder."
            ) from error
        self._qdrant = servers.qdrant() if self.placement.qdrant else None
        if self.placement.postgresql:
            self.engine = open_postgresql(servers.database_url(), self.placement.name)
        else:
            self.engine = open_sqlite(folder / servers.DATABASE_FILE)
        # For a folder that cannot be closed itself.
        keep_private(*folder.glob(f"{servers.DATABASE_FILE}*"), *(folder / name for name in _FOLDERS))
        self.turn = Turns(self.engine, self.placement.name).take
        self._ownership = FileLock(folder / "owner.lock", thread_local=False)
        self._collections: dict[str, VectorCollection] = {}
        self._lock = threading.RLock()

    @property
    def is_shared(self) -> bool:
        return self.placement.postgresql and self.placement.qdrant

    def session(self) -> Session:
        return Session(self.engine, expire_on_commit=False)

    def claim(self) -> None:
        owner = self.folder / "owner.pid"
        with self._lock:
            if self.is_shared or self._ownership.is_locked:
                return
            try:
                self._ownership.acquire(blocking=False)
            except Timeout:
                holder = f"process {owner.read_text('ascii')}" if owner.exists() else "another process"
                raise ArchiveBusy(
                    f"This archive is in use by {holder}, such as a dashboard or an import. Work there, or close it."
                ) from None
            with suppress(OSError):  # A full disk must not stop questions, or forgetting.
                owner.write_text(str(os.getpid()), "ascii")

    def collection(self, name: str) -> VectorCollection:
        with self._lock:
            if name not in self._collections:
                self._collections[name] = self._open_collection(name)
            return self._collections[name]

    @contextmanager
    def vectors_by(self, name: str, model: str) -> Iterator[VectorCollection]:
        """For a reader, who holds no turn. Ends in IndexUnavailable if what it read may be another model's."""
        try:
            yield self.collection(name)
        finally:
            if self.setting(MODEL_SETTINGS[name]) != model:
                raise IndexUnavailable("The archive's vectors are being made again by another model.")

    def put_image(self, data: bytes) -> str:
        """Stores an image as it was given, in place of any lost or altered copy, and returns its hash."""
        digest = hashlib.sha256(data).hexdigest()
        path = self.image_path(digest)
        if not path.exists() or path.read_bytes() != data:
            self._mark_unread(digest)
            write_whole(path, data, drafts=self.folder / "images")
        return digest

    def remove_image_drafts(self) -> None:
        """Those of a killed import. The caller holds the turn, so no one is writing one."""
        for draft in (self.folder / "images").glob("*.draft"):
            draft.unlink(missing_ok=True)

    def get_image(self, digest: str) -> bytes:
        try:
            return self.image_path(digest).read_bytes()
        except FileNotFoundError:
            raise ThreadbackError("An image is gone from the archive's folder. Import its file again.") from None

    def setting(self, key: str) -> str | None:
        with self.engine.connect() as connection:
            return setting_in(connection, key)

    def set_setting(self, key: str, value: str | None) -> None:
        with self.session() as session, session.begin():
            if value is not None:
                session.merge(Setting(key=key, value=value))
            elif row := session.get(Setting, key):
                session.delete(row)

    def settle_setting(self, key: str, value: str) -> str:
        """Sets it unless it is set, even by another process just now, and gives what it is."""
        with suppress(IntegrityError), self.session() as session, session.begin():
            session.add(Setting(key=key, value=value))
        return self.setting(key) or value

    def close(self) -> None:
        with self._lock:
            while self._collections:
                self._collections.popitem()[1].close()
            self._ownership.release(force=True)
            self.engine.dispose()

    def _mark_unread(self, digest: str) -> None:
        """The stages may have passed over an image while its file was lost."""
        with self.session() as session, session.begin():
            if image := session.get(Image, digest):
                image.text = image.text or None
                showing = select(Attachment.id).where(Attachment.image_hash == digest)
                session.exec(delete(EmbeddedImage).where(col(EmbeddedImage.attachment_id).in_(showing)))

    def _open_collection(self, name: str) -> VectorCollection:
        if self._qdrant is None:
            self.claim()
            return EmbeddedCollection(self.folder / "vectors" / name)
        try:
            from memory_core.store.vectors.server import ServerCollection
        except ImportError as error:
            raise missing_extra("a Qdrant server") from error
        return ServerCollection(self._qdrant, f"{self.placement.name}_{name}")

    def image_path(self, digest: str) -> Path:
        if not digest.isalnum():
            raise ThreadbackError(f"{digest!r} is not an image hash. Use the `hash` of a message's attachment.")
        return self.folder / "images" / digest[:2] / digest


def setting_in(connection: Connection, key: str) -> str | None:
    value: str | None = connection.scalar(_SETTING, {"key": key})
    return value


def _check_addresses(placement: servers.Placement) -> None:
    if placement.qdrant:
        servers.qdrant()
    if placement.postgresql:
        check_postgresql(servers.database_url())
