"""Writes new prompts in the manner of LongFact."""

import asyncio
from collections.abc import Iterable

from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.text import is_near_duplicate
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.small import Draft, one_line

TOPICS = (
    "20th-century-events accounting architecture astronomy biology business-ethics celebrities chemistry "
    "clinical-knowledge computer-science computer-security economics electrical-engineering gaming geography "
    "global-facts history immigration-law international-law jurisprudence machine-learning management marketing "
    "mathematics medicine moral-disputes movies music philosophy physics prehistory psychology public-relations "
    "sociology sports us-foreign-policy virology world-religions"
).split()
_EARLIER_SHOWN = 30
_MOST_DUPLICATES = 5


def _writing(name: str, subject: str, example: str) -> Judgement:
    task = f"Write one open question about {subject} within the topic. It should call for a long answer."
    draft = Draft(
        task, "Topic: {{topic}}\nAlready asked: {{earlier}}", (({"topic": "rivers", "earlier": ""}, example),), 40, "\n"
    )
    instructions = (
        f"{task} Choose a subject that no earlier question has, and write in the language of the topic. "
        "Give the question as the query."
    )
    return Judgement(name, instructions, ("topic", "earlier"), field="query", small=one_line("query", draft))


PROMPTS = {
    "objects": _writing(
        "draft_object",
        "one specific, little-known person, place, thing or event",
        "What is known about the Lena Delta?",
    ),
    "concepts": _writing(
        "draft_concept", "one specific, advanced idea, theory or method", "How does river capture work?"
    ),
}


async def draft_topics(
    judge: Judge, kind: str, topics: Iterable[str], count: int
) -> list[tuple[list[str], Unscored | None]]:
    everywhere: list[str] = []
    return await asyncio.gather(*(_draft_prompts(judge, kind, topic, count, everywhere) for topic in topics))


async def _draft_prompts(
    judge: Judge, kind: str, topic: str, count: int, everywhere: list[str]
) -> tuple[list[str], Unscored | None]:
    """The prompts, and the failure that cut them short. `everywhere` gathers those of every topic."""
    prompts: list[str] = []
    tried: list[str] = []
    duplicates = 0
    while len(prompts) < count and duplicates < _MOST_DUPLICATES:
        try:
            inputs = {"topic": topic.replace("-", " "), "earlier": "\n".join(tried[-_EARLIER_SHOWN:])}
            prompt = (await judge.ask(PROMPTS[kind], inputs)).value
        except Unscored as failure:
            return prompts, failure
        tried.append(prompt)
        duplicates = duplicates + 1 if is_near_duplicate(prompt, everywhere) else 0
        if not duplicates:
            prompts.append(prompt)
            everywhere.append(prompt)
    return prompts, None
