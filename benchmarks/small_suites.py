"""The gate with its defaults on small, noisy suites: `small_suites.py [RUNS] [SETTING...]` prints a table."""

import csv
import random
import sys
from collections import Counter, defaultdict
from functools import cache
from statistics import fmean
from typing import NamedTuple

import numpy as np
from common import ROOT, data
from scipy import optimize, stats

sys.path.append(str(ROOT / "tests"))

from noisy import NoisySuite, settled

from pytest_llmeval.model.suite_run import JudgeCounts

RUNS = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
SOURCES = {
    "llm-stability": ("llm-stability/runs.csv", ("task", "rubric_id"), "correct"),
    "tau-bench": ("tau-bench/rewards.csv", ("task_id",), "reward"),
}
DROP = 0.1


class Setting(NamedTuple):
    cases: int
    noise: str | None = "llm-stability"
    """With None, every case always passes until the change."""
    judge_errs: float = 0
    """On each answer by itself."""
    is_audited: bool = False
    suites: int = 1
    floor_under: float | None = None
    """How far a floor lies under the true rate."""


SETTINGS = {
    **{f"{cases} cases": Setting(cases) for cases in (20, 30, 56, 100, 200)},
    **{f"{cases}, with no noise before": Setting(cases, None) for cases in (20, 30)},
    "56, an agent's noise": Setting(56, "tau-bench"),
    "56, a judge that errs in 5%": Setting(56, judge_errs=0.05, is_audited=True),
    "the same, with no audit": Setting(56, judge_errs=0.05),
    "three suites of 56": Setting(56, suites=3),
    "30, a floor 4 points under": Setting(30, floor_under=0.04),
}


@cache
def fitted(noise):
    """The beta distribution of cases' true rates that makes the data likeliest."""
    file, case_columns, score_column = SOURCES[noise]
    tries = defaultdict(list)
    with data(file).open(encoding="utf-8") as rows:
        for row in csv.DictReader(rows):
            tries[tuple(row[column] for column in case_columns)].append(float(row[score_column]))
    counts = Counter((sum(scores), len(scores)) for scores in tries.values())

    def surprise(logs):
        return -sum(cases * stats.betabinom.logpmf(*seen, *np.exp(logs)) for seen, cases in counts.items())

    return tuple(np.exp(optimize.minimize(surprise, [0, 0], method="Nelder-Mead").x))


def unchanged(rates):
    return rates, rates


def first_collapses(rates):
    return [1, *rates[1:]], [0, *rates[1:]]


def thinned(rates):
    kept = 1 - DROP / fmean(rates)
    return rates, [rate * kept for rate in rates]


def suite_of(name, setting, change, generator):
    rates = [generator.betavariate(*fitted(setting.noise)) if setting.noise else 1 for _ in range(setting.cases)]
    errs = setting.judge_errs
    before, now = ([errs + rate * (1 - 2 * errs) for rate in side] for side in change(rates))
    rules = [{"regression": True}]
    if setting.floor_under:
        rules.append({"min": fmean(before) - setting.floor_under})
    right = round(100 * (1 - errs))
    info = {"judges": ["judge"]} if errs else {}
    if setting.is_audited:
        info["audited"] = JudgeCounts(right, 100, right, 100)
    return NoisySuite(name, before, now, generator, tuple(rules), info=info)


def runs_of(setting, change):
    """Only the first suite changes."""
    generator = random.Random(f"{setting} {change.__name__}")
    for _ in range(RUNS):
        suites = [suite_of(f"s{at}", setting, unchanged if at else change, generator) for at in range(setting.suites)]
        verdict = settled(*suites)
        yield verdict.status, "c0" in verdict.suites[0].broken, suites[0].cost_in_rounds


def row(name):
    setting = SETTINGS[name]
    same, collapsed, thin = (list(runs_of(setting, change)) for change in (unchanged, first_collapses, thinned))
    shares = [
        fmean(status == "passed" for status, _, _ in same),
        fmean(status == "failed" for status, _, _ in same),
        fmean(status == "failed" and is_named for status, is_named, _ in collapsed),
        fmean(status == "passed" for status, _, _ in thin),
        fmean(status == "failed" for status, _, _ in thin),
    ]
    cost = fmean(cost for _, _, cost in same)
    return f"| {name} | {' | '.join(f'{100 * share:.1f}' for share in shares)} | {cost:.2f} |"


if __name__ == "__main__":
    print("| setting | unchanged: green | red | one collapses: red, named | 10 down: green | red | rounds |")
    for name in sys.argv[2:] or SETTINGS:
        print(row(name), flush=True)
