"""Builds a suite's cases from its files: fields, ids, merging and sampling."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from pytest_llmeval.checks.listing import listed_names
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import digest, fold, keyword, plural
from pytest_llmeval.files.cells import unpacked
from pytest_llmeval.files.columns import Columns
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.records import Reading, find_files, placed_rows, read_records
from pytest_llmeval.files.table import Table
from pytest_llmeval.files.tables import Row
from pytest_llmeval.files.template import as_text, names_in
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.case import Case, LoadedRow, normalized
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.model.notice import Notify, note, warning
from pytest_llmeval.model.strict import as_list
from pytest_llmeval.suite.conversation import take_question

C = TypeVar("C", bound=Case)


def load_cases(
    model: type[C],
    config: SuiteConfig,
    place: Place,
    notify: Notify,
    used: Collection[str] = (),
    references: dict[Path, str] | None = None,
) -> list[C]:
    """`used` are the other columns that the suite reads, and `references` gets the column of each file's references."""
    references = {} if references is None else references
    fields = [name for name in model.model_fields if name != "metadata"]
    extras = {**model.extra_columns, "checks": ()} if "checks" not in fields else model.extra_columns
    columns = Columns(
        {name: model.synonyms.get(name, ()) for name in fields} | extras, config.columns, str(place / "columns"), used
    )
    found: list[tuple[str, C]] = []
    mappings: dict[str, list[str]] = defaultdict(list)
    for path, rows in _sources(config, place / "cases", columns, notify):
        name = shown(path) if path else str(place / "cases")
        if not rows:
            raise ConfigError(f"{name} holds no cases. Add a row under the header, or remove it from `cases`.")
        table = Table(rows, columns)
        columns.require(["question"] * model.needs_question, table.names, name)
        is_inline = path is None and not place.in_python
        for layout, where in table.layouts.items():
            for column, field in columns.mistyped(layout, table.matched(layout)).items():
                if column in used or (field in extras and not is_inline):
                    continue
                if is_inline:
                    raise ConfigError(f"{where}: unknown key '{column}'. Did you mean '{field}'?")
                notify(
                    warning(
                        "column-unused",
                        f"{where}: '{column}' is not used. If it is the {field}, rename it, or use `columns`.",
                    )
                )
        used = {*used, *names_in([row.get(table.taken.get("checks", "")) for _, row in table.rows])}
        if not is_inline or set(table.unused) - set(used):
            mappings[table.account(used)].append(name)
        for key in () if model.needs_question else _stray_checks(set(table.unused) - set(used)):
            remedy = f"'{key}' would not be checked. Put it under `checks`, or rename it."
            if path is None:
                raise ConfigError(f"{name}: {remedy}")
            notify(warning("check-unused", f"{name}: {remedy}"))
        left_out: dict[str | None, list[str]] = defaultdict(list)
        aliases, main = {column: field for field, column in table.taken.items()}, _main_column(table, used)
        for (where, values, others), (_, row) in zip(table, table.rows, strict=True):
            raw = {field: row[column] for field, column in table.matched(row).items()}
            try:
                left_out[take_question(values, table.taken.get("question", ""), {*fields, *extras})].append(where)
            except ValueError as error:
                raise ConfigError(f"{where}: {error}.") from None
            others |= {table.taken[name]: raw[name] for name in extras if name in table.taken and name in raw}
            values |= {name: [] for name in model.kept_when_empty if raw.get(name) in ([], "[]")}
            case = _case(model, _with_defaults(values, config) | {"metadata": others}, where)
            case_extras = {name: values[name] for name in extras if name in values}
            if model.needs_question and not isinstance(unpacked(values.get("checks", [])), list | dict):
                del case_extras["checks"]  # a column of notes that happens to have this name
            case.loaded_row = LoadedRow(where, case_extras, aliases, main)
            found.append((where, case.from_file(path) if path else case))
        for what, places in left_out.items():
            if what:
                notify(
                    warning("turns-left-out", f"in {plural(len(places), 'case')}, the first at {places[0]}, {what}.")
                )
        for doubt in table.doubts() if model.needs_question else ():
            notify(warning("column-doubtful", f"in {name}, {doubt}."))
        if notice := model.review_columns(table, config, name, is_inline):
            notify(notice)
        if path and table.has("reference"):
            references[path.resolve()] = table.taken["reference"]
    for mapping, files in mappings.items():
        notify(note("columns", f"{files[0] if len(files) == 1 else plural(len(files), 'file')}: {mapping}."))
    _select_by({key for rules in (config.gate or {}).values() for rule in rules for key in rule.where}, found)
    _unify_spellings([case for _, case in found])
    return _sample(_identified(found, notify), config.sample, config.seed)


def _stray_checks(unused: Collection[str]) -> list[str]:
    """Some checks are named by words that any table may use."""
    names = {*listed_names(), "assert", "check"} - {"language", "number", "correct", "python"} if unused else set()
    return sorted(key for key in unused if key.removeprefix("not_") in names)


