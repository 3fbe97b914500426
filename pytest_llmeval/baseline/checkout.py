"""Another checkout of the project, such as the base branch's, and which of its suites are which of ours."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pytest_llmeval.baseline.former import as_stored
from pytest_llmeval.baseline.left_out import is_deselected, is_left_out
from pytest_llmeval.baseline.written_tests import Test, marks_of_test_at, test_at
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.records import find_files
from pytest_llmeval.files.template import names_in
from pytest_llmeval.files.text import ignore
from pytest_llmeval.files.validation import validate
from pytest_llmeval.files.yamlfile import Place, load_yaml
from pytest_llmeval.formats.baseline import read_baseline
from pytest_llmeval.formats.baseline_companion import PUBLIC
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.config import SUITE_SUFFIX, SuiteConfig
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.contract import Terms
from pytest_llmeval.model.names import public_case
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.strict import as_list
from pytest_llmeval.suite.cases import load_cases
from pytest_llmeval.suite.loading import may_hold_suites
from pytest_llmeval.suite.suite import Suite, terms_in

BASELINE_SUFFIX = ".baseline.json"


class Checkout:
    """A suite goes by its stem: the path of its files, without their endings."""

    def __init__(self, folder: Path, suites: Sequence[Suite]) -> None:
        self._folder = folder
        self._ours = {_stem(suite.baseline_path, BASELINE_SUFFIX): suite for suite in suites}
        self._theirs = _stems_in(folder)
        self._root = max(self._possible_roots(), key=self._count_under)
        self._orphans = [stem for stem in self._theirs if not self._has(self._root, stem)]
        self._counterparts = {suite: self._claim(stem) for stem, suite in self._ours.items()}
        for suite, counterpart in self._counterparts.items():
            self._counterparts[suite] = counterpart or self._claim_by_cases(suite)

    def _possible_roots(self) -> list[Path]:
        """The first is taken where nothing tells them apart."""
        roots = [Path.cwd()]
        for stem in self._ours:
            roots += stem.parents
        return list(dict.fromkeys(roots))

    def _count_under(self, root: Path) -> int:
        return sum(self._has(root, stem) for stem in self._theirs)

    def _has(self, root: Path, stem: Path) -> bool:
        """A suite that is passed to `evaluate()` leaves no trace but its baseline."""
        if root / stem in self._ours or _with(root / stem, SUITE_SUFFIX).exists():
            return True
        if (theirs := test_at(self._folder / stem)) is not Test.ABSENT:
            return test_at(root / stem) >= theirs
        return not _with(self._folder / stem, SUITE_SUFFIX).exists() and _with(root / stem, BASELINE_SUFFIX).exists()

    def _claim(self, ours: Path) -> Path | None:
        for stem in self._theirs:
            if self._root / stem == ours:
                return stem
        for stem in self._orphans:
            if stem.name == ours.name:  # it has moved to another folder
                self._orphans.remove(stem)
                return stem
        return None

    def _claim_by_cases(self, suite: Suite) -> Path | None:
        """A suite that has been renamed still has most of its cases."""
        if suite.is_tests and (namesake := self._claim_by_function(suite)):
            return namesake
        ours = _marks_of({public_case(case.id): case.version() for case in suite.cases})
        for stem in self._orphans:
            if suite.is_tests != (test_at(self._folder / stem) is not Test.ABSENT):
                continue
            with suppress(ConfigError):
                results = read_baseline(_with(self._folder / stem, BASELINE_SUFFIX), has_answers=False).results.values()
                theirs = _marks_of({result.case: result.provenance.case for result in results})
                if 2 * max(len(ours & theirs), _count_asked_alike(results, suite)) > len(theirs):
                    self._orphans.remove(stem)
                    return stem
        return None

    def _claim_by_function(self, suite: Suite) -> Path | None:
        """A test's items go by its function's name, so they are the same in a file of another name."""
        _, _, function = suite.name.partition(".")
        namesakes = [stem for stem in self._orphans if function and stem.name.partition(".")[2] == function]
        if len(namesakes) != 1:
            return None
        self._orphans.remove(namesakes[0])
        return namesakes[0]

    def baseline_path(self, suite: Suite) -> Path | None:
        stem = self._counterparts[suite]
        return _with(self._folder / stem, BASELINE_SUFFIX) if stem else None

    def with_written_terms(self, suite: Suite, baseline: Baseline) -> Baseline:
        """The suite's own file says what is demanded, since rules may have been added without an update."""
        stem = self._counterparts[suite]
        written = _read_terms(_with(self._folder / stem, SUITE_SUFFIX)) if stem else None
        if written is None:
            return baseline
        # The scores are those of the checks as they were recorded.
        names = {check.name for check in written.checks}
        checks = [check for check in baseline.terms.checks if check.name in names] if baseline.terms else []
        recorded = {check.name for check in checks}
        checks += [check for check in written.checks if check.name not in recorded]
        gated = {check.name for check in written.checks if check.is_gated}
        checks = [replace(check, is_gated=check.name in gated) for check in checks]
        return replace(baseline, terms=replace(written, checks=checks))

    def with_its_cases(self, suite: Suite, baseline: Baseline) -> Baseline:
        """Its own files have the cases that its answers lack, as being private or masked."""
        versions = {result.case: result.provenance.case for result in baseline.results.values()}
        stem = self._counterparts[suite]
        if stem is None or versions.keys() <= baseline.cases.keys():
            return baseline
        rows = {}
        for case in _read_cases(self._folder / stem, suite):
            if case.version() in (versions.get(case.id), versions.get(public_case(case.id))):
                rows[case.id] = rows[public_case(case.id)] = as_stored(case)  # a deleted one keeps its hashed id
        return replace(baseline, cases=rows | baseline.cases, borrowed=rows.keys() - baseline.cases.keys())

    def removed_suites(self) -> list[Path]:
        """Where the baseline of each would be, of those that it gates by and we no longer have, or no longer run."""
        gone = [*self._orphans, *filter(self._is_newly_left_out, self._theirs)]
        return [_with(self._root / stem, BASELINE_SUFFIX) for stem in dict.fromkeys(gone) if self._gates_by(stem)]

    def _is_newly_left_out(self, stem: Path) -> bool:
        if stem in self._counterparts.values():
            return False
        return _is_passed_over(self._root, stem) and not _is_passed_over(self._folder, stem)

    def _gates_by(self, stem: Path) -> bool:
        theirs = self._folder / stem
        if terms := _read_terms(_with(theirs, SUITE_SUFFIX)):
            return terms.is_binding
        if not any(theirs.parent.glob("*.py")):  # a folder of baselines alone says nothing of what was run
            return False
        try:
            baseline = read_baseline(_with(theirs, BASELINE_SUFFIX))
        except ConfigError:
            return False
        return bool(baseline.results) and (baseline.terms is None or baseline.terms.is_binding)


