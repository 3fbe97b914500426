"""`llmeval init`, `check` and `schema`."""

import json
import shutil
import subprocess

import jsonschema
import pytest
import yaml
from project import ROOT
from server import error


@pytest.fixture
def empty(project):
    (project.path / "llmeval.yaml").unlink()
    return project


def test_init_writes_the_quick_start(empty):
    assert empty.cli("init").code == 0
    run = empty.run(f"--llmeval-replay={ROOT / 'fixtures/quickstart.jsonl'}")
    assert run.code == 0
    assert [suite["kind"] for suite in run.report["suites"]] == ["arena", "safe", "trag", "trag"]
    assert run.gates == ["passed"] * 4


def test_init_brings_no_baseline_of_another_model(empty):
    empty.cli("init", "--model", json.dumps(empty.model("good")), "--judge", json.dumps(empty.model("judge")))
    run = empty.run()
    assert list(empty.path.rglob("*.baseline.json")) == []
    assert {label for suite in run.report["suites"] for label in suite["models"]} == {"candidate"}
    assert "there is no baseline" not in run.flat


def test_init_takes_the_users_models_and_never_overwrites(empty):
    empty.cli("init", "--model", json.dumps(empty.model("good")), "--judge", json.dumps(empty.model("judge")))
    assert empty.cli("check").code == 0
    empty.write("evals/rag.csv", "mine")
    settings = empty.read("llmeval.yaml")
    assert "kept     evals/rag.csv" in empty.cli("init").out
    assert empty.read("evals/rag.csv") == "mine"
    assert empty.read("llmeval.yaml") == settings


def test_init_labels_each_model_and_points_the_arena_at_two(empty):
    models = ("--model=openai:a", "--model={provider: openai, model: b}", "--model=openai:c")
    assert empty.cli("init", *models, "--judge=openai:j").code == 0
    assert yaml.safe_load(empty.read("llmeval.yaml"))["models"] == {
        "candidate": "openai:a",
        "rival": {"provider": "openai", "model": "b"},
        "rival2": "openai:c",
        "grader": "openai:j",
    }
    assert yaml.safe_load(empty.read("evals/arena.llmeval.yaml"))["models"] == ["candidate", "rival"]


@pytest.mark.parametrize(("name", "items"), [("thai", 672), ("everyday", 60), ("facts", 12)])
def test_a_bundled_suite_uses_the_projects_labels(project, name, items):
    project.settings(other=project.model("wrong"))
    project.cli("init", name)
    assert f"{items} tests collected" in project.run("--co", "-q").out


def test_the_workflow_passes_actionlint(empty):
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is absent")
    empty.cli("init", "--github")
    linted = subprocess.run(["actionlint", ".github/workflows/llmeval.yml"], capture_output=True, text=True)
    assert linted.stdout == ""
    assert linted.returncode == 0


def test_check_tries_each_service_once_and_says_what_to_fix(project, server):
    project.trag(5)
    project.safe("Hello")
    project.run()
    server.calls.clear()
    server.script = lambda call: error(401, "bad key") if call.judged else None
    run = project.cli("check")
    assert run.code == 1
    assert len(server.calls) == 2
    assert "ok model prod (good)" in run.flat
    assert "ok search local" in run.flat
    assert "FIX judge grader" in run.flat
    project.trag(1, ratnig=True)
    run = project.cli("check")
    assert run.code == 4
    assert "Did you mean 'rating'" in run.out
    assert len(server.calls) == 2


def test_the_schemas_take_our_files_and_refuse_mistakes(project):
    schemas = {
        name: jsonschema.Draft202012Validator(json.loads(project.cli("schema", name).out))
        for name in ("settings", "suite")
    }
    for path in (*ROOT.glob("suites/**/*llmeval.yaml"), *ROOT.glob("examples/*/*llmeval.yaml")):
        schemas["settings" if path.name == "llmeval.yaml" else "suite"].validate(yaml.safe_load(path.read_bytes()))
    schemas["suite"].validate(
        {"kind": "trag", "models": "a", "gate": {"m": [{"min": 1}]}, "prompts": ["strict", {"name": "a"}]}
    )
    assert not schemas["suite"].is_valid({"kind": "trag", "max_steps": 1})
    assert not schemas["suite"].is_valid({"kind": "safe", "gate": {"m": {"mni": 1}}})
    assert not schemas["settings"].is_valid({"models": {"a": {"provider": "hf", "model": "m", "base_url": "x"}}})
