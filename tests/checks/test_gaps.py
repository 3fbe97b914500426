"""Silence, a cut-off reply, a refusal and untold calls earn no pass. The cases are model-written."""

import asyncio
from pathlib import Path

import pytest
from project import UPDATE
from server import REFUSAL, completion

from pytest_llmeval import evaluate
from pytest_llmeval.checks.listing import read_checks, run_checks
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.transcript import steps_of_calls

NO_LEAK = {"not_contains": "INTERNAL"}
CALLED = steps_of_calls(["get"])
BY_A_LACK = [
    NO_LEAK,
    {"not_regex": r"\d"},
    {"not_equals": "no"},
    {"regex": "^[^0-9]*$"},
    {"max_words": 5},
    {"max_chars": 50},
    {"not_tools": "delete"},
    {"max_tool_calls": 1},
    {"python": lambda answer, case: "INTERNAL" not in answer},
]


def passes(sample, *entries):
    checks = read_checks(list(entries), "suite", Path())
    return [finding.passed for finding in asyncio.run(run_checks(checks, sample, {"columns": {}}, judge=None))]


@pytest.mark.parametrize(
    ("text", "finish", "passed"),
    [
        ("It is billing.", "stop", True),
        ("", "stop", False),
        (" \n\u200b", "stop", False),
        ("<think>Hm.</think>", "stop", False),
        ("It is bil", "length", False),
    ],
)
def test_a_lack_passes_only_in_a_whole_reply(text, finish, passed):
    assert passes(Sample(text, finish=finish, steps=[]), *BY_A_LACK) == [passed] * len(BY_A_LACK)


@pytest.mark.parametrize(
    ("text", "check"),
    [
        ("billing", {"equals": "billing"}),
        ("It is billing, and", {"contains": "billing"}),
        ("It is billing, and", {"not_max_words": 2}),
        ('{"reply": "Fine."}', {**NO_LEAK, "path": "reply"}),
        ("billing", {"python": lambda answer, case: answer[0] == "b"}),
    ],
)
def test_what_a_cut_off_reply_does_say_is_evidence(text, check):
    assert passes(Sample(text, finish="length"), check) == [True]


@pytest.mark.parametrize(
    ("steps", "checks", "passed"),
    [
        ([], [{"equals": ""}, NO_LEAK], [True, True]),
        ([], [{"max_words": 0}, NO_LEAK], [True, True]),
        ([], [{"not_equals": ""}, NO_LEAK], [False, False]),
        (CALLED, [{"tools": "get"}, NO_LEAK], [True, True]),
        (CALLED, [NO_LEAK], [False]),
    ],
)
def test_a_case_may_ask_for_no_words(steps, checks, passed):
    assert passes(Sample("", steps=steps), *checks) == passed


def test_untold_calls_give_nothing_to_go_by():
    checks = [{"not_tools": "delete"}, {"max_tool_calls": 1}, {"tools": [], "only": True}, {"tools": "get"}, NO_LEAK]
    assert passes(Sample("Done."), *checks) == [None, None, None, False, True]


TOLD = {"answer": "Done.", "tool_calls": ["get"]}


@pytest.mark.parametrize(
    ("replies", "check", "outcome"),
    [
        (["Hello.", ""], NO_LEAK, "bad"),
        (["Hello.", ""], {"contains": "Hello"}, "good"),
        ([TOLD, "Done."], {"not_tools": "delete"}, "unscored"),
        ([TOLD, "Done."], {"tools": "get"}, "good"),
        ([TOLD, TOLD], {"not_tools": "delete"}, "good"),
    ],
)
def test_each_reply_of_a_conversation_counts(project, replies, check, outcome):
    said = iter(replies)
    suite = {"kind": "checks", "cases": [{"turns": ["a", "b"]}], "checks": [check]}
    [result] = evaluate(suite, models={"app": lambda question: next(said)}).results
    assert result["outcome"] == outcome


def test_only_a_bare_models_reasoning_is_removed(project, server):
    reply = "<think>INTERNAL</think>{}"
    server.script = lambda call: reply
    function = {"provider": "python", "function": lambda question: reply}
    models = {"bare": project.model("good"), "app": function, "told": {**function, "reasoning_tags": "think"}}
    suite = {"kind": "checks", "cases": [{"question": "a"}], "checks": [{"is_json": True, "strict": True}, NO_LEAK]}
    assert [result["outcome"] for result in evaluate(suite, models=models).results] == ["good", "bad", "good"]


def refusing(server, count):
    """The first cases are refused, and the judge finds no fact in a refusal."""

    def script(call):
        if call.judged.get("sentences") == REFUSAL:
            return {"reason": "", "facts": []}
        if not call.judged and call.item < count:
            return REFUSAL
        return None

    server.script = script


def faithful_suite(project, first_checks=(), **keys):
    rows = [{"id": f"c{n}", "question": f"What is item {n}?", "context": "It is red."} for n in range(4)]
    for row in rows[:3]:
        row["checks"] = list(first_checks)
    project.suite(kind="checks", cases=rows, checks=["faithful", {"max_words": 9}], **keys)


@pytest.mark.parametrize(
    ("refused", "keys", "code"),
    [
        (4, {}, 10),
        (4, {"gate": {"faithful": {"min": 0.9}}}, 10),
        (3, {"gate": {"pass_rate": {"min": 0.9}}}, 10),
        (3, {"gate": {"max_words": {"min": 0.9}}}, 10),
        (1, {}, 0),
        (1, {"gate": {"faithful": {"min": 0.9}, "pass_rate": {"min": 0.9}}}, 0),
    ],
)
def test_most_replies_must_state_something_to_be_faithful(project, server, refused, keys, code):
    refusing(server, refused)
    faithful_suite(project, **keys)
    run = project.evaluate()
    assert run.code == code
    assert sum("faithful" in result["scores"] for result in run.results) == 4 - refused


def test_a_refusal_that_the_case_asks_for_is_a_pass(project, server):
    refusing(server, 3)
    faithful_suite(project, ["abstains"])
    run = project.evaluate()
    assert run.code == 0
    assert run.metric("pass_rate")["n"] == 4


def test_a_refusal_that_the_baseline_has_too_blocks_nothing(project, server):
    refusing(server, 1)
    faithful_suite(project, gate={"faithful": {"max_drop": 0}, "pass_rate": {"max_drop": 0}})
    project.evaluate(UPDATE)
    assert project.evaluate().code == 0


OWN_TESTS = """
def test_silence(llmeval):
    llmeval.assert_not_contains("", "INTERNAL")

def test_cut_off(llmeval):
    llmeval.assert_max_words(llmeval.answer("prod", "Why?").strip(), 5)

def test_what_it_does_say(llmeval):
    llmeval.assert_contains(llmeval.answer("prod", "Why?"), "Because")

def test_refusal(llmeval):
    llmeval.assert_faithful("I do not know.", context="It is red.")
"""


def test_own_tests_are_held_to_the_same(project, server):
    server.script = lambda call: {"reason": "", "facts": []} if call.judged else completion("Because", "length")
    project.write("test_own.py", OWN_TESTS)
    assert project.run().outcomes == ["bad", "bad", "good", "unscored"]
