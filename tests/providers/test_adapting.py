"""Servers that refuse part of a request."""

import json

import pytest
from calling import ask, azure, hosted
from server import Response, completion, error, judge


def schema_of(call):
    return json.dumps(call.body.get("response_format"))


@pytest.mark.parametrize(
    ("is_refused", "message", "said"),
    [
        (lambda call: "temperature" in call.body, "`temperature` is deprecated for this model.", "`temperature`"),
        (lambda call: "minimum" in schema_of(call), "For 'integer', maximum, minimum are not supported", "`minimum`"),
        (lambda call: call.body["messages"][0]["role"] == "system", "System role not supported", "the system role"),
    ],
)
def test_what_we_added_is_adapted_once_and_said_on_every_run(project, server, is_refused, message, said):
    server.script = lambda call: error(400, message) if call.judged and is_refused(call) else None
    project.trag(3, rating=True)
    for _ in range(2):
        run = project.run("--llmeval-concurrency=1")
        assert run.code == 0
        assert f"'grader' refused {said}" in run.flat
        assert len(server.judgements) == 7
    assert all("json_schema" in schema_of(call) and "impartial evaluator" in call.text for call in server.judgements)


def test_null_removes_the_judges_temperature(project, server):
    project.settings(grader=project.model("judge", temperature=None))
    project.trag(1)
    assert project.run().code == 0
    assert "temperature" not in server.judgements[0].body


@pytest.mark.parametrize(
    ("option", "message"),
    [
        (
            {"reasoning_effort": "hihg"},
            "Unsupported value: 'reasoning_effort' does not support 'hihg' with this model.",
        ),
        ({"reasoning_effort": "hihg"}, "Invalid value. Supported values are: 'low', 'high'."),
        ({"temperature": 9}, "Invalid 'temperature': decimal above maximum value."),
    ],
)
def test_a_bad_value_of_the_users_is_an_error(project, server, option, message):
    [name] = option
    server.script = lambda call: error(400, message, param=name) if name in call.body else None
    project.settings(prod=project.model("good", **option))
    project.trag(1)
    run = project.run()
    assert run.code == 10
    assert len(server.calls) == 1
    assert f"Correct `{name}` at llmeval.yaml:6" in run.flat


def test_a_refusal_that_adapting_does_not_cure_changes_nothing_for_other_cases(project, server):
    server.script = lambda call: error(400, "bad json_schema") if call.judged and "item 0" in call.text else None
    project.trag(2)
    assert project.run("--llmeval-concurrency=1").suite["good"] == 1
    assert all("json_schema" in schema_of(call) for call in server.judgements if "item 1" in call.text)


def test_a_verdict_that_a_schema_sends_to_the_reasoning_field(project, server):
    server.script = lambda call: (
        completion("", reasoning_content=json.dumps(judge(call))) if "response_format" in call.body else None
    )
    project.trag(1)
    run = project.run()
    assert run.code == 0
    assert "in words alone" in run.flat


@pytest.mark.parametrize(("counted", "is_warned"), [(4096, True), (9000, False)])
def test_a_prompt_that_the_server_cut(server, tmp_path, counted, is_warned):
    reply = {**completion("It is v0x.").body, "usage": {"prompt_tokens": counted, "completion_tokens": 4}}
    server.script = lambda call: Response(reply)
    notices = ask(tmp_path, hosted(server), question="word " * 8000).notices
    assert ("Warning: 'prod' counted far fewer tokens" in str(notices)) == is_warned


def test_an_explicit_v1_endpoint_wins_over_the_version_variable(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_VERSION", "2024-01-01")
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-secret-1")
    ask(tmp_path, azure(deployment="good", endpoint=f"{server.url}/openai/v1"))
    assert server.answers[0].path == "/openai/v1/chat/completions"
    assert server.answers[0].query == {}


def test_bodies_keep_their_types(project, server):
    project.settings(prod=project.model("good", extra_body={"version": 2, "options": {"model": [1.5], "tag": True}}))
    project.trag(1)
    project.run()
    assert server.answers[0].body["version"] == 2
    assert server.answers[0].body["options"] == {"model": [1.5], "tag": True}
