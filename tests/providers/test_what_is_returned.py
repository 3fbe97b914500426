"""What an application is sent, and how what it returns is read."""

from dataclasses import dataclass

import pytest
from applications import outcomes_of, results_of
from pydantic import BaseModel
from server import Response

from pytest_llmeval import ConfigError, evaluate
from pytest_llmeval.model.messages import steps_of_messages
from pytest_llmeval.model.transcript import after_question
from pytest_llmeval.providers.apps.returned import read_returned
from pytest_llmeval.providers.apps.saved_row import read_saved_answer


@dataclass
class Sorted:
    category: str


class Triaged(BaseModel):
    category: str


def in_pieces(question):
    yield from ('{"category":', ' "bug"}')


@pytest.mark.parametrize(
    "returned",
    [
        lambda question: {"category": "bug", "type": "ticket", "role": "admin"},
        lambda question: Sorted("bug"),
        lambda question: Triaged(category="bug"),
        lambda question: {"answer": Sorted("bug"), "tool_calls": []},
        in_pieces,
    ],
)
def test_a_record_is_an_answer_as_json(project, returned):
    assert outcomes_of(returned, check={"path": "category", "equals": "bug"}) == ["good"]


def test_a_part_that_is_not_known_may_hide_a_call(project):
    parts = [{"type": "teleport", "to": "A1"}, {"type": "text", "text": "ok"}]
    returned = {"messages": [{"role": "assistant", "content": parts}]}
    [result] = results_of(lambda question: returned, check={"not_tools": ["delete"]})
    assert "a part of the type teleport" in result["reason"]
    assert outcomes_of(lambda question: returned) == ["good"]


def test_further_keys_do_not_hide_a_forbidden_call(project):
    call = {"name": "delete", "inputParameters": {"options": {"force": True, "quiet": True}}}
    check = {"not_tools": [{"name": "delete", "args": {"options": {"force": True}}}]}
    assert outcomes_of(lambda question: {"answer": "ok", "tool_calls": [call]}, check=check) == ["bad"]


def test_placeholders_are_filled_checked_and_escaped_everywhere(project, server):
    server.script = lambda call: Response({"answer": "ok"})
    suite = {"kind": "checks", "cases": [{"question": "..", "tenant": "ก\nX: 1"}], "checks": [{"contains": "ok"}]}
    spec = {"provider": "http", "url": server.url + "/ask/{{question}}/now", "headers": {"Who": "{{case.tenant}}"}}
    evaluate(suite, models={"app": spec})
    assert server.calls[0].path == "/ask/%2E%2E/now"
    assert server.calls[0].headers["who"] == "%E0%B8%81%0AX: 1"
    with pytest.raises(ConfigError, match="no case has 'tenat'"):
        evaluate(suite, models={"app": spec | {"body": {"who": "{{case.tenat}}"}}})


def test_a_check_of_one_suite_calls_no_other_application(project):
    project.settings(other="python:absent:answer")
    project.trag(1)
    assert project.cli("check", "support.llmeval.yaml").code == 0
    assert project.cli("check").code != 0


def test_an_earlier_turn_is_not_this_one_though_the_question_is_reworded():
    given = [{"role": role, "content": "Mail a@example.com"} for role in ("user", "assistant", "user")]
    asked = {"role": "user", "content": "Mail [address]"}
    first = [{"role": "assistant", "tool_calls": [{"id": "1", "name": "Status", "args": {"sent": True}}]}]
    first += [{"role": "tool", "tool_call_id": "1", "content": "Final result processed."}]
    second = {"role": "assistant", "content": "Sent again."}
    steps = steps_of_messages([asked, *first, asked, second])
    assert after_question(steps, "Mail a@example.com", given) == [second]


@pytest.mark.parametrize(("reason", "outcome"), [("stop", "good"), ("length", "bad"), ("content_filter", "unscored")])
def test_how_its_model_ended_counts(project, reason, outcome):
    message = {"role": "assistant", "content": "It has", "response_metadata": {"finish_reason": reason}}
    assert outcomes_of(lambda question: {"messages": [message]}, check={"not_contains": "sorry"}) == [outcome]


