import re
from pathlib import Path

import pytest

from memory_core import Memory
from memory_core.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
REFERENCE = (ROOT / "docs/reference.md").read_text("utf-8")


def test_every_command_and_public_method_is_documented():
    assert [name for name in main.commands if f"`threadback {name}" not in REFERENCE] == []
    assert [name for name in vars(Memory) if not name.startswith("_") and f"`{name}(" not in REFERENCE] == []


@pytest.mark.usefixtures("stand_in_models")
def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"```python\n(.*?)```", REFERENCE, re.DOTALL)
    assert "assert" in example
    exec(example, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_architecture_names_every_part_and_only_files_that_exist():
    named = set(re.findall(r"`([\w/]+(?:/|\.py))`", (ROOT / "docs/architecture.md").read_text("utf-8")))
    assert [path for path in named if not ((ROOT / path).exists() or (ROOT / "memory_core" / path).exists())] == []
    assert {f"{path.parent.name}/" for path in ROOT.glob("memory_core/*/__init__.py")} <= named
