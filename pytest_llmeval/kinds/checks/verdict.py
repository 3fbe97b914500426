"""Holds each turn of a conversation to its own checks, and the whole to the case's."""

from dataclasses import replace
from typing import Any

from pytest_llmeval.checks.gaps import gaps_in
from pytest_llmeval.checks.listing import allowed_by, run_checks
from pytest_llmeval.core.text import plural
from pytest_llmeval.files.cells import as_text, unpacked
from pytest_llmeval.kinds.checks.case import ChecksCase
from pytest_llmeval.kinds.checks.script import Script
from pytest_llmeval.kinds.checks.simulation import ran_out_of_turns
from pytest_llmeval.kinds.conversation import transcript_of
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.findings import fields_for_checks, record
from pytest_llmeval.model.metric import PASS_RATE
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample, as_one
from pytest_llmeval.model.transcript import in_words


async def check_samples(case: ChecksCase, script: Script, samples: list[Sample], evaluation: Evaluation) -> None:
    checks = script.checks
    result = evaluation.result
    allowed = allowed_by(checks.in_order())
    findings = []
    for number, (of_turn, sample) in enumerate(zip(checks.turns, samples, strict=False), 1):
        fields = _fields_of_last_turn(case, samples[:number])
        for finding in await run_checks(of_turn, sample, fields, evaluation, gaps_in([sample], allowed)):
            findings.append(replace(finding, turn=number))

    unfinished = await _why_unfinished(case, script, samples, evaluation)
    gaps = gaps_in(samples, allowed)
    if unfinished:
        gaps = gaps._replace(missing_words="The conversation was never finished.")
    findings += await run_checks(checks.whole, as_one(samples), _fields_of_whole(case, samples), evaluation, gaps)
    record(result, findings, is_whole_verdict=True)
    if unfinished:
        _fail_as_unfinished(result, unfinished)


async def _why_unfinished(
    case: ChecksCase, script: Script, samples: list[Sample], evaluation: Evaluation
) -> str | None:
    if any(sample.finish == "steps" for sample in samples):
        return f"It was still calling tools after {plural(script.max_steps, 'step')}."
    if case.simulate and await ran_out_of_turns(case.simulate, samples, evaluation):
        return f"The user's goal was not reached in {plural(len(samples), 'turn')}."
    return None


def _fail_as_unfinished(result: Result, reason: str) -> None:
    if result.outcome == "bad":
        reason += f"\n{result.reason}"
    result.scores[PASS_RATE] = 0.0
    result.is_unfinished = True
    result.left_out = tuple(name for name in result.left_out if name != PASS_RATE)
    result.decide(False, reason)


def _fields_of_last_turn(case: ChecksCase, samples: list[Sample]) -> dict[str, Any]:
    fields = _fields(case, samples)
    fields["question"] = samples[-1].asked
    references = _references_by_turn(case)
    if references:
        fields["reference"] = as_text(references[len(samples) - 1])
    return fields


def _fields_of_whole(case: ChecksCase, samples: list[Sample]) -> dict[str, Any]:
    fields = _fields(case, samples)
    fields["question"] = samples[0].asked
    references = _references_by_turn(case)
    if references:
        fields["reference"] = "\n\n".join(map(as_text, references))
    if len(samples) > 1:
        fields["replies"] = [sample.text for sample in samples if sample.text]
    return fields


def _fields(case: ChecksCase, samples: list[Sample]) -> dict[str, Any]:
    fields = fields_for_checks(case)
    if len(samples) > 1 or samples[-1].steps or case.history:
        fields["transcript"] = in_words([*case.history, *transcript_of(samples)])
    return fields


def _references_by_turn(case: ChecksCase) -> list[Any]:
    """A list as long as the conversation has one for each turn. Any other is of alternatives."""
    references = unpacked(case.reference)
    if isinstance(references, list) and len(references) == len(case.turns) and len(references) > 1:
        return references
    return []
