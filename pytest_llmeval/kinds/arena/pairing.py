"""A model's battles as observations, and which of them can be compared."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from pytest_llmeval.core.text import digest
from pytest_llmeval.kinds.arena.battles import Battle
from pytest_llmeval.kinds.metrics import Observation
from pytest_llmeval.model.result import Result

Sides = tuple[list[Observation], list[Observation]]


def bouts_of(result: Result) -> Iterator[tuple[Battle, dict[str, Any]]]:
    """The valid battles of a slot. An invalid one can only come last."""
    battles = (Battle(*battle) for battle in result.data.get("battles", ()))
    return zip(battles, result.data.get("bouts", ()), strict=False)


def _opponent(result: Result, model: str) -> str | None:
    return result.opponent if result.model == model else result.model


def observed(results: Sequence[Result], model: str) -> list[Observation]:
    """A battle pairs with an earlier one only if the opponent gave the same answer."""
    observations = []
    for result in results:
        if model in (result.model, result.opponent):
            rival = _opponent(result, model)
            said = {answer.case: answer.text for answer in result.answers if answer.model == rival}
            for battle, bout in bouts_of(result):
                version = digest(battle.question, said.get(bout["case"]))
                key = f"{bout['case']} against {rival}"
                observations.append(Observation(battle.question or "", battle.score_of(model), result, key, version))
    return observations


def unobserved(results: Sequence[Result], model: str) -> list[Observation]:
    return [
        Observation(result.id, None, result, result.id, "")
        for result in results
        if result.outcome == "unscored" and model in (result.model, result.opponent)
    ]


def head_to_head(results: Sequence[Result], model: str, other: str) -> Sides:
    """Two models of one run are compared by their meetings."""
    met = [result for result in results if {result.model, result.opponent} == {model, other}]
    now = [*observed(met, model), *unobserved(met, model)]
    return [each._replace(value=None if each.value is None else 1 - each.value) for each in now], now


def changed_rivals(results: Sequence[Result]) -> set[str]:
    """Models that are no longer the opponents which the baseline met. A few new answers only unpair their battles."""
    earlier = {each.name: each.text for result in results if result.baseline for each in result.baseline.answers}
    changes = defaultdict(list)
    for answer in {each.name: each for result in results for each in result.answers}.values():
        if answer.name in earlier:
            changes[answer.model].append(answer.text != earlier[answer.name])
    return {model for model, changed in changes.items() if fmean(changed) > 0.5}


def with_baseline(results: Sequence[Result], reference: Sequence[Result], model: str) -> Sides:
    before, now = observed(reference, model), observed(results, model)
    earlier = {each.key for each in before}
    # Which rematches are played depends on the ties, so only a slot's first battle is expected to pair.
    firsts = {each.key for each in {id(each.result): each for each in reversed(now)}.values()}
    now = [each for each in now if each.key in earlier or each.key in firsts]
    for each in now:
        if each.key not in earlier and (baseline := each.result.baseline) and baseline.outcome == "unscored":
            before.append(each._replace(value=None, result=baseline))
    for missing in unobserved(results, model):
        then = observed([missing.result.baseline], model) if missing.result.baseline else []
        now.append(then[0]._replace(value=None, result=missing.result) if then else missing)
    # If the model has changed as well, those battles are all that could show it, and stay as edited.
    changed = set() if model in (changed := changed_rivals(results)) else changed
    now = [each for each in now if _opponent(each.result, model) not in changed]
    kept = {each.key for each in now}
    return [each for each in before if each.key in kept], now
