import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import install
from install import Computer, obstacle

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize(
    ("computer", "cause"),
    [
        (Computer("Linux", "x86_64", (2, 28), (3, 11)), None),
        (Computer("Linux", "aarch64", (2, 41), (3, 14)), None),
        (Computer("Darwin", "arm64", (13, 6), (3, 13)), None),
        (Computer("Darwin", "arm64", (14, 0), (3, 14)), None),
        (Computer("Windows", "win-amd64", (), (3, 12)), None),
        (Computer("Darwin", "x86_64", (15, 1), (3, 9)), "Intel Macs"),
        (Computer("Darwin", "arm64", (12, 7), (3, 12)), "macOS 13"),
        (Computer("Darwin", "arm64", (13, 6), (3, 14)), "macOS 14"),
        (Computer("Windows", "win-arm64", (), (3, 12)), "Windows on ARM"),
        (Computer("Windows", "win32", (), (3, 12), is_usual_python=False), "64-bit"),
        (Computer("Linux", "x86_64", (2, 17), (3, 12)), "glibc 2.28"),
        (Computer("Linux", "x86_64", (), (3, 12)), "musl"),
        (Computer("Linux", "armv7l", (2, 36), (3, 12)), "Linux on armv7l"),
        (Computer("FreeBSD", "amd64", (), (3, 12)), "FreeBSD"),
        (Computer("Linux", "x86_64", (2, 36), (3, 10)), "3.11 to 3.14"),
        (Computer("Linux", "x86_64", (2, 36), (3, 15)), "3.11 to 3.14"),
    ],
)
def test_where_it_can_be_installed(computer, cause):
    assert cause in obstacle(computer) if cause else obstacle(computer) is None


def test_the_computer_that_runs_the_tests_is_let_through():
    assert obstacle(install.this_computer()) is None


@pytest.mark.skipif(not shutil.which("make"), reason="Install make.")
def test_make_run_says_so_before_it_makes_anything(tmp_path):
    for name in ("Makefile", "install.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "sitecustomize.py").write_text("import platform\nplatform.system = lambda: 'SunOS'\n")
    variables = os.environ | {"PYTHONPATH": str(tmp_path)}
    made = subprocess.run(
        ["make", "run", f"PYTHON={sys.executable}"], cwd=tmp_path, env=variables, capture_output=True, text=True
    )
    assert made.returncode and "cannot be installed here. PyTorch has no build for SunOS" in made.stderr
    assert not (tmp_path / ".venv").exists()


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Runs the installer beside packages of these versions, and gives the constraints that a stand-in for pip got."""

    def installed(torchvision_says="", **versions):
        for name, version in versions.items():
            (info := tmp_path / f"{name}-{version}.dist-info").mkdir()
            (info / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
        (tmp_path / "torchvision.py").write_text(torchvision_says)
        (tmp_path / "pip.py").write_text("import shutil, sys\nshutil.copy(sys.argv[3], 'given')\n")
        monkeypatch.chdir(tmp_path)
        with monkeypatch.context() as patch:
            patch.setattr(sys, "path", [str(tmp_path), *(path for path in sys.path if "-packages" not in path)])
            install.main(".")
        return (tmp_path / "given").read_text().split()

    return installed


@pytest.mark.parametrize(
    ("versions", "pins"),
    [
        ({}, []),
        ({"torch": "2.9.1", "torchvision": "0.24.1"}, []),
        ({"torch": "2.9.1+cpu", "torchvision": "0.24.1+cpu"}, ["torch==2.9.1+cpu", "torchvision==0.24.1+cpu"]),
    ],
)
def test_a_cpu_build_is_kept(installed, versions, pins):
    assert installed(**versions) == pins


@pytest.mark.parametrize("vision", [{}, {"torchvision": "0.24.1", "torchvision_says": "raise RuntimeError('nms')"}])
def test_a_cpu_build_without_its_own_torchvision_stops_the_install(installed, tmp_path, vision):
    with pytest.raises(SystemExit, match=r"install torch==2\.9\.1 torchvision --index-url \S+/whl/cpu$"):
        installed(torch="2.9.1+cpu", **vision)
    assert not (tmp_path / "given").exists()
