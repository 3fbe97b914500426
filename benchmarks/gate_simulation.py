"""The gate itself on simulated runs of every type of rule: `gate_simulation.py [RUNS]`. Prints the manual's tables."""

import math
import statistics
import sys
from dataclasses import dataclass, replace
from multiprocessing import Pool

import numpy as np

from pytest_llmeval.baseline.pair import pair
from pytest_llmeval.gate.gate import decide
from pytest_llmeval.kinds.arena.config import ArenaConfig
from pytest_llmeval.kinds.arena.kind import Arena
from pytest_llmeval.metrics.table import metric_table
from pytest_llmeval.model.battle import Battle, Bout
from pytest_llmeval.model.decision import Conditions
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.rule import Policy, Rule
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.suite_run import SuiteInfo, SuiteRun
from pytest_llmeval.stats.paired import Wager

RUNS = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
SIZES = (20, 56, 200)
SCORES = metric_table([Metric("rate", is_rate=True), Metric("rating", (1, 10)), Metric("f1")])
ARENA = Arena(ArenaConfig(kind="arena"))


@dataclass(frozen=True)
class Setting:
    metric: str
    repeats: tuple[int, int] = (1, 1)
    per_context: int = 1
    unscored: float = 0
    rules: int = 1


def sides(setting, cases, drop, generator):
    """Values by case and repeat, before and after. `drop` is in default tolerances."""
    metric, contexts = setting.metric, -(-cases // setting.per_context)
    # A fifth of the cases are a coin toss, so 5% flip each way. The rest are always right, or always wrong.
    chance = generator.choice([1, 0.5, 0], cases, p=[0.7, 0.2, 0.1])[:, None]
    usual = generator.lognormal(0, 0.5, cases)[:, None]
    for repeats, fall in zip(setting.repeats, (0, drop), strict=True):
        shape = (cases, repeats)
        flakes = np.repeat(generator.random(contexts) < 0.05 * (setting.per_context > 1), setting.per_context)[
            :cases, None
        ]
        if metric in ("cost", "latency_mean", "latency_p50", "latency_p95"):
            yield usual * generator.lognormal(0, 0.3, shape) * (1 + fall * (0.1 if metric == "cost" else 0.25))
            continue
        if metric == "rate":
            values, room, tolerance = (generator.random(shape) < chance) * 1.0, 0.8, 0.1
        elif metric == "rating":
            values, room, tolerance = generator.binomial(9, np.where(chance > 0, 0.9, 0.4), shape), 7.65, 0.9
        else:
            values, room, tolerance = generator.beta(4, 36, shape), 0.1, 0.02
        # The hard kind of drop: a few cases collapse, and the rest stay as they were.
        collapses = generator.random((cases, 1)) < fall * tolerance / room / (0.95 if setting.per_context > 1 else 1)
        yield values * ~(collapses | flakes) + (metric == "rating")


def results_of(setting, values):
    results = {}
    for case, row in enumerate(values.tolist()):
        for repeat, value in enumerate(row):
            name = f"{case}-{repeat}"
            results[name] = result = Result(
                "s", name, str(case), "m", repeat=repeat, outcome="good", scores={setting.metric: value}
            )
            result.cluster = f"x{case // setting.per_context}"
            result.answers = [Sample("", name, "m", str(case), seconds=value, cost=value)]
    return results


def battles(cases, drop, generator):
    """Each question favours one side. A tenth of the battles are upsets."""
    leans = generator.choice([0.95, 0.05], cases)
    for fall in (0, drop):
        results = {}
        for case, won in enumerate((generator.random(cases) < leans) & (generator.random(cases) >= 0.2 * fall)):
            name = str(case)
            bout = Bout(Battle("m", "r", "model_a" if won else "model_b", name), name)
            results[name] = Result("s", name, name, "m", "r", outcome="good", bouts=(bout,))
        yield results


def suite(setting, cases, drop, generator):
    rules = {setting.metric: [Rule(regression=True, model="m")]}
    if setting.metric == "win_rate":
        before, after = battles(cases, drop, generator)
    else:
        before, after = (results_of(setting, each) for each in sides(setting, cases, drop, generator))
    pairs = []
    for name, result in after.items():
        # The unkind way to lose cases: only those that went badly.
        if setting.unscored and not result.scores[setting.metric] and generator.random() < 5 * setting.unscored:
            result = replace(result, outcome="unscored", scores={setting.metric: None}, answers=[])
        pairs.append(pair(result, before.get(name)))
    info = SuiteInfo(name="s", total=len(pairs), has_baseline=True)
    if setting.metric == "win_rate":
        return SuiteRun(info, pairs, metric_table(ARENA.metrics()), Policy(rules), ARENA.tournament())
    return SuiteRun(info, pairs, SCORES, Policy(rules, max_unscored=1))


def shares(setting, cases, drop):
    """Of runs that pass, and that fail. With several rules, the drop is in one of them."""
    generator, runs = np.random.default_rng(0), RUNS if setting.rules == 1 or drop else RUNS // 2
    statuses = []
    for _ in range(runs):
        # Unchanged rules can only hold a pass back, so a drop is given its best chance: rules that are sure to pass.
        others = [suite(setting, 1 if drop else cases, 0, generator) for _ in range(setting.rules - 1)]
        if drop:
            for other in others:
                other.pairs[0] = pair(other.pairs[0].now, other.pairs[0].now)
        statuses.append(decide([suite(setting, cases, drop, generator), *others], Conditions()).status)
    return statuses.count("passed") / runs, statuses.count("failed") / runs


def row(named):
    name, setting = named
    unchanged, dropped = ([shares(setting, cases, drop) for cases in SIZES] for drop in (0, 1))
    columns = ([each[1] for each in unchanged], [each[0] for each in dropped], [each[0] for each in unchanged])
    return f"| {name} | {' | '.join(', '.join(f'{100 * share:.1f}' for share in column) for column in columns)} |"


def by_size(cases):
    same, five, ten = (shares(Setting("rate"), cases, drop) for drop in (0, 0.5, 1))
    return f"| {cases:,} | {' | '.join(f'{share:.1%}' for share in (*same, five[1], ten[1], ten[0]))} |"


def cases_until_stopped(drop, generator):
    wager = Wager()
    for read, change in enumerate(generator.choice([-1, 1, 0], 1000, p=[0.05 + drop, 0.05, 0.9 - drop]).tolist(), 1):
        wager.observe(change)
        if wager.establishes_drop(0.005):
            return read
    return math.inf


SETTINGS = {
    "a rate": Setting("rate"),
    "with 3 repeats": Setting("rate", repeats=(3, 3)),
    "with 1 repeat before and 5 after": Setting("rate", repeats=(1, 5)),
    "with 5 questions a context, 5% of which flake": Setting("rate", per_context=5),
    "with a tenth of the misses unscored": Setting("rate", unscored=0.02),
    "among 24 rules": Setting("rate", rules=24),
    "a rating": Setting("rating"),
    "an F1 of 0.1": Setting("f1"),
    "cost": Setting("cost"),
    "mean latency": Setting("latency_mean"),
    "median latency": Setting("latency_p50"),
    "p95 latency": Setting("latency_p95"),
    "an arena": Setting("win_rate"),
}

if __name__ == "__main__":
    with Pool(2) as pool:
        print("| rule | unchanged: fails | down by the tolerance: passes | unchanged: passes |")
        for line in pool.imap(row, SETTINGS.items()):
            print(line, flush=True)
        print(
            "| cases | unchanged: passes | unchanged: fails | 5 points down: fails | 10 down: fails | 10 down: passes |"
        )
        for line in pool.imap(by_size, (*SIZES, 1000)):
            print(line, flush=True)
    generator = np.random.default_rng(0)
    same, ten = ([cases_until_stopped(drop, generator) for _ in range(RUNS)] for drop in (0, 0.1))
    print(f"Early stopping ends {np.isfinite(same).mean():.1%} of unchanged runs.")
    print(f"It catches a drop of 10 points after {statistics.median(ten):.0f} cases.")
