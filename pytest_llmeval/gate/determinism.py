"""What the words of the answers tell of a system's noise, which their scores may not show yet."""

from collections.abc import Sequence

from pytest_llmeval.baseline.exams import has_same_answers
from pytest_llmeval.gate.evidence import CaseEvidence
from pytest_llmeval.metrics.observation import Observation


def was_deterministic(cases: Sequence[CaseEvidence]) -> bool:
    """In the baseline, each case had several tries, with the very same answer and score."""
    return all(len(case.before) > 1 and _are_identical(case.before) for case in cases)


def varies_now(cases: Sequence[CaseEvidence]) -> bool:
    """Most cases have been answered in other words for the same score, which a rare slip would not explain."""
    return _is_most([any(_is_reworded(case.now[0], seen) for seen in case.now[1:]) for case in cases])


def is_reworded(cases: Sequence[CaseEvidence]) -> bool:
    """Most cases have other words than in the baseline, for the same score."""
    return _is_most([_is_reworded(case.before[0], case.now[0]) for case in cases])


def repeats_a_new_answer(before: Sequence[Observation], now: Sequence[Observation]) -> bool:
    """Each of a case's tries today gave the very same answer, which none in the baseline did."""
    first = now[0].result
    is_repeated = len(now) > 1 and all(has_same_answers(first, seen.result) for seen in now[1:])
    return is_repeated and not any(has_same_answers(first, seen.result) for seen in before)


def _are_identical(tries: Sequence[Observation]) -> bool:
    first = tries[0]
    return all(seen.value == first.value and has_same_answers(first.result, seen.result) for seen in tries[1:])


def _is_reworded(first: Observation, second: Observation) -> bool:
    are_known = all(seen.result.answers and seen.result.answers[0].fingerprint for seen in (first, second))
    return are_known and first.value == second.value and not has_same_answers(first.result, second.result)


def _is_most(findings: list[bool]) -> bool:
    return 2 * sum(findings) > len(findings)
