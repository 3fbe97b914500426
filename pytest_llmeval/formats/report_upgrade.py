"""Brings a report.json of format 1 or 2 to format 3, in memory.

Those held as sentences some things that are now data, so this is the one place that reads a sentence.
"""

from pytest_llmeval.core.secrets import public_url
from pytest_llmeval.formats.setup import part_from_key
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.notice import Level
from pytest_llmeval.model.setup import Aspect

_WARNING = "Warning: "


def upgraded(report: Json) -> Json:
    report["notices"] = [_notice(text) for text in report["notices"]]
    report["run_reasons"] = _reasons_of_no_suite(report)
    # The limits of single rules, which give their n, come last.
    report["reach"] = sorted(report.get("reach", ()), key=lambda line: "(n=" in line)
    for suite in report["suites"]:
        _upgrade_suite(suite, report["troubles"])
    return report


def _upgrade_suite(suite: Json, troubles: list[str]) -> None:
    suite["notices"] = [_notice(text) for text in suite["notices"]]
    for label, name in suite.get("model_names", {}).items():
        if "://" in name:  # some tokens were left in an address
            suite["model_names"][label] = public_url(name)
    suite["former_models"] = suite.get("former", {}).get("model", [])
    suite["former_prompts"] = suite.get("former", {}).get("prompt", [])
    suite["has_labels"] = bool(suite["config"].get("labels"))
    gate = suite["config"].get("gate")
    suite["watched"] = list(gate) if isinstance(gate, dict) else [suite["metrics"][0]["name"]]
    for removed in suite["removed"]:
        removed["cases"] = [removed["case"]]
    suite["stopped_causes"] = {}
    for cause in suite["causes"]:
        if cause in troubles and cause.startswith("Calls to '"):
            suite["stopped_causes"][cause] = cause.split("'")[1]
    since_baseline = suite.get("since_baseline") or {}
    for change in since_baseline.get("changes") or ():
        part = part_from_key(change["what"])
        change["is_prompt"] = part is not None and part.aspect in (Aspect.PROMPT, Aspect.SYSTEM_PROMPT)


def _notice(text: str) -> Json:
    level = Level.WARNING if text.startswith(_WARNING) else Level.NOTE
    return {"level": level, "code": "stored", "text": text.removeprefix(_WARNING)}


def _reasons_of_no_suite(report: Json) -> list[str]:
    of_suites = set()
    for suite in report["suites"]:
        for decision in (*suite["gates"], *suite["problems"], *suite.get("alone", ())):
            of_suites.add(f"{suite['name']}: {decision['reason']}.")
            of_suites.add(f"{suite['name']}: {decision['id']} {decision['status']}: {decision['reason']}.")
    return [reason for reason in report["reasons"] if reason not in of_suites]
