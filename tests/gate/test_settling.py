"""Top-up, early pass, and allowing for the judge's error."""

import csv
import random
from collections import Counter

import pytest
from project import BASELINE, REGRESSION, UPDATE, cases, reason

from pytest_llmeval.formats.baseline import read_baseline

EARLY = "--llmeval-early-pass"


@pytest.fixture
def noisy(project, server):
    """Runs a new version, in which every fifth case is a coin toss."""
    seeds = iter(range(100))

    def run(*flags, wrong=(), in_pytest=False):
        seed = next(seeds)
        asked = Counter()

        def script(call):
            if call.judged:
                return None
            number = call.item
            asked[number] += 1
            slips = number % 5 == 0 and random.Random(f"{seed} {number} {asked[number]}").random() < 0.5
            return "It is purple." if slips or number in wrong else None

        server.script = script
        server.calls.clear()
        project.settings(prod=project.model("good", version=str(seed)))
        return project.run(*flags) if in_pytest else project.evaluate(*flags)

    return run


def test_top_up_repeats_every_case_only_while_unsettled(project, server, noisy):
    project.trag(40, top_up=5, gate=REGRESSION)
    assert noisy(UPDATE).code == 0
    assert len(read_baseline(project.path / BASELINE).results) == len(server.answers) == 200
    same = noisy(in_pytest=True)
    rounds = len(same.results) // 40
    assert same.code == 0
    assert 40 * rounds <= len(server.answers) < 40 * (rounds + 1)
    assert rounds > 1
    assert f"Top-up: {rounds} of at most 5 rounds" in same.flat
    assert project.cli("compare", same.folder, same.folder).code == 0
    broken = noisy(wrong=range(25))
    assert (broken.code, len(broken.results)) == (1, 40)


def test_top_up_is_refused_for_battles(project):
    project.arena(top_up=2)
    assert "cannot be topped up" in project.evaluate().flat


def test_early_pass_ends_an_unchanged_suite_and_runs_critical_cases_first(project, server, release):
    listed = cases(180)
    listed[-1]["critical"] = True
    project.trag(cases=listed, gate={"answerable_accuracy": [{"regression": True}, {"min": 0.8}]})
    release(UPDATE)
    server.calls.clear()
    run = release(EARLY, "--llmeval-concurrency=4", in_pytest=True)
    assert run.code == 0
    assert len(server.answers) < 100
    assert "smaller drops were not looked for" in run.flat
    assert project.run(EARLY, "-n2", out="spread").figures() == run.figures()
    assert project.evaluate(f"--llmeval-baseline={run.folder}", out="next").code == 4
    assert release(EARLY, wrong=[179]).code == 1
    assert release(EARLY, wrong=range(0, 180, 6)).code == 1


def test_a_rule_that_needs_every_case_keeps_a_suite_from_passing_early(project, server):
    project.trag(60, gate={"answerable_accuracy": {"min": 0.5}, "latency_p95": {"max": 9}})
    assert "latency_p95 needs every case" in project.evaluate(EARLY).flat
    assert len(server.answers) == 60


@pytest.mark.parametrize(("slips", "code", "said"), [(4, 0, "of a drop (by 60 labels)"), (2, 10, "than chance")])
def test_labels_measure_the_judge_for_the_regression_rule(project, release, slips, code, said):
    project.trag(60, gate=REGRESSION)
    release(UPDATE, wrong=range(20))
    assert "as the judge sees it" in reason(release(wrong=range(20)))
    project.cli("label")
    rows = sorted(csv.DictReader(project.read("labels.csv").splitlines(True)), key=lambda row: row["answer"])
    labels = []
    for at, row in enumerate(rows):
        is_judged_right = "purple" not in row["answer"]
        reviewer_disagrees = at % slips == 0
        labels.append(f"{row['key']},{is_judged_right != reviewer_disagrees}")
    project.write("labels.csv", "\n".join(["key,label", *labels]))
    project.trag(60, gate=REGRESSION, labels="labels.csv")
    run = release(wrong=range(20))
    assert run.code == code
    assert said in reason(run)


def test_a_check_without_a_judge_has_no_caveat(project):
    project.suite(kind="checks", cases=cases(3), checks=[{"contains": "It"}], gate={"pass_rate": {"regression": True}})
    project.evaluate(UPDATE)
    assert "judge" not in reason(project.evaluate())


def numbers_of(run, outcome):
    return [int(result["case"].removeprefix("c")) for result in run.results if result["outcome"] == outcome]


def test_a_sample_with_a_failed_call_does_not_pass_early(project, release):
    project.trag(150, gate={"answerable_accuracy": {"min": 0.5}})
    whole = release(EARLY, out="early")
    assert whole.code == 0
    sampled = numbers_of(whole, "good")
    skipped = numbers_of(whole, "skipped")
    assert release(EARLY, broken=[sampled[0], *skipped[:20]]).code == 10


def test_a_run_that_passed_early_is_not_said_to_have_another_judge(project, release):
    project.trag(150, gate={"answerable_accuracy": {"min": 0.5}}, checks=[{"max_words": 9}])
    release(out="whole")
    release(EARLY, out="early")
    told = project.cli("compare", "whole", "early")
    assert told.code == 10
    assert "different judges" not in told.flat
    assert "Since whole" in told.flat
