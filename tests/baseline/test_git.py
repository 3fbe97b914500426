"""A baseline in a real repository: what is committed, and what merges make of it. The cases are model-written."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from isolation import forget_watched_files
from project import BASELINE, UPDATE
from records import result
from server import Response

from pytest_llmeval import evaluate
from pytest_llmeval.formats.baseline import read_baseline, write_baseline
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.contract import Acceptance, CheckTerms, Loss, LossKind, Terms
from pytest_llmeval.model.rule import Rule
from pytest_llmeval.model.setup import Recorded

ANSWERS = "support.answers.baseline.json"
PRIVATE = "support.answers.private.json"
CASES = "question\nWhere is the zebra of somchai@example.com?\nHow old is my zebra?\n"
SUITE = {"kind": "checks", "cases": "cases.csv", "checks": [{"contains": "a"}], "gate": {"pass_rate": {"min": 0.1}}}


def git(*arguments):
    return subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@b", *arguments], capture_output=True)


def commit():
    git("add", "-A")
    git("commit", "-m", "Update")


def is_ignored(name):
    return git("check-ignore", "--no-index", name).returncode == 0


def is_kept_out(suite):
    private = f"{suite}.answers.private.json"
    return Path(private).exists() and is_ignored(private) and not Path(f"{suite}.answers.baseline.json").exists()


@pytest.fixture
def team(project):
    project.write("app.py", "def answer(question):\n    return question\n")
    project.write("cases.csv", CASES)
    project.settings(prod={"provider": "python", "function": "app:answer"})
    project.suite(**SUITE)
    return project


@pytest.fixture
def repository(team):
    git("init", "-b", "main")
    return team


def baseline_of(scores, **fields):
    results = [result(case, score, id=f"prod-c{case}") for case, score in scores.items()]
    return Baseline("s", {each.id: each for each in results}, **fields)


GOOD = dict.fromkeys(range(30), 1)


def merges_cleanly(ours, theirs, *options):
    Path(".gitattributes").write_text("*.answers.baseline.json -diff merge=union\n")
    for date, branch, baseline in (("1", "main", baseline_of(GOOD)), ("2", "theirs", theirs), ("3", "ours", ours)):
        git("checkout", "-b", branch, "main")
        write_baseline(Path(BASELINE), replace(baseline, recorded=Recorded(date)))
        commit()
    return git(*options, "merge", "theirs").returncode == 0


def stored():
    return read_baseline(Path(BASELINE))


def test_branches_that_change_and_add_different_cases_merge(repository):
    ours = GOOD | dict.fromkeys(range(0, 10, 2), 0) | {30: 1}
    theirs = GOOD | dict.fromkeys(range(1, 10, 2), 0) | {31: 1}
    assert merges_cleanly(baseline_of(ours), baseline_of(theirs))
    assert stored().results == baseline_of(GOOD | dict.fromkeys(range(10), 0) | {30: 1, 31: 1}).results
    assert json.loads(repository.read(ANSWERS))


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_a_conflict_keeps_both_contracts_and_neither_result(repository, style):
    def side(name, score, limit):
        terms = Terms({"rate": [Rule(min=limit)]}, limit, [CheckTerms(name, {"contains": name})])
        loss = Loss(LossKind.CHECK_REMOVED, name)
        accepted = Acceptance("Meant.", "2026-01-02", [loss], name)
        return baseline_of(GOOD | {3: score}, terms=terms, acceptances=[accepted], unaccepted=[loss])

    assert not merges_cleanly(side("a", 0, 0.1), side("b", 0.5, 0.2), "-c", f"merge.conflictStyle={style}")
    merged = stored()
    assert merged.conflicts == ("c3",)
    assert len(merged.results) == 29
    assert merged.terms.rules == {"rate": [Rule(min=0.1), Rule(min=0.2)]}
    assert merged.terms.max_unscored == 0.1
    assert [check.name for check in merged.terms.checks] == ["a", "b"]
    assert [acceptance.id for acceptance in merged.acceptances] == ["a", "b"]
    assert [loss.subject for loss in merged.unaccepted] == ["a", "b"]


def test_a_union_of_two_results_is_a_conflict_too(repository):
    repository.write(".git/info/attributes", "*.baseline.json merge=union\n")
    assert merges_cleanly(baseline_of(GOOD | {3: 0}), baseline_of(GOOD | {3: 0.5}))
    assert stored().conflicts == ("c3",)


def test_an_update_replaces_the_old_attribute(repository):
    repository.write(".gitattributes", "*.baseline.json merge=union\r\n*.png binary")
    assert "Commit .gitattributes too" in repository.evaluate(UPDATE).flat
    marks = "*.png binary\n*.answers.baseline.json linguist-generated -diff merge=union\n"
    assert repository.read(".gitattributes") == marks
    assert not is_ignored(ANSWERS)
    assert ".gitattributes" not in repository.evaluate(UPDATE).flat


@pytest.mark.parametrize("is_under_git_yet", [True, False])
def test_no_text_of_ignored_cases_is_committed(team, is_under_git_yet):
    team.write(".gitignore", "cases.csv")
    if is_under_git_yet:
        git("init")
    team.evaluate(UPDATE)
    git("init")
    commit()
    assert git("grep", "zebra").stdout == b""
    assert git("grep", "-l", "tries").stdout == f"{BASELINE}\n".encode()
    git("clean", "-fX", PRIVATE)
    assert [line["match"] for line in team.evaluate().results] == ["same", "same"]


@pytest.mark.parametrize(("name", "is_private"), [("notes.txt", True), (".env", False)])
def test_what_an_application_quotes_from_an_ignored_file_is_not_committed(repository, name, is_private):
    repository.write(".gitignore", f"{name}\n")
    repository.write(name, "a giraffe")
    repository.write("app.py", f"def answer(question):\n    return open({name!r}).read()\n")
    repository.settings(prod={"provider": "python", "function": "app:answer", "version": "1"})
    repository.evaluate()
    forget_watched_files()  # so that the update has only stored replies to go by
    repository.evaluate(UPDATE)
    assert is_kept_out("support") == is_private


def test_nor_is_a_database_that_it_opens_by_an_address(repository):
    repository.write(".gitignore", "*.db\n")
    repository.write("shop.db", b"")
    opening = "sqlite3.connect('file:shop.db?mode=ro', uri=True).close()"
    repository.write("app.py", f"import sqlite3\ndef answer(question):\n    return {opening} or 'a'\n")
    repository.evaluate(UPDATE)
    assert is_kept_out("support")


@pytest.mark.parametrize(
    "reading",
    ["open('.cache/notes').read()", "open('link').read()", "(open('notes').read(), open('notes', 'a').close())[0]"],
)
def test_however_it_is_read(repository, reading):
    repository.write(".gitignore", "notes\n")
    for name in ("notes", ".cache/notes"):
        repository.write(name, "a giraffe")
    Path("link").symlink_to("notes")
    repository.write("app.py", f"def answer(question):\n    return {reading}\n")
    repository.evaluate(UPDATE)
    assert is_kept_out("support")


QUOTING_TEST = """
import pytest
from app import answer

