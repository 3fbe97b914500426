"""The metrics that every suite has, and a suite's whole table of them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from pytest_llmeval.model.metric import COUNT, PASS_RATE, Metric, Scale, Source, Tries
from pytest_llmeval.model.names import is_a_part
from pytest_llmeval.model.sample import Sample

_MOST_TRIES = 16
_MOST_FEATURED_CHECKS = 8


def of_answers(name: str, read: Callable[[Sample], float], *, lower_is_better: bool, is_rate: bool = False) -> Metric:
    """A score that `read` takes from an answer: a count or an amount, or for a rate True or False."""
    scale = (0.0, 1.0) if is_rate else COUNT
    return Metric(name, scale, is_rate, lower_is_better, Source.SCORES, is_judged=False, read=read)


SCORES_OF_ANY_ANSWER: tuple[Metric, ...] = ()
"""Each is made by `of_answers`. They are read as an answer arrives, since a baseline masks or lacks its text."""


def _of_calls(name: str, read: Callable[[Sample], float | None], is_time: bool = True) -> Metric:
    return Metric(name, COUNT, lower_is_better=True, source=Source.ANSWERS, is_judged=False, read=read, is_time=is_time)


_LATENCY = replace(_of_calls("latency_mean", lambda answer: answer.seconds), counts_timeouts=True)
COST = _of_calls("cost", lambda answer: answer.cost, is_time=False)
PANEL_AGREEMENT = Metric("panel_agreement", source=Source.PANEL)
CHEAP_JUDGE_SHARE = Metric("cheap_judge_share", source=Source.PANEL)
STRONG_JUDGE_SHARE = Metric("strong_judge_share", lower_is_better=True, source=Source.PANEL)

COMMON_METRICS = (
    *SCORES_OF_ANY_ANSWER,
    _LATENCY,
    replace(_LATENCY, name="latency_p50", quantile=0.5),
    replace(_LATENCY, name="latency_p95", quantile=0.95),
    replace(_of_calls("first_token_p50", lambda answer: answer.first_token), quantile=0.5),
    COST,
    PANEL_AGREEMENT,
    CHEAP_JUDGE_SHARE,
    STRONG_JUDGE_SHARE,
)

CORRECTED_ACCURACY = Metric("corrected_accuracy", source=Source.LABELS)
JUDGE_AGREEMENT = Metric("judge_agreement", source=Source.LABELS)
JUDGE_KAPPA = Metric("judge_kappa", (-1.0, 1.0), source=Source.LABELS)


def metric_table(
    of_kind: Sequence[Metric],
    checks: Sequence[str] = (),
    exact_checks: Collection[str] = (),
    repeats: int = 1,
    scales: Mapping[str, Scale] | None = None,
) -> dict[str, Metric]:
    """By name, in the order in which reports list them. `exact_checks` are those that no judge has a part in."""
    table = {metric.name: metric for metric in of_kind}
    if checks:
        table.setdefault(PASS_RATE, Metric(PASS_RATE, is_rate=True))
    for position, name in enumerate(checks):
        is_featured = position < _MOST_FEATURED_CHECKS
        table.setdefault(name, Metric(name, is_rate=True, leaves_out_refusals=True, is_featured=is_featured))
    for name, scale in (scales or {}).items():
        is_own = not is_a_part(name)
        table[name] = replace(
            table[name],
            scale=(min(scale), max(scale)),
            lower_is_better=scale.best < scale.worst,
            is_rate=not is_own,
            is_featured=is_own and table[name].is_featured,
        )
    for name in exact_checks:
        table[name] = replace(table[name], is_judged=False)
    if PASS_RATE in table:
        table[PASS_RATE] = replace(table[PASS_RATE], leaves_out_refusals=True, is_featured=True)

    further = []
    if repeats > 1 and PASS_RATE in table and table[PASS_RATE].has_tries:
        further += _over_tries(table[PASS_RATE], repeats)
    further += COMMON_METRICS
    if any(metric.is_verdict for metric in of_kind):
        further += [CORRECTED_ACCURACY, JUDGE_AGREEMENT, JUDGE_KAPPA]
    return table | {metric.name: metric for metric in further}


def _over_tries(pass_rate: Metric, repeats: int) -> list[Metric]:
    metrics = []
    for prefix, needs_all in (("pass_hat", True), ("pass_at", False)):
        for size in range(1, min(repeats, _MOST_TRIES) + 1):
            metric = Metric(
                f"{prefix}_{size}",
                is_rate=True,
                source=Source.TRIES,
                is_judged=pass_rate.is_judged,
                leaves_out_refusals=True,
                is_featured=needs_all and size == repeats,
                tries=Tries(size, needs_all),
            )
            metrics.append(metric)
    return metrics
