"""A model's battles as observations, and the ratings that follow from all of them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from pytest_llmeval.core.text import keyword
from pytest_llmeval.metrics.observation import Observation
from pytest_llmeval.metrics.ratings import rate
from pytest_llmeval.model.battle import Battle, Bout, Tournament, question_key
from pytest_llmeval.model.estimate import NOTHING, Estimate
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.result import Result
from pytest_llmeval.stats.ratings import Ratings

BRADLEY_TERRY = "bradley_terry"
ELO = "elo"


def valid_bouts(result: Result) -> list[Bout]:
    return [bout for bout in result.bouts if bout.battle.is_valid]


def rival_of(result: Result, model: str) -> str | None:
    return result.opponent if result.model == model else result.model


def battle_key(bout: Bout, rival: str | None) -> str:
    return f"{bout.case} against {rival}"


def fought(results: Sequence[Result], model: str) -> list[Observation]:
    observations = []
    for result in results:
        if not result.involves(model):
            continue
        for bout in valid_bouts(result):
            key = battle_key(bout, rival_of(result, model))
            observations.append(Observation(bout.battle.question or "", bout.battle.score_of(model), result, key))
    return observations


def unfought(results: Sequence[Result], model: str) -> list[Observation]:
    unscored = [result for result in results if result.outcome == "unscored" and result.involves(model)]
    return [Observation(result.id, None, result, result.id) for result in unscored]


def observe_battles(tournament: Tournament | None, results: Sequence[Result], model: str) -> list[Observation]:
    logged = _logged(tournament.logged, model) if tournament else []
    return [*logged, *fought(results, model), *unfought(results, model)]


def _logged(battles: Sequence[Battle], model: str) -> list[Observation]:
    observations = []
    for position, battle in enumerate(battles):
        if battle.is_valid and model in (battle.model_a, battle.model_b):
            name = str(position)
            stand_in = Result("log", name, name, battle.model_a, battle.model_b)
            observations.append(Observation(battle.question or name, battle.score_of(model), stand_in, key=""))
    return observations


def all_battles(tournament: Tournament, results: Sequence[Result]) -> tuple[Battle, ...]:
    battles = list(tournament.logged)
    for result in results:
        battles += [bout.battle for bout in result.bouts]
    return tuple(battles)


# Every model, rule and table asks for the ratings of the same battles, and each takes a thousand resamples.
_rate_once = lru_cache(maxsize=2)(rate)


def ratings_of(tournament: Tournament, results: Sequence[Result], seed: int) -> Ratings | None:
    return _rate_once(all_battles(tournament, results), tournament.scale, tournament.rounds, seed)


def rating(tournament: Tournament, metric: Metric, results: Sequence[Result], model: str, seed: int) -> Estimate:
    ratings = ratings_of(tournament, results, seed)
    found = NOTHING
    if ratings and model in ratings.models:
        estimates = ratings.elo if metric.name == ELO else ratings.bradley_terry
        found = estimates[ratings.models.index(model)]
    return replace(found, unscored=len(unfought(results, model)))


def with_unfought_decided(tournament: Tournament, results: Sequence[Result], model: str, won: bool) -> Tournament:
    """As if the model had won, or lost, every battle that is unscored."""
    assumed = []
    for missing in unfought(results, model):
        result = missing.result
        first_wins = (result.model == model) == won
        assumed.append(Battle(result.model, result.opponent or "", "model_a" if first_wins else "model_b"))
    return replace(tournament, logged=[*tournament.logged, *assumed])


def narrowed(tournament: Tournament, groups: dict[str, str], results: Sequence[Result]) -> Tournament:
    """With its log cut down to a rule's groups. `results` are cut down already."""
    asked = {question_key(result.question) for result in results}
    category = keyword(groups["category"]) if groups.keys() == {"category"} else None
    kept = [battle for battle in tournament.logged if battle.question in asked or keyword(battle.category) == category]
    return replace(tournament, logged=kept)
