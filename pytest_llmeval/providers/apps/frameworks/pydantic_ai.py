"""pydantic-ai: the result of `run` or `run_sync`."""

from typing import Any

from pytest_llmeval.providers.apps.frameworks.said import Paused, Said, classes_of, total_of


def read(value: Any) -> Said | None:
    classes = classes_of(value, "pydantic_ai")
    if "StreamedRunResult" in classes:
        raise TypeError(
            "it returned a stream, which closes with its `async with`. Return "
            '{"answer": await stream.get_output(), "messages": stream.new_messages(), "usage": stream.usage}'
        )
    if "AgentRunResult" not in classes:
        return None
    if "DeferredToolRequests" in classes_of(value.output, "pydantic_ai"):
        raise Paused
    usage = value.usage if hasattr(value.usage, "input_tokens") else value.usage()  # a method, before version 2
    return Said(value.output, value.new_messages(), tokens=total_of([usage]))
