"""Applications that stream their answers."""

import asyncio
import json
import socket
import threading
from pathlib import Path

import pytest
import uvicorn
from fastapi import FastAPI
from fastapi.responses import StreamingResponse
from project import REGRESSION, UPDATE
from server import Response

from pytest_llmeval.core.errors import CallError
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Request
from pytest_llmeval.model.transcript import calls_in
from pytest_llmeval.providers.apps.http import HttpApplication, HttpOptions

SSE = "text/event-stream; charset=utf-8"
LINES = "application/x-ndjson"
THAI = "ห้า วัน".encode()
DIFY_FAILED = {"event": "workflow_finished", "data": {"status": "failed"}}


def sse(*records, name="message"):
    return "".join(f"event: {name}\ndata: {json.dumps(record)}\n\n" for record in records)


async def ask_once(url, options):
    application = HttpApplication("prod", "http", HttpOptions(url=url, **options), Place("settings", Path()))
    await application.preload()
    await application.start(None)
    try:
        return await application.call(Request([], {"question": "How long?"}))
    finally:
        await application.close()


@pytest.mark.parametrize(
    ("kind", "chunks", "options"),
    [
        (
            SSE,
            ['data: {"d": {"t": "ห้า"}}\n\n: hi\n\n', 'data: {"d": {"t": " วัน"}}\n\ndata: [DONE]\n\n'],
            {"answer": "d.t"},
        ),
        (SSE, [sse({"type": "status", "answer": "Searching"}, {"answer": "ห้า"}, {"answer": " วัน"})], {}),
        (SSE, ["event: status\ndata: searching\n\ndata: ห้า\n\n", "data:  วัน\n\nevent: done\ndata: bye\n\n"], {}),
        (SSE, [sse({"event": "start", "answer": "ห้า"}, {"answer": "ห้า"}, {"answer": " วัน"})], {}),
        (SSE, ['data: "ห้า"\r\n\r\ndata: " วัน"\r\n\r\n'], {}),
        (LINES, ['{"answer": "ห้า"}\n{"ans', 'wer": " วัน"}\r\n\n{"answer": "ห้า วัน", "done": true}'], {}),
        (SSE, [f"data: {json.dumps({'answer': text})}\n\n" for text in ("ห", "ห้า", "ห้า วัน")], {"pieces": "replace"}),
        ("text/plain", ['f:{"messageId": "m"}\n0:"ห้า"\n', '0:" วัน"\nd:{"finishReason": "stop"}\n'], {}),
        (SSE, ['data: {"type": "reasoning-delta", "answer": "hm"}\n\ndata: {"answer": "ห้า วัน"}\n\n'], {}),
        ("text/plain; charset=utf-8", [THAI[:4], THAI[4:]], {}),
    ],
)
@pytest.mark.usefixtures("_preloaded")
def test_the_pieces_are_joined(server, kind, chunks, options):
    server.script = lambda call: Response(headers={"Content-Type": kind}, chunks=chunks)
    reply = asyncio.run(ask_once(server.url, options))
    assert reply.text == "ห้า วัน"
    assert 0 < reply.first_token <= reply.seconds


@pytest.mark.parametrize(
    ("kind", "body", "outcome", "said"),
    [
        ("text/plain", '{"answer": "It is v0x."}', "good", "correct"),
        ("text/html", "<p>Sign in</p>", "unscored", "send it as text/plain"),
        (SSE, 'data: {"token": "It"}\n\n', "unscored", "no answer at 'answer'"),
        (SSE, 'data: {"answer": "It"}\n\ndata: {"error": {"code": 400, "message": "broke"}}\n\n', "unscored", "broke"),
        (SSE, 'data: {"answer": "It is v0x."}\n\ndata: {"type": "RUN_ERROR"}\n\n', "unscored", "RUN_ERROR"),
        (SSE, 'data: {"answer": "It is v0x."}\n\ndata: {"answer": " bu', "unscored", "ended before"),
        (SSE, sse({"answer": "It is"}, {"answer": "It is v0x."}), "unscored", "Set `pieces: replace`"),
        (SSE, sse({"answer": "It is v0x."}, {"type": "abort"}), "unscored", "abort"),
        (SSE, sse({"answer": "It is v0x."}, DIFY_FAILED), "unscored", "workflow_finished"),
        (SSE, sse({"type": "text-start"}, {"answer": "It is v0x."}), "unscored", "ended before"),
        ("text/plain", 'f:{"messageId": "m"}\n0:"It is v0x."\n', "unscored", "ended before"),
        ("text/plain", "", "unscored", "no content"),
        (LINES, "", "unscored", "an empty reply"),
    ],
)
def test_other_replies_are_asked_for_once(project, server, kind, body, outcome, said):
    server.script = lambda call: None if call.judged else Response(body, headers={"Content-Type": kind})
    is_worth_retrying = said in ("RUN_ERROR", "ended before", "abort", "workflow_finished")
    project.settings(prod={"provider": "http", "url": server.url, "max_retries": 0 if is_worth_retrying else 1})
    project.trag(1)
    [result] = project.run().results
    assert result["outcome"] == outcome
    assert said in result["reason"]
    assert len(server.calls) - len(server.judgements) == 1


