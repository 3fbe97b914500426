"""Which logged battles still count, now that a label may stand for another model."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from pytest_llmeval.core.text import digest
from pytest_llmeval.formats.battle_log import LogEntry
from pytest_llmeval.metrics.battles import valid_bouts
from pytest_llmeval.model.battle import Battle
from pytest_llmeval.model.notice import note
from pytest_llmeval.model.result import Result

if TYPE_CHECKING:  # `llmeval rate` uses this module, and should not wait for judges and providers to load
    from pytest_llmeval.kinds.base import Contents

Systems = Mapping[str, str]
"""By label, a hash of the model that it stands for. A battle that records these is signed."""


def systems_of(suite: "Contents") -> Systems:
    systems = {}
    for label, model in suite.models.items():
        systems[label] = digest(model.identity(), model.system, model.content_version(), length=10)
    return systems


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


def usable_battles(logged: Sequence[Battle], systems: Systems, suite: "Contents") -> list[Battle]:
    """Those that this run builds on. The suite is told of the rest."""
    usable = of_current_systems(logged, systems)
    cause = "were fought by an earlier model under the same label"
    if suite.is_refreshing:
        usable = [battle for battle in usable if not battle.pair.issubset(suite.models)]
        cause = "are being fought again"
    if left_out := len(logged) - len(usable):
        suite.notices.append(note("battles-left-out", f"{left_out:,} logged battles {cause}, and are left out."))

    unsigned = [battle for battle in usable if not battle.system_a and not battle.pair.isdisjoint(suite.models)]
    if unsigned:
        text = (
            f"{len(unsigned):,} logged battles do not say which model a label stood for. If one has changed since, "
            "run with --llmeval-refresh=answers."
        )
        suite.notices.append(note("battles-unsigned", text))
    return usable


def signed_entries(results: Sequence[Result], systems: Systems) -> list[LogEntry]:
    entries = []
    for result in results:
        for bout in valid_bouts(result):
            battle = bout.battle
            signed = battle._replace(system_a=systems[battle.model_a], system_b=systems[battle.model_b])
            entries.append(LogEntry(signed, bout.question))
    return entries
