"""Sends one service's requests: limits, timeouts and bounded retries."""

import asyncio
import random
import time
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from pytest_llmeval.calls.health import Health
from pytest_llmeval.calls.ledger import ASSUMED_OUTPUT_TOKENS, Ledger
from pytest_llmeval.calls.limits import Pace, Slots
from pytest_llmeval.calls.startup import Startup
from pytest_llmeval.core.errors import (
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
from pytest_llmeval.providers.failures import LONGEST_RETRY_AFTER_SECONDS
from pytest_llmeval.providers.service import Service

FIRST_BACKOFF_SECONDS = 0.2
LONGEST_BACKOFF_SECONDS = 4
MOST_ATTEMPTS = 50


@dataclass(frozen=True)
class Limits:
    slots: Slots
    requests: Pace | None
    tokens: Pace | None


class Sender:
    def __init__(self, service: Service[Any], startup: Startup, ledger: Ledger, limits: Limits, notify: Notify) -> None:
        self.service = service
        self.health = Health(service.label, notify, self._probe)
        self._startup, self._ledger, self._limits = startup, ledger, limits

    async def send(self, request: Request, role: str) -> Reply:
        health, most, usage = (
            self.health,
            self.service.options.max_retries,
            self._ledger.usage[self.service.label, role],
        )
        began = time.perf_counter()
        attempts = strikes = timeouts = 0
        while True:
            attempts += 1
            successes = health.successes
            try:
                reply = await self._attempt(request, role)
            except Refused as error:
                await health.given_up(request, error)
                raise CallError(redact_error(f"'{self.service.label}': {error}")) from None
            except TransientError as error:
                health.attempt_failed(error)
                timeouts += isinstance(error, TimedOut)
                if request.conversation and not isinstance(error, RateLimited | Unreachable):
                    most = 0  # the application may have taken the turn, and would then hear it twice
                await self._pause(0 if strikes >= most else _backoff(error, strikes))
                # Being throttled while other calls get through is waiting in line, not failing.
                strikes += not (isinstance(error, RateLimited) and health.successes > successes and most)
                if strikes > most or attempts >= MOST_ATTEMPTS:
                    if self.service.is_remote:
                        await health.given_up(request, error)
                    failure = TookTooLong if isinstance(error, TimedOut) else CallError
                    said = f"'{self.service.label}': {error}, on {plural(attempts, 'attempt')}"
                    raise failure(redact_error(said)) from None
                usage.retries += 1
                continue
            health.succeeded()
            if timeouts:  # the service took that time, and a retry must not hide it
                lost = timeouts * self.service.options.timeout
                reply.seconds = (reply.seconds or 0) + lost
                reply.first_token = None if reply.first_token is None else reply.first_token + lost
            usage.waited += max(time.perf_counter() - began - (reply.seconds or 0), 0)
            return reply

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
                if billed := error.billed_reply:
                    self._ledger.charge(self.service, role, request, self._priced(billed))
                raise
            self._ledger.count(self.service, role, request, self._priced(reply), "fresh")
        return reply

    def _priced(self, reply: Reply) -> Reply:
        reply.list_price = None if self.service.options.price else self.service.list_price(reply)
        return reply

    async def _call(self, request: Request) -> Reply:
        service, slots = self.service, self._limits.slots
        sent = time.perf_counter()
        try:
            await self._startup.ready(service)
            if not service.queues:
                await slots.stagger()
                await self._startup.ready(service)
            self.health.refuse_if_stopped()
            sent = time.perf_counter()
            with nullcontext() if service.takes_turns else self._startup.timing():
                async with asyncio.timeout(None if service.queues else service.options.timeout):
                    reply = await service.call(request)
                if reply.seconds is None:
                    reply.seconds = time.perf_counter() - sent
                if not (service.queues or request.judging):
                    reply.own_delay = self._startup.lag.within(reply.seconds)
        except TimeoutError:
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
            cause = error if isinstance(error, Unscored) else f"{type(error).__name__}: {error}"
            failure = CallError(redact_error(f"'{service.label}': {cause}"))
            failure.billed_reply = getattr(error, "billed_reply", None)
            raise failure from None
        slots.recover(reply.seconds)
        reply.text = encodable(reply.text)
        reply.context = reply.context and [encodable(passage) for passage in reply.context]
        return reply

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
            for each in waits:
                each.cancel()


def _backoff(error: TransientError, strikes: int) -> float:
    if not isinstance(error, RateLimited):
        return min(FIRST_BACKOFF_SECONDS * 2.0**strikes, LONGEST_BACKOFF_SECONDS) * random.uniform(0.5, 1)
    if error.retry_after is None:
        # Without a hint, the retries together should outlast a one-minute window.
        return min(2.0**strikes, 30) * random.uniform(0.75, 1.25)
    if error.retry_after > LONGEST_RETRY_AFTER_SECONDS:
        raise CallError(redact_error(f"it asks for a wait of {error.retry_after:,.0f} s ({error}). Run again later"))
    return error.retry_after + random.uniform(0.01, 0.1 + error.retry_after / 10)
