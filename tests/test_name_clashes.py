"""No update erases the baseline of another suite."""

import pytest

from pytest_llmeval import evaluate
from pytest_llmeval.core.errors import ConfigError


def update(questions=("One?", "Two?"), check="contains", model="app", **keywords):
    cases = [{"id": f"c{number}", "question": question} for number, question in enumerate(questions)]
    suite = {"kind": "checks", "cases": cases, "checks": [{check: "Yes"}]}
    return evaluate(suite, models={model: lambda question: "Yes"}, update_baseline=True, **keywords)


@pytest.mark.parametrize(
    ("other", "lacking"),
    [({"questions": ["Three?", "Four?"]}, "cases"), ({"check": "equals"}, "checks"), ({"model": "bot"}, "models")],
)
def test_another_mapping_without_a_name_is_refused(project, other, lacking):
    update()
    with pytest.raises(ConfigError, match=f"none of this suite's {lacking}"):
        update(**other)
    assert update(**other, name="checks")


def test_a_mapping_without_a_name_may_be_edited(project):
    update()
    assert update(["One?", "Reworded?", "New?"])


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("checks.llmeval.yaml", None),
        ("Support.llmeval.yaml", "support"),
        ("Support.baseline.json", "support"),
        ("test_app.py", "test_app.test_tone"),
        ("unrelated.txt", "support.answers"),
    ],
)
def test_a_name_that_is_taken_is_refused(project, file, name):
    project.write(file, "@pytest.mark.llmeval")
    with pytest.raises(ConfigError, match="another `name`"):
        update(name=name)
