"""Which battles still count, and the ratings that follow from them."""

from collections.abc import Mapping, Sequence

from pytest_llmeval.model.battle import SCORES, Battle
from pytest_llmeval.model.elo import Scale
from pytest_llmeval.stats.ratings import Ratings

Systems = Mapping[str, str]
"""By label, a hash of the model that it stands for. A battle that records these is signed."""


def of_current_systems(battles: Sequence[Battle], systems: Systems) -> list[Battle]:
    """Less those of a model whose label now stands for another. For other labels, the log's last word counts."""
    signed = [battle for battle in battles if battle.system_a]
    if not signed:
        return list(battles)
    current: dict[str, str] = {}
    for battle in signed:
        current.update(battle.systems)
    current.update(systems)

    fought_again = {(battle.pair, battle.question) for battle in signed}
    unsigned = []
    latest = {}
    for battle in battles:
        if not battle.system_a:
            if (battle.pair, battle.question) not in fought_again:
                unsigned.append(battle)
        elif battle.systems.items() <= current.items():
            latest[battle.meeting] = battle
    return [*unsigned, *latest.values()]


def rate(battles: Sequence[Battle], scale: Scale, rounds: int, seed: int) -> Ratings | None:
    valid = [battle for battle in battles if battle.is_valid]
    if not valid:
        return None
    questions = None
    if any(battle.question for battle in valid):
        questions = [battle.question or position for position, battle in enumerate(valid)]
    first = [battle.model_a for battle in valid]
    second = [battle.model_b for battle in valid]
    return Ratings(first, second, [SCORES[battle.winner] for battle in valid], questions, scale, rounds, seed)
