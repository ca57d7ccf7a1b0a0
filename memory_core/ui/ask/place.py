"""Where a tab is on the Ask page: at the saved answer that its address names, or watching one being written.

A click carries the address that the browser had when it was made, which may be that of the answer before. So a question
is watched until the browser has its answer's address, and a late click leads to the new answer too.
"""

from dataclasses import dataclass
from functools import partial
from uuid import uuid4

import streamlit as st

from memory_core import Memory, ThreadbackError, Trace
from memory_core.ui.ask import running
from memory_core.ui.ask.running import Asked, Job
from memory_core.ui.shared import access, filters, preferences, shell

_PUT = "questions put"
_ECHO_KEY = "unseen-echo"
_ECHO = """export default ({ data, setStateValue }) => {
  if (!data) return;
  setStateValue("heard", data);
  document.body.dataset.heardAt = location.search;
}"""


@dataclass
class _Watch:
    job: Job
    addresses: set[str | None]
    """The questions that a click may name without having left this one."""


def ticket() -> int:
    """How many questions have been put. A button that asks has it in its key, and hands it to `put`."""
    return int(st.session_state.get(_PUT, 0))


def put(asked: Asked, drawn_at: int, after: int | None = None) -> None:
    """For a callback. A double click's second half has a used ticket, or repeats the words that are being answered."""
    watch = _watch()
    is_repeat = watch and not watch.job.ended.is_set() and watch.job.asked.text == asked.text
    if drawn_at != ticket() or is_repeat or not access.is_admitted():
        return
    job = Job(asked, after or (watch.job if watch else _opened_id()), _audience())
    st.session_state[_PUT] = drawn_at + 1
    st.session_state[_key("watch")] = _Watch(job, {_address(), *(watch.addresses if watch else ())})
    try:
        memory, settings = shell.open_archive(shell.current_archive()), preferences.load()
        model = preferences.chosen_model(settings)
        job.has_model = model is not None
        running.start(job, partial(memory.ask, model=model, send_images=settings.send_images, budget=settings.budget))
    except ThreadbackError as error:
        job.error = str(error)
        job.ended.set()


def open_question(trace_id: int | None) -> None:
    """None begins a new thread. A question that was being watched goes on, and joins its own."""
    st.session_state.pop(_key("watch"), None)
    if trace_id:
        st.query_params["question"] = str(trace_id)
    elif _address():
        del st.query_params["question"]


def watch(job: Job) -> None:
    st.session_state[_key("watch")] = _Watch(job, {_address()})
    filters.set_to(job.asked.filters)


def own_jobs() -> list[Job]:
    return running.jobs(_audience())


def locate(memory: Memory) -> Job | Trace | None:
    """Opening an answer brings back its filters, so that those on show are the ones behind it."""
    if shell.is_arriving():
        _take_up(memory)
    if current := _watch():
        if not (answer_id := current.job.answer_id):
            return current.job
        st.session_state[_key("opened")] = answer_id
        current.addresses.add(str(answer_id))
        if _address() != str(answer_id):
            st.query_params["question"] = str(answer_id)
    opened, before = _opened_id(), st.session_state.get(_key("opened"))
    trace = None if opened is None else memory.trace(opened)
    st.session_state[_key("opened")] = opened
    if trace and opened != before:
        filters.set_to(trace.filters)
    return trace


@st.fragment
def stop_watching_once_seen() -> None:
    """The browser echoes a word sent after the answer's address, so no click with the old address can follow."""
    current = st.session_state.get(_key("watch"))
    word = current.job.key if current and _address() == str(current.job.answer_id) else None
    echo = st.components.v2.component("threadback_echo", js=_ECHO)
    echo(key=_ECHO_KEY, data=word, on_heard_change=lambda: None)
    _watch()


def _take_up(memory: Memory) -> None:
    """From another page or archive, or after a reload, a tab comes back to where it was."""
    current, opened = st.session_state.get(_key("watch")), _opened_id()
    going = [job for job in own_jobs() if opened in (None, job.last_saved())]
    if current and opened is None:
        current.addresses.add(None)
    elif opened is None and (before := st.session_state.get(_key("opened"))) and memory.answers.thread(before):
        st.query_params["question"] = str(before)
    elif going:
        watch(going[-1])


def _watch() -> _Watch | None:
    """To open another question is to stop watching. So is the echo, which may arrive with a click that follows it."""
    current: _Watch | None = st.session_state.get(_key("watch"))
    heard = (st.session_state.get(_ECHO_KEY) or {}).get("heard")
    if current and (_address() not in current.addresses or heard == current.job.key):
        del st.session_state[_key("watch")]
        return None
    return current


def _address() -> str | None:
    return st.query_params.get("question")


def _opened_id() -> int | None:
    return int(address[:9]) if (address := _address()) and address.isdecimal() else None


def _audience() -> tuple[str, str]:
    """Visitors who do not sign in cannot be told apart, so a question of theirs is their tab's."""
    anonymous = st.session_state.setdefault("tab", uuid4().hex) if access.is_shared() else "owner"
    return shell.current_archive(), access.visitor() or anonymous


def _key(name: str) -> str:
    return f"{name} question of {shell.current_archive()}"
