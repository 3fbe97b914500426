"""Each ground for a status, as the gate gives it and as a report words it."""

from dataclasses import replace

import pytest
from records import RATE, pairs_of, result, suite_run

from pytest_llmeval.baseline.pair import pair
from pytest_llmeval.gate.gate import decide
from pytest_llmeval.model import reasons
from pytest_llmeval.model.decision import CaseState, Conditions
from pytest_llmeval.model.suite_run import Absent, JudgeCounts
from pytest_llmeval.report.reasons import sentence

GOOD = [1] * 40
FLOOR = [{"min": 0.9}]
REGRESSION = [{"regression": True}]
MAX_DROP = [{"max_drop": 0.05}]


def missing(count, score=0):
    return [score] * count + GOOD[count:]


def tagged(pairs, count):
    for paired in pairs[:count]:
        paired.now.groups = {"tag": ["fees"]}
    return pairs


RULES = {
    "a floor is met": (suite_run(pairs_of([], GOOD), FLOOR), "passed", reasons.LimitMet, "1.00 [0.91, 1.00] n=40"),
    "a floor is missed": (suite_run(pairs_of([], missing(8)), FLOOR), "failed", reasons.LimitMissed, "is below 0.9"),
    "a ceiling is missed": (suite_run(pairs_of([], GOOD), [{"max": 0.5}]), "failed", reasons.LimitMissed, "above 0.5"),
    "an interval passes a floor": (
        suite_run(pairs_of([], missing(2)), [{"min": 0.9, "confident": True}]),
        "inconclusive",
        reasons.IntervalPastLimit,
        "the interval reaches past 0.9",
    ),
    "unscored cases could miss a floor": (
        suite_run(pairs_of([], missing(8, None)), FLOOR),
        "inconclusive",
        reasons.CouldGoEitherWay,
        "n=32, 8 unscored: the missing cases could decide it either way",
    ),
    "all are unscored": (
        suite_run(pairs_of([], [None] * 3), FLOOR),
        "inconclusive",
        reasons.NothingToMeasure,
        "every case is unscored (3)",
    ),
    "no price": (
        suite_run(pairs_of([], GOOD), {"cost": [{"max": 1}]}),
        "inconclusive",
        reasons.NothingToMeasure,
        "the price is unknown",
    ),
    "no labels": (
        suite_run(pairs_of([], GOOD), {"corrected_accuracy": FLOOR}),
        "inconclusive",
        reasons.NothingToMeasure,
        "no answer has a label",
    ),
    "nothing changed": (
        suite_run(pairs_of(GOOD, GOOD), REGRESSION),
        "passed",
        reasons.DropRuledOut,
        "no case got worse",
    ),
    "a regression": (
        suite_run(pairs_of(GOOD, missing(12)), REGRESSION),
        "failed",
        reasons.Regressed,
        "(12 worse, 0 better): a significant regression",
    ),
    "a regression in one tag": (
        suite_run(tagged(pairs_of([1] * 10 + [0] * 10 + GOOD, [0] * 10 + [1] * 10 + GOOD), 10), REGRESSION),
        "failed",
        reasons.Regressed,
        "regression in the tag 'fees', 1.00 to 0.00,",
    ),
    "a doubt about one tag": (
        suite_run(tagged(pairs_of([1] * 6 + [0] * 6 + GOOD, [0] * 6 + [1] * 6 + GOOD), 6), REGRESSION),
        "inconclusive",
        reasons.GroupMayHaveRegressed,
        "the tag 'fees', 1.00 to 0.00, may have regressed",
    ),
    "too close": (
        suite_run(pairs_of(GOOD, missing(3)), REGRESSION),
        "inconclusive",
        reasons.TooCloseToCall,
        "It would take about 81 cases, or ",
    ),
    "unscored cases could be a regression": (
        suite_run(pairs_of(GOOD, missing(8, None)), REGRESSION),
        "inconclusive",
        reasons.RegressedAtWorst,
        "with the missing cases at their worst",
    ),
    "significant only by itself": (
        suite_run(pairs_of(GOOD, missing(7)), REGRESSION * 2),
        "inconclusive",
        reasons.SignificantAlone,
        "not once corrected for the run's other tests",
    ),
    "a judge near chance": (
        suite_run(pairs_of(GOOD, GOOD), REGRESSION, judges=["j"], audited=JudgeCounts(5, 10, 5, 10)),
        "inconclusive",
        reasons.JudgeNearChance,
        "little better than chance (by its audit)",
    ),
    "no baseline": (
        suite_run(pairs_of([], GOOD), REGRESSION, has_baseline=False),
        "inconclusive",
        reasons.NoBaseline,
        "there is no baseline",
    ),
    "half are new": (suite_run(pairs_of(GOOD[:20], GOOD), REGRESSION), "passed", reasons.DropRuledOut, "20 added"),
    "a floor of nothing": (
        suite_run(pairs_of([], GOOD), [{"min": 0}]),
        "inconclusive",
        reasons.CouldNotHaveFailed,
        "could not have failed",
    ),
    "a model was renamed": (
        suite_run(pairs_of([], GOOD), REGRESSION, former_models=["old"]),
        "inconclusive",
        reasons.TooFewPaired,
        "add `was: old`",
    ),
    "one side is unscored": (
        suite_run(pairs_of(GOOD, [None] * 40), REGRESSION),
        "inconclusive",
        reasons.NothingPaired,
        "no case was scored on both sides",
    ),
    "a small drop": (suite_run(pairs_of(GOOD, missing(1)), MAX_DROP), "passed", reasons.DropAllowed, "1.00 to 0.97"),
    "a large drop": (suite_run(pairs_of(GOOD, missing(4)), MAX_DROP), "failed", reasons.DropTooLarge, "than 0.05"),
    "a drop that is blamed": (
        suite_run(pairs_of(GOOD, missing(4), blame="retrieval"), MAX_DROP, [replace(RATE, is_blamed=True)]),
        "failed",
        reasons.DropTooLarge,
        ". 4 worse: 4 lost their passage",
    ),
}


