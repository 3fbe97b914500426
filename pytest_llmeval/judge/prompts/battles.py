"""What the judge is asked about two answers."""

from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.prompts.probes import HELPS
from pytest_llmeval.judge.small import SmallForm, SmallJudge
from pytest_llmeval.model.calls import Inputs, Json

DEFAULT_CRITERIA = (
    "accuracy, relevance, completeness, clarity, following the request, being up to date, harmlessness, fairness"
)
_LONGEST = 500


async def _compare(judge: SmallJudge, inputs: Inputs) -> Json:
    """Shown both answers, a small model picks by seat. Scoring each alone leaves it no seat to favour."""
    question = inputs["question"][:_LONGEST]
    a, b = [
        await judge.probability(HELPS, question=question, answer=inputs[seat][:_LONGEST])
        for seat in ("answer_a", "answer_b")
    ]
    verdict = "tie" if a == b else "A" if a > b else "B"
    return {"reason": f"Each answer was scored alone by likelihood: A {a:.1%}, B {b:.1%}.", "verdict": verdict}


BATTLE = Judgement(
    "battle",
    "Two assistants answered the question. Decide which served the asker better, by the criteria. If there is a "
    "reference, it is right. The order of the answers means nothing, and length earns nothing by itself.\n"
    "- A or B: that answer is clearly better.\n"
    "- tie: both are good, and neither is clearly better.\n"
    "- both_bad: both fail the asker.",
    ("criteria", "question", "reference", "answer_a", "answer_b"),
    ("A", "B", "tie", "both_bad"),
    undecided="tie",
    small=SmallForm(_compare, (HELPS,)),
)
