"""Judgements that belong to no kind: a rubric, and whether two texts mean the same."""

from pytest_llmeval.judge.judgement import BuiltIn, Judgement, Ruling, SmallForm
from pytest_llmeval.judge.small import SmallJudge
from pytest_llmeval.judge.small_forms import LONGEST_ANSWER, either
from pytest_llmeval.model.calls import Inputs


async def _meets(judge: SmallJudge, inputs: Inputs) -> Ruling:
    chance = await judge.probability("meets", answer=inputs["answer"][:LONGEST_ANSWER], rubric=inputs["rubric"])
    return either(chance, "pass", "fail")


async def _means_the_same(judge: SmallJudge, inputs: Inputs) -> Ruling:
    earlier = inputs["earlier"][:LONGEST_ANSWER]
    answer = inputs["answer"][:LONGEST_ANSWER]
    chance = await judge.probability("same_meaning", reference=earlier, answer=answer)
    return either(chance, "pass", "fail")


RUBRIC = Judgement(
    "rubric",
    BuiltIn("rubric"),
    inputs=("rubric", "context", "question", "answer"),
    labels=("pass", "fail"),
    small=SmallForm(_meets, probes=("meets",)),
)
SNAPSHOT = Judgement(
    "snapshot",
    BuiltIn("snapshot"),
    inputs=("question", "earlier", "answer"),
    labels=("pass", "fail"),
    small=SmallForm(_means_the_same, probes=("same_meaning",)),
)