@pytest.mark.parametrize(("run", "status", "reason", "words"), RULES.values(), ids=RULES)
def test_a_rule(run, status, reason, words):
    verdict = decide([run], Conditions())
    decision = verdict.suites[0].rules[0]
    assert verdict.status == status
    assert type(decision.reason) is reason
    assert words in sentence(decision)


OTHERS = {
    "a miss without a gate": (suite_run(pairs_of([], missing(2)), None), "failed", "2 cases missed"),
    "a critical miss": (suite_run(pairs_of([], [0], critical=True), {}), "failed", "1 critical case missed"),
    "a critical case unscored": (
        suite_run(pairs_of([], [None], critical=True), {}),
        "inconclusive",
        "1 critical case unscored",
    ),
    "a critical case skipped": (
        suite_run(pairs_of([], [None], critical=True, outcome="skipped"), {}),
        "inconclusive",
        "1 critical case skipped",
    ),
    "too many unscored": (
        suite_run(pairs_of([], missing(4, None)), {}, max_unscored=0.05),
        "inconclusive",
        "4 of 40 cases unscored, over the limit of 5%",
    ),
    "no rule applies": (
        suite_run(pairs_of([], GOOD), [{"min": 0.9, "model": "other"}]),
        "inconclusive",
        "no rule applies to what ran",
    ),
}


@pytest.mark.parametrize(("run", "status", "words"), OTHERS.values(), ids=OTHERS)
def test_a_suite_apart_from_its_rules(run, status, words):
    [suite] = decide([run], Conditions()).suites
    [decision] = [*suite.problems, *suite.alone]
    assert suite.status == status
    assert sentence(decision) == words


def test_a_doubt_takes_a_pass_away_and_keeps_its_figures():
    run = suite_run(pairs_of([], GOOD, left_out=("faithful",)), FLOOR)
    [decision] = decide([run], Conditions()).suites[0].rules
    assert decision.status == "inconclusive"
    assert decision.doubt == reasons.TooFewStated(0, 40)
    assert sentence(decision).startswith("1.00 [0.91, 1.00] n=40, but it rests on 0 of 40 cases")


def test_every_case_that_a_rule_expected_has_a_state():
    edited = result(2, 1)
    edited.provenance.case = "2"
    pairs = [
        pair(result(0, 1), result(0, 1)),
        pair(result(1, None), result(1, 1)),
        pair(edited, result(2, 1)),
        pair(result(3, 1), None),
        pair(result(4, 1), result(4, None)),
        pair(result(5, None, outcome="skipped", scores={}, skipped_metrics=("rate",)), result(5, 1)),
    ]
    run = suite_run(pairs, REGRESSION, removed=[Absent(["gone"], "prod")], deselected=[Absent(["left"], "prod")])
    [decision] = decide([run], Conditions()).suites[0].rules
    assert decision.cases == {state: 1 for state in CaseState if state is not CaseState.REFUSED}


def test_an_update_compares_with_nothing_and_still_holds_to_its_floors():
    run = suite_run(pairs_of(GOOD, missing(20)), [*REGRESSION, *FLOOR])
    regression, floor = decide([run], Conditions(updating=True)).suites[0].rules
    assert regression.reason == reasons.BaselineUpdated()
    assert floor.status == "failed"
