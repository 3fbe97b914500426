"""Bad input gets a short message with the place and the remedy, before any call."""

import pytest

SUITE = "kind: trag\nmodels: [prod]\ncases: [{question: Why, reference: So}]\n"


@pytest.mark.parametrize(
    ("suite", "expected"),
    [
        (SUITE + "ratnig: false\n", ["support.llmeval.yaml:4", "'ratnig'", "Did you mean 'rating'"]),
        (SUITE + "models: [grader]\n", ["support.llmeval.yaml:4", "repeated"]),
        (SUITE.replace("[prod]", "[prdo]"), ["support.llmeval.yaml:2", "Did you mean 'prod'"]),
        (SUITE.replace("trag", "rag"), ["support.llmeval.yaml:1", "Did you mean 'trag'"]),
        ("kind: trag\nmodels: [prod]\ncases: missing.csv\n", ["support.llmeval.yaml:3", "no file missing.csv"]),
        ("kind: trag\nmodels: [prod]\ncases: odd.csv\n", ["odd.csv", "'question' column", "columns:"]),
        (SUITE + "gate:\n  answerable_acuracy: {min: 1}\n", [":5", "Did you mean 'answerable_accuracy'"]),
        (SUITE + "gate:\n  answerable_accuracy: {min: 90}\n", [":5", "from 0 to 1"]),
        (SUITE + "gate:\n  answerable_accuracy:\n    - {min: 0.5}\n    - {mni: 1}\n", [":7", "Did you mean 'min'"]),
        (SUITE + "gate:\n  answerable_accuracy: {min: 1, model: other}\n", [":5", "no model 'other'"]),
        (SUITE + "gate:\n  answerable_accuracy: {max_drop: 5}\n", [":5", "would allow any drop"]),
        (SUITE + "repeats: 0\n", [":4", "repeats is 0"]),
        (
            "kind: trag\nmodels: [prod]\ncases: [{question: q, reference: r, relevant_ids: d1}]\n"
            "checks: [{contains: a, name: mrr}]\n",
            [":4", "'mrr' is a metric already"],
        ),
        (SUITE + "k: []\n", [":4", "k"]),
        (SUITE + "judge: [grader, prod]\n", [":4", "odd number"]),
        (SUITE + "judge: {default: grader, ratings: prod}\n", [":4", "Did you mean 'rating'"]),
        (SUITE + "prompts: [{name: mine, template: Hello}]\n", [":4", "{{question}}"]),
        (SUITE + "prompts: [{name: mine, templte: Hello}]\n", [":4", "Did you mean 'template'"]),
        (SUITE + "\tseed: 1\n", [":4", "not valid YAML"]),
        (SUITE.replace("trag", "safe"), ["needs a search engine"]),
        (SUITE.replace("trag", "arena"), [":2", "at least two models"]),
        ("", ["needs a `kind`"]),
    ],
)
def test_in_a_suite(project, server, suite, expected):
    project.write("support.llmeval.yaml", suite)
    project.write("odd.csv", "foo,bar\n1,2\n")
    project.trag(1, name="fine")
    run = project.evaluate()
    assert run.code == 4
    assert server.calls == []
    assert "Traceback" not in run.out
    for text in expected:
        assert text in run.out


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("support.llmeval.yaml", SUITE + "ratnig: false\n", "support.llmeval.yaml:4"),
        ("support.llmeval.yaml", SUITE + "\tseed: 1\n", "not valid YAML"),
        ("support.llmeval.yaml", SUITE + "gate:\n  answerable_acuracy: {min: 1}\n", "support.llmeval.yaml:5"),
        ("llmeval.yaml", "judge: prod\nmodels:\n  prod: python:absent:answer\n", "llmeval.yaml:3"),
    ],
)
def test_pytest_shows_a_mistake_without_a_traceback(project, server, name, text, expected):
    project.trag(1, name="fine")
    project.write(name, text)
    run = project.run()
    assert run.code == 4
    assert server.calls == []
    assert "Traceback" not in run.out
    assert expected in run.out


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("{provider: openai, model: m, temprature: 0}", "Did you mean 'temperature'"),
        ("{provider: opneai, model: m}", "Did you mean 'openai'"),
        ("{provider: openai}", "'model' is missing"),
        ("{provider: openai, model: '${NOT_SET_ANYWHERE}'}", "NOT_SET_ANYWHERE is not set"),
        ("{provider: openai, model: m, base_url: localhost}", "http://"),
        ("{provider: openai, model: m, system_file: absent.md}", "no file absent.md"),
        ("{provider: python, function: 'absent:answer'}", "No module named 'absent'"),
        ("{provider: answers, file: absent.csv}", "no file absent.csv"),
    ],
)
def test_in_a_model(project, model, expected):
    project.trag(1)
    project.write("llmeval.yaml", f"judge: grader\nmodels:\n  prod: {model}\n  grader: {project.model('judge')}\n")
    run = project.evaluate()
    assert run.code == 4
    assert "llmeval.yaml:3" in run.out
    assert expected in run.out


@pytest.mark.parametrize(
    ("flag", "expected"),
    [
        ("--llmeval-model=prdo=openai:m", "nothing runs 'prdo'"),
        ("--llmeval-model=openai:m", "LABEL=SPEC"),
        ("--llmeval-models=absent", "unknown model label"),
        ("--llmeval-concurrency=0", "whole number"),
        ("--llmeval-refresh=some", "`answers` or `all`"),
        ("--llmeval-shard=5/4", "I/N"),
        ("--llmeval-max-cost=nan", "US dollars"),
        ("--llmeval-max-cost=1", "needs a price for 'prod'"),
        ("--llmeval-replay=absent.jsonl", "no file absent.jsonl"),
        ("--llmeval-baseline=absent", "there is no absent"),
        ("--llmeval-out=pytest.ini/report", "cannot be written"),
        ("--dist=each", "--dist each"),
        ("-knothing_has_this", "leaves no eval"),
    ],
)
def test_in_a_flag(project, server, flag, expected):
    project.trag(1)
    run = project.run(flag)
    assert run.code == 4
    assert server.calls == []
    assert expected in run.out


def test_variables_expand_with_defaults(project, server, monkeypatch):
    monkeypatch.setenv("WHICH", "wrong")
    project.settings(prod=project.model("${WHICH}", temperature="${HEAT:-0.5}"))
    project.trag(1)
    project.evaluate()
    assert server.answers[0].model == "wrong"
    assert server.answers[0].body["temperature"] == 0.5
