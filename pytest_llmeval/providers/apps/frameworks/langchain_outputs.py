"""The answer that a graph keeps beside its messages: whether it is this turn's, and by which call it was given."""

from collections.abc import Mapping, Sequence
from typing import Any

from pytest_llmeval.model.messages import OUTPUT_WAS_REFUSED, OUTPUT_WAS_TAKEN
from pytest_llmeval.model.objects import field_of, text_of
from pytest_llmeval.model.transcript import returning
from pytest_llmeval.providers.apps.frameworks.langchain_witness import witness


def answer_in(state: Mapping[str, Any]) -> Any:
    answer = state.get("answer")
    return None if _was_said_in_an_earlier_turn(answer, state["messages"]) else answer


def structured_response_in(state: Mapping[str, Any]) -> Any:
    structured = state.get("structured_response")
    return None if _is_of_an_earlier_turn(state["messages"], type(structured).__name__) else structured


def _was_said_in_an_earlier_turn(answer: Any, messages: Sequence[Any]) -> bool:
    """A graph with a memory keeps its last `answer`, though this turn may have ended with only a message."""
    if not isinstance(answer, str) or field_of(messages[-1], "type") != "ai":
        return False
    said_when = [at for at, message in enumerate(messages) if text_of(field_of(message, "content")) == answer]
    if not said_when or field_of(messages[said_when[-1]], "type") != "ai":
        return False
    return any(field_of(message, "type") == "human" for message in messages[said_when[-1] :])


def _is_of_an_earlier_turn(messages: Sequence[Any], schema: str) -> bool:
    """A graph with a memory keeps its last structured response, though this turn may have ended without one."""
    asked = [position for position, message in enumerate(messages) if field_of(message, "type") == "human"]
    given = [position for position, message in enumerate(messages) if _gives_an_output(message, schema)]
    return bool(asked and given) and given[-1] < asked[-1]


def _gives_an_output(message: Any, schema: str) -> bool:
    text = text_of(field_of(message, "content"))
    if field_of(message, "type") == "tool":
        return field_of(message, "name") == schema or text.startswith(OUTPUT_WAS_TAKEN)
    is_the_graphs_own = field_of(message, "response_metadata")  # and no earlier answer that it was given
    return bool(is_the_graphs_own) and text.lstrip().startswith("{")


def with_output_marked(messages: Sequence[Any], structured: Any) -> list[Any]:
    """The tool by which a model answers is named after its schema, and the user may have reworded its result."""
    schemas = {type(structured).__name__}
    for message in messages:
        for call in field_of(message, "tool_calls") or ():
            if field_of(call, "args") == structured and not witness().has_seen_run(call["name"]):  # a plain dict
                schemas.add(call["name"])
    marked = list(messages)
    for position, message in enumerate(messages):
        is_its_result = field_of(message, "type") == "tool" and field_of(message, "name") in schemas
        if is_its_result and not text_of(message.content).startswith(OUTPUT_WAS_REFUSED):
            marked[position] = returning(message.tool_call_id, OUTPUT_WAS_TAKEN[0])
    return marked
