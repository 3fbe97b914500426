"""report.json: a Report. Most of its fields are stored as they are, under their own names."""

from dataclasses import asdict, fields, replace
from functools import cache

from pydantic import TypeAdapter

from pytest_llmeval.formats.report_upgrade import upgraded
from pytest_llmeval.formats.setup import recorded_as_json, recorded_from_json, setup_as_json, setup_from_json
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.findings import Standing
from pytest_llmeval.model.report import Report, SuiteReport
from pytest_llmeval.model.setup import Recorded

FORMAT = 3
_STANDING = [field.name for field in fields(Standing)]


def report_as_json(report: Report) -> Json:
    """The verdict comes first, for whoever opens the file."""
    record: Json = {"format": FORMAT, "status": report.status, "reasons": report.reasons}
    record |= asdict(replace(report, suites=[]))
    record["suites"] = [_suite_as_json(suite) for suite in report.suites]
    return record


def _suite_as_json(suite: SuiteReport) -> Json:
    record: Json = {"name": suite.name, "kind": suite.kind, "status": suite.status}
    # asdict would copy each battle of a long log.
    record |= asdict(replace(suite, state=None, setup={}, recorded=Recorded()))
    record["state"] = suite.state
    record["setup"] = setup_as_json(suite.setup)
    record["recorded"] = recorded_as_json(suite.recorded)
    for model in record["models"].values():
        standing = model.pop("standing") or {}
        model |= {name: value for name, value in standing.items() if value is not None}
    return record


def report_from_json(record: Json) -> Report:
    """Of any format so far. Raises ValueError, KeyError or TypeError if it is damaged."""
    if record["format"] < FORMAT:
        record = upgraded(record)
    setups = []
    for suite in record["suites"]:
        setups.append((setup_from_json(suite.pop("setup", None)), recorded_from_json(suite.pop("recorded", {}))))
        for model in suite["models"].values():
            if "rank" in model:
                model["standing"] = {name: model[name] for name in _STANDING if name in model}
    report = _validator().validate_python(record)
    for suite_report, (setup, recorded) in zip(report.suites, setups, strict=True):
        suite_report.setup = setup
        suite_report.recorded = recorded
    return report


@cache
def _validator() -> TypeAdapter[Report]:
    return TypeAdapter(Report)
