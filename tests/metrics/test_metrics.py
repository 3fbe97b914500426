"""A suite's table of metrics, and each source of values."""

from dataclasses import replace

import pytest
from records import RATE, result, suite_run

from pytest_llmeval.baseline.pair import pair
from pytest_llmeval.metrics.estimate import estimate, estimate_assuming
from pytest_llmeval.metrics.systems import scores_vary
from pytest_llmeval.metrics.table import metric_table
from pytest_llmeval.model.battle import Battle, Bout, Tournament
from pytest_llmeval.model.metric import PASS_RATE, Metric, Source
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample

CHECKED = Metric(PASS_RATE, is_rate=True, has_tries=True)


def run_of(results, metrics=(RATE,)):
    return suite_run([pair(each, None) for each in results], {}, metrics)


def test_checks_become_metrics_and_only_exact_ones_have_no_judge():
    table = metric_table([RATE], ["tone", "contains"], exact_checks=["contains"])
    assert list(table)[:4] == ["rate", "pass_rate", "tone", "contains"]
    assert table["tone"].is_judged
    assert not table["contains"].is_judged


def test_labels_measure_only_a_kind_that_gives_verdicts():
    assert "corrected_accuracy" in metric_table([RATE])
    assert "corrected_accuracy" not in metric_table([Metric("f1")])


@pytest.mark.parametrize(
    ("name", "expected"), [("pass_hat_1", 2 / 3), ("pass_hat_2", 1 / 3), ("pass_hat_3", 0), ("pass_at_2", 1)]
)
def test_chances_over_tries(name, expected):
    results = [result(0, score, repeat, scores={PASS_RATE: score}) for repeat, score in enumerate([1, 0, 1])]
    run = replace(run_of(results), metrics=metric_table([CHECKED], repeats=3))
    assert estimate(run, run.metrics[name], results, "prod").value == pytest.approx(expected)


def test_an_unscored_case_is_counted_and_bounds_the_figure():
    results = [result(case, score) for case, score in enumerate([1, 1, 0, None])]
    run = run_of(results)
    found = estimate(run, RATE, results, "prod")
    assert found.value == pytest.approx(2 / 3)
    assert found.unscored == 1
    assert estimate_assuming(run, RATE, results, "prod", high=True).value == 0.75
    assert estimate_assuming(run, RATE, results, "prod", high=False).value == 0.5


def test_a_timeout_counts_at_its_limit_in_the_response_time_alone():
    answered = result(0, 1, answers=[Sample("", "a", "prod", "c0", seconds=1, first_token=0.5)])
    results = [answered, result(1, None, timeouts={"prod": 9})]
    run = run_of(results)
    assert estimate(run, run.metrics["latency_mean"], results, "prod").value == 5
    assert estimate(run, run.metrics["first_token_p50"], results, "prod").value == 0.5


def test_a_win_rate_counts_logged_battles_and_half_of_a_tie():
    win_rate = Metric("win_rate", is_rate=True, source=Source.BATTLES)
    bouts = (Bout(Battle("prod", "rival", "tie", "q1"), "c1"), Bout(Battle("prod", "rival", "model_a", "q2"), "c2"))
    results = [result(0, 1, opponent="rival", bouts=bouts)]
    run = replace(run_of(results, [win_rate]), tournament=Tournament([Battle("rival", "prod", "model_a", "q3")]))
    assert estimate(run, win_rate, results, "prod").value == 0.5
    assert estimate(run, win_rate, results, "prod").n == 3


@pytest.mark.parametrize(("case", "second", "varies"), [("a", 1.0, True), ("a", 0.0, False), ("b", 1.0, False)])
def test_scores_may_vary_though_the_outcome_does_not(case, second, varies):
    first = Result("s", "a", "a", "m", outcome="bad", scores={"tone": 0.0, "facts": 0.0})
    later = Result("s", "a-r2", case, "m", outcome="bad", scores={"tone": 0.0, "facts": second})
    assert scores_vary([first, later]) == varies
