"""The one account of the cases that a rule expected, and the one way in which what is missing bounds a verdict."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

from pytest_llmeval.gate.decision import RuleTest, Status
from pytest_llmeval.kinds.metrics import Metric, Observation
from pytest_llmeval.kinds.summary import prompts_of
from pytest_llmeval.model.result import Result

State = Literal["scored", "unscored", "skipped", "refused", "edited", "removed", "deselected", "added", "unrecorded"]
BOUNDED: tuple[State, ...] = ("scored", "unscored", "skipped", "refused")
"""These are in every figure, at their best or at their worst. The others are left out, within the pairing limit."""
EITHER_WAY = "the missing cases could decide it either way"
STORED_TIMES = "these times come from stored replies. Measure them again with --llmeval-refresh=answers"
_OWN_DELAY = (
    "{} was too busy to take some of these times exactly, and that could decide it either way. "
    "Take them again with {}--llmeval-refresh=answers and a lower --llmeval-concurrency"
)
_WORDS = {"unrecorded": "unscored in the baseline"}


@dataclass(slots=True)
class CaseEvidence:
    key: str
    state: State
    after: list[Observation] = field(default_factory=list)
    before: list[Observation] = field(default_factory=list)


@dataclass
class Evidence:
    metric: Metric
    cases: list[CaseEvidence]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(case.state for case in self.cases)

    @cached_property
    def has_own_delay(self) -> bool:
        return any(each.excess for case in self.cases for each in (*case.before, *case.after))

    def keys(self, state: State) -> list[str]:
        return [case.key for case in self.cases if case.state == state]

    @property
    def paired_share(self) -> float:
        """A case whose question was reworded is both removed and added, and counts once."""
        counts = self.counts
        expected = len(self.cases) - min(counts["added"], counts["removed"])
        return sum(counts[state] for state in BOUNDED) / max(expected, 1)

    @property
    def either_way(self) -> str:
        """Why the verdict at its best is not the verdict at its worst."""
        if not self.has_own_delay or self.missing(BOUNDED):
            return EITHER_WAY
        if any(each.excess for case in self.cases for each in case.after):
            return _OWN_DELAY.format("this process", "")
        return _OWN_DELAY.format("the process that timed the other side", "--llmeval-update-baseline, ")

    def missing(self, states: Collection[str] | None = None) -> str:
        return listed(self.counts, self.counts if states is None else states)


def listed(counts: Counter[str], states: Collection[str]) -> str:
    named = [state for state in get_args(State)[1:] if counts[state] and state in states]
    return ", ".join(f"{counts[state]:,} {_WORDS.get(state, state)}" for state in named)


def bounded(fails_at_best: bool, passes_at_worst: bool) -> Status:
    """What is missing can neither cause a failure nor earn a pass."""
    return "failed" if fails_at_best else "passed" if passes_at_worst else "inconclusive"


def of_this_run(test: RuleTest) -> Evidence:
    """For a rule that compares with nothing."""
    metric = test.run.kind.all_metrics[test.metric.compared_by or test.metric.name]
    seen = _by_key(test.kind.observe(metric, test.results, test.model))
    cases = [CaseEvidence(key, _state(own), own) for key, own in seen.items()]
    return _with_absent(metric, cases, deselected=test.among(test.run.deselected, metric))


def paired(test: RuleTest, results: Sequence[Result] | None = None) -> Evidence:
    """Against the baseline, or against another model of the run."""
    run, against = test.run, test.rule.against or (test.model if test.rule.against_prompt else None)
    everything = run.results if results is None else results
    own = test.in_scope(everything, test.prompt)
    if against is None:
        reference = list({each.id: each for result in own for each in result.baselines}.values())
    else:
        prompts = prompts_of(everything, against) or [None]
        usual = test.prompt if test.prompt in prompts else prompts[0]
        reference = test.in_scope(everything, test.rule.against_prompt or usual)
    metric = run.kind.all_metrics[test.metric.compared_by or test.metric.name]
    before, after = map(_by_key, run.kind.contrast(metric, own, reference, test.model, against or test.model))
    versions = {result.case: result.case_version for result in reference}
    cases = [_pair(key, before.get(key, []), now, versions, bool(against)) for key, now in after.items()]
    present = {result.id: result for result in own}
    cases += [_vanished(key, then, present.get(then[0].result.id)) for key, then in before.items() if key not in after]
    if results is not None:
        return Evidence(metric, [case for case in cases if case])
    removed = [] if against else test.among(run.removed, metric)
    return _with_absent(
        metric, [case for case in cases if case], removed=removed, deselected=test.among(run.deselected, metric)
    )


def _with_absent(metric: Metric, cases: list[CaseEvidence], **absent: list[str]) -> Evidence:
    known = {case.key: case for case in cases}
    taken = {each.result.case for case in cases for each in case.after}
    for state in ("deselected", "removed"):
        for key in set(absent.get(state, ())) - taken:
            known.setdefault(key, CaseEvidence(key, state))
    return Evidence(metric, [known[key] for key in sorted(known)])


def _by_key(observations: list[Observation]) -> dict[str, list[Observation]]:
    grouped = defaultdict(list)
    for observation in sorted(observations, key=lambda each: each.result.repeat):
        grouped[observation.key].append(observation)
    return grouped


def _state(observations: list[Observation]) -> State:
    return next((each.gap for each in observations if each.value is None or each.gap == "refused"), "scored")


def _pair(
    key: str, then: list[Observation], now: list[Observation], versions: dict[str, str], same_run: bool
) -> CaseEvidence | None:
    # What the baseline never scored is not this run's failure; what this run failed to judge again is.
    known = [
        each
        for each in then
        if each.value is not None or (each.gap != "refused" and (same_run or "rejudged" in each.result.data))
    ]
    if then and all(each.gap == "refused" for each in then):
        if not known:
            return None  # the metric did not apply to it then, so it cannot have got worse
    else:  # a new refusal hides what the answer would have scored
        now = [each._replace(value=None) if each.gap == "refused" else each for each in now]
    if (then[0].version if then else versions.get(key, now[0].version)) != now[0].version:
        return CaseEvidence(key, "edited", now, known)
    if not known:
        return CaseEvidence(key, "unrecorded" if then or key in versions else "added", now)
    return CaseEvidence(key, _state([each for each in (*now, *known) if each.value is None]), now, known)


def _vanished(key: str, then: list[Observation], result: Result | None) -> CaseEvidence | None:
    if not (known := [each for each in then if each.value is not None]):
        return None
    if result and result.case_version != known[0].version:
        # The edit took it out of this metric, which must not hide that it went bad.
        lost = [] if result.outcome == "good" else [known[0]._replace(value=None, result=result)]
        return CaseEvidence(key, "edited", lost, known)
    if result and result.outcome in ("unscored", "skipped"):
        return CaseEvidence(key, "unscored", [known[0]._replace(value=None, result=result)], known)
    return CaseEvidence(key, "removed")
