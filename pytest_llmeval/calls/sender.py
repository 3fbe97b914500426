"""Sends one service's requests: limits, timeouts and bounded retries."""

import asyncio
import random
import time
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import Any, NoReturn

from pytest_llmeval.calls.assumed import ASSUMED_OUTPUT_TOKENS
from pytest_llmeval.calls.health import Health
from pytest_llmeval.calls.ledger import Ledger
from pytest_llmeval.calls.limits import Limits, Pace
from pytest_llmeval.calls.startup import Startup
from pytest_llmeval.core.errors import (
    ApplicationRaised,
    CallError,
    FatalError,
    RateLimited,
    Refused,
    TimedOut,
    TookTooLong,
    TransientError,
    Unreachable,
    Unscored,
)
from pytest_llmeval.core.secrets import redact_error
from pytest_llmeval.core.text import encodable, plural
from pytest_llmeval.model.calls import Reply, Request
from pytest_llmeval.model.notice import Notify
from pytest_llmeval.providers.base import Application
from pytest_llmeval.providers.failures import LONGEST_RETRY_AFTER_SECONDS
from pytest_llmeval.providers.service import Service

FIRST_BACKOFF_SECONDS = 0.2
LONGEST_BACKOFF_SECONDS = 4
MOST_ATTEMPTS = 50
LONGEST_SPARE_CALL_SECONDS = 30
STUCK_SECONDS = 10


@dataclass
class _Tries:
    """How one request has fared so far."""

    most_retries: int
    attempts: int = 0
    strikes: int = 0
    """The failures that count against `most_retries`."""
    timeouts: int = 0


