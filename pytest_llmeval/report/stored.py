"""Says that a pass rests on answers which the system did not give in this run, and how old they are."""

from collections.abc import Sequence
from datetime import datetime

from pytest_llmeval.core.text import plural
from pytest_llmeval.formats.cache import UNKNOWN_TIME
from pytest_llmeval.model.report import Report

_SECONDS_IN = {"day": 86_400, "hour": 3600, "minute": 60}


def rests_on_stored_answers(report: Report) -> list[str]:
    """A sentence for the verdict of a run that passed, if any model's answers were all stored."""
    if report.status != "passed":
        return []
    asked = [row for row in report.usage if row.role == "answer"]
    if any(row.replayed for row in asked):
        return ["This rests on recorded answers alone: nothing was asked."]
    unasked = [row.model for row in asked if row.stored and not row.fresh]
    if not unasked or report.oldest_answer is None:
        return []
    whose = "This rests" if len(unasked) == len(asked) else f"For {_quoted(unasked)}, this rests"
    return [f"{whose} on stored answers alone, {_age(report.oldest_answer, report.created)}."]


def _quoted(labels: Sequence[str]) -> str:
    return ", ".join(f"'{label}'" for label in labels)


def _age(made: float, created: str) -> str:
    if made == UNKNOWN_TIME:
        return "of unknown age"
    seconds = max(datetime.fromisoformat(created).timestamp() - made, 0)
    for unit, size in _SECONDS_IN.items():
        if seconds >= size:
            return f"up to {plural(int(seconds / size), unit)} old"
    return f"up to {plural(int(seconds), 'second')} old"
