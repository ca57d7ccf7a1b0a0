"""One exchange with a server, which its caller can leave at any moment.

An HTTP client's time limit is for each read, and a read cannot be interrupted. So the exchange runs in a thread of its
own, and the caller waits. On leaving it hangs up, which tells the server to stop writing.
"""

import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any, TypeVar

import httpx2

from memory_core.llm.adapters.failures import Failure
from memory_core.llm.choice import is_loopback

T = TypeVar("T")
_POLL_SECONDS = 0.05


class Line:
    def __init__(
        self, seconds: float, stop: threading.Event | None = None, on_text: Callable[[str], object] | None = None
    ) -> None:
        self._deadline = monotonic() + seconds
        self._stop = stop
        self._on_text = on_text
        self._texts: SimpleQueue[str | None] = SimpleQueue()
        self._shown = ""
        self._sockets: list[socket.socket] = []
        self._lock = threading.Lock()
        self._is_over = False

    def client(self, host: str) -> httpx2.Client:
        def watch(request: httpx2.Request) -> None:
            request.extensions["trace"] = self._note_connection

        # A redirect, or a proxy in front of loopback, would take the archive somewhere the user was not told of.
        return httpx2.Client(follow_redirects=False, trust_env=not is_loopback(host), event_hooks={"request": [watch]})

    def show(self, text: str) -> None:
        """For the exchange's thread: passes the reply so far to the caller's."""
        if self._is_over:
            raise Failure("stopped")
        if text != self._shown:
            self._shown = text
            self._texts.put(text)

    def run(self, exchange: Callable[[], T]) -> T:
        """Gives or raises what the exchange does, or raises Failure once it is stopped or out of time."""
        result: Future[T] = Future()

        def work() -> None:
            try:
                result.set_result(exchange())
            except BaseException as error:
                result.set_exception(error)
            self._texts.put(None)

        threading.Thread(target=work, name="model call", daemon=True).start()
        try:
            while not (failure := self._reason_to_leave()) or result.done():
                try:
                    text = self._texts.get(timeout=_POLL_SECONDS)
                except Empty:
                    continue
                if text is None:
                    return result.result()
                if self._on_text and not failure:
                    self._on_text(text)
            raise failure
        finally:
            self._hang_up()

    def _reason_to_leave(self) -> Failure | None:
        if self._stop and self._stop.is_set():
            return Failure("stopped")
        return Failure("timeout") if monotonic() > self._deadline else None

    def _note_connection(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            with self._lock:
                # A copy, since TLS takes the socket itself over.
                self._sockets.append(details["return_value"].get_extra_info("socket").dup())
            if self._is_over:
                self._hang_up()

    def _hang_up(self) -> None:
        with self._lock:
            self._is_over = True
            while self._sockets:
                with self._sockets.pop() as connection, suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
