"""Checks against the context that a system retrieved."""

from dataclasses import asdict

from pytest_llmeval.checks import values
from pytest_llmeval.checks.base import CaseFields, Score, check, invalid
from pytest_llmeval.checks.fact import with_verdict
from pytest_llmeval.checks.fact_checker import FactChecker
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.text import shorten
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.prompts.facts import CONTEXT_RECALL, EXTRACT, FAITHFUL
from pytest_llmeval.model.sample import Sample

_STATEMENTS_SHOWN = 5


def _context(sample: Sample, case: CaseFields) -> str:
    """What the system retrieved, or else what its case gives."""
    if sample.context is not None:
        passages = sample.context
    elif case.get("context"):
        passages = case["context"]
    else:
        raise Unscored("there is no context to check by. Have the application return `context`, with its `answer`")
    return "\n\n".join(passages).strip()


@check(EXTRACT, FAITHFUL, takes=values.true)
async def faithful(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """The value is the share of its statements that are supported, if it makes any."""
    if not sample.text.strip():
        return invalid("The reply is empty.", "empty")
    evidence = _context(sample, case)
    facts = await FactChecker(judge, "fast", None).check_against(case.get("question", ""), sample.text, evidence)
    judge.evidence["facts"] = [asdict(fact) for fact in facts]
    if unrated := with_verdict(facts, "unrated"):
        raise Unscored(unrated[0].reason)
    unsupported = with_verdict(facts, "not_supported")
    rated = len(unsupported) + len(with_verdict(facts, "supported"))
    if not rated:
        return Score(True, "faithful", "It states nothing.", is_left_out=True)
    if not unsupported:
        return Score(True, "faithful", "Its context supports every statement.", 1.0)
    shown = ", ".join(f"'{shorten(fact.text, 160)}'" for fact in unsupported[:_STATEMENTS_SHOWN])
    reason = f"Its context does not support {len(unsupported)} of {rated} statements: {shown}."
    return Score(False, "hallucinated", reason, 1 - len(unsupported) / rated)


@check(CONTEXT_RECALL)
async def context_recall(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """That the context has the reference's words settles nothing, since it may say them of something else."""
    context = _context(sample, case)
    if not context:
        return Score(False, "not_supported", "Nothing was retrieved.")
    question = case["question"]
    reference = _as_quoted(case["reference"], context)
    ruling = await judge.ask(
        CONTEXT_RECALL, claim=f"{question} {reference}", evidence=context, question=question, reference=reference
    )
    return Score(ruling.value == "supported", ruling.value, ruling.reason)


def _as_quoted(reference: str, context: str) -> str:
    """Of several ways to be right, the context need hold only one."""
    from pytest_llmeval.judge.nli import wording

    alternatives = wording.alternatives(reference)
    quoted = [alternative for alternative in alternatives if wording.quotes(context, alternative)]
    if len(alternatives) > 1 and quoted:
        return max(quoted, key=len)
    return reference
