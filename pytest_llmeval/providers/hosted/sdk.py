"""Requests through a maker's SDK, which signs and sends them and never retries."""

import json
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from types import ModuleType
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from pytest_llmeval.core.errors import CallError
from pytest_llmeval.model.calls import Json
from pytest_llmeval.providers import transport
from pytest_llmeval.providers.failures import broken_connection
from pytest_llmeval.providers.hosted.dialect import Dialect, mapping
from pytest_llmeval.providers.hosted.exchange import Exchange, Rejected
from pytest_llmeval.providers.web import origin

ReadEvents = Callable[[Any, Any], AsyncGenerator[Json, None]]
"""From the SDK's client, and a response that streams."""


class SdkClient:
    def __init__(
        self, sdk: ModuleType, make: Callable[..., Any], url: str, dialect: Dialect, headers: Json, events: ReadEvents
    ) -> None:
        import httpx2

        address, connect = urlsplit(url), transport.client_maker(httpx2, url)
        options = {
            "base_url": address._replace(query="").geturl(),
            "default_query": dict(parse_qsl(address.query)),
            "max_retries": 0,
            "timeout": transport.timeout_of(httpx2),
        }
        self._pool = transport.Pool(lambda: make(http_client=connect(), **options))
        self._sdk, self._url, self._dialect, self._headers, self._events = sdk, url, dialect, headers, events

    async def send(self, body: Json) -> Exchange:
        import httpx2

        try:
            with self._pool.borrowed() as client:
                # The SDK's typed models cost CPU and check nothing.
                options, stream = {"headers": self._headers}, bool(body.get("stream"))
                response = await client.post(
                    self._dialect.path, body=body, cast_to=httpx2.Response, options=options, stream=stream
                )
                async with aclosing(response):
                    return await self._read(client, response, stream)
        except self._sdk.APIStatusError as error:
            said = json.dumps(error.body) if error.status_code == 200 else error.response.text
            raise Rejected(error.status_code, said, error.response.headers) from None
        except (self._sdk.APIConnectionError, httpx2.HTTPError) as error:
            cause = error if isinstance(error, httpx2.HTTPError) else error.__cause__ or error
            raise cause if isinstance(cause, CallError) else broken_connection(cause, origin(self._url)) from None

    async def _read(self, client: Any, response: Any, stream: bool) -> Exchange:
        if not (stream and "stream" in transport.media_type(response)):
            content = await response.aread()
            return Exchange(
                transport.parse_json(content.decode("utf-8-sig", errors="replace")), transport.elapsed(response)
            )
        firsts: list[float] = []

        def on_token() -> None:
            firsts[:] = firsts or [transport.elapsed(response)]

        async with aclosing(self._events(client, response)) as events:
            whole = await self._dialect.assemble(events, on_token)
        return Exchange(whole, transport.elapsed(response), next(iter(firsts), None))

    async def close(self) -> None:
        for client in self._pool.idle:
            await client.close()


async def sent_events(response: Any) -> AsyncGenerator[Json, None]:
    async for name, data in transport.server_events(response):
        if data.strip() or name == "done":
            yield mapping(transport.parse_json(data)) if data else {"type": "done"}
