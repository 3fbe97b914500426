"""A baseline as a committed file: diffs, merges, renames and updates."""

import json
import shutil

from project import BASELINE, REGRESSION, ROOT, UPDATE, reason


def test_only_changed_cases_change(project, release):
    project.trag(4, gate=REGRESSION)
    release(UPDATE)
    before = project.read(BASELINE).splitlines()
    release(UPDATE, wrong=[1])
    changed = set(project.read(BASELINE).splitlines()) - set(before)
    assert [json.loads(line)["case"] for line in changed if '"tries"' in line] == ["c1"]


def test_a_renamed_model_is_suggested_and_pairs(project):
    project.trag(8, prompts=[{"name": "v1"}], gate=REGRESSION)
    project.evaluate(UPDATE)
    project.trag(8, models=["main"], prompts=[{"name": "v1"}], gate=REGRESSION)
    project.settings(main=project.model("wrong"))
    assert "`was: prod`" in reason(project.evaluate())
    project.settings(main=project.model("wrong", was="prod"))
    assert project.evaluate().code == 1


def test_a_renamed_prompt_is_suggested_and_pairs(project):
    project.trag(8, prompts=[{"name": "v1"}], gate=REGRESSION)
    project.evaluate(UPDATE)
    project.settings(prod=project.model("wrong"))
    project.trag(8, prompts=[{"name": "v2"}], gate=REGRESSION)
    assert "`was: v1`" in reason(project.evaluate())
    project.trag(8, prompts=[{"name": "v2", "was": "v1"}], gate=REGRESSION)
    assert project.evaluate().code == 1


def test_cases_that_the_baseline_could_not_score_are_called_that(project, release):
    project.trag(20, gate=REGRESSION)
    release(UPDATE, broken=range(3))
    run = release()
    assert run.code == 0
    assert "3 unscored in the baseline" in reason(run)
    assert "added" not in reason(run)


def test_an_update_says_what_it_accepts_and_the_drift(project, release):
    project.trag(20, gate=REGRESSION)
    for wrong in range(4):
        run = release(UPDATE, wrong=range(wrong))
    assert "answerable_accuracy 0.90 to 0.85 (1 worse, 0 better)" in run.flat
    assert "best accepted run (1.00) it has drifted by -0.15" in run.flat
    assert "drifted" not in release(UPDATE).flat


def test_format_one_migrates_on_an_update(project):
    shutil.copytree(ROOT / "fixtures/formats/1", project.path, dirs_exist_ok=True)
    # Its cache has one try of each case, and a further one would load the real model.
    project.write("support.llmeval.yaml", project.read("support.llmeval.yaml") + "\ntop_up: 1\n")
    assert project.evaluate(UPDATE, "--llmeval-cache=cache").code == 0
    assert project.read(BASELINE).startswith('{"format": 3')
    assert project.evaluate("--llmeval-cache=cache").gates == ["passed"]
