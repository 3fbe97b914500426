"""The replies that are assumed before a call is made: to set money aside for it, or in a dry run."""

from typing import Any

from pytest_llmeval.model.calls import Reply, Request, estimate_tokens
from pytest_llmeval.providers.service import Service

ASSUMED_OUTPUT_TOKENS = 200
_FILLER = "word " * (ASSUMED_OUTPUT_TOKENS * 4 // 5)


def assumed_reply(service: Service[Any], request: Request, text: str = "", output_tokens: int | None = None) -> Reply:
    reply = Reply(text, input_tokens=request.estimated_tokens(), output_tokens=output_tokens or ASSUMED_OUTPUT_TOKENS)
    reply.list_price = service.list_price(reply)
    return reply


def stand_in_reply(service: Service[Any], request: Request, key: str) -> Reply:
    """A reply of the usual size. The key makes it distinct, so that the calls which follow from it are counted."""
    if request.stand_in is None:
        return assumed_reply(service, request, f"{key} {_FILLER}")
    text = request.stand_in.replace("{{key}}", key)
    return assumed_reply(service, request, text, estimate_tokens(text))
