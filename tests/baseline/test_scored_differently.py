"""Where the checks have changed, nothing passes a comparison that was not made for one that found no change."""

import pytest
from project import REGRESSION, UPDATE, cases

from pytest_llmeval.formats.stored_run import open_run
from pytest_llmeval.kinds.labels import BY_HAND
from pytest_llmeval.metrics.labels import label_key


@pytest.fixture
def run(project, release):
    def run(*flags, name="says", last="It is v", **keywords):
        listed = cases(20, expected="It is v")
        listed[-1]["expected"] = last
        checks = [{"name": name, "contains": "{{expected}}"}]
        project.suite(kind="checks", cases=listed, checks=checks, gate={"pass_rate": {"regression": True}})
        return release(*flags, **keywords)

    run(UPDATE, out="before")
    return run


def test_a_renamed_check_is_the_same_check_to_the_gate_an_update_and_compare(project, run):
    assert run(name="renamed", wrong=range(16), out="after").code == 1
    assert "16 cases worse" in project.cli("compare", "before", "after").flat
    assert "renamed 1.00 to 0.20 (16 worse, 0 better)" in run(UPDATE, name="renamed", wrong=range(16)).flat


@pytest.mark.parametrize(("wrong", "code"), [(range(16), 1), ((), 0)])
def test_compare_tests_the_other_cases_when_one_is_relabelled(project, run, wrong, code):
    run(last="It is", wrong=wrong, out="after")
    compared = project.cli("compare", "before", "after")
    assert compared.code == code
    assert f"{len(wrong)} cases worse" in compared.flat


def test_battles_before_another_judge_are_not_compared(project, server):
    project.arena((1, 2), questions=12, battles_per_pair=12, gate={"win_rate": {"regression": True}})
    project.evaluate(out="before")
    project.write("llmeval.yaml", project.read("llmeval.yaml").replace("model: judge", "model: judge\n    seed: 1"))
    server.script = lambda call: '{"reason": "Alike.", "verdict": "tie"}' if call.judged else None
    assert project.evaluate(out="after").value("win_rate", "m1") == 0.5
    compared = project.cli("compare", "before", "after")
    assert compared.code == 10
    assert set(project.cli_json("compare", "before", "after")["suites"][0]["gates"][0]["cases"]) == {"edited"}


@pytest.mark.parametrize(("critical", "code"), [(False, 0), (True, 1)])
def test_a_reviewers_labels_are_no_drop_but_can_fail_a_critical_case(project, critical, code):
    listed = cases(40, critical=critical)
    project.trag(cases=listed, gate=REGRESSION)
    project.evaluate(UPDATE, out="before")
    keys = [label_key(result) for result in open_run(project.path / "before").results]
    project.write("labels.csv", "key,label\n" + "".join(f"{BY_HAND}{key},incorrect\n" for key in keys[:20]))
    project.trag(cases=listed, gate=REGRESSION, labels="labels.csv")
    after = project.evaluate(out="after")
    assert after.value("answerable_accuracy") == 0.5
    assert after.suite["worse"] == 0
    assert after.code == code
    assert project.cli("compare", "before", "after").code == code
    assert project.cli_json("compare", "before", "after")["suites"][0]["worse"] == 0
    assert "Recorded for" not in project.evaluate(UPDATE).flat
