"""Less evidence never earns a pass, and a verdict says what it left out."""

import csv
import io
import re
import time

import pytest
from project import REGRESSION, UPDATE, cases, reason
from server import error


def test_crashes_on_cases_that_were_wrong_are_no_gain(project, release):
    project.trag(100, top_up=1, gate=REGRESSION)
    release(UPDATE, wrong=range(96, 100))
    run = release(wrong=range(7), broken=range(96, 100))
    assert run.code == 10
    assert "missing cases at their worst" in reason(run)


def test_crashes_on_cases_that_were_right_count_as_losses(project, release):
    project.trag(40, top_up=1, gate={"answerable_accuracy": {"regression": True, "tolerance": 0.5}}, max_unscored=1)
    release(UPDATE)
    assert release(broken=range(7)).code == 10
    assert release(broken=range(2)).code == 0


def test_another_rule_never_helps(project, release):
    rule = {"regression": True, "tolerance": 0.5}
    project.trag(40, top_up=1, gate={"answerable_accuracy": rule})
    release(UPDATE)
    assert release(wrong=range(7)).code == 1
    project.trag(40, top_up=1, gate={"answerable_accuracy": rule, "over_refusal": rule})
    assert project.evaluate().code == 10
    assert project.evaluate("--llmeval-early-stop").code == 10


def test_a_timeout_took_its_limit_and_the_cap_is_for_each_model(project, server):
    project.settings(slow=project.model("good", timeout=0.6, max_retries=0, seed=1))
    server.script = lambda call: time.sleep(1) if "seed" in call.body and "item 0" in call.text else None
    project.trag(10, models=["prod", "slow"], gate={"latency_p95": {"max": 0.3, "model": "slow"}})
    run = project.evaluate()
    assert run.gates == ["failed"]
    assert [problem["model"] for problem in run.suite["problems"]] == ["slow"]


@pytest.mark.parametrize(
    ("rule", "kept", "flags"), [({"tag": "a"}, 20, ("-k", "c1")), ({}, 3, ("-k", "c1")), ({}, 20, ("-k", "c0"))]
)
def test_too_few_paired_is_inconclusive_on_every_path(project, rule, kept, flags):
    gate = {"answerable_accuracy": {"regression": True, **rule}}
    project.trag(cases=cases(20, tags="a"), gate=gate)
    project.evaluate(UPDATE)
    project.trag(cases=cases(kept, tags="a"), gate=gate)
    run = project.run(*flags)
    assert run.code == 10
    assert "could be paired" in reason(run)


def test_taking_a_tag_off_keeps_the_case_in_its_comparison(project):
    gate = {"answerable_accuracy": {"regression": True, "tag": "a"}}
    project.trag(cases=cases(10, tags="a"), gate=gate)
    project.evaluate(UPDATE)
    project.trag(cases=cases(2, tags="a") + cases(10)[2:], gate=gate)
    assert "n=10 " in reason(project.evaluate())


def test_an_edited_case_that_broke_cannot_help(project):
    project.trag(30, gate=REGRESSION)
    project.evaluate(UPDATE)
    project.trag(cases=cases(6, context="Gone.") + cases(30)[6:], gate=REGRESSION)
    assert project.evaluate().code == 1


def test_refusing_everything_passes_no_count(project):
    project.safe("I do not know.", gate={"not_supported": {"max": 1}, "contradicted": {"max": 0}})
    assert project.evaluate().gates == ["inconclusive"] * 2


def test_a_skip_earns_no_pass(project):
    test = "import pytest\n@pytest.mark.llmeval(cases={}, gate=dict(min=0.9))\ndef test_a(case):\n"
    project.write("test_a.py", test.format(cases(4)) + "    if case.id == 'c0': pytest.skip()\n")
    run = project.run()
    assert run.code == 10
    assert "1 skipped" in reason(run)


@pytest.mark.parametrize("seats", ["both", "one"])
def test_a_judge_that_goes_by_the_seat_told_us_nothing(project, server, seats):
    server.script = lambda call: {"verdict": "A"} if call.judged else None
    rules = [{"min": 0.1}, {"regression": True}, {"against": "m0", "tolerance": 1}]
    project.arena((1, 2), 12, matchmaking="all_questions", seats=seats, gate={"win_rate": rules})
    project.evaluate(UPDATE)
    run = project.evaluate()
    assert set(run.gates) == {"inconclusive"}
    assert "told us nothing" in run.flat


def test_answers_that_changed_since_they_were_labelled_are_unknown(project, server, release):
    project.trag(20, gate="report")
    release()
    project.cli("label")
    rows = csv.DictReader(io.StringIO(project.read("labels.csv")))
    project.write("labels.csv", "key,label\n" + "".join(f"{row['key']},correct\n" for row in rows))
    project.trag(20, labels="labels.csv", gate={"corrected_accuracy": {"min": 0.8}})
    project.settings(prod=project.model("good", version="new"))

    def script(call):
        if call.judged:
            return {"verdict": "correct"}
        return "Junk." if call.item < 10 else None

    server.script = script
    run = project.evaluate()
    found = run.metric("corrected_accuracy")
    assert run.code == 10
    assert found["n"] == 10
    assert found["low"] < 0.5