def test_a_streaming_fastapi_application_is_gated(project, server):
    application = FastAPI()
    state = {"broken": False}

    @application.post("/ask")
    async def ask(body: dict):
        async def events():
            passage = f"It is v{body['question'].split()[-1][:-1]}x."
            yield f"event: sources\ndata: {json.dumps({'sources': [{'text': passage}]})}\n\n"
            for word in ("It is purple." if state["broken"] else passage).split():
                await asyncio.sleep(0.002)
                yield f"data: {json.dumps({'delta': f'{word} '})}\n\n"

        return StreamingResponse(events(), media_type="text/event-stream")

    with socket.create_server(("127.0.0.1", 0)) as listening:
        serving = uvicorn.Server(uvicorn.Config(application, log_config=None))
        thread = threading.Thread(target=serving.run, args=([listening],), daemon=True)
        thread.start()
        url = f"http://127.0.0.1:{listening.getsockname()[1]}/ask"
        project.settings(prod={"provider": "http", "url": url, "answer": "delta", "context": "sources"})
        project.trag(10, gate={**REGRESSION, "first_token_p50": {"max": 30}})
        assert project.run(UPDATE).code == project.run().code == 0
        state["broken"] = True
        assert project.run().gates == ["failed", "passed"]
        serving.should_exit = True
        thread.join()
    assert server.judgements[0].judged["context"].startswith("It is v")


def streamed(server, body, **options):
    server.script = lambda call: Response(body, headers={"Content-Type": SSE})
    return asyncio.run(ask_once(server.url, options))


@pytest.mark.parametrize("pieces", [["1", "0", "10"], ["1", "12", "123"], ["ha", "ha"]])
def test_no_piece_is_taken_for_the_whole_by_its_text(server, pieces):
    assert streamed(server, sse(*({"answer": piece} for piece in pieces))).text == "".join(pieces)


@pytest.mark.parametrize(
    ("last", "said"),
    [
        ({"type": "ai", "content": "Model call failed after 2 attempts"}, "Model call failed"),
        ({"type": "ai", "content": "Five", "response_metadata": {"finish_reason": "abort"}}, "gave up partway"),
    ],
)
def test_a_graph_that_failed_gives_no_answer_over_http_either(server, last, said):
    with pytest.raises(CallError, match=said):
        streamed(server, sse({"messages": [last]}, name="values"), answer="messages.-1.content")


def test_a_call_that_a_graph_has_trimmed_was_made_all_the_same(server):
    asked = {"type": "human", "id": "1", "content": "How long?"}
    call = {"type": "ai", "id": "2", "content": "", "tool_calls": [{"name": "refund", "args": {}}]}
    answer = {"type": "ai", "id": "3", "content": "Five days."}
    states = [{"messages": messages} for messages in ([asked], [asked, call], [asked, answer])]
    of_a_subgraph = sse(states[0], name="values") + sse(*states[:2], name="values|a") + sse(states[2], name="values")
    for body in (sse(*states, name="values"), of_a_subgraph):
        reply = streamed(server, body, answer="messages.-1.content")
        assert (reply.text, [call["name"] for call in calls_in(reply.steps)]) == ("Five days.", ["refund"])


def test_a_graphs_values_replace_each_other(server):
    messages = [
        {"type": "ai", "content": "", "tool_calls": [{"id": "1", "name": "find", "args": {}}]},
        {"type": "tool", "tool_call_id": "1", "content": "found"},
        {"type": "ai", "content": "Here."},
    ]
    states = [{"messages": messages[:count]} for count in (1, 2, 3)]
    reply = streamed(server, sse(*states, name="values"), answer="messages.-1.content")
    assert reply.text == "Here."
    assert [step["role"] for step in reply.steps] == ["assistant", "tool", "assistant"]


def test_a_graphs_tool_may_have_the_last_word(server):
    messages = [
        {"type": "ai", "content": "", "tool_calls": [{"id": "1", "name": "find", "args": {}}]},
        {"type": "tool", "tool_call_id": "1", "content": "It has shipped."},
    ]
    reply = streamed(server, sse({"messages": messages}, name="values"), answer="messages.-1.content")
    assert reply.text == "It has shipped."
    state = {"messages": messages, "structured_response": {"status": "shipped"}}
    assert json.loads(streamed(server, sse(state, name="values")).text) == {"status": "shipped"}


def test_commentary_is_no_answer_and_a_failed_task_gives_none(server):
    aside = [{"item": {"id": "a", "phase": "commentary"}}, {"item_id": "a", "delta": "I will look."}]
    assert streamed(server, sse(*aside, {"item_id": "b", "delta": "Paris"}), answer="delta").text == "Paris"
    failed = {"result": {"statusUpdate": {"status": {"state": "TASK_STATE_FAILED"}}}}
    with pytest.raises(CallError, match="TASK_STATE_FAILED"):
        streamed(server, sse({"answer": "It is"}, failed))


