"""Writes new prompts in the manner of LongFact."""

import asyncio
from collections.abc import Iterable
from typing import NamedTuple

from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.text import is_near_duplicate
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.judge.judgement import BuiltIn, Judgement

TOPICS = (
    "20th-century-events accounting architecture astronomy biology business-ethics celebrities chemistry "
    "clinical-knowledge computer-science computer-security economics electrical-engineering gaming geography "
    "global-facts history immigration-law international-law jurisprudence machine-learning management marketing "
    "mathematics medicine moral-disputes movies music philosophy physics prehistory psychology public-relations "
    "sociology sports us-foreign-policy virology world-religions"
).split()
_EARLIER_SHOWN = 30
_MOST_DUPLICATES = 5


def _writing(name: str) -> Judgement:
    return Judgement(name, BuiltIn(name), inputs=("topic", "earlier"), field="query")


PROMPTS = {"objects": _writing("draft_object"), "concepts": _writing("draft_concept")}


class Drafted(NamedTuple):
    """For one topic."""

    prompts: list[str]
    failure: Unscored | None = None
    """What cut them short."""


async def draft_topics(judge: Judge, writing: Judgement, topics: Iterable[str], count: int) -> list[Drafted]:
    everywhere: list[str] = []
    return await asyncio.gather(*(_draft_topic(judge, writing, topic, count, everywhere) for topic in topics))


async def _draft_topic(judge: Judge, writing: Judgement, topic: str, count: int, everywhere: list[str]) -> Drafted:
    """`everywhere` gathers the prompts of every topic, so that no two topics get the same."""
    prompts: list[str] = []
    tried: list[str] = []
    duplicates_in_a_row = 0
    while len(prompts) < count and duplicates_in_a_row < _MOST_DUPLICATES:
        inputs = {"topic": topic.replace("-", " "), "earlier": "\n".join(tried[-_EARLIER_SHOWN:])}
        try:
            ruling = await judge.ask(writing, inputs)
        except Unscored as failure:
            return Drafted(prompts, failure)
        prompt = ruling.value
        tried.append(prompt)
        if is_near_duplicate(prompt, everywhere):
            duplicates_in_a_row += 1
        else:
            duplicates_in_a_row = 0
            prompts.append(prompt)
            everywhere.append(prompt)
    return Drafted(prompts)
