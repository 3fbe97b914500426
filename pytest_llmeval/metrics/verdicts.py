"""Which of a result's scores a judge decided, and so which a person can label."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from pytest_llmeval.model.metric import PASS_RATE, Metric
from pytest_llmeval.model.names import only_verdicts
from pytest_llmeval.model.report import MetricInfo
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.suite_run import SuiteRun


@dataclass(frozen=True)
class Verdicts:
    """The names of a suite's metrics that are 1 where a judge accepts the answer."""

    own: list[str]
    """The kind's, such as TRAG's accuracies. A result has at most one."""
    checks: list[str]

    @classmethod
    def among(
        cls, metrics: Iterable[Metric | MetricInfo], checks: Sequence[str], exact_checks: Collection[str]
    ) -> Self:
        own = [metric.name for metric in metrics if metric.is_verdict]
        if checks and PASS_RATE in own:  # it only sums those up, and some may be exact
            own.remove(PASS_RATE)
        return cls(own, [name for name in only_verdicts(checks) if name not in exact_checks])

    @classmethod
    def of_run(cls, run: SuiteRun) -> Self:
        return cls.among(run.metrics.values(), run.info.checks, run.info.exact_checks)

    def main(self, result: Result) -> list[str]:
        """Those that say whether the answer as a whole is right: the kind's, or else its judged checks."""
        return [name for name in self.own or self.checks if name in result.scores]

    def as_scored(self, result: Result) -> dict[str, bool]:
        """Of those that are known."""
        return {
            name: result.scores[name] == 1 for name in self.own + self.checks if result.scores.get(name) is not None
        }

    def as_judged(self, result: Result) -> dict[str, bool]:
        """Whatever a reviewer has said since."""
        return self.as_scored(result) | (result.overruled_verdicts or {})

    def is_accepted(self, result: Result) -> bool | None:
        """By the judge, on its main verdicts."""
        if result.judge_said is not None:
            return result.judge_said
        judged = self.as_judged(result)
        return all_pass([judged.get(name) for name in self.main(result)])


def all_pass(verdicts: Sequence[bool | None]) -> bool | None:
    """One miss settles it, whatever is unknown."""
    if False in verdicts:
        return False
    if not verdicts or None in verdicts:
        return None
    return True
