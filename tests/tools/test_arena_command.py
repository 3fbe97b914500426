"""The options of `llmeval arena`."""

import argparse
from pathlib import Path

import pytest

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.tools.arena import command
from pytest_llmeval.tools.arena.options import read_further_flags, run_options

REQUIRED = ("-e", "exp", "-c", "cache", "-n", "2")


def parsed(*flags):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    options = parser.parse_args([*REQUIRED, *flags])
    read_further_flags(options.further, options)
    return run_options(options, Path("exp"), Path("cache"))


@pytest.mark.parametrize(
    "flag",
    """judge=strict model=a=hf:b models=a,b concurrency=4 max-cost=$2.50 max-calls=0 dry-run refresh=all
    record=calls.jsonl replay=calls.jsonl baseline=first out=second cache=calls""".split(),
)
def test_each_option_has_pytests_spelling_too(flag):
    options = parsed(f"--{flag}")
    assert options != parsed()
    assert options == parsed("--", f"--llmeval-{flag}")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-- -k strong", "does not take -k .* --models=A,B.* `kind: arena`"),
        ("-- --llmeval-shard=1/2", "does not take --llmeval-shard "),
        ("-- --llmeval-concurrency=many", "--llmeval-concurrency: 'many' is not a whole number"),
        ("--replay=calls.jsonl --refresh=all", "Drop --replay or --refresh"),
        ("--model=a", "--model takes LABEL=SPEC"),
    ],
)
def test_a_mistake_names_its_remedy(flags, message):
    with pytest.raises(ConfigError, match=message):
        parsed(*flags.split())


def test_a_dry_run_and_then_a_run_of_two_models_with_another_report_folder(project, server):
    project.settings(weak=project.model("q1"), strong=project.model("q3"))
    project.write("exp/models.csv", "model\nweak\nstrong\nsaved\n")
    project.write("cache/q_and_as.csv", "question,saved\nQuestion 0?,quality 2\nQuestion 1?,quality 2\n")
    project.write("exp/questions.csv", "question\nQuestion 0?\nQuestion 1?\n")

    estimate = project.cli("arena", *REQUIRED, "--dry-run")
    assert estimate.code == 0
    assert "Dry run: no call was made" in estimate.out
    assert server.calls == []
    assert not (project.path / "exp/battle_records.csv").exists()

    run = project.cli("arena", *REQUIRED, "--models=weak,strong", "--out=llmeval-report")
    assert run.code == 0
    assert run.outcomes == ["good", "good"]
    assert project.read("exp/battled_pairs.csv").count("weak,strong,model_b") == 2

    assert project.cli("arena", *REQUIRED, "--models=weak,strong", "--refresh=all").code == 0
    assert project.read("exp/battled_pairs.csv").count("weak,strong,model_b") == 2


def test_a_mistyped_model_is_met_with_those_that_were_not_named_too(project):
    project.write("exp/models.csv", "model\nalpha\nbeta\n")
    project.write("cache/q_and_as.csv", "question,alpha,beta\nQuestion 0?,quality 1,quality 2\n")
    project.write("exp/questions.csv", "question\nQuestion 0?\n")
    assert "'beta'" in project.cli("arena", *REQUIRED, "--models=alpha,betta").flat
