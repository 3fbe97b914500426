"""What holds of the pure gate for every metric and every type of rule."""

import random
from dataclasses import replace

import pytest

from pytest_llmeval import Metric
from pytest_llmeval.baseline.pair import pair
from pytest_llmeval.gate.gate import decide
from pytest_llmeval.metrics.table import metric_table
from pytest_llmeval.model.decision import Conditions
from pytest_llmeval.model.provenance import Provenance
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.rule import Policy, Rule
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.suite_run import SuiteInfo, SuiteRun

RANK = {"failed": 0, "inconclusive": 1, "passed": 2}
# Each metric's values from best to worst, a limit among them, and a drop.
METRICS = {
    "rate": ([1, 1, 1, 0], {"min": 0.6}, 0.2),
    "refusals": ([0, 0, 0, 1], {"max": 0.4}, 0.2),
    "rating": ([10, 9, 7, 2], {"min": 6}, 1.5),
    "precision": ([1, 0.9, 0.75, 0.2], {"min": 0.6}, 0.15),
    "errors": ([0, 1, 2, 7], {"max": 3}, 1),
    "cost": ([0.1, 0.11, 0.2, 0.9], {"max": 0.4}, 0.1),
    "latency_mean": ([0.1, 0.11, 0.2, 0.9], {"max": 0.4}, 0.3),
    "latency_p50": ([0.1, 0.11, 0.2, 0.9], {"max": 0.19}, 0.3),
    "latency_p95": ([0.1, 0.11, 0.2, 0.9], {"max": 0.5}, 0.3),
}
RULES = {
    "threshold": lambda limit, drop: limit,
    "confident": lambda limit, drop: {**limit, "confident": True},
    "max_drop": lambda limit, drop: {"max_drop": drop},
    "regression": lambda limit, drop: {"regression": True, "alpha": 0.05, "tolerance": 2 * drop},
    "margin": lambda limit, drop: {"regression": True, "alpha": 0.05, "margin": drop / 2, "tolerance": 2 * drop},
    "against": lambda limit, drop: {"against": "old", "alpha": 0.05, "tolerance": 2 * drop},
}
EVERYTHING = metric_table(
    [
        Metric("rate", is_rate=True),
        Metric("refusals", is_rate=True, lower_is_better=True),
        Metric("rating", (1, 10)),
        Metric("precision", min_coverage=0.5),
        Metric("errors", (0, float("inf")), lower_is_better=True),
    ]
)


def result(model, case, repeat, grade, contexts):
    """`grade` is a place among each metric's values, or what became of the case."""
    found = Result("s", f"{model}-{case}-{repeat}", str(case), model, repeat=repeat, provenance=Provenance(case="1"))
    found.groups, found.cluster = {"tag": ["ab"[case % 2]]}, f"x{case // contexts}"
    found.scores = dict.fromkeys(list(METRICS)[:5])
    if grade == "skipped":
        return replace(found, outcome="skipped", scores={}, skipped_metrics=tuple(found.scores))
    if grade in ("unscored", "timed_out"):
        return replace(found, timeouts={model: 5} if grade == "timed_out" else None)
    values = {name: own[3 if grade == "refused" else grade] for name, (own, _, _) in METRICS.items()}
    found.answers = [
        Sample(str(grade), found.id, model, found.case, seconds=values["latency_mean"], cost=values["cost"])
    ]
    found.scores = {name: values[name] for name in found.scores if (name, grade) != ("precision", "refused")}
    return replace(found, outcome="good")


def status(gate, before, after, contexts, edited=(), shuffle=None, **conditions):
    pairs = []
    for key, grade in after.items():
        now = result("new", *key, grade, contexts)
        now.provenance.case = "2" if key[0] in edited else "1"
        pairs.append(pair(now, result("new", *key, before[key], contexts)))
        pairs.append(pair(result("old", *key, before[key], contexts), None))
    if shuffle:
        shuffle(pairs)
    rules = {name: [Rule(**rule, model="new") for rule in rules] for name, rules in gate.items()}
    info = SuiteInfo(name="s", total=len(pairs), has_baseline=True)
    return decide([SuiteRun(info, pairs, EVERYTHING, Policy(rules, max_unscored=1))], Conditions(**conditions)).status


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("metric", METRICS)
def test_nothing_but_a_better_answer_earns_a_better_verdict(metric, rule):
    draw, seen = random.Random(f"{metric} {rule}"), set()
    gate = {metric: [RULES[rule](*METRICS[metric][1:])]}
    for worse in (0, 0.03, 0.08, 0.15, 0.2, 0.3, 0.45, 0.95):
        size, repeats, contexts = draw.choice([(8, 1, 1), (30, 1, 1), (60, 1, 1), (15, 2, 1), (36, 1, 3), (24, 1, 8)])
        keys = [(case, repeat) for case in range(size if 0 < worse < 0.9 else 60) for repeat in range(repeats)]
        before = {key: draw.choice([0, 0, 0, 1, 2] if worse else [0, 1]) for key in keys}
        after = {key: 3 if draw.random() < worse else draw.choice([grade, 0]) for key, grade in before.items()}
        some = draw.sample(keys, draw.randint(1, 4))
        whole = status(gate, before, after, contexts)
        seen.add(whole)
        assert status(gate, before, after, contexts, shuffle=draw.shuffle) == whole
        assert RANK[status(gate, before, after | dict.fromkeys(some, 3), contexts)] <= RANK[whole]
        worst = [key for key in keys if after[key] == 3][:4] or some
        lost = draw.choice(["unscored", "skipped"])
        assert status(gate, before, after | dict.fromkeys(worst, lost), contexts) in (whole, "inconclusive")
        if whole != "passed":
            more = {name: [*gate.get(name, ()), {"regression": True}] for name in {metric, "refusals", "rating"}}
            assert "passed" not in (
                status(gate, before, after | dict.fromkeys(worst, draw.choice(["timed_out", "refused"])), contexts),
                status(gate, before, after, contexts, edited={case for case, _ in worst}),
                status(more, before, after, contexts),
                status(gate, before, after, contexts, early_stop=True),
            )
    assert len(seen) > 1
