"""A suite's cases: read from its files, grouped, given ids, and sampled."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from pytest_llmeval.core.text import digest, fold, keyword
from pytest_llmeval.files.cells import as_text, unpacked
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.model.notice import Notify
from pytest_llmeval.model.strict import as_list
from pytest_llmeval.suite.case_ids import identify
from pytest_llmeval.suite.case_reader import C, CaseReader


def load_cases(
    case_type: type[C],
    config: SuiteConfig,
    place: Place,
    notify: Notify,
    used: Collection[str] = (),
    references: dict[Path, str] | None = None,
) -> list[C]:
    """`used` are the other columns that the suite reads, and `references` gets the column of each file's references."""
    reader = CaseReader(case_type, config, place, notify, used)
    found = reader.read()
    if references is not None:
        references.update(reader.reference_columns)

    every_case = [entry.case for entry in found]
    if columns := columns_in_rules(config):
        for case in every_case:
            _add_selectors(case, columns)
    _unify_spellings(every_case)
    return _sample(identify(found, notify, used), config.sample, config.seed)


def columns_in_rules(config: SuiteConfig) -> set[str]:
    """Those that the gate's rules select cases by, with `where`."""
    columns: set[str] = set()
    for _, rule in config.policy.all_rules:
        columns.update(rule.where)
    return columns


def _add_selectors(case: Case, columns: Collection[str]) -> None:
    cells = {fold(name): value for name, value in case.template_values().items()}
    selectors = {}
    for column in columns:
        if values := _values_in(cells.get(fold(column))):
            selectors[column] = values
    case.loaded_row = case.loaded_row._replace(selectors=selectors)


def _values_in(cell: Any) -> list[str]:
    texts = [as_text(value).strip() for value in as_list(unpacked(cell))]
    return [text for text in texts if text]


def _unify_spellings(cases: Sequence[Case]) -> None:
    """Each tag or group takes its commonest spelling, so that a stray capital drops no case from it."""
    uses: Counter[tuple[str, str]] = Counter()
    for case in cases:
        for group, values in case.groups().items():
            for value in values:
                uses[group, value] += 1
    usual: dict[tuple[str, str], str] = {}
    for (group, value), _ in uses.most_common():
        usual.setdefault((group, keyword(value)), value)
    if len(usual) == len(uses):  # nothing is spelled in two ways
        return
    for case in cases:
        case.tags = list(dict.fromkeys(usual["tag", keyword(tag)] for tag in case.tags))
        for field in case.group_fields:
            spelled = getattr(case, field)
            setattr(case, field, usual.get((field, keyword(spelled)), ""))


def _sample(cases: list[C], size: int | None, seed: int) -> list[C]:
    """The groups take turns, each in the order of a hash of its ids. So adding cases hardly changes the sample."""
    if size is None or size >= len(cases):
        return cases
    drawn: Counter[Any] = Counter()
    turn_of = {}
    for case in sorted(cases, key=lambda case: digest(seed, case.id)):
        group = getattr(case, case.balanced_by) if case.balanced_by else None
        turn_of[case.id] = drawn[group]
        drawn[group] += 1
    in_turn = sorted(turn_of, key=lambda case_id: turn_of[case_id])
    chosen = set(in_turn[:size])
    return [case for case in cases if case.id in chosen]
