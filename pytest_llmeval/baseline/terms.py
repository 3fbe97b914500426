"""What a change has taken from a suite's terms: its rules and its checks."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pytest_llmeval.checks.rubrics import names_of_criteria
from pytest_llmeval.checks.strictness import is_a_piece_of, is_plainly_as_strict, loosenings
from pytest_llmeval.core.privacy import masked
from pytest_llmeval.core.text import keyword
from pytest_llmeval.model.contract import CheckTerms, Loss, LossKind, Terms
from pytest_llmeval.model.metric import PASS_RATE, Metric
from pytest_llmeval.model.names import part_of, verdict_of
from pytest_llmeval.model.rule import TIME_MARGIN, TIME_TOLERANCE, USUAL_COMPARISON, Demand, Rule

_System = tuple[str | None, str | None]
"""A model and a prompt."""


class Names(NamedTuple):
    """A suite's models or its prompts."""

    present: set[str]
    renamed: dict[str, str]
    """The present name of each that had another."""

    def today(self, name: str | None) -> str | None:
        return self.renamed[name] if name in self.renamed and name not in self.present else name

    def covered_by(self, listed: Sequence[str]) -> set[str | None]:
        """A rule that lists none covers them all."""
        return {self.today(name) for name in listed or self.present} & self.present


class Scope(NamedTuple):
    metrics: Mapping[str, Metric]
    models: Names
    prompts: Names


def taken_from(before: Terms, now: Terms, scope: Scope) -> list[Loss]:
    if not before.is_binding:
        return []
    losses = _checks_lost(before, now, scope)
    if before.rules is None:
        return losses
    for name, rules in before.rules.items():
        for rule in rules:
            losses += _demands_lost(name, rule, now, scope)
    for evidence in sorted(set(before.judge_evidence) - set(now.judge_evidence)):
        losses.append(Loss(LossKind.JUDGE_UNMEASURED, evidence))
    if now.rules and now.max_unscored > before.max_unscored:
        subject = f"max_unscored: {before.max_unscored:g}"
        losses.append(Loss(LossKind.RULE_LOOSENED, subject, now=f"max_unscored: {now.max_unscored:g}"))
    return losses


def renamed_checks(before: Terms, now: Terms) -> dict[str, str]:
    """The present name of each check that has another, and demands the same or plainly more."""
    names_before = {check.name for check in before.checks}
    names_now = {check.name for check in now.checks}
    new = [check for check in now.checks if check.name not in names_before]
    renamed = {}
    for gone in before.checks:
        if gone.name in names_now or is_split(gone.name, before, now):
            continue
        alike = [check for check in new if _demands_the_same(gone, check)]
        alike += [
            check for check in new if gone.entry and check.entry and is_plainly_as_strict(gone.entry, check.entry)
        ]
        if alike:
            renamed[gone.name] = alike[0].name
            new.remove(alike[0])
    return renamed


def renamed_parts(before: Terms, now: Terms, checks: Mapping[str, str]) -> dict[str, str]:
    """A graded check's further metrics follow it to its new name, and a criterion is known by its text."""
    renamed = {}
    for old in before.checks:
        name = checks.get(old.name, old.name)
        for new in now.checks_by_name.get(name, ()):
            today = _criteria_of(new)
            renamed[verdict_of(old.name)] = verdict_of(name)
            for text, called in _criteria_of(old).items():
                renamed[part_of(old.name, called)] = part_of(name, today.get(text, called))
    return {old: new for old, new in renamed.items() if old != new}


def _criteria_of(check: CheckTerms) -> dict[str, str]:
    """Each one's name, by its text."""
    criteria = (check.entry or {}).get("rubric")
    if not isinstance(criteria, list):
        return {}
    texts = [str(each.get("text") if isinstance(each, dict) else each) for each in criteria]
    return dict(zip(texts, names_of_criteria(criteria), strict=True))


