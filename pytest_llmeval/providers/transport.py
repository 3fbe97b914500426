"""HTTP clients, and reading their replies within a limit."""

import json
import os
import ssl
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, Generic, TypeVar, cast
from urllib.parse import urlsplit

from pytest_llmeval.core.errors import FatalError, Refused, TransientError
from pytest_llmeval.core.secrets import redact_error
from pytest_llmeval.core.text import shorten
from pytest_llmeval.providers.failures import broken_connection, classify
from pytest_llmeval.providers.web import origin

T = TypeVar("T")
MAX_REPLY_BYTES = 32 * 2**20
CONNECT_SECONDS = 5


class Pool(Generic[T]):
    """One client for each request in flight. A shared one searches all its connections at every step of each."""

    def __init__(self, make: Callable[[], T]) -> None:
        self.idle: list[T] = []
        self._make = make

    @contextmanager
    def borrowed(self) -> Iterator[T]:
        client = self.idle.pop() if self.idle else self._make()
        try:
            yield client
        finally:
            self.idle.append(client)


def timeout_of(library: ModuleType) -> Any:
    """The engine times the whole attempt."""
    return library.Timeout(None, connect=CONNECT_SECONDS)


def proxy_for(url: str) -> str | None:
    """httpx would find it too, but cannot start when NO_PROXY holds an IPv6 range."""
    from urllib.request import getproxies, proxy_bypass

    address = urlsplit(url)
    host_and_port = address.netloc.rpartition("@")[2]
    if proxy_bypass(host_and_port) or proxy_bypass(address.hostname or ""):
        return None
    proxies = getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if not proxy:
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def client_maker(library: ModuleType, url: str) -> Callable[[], Any]:
    """`library` is httpx, or httpx2, on which the SDKs run."""
    options = {
        "proxy": proxy_for(url),
        "trust_env": False,
        "verify": certificates(url, library.__name__),
        "timeout": timeout_of(library),
        "event_hooks": {"request": [_start_clock], "response": [_watch_reading]},
    }
    return lambda: library.AsyncClient(**options)


@cache
def _certificates_in(library: str, file: str | None, folder: str | None) -> Any:
    """The library reads the file and the folder from the environment. They are given so that a change is noticed."""
    try:
        return import_module(library).create_ssl_context()
    except OSError as error:
        raise FatalError(f"no certificates could be read ({error}). Check SSL_CERT_FILE and SSL_CERT_DIR") from None


def certificates(url: str, library: str = "httpx2") -> Any:
    """Those that the library trusts. Loading them takes 58 ms, so a plain address gets a context that trusts nobody."""
    if url.startswith("http://"):
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return _certificates_in(library, os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


async def load_client(library: ModuleType, url: str) -> None:
    """What a client's first request would import, while it was being timed."""
    import anyio

    await anyio.sleep(0)
    await library.AsyncClient(verify=certificates(url, library.__name__), trust_env=False).aclose()


class _Clock:
    """Runs from when a request is written to the last bytes of its reply: not while we build, connect or tidy up."""

    def __init__(self, has_body: bool) -> None:
        self.sent = time.perf_counter()
        self.heard = self.sent
        last_part = "body" if has_body else "headers"
        self._start = f"http11.send_request_{last_part}.started"

    async def __call__(self, event: str, _: object) -> None:
        if event == self._start:
            self.sent = time.perf_counter()


async def _start_clock(request: Any) -> None:
    request.extensions["trace"] = _Clock(request.method != "GET")


def elapsed(response: Any) -> float:
    clock: _Clock = response.request.extensions["trace"]
    return clock.heard - clock.sent


def limit_size(size: int) -> None:
    if size > MAX_REPLY_BYTES:
        raise Refused(f"the reply is over the limit of {MAX_REPLY_BYTES >> 20} MiB")


async def _watch_reading(response: Any) -> None:
    """Every way of reading a reply, an SDK's too, goes through this method."""
    unlimited = response.aiter_bytes
    clock = response.request.extensions["trace"]
    clock.heard = time.perf_counter()

    async def limited(*arguments: Any) -> AsyncIterator[bytes]:
        del response.aiter_bytes  # or the two would keep each other alive
        size = 0
        async for chunk in unlimited(*arguments):
            clock.heard = time.perf_counter()
            size += len(chunk)
            limit_size(size)
            yield chunk

    response.aiter_bytes = limited


def media_type(response: Any) -> str:
    return str(response.headers.get("content-type", "")).partition(";")[0].strip().lower()


class _Ended:
    """The standard drops a last event that no blank line follows. It may be the last word, or show a cut."""

    def __init__(self, response: Any) -> None:
        self.request = response.request
        self.headers = response.headers
        self._response = response

    async def aiter_text(self) -> AsyncIterator[str]:
        async for text in self._response.aiter_text():
            yield text
        yield "\n\n"


async def server_events(response: Any) -> AsyncIterator[tuple[str, str]]:
    """Each event's name and data, up to `[DONE]`, after which some servers leave the stream open."""
    from httpx2 import EventSource

    async for event in EventSource(cast(Any, _Ended(response)), MAX_REPLY_BYTES):
        if event.event == "error":
            raise classify(200, event.data, {})
        if event.data.strip() == "[DONE]":
            yield "done", ""
            return
        yield event.event, event.data


def parse_json(text: str) -> Any:
    """For a service known to send JSON, where anything else is a gateway's page or a cut reply."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise TransientError(f"the reply is not JSON: {shorten(redact_error(text), 120) or '(empty)'}") from None


class Clients:
    """For applications and search engines."""

    def __init__(self, url: str) -> None:
        import httpx

        self._pool = Pool(client_maker(httpx, url))

    @staticmethod
    async def load(url: str) -> None:
        import httpx
        import httpx2  # noqa: F401  it reads server-sent events

        await load_client(httpx, url)

    @asynccontextmanager
    async def open(self, method: str, url: str, **arguments: Any) -> AsyncIterator[Any]:
        """A successful response, still to be read."""
        import httpx

        try:
            address = httpx.URL(url)
            if "params" in arguments:  # httpx would put them in place of the address's own
                address = address.copy_merge_params(arguments.pop("params"))
            with self._pool.borrowed() as client:
                async with client.stream(method, address, **arguments) as response:
                    if not response.is_success:
                        await response.aread()
                        raise classify(response.status_code, response.text, response.headers)
                    yield response
        except httpx.HTTPError as error:
            raise broken_connection(error, origin(url)) from None

    async def fetch(self, method: str, url: str, **arguments: Any) -> Any:
        async with self.open(method, url, **arguments) as response:
            await response.aread()
            return parse_json(response.text)

    async def close(self) -> None:
        for client in self._pool.idle:
            await client.aclose()
