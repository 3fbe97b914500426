"""Real frameworks, with a loopback model that gives a list of replies in turn."""

import json
from importlib.util import find_spec

import pytest
from pydantic import BaseModel
from server import Response
from test_real_agents import _model, calling, get_order, llama_engine, result_of  # noqa: F401 (a fixture)

pytestmark = [
    pytest.mark.frameworks,
    pytest.mark.skipif(not find_spec("haystack"), reason="the frameworks are absent; run `make test-frameworks`"),
]
ASKED = {"messages": [("user", "Where is A1?")]}
THREAD = {"configurable": {"thread_id": "1"}}
LOOKS_UP = [("get_order", {"id": "A1"})]


class Found(BaseModel):
    status: str


class Lost(BaseModel):
    why: str


@pytest.fixture
def replies(server):
    """Each is a text, or a list of calls."""
    import langchain_core  # noqa: F401 (as an application's module imports it)

    waiting = []

    def script(call):
        reply = waiting.pop(0)
        message = {"role": "assistant", "content": reply}
        if isinstance(reply, list):
            calls = [calling(f"{name}{len(waiting)}", name, json.dumps(args))["tool_calls"][0] for name, args in reply]
            message = {"role": "assistant", "tool_calls": [each | {"index": at} for at, each in enumerate(calls)]}
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        head = {"id": f"r{len(waiting)}", "created": 1, "model": "m", "usage": usage}
        choice = {"index": 0, "finish_reason": "stop"}
        if not call.body.get("stream"):
            return Response(head | {"object": "chat.completion", "choices": [choice | {"message": message}]})
        chunk = head | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
        return Response(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n", headers={"Content-Type": "text/event-stream"})

    server.script = script
    return waiting


def agent(**options):
    from langchain.agents import create_agent
    from langgraph.checkpoint.memory import InMemorySaver

    return create_agent("openai:m", [get_order], checkpointer=InMemorySaver(), **options)


def with_a_router(question):
    from langchain_openai import ChatOpenAI
    from langgraph.graph import START, MessagesState, StateGraph

    model = ChatOpenAI(model="m")

    def route(state):
        model.with_structured_output(Lost).invoke(state["messages"])

    def answer(state):
        return {"messages": [model.invoke(state["messages"])]}

    return StateGraph(MessagesState).add_sequence([route, answer]).add_edge(START, "route").compile().invoke(ASKED)


def with_two_schemas(question):
    from langchain.agents.structured_output import ToolStrategy

    return agent(response_format=ToolStrategy(Found | Lost)).invoke(ASKED, THREAD)


def with_a_plain_schema(question):
    from langchain.agents.structured_output import ToolStrategy

    strategy = ToolStrategy(Found.model_json_schema(), tool_message_content="Captured")
    return agent(response_format=strategy).invoke(ASKED, THREAD)


def with_two_outputs(question):
    from pydantic_ai import Agent

    return Agent("openai-chat:m", output_type=[Found, Lost]).run(question)


SHIPPED = {"status": "shipped"}


@pytest.mark.parametrize(
    ("application", "said"),
    [
        (with_a_router, ['{"why": "none"}', json.dumps(SHIPPED)]),
        (with_two_schemas, [[("Found", SHIPPED), ("Lost", {"why": "none"})], [("Found", SHIPPED)]]),
        (with_a_plain_schema, [[("Found", SHIPPED)]]),
        (with_two_outputs, [[("final_result_Lost", {})], [("final_result_Found", SHIPPED)]]),
    ],
)
def test_a_try_at_an_answer_is_no_tool_call_and_its_tokens_count(replies, application, said):
    replies += said
    result = result_of(application, {"equals": SHIPPED}, {"max_tool_calls": 0})
    assert result["outcome"] == "good", result["reason"]
    assert result["answers"][0]["input_tokens"] == 100 * len(said)


def written_by_hand(messages):
    """Its reducer converts nothing, and its node gives a tool only the arguments."""
    import operator
    from typing import Annotated, TypedDict

    from langchain_core.messages import ToolMessage
    from langchain_core.tools import tool
    from langchain_openai import ChatOpenAI
    from langgraph.graph import START, StateGraph

    def ask(state):
        return {"messages": [ChatOpenAI(model="m").invoke(state["messages"])]}

    def look(state):
        [call] = state["messages"][-1].tool_calls
        return {"messages": [ToolMessage(tool(get_order).invoke(call["args"]), tool_call_id=call["id"])]}

    graph = StateGraph(TypedDict("State", {"messages": Annotated[list, operator.add]}))
    graph.add_sequence([("ask", ask), ("look", look), ("tell", ask)]).add_edge(START, "ask")
    return graph.compile().invoke({"messages": messages})


@pytest.mark.parametrize("application", [written_by_hand, lambda messages: written_by_hand(messages)["messages"][-1]])
def test_a_graph_that_is_written_by_hand(replies, application):
    replies += [LOOKS_UP, "Shipped."]
    result = result_of(application, {"tools": [{"name": "get_order", "args": {"id": "A1"}}], "only": True})
    assert (result["outcome"], result["answers"][0]["input_tokens"]) == ("good", 200)


def paused_among_chunks(question):
    from langchain.agents.middleware import HumanInTheLoopMiddleware

    paused = agent(middleware=[HumanInTheLoopMiddleware({"get_order": True})])
    return (chunk for chunk, _ in paused.stream(ASKED, THREAD, stream_mode="messages"))


def paused_among_updates(question):
    return agent(interrupt_before=["tools"]).stream(ASKED, THREAD, stream_mode="updates", version="v2")


def paused_beside_a_cost(question):
    return {"messages": agent(interrupt_before=["tools"]).invoke(ASKED, THREAD)["messages"], "cost": 0.1}


def guarded_among_chunks(question):
    from langchain.agents.middleware import after_agent
    from langchain_openai import ChatOpenAI

    @after_agent
    def guard(state, runtime):
        ChatOpenAI(model="m").invoke("Is that safe?")

    return (chunk for chunk, _ in agent(middleware=[guard]).stream(ASKED, THREAD, stream_mode="messages"))


def out_of_tokens(question):
    from haystack.components.agents import Agent
    from haystack.components.generators.chat import OpenAIChatGenerator
    from haystack.dataclasses import ChatMessage
    from haystack.hooks.budget import TokenBudgetHook
    from haystack.tools import create_tool_from_function

    hooks = {"before_llm": [TokenBudgetHook(max_total_tokens=50, add_final_message=True)]}
    tools = [create_tool_from_function(get_order)]
    limited = Agent(chat_generator=OpenAIChatGenerator(model="m"), tools=tools, hooks=hooks)
    return limited.run(messages=[ChatMessage.from_user(question)])


def cut_in_pydantic_ai(question):
    from pydantic_ai.messages import ModelResponse, TextPart

    return {"answer": "It is", "messages": [ModelResponse([TextPart("It is")], state="incomplete")]}


def past_its_deadline(question):
    from langchain_core.messages import AIMessage

    return AIMessage("First,", response_metadata={"incomplete_details": {"reason": "reasoning_deadline_exceeded"}})


def read_already(question):
    response = llama_engine(question, streaming=True)
    list(response.response_gen)
    return response


@pytest.mark.parametrize(
    ("application", "said", "why"),
    [
        (paused_among_chunks, LOOKS_UP, "paused"),
        (paused_among_updates, LOOKS_UP, "paused"),
        (paused_beside_a_cost, LOOKS_UP, "paused"),
        (guarded_among_chunks, "Safe.", "several models replied"),
        (lambda question: {"llm": {"replies": ["It"], "meta": [{}]}}, "", "`replies` and `meta`"),
        (lambda question: {"answer": "So.", "context": {"documents": [["a", "b"]]}}, "", "a list of lists"),
        (out_of_tokens, LOOKS_UP, "ran out of tokens"),
        (cut_in_pydantic_ai, "", "gave up partway"),
        (past_its_deadline, "", "gave up partway"),
        (read_already, "Shipped.", "read already"),
    ],
)
def test_what_has_not_ended_is_no_answer(replies, application, said, why):
    replies += [said, said]
    result = result_of(application, {"not_contains": "secret"})
    assert result["outcome"] == "unscored"
    assert why in result["reason"]


@pytest.mark.parametrize("is_given_the_documents", [True, False])
def test_the_passages_are_those_retrieved_and_not_those_cited(is_given_the_documents):
    from haystack import Document
    from haystack.components.builders import AnswerBuilder

    documents = [Document(id=name, content=name) for name in "abc"]
    builder = AnswerBuilder(reference_pattern=r"\[(\d+)\]")
    answers = builder.run("Why?", ["It is so [3]."], documents=documents if is_given_the_documents else None)
    outputs = {"retriever": {"documents": documents}, "builder": answers}
    assert result_of(lambda question: outputs, {"contains": "so"})["answers"][0]["context"] == list("abc")


def test_a_messages_content_in_parts_is_its_words():
    content = [{"type": "reasoning", "id": "r1", "summary": [{"text": "Lyon?"}]}, {"type": "text", "text": "Paris"}]
    for returned in (content, {"answer": content}):
        assert result_of(lambda question, it=returned: it, {"equals": "Paris"})["outcome"] == "good"


def test_an_earlier_turns_answer_is_not_this_ones():
    from langchain_core.messages import AIMessage, HumanMessage

    messages = [HumanMessage("Why?"), AIMessage("So."), HumanMessage("Thanks"), AIMessage("Welcome.")]
    assert (
        result_of(lambda question: {"messages": messages, "answer": "So."}, {"equals": "Welcome."})["outcome"] == "good"
    )


def test_what_the_user_adds_to_messages_counts():
    from langchain_core.messages import AIMessage

    messages = [calling("1", "helper", "{}"), {"role": "assistant", "content": "Done."}]
    for added, outcome in [
        ({"tool_calls": ["helper"]}, "good"),
        ({"tool_calls": ["helper", "delete"]}, "bad"),
        ({"finish_reason": "length"}, "bad"),
        ({"messages": [AIMessage("Sorry")], "answer": "Sorry", "error": "no database"}, "unscored"),
    ]:
        returned = {"messages": messages} | added
        result = result_of(lambda question, it=returned: it, {"not_tools": ["delete"]}, {"max_tool_calls": 1})
        assert result["outcome"] == outcome, added


def test_a_graphs_memory_is_no_passage():
    from langchain_core.messages import AIMessage, HumanMessage

    state = {"messages": [HumanMessage("Why?"), AIMessage("So.")], "context": {"running_summary": "A regular"}}
    assert not result_of(lambda question: state, {"contains": "So"})["answers"][0].get("context")


def test_a_services_own_calls_keep_their_arguments_and_count_once():
    refund = {"name": "refund", "arguments": '{"id": "A1"}'}
    messages = [
        {"type": "mcp_approval_request", "id": "a1", **refund},
        {"type": "mcp_call", "id": "m1", "approval_request_id": "a1", "output": "done", **refund},
        {"type": "apply_patch_call", "call_id": "p1", "operation": {"type": "delete_file"}},
        {"type": "code_interpreter_call", "id": "c1", "code": "6 * 7"},
        {"role": "assistant", "content": "Done."},
    ]
    expected = [
        {"name": "refund", "args": {"id": "A1"}},
        {"name": "apply_patch", "args": {"type": "delete_file"}},
        {"name": "code_interpreter", "args": {"code": "6 * 7"}},
    ]
    assert result_of(lambda question: {"messages": messages}, {"tools": expected, "only": True})["outcome"] == "good"
