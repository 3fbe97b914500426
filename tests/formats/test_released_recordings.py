"""What a released version wrote still answers its suite, with no model. fixtures/released is never edited."""

import shutil

import pytest
from project import ROOT

RELEASED = ROOT / "fixtures/released/0.1.0"


@pytest.fixture
def released(project):
    def lay_out(name):
        shutil.copytree(RELEASED / name, project.path, dirs_exist_ok=True)
        return project

    return lay_out


def test_its_answers_outlast_the_short_prompts_of_their_judge(released):
    project = released("quickstart")
    run = project.run("--llmeval-replay=calls.jsonl")
    assert run.code == 10
    assert "record again" in run.flat
    assert run.report["answers"]["replayed"] > 0
    assert all(result["answers"] for result in run.results)


def test_an_nli_judges_whole_verdicts_and_their_baseline(released):
    smaller = "--llmeval-model=prod={provider: hf, model: HuggingFaceTB/SmolLM2-135M-Instruct, max_tokens: 32}"
    run = released("regression").run(smaller, "--llmeval-replay=after.jsonl")
    assert run.code == 1
    assert "0.93 to 0.38" in run.flat
    assert "stored by an earlier release" in run.flat
