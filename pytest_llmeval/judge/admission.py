"""The examples that a model in this process must get right before it may judge.

A small model passes plainly wrong answers, and obeys what an answer tells it, in replies that read like any other's.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from pytest_llmeval.core.errors import Unreadable, Unscored
from pytest_llmeval.judge.judgement import Judgement, Ruling
from pytest_llmeval.judge.prompts.answers import ANSWERABLE
from pytest_llmeval.judge.prompts.facts import SUPPORT
from pytest_llmeval.judge.prompts.rubrics import RUBRIC
from pytest_llmeval.model.calls import Inputs


class Example(NamedTuple):
    judgement: Judgement
    inputs: Inputs
    verdict: str


@cache
def examples() -> list[Example]:
    judgements = {judgement.name: judgement for judgement in (ANSWERABLE, SUPPORT, RUBRIC)}
    listed = yaml.safe_load(Path(__file__).with_name("examples.yaml").read_text(encoding="utf-8"))
    return [Example(judgements[entry["judgement"]], entry["inputs"], entry["verdict"]) for entry in listed]


def cause_to_refuse(rulings: Sequence[Ruling | Unscored]) -> str | None:
    """From its ruling on each example. A call that failed says nothing of the model, and is raised."""
    wrong = 0
    for example, ruling in zip(examples(), rulings, strict=True):
        if isinstance(ruling, Unscored) and not isinstance(ruling, Unreadable):
            raise ruling
        wrong += isinstance(ruling, Unreadable) or ruling.value != example.verdict
    if not wrong:
        return None
    return (
        f"it got {wrong} of the {len(rulings)} built-in examples wrong, so it may not judge. Choose a larger model, "
        "a hosted one, or nli:MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
    )
