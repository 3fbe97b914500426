"""A suite's checks, and those of its cases, as metrics of any kind that has one answer an item."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pytest_llmeval.checks.listing import Listed, NothingListed, read_checks, read_entry, with_parts
from pytest_llmeval.checks.own import python
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import digest
from pytest_llmeval.files.cells import ABSENT, typed, unpacked
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.kinds.case import Case, normalized
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.contract import CheckTerms
from pytest_llmeval.model.metric import PASS_RATE, Scale
from pytest_llmeval.model.names import verdict_of
from pytest_llmeval.model.provenance import AND_MARK, CODE_MARK, PATH_MARK
from pytest_llmeval.model.strict import as_list

_EXPECTED = ("reference", "answerable", "constraints", "expected_tools")


@dataclass(slots=True)
class CaseChecks:
    """All that one case is held to, filled in from its columns."""

    whole: list[Listed]
    """Of its answer, or of its whole conversation: the suite's, and then its own."""
    turns: list[list[Listed]]
    fingerprints: dict[str, str] = field(default_factory=dict)
    """By name."""
    columns: dict[str, str] | None = None
    """The hash of each that a check of the user's own may read."""

    def in_order(self) -> list[Listed]:
        """As they are run."""
        checks = []
        for of_turn in self.turns:
            checks += of_turn
        return checks + self.whole

    def entries_named(self, name: str) -> list[Json]:
        return [listed.filled_entry for listed in self.in_order() if listed.name == name]

    def metrics(self) -> tuple[str, ...]:
        names = dict.fromkeys(name for listed in self.in_order() for name in listed.metrics)
        return (PASS_RATE, *names) if names else ()

    def version(self) -> str:
        """Of them all, for results that have no `fingerprints`."""
        return digest([repr((listed.name, listed.settings)) for listed in self.in_order()], length=10)


@dataclass(frozen=True)
class SuiteChecks:
    by_case: dict[str, CaseChecks] = field(default_factory=dict)
    """By id. A case that lists none, in a suite that lists none, is left out."""

    def of(self, case: Case | None) -> CaseChecks | None:
        return self.by_case.get(case.id) if case else None

    def metrics_of(self, case: Case | None) -> tuple[str, ...]:
        checks = self.of(case)
        return checks.metrics() if checks else ()

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for listed in self._every() for name in listed.metrics))

    @property
    def exact_names(self) -> list[str]:
        """Of the metrics that no judge has a part in."""
        judged = {name for listed in self._every() if listed.check.judgements for name in listed.metrics}
        exact = [name for name in self.names if name not in judged]
        if exact and not judged:
            exact.append(PASS_RATE)
        return exact

    @property
    def ungated_names(self) -> list[str]:
        """Those with `gate: false`. Of checks that share a name, each has to say so.

        A graded check is gated by its score and by whether it passed, which its criteria only break down.
        """
        gated: set[str] = set()
        for listed in self._every():
            if listed.is_gated:
                gated.update([listed.name, verdict_of(listed.name)] if listed.grading else listed.metrics)
        return [name for name in self.names if name not in gated]

    @property
    def scales(self) -> dict[str, Scale]:
        """Of the graded checks' metrics."""
        scales: dict[str, Scale] = {}
        own: dict[str, Scale | None] = {}
        for listed in self._every():
            scale = listed.grading.scale if listed.grading else None
            if own.setdefault(listed.name, scale) != scale:
                raise ConfigError(f"{listed.where}: checks named {listed.name} have different scales. Name each.")
            scales |= listed.scales
        return scales

    @property
    def judgements(self) -> list[Judgement]:
        by_name = {}
        for listed in self._every():
            for judgement in listed.check.judgements:
                by_name[judgement.name] = judgement
        return list(by_name.values())

    def _every(self) -> Iterator[Listed]:
        for checks in self.by_case.values():
            yield from checks.whole
            for of_turn in checks.turns:
                yield from of_turn


