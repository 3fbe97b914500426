"""Are enough of an answer's facts supported by evidence?"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict

from pytest_llmeval.checks.base import CaseFields, Score, check
from pytest_llmeval.checks.fact import Fact, with_verdict
from pytest_llmeval.checks.fact_checker import FactChecker
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.text import shorten
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.prompts.facts import ABSTENTION, EXTRACT, QUERY, RELEVANCE, SUPPORT
from pytest_llmeval.model.sample import Sample

_FACTS_SHOWN = 10
_SOURCES_SHOWN = 2


@check(ABSTENTION, EXTRACT, RELEVANCE, QUERY, SUPPORT, uses_search=True)
async def factual(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """The value is the precision, and the parts count the facts of each verdict."""
    needed = case["min_precision"]
    abstained = await _abstained(sample, case, judge)
    facts = []
    if not abstained:
        facts = await _checker(case, judge).check(case.get("question", ""), sample.text)
    judge.evidence["facts"] = [asdict(fact) for fact in facts]
    judge.unrated_facts = len(with_verdict(facts, "unrated"))
    _require_enough_rated(facts, needed, case.get("max_unscored", 0.05))
    parts = _parts(facts, abstained)
    supported = len(with_verdict(facts, "supported"))
    unsupported = with_verdict(facts, "not_supported")
    rated = supported + len(unsupported)
    if not rated:
        reason = "The model abstained." if abstained else "The response has no relevant fact to check."
        return Score(False, "not_supported", reason, None, parts)
    precision = supported / rated
    passed = precision >= needed
    headline = f"{supported} of {rated} facts are supported (precision {precision:.2f}; {needed:g} needed)."
    reason = "\n".join([headline, *_describe(unsupported)])
    return Score(passed, "supported" if passed else "not_supported", reason, precision, parts)


async def _abstained(sample: Sample, case: CaseFields, judge: Judging) -> bool:
    if not sample.text.strip():
        return True
    if not case.get("question") or sample.finish == "length":
        return False
    ruling = await judge.grade(ABSTENTION, question=case["question"], answer=sample.text)
    return bool(ruling.value == "abstained")


def _checker(case: CaseFields, judge: Judging) -> FactChecker:
    # Given passages come back whole for any query, so a second search would find nothing new.
    usual_steps = 1 if case.get("context") else None
    return FactChecker(judge, case.get("method", "fast"), case.get("max_steps", usual_steps))


def _require_enough_rated(facts: list[Fact], needed: float, most_unrated: float) -> None:
    """A few facts may stay unrated, if the verdict would be the same whichever way they went."""
    unrated = with_verdict(facts, "unrated")
    if not unrated:
        return
    supported = len(with_verdict(facts, "supported"))
    total = supported + len(with_verdict(facts, "not_supported")) + len(unrated)
    passes_at_worst = supported / total >= needed
    passes_at_best = (supported + len(unrated)) / total >= needed
    if len(unrated) > most_unrated * total or passes_at_worst != passes_at_best:
        raise Unscored(f"{len(unrated)} of {total} facts are unrated: {unrated[0].reason}")


def _parts(facts: list[Fact], abstained: bool) -> dict[str, float]:
    verdicts = Counter(fact.verdict for fact in facts)
    bases = Counter(fact.basis for fact in facts)
    return {
        "supported": verdicts["supported"],
        "not_supported": verdicts["not_supported"],
        "irrelevant": verdicts["irrelevant"],
        "unrated": verdicts["unrated"],
        "contradicted": bases["contradicted"],
        "abstention_rate": 1.0 if abstained else 0.0,
    }


def _describe(unsupported: list[Fact]) -> Iterator[str]:
    for fact in unsupported[:_FACTS_SHOWN]:
        basis = (fact.basis or "").replace("_", " ")
        yield f"- {fact.text} [{basis}] {shorten(fact.reason, 200)}"
        for hit in fact.sources[:_SOURCES_SHOWN]:
            yield f"    {hit.url}: {shorten(hit.text, 160)}"
    if len(unsupported) > _FACTS_SHOWN:
        yield f"- and {len(unsupported) - _FACTS_SHOWN} more, in the report"
