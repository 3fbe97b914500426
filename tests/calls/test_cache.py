"""A paid call is made once, and a stale one never passes for fresh."""

import json
import sqlite3
from contextlib import closing

import pytest
from calling import ask, hosted
from hypothesis import given
from hypothesis import strategies as st
from project import cases

from pytest_llmeval.core.text import digest

CACHE = ".llmeval/calls.sqlite"


@pytest.mark.parametrize(
    "change",
    [
        {"temperature": 0.5},
        {"version": "2"},
        {"max_tokens": 9},
        {"extra_body": {"a": 1}},
        {"model": "other"},
    ],
)
def test_what_changes_the_reply_changes_the_key(server, tmp_path, change):
    ask(tmp_path, hosted(server))
    ask(tmp_path, hosted(server))
    ask(tmp_path, hosted(server, **change))
    assert len(server.answers) == 2


def test_a_system_prompt_changes_the_key(project, server):
    project.trag(1)
    project.run()
    project.settings(prod=project.model("good", system="Be brief."))
    project.run()
    assert len(server.answers) == 2


def test_edits_to_files_change_the_key(project, server):
    project.settings({"judge_prompts": {"answerable": "judge.md"}}, prod=project.model("good", system_file="system.md"))
    project.write("judge.md", "Grade {{answer}}.")
    project.write("system.md", "One.")
    project.trag(1)
    counts = []
    for edit in (
        lambda: None,
        lambda: project.write("judge.md", "Mark it."),
        lambda: project.write("system.md", "Two."),
        lambda: project.trag(cases=cases(1, context="It is v0x. More.")),
    ):
        edit()
        project.run()
        counts.append((len(server.answers), len(server.judgements)))
    assert counts == [(1, 1), (1, 2), (2, 2), (3, 3)]


def test_keys_labels_limits_and_order_do_not(project, server, monkeypatch):
    monkeypatch.setenv("KEY", "sk-another-key")
    project.settings(prod=project.model("good", extra_body={"a": 1, "b": 2}))
    project.trag(1)
    project.run()
    project.settings(renamed=project.model("good", extra_body={"b": 2, "a": 1}, api_key_env="KEY", timeout=9, rpm=999))
    project.trag(1, models=["renamed"])
    assert project.spawn("--llmeval-concurrency=1").code == 0
    assert len(server.calls) == 2


@given(st.dictionaries(st.text(), st.integers() | st.text()), st.text(), st.text(min_size=1))
def test_a_key_ignores_order_and_keeps_its_parts_apart(settings, first, second):
    assert digest(settings) == digest(dict(reversed(settings.items())))
    assert digest(first, second) != digest(first + second, "")


def test_repeats_are_calls_of_their_own(project, server):
    replies = iter("xyz")
    server.script = lambda call: None if call.judged else next(replies)
    project.trag(1, repeats=3, gate="report")
    first = [result["answer"] for result in project.run().results]
    assert sorted(first) == ["x", "y", "z"]
    assert [result["answer"] for result in project.run().results] == first
    assert len(server.answers) == 3


def test_identical_calls_in_flight_are_made_once(project, server):
    server.delay = 0.05
    project.settings(twin=project.model("good"))
    project.trag(2, models=["prod", "twin"])
    assert project.run().code == 0
    assert len(server.calls) == 4


@pytest.mark.parametrize(("what", "judgements"), [("answers", 2), ("all", 4)])
def test_refresh(project, server, what, judgements):
    project.trag(2)
    project.run()
    project.run(f"--llmeval-refresh={what}")
    assert len(server.answers) == 4
    assert len(server.judgements) == judgements


def test_a_recording_replays_with_no_server_or_key(project, server, monkeypatch):
    monkeypatch.setenv("KEY", "sk-recorded-with")
    project.settings(prod=project.model("good", api_key_env="KEY"))
    project.trag(3)
    figures = project.run("--llmeval-record=calls.jsonl").figures()
    keys = [json.loads(line)["key"] for line in project.read("calls.jsonl").splitlines()]
    assert len(keys) == 6
    assert keys == sorted(keys)
    monkeypatch.delenv("KEY")
    replay = project.run("--llmeval-replay=calls.jsonl", "--llmeval-cache=unused")
    assert replay.code == 0
    assert replay.figures() == figures
    assert len(server.calls) == 6
    assert "This is a replay" in replay.flat
    project.trag(4)
    changed = project.run("--llmeval-replay=calls.jsonl")
    assert changed.code == 10
    assert len(server.calls) == 6
    assert "not in the recording" in changed.flat


def test_a_damaged_cache_is_named_and_left_alone(project):
    project.trag(1)
    project.write(CACHE, "not a database, but somebody's data" * 9)
    run = project.run()
    assert run.code == 4
    assert "damaged" in run.out
    assert project.read(CACHE).startswith("not a database")


def test_a_cache_that_cannot_be_written_costs_only_itself(project, server):
    project.trag(1)
    project.run()
    with closing(sqlite3.connect(project.path / CACHE)) as database:
        database.execute("CREATE TRIGGER full BEFORE INSERT ON calls BEGIN SELECT RAISE(ABORT, 'disk is full'); END")
    project.trag(2)
    run = project.run()
    assert run.code == 0
    assert len(server.calls) == 4
    assert "cannot be written (disk is full)" in run.flat


def test_a_run_from_a_subfolder_finds_the_cache(project, server, monkeypatch):
    project.trag(1, name="evals/support")
    project.run()
    monkeypatch.chdir("evals")
    assert project.run().code == 0
    assert len(server.calls) == 2


def test_two_runs_share_one_cache(project, server):
    project.trag(30)
    processes = [project.start_ours(f"--llmeval-out=out{n}") for n in range(2)]
    assert [project.finish(process).code for process in processes] == [0, 0]
    server.calls.clear()
    assert project.run().code == 0
    assert server.calls == []


def test_the_cache_command_shows_and_prunes(project):
    project.trag(2)
    project.run()
    assert "good answer 2" in project.cli("cache").flat
    assert project.cli("cache", "prune").code == 4
    assert "Removed 0 calls" in project.cli("cache", "prune", "--older-than=1").out
    assert "Removed 2 calls" in project.cli("cache", "prune", "--model=judge").out
    assert [row["fresh"] for row in project.run().report["usage"]] == [0, 2]
