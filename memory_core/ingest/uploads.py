"""Puts uploaded files on disk, where the readers can find them side by side."""

from collections.abc import Iterable
from itertools import chain, count
from pathlib import Path, PurePosixPath

from memory_core.errors import ThreadbackError
from memory_core.files import write_whole


def save_uploads(folder: Path, files: Iterable[tuple[str, bytes]]) -> list[str]:
    """Saves files beneath `folder`, whatever their names claim, and returns the top files and folders."""
    try:
        return list(dict.fromkeys(_save(folder, name, data) for name, data in files))
    except OSError as error:
        raise ThreadbackError(
            f"The upload could not be saved ({error.strerror}). Check names and free space."
        ) from error


def _save(folder: Path, name: str, data: bytes) -> str:
    parts = [part.replace(":", "_") for part in PurePosixPath(name.replace("\\", "/")).parts if part.strip("./")]
    wanted = Path(*parts or ["upload"])
    # Every iPhone calls its WhatsApp export _chat.txt, so equal names in one upload are usual.
    places = chain([wanted], (Path(f"upload {number}", wanted) for number in count(2)))
    path = next(place for place in places if not (folder / place).exists())
    write_whole(folder / path, data)
    return path.parts[0]
