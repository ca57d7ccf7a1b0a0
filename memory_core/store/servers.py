"""Which archives live on servers, and where those are.

An archive's folder records what the archive was made on. So setting a URL changes only where new archives go, and an
archive is never opened half empty because a URL is missing.
"""

import os
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, Field, HttpUrl, ValidationError

from memory_core.errors import ThreadbackError
from memory_core.files import write_whole

DATABASE_URL, QDRANT_URL = "THREADBACK_DATABASE_URL", "THREADBACK_QDRANT_URL"
QDRANT_KEY = "THREADBACK_QDRANT_API_KEY"
QDRANT_SHARDS, QDRANT_REPLICAS = "THREADBACK_QDRANT_SHARDS", "THREADBACK_QDRANT_REPLICAS"

DATABASE_FILE = "archive.db"
PLACEMENT_FILE = "servers.json"


class Placement(BaseModel, frozen=True):
    name: str = Field(default="embedded", pattern=r"^\w{1,50}$")
    """Of its PostgreSQL schema, and the prefix of its Qdrant collections."""
    postgresql: bool = False
    qdrant: bool = False


@dataclass(frozen=True)
class Qdrant:
    url: str
    api_key: str | None = field(default=None, repr=False)
    shards: int | None = None
    replicas: int | None = None


def is_archive(folder: Path) -> bool:
    return (folder / DATABASE_FILE).exists() or (folder / PLACEMENT_FILE).exists()


def placement_of(folder: Path, check: Callable[[Placement], None] = lambda new: None) -> Placement:
    """Decides it, if the archive is new. `check` may raise, so that a mistyped URL does not bind the folder."""
    path = folder / PLACEMENT_FILE
    wanted = {"postgresql": bool(os.environ.get(DATABASE_URL)), "qdrant": bool(os.environ.get(QDRANT_URL))}
    if any(wanted.values()) and not is_archive(folder):
        with FileLock(folder / "creation.lock"):
            if not is_archive(folder):
                new = Placement.model_validate({"name": f"threadback_{uuid.uuid4().hex}", **wanted})
                check(new)
                write_whole(path, new.model_dump_json(indent=1).encode())
    try:
        return Placement.model_validate_json(path.read_bytes()) if path.exists() else Placement()
    except ValidationError as error:
        raise ThreadbackError(f"{path} is damaged. Put back a copy of it, or restore a backup.") from error


def database_url() -> str:
    return _required(DATABASE_URL, "PostgreSQL")


def qdrant() -> Qdrant:
    url = _required(QDRANT_URL, "a Qdrant server")
    try:
        HttpUrl(url)
    except ValidationError:  # Not quoted or chained: it may hold a password.
        raise ThreadbackError(f"{QDRANT_URL} is not an HTTP address. Write it like http://localhost:6333.") from None
    return Qdrant(url, os.environ.get(QDRANT_KEY) or None, _count(QDRANT_SHARDS), _count(QDRANT_REPLICAS))


def _required(variable: str, server: str) -> str:
    if url := os.environ.get(variable):
        return url
    raise ThreadbackError(f"This archive is kept in {server}. Set {variable} to its address.")


def _count(variable: str) -> int | None:
    text = os.environ.get(variable, "").strip()
    if text and not (text.isdecimal() and int(text) > 0):
        raise ThreadbackError(f"{variable} is {text!r}. Set it to a whole number from 1, or unset it.")
    return int(text) if text else None
