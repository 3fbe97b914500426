"""Tells a service that is lost from requests that it cannot take, by how it behaves."""

import asyncio
import time
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import replace

from pytest_llmeval.core.errors import CallError, Refused, TransientError, Unreachable
from pytest_llmeval.core.secrets import redact_error
from pytest_llmeval.model.calls import Request
from pytest_llmeval.model.notice import Notify

HANDFUL = 5
UNREACHABLE_SECONDS = 3
_MOST_UNCLEAR_PROBES = 3
_PLAIN_QUESTION = "What is two plus two? Answer in one word."


class Health:
    """A run of failures may be a run of hard cases, so a trivial request settles it before the service is stopped."""

    def __init__(self, label: str, notify: Notify, send: Callable[[Request], Awaitable[object]]) -> None:
        self.stopped: str | None = None
        self.successes = 0
        self.known_good: Request | None = None
        """For an application, which may rightly refuse a question that is not its business."""
        self.halt = asyncio.Event()
        self._label, self._notify, self._send = label, notify, send
        self._in_a_row = self._unclear = 0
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
        self._in_a_row = self._unclear = 0
        self._patience, self._unreachable_since = HANDFUL, None

    def attempt_failed(self, error: TransientError) -> None:
        if not isinstance(error, Unreachable):
            self._unreachable_since = None
        elif self._unreachable_since is None:
            self._unreachable_since = time.monotonic()
        elif time.monotonic() - self._unreachable_since > UNREACHABLE_SECONDS:
            raise self.stop(f"{error}. Check the address, and that the server is up")

    async def given_up(self, request: Request, error: CallError) -> None:
        """Raises if that was the last straw."""
        self._in_a_row += 1
        if self._in_a_row >= self._patience and not self._probing.locked() and not self.stopped:
            async with self._probing:
                await self._probe(request, error)
        await self.admit()

    async def _probe(self, failed: Request, error: CallError) -> None:
        successes = self.successes
        try:
            await self._send(replace(self.known_good or _trivial(failed), session=uuid.uuid4().hex))
        except (Refused, TransientError) as again:
            self._unclear += 1
            if self.successes == successes and (_sort(again) == _sort(error) or self._unclear >= _MOST_UNCLEAR_PROBES):
                self.stop(str(error) if isinstance(error, Refused) else f"every call fails ({error}). Check the server")
        except CallError:
            pass  # it was answered, if not usefully
        else:
            self._patience, self._unclear = self._patience * 2, 0
            self._notify(
                f"'{self._label}' failed on several cases in a row, yet answered a test question. "
                "So those cases fail, and not the service."
            )
        self._in_a_row = 0


def _sort(error: CallError) -> object:
    """Never its text, which may hold a request's id."""
    return error.status if isinstance(error, Refused) else type(error)


def _trivial(like: Request) -> Request:
    messages = [{"role": "user", "content": _PLAIN_QUESTION}]
    inputs = {name: _PLAIN_QUESTION if isinstance(value, str) else value for name, value in like.inputs.items()}
    plain = {
        "history": [],
        "messages": messages,
        "case": {**(like.inputs.get("case") or {}), "question": _PLAIN_QUESTION},
    }
    return replace(like, messages=messages, inputs=inputs | {name: plain[name] for name in plain.keys() & inputs})