@pytest.mark.llmeval(cases="cases.csv", gate={"regression": True})
def test_it(case, llmeval):
    llmeval.assert_contains(answer(case.question), "a")
"""


@pytest.mark.parametrize("flags", [[], ["-n", "1"]])
def test_nor_is_what_a_test_quotes(repository, flags):
    repository.write(".gitignore", "notes.txt\n")
    repository.write("notes.txt", "a giraffe")
    repository.write("app.py", "NOTES = open('notes.txt').read()\nanswer = lambda question: NOTES\n")
    repository.write("conftest.py", "import app\n")
    repository.write("test_it.py", QUOTING_TEST)
    assert repository.run(UPDATE, "test_it.py", *flags).code == 0
    assert is_kept_out("test_it.test_it")


def test_nor_are_the_values_of_the_environment(repository, monkeypatch):
    monkeypatch.setenv("SYSTEM_PROMPT", "You are the giraffe that guards our prices.")
    monkeypatch.setenv("HOOK", f"{repository.server.url}/giraffe-8f3a/ask?code=k3y4h00k9z")
    repository.server.script = lambda call: Response({"answer": "a"})
    repository.write(".gitignore", ".env\n")
    repository.write(".env", "SHARE_TOKEN='giraffe9c1d77e2'\n")
    repository.write("app.py", "def answer(question):\n    return 'a/' + open('.env').read()[13:-2]\n")
    repository.write("chat.py", "def answer(messages):\n    return 'a'\n")
    models = {
        "hook": {"provider": "http", "url": "${HOOK}", "body": {"q": "{{question}}"}, "answer": "answer"},
        "chat": {"provider": "python", "function": "chat:answer", "system": "${SYSTEM_PROMPT}"},
        "prod": {"provider": "python", "function": "app:answer"},
    }
    repository.settings(**models)
    for label in models:
        repository.suite(label, **SUITE | {"models": [label]})
    assert repository.evaluate(UPDATE).code == 0
    commit()
    assert git("grep", "-l", "giraffe").stdout == b""
    assert not any(suite["since_baseline"]["changes"] for suite in repository.evaluate().report["suites"])


WITH_A_PROMPT = """
import pytest

