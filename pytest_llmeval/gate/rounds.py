"""How often a suite's cases are asked. A round asks each of them `repeats` times."""

import math
from collections import defaultdict
from collections.abc import Iterable

from pytest_llmeval.model.decision import SuiteVerdict
from pytest_llmeval.model.reasons import TooManyUnscored
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.rule import Policy

_ANSWERS_IN_A_BASELINE = 400
_FEWEST_TRIES = 3
_MOST_TRIES_IN_A_BASELINE = 15
_USUAL_MOST_TRIES = 12
_MOST_ANSWERS = 2400
_REPEATED_TO_BE_IDENTICAL = 40
ROUNDS_TO_BE_IDENTICAL = 3
"""However few its cases, a system that has given the same answers this often is not asked again."""
_CHANCE_TO_MISS_EVERY_SLIP = 0.05
_FEWEST_TO_SHOW_A_SLIP = 10
"""Those rounds of fewer cases would rule out little, and the verdict says how little."""


def rounds_of_a_baseline(cases: int, policy: Policy) -> int:
    tries = min(max(math.ceil(_ANSWERS_IN_A_BASELINE / cases), _FEWEST_TRIES), _MOST_TRIES_IN_A_BASELINE)
    return policy.top_up or math.ceil(tries / policy.repeats)


def most_rounds(cases: int, policy: Policy) -> int:
    tries = min(_USUAL_MOST_TRIES, _MOST_ANSWERS // cases)
    return policy.top_up or max(math.ceil(tries / policy.repeats), rounds_of_a_baseline(cases, policy))


def rounds_of_a_shard(cases: int, policy: Policy) -> int:
    """It cannot know when the whole is settled, so it takes as many as nearly always do."""
    usual = math.ceil(_ANSWERS_IN_A_BASELINE / (cases * policy.repeats))
    return policy.top_up or min(usual, most_rounds(cases, policy))


def answers_identically(results: Iterable[Result]) -> bool:
    """Whether enough answers have been repeated to say so."""
    by_case = defaultdict(list)
    for result in results:
        if result.is_scored:
            fingerprints = [answer.fingerprint for answer in result.answers]
            by_case[result.model, result.prompt, result.case].append((result.scores, fingerprints))
    if any(each != tries[0] for tries in by_case.values() for each in tries):
        return False
    repeated = sum(len(tries) - 1 for tries in by_case.values())
    return repeated >= min(_REPEATED_TO_BE_IDENTICAL, (ROUNDS_TO_BE_IDENTICAL - 1) * len(by_case))


def rounds_to_show_a_slip(cases: int, policy: Policy, chance_of_a_slip: float = 0.1) -> int:
    """A system that used to answer identically may keep its words, and begin to miss now and then."""
    if cases < _FEWEST_TO_SHOW_A_SLIP:
        return 1
    answers = math.log(_CHANCE_TO_MISS_EVERY_SLIP) / math.log(1 - min(chance_of_a_slip, 0.5))
    return min(math.ceil(answers / (cases * policy.repeats)), ROUNDS_TO_BE_IDENTICAL)


def needs_another_round(verdict: SuiteVerdict) -> bool:
    decisions = (*verdict.rules, *verdict.alone)
    if any(decision.is_lost for decision in decisions):
        return False
    return verdict.is_unsettled and not has_an_outage(verdict)


def has_an_outage(verdict: SuiteVerdict) -> bool:
    return any(isinstance(problem.reason, TooManyUnscored) for problem in verdict.problems)
