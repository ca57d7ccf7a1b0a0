"""The demo archive, which is imported like any upload."""

import json

from memory_core.locations import dashboard_folder
from memory_core.ui import shell

ARCHIVE = "Demo"


def load() -> None:
    folder = dashboard_folder() / "data" / "demo" / "archive"
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    shell.open_archive(ARCHIVE).upload(
        (f"demo/{path.relative_to(folder).as_posix()}", path.read_bytes()) for path in files
    )
    shell.switch_to(ARCHIVE)


def suggested_questions() -> dict[str, str]:
    """Each question, with what it shows."""
    listing = json.loads((dashboard_folder() / "data" / "demo" / "questions.json").read_bytes())
    return {item["question"]: item["shows"] for item in listing}
