"""What a recording's lines hold, and how those of released formats are read and replaced."""

import json
from dataclasses import dataclass

import pytest

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.formats.keys import Key
from pytest_llmeval.formats.recording import Recorded, Recorder, Replay, editions_in
from pytest_llmeval.model.calls import Makeup


@dataclass(eq=False)
class Author:
    source: str | None = None
    """The hash of its one file, if it is an application."""
    name = "model"

    def makeup(self):
        return Makeup(["question"], {"app.py": self.source}) if self.source else None

    def has_makeup(self, recorded):
        return self.source in (recorded.files["app.py"], None)

    def assume(self, recorded):
        pass


def record(path, name, text, author=None, whole_run=False, role="answer", edition=None):
    author = author or Author()
    recorder = Recorder(path)
    recorder.enrol(author, "service")
    recorder.add(key(name), author, role, edition, Recorded({"text": text}))
    recorder.save(whole_run)


def replayed(path, name, author=None):
    author = author or Author()
    replay = Replay(path)
    replay.enrol(author, "service")
    recorded = replay.get(key(name), author)
    return recorded and recorded.reply["text"]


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
    assert replayed(path, "a") == "old"
    assert replayed(path, "b") is None


@pytest.mark.parametrize(("whole_run", "keys"), [(True, ["present-a"]), (False, ["present-a", "released-b"])])
def test_recording_again_replaces_a_released_line(path, whole_run, keys):
    write(path, line("a"), line("b"))
    record(path, "a", "new", whole_run=whole_run)
    assert [fields["key"] for fields in read(path)] == keys
    assert replayed(path, "a") == "new"
    assert replayed(path, "b") == (None if whole_run else "old")


@pytest.mark.parametrize(("source", "text"), [("a", "from a"), ("b", "from b"), ("c", None), (None, None)])
def test_applications_of_one_name_are_recorded_apart(path, source, text):
    for each in ("a", "b"):
        record(path, "same", f"from {each}", Author(each))
    assert replayed(path, "same", Author(source)) == text


def test_each_line_names_its_format_and_any_edition(path):
    record(path, "a", "It is.")
    record(path, "b", "Right.", role="judge", edition=2)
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
