"""Are enough of an answer's facts supported by evidence?"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict

from pytest_llmeval.checks.base import CaseFields, Score, check
from pytest_llmeval.checks.fact_checker import Fact, FactChecker
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.text import shorten
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.prompts.facts import ABSTENTION, EXTRACT, QUERY, RELEVANCE, SUPPORT
from pytest_llmeval.model.sample import Sample

_FACTS_SHOWN = 10


@check(ABSTENTION, EXTRACT, RELEVANCE, QUERY, SUPPORT, uses_search=True)
async def factual(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """The value is the precision, and the parts count the facts of each verdict."""
    question, needed = case.get("question", ""), case["min_precision"]
    abstained = not sample.text.strip()
    if not abstained and question and sample.finish != "length":
        abstained = (await judge.grade(ABSTENTION, question=question, answer=sample.text)).value == "abstained"
    checker = FactChecker(judge, case.get("method", "fast"), case.get("max_steps", 1 if case.get("context") else None))
    facts = [] if abstained else await checker.check(question, sample.text)
    judge.evidence["facts"] = [asdict(fact) for fact in facts]
    counts = Counter(str(fact.verdict) for fact in facts)
    supported, unrated = counts["supported"], counts["unrated"]
    rated = supported + counts["not_supported"]
    if unrated:
        worst, best = (share / (rated + unrated) >= needed for share in (supported, supported + unrated))
        if unrated > case.get("max_unscored", 0.05) * (rated + unrated) or worst != best:
            cause = next(fact.reason for fact in facts if fact.verdict == "unrated")
            raise Unscored(f"{unrated} of {rated + unrated} facts are unrated: {cause}")
    parts: dict[str, float] = {name: counts[name] for name in ("supported", "not_supported", "irrelevant", "unrated")}
    parts |= {"contradicted": sum(fact.basis == "contradicted" for fact in facts), "abstention_rate": float(abstained)}
    if not rated:
        reason = "The model abstained." if abstained else "The response has no relevant fact to check."
        return Score(False, "not_supported", reason, None, parts)
    precision = supported / rated
    headline = f"{supported} of {rated} facts are supported (precision {precision:.2f}; {needed:g} needed)."
    label = "supported" if precision >= needed else "not_supported"
    return Score(precision >= needed, label, "\n".join([headline, *_unsupported(facts)]), precision, parts)


def _unsupported(facts: list[Fact]) -> Iterator[str]:
    failed = [fact for fact in facts if fact.verdict == "not_supported"]
    for fact in failed[:_FACTS_SHOWN]:
        yield f"- {fact.text} [{(fact.basis or '').replace('_', ' ')}] {shorten(fact.reason, 200)}"
        yield from (f"    {hit.url}: {shorten(hit.text, 160)}" for hit in fact.sources[:2])
    if len(failed) > _FACTS_SHOWN:
        yield f"- and {len(failed) - _FACTS_SHOWN} more, in the report"
