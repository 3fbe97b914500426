"""Which of a model's battles can be compared. A battle is the same exam only if the rival gave the same answer."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from pytest_llmeval.baseline.pair import earlier_results
from pytest_llmeval.metrics.battles import battle_key, fought, rival_of, unfought, valid_bouts
from pytest_llmeval.metrics.observation import Observation, Sides
from pytest_llmeval.model.pair import Match, Pair
from pytest_llmeval.model.result import Result


def head_to_head(results: Sequence[Result], model: str, other: str) -> Sides:
    """Two models of one run are compared by their meetings: what one won, the other lost."""
    met = [result for result in results if {result.model, result.opponent} == {model, other}]
    ours = fought(met, model)
    theirs = [seen._replace(value=1 - (seen.value or 0)) for seen in ours]
    missing = unfought(met, model)
    return Sides([*theirs, *missing], [*ours, *missing])


def changed_rivals(pairs: Sequence[Pair]) -> set[str]:
    """Models that are no longer the opponents which the baseline met. A few new answers only unpair their battles."""
    said_before: dict[tuple[str, str], str] = {}
    said_now: dict[tuple[str, str], str] = {}
    for pair in pairs:
        if pair.before:
            said_before |= _fingerprints(pair.before)
        said_now |= _fingerprints(pair.now)
    has_changed = defaultdict(list)
    for model, case in said_now.keys() & said_before.keys():
        has_changed[model].append(said_now[model, case] != said_before[model, case])
    return {model for model, changes in has_changed.items() if fmean(changes) > 0.5}


def _fingerprints(result: Result) -> dict[tuple[str, str], str]:
    """Of each model's last answer to each case."""
    return {(answer.model, answer.case): answer.fingerprint for answer in result.answers}


def battles_against_baseline(pairs: Sequence[Pair], model: str) -> Sides:
    earlier = earlier_results(pairs)
    before = fought(earlier, model)
    fought_before = {seen.key for seen in before}
    now: list[Observation] = []
    missing: list[Observation] = []
    for pair in pairs:
        for number, seen in enumerate(fought([pair.now], model)):
            if seen.key in fought_before:
                now.append(seen)
            elif number == 0:  # which rematches are played depends on the ties, so only the first is expected to pair
                now.append(seen)
                if pair.before and pair.before.outcome == "unscored":
                    before.append(seen._replace(value=None, result=pair.before))
        missing += _unfought_as_before(pair, model)
    now += missing

    changed = changed_rivals(pairs)
    # If the model has changed as well, those battles are all that could show it, and they stay, as edited.
    if model not in changed:
        now = [seen for seen in now if rival_of(seen.result, model) not in changed]

    kept = {seen.key for seen in now}
    before = [seen for seen in before if seen.key in kept]
    recorded = {result.case for result in earlier}
    return Sides(before, now, _edited_battles(pairs, earlier, model), recorded)


def _edited_battles(pairs: Sequence[Pair], earlier: Sequence[Result], model: str) -> set[str]:
    exams_before = _exams(earlier, model)
    exams_now = _exams([pair.now for pair in pairs], model)
    edited = {key for key in exams_now.keys() & exams_before.keys() if exams_now[key] != exams_before[key]}
    by_another_judge = [pair.now for pair in pairs if pair.match is Match.SCORED_DIFFERENTLY]
    return edited | {seen.key for seen in fought(by_another_judge, model)}


def _unfought_as_before(pair: Pair, model: str) -> list[Observation]:
    """A battle that is unscored now stands for the first that its item fought in the baseline."""
    missing = unfought([pair.now], model)
    fought_before = fought([pair.before], model) if pair.before else []
    if missing and fought_before:
        return [fought_before[0]._replace(value=None, result=pair.now)]
    return missing


def _exams(results: Sequence[Result], model: str) -> dict[str, tuple[str | None, str | None]]:
    """What the model faced in each battle: the question, and the rival's answer."""
    exams: dict[str, tuple[str | None, str | None]] = {}
    for result in results:
        if result.involves(model):
            rival = rival_of(result, model)
            said = _fingerprints(result)
            for bout in valid_bouts(result):
                exams.setdefault(battle_key(bout, rival), (bout.battle.question, said.get((rival or "", bout.case))))
    return exams
