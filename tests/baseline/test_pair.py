"""One answer to "are these two comparable?", and one count of what got worse."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from records import RATE, result, suite_run

from pytest_llmeval.baseline.accept import fallen_cases
from pytest_llmeval.baseline.drift import shifts_in
from pytest_llmeval.baseline.levelling import Retakes
from pytest_llmeval.baseline.moves import Direction, direction, moves
from pytest_llmeval.baseline.pair import pair, pair_stored
from pytest_llmeval.gate.gate import decide
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.contract import Measure
from pytest_llmeval.model.decision import Conditions
from pytest_llmeval.model.pair import Edit, Match
from pytest_llmeval.model.provenance import Provenance
from pytest_llmeval.model.result import id_of_repeat
from pytest_llmeval.model.rule import Policy
from pytest_llmeval.model.sample import Sample

USUAL = Provenance(
    case="case",
    inputs={"ticket": "a"},
    judge="judge",
    check_judges={"correct": "a"},
    served_judges={"grader": "v1"},
    each_check={"rate": "demand@path"},
)


@pytest.mark.parametrize(
    ("change", "match"),
    [
        ({}, Match.SAME),
        ({"case": "other"}, Match.EDITED),
        ({"inputs": {"ticket": "b"}}, Match.EDITED),
        ({"inputs": {"ticket": "a", "tier": "b"}}, Match.SAME),
        ({"inputs": None}, Match.SAME),
        ({"judge": "other"}, Match.SCORED_DIFFERENTLY),
        ({"each_check": {"rate": "other@path"}}, Match.SCORED_DIFFERENTLY),
        ({"each_check": {"rate": "demand@other"}}, Match.SCORED_DIFFERENTLY),
        ({"each_check": {"rate": "demand@path", "new": "demand"}}, Match.SAME),
        ({"each_check": None, "checks": "all"}, Match.SCORED_DIFFERENTLY),
        ({"check_judges": {"correct": "b"}}, Match.SCORED_DIFFERENTLY),
        ({"check_judges": {"rubric": "b"}}, Match.SAME),
        ({"served_judges": {"grader": "v2"}}, Match.SCORED_DIFFERENTLY),
        ({"served_judges": None}, Match.SAME),
        ({"case": "other", "judge": "other"}, Match.EDITED),
    ],
)
def test_each_part_of_a_provenance(change, match):
    before = result(0, 1, provenance=USUAL)
    now = result(0, 0, provenance=replace(USUAL, **change))
    assert pair(now, before).match is match
    assert pair(before, now).match is match
    assert pair(now, before).differs == (match is not Match.SAME)


@pytest.mark.parametrize(("before", "now"), [(None, 1), (1, None)])
def test_a_result_that_was_never_scored_has_no_other_judge(before, now):
    paired = pair(result(0, now, provenance=replace(USUAL, judge="other")), result(0, before, provenance=USUAL))
    assert paired.match is Match.SAME


JUDGE = {"judge": "other"}
PATH = {"each_check": {"rate": "demand@other"}}
DEMAND = {"each_check": {"rate": "other@path"}}


@pytest.mark.parametrize(
    ("change", "was", "again", "former", "now", "before", "can_gain", "edit"),
    [
        (JUDGE, 0, 1, None, 1, 1, True, None),  # a more lenient judge
        (JUDGE, 1, None, None, 1, 1, False, Edit.OTHER_JUDGE),
        (PATH, 1, 0, 1, 1, 1, True, Edit.HARMLESS),  # a renamed key, which the old exam follows
        (PATH, 1, 0, 0, 0, 1, True, Edit.HARMLESS),  # and a wrong answer under it
        (PATH, 1, 1, 0, 1, 1, True, Edit.HIDES_LOSS),  # the check now looks away
        (DEMAND, 1, 0, 1, 0, 0, True, Edit.HARMLESS),  # tightened
        (DEMAND, 1, 1, 1, 0, 1, True, Edit.HARMLESS),  # and only today's answer misses it
        (DEMAND, 1, 1, 0, 1, 1, False, Edit.HIDES_LOSS),  # loosened to let today's answer through
        (DEMAND, 1, 1, None, 1, 1, False, Edit.HIDES_LOSS),
        (DEMAND, 0, 1, 0, 1, 1, False, Edit.HARMLESS),  # a corrected label
        (DEMAND, 0, 0, 0, 1, 0, False, Edit.HARMLESS),
        (DEMAND, 0, 0, 1, 1, 0, True, Edit.HARMLESS),
    ],
)
def test_what_the_further_sittings_make_of_a_changed_exam(change, was, again, former, now, before, can_gain, edit):
    today = replace(USUAL, **change)

    def sitting(score, text, provenance):
        return None if score is None else result(0, score, provenance=provenance, answers=[Sample(text)])

    retakes = Retakes(former=sitting(former, "new", USUAL))
    if again is not None:
        retakes.again["prod-c0-0"] = sitting(again, "old", today)
    paired = pair(sitting(now, "new", today), sitting(was, "old", USUAL), metrics={"rate": RATE}, retakes=retakes)
    assert paired.before.scores == {"rate": before}
    assert paired.differs_in(RATE) != can_gain
    assert paired.edit is edit


def test_a_new_case_has_nothing_earlier():
    paired = pair(result(0, 1), None)
    assert paired.match is Match.NEW
    assert paired.earlier == ()
    assert not paired.differs


def test_the_first_result_of_a_case_takes_the_baselines_further_rounds():
    tries = [result(0, 1, repeat, id=id_of_repeat("prod-c0", 0, repeat)) for repeat in range(3)]
    baseline = Baseline("s", {earlier.id: earlier for earlier in tries})
    first, second = pair_stored(tries[:2], baseline, Policy(), {})
    assert first.earlier == tuple(tries)
    assert (second.earlier, second.match) == ((), Match.SAME)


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
        expected += sum(now - before for before, now in tries) < 0

    [decision] = decide([suite_run(pairs, [{"regression": True}])], Conditions()).suites[0].rules
    assert decision.comparison.worse_count == expected
    [shift] = shifts_in(suite_run(pairs, []), {})
    assert len(shift.that_went(Direction.WORSE)) == expected
    assert sum(move.direction is Direction.WORSE for move in moves(pairs, {"rate": False})) == expected


@pytest.mark.parametrize(("now", "marks", "drift"), [(0.8, {"rate": 1.0}, 0.2), (1.0, {}, 0)])
def test_a_case_that_has_fallen_keeps_its_best_score_until_it_recovers(now, marks, drift):
    before = result(0, 0.9, best_scores={"rate": 1.0})
    [shift] = shifts_in(suite_run([pair(result(0, now), before)], []), {Measure("prod", "", "rate"): 0.1})
    assert fallen_cases({before.id: before}, [shift]) == {("prod", "", "c0"): marks}
    assert shift.drift == pytest.approx(drift)
