"""`evaluate()`: a run without pytest, from a script or a notebook."""

import html
import json
import numbers
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.text import fold
from pytest_llmeval.files.cells import Untyped
from pytest_llmeval.files.meaning import YES_OR_NO
from pytest_llmeval.files.shapes import is_columnar
from pytest_llmeval.files.whole_columns import read_by_column
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.formats.report_folder import REPORT_FILE, clear_report
from pytest_llmeval.formats.stored_run import StoredRun
from pytest_llmeval.kinds.config import SUITE_SUFFIX
from pytest_llmeval.model.calls import Json
from pytest_llmeval.providers.spec import Spec
from pytest_llmeval.report.publish import run_without_pytest
from pytest_llmeval.report.render import case_table
from pytest_llmeval.report.terminal import summary
from pytest_llmeval.run.clashes import require_own_baseline, require_same_suite
from pytest_llmeval.run.options import read_options
from pytest_llmeval.run.plan import plan_all
from pytest_llmeval.run.suites import Suites
from pytest_llmeval.suite.loading import suites_in
from pytest_llmeval.suite.settings import Overrides, placed

_PATH = (str, os.PathLike)
_VALUE = (str, numbers.Real)
_SWITCH = (bool,)
_FLAG_TYPES: dict[str, tuple[type, ...]] = {
    "baseline": _PATH,
    "out": _PATH,
    "cache": _PATH,
    "record": _PATH,
    "replay": _PATH,
    "concurrency": _VALUE,
    "refresh": _VALUE,
    "max_cost": _VALUE,
    "max_calls": _VALUE,
    "update_baseline": _SWITCH,
    "accept": (str,),
    "early_stop": _SWITCH,
    "early_pass": _SWITCH,
}


@dataclass(frozen=True, repr=False)
class FinishedRun:
    report: Json
    """The content of report.json."""
    results: list[Json]
    """A dict for each line of results.jsonl."""
    _stored: StoredRun

    @property
    def status(self) -> str:
        """`passed`, `failed` or `inconclusive`."""
        return str(self.report["status"])

    def __bool__(self) -> bool:
        return self.status == "passed"

    def to_pandas(self) -> Any:
        """A row for each item, with the columns of cases.csv and the case's own."""
        import pandas

        header, *rows = case_table(self._stored.results)
        reference = header.index("reference")
        for row, result in zip(rows, self.results, strict=True):
            # A CSV file cannot tell an empty reference from a kind that has none, and a frame can.
            row[reference] = result["evidence"].get("reference")
        table = pandas.DataFrame(rows, columns=header)
        metadata = pandas.DataFrame([result["evidence"].get("metadata", {}) for result in self.results])
        return table.join(metadata.drop(columns=header, errors="ignore"))

    def __repr__(self) -> str:
        return "\n".join(line.text for line in summary(self._stored.report))

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


def evaluate(
    suite: str | os.PathLike[str] | Mapping[str, Any],
    *,
    models: Mapping[str, Any] | None = None,
    judge: Any = None,
    name: str | None = None,
    **flags: Any,
) -> FinishedRun:
    """Run a suite file, a folder of them, or a mapping with a suite's keys.

    `models` defines or replaces labels, each by a spec or a function. `name` is that of a suite given as a mapping,
    and so of its baseline. The other keywords are pytest's flags, as in `update_baseline=True`.
    Bad input raises ConfigError. A failed gate does not raise: read `status`.
    """
    _require_valid_keywords(models, name, flags)
    here = Path.cwd()
    overrides = _read_overrides(models or {}, judge, here)
    dashed = {keyword.replace("_", "-"): value for keyword, value in flags.items()}
    suites = Suites(read_options(dashed, overrides, here, spell=_as_keyword))
    if not flags.get("baseline"):  # or else the run clears it, once the baseline has been read
        clear_report(suites.options.out)
    if isinstance(suite, Mapping):
        keys = {"models": list(overrides.models), **suite, "cases": _as_saved(suite.get("cases"))}
        loaded = suites.from_mapping(name or str(suite.get("kind")), keys, Place("suite", here, in_python=True))
        if suites.options.updating:
            require_own_baseline(loaded)
            if not name:
                require_same_suite(loaded)
    elif isinstance(suite, str | os.PathLike) and not name:
        _load_files(suite, suites)
    else:
        raise ConfigError("give evaluate() a path, or a mapping with a suite's keys. Only a mapping takes a `name`.")
    with run_without_pytest(plan_all(suites)) as stored:
        report = json.loads((stored.folder / REPORT_FILE).read_bytes())
        return FinishedRun(report, [json.loads(line) for line in stored.lines()], stored)


