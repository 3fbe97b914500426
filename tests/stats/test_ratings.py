"""`llmeval rate`, against published values and a second implementation."""

import csv
import json
import math

import evalica
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from project import public_data

from pytest_llmeval.stats.ratings import Ratings


@pytest.fixture
def rate(project):
    def run(*battles, flags=()):
        project.write("log.csv", "model_a,model_b,winner\n" + "".join(f"{battle}\n" for battle in battles))
        return project.cli_json("rate", "log.csv", "--rounds=200", *flags)

    return run


def strength(rated, model):
    return rated["models"][model]["bradley_terry"]["value"]


def test_published_values(project):
    folder = public_data("evalica-golden")
    models = project.cli_json("rate", folder / "llmfao.csv", "--rounds=10")["models"]
    rows = list(csv.DictReader((folder / "llmfao-golden.csv").read_text(encoding="utf-8").splitlines()))
    elo = {row["item"]: float(row["score"]) for row in rows if row["algorithm"] == "elo"}
    points = {row["item"]: 400 * math.log10(float(row["score"])) for row in rows if row["algorithm"] == "bradley_terry"}
    shift = 1000 - np.mean(list(points.values()))
    assert {name: model["elo_online"] for name, model in models.items()} == pytest.approx(elo, abs=0.01)
    assert {name: model["bradley_terry"]["value"] - shift for name, model in models.items()} == pytest.approx(
        points, abs=0.01
    )


def test_order_moves_elo_and_not_bradley_terry(rate):
    rated = rate("A,B,model_a", "A,B,model_b", flags=["--k=32"])
    assert [round(rated["models"][name]["elo_online"], 1) for name in "AB"] == [998.5, 1001.5]
    assert strength(rated, "A") == pytest.approx(strength(rated, "B"))


def test_ties_count_half_and_invalid_battles_not_at_all(rate):
    rated = rate(*["A,B,model_a"] * 6, *["A,B,model_b"] * 2, "A,B,tie", "A,B,tie(all bad)", "A,B,invalid", "A,B,")
    assert rated["battles"] == 10
    assert rated["invalid"] == 2
    assert strength(rated, "A") - strength(rated, "B") == pytest.approx(400 * math.log10(7 / 3))
    assert [model["rank"] for model in rated["models"].values()] == [1, 1]


def test_an_undefeated_model_is_finite_and_flagged(rate):
    rated = rate(*["A,B,model_a"] * 6, "B,C,model_a")
    assert strength(rated, "A") > strength(rated, "B")
    assert rated["models"]["C"]["uncertain"]
    assert "A is undefeated" in rated["notes"][0]


def test_groups_that_never_met_are_incomparable(rate):
    first = [*["A,B,model_a"] * 7, *["A,B,model_b"] * 3]
    both = rate(*first, *["C,D,model_a"] * 9, "C,D,model_b")
    alone = rate(*first)
    assert "incomparable: A, B | C, D" in both["notes"][0]
    assert strength(both, "A") - strength(both, "B") == pytest.approx(strength(alone, "A") - strength(alone, "B"))


@pytest.mark.parametrize(
    "rows",
    [
        [
            {"question_id": "x", "model_a": "A", "model_b": "B", "winner": winner, "conversation_a": []}
            for winner in ("model_a", "tie (bothbad)")
        ],
        [
            {"question_id": 1, "model_1": "A", "model_2": "B", "g1_winner": "model_1", "g2_winner": other}
            for other in ("model_1", "model_2")
        ],
        [{"left": "A", "right": "B", "winner": winner} for winner in ("left", "tie")],
    ],
)
def test_other_peoples_logs(project, rows):
    project.write("log.jsonl", "\n".join(map(json.dumps, rows)))
    rated = project.cli_json("rate", "log.jsonl")
    assert strength(rated, "A") - strength(rated, "B") == pytest.approx(400 * math.log10(3))
    assert "1. A" in project.cli("rate", "log.jsonl").out


def test_an_unclear_winner_is_named(project):
    project.write("log.csv", "model_a,model_b,winner\nA,B,model_a\nA,B,perhaps\n")
    run = project.cli("rate", "log.csv")
    assert run.code == 4
    assert "'perhaps' is unclear" in run.out


BATTLES = st.lists(st.tuples(st.permutations("ABCD"), st.sampled_from([0, 0.5, 1])), min_size=1, max_size=30)


def ratings_of(battles):
    return Ratings(
        [pair[0] for pair, _ in battles], [pair[1] for pair, _ in battles], [score for _, score in battles], rounds=20
    )


@given(BATTLES)
def test_any_battles_give_finite_centred_ratings_whatever_their_order_or_seats(battles):
    found = ratings_of(battles).bradley_terry
    mirrored = ratings_of([((pair[1], pair[0]), 1 - score) for pair, score in reversed(battles)]).bradley_terry
    assert all(math.isfinite(each.high - each.low) and each.low <= each.value <= each.high for each in found)
    assert np.mean([each.value for each in found]) == pytest.approx(1000)
    assert [each.value for each in found] == pytest.approx([each.value for each in mirrored], abs=1e-3)


@given(BATTLES)
def test_ratings_agree_with_evalica(battles):
    battles = [*battles, ("AB", 0.5), ("BC", 0.5), ("CD", 0.5)]
    winners = [{1: evalica.Winner.X, 0: evalica.Winner.Y, 0.5: evalica.Winner.Draw}[score] for _, score in battles]
    seats = [[pair[seat] for pair, _ in battles] for seat in (0, 1)]
    theirs = np.log(
        evalica.bradley_terry(*seats, winners, tolerance=1e-10, limit=10_000).scores.sort_index().to_numpy()
    )
    ours = ratings_of(battles)
    assert ours.strengths == pytest.approx(theirs - theirs.mean(), abs=1e-4)
    assert ours.history.ratings[-1] == pytest.approx(evalica.elo(*seats, winners).scores.sort_index().to_numpy())


def test_an_undefeated_model_does_not_widen_settled_elo_intervals():
    ratings = Ratings(
        ["A"] * 3000 + ["top"] * 200, ["B"] * 3000 + ["A", "B"] * 100, [1, 0] * 1500 + [1] * 200, rounds=200
    )
    settled, _, undefeated = ratings.elo
    assert settled.high - settled.low < 80
    assert undefeated.high >= ratings.bradley_terry[-1].high
