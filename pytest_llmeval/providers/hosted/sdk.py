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

        address = urlsplit(url)
        connect = transport.client_maker(httpx2, url)
        options = {
            "base_url": address._replace(query="").geturl(),
            "default_query": dict(parse_qsl(address.query)),
            "max_retries": 0,
            "timeout": transport.timeout_of(httpx2),
        }
        self._pool = transport.Pool(lambda: make(http_client=connect(), **options))
        self._sdk = sdk
        self._url = url
        self._dialect = dialect
        self._headers = headers
        self._events = events

    async def send(self, body: Json) -> Exchange:
        import httpx2

        options = {"headers": self._headers}
        stream = bool(body.get("stream"))
        try:
            with self._pool.borrowed() as client:
                # The SDK's typed models cost CPU and check nothing.
                response = await client.post(
                    self._dialect.path, body=body, cast_to=httpx2.Response, options=options, stream=stream
                )
                async with aclosing(response):
                    return await self._read(client, response, stream)
        except self._sdk.APIStatusError as error:
            # With 200, the error came within a stream, whose text has been used up.
            said = json.dumps(error.body) if error.status_code == 200 else error.response.text
            raise Rejected(error.status_code, said, error.response.headers) from None
        except httpx2.HTTPError as error:
            raise broken_connection(error, origin(self._url)) from None
        except self._sdk.APIConnectionError as error:
            cause = error.__cause__ or error
            if isinstance(cause, CallError):  # our own, such as the limit on size, which the SDK has wrapped
                raise cause from None
            raise broken_connection(cause, origin(self._url)) from None

    async def _read(self, client: Any, response: Any, stream: bool) -> Exchange:
        if stream and "stream" in transport.media_type(response):
            return await self._read_stream(client, response)
        content = await response.aread()
        body = transport.parse_json(content.decode("utf-8-sig", errors="replace"))
        return Exchange(body, transport.elapsed(response))

    async def _read_stream(self, client: Any, response: Any) -> Exchange:
        first_token: float | None = None

        def on_token() -> None:
            nonlocal first_token
            if first_token is None:
                first_token = transport.elapsed(response)

        async with aclosing(self._events(client, response)) as events:
            body = await self._dialect.assemble(events, on_token)
        return Exchange(body, transport.elapsed(response), first_token)

    async def close(self) -> None:
        for client in self._pool.idle:
            await client.close()


async def sent_events(response: Any) -> AsyncGenerator[Json, None]:
    async for name, data in transport.server_events(response):
        if name == "done" and not data:
            yield {"type": "done"}
        elif name == "done" or data.strip():
            yield mapping(transport.parse_json(data))
