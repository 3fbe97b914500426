"""Why scores that meet a rule may still be no evidence."""

from collections import Counter
from collections.abc import Sequence

from pytest_llmeval.gate.judge_error import is_near_chance, judge_error
from pytest_llmeval.gate.rules import RuleTest
from pytest_llmeval.metrics.battles import valid_bouts
from pytest_llmeval.metrics.observe import observe
from pytest_llmeval.model.metric import PASS_RATE, Source
from pytest_llmeval.model.reasons import JudgeNearChance, JudgePickedOneSeat, JudgeWentBySeat, Reason, TooFewStated
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.suite_run import SuiteRun

_TOO_MANY_FOR_CHANCE = 10


def doubt_about_rule(test: RuleTest) -> Reason | None:
    if too_few := _too_few_stated(test):
        return too_few
    if test.metric.source is Source.ANSWERS:  # times and costs owe nothing to a judge or a check
        return None
    judge = judge_error(test.run, test.metric)
    if is_near_chance(judge):
        return JudgeNearChance(judge)
    of_model = [result for result in test.results if result.involves(test.model)]
    return _seat_bias(of_model) or _too_few_checked(of_model, test.run.info.ungated_checks)


def doubt_about_cases(run: SuiteRun) -> Reason | None:
    """For a suite without a gate. Of its battles, only a challenger's can fail."""
    if run.tournament is None:
        return _too_few_checked(run.results, run.info.ungated_checks)
    challenger = run.tournament.challenger
    return _seat_bias([result for result in run.results if challenger and result.involves(challenger)])


def _too_few_stated(test: RuleTest) -> TooFewStated | None:
    metric = test.metric
    if not metric.min_coverage:
        return None
    covered = 0
    total = 0
    for seen in observe(test.scoped_run, metric, test.results, test.model):
        if seen.is_refusal and seen.result.outcome == "good" and metric.leaves_out_refusals:
            continue  # where there is no answer, to refuse is right
        total += 1
        if seen.value is not None and not seen.is_refusal:
            covered += 1
    return TooFewStated(covered, total) if covered <= metric.min_coverage * total else None


def _seat_bias(results: Sequence[Result]) -> Reason | None:
    picks = []
    for result in results:
        picks += [bout.seats for bout in valid_bouts(result)]
    by_seat = picks.count(("A", "A")) + picks.count(("B", "B"))
    if 2 * by_seat > len(picks):
        return JudgeWentBySeat(by_seat, len(picks))
    # Shown one order only, a judge gives itself away by never picking the other seat.
    decisive = [seats[0] for seats in picks if seats in (("A",), ("B",))]
    if len(decisive) >= _TOO_MANY_FOR_CHANCE and len(set(decisive)) == 1:
        return JudgePickedOneSeat(decisive[0], len(decisive))
    return None


def _too_few_checked(results: Sequence[Result], ungated: Sequence[str]) -> TooFewStated | None:
    """A system that refuses everything would never fail `faithful`. Each model and prompt counts by itself."""
    left_out: Counter[tuple[str, str | None, str]] = Counter()
    for result in results:
        left_out.update((result.model, result.prompt, name) for name in result.left_out if name != PASS_RATE)
    for (model, prompt, name), refused in left_out.items():
        of_system = [result for result in results if result.model == model and result.prompt == prompt]
        covered = sum(result.scores.get(name) is not None for result in of_system)
        if covered <= refused and name not in ungated:
            return TooFewStated(covered, covered + refused)
    return None
