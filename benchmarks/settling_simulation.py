"""Early pass and an imperfect judge, through the gate itself: `settling_simulation.py [RUNS]`."""

import csv
import statistics
import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np
from common import data
from gate_simulation import Setting, results_of

from pytest_llmeval import Metric
from pytest_llmeval.baseline.pair import pair
from pytest_llmeval.gate.early_pass import EarlyPass
from pytest_llmeval.gate.gate import decide
from pytest_llmeval.metrics.table import metric_table
from pytest_llmeval.model.decision import Conditions
from pytest_llmeval.model.rule import Policy, Rule
from pytest_llmeval.model.suite_run import SuiteInfo, SuiteRun

RUNS = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
RATE = Setting("rate")
VERDICTS = metric_table([Metric("rate", is_rate=True, is_verdict=True)])


def real_chances():
    tries = defaultdict(list)
    with data("llm-stability/runs.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            tries[row["task"], row["rubric_id"]].append(float(row["correct"]))
    return np.array([statistics.fmean(own) for own in tries.values()])


NOISES = {"simulated": np.array([1] * 7 + [0.5] * 2 + [0]), "llm-stability": real_chances()}


def outcomes(noise, cases, drop, repeats, generator):
    """Before and after. The drop is the hard kind: a few cases collapse."""
    chance = generator.choice(NOISES[noise], (cases, 1))
    kept = generator.random((cases, 1)) >= drop / NOISES[noise].mean()
    return [(generator.random((cases, repeats)) < own) * 1.0 for own in (chance, chance * kept)]


def suite_run(before, after, **more):
    earlier = results_of(RATE, before)
    pairs = [pair(result, earlier[name]) for name, result in results_of(RATE, after).items()]
    info = SuiteInfo(name="s", total=len(pairs), model_names={"m": ""}, has_baseline=True, **more)
    return SuiteRun(info, pairs, VERDICTS, Policy({"rate": [Rule(regression=True)]}))


def passed_early(noise, cases, drop, generator):
    run = suite_run(*outcomes(noise, cases, drop, 1, generator))
    blank = [pair(replace(each.now, outcome="unscored", scores={"rate": None}), each.before) for each in run.pairs]
    watch = EarlyPass(replace(run, pairs=blank), {result.id: result.id for result in run.results})
    for each in run.pairs:
        watch.add(each)
        if watch.needed:
            return "passed", len(watch.needed)
    return decide([run], Conditions(early_pass=True)).status, cases


def badly_judged(labels, drop, generator):
    """By a judge that is right 80% of the time, and gives an unchanged answer the verdict that it gave before."""
    truth = outcomes("simulated", 200, drop, 1, generator)
    slips = [generator.random((200, 1)) < 0.2 for _ in truth]
    slips[1] = np.where(truth[0] == truth[1], *slips)
    run = suite_run(*(np.abs(own - slip) for own, slip in zip(truth, slips, strict=True)), judges=["judge"])
    for result, is_good in zip(run.results[:labels], truth[1][:, 0], strict=False):
        result.label = "good" if is_good else "bad"
    return decide([run], Conditions()).status, 200


def report(name, simulate, *arguments):
    generator = np.random.default_rng(0)
    same, ten = ([simulate(*arguments, drop, generator) for _ in range(RUNS)] for drop in (0, 0.1))
    shares = [
        sum(status == wanted for status, _ in runs) / RUNS
        for runs, wanted in ((same, "passed"), (same, "failed"), (ten, "passed"))
    ]
    sizes = [size for _, size in same]
    size = f"mean {statistics.fmean(sizes):.1f}, median {statistics.median(sizes):g}"
    print(f"| {name} {arguments} | {' | '.join(f'{share:.1%}' for share in shares)} | {size} |", flush=True)


print("| method | unchanged: passes | unchanged: fails | 10 down: passes | cases |")
for labels in (100, 0):
    report("an 80% judge, with labels", badly_judged, labels)
for noise, cases in (("llm-stability", 1000), ("simulated", 1000), ("simulated", 200)):
    report("early pass", passed_early, noise, cases)
