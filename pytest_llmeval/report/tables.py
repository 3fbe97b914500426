"""The tables and sentences that the terminal and Markdown views share."""

from datetime import datetime

from pytest_llmeval.core.text import figure, plural
from pytest_llmeval.formats.cache import UNKNOWN_TIME
from pytest_llmeval.model.calls import Json
from pytest_llmeval.report.layout import dollars, spending

Table = tuple[list[str], list[list[str]]]
Row = tuple[str, str, Json]
"""A title, a remark, and estimates by metric."""
_TIMES = ("latency_mean", "latency_p95", "first_token_p50")
_ABOUT_THE_JUDGE = ("panel_agreement", "corrected_accuracy", "judge_agreement")
_MOST_REACH = 8
_UNITS = {"day": 86_400, "hour": 3600, "minute": 60}
OFFICIAL = "* the official score set: the prompt that did best"


def heading(metric: str) -> str:
    unit = " (s)" if metric.startswith(("latency_", "first_token_")) else " ($)" if metric == "cost" else ""
    return metric.replace("_", " ") + unit


def standings(suite: Json) -> list[Row]:
    """A leaderboard's rows: each model under its official prompt, then under its others."""
    rows = []
    for label, model in suite["models"].items():
        title = f"{model['rank']}. {label}" if "rank" in model else label
        name, prompts = suite["model_names"].get(label, ""), model.get("prompts", {})
        if len(prompts) < 2:
            rows.append((title, name, model["metrics"]))
            continue
        rows.append((f"{title} ({model['prompt']})*", name, model["metrics"]))
        rows += [
            (f"{title} ({prompt})", name, own["metrics"])
            for prompt, own in prompts.items()
            if prompt != model["prompt"]
        ]
    return rows


def measured_metrics(suite: Json) -> list[str]:
    rows = [metrics for _, _, metrics in standings(suite)]
    return [each["name"] for each in suite["metrics"] if any(row.get(each["name"], {}).get("n") for row in rows)]


def leading_metrics(suite: Json) -> list[str]:
    names = [*(each["name"] for each in suite["metrics"] if each["headline"]), *_ABOUT_THE_JUDGE, *_TIMES]
    measured = measured_metrics(suite)
    return [name for name in dict.fromkeys(names) if name in measured]


def breakdowns(suite: Json) -> dict[str, list[Row]]:
    """For each way of grouping cases, a row for each group and model."""
    found: dict[str, list[Row]] = {}
    for label, model in suite["models"].items():
        for key, groups in model["groups"].items():
            found.setdefault(key, []).extend((value, label, metrics) for value, metrics in groups.items())
    return {key: sorted(rows, key=lambda row: row[0]) for key, rows in found.items()}


def leaderboard(suite: Json) -> Table:
    names = leading_metrics(suite)
    rows = [[title, *(figure(metrics.get(name)) for name in names)] for title, _, metrics in standings(suite)]
    return ["model", *names], rows if names else []


def has_several_prompts(suite: Json) -> bool:
    return any(len(model.get("prompts", ())) > 1 for model in suite["models"].values())


def usage_table(report: Json) -> Table:
    rows = [
        [
            f"{row['role']}: {row['model']}",
            *(f"{count:,}" for count in (row["fresh"], row["stored"] + row["replayed"], row["retries"], row["failed"])),
            f"{row['input_tokens']:,} + {row['output_tokens']:,}",
            dollars(row["spent"]),
            dollars(row["saved"]),
        ]
        for row in report["usage"]
    ]
    return ["calls", "fresh", "reused", "retries", "failed", "tokens", "spent", "saved"], rows


def outcomes(suite: Json) -> str:
    counts = {"good": suite["good"], "missed": suite["bad"], "unscored": suite["unscored"]}
    counts["skipped"] = suite["selected"] - sum(counts.values())
    share = plural(suite["selected"], "item")
    if suite["selected"] != suite["total"]:
        share = f"{suite['selected']:,} of {plural(suite['total'], 'item')} selected"
    return f"{share}: " + (", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "none ran")


def reach(report: Json) -> list[str]:
    """What was left out comes first, and the rules' own lines have the rest."""
    lines = sorted(report.get("reach", ()), key=lambda line: "(n=" in line)
    return lines[:_MOST_REACH] + [f"And {len(lines) - _MOST_REACH} more such limits, beside the rules."] * (
        len(lines) > _MOST_REACH
    )


def _age(report: Json) -> str:
    if (made := report["oldest_answer"]) is None:
        return ""
    if made == UNKNOWN_TIME:
        return "Some were stored by an earlier release, and their age is unknown. "
    seconds = max(datetime.fromisoformat(report["created"]).timestamp() - made, 0)
    unit, size = next((each for each in _UNITS.items() if seconds >= each[1]), ("second", 1))
    return f"The oldest is {plural(int(seconds / size), unit)} old. "


def provenance(report: Json) -> str:
    """Stands beside the verdict, so that a stale answer never passes for a fresh one."""
    answers = report["answers"]
    counts = f"Answers: {answers['fresh']:,} fresh, {answers['stored']:,} stored, {answers['replayed']:,} replayed. "
    if report["replay"]:
        return f"{counts * any(answers.values())}This is a replay of {report['replay']}; no model was called."
    if answers["stored"] and "oldest_answer" in report:
        counts += "No answer was made in this run. " * (not answers["fresh"]) + _age(report)
    return f"{counts * any(answers.values())}Spent: {spending(report['usage'])}."


def unpaired(comparison: Json) -> str:
    lists = {name: comparison[name] for name in ("added", "edited", "removed")}
    lists["unscored in the baseline"] = comparison.get("unrecorded", [])
    parts = [f"{name} {', '.join(ids[:5])}{', …' * (len(ids) > 5)}" for name, ids in lists.items() if ids]
    return f"Left out of the pairing: {'; '.join(parts)}." if parts else ""