def is_still_there(baseline_path: Path) -> bool:
    """Of a suite that the run has lost: pytest only ignores it."""
    stem = _stem(baseline_path, BASELINE_SUFFIX)
    return _with(stem, SUITE_SUFFIX).exists() or test_at(stem) is Test.GATED


def _marks_of(versions: dict[str, str]) -> set[str]:
    """What each case is known by: its version, with its id where others have that version too."""
    uses = Counter(versions.values())
    return {version if uses[version] == 1 else f"{case} {version}" for case, version in versions.items()}


def _count_asked_alike(results: Iterable[Result], suite: Suite) -> int:
    """Cases without a question are told apart by the columns that reach the system."""
    ours = {value for case in suite.cases for value in case.hashes_of(case.metadata.keys()).values()}
    theirs = {result.case: frozenset((result.provenance.inputs or {}).values()) for result in results}
    return sum(bool(inputs) and inputs <= ours for inputs in set(theirs.values()))


def _is_passed_over(checkout: Path, stem: Path) -> bool:
    file = _with(stem, SUITE_SUFFIX)
    within: list[str] = []
    marks = {"llmeval"}
    if not (checkout / file).exists():
        module, *within = stem.name.split(".")
        file = stem.with_name(f"{module}.py")
        marks |= marks_of_test_at(checkout / stem)
    return is_left_out(checkout, file) or is_deselected(checkout, "::".join([file.as_posix(), *within]), marks)


def _stem(path: Path, suffix: str) -> Path:
    return path.with_name(path.name.removesuffix(suffix))


def _with(stem: Path, suffix: str) -> Path:
    return stem.with_name(stem.name + suffix)


def _stems_in(checkout: Path) -> list[Path]:
    stems = set()
    for folder, subfolders, names in os.walk(checkout):
        subfolders[:] = [name for name in subfolders if may_hold_suites(Path(folder, name))]
        for name in names:
            for suffix in (SUITE_SUFFIX, BASELINE_SUFFIX):
                if name.endswith(suffix) and not _is_of_answers(name, names):
                    stems.add(_stem(Path(folder, name), suffix).relative_to(checkout))
    return sorted(stems)


def _is_of_answers(name: str, names: Sequence[str]) -> bool:
    return name.endswith(PUBLIC) and name.removesuffix(PUBLIC) + BASELINE_SUFFIX in names


def _read_terms(path: Path) -> Terms | None:
    """None if there is no such suite, or it could not have run. None of its code is imported."""
    if not path.is_file():
        return None
    try:
        data, place = load_yaml(path)
        keys = {key: data[key] for key in ("kind", "gate", "max_unscored", "checks", "labels") if key in data}
        return terms_in(validate(SuiteConfig, keys, place), _with(_stem(path, SUITE_SUFFIX), ".audit.json").exists())
    except (ConfigError, TypeError, ValueError):
        return None


def _read_cases(stem: Path, ours: Suite) -> list[Case]:
    """Empty where they cannot be read. A test is taken to name the same files as ours does."""
    config = ours.config
    place = Place(str(stem), stem.parent)
    try:
        if not ours.is_tests:
            data, place = load_yaml(_with(stem, SUITE_SUFFIX))
            config = validate(type(config), data, place)
        entries = [entry for entry in as_list(config.cases or []) if _is_at_hand(entry, place)]
        config = config.model_copy(update={"cases": entries, "sample": None})
        used = {*names_in(config.checks), *config.columns_in_prompts(place)}
        return load_cases(ours.kind.case_type, config, place, ignore, used) if config.cases else []
    except ConfigError:
        return []


def _is_at_hand(entry: object, place: Place) -> bool:
    """A checkout lacks the files that git ignores, and still has the other cases."""
    try:
        return not isinstance(entry, str) or bool(find_files(entry, place))
    except ConfigError:
        return False
