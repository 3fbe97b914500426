"""The state of each case that a rule expected, and how missing scores limit a verdict."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pytest_llmeval.baseline.accepted_scores import as_accepted
from pytest_llmeval.baseline.sides import against_baseline, within_run
from pytest_llmeval.gate.rules import RuleTest
from pytest_llmeval.metrics.observation import Observation, Sides, tries_by_key
from pytest_llmeval.metrics.observe import observe
from pytest_llmeval.metrics.systems import prompts_of
from pytest_llmeval.model.decision import CaseState, Status
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.names import public_case
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.reasons import Unknown
from pytest_llmeval.model.result import Result


def status_despite_gaps(fails_at_best: bool, passes_at_worst: bool) -> Status:
    """What is missing can neither cause a failure nor earn a pass."""
    if fails_at_best:
        return "failed"
    return "passed" if passes_at_worst else "inconclusive"


@dataclass(slots=True)
class CaseEvidence:
    """`now` and `before` each have an observation for each try."""

    key: str
    state: CaseState
    now: list[Observation] = field(default_factory=list)
    before: list[Observation] = field(default_factory=list)

    @property
    def has_both_sides(self) -> bool:
        return bool(self.now and self.before)


@dataclass
class Evidence:
    metric: Metric
    cases: list[CaseEvidence]

    @cached_property
    def counts(self) -> Counter[CaseState]:
        return Counter(case.state for case in self.cases)

    @property
    def has_gaps(self) -> bool:
        """Some cases are in the figures without a score, so that the figures have a best and a worst."""
        return any(state.is_a_gap for state in self.counts)

    @cached_property
    def has_own_delay(self) -> bool:
        return any(_is_delayed(case.now) or _is_delayed(case.before) for case in self.cases)

    @cached_property
    def has_other_exams(self) -> bool:
        return CaseState.EDITED in self.counts or any(_may_be_overrated(case.before) for case in self.cases)

    @property
    def why_undecided(self) -> Unknown:
        """To be asked only when the verdict at its best is not the verdict at its worst."""
        if self.has_other_exams and not self.has_gaps:
            return Unknown.OTHER_EXAM
        if self.has_gaps or not self.has_own_delay:
            return Unknown.MISSING_CASES
        if any(_is_delayed(case.now) for case in self.cases):
            return Unknown.DELAY_NOW
        return Unknown.DELAY_BEFORE

    def paired_share(self, left_out: Iterable[CaseState]) -> float:
        """Of the cases that are in the figures, or in one of these states."""
        in_figures = {state for state in self.counts if state.is_in_figures} - set(left_out)
        paired = sum(self.counts[state] for state in in_figures)
        expected = paired + sum(self.counts[state] for state in left_out)
        return paired / expected if expected else 1.0

    def keys(self, state: CaseState) -> list[str]:
        return [case.key for case in self.cases if case.state is state]


def _is_delayed(observations: list[Observation]) -> bool:
    return any(seen.excess for seen in observations)


def _may_be_overrated(observations: list[Observation]) -> bool:
    return any(seen.least is not None for seen in observations)


def of_this_run(test: RuleTest) -> Evidence:
    """For a rule that compares with a fixed number."""
    metric = test.run.compared_metric(test.metric)
    by_key = tries_by_key(observe(test.scoped_run, metric, test.results, test.model))
    cases = [CaseEvidence(key, _first_gap(tries), tries) for key, tries in by_key.items()]
    return _with_absent(test, metric, cases)


def of_both_sides(test: RuleTest) -> Evidence:
    """For a rule that compares with the baseline, or with another system of the run."""
    evidence = of_some_pairs(test, test.run.pairs)
    return _with_absent(test, evidence.metric, evidence.cases)


def of_some_pairs(test: RuleTest, pairs: Sequence[Pair]) -> Evidence:
    """The same for a part of a run that is still going on, and so with nothing of the cases that are absent."""
    metric = test.run.compared_metric(test.metric)
    covered = test.in_scope(pairs, test.prompt)
    if test.rule.is_within_run:
        sides = _against_another_system(test, metric, covered, pairs)
    else:
        sides = as_accepted(against_baseline(test.run, metric, covered, test.model), metric, test.accepted)

    before = tries_by_key(sides.before)
    now = tries_by_key(sides.now)
    cases: list[CaseEvidence | None] = []
    accepted = test.run.info.contract.accepted_cases
    for key, tries in now.items():
        if key in before and test.reads_baseline and _is_meant_to_refuse(tries, key in sides.edited, accepted):
            cases.append(CaseEvidence(key, CaseState.REMOVED))
            continue
        cases.append(_still_measured(key, before.get(key, []), tries, sides, test.rule.is_within_run))
    present = {pair.now.id: pair.now for pair in covered}
    for key, tries in before.items():
        if key not in now:
            cases.append(_no_longer_measured(key, tries, present.get(tries[0].result.id)))
    return Evidence(metric, [case for case in cases if case])


def _is_meant_to_refuse(tries: list[Observation], is_edited: bool, accepted: Collection[str]) -> bool:
    """Then the metric no longer applies to it. Any other new refusal hides what the answer would have scored."""
    if not all(seen.is_refusal for seen in tries):
        return False
    result = tries[0].result
    return (is_edited and result.outcome == "good") or public_case(result.case) in accepted


def _against_another_system(test: RuleTest, metric: Metric, covered: list[Pair], everything: Sequence[Pair]) -> Sides:
    other = test.rule.against or test.model
    prompt = test.rule.against_prompt
    if not prompt:  # the same prompt, if the other model has it, and else its first
        its_prompts = prompts_of([pair.now for pair in everything], other) or [None]
        prompt = test.prompt if test.prompt in its_prompts else its_prompts[0]
    others = [pair.now for pair in test.in_scope(everything, prompt)]
    return within_run(test.run, metric, [pair.now for pair in covered], test.model, others, other)


def _with_absent(test: RuleTest, metric: Metric, cases: list[CaseEvidence]) -> Evidence:
    absent = {CaseState.DESELECTED: test.would_cover(test.run.info.deselected, metric)}
    if test.reads_baseline:
        absent[CaseState.REMOVED] = test.would_cover(test.run.info.removed, metric)
    ran: set[str] = set()
    for case in cases:
        ran.update(seen.result.case for seen in case.now)
    by_key = {case.key: case for case in cases}
    for state, keys in absent.items():
        for key in keys - ran:
            by_key.setdefault(key, CaseEvidence(key, state))
    return Evidence(metric, [by_key[key] for key in sorted(by_key)])


def _first_gap(tries: Iterable[Observation]) -> CaseState:
    for seen in tries:
        if seen.value is None or seen.is_refusal:
            return seen.gap
    return CaseState.SCORED


def _still_measured(
    key: str, before: list[Observation], now: list[Observation], sides: Sides, is_within_run: bool
) -> CaseEvidence | None:
    known = [seen for seen in before if _counts_as_before(seen, is_within_run)]
    was_refused = bool(before) and all(seen.is_refusal for seen in before)
    if was_refused and not known:
        return None  # the metric did not apply to it then, so it cannot have got worse
    if not was_refused:  # a new refusal hides what the answer would have scored
        now = [seen._replace(value=None) if seen.is_refusal else seen for seen in now]

    if not known:
        return CaseEvidence(key, CaseState.UNRECORDED if before or key in sides.unscored else CaseState.ADDED, now)
    if key in sides.edited:
        return CaseEvidence(key, CaseState.EDITED, now, known)
    missing = [seen for seen in (*now, *known) if seen.value is None]
    return CaseEvidence(key, _first_gap(missing), now, known)


def _counts_as_before(seen: Observation, is_within_run: bool) -> bool:
    """A score that the other side lacks is a gap only if this run should have produced it."""
    if seen.value is not None:
        return True
    if seen.is_refusal:  # the metric did not apply, so nothing is missing
        return False
    # This run scores the other model's answers, and the baseline's when the judge or the checks have changed.
    return is_within_run or seen.result.is_scored_again


def _no_longer_measured(key: str, before: list[Observation], now: Result | None) -> CaseEvidence | None:
    known = [seen for seen in before if seen.value is not None]
    if not known:
        return None
    if now is None:
        return CaseEvidence(key, CaseState.REMOVED)
    unknown = [known[0]._replace(value=None, result=now)]
    if not now.is_scored:
        return CaseEvidence(key, CaseState.UNSCORED, unknown, known)
    # It ran and was scored, but no longer by this metric. As with a removed case, the contract answers for that.
    return CaseEvidence(key, CaseState.REMOVED)
