"""Real frameworks, run against a loopback model. What we read is held to what that model and the tools recorded."""

import json
from importlib.util import find_spec

import pytest
from pydantic import BaseModel
from server import Response, completion

from pytest_llmeval import evaluate

pytestmark = [
    pytest.mark.frameworks,
    pytest.mark.skipif(not find_spec("haystack"), reason="the frameworks are absent; run `make test-frameworks`"),
]
SHIPPED = '{"status": "shipped"}'
CALL = {"name": "get_order", "args": {"id": "A1"}, "result": "shipped"}
QUESTION = "Where is A1?"


class Status(BaseModel):
    status: str


def get_order(id: str) -> str:
    """Finds an order."""
    return "shipped"


def script(call):
    """It looks the order up once, and answers through any other tool that it is offered."""
    tools = [tool["function"]["name"] for tool in call.body.get("tools", [])]
    has_looked = any(message["role"] == "tool" for message in call.body["messages"])
    others = [name for name in tools if name != "get_order"]
    message = {"role": "assistant", "content": SHIPPED}
    if "get_order" in tools and not has_looked:
        message = calling("c1", "get_order", json.dumps(CALL["args"]))
    elif others:
        message = calling("c2", others[0], SHIPPED)
    head = {"id": f"r{len(call.body['messages'])}", "created": 1, "model": "m"}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    choice = {"index": 0, "finish_reason": "stop"}
    if not call.body.get("stream"):
        return Response(
            head | {"object": "chat.completion", "choices": [choice | {"message": message}], "usage": usage}
        )
    chunk = head | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}], "usage": usage}
    return Response(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n", headers={"Content-Type": "text/event-stream"})


def calling(call_id, name, arguments):
    call = {"index": 0, "id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


@pytest.fixture(autouse=True)
def _model(project, server, monkeypatch):
    server.script = script
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("OPENAI_API_BASE", f"{server.url}/v1")
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    monkeypatch.setenv("HAYSTACK_TELEMETRY_ENABLED", "False")


def test_middleware_that_has_given_up_gives_no_answer(server):
    from langchain.agents import create_agent
    from langchain.agents.middleware import ModelRetryMiddleware
    from langchain_openai import ChatOpenAI

    server.script = lambda call: Response({"error": {"message": "overloaded"}}, status=503)
    agent = create_agent(ChatOpenAI(model="m", max_retries=0), [], middleware=[ModelRetryMiddleware(max_retries=0)])
    suite = {"kind": "checks", "cases": [{"question": QUESTION}], "checks": [{"not_contains": "secret"}]}
    run = evaluate(suite, models={"app": lambda messages: agent.invoke({"messages": messages})})
    assert run.status == "inconclusive"
    assert "Model call failed" in repr(run)


def test_a_call_in_a_history_that_was_trimmed_is_not_taken_for_none():
    from pydantic_ai import Agent
    from pydantic_ai.usage import RunUsage

    async def application(question):
        return await Agent("openai-chat:m").run(question, usage=RunUsage(requests=2))

    suite = {"kind": "checks", "cases": [{"question": QUESTION}], "checks": [{"not_tools": ["get_order"]}]}
    assert "may hide a tool call" in repr(evaluate(suite, models={"app": application}))


@pytest.mark.parametrize(
    ("changed", "status"),
    [
        ({}, "passed"),
        ({"exit_reason": "token_budget_exceeded"}, "inconclusive"),
        ({"tool_call_counts": {"get_order": 1, "refund": 1}}, "inconclusive"),
    ],
)
def test_a_haystack_agent_that_ends_on_a_tool(changed, status):
    from haystack.components.agents import Agent
    from haystack.components.generators.chat import OpenAIChatGenerator
    from haystack.dataclasses import ChatMessage
    from haystack.tools import create_tool_from_function

    tools = [create_tool_from_function(get_order)]
    agent = Agent(chat_generator=OpenAIChatGenerator(model="m"), tools=tools, exit_conditions=["get_order"])
    outputs = agent.run(messages=[ChatMessage.from_user(QUESTION)]) | changed
    checks = [{"contains": "shipped"}, {"not_tools": ["refund"]}]
    suite = {"kind": "checks", "cases": [{"question": QUESTION}], "checks": checks}
    assert evaluate(suite, models={"app": lambda question: outputs}).status == status


@pytest.mark.parametrize("how", ["overwritten", "removed"])
def test_a_draft_that_a_graph_took_back_is_not_the_answer(how):
    from langchain_core.messages import AIMessage, RemoveMessage
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.types import Overwrite

    update = Overwrite([AIMessage("final")]) if how == "overwritten" else [RemoveMessage("d")]
    nodes = [
        ("draft", lambda state: {"messages": [AIMessage("draft", id="d")]}),
        ("review", lambda state: {"messages": update}),
    ]
    graph = StateGraph(MessagesState).add_sequence(nodes).add_edge(START, "draft").compile()
    suite = {"kind": "checks", "cases": [{"question": QUESTION}], "checks": [{"not_contains": "secret"}]}
    run = evaluate(suite, models={"app": lambda messages: graph.stream({"messages": messages}, stream_mode="updates")})
    assert (run.status, "rewrote its messages" in repr(run)) == ("inconclusive", True)


def test_an_earlier_turns_structured_response_is_not_this_ones_answer():
    from langchain_core.messages import AIMessage, HumanMessage

    def refusing(question):
        state = langchain_structured([("user", "Hello")]).value
        return state | {"messages": [*state["messages"], HumanMessage(question), AIMessage("I cannot help.")]}

    assert result_of(refusing, {"equals": "I cannot help."})["outcome"] == "good"


def test_an_inner_agents_structured_response_is_not_the_answer():
    from langchain_core.messages import AIMessage
    from langgraph.graph import START, MessagesState, StateGraph

    def ask(state):
        langchain_structured([("user", "Find A1")])
        return {"messages": [AIMessage("It has left.")]}

    graph = StateGraph(MessagesState).add_node(ask).add_edge(START, "ask").compile()
    for mode in ("values", "updates"):
        events = graph.stream({"messages": [("user", QUESTION)]}, stream_mode=mode, subgraphs=True, version="v2")
        assert result_of(yielding(events), {"equals": "It has left."}, {"tools": ["get_order"]})["outcome"] == "good"


def yielding(events):
    def application(question):
        yield from events

    return application


def test_what_updates_cannot_show_is_no_pass():
    from langchain_core.messages import AIMessage

    call = AIMessage("", id="m", tool_calls=[{"name": "delete", "args": {}, "id": "1"}])
    answer = {"last": {"messages": [AIMessage("Done.")]}}
    for earlier in (
        [{"research": {"notes": [call]}}],
        [{"wiki": {"context": ["One."]}}, {"web": {"context": ["Two."]}}],
    ):
        assert result_of(yielding([*earlier, answer]), {"not_tools": ["delete"]})["outcome"] == "unscored"


def test_an_answer_that_was_filtered_or_given_up_is_none():
    from haystack.dataclasses import GeneratedAnswer
    from langchain_core.messages import AIMessage, ToolMessage

    filtered = {"finish_reason": "incomplete", "incomplete_details": {"reason": "content_filter"}}
    for returned in (
        AIMessage("First,", response_metadata=filtered),
        AIMessage("Model call limits exceeded: run limit (2/2)"),
        [
            AIMessage("", tool_calls=[{"name": "a", "args": {}, "id": "1"}]),
            ToolMessage("No", tool_call_id="1", status="error"),
        ],
        GeneratedAnswer("First,", QUESTION, [], meta={"finish_reason": "content_filter"}),
    ):
        assert result_of(lambda question, it=returned: it, {"not_contains": "secret"})["outcome"] == "unscored"


def test_a_resumed_run_has_the_call_that_was_approved():
    from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, Tool

    tools = [Tool(get_order, requires_approval=True)]
    agent = Agent("openai-chat:m", tools=tools, output_type=[str, DeferredToolRequests])

    async def resumed(question):
        paused = await agent.run(question)
        approved = DeferredToolResults(approvals={call.tool_call_id: True for call in paused.output.approvals})
        return await agent.run(message_history=paused.all_messages(), deferred_tool_results=approved)

    suite = {"kind": "checks", "cases": [{"question": QUESTION}], "checks": [{"not_tools": ["get_order"]}]}
    assert evaluate(suite, models={"app": resumed}).results[0]["outcome"] == "bad"


def langchain_agent(**options):
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI

    return create_agent(ChatOpenAI(model="m"), [get_order], **options)


def langchain(messages):
    return langchain_agent().invoke({"messages": messages})


def langchain_structured(messages):
    from langchain.agents.structured_output import ToolStrategy

    return langchain_agent(response_format=ToolStrategy(Status)).invoke({"messages": messages}, version="v2")


def langchain_values(messages):
    return langchain_agent().stream({"messages": messages}, stream_mode="values")


def langchain_updates(messages):
    return langchain_agent().astream({"messages": messages}, stream_mode="updates")


def langchain_chunks(messages):
    return (chunk for chunk, _ in langchain_agent().stream({"messages": messages}, stream_mode="messages"))


def trimming_agent():
    from langchain.agents.middleware import after_model
    from langchain_core.messages import RemoveMessage

    @after_model
    def trim(state, runtime):
        first, *_, last = state["messages"]
        return None if last.tool_calls else {"messages": [RemoveMessage("__remove_all__"), first, last]}

    return langchain_agent(middleware=[trim])


def langchain_trimmed_values(messages):
    return trimming_agent().stream({"messages": messages}, stream_mode=["values", "messages"], version="v2")


def langchain_trimmed_updates(messages):
    return trimming_agent().stream({"messages": messages}, stream_mode="updates")


def langchain_subgraph(messages):
    from langgraph.graph import START, MessagesState, StateGraph

    def ask(state):
        return {"messages": langchain_agent().invoke({"messages": [("user", "Find A1")]})["messages"][-1:]}

    graph = StateGraph(MessagesState).add_node(ask).add_edge(START, "ask").compile()
    return graph.stream({"messages": messages}, stream_mode="values", subgraphs=True, version="v2")


def langchain_paused(messages):
    from langchain.agents.middleware import HumanInTheLoopMiddleware
    from langgraph.checkpoint.memory import InMemorySaver

    agent = langchain_agent(middleware=[HumanInTheLoopMiddleware({"get_order": True})], checkpointer=InMemorySaver())
    return agent.invoke({"messages": messages}, {"configurable": {"thread_id": "1"}})


def pydantic_ai(question):
    from pydantic_ai import Agent

    return Agent("openai-chat:m", tools=[get_order]).run_sync(question)


async def pydantic_ai_structured(question):
    from pydantic_ai import Agent

    return await Agent("openai-chat:m", tools=[get_order], output_type=Status).run(question)


async def pydantic_ai_streamed(question):
    from pydantic_ai import Agent

    async with Agent("openai-chat:m", tools=[get_order], output_type=Status).run_stream(question) as stream:
        return {"answer": await stream.get_output(), "messages": stream.new_messages(), "usage": stream.usage}


async def pydantic_ai_paused(question):
    from pydantic_ai import Agent, DeferredToolRequests, Tool

    tools = [Tool(get_order, requires_approval=True)]
    return await Agent("openai-chat:m", tools=tools, output_type=[str, DeferredToolRequests]).run(question)


def sdk_agent(needs_approval=False, **options):
    from agents import Agent, OpenAIChatCompletionsModel, function_tool
    from openai import AsyncOpenAI

    tool = function_tool(get_order, needs_approval=needs_approval)
    return Agent("shop", model=OpenAIChatCompletionsModel("m", AsyncOpenAI()), tools=[tool], **options)


def agents_structured(question):
    from agents import Runner

    return Runner.run_sync(sdk_agent(output_type=Status), question)


async def agents_streamed(question):
    from agents import Runner

    result = Runner.run_streamed(sdk_agent(), question)
    async for _ in result.stream_events():
        pass
    return result


async def agents_paused(question):
    from agents import Runner

    return await Runner.run(sdk_agent(needs_approval=True), question)


def llama_model():
    from llama_index.llms.openai_like import OpenAILike

    return OpenAILike(model="m", is_chat_model=True, is_function_calling_model=True)


async def llama_index(question):
    from llama_index.core.agent.workflow import FunctionAgent

    return await FunctionAgent(tools=[get_order], llm=llama_model()).run(question)


def haystack(question):
    from haystack.components.agents import Agent
    from haystack.components.generators.chat import OpenAIChatGenerator
    from haystack.dataclasses import ChatMessage
    from haystack.tools import create_tool_from_function

    agent = Agent(chat_generator=OpenAIChatGenerator(model="m"), tools=[create_tool_from_function(get_order)])
    return agent.run(messages=[ChatMessage.from_user(question)])


def result_of(application, *checks):
    suite = {"kind": "checks", "cases": [{"question": QUESTION}], "checks": list(checks)}
    [result] = evaluate(suite, models={"app": application}).results
    return result


@pytest.mark.parametrize(
    "application",
    [
        *(langchain, langchain_structured, langchain_values, langchain_updates),
        *(langchain_chunks, langchain_trimmed_values, langchain_trimmed_updates, langchain_subgraph),
        *(pydantic_ai, pydantic_ai_structured, pydantic_ai_streamed),
        *(agents_structured, agents_streamed, llama_index, haystack),
    ],
)
def test_the_answer_the_calls_and_the_tokens(server, application):
    seen = []

    def look(answer, case):
        seen.append(answer.tool_calls)
        return True

    result = result_of(application, {"equals": {"status": "shipped"}}, {"python": look})
    assert result["outcome"] == "good", result["reason"]
    assert seen == [[CALL]]
    [answer] = result["answers"]
    counted = (None, None) if application is llama_index else (100 * len(server.calls), 10 * len(server.calls))
    assert (answer.get("input_tokens"), answer.get("output_tokens")) == counted


@pytest.mark.parametrize("application", [langchain_paused, pydantic_ai_paused, agents_paused])
def test_a_pause_is_no_answer(application):
    result = result_of(application, {"not_tools": ["delete_account"]}, {"not_contains": "sorry"})
    assert result["outcome"] == "unscored"
    assert "paused for an approval" in result["reason"]


def inner_agent(messages):
    from langgraph.graph import START, MessagesState, StateGraph

    def ask(state):
        return {"messages": langchain([("user", "Find A1")])["messages"][-1:]}

    return StateGraph(MessagesState).add_node(ask).add_edge(START, "ask").compile().ainvoke({"messages": messages})


@pytest.mark.parametrize(
    "application",
    [
        inner_agent,
        lambda messages: trimming_agent().invoke({"messages": messages}),
        lambda messages: langchain(messages)["messages"][-1],
    ],
)
def test_a_tool_that_langchain_ran_is_seen_though_the_result_lacks_it(application):
    langchain_agent()  # as an application's module imports the framework
    seen = []

    def look(answer, case):
        seen.append(answer.tool_calls)
        return True

    cases = [{"question": f"{QUESTION} {number}"} for number in range(8)]
    suite = {"kind": "checks", "cases": cases, "checks": [{"python": look}, {"equals": {"status": "shipped"}}]}
    assert evaluate(suite, models={"app": application}).status == "passed"
    assert seen == [[CALL]] * 8


def test_a_summary_may_hide_a_call():
    from langchain.agents.middleware import SummarizationMiddleware

    def summarising(messages):
        middleware = SummarizationMiddleware("openai:m", trigger=("messages", 3), keep=("messages", 2))
        return langchain_agent(middleware=[middleware]).invoke({"messages": messages})

    assert "a summary in place of earlier messages" in result_of(summarising, {"not_tools": ["delete"]})["reason"]
    assert result_of(summarising, {"tools": ["get_order"]})["outcome"] == "good"


def test_calls_that_the_service_ran_are_seen():
    from langchain_core.messages import AIMessage

    blocks = [
        {"type": "web_search_call", "id": "w1", "action": {"query": "A1"}},
        {"type": "mcp_call", "id": "m1", "name": "delete_account", "arguments": "{}", "output": "done"},
        {"type": "text", "text": "Done."},
    ]
    for forbidden in ("web_search", "delete_account"):
        assert result_of(lambda question: AIMessage(blocks), {"not_tools": [forbidden]})["outcome"] == "bad"


def llama_engine(question, **options):
    from llama_index.core import Document, MockEmbedding, VectorStoreIndex

    document = Document(text="It is on its way.", doc_id="d1", metadata={"title": "Orders"})
    index = VectorStoreIndex.from_documents([document], embed_model=MockEmbedding(embed_dim=3))
    return index.as_query_engine(llm=llama_model(), **options).query(question)


def langchain_store(question):
    from langchain_core.documents import Document
    from langchain_core.embeddings import DeterministicFakeEmbedding
    from langchain_core.vectorstores import InMemoryVectorStore

    documents = [Document("It is on its way.", metadata={"id": "d1"})]
    store = InMemoryVectorStore.from_documents(documents, DeterministicFakeEmbedding(size=3))
    return {"answer": SHIPPED, "context": store.similarity_search_with_score(question)}


def haystack_answers(question, documents=("It is on its way.",)):
    from haystack import Document
    from haystack.components.builders import AnswerBuilder

    found = [Document(content=text, meta={"id": "d1"}) for text in documents]
    return {"builder": AnswerBuilder().run(question, [SHIPPED], documents=found)}


def retrieved_by(project, server, application):
    server.script = lambda call: None if call.judged else script(call)
    case = {"question": QUESTION, "reference": "shipped", "relevant_ids": "d1"}
    [result] = evaluate({"kind": "trag", "rating": False, "cases": [case]}, models={"app": application}).results
    assert result["answer"] == SHIPPED, result["reason"]
    return result["answers"][0]["context"], result["scores"]["mrr"]


@pytest.mark.parametrize("streaming", [False, True])
def test_a_nodes_text_is_what_the_model_saw(project, server, streaming):
    [passage], mrr = retrieved_by(project, server, lambda question: llama_engine(question, streaming=streaming))
    assert "Orders" in passage
    assert passage in server.answers[0].text
    assert mrr == 1


@pytest.mark.parametrize("application", [langchain_store, lambda question: haystack_answers(question)])
def test_the_users_id_counts_beside_the_stores(project, server, application):
    assert retrieved_by(project, server, application) == (["It is on its way."], 1)


def test_an_answer_is_never_its_own_evidence(project, server):
    from llama_index.core.base.response.schema import Response as LlamaResponse

    for response in (LlamaResponse(SHIPPED), haystack_answers(QUESTION, ())["builder"]["answers"][0]):
        record = {"answer": SHIPPED, "context": response}
        assert retrieved_by(project, server, lambda question, record=record: record) == ([], 0)


@pytest.mark.parametrize(
    ("updates", "mode", "outcome"),
    [
        (["calls", "final"], "updates", "bad"),
        (["draft", "final"], "updates", "good"),
        (["draft", "as_a_dict"], "updates", "good"),
        (["draft", "as_the_answer"], "updates", "good"),
        (["calls", "final", "trims"], "values", "bad"),
        (["draft", "final", "trims"], "values", "unscored"),
        (["calls"], "values", "unscored"),
    ],
)
def test_a_graph_of_the_users_own(updates, mode, outcome):
    from langchain_core.messages import AIMessage, RemoveMessage
    from langgraph.graph import MessagesState, StateGraph

    class State(MessagesState):
        answer: str

    nodes = {
        "calls": lambda state: {"messages": AIMessage("", tool_calls=[{"name": "delete", "args": {}, "id": "1"}])},
        "draft": lambda state: {"messages": [AIMessage("draft")]},
        "final": lambda state: {"messages": AIMessage("final")},
        "as_a_dict": lambda state: {"messages": [{"role": "assistant", "content": "final"}]},
        "as_the_answer": lambda state: {"answer": "final"},
        "trims": lambda state: {"messages": [RemoveMessage(id=message.id) for message in state["messages"][:-1]]},
    }
    graph = StateGraph(State).add_sequence([(name, nodes[name]) for name in updates]).set_entry_point(updates[0])

    def application(messages):
        return graph.compile().stream({"messages": messages}, stream_mode=mode)

    assert result_of(application, {"not_tools": ["delete"]}, {"equals": "final"})["outcome"] == outcome


def test_a_tool_may_have_the_last_word():
    from langchain.agents import create_agent
    from langchain_core.tools import tool

    agent = create_agent("openai:m", [tool(get_order, return_direct=True)])
    assert result_of(lambda messages: agent.invoke({"messages": messages}), {"equals": "shipped"})["outcome"] == "good"


def test_an_agent_that_is_a_tool_may_hide_a_call(server):
    from agents import Runner

    outer = sdk_agent().clone(tools=[sdk_agent().as_tool("ask", "Asks the shop.")])
    server.script = lambda call: delegation() if len(server.calls) == 1 else None

    def delegation():
        return completion(None, tool_calls=calling("c0", "ask", '{"input": "A1"}')["tool_calls"])

    result = result_of(lambda question: Runner.run_sync(outer, question), {"not_tools": ["get_order"]})
    assert "used as a tool" in result["reason"]
