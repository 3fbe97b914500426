"""How much of a true drop the judge lets through to the figures."""

from pytest_llmeval.metrics.labels import labelled_counts
from pytest_llmeval.model.metric import PASS_RATE, Metric, Source
from pytest_llmeval.model.reasons import JudgeError
from pytest_llmeval.model.suite_run import JudgeCounts, SuiteRun
from pytest_llmeval.stats.agreement import informedness

FEWEST_OF_EACH = 5
"""Good answers and bad ones, below which a measurement of the judge is not used."""
_NEXT_TO_CHANCE = 0.2


def judge_error(run: SuiteRun, metric: Metric) -> JudgeError:
    """People's labels come first, and then an audit. With neither, the judge is taken at its word."""
    if not (run.info.judges and metric.is_judged):
        return JudgeError()
    says_right_or_wrong = metric.is_verdict or metric.name == PASS_RATE or metric.source is Source.TRIES
    if not says_right_or_wrong:
        return JudgeError(is_judged=True)
    labelled = labelled_counts(run)
    if is_enough(labelled):
        return JudgeError(True, informedness(*labelled), is_measured=True, labels=labelled.good + labelled.bad)
    if run.info.audited and is_enough(run.info.audited):
        return JudgeError(True, informedness(*run.info.audited), is_measured=True)
    return JudgeError(is_judged=True)


def is_enough(counts: JudgeCounts) -> bool:
    return min(counts.good, counts.bad) >= FEWEST_OF_EACH


def is_near_chance(judge: JudgeError) -> bool:
    return judge.share < _NEXT_TO_CHANCE
