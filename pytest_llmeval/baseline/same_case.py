"""Finds today's case for a stored one that goes by another id or version, though nothing in it has changed.

A default id gains a suffix when a case with the same question is added, and a user may add ids later. Without a
question, another column may have stood for it when the baseline was made.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from pytest_llmeval.core.text import digest
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.model.names import DEFAULT_ID
from pytest_llmeval.model.provenance import SIMULATED_USER
from pytest_llmeval.model.result import Result
from pytest_llmeval.suite.case_ids import stem_of, suffix_of


class StoredCase(NamedTuple):
    id: str
    version: str

    @classmethod
    def of(cls, result: Result) -> "StoredCase":
        return cls(result.case, result.provenance.case)


class _Candidate(NamedTuple):
    case: Case
    column: str


def same_cases(results: Iterable[Result], cases: Mapping[str, Case]) -> dict[StoredCase, Case]:
    """Only where that is beyond doubt, and never two stored cases for one of today's."""
    inputs = _inputs_by_case(results)
    found = {}
    for stored in inputs:
        case = cases.get(stored.id)
        if case and _had_version(case, stored.version):
            found[stored] = case
    return found | _under_other_ids(inputs, cases)


def renumbered_cases(results: Iterable[Result], cases: Mapping[str, Case]) -> dict[StoredCase, Case]:
    """Stored cases whose own id is gone or is now another's, and which are still there, word for word."""
    inputs = _inputs_by_case(result for result in results if result.provenance.case)
    staying = {stored.id for stored in inputs if stored.id in cases and _fits(cases[stored.id], stored, inputs[stored])}
    leaving = [stored for stored in inputs if stored.id not in staying and not DEFAULT_ID.fullmatch(stored.id)]
    free = [case for case in cases.values() if case.id not in staying]

    moved = {}
    by_content: dict[tuple[str, ...], dict[str, list[Case]]] = {}
    for stored in leaving:
        columns = tuple(sorted(inputs[stored]))
        if columns not in by_content:
            by_content[columns] = _by_content(free, columns)
        alike = by_content[columns].get(content_of(stored.version, inputs[stored]), [])
        if len(alike) == 1:
            moved[stored] = alike[0]
    return {stored: case for stored, case in _undisputed(moved).items() if stored.id != case.id}


def _inputs_by_case(results: Iterable[Result]) -> dict[StoredCase, dict[str, str]]:
    inputs: dict[StoredCase, dict[str, str]] = defaultdict(dict)
    for result in results:
        inputs[StoredCase.of(result)].update(result.provenance.inputs or {})
    return inputs


def _undisputed(moved: dict[StoredCase, Case]) -> dict[StoredCase, Case]:
    claims = Counter(case.id for case in moved.values())
    return {stored: case for stored, case in moved.items() if claims[case.id] == 1}


def _fits(case: Case, stored: StoredCase, inputs: dict[str, str]) -> bool:
    """Without a question, a version says little, and its columns have to agree too."""
    return case.version() == stored.version and (bool(case.question) or case.hashes_of(inputs) == inputs)


def _by_content(cases: Iterable[Case], columns: Sequence[str]) -> dict[str, list[Case]]:
    by_content = defaultdict(list)
    for case in cases:
        by_content[content_of(case.version(), case.hashes_of(columns))].append(case)
    return by_content


def content_of(version: str, inputs: dict[str, str]) -> str:
    return digest(version, sorted(item for item in inputs.items() if item[0] not in ("id", SIMULATED_USER)))


def _under_other_ids(inputs: dict[StoredCase, dict[str, str]], cases: Mapping[str, Case]) -> dict[StoredCase, Case]:
    """`inputs` has every stored case, with the hashes of its columns."""
    gone = [stored for stored in inputs if stored.id not in cases and DEFAULT_ID.fullmatch(stored.id)]
    if not gone:
        return {}
    stored_ids = {stored.id for stored in inputs}
    by_stem = _by_stem(case for case in cases.values() if case.id not in stored_ids)
    moved = {}
    for stored in gone:
        stem, _, suffix = stored.id.partition("-")
        if case := _only_one(by_stem[stem, stored.version], suffix, inputs[stored]):
            moved[stored] = case
    moved = _undisputed(moved)
    for stored in gone:
        stem, _, suffix = stored.id.partition("-")
        if suffix and stored not in moved:
            taken = {case.id for case in moved.values()}
            free = [case for case, _ in by_stem[stem, stored.version] if case.id not in taken]
            if alike := [case for case in free if _has_values(case, inputs[stored])]:
                moved[stored] = alike[0]
    return moved


def _has_values(case: Case, inputs: dict[str, str]) -> bool:
    """Under any names, since a suffix changes when a column is renamed. Such cases are all one to the system."""
    return bool(inputs) and set(inputs.values()) <= set(case.hashes_of(case.template_values()).values())


def _had_version(case: Case, version: str) -> bool:
    """Whether that version differs from today's only by the column that stood for the question."""
    if not case.loaded_row.main_column or case.version() == version:
        return False
    alias = case.loaded_row.alias
    if alias and alias.version == version:
        return True
    return any(case.known_by(column).version == version for column in case.metadata)


def _by_stem(cases: Iterable[Case]) -> dict[tuple[str, str], list[_Candidate]]:
    by_stem = defaultdict(list)
    for case in cases:
        for column in _columns_of(case):
            known = case.known_by(column)
            by_stem[stem_of(known.identity), known.version].append(_Candidate(case, column))
    return by_stem


def _columns_of(case: Case) -> Iterator[str]:
    yield case.loaded_row.main_column
    if case.loaded_row.main_column:
        yield from case.metadata


def _only_one(candidates: list[_Candidate], suffix: str, inputs: dict[str, str]) -> Case | None:
    by_suffix = [case for case, _ in candidates if suffix and suffix_of(case) == suffix]
    by_main_column = [case for case, column in candidates if column == case.loaded_row.main_column]
    # Another column that several cases shared, such as a label, does not tell which one it was.
    possible = by_main_column if suffix else [case for case, _ in candidates]
    by_inputs = [case for case in possible if case.hashes_of(inputs) == inputs]
    fitting = by_suffix or by_inputs or by_main_column
    return fitting[0] if len({case.id for case in fitting}) == 1 else None
