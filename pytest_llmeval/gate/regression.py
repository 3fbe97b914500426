"""`regression` and `max_drop`: did the same cases get worse?"""

import math
from collections import defaultdict

from pytest_llmeval.core.text import number
from pytest_llmeval.gate.change import Assumption, Change, change_in
from pytest_llmeval.gate.decision import RuleTest, Status
from pytest_llmeval.gate.evidence import BOUNDED, EITHER_WAY, STORED_TIMES, bounded, paired
from pytest_llmeval.gate.judge_error import sight_of
from pytest_llmeval.kinds.metrics import UNBOUNDED, Observation, answers_of
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.result import Result
from pytest_llmeval.stats import paired as statistics

LEAST_PAIRED = 0.8
TIME_MARGIN = 0.25
_SMALLEST_GROUP = 5
# A drop in one group stands in the way of a pass well before it is sure enough to fail a run.
_GROUP_FAILS, _GROUP_BLOCKS = 0.5, 3
_BEYOND_MEASURE = UNBOUNDED / 1e7
_MOST_LISTED = 200
_UPDATE = "--llmeval-update-baseline"


class Comparison:
    """Deciding takes two steps, since the p-values of a run's rules are corrected together."""

    def __init__(self, test: RuleTest) -> None:
        self.test, self.decision = test, test.undecided()
        self._evidence = evidence = paired(test)
        self._metric = metric = evidence.metric
        self.decision.cases = dict(evidence.counts)
        self._known = self._best = self._worst = change_in(metric, evidence.cases, "known")
        self._is_whole = not (evidence.missing((*BOUNDED, "edited")) or evidence.has_own_delay)
        if not self._is_whole:
            self._best, self._worst = (change_in(metric, evidence.cases, side) for side in ("best", "worst"))
        given = test.rule.margin
        self._margin = TIME_MARGIN if given is None and metric.is_time else given or 0
        self.sight = sight_of(test.run, metric)
        self.obstacle = self._find_obstacle()
        self._said = self._describe() if self._known.cases else ""
        self.p_value = self._best.p_value(self._margin) if test.key == "regression" and not self.obstacle else None

    @property
    def tolerance(self) -> float:
        """A tenth of the scale would let a low score lose most of what it has, so a fifth of that is the most."""
        low, high = self._metric.scale
        level, room = self._worst.level(self._worst.before), self._worst.room
        usual = min((high - low) / 10, room / 5) if math.isfinite(high - low) else abs(level) / 10
        return max(self.test.rule.tolerance or (0.1 if self._metric.is_time else usual), self._margin)

    def _find_obstacle(self) -> str | None:
        test, evidence = self.test, self._evidence
        if not (test.rule.is_within_run or test.run.has_baseline):
            return f"there is no baseline. Record one with {_UPDATE}, and commit it"
        if evidence.paired_share < LEAST_PAIRED - 1e-9 and evidence.missing():
            share = math.floor(100 * evidence.paired_share + 1e-9)
            return f"only {share}% of the cases could be paired ({evidence.missing()}). {self._remedy()}"
        if not self._known.cases:
            return "nothing to measure: no case was scored on both sides"
        timed = [test.model, *filter(None, [test.rule.against])] if self._metric.is_time else []
        if any(answer.source != "fresh" for model in timed for answer, _ in answers_of(test.run.results, model)):
            return STORED_TIMES
        return None

    def _remedy(self) -> str:
        counts = self._evidence.counts
        if counts["deselected"]:
            return "Run more of the suite"
        if self.test.rule.is_within_run:
            return "Run both sides on the same cases"
        for what, names in self.test.run.former.items() if counts["added"] else ():
            return f"The baseline has the {what} '{names[0]}'. If that was renamed, add `was: {names[0]}` to it"
        return f"Record it again with {_UPDATE}"

    def _shown(self, drop: float) -> float | None:
        """As a change in the metric's own terms."""
        return (drop if self._metric.lower_is_better else -drop) + 0.0 if math.isfinite(drop) else None

    def _describe(self) -> str:
        known, evidence, is_time = self._known, self._evidence, self._metric.is_time
        ends = [self._shown(known.smallest_drop(0.975)), self._shown(known.largest_drop(0.975))]
        low, high = ends if self._metric.lower_is_better else reversed(ends)
        moved = sorted(zip(known.gains.tolist(), range(len(known.cases)), strict=True))
        worse, better = [at for gain, at in moved if gain < -1e-9], [at for gain, at in moved[::-1] if gain > 1e-9]
        before, after, change = known.level(known.before), known.level(known.after), self._shown(known.relative_drop)
        self.decision.comparison = {
            "metric": self._metric.name,
            "against": self.test.rule.against or self.test.rule.against_prompt,
            "before": before,
            "after": after,
            "change": {"value": change, "low": low, "high": high, "n": known.units},
            "relative": is_time,
            "worse": [] if self._metric.of_answers else _listed(known, worse),
            "better": [] if self._metric.of_answers else _listed(known, better),
            **{state: evidence.keys(state)[:_MOST_LISTED] for state in ("added", "edited", "removed", "unrecorded")},
        }
        value, least, most = (
            limit if each is None else f"{each:+.0%}" if is_time else number(each, "+")
            for each, limit in ((change, "-"), (low, "-∞"), (high, "+∞"))
        )
        size = f"n={known.units:,}" + f" of {len(known.cases):,} results" * (known.units < len(known.cases))
        counts = "; ".join(filter(None, (f"{len(worse)} worse, {len(better)} better", evidence.missing())))
        pairs = [_showing(known, at) for at in worse]
        self.decision.at_fault = {now.id: then.id for then, now in pairs}
        lost = [min(known.cases[at].after, key=lambda each: each.result.outcome == "good").result for at in worse]
        self.decision.comparison["why"] = self.test.kind._explain(self._metric, lost)
        return f"{number(before)} to {number(after)}, {value} [{least}, {most}] {size} ({counts})"

    def decide(self, adjusted_p: float | None, rules: int, early_stop: bool, early_pass: bool) -> None:
        """`rules` counts the run's regression rules. Each further look at the data takes a share of the errors."""
        looks = self.test.run.kind.config.top_up
        alpha_share = (0.5 if early_stop else 1) / math.sqrt(looks)
        confidence = 1 - (0.025 if early_pass else 0.05) / math.cbrt(looks)
        if self.obstacle:
            self.decision.settle("inconclusive", self.obstacle)
        elif adjusted_p is None:
            self._decide_plain_drop()
        else:
            self._decide_regression(adjusted_p, alpha_share, confidence, rules)

    def _decide_regression(self, p: float, alpha_share: float, confidence: float, rules: int) -> None:
        alpha = self.test.rule.alpha
        group, group_p = self._worst_group("best")
        failure = ""
        if p <= alpha * alpha_share and self._best.is_widespread:
            failure = f"a significant regression (p={p:.2g})"
        elif group_p * rules <= alpha * alpha_share * _GROUP_FAILS:
            failure = f"a significant regression in {group} (p={group_p * rules:.2g})"
        drop = self._worst.largest_drop(confidence)
        if drop > 0 and not self.sight.is_blind:
            drop /= self.sight.share
        doubt = failure or self._doubt(drop, (group, group_p) if self._is_whole else self._worst_group("worst"))
        if self.decision.comparison:
            self.decision.comparison |= {"p": p, "rules_out": max(drop, 0.0) if abs(drop) < _BEYOND_MEASURE else None}
        status = bounded(bool(failure), not doubt)
        if status == "passed":
            size = self._as_tolerance(drop) if math.isfinite(drop) else ""
            ruled_out = f"a drop of {size} is ruled out" if size else "these are too few to rule out any drop"
            ruled_out += self.sight.remark
            doubt = f"no case got worse, and {ruled_out}" if self._worst.gains.min() >= 0 else ruled_out
            self.decision.reach = f"{ruled_out} (n={self._worst.units:,})"
        self.decision.is_unsettled = status == "inconclusive" and not self.sight.is_blind
        self._settle(status, f"{self._said}: {doubt}")

    def _settle(self, status: Status, reason: str) -> None:
        why = status != "passed" and (self.decision.comparison or {}).get("why")
        self.decision.settle(status, f"{reason}. {why}" if why else reason)

    def _doubt(self, drop: float, group: tuple[str, float]) -> str:
        """What keeps it from passing. No correction is made here: another rule must never help this one."""
        worst, rule, tolerance = self._worst, self.test.rule, self.tolerance
        if self.sight.is_blind:
            return f"the judge is little better than chance ({self.sight.source}), so a drop would not show. Change it"
        if (p := self.p_value if self._is_whole else worst.p_value(self._margin)) is not None and p <= rule.alpha:
            if self._evidence.either_way != EITHER_WAY:
                return self._evidence.either_way
            if not self._is_whole:
                return f"it would be a significant regression with the missing cases at their worst (p={p:.2g})"
            cause = (
                "under half of the contexts got worse"
                if not worst.is_widespread
                else "not once corrected for the run's other tests"
            )
            return f"significant by itself (p={p:.2g}), but {cause}. Add cases"
        if group[1] <= rule.alpha * _GROUP_BLOCKS:
            return f"{group[0]} may have regressed (p={group[1]:.2g}). Give it a rule of its own, or more cases"
        if drop < tolerance or (worst.nothing_worse(self._margin) and not rule.confident):
            return ""
        missing = self._evidence.missing(BOUNDED)
        needed = None
        if not self._metric.is_time and drop < _BEYOND_MEASURE:
            needed = statistics.cases_to_settle(worst.gains, tolerance * self.sight.share, self._margin, rule.alpha)
        config = self.test.run.kind.config
        can_repeat = (
            config.top_up == config.repeats == 1
            and bool(self.test.run.models)
            and not worst.cases[0].after[0].result.opponent
        )
        ways = [
            f"a score for the missing cases ({missing})" if missing else "",
            "times taken by a less busy process" * self._evidence.has_own_delay,
            "a baseline with as many repeats" * any(len(each.before) < len(each.after) for each in worst.cases),
            "`top_up: 5`" * (can_repeat and not missing),
            f"about {needed:,} cases" if needed else "" if missing else "more cases",
            f"`tolerance: {self._as_tolerance(drop)}`" if drop < _BEYOND_MEASURE else "",
        ]
        allowing = self.sight.remark * bool(self.sight.source)
        return f"too close to call{allowing}. It would take {', or '.join(filter(None, ways))}"

    def _worst_group(self, assuming: Assumption) -> tuple[str, float]:
        """The tag or the like that fell most surely, with its p-value corrected for the number of groups."""
        members = defaultdict(list)
        for case in () if self._metric.of_answers else self._evidence.cases:
            sides = (case.before[0], case.after[0]) if case.after and case.before else ()
            groups = (each for side in sides for each in side.result.groups.items())
            for name in {f"the {key} '{value}'" for key, values in groups for value in values}:
                members[name].append(case)
        whole = sum(bool(case.after and case.before) for case in self._evidence.cases)
        changes = {
            name: change_in(self._metric, own, assuming)
            for name, own in members.items()
            if _SMALLEST_GROUP <= len(own) < whole
        }
        found = [
            (
                each.p_value(self._margin),
                f"{name}, {number(each.level(each.before))} to {number(each.level(each.after))},",
            )
            for name, each in changes.items()
            if each.cases and each.drop > 0 and (assuming == "worst" or each.is_widespread)
        ]
        p, name = min(found, default=(1.0, ""))
        return name, p * len(changes) if found else 1.0

    def _as_tolerance(self, drop: float) -> str:
        if drop <= 0:
            return "any size"
        unit, (low, high) = 10 ** (math.floor(math.log10(drop)) - 1), self._metric.scale
        return f"{min((math.floor(drop / unit) + 1) * unit, high - low):.3g}"

    def _decide_plain_drop(self) -> None:
        allowed = self.test.rule.max_drop or 0
        status = bounded(self._best.drop > allowed + 1e-9, self._worst.drop <= allowed + 1e-9)
        said = {
            "failed": f": worse by more than {allowed:g}",
            "inconclusive": f": {self._evidence.either_way}",
            "passed": "",
        }
        self._settle(status, self._said + said[status])


def _showing(change: Change, at: int) -> tuple[Result, Result]:
    """Before and after. Of several repeats, those that show the change."""
    case, way = change.cases[at], change.after[at] - change.before[at]

    def furthest(side: list[Observation], way: float) -> Result:
        return max((each for each in side if each.value is not None), key=lambda each: way * (each.value or 0)).result

    return furthest(case.before, -way), furthest(case.after, way)


def _listed(change: Change, positions: list[int]) -> list[Json]:
    return [
        {
            "id": now.id,
            "case": now.case,
            "question": now.question,
            "before": float(change.before[at]),
            "after": float(change.after[at]),
            "answer": now.answer,
            "earlier_answer": then.answer,
        }
        for at in positions[:_MOST_LISTED]
        for then, now in [_showing(change, at)]
    ]
