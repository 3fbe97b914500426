"""Which passages each case should retrieve: from its `relevant_ids`, or from qrels files."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import plural
from pytest_llmeval.files.cells import unpacked
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.fields import to_tags
from pytest_llmeval.files.records import find_files
from pytest_llmeval.files.text import read_text
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.trag.case import TragCase
from pytest_llmeval.model.notice import Notify, warning

Grades = dict[str, float]
_GRADED = re.compile(r"(.+): +(-?\d+(?:\.\d+)?)")


def relevant_ids(cases: Sequence[TragCase], qrels: list[str], place: Place, notify: Notify) -> dict[str, Grades]:
    judged: dict[str, Grades] = defaultdict(dict)
    for query, document, grade in _qrels(qrels, place):
        judged[query][document] = grade
    found = {case.id: grades for case in cases if (grades := _own(case) or judged.get(case.id))}
    if qrels and not judged.keys() & found:
        raise ConfigError(f"{place}: no query in it is the id of a case, such as '{cases[0].id}'. Check `columns`.")
    if found and (lacking := [case.id for case in cases if case.answerable and case.id not in found]):
        notify(
            warning(
                "no-relevant-ids",
                f"{plural(len(lacking), 'answerable case')} without relevant ids, such as '{lacking[0]}'.",
            )
        )
    return found


def _grade(value: Any) -> float:
    if not math.isfinite(grade := float(value)):
        raise ValueError
    return grade


def _own(case: TragCase) -> Grades:
    if (given := case.loaded_row.extras.get("relevant_ids")) is None:
        return {}
    try:
        listed = unpacked(given)
        if isinstance(listed, dict):
            return {str(name): _grade(grade) for name, grade in listed.items() if grade is not None}
        pairs = [_GRADED.fullmatch(each) for each in to_tags(listed)] if isinstance(listed, str) else []
        if pairs and all(pairs):
            return {each[1]: _grade(each[2]) for each in pairs if each}
        # A list of numbers is not unpacked, and NumPy puts only spaces between them.
        bare = isinstance(listed, str) and listed.strip().startswith("[")
        return dict.fromkeys(listed.strip(" []").replace(",", " ").split() if bare else to_tags(listed), 1.0)
    except (ValueError, TypeError):
        raise ConfigError(
            f"{case.loaded_row.where}: `relevant_ids` should be a list of ids, or map each to a grade."
        ) from None


def _qrels(patterns: list[str], place: Place) -> Iterator[tuple[str, str, float]]:
    """TREC's have four columns, and BEIR's three, under a header."""
    for path in (path for pattern in patterns for path in find_files(pattern, place)):
        lines = [(number, line) for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]
        for number, line in lines:
            cells = [cell.strip() for cell in line.strip().split("\t" if line.count("\t") >= 2 else None)]
            try:
                query, document, grade = [cells[0], *cells[2:]] if len(cells) == 4 else cells
                yield query, document, _grade(grade)
            except ValueError:
                if number != lines[0][0] or len(cells) not in (3, 4):
                    raise ConfigError(f"{shown(path)}:{number}: expected a query, a document and a grade.") from None
