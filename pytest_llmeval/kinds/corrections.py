"""Puts a reviewer's word in place of the judge's: on the judged check, and through it on `pass_rate`."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from pytest_llmeval.checks.listing import Listed
from pytest_llmeval.checks.own import THRESHOLD
from pytest_llmeval.kinds.base import Kind
from pytest_llmeval.kinds.checking import SuiteChecks
from pytest_llmeval.metrics.labels import label_key
from pytest_llmeval.metrics.verdicts import Verdicts, all_pass
from pytest_llmeval.model.labels import Corrections, Label
from pytest_llmeval.model.metric import PASS_RATE
from pytest_llmeval.model.names import verdict_of
from pytest_llmeval.model.result import Result, id_of_repeat


def corrections_for(labels: dict[str, list[Label]], checks: SuiteChecks, tries: int) -> Corrections:
    if not labels:
        return Corrections()
    judged: set[str] = set()
    exact: set[str] = set()
    pass_marks: dict[str, float] = {}
    for of_case in checks.by_case.values():
        for listed in of_case.in_order():
            name = verdict_of(listed.name) if listed.grading else listed.name
            pass_marks |= dict.fromkeys(listed.scales.keys() - {name}, 0.0)
            pass_marks[name] = max(_pass_mark(listed), pass_marks.get(name, 0.0))
            (judged if listed.check.judgements else exact).add(name)
    return Corrections(labels, tries, sorted(judged), sorted(judged & exact), pass_marks, checks.scales)


def _pass_mark(listed: Listed) -> float:
    if not listed.check.is_scored:
        return 1.0
    threshold: float = listed.settings.get("threshold", THRESHOLD)
    if listed.settings["negated"]:
        threshold = math.nextafter(1 - threshold, 1)  # a negation passes only above its mark
    return max(threshold, math.nextafter(0, 1))  # False fails under any threshold


def apply_corrections(result: Result, corrections: Corrections, kind: Kind[Any, Any]) -> None:
    """To a result of this run or of an earlier one. Applying them again changes nothing."""
    labels = _labels_of(result, corrections)
    if not labels:
        return
    exact = corrections.pass_marks.keys() - corrections.judged_checks
    verdicts = Verdicts.among(kind.metrics(), list(corrections.pass_marks), exact)
    changes = _changes(result, labels, verdicts, corrections)
    if not changes:
        return
    as_judged = verdicts.as_judged(result)
    was_accepted = verdicts.is_accepted(result)
    scores = dict(result.scores)
    _overrule(result, changes, verdicts, corrections, kind)
    if result.scores != scores:  # a kind may decline
        result.judge_said = was_accepted
        if verdicts.checks:
            result.overruled_verdicts = as_judged


def key_of_answer(result: Result, repeat: int) -> str | None:
    """As if that repeat had given it. None for an old answer whose text was not kept."""
    if any(answer.withheld is not None for answer in result.answers):
        return None
    return label_key(result, id_of_repeat(result.id, result.repeat, repeat))


def labels_on(result: Result, repeat: int, by_key: Mapping[str, list[Label]]) -> list[Label]:
    """Those that still hold, were it that repeat's answer."""
    labels = by_key.get(key_of_answer(result, repeat) or "", [])
    if result.alias and not labels:
        labels = by_key.get(key_of_answer(result.under_its_alias(), repeat) or "", [])
    return _still_holding(labels, result)


def _still_holding(labels: Iterable[Label], result: Result) -> list[Label]:
    """Less those of a check that has been edited since."""
    versions = result.provenance.each_check or {}
    holding = []
    for label in labels:
        version = versions.get(label.check or "")
        if version is None or label.version in (None, version):
            holding.append(label)
    return holding


def _labels_of(result: Result, corrections: Corrections) -> dict[str | None, bool]:
    """By check. Its own come before those of another repeat that gave the same answer."""
    labels: dict[str | None, bool] = {}
    if corrections.labels:
        for repeat in (result.repeat, *range(corrections.tries)):
            for label in labels_on(result, repeat, corrections.labels):
                labels.setdefault(label.check, label.is_good)
    return labels


def _changes(
    result: Result, labels: dict[str | None, bool], verdicts: Verdicts, corrections: Corrections
) -> dict[str, bool]:
    """The verdicts that differ from their labels, as they should be."""
    scored = verdicts.as_scored(result)
    wanted: dict[str | None, bool] = {}
    if None in labels:  # a label on the whole answer, and not on one check
        # A label that names no check cannot say which is at fault, and any that missed will do.
        is_explained = not labels[None] and not verdicts.own and _has_missed(result, verdicts, corrections)
        if not is_explained:
            wanted = dict.fromkeys(verdicts.main(result), labels[None])
    wanted |= labels
    changes = {}
    for name, passed in scored.items():
        may_hide_a_miss = not passed and name in corrections.partly_exact
        if wanted.get(name, passed) != passed and not may_hide_a_miss:
            changes[name] = not passed
    return changes


def _has_missed(result: Result, verdicts: Verdicts, corrections: Corrections) -> bool:
    """Any check, before it was corrected."""
    passed = _passed_by_check(result, corrections) | verdicts.as_judged(result)
    return False in passed.values()


def _passed_by_check(result: Result, corrections: Corrections) -> dict[str, bool | None]:
    """A check that the suite no longer has must have its full score."""
    names = {*corrections.pass_marks, *(result.provenance.each_check or ())}
    passed: dict[str, bool | None] = {}
    for name in names & result.scores.keys():
        score = result.scores[name]
        passed[name] = None if score is None else score >= corrections.pass_marks.get(name, 1.0)
    return passed


def _overrule(
    result: Result, changes: dict[str, bool], verdicts: Verdicts, corrections: Corrections, kind: Kind[Any, Any]
) -> None:
    of_checks = {name: float(good) for name, good in changes.items() if name in verdicts.checks}
    checks_pass: bool | None = True
    if of_checks:
        result.scores |= of_checks
        for name, scale in corrections.scales.items():
            if verdict_of(name) in of_checks:
                result.scores[name] = scale.best if of_checks[verdict_of(name)] else scale.worst
        checks_pass = all_pass(list(_passed_by_check(result, corrections).values()))
        result.scores[PASS_RATE] = None if checks_pass is None else float(checks_pass)

    # Only the kind knows what else the outcome rests on.
    own = [good for name, good in (verdicts.as_scored(result) | changes).items() if name in verdicts.own]
    if own:
        kind.overrule(result, own[0])
    elif checks_pass is False or (checks_pass and kind.runs_checks):
        kind.overrule(result, bool(checks_pass))

    rests_on_the_unknown = result.outcome == "good" or kind.runs_checks
    if rests_on_the_unknown and result.scores.get(PASS_RATE, 0.0) is None:
        result.end_as("unscored", "A reviewer overruled the judge, and another check could not tell.")
