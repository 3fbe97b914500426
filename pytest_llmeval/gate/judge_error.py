"""How much of a true drop the judge lets through to the figures."""

from pytest_llmeval.metrics.labels import labelled_counts
from pytest_llmeval.metrics.verdicts import Verdicts
from pytest_llmeval.model.metric import PASS_RATE, Metric, Source
from pytest_llmeval.model.reasons import JudgeError
from pytest_llmeval.model.suite_run import JudgeCounts, SuiteRun
from pytest_llmeval.stats.agreement import informedness

FEWEST_OF_EACH = 5
"""Good answers and bad ones, below which a measurement of the judge is not used."""
_NEXT_TO_CHANCE = 0.2


def judge_error(run: SuiteRun, metric: Metric) -> JudgeError:
    """What labels or an audit found of a judged check bears on its own metric, and on those that sum it up."""
    if not (run.info.judges and metric.is_judged):
        return JudgeError()
    verdicts = Verdicts.of_run(run)
    errors = []
    if metric.name in verdicts.own:
        errors = [_error_on(run, None)]
    elif metric.name in verdicts.checks:
        errors = [_error_on(run, metric.name)]
    elif metric.name == PASS_RATE or metric.source is Source.TRIES:
        errors = [_error_on(run, check) for check in verdicts.checks] or [_error_on(run, None)]
    # A drop may be all in the check that shows the least of one.
    return min(errors, key=lambda error: error.share, default=JudgeError(is_judged=True))


def _error_on(run: SuiteRun, check: str | None) -> JudgeError:
    """People's labels come first, and then an audit. With neither, the judge is taken at its word."""
    labelled = labelled_counts(run, check)
    if is_enough(labelled):
        return JudgeError(True, visible_share(labelled), is_measured=True, labels=labelled.good + labelled.bad)
    audited = run.info.audited
    if audited and check and audited.by_check is not None:
        # What was found under a name that is gone may be of this check, since renamed.
        orphans = [counts for name, counts in audited.by_check.items() if name not in run.info.checks]
        audited = audited.by_check.get(check) or min(filter(is_enough, orphans), key=visible_share, default=None)
    if audited and is_enough(audited):
        return JudgeError(True, visible_share(audited), is_measured=True)
    return JudgeError(is_judged=True)


def visible_share(counts: JudgeCounts) -> float:
    return informedness(counts.accepted, counts.good, counts.rejected, counts.bad)


def is_enough(counts: JudgeCounts) -> bool:
    return min(counts.good, counts.bad) >= FEWEST_OF_EACH


def is_near_chance(judge: JudgeError) -> bool:
    return judge.share < _NEXT_TO_CHANCE
