"""pydantic-ai: the result of `run` or `run_sync`."""

from typing import Any

from pytest_llmeval.providers.apps.ending import reason_in
from pytest_llmeval.providers.apps.frameworks.said import Paused, Said, Tokens, classes_of, total_of, with_unread


def read(value: Any) -> Said | None:
    classes = classes_of(value, "pydantic_ai")
    if "StreamedRunResult" in classes:
        raise TypeError(
            "it returned a stream, which closes with its `async with`. Return "
            '{"answer": await stream.get_output(), "messages": stream.new_messages(), "usage": stream.usage}'
        )
    if "AgentRun" in classes and value.result is not None:
        return read(value.result)
    if "AgentRunResult" not in classes:
        return None
    if "DeferredToolRequests" in classes_of(value.output, "pydantic_ai"):
        raise Paused
    usage = value.usage if hasattr(value.usage, "input_tokens") else value.usage()  # a method, before version 2
    new = value.new_messages()
    if any(map(_is_a_prompt, new)):
        turn = new
        tokens = total_of([usage])
    else:
        # It was resumed, as after an approval. Its turn began in an earlier run, whose tokens it may not count.
        messages = value.all_messages()
        start = max((position for position, message in enumerate(messages) if _is_a_prompt(message)), default=0)
        turn = messages[start:]
        tokens = Tokens()
    if usage.requests > sum(message.kind == "response" for message in new):
        turn = with_unread(turn, "a trimmed history, or the run of an agent that was used as a tool")
    return Said(
        "null" if value.output is None else value.output, turn, tokens=tokens, finish_reason=reason_in(turn[-1])
    )


def _is_a_prompt(message: Any) -> bool:
    """A tool's further content travels as a prompt too, beside its result."""
    kinds = {part.part_kind for part in message.parts}
    return "user-prompt" in kinds and "tool-return" not in kinds
