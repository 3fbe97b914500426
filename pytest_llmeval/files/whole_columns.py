"""What only a whole column can tell of one of its cells."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pytest_llmeval.core.text import keyword
from pytest_llmeval.files.cells import Joined, Undecided, Untyped, Verb, is_blank, unpacked
from pytest_llmeval.files.meaning import NEGATION, SHOWS_A_DECIMAL_COMMA, YES_OR_NO

_CODE = re.compile("[A-Z]{1,3}")
_LANGUAGE = re.compile("[a-z]{2}")
_WORDS_FOR_TRUTH = YES_OR_NO.keys() - {"true", "false"}
"""JSON has its own way to say those two, so in quotes they are meant as text."""
_SHARE_OF_LISTS = 0.25
_SPELLINGS_OF_TWO_WORDS = 6


def read_by_column(rows: Sequence[dict[str, Any]]) -> None:
    """Changes how cells are marked, and never their text."""
    filled_rows = defaultdict(list)
    for row in rows:
        for column, cell in row.items():
            if not is_blank(cell):
                filled_rows[column].append(row)
    for column, its_rows in filled_rows.items():
        cells = [row[column] for row in its_rows]
        for row, cell in zip(its_rows, _marked_anew(cells), strict=True):
            row[column] = cell


def _marked_anew(cells: list[Any]) -> list[Any]:
    is_of_texts = not any(isinstance(cell, list) for cell in cells)  # a file that has lists has typed its texts too
    if is_of_texts and sum(map(_is_a_list, cells)) >= _SHARE_OF_LISTS * len(cells):
        return [Joined.of(cell, [cell]) if type(cell) is str and not _is_a_list(cell) else cell for cell in cells]
    if any(type(cell) is Untyped and SHOWS_A_DECIMAL_COMMA.fullmatch(cell) for cell in cells):
        return [Undecided(cell) if type(cell) is Untyped else cell for cell in cells]
    if _is_a_verb_and_its_negation(cells):
        return list(map(Verb, cells))
    if _is_only_yes_and_no(cells):
        return list(map(Untyped, cells))  # a sheet's column, which was saved as JSON
    if _is_of_languages(cells):
        return list(map(str, cells))
    return with_codes_as_text(cells)


def _is_only_yes_and_no(cells: list[Any]) -> bool:
    return all(type(cell) is str and keyword(cell) in _WORDS_FOR_TRUTH for cell in cells)


def _is_of_languages(cells: list[Any]) -> bool:
    """Among them, `no` is Norwegian."""
    return all(isinstance(cell, str) and _LANGUAGE.fullmatch(cell) for cell in cells) and len(set(cells)) > 2


def _is_a_verb_and_its_negation(cells: list[Any]) -> bool:
    if not all(type(cell) in (str, Untyped) for cell in cells) or len(set(cells)) > _SPELLINGS_OF_TWO_WORDS:
        return False
    words = set(map(keyword, cells))
    negated = [word[negation.end() :] for word in words if (negation := NEGATION.match(word))]
    others = [word for word in words if not NEGATION.match(word)]
    return len(negated) == len(others) == 1 and others[0].removesuffix("แล้ว") == negated[0]


def with_codes_as_text(cells: list[Any]) -> list[Any]:
    """Among countries `NO` is Norway, and among directions `N` is north. Beside a `Y` or a tick, they say no."""
    has_other_codes = any(type(cell) is str and _is_a_code(cell) and cell != "X" for cell in cells)
    if not has_other_codes or any(isinstance(cell, Untyped) and YES_OR_NO.get(keyword(cell)) for cell in cells):
        return cells
    return [str(cell) if _is_a_code(cell) else cell for cell in cells]


def _is_a_code(cell: Any) -> bool:
    return isinstance(cell, str) and bool(_CODE.fullmatch(cell))


def _is_a_list(cell: Any) -> bool:
    with suppress(ValueError):  # whatever uses the cell reports that
        return isinstance(unpacked(cell), list)
    return False
