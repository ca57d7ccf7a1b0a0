"""A task's batches as requests that can succeed: each fits the model's context, and none was cut before."""

import hashlib
import json
from collections import deque
from dataclasses import replace
from functools import cached_property
from typing import Any

from sqlmodel import Session

from memory_core.ingest.model_plan import Batch, Task
from memory_core.language.wording import counted
from memory_core.llm import Model, ModelError, Request
from memory_core.llm.context import RAISE_IT, Context
from memory_core.store.archive import Archive

MOST_DOUBLINGS, MOST_OUTPUT_TOKENS = 2, 16_000
SPARE_OUTPUT_TOKENS = 200
MOST_REMEMBERED = 2000
_CUT = "replies_cut"
"""A setting. For a digest of each batch whose reply was cut: the room that it had, and whether thinking was off."""


class Requests:
    def __init__(self, archive: Archive, session: Session, task: Task[Any], model: Model) -> None:
        self._archive = archive
        self._session = session
        self._task = task
        self._model = model
        self._fresh = task.batches(session)
        self._again: deque[Batch[Any]] = deque()
        self._cut: dict[str, tuple[int, bool]] = json.loads(archive.setting(_CUT) or "{}")
        self._has_been_cut = False
        self._too_long = self._given_up = 0

    @cached_property
    def context(self) -> Context:
        return Context(self._model)

    def next(self) -> tuple[Batch[Any], Request] | None:
        """None when there is none for now. `was_cut` and `was_too_long` may add some."""
        while batch := self._again.popleft() if self._again else next(self._fresh, None):
            # After one cut the rest get more room at once, so that each is not paid for twice.
            batch = replace(batch, cuts=max(batch.cuts, self._has_been_cut))
            if (request := self._fitted(batch)) is None:
                self._shorten(batch)
            elif self._would_be_cut(batch, request):
                self._give_more_room(batch)
            else:
                return batch, request
        return None

    def was_cut(self, batch: Batch[Any], request: Request) -> None:
        self._cut[self._digest(batch)] = (request.max_output_tokens, request.effort == "none")
        self._archive.set_setting(_CUT, json.dumps(dict(list(self._cut.items())[-MOST_REMEMBERED:])))
        self._give_more_room(batch)

    def was_too_long(self, batch: Batch[Any], request: Request) -> None:
        if self._fitted(batch) == request:  # Otherwise another call under way has shown as much already.
            self.context.overflowed()
        self._shorten(batch)

    def too_long(self) -> str | None:
        if not self._too_long:
            return None
        return f"{counted(self._too_long, 'message')} did not fit the context of {self._model.choice}. {RAISE_IT}"

    def given_up(self) -> str | None:
        if not self._given_up:
            return None
        return (
            f"{self._model.choice} never finishes its reply for {counted(self._given_up, 'message')}, and is not "
            "asked again. Choose another model for the rest."
        )

    def _fitted(self, batch: Batch[Any]) -> Request | None:
        request, context = self._task.request(self._session, batch.content), self.context
        least = self._task.likely_output(batch.content, request) + SPARE_OUTPUT_TOKENS
        if batch.cuts:
            least += min(context.tokens or 0, request.max_output_tokens) // 4  # Even if the prompt must give way.
            room = min(request.max_output_tokens << min(batch.cuts, MOST_DOUBLINGS), MOST_OUTPUT_TOKENS)
            request = replace(request, max_output_tokens=room, effort="none")
        try:
            return context.fitted(request, least)
        except ModelError:
            return None

    def _would_be_cut(self, batch: Batch[Any], request: Request) -> bool:
        room, without_thinking = self._cut.get(self._digest(batch), (0, False))
        return request.max_output_tokens <= room and (without_thinking or request.effort != "none")

    def _shorten(self, batch: Batch[Any]) -> None:
        parts = self._task.halves(batch.content) or list(filter(None, [self._task.abridged(batch.content)]))
        self._again.extendleft(replace(part, cuts=batch.cuts) for part in reversed(parts))
        self._too_long += 0 if parts else batch.messages

    def _give_more_room(self, batch: Batch[Any]) -> None:
        self._has_been_cut = True
        parts = self._task.halves(batch.content) or [batch] * (batch.cuts < MOST_DOUBLINGS)
        self._again.extendleft(replace(part, cuts=batch.cuts + 1) for part in reversed(parts))
        self._given_up += 0 if parts else batch.messages

    def _digest(self, batch: Batch[Any]) -> str:
        work = repr((str(self._model.choice), self._task.identity(batch.content)))
        return hashlib.sha256(work.encode(errors="replace")).hexdigest()[:16]
