"""Local models take turns in memory: each drains its queued work before the next loads, and judges go last."""

import asyncio
import gc
import threading
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from pytest_llmeval.core.errors import CallError, FatalError
from pytest_llmeval.core.threads import in_thread
from pytest_llmeval.model.calls import Reply, Request

_SETTLE_SECONDS = 0.02


class LocalModel(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def weights(self) -> Hashable:
        """Equal for models that can share one loaded copy."""

    def load(self, stopping: threading.Event) -> Any: ...

    def next_batch(self, waiting: Sequence[Request]) -> list[int]:
        """The positions of the requests to run together next."""

    def run(self, loaded: Any, batch: list[Request]) -> Sequence[Reply | CallError]: ...


@dataclass(eq=False)
class _Job:
    model: LocalModel
    request: Request
    reply: asyncio.Future[Reply]

    def finish(self, outcome: Reply | CallError) -> None:
        if self.reply.done():
            return
        if isinstance(outcome, Reply):
            self.reply.set_result(outcome)
        else:
            self.reply.set_exception(outcome)


def _short(model: LocalModel) -> str:
    return model.name.rpartition("/")[2]


class ModelQueue:
    def __init__(self) -> None:
        self._doing = ""
        self.loads: list[str] = []
        self._jobs: list[_Job] = []
        self._worker: asyncio.Task[None] | None = None
        self._weights: Hashable = None
        self._loaded: Any = None
        self._stopping = threading.Event()
        self._busy = threading.Lock()

    @property
    def activity(self) -> str:
        """A batch can take a minute, so this also gives the loaded model's own word on how far into it it is."""
        doing = self._doing
        if not doing:
            return ""
        waiting = [job for job in self._jobs if not job.reply.done()]
        parts = [doing, f"{len(waiting):,} calls queued"]
        step = getattr(self._loaded, "step", "")  # not every model has one
        if step:
            parts.append(step)
        return ", ".join(parts)

    async def submit(self, model: LocalModel, request: Request) -> Reply:
        job = _Job(model, request, asyncio.get_running_loop().create_future())
        self._jobs.append(job)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await job.reply

    def stop(self) -> None:
        """Give a running batch a moment to notice: torch aborts the process if it is still computing at exit."""
        self._stopping.set()
        if self._busy.acquire(timeout=1):
            self._busy.release()
        self._loaded = None

    async def _work(self) -> None:
        while await self._settled():
            await self._give_turn(min(self._jobs, key=self._precedence).model)
        self._doing = ""

    async def _give_turn(self, model: LocalModel) -> None:
        """Runs one batch. If the model cannot be loaded, all of its jobs fail."""
        jobs = [job for job in self._jobs if job.model is model]
        outcomes: Sequence[Reply | CallError]
        try:
            await self._make_resident(model)
            positions = model.next_batch([job.request for job in jobs])
            jobs = [jobs[position] for position in positions]
            self._doing = f"running {_short(model)}"
            outcomes = await in_thread(partial(self._run, model, [job.request for job in jobs]))
        except CallError as error:
            outcomes = [error] * len(jobs)
        except Exception as error:
            outcomes = [FatalError(f"{type(error).__name__}: {error}")] * len(jobs)
        for job, outcome in zip(jobs, outcomes, strict=True):
            job.finish(outcome)

    async def _settled(self) -> bool:
        """Wait for the work that the last replies set off, so that batches are full and no model is dropped early."""
        count = -1
        while count != len(self._jobs):
            count = len(self._jobs)
            await asyncio.sleep(_SETTLE_SECONDS)
        self._jobs = [job for job in self._jobs if not job.reply.done()]
        return bool(self._jobs)

    def _precedence(self, job: _Job) -> tuple[bool, bool, str]:
        """The loaded model goes first, and judges last."""
        needs_loading = job.model.weights != self._weights
        return needs_loading, job.request.judging, job.model.name

    async def _make_resident(self, model: LocalModel) -> None:
        if model.weights == self._weights:
            return
        self._doing = f"fetching and loading {_short(model)}"
        self._weights = None
        self._loaded = None
        gc.collect()
        self._loaded = await in_thread(partial(model.load, self._stopping))
        self._weights = model.weights
        self.loads.append(model.name)

    def _run(self, model: LocalModel, batch: list[Request]) -> Sequence[Reply | CallError]:
        with self._busy:
            return model.run(self._loaded, batch)
