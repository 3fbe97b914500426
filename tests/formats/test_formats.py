"""Stored data opens in every later release. The samples in fixtures/formats are never edited: add new ones."""

import re
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from project import ROOT, UPDATE, Outcome

from pytest_llmeval.formats.baseline import read_baseline

SAMPLES = ROOT / "fixtures/formats"
CACHE = "--llmeval-cache=cache"


def lay_out(number, project, monkeypatch):
    """Without torch, a call to a local model or judge fails."""
    shutil.copytree(SAMPLES / number, project.path, dirs_exist_ok=True)
    monkeypatch.setitem(sys.modules, "torch", None)
    return project


@pytest.fixture
def first(project, monkeypatch):
    return lay_out("1", project, monkeypatch)


@pytest.fixture
def second(project, monkeypatch):
    """Its README.md says what each file holds."""
    monkeypatch.delenv("SHOP_RELEASE", raising=False)
    return lay_out("2", project, monkeypatch)


@pytest.fixture
def third(project, monkeypatch):
    return lay_out("3", project, monkeypatch)


def stored(name):
    return Outcome(0, "", SAMPLES / "2" / name)


def statuses(run):
    found = {}
    for suite in run.report["suites"]:
        found[suite["name"]] = suite["status"]
        for gate in suite["gates"]:
            found[suite["name"], gate["id"]] = gate["status"]
    return found


def moves(run):
    return {suite["name"]: [suite["worse"], suite["better"]] for suite in run.report["suites"]}


def rounded(number):
    return None if number is None else round(number, 6)


def figures(run):
    found = {}
    for key, estimate in run.figures().items():
        found[key] = [rounded(estimate[part]) for part in ("value", "low", "high", "n")]
    return found


def items(run):
    found = {}
    for result in run.results:
        found[result["suite"], result["id"]] = {
            "outcome": result["outcome"],
            "scores": {name: rounded(score) for name, score in result["scores"].items()},
            "blame": result.get("blame"),
            "answers": [answer["text"] for answer in result["answers"]],
        }
    return found


def never_ask_again(project):
    """Further tries are new requests, which no older cache could hold."""
    for path in project.path.glob("*.llmeval.yaml"):
        if "top_up" not in path.read_text():
            path.write_text(path.read_text() + "top_up: 1\n")
    tests = project.path / "test_shop.py"
    tests.write_text(tests.read_text().replace("gate=", "top_up=1, gate="))


def assert_no_request(run):
    assert run.report["answers"]["fresh"] == 0
    assert [row for row in run.report["usage"] if row["fresh"]] == []


def assert_same(now, then):
    # A check that no rule names has no verdict in a stored run, and has one now if it got worse.
    assert statuses(now).items() >= statuses(then).items()
    assert {name: moves(now)[name] for name in moves(then)} == moves(then)
    assert figures(now) == figures(then)
    assert items(now) == items(then)


def stored_results(folder):
    found = {}
    for path in (SAMPLES / "2").glob("*.baseline.json"):
        for result in read_baseline(folder / path.name).results.values():
            found[path.name, result.id] = [result.outcome, result.scores, result.best_scores, result.answer]
    return found


def test_the_first_cache_and_baseline(first):
    run = first.run(CACHE)
    assert run.code == 0
    assert run.gates == ["passed"]
    assert "no case got worse" in run.flat
    assert_no_request(run)


def test_the_first_recording(first):
    assert first.run("--llmeval-replay=calls.jsonl").code == 0


def test_the_first_run_and_battle_log(first):
    assert "llmeval passed" in first.cli("report", "run").out
    assert first.cli("compare", "run", "run").code == 0
    assert first.cli_json("rate", "battles.jsonl")["battles"] > 0


@pytest.mark.parametrize("source", [CACHE, "--llmeval-replay=calls.jsonl"])
def test_a_cache_or_a_recording_gives_the_run_that_was_stored(second, source):
    log = second.read("battles.jsonl")
    run = second.run(source)
    assert run.code == 0, run.out
    assert_no_request(run)
    assert_same(run, stored("run"))
    assert "87% of a drop (by its audit)" in run.flat
    assert "overruled the judge on 1 answer" in run.flat
    assert second.read("battles.jsonl") == log


def test_baselines_fail_a_broken_release_as_they_did(second, monkeypatch):
    monkeypatch.setenv("SHOP_RELEASE", "3")
    shutil.copy(second.path / "changed/support.csv", second.path)
    run = second.run(CACHE, "--llmeval-max-calls=0", "support.llmeval.yaml", "tickets.llmeval.yaml")
    assert run.code == 1, run.out
    assert_no_request(run)
    then = stored("failed")
    assert moves(run).items() >= moves(then).items()
    # The other suite is red after one round now, where it took three and stayed inconclusive.
    assert run.report["suites"][1]["status"] == "failed"
    for read in (figures, items):
        assert {key: value for key, value in read(run).items() if key[0] == "support"}.items() <= read(then).items()
    assert_tells_of_the_broken_release(run)


def assert_tells_of_the_broken_release(shown):
    assert "0.90 to 0.00" in shown.flat
    assert "8 lost their passage, 1 had it and answered wrongly" in shown.flat
    assert "the version of prod went from 2 to 3" in shown.flat
    assert "1 added, 1 edited, 1 removed" in shown.flat


