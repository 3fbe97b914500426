"""The report as one page that works offline."""

import base64
import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from pytest_llmeval.core.text import number, printable
from pytest_llmeval.files.disk import replacing
from pytest_llmeval.formats.stored_run import StoredRun
from pytest_llmeval.report import changes, charts, tables, verdict
from pytest_llmeval.report.case_data import CaseData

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
    environment.globals |= {"tables": tables, "charts": charts, "verdict": verdict, "changes": changes}
    environment.globals["number"] = number
    return environment


def write_page(template: str, path: Path, **values: Any) -> None:
    views = sorted(_ASSETS.glob("views/*.js"))
    files: list[str | Path] = ["dom.js", "difference.js", "labels.js", "case.js", *views, "list.js"]
    script = "".join(_asset(file) for file in files)
    # The page's policy runs this one script and fetches nothing, whatever a model may have written.
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    values |= {"style": Markup(_asset("page.css")), "script": Markup(script), "script_hash": script_hash}
    with replacing(path) as file:
        file.writelines(_environment().get_template(template).generate(values))


def _asset(name: str | Path) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def write_report_page(run: StoredRun, path: Path) -> None:
    times = charts.response_times(run.results)
    write_page("report.html", path, report=run.report, cases=CaseData(run), times=times, history=[], trends=[])
