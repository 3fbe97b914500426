"""What the judge is asked about an answer."""

from statistics import fmean

from pytest_llmeval.core.sentences import closest_alternative
from pytest_llmeval.core.text import words_only
from pytest_llmeval.judge.judgement import BuiltIn, Judgement, Ruling, SmallForm
from pytest_llmeval.judge.small import SmallJudge
from pytest_llmeval.judge.small_forms import ABSTAINS, LONGEST_ANSWER, abstention, either
from pytest_llmeval.model.calls import Inputs

_ENOUGH_FOR_FLUENCY = 200
_GRADING_PROBES = ("agrees", "still_agrees", "supports", "refuses")


async def _chance_of_right(judge: SmallJudge, inputs: Inputs) -> float:
    answer = inputs["answer"][:LONGEST_ANSWER]
    if not inputs.get("reference"):
        return await judge.probability("supports", evidence=inputs.get("context", ""), claim=answer)
    reference = closest_alternative(inputs["reference"], answer)[:LONGEST_ANSWER]
    quotes_reference = f" {words_only(reference)} " in f" {words_only(answer)} "
    probe = "still_agrees" if quotes_reference else "agrees"
    return await judge.probability(probe, question=inputs["question"], reference=reference, answer=answer)


async def _grade(judge: SmallJudge, inputs: Inputs) -> Ruling:
    graded = either(await _chance_of_right(judge, inputs), "correct", "incorrect")
    if graded.value == "correct":
        return graded
    refusal = await abstention(judge, inputs)
    return refusal if refusal.value == "abstained" else graded


async def _rate(judge: SmallJudge, inputs: Inputs) -> Ruling:
    """A small model gives nearly every answer the same number, so each part is scaled from a likelihood."""
    answer = inputs["answer"][:LONGEST_ANSWER]
    if inputs.get("note"):  # it says that the question cannot be answered
        correctness = _on_the_scale(await judge.probability("refuses", answer=answer))
    else:
        correctness = _on_the_scale(await _chance_of_right(judge, inputs))
    language = _on_the_scale(await judge.probability("fluent", answer=answer[:_ENOUGH_FOR_FLUENCY]))
    return Ruling(
        round(fmean([correctness, language], weights=(3, 1)), 1),
        "Scaled from likelihoods; a local judge gives no reasons.",
        {"rating_correctness": correctness, "rating_language": language},
    )


def _on_the_scale(chance: float) -> float:
    return round(1 + 9 * chance, 1)


ANSWERABLE = Judgement(
    "answerable",
    BuiltIn("answerable"),
    inputs=("history", "context", "question", "reference", "answer"),
    labels=("correct", "incorrect", "abstained"),
    small=SmallForm(_grade, probes=_GRADING_PROBES),
)
UNANSWERABLE = Judgement(
    "unanswerable",
    BuiltIn("unanswerable"),
    inputs=("history", "context", "question", "answer"),
    labels=("abstained", "answered"),
    small=ABSTAINS,
)
RATING = Judgement(
    "rating",
    BuiltIn("rating"),
    inputs=("history", "context", "question", "reference", "answer", "note", "constraints"),
    field="rating",
    sub_ratings=("rating_correctness", "rating_language", "rating_constraints"),
    small=SmallForm(_rate, probes=(*_GRADING_PROBES, "fluent")),
    notes=("rating_unanswerable",),
)
