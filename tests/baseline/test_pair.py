"""One answer to "are these two comparable?", and one count of what got worse."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from records import RATE, result, suite_run

from pytest_llmeval.baseline.drift import Drift
from pytest_llmeval.baseline.moves import Direction, direction, moves
from pytest_llmeval.baseline.pair import needs_scoring_again, pair, pair_stored
from pytest_llmeval.gate.gate import decide
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.decision import Conditions
from pytest_llmeval.model.pair import Match
from pytest_llmeval.model.provenance import Provenance
from pytest_llmeval.model.rule import Policy

USUAL = Provenance("case", {"ticket": "a"}, "judge", {"correct": "a"}, {"grader": "v1"}, "checks", "ids")


@pytest.mark.parametrize(
    ("change", "match"),
    [
        ({}, Match.SAME),
        ({"case": "other"}, Match.EDITED),
        ({"inputs": {"ticket": "b"}}, Match.EDITED),
        ({"inputs": {"ticket": "a", "tier": "b"}}, Match.SAME),
        ({"inputs": None}, Match.SAME),
        ({"judge": "other"}, Match.SCORED_DIFFERENTLY),
        ({"checks": "other"}, Match.SCORED_DIFFERENTLY),
        ({"checks": None}, Match.SCORED_DIFFERENTLY),
        ({"relevance": "other"}, Match.SCORED_DIFFERENTLY),
        ({"check_judges": {"correct": "b"}}, Match.SCORED_DIFFERENTLY),
        ({"check_judges": {"rubric": "b"}}, Match.SAME),
        ({"served_judges": {"grader": "v2"}}, Match.SCORED_DIFFERENTLY),
        ({"served_judges": None}, Match.SAME),
        ({"case": "other", "judge": "other"}, Match.EDITED),
    ],
)
def test_each_part_of_a_provenance(change, match):
    before = result(0, 1, provenance=USUAL)
    now = result(0, 1, provenance=replace(USUAL, **change))
    assert pair(now, before).match is match
    assert pair(before, now).match is match
    assert pair(now, before).differs == (match is not Match.SAME)
    assert needs_scoring_again(now, before) == (match is Match.SCORED_DIFFERENTLY)


@pytest.mark.parametrize(("before", "now"), [(None, 1), (1, None)])
def test_a_result_that_was_never_scored_has_no_other_judge(before, now):
    paired = pair(result(0, now, provenance=replace(USUAL, judge="other")), result(0, before, provenance=USUAL))
    assert paired.match is Match.SAME


def test_an_answer_that_was_scored_again_compares():
    before = result(0, 1, provenance=replace(USUAL, served_judges={"grader": "v2"}), is_scored_again=True)
    assert pair(result(0, 0, provenance=USUAL), before).match is Match.SAME


def test_a_new_case_has_nothing_earlier():
    paired = pair(result(0, 1), None)
    assert paired.match is Match.NEW
    assert paired.earlier == ()
    assert not paired.differs


def test_the_first_result_of_a_case_takes_the_baselines_further_rounds():
    tries = [result(0, 1, repeat) for repeat in range(3)]
    baseline = Baseline("s", {earlier.id: earlier for earlier in tries})
    first, second = pair_stored([result(0, 0, 0), result(0, 0, 1)], baseline, Policy(top_up=3))
    assert first.earlier == tuple(tries)
    assert second.earlier == (tries[1],)


@pytest.mark.parametrize(
    ("before", "now", "lower_is_better", "expected"),
    [
        (1, 0, False, Direction.WORSE),
        (0, 1, False, Direction.BETTER),
        (0, 1, True, Direction.WORSE),
        (1, 0, True, Direction.BETTER),
        (0.1 + 0.2, 0.3, False, Direction.SAME),
    ],
)
def test_direction(before, now, lower_is_better, expected):
    assert direction(before, now, lower_is_better) is expected


def test_a_case_moves_by_the_mean_of_its_tries_and_is_shown_by_the_one_that_fell():
    pairs = [pair(result(0, score, repeat), result(0, 1, repeat)) for repeat, score in enumerate([1, 0, 1])]
    [move] = moves(pairs, {"rate": False})
    assert move.direction is Direction.WORSE
    assert move.now.repeat == 1


def test_a_metric_decides_only_where_it_is_watched():
    pairs = [pair(result(0, 0.6), result(0, 0.9))]
    [unwatched] = moves(pairs, {"rate": False})
    [watched] = moves(pairs, {"rate": False}, ["rate"])
    assert unwatched.direction is Direction.SAME
    assert unwatched.by_metric == {"rate": Direction.WORSE}
    assert watched.direction is Direction.WORSE


TRIES = st.lists(st.tuples(st.sampled_from([0, 1]), st.sampled_from([0, 1])), min_size=2, max_size=2)


@given(st.lists(st.tuples(TRIES, st.booleans()), max_size=12))
def test_the_gate_the_update_and_the_views_count_the_same_cases_as_worse(cases):
    pairs = [pair(result("steady", 1), result("steady", 1))]
    expected = 0
    for case, (tries, is_edited) in enumerate(cases):
        provenance = Provenance(case="2" if is_edited else "1")
        for repeat, (before, now) in enumerate(tries):
            pairs.append(pair(result(case, now, repeat, provenance=provenance), result(case, before, repeat)))
        expected += not is_edited and sum(now - before for before, now in tries) < 0

    [decision] = decide([suite_run(pairs, [{"regression": True}])], Conditions()).suites[0].rules
    assert decision.comparison.worse_count == expected
    assert sum(accepted.worse for accepted in Drift(pairs, [RATE]).accepted) == expected
    assert sum(move.direction is Direction.WORSE for move in moves(pairs, {"rate": False})) == expected


def test_a_case_that_has_drifted_keeps_its_best_score_until_it_recovers():
    fallen = Drift([pair(result(0, 0.8), result(0, 0.9, best_scores={"rate": 1.0}))], [RATE])
    assert fallen.best_scores == {"prod-c0-0": {"rate": 1.0}}
    assert fallen.accepted[0].best == 1.0
    recovered = Drift([pair(result(0, 1.0), result(0, 0.9, best_scores={"rate": 1.0}))], [RATE])
    assert recovered.best_scores == {"prod-c0-0": {}}
    assert recovered.accepted[0].best is None