class Sender:
    def __init__(self, service: Service[Any], startup: Startup, ledger: Ledger, limits: Limits, notify: Notify) -> None:
        self.service = service
        self.health = Health(service.label, notify, self._probe)
        self._startup = startup
        self._ledger = ledger
        self._limits = limits

    async def send(self, request: Request, role: str) -> Reply:
        usage = self._ledger.usage[self.service.label, role]
        tries = _Tries(self.service.options.max_retries)
        began = time.perf_counter()
        while True:
            tries.attempts += 1
            successes_before = self.health.successes
            try:
                reply = await self._attempt(request, role)
                break
            except Refused as error:
                await self.health.given_up(request, error)
                message = redact_error(f"'{self.service.label}': {error}")
                self.health.refusals.append(message)
                raise CallError(message) from None
            except TransientError as error:
                await self._wait_to_retry(request, error, tries, successes_before)
                usage.retries += 1
        self.health.succeeded()
        if tries.timeouts:  # the service took that time, and a retry must not hide it
            _add_time(reply, tries.timeouts * self.service.options.timeout)
        usage.waited += max(time.perf_counter() - began - (reply.seconds or 0), 0)
        return reply

    async def try_once(self, request: Request) -> Reply | None:
        """For a call that the run can do without, whose failure must not stop the service."""
        if self._ledger.cap_in_the_way(self.service, request):
            return None
        with suppress(Exception), self._ledger.reserving(self.service, request):
            await self._startup.ready(self.service)
            async with asyncio.timeout(min(self.service.options.timeout, LONGEST_SPARE_CALL_SECONDS)):
                reply = await self.service.call(request)
            self._ledger.count(self.service, "probe", request, self._priced(reply), "fresh")
            return reply
        return None

    async def _wait_to_retry(
        self, request: Request, error: TransientError, tries: _Tries, successes_before: int
    ) -> None:
        """Raises if no try is left."""
        self.health.attempt_failed(error)
        if isinstance(error, TimedOut):
            tries.timeouts += 1
        if request.conversation and not isinstance(error, RateLimited | Unreachable):
            tries.most_retries = 0  # the application may have taken the turn, and would then hear it twice
        is_last = tries.strikes >= tries.most_retries
        await self._pause(0 if is_last else _backoff(error, tries.strikes))
        # Being throttled while other calls get through is waiting in line, not failing.
        is_in_line = isinstance(error, RateLimited) and self.health.successes > successes_before
        if not is_in_line or tries.most_retries == 0:
            tries.strikes += 1
        if tries.strikes > tries.most_retries or tries.attempts >= MOST_ATTEMPTS:
            await self._give_up(request, error, tries.attempts)

    async def _give_up(self, request: Request, error: TransientError, attempts: int) -> NoReturn:
        if self.service.is_remote:
            await self.health.given_up(request, error)
        message = redact_error(f"'{self.service.label}': {error}, on {plural(attempts, 'attempt')}")
        if isinstance(error, TimedOut):
            raise TookTooLong(message) from None
        raise CallError(message) from None

    async def _attempt(self, request: Request, role: str) -> Reply:
        limits = self._limits
        self.health.refuse_if_stopped()
        tokens = request.estimated_tokens() + ASSUMED_OUTPUT_TOKENS if limits.tokens else 0
        async with nullcontext() if self.service.queues else limits.slots:
            await self.health.admit()
            if limits.requests:
                await self._unless_stopped(limits.requests, 1)
            if limits.tokens:
                await self._unless_stopped(limits.tokens, tokens)
            while self._ledger.must_wait(self.service, request):
                await asyncio.sleep(0.02)
            self.health.refuse_if_stopped()
            reply = await self._paid_for(request, role)
        if limits.tokens and reply.input_tokens is not None:
            limits.tokens.correct(reply.input_tokens + (reply.output_tokens or 0) - tokens)
        return reply

    async def _probe(self, request: Request) -> Reply:
        """It takes no slot, since those are held by the calls that wait for its outcome."""
        return await self._paid_for(request, "probe")

    async def _paid_for(self, request: Request, role: str) -> Reply:
        with self._ledger.reserving(self.service, request):
            try:
                reply = await self._call(request)
            except CallError as error:
                if error.billed_reply:
                    self._ledger.charge(self.service, role, request, self._priced(error.billed_reply))
                elif isinstance(self.service, Application) and not isinstance(error, Unreachable):
                    self._ledger.charge_unknown(self.service, role)
                raise
            self._ledger.count(self.service, role, request, self._priced(reply), "fresh")
        return reply

    def _priced(self, reply: Reply) -> Reply:
        reply.list_price = None if self.service.options.price else self.service.list_price(reply)
        return reply

    async def _call(self, request: Request) -> Reply:
        service = self.service
        slots = self._limits.slots
        sent = time.perf_counter()
        try:
            await self._get_ready()
            sent = time.perf_counter()
            reply = await self._timed_call(request, sent)
        except TimeoutError:
            while service.abandoned:
                self._keep_slot_for(asyncio.wrap_future(service.abandoned.pop()))
            raise TimedOut(f"timed out after {service.options.timeout:g} s") from None
        except RateLimited:
            slots.back_off(sent)
            raise
        except FatalError as error:
            raise self.health.stop(str(error)) from None
        except (TransientError, Refused):
            raise
        except Exception as error:
            self.health.refuse_if_stopped()
            raise self._as_call_error(error) from None
        slots.recover(reply.seconds or 0)
        reply.text = encodable(reply.text)
        if reply.context:
            reply.context = [encodable(passage) for passage in reply.context]
        return reply

    def _keep_slot_for(self, call: asyncio.Future[Any]) -> None:
        """It counts toward `concurrency` until it returns. If such calls take every slot and never do, we give up."""
        slots = self._limits.slots

        def give_up_if_stuck() -> None:
            if slots.are_all_kept_with(call):
                self.health.stop("all that `concurrency` allows have timed out, and are still running")
                slots.release(call)

        slots.keep(call)
        call.add_done_callback(slots.release)
        asyncio.get_running_loop().call_later(max(self.service.options.timeout, STUCK_SECONDS), give_up_if_stuck)

    async def _get_ready(self) -> None:
        await self._startup.ready(self.service)
        if not self.service.queues:
            await self._limits.slots.stagger()
            await self._startup.ready(self.service)  # another service may have begun to start meanwhile
        self.health.refuse_if_stopped()

    async def _timed_call(self, request: Request, sent: float) -> Reply:
        service = self.service
        timing = nullcontext() if service.takes_turns else self._startup.timing()
        timeout = None if service.queues else service.options.timeout
        with timing:
            async with asyncio.timeout(timeout):
                reply = await service.call(request)
            if reply.seconds is None:
                reply.seconds = time.perf_counter() - sent
            if not service.queues and not request.judging:
                reply.own_delay = self._startup.lag.within(reply.seconds)
        return reply

    def _as_call_error(self, error: Exception) -> CallError:
        cause = str(error) if isinstance(error, Unscored) else f"{type(error).__name__}: {error}"
        kind = ApplicationRaised if isinstance(error, ApplicationRaised) else CallError
        failure = kind(redact_error(f"'{self.service.label}': {cause}"))
        if isinstance(error, CallError):
            failure.billed_reply = error.billed_reply
        return failure

    async def _pause(self, seconds: float) -> None:
        self._ledger.retrying += 1
        try:
            async with asyncio.timeout(seconds):
                await self.health.halt.wait()
        except TimeoutError:
            return
        finally:
            self._ledger.retrying -= 1
        self.health.refuse_if_stopped()

    async def _unless_stopped(self, pace: Pace, amount: float) -> None:
        waits = [asyncio.ensure_future(pace.take(amount)), asyncio.ensure_future(self.health.halt.wait())]
        try:
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for wait in waits:
                wait.cancel()


def _add_time(reply: Reply, seconds: float) -> None:
    reply.seconds = (reply.seconds or 0) + seconds
    if reply.first_token is not None:
        reply.first_token += seconds


def _backoff(error: TransientError, strikes: int) -> float:
    if not isinstance(error, RateLimited):
        return min(FIRST_BACKOFF_SECONDS * 2.0**strikes, LONGEST_BACKOFF_SECONDS) * random.uniform(0.5, 1)
    if error.retry_after is None:
        # Without a hint, the retries together should outlast a one-minute window.
        return min(2.0**strikes, 30) * random.uniform(0.75, 1.25)
    if error.retry_after > LONGEST_RETRY_AFTER_SECONDS:
        raise CallError(redact_error(f"it asks for a wait of {error.retry_after:,.0f} s ({error}). Run again later"))
    return error.retry_after + random.uniform(0.01, 0.1 + error.retry_after / 10)
