"""Which cases a change broke or fixed, and whether that is more than a rule allows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from pytest_llmeval.baseline.exams import has_same_answers
from pytest_llmeval.gate.contrast import Contrast
from pytest_llmeval.gate.rules import RuleTest
from pytest_llmeval.gate.streaks import Odds, Streak, Streaks
from pytest_llmeval.model.decision import Breakage, Conditions
from pytest_llmeval.model.metric import ROUNDING
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.setup import Aspect, Part
from pytest_llmeval.model.suite_run import SuiteRun

_SHARE_OF_ALPHA = 0.3
_ALPHA_OF_FIXED = 0.05
_ANSWERS_TO_BREAK = 10
_ANSWERS_TO_FIX = 2
_FIXED_MAKES_UP_FOR = 2


def breakage_of(contrast: Contrast, streaks: Streaks, misses_in_run: int, conditions: Conditions) -> Breakage:
    test = contrast.test
    if test.model in test.run.info.saved_models:
        return Breakage()
    # A shard guesses generously at the others' cases, so that the merge finds the tries that it needs.
    whole = 2 * conditions.planning_shards if conditions.planning_shards else 1
    to_break = Odds(whole * misses_in_run, test.rule.alpha * _SHARE_OF_ALPHA, _ANSWERS_TO_BREAK)
    broken = streaks.findings(streaks.falling, to_break, asks_all=whole > 1)
    to_fix = Odds(whole * streaks.first_passes, _ALPHA_OF_FIXED, _ANSWERS_TO_FIX)
    if broken.certain or whole > 1:  # a fix that is to make up for a break has to be as sure
        to_fix = replace(to_break, at_risk=to_fix.at_risk)
    fixed = streaks.findings(streaks.rising, to_fix)
    breakage = Breakage(
        broken=_first_tries(broken.certain),
        fixed=_first_tries(fixed.certain),
        has_history=streaks.has_history,
        raising=sum(streak.has_raised for streak in broken.certain),
    )
    if test.can_ask_again:
        breakage.maybe_broken = _first_tries(broken.open)
        breakage.maybe_fixed = len(fixed.open)
        breakage.wanted = fixed.wanted | broken.wanted
    if breakage.broken and test.model in test.run.info.hosted_models and _sat_the_same_exam(test, breakage.broken):
        changed = _changed_in_requests(test)
        missed = set(test.run.info.contract.missed_as_asked_before)
        has_missed_old_ones = all((result.id, test.metric.name) in missed for result in breakage.broken)
        breakage.is_the_providers = not changed or has_missed_old_ones
        breakage.may_be_the_providers = bool(changed) and all(part.aspect.is_prompt for part in changed)
    return breakage


def _first_tries(streaks: Sequence[Streak]) -> list[Result]:
    return [streak.first for streak in streaks]


def is_too_many(contrast: Contrast, broken: int, fixed: int) -> bool:
    if contrast.test.rule.max_broken is not None:
        return broken > contrast.test.rule.max_broken
    lost = (broken - fixed) * contrast.metric.span / len(contrast.at_worst.cases)
    return broken > _FIXED_MAKES_UP_FOR * fixed and lost > contrast.margin + ROUNDING


def _sat_the_same_exam(test: RuleTest, broken: Sequence[Result]) -> bool:
    names = {result.id for result in broken}
    for pair in test.pairs:
        if pair.now.id in names:
            was = pair.earlier[0]
            is_only_relabelled = was.outcome == "good" and has_same_answers(pair.now, was)
            if is_only_relabelled or not was.provenance.is_same_exam(pair.now.provenance):
                return False
    return True


def _changed_in_requests(test: RuleTest) -> list[Part]:
    now = test.run.info.setup
    before = test.run.info.recorded.setup
    changed = [part for part in now.keys() | before.keys() if now.get(part) != before.get(part)]
    return [part for part in changed if _bears_on(part, test.model, test.prompt, test.run)]


def _bears_on(part: Part, model: str, prompt: str | None, run: SuiteRun) -> bool:
    if part.aspect is Aspect.PROMPT:
        is_anothers = part.name != prompt and any(result.prompt == part.name for result in run.results)
        return not is_anothers
    return part.aspect in (Aspect.MODEL, Aspect.SYSTEM_PROMPT, Aspect.SETTINGS) and part.name == model


def flaky_items(run: SuiteRun) -> list[str]:
    """The first try of each case that has both passed and missed, in this run or in its baseline."""
    first_tries: dict[tuple[str, str | None, str], str] = {}
    outcomes: dict[tuple[str, bool], set[str]] = defaultdict(set)
    for pair in run.pairs:
        if pair.now.opponent is not None:
            continue
        first = first_tries.setdefault((pair.now.model, pair.now.prompt, pair.now.case), pair.now.id)
        today = (pair.compared, *pair.follow_ups)
        outcomes[first, True].update("bad" if result.has_raised else result.outcome for result in today)
        outcomes[first, False].update(result.outcome for result in pair.earlier)
    return list(dict.fromkeys(first for (first, _), seen in outcomes.items() if {"good", "bad"} <= seen))
