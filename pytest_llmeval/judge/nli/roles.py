"""The roles that an NLI judge can take, how it plays each, and what the report says of that."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from statistics import fmean
from typing import NamedTuple

from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.text import is_thai
from pytest_llmeval.judge.nli import phrases, wording
from pytest_llmeval.judge.nli.reader import Finding, Reader
from pytest_llmeval.model.calls import Inputs, Json

NEEDS_REFERENCE = "an NLI judge cannot tell which answer is more helpful, only which agrees with a `reference`"
_POINTS_BACK = re.compile(r"\s*(it|its|they|their|he|his|she|her|this|these)\b", re.IGNORECASE)


class Role(NamedTuple):
    play: Callable[[Reader, Inputs], Awaitable[Json]]
    method: str = ""


def _either(finding: Finding, yes: str, no: str) -> Json:
    return {"reason": finding.reason, "verdict": yes if finding.holds else no}


def _given(inputs: Inputs) -> str:
    return "\n".join(inputs.get(name, "") for name in ("history", "context"))


async def _answerable(reader: Reader, inputs: Inputs) -> Json:
    answer, question = inputs["answer"], inputs.get("question", "")
    if reference := inputs.get("reference"):
        findings = await reader.gives(answer, reference, question)
    else:
        findings = await reader.draws_on(answer, inputs.get("context", ""), question)
    graded = min(findings, key=lambda each: each.holds, default=Finding(False, "It states nothing."))
    if not (graded.holds and reference) and (declined := await reader.declines(answer, question, _given(inputs))).holds:
        return {"reason": declined.reason, "verdict": "abstained"}
    return _either(graded, "correct", "incorrect")


async def _unanswerable(reader: Reader, inputs: Inputs) -> Json:
    return _either(
        await reader.declines(inputs["answer"], inputs.get("question", ""), _given(inputs)), "abstained", "answered"
    )


async def _abstention(reader: Reader, inputs: Inputs) -> Json:
    return _either(await reader.declines(inputs["answer"], inputs["question"], None), "abstained", "answered")


async def _facts(reader: Reader, inputs: Inputs) -> Json:
    if "fact" in inputs:
        return {"fact": inputs["fact"]}
    sentences = (each for each in inputs["sentences"].split("\n") if not each.endswith(":"))
    return {"facts": [each for each in sentences if not all(map(phrases.admits, phrases.clauses(each)))]}


async def _relevance(reader: Reader, inputs: Inputs) -> Json:
    """Of the whole response: an invented fact must not escape the check by its choice of words."""
    question, response = inputs["question"], inputs["response"]
    comparable = any(map(is_thai, question)) == any(map(is_thai, response)) and not _POINTS_BACK.match(response)
    if comparable and not wording.shares_a_subject(question, response):
        return {"reason": "The response names nothing that the question does.", "verdict": "irrelevant"}
    return {"reason": "The response is on the question's subject.", "verdict": "relevant"}


async def _query(reader: Reader, inputs: Inputs) -> Json:
    claim = inputs["claim"]
    unfound = [word for word in claim.split() if not wording.quotes(inputs["evidence"], word)]
    return {"query": " ".join(unfound) if inputs["queries"] and unfound else claim}


async def _support(reader: Reader, inputs: Inputs) -> Json:
    finding = await reader.supports(inputs["evidence"], inputs["claim"])
    return {**_either(finding, "supported", "not_supported"), "contradicted": finding.is_contradicted}


async def _faithful(reader: Reader, inputs: Inputs) -> Json:
    finding = await reader.grounds(inputs["evidence"], inputs["claim"])
    return {**_either(finding, "supported", "not_supported"), "contradicted": finding.is_contradicted}


async def _battle(reader: Reader, inputs: Inputs) -> Json:
    if not inputs.get("reference"):
        raise Unscored(f"{NEEDS_REFERENCE}. Give one, or choose another judge")
    seats = (reader.gives(inputs[seat], inputs["reference"], inputs["question"]) for seat in ("answer_a", "answer_b"))
    sides = await asyncio.gather(*seats)
    a, b = (fmean(finding.holds for finding in side) for side in sides)
    reasons = (min(side, key=lambda each: each.holds).reason for side in sides)
    verdict = "A" if a > b else "B" if b > a else "tie" if a else "both_bad"
    return {"reason": "A: {} B: {}".format(*reasons), "verdict": verdict}


ROLES = {
    "answerable": Role(
        _answerable,
        "An answer is right if it quotes or entails the reference, and neither contradicts it nor changes its numbers.",
    ),
    "unanswerable": Role(
        _unanswerable, "An admission may come only with a referral, or with what the context supports."
    ),
    "abstention": Role(_abstention),
    "facts": Role(_facts, "Each sentence counts as one fact, as written, so fact counts are lower than a writer's."),
    "relevance": Role(_relevance, "Every fact is relevant, unless the response names nothing that the question does."),
    "query": Role(_query),
    "support": Role(_support),
    "faithful": Role(_faithful, "On faithfulness it agrees with people only about seven times in ten."),
    "battle": Role(
        _battle,
        "Each answer is compared with the reference alone: the one that gives more of it wins, and `criteria` and "
        "style play no part.",
    ),
}
