"""What the judgements share in turning a small local model's likelihoods and lines into rulings."""

import math

from pytest_llmeval.core.errors import Unreadable
from pytest_llmeval.judge.judgement import Judgement, Ruling, SmallForm
from pytest_llmeval.judge.small import SmallJudge
from pytest_llmeval.model.calls import Inputs, Message

LONGEST_ANSWER = 600
"""A small model reads slowly and loses its way in long text, so it sees only the start of each."""
_RATINGS = tuple(str(rating) for rating in range(1, 11))


def either(probability: float, yes: str, no: str) -> Ruling:
    if probability > 0.5:
        return Ruling(yes, _reason(probability))
    return Ruling(no, _reason(1 - probability))


def _reason(probability: float) -> str:
    return f"Picked by likelihood ({probability:.0%}); a local judge gives no reasons."


async def likeliest(judge: SmallJudge, judgement: Judgement, begun: list[Message]) -> Ruling:
    """For prompts that come with no examples to measure the model's lean on."""
    choices = judgement.labels or _RATINGS
    scores = await judge.likelihoods(begun, choices)
    best = max(scores)
    choice = choices[scores.index(best)]
    probability = 1 / sum(math.exp(score - best) for score in scores)
    return Ruling(choice if judgement.labels else float(choice), _reason(probability))


async def abstention(judge: SmallJudge, inputs: Inputs) -> Ruling:
    chance = await judge.probability("refuses", answer=inputs["answer"][:LONGEST_ANSWER])
    return either(chance, "abstained", "answered")


ABSTAINS = SmallForm(abstention, probes=("refuses",))


def one_line(draft: str) -> SmallForm:
    """The small form of a judgement that asks for a line of text."""

    async def decide(judge: SmallJudge, inputs: Inputs) -> Ruling:
        lines = await judge.write(draft, **inputs)
        if not lines:
            raise Unreadable("the model wrote nothing")
        return Ruling(lines[0])

    return SmallForm(decide, drafts=(draft,))