class SharedChecks:
    """A suite's own `checks`, which are read before its cases. `place` is that key's."""

    def __init__(self, entries: Sequence[Any], place: Place) -> None:
        self._entries = entries
        self._place = place
        self._checks: list[Listed] = []
        for position, entry in enumerate(entries):
            self._checks += read_checks(entry, str(place / position), place.folder)
        self._checks = with_parts(self._checks)

    def for_cases(self, cases: Sequence[Case]) -> SuiteChecks:
        """Adds each case's own, and fills them all in. So a mistake is found before any call."""
        by_case = {}
        for case in cases:
            checks = self._for_case(case)
            if case.needs_checks and not (checks and checks.in_order()):
                where = case.loaded_row.where
                raise ConfigError(f"{where}: nothing is checked in this case. Add `checks` to it, or to the suite.")
            if checks:
                by_case[case.id] = checks
        return SuiteChecks(by_case)

    def require_all_used(self, checks: SuiteChecks) -> None:
        for listed in self._checks:
            if listed.name not in checks.names:
                raise ConfigError(f"{listed.where}: {listed.name}: its list is empty for every case. Fill one in.")

    def _for_case(self, case: Case) -> CaseChecks | None:
        own = case.own_checks(self._entries, self._place)
        if not (self._checks or own.whole or any(own.turns)):
            return None
        columns = case.columns_for_templates()
        where = case.loaded_row.where
        whole = self._checks + self._read(own.whole, where)
        turns = [self._read(entries, where) for entries in own.turns]
        checks = CaseChecks(_filled(whole, columns, where), [])
        for of_turn in turns:
            checks.turns.append(_filled(of_turn, columns, where))
        for listed in checks.in_order():
            _require_something_to_go_by(listed, columns, where)
        checks.fingerprints = _fingerprints(checks, case)
        functions = [listed.settings["value"] for listed in checks.in_order() if _is_own_code(listed)]
        if functions:
            read = [name for name in case.metadata if any(function.may_read(name) for function in functions)]
            checks.columns = case.hashes_of([*read, *expectation_of(case)])
        return checks

    def _read(self, entries: Any, where: str) -> list[Listed]:
        """A case's own criteria name no metric, since a baseline holds no text of a case."""
        checks = read_checks(entries, where, self._place.folder) if entries else []
        return [replace(listed, criteria=()) for listed in checks]


def terms_of_checks(entries: Sequence[Any]) -> list[CheckTerms]:
    """No value is read, so no file is opened and no code imported."""
    terms = []
    for written in entries:
        for entry in as_list(unpacked(written)):
            listed = read_entry(entry, "", Path())
            terms.append(CheckTerms(listed.name, _as_json(entry), listed.is_gated))
    return terms


def _as_json(entry: Any) -> Json | None:
    try:
        stored: Json = json.loads(json.dumps({entry: None} if isinstance(entry, str) else typed(entry)))
    except (TypeError, ValueError):
        return None
    return stored


def _fingerprints(checks: CaseChecks, case: Case) -> dict[str, str]:
    parts = defaultdict(list)
    for turn, of_turn in enumerate([checks.whole, *checks.turns]):
        for listed in of_turn:
            demand = _demand(listed, turn, case)
            part = digest([demand], length=8)
            if _is_own_code(listed):
                part = CODE_MARK + part
            if path := listed.settings["path"]:
                part += PATH_MARK + digest([(demand, path)], length=4)
            for name in listed.metrics:
                parts[name].append(part)
    return {name: AND_MARK.join(sorted(of_name)) for name, of_name in parts.items()}


def _is_own_code(listed: Listed) -> bool:
    return listed.check.function is python.function


def _demand(listed: Listed, turn: int, case: Case) -> str:
    """All that decides a check's score, but for where in the answer it looks."""
    kind = listed.check.function.__name__
    settings = sorted((key, value) for key, value in listed.settings.items() if key != "path")
    demand = f"{turn} {kind} {settings!r}"
    if listed.check.needs and not listed.settings["value"]:
        return demand + digest(expectation_of(case))
    return demand


def expectation_of(case: Case) -> dict[str, str]:
    """Those of its fields that say what a right answer is."""
    expected = {}
    for name in _EXPECTED:
        value = vars(case).get(name)
        if value not in (None, ""):
            expected[name] = repr(normalized(value))
    return expected


def _filled(checks: list[Listed], columns: Mapping[str, Any], where: str) -> list[Listed]:
    """A case whose column is an empty list does without that check."""
    filled = []
    for listed in checks:
        with suppress(NothingListed):
            filled.append(listed.filled(columns, where))
    return filled


def _require_something_to_go_by(listed: Listed, columns: Mapping[str, Any], where: str) -> None:
    needs = listed.check.needs
    if (
        needs
        and not listed.settings["value"]
        and not any(columns.get(name, ABSENT) not in (ABSENT, None, "", []) for name in needs)
    ):
        raise ConfigError(f"{where}: {listed.name} has nothing to go by. Give it a {needs[0]}.")
