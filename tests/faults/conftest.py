import os
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from memory_core.store.servers import DATABASE_URL, QDRANT_URL
from memory_core.upkeep.backup import back_up
from tests.faults.scenes import opened, write_export
from tests.upkeep.contents import derived, findings


@pytest.fixture(scope="session")
def made():
    return {}


@pytest.fixture
def undisturbed(made, isolated, tmp_path_factory):
    """The export, what an import of it gives when nothing goes wrong, and a backup of that."""
    if not made:
        folder = tmp_path_factory.mktemp("undisturbed")
        export = write_export(folder)
        with patch.dict(os.environ, {DATABASE_URL: "", QDRANT_URL: ""}), opened(folder / "archive") as memory:
            memory.ingest(export)
            back_up(memory._archive, folder / "backup.zip")
            made.update(export=export, contents=derived(memory), backup=folder / "backup.zip")

    def check(folder):
        with opened(folder) as memory:
            assert (memory.status().pending, findings(memory)) == (0, [])
            assert derived(memory) == made["contents"]

    return SimpleNamespace(**made, check=check)
