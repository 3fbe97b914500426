"""What an update takes from the contract: kept as owing after a plain one, and covered by an acceptance."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from pytest_llmeval.baseline.checkout import is_still_there
from pytest_llmeval.baseline.contract import systems_in
from pytest_llmeval.baseline.drift import Shift
from pytest_llmeval.baseline.losses import joined, losses_of, of_fallen_cases
from pytest_llmeval.baseline.moves import Direction, direction
from pytest_llmeval.core.privacy import masked
from pytest_llmeval.core.text import digest
from pytest_llmeval.files.disk import shown
from pytest_llmeval.formats.baseline import read_baseline, write_baseline
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.contract import Acceptance, Loss, LossKind
from pytest_llmeval.model.metric import Source
from pytest_llmeval.model.names import public_case
from pytest_llmeval.model.result import Result, place_of
from pytest_llmeval.model.suite_run import SuiteRun

Fallen = dict[tuple[str, str, str], dict[str, float]]
"""By model, prompt and case: the score that each metric fell from."""


def fallen_cases(earlier: Mapping[str, Result], shifts: Sequence[Shift]) -> Fallen:
    """A case is marked until it recovers or its loss is accepted, so a plain update leaves that to be accepted."""
    fallen: Fallen = {}
    for result in earlier.values():
        if result.best_scores:
            fallen[place_of(result)] = dict(result.best_scores)
    for shift in shifts:
        if shift.metric.source is not Source.SCORES:
            continue
        model, prompt, name = shift.measure
        for case, means in shift.cases.items():
            marked = fallen.get((model, prompt, case), {}).pop(name, means.before)
            best = shift.metric.better_of(marked, means.before)
            if direction(best, means.now, shift.metric.lower_is_better) is Direction.WORSE:
                fallen.setdefault((model, prompt, case), {})[name] = best
    return fallen


def lost_scores(shifts: Sequence[Shift], fallen: Fallen) -> Iterator[Loss]:
    for shift in shifts:
        model, prompt, name = shift.measure
        if shift.metric.source is Source.SCORES:
            cases = [case for case in shift.cases if name in fallen.get((model, prompt, case), ())]
        elif shift.drift or shift.metric.source is Source.BATTLES:
            cases = list(shift.cases)  # times and battles all move by chance, so they are accepted as a whole
        else:
            continue
        if cases:
            scores: dict[str, float | str] = {public_case(case): shift.cases[case].now for case in cases}
            yield Loss(LossKind.WORSE, name, model, prompt, scores)


def still_owing(own: Baseline, run: SuiteRun) -> list[Loss]:
    """The losses of earlier plain updates that still stand, and those of this run."""
    fallen = {result.case for result in own.results.values() if result.best_scores}
    losses = [*losses_of(run), *of_fallen_cases(run, fallen)]
    loosened_again = {loss.subject: loss.now for loss in losses if loss.kind is LossKind.RULE_LOOSENED}
    standing = []
    for loss in own.unaccepted:
        if loss.cases:
            settled = _cases_back_or_edited(loss, run)
            if cases := {case: now for case, now in loss.cases.items() if case not in settled}:
                standing.append(replace(loss, cases=cases))
        elif not _may_be_made_good(loss, run):
            standing.append(replace(loss, now=loosened_again.get(loss.now, loss.now)))
    return joined([*standing, *losses])


def _cases_back_or_edited(loss: Loss, run: SuiteRun) -> set[str]:
    if loss.kind in (LossKind.CASE_REMOVED, LossKind.CASE_REPLACED):
        return {public_case(result.case) for result in run.results}
    return {public_case(pair.now.case) for pair in run.pairs if pair.edit}


def _may_be_made_good(loss: Loss, run: SuiteRun) -> bool:
    """If not after all, the base branch will show it. Left owing, it would pass to some later acceptance."""
    if loss.kind is LossKind.SYSTEM_REMOVED:
        return (loss.model, loss.prompt) in systems_in(run.results)
    if loss.kind is LossKind.ANSWER_SHOWN:
        return loss.subject not in run.info.contract.answers_in_prompts
    return run.info.contract.kept is not None and run.info.contract.kept.lacks_terms


def with_raises_as_misses(run: SuiteRun) -> SuiteRun:
    """A case on which the application raises every time is one that it misses."""
    answered = {place_of(result) for result in run.results if not result.has_raised}
    pairs = []
    for pair in run.pairs:
        if place_of(pair.now) in answered or not answered:
            pairs.append(pair)
        else:
            scores: dict[str, float | None] = {
                name: run.metrics[name].worst for name in pair.now.scores if run.metrics[name].is_bounded
            }
            pairs.append(replace(pair, now=replace(pair.now, outcome="bad", scores=scores)))
    return replace(run, pairs=pairs)


def acceptance_of(reason: str, losses: Sequence[Loss]) -> Acceptance:
    now = datetime.now(UTC)
    return Acceptance(masked(reason), now.date().isoformat(), joined(losses), id=digest(reason, str(now), length=10))


def suite_at(path: Path) -> str:
    return shown(path).removesuffix(".baseline.json")


def accept_removal(path: Path, reason: str) -> None:
    """Of a suite. All that stays of its baseline is the reason why it is gone, unless another job may still run it."""
    name = Path(suite_at(path)).name
    earlier = read_baseline(path) if path.exists() else Baseline(name)
    acceptances = [*earlier.acceptances, acceptance_of(reason, [Loss(LossKind.SUITE_REMOVED, name)])]
    kept = earlier if is_still_there(path) else Baseline(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_baseline(path, replace(kept, acceptances=acceptances))


def reason_for_removal(path: Path) -> str | None:
    """None unless that was accepted."""
    if not path.exists():
        return None
    baseline = read_baseline(path)
    if not baseline.acceptances or (baseline.results and not is_still_there(path)):
        return None
    last = baseline.acceptances[-1]
    return last.reason if any(loss.kind is LossKind.SUITE_REMOVED for loss in last.losses) else None
