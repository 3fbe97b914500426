"""How much a suite's outcomes vary by themselves, and what size of drop that leaves it able to catch."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pytest_llmeval.baseline.pair import earlier_results
from pytest_llmeval.gate.rounds import rounds_of_a_baseline
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.result import Result
from pytest_llmeval.stats import intervals, power
from pytest_llmeval.suite.suite import Suite
from pytest_llmeval.tools.audit.findings import Flakiness, Needed, Noise, Sensitivity

ASSUMED_NOISE = 0.1
_ASSUMED_ALPHA = 0.01
_MOST_REPEATS = 10


class _Exam(NamedTuple):
    """What every try of an item has in common."""

    model: str
    prompt: str | None
    case: str


def measure_flakiness(pairs: Sequence[Pair], earlier: Sequence[Result]) -> Flakiness:
    """`earlier` holds the results of other runs of the same system."""
    results = [pair.now for pair in pairs]
    comparable = [pair for pair in pairs if not pair.differs]
    baseline = _of_unedited_cases(earlier_results(comparable), results)
    earlier = _of_unedited_cases(earlier, results)

    always_fail = set()
    flip = set()
    for exam, passes in _repeated_tries([*results, *earlier, *baseline]).items():
        if not any(passes):
            always_fail.add(exam.case)
        elif not all(passes):
            flip.add(exam.case)

    # The surest source comes first.
    noise = (
        _noise_in([*results, *earlier], "the earlier runs" if earlier else "its repeats")
        or _noise_in(baseline, "the baseline's repeats")
        or _noise_in([*results, *baseline], "the baseline, if nothing else has changed")
    )
    return Flakiness(noise, sorted(always_fail), sorted(flip))


def _of_unedited_cases(older: Iterable[Result], current: Sequence[Result]) -> list[Result]:
    versions = {result.case: result.provenance.case for result in current}
    return [result for result in older if versions.get(result.case) == result.provenance.case]


def _noise_in(results: Sequence[Result], source: str) -> Noise | None:
    chances = []
    cases = []
    for exam, passes in _repeated_tries(results).items():
        chances.append(_chance_that_two_differ(passes))
        cases.append(exam.case)
    return Noise(intervals.rate(chances, cases), source) if cases else None


def _chance_that_two_differ(passes: list[bool]) -> float:
    tries = len(passes)
    return 2 * passes.count(True) * passes.count(False) / tries / (tries - 1)


def _repeated_tries(results: Iterable[Result]) -> dict[_Exam, list[bool]]:
    """Whether each try passed, for whatever was tried more than once."""
    tries = defaultdict(list)
    seen = set()
    for result in results:
        # A stored answer that comes again is the same try, and would make the suite look steadier than it is.
        identity = (result.id, result.answer, *_timings(result))
        if result.is_scored and identity not in seen:
            seen.add(identity)
            tries[_Exam(result.model, result.prompt, result.case)].append(result.outcome == "good")
    return {exam: passes for exam, passes in tries.items() if len(passes) > 1}


def _timings(result: Result) -> list[str | None]:
    """Rounded, as a baseline stores them."""
    return [None if answer.seconds is None else f"{answer.seconds:.4g}" for answer in result.answers]


def measure_sensitivity(
    suite: Suite, results: Sequence[Result], noise: Noise | None, visible_share: float, wanted_drop: float
) -> Sensitivity:
    """`visible_share` is how much of a real drop shows in the judge's verdicts."""
    config = suite.config
    cases = len({result.case for result in results if result.is_scored})
    rounds = 1
    if suite.can_be_topped_up and cases:
        rounds = rounds_of_a_baseline(cases, config.policy)
    rules = config.policy.regression_rules
    alpha = min((rule.alpha for rule in rules), default=_ASSUMED_ALPHA)
    noise_of_one_try = ASSUMED_NOISE
    if noise and noise.share.value is not None:
        noise_of_one_try = noise.share.value
    noise_of_all_tries = noise_of_one_try / (config.repeats * rounds)

    detectable_drop = None
    smallest_visible = power.smallest_drop(cases, noise_of_all_tries, alpha)
    if smallest_visible and smallest_visible <= visible_share:
        detectable_drop = round(smallest_visible / visible_share, 3)

    needed = Needed(wanted_drop)
    if visible_share:
        visible_drop = wanted_drop * visible_share
        needed = Needed(
            wanted_drop,
            cases=power.cases_to_catch(visible_drop, noise_of_all_tries, alpha),
            repeats=_repeats_to_catch(visible_drop, cases, noise_of_one_try, alpha),
        )
    return Sensitivity(cases, detectable_drop, needed, has_regression_rule=bool(rules))


def _repeats_to_catch(drop: float, cases: int, noise: float, alpha: float) -> int | None:
    for repeats in range(1, _MOST_REPEATS + 1):
        if power.cases_to_catch(drop, noise / repeats, alpha) <= cases:
            return repeats
    return None
