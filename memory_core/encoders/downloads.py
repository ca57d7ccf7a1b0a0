"""Each model's first download and conversion. It runs in the background, so that its progress can be shown."""

import atexit
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Literal

from pydantic import BaseModel
from tqdm import tqdm

WEIGHTS = "model.safetensors"
STOPPING_SECONDS = 3
_DONE = "threadback-done "

# A conversion takes every core, and up to 5 GB of memory.
_converting = threading.Lock()
_under_way: dict[str, "Download"] = {}


class Progress(BaseModel):
    model: str
    purpose: str
    step: Literal["downloading", "waiting", "converting"] = "downloading"
    size: int | None = None
    """Of the download, in bytes, once it is known."""
    share: float = 0.0
    """How much of this step is done."""

    def __str__(self) -> str:
        size = f"{self.size / 1e6:,.0f} MB" if self.size else ""
        if self.step == "downloading":
            doing = f"downloading, {self.share:.0%} of {size}" if size else "downloading"
        else:
            doing = "waiting to be converted" if self.step == "waiting" else f"converting, {self.share:.0%}"
            doing = f"{size} downloaded, {doing}" if size else doing
        return f"{self.purpose.capitalize()}: {doing}"


class Stopped(BaseException):
    """Unwinds a download. Like KeyboardInterrupt, it is not the failure of one way to get the model."""


class Download:
    def __init__(self, model: str, purpose: str, fetch: Callable[["Download"], object]) -> None:
        self.progress = Progress(model=model, purpose=purpose)
        self.error: BaseException | None = None
        self._fetch = fetch
        self._ended = threading.Event()
        self._stopping = False
        self._converter: subprocess.Popen[str] | None = None

    @property
    def has_ended(self) -> bool:
        return self._ended.is_set()

    def start(self) -> None:
        _under_way[self.progress.model] = self
        threading.Thread(target=self._run, name="threadback-download", daemon=True).start()

    def wait(self, seconds: float | None = None) -> None:
        self._ended.wait(seconds)

    def stop(self) -> None:
        self._stopping = True
        if self._converter:
            self._converter.terminate()

    def _run(self) -> None:
        try:
            self._fetch(self)
        except (Exception, Stopped) as error:  # The hub, its HTTP client and the loaders share no base error.
            self.error = error
        finally:
            del _under_way[self.progress.model]
            self._ended.set()

    def file(self, repository: str, name: str, **options: Any) -> Path:
        """Downloads the file that is nearly all of the model's size."""
        from huggingface_hub import hf_hub_download

        download = self

        class Bar(tqdm):  # type: ignore[misc]
            def __init__(self, **given: Any) -> None:
                super().__init__(total=given.get("total"), disable=True)

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                download._note_bytes(self.n, self.total)

        return Path(hf_hub_download(repository, name, tqdm_class=Bar, **options))

    def _note_bytes(self, done: float, total: float | None) -> None:
        if self._stopping:
            raise Stopped
        # The hub may count a file twice: as it arrives, and as it is written.
        if total:
            self.progress.size = max(self.progress.size or 0, int(total))
            self.progress.share = max(self.progress.share, min(done / self.progress.size, 1))

    def convert(self, module: str, folder: Path, job: str) -> None:
        """Runs the module as another process, which takes torch's memory and the exporter's chatter with it."""
        # It imports from where this process does, and (-P) not from whatever folder the user is in.
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        command = [sys.executable, "-P", "-m", module, str(folder), job]
        self.progress.step, self.progress.share = "waiting", 0.0
        with _converting, TemporaryFile() as errors:
            if self._stopping:
                raise Stopped
            self.progress.step = "converting"
            pipes: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": errors}
            with subprocess.Popen(command, env=environment, text=True, errors="replace", **pipes) as self._converter:
                for line in self._converter.stdout or ():
                    if line.startswith(_DONE):
                        self.progress.share = float(line.removeprefix(_DONE))
            if self._stopping:
                raise Stopped
            if not folder.exists():
                errors.seek(0)
                last_words = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise ChildProcessError(f"status {self._converter.returncode}: {last_words}")


def report_done(share: float) -> None:
    """How a converter tells its progress."""
    print(f"\n{_DONE}{share}", flush=True)


def under_way() -> list[Download]:
    return list(_under_way.values())


@atexit.register
def stop_all() -> None:
    """The hub cannot resume a download, and deletes the part that it has only if it is unwound."""
    downloads = under_way()
    for download in downloads:
        download.stop()
    for download in downloads:
        download.wait(STOPPING_SECONDS)
