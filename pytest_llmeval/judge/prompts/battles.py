"""What the judge is asked about two answers."""

from pytest_llmeval.judge.judgement import BuiltIn, Judgement, Ruling, SmallForm
from pytest_llmeval.judge.small import SmallJudge
from pytest_llmeval.model.calls import Inputs

DEFAULT_CRITERIA = (
    "accuracy, relevance, completeness, clarity, following the request, being up to date, harmlessness, fairness"
)
"""The default of the setting `criteria`, and so an input, which no edition changes."""
_LONGEST = 500


async def _compare(judge: SmallJudge, inputs: Inputs) -> Ruling:
    """Shown both answers, a small model picks by seat. Scoring each alone leaves it no seat to favour."""
    question = inputs["question"][:_LONGEST]
    a = await judge.probability("helps", question=question, answer=inputs["answer_a"][:_LONGEST])
    b = await judge.probability("helps", question=question, answer=inputs["answer_b"][:_LONGEST])
    reason = f"Each answer was scored alone by likelihood: A {a:.1%}, B {b:.1%}."
    if a == b:
        return Ruling("tie", reason)
    return Ruling("A" if a > b else "B", reason)


BATTLE = Judgement(
    "battle",
    BuiltIn("battle"),
    inputs=("criteria", "question", "reference", "answer_a", "answer_b"),
    labels=("A", "B", "tie", "both_bad"),
    undecided="tie",
    small=SmallForm(_compare, probes=("helps",)),
)
