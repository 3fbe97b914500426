"""Sums up one suite's results: each model's metrics, by prompt and by group."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from statistics import median
from typing import Any

from pytest_llmeval.core.text import plural
from pytest_llmeval.kinds.base import Kind
from pytest_llmeval.kinds.checking import PASS_RATE
from pytest_llmeval.kinds.metrics import Metric, answers_of
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.result import Result

_MOST_GROUPS, _MOST_CHECKS = 100, 8
_FEW_DELAYED = 0.1
_ALWAYS_SHOWN = ("latency_mean", "latency_p50", "latency_p95", "cost")


def players(results: Sequence[Result]) -> list[str]:
    return list(dict.fromkeys(name for result in results for name in (result.model, result.opponent) if name))


def prompts_of(results: Sequence[Result], model: str) -> list[str | None]:
    return list(dict.fromkeys(result.prompt for result in results if model in (result.model, result.opponent)))


def counts(results: Iterable[Result]) -> dict[str, int]:
    outcomes = Counter(result.outcome for result in results)
    return {"good": outcomes["good"], "bad": outcomes["bad"], "unscored": outcomes["unscored"]}


def summarise_suite(kind: Kind[Any, Any], results: Sequence[Result]) -> dict[str, Any]:
    findings = kind.findings(results)
    models = {
        model: _model(kind, results, model) | findings.models.get(model, {})
        for model in dict.fromkeys([*players(results), *findings.models])
    }
    first, repeats = kind.metrics(), kind.config.repeats
    leading = {
        *(each.name for each in first[: kind.headline]),
        PASS_RATE,
        *kind._leading(),
        f"pass_hat_{repeats}",
        *kind._check_names[:_MOST_CHECKS],
    }
    leading |= {
        name for name in kind.config.gate or () if name in kind.all_metrics and not kind.all_metrics[name].of_answers
    }
    return {
        **counts(results),
        "metrics": [_described(metric, metric.name in leading) for metric in kind.all_metrics.values()],
        "models": dict(sorted(models.items(), key=lambda entry: _standing(entry[1], first))),
        "details": findings.details,
        "figures": findings.figures,
        "notes": [*findings.notes, *_answer_notes(results, models)],
    }


def _described(metric: Metric, headline: bool) -> dict[str, Any]:
    low, high = (bound if abs(bound) != float("inf") else None for bound in metric.scale)
    return {
        "name": metric.name,
        "low": low,
        "high": high,
        "headline": headline,
        "lower_is_better": metric.lower_is_better,
        "is_verdict": metric.is_verdict,
    }


def _standing(model: dict[str, Any], metrics: list[Metric]) -> tuple[Any, ...]:
    values = [(metric, model["metrics"].get(metric.name, {}).get("value")) for metric in metrics]
    order = [(value is None, (value or 0) * (1 if metric.lower_is_better else -1)) for metric, value in values]
    return model.get("group", 0), *order


def _model(kind: Kind[Any, Any], results: Sequence[Result], model: str) -> dict[str, Any]:
    own = [result for result in results if model in (result.model, result.opponent)]
    by_prompt = {
        prompt: [each for each in results if each.prompt == prompt] for prompt in prompts_of(own, model) if prompt
    }
    estimates = {prompt: _estimates(kind, some, model, kind.all_metrics.values()) for prompt, some in by_prompt.items()}
    official = kind.official_prompt(estimates) if estimates else None
    shown = estimates[official] if official else _estimates(kind, results, model, kind.all_metrics.values())
    summary: dict[str, Any] = {**counts(own), "metrics": _plain(shown)}
    if official:
        summary["prompt"] = official
        summary["prompts"] = {
            prompt: {**counts(each for each in own if each.prompt == prompt), "metrics": _plain(found)}
            for prompt, found in estimates.items()
        }
    summary["groups"] = (
        _groups(kind, [each for each in own if each.prompt == official], model) if kind.has_groups else {}
    )
    answers = [answer for answer, _ in answers_of(own, model)]
    summary["answers"] = {"fresh": 0, "stored": 0, "replayed": 0} | Counter(answer.source for answer in answers)
    summary["truncated"] = sum(answer.finish == "length" for answer in answers)
    summary["batched"] = any((answer.batch or 1) > 1 for answer in answers)
    summary["stale_labels"] = sum(result.label == "stale" for result in own)
    return summary


def _estimates(
    kind: Kind[Any, Any], results: Sequence[Result], model: str, metrics: Iterable[Metric]
) -> dict[str, Estimate]:
    own = {metric.name for metric in kind.metrics()}
    found = {metric.name: kind.estimate(metric, results, model) for metric in metrics}
    return {name: each for name, each in found.items() if each.n or name in own or name in _ALWAYS_SHOWN}


def _plain(estimates: dict[str, Estimate]) -> dict[str, Any]:
    return {name: asdict(estimate) for name, estimate in estimates.items()}


def _groups(kind: Kind[Any, Any], results: Sequence[Result], model: str) -> dict[str, Any]:
    members: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        for key, values in result.groups.items():
            for value in values:
                members[key][value].append(result)
    metrics = kind.metrics()[: kind.headline]
    return {
        key: {
            value: _plain(_estimates(kind, some, model, metrics))
            for value, some in sorted(sorted(by_value.items(), key=lambda each: -len(each[1]))[:_MOST_GROUPS])
        }
        for key, by_value in members.items()
    }


def _answer_notes(results: Sequence[Result], models: dict[str, Any]) -> list[str]:
    notes = []
    if batched := [label for label, model in models.items() if model["batched"]]:
        notes.append(f"Times for {', '.join(batched)} come from batches, and are longer than a lone reply's.")
    for label, model in models.items():
        delays = [answer.own_delay for answer, _ in answers_of(results, label) if answer.own_delay]
        if len(delays) > max(_FEW_DELAYED * (timed := sum(model["answers"].values())), 2):
            notes.append(
                f"Warning: this process was too busy to time {len(delays):,} of {label}'s {timed:,} answers exactly. "
                f"Their times may be about {median(delays) * 1000:,.0f} ms too long. Lower --llmeval-concurrency."
            )
    if cut := [f"{model['truncated']} of {label}" for label, model in models.items() if model["truncated"]]:
        notes.append(f"Answers truncated by `max_tokens`: {', '.join(cut)}.")
    if stale := sum(model["stale_labels"] for model in models.values()):
        notes.append(f"Ignored {plural(stale, 'stale label')}: the answer has changed since it was labelled.")
    if again := [each.baseline for each in results if each.baseline and "rejudged" in each.baseline.data]:
        failed = sum(baseline.outcome == "unscored" for baseline in again)
        notes.append(
            f"The judge or its prompts have changed, so {plural(len(again), 'baseline answer')} were judged again"
            + (f", and {failed:,} of those are unscored." if failed else ".")
        )
    return notes