def test_a_rule_that_a_selection_leaves_out_is_listed(project):
    project.trag(cases=cases(1, 1), gate={"answerable_accuracy": {"min": 0.9}, "unanswerable_accuracy": {"min": 0.8}})
    run = project.run("-k", "c0")
    assert run.code == 0
    assert run.suite["not_checked"] == ["prod-strict-unanswerable_accuracy>=0.8"]
    assert "not checked on this selection" in run.flat


def test_every_view_says_how_far_a_pass_reaches(project):
    project.trag(20, top_up=1, gate=REGRESSION)
    project.evaluate(UPDATE)
    project.trag(cases=cases(21)[2:], top_up=1, gate=REGRESSION)
    run = project.run("--junitxml=junit.xml")
    assert run.code == 0
    page = project.read("llmeval-report/report.html").partition('<section id="suites">')[0]
    for view in (
        run.flat.rpartition("llmeval passed")[2],
        project.read("llmeval-report/report.md").partition("###")[0],
        page,
    ):
        assert "2 removed, 1 added" in view
        assert "a drop of 0.14 is ruled out, as the judge sees it (n=18)" in view
    assert "a drop of 0.14 is ruled out" in project.read("junit.xml")
    assert re.search(r"No answer was made in this run. The oldest is \d+ seconds? old", project.evaluate().flat)
    project.trag(18, top_up=1, gate={"answerable_accuracy": {"regression": True, "confident": True}})
    assert project.evaluate().code == 10


def test_a_crash_leaves_a_cost_rule_open(project, server):
    project.settings(prod=project.model("good", price={"call": 0.01}))
    server.script = lambda call: error(400, "no") if "item 0?" in call.text else None
    project.trag(25, gate={"cost": {"max": 0.02}})
    assert project.evaluate().gates == ["inconclusive"]


@pytest.mark.parametrize("judge", ["judge", "another judge"])
def test_taking_the_tag_off_cases_that_broke_hides_nothing(project, release, judge):
    gate = {"answerable_accuracy": {"regression": True, "tag": "fees"}}
    project.trag(cases=cases(20, tags="fees"), gate=gate)
    release(UPDATE)
    project.trag(cases=cases(10, tags="fee") + cases(20, tags="fees")[10:], gate=gate, judge=project.model(judge))
    assert release(wrong=range(10)).code == 1


def test_blanking_the_references_of_cases_that_broke_earns_no_pass(project, release):
    project.trag(40, gate=REGRESSION)
    release(UPDATE)
    project.trag(cases=cases(7, reference="") + cases(40)[7:], gate=REGRESSION)
    assert release(wrong=range(7)).code == 10


def test_a_rival_that_changed_too_hides_no_fall(project):
    keys = {"matchmaking": "all_questions", "gate": {"win_rate": {"regression": True, "model": "m0"}}}
    project.arena((9, 5, 1), **keys)
    project.evaluate(UPDATE)
    project.arena((3, 6, 1), **keys)
    run = project.evaluate()
    assert run.code == 10
    assert "8 edited" in reason(run)


OWN = """
import pytest
from pytest_llmeval import JudgeError
@pytest.mark.llmeval(cases=[{"question": "a?", "critical": CRITICAL}, {"question": "b?"}], gate={"min": 0.5})
def test_it(llmeval, case, subtests):
"""
SUBTEST = "    with subtests.test(): llmeval.assert_correct('purple', reference='five')\n"
CAUGHT = "    try: llmeval.assert_correct('unreadable', reference='five')\n    except JudgeError: "


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (OWN + SUBTEST + "    with subtests.test(): pass", 1),
        (OWN + CAUGHT + "pass", 10),
        (OWN + CAUGHT + "pytest.fail('no')", 10),
        ("CRITICAL = True" + OWN + "    case.critical and pytest.skip()", 10),
        ("import pytest; pytest.importorskip('absent')" + OWN + "    pass", 10),
    ],
)
def test_own_tests_that_were_not_really_checked(project, server, source, code):
    server.script = lambda call: "hmm" if "unreadable" in call.text else None
    project.write("test_own.py", f"CRITICAL = False\n{source}")
    project.trag(1)
    run = project.run()
    assert run.code == code
    assert run.report["status"] == ("failed" if code == 1 else "inconclusive")


def test_a_failed_run_is_not_its_own_baseline_and_compare_sees_a_critical_case(project, release):
    project.trag(cases=cases(1, critical=True) + cases(9)[1:], gate={"answerable_accuracy": {"max_drop": 0.5}})
    release(UPDATE, out="before")
    assert release(wrong=[0]).code == 1
    assert project.cli("compare", "before", "llmeval-report").code == 1
    assert project.run("--llmeval-baseline=llmeval-report").code == 4
