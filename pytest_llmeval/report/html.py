"""The report as one page that works offline."""

import base64
import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from pytest_llmeval.core.text import figure, number, printable
from pytest_llmeval.files.disk import replacing
from pytest_llmeval.report import charts, tables, verdict
from pytest_llmeval.report.case_data import CaseData
from pytest_llmeval.run.compare import Compared
from pytest_llmeval.run.store import StoredRun

_ASSETS = Path(__file__).with_name("page")


@cache
def _environment() -> jinja2.Environment:
    compiled = None
    with suppress(OSError, RuntimeError):  # it needs a private temporary folder, and only saves a tenth of a second
        compiled = jinja2.FileSystemBytecodeCache()
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        bytecode_cache=compiled,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.globals |= {"tables": tables, "charts": charts, "verdict": verdict, "number": number, "figure": figure}
    return environment


def write_page(template: str, path: Path, **values: Any) -> None:
    views = sorted(view for folder in ("kinds", "checks") for view in (_ASSETS.parents[1] / folder).rglob("*.js"))
    files: tuple[str | Path, ...] = ("page.css", "dom.js", "difference.js", "labels.js", "case.js", *views, "list.js")
    style, *scripts = ((_ASSETS / file).read_text(encoding="utf-8") for file in files)
    script = "".join(scripts)
    # The page's policy runs this one script and fetches nothing, whatever a model may have written.
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    parts = (
        _environment()
        .get_template(template)
        .generate(style=Markup(style), script=Markup(script), script_hash=script_hash, **values)
    )
    with replacing(path) as file:
        file.writelines(parts)


def write_report_page(run: StoredRun, path: Path) -> None:
    cases, times = CaseData(run, run.report, run.results), charts.response_times(run.results)
    write_page("report.html", path, report=run.report, cases=cases, times=times, history=[], trends=[])


def write_comparison_page(compared: Compared, path: Path) -> None:
    runs, history = compared.runs, compared.history()
    for entry, run in zip(history, runs, strict=True):
        entry["page"] = quote(Path(os.path.relpath(run.folder / "report.html", path.parent)).as_posix())
    cases = CaseData(runs[-1], compared.report, compared.results, runs[0].results)
    trends = charts.trends(runs)
    write_page("report.html", path, report=compared.report, cases=cases, times={}, history=history, trends=trends)
