"""How much a suite's outcomes vary by themselves, and what size of drop that leaves it able to catch."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from pytest_llmeval.baseline.pair import earlier_results
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.result import Result
from pytest_llmeval.stats import intervals, power

ASSUMED_NOISE = 0.1
_MOST_REPEATS = 10
Tries = dict[tuple[str, str | None, str], list[bool]]


def _tries(results: Iterable[Result]) -> Tries:
    """A stored answer that comes again is the same try, and would make the suite look steadier than it is."""
    found: Tries = defaultdict(list)
    seen = set()
    for each in (each for each in results if each.outcome in ("good", "bad")):
        mark = (each.id, each.answer, *(answer.seconds and f"{answer.seconds:.4g}" for answer in each.answers))
        if mark not in seen:
            seen.add(mark)
            found[each.model, each.prompt, each.case].append(each.outcome == "good")
    return found


def steadiness(pairs: Sequence[Pair], earlier: Sequence[Result]) -> Json:
    results = [pair.now for pair in pairs]
    versions = {each.case: each.provenance.case for each in results}
    baseline = earlier_results([pair for pair in pairs if not pair.differs])
    earlier, baseline = ([r for r in some if versions.get(r.case) == r.provenance.case] for some in (earlier, baseline))
    sources = {"its repeats": results, "the earlier runs": [*results, *earlier], "the baseline's repeats": baseline}
    sources |= {"the baseline, if nothing else has changed": [*results, *baseline]}
    noise, tries = None, _tries([*results, *earlier, *baseline])
    for source, some in sources.items():
        repeated = {key: own for key, own in _tries(some).items() if len(own) > 1}
        if repeated and not (earlier and some is results):
            rates = [2 * sum(own) * (len(own) - sum(own)) / len(own) / (len(own) - 1) for own in repeated.values()]
            noise = {**asdict(intervals.rate(rates, [case for *_, case in repeated])), "source": source}
            break
    failing = {case for (*_, case), own in tries.items() if len(own) > 1 and not any(own)}
    flipping = {case for (*_, case), own in tries.items() if any(own) and not all(own)}
    return {"noise": noise, "always_fail": sorted(failing), "flip": sorted(flipping)}


def reach(config: SuiteConfig, results: Sequence[Result], noise: float, sight: float, wanted: float) -> Json:
    """`sight` is the share of a drop that the judge shows."""
    cases = len({each.case for each in results if each.outcome in ("good", "bad")})
    rules = config.policy.regression_rules
    alpha, tries = min((rule.alpha for rule in rules), default=0.01), config.repeats * config.top_up
    seen = power.smallest_drop(cases, noise / tries, alpha)
    needed: Json = {"drop": wanted, "cases": None, "repeats": None}
    if sight:
        needed["cases"] = power.cases_to_catch(wanted * sight, noise / tries, alpha)
        options = range(1, _MOST_REPEATS + 1)
        needed["repeats"] = next(
            (r for r in options if power.cases_to_catch(wanted * sight, noise / r, alpha) <= cases), None
        )
    detectable = round(seen / sight, 3) if seen and seen <= sight else None
    return {"cases": cases, "detectable_drop": detectable, "needed": needed, "has_regression_rule": bool(rules)}
