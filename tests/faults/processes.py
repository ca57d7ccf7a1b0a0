"""Real processes that work on an archive, and really die."""

import multiprocessing
import os
import resource
import signal
import sys
import traceback
from collections import Counter
from pathlib import Path

from sqlalchemy import Engine, event

from memory_core import ThreadbackError
from memory_core.ingest.stages import STAGES
from tests.servers import join_stand_in

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["tests.faults.warm", __name__])
PATIENCE_SECONDS = 120
_parent = None


class Child:
    """Runs `work(*arguments)`, after `setup()`. Both are picklable: functions of a module, or partials of them."""

    def __init__(self, work, *arguments, setup=None):
        self._pipe, theirs = CONTEXT.Pipe()
        self._process = CONTEXT.Process(
            target=_live, args=(dict(os.environ), theirs, setup, work, arguments), daemon=True
        )
        self._process.start()
        theirs.close()

    def hear(self):
        assert self._pipe.poll(PATIENCE_SECONDS), "The child is stuck"
        return self._pipe.recv()

    def kill(self):
        self._process.kill()
        self._process.join()

    def outcome(self):
        """("done", its result), ("refused", the error's text) or ("killed", the moment)."""
        kind, detail = self.hear()
        self._process.join(PATIENCE_SECONDS)
        assert kind != "crashed", detail
        assert self._process.exitcode == (-signal.SIGKILL if kind == "killed" else 0)
        return kind, detail


def tell(kind, detail=None):
    _parent.send((kind, detail))


def _live(environment, pipe, setup, work, arguments):
    global _parent
    _parent = pipe
    os.environ.clear()
    os.environ.update(environment)
    try:
        join_stand_in()
        if setup:
            setup()
        tell("done", work(*arguments))
    except ThreadbackError as error:
        tell("refused", str(error))
    except BaseException:
        tell("crashed", traceback.format_exc())


def at_each_moment(act):
    """Calls `act` just before each commit that writes, and each renaming or removal of files.

    What lies on disk changes for good only then. A moment is named by the code that has come to it, its stage, and
    whether that code has been there before in this process.
    """
    visits = Counter()

    def arrive(what):
        frames = [frame.f_code for frame, _ in traceback.walk_stack(None)]
        callers = [f"{Path(c.co_filename).stem}.{c.co_name}" for c in frames if "memory_core" in c.co_filename]
        place = " ".join([what, *callers])
        visits[place] += 1
        act(place + " again" * (visits[place] > 1))

    @event.listens_for(Engine, "before_cursor_execute")
    def note_write(connection, _cursor, statement, parameters, *_):
        if statement.lstrip().startswith(("INSERT", "UPDATE", "DELETE", "CREATE")):
            connection.info.setdefault("wrote", "commit")
        for stage in STAGES if statement.startswith("DELETE FROM work") else ():
            if repr(stage.name) in str(parameters):
                connection.info["wrote"] = f"commit:{stage.name}"

    @event.listens_for(Engine, "commit")
    def before_commit(connection):
        if what := connection.info.pop("wrote", None):
            arrive(what)

    def before_file_change(name, arguments):
        if name in ("os.rename", "shutil.rmtree") and Path(arguments[0]).exists() and ".pyc" not in str(arguments[0]):
            arrive(name)

    sys.addaudithook(before_file_change)


class DieAtNewMoment:
    def __init__(self, known):
        self._known = known

    def __call__(self):
        at_each_moment(self._die)

    def _die(self, moment):
        if moment not in self._known:
            tell("killed", moment)
            os.kill(os.getpid(), signal.SIGKILL)


def kill_everywhere(work, *arguments, after_each=lambda: None):
    """Runs it again and again, and kills each run at the first moment at which none has died yet. Returns those."""
    moments = []
    while True:
        kind, detail = Child(work, *arguments, setup=DieAtNewMoment(moments)).outcome()
        if kind != "killed":
            assert kind == "done", (detail, moments[-1:])
            return moments
        moments.append(detail)
        after_each()


def hang_at(words):
    """Tells the parent when it has come to such a moment, and waits there to be killed."""

    def hang(moment):
        if all(word in moment for word in words):
            tell("hanging")
            signal.pause()

    at_each_moment(hang)


def limit_files(size):
    """A write beyond this size fails, as on a full disk."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
