"""LlamaIndex: the response of a query engine, a chat engine or an agent. None of them counts all its tokens."""

from typing import Any

from pytest_llmeval.model.messages import calls_of_the_service
from pytest_llmeval.model.objects import field_of
from pytest_llmeval.providers.apps.frameworks.said import Said, classes_of


def read(value: Any) -> Said | None:
    classes = classes_of(value, "llama_index")
    if "AgentOutput" in classes:
        return _of_agent(value)
    if "StreamingResponse" in classes:
        return Said(value.response_txt or _streamed_by(value), context=_nodes_in(value))
    if "StreamingAgentChatResponse" in classes and value.chat_stream is not None:
        return Said(value.response or _streamed_by(value), context=_nodes_in(value))
    if classes & {"AsyncStreamingResponse", "StreamingAgentChatResponse"}:
        raise TypeError("it returned an asynchronous stream. Read it, and return its text as `answer`")
    if hasattr(value, "response") and hasattr(value, "source_nodes"):  # as all its other responses have
        return Said("" if value.response is None else value.response, context=_nodes_in(value))
    return None


def _streamed_by(response: Any) -> str:
    pieces = list(response.response_gen)
    if not pieces:
        raise TypeError("its stream has been read already. Return it unread, or return its text as `answer`")
    return "".join(pieces)


def _of_agent(output: Any) -> Said:
    calls: list[Any] = []
    nodes = None
    for call in output.tool_calls:
        result = getattr(call, "tool_output", None)
        calls.append({"name": call.tool_name, "args": call.tool_kwargs, "result": result and result.content})
        if result and (found := _nodes_in(result.raw_output)) is not None:
            nodes = [*(nodes or ()), *found]
    items = field_of(output.raw, "output")
    if isinstance(items, list):
        calls += calls_of_the_service(items)
    if len(calls) == 1 and nodes is None:  # a tool with `return_direct`, which takes the others' results away
        nodes = _nodes_in(output.raw)
    answer = output.structured_response or output.response.content or ""
    return Said(answer, tool_calls=calls, context=nodes)


def _nodes_in(output: Any) -> Any:
    """A retriever gives its nodes, and an engine a response that has them. None for any other tool's output."""
    if isinstance(output, list) and output and "NodeWithScore" in classes_of(output[0], "llama_index"):
        return output
    nodes = getattr(output, "source_nodes", None)
    return None if nodes is None else [node for node in nodes if not _is_the_models_own(node)]


def _is_the_models_own(node: Any) -> bool:
    """An engine lists its answers to sub-questions among its sources, and an answer is no evidence for itself."""
    return node.score is None and node.get_content().startswith(("Sub question: ", "\nQuestion: "))
