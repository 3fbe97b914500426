"""What a recording's lines hold, and how those of released formats are read and replaced."""

import json
from types import SimpleNamespace

import pytest

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.formats.keys import Key
from pytest_llmeval.formats.recording import Recorder, Replay, editions_in
from pytest_llmeval.model.calls import Reply, Request


def author(home):
    return SimpleNamespace(name="model", home=lambda folder: home, has_namesake_at=lambda home, start: False)


MODEL = author(None)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "calls.jsonl"


def key(name):
    return Key(f"present-{name}", lambda: f"released-{name}")


def line(name, **fields):
    return {"format": 2, "key": key(name).released, "role": "answer", "reply": {"text": "old"}, **fields}


def write(path, *lines):
    path.write_text("\n".join(map(json.dumps, lines)))


def read(path):
    return [json.loads(text) for text in path.read_text().splitlines()]


@pytest.mark.parametrize("number", [1, 2])
def test_a_released_line_is_replayed(path, number):
    write(path, line("a", format=number))
    assert Replay(path).get(key("a"), MODEL) == Reply("old")
    assert Replay(path).get(key("b"), MODEL) is None


@pytest.mark.parametrize(("whole_run", "keys"), [(True, ["present-a"]), (False, ["present-a", "released-b"])])
def test_recording_again_replaces_a_released_line(path, whole_run, keys):
    write(path, line("a"), line("b"))
    recorder = Recorder(path)
    recorder.add(key("a"), MODEL, "answer", Request([]), Reply("new"))
    recorder.save(whole_run)
    assert [fields["key"] for fields in read(path)] == keys
    assert Replay(path).get(key("a"), MODEL) == Reply("new")
    assert Replay(path).get(key("b"), MODEL) == (None if whole_run else Reply("old"))


def test_applications_in_two_folders_are_recorded_apart(path):
    for home in ("a", "b"):
        recorder = Recorder(path)
        recorder.add(key("same"), author(home), "answer", Request([]), Reply(f"from {home}"))
        recorder.save(whole_run=False)
    assert Replay(path).get(key("same"), author("a")) == Reply("from a")
    assert Replay(path).get(key("same"), author("b")) == Reply("from b")
    assert Replay(path).get(key("same"), author("c")) is None


def test_a_recording_can_be_moved(path):
    recorder = Recorder(path)
    for home in ("a", "b"):
        recorder.add(key("a"), author(home), "answer", Request([]), Reply("new"))
    recorder.save(whole_run=True)
    assert Replay(path).get(key("a"), author("..")) == Reply("new")


def test_each_line_names_its_format_and_any_edition(path):
    recorder = Recorder(path)
    recorder.add(key("a"), MODEL, "answer", Request([]), Reply("It is."))
    recorder.add(key("b"), MODEL, "judge", Request([], edition=2), Reply("Right."))
    recorder.save(whole_run=True)
    answer, judgement = read(path)
    assert answer["format"] == 3
    assert "edition" not in answer
    assert judgement["edition"] == 2


@pytest.mark.parametrize(
    ("lines", "editions"),
    [
        ([], set()),
        ([line("a"), line("b", role="search")], set()),
        ([line("a", role="judge")], {1}),
        ([line("a", role="user")], {1}),
        ([line("a"), line("b", role="judge", edition=2)], {2}),
        ([line("a", role="judge"), line("b", role="judge", edition=2)], {1, 2}),
    ],
)
def test_editions(path, lines, editions):
    write(path, *lines)
    assert editions_in(path) == editions


@pytest.mark.parametrize("damaged", [[], line("b", reply={}), line("b", key=[]), line("b", edition="two")])
def test_a_damaged_line_is_named(path, damaged):
    write(path, line("a"), damaged)
    with pytest.raises(ConfigError, match=r"calls\.jsonl:2: this is not a recorded call"):
        editions_in(path)


def test_a_missing_recording_is_an_error(path):
    with pytest.raises(ConfigError, match=r"calls\.jsonl"):
        editions_in(path)
