"""Results and runs made by hand, for tests of the pure layers."""

from pytest_llmeval.baseline.pair import pair
from pytest_llmeval.metrics.table import metric_table
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.provenance import Provenance
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.rule import Policy, Rule
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.suite_run import SuiteInfo, SuiteRun

RATE = Metric("rate", is_rate=True, is_verdict=True)


def result(case, score, repeat=0, model="prod", **fields):
    """A score of None is unscored."""
    name = f"{model}-c{case}-{repeat}"
    made = Result("s", name, f"c{case}", model, repeat=repeat, scores={"rate": score}, provenance=Provenance(case="1"))
    if score is not None:
        made.decide(score >= 0.5, "")
        made.answers = [Sample(f"answer {score}", name, model, made.case)]
    for field, value in fields.items():
        setattr(made, field, value)
    return made


def pairs_of(before, now, **fields):
    """From each side's scores, case by case. Cases beyond the end of `before` are new."""
    pairs = []
    for case, score in enumerate(now):
        earlier = result(case, before[case], **fields) if case < len(before) else None
        pairs.append(pair(result(case, score, **fields), earlier))
    return pairs


def suite_run(pairs, rules, metrics=(RATE,), max_unscored=1, **info):
    """`rules` are on `rate`, unless they are a mapping by metric. None is a suite without a gate."""
    if isinstance(rules, list):
        rules = {"rate": rules}
    if rules is not None:
        rules = {metric: [Rule(**rule) for rule in listed] for metric, listed in rules.items()}
    info = {"name": "s", "total": len(pairs), "has_baseline": True, "model_names": {"prod": "m"}, **info}
    return SuiteRun(SuiteInfo(**info), pairs, metric_table(metrics), Policy(rules, max_unscored))
