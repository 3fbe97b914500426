"""Labels and audits belong to the check that they judged."""

import csv
import json
from copy import deepcopy
from dataclasses import asdict

import pytest
from project import UPDATE
from pydantic import TypeAdapter

from pytest_llmeval.formats.audit import read_audit
from pytest_llmeval.kinds.checks.kind import Checks, ChecksConfig
from pytest_llmeval.kinds.corrections import apply_corrections
from pytest_llmeval.kinds.trag.config import TragConfig
from pytest_llmeval.kinds.trag.kind import Trag
from pytest_llmeval.metrics.labels import label_key
from pytest_llmeval.model.labels import Corrections, Label
from pytest_llmeval.model.own_tests import CheckOutcome, OwnTest, OwnTestOutcome
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.run.own_tests import item_of_test, result_of_test, suite_of_tests
from pytest_llmeval.suite.settings import Overrides

CHECKS = Checks(ChecksConfig(kind="checks"))
MARKS = {"tone": 1.0, "facts": 1.0, "mixed": 1.0, "exact": 1.0, "python": 0.5}
YES = Label(True, "tone")
NO = Label(False, "tone")


def scored(**scores):
    outcome = "good" if scores["pass_rate"] and scores.get("answerable_accuracy", 1) else "bad"
    return Result("s", "a", "a", "m", outcome=outcome, scores=scores, answers=[Sample("An answer.")])


def corrections_of(result, *labels):
    return Corrections({label_key(result): list(labels)}, 1, ["tone", "facts", "mixed"], ["mixed"], MARKS)


@pytest.mark.parametrize(
    ("scores", "label", "changed", "outcome"),
    [
        ({"pass_rate": 1, "tone": 1, "facts": 1, "exact": 1}, NO, {"pass_rate": 0, "tone": 0}, "bad"),
        ({"pass_rate": 0, "tone": 0, "exact": 1, "python": 0.6}, YES, {"pass_rate": 1, "tone": 1}, "good"),
        ({"pass_rate": 0, "tone": 0, "exact": 0}, YES, {"tone": 1}, "bad"),
        ({"pass_rate": 0, "tone": 0, "python": 0.4}, YES, {"tone": 1}, "bad"),
        ({"pass_rate": 0, "tone": 0, "facts": 0}, YES, {"tone": 1}, "bad"),
        ({"pass_rate": 0, "tone": 0, "facts": None}, YES, {"pass_rate": None, "tone": 1}, "unscored"),
        ({"pass_rate": 0, "mixed": 0}, Label(True, "mixed"), {}, "bad"),
        # A label that names no check.
        ({"pass_rate": 0, "tone": 1, "exact": 0}, Label(True), {}, "bad"),
        ({"pass_rate": 0, "tone": 1, "exact": 0}, Label(False), {}, "bad"),
        ({"pass_rate": 1, "exact": 1}, Label(False), {}, "good"),
        ({"pass_rate": 1, "tone": 1, "exact": 1}, Label(False), {"pass_rate": 0, "tone": 0}, "bad"),
        ({"pass_rate": 0, "tone": 0, "facts": 0}, Label(True), {"pass_rate": 1, "tone": 1, "facts": 1}, "good"),
    ],
)
def test_a_label_sets_its_check_and_through_it_the_pass_rate(scores, label, changed, outcome):
    result = scored(**scores)
    corrections = corrections_of(result, label)
    apply_corrections(result, corrections, CHECKS)
    assert result.scores == scores | changed
    assert result.outcome == outcome
    again = deepcopy(result)
    apply_corrections(again, TypeAdapter(Corrections).validate_json(json.dumps(asdict(corrections))), CHECKS)
    assert again == result


@pytest.mark.parametrize(
    ("labels", "changed", "outcome"),
    [
        ([YES], {"tone": 1, "pass_rate": 1}, "bad"),
        ([Label(True)], {"answerable_accuracy": 1}, "bad"),
        ([YES, Label(True)], {"answerable_accuracy": 1, "tone": 1, "pass_rate": 1}, "good"),
    ],
)
def test_trags_verdict_and_its_checks_are_labelled_apart(labels, changed, outcome):
    scores = {"answerable_accuracy": 0, "pass_rate": 0, "tone": 0}
    result = scored(**scores)
    apply_corrections(result, corrections_of(result, *labels), Trag(TragConfig(kind="trag")))
    assert result.scores == scores | changed
    assert result.outcome == outcome


def test_a_label_does_not_finish_a_conversation():
    result = scored(pass_rate=0, tone=0)
    result.is_unfinished = True
    apply_corrections(result, corrections_of(result, YES), CHECKS)
    assert result.scores == {"pass_rate": 0, "tone": 1}


def test_a_label_does_not_outlive_an_edit_of_its_check():
    result = scored(pass_rate=0, tone=0)
    result.provenance.each_check = {"tone": "new"}
    apply_corrections(result, corrections_of(result, Label(True, "tone", "old")), CHECKS)
    assert result.outcome == "bad"