def _sources(
    config: SuiteConfig, place: Place, columns: Columns, notify: Notify
) -> Iterator[tuple[Path | None, list[Row]]]:
    if not config.cases:
        raise ConfigError(f"{place}: the suite has no cases. Give `cases` a path, a glob or a list of cases.")
    entries = config.cases if isinstance(config.cases, list) else [config.cases]
    inline: list[Row] = []
    for position, entry in enumerate(entries):
        if isinstance(entry, str):
            reading = Reading(columns.recognise, config.sheet, config.encoding, notify, str(place / position))
            for path in find_files(entry, place / position):
                yield path, list(read_records(path, reading))
        else:
            inline += placed_rows(entry, place / position)
    if inline:
        yield None, inline


def _main_column(table: Table, used: Collection[str]) -> str:
    """What stands for the question in ids and reports, where there is none: the column with the most to say."""
    if "question" in table.taken:
        return ""
    candidates = [name for name in table.unused if fold(name) in map(fold, used)]
    candidates = candidates or ([] if "id" in table.taken else table.unused)
    return max(candidates, key=lambda name: sum(map(len, {str(row.get(name)) for _, row in table.rows})), default="")


def _with_defaults(values: dict[str, Any], config: SuiteConfig) -> dict[str, Any]:
    answerable = getattr(config, "answerable", None)
    return values if answerable is None or "reference" in values else {"answerable": answerable, **values}


def _case(model: type[C], values: dict[str, Any], where: str) -> C:
    try:
        case = model.model_validate({"question": "", **values})
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        message = problem["msg"].removeprefix("Value error, ")
        raise ConfigError(f"{where}: {f'{field}: ' if field else ''}{message}.") from None
    if not case.question and model.needs_question:
        raise ConfigError(f"{where}: the question is empty. Fill it in, or delete the row.")
    return case


def _select_by(columns: Collection[str], found: Sequence[tuple[str, Case]]) -> None:
    for _, case in found if columns else ():
        own = {fold(name): value for name, value in case.template_values().items()}
        values = {name: map(as_text, as_list(unpacked(own.get(fold(name))))) for name in columns}
        selectors = {name: kept for name, each in values.items() if (kept := list(filter(None, map(str.strip, each))))}
        case.loaded_row = case.loaded_row._replace(selectors=selectors)


def _unify_spellings(cases: Sequence[Case]) -> None:
    """Each tag or group takes its commonest spelling, so that a stray capital drops no case from it."""
    uses = Counter((key, value) for case in cases for key, values in case.groups().items() for value in values)
    usual = {(key, keyword(value)): value for (key, value), _ in reversed(uses.most_common())}
    for case in cases if len(usual) < len(uses) else ():
        case.tags = list(dict.fromkeys(usual["tag", keyword(tag)] for tag in case.tags))
        for name in case.group_fields:
            setattr(case, name, usual.get((name, keyword(getattr(case, name))), ""))


def _identified(found: Sequence[tuple[str, C]], notify: Notify) -> list[C]:
    """Give every case an id that survives reordering, and merge those that are the same."""
    stems = [case.id or digest(normalized(case.identity()), length=10) for _, case in found]
    uses = Counter(stems)
    variants: dict[str, set[str]] = defaultdict(set)
    for stem, (_, case) in zip(stems, found, strict=True):
        if uses[stem] > 1 and not case.id:
            variants[stem].add(digest(normalized(case.tie_break()), length=6))
    kept: dict[str, tuple[str, C]] = {}
    merged, differing = [], set[str]()
    for stem, (where, case) in zip(stems, found, strict=True):
        explicit = bool(case.id)
        case.id = (
            f"{stem}-{digest(normalized(case.tie_break()), length=6)}" if len(variants.get(stem, ())) > 1 else stem
        )
        first_place, first = kept.setdefault(case.id, (where, case))
        if first is case:
            continue
        if first.version() != case.version():
            clash = f"the id '{case.id}' is already used" if explicit else "this question is already asked"
            raise ConfigError(f"{where}: {clash} by a different case at {first_place}. Give each its own `id`.")
        first.tags = list(dict.fromkeys([*first.tags, *case.tags]))
        first.critical |= case.critical
        merged.append(where)
        differing.update(name for name, value in case.metadata.items() if first.metadata.get(name) != value)
    if merged:
        notify(note("cases-merged", f"Merged {plural(len(merged), 'duplicate case')}, the first at {merged[0]}."))
    if differing:
        notify(
            warning(
                "merged-cases-differ",
                f"merged cases differed in {', '.join(sorted(differing))}. To run each, give it its own `id`.",
            )
        )
    return [case for _, case in kept.values()]


def _sample(cases: list[C], size: int | None, seed: int) -> list[C]:
    """Ordered by a hash of each id, so that adding cases hardly changes the sample."""
    if size is None or size >= len(cases):
        return cases
    taken: Counter[Any] = Counter()
    turns = {}
    for case in sorted(cases, key=lambda case: digest(seed, case.id)):
        group = getattr(case, case.balanced_by) if case.balanced_by else None
        turns[case.id] = taken[group]
        taken[group] += 1
    chosen = set(sorted(turns, key=turns.__getitem__)[:size])
    return [case for case in cases if case.id in chosen]
