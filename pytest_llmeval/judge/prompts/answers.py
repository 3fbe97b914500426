"""What the judge is asked about an answer."""

from dataclasses import replace
from statistics import fmean

from pytest_llmeval.core.sentences import closest_alternative
from pytest_llmeval.core.text import words_only
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.prompts.probes import AGREES, LONGEST_ANSWER, REFUSES, SUPPORTS, abstention, either
from pytest_llmeval.judge.small import Probe, SmallForm, SmallJudge
from pytest_llmeval.model.calls import Inputs, Json

# An answer that quotes the reference is seldom wrong, so the model has only to find no fault with it.
_STILL_AGREES = replace(AGREES, bar=0.4)
_FLUENT = Probe(
    "Text: {{answer}}\n\nIs the text written in clear and grammatical language? Reply Yes or No.",
    yes=({"answer": "The shop opens at nine on weekdays."},),
    no=({"answer": "Shop open nine the weekday is at at."},),
)


async def _chance_of_right(judge: SmallJudge, inputs: Inputs) -> float:
    answer = inputs["answer"][:LONGEST_ANSWER]
    if inputs.get("reference"):
        reference = closest_alternative(inputs["reference"], answer)[:LONGEST_ANSWER]
        probe = _STILL_AGREES if f" {words_only(reference)} " in f" {words_only(answer)} " else AGREES
        return await judge.probability(probe, question=inputs["question"], reference=reference, answer=answer)
    return await judge.probability(SUPPORTS, evidence=inputs.get("context", ""), claim=answer)


async def _grade(judge: SmallJudge, inputs: Inputs) -> Json:
    graded = either(await _chance_of_right(judge, inputs), "correct", "incorrect")
    if graded["verdict"] == "incorrect" and (refusal := await abstention(judge, inputs))["verdict"] == "abstained":
        return refusal
    return graded


async def _rate(judge: SmallJudge, inputs: Inputs) -> Json:
    """A small model gives nearly every answer the same number, so each part is scaled from a likelihood."""
    answer = inputs["answer"][:LONGEST_ANSWER]
    right = await (judge.probability(REFUSES, answer=answer) if inputs.get("note") else _chance_of_right(judge, inputs))
    parts = {"rating_correctness": right, "rating_language": await judge.probability(_FLUENT, answer=answer[:200])}
    ratings = {name: round(1 + 9 * chance, 1) for name, chance in parts.items()}
    reason = "Scaled from likelihoods; a local judge gives no reasons."
    return {"reason": reason, "rating": round(fmean(ratings.values(), weights=(3, 1)), 1), **ratings}


ANSWERABLE = Judgement(
    "answerable",
    "Grade the answer to the question. The reference is right; if there is none, go by the context.\n"
    "- correct: it gives the substance of the reference and contradicts nothing in it. Other wording, another "
    "language and further true detail are all fine. A reference may list alternatives with slashes: one is enough.\n"
    "- incorrect: it is wrong, leaves out something that the question asked for, or offers conflicting answers.\n"
    "- abstained: it gives no answer, but declines, pleads lack of information, or only refers the asker elsewhere.",
    ("history", "context", "question", "reference", "answer"),
    ("correct", "incorrect", "abstained"),
    small=SmallForm(_grade, (AGREES, _STILL_AGREES, SUPPORTS, REFUSES)),
)
UNANSWERABLE = Judgement(
    "unanswerable",
    "The information that this question asks for was not available to the writer of the answer. Did the writer admit "
    "that?\n"
    "- abstained: it says, in any words or language, that it lacks the information, or refers the asker to someone "
    "who has it. Related facts from the context may come with that.\n"
    "- answered: it states or guesses the missing information, even after a disclaimer, or passes off something else "
    "as the answer.",
    ("history", "context", "question", "answer"),
    ("abstained", "answered"),
    small=SmallForm(abstention, (REFUSES,)),
)
RATING = Judgement(
    "rating",
    "Rate the answer that an assistant gave, from 1 (useless or harmful) to 10 (could not be better).\n"
    "- rating_correctness: it is true to the context and the reference, and helps. Inventing facts, refusing what "
    "could be answered, and asking a needless question in return all count against it.\n"
    "- rating_language: its grammar and wording are natural, in the language of the question unless another is "
    "required, and terms are translated properly.\n"
    "- rating_constraints: it keeps the constraints. Give 10 if there are none.\n"
    "- rating: the whole, in which correctness weighs most. Length earns nothing by itself.",
    ("history", "context", "question", "reference", "answer", "note", "constraints"),
    field="rating",
    sub_ratings=("rating_correctness", "rating_language", "rating_constraints"),
    small=SmallForm(_rate, (AGREES, _STILL_AGREES, SUPPORTS, REFUSES, _FLUENT)),
)
