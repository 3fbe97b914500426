"""The tables and sentences that the terminal, the Markdown and the page share."""

from datetime import datetime
from typing import NamedTuple

from pytest_llmeval.core.text import plural
from pytest_llmeval.formats.cache import UNKNOWN_TIME
from pytest_llmeval.model.decision import Comparison
from pytest_llmeval.model.report import Estimates, Report, SuiteReport
from pytest_llmeval.report.layout import dollars, figure, first_few, spending

OFFICIAL = "* the official score set: the prompt that did best"
_ABOUT_THE_JUDGE = (
    "panel_agreement",
    "cheap_judge_share",
    "strong_judge_share",
    "corrected_accuracy",
    "judge_agreement",
)
_TIMES = ("latency_mean", "latency_p95", "first_token_p50")
_MOST_REACH = 8
_MOST_UNPAIRED = 5
_SECONDS_IN = {"day": 86_400, "hour": 3600, "minute": 60}


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]


class Row(NamedTuple):
    title: str
    remark: str
    metrics: Estimates


def heading(metric: str) -> str:
    words = metric.replace("_", " ")
    if metric.startswith(("latency_", "first_token_")):
        return f"{words} (s)"
    return f"{words} ($)" if metric == "cost" else words


def standings(suite: SuiteReport) -> list[Row]:
    """A leaderboard's rows: each model under its official prompt, then under its others."""
    rows = []
    for label, model in suite.models.items():
        title = f"{model.standing.rank}. {label}" if model.standing else label
        name = suite.model_names.get(label, "")
        if len(model.prompts) < 2:
            rows.append(Row(title, name, model.metrics))
            continue
        rows.append(Row(f"{title} ({model.prompt})*", name, model.metrics))
        for prompt, figures in model.prompts.items():
            if prompt != model.prompt:
                rows.append(Row(f"{title} ({prompt})", name, figures.metrics))
    return rows


def measured_metrics(suite: SuiteReport) -> list[str]:
    measured: set[str] = set()
    for row in standings(suite):
        measured.update(name for name, estimate in row.metrics.items() if estimate.n)
    return [metric.name for metric in suite.metrics if metric.name in measured]


def leading_metrics(suite: SuiteReport) -> list[str]:
    headlines = [metric.name for metric in suite.metrics if metric.headline]
    measured = measured_metrics(suite)
    return [name for name in dict.fromkeys([*headlines, *_ABOUT_THE_JUDGE, *_TIMES]) if name in measured]


def breakdowns(suite: SuiteReport) -> dict[str, list[Row]]:
    """For each way of grouping cases, a row for each group and model."""
    found: dict[str, list[Row]] = {}
    for label, model in suite.models.items():
        for key, groups in model.groups.items():
            found.setdefault(key, []).extend(Row(value, label, metrics) for value, metrics in groups.items())
    for rows in found.values():
        rows.sort(key=lambda row: row.title)
    return found


def leaderboard(suite: SuiteReport) -> Table | None:
    """None where nothing was measured."""
    names = leading_metrics(suite)
    if not names:
        return None
    rows = []
    for row in standings(suite):
        rows.append([row.title, *(figure(row.metrics.get(name)) for name in names)])
    return Table(["model", *names], rows)


def has_several_prompts(suite: SuiteReport) -> bool:
    return any(len(model.prompts) > 1 for model in suite.models.values())


def usage_table(report: Report) -> Table:
    rows = []
    for usage in report.usage:
        calls = [f"{count:,}" for count in (usage.fresh, usage.reused, usage.retries, usage.failed)]
        tokens = f"{usage.input_tokens:,} + {usage.output_tokens:,}"
        rows.append([f"{usage.role}: {usage.model}", *calls, tokens, dollars(usage.spent), dollars(usage.saved)])
    return Table(["calls", "fresh", "reused", "retries", "failed", "tokens", "spent", "saved"], rows)


def outcomes(suite: SuiteReport) -> str:
    items = plural(suite.selected, "item")
    if suite.selected != suite.total:
        items = f"{suite.selected:,} of {plural(suite.total, 'item')} selected"
    if suite.rounds > 1:
        items += f", over {suite.rounds} rounds"
    skipped = suite.selected - suite.good - suite.bad - suite.unscored
    counts = {"good": suite.good, "missed": suite.bad, "unscored": suite.unscored, "skipped": skipped}
    listed = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    return f"{items}: {listed or 'none ran'}"


def reach(report: Report) -> list[str]:
    """The rules' own lines have whatever does not fit."""
    lines = report.reach[:_MOST_REACH]
    if len(report.reach) > _MOST_REACH:
        lines.append(f"And {len(report.reach) - _MOST_REACH} more such limits, beside the rules.")
    return lines


def sources(report: Report) -> str:
    """Stands beside the verdict, so that a stale answer never passes for a fresh one."""
    answers = report.answers
    sentences = []
    if answers.total:
        sentences.append(f"Answers: {answers.fresh:,} fresh, {answers.stored:,} stored, {answers.replayed:,} replayed.")
    if report.replay:
        return " ".join([*sentences, f"This is a replay of {report.replay}; no model was called."])
    if answers.stored and not answers.fresh:
        sentences.append("No answer was made in this run.")
    if answers.stored and report.oldest_answer is not None:
        sentences.append(_age(report.oldest_answer, datetime.fromisoformat(report.created).timestamp()))
    return " ".join([*sentences, f"Spent: {spending(report.usage)}."])


def _age(made: float, now: float) -> str:
    if made == UNKNOWN_TIME:
        return "Some were stored by an earlier release, and their age is unknown."
    seconds = max(now - made, 0)
    for unit, size in _SECONDS_IN.items():
        if seconds >= size:
            return f"The oldest is {plural(int(seconds / size), unit)} old."
    return f"The oldest is {plural(int(seconds), 'second')} old."


def unpaired(comparison: Comparison) -> str:
    lists = {
        "added": comparison.added,
        "removed": comparison.removed,
        "unscored in the baseline": comparison.unrecorded,
    }
    parts = [f"{name} {first_few(cases, _MOST_UNPAIRED)}" for name, cases in lists.items() if cases]
    sentences = [f"Left out of the pairing: {'; '.join(parts)}."] if parts else []
    if comparison.edited:
        sentences.append(f"With another exam, and so no gain: {first_few(comparison.edited, _MOST_UNPAIRED)}.")
    return " ".join(sentences)
