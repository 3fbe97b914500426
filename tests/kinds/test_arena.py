import csv
import io
import json
from collections import Counter

import pytest
from server import error


def meetings(run):
    met = []
    for result in run.results:
        battles = result["evidence"].get("battles", ())
        met += [(frozenset(battle["models"]), battle["question"]) for battle in battles]
    return met


def test_battles_are_judged_in_both_orders_and_each_answer_is_made_once(project, server):
    project.arena()
    run = project.run()
    assert run.code == 0
    assert len(run.results) == 9
    assert list(run.suite["models"]) == ["m2", "m1", "m0"]
    assert [run.value("win_rate", model) for model in ("m2", "m1", "m0")] == [1, 0.5, 0]
    assert set(Counter(json.dumps(call.body) for call in server.calls).values()) == {1}
    assert len(server.judgements) == 2 * len(set(meetings(run))) == 18
    assert "m2 is undefeated" in run.flat
    assert run.suite["details"]["seat_bias"]["value"] == 0.5
    assert run.suite["details"]["order_consistency"]["value"] == 1
    uses = Counter(question for _, question in meetings(run)).values()
    assert max(uses) - min(uses) <= 1


def test_a_judge_that_always_picks_the_first_seat_gives_ties_and_a_shortfall(project, server):
    project.arena((1, 2), battles_per_pair=2, max_rematches=1)
    server.script = lambda call: {"verdict": "A"} if call.judged else None
    details = project.evaluate().suite["details"]
    assert details["battles"] == 4
    assert details["ties"] == 4
    assert details["seat_bias"]["value"] == 1
    assert details["shortfall"] == {"m0 vs m1": 2}


def test_ties_are_replayed_until_the_target_is_met(project, server):
    project.arena((1, 2), questions=12, battles_per_pair=2)
    server.script = lambda call: (
        {"verdict": "both_bad"} if call.judged and call.judged["question"][-2] in "01234" else None
    )
    run = project.evaluate()
    details = run.suite["details"]
    assert details["both_bad"] > 0
    assert details["battles"] - details["both_bad"] == 2
    assert len(set(meetings(run))) == len(meetings(run))


def test_an_error_is_not_a_tie(project, server):
    project.arena((1, 2), gate="report", max_unscored=1)
    server.script = lambda call: error(400, "no") if call.judged else None
    run = project.evaluate()
    assert run.suite["details"]["battles"] == 0
    assert run.suite["details"]["invalid"] == 3
    assert run.value("bradley_terry") is None


def test_one_seat_order_is_half_the_calls_and_is_shuffled(project, server):
    project.arena((1, 2), seats="one", battles_per_pair=8)
    assert project.evaluate().value("win_rate", "m1") == 1
    assert len(server.judgements) == 8
    assert len({call.judged["answer_a"] for call in server.judgements}) == 2


def test_a_challengers_loss_is_bad_and_a_playing_judge_is_flagged(project):
    project.arena(challenger="m1", judge={**project.model("q3")})
    run = project.evaluate()
    lost = [result for result in run.results if result["outcome"] == "bad"]
    assert {(result["model"], result["opponent"]) for result in lost} == {("m1", "m2")}
    assert "the judge is also a player (m2)" in run.flat


@pytest.mark.parametrize(
    ("keys", "battles", "pairs"),
    [
        ({"matchmaking": "all_questions"}, 24, 3),
        ({"matchmaking": "baseline", "baseline": "m1"}, 6, 2),
        ({"matchmaking": "random", "budget": 11}, 11, 3),
        ({"matchmaking": "adaptive", "budget": 20}, 20, 3),
    ],
)
def test_matchmaking_is_seeded(project, keys, battles, pairs):
    project.arena((1, 1, 2), **keys, max_rematches=0)
    first = meetings(project.evaluate())
    assert len(set(first)) == battles
    assert len({pair for pair, _ in first}) == pairs
    assert meetings(project.evaluate("--llmeval-cache=other", "--llmeval-concurrency=1")) == first


def test_adaptive_stops_once_the_order_is_settled(project):
    project.arena((1, 9), questions=100, matchmaking="adaptive", budget=100)
    run = project.evaluate()
    assert run.code == 0
    assert 0 < len(meetings(run)) <= 32


