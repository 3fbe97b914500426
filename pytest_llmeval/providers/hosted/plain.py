"""One JSON request and its JSON reply, without a maker's SDK.

An SDK takes half a second to import, and about eight times the CPU time for each call.
"""

import json
import time
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from pytest_llmeval.model.calls import Json
from pytest_llmeval.providers import transport
from pytest_llmeval.providers.failures import broken_connection
from pytest_llmeval.providers.hosted.exchange import Exchange, Rejected
from pytest_llmeval.providers.web import origin

_HEADERS = {"accept": "application/json", "content-type": "application/json", "user-agent": "pytest-llmeval"}
_LONGEST_HEADER = 100 * 1024
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str, separators=(",", ":")).encode


class PlainClient:
    def __init__(self, url: str, path: str, headers: dict[str, str]) -> None:
        import aiohttp

        address = urlsplit(url)
        self._url = address._replace(path=address.path.rstrip("/") + path).geturl()
        self._breakage = aiohttp.ClientError
        tracing = aiohttp.TraceConfig()
        tracing.on_request_headers_sent.append(_start_clock)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=transport.certificates(url), keepalive_timeout=5),
            headers=_HEADERS | {name.lower(): value for name, value in headers.items()},
            timeout=aiohttp.ClientTimeout(connect=transport.CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            trace_configs=[tracing],
            max_field_size=_LONGEST_HEADER,
        )

    async def send(self, body: Json) -> Exchange:
        clock = SimpleNamespace()
        content = bytearray()
        try:
            async with self._session.post(
                self._url, data=_encode(body).encode(), allow_redirects=False, trace_request_ctx=clock
            ) as response:
                async for chunk in response.content.iter_any():
                    content += chunk
                    transport.limit_size(len(content))
                seconds = time.perf_counter() - clock.sent
        except self._breakage as error:
            raise broken_connection(error, origin(self._url)) from None
        text = content.decode("utf-8-sig", errors="replace")
        if not 200 <= response.status < 300:
            raise Rejected(response.status, text, response.headers)
        return Exchange(transport.parse_json(text), seconds)

    async def close(self) -> None:
        await self._session.close()


async def _start_clock(_session: object, context: Any, _sent: object) -> None:
    context.trace_request_ctx.sent = time.perf_counter()