def test_a_graphs_chunks_tell_how_they_ended_and_must_be_of_one_reply(server):
    def of_model(reply, text, **metadata):
        return [{"type": "AIMessageChunk", "id": reply, "content": text, "response_metadata": metadata}, {}]

    cut = sse(of_model("a", "It is"), of_model("a", "", finish_reason="length"), name="messages")
    assert streamed(server, cut, answer="0.content").finish == "length"
    with pytest.raises(CallError, match="several models replied"):
        streamed(server, sse(of_model("a", "yes"), of_model("b", "No."), name="messages"), answer="0.content")


def chunk(text, finish=None):
    choice = {"delta": {"content": text}, "finish_reason": finish}
    return {"object": "chat.completion.chunk", "answer": text, "choices": [choice]}


PIECE = {"answer": "It is"}
INCOMPLETE = {"type": "response.incomplete", "response": {"incomplete_details": {"reason": "max_output_tokens"}}}
DIFY_PIECE = {"event": "message", "task_id": "t", **PIECE}
MESSAGE = [{"type": "message_start"}, PIECE, {"type": "message_stop"}]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (sse(chunk("It"), chunk(" is")), "ended before"),
        (sse(chunk("It is"), chunk("", "content_filter")), "content_filter"),
        (sse(chunk("", "tool_calls"), chunk("It is")), "ended before"),
        (sse(PIECE, {"finish_reason": "error"}), "gave up partway"),
        (sse(PIECE) + sse({}, name="timeout"), "HTTP 200"),
        (sse(DIFY_PIECE), "ended before"),
        (sse(*MESSAGE, *MESSAGE[:2]), "ended before"),
        (sse(PIECE | {"done": False}), "ended before"),
        (sse({"messages": [{"type": "human", "content": "How long?"}]}, name="values"), "ended before|no answer"),
        (sse({"messages": [{"content": "Wait.", "tool_calls": [{"name": "a"}]}]}, name="values"), "ended before"),
        (sse(PIECE, {"answer": "Sorry", "error": "broke"}), "broke"),
        (sse(PIECE, {"type": "tool-approval-request"}), "paused"),
        (sse(PIECE, {"__interrupt__": [{"value": "Delete it?"}]}), "paused"),
    ],
)
def test_half_a_stream_is_no_answer(server, body, said):
    with pytest.raises(CallError, match=said):
        streamed(server, body)


@pytest.mark.parametrize(
    "body",
    [
        sse(chunk("It is"), chunk("", "stop")),
        sse(chunk("It"), chunk(" is")) + "data: [DONE]\n\n",
        sse(DIFY_PIECE, {"event": "message_end"}),
        sse({"status": "Reading the cancellation policy"}, {"event": "order_cancelled"}, PIECE),
        sse(*MESSAGE[:2]) + sse({}, name="done"),
        sse(*MESSAGE, {"type": "response.mcp_call_arguments.delta", "answer": "{}"}),
    ],
)
def test_a_whole_one_is(server, body):
    assert streamed(server, body).text == "It is"


@pytest.mark.parametrize(
    ("records", "path"),
    [
        ([{"candidates": [{"text": "It is", "finishReason": "SAFETY"}]}, {}], "candidates.0.text"),
        ([{"result": {"text": "It is"}}, {"result": {"status": {"state": "failed"}}}], "result.text"),
        ([{"messages": [{"type": "human", "content": "How long?"}]}], "messages.-1.content"),
        ([{"parts": [{"text": "Maybe five?", "thought": True}]}], "parts.0.text"),
    ],
)
def test_what_is_not_the_models_whole_word_is_no_answer(server, records, path):
    server.script = lambda call: Response(sse(*records), headers={"Content-Type": SSE})
    with pytest.raises(CallError):
        asyncio.run(ask_once(server.url, {"answer": path}))


def test_a_call_that_a_later_event_repeats_is_one(server):
    call = {"id": "1", "name": "find"}
    events = [PIECE | {"tool_calls": [call]}, {"tool_calls": [call | {"result": "found"}, call | {"name": "delete"}]}]
    calls = calls_in(streamed(server, sse(*events)).steps)
    assert [(call["name"], call["result"]) for call in calls] == [("find", "found"), ("delete", None)]


@pytest.mark.parametrize("last", [chunk("", "length"), {"done": True, "done_reason": "length"}, INCOMPLETE])
def test_a_stream_may_be_cut_off_by_its_model(server, last):
    assert streamed(server, sse(PIECE, last)).finish == "length"


@pytest.mark.parametrize(("listed", "roles"), [([], ["unread"]), (["delete"], ["assistant"])])
def test_an_event_may_tell_of_a_call_that_the_list_lacks(server, listed, roles):
    body = sse({"name": "delete"}, name="tool_call") + sse(PIECE, {"tool_calls": listed})
    assert [step["role"] for step in streamed(server, body).steps] == roles
