"""Tells a service that is lost from requests that it cannot take, by how it behaves."""

import asyncio
import time
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import replace

from pytest_llmeval.core.errors import CallError, Refused, TransientError, Unreachable
from pytest_llmeval.core.secrets import redact_error
from pytest_llmeval.model.calls import Request
from pytest_llmeval.model.notice import Notify, note

HANDFUL = 5
UNREACHABLE_SECONDS = 3
_MOST_UNCLEAR_PROBES = 3
_PLAIN_QUESTION = "What is two plus two? Answer in one word."


class Health:
    """A run of failures may be a run of hard cases, so a trivial request settles it before the service is stopped."""

    def __init__(self, label: str, notify: Notify, send: Callable[[Request], Awaitable[object]]) -> None:
        self.stopped: str | None = None
        self.refusals: list[str] = []
        """What each call was told that has been refused since the last success. A run of these leads to a stop."""
        self.successes = 0
        self.known_good: Request | None = None
        """For an application, which may rightly refuse a question that is not its business."""
        self.halt = asyncio.Event()
        self._label = label
        self._notify = notify
        self._send = send
        self._failures_in_a_row = 0
        self._unclear_probes = 0
        self._patience = HANDFUL
        self._unreachable_since: float | None = None
        self._probing = asyncio.Lock()

    def refuse_if_stopped(self) -> None:
        if self.stopped:
            raise CallError(self.stopped)

    async def admit(self) -> None:
        """Nothing is sent while a probe is out."""
        if self._probing.locked():
            async with self._probing:
                pass
        self.refuse_if_stopped()

    def stop(self, cause: str) -> CallError:
        if self.stopped is None:
            self.stopped = redact_error(f"Calls to '{self._label}' were stopped: {cause}.")
            self.halt.set()
        return CallError(self.stopped)

    def succeeded(self) -> None:
        self.successes += 1
        self.refusals.clear()
        self._failures_in_a_row = 0
        self._unclear_probes = 0
        self._patience = HANDFUL
        self._unreachable_since = None

    def attempt_failed(self, error: TransientError) -> None:
        if not isinstance(error, Unreachable):
            self._unreachable_since = None
        elif self._unreachable_since is None:
            self._unreachable_since = time.monotonic()
        elif time.monotonic() - self._unreachable_since > UNREACHABLE_SECONDS:
            raise self.stop(f"{error}. Check the address, and that the server is up")

    async def given_up(self, request: Request, error: CallError) -> None:
        """Raises if that was the last straw."""
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= self._patience and not self._probing.locked() and not self.stopped:
            async with self._probing:
                await self._probe(request, error)
        await self.admit()

    async def _probe(self, failed: Request, error: CallError) -> None:
        successes_before = self.successes
        probe = replace(self.known_good or _trivial(failed), session=uuid.uuid4().hex)
        try:
            await self._send(probe)
        except (Refused, TransientError) as probe_error:
            self._unclear_probes += 1
            is_settled = _are_alike(probe_error, error) or self._unclear_probes >= _MOST_UNCLEAR_PROBES
            if is_settled and self.successes == successes_before:
                self._stop_for(error)
        except CallError:
            pass  # it was answered, if not usefully
        else:
            self._blame_the_cases()
        self._failures_in_a_row = 0

    def _stop_for(self, error: CallError) -> None:
        if isinstance(error, Refused):
            self.stop(str(error))
        else:
            self.stop(f"every call fails ({error}). Check the server")

    def _blame_the_cases(self) -> None:
        self._patience *= 2
        self._unclear_probes = 0
        text = (
            f"'{self._label}' failed on several cases in a row, yet answered a test question. "
            "So those cases fail, and not the service."
        )
        self._notify(note("failing-cases", text))


def _are_alike(first: CallError, second: CallError) -> bool:
    """Never by their text, which may hold a request's id."""
    if isinstance(first, Refused) and isinstance(second, Refused):
        return first.status == second.status
    return type(first) is type(second)


def _trivial(like: Request) -> Request:
    """A request of the same shape, which asks the plain question."""
    messages = [{"role": "user", "content": _PLAIN_QUESTION}]
    inputs = dict(like.inputs)
    for name, value in like.inputs.items():
        if name == "history":
            inputs[name] = []
        elif name == "messages":
            inputs[name] = messages
        elif name == "case":
            inputs[name] = {**(value or {}), "question": _PLAIN_QUESTION}
        elif isinstance(value, str):
            inputs[name] = _PLAIN_QUESTION
    return replace(like, messages=messages, inputs=inputs)
