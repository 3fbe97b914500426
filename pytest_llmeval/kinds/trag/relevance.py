"""Which passages each case should retrieve: from its `relevant_ids`, or from qrels files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import plural
from pytest_llmeval.files.cells import Formatted, typed, unpacked
from pytest_llmeval.files.fields import to_tags
from pytest_llmeval.files.records import find_files
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.trag.case import TragCase
from pytest_llmeval.kinds.trag.qrels import qrels_in, to_grade
from pytest_llmeval.model.notice import Notify, warning

Grades = dict[str, float]
"""By the passage's id."""
_GRADED = re.compile(r"(.+): +(-?\d+(?:\.\d+)?)")
_PRINTED = re.compile(r"[\d ]+|set\(\)|[({]['\d].*[)}]")
_WHOLE_AS_FLOAT = re.compile(r"(-?\d+)\.0*")


def relevant_ids(cases: Sequence[TragCase], qrels: list[str], place: Place, notify: Notify) -> dict[str, Grades]:
    """By the case's id, for those that have any. A case's own take the place of those of the files."""
    judged = _read_qrels(qrels, place)
    found = {}
    for case in cases:
        grades = _own_grades(case) or judged.get(_plain_id(case.id))
        if grades:
            found[case.id] = _with_plain_ids(grades)
    if qrels and judged.keys().isdisjoint(map(_plain_id, found)):
        raise ConfigError(f"{place}: no query in it is the id of a case, such as '{cases[0].id}'. Check `columns`.")
    lacking = [case.id for case in cases if case.answerable and case.id not in found]
    if found and lacking:
        text = f"{plural(len(lacking), 'answerable case')} without relevant ids, such as '{lacking[0]}'."
        notify(warning("no-relevant-ids", text))
    return found


def spelled_like(retrieved: Iterable[str | None], grades: Grades) -> Grades:
    """The same grades, under the ids as an application wrote them."""
    spellings = {_plain_id(name): name for name in retrieved if name is not None}
    return {spellings.get(_plain_id(name), name): grade for name, grade in grades.items()}


def ids_as_graded(ids: Iterable[str | None], aliases: Iterable[list[str]], grades: Grades) -> list[str | None]:
    """For each passage, that of its ids which has a grade, if one has."""
    graded = _with_plain_ids(grades)
    chosen = []
    for first, others in zip(ids, aliases, strict=True):
        chosen.append(next((name for name in (first, *others) if name and _plain_id(name) in graded), first))
    return chosen


def _plain_id(name: str) -> str:
    """A data frame or a spreadsheet writes the id 1 as `1.0`."""
    whole = _WHOLE_AS_FLOAT.fullmatch(name.strip())
    return whole[1] if whole else name.strip()


def _with_plain_ids(grades: Grades) -> Grades:
    return {_plain_id(name): grade for name, grade in grades.items()}


def _own_grades(case: TragCase) -> Grades:
    given = case.loaded_row.extras.get("relevant_ids")
    if given is None:
        return {}
    try:
        return grades_in(given)
    except (ValueError, TypeError):
        where = case.loaded_row.where
        raise ConfigError(f"{where}: `relevant_ids` should be a list of ids, or map each to a grade.") from None


def grades_in(cell: Any) -> Grades:
    """A mapping, `a: 2, b: 1`, or a list of ids, which each get the grade 1."""
    given = unpacked(cell)
    if isinstance(given, dict):
        return {str(name): to_grade(grade) for name, grade in given.items() if grade is not None}
    if isinstance(given, str):
        graded = _graded_ids(to_tags(given))
        if graded:
            return graded
        if isinstance(given, Formatted):  # its format may part the thousands
            return {str(typed(given)): 1.0}
        if given.strip().startswith("[") or _PRINTED.fullmatch(given):
            return dict.fromkeys(_ids_as_printed(given), 1.0)
    return dict.fromkeys(to_tags(given), 1.0)


def _ids_as_printed(collection: str) -> list[str]:
    """By Python, or by NumPy, which puts only spaces between them."""
    inside = collection.removeprefix("set").strip(" []{}()")
    return re.findall(r"'([^']*)'", inside) or inside.replace(",", " ").split()


def _graded_ids(parts: list[str]) -> Grades:
    """Empty unless every part is an id with its grade."""
    written = {}
    for part in parts:
        graded = _GRADED.fullmatch(part)
        if not graded:
            return {}
        written[graded[1]] = graded[2]
    return {name: to_grade(grade) for name, grade in written.items()}


def _read_qrels(patterns: list[str], place: Place) -> dict[str, Grades]:
    judged: dict[str, Grades] = defaultdict(dict)
    for pattern in patterns:
        for path in find_files(pattern, place):
            for qrel in qrels_in(path):
                judged[_plain_id(qrel.query)][qrel.document] = qrel.grade
    return judged
