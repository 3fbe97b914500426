"""Whether a claim follows from evidence, or an answer from its context."""

import asyncio
from collections.abc import Sequence
from functools import partial

from pytest_llmeval.core.text import shorten
from pytest_llmeval.judge.nli import phrases, wording
from pytest_llmeval.judge.nli.passages import LONGEST_STATEMENT, chunks, covering, statements
from pytest_llmeval.judge.nli.placing import misattributed
from pytest_llmeval.judge.nli.reader import Finding, Pair, Reader, Reading
from pytest_llmeval.judge.nli.thresholds import SURE

_CHUNK_CHARACTERS = 1000
_MOST_CHUNKS = 4
_MOST_COVERING = 5
_COVERING_CHARACTERS = 800
_MOST_NEW = 0.45
"""The share of a claim's words that the context may lack, before the claim counts as going beyond it."""


async def draws_on(reader: Reader, answer: str, context: str, question: str) -> list[Finding]:
    """With no reference: each sentence is supported, and its figure comes from where the question points."""
    nearest = max(statements(context), key=partial(wording.share_within, question), default="")
    given = wording.numbers(nearest)
    stated = wording.numbers(answer) - wording.numbers(question)
    if given and stated and given.isdisjoint(stated) and wording.shares_a_subject(question, nearest):
        return [Finding(False, f"Its numbers are not those of '{shorten(nearest, 80)}'.")]
    return await asyncio.gather(*(supports(reader, context, clause) for clause in phrases.clauses(answer)))


async def supports(reader: Reader, evidence: str, claim: str) -> Finding:
    """Every part of the claim must follow from some part of the evidence."""
    parts = statements(claim) if len(claim) > LONGEST_STATEMENT else [claim]
    return _worst(await asyncio.gather(*(_supports_part(reader, evidence, part) for part in parts)))


async def _supports_part(reader: Reader, evidence: str, claim: str) -> Finding:
    if not evidence.strip():
        return Finding(False, "There is no evidence.")
    thresholds = reader.thresholds
    likeness = partial(wording.share_within, claim)
    sentences = statements(evidence)
    near_chunks = sorted(chunks(sentences, _CHUNK_CHARACTERS), key=likeness, reverse=True)[:_MOST_CHUNKS]
    premises = [*near_chunks, max(sentences, key=likeness)]
    readings = await reader.read_all(Pair(premise, claim) for premise in premises)
    best = max(readings)
    is_refuted = _is_refuted(reader, best)

    # The model notices a number that comes from nowhere, and overlooks one that takes another's place.
    missing = wording.numbers_missing(claim, evidence)
    others = wording.numbers_missing(readings[-1].premise, claim) if missing else []
    if others:
        return Finding(False, f"The evidence gives {others[0]}, and nowhere {missing[0]}.", is_refuted)
    if is_refuted:
        return Finding(False, f"It does not follow from the evidence {best}.", is_contradicted=True)
    if elsewhere := await misattributed(reader, near_chunks[0], claim):
        return elsewhere
    if best.entails > thresholds.supports:
        return Finding(True, f"It follows from the evidence {best}.", is_sure=best.entails > SURE)
    nearest = near_chunks[0]
    is_alike = likeness(nearest) >= thresholds.alike and not missing and not wording.has_new_names(claim, nearest)
    if is_alike and best.entails > thresholds.supports_alike:
        return Finding(True, f"The evidence has its wording and names, and does not contradict it {best}.")
    return Finding(False, f"It does not follow from the evidence {best}.")


async def grounds(reader: Reader, context: str, claim: str) -> Finding:
    """A statement in an answer often draws on several places, so those are gathered and read together."""
    return _worst(await asyncio.gather(*(_grounds_part(reader, context, part) for part in statements(claim))))


async def _grounds_part(reader: Reader, context: str, claim: str) -> Finding:
    if not context.strip():
        return Finding(False, "There is no context.")
    sentences = statements(context)
    nearest = max(chunks(sentences, _CHUNK_CHARACTERS), key=partial(wording.share_within, claim))
    gathered = covering(sentences, claim, _MOST_COVERING, _COVERING_CHARACTERS)
    best = max(await reader.read_all([Pair(gathered, claim), Pair(nearest, claim)]))
    if _is_refuted(reader, best):
        return Finding(False, f"The context contradicts it {best}.", is_contradicted=True)
    if elsewhere := await misattributed(reader, nearest, claim):
        return elsewhere
    is_new = wording.numbers_missing(claim, context) or wording.share_new(claim, context) > _MOST_NEW
    threshold = reader.thresholds.grounded_new if is_new else reader.thresholds.grounded
    if best.entails > threshold:
        return Finding(True, f"It is borne out by the context {best}.", is_sure=best.entails > SURE and not is_new)
    if is_new:
        return Finding(False, f"It goes beyond the context {best}.")
    return Finding(False, f"It does not follow from the context {best}.")


def _is_refuted(reader: Reader, reading: Reading) -> bool:
    return reading.contradicts > max(reader.thresholds.refutes, reading.entails)


def _worst(findings: Sequence[Finding]) -> Finding:
    """The first that is contradicted, or else the first that fails, or else one that is not sure."""
    if not findings:
        return Finding(False, "It states nothing.")
    return min(findings, key=lambda finding: (finding.holds, not finding.is_contradicted, finding.is_sure))
