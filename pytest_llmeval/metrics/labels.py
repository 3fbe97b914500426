"""What people's labels say about the judge, and about the answers that nobody labelled."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from pytest_llmeval.core.text import digest
from pytest_llmeval.metrics.table import CORRECTED_ACCURACY, JUDGE_KAPPA
from pytest_llmeval.metrics.verdicts import Verdicts
from pytest_llmeval.model.estimate import NOTHING, Estimate
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.suite_run import JudgeCounts, SuiteRun
from pytest_llmeval.stats import agreement, intervals


class _Judged(NamedTuple):
    result: Result
    is_accepted: bool
    is_good: bool | None
    """By its label, if it has one."""


def label_key(result: Result, item: str | None = None) -> str:
    """Names the item without naming its model, then the answer that was labelled. It starts with a letter, so that no
    spreadsheet takes it for a number."""
    return f"k{digest(item or result.id, length=10)}-{digest(result.provenance.case, result.answer, length=10)}"


def labelled_counts(run: SuiteRun, check: str | None = None) -> JudgeCounts:
    """For one judged check, or else the main verdicts. Each labelled answer counts once, be it the baseline's."""
    verdicts = Verdicts.of_run(run)
    labelled = {}
    for pair in run.pairs:
        for result in (*pair.earlier, pair.now):
            # A baseline remembers the labels of checks, even once the suite has none.
            of_checks = result.check_labels if run.info.has_labels else None
            if check and of_checks and check in of_checks:
                labelled[label_key(result)] = (verdicts.as_judged(result).get(check), of_checks[check])
            elif _is_labelled(result) and (check is None or check in verdicts.main(result)):
                labelled[label_key(result)] = (verdicts.is_accepted(result), result.label == "good")
    counts = Counter(labelled.values())
    accepted = counts[True, True]
    rejected = counts[False, False]
    return JudgeCounts(accepted, accepted + counts[False, True], rejected, rejected + counts[True, False])


def estimate_by_labels(
    run: SuiteRun, metric: Metric, results: Sequence[Result], model: str, missing_as: float | None = None
) -> Estimate:
    own = [result for result in results if result.model == model]
    if not any(map(_is_labelled, own)):
        return NOTHING
    judged = _judged(run, own)
    if metric.name == CORRECTED_ACCURACY.name:
        return _corrected(judged, len(judged) / len(own), run.policy.seed, missing_as)

    checked = [answer for answer in judged if answer.is_good is not None]
    cases = [answer.result.case for answer in checked]
    if metric.name == JUDGE_KAPPA.name:
        labels = [answer.is_good for answer in checked]
        verdicts = [answer.is_accepted for answer in checked]
        return agreement.resampled(agreement.kappa, labels, verdicts, cases)
    return intervals.rate([float(answer.is_good == answer.is_accepted) for answer in checked], cases)


def _is_labelled(result: Result) -> bool:
    return result.label in ("good", "bad")


def _judged(run: SuiteRun, results: Iterable[Result]) -> list[_Judged]:
    verdicts = Verdicts.of_run(run)
    judged = []
    for result in results:
        verdict = verdicts.is_accepted(result)
        if verdict is not None:
            is_good = result.label == "good" if _is_labelled(result) else None
            judged.append(_Judged(result, verdict, is_good))
    return judged


def _corrected(judged: list[_Judged], scored_share: float, seed: int, missing_as: float | None) -> Estimate:
    """Answers that changed since they were labelled are a stratum that nobody has seen. The sample gives its size."""
    verdicts = [answer.is_accepted for answer in judged]
    labels = [answer.is_good for answer in judged]
    found = agreement.corrected_accuracy(verdicts, labels, seed, [answer.result.case for answer in judged])
    if found.value is None or found.low is None or found.high is None:
        return found

    changed = [answer.is_accepted for answer in judged if answer.result.label == "stale"]
    seen = found.n / (found.n + len(changed))
    if missing_as is not None:
        seen *= scored_share

    def with_the_unseen(known: float, otherwise: float) -> float:
        unseen = otherwise if missing_as is None else missing_as
        return seen * known + (1 - seen) * unseen

    value = with_the_unseen(found.value, fmean(changed or [0]))
    return Estimate(value, with_the_unseen(found.low, 0.0), with_the_unseen(found.high, 1.0), found.n, len(changed))
