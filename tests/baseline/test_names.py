"""A case keeps its identity, and finds its baseline, whatever changes around it. The cases are model-written."""

import json
import shutil

import pytest
from project import BASELINE, UPDATE

from pytest_llmeval.core.text import digest

ANSWERS = "support.answers.baseline.json"
GATE = {"pass_rate": {"regression": True}}


def tickets(has_ids=False):
    rows = []
    for number in range(4):
        row = {"id": f"c{number}"} if has_ids else {}
        details = f"The details of ticket {number}, at some length"
        rows.append(
            row | {"title": f"Ticket {number}", "details": details, "label": "a", "notes": f"{details} and more"}
        )
    return rows


@pytest.fixture
def run(project):
    project.write("app.py", "def answer(question):\n    return 'a'\n")
    project.settings(prod={"provider": "python", "function": "app:answer"})

    def run(rows, *flags, template="{{title}}", **keys):
        usual = {"kind": "checks", "checks": [{"equals": "{{label}}"}], "gate": GATE}
        project.suite(cases=rows, prompts=[{"name": "p", "template": template}], **usual | keys)
        return project.evaluate(*flags)

    return run


def identities(outcome):
    return [[line["id"], line["case_version"]] for line in outcome.results]


def matches(outcome):
    return [line.get("match") for line in outcome.results]


@pytest.mark.parametrize("has_ids", [True, False])
def test_identity_depends_on_no_prompt_check_note_or_other_case(run, has_ids):
    rows = tickets(has_ids)
    before = identities(run(rows))
    rows[0] |= {"label": "b", "notes": "Corrected."}
    rows.append(rows[1] | {"id": "c9", "title": "A very long title. " * 50, "details": "Other details of some length"})
    now = run(rows, template="{{title}} {{details}}", checks=[{"not_equals": "{{notes}}"}])
    assert identities(now)[:4] == before


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_baseline_by_the_former_rule_pairs_under_another_template(project, run, has_ids):
    lines = []
    for row in tickets(has_ids):
        case = row.get("id") or digest([row["title"]], length=10)
        version = digest(row["title"], [], None, None, length=10)
        lines.append({"id": f"prod-p-{case}", "case": case, "model": "prod", "prompt": "p", "case_version": version})
    project.write(BASELINE, json.dumps({"format": 2, "suite": "support", "cases": lines}))
    assert matches(run(tickets(has_ids), template="{{details}}")) == ["same"] * 4


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (tickets(has_ids=True), ["same"] * 4),
        ([row | {"story": row["notes"] * 2} for row in tickets()], ["same"] * 4),
        ([*tickets(), tickets()[0] | {"title": "Another"}], [*["same"] * 4, None]),
        (
            [*tickets()[:3], tickets()[3] | {"details": "Something else, and just as long as that"}],
            [*["same"] * 3, None],
        ),
    ],
    ids=["given ids", "a wordier column", "a twin", "another case"],
)
def test_a_case_whose_default_id_changes(run, rows, expected):
    run(tickets(), UPDATE)
    assert matches(run(rows)) == expected


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_run_by_the_former_rule_is_compared(project, run, has_ids):
    folder = run(tickets(has_ids)).folder
    shutil.copytree(folder, project.path / "earlier")
    lines = []
    for line in run(tickets(has_ids)).results:
        line["id"], line["case"], line["case_version"] = line["data"].pop("alias")
        lines.append(json.dumps(line) + "\n")
    project.write("earlier/results.jsonl", "".join(lines))
    assert "no case got worse" in project.cli("compare", "earlier", folder).flat


def test_one_id_on_rows_that_ask_different_things_is_refused(run):
    rows = tickets(has_ids=True)
    assert "already used by a different case" in run([*rows, rows[0] | {"title": "Another"}]).flat


def test_ids_and_groups_are_found_without_the_answers(project, run):
    rows = [row | {"tags": ["Fees"]} for row in tickets()]
    rows[0]["id"] = "somchai@example.com"
    run(rows, UPDATE, repeats=2)
    (project.path / ANSWERS).unlink()
    project.settings(main={"provider": "python", "function": "app:answer", "was": "prod"})
    lines = run(rows, models=["main"], repeats=2).results
    assert [line["baseline"]["id"] for line in lines] == [line["id"] for line in lines]
    assert [line["baseline"]["groups"] for line in lines] == [{"tag": ["Fees"]}] * 8
    assert [line["baseline"]["answer"] for line in lines] == [None] * 8


OWN_TESTS = """
import pytest

@pytest.mark.llmeval(gate={"regression": True})
@pytest.mark.parametrize("animal", ["a zebra", "two zebras"])
def test_alone(animal):
    assert "a " in animal

@pytest.mark.llmeval(gate={"regression": True}, cases=[{"question": "Why?"}], repeats=2, by=[])
@pytest.mark.parametrize("animal", ["a zebra", "two zebras"])
def test_with_cases(case, animal):
    assert "a " in animal
"""


def test_own_tests_are_found_without_their_parameters(project):
    project.write("test_app.py", OWN_TESTS)
    project.run(UPDATE)
    for path in project.path.glob("*.answers.baseline.json"):
        path.unlink()
    assert "zebra" not in "".join(path.read_text() for path in project.path.glob("*.baseline.json"))
    lines = [line for line in project.run().results if line["baseline"]]
    assert len(lines) == 6
    assert [line["baseline"]["outcome"] for line in lines] == [line["outcome"] for line in lines]


def test_the_page_shows_no_missing_answer_as_empty(project, run, browse):
    run(tickets(), UPDATE)
    (project.path / ANSWERS).unlink()
    page = browse(run(tickets()).folder / "report.html")
    page.locator(".case summary").first.click()
    assert "Its answer is not at hand." in page.locator(".case").first.inner_text()
    assert page.locator(".case .sides").count() == 0
