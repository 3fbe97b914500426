"""Anthropic's Messages and OpenAI's Responses, as model and as judge."""

import json

import pytest
from anthropic.types.message_create_params import MessageCreateParamsBase
from openai.types.responses.response_create_params import ResponseCreateParamsBase
from protocols import in_its_protocol, message, response
from server import Response, error

CLAUDE = (100 * 3 + 900 * 0.3 + 10 * 15) / 1e6


@pytest.fixture
def specs(project, server, monkeypatch):
    monkeypatch.setenv("TOKEN", "a-token-for-the-test")
    claude = {"provider": "anthropic", "model": "good", "base_url": server.url, "api_key_env": "TOKEN"}
    return {
        "messages": claude,
        "bedrock": {**claude, "cloud": "bedrock", "region": "us-east-1"},
        "vertex": {**claude, "cloud": "vertex", "region": "global", "project": "p"},
        "responses": project.model("good", api="responses", api_key_env="TOKEN"),
    }


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("name", "path", "cost"),
    [
        ("messages", "/v1/messages", CLAUDE),
        ("bedrock", "/model/good/invoke", CLAUDE),
        ("vertex", "/projects/p/locations/global/publishers/anthropic/models/good:", CLAUDE),
        ("responses", "/v1/responses", (100 * 0.15 + 900 * 0.075 + 10 * 0.6) / 1e6),
    ],
)
def test_as_model_and_as_judge(project, server, specs, name, path, cost, stream):
    server.script = in_its_protocol
    spec = {**specs[name], "stream": stream, "reasoning_effort": "low", "max_tokens": 50}
    project.settings(prod=spec, grader=spec)
    project.trag(1, rating=True)
    run = project.run()
    [answer] = run.results[0]["answers"]
    assert run.code == 0
    assert answer["text"] == "It is v0x."
    assert answer["input_tokens"] == 1000
    assert answer["output_tokens"] == 10
    assert answer["cost"] == pytest.approx(cost)
    assert ("first_token" in answer) == stream
    known = (ResponseCreateParamsBase if name == "responses" else MessageCreateParamsBase).__annotations__
    for call in server.calls:
        assert call.path.startswith(path)
        assert call.body.keys() - known.keys() <= {"stream", "anthropic_version"}
        assert "a-token-for-the-test" in call.headers["x-api-key" if name == "messages" else "authorization"]
    forms = [call.body["text" if name == "responses" else "output_config"]["format"] for call in server.judgements]
    assert [form["type"] for form in forms] == ["json_schema"] * 2
    assert server.calls[0].body["store"] is False if name == "responses" else "minimum" not in json.dumps(forms)


@pytest.mark.parametrize(
    ("name", "script", "reason"),
    [
        ("messages", lambda call: message(call, "It is", "refusal"), "content filter"),
        ("messages", lambda call: message(call, "", "max_tokens"), "Raise `max_tokens`"),
        ("messages", lambda call: error(400, "Your credit balance is too low"), "credit is spent"),
        (
            "messages",
            lambda call: Response({"type": "error", "error": {"message": "Overloaded"}}, 529),
            "on 2 attempts",
        ),
        ("responses", lambda call: response(call, "It is", "content_filter"), "content filter"),
        ("responses", lambda call: response(call, "", "max_output_tokens"), "Raise `max_tokens`"),
    ],
)
def test_what_is_no_answer(project, server, specs, short_waits, name, script, reason):
    server.script = script
    project.settings(prod={**specs[name], "max_retries": 1})
    project.trag(1)
    [result] = project.run().results
    assert result["outcome"] == "unscored"
    assert reason in result["reason"]
    assert len(server.calls) == 1 + ("attempts" in reason), "the SDK retries nothing"


def test_anthropics_key_goes_only_to_the_default_endpoint(project, server, monkeypatch):
    server.script = lambda call: None if call.judged else in_its_protocol(call)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-for-anthropic-alone")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{server.url}/default")
    project.settings(prod="anthropic:good", other={"provider": "anthropic", "model": "good", "base_url": server.url})
    project.trag(1, models=["prod", "other"])
    assert project.run().code == 0
    keys = {call.path: call.headers.get("x-api-key") for call in server.answers}
    assert keys == {"/default/v1/messages": "sk-ant-for-anthropic-alone", "/v1/messages": None}


def test_a_parameter_that_the_protocol_lacks_is_an_error(project, specs):
    project.settings(prod={**specs["responses"], "seed": 1})
    project.trag(1)
    run = project.run()
    assert run.code == 4
    assert "this API has no `seed`" in run.flat
