"""Each rule tests the statistic that it names, on the right unit."""

import json

import pytest
from project import BASELINE, REGRESSION, UPDATE, cases, reason, register
from server import completion

TIMED = """
from pytest_llmeval import Provider, Reply

class Timed(Provider):
    async def call(self, request):
        number = int(request.inputs["question"].split()[-1][:-1])
        return Reply("", seconds=(0.1 + number % 17 / 1000) * (10 if number < int(self.options.version) else 1))
"""
GATED = "import json, os, pytest\n@pytest.mark.llmeval(cases={cases}, gate={gate}{more})\n"
PARAMETRIZED = """\
@pytest.mark.parametrize("model", ["a", "b"])
def test_a(case, model):
    assert model == os.environ["GOOD"]
"""


@pytest.mark.slow
def test_a_slow_tail_fails_p95_and_not_p50(project):
    project.write("timed.py", TIMED)
    register(project.path, "timed", '[project.entry-points."llmeval.providers"]\ntimed = "timed:Timed"')
    project.trag(250, gate={"latency_p95": {"regression": True}, "latency_p50": {"regression": True}})
    project.settings(prod={"provider": "timed", "version": "0"})
    project.spawn(UPDATE)
    project.settings(prod={"provider": "timed", "version": "15"})
    assert project.spawn().gates == ["failed", "passed"]


def test_a_low_score_has_a_tolerance_in_proportion(project, server):
    facts = ["The Moon orbits the Earth.", "The Moon has craters."]
    asked = [{"id": n, "question": f"Describe the Moon {n}."} for n in range(6)]
    project.safe(" ".join(facts), cases=asked, gate={"f1_at_178": {"regression": True}})
    project.evaluate(UPDATE)
    server.script = lambda call: None if call.judged else facts[0]
    assert project.evaluate("--llmeval-refresh=answers").code == 1


def test_each_parameter_set_has_its_own_verdict(project, monkeypatch):
    marker = GATED.format(cases=cases(10), gate={"regression": True}, more="")
    project.write("test_a.py", marker + PARAMETRIZED)
    monkeypatch.setenv("GOOD", "a")
    project.run(UPDATE)
    monkeypatch.setenv("GOOD", "b")
    run = project.run()
    assert [gate["model"] for gate in run.suite["gates"]] == ["a", "b"]
    assert run.gates == ["failed", "passed"]


def test_a_group_that_collapses_is_named(project, release):
    project.trag(cases=cases(10, tags="fees") + cases(60, tags="rest")[10:], gate=REGRESSION)
    release(UPDATE, wrong=range(50, 60))
    run = release(wrong=range(10))
    assert run.code == 1
    assert "in the tag 'fees', 1.00 to 0.00" in reason(run)


def test_elos_interval_reflects_the_battles(project):
    project.arena((1, 2), 20, matchmaking="all_questions", gate={"elo": {"min": 950, "confident": True, "model": "m0"}})
    run = project.evaluate()
    assert run.code == 10
    assert run.metric("elo", "m0")["low"] < 800


def test_more_repeats_than_the_baseline_had_are_no_regression(project, server):
    project.trag(12, top_up=1, gate=REGRESSION)
    project.evaluate(UPDATE)
    project.settings(prod=project.model("good", seed=0))
    server.script = lambda call: "It is purple." if call.body.get("seed") == 2 else None
    project.trag(12, repeats=3, top_up=1, gate=REGRESSION)
    assert project.evaluate().code == 10


@pytest.mark.parametrize(("top_up", "two_contexts"), [(None, 1), (1, 10)])
def test_a_few_contexts_may_be_accidents_until_they_are_asked_again(project, release, top_up, two_contexts):
    shared = [{**case, "context": f"It is g{n // 5}x.", "reference": f"g{n // 5}x"} for n, case in enumerate(cases(60))]
    project.trag(cases=shared, top_up=top_up, gate=REGRESSION)
    release(UPDATE, wrong=range(57, 60))
    assert release(wrong=[*range(10), *range(57, 60)]).code == two_contexts
    assert release(wrong=range(40)).code == 1
    assert release(wrong=[0]).code == 0


def test_one_context_for_all_can_still_fail(project, release):
    project.trag(cases=cases(10, context="It is v.", reference="It is v."), gate=REGRESSION)
    release(UPDATE)
    assert release(wrong=range(10)).code == 1


@pytest.mark.parametrize(("flags", "wrong", "code"), [(["--llmeval-cache=cold"], None, 0), ([], "Well. ", 10)])
def test_a_judge_that_changes_behind_its_name_judges_the_baseline_again(project, server, flags, wrong, code):
    project.trag(12, gate=REGRESSION)
    project.evaluate(UPDATE)
    assert "served-1" in project.read(BASELINE)
    harsh = completion(json.dumps({"verdict": "incorrect"}), model="served-2")
    fair = completion(json.dumps({"verdict": "correct"}), model="served-2")
    server.script = lambda call: (harsh if call.item else fair) if call.judged else wrong
    run = project.evaluate("--llmeval-refresh=answers", *flags)
    assert run.code == code
    assert "12 baseline answers were judged again" in run.flat


@pytest.mark.parametrize(("more", "code"), [("", 10), (", on_error='miss'", 1)])
def test_an_exception_can_count_as_a_miss(project, more, code):
    project.write(
        "test_a.py", GATED.format(cases=cases(3), gate={"min": 0.5}, more=more) + "def test_a(case): json.loads('{')"
    )
    run = project.run()
    assert run.code == code
    assert ("on_error" in run.flat) == (code == 10)


def test_a_test_that_raises_was_not_judged_bad(project):
    tests = "def test_a(llmeval): len(1)\n"
    tests += "def test_b(llmeval): assert llmeval.same_meaning('5', earlier='5', question='How many?')"
    project.write("test_a.py", tests)
    run = project.run()
    assert run.code == 1
    assert run.outcomes == ["unscored", "good"]
