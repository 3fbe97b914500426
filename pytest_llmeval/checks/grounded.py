"""Checks against the context that a system retrieved."""

from dataclasses import asdict

from pytest_llmeval.checks import values
from pytest_llmeval.checks.base import CaseFields, Score, check, invalid
from pytest_llmeval.checks.fact import with_verdict
from pytest_llmeval.checks.fact_checker import FactChecker
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.text import shorten
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.prompts.facts import EXTRACT, FAITHFUL, SUPPORT
from pytest_llmeval.model.sample import Sample

_SHORTEST_TELLING_QUOTE = 4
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
        return Score(True, "faithful", "It states nothing.")
    if not unsupported:
        return Score(True, "faithful", "Its context supports every statement.", 1.0)
    shown = ", ".join(f"'{shorten(fact.text, 160)}'" for fact in unsupported[:_STATEMENTS_SHOWN])
    reason = f"Its context does not support {len(unsupported)} of {rated} statements: {shown}."
    return Score(False, "hallucinated", reason, 1 - len(unsupported) / rated)


@check(SUPPORT)
async def context_recall(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    context = _context(sample, case)
    if _quotes_reference(context, case["reference"]):
        return Score(True, "supported", "The context quotes the reference.")
    if not context:
        return Score(False, "not_supported", "Nothing was retrieved.")
    ruling = await judge.ask(SUPPORT, claim=f"{case['question']} {case['reference']}", evidence=context)
    return Score(ruling.value == "supported", ruling.value, ruling.reason)


def _quotes_reference(context: str, reference: str) -> bool:
    """A bare number may be in the context by chance, so only a longer quotation spares the judge."""
    from pytest_llmeval.judge.nli import wording

    for alternative in wording.alternatives(reference):
        is_telling = len(alternative) >= _SHORTEST_TELLING_QUOTE and not alternative.isdigit()
        if is_telling and wording.quotes(context, alternative):
            return True
    return False
