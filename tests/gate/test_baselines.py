"""Baselines, and telling a regression from noise."""

import json
import re
import time

import pytest
from project import BASELINE, REGRESSION, UPDATE, cases, reason
from server import error

from pytest_llmeval.formats.baseline import read_baseline


def test_a_baseline_keeps_its_answers_and_is_stable(project):
    project.trag(cases=cases(3)[::-1], gate=REGRESSION)
    missing = project.run()
    assert missing.code == 10
    assert UPDATE in reason(missing)
    assert project.run(UPDATE).code == 0
    text = project.read(BASELINE)
    results = read_baseline(project.path / BASELINE).results.values()
    assert [result.outcome for result in results] == ["good"] * 9
    assert [result.answer for result in results if not result.repeat] == ["It is v0x.", "It is v1x.", "It is v2x."]
    assert project.run(UPDATE).code == 0
    assert project.read(BASELINE) == text
    assert project.run().code == 0


@pytest.mark.parametrize(
    ("count", "wrong", "rule", "status", "said"),
    [
        (20, 7, {}, "failed", "significant regression"),
        (20, 1, {}, "inconclusive", "tolerance: "),
        (20, 1, {"tolerance": 0.3}, "passed", "ruled out"),
        (60, 1, {}, "passed", "ruled out"),
        (20, 7, {"margin": 0.3}, "inconclusive", "too close"),
        (20, 2, {"regression": False, "max_drop": 0.1}, "passed", "-0.10"),
        (20, 3, {"regression": False, "max_drop": 0.1}, "failed", "more than 0.1"),
    ],
)
def test_a_drop(project, release, count, wrong, rule, status, said):
    project.trag(count, top_up=1, gate={"answerable_accuracy": {"regression": True, **rule}})
    release(UPDATE)
    run = release(wrong=range(wrong))
    assert run.gates == [status]
    assert said in reason(run)
    flipped = run.suite["gates"][0]["comparison"]["worse"]
    assert [flip["earlier_answer"] for flip in flipped] == [f"It is v{n}x." for n in range(wrong)]
    assert [flip["answer"] for flip in flipped] == ["It is purple."] * wrong
    assert "What is item 0?" in run.out


def test_the_suggested_tolerance_settles_it(project, release):
    project.trag(20, top_up=1, gate=REGRESSION)
    release(UPDATE)
    suggested = float(re.search(r"tolerance: ([\d.]+)", reason(release(wrong=[0])))[1])
    project.trag(20, top_up=1, gate={"answerable_accuracy": {"regression": True, "tolerance": suggested}})
    assert project.evaluate().gates == ["passed"]


def test_rules_are_corrected_together(project, release):
    project.trag(
        20, top_up=1, gate={"answerable_accuracy": [{"regression": True}], "over_refusal": {"regression": True}}
    )
    release(UPDATE)
    assert release(wrong=range(7)).gates == ["inconclusive", "passed"]


def test_unscored_cases_neither_fail_nor_pass_a_rule(project, release):
    project.trag(20, gate=REGRESSION, max_unscored=1)
    release(UPDATE)
    assert release(broken=range(10)).gates == ["inconclusive"]


def test_an_update_never_erases_what_it_did_not_measure(project, release):
    project.trag(4, gate=REGRESSION)
    release(UPDATE)
    before = project.read(BASELINE)
    assert release(UPDATE, broken=range(4)).code == 10
    assert project.read(BASELINE) == before
    release(UPDATE, "-k", "c0 or c1", wrong=[0], broken=[1], in_pytest=True)
    results = read_baseline(project.path / BASELINE).results.values()
    assert [result.outcome for result in results] == ["bad"] * 3 + ["good"] * 9
    project.trag(2, gate=REGRESSION)
    release(UPDATE)
    assert len(json.loads(project.read(BASELINE))["cases"]) == 2


def test_changed_cases_are_listed_and_left_out(project, release):
    project.trag(20, gate=REGRESSION)
    release(UPDATE)
    listed = cases(21)[1:]
    listed[0]["context"] += " Edited."
    project.trag(cases=listed, gate=REGRESSION)
    run = release()
    comparison = run.suite["gates"][0]["comparison"]
    assert run.gates == ["passed"]
    assert comparison["added"] == ["c20"]
    assert comparison["edited"] == ["c1"]
    assert comparison["removed"] == ["c0"]
    project.trag(40, gate=REGRESSION)
    assert release().code == 0


def test_a_new_judge_judges_the_baseline_again(project, server):
    project.trag(10, gate=REGRESSION)
    project.evaluate(UPDATE)
    project.settings(grader=project.model("harsh"))
    server.script = lambda call: {"verdict": "incorrect"} if call.judged and call.item else None
    run = project.evaluate()
    assert run.gates == ["passed"]
    assert run.value("answerable_accuracy") == 0.1
    assert "10 baseline answers were judged again" in run.flat


