"""Which logged battles still count, now that a label may stand for another model."""

from collections.abc import Sequence

from pytest_llmeval.core.text import digest
from pytest_llmeval.formats.battle_log import LogEntry
from pytest_llmeval.kinds.base import Contents
from pytest_llmeval.metrics.battles import valid_bouts
from pytest_llmeval.metrics.ratings import Systems, of_current_systems
from pytest_llmeval.model.battle import Battle
from pytest_llmeval.model.notice import note
from pytest_llmeval.model.result import Result


def systems_of(suite: Contents) -> Systems:
    systems = {}
    for label, model in suite.models.items():
        systems[label] = digest(model.identity(), model.system, model.content_version(), length=10)
    return systems


def usable_battles(logged: Sequence[Battle], systems: Systems, suite: Contents) -> list[Battle]:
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