def test_an_answer_that_was_withheld_has_no_label():
    result = scored(pass_rate=0, tone=0)
    result.answers[0].withheld = "a hash"
    apply_corrections(result, corrections_of(result, YES), CHECKS)
    assert result.outcome == "bad"


JUDGED = CheckOutcome("rubric", {"answer": "Hello."}, is_judged=True)


@pytest.mark.parametrize(
    ("check", "outcome"),
    [
        (JUDGED, "good"),
        (JUDGED._replace(passed=True), "bad"),
        (JUDGED._replace(check="checks"), "good"),
        (JUDGED._replace(check="checks", is_partly_exact=True), "bad"),
        (JUDGED._replace(check="checks", is_judged=False), "bad"),
    ],
)
def test_a_label_passes_an_own_test_only_if_the_judge_failed_it(tmp_path, check, outcome):
    suite = suite_of_tests(tmp_path / "test_it.py", "test_it", "", {"gate": {"min": 1}}, Overrides())
    item = item_of_test(suite, 0, OwnTest("test_it", None, 0, ""))
    result = result_of_test(suite, item, OwnTestOutcome("bad", "", [check]))
    apply_corrections(result, Corrections({label_key(result): [Label(True)]}), suite.kind)
    assert result.outcome == outcome


def two_rubrics(project, count=10, **keys):
    cases = [{"id": f"c{n}", "question": f"Say: It is v{n}x."} for n in range(count)]
    checks = [{"name": "tone", "rubric": "Is polite."}, {"name": "brief", "rubric": "Is brief."}, {"contains": "It is"}]
    project.suite(kind="checks", cases=cases, checks=checks, **keys)


def passing_all(call):
    return {"reason": "Fine.", "verdict": "pass"} if call.judged else None


def label_tone(project, prefix):
    """Of ten answers, five are found to miss it."""
    project.cli("label")
    rows = [row for row in csv.DictReader(project.read("labels.csv").splitlines(True)) if row["check"] == "tone"]
    lines = [f"{prefix}{row['key']},{position < 5}" for position, row in enumerate(rows)]
    project.write("labels.csv", "\n".join(["key,label", *lines]))


def test_a_rule_on_a_rubric_reads_what_a_reviewer_marked(project, server):
    server.script = passing_all
    two_rubrics(project)
    project.evaluate()
    label_tone(project, "by-hand-")
    two_rubrics(project, labels="labels.csv", gate={"tone": {"min": 0.9}})
    run = project.evaluate()
    assert run.code == 1
    assert {name: run.value(name) for name in ("tone", "brief", "contains", "pass_rate")} == {
        "tone": 0.5,
        "brief": 1,
        "contains": 1,
        "pass_rate": 0.5,
    }


def statuses(run):
    return {gate["metric"]: gate["status"] for gate in run.suite["gates"]}


EACH_GATED = {name: {"regression": True, "tolerance": 0.5} for name in ("tone", "brief", "contains", "pass_rate")}
BLIND_TO_TONE = {"tone": "inconclusive", "brief": "passed", "contains": "passed", "pass_rate": "inconclusive"}


def test_a_sample_measures_the_judge_on_its_own_check(project, server):
    server.script = passing_all
    two_rubrics(project, gate=EACH_GATED)
    project.evaluate(UPDATE)
    label_tone(project, "")
    two_rubrics(project, gate=EACH_GATED, labels="labels.csv")
    assert statuses(project.evaluate()) == BLIND_TO_TONE


def test_an_audit_tells_a_rubric_that_the_judge_is_blind_to_from_one_that_wrong_answers_meet(project, server):
    def script(call):
        if "fails to meet this rubric: Is brief." in call.text:
            return {"reason": "It is brief.", "verdict": "fail"}
        return passing_all(call)

    server.script = script
    two_rubrics(project, gate=EACH_GATED)
    project.evaluate(UPDATE)
    project.cli("audit")
    assert statuses(project.evaluate()) == BLIND_TO_TONE
    assert project.cli("report").code != 4


def test_an_audit_of_format_1_tells_no_check_from_another(tmp_path):
    path = tmp_path / "a.audit.json"
    path.write_text('{"format": 1, "judge": "j", "accepted": 5, "good": 5, "rejected": 0, "bad": 5}')
    assert read_audit(path).counts.by_check is None


def test_the_page_has_a_mark_for_each_judged_check(project, server, browse):
    server.script = passing_all
    two_rubrics(project, 1)
    page = browse(project.evaluate().folder / "report.html", "#case=support::prod-c0")
    page.locator(".labeller", has_text="brief").get_by_role("button", name="Wrong").click()
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(project.path / "reviewed.csv")
    two_rubrics(project, 1, labels="reviewed.csv")
    assert project.evaluate().results[0]["scores"] == {"pass_rate": 0, "tone": 1, "brief": 0, "contains": 1}
