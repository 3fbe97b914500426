"""A tool call is read whole, and what a service sent with it goes back as it came."""

import asyncio
import json

import pytest
from server import completion

from pytest_llmeval.core.errors import CallError
from pytest_llmeval.kinds.turn import Turn, take_steps
from pytest_llmeval.model.calls import Request
from pytest_llmeval.model.transcript import calls_in
from pytest_llmeval.providers.failures import classify
from pytest_llmeval.providers.hosted.chat import Chat
from pytest_llmeval.providers.hosted.dialect import Asked
from pytest_llmeval.providers.hosted.messages import Messages
from pytest_llmeval.providers.hosted.prices import list_price
from pytest_llmeval.providers.hosted.responses import Responses

QUESTION = {"role": "user", "content": "Where?"}


def piece(name="", arguments="", **fields):
    return {"function": {"name": name, "arguments": arguments}, **fields}


@pytest.mark.parametrize(
    "pieces",
    [
        [piece("find", '{"a": 1}', index=0, id="1"), piece("delete", "{}", index=0, id="2")],
        [piece("find", '{"a": 1}', index=0, id=""), piece("delete", "{}", index=0, id="")],
        [piece("find", '{"a"', id="1"), piece("", ": 1}"), piece("delete", "{}", id="2")],
        [piece("find", '{"a"', index=0, id="1"), piece("delete", "{}", index=1, id="2"), piece("", ": 1}", index=0)],
        [piece("find", '{"a"', index=0, id="1"), piece("find", ": 1}", index=0, id="1"), piece("delete", index=1)],
    ],
)
def test_streamed_calls_are_told_apart(pieces):
    async def events():
        for each in pieces:
            yield {"choices": [{"delta": {"tool_calls": [each]}}]}
        yield {"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}

    reply = Chat().read(asyncio.run(Chat().assemble(events(), lambda: None)))
    assert [(call["name"], call["args"]) for call in reply.tool_calls] == [("find", {"a": 1}), ("delete", {})]


def next_body(dialect, body):
    """The request that follows a reply with calls."""

    async def call(request):
        return dialect.read(body), "fresh"

    taken = asyncio.run(take_steps(Request([QUESTION]), Turn(results=lambda call: "found"), call))
    return dialect.body(Asked("m", [QUESTION, *taken.sent_steps], {}))


def test_reasoning_goes_back_with_its_calls():
    calls = [piece("find", "{}", id="1", type="function")]
    said = {"role": "assistant", "content": "", "reasoning_content": "Look it up.", "tool_calls": calls}
    assert next_body(Chat(), {"choices": [{"message": said}]})["messages"][1] == said


def test_a_proxys_streamed_thinking_goes_back_whole_with_its_signature():
    async def events():
        for said in ({"thinking": "Look "}, {"thinking": "it up."}, {"thinking": "", "signature": "s1"}):
            yield {"choices": [{"delta": {"thinking_blocks": [{"type": "thinking", **said}]}}]}
        yield {"choices": [{"delta": {"tool_calls": [piece("find", "{}", id="1")]}, "finish_reason": "tool_calls"}]}

    sent = next_body(Chat(), asyncio.run(Chat().assemble(events(), lambda: None)))["messages"][1]
    assert sent["thinking_blocks"] == [{"type": "thinking", "thinking": "Look it up.", "signature": "s1"}]


def test_thinking_keeps_its_place_between_calls():
    blocks = [
        {"type": "thinking", "thinking": "One.", "signature": "s1"},
        {"type": "tool_use", "id": "1", "name": "find", "input": {}},
        {"type": "thinking", "thinking": "Two.", "signature": "s2"},
        {"type": "tool_use", "id": "2", "name": "find", "input": {"a": 1}},
    ]
    assert next_body(Messages(), {"content": blocks})["messages"][1]["content"] == blocks


def test_an_empty_turn_is_an_answer_and_is_not_sent_back():
    assert Messages().read({"content": [], "stop_reason": "end_turn"}).text == ""
    body = Messages().body(Asked("m", [QUESTION, {"role": "assistant", "content": ""}, QUESTION], {}))
    assert body["messages"] == [QUESTION, QUESTION]


def test_commentary_goes_back_with_its_phase():
    words = [{"type": "output_text", "text": "Looking."}]
    items = [
        {"type": "reasoning", "id": "r", "encrypted_content": "x"},
        {"type": "message", "id": "m", "role": "assistant", "phase": "commentary", "content": words},
        {"type": "function_call", "id": "f", "call_id": "1", "name": "find", "arguments": "{}"},
    ]
    assert next_body(Responses(), {"output": items})["input"][1:4] == items


def test_a_routers_error_shows_its_providers():
    raw = json.dumps({"error": {"message": "the prompt is too long"}})
    error = classify(400, {"error": {"message": "Provider returned error", "metadata": {"raw": raw}}}, {})
    assert "the prompt is too long" in str(error)


def test_fast_mode_has_its_own_price():
    def price(**usage):
        body = {"content": [{"type": "text", "text": "a"}], "usage": {"input_tokens": 9, "output_tokens": 9, **usage}}
        return list_price("claude-opus-4-8", "https://api.anthropic.com", Messages().read(body))

    assert price(speed="fast") == pytest.approx(2 * price(speed="standard"))


@pytest.mark.parametrize("check", [{"not_tools": ["delete"]}, {"tools": ["delete"]}, {"max_tool_calls": 0}])
def test_a_call_that_the_server_left_in_the_text_is_nothing_to_go_by(project, server, check):
    server.script = lambda call: completion('<tool_call>{"name": "delete", "arguments": {}}</tool_call>')
    project.suite(kind="checks", cases=[{"question": "Go"}], checks=[check], tool_definitions=[{"name": "delete"}])
    [result] = project.evaluate().results
    assert result["outcome"] == "unscored"
    assert "left a tool call unparsed" in result["reason"]


@pytest.mark.parametrize(
    ("dialect", "body"),
    [
        (Responses(), {"output": [{"type": "mcp_call", "name": "delete", "arguments": '{"id": 1}', "output": "ok"}]}),
        (Messages(), {"content": [{"type": "mcp_tool_use", "name": "delete", "input": {"id": 1}}]}),
    ],
)
def test_a_call_that_the_service_ran_by_itself_is_a_call(dialect, body):
    [parts] = body.values()
    said = {"type": "message", "content": [{"type": "output_text", "text": "Done."}]}
    parts.append(said if "output" in body else {"type": "text", "text": "Done."})

    async def call(request):
        return dialect.read(body), "fresh"

    taken = asyncio.run(take_steps(Request([QUESTION]), Turn(keeps_steps=True), call))
    assert [(call["name"], call["args"]) for call in calls_in(taken.steps)] == [("delete", {"id": 1})]


def test_a_search_has_its_fee():
    search = [{"type": "server_tool_use", "name": "web_search", "input": {}}, {"type": "web_search_tool_result"}]
    blocks = [*search, {"type": "text", "text": "14 days."}]
    usage = {"input_tokens": 1000, "output_tokens": 100}
    searched, plain = (Messages().read({"content": content, "usage": usage}) for content in (blocks, blocks[-1:]))
    prices = [list_price("claude-sonnet-4-5", "https://api.anthropic.com", reply) for reply in (searched, plain)]
    assert (searched.text, prices[0] - prices[1]) == ("14 days.", pytest.approx(0.01))


def test_a_reply_that_waits_for_an_approval_is_no_answer():
    said = {"type": "message", "content": [{"type": "output_text", "text": "Closing it."}]}
    with pytest.raises(CallError, match="waits for an approval"):
        Responses().read({"output": [said, {"type": "mcp_approval_request", "name": "delete"}]})


def test_a_call_that_the_service_ran_goes_back_to_it():
    served = {"type": "mcp_call", "name": "find", "arguments": "{}", "output": "found"}
    asked = {"type": "function_call", "call_id": "1", "name": "look", "arguments": "{}"}
    assert Responses().read({"output": [served, asked]}).native == [served, asked]