def _require_valid_keywords(models: object, name: object, flags: Mapping[str, object]) -> None:
    for keyword in flags:
        if keyword not in _FLAG_TYPES:
            known = [*_FLAG_TYPES, "models", "judge", "name"]
            raise ConfigError(f"evaluate() has no keyword '{keyword}'. {nearest(keyword, known)}")
    if models is not None and not _maps_labels(models):
        raise ConfigError("`models` should map labels to specs or functions, as in models={'app': answer}.")
    for keyword, value in flags.items():
        _require_type(keyword, value, _FLAG_TYPES[keyword])
    _require_type("name", name, (str,))


def _maps_labels(models: object) -> bool:
    return isinstance(models, Mapping) and all(isinstance(label, str) for label in models)


def _require_type(keyword: str, value: object, types: tuple[type, ...]) -> None:
    # To Python, True is a number too.
    fits = bool in types if isinstance(value, bool) else isinstance(value, types)
    if value is not None and not fits:
        raise ConfigError(f"`{keyword}` cannot be {value!r}. It takes what the flag of that name does.")


def _as_keyword(flag: str) -> str:
    return f"`{flag.replace('-', '_')}`"


def _read_overrides(models: Mapping[str, Any], judge: Any, here: Path) -> Overrides:
    specs = {}
    for label, spec in models.items():
        given = placed(spec, Place("models", here, in_python=True) / label)
        specs[label] = Spec.parse(label, given.value, given.place)
    if judge is None:
        return Overrides(specs, None)
    return Overrides(specs, placed(judge, Place("judge", here, in_python=True)))


def _load_files(given: str | os.PathLike[str], suites: Suites) -> None:
    for path in suites_in(Path(given).expanduser().resolve()):
        suites.from_file(path)
    if not suites.loaded:
        raise ConfigError(f"there is no *{SUITE_SUFFIX} in {given}. Check the path.")


def _as_saved(cases: Any) -> Any:
    """Cases as a JSON file would hold them: a missing value is an empty cell, and an array is a list."""
    if hasattr(cases, "columns") and hasattr(cases, "convert_dtypes"):
        return _with_words_for_truth(_as_saved(_columns_of_frame(cases)))
    if isinstance(cases, Mapping):
        columns = {name: _listed(cells) for name, cells in cases.items()}
        if is_columnar(columns):
            rows = zip(*columns.values(), strict=True)
            cases = [dict(zip(columns, row, strict=True)) for row in rows]
    try:
        text = json.dumps(_listed(cases), default=_plain)
        return json.loads(text, parse_constant=lambda _: None)  # NaN is how pandas writes a missing value
    except (TypeError, ValueError) as error:
        raise ConfigError(f"suite['cases'] should be a list of mappings, or a DataFrame ({error}).") from None


def _with_words_for_truth(rows: Any) -> Any:
    """pandas gives a table's numbers their type, and leaves its `Yes` and `No` as they were."""
    if isinstance(rows, list):
        for row in rows:
            words = [name for name, cell in row.items() if isinstance(cell, str) and fold(cell) in YES_OR_NO]
            row.update({name: Untyped(row[name]) for name in words})
        read_by_column(rows)
    return rows


def _columns_of_frame(frame: Any) -> dict[Any, list[Any]]:
    """An index that has a name is a column too."""
    has_named_index = any(frame.index.names)
    # Without convert_dtypes, one gap in a column of whole numbers turns 5 into 5.0.
    table = frame.reset_index(drop=not has_named_index).convert_dtypes()
    if table.columns.has_duplicates or table.columns.nlevels > 1:
        raise ConfigError("suite['cases']: each column needs one name of its own. Rename or flatten them.")
    return {name: _cells_of(table[name]) for name in table}


def _cells_of(column: Any) -> list[Any]:
    """pandas has no type for a date, and gives each the time of midnight."""
    is_of_dates = column.dtype.kind == "M" and column.equals(column.dt.normalize())
    return list((column.dt.date if is_of_dates else column).array)


def _listed(value: Any) -> Any:
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return list(value)
    return value


def _plain(value: Any) -> Any:
    """For a value that JSON has no type for."""
    import numpy

    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(str(value))  # by its text, or float32's 0.1 gains eight digits
    if isinstance(value, numpy.bool_):
        return bool(value)
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, Iterable):
        return list(value)
    return str(value)
