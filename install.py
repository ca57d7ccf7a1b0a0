"""What `make` installs with. It runs before anything is installed, and on Pythons too old for the rest of the project.

python install.py             says so, and fails, where Threadback cannot be installed
python install.py TARGET      also runs `pip install -e TARGET`, keeping a special build of PyTorch that is there
"""

import platform
import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

# From the wheels that PyPI lists: of torch, onnxruntime, ctranslate2 and qdrant-edge-py, it has no source to build.
OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)
OLDEST_GLIBC = (2, 28)
OLDEST_MACOS, OLDEST_MACOS_FOR_NEWEST_PYTHON = 13, 14


class Computer(NamedTuple):
    system: str
    machine: str
    """What this Python was built for, which under emulation is not the processor."""
    release: "tuple[int, ...]"
    """Of macOS or of glibc. Empty where there is neither."""
    python: "tuple[int, ...]"
    is_usual_python: bool = True


def this_computer() -> Computer:
    system, (library, version) = platform.system(), platform.libc_ver()
    release = platform.mac_ver()[0] or (version if library == "glibc" else "")
    machine = sysconfig.get_platform() if system == "Windows" else platform.machine()
    is_usual = sys.implementation.name == "cpython" and sys.maxsize > 2**32
    is_usual = is_usual and not sysconfig.get_config_var("Py_GIL_DISABLED")
    return Computer(system, machine, tuple(map(int, re.findall(r"\d+", release))), sys.version_info[:2], is_usual)


def obstacle(computer: Computer) -> "str | None":
    """Why Threadback cannot be installed there, and what to do. The system comes first: no other Python mends it."""
    system, machine, release, python, is_usual_python = computer
    if system == "Darwin" and machine != "arm64":
        return "PyTorch has no build for Intel Macs. On Apple silicon, use an arm64 Python and not one under Rosetta."
    if system == "Darwin" and release[0] < OLDEST_MACOS:
        return f"ONNX Runtime needs macOS {OLDEST_MACOS} or later. Update macOS."
    if system == "Windows" and machine == "win-arm64":
        return "PyTorch and Qdrant Edge have no build for Windows on ARM. Use WSL."
    if system not in ("Darwin", "Windows") and (system != "Linux" or machine not in ("x86_64", "aarch64")):
        return f"PyTorch has no build for {system} on {machine}. Use Linux on x86-64 or ARM64, macOS or Windows."
    if system == "Linux" and release < OLDEST_GLIBC:
        return "PyTorch needs glibc 2.28 or later, and has no build for musl, as on Alpine. Use the Dockerfile."
    if not (is_usual_python and OLDEST_PYTHON <= python <= NEWEST_PYTHON):
        return _another_python("It needs the usual 64-bit CPython, from 3.11 to 3.14, and no free-threaded one.")
    if system == "Darwin" and python == NEWEST_PYTHON and release[0] < OLDEST_MACOS_FOR_NEWEST_PYTHON:
        return _another_python("With Python 3.14, ONNX Runtime needs macOS 14 or later.")
    return None


def _another_python(cause: str) -> str:
    return f"{cause} Delete .venv if there is one, and try: make run PYTHON=python3.13"


def kept_builds() -> "list[str]":
    """Pins for a PyTorch that is not PyPI's, such as `2.9.1+cpu`. pip would trade it for gigabytes of CUDA."""
    from importlib.metadata import distributions  # Older Pythons have been turned away by now.

    found = {name: one.version for name in ("torch", "torchvision") for one in distributions(name=name)}
    version, _, build = found.get("torch", "").partition("+")
    if not build:
        return []
    # Only an import tells: the versions of a matching pair do not always name the same build.
    if "torchvision" not in found or _python("-c", "import torchvision", stderr=subprocess.DEVNULL):
        sys.exit(
            f"PyTorch's {build} build is installed, without a torchvision that matches it. PyPI's would not. Run:\n"
            f"  {sys.executable} -m pip uninstall -y torchvision\n"
            f"  {sys.executable} -m pip install torch=={version} torchvision "
            f"--index-url https://download.pytorch.org/whl/{build}"
        )
    return [f"{name}=={version}" for name, version in found.items()]


def _python(*arguments: str, stderr: "int | None" = None) -> int:
    return subprocess.call([sys.executable, *arguments], stderr=stderr)


def main(target: str = "") -> None:
    cause = obstacle(this_computer())
    if cause:
        sys.exit(f"Threadback cannot be installed here. {cause}\ndocs/install.md lists what it runs on.")
    if not target:
        return
    pins = kept_builds()
    with TemporaryDirectory() as folder:
        constraints = Path(folder, "kept.txt")
        constraints.write_text("\n".join(pins))
        if _python("-m", "pip", "install", "--constraint", str(constraints), "-e", target):
            kept = f" It was to keep {' and '.join(pins)}: if those are in its way, upgrade them from their own index."
            sys.exit(f"pip failed, as it says above.{kept if pins else ''}")


if __name__ == "__main__":
    main(*sys.argv[1:])
