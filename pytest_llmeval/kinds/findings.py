"""What checks are given of a case, and how their findings become a result's scores and outcome."""

from dataclasses import replace
from typing import Any

from pytest_llmeval.files.fields import to_alternatives
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.model.metric import PASS_RATE
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.score import Finding


def fields_for_checks(case: Case) -> dict[str, Any]:
    fields = dict(case)
    fields["reference"] = to_alternatives(fields.get("reference"))
    fields["columns"] = case.template_values()
    return fields


def record(result: Result, findings: list[Finding], is_whole_verdict: bool) -> None:
    """An answer that fails one check is bad, whatever the others could not tell."""
    _record_scores(result, findings)
    failed = [finding for finding in findings if finding.passed is False]
    unknown = [finding for finding in findings if finding.passed is None and not finding.is_left_out]
    if failed:
        _record_miss(result, failed)
    elif unknown:
        result.scores[PASS_RATE] = None
        if result.outcome != "bad":
            result.outcome = "unscored"
            result.reason = unknown[0].reason or ""
    elif result.left_out:
        reason = f"It states nothing, so it is left out of {', '.join(result.left_out)}."
        _leave_out(result, PASS_RATE, is_excused=False)
        if is_whole_verdict:
            result.decide(True, reason)
    else:
        result.scores[PASS_RATE] = 1.0
        if is_whole_verdict:
            result.decide(True, "Every check passed.")


def _record_miss(result: Result, failed: list[Finding]) -> None:
    result.scores[PASS_RATE] = 0.0
    reasons = [_in_words(finding) for finding in failed]
    if result.outcome == "bad":
        reasons.insert(0, result.reason)
    result.decide(False, "\n".join(reasons))


def _record_scores(result: Result, findings: list[Finding]) -> None:
    result.evidence["checked"] = [finding.as_evidence() for finding in findings]
    findings = [*findings, *(replace(finding, name=finding.part) for finding in findings if finding.part)]
    findings += [Finding(name, None, score=score) for each in findings for name, score in each.further.items()]
    result.lacks_paths = tuple(finding.name for finding in findings if finding.lacks_path)
    scores = _scores_by_name([finding for finding in findings if not finding.is_left_out])
    result.scores |= scores
    is_right_by_its_kind = result.outcome == "good"
    for finding in findings:
        if finding.name not in scores:
            _leave_out(result, finding.name, finding.is_excused or is_right_by_its_kind)


def _leave_out(result: Result, metric: str, is_excused: bool) -> None:
    """To refuse is no fault by itself, and no pass either. The gate asks that most replies state something."""
    result.scores.pop(metric, None)
    if not is_excused and metric not in result.left_out:
        result.left_out += (metric,)


def _scores_by_name(findings: list[Finding]) -> dict[str, float | None]:
    """Checks of one name share a metric, which takes the lowest. Short of a zero, all must be known."""
    by_name: dict[str, list[float | None]] = {}
    for finding in findings:
        value = finding.score
        if value is None and finding.passed is not None:
            value = float(finding.passed)
        by_name.setdefault(finding.name, []).append(value)
    scores = {}
    for name, values in by_name.items():
        known = [value for value in values if value is not None]
        is_settled = len(known) == len(values) or 0 in known
        scores[name] = min(known) if is_settled else None
    return scores


def _in_words(finding: Finding) -> str:
    text = f"{finding.name}: {finding.reason}"
    return f"Turn {finding.turn}, {text}" if finding.turn else text
