"""The gate on real runs of real models, from public data."""

import csv
from collections import defaultdict
from functools import cache
from itertools import permutations

import pytest
from project import public_data
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar

from pytest_llmeval.baseline.pair import pair
from pytest_llmeval.gate.gate import decide
from pytest_llmeval.metrics.table import metric_table
from pytest_llmeval.model.decision import Conditions
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.rule import Policy, Rule
from pytest_llmeval.model.suite_run import SuiteInfo, SuiteRun


@cache
def result(key, score):
    return Result("s", str(key), str(key), "m", outcome="good", scores={"pass_rate": score}, groups={"tag": [key[0]]})


def status(before, after):
    pairs = [pair(result(key, score), result(key, before[key])) for key, score in after.items()]
    info = SuiteInfo(name="s", total=len(pairs), has_baseline=True)
    metrics = metric_table([Metric("pass_rate", is_rate=True)])
    run = SuiteRun(info, pairs, metrics, Policy({"pass_rate": [Rule(regression=True)]}))
    return decide([run], Conditions()).status


def rows(name):
    with public_data(name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.slow
def test_no_pair_of_identical_runs_is_red():
    runs = defaultdict(lambda: defaultdict(dict))
    for row in rows("llm-stability/runs.csv"):
        for suite in (row["task"], "all"):
            runs[suite][row["run"]][row["task"], row["rubric_id"]] = float(row["correct"])
    found = [status(*two) for suite in runs.values() for two in permutations(suite.values(), 2)]
    assert len(found) == 120
    assert "failed" not in found


@pytest.mark.slow
def test_real_model_changes_get_the_verdicts_that_statsmodels_supports():
    table = rows("ifeval/models_strict.csv")
    models = [{("all", row["key"]): float("0" not in row[name]) for row in table} for name in list(table[0])[1:]]
    for before, after in permutations(models, 2):
        worse, better = (sum(a[key] > b[key] for key in a) for a, b in ((before, after), (after, before)))
        is_significant = worse > better and mcnemar([[0, worse], [better, 0]], exact=True).pvalue / 2 <= 0.01
        verdict = status(before, after)
        assert (verdict == "failed") == is_significant
        if verdict == "passed":
            assert (
                stats.ttest_1samp([after[key] - before[key] for key in after], -0.1, alternative="greater").pvalue
                < 0.06
            )
