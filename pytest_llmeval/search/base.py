"""What a search engine is: implement `search`, and register the class under the `llmeval.search` entry point."""

import json
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, TypeVar

from pydantic import Field

from pytest_llmeval.files.disk import to_json
from pytest_llmeval.model.calls import Reply, Request
from pytest_llmeval.providers.service import Service, ServiceOptions

# What a dry run takes a search to return, so that it can price the calls that follow.
_STAND_IN = json.dumps([{"title": "", "url": "{{key}}", "text": "word " * 150}])


@dataclass(frozen=True)
class Hit:
    title: str
    url: str
    text: str


class SearchOptions(ServiceOptions):
    """Subclass this to give an engine options of its own."""

    results: int = Field(3, ge=1, le=20, description="Hits for each query.")
    timeout: float = Field(30, gt=0, description="Seconds for one attempt.")


Options = TypeVar("Options", bound=SearchOptions)


class SearchEngine(Service[Options]):
    options_type: ClassVar[type[SearchOptions]] = SearchOptions

    async def search(self, query: str) -> list[Hit]:
        """No hits means that the search worked and found nothing. Raise CallError if it did not work."""
        raise NotImplementedError

    async def call(self, request: Request) -> Reply:
        hits = await self.search(request.inputs["query"])
        return Reply(to_json([asdict(hit) for hit in hits]))

    def asked(self, request: Request) -> Any:
        return request.inputs["query"]


def search_request(query: str) -> Request:
    return Request([], {"query": query}, stand_in=_STAND_IN)


def read_hits(reply: Reply) -> list[Hit]:
    return [Hit(**hit) for hit in json.loads(reply.text)]
