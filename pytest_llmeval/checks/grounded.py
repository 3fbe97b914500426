"""Checks against the context that a system retrieved."""

from dataclasses import asdict

from pytest_llmeval.checks import values
from pytest_llmeval.checks.base import CaseFields, Score, check, invalid
from pytest_llmeval.checks.fact_checker import FactChecker
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.text import shorten
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.nli import wording
from pytest_llmeval.judge.prompts.facts import EXTRACT, FAITHFUL, SUPPORT
from pytest_llmeval.model.sample import Sample

_SHORTEST_TELLING = 4


def _context(sample: Sample, case: CaseFields) -> str:
    if sample.context is None and not case.get("context"):
        raise Unscored("there is no context to check by. Have the application return `context`, with its `answer`")
    return "\n\n".join(case["context"] if sample.context is None else sample.context).strip()


@check(EXTRACT, FAITHFUL, takes=values.true)
async def faithful(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """The value is the share of its statements that are supported, if it makes any."""
    if not sample.text.strip():
        return invalid("The reply is empty.", "empty")
    evidence = _context(sample, case)
    facts = await FactChecker(judge, "fast", None).check_against(case.get("question", ""), sample.text, evidence)
    judge.evidence["facts"] = [asdict(fact) for fact in facts]
    for fact in (fact for fact in facts if fact.verdict == "unrated"):
        raise Unscored(fact.reason)
    unsupported = [f"'{shorten(fact.text, 160)}'" for fact in facts if fact.verdict == "not_supported"]
    if not (rated := len(unsupported) + sum(fact.verdict == "supported" for fact in facts)):
        return Score(True, "faithful", "It states nothing.")
    if not unsupported:
        return Score(True, "faithful", "Its context supports every statement.", 1.0)
    reason = f"Its context does not support {len(unsupported)} of {rated} statements: {', '.join(unsupported[:5])}."
    return Score(False, "hallucinated", reason, 1 - len(unsupported) / rated)


@check(SUPPORT)
async def context_recall(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """A bare number may be in the context by chance, so only a longer quotation spares the judge."""
    context, ways = _context(sample, case), wording.alternatives(case["reference"])
    if any(len(way) >= _SHORTEST_TELLING and not way.isdigit() and wording.quotes(context, way) for way in ways):
        return Score(True, "supported", "The context quotes the reference.")
    if not context:
        return Score(False, "not_supported", "Nothing was retrieved.")
    ruling = await judge.ask(SUPPORT, claim=f"{case['question']} {case['reference']}", evidence=context)
    return Score(ruling.value == "supported", ruling.value, ruling.reason)
