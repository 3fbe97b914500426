"""How often the judge told good answers from bad ones: as a whole, and on each judged check."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

from pytest_llmeval.calls.broker import Broker
from pytest_llmeval.checks.grounded import faithful
from pytest_llmeval.checks.judged import abstains, correct, same_meaning
from pytest_llmeval.checks.listing import Listed
from pytest_llmeval.gate.judge_error import is_enough
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.model.names import verdict_of
from pytest_llmeval.model.suite_run import JudgeCounts
from pytest_llmeval.run.damage import WRONG_ANSWERS, Change, changed_name, changed_number, negation
from pytest_llmeval.run.decoys import checks_of_last_reply, on_the_opposite
from pytest_llmeval.suite.suite import Suite
from pytest_llmeval.tools.audit.counting import TrialOutcomes
from pytest_llmeval.tools.audit.trials import Trial

_ACCEPTING_VERDICTS = {"answerable": "correct", "unanswerable": "abstained", "snapshot": "pass"}
"""The judgements of correctness, and the verdict by which each accepts."""
_FALSEHOODS = (changed_number, changed_name, negation)


@dataclass
class _Acceptances:
    of_good: list[bool] = field(default_factory=list)
    of_bad: list[bool] = field(default_factory=list)

    def counts(self) -> JudgeCounts:
        return JudgeCounts(self.of_good.count(True), len(self.of_good), self.of_bad.count(False), len(self.of_bad))


async def measure_judge(suite: Suite, broker: Broker, outcomes: TrialOutcomes) -> JudgeCounts | None:
    """None unless every trial was scored, and they tell something of the judge."""
    if outcomes.unscored:
        return None
    whole = _on_correctness(outcomes.trials).counts()
    by_check = _on_each_check(suite, outcomes.trials)
    judge = Judge(broker, suite.judges)
    for name, acceptances in by_check.items():
        if not acceptances.of_bad and _passed_every_wrong_answer(name, outcomes.trials):
            acceptances.of_bad = await _on_the_opposite(suite, judge, name, outcomes.trials)
    if not (is_enough(whole) or by_check):
        return None
    return whole._replace(by_check={name: acceptances.counts() for name, acceptances in by_check.items()})


def _on_correctness(trials: Sequence[Trial]) -> _Acceptances:
    """Only a judge that is asked whether answers are right can be blamed for passing wrong ones."""
    acceptances = _Acceptances()
    for trial in trials:
        accepts = []
        for ruling in trial.changed.evidence.get("verdicts", ()):
            if ruling["judgement"] in _ACCEPTING_VERDICTS:
                accepts.append(ruling["verdict"] == _ACCEPTING_VERDICTS[ruling["judgement"]])
        if accepts and trial.is_harmless:
            acceptances.of_good.append(all(accepts))
        elif accepts and trial.change in WRONG_ANSWERS:
            acceptances.of_bad.append(all(accepts))
    return acceptances


def _on_each_check(suite: Suite, trials: Sequence[Trial]) -> dict[str, _Acceptances]:
    by_check: dict[str, _Acceptances] = defaultdict(_Acceptances)
    for trial in trials:
        judged = {
            listed.name: listed
            for listed in checks_of_last_reply(suite, trial.original.case)
            if listed.check.judgements
        }
        for name, listed in judged.items():
            score = _verdict_in(trial, name)
            if score is not None and trial.is_harmless:
                by_check[name].of_good.append(score == 1)
            elif score is not None and trial.change in _must_fail(listed):
                by_check[name].of_bad.append(score == 1)
    return by_check


def _verdict_in(trial: Trial, check: str) -> float | None:
    """1 if it passed. A graded check's own metric is its score."""
    scores = trial.changed.scores
    return scores.get(verdict_of(check), scores.get(check))


def _must_fail(listed: Listed) -> Sequence[Change]:
    """A wrong answer may well meet a rubric, and the damage may lie outside a `path`."""
    if listed.settings["negated"] or listed.settings["path"]:
        return ()
    if listed.check in (correct, abstains, same_meaning):
        return WRONG_ANSWERS
    return _FALSEHOODS if listed.check is faithful else ()


def _passed_every_wrong_answer(check: str, trials: Sequence[Trial]) -> bool:
    return not any(_verdict_in(trial, check) == 0 for trial in trials if trial.change in WRONG_ANSWERS)


async def _on_the_opposite(suite: Suite, judge: Judge, check: str, trials: Sequence[Trial]) -> list[bool]:
    cases = {case.id: case for case in suite.cases}
    originals = {trial.original.case: trial.original for trial in trials}
    work = [on_the_opposite(suite, judge, cases[case], good, check) for case, good in originals.items()]
    return list(chain.from_iterable(await asyncio.gather(*work)))
