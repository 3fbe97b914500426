"""`testpaths` hides no suite of the project."""

import pytest

SUITE = {"kind": "checks", "models": ["prod"], "cases": [{"question": "Why?"}], "checks": [{"min_words": 1}]}


@pytest.fixture
def layout(project):
    project.write("pytest.ini", "[pytest]\ntestpaths = tests\n")
    project.write("tests/test_plain.py", "def test_plain(): pass")
    project.write("other/llmeval.yaml", project.read("llmeval.yaml"))
    for name in ("beside", "evals/below", "other/apart", "build/copied"):
        project.write(f"{name}.llmeval.yaml", SUITE)
    return project


def names(run):
    return {suite["name"] for suite in run.report["suites"]}


def test_where_it_holds_no_suite_all_are_run_unless_ignored(layout):
    assert names(layout.run("--ignore=evals")) == {"beside", "apart"}


def test_where_it_holds_suites_only_another_project_is_left_alone(layout):
    layout.write("tests/inside.llmeval.yaml", SUITE)
    assert names(layout.run()) == {"inside", "beside", "below"}


def test_a_named_path_runs_alone(layout):
    assert names(layout.run("evals")) == {"below"}