def test_an_update_changes_no_case_and_remembers_the_best_run(second):
    before = stored_results(second.path)
    never_ask_again(second)
    run = second.run(CACHE, UPDATE)
    assert run.code == 0, run.out
    assert_no_request(run)
    assert stored_results(second.path) == before
    assert "best accepted run (0.91) it has drifted by -0.09" in run.flat


def test_a_stored_run_is_a_baseline(second):
    for path in second.path.glob("*.baseline.json"):
        path.unlink()
    run = second.run(CACHE, "--llmeval-baseline=run")
    assert run.code == 0, run.out
    assert_no_request(run)
    assert statuses(run) == statuses(stored("run"))


def test_a_passed_run_is_rendered_again(second):
    shown = second.cli("report", "run")
    assert "llmeval passed" in shown.flat
    assert "87% of a drop (by its audit)" in shown.flat
    assert "Warning: 1 answerable case without relevant ids" in shown.flat
    assert "overruled the judge on 1 answer" in shown.flat
    assert "1 unscored: saved.jsonl has no answer to this case" in shown.flat
    assert "1 good, 1 skipped" in shown.flat
    assert "Please confirm first." in second.read("run/report.html")
    assert "ค่าโอนครั้งละ 5 บาท" in second.read("run/cases.csv")


def test_a_failed_run_is_rendered_again(second):
    shown = second.cli("report", "failed")
    assert "llmeval failed" in shown.flat
    assert_tells_of_the_broken_release(shown)
    assert "3 of at most 3 rounds" in shown.flat
    assert "0.90 to 0.00" in second.read("failed/report.md")


def test_stored_runs_are_compared(second):
    assert second.cli("compare", "run", "run").code == 0
    compared = second.cli("compare", "run", "failed")
    assert compared.code == 1
    assert "0.90 to 0.00" in compared.flat
    assert "8 lost their passage, 1 had it and answered wrongly" in compared.flat
    assert "1 added, 1 edited, 1 removed" in compared.flat


def test_stored_shards_are_merged(second):
    merged = second.cli("merge", "shard1", "shard2")
    assert merged.code == 0, merged.out
    assert {suite["name"] for suite in merged.report["suites"]} == {
        "agent",
        "tickets",
        "test_shop",
        "test_shop.test_answers",
    }
    for read in (statuses, figures, items):
        whole = read(stored("run"))
        assert read(merged) == {key: whole[key] for key in read(merged)}


def test_a_stored_run_gives_the_sample_that_was_labelled(second):
    assert second.cli("label", "run", "--suite=support", "--sample=4", "--out=again.csv").code == 0
    labelled = [line.removesuffix("correct") for line in second.read("labels.csv").splitlines()]
    again = second.read("again.csv").splitlines()
    assert [row.partition(",")[0] for row in again] == [row.partition(",")[0] for row in labelled]


def test_a_battle_log_is_rated(second):
    rated = second.cli_json("rate", "battles.jsonl")
    assert rated["battles"] == 3  # two more were fought by an earlier release of prod
    ratings = {label: round(model["bradley_terry"]["value"]) for label, model in rated["models"].items()}
    assert ratings == {"prod": 1199, "brief": 1000, "vague": 801}


@pytest.mark.parametrize(
    ("file", "arguments"),
    [
        ("cache/calls.sqlite", ["tiny.llmeval.yaml", CACHE]),
        ("calls.jsonl", ["tiny.llmeval.yaml", "--llmeval-replay=calls.jsonl"]),
        ("tiny.baseline.json", ["tiny.llmeval.yaml", UPDATE]),
        ("run/report.json", ["tiny.llmeval.yaml", "--llmeval-baseline=run"]),
        ("support.audit.json", ["support.llmeval.yaml"]),
        ("battles.jsonl", ["logged.llmeval.yaml"]),
    ],
)
def test_a_newer_format_is_refused_and_left_alone(second, file, arguments):
    if file.endswith("sqlite"):
        with closing(sqlite3.connect(file)) as database:
            database.execute("PRAGMA user_version = 99")
    else:
        second.write(file, re.sub(r'"format": \d+', '"format": 99', second.read(file)))
    before = (second.path / file).read_bytes()
    run = second.run(*arguments)
    assert run.code == 4
    assert "format 99" in run.flat
    assert "Upgrade" in run.flat
    assert (second.path / file).read_bytes() == before


@pytest.mark.parametrize("source", [CACHE, "--llmeval-replay=calls.jsonl"])
def test_the_third_cache_recording_and_run(third, source):
    run = third.evaluate(source)
    assert_no_request(run)
    assert_same(run, Outcome(0, "", SAMPLES / "3/run"))
    assert third.cli("compare", "run", "llmeval-report").code == 0


def test_a_baseline_in_two_files(project, monkeypatch):
    lay_out("4", project, monkeypatch)
    baseline = read_baseline(project.path / "tickets.baseline.json")
    assert [acceptance.reason for acceptance in baseline.acceptances] == ["Refunds have a team of their own"]
    assert baseline.drift["prod", "", "category"] == 0.25
    assert baseline.results["prod-invoice-r2"].answer == "billing: write to [email]"
    assert [result["match"] for result in project.evaluate().results] == ["same"] * 8
