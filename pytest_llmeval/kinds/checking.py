"""A suite's checks, and those of its cases, as metrics of any kind that has one answer an item."""

from collections.abc import Iterator, Sequence
from typing import Any

from pytest_llmeval.checks.base import CaseFields
from pytest_llmeval.checks.listing import Listed, read_checks
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import digest
from pytest_llmeval.files.fields import to_alternatives
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.model.metric import PASS_RATE
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.score import Finding


class SuiteChecks:
    def __init__(self, entries: Sequence[Any], place: Place) -> None:
        self.place = place
        self.shared = [
            listed for at, entry in enumerate(entries) for listed in read_checks(entry, str(place / at), place.folder)
        ]
        self.of_case: dict[str, list[Listed]] = {}
        self.of_turns: dict[str, list[list[Listed]]] = {}

    def add(self, case: Case, own: Any, turns: Sequence[Any] = ()) -> None:
        if not (self.shared or own or any(turns)):
            return
        columns = case._columns()

        def read(entries: Any) -> list[Listed]:
            return read_checks(entries, case._where, self.place.folder) if entries else []

        lists = [
            [each.filled(columns, case._where) for each in some]
            for some in (self.shared + read(own), *map(read, turns))
        ]
        self.of_case[case.id], self.of_turns[case.id] = lists[0], lists[1:]
        for each in self.all_of(case):
            if each.check.needs and not (each.settings["value"] or any(columns.get(name) for name in each.check.needs)):
                raise ConfigError(f"{case._where}: {each.name} has nothing to go by. Give it a {each.check.needs[0]}.")

    def all_of(self, case: Case) -> list[Listed]:
        return [*(each for turn in self.of_turns.get(case.id, ()) for each in turn), *self.of_case.get(case.id, ())]

    def _every(self) -> Iterator[Listed]:
        for case, own in self.of_case.items():
            yield from own
            yield from (each for turn in self.of_turns[case] for each in turn)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(each.name for each in self._every()))

    @property
    def exact_names(self) -> list[str]:
        """Those that no judge has a part in."""
        judged = {each.name for each in self._every() if each.check.judgements}
        return [name for name in self.names if name not in judged] + [PASS_RATE] * (bool(self.names) and not judged)

    @property
    def judgements(self) -> list[Judgement]:
        checks = {id(each.check): each.check for each in self._every()}.values()
        return list({judgement.name: judgement for check in checks for judgement in check.judgements}.values())

    def metrics_of(self, case: Case) -> tuple[str, ...]:
        names = dict.fromkeys(each.name for each in self.all_of(case))
        return (PASS_RATE, *names) if names else ()

    def version(self, case: Case) -> str:
        """An edited check is not an edited case: the baseline's answer is checked again."""
        return digest([repr((each.name, each.settings)) for each in self.all_of(case)], length=10)


def fields_for_checks(case: Case, **others: Any) -> CaseFields:
    fields = dict(case)
    return {**fields, "reference": to_alternatives(fields.get("reference")), "columns": case._columns(), **others}


def record(result: Result, findings: list[Finding], is_whole_verdict: bool) -> None:
    """An answer that fails one check is bad, whatever the others could not tell."""
    by_name: dict[str, list[float | None]] = {}
    for each in findings:
        value = each.score
        if value is None and each.passed is not None:
            value = float(each.passed)
        by_name.setdefault(each.name, []).append(value)
    for name, values in by_name.items():
        known = [value for value in values if value is not None]
        result.scores[name] = min(known) if len(known) == len(values) or 0 in known else None
    failed, unknown = ([each for each in findings if each.passed is state] for state in (False, None))
    result.scores[PASS_RATE] = 0.0 if failed else None if unknown else 1.0
    result.evidence["checked"] = [finding.as_evidence() for finding in findings]
    reasons = [f"{_turn_of(each)}{each.name}: {each.reason}" for each in failed]
    if failed:
        result.decide(False, "\n".join([*[result.reason] * (result.outcome == "bad"), *reasons]))
    elif unknown and result.outcome != "bad":
        result.outcome, result.reason = "unscored", unknown[0].reason or ""
    elif is_whole_verdict:
        result.decide(True, "Every check passed.")


def _turn_of(finding: Finding) -> str:
    return f"Turn {finding.turn}, " if finding.turn else ""
