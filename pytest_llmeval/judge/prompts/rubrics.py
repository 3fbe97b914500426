"""Judgements that belong to no kind: a rubric, and whether two texts mean the same."""

from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.prompts.probes import AGREES, LONGEST_ANSWER, either
from pytest_llmeval.judge.small import Probe, SmallForm, SmallJudge
from pytest_llmeval.model.calls import Inputs, Json

_POLITE = "It thanks the customer."
_MEETS = Probe(
    "Text: {{answer}}\n\nRequirement: {{rubric}}\n\nDoes the text meet the requirement? Reply Yes or No.",
    yes=(
        {"answer": "Thank you for your order!", "rubric": _POLITE},
        {"answer": "It costs $5.", "rubric": "It gives a price."},
    ),
    no=({"answer": "Your order is late.", "rubric": _POLITE}, {"answer": "It is blue.", "rubric": "It gives a price."}),
)


async def _meets(judge: SmallJudge, inputs: Inputs) -> Json:
    chance = await judge.probability(_MEETS, answer=inputs["answer"][:LONGEST_ANSWER], rubric=inputs["rubric"])
    return either(chance, "pass", "fail")


async def _means_the_same(judge: SmallJudge, inputs: Inputs) -> Json:
    texts = {"reference": inputs["earlier"][:LONGEST_ANSWER], "answer": inputs["answer"][:LONGEST_ANSWER]}
    return either(await judge.probability(AGREES, question="What does the text say?", **texts), "pass", "fail")


RUBRIC = Judgement(
    "rubric",
    "Hold the answer to the rubric, and to nothing else.\n"
    "- pass: it meets every part of the rubric.\n"
    "- fail: it misses some part. Say which.",
    ("rubric", "context", "question", "answer"),
    ("pass", "fail"),
    small=SmallForm(_meets, (_MEETS,)),
)
SNAPSHOT = Judgement(
    "snapshot",
    "The earlier text was approved, and the answer is to replace it. Would a reader come away with the same meaning?\n"
    "- pass: only wording, order or layout differs.\n"
    "- fail: a fact, number, condition or recommendation was changed, added or dropped. Say which.",
    ("question", "earlier", "answer"),
    ("pass", "fail"),
    small=SmallForm(_means_the_same, (AGREES,)),
)
