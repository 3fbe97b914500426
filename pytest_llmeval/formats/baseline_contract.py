"""The lines of a baseline that are not its cases. Where a merge left two of a thing, both hold."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from pydantic import BaseModel

from pytest_llmeval.core.privacy import masked, masked_json
from pytest_llmeval.formats.setup import setup_as_json, setup_from_json
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.contract import Acceptance, CheckTerms, Loss, Measure, Terms
from pytest_llmeval.model.names import public_case
from pytest_llmeval.model.rule import Rule
from pytest_llmeval.model.setup import Recorded, Setup


def setup_lines(recorded: Recorded) -> list[Json]:
    """A line for each part, so that branches which change different parts merge."""
    lines: list[Json] = []
    for key, value in sorted(setup_as_json(recorded.setup).items()):
        lines.append({"setup": {key: value if value.startswith("hash:") else masked(value)}})
    if recorded.edition is not None:
        lines.append({"edition": recorded.edition})
    return lines


def contract_lines(baseline: Baseline) -> list[Json]:
    lines = _terms_lines(baseline.terms) if baseline.terms else []
    for measure, size in sorted(baseline.drift.items()):
        lines.append({"drift": {**measure._asdict(), "size": size}})
    for acceptance in baseline.acceptances:
        losses = [_loss_as_json(loss) for loss in acceptance.losses]
        accepted = {"reason": masked(acceptance.reason), "date": acceptance.date, "id": acceptance.id, "losses": losses}
        lines.append({"accepted": accepted})
    lines += [{"unaccepted": _loss_as_json(loss)} for loss in baseline.unaccepted]
    if baseline.conflicts:
        settled = {public_case(result.case) for result in baseline.results.values()}
        lines += [{"conflict": case} for case in sorted(set(map(public_case, baseline.conflicts)) - settled)]
    return lines


def _terms_lines(terms: Terms) -> list[Json]:
    lines: list[Json] = [{"gate": terms.rules is not None, "max_unscored": terms.max_unscored}]
    lines += [{"judge_evidence": evidence} for evidence in terms.judge_evidence]
    for metric, rules in (terms.rules or {}).items():
        lines += [{"metric": metric, "rule": rule.model_dump(mode="json", exclude_unset=True)} for rule in rules]
    for check in terms.checks:
        line = {"check": check.name, "entry": masked_json(check.entry), "gate": check.is_gated}
        if line["entry"] != check.entry:
            line["masked"] = True
        lines.append(line)
    return lines


def _loss_as_json(loss: Loss) -> Json:
    cases = {public_case(case): became for case, became in loss.cases.items()}
    public = replace(loss, cases=dict(sorted(cases.items())))
    return {name: value for name, value in asdict(public).items() if value}


class _Drift(BaseModel, allow_inf_nan=False, defer_build=True):
    model: str
    prompt: str
    metric: str
    size: float


class ContractLine(BaseModel, extra="forbid", allow_inf_nan=False, defer_build=True):
    """Each line has one of these groups of keys."""

    setup: dict[str, str] | None = None
    edition: int | None = None

    gate: bool = True
    max_unscored: float | None = None

    judge_evidence: str | None = None

    metric: str = ""
    rule: Rule | None = None

    check: str | None = None
    entry: Any = None
    masked: bool = False

    drift: _Drift | None = None
    accepted: Acceptance | None = None
    unaccepted: Loss | None = None
    conflict: str | None = None


def read_contract(suite: str, lines: Sequence[ContractLine]) -> Baseline:
    drift: dict[Measure, float] = {}
    for line in lines:
        if line.drift:
            measure = Measure(line.drift.model, line.drift.prompt, line.drift.metric)
            drift[measure] = max(line.drift.size, drift.get(measure, line.drift.size))
    edition = max((line.edition for line in lines if line.edition is not None), default=None)
    return Baseline(
        suite,
        recorded=Recorded(setup=_read_setup(lines), edition=edition),
        terms=_read_terms(lines),
        acceptances=tuple(line.accepted for line in lines if line.accepted),
        unaccepted=tuple(line.unaccepted for line in lines if line.unaccepted),
        drift=drift,
        conflicts=tuple(line.conflict for line in lines if line.conflict),
    )


def _read_setup(lines: Sequence[ContractLine]) -> Setup:
    setup: Setup = {}
    for line in lines:
        for part, value in setup_from_json(line.setup).items():
            known = setup.get(part, value)
            setup[part] = value if known == value else f"{known} or {value}"
    return setup


def _read_terms(lines: Sequence[ContractLine]) -> Terms | None:
    limits = []
    is_gated = False
    rules: dict[str, list[Rule]] = {}
    checks = []
    for line in lines:
        if line.max_unscored is not None:
            limits.append(line.max_unscored)
            is_gated = is_gated or line.gate
        if line.rule:
            rules.setdefault(line.metric, []).append(line.rule)
        if line.check is not None:
            # A masked entry is for a reviewer to read. Run or compared, it would be another check.
            checks.append(CheckTerms(line.check, None if line.masked else line.entry, line.gate))
    if not limits:
        return None
    evidence = tuple(line.judge_evidence for line in lines if line.judge_evidence)
    return Terms(rules if is_gated or rules else None, min(limits), tuple(checks), evidence)
