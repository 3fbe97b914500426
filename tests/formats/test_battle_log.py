import json

import pytest

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.formats.battle_log import LogEntry, append_battles, log_in, read_battles
from pytest_llmeval.model.battle import Battle, question_key

ENTRY = LogEntry(Battle("x", "y", "both_bad", question_key("=1+1"), "sums", 3, 5, "s1", "s2"), "=1+1")


@pytest.mark.parametrize(
    ("row", "winner"),
    [
        ({"winner": "y"}, "model_b"),
        ({"winner": "Model A"}, "model_a"),
        ({"winner": "tie (bothbad)"}, "both_bad"),
        ({"winner": -1}, "invalid"),
        ({"winner": "a", "is_valid": False}, "invalid"),
        ({"winner": "a", "model_b": "x"}, "invalid"),
        ({"winner": "a", "model_b": ""}, "invalid"),
        ({"g1_winner": "model_1", "g2_winner": "model_1"}, "model_a"),
        ({"g1_winner": "model_1", "g2_winner": "model_2"}, "tie"),
        ({"g1_winner": "model_1", "g2_winner": "error"}, "invalid"),
        ({"winner_model_a": 0, "winner_model_b": 1, "winner_tie": 0}, "model_b"),
        ({"winner_model_a": 0, "winner_model_b": 0, "winner_tie": 0}, "invalid"),
    ],
)
def test_the_winner_is_read_in_each_layout(tmp_path, row, winner):
    path = tmp_path / "log.jsonl"
    path.write_text(json.dumps({"model_a": "x", "model_b": "y", **row}))
    assert [battle.winner for battle in read_battles(path)] == [winner]


@pytest.mark.parametrize("name", ["log.csv", "log.jsonl"])
def test_a_battle_is_appended_once_unless_it_was_fought_again(tmp_path, name):
    path = tmp_path / name
    append_battles(path, [ENTRY], again=False)
    append_battles(path, [ENTRY], again=False)
    assert list(read_battles(path)) == [ENTRY.battle]
    append_battles(path, [ENTRY], again=True)
    assert list(read_battles(path)) == [ENTRY.battle, ENTRY.battle]


def test_an_imported_table_keeps_its_layout(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("left;right;winner_model_a;winner_model_b;winner_tie;rater\nx;y;1;0;0;Ann\n")
    append_battles(path, [ENTRY], again=False)
    assert path.read_text().splitlines()[1:] == ["x;y;1;0;0;Ann", "x;y;0;0;1;;both_bad;'=1+1;sums;3;5;s1;s2;1"]


def test_a_folder_needs_one_clear_log(tmp_path):
    (tmp_path / "one.csv").touch()
    assert log_in(tmp_path) == tmp_path / "one.csv"
    (tmp_path / "two.jsonl").touch()
    with pytest.raises(ConfigError, match="Name the battle log itself"):
        log_in(tmp_path)
    (tmp_path / "battled_pairs.csv").touch()
    assert log_in(tmp_path) == tmp_path / "battled_pairs.csv"