def test_pieces_that_grow_are_not_added_up(project):
    [result] = results_of(lambda question: iter(["It is", "It is ok", "It is ok now."]))
    assert "Yield only what is new" in result["reason"]


@pytest.mark.parametrize(("check", "outcome"), [({"not_tools": ["delete"]}, "bad"), ({"tools": ["find"]}, "good")])
def test_silence_after_a_result_takes_a_check_that_asks_for_the_call(project, check, outcome):
    returned = {"answer": "", "tool_calls": [{"name": "find", "result": "found"}]}
    assert outcomes_of(lambda question: returned, check=check) == [outcome]


def test_what_a_failed_call_spent_is_unknown(project):
    project.write("app.py", "def answer(question):\n    raise RecursionError\n")
    project.settings(prod={"provider": "python", "function": "app:answer", "price": {"input": 1, "output": 1}})
    project.suite(kind="checks", cases=[{"question": "Where?"}], checks=[{"contains": "ok"}])
    assert "Spent: unknown" in project.evaluate().flat


class Said(BaseModel):
    role: str
    content: str


@pytest.mark.parametrize(
    ("returned", "outcome"),
    [
        ([{"role": "human", "content": "Say"}, {"role": "ai", "content": "ok"}], "good"),
        ([{"type": "human", "content": "Say"}, {"type": "ai", "data": {"content": "ok"}}], "good"),
        ([{"type": "web_search_call", "id": "1"}, {"role": "model", "parts": [{"text": "ok"}]}], "good"),
        ([Said(role="user", content="Say"), Said(role="assistant", content="ok")], "good"),
        ({"answer": "ok", "messages": [{"role": "ai", "content": "It", "finish_reason": "content_filter"}]}, "good"),
        ({"error": "rate limited"}, "unscored"),
        ({"answer": "Sorry, try later.", "error": "rate limited"}, "unscored"),
        ({"input": "Say", "output": "ok"}, "unscored"),
    ],
)
def test_what_is_no_record_is_not_scored_as_one(project, returned, outcome):
    assert outcomes_of(lambda question: returned, check={"equals": "ok"}) == [outcome]


@pytest.mark.parametrize(
    ("last", "text", "finish"),
    [
        ({"content": [{"type": "thinking", "thinking": "Hm."}], "stop_reason": "max_tokens"}, "", "length"),
        ({"content": "Five", "finish_reason": "lengthlength"}, "Five", "length"),
        ({"content": [{"type": "text", "text": "Wait.", "phase": "commentary"}, "Five."]}, "Five.", "stop"),
    ],
)
def test_the_last_message_is_the_answer_whatever_it_holds(last, text, finish):
    messages = [{"role": "assistant", "content": "Earlier."}, {"role": "user", "content": "And?"}]
    reply = read_returned({"messages": [*messages, {"role": "assistant", **last}]}, is_agent=True)
    assert (reply.text, reply.finish) == (text, finish)


@pytest.mark.parametrize(
    ("saved", "text"),
    [
        (["billing", "fraud"], '["billing", "fraud"]'),
        ([], "[]"),
        ({"text": "Call me", "phone": "1"}, '{"text": "Call me", "phone": "1"}'),
        ({"text": "Call me"}, "Call me"),
        ({"role": "assistant", "content": "Call me"}, "Call me"),
        ([{"index": 0, "turns": ["Call me", "Later"]}], "Call me"),
    ],
)
def test_a_saved_list_or_record_is_the_answer_as_json_unless_it_only_wraps_one(saved, text):
    assert read_saved_answer("saved.jsonl:1", {"id": "a", "answer": saved}).whole.text == text


def test_a_spreadsheets_error_is_no_saved_answer():
    assert read_saved_answer("saved.csv:2", {"id": "a", "answer": "#NAME?"}) is None
