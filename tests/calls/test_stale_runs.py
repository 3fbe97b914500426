"""Whole runs on stored and recorded replies."""

import json

import pytest
from project import cases
from server import completion

AGENT = """
def answer(question, messages):
    result = {"access_token": "Zq81madeUp777", "email": "bob@mail.example"}
    call = {"name": "log_in", "args": {"authorization": "Bearer abcDEF123456", "order": 7}, "result": result}
    return {"answer": "It is sent to bob@mail.example.", "tool_calls": [call]}
"""
TURNS = ["My ID is 1-1017-00230-70-8, where is my parcel?", "And the second parcel?"]


@pytest.mark.parametrize("flags", [[], ["-n1"]])
def test_a_new_case_that_shows_a_new_version_redoes_the_stored_ones(project, server, flags):
    server.script = lambda call: completion("right", model="v1")
    keys = {"kind": "checks", "checks": [{"contains": "right"}], "gate": {"pass_rate": {"min": 0.5}}, "top_up": 1}
    project.suite(cases=cases(4), **keys)
    project.evaluate()
    server.script = lambda call: completion("wrong", model="v2")
    project.suite(cases=cases(5), **keys)
    run = project.run(*flags)
    assert run.code == 1
    assert run.outcomes == ["bad"] * 5
    assert [(row["fresh"], row["stored"], row["versions"]) for row in run.report["usage"]] == [(5, 0, ["v2"])]


def test_a_pass_on_stored_answers_says_so(project):
    project.trag(1)
    assert "stored answers alone" not in project.evaluate().report["reasons"][-1]
    assert project.evaluate().report["reasons"][-1].startswith("This rests on stored answers alone, up to ")


@pytest.mark.parametrize(
    ("check", "outcome"),
    [
        ({"tools": [{"name": "log_in", "args": {"order": 7}}]}, "good"),
        ({"not_contains": "bob@mail.example"}, "bad"),
        ({"not_regex": "bob@"}, "unscored"),
    ],
)
def test_a_recording_holds_nothing_private_and_replays_no_wrong_score(project, server, check, outcome):
    server.script = lambda call: completion(json.dumps({"reason": "It is.", "verdict": "pass"}))
    project.write("myapp.py", AGENT)
    project.settings(prod={"provider": "python", "function": "myapp:answer"})
    project.suite(kind="checks", cases=[{"turns": TURNS}], checks=[check, {"rubric": "It is polite."}])
    project.evaluate("--llmeval-record=calls.jsonl")
    recording = project.read("calls.jsonl")
    assert [text for text in ("Zq81", "abcDEF", "bob@", "00230-70", "parcel") if text in recording] == []
    assert project.evaluate("--llmeval-replay=calls.jsonl").outcomes == [outcome]


def test_a_bare_models_later_steps_are_replayed(project, server):
    def script(call):
        if "Zq81" in json.dumps(call.body):
            return completion("Your token is Zq81madeUp777.")
        function = {"name": "log_in", "arguments": json.dumps({"email": "made.up@mail.example"})}
        return completion(None, "tool_calls", tool_calls=[{"id": "1", "type": "function", "function": function}])

    server.script = script
    case = {"turns": TURNS, "tool_results": {"log_in": {"access_token": "Zq81madeUp777"}}}
    project.suite(kind="checks", cases=[case], checks=[{"contains": "777"}], tool_definitions=[{"name": "log_in"}])
    project.evaluate("--llmeval-record=calls.jsonl")
    assert [text for text in ("Zq81", "made.up") if text in project.read("calls.jsonl")] == []
    assert project.evaluate("--llmeval-replay=calls.jsonl").outcomes == ["good"]
