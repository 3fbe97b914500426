"""Which models judge what, and with which prompts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.text import PLACEHOLDER, digest
from pytest_llmeval.engine.catalog import Catalog
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.providers.base import Provider
from pytest_llmeval.suite.decoding import read_text
from pytest_llmeval.suite.settings import SETTINGS_FILE, Settings
from pytest_llmeval.suite.yamlfile import Place


@dataclass(frozen=True)
class Bench:
    panels: dict[str, list[Provider[Any]]]
    prompts: dict[str, str]
    version: str
    """Changes with the judges or their prompts, which makes earlier verdicts incomparable."""

    def panel(self, judgement: Judgement) -> list[Provider[Any]]:
        return self.panels[judgement.role]

    @property
    def members(self) -> list[Provider[Any]]:
        return list(dict.fromkeys(member for panel in self.panels.values() for member in panel))


def seat_judges(
    settings: Settings, catalog: Catalog, needed: Sequence[Judgement], known: Sequence[Judgement], where: str
) -> Bench:
    """`known` is every judgement that any kind can ask for: the settings may name those, and no others."""
    if settings.judge is None and needed:
        flag = "--llmeval-judge" if where else "--judge"
        raise ConfigError(
            f"{where and where + ': '}there is no judge. Set `judge` in {SETTINGS_FILE}, or pass {flag}=SPEC."
        )
    panels = {}
    if settings.judge is not None:
        value, place = settings.judge.value, settings.judge.place
        by_role = value if isinstance(value, dict) and "provider" not in value else {"default": value}
        roles = {"default", *(judgement.role for judgement in known)}
        for role in by_role.keys() - roles:
            raise ConfigError(f"{place / role}: unknown judge role '{role}'. {nearest(role, roles)}")
        for role in dict.fromkeys(judgement.role for judgement in needed):
            key = role if role in by_role else "default"
            if key not in by_role:
                raise ConfigError(f"{place}: no judge has the role '{role}'. Add it, or add `default`.")
            panels[role] = _panel(by_role[key], place / key, role, settings, catalog)
    prompts = _prompts(settings, known)
    parts = [
        [
            judgement.name,
            [member.identity() for member in panels[judgement.role]],
            prompts.get(judgement.name) or _own_prompts(judgement, panels[judgement.role]),
        ]
        for judgement in needed
    ]
    return Bench(panels, prompts, digest(parts, length=10))


def _own_prompts(judgement: Judgement, panel: list[Provider[Any]]) -> list[object]:
    return [
        judgement.small.prompts if each.scores_labels and judgement.small else judgement.instructions for each in panel
    ]


def _panel(value: Any, place: Place, role: str, settings: Settings, catalog: Catalog) -> list[Provider[Any]]:
    names = value if isinstance(value, list) else [value]
    if len(names) % 2 == 0:
        raise ConfigError(
            f"{place}: a panel needs an odd number of judges, and this has {len(names)}. Add or drop one."
        )
    return [catalog.model(settings.model(name, place / position), role) for position, name in enumerate(names)]


def _prompts(settings: Settings, known: Sequence[Judgement]) -> dict[str, str]:
    judgements = {judgement.name: judgement for judgement in known}
    prompts = {}
    for name, file in settings.judge_prompts.items():
        if name not in judgements:
            raise ConfigError(f"{file.place}: there is no judge prompt named '{name}'. {nearest(name, judgements)}")
        prompts[name] = read_text(file.place.path(file.value), str(file.place)).strip()
        for unknown in set(PLACEHOLDER.findall(prompts[name])).difference(judgements[name].inputs):
            raise ConfigError(
                f"{file.place}: {file.value} has an unknown placeholder '{unknown}'. "
                f"{nearest(unknown, judgements[name].inputs)}"
            )
    return prompts
