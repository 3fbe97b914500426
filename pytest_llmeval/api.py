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
from pytest_llmeval.files.shapes import is_columnar
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.formats.report_folder import REPORT_FILE, clear_report
from pytest_llmeval.formats.stored_run import StoredRun
from pytest_llmeval.kinds.config import SUITE_SUFFIX
from pytest_llmeval.model.calls import Json
from pytest_llmeval.providers.spec import Spec
from pytest_llmeval.report.publish import run_without_pytest
from pytest_llmeval.report.render import case_table
from pytest_llmeval.report.terminal import summary
from pytest_llmeval.run.options import read_options
from pytest_llmeval.run.plan import plan_all
from pytest_llmeval.run.suites import Suites
from pytest_llmeval.suite.loading import suites_in
from pytest_llmeval.suite.settings import Overrides, placed

_FLAGS: dict[str, Any] = {
    **dict.fromkeys(("baseline", "out", "cache", "record", "replay"), str | os.PathLike),
    **dict.fromkeys(("concurrency", "refresh", "max_cost", "max_calls"), str | numbers.Real),
    **dict.fromkeys(("update_baseline", "early_stop", "early_pass"), bool),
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
        own = pandas.DataFrame([result["evidence"].get("metadata", {}) for result in self.results])
        return pandas.DataFrame(rows, columns=header).join(own.drop(columns=header, errors="ignore"))

    def __repr__(self) -> str:
        return "\n".join(text for text, _ in summary(self._stored.report))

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
    for keyword in flags.keys() - _FLAGS.keys():
        raise ConfigError(
            f"evaluate() has no keyword '{keyword}'. {nearest(keyword, [*_FLAGS, 'models', 'judge', 'name'])}"
        )
    if models is not None and not (isinstance(models, Mapping) and all(isinstance(label, str) for label in models)):
        raise ConfigError("`models` should map labels to specs or functions, as in models={'app': answer}.")
    for keyword, value in {**flags, "name": name}.items():
        if value is not None and (
            not isinstance(value, _FLAGS.get(keyword, str)) or isinstance(value, bool) != (_FLAGS.get(keyword) is bool)
        ):
            raise ConfigError(f"`{keyword}` cannot be {value!r}. It takes what the flag of that name does.")
    here = Path.cwd()
    given = {
        label: placed(spec, Place("models", here, in_python=True) / label) for label, spec in (models or {}).items()
    }
    specs = {label: Spec.parse(label, each.value, each.place) for label, each in given.items()}
    overrides = Overrides(specs, None if judge is None else placed(judge, Place("judge", here, in_python=True)))
    dashed = {keyword.replace("_", "-"): value for keyword, value in flags.items()}
    suites = Suites(read_options(dashed, overrides, here, lambda flag: f"`{flag.replace('-', '_')}`"))
    if not flags.get("baseline"):  # or else the run clears it, once the baseline has been read
        clear_report(suites.options.out)
    if isinstance(suite, Mapping):
        keys = {"models": list(specs), **suite, "cases": _as_saved(suite.get("cases"))}
        suites.from_mapping(name or str(suite.get("kind")), keys, Place("suite", here, in_python=True))
    elif not isinstance(suite, str | os.PathLike) or name:
        raise ConfigError("give evaluate() a path, or a mapping with a suite's keys. Only a mapping takes a `name`.")
    elif not [suites.from_file(path) for path in suites_in(Path(suite).expanduser().resolve())]:
        raise ConfigError(f"there is no *{SUITE_SUFFIX} in {suite}. Check the path.")
    stored = run_without_pytest(plan_all(suites))
    report = json.loads((stored.folder / REPORT_FILE).read_bytes())
    return FinishedRun(report, [json.loads(line) for line in stored.lines()], stored)


def _as_saved(cases: Any) -> Any:
    """Cases as a JSON file would hold them: a missing value is an empty cell, and an array is a list."""
    if hasattr(cases, "columns") and hasattr(cases, "convert_dtypes"):
        # Without convert_dtypes, one gap in a column of whole numbers turns 5 into 5.0.
        table = cases.reset_index(drop=not any(cases.index.names)).convert_dtypes()
        if table.columns.has_duplicates or table.columns.nlevels > 1:
            raise ConfigError("suite['cases']: each column needs one name of its own. Rename or flatten them.")
        cases = {name: list(table[name].array) for name in table}
    if isinstance(cases, Mapping) and is_columnar(columns := {name: _listed(each) for name, each in cases.items()}):
        cases = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    try:
        return json.loads(json.dumps(_listed(cases), default=_plain), parse_constant=lambda _: None)
    except (TypeError, ValueError) as error:
        raise ConfigError(f"suite['cases'] should be a list of mappings, or a DataFrame ({error}).") from None


def _listed(value: Any) -> Any:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping) else value


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping | bytes):
        return dict(value) if isinstance(value, Mapping) else value.decode()
    if isinstance(value, numbers.Real):  # by its text, or float32's 0.1 gains eight digits
        return int(value) if isinstance(value, numbers.Integral) else float(str(value))
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    return list(value) if isinstance(value, Iterable) else str(value)