def is_split(name: str, before: Terms, now: Terms) -> bool:
    """All that was demanded under this name is still gated, under several."""
    names = set()
    for check in before.checks_by_name[name]:
        heirs = _heirs_of(check, [other for other in now.checks if other.is_gated])
        if not heirs:
            return False
        names.update(heirs)
    return len(names) > 1


def _heirs_of(check: CheckTerms, today: Sequence[CheckTerms]) -> list[str]:
    """The name of the same check, or the names of those that share out its list."""
    if same := [other.name for other in today if _is_only_renamed(check, other)]:
        return same[:1]
    if not check.entry:
        return []
    pieces = [(other.name, other.entry) for other in today if other.entry and is_a_piece_of(check.entry, other.entry)]
    is_whole = bool(pieces) and not loosenings([check.entry], [entry for _, entry in pieces])
    return [name for name, _ in pieces] if is_whole else []


def _is_only_renamed(first: CheckTerms, second: CheckTerms) -> bool:
    return _demands_the_same(first, second) and first.path == second.path


def _demands_the_same(first: CheckTerms, second: CheckTerms) -> bool:
    if first.entry is None or second.entry is None:
        return False
    ignored = {"name": None, "path": None, "gate": None}
    return first.entry | ignored == second.entry | ignored


def _checks_lost(before: Terms, now: Terms, scope: Scope) -> list[Loss]:
    gated_now = {check.name for check in now.checks if check.is_gated}
    ungated_now = {check.name for check in now.checks} - gated_now
    losses = []
    for name in dict.fromkeys(check.name for check in before.checks if check.is_gated):
        if is_split(name, before, now):
            continue
        if name not in scope.metrics:
            losses.append(Loss(LossKind.CHECK_REMOVED, name))
        elif name in ungated_now and before.rules:
            losses.append(Loss(LossKind.CHECK_UNGATED, name))
        else:
            losses += [Loss(LossKind.CHECK_LOOSENED, name, now=way) for way in _check_loosened(name, before, now)]
            losses += _comparisons_loosened(name, before, now, scope)
    return losses


def _check_loosened(name: str, before: Terms, now: Terms) -> list[str]:
    sides = []
    for terms in (before, now):
        checks = terms.checks_by_name.get(name, [])
        entries = [check.entry for check in checks if check.entry]
        if not entries or len(entries) < len(checks):
            return []
        sides.append(entries)
    return [masked(way) for way in loosenings(*sides)]


def _comparisons_loosened(check: str, before: Terms, now: Terms, scope: Scope) -> list[Loss]:
    """A check that no rule names is compared all the same, and a new rule may allow it more than that did."""
    if not (before.rules and now.rules):
        return []
    metric = scope.metrics[check]
    for system in sorted(_systems(USUAL_COMPARISON, scope), key=str):
        was_named, earlier = _comparisons_of(check, system, before, scope)
        is_named, later = _comparisons_of(check, system, now, scope)
        if was_named == check or is_named in (was_named, None):
            continue  # a rule that the user wrote answers for itself
        allowed_before = min(_allowance(rule, metric) for rule in earlier)
        allowed_now = min(_allowance(rule, metric) for rule in later)
        if allowed_now > allowed_before or min(map(_broken_allowed, later)) > min(map(_broken_allowed, earlier)):
            became = "; ".join(rule_in_writing(is_named or check, rule, rule.demands[-1]) for rule in later)
            return [Loss(LossKind.RULE_LOOSENED, f"{check}: {{regression: true}}", now=became)]
    return []


def _comparisons_of(check: str, system: _System, terms: Terms, scope: Scope) -> tuple[str | None, list[Rule]]:
    """With the metric that they are written under, if any is."""
    for name in (check, PASS_RATE):
        written = [rule for rule in (terms.rules or {}).get(name, ()) if rule.needs_baseline and not rule.groups]
        if rules := [rule for rule in written if system in _systems(rule, scope)]:
            return name, rules
    return None, [USUAL_COMPARISON]


