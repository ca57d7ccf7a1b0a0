"""An archive's folder: its database, its images by hash, and its vector collections."""

import hashlib
import os
import threading
from pathlib import Path

from filelock import FileLock, Timeout
from sqlmodel import Session

from memory_core.errors import ThreadbackError
from memory_core.files import write_whole
from memory_core.store import run_models, timeline_models  # noqa: F401  Part of the schema, whoever uses them.
from memory_core.store.database import open_database
from memory_core.store.models import Setting
from memory_core.store.vectors import VectorCollection

DATABASE_FILE = "archive.db"
PASSAGES = "passages"
TEXT_MODEL = "text_model"
"""The setting that names the model behind the passage vectors. Vectors of two models must never mix."""
IMAGES = "images"
IMAGE_MODEL = "image_model"


class ArchiveBusy(ThreadbackError):
    """Another process holds the archive's vector index and import queue."""


def is_archive(folder: Path) -> bool:
    return (folder / DATABASE_FILE).exists()


class Archive:
    """Any process may use the database. Importing and vector search belong to the first one that claims them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ThreadbackError(
                f"{folder} cannot hold an archive ({error.strerror}). Choose another folder."
            ) from error
        self._engine = open_database(folder / DATABASE_FILE)
        self._ownership = FileLock(folder / "owner.lock", thread_local=False)
        self._collections: dict[str, VectorCollection] = {}
        self._lock = threading.RLock()

    def session(self) -> Session:
        return Session(self._engine, expire_on_commit=False)

    def claim(self) -> None:
        owner = self.folder / "owner.pid"
        with self._lock:
            if self._ownership.is_locked:
                return
            try:
                self._ownership.acquire(blocking=False)
            except Timeout:
                holder = f"process {owner.read_text('ascii')}" if owner.exists() else "another process"
                raise ArchiveBusy(
                    f"This archive is in use by {holder}, such as a dashboard or an import. Work there, or close it."
                ) from None
            owner.write_text(str(os.getpid()), "ascii")

    def collection(self, name: str) -> VectorCollection:
        with self._lock:
            self.claim()
            if name not in self._collections:
                self._collections[name] = VectorCollection(self.folder / "vectors" / name)
            return self._collections[name]

    def put_image(self, data: bytes) -> str:
        """Stores an image as it was given, and returns its hash."""
        digest = hashlib.sha256(data).hexdigest()
        path = self._image_path(digest)
        if not path.exists():
            write_whole(path, data)
        return digest

    def get_image(self, digest: str) -> bytes:
        try:
            return self._image_path(digest).read_bytes()
        except FileNotFoundError:
            raise ThreadbackError("An image is gone from the archive's folder. Import its file again.") from None

    def setting(self, key: str) -> str | None:
        with self.session() as session:
            row = session.get(Setting, key)
            return row.value if row else None

    def set_setting(self, key: str, value: str | None) -> None:
        with self.session() as session, session.begin():
            if value is not None:
                session.merge(Setting(key=key, value=value))
            elif row := session.get(Setting, key):
                session.delete(row)

    def close(self) -> None:
        with self._lock:
            while self._collections:
                self._collections.popitem()[1].close()
            self._ownership.release(force=True)
            self._engine.dispose()

    def _image_path(self, digest: str) -> Path:
        if not digest.isalnum():
            raise ThreadbackError(f"{digest!r} is not an image hash. Use the `hash` of a message's attachment.")
        return self.folder / "images" / digest[:2] / digest
