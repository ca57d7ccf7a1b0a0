import ast
import re
import subprocess
import sys
import zipfile
from graphlib import TopologicalSorter
from pathlib import Path

from memory_core.reports.wording import without_flags

ROOT = Path(__file__).parent.parent
# A part may import those in later rows only.
LAYERS = [
    {"ui", "cli"},
    {"__init__"},
    {"evaluation"},
    {"memory"},
    {"areas"},
    {"upkeep"},
    {"reports"},
    {"ingest", "ask"},
    {"tools"},
    {"retrieval"},
    {"question", "browse"},
    {"labels"},
    {"filters"},
    {"tables"},
    {"graph", "timeline", "readers"},
    {"spending"},
    {"locations"},
    {"store"},
    {"llm", "encoders"},
    {"language", "pictures", "files"},
    {"pdfs"},
    {"text", "errors"},
]
ONLY_IN = {
    "streamlit": "ui",
    "openai": "llm",
    "anthropic": "llm",
    "qdrant_edge": "store",
    "qdrant_client": "store",
    "rapidocr": "encoders",
    "pypdfium2": "pdfs",
}


def imports():
    """Each (importing part, imported module)."""
    for path in (ROOT / "memory_core").rglob("*.py"):
        part = path.relative_to(ROOT / "memory_core").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield part, node.module
            elif isinstance(node, ast.Import):
                yield from ((part, alias.name) for alias in node.names)


def test_imports_run_one_way():
    depth = {part: row for row, parts in enumerate(LAYERS) for part in parts}
    for part, module in imports():
        package, target, *_ = [*module.split("."), "__init__"]
        assert ONLY_IN.get(package, part) == part, (part, module)
        assert package != "memory_core" or target == part or depth[target] > depth[part], (part, module)


def test_no_modules_import_each_other_in_a_circle():
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "memory_core").rglob("*.py")
    }
    imported = {
        module: {
            f"{node.module}.{alias.name}" if f"{node.module}.{alias.name}" in paths else node.module
            for node in ast.walk(ast.parse(path.read_text("utf-8")))
            if isinstance(node, ast.ImportFrom)
            for alias in node.names
        }
        for module, path in paths.items()
    }
    assert set(TopologicalSorter(imported).static_order()) >= paths.keys()


def test_pages_and_commands_go_through_the_namespaces():
    folders = ("pages", "memory_core/ui", "memory_core/cli")
    paths = [ROOT / "app.py", *(path for folder in folders for path in (ROOT / folder).rglob("*.py"))]
    assert [path.name for path in paths if ".engine" in path.read_text("utf-8")] == []


def test_opening_an_archive_loads_no_model_or_sdk(tmp_path):
    script = "import sys, memory_core.cli; memory_core.Memory(sys.argv[1]).status(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True, check=True)
    assert not {"torch", "onnxruntime", "openai", "anthropic", "streamlit"} & set(loaded.stdout.split())


def test_the_wheel_holds_the_pages_theme_demo_and_migrations(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = {name.removeprefix("memory_core/") for name in wheel.namelist() if ".dist-info/" not in name}
    shipped = [
        ROOT / "app.py",
        ROOT / ".streamlit/config.toml",
        *ROOT.glob("pages/*.py"),
        *ROOT.glob("data/demo/**/*.*"),
    ]
    assert {n for n in names if n.startswith("dashboard/")} == {
        f"dashboard/{p.relative_to(ROOT).as_posix()}" for p in shipped
    }
    assert {"ui/assets/graph.js", "store/migrations/versions/0001_first_schema.py"} <= names


def test_no_note_that_a_page_can_show_names_a_flag():
    """A whole command in backticks may, since the page has no control for it."""
    paths = {*(ROOT / "memory_core").rglob("*.py"), *(ROOT / "pages").glob("*.py")}
    # The benchmark runs only as a command, and the failures' patterns match what other servers say.
    paths -= {ROOT / "memory_core" / name for name in ("evaluation/benchmark.py", "llm/adapters/failures.py")}
    paths -= {*(ROOT / "memory_core/cli").glob("*.py")}
    nodes = (node for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8"))))
    texts = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    assert [text for text in texts if re.search(r"[ (]--[a-z]+\b(?![^`]*`)", without_flags(text))] == []