def _allowance(rule: Rule, metric: Metric) -> float:
    """The largest drop that it may pass."""
    allowances = [] if rule.max_drop is None else [rule.max_drop]
    if Demand.REGRESSION in rule.demands:
        allowances.append(max(_tolerance(rule, metric), _margin(rule, metric)))
    return min(allowances)


def _demands_lost(name: str, rule: Rule, now: Terms, scope: Scope) -> list[Loss]:
    metric = scope.metrics.get(name)
    if now.rules is None and metric and metric.is_bounded:
        return []  # without a gate every case has to pass, which no rule on a score exceeds
    rules = (now.rules or {}).get(name, ())
    losses = []
    for demand in rule.demands:
        successors = [other for other in rules if demand in other.demands and _has_same_cases(rule, other, scope)]
        strict = [other for other in successors if metric and _is_as_strict(demand, rule, other, metric)]
        if not _cover_its_systems(strict, rule, scope):
            became = "; ".join(rule_in_writing(name, other, demand) for other in successors)
            losses.append(Loss(LossKind.RULE_LOOSENED, rule_in_writing(name, rule, demand), now=became))
    return losses


def _has_same_cases(rule: Rule, other: Rule, scope: Scope) -> bool:
    return (
        _groups(rule) == _groups(other)
        and scope.models.today(rule.against) == other.against
        and scope.prompts.today(rule.against_prompt) == other.against_prompt
    )


def _groups(rule: Rule) -> dict[str, str]:
    return {key: keyword(value) for key, value in rule.groups.items()}


def _cover_its_systems(others: list[Rule], rule: Rule, scope: Scope) -> bool:
    covered: set[_System] = set()
    for other in others:
        covered |= _systems(other, scope)
    return bool(others) and covered >= _systems(rule, scope)


def _systems(rule: Rule, scope: Scope) -> set[_System]:
    prompts = scope.prompts.covered_by(rule.prompt) if scope.prompts.present else {None}
    systems: set[_System] = set()
    for model in scope.models.covered_by(rule.model):
        systems.update((model, prompt) for prompt in prompts)
    return systems


def _is_as_strict(demand: Demand, rule: Rule, other: Rule, metric: Metric) -> bool:
    if rule.confident and not other.confident:
        return False
    if demand is Demand.MIN:
        return other.limit(demand) >= rule.limit(demand)
    if demand is not Demand.REGRESSION:
        return other.limit(demand) <= rule.limit(demand)
    return (
        other.alpha >= rule.alpha
        and _broken_allowed(other) <= _broken_allowed(rule)
        and _margin(other, metric) <= _margin(rule, metric)
        and _tolerance(other, metric) <= _tolerance(rule, metric)
    )


def _broken_allowed(rule: Rule) -> float:
    """By default, one only where another is fixed."""
    return 0.5 if rule.max_broken is None else rule.max_broken


def _margin(rule: Rule, metric: Metric) -> float:
    if rule.margin is not None:
        return rule.margin
    return TIME_MARGIN if metric.is_time else 0.0


def _tolerance(rule: Rule, metric: Metric) -> float:
    """Where the default depends on the scores, any figure of the user's may be the looser."""
    if rule.tolerance is not None:
        return rule.tolerance
    if metric.is_time:
        return TIME_TOLERANCE
    return metric.span / 10 if math.isfinite(metric.span) else 0.0


def rule_in_writing(metric: str, rule: Rule, demand: Demand) -> str:
    """Such as `accuracy: {min: 0.9, tag: fees}`."""
    left_out = {other.value for other in Demand if other is not demand}
    if demand is not Demand.REGRESSION:
        left_out |= {"alpha", "margin", "tolerance", "max_broken"}
    keys = rule.model_dump(exclude_defaults=True, exclude=left_out)
    written = [f"{key}: {_value_in_writing(value)}" for key, value in keys.items()]
    return f"{metric}: {{{', '.join(written)}}}"


def _value_in_writing(value: object) -> str:
    if value is True:
        return "true"
    if isinstance(value, float):
        return f"{value:g}"
    return str(value)