@pytest.mark.parametrize("log", ["battles.jsonl", "battles.csv"])
def test_a_log_counts_toward_the_target_and_a_new_model_pays_only_for_itself(project, server, log):
    project.arena((1, 2), log=log)
    project.evaluate()
    project.arena((1, 2, 3), log=log)
    server.calls.clear()
    run = project.evaluate("--llmeval-cache=empty")
    assert run.suite["details"]["battles"] == 9
    assert len(server.judgements) == 12
    server.calls.clear()
    assert project.evaluate("--llmeval-cache=another").suite["details"]["battles"] == 9
    assert project.cli_json("rate", log)["battles"] == 9
    assert server.calls == []


def test_the_report_has_matrices_history_and_adjusted_ratings(project):
    project.arena()
    suite = project.evaluate().suite
    assert [figure["type"] for figure in suite["figures"]] == ["heatmap"] * 3 + ["lines", "table"]
    assert suite["figures"][0]["cells"][0] == [None, 1, 1]
    weakest, middle, strongest = (suite["models"][f"m{at}"] for at in range(3))
    assert weakest["elo_online"] < 1000 < strongest["elo_online"]
    assert weakest["elo_online"] + middle["elo_online"] + strongest["elo_online"] == pytest.approx(3000)
    assert (
        weakest["length_controlled"]["value"]
        < middle["length_controlled"]["value"]
        < strongest["length_controlled"]["value"]
    )
    assert all(strongest["categories"][name]["value"] > weakest["categories"][name]["value"] for name in "ab")
    actual = suite["figures"][0]["cells"]
    predicted = suite["figures"][1]["cells"]
    errors = [abs(actual[a][b] - predicted[a][b]) for a, b in ((0, 1), (0, 2), (1, 2))]
    assert suite["details"]["win_rate_mae"] == pytest.approx(sum(errors) / 3, abs=1e-3)
    assert suite["details"]["rank_stability"]["value"] > 0.9


def test_an_elobench_folder_runs_and_is_topped_up(project, server):
    questions = [f"Question {n}?" for n in range(5)]
    project.settings(live=project.model("q2"))
    project.write("exp/models.csv", ",model\n0,lab/weak\n1,strong\n2,live\n")
    rows = [f"{n},{question}" for n, question in enumerate(questions)]
    project.write("exp/questions.csv", ",question\n" + "".join(f"{row}\n" for row in rows))
    answered = "".join(f"{row},=quality 1,quality 3\n" for row in rows)
    project.write("cache/q_and_as.csv", ",question,lab/weak,strong\n" + answered)

    def table(name):
        return list(csv.DictReader(io.StringIO(project.read(f"exp/{name}.csv"))))

    assert project.cli("arena", "--experiment_dir", "exp", "--cache_dir", "cache", "-n", "2").code == 0
    assert {call.model for call in server.answers} == {"q2"}
    assert [(row["model"], row["rank"]) for row in table("elo_rating")] == [
        ("strong", "1"),
        ("live", "2"),
        ("lab/weak", "3"),
    ]
    assert list(table("battled_pairs")[0]) == ["", "model_a", "model_b", "winner"]
    first = table("battle_records")
    assert len(first) == 6
    assert first[0]["answer_a"] == "'=quality 1"
    assert first[0]["is_valid"] == "True"
    project.cli("arena", "-e", "exp", "-c", "cache", "-n", "3")
    assert table("battle_records")[:6] == first
    assert len(table("battle_records")) == 9
    assert len(server.judgements) == 18
    assert project.cli_json("rate", "-b", "exp", "-n", "10")["battles"] == 9


@pytest.mark.parametrize("matchmaking", ["all_questions", "adaptive"])
def test_a_rerun_from_the_log_reaches_the_same_verdicts(project, server, matchmaking):
    gate = {"win_rate": [{"min": 0.4, "model": "m0", "category": category} for category in "ab"]}
    project.arena((1, 2), log="log.jsonl", matchmaking=matchmaking, battles_per_pair=8, gate=gate)
    server.script = lambda call: "quality 9" if call.model == "q1" and int(call.text[-2]) % 2 == 0 else None
    assert project.evaluate().gates == ["passed", "failed"]
    assert project.evaluate().gates == ["passed", "failed"]


@pytest.mark.parametrize("keys", [{"log": "log.jsonl"}, {"matchmaking": "adaptive"}])
def test_a_lost_critical_battle_fails_every_time(project, keys):
    project.arena((1, 2), cases=[{"question": "Why?", "critical": True}], challenger="m0", gate="report", **keys)
    assert project.run().code == 1
    assert project.run().code == 1
