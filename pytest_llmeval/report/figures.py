"""Sums up one suite's results: each model's metrics, by prompt and by group."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from pytest_llmeval.metrics.estimate import estimate
from pytest_llmeval.metrics.observe import answers_of
from pytest_llmeval.metrics.systems import models_in, prompts_of
from pytest_llmeval.model.findings import Standing
from pytest_llmeval.model.metric import Metric, Source
from pytest_llmeval.model.report import AnswerCounts, Estimates, Figures, MetricInfo, ModelFigures
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.run.conclusion import FinishedSuite

_MOST_GROUPS = 100
_ALWAYS_LISTED = ("latency_mean", "latency_p50", "latency_p95", "cost")


def count_answers(answers: Iterable[Sample]) -> AnswerCounts:
    sources = Counter(answer.source for answer in answers)
    return AnswerCounts(sources["fresh"], sources["stored"], sources["replayed"])


class SuiteFigures:
    def __init__(self, suite: FinishedSuite) -> None:
        self._run = suite.run
        self._own_metrics = suite.kind.metrics()
        self._headlines = suite.kind.headline_metrics()
        self._has_groups = suite.kind.has_groups
        self._always_listed = {*_ALWAYS_LISTED, *(metric.name for metric in self._own_metrics)}

    def metrics(self) -> list[MetricInfo]:
        headlines = {metric.name for metric in self._headlines}
        described = []
        for metric in self._run.metrics.values():
            has_rule = metric.name in (self._run.policy.rules or ()) and metric.source is not Source.ANSWERS
            is_headline = metric.name in headlines or metric.is_featured or has_rule
            low, high = (None if math.isinf(end) else end for end in metric.scale)
            described.append(MetricInfo(metric.name, low, high, is_headline, metric.lower_is_better, metric.is_verdict))
        return described

    def models(self, standings: Mapping[str, Standing]) -> dict[str, ModelFigures]:
        """Best first. A model may have a standing from logged battles alone."""
        labels = dict.fromkeys([*models_in(self._run.results), *standings])
        models = {label: self._model(label, standings.get(label)) for label in labels}
        return {label: models[label] for label in sorted(models, key=lambda label: self._place(models[label]))}

    def _place(self, model: ModelFigures) -> tuple[int, list[tuple[bool, float]]]:
        """By the kind's metrics in turn, with what was not measured last."""
        order = []
        for metric in self._own_metrics:
            value = model.metrics[metric.name].value
            order.append((value is None, -metric.sign * (value or 0)))
        return model.standing.group if model.standing else 0, order

    def _model(self, model: str, standing: Standing | None) -> ModelFigures:
        results = [result for result in self._run.results if result.involves(model)]
        prompts = {prompt: self._under_prompt(model, prompt) for prompt in prompts_of(results, model) if prompt}
        official = max(prompts, key=lambda prompt: self._merit(prompts[prompt].metrics), default=None)
        shown = prompts[official] if official else self._under_prompt(model, None)
        outcomes = Counter(result.outcome for result in results)
        answers = [answer for answer, _ in answers_of(results, model)]
        return ModelFigures(
            good=outcomes["good"],
            bad=outcomes["bad"],
            unscored=outcomes["unscored"],
            metrics=shown.metrics,
            prompt=official,
            prompts=prompts,
            groups=self._groups([result for result in results if result.prompt == official], model),
            answers=count_answers(answers),
            truncated=sum(answer.finish == "length" for answer in answers),
            batched=any((answer.batch or 1) > 1 for answer in answers),
            stale_labels=sum(result.label == "stale" for result in results),
            standing=standing,
        )

    def _under_prompt(self, model: str, prompt: str | None) -> Figures:
        # Other models' results are kept, since a rating depends on every battle.
        results = [result for result in self._run.results if result.prompt == prompt]
        outcomes = Counter(result.outcome for result in results if result.involves(model))
        metrics = self._estimates(self._run.metrics.values(), results, model)
        return Figures(good=outcomes["good"], bad=outcomes["bad"], unscored=outcomes["unscored"], metrics=metrics)

    def _merit(self, estimates: Estimates) -> float:
        """Of a prompt. Each metric counts by how far up its own scale it is."""
        ranking = [metric for metric in self._own_metrics if metric.ranks_prompts]
        if not ranking:
            first = self._own_metrics[0]
            return first.sign * (estimates[first.name].value or 0)
        merit = 0.0
        for metric in ranking:
            value = estimates[metric.name].value
            if value is not None:
                merit += abs(value - metric.worst) / metric.span
        return merit

    def _estimates(self, metrics: Iterable[Metric], results: Sequence[Result], model: str) -> Estimates:
        estimates = {}
        for metric in metrics:
            found = estimate(self._run, metric, results, model)
            if found.n or metric.name in self._always_listed:
                estimates[metric.name] = found
        return estimates

    def _groups(self, results: Sequence[Result], model: str) -> dict[str, dict[str, Estimates]]:
        if not self._has_groups:
            return {}
        members: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
        for result in results:
            for key, values in result.groups.items():
                for value in values:
                    members[key][value].append(result)
        return {key: self._largest_groups(by_value, model) for key, by_value in members.items()}

    def _largest_groups(self, by_value: dict[str, list[Result]], model: str) -> dict[str, Estimates]:
        largest = sorted(by_value, key=lambda value: -len(by_value[value]))[:_MOST_GROUPS]
        return {value: self._estimates(self._headlines, by_value[value], model) for value in sorted(largest)}
