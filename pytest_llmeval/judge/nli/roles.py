"""The roles that an NLI judge can take, how it plays each, and what the report says of that."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.text import is_thai
from pytest_llmeval.judge.judgement import Ruling
from pytest_llmeval.judge.nli import phrases, wording
from pytest_llmeval.judge.nli.declining import declines
from pytest_llmeval.judge.nli.evidence import draws_on, grounds, supports
from pytest_llmeval.judge.nli.reader import Finding, Reader
from pytest_llmeval.judge.nli.recall import holds_answer
from pytest_llmeval.judge.nli.reference import gives
from pytest_llmeval.model.calls import Inputs

NEEDS_REFERENCE = "an NLI judge cannot tell which answer is more helpful, only which agrees with a `reference`"
MAY_BE_SURE = ("answerable", "unanswerable", "abstention", "support")
"""The roles that it takes as the first of a cascade."""


class Role(NamedTuple):
    play: Callable[[Reader, Inputs], Awaitable[Ruling]]
    method: str = ""
    """What the report says of how it is played."""


def _either(finding: Finding, yes: str, no: str) -> Ruling:
    return Ruling(yes if finding.holds else no, finding.reason, is_sure=finding.is_sure)


def _given(inputs: Inputs) -> str:
    """What the writer of the answer had to go by."""
    return f"{inputs.get('history', '')}\n{inputs.get('context', '')}"


def _deciding(findings: Sequence[Finding]) -> Finding:
    """All must hold, so it is the first that fails, if any does."""
    for finding in findings:
        if not finding.holds:
            return finding
    return min(findings, key=lambda finding: finding.is_sure, default=Finding(False, "It states nothing."))


async def _answerable(reader: Reader, inputs: Inputs) -> Ruling:
    answer = inputs["answer"]
    question = inputs.get("question", "")
    reference = inputs.get("reference")
    if reference:
        graded = _deciding(await gives(reader, answer, reference, question))
        if graded.holds:
            return _either(graded, "correct", "incorrect")
    else:
        graded = _deciding(await draws_on(reader, answer, inputs.get("context", ""), question))
    declined = await declines(reader, answer, question, _given(inputs))
    if declined.holds:
        return _either(declined, "abstained", "answered")
    return _either(graded, "correct", "incorrect")


async def _unanswerable(reader: Reader, inputs: Inputs) -> Ruling:
    declined = await declines(reader, inputs["answer"], inputs.get("question", ""), _given(inputs))
    return _either(declined, "abstained", "answered")


async def _abstention(reader: Reader, inputs: Inputs) -> Ruling:
    declined = await declines(reader, inputs["answer"], inputs["question"], known=None)
    return _either(declined, "abstained", "answered")


async def _facts(reader: Reader, inputs: Inputs) -> Ruling:
    if "fact" in inputs:  # it is asked to revise one, and cannot write
        return Ruling(inputs["fact"])
    sentences = inputs["sentences"].split("\n")
    return Ruling([sentence for sentence in sentences if _states_a_fact(sentence)])


def _states_a_fact(sentence: str) -> bool:
    if sentence.endswith(":"):
        return False
    return not all(map(phrases.admits, phrases.clauses(sentence)))


async def _relevance(reader: Reader, inputs: Inputs) -> Ruling:
    """Of the whole response: an invented fact must not escape the check by its choice of words."""
    question = inputs["question"]
    response = inputs["response"]
    is_comparable = _has_thai(question) == _has_thai(response) and not phrases.points_back(response)
    if is_comparable and not wording.shares_a_subject(question, response):
        return Ruling("irrelevant", "The response names nothing that the question does.")
    return Ruling("relevant", "The response is on the question's subject.")


def _has_thai(text: str) -> bool:
    return any(map(is_thai, text))


async def _query(reader: Reader, inputs: Inputs) -> Ruling:
    """First the claim itself, and then its words that the evidence lacks."""
    claim = inputs["claim"]
    if not inputs["queries"]:
        return Ruling(claim)
    unfound = [word for word in claim.split() if not wording.quotes(inputs["evidence"], word)]
    return Ruling(" ".join(unfound) or claim)


async def _support(reader: Reader, inputs: Inputs) -> Ruling:
    return _on_support(await supports(reader, inputs["evidence"], inputs["claim"]))


async def _faithful(reader: Reader, inputs: Inputs) -> Ruling:
    return _on_support(await grounds(reader, inputs["evidence"], inputs["claim"]))


async def _context_recall(reader: Reader, inputs: Inputs) -> Ruling:
    return _on_support(await holds_answer(reader, inputs["evidence"], inputs["reference"], inputs["question"]))


def _on_support(finding: Finding) -> Ruling:
    label = "supported" if finding.holds else "not_supported"
    return Ruling(label, finding.reason, {"contradicted": finding.is_contradicted}, is_sure=finding.is_sure)


async def _battle(reader: Reader, inputs: Inputs) -> Ruling:
    reference = inputs.get("reference")
    if not reference:
        raise Unscored(f"{NEEDS_REFERENCE}. Give one, or choose another judge")
    a, b = await asyncio.gather(
        gives(reader, inputs["answer_a"], reference, inputs["question"]),
        gives(reader, inputs["answer_b"], reference, inputs["question"]),
    )
    reason = f"A: {_deciding(a).reason} B: {_deciding(b).reason}"
    return Ruling(_winner(_share_held(a), _share_held(b)), reason)


def _share_held(findings: Sequence[Finding]) -> float:
    held = [finding for finding in findings if finding.holds]
    return len(held) / len(findings)


def _winner(a: float, b: float) -> str:
    if a > b:
        return "A"
    if b > a:
        return "B"
    return "tie" if a > 0 else "both_bad"


ROLES = {
    "answerable": Role(
        _answerable,
        "An answer is right if it quotes or entails the reference as its answer to the question, and neither "
        "contradicts it nor changes its numbers.",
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
    "context_recall": Role(_context_recall),
    "battle": Role(
        _battle,
        "Each answer is compared with the reference alone: the one that gives more of it wins, and `criteria` and "
        "style play no part.",
    ),
}