@pytest.mark.llmeval(cases="cases.csv", gate={"regression": True})
@pytest.mark.parametrize("system", ["You are the giraffe that guards our prices.", "gpt-4o"])
def test_it(case, system, llmeval):
    llmeval.assert_contains(system + case.question, "a")
"""


def test_a_text_that_a_test_has_as_a_parameter_is_not_committed(repository):
    repository.write("test_it.py", WITH_A_PROMPT)
    repository.run(UPDATE, "test_it.py")
    commit()
    assert git("grep", "-l", "giraffe", "--", "*.json").stdout == b""
    assert "gpt-4o" in repository.read("test_it.test_it.baseline.json")
    assert repository.run("test_it.py").code == 0


def test_cases_outside_the_repository_are_private(repository, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "cases.csv"
    outside.write_text(CASES)
    repository.suite(**SUITE | {"cases": str(outside)})
    repository.evaluate(UPDATE)
    assert is_kept_out("support")


def test_ignored_saved_answers_are_private(repository):
    repository.write("saved.csv", "question,response\nHow old is my zebra?,a year\n")
    repository.write(".gitignore", "saved.csv\n")
    repository.settings(prod={"provider": "answers", "file": "saved.csv"})
    repository.evaluate(UPDATE)
    assert is_kept_out("support")


@pytest.mark.parametrize(("cases", "is_private"), [([{"question": "A zebra?"}], True), ("cases.csv", False)])
def test_cases_from_code_are_private(repository, cases, is_private):
    suite = SUITE | {"cases": cases, "models": ["prod"]}
    evaluate(suite, name="coded", models={"prod": lambda question: "a"}, update_baseline=True)
    assert is_kept_out("coded") == is_private


def test_cases_that_are_ignored_later(repository):
    repository.evaluate(UPDATE)
    commit()
    repository.write(".gitignore", "*.csv\n")
    repository.write("cases.csv", repository.read("cases.csv").replace("?", " in private?"))
    assert "in private" in repository.read("cases.csv")
    assert f"{ANSWERS} is now {PRIVATE}" in repository.evaluate(UPDATE).flat
    assert "in private" in repository.read(PRIVATE)
    assert is_kept_out("support")


@pytest.mark.parametrize(
    ("answer", "ignored", "warned_of"),
    [
        ("Write to a@example.com.", "", "personal data"),
        ("Fine.", "cases.csv", "kept out of git"),
        ("Write to a@example.com.", BASELINE, None),
        ("Fine.", "", None),
    ],
)
def test_a_committed_format_2_that_leaks_is_warned_of(repository, answer, ignored, warned_of):
    line = {"id": "prod-0812345678", "case": "0812345678", "model": "prod", "answers": [{"text": answer}]}
    repository.write(BASELINE, json.dumps({"format": 2, "suite": "support", "cases": [line]}))
    repository.write(".gitignore", ignored)
    commit()
    warnings = [text for text in repository.evaluate().notices if "history keeps it" in text]
    assert len(warnings) == bool(warned_of)
    assert all(warned_of in text for text in warnings)
