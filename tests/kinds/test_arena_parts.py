"""The arena's pure parts: its schedule, what it keeps of a log, and its notes."""

from collections import Counter

import pytest

from pytest_llmeval.kinds.arena.caveats import add_seat_bias
from pytest_llmeval.kinds.arena.config import ArenaCase, ArenaConfig
from pytest_llmeval.kinds.arena.schedule import Schedule
from pytest_llmeval.kinds.arena.standings import standings
from pytest_llmeval.metrics.ratings import of_current_systems, rate
from pytest_llmeval.model.battle import Battle, Bout, question_key
from pytest_llmeval.model.elo import Scale
from pytest_llmeval.model.findings import Findings
from pytest_llmeval.model.result import Result

CASES = [ArenaCase(id=str(number), question=f"Question {number}?") for number in range(12)]


def slots(models, log=(), **keys):
    return Schedule(ArenaConfig(kind="arena", **keys), list(models), CASES, list(log)).slots()


@pytest.mark.parametrize(
    ("keys", "count"),
    [
        ({"battles_per_pair": 3}, 9),
        ({"battles_per_pair": 3, "matchmaking": "baseline"}, 6),
        ({"matchmaking": "all_questions"}, 36),
        ({"matchmaking": "random", "budget": 30}, 30),
        ({"matchmaking": "random", "budget": 99}, 36),
    ],
)
def test_no_pair_is_dealt_a_question_twice(keys, count):
    scheduled = slots("xyz", **keys)
    assert len(scheduled) == count
    dealt = Counter()
    for slot in scheduled:
        dealt.update((slot.pair, case.id) for case in slot.queue)
    assert max(dealt.values()) == 1


def test_a_model_added_last_leaves_the_old_pairs_their_questions():
    without_z = [slot for slot in slots("xyz", battles_per_pair=2) if "z" not in slot.pair]
    assert without_z == slots("xy", battles_per_pair=2)


def test_a_logged_win_fills_a_slot_and_a_logged_tie_only_uses_up_its_question():
    win = Battle("y", "x", "model_a", question_key(CASES[0].question))
    tie = Battle("x", "y", "tie", question_key(CASES[1].question))
    filled, fresh = slots("xy", [tie, win], battles_per_pair=2, max_rematches=20)
    assert filled.logged == win
    assert filled.queue == [CASES[0]]
    assert {case.id for case in fresh.queue} == {case.id for case in CASES[2:]}


def test_only_the_battles_of_a_labels_present_model_count():
    imported = Battle("x", "y", "tie", "q1")
    replaced = Battle("x", "y", "tie", "q2")
    earlier = Battle("x", "y", "model_a", "q2", system_a="old", system_b="same")
    later = earlier._replace(system_a="new")
    log = [imported, replaced, earlier, later]
    assert of_current_systems(log, {}) == [imported, later]
    assert of_current_systems(log, {"x": "old"}) == [imported, earlier]


def test_each_doubt_about_the_ratings_has_its_own_code():
    battles = [Battle("x", "X", "model_a"), Battle("y", "z", "tie"), Battle("y", "z", "invalid")]
    findings = standings(battles, rate(battles, Scale(), 10, 0), 10, 0)
    assert [notice.code for notice in findings.notes] == [
        "groups-never-met",
        "one-sided",
        "few-battles",
        "neighbours-overlap",
        "models-spelled-alike",
        "invalid-battles",
    ]


def test_seat_bias_counts_picks_and_consistency_counts_battles():
    result = Result("arena", "slot", "slot", "x", "y")
    for case, seats in enumerate([("A", "A"), ("A", "B"), ("tie", "tie"), ("B", "tie")]):
        result.bouts += (Bout(Battle("x", "y", "tie"), str(case), seats=seats),)
    findings = Findings()
    add_seat_bias(findings, [result])
    assert findings.details["seat_bias"]["value"] == pytest.approx(3 / 5)
    assert findings.details["order_consistency"]["value"] == pytest.approx(2 / 4)