def test_an_outage_while_judging_again_hides_no_regression(project, server):
    project.trag(60, gate=REGRESSION)
    project.evaluate(UPDATE)
    project.settings(prod=project.model("good", version="new"), grader=project.model("another"))

    def script(call):
        if call.item >= 11:
            return None
        if not call.judged:
            return "It is purple."
        return None if "purple" in call.text else error(400, "no")

    server.script = script
    assert project.evaluate().code == 10


def test_scores_regress_too_and_repeats_are_one_case(project, release):
    project.trag(12, rating=True, gate={"judge_rating": {"regression": True}})
    release(UPDATE)
    assert release(wrong=range(8)).gates == ["failed"]
    project.trag(4, repeats=5, gate=REGRESSION)
    release(UPDATE)
    assert "n=4 (4 worse, 0 better): 4 cases broke" in reason(release(wrong=range(4)))


def test_against_compares_two_models_of_one_run(project):
    project.settings(new=project.model("wrong"))
    project.trag(10, models=["prod", "new"], gate={"answerable_accuracy": {"against": "prod"}})
    [gate] = project.evaluate().suite["gates"]
    assert gate["model"] == "new"
    assert gate["status"] == "failed"


def test_latency_rules_need_fresh_times(project, server):
    project.trag(10, top_up=1, gate={"latency_p50": {"regression": True}})
    project.evaluate(UPDATE)
    assert "stored replies" in reason(project.evaluate())
    baseline = json.loads(project.read(BASELINE))
    server.script = lambda call: None if call.judged else time.sleep(0.6)  # well past any delay of our own
    for seconds, status in ((0.0001, "failed"), (100, "passed")):
        for case in baseline["cases"]:
            case["tries"][0]["answers"] = [{"seconds": seconds}]
        project.write(BASELINE, json.dumps(baseline))
        assert project.evaluate("--llmeval-refresh=answers").gates == [status]


def test_an_arena_rule_looks_past_a_rival_that_changed(project):
    keys = {
        "questions": 10,
        "matchmaking": "all_questions",
        "gate": {"bradley_terry": {"regression": True, "model": "m1"}},
    }
    project.arena((1, 5, 3), **keys)
    project.evaluate(UPDATE)
    project.arena((1, 5, 9), **keys)
    assert project.evaluate().gates == ["passed"]
    assert "Most answers of m2 have changed" in project.evaluate().flat
    project.arena((1, 0, 3), **keys)
    project.server.script = lambda call: (
        "One new answer of quality 1." if call.model == "q1" and "n 0" in call.text else None
    )
    run = project.evaluate("--llmeval-refresh=answers")
    assert run.gates == ["failed"]
    assert len(run.suite["gates"][0]["comparison"]["edited"]) == 1


@pytest.mark.parametrize("source", ["earlier", "checkout", f"checkout/{BASELINE}"])
def test_the_baseline_can_come_from_elsewhere(project, release, source):
    project.trag(10, gate=REGRESSION)
    release(UPDATE, out="earlier")
    project.write(f"checkout/{BASELINE}", project.read(BASELINE))
    release(UPDATE, wrong=range(10))
    assert release(f"--llmeval-baseline={source}", wrong=range(10)).gates == ["failed"]


@pytest.mark.parametrize("flags", [[], ["-n2"]])
@pytest.mark.parametrize("gate", [REGRESSION, {"answerable_accuracy": {"min": 0.95}}])
@pytest.mark.slow
def test_early_stopping_ends_a_lost_run(project, server, release, gate, flags):
    project.trag(200, gate=gate)
    if gate is REGRESSION:
        release(UPDATE)
    server.calls.clear()
    server.delay = 0.01
    run = release("--llmeval-early-stop", "--llmeval-concurrency=2", *flags, wrong=range(200), in_pytest=True)
    assert run.code == 1
    assert "stopped early" in reason(run)
    assert len(server.answers) < 150


def test_early_stopping_reads_cases_in_seeded_order_not_by_speed(project, server, release):
    project.trag(60, gate=REGRESSION)
    release(UPDATE, wrong=range(20, 40))
    project.settings(prod=project.model("good", version="new"))

    def quick_only_when_worse(call):
        if not call.judged and call.item < 20:
            return "It is purple."
        return time.sleep(0.02)

    server.script = quick_only_when_worse
    assert project.run("--llmeval-early-stop", "--llmeval-concurrency=60").suite["unscored"] == 0


def test_compare_gates_stored_runs_and_tabulates_several(project, server, release):
    project.trag(12, gate="report")
    for name, wrong in (("v1", 0), ("v2", 0), ("v3", 9)):
        release(wrong=range(wrong), out=name)
    server.calls.clear()
    assert project.cli("compare", "v1", "v2").code == 0
    run = project.cli("compare", "v1", "v2", "v3")
    assert run.code == 1
    assert server.calls == []
    assert "1.00 to 0.25" in run.flat
    assert "██▁" in run.out
    assert "<polyline" in project.read("llmeval-report/compare.html")
    project.settings(grader=project.model("another"))
    project.evaluate(out="v4")
    assert project.cli("compare", "v1", "v4").code == 10
