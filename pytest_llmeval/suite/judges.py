"""Seats the judges that the settings name."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pytest_llmeval.checks.base import all_checks
from pytest_llmeval.core import plugins
from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.text import digest
from pytest_llmeval.files.template import placeholders_in
from pytest_llmeval.files.text import read_text
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.judge import editions
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.nli.roles import ROLES
from pytest_llmeval.judge.panels import Panels
from pytest_llmeval.providers.base import Provider
from pytest_llmeval.providers.local.nli import Entailment
from pytest_llmeval.suite.catalog import Catalog
from pytest_llmeval.suite.settings import SETTINGS_FILE, Settings

_OTHER_JUDGE = "Choose a judge that writes, or name one for this role: `judge: {{default: LABEL, {}: OTHER}}`."
_REMEDIES = {
    "draft": "Name a model that writes, with --model.",
    "rating": f"Set `rating: false` and drop the rules on ratings. {_OTHER_JUDGE.format('rating')}",
}


class RoleRefused(ConfigError):
    """The judge is of a sort that cannot do this."""


def _known_judgements() -> list[Judgement]:
    """The settings may name these, and no others."""
    kinds = [plugins.load("kinds", name, "") for name in plugins.names("kinds")]
    return [judgement for each in (*all_checks().values(), *kinds) for judgement in each.judgements]


def seat_judges(
    settings: Settings, catalog: Catalog, needed: Sequence[Judgement], where: str, edition: int | None = None
) -> Panels:
    if edition is None:
        edition = editions.latest()
    editions.require(edition, where)
    named = settings.judge and settings.judge.value
    names_any = settings.judge_prompts or (isinstance(named, dict) and "provider" not in named)
    known = [*_known_judgements(), *needed] if names_any else needed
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
            [_identity(member) for member in panels[judgement.role]],
            prompts.get(judgement.name) or _own_prompts(judgement, panels[judgement.role]),
        ]
        for judgement in needed
    ]
    seated = Panels(panels, prompts, digest(parts, length=10), tuple(each.name for each in needed), edition)
    return replace(seated, version=seated.version + seated.method)


def _identity(judge: Provider[Any]) -> Any:
    """A function that is passed in may have been redefined, so without a version it is always another judge."""
    is_passed_in = callable(getattr(judge.options, "function", None))
    return [*judge.identity(), judge.content_version()] if is_passed_in else judge.identity()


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
    panel = [catalog.model(settings.model(name, place / position), role) for position, name in enumerate(names)]
    for member in panel if role not in ROLES else ():
        if isinstance(member, Entailment):
            raise RoleRefused(
                f"{place}: '{member.label}' cannot take the role '{role}': an NLI model only tells whether one text "
                f"follows from another. {_REMEDIES.get(role.partition('_')[0], _OTHER_JUDGE.format(role))}"
            )
    return panel


def _prompts(settings: Settings, known: Sequence[Judgement]) -> dict[str, str]:
    judgements = {judgement.name: judgement for judgement in known}
    prompts = {}
    for name, file in settings.judge_prompts.items():
        if name not in judgements:
            raise ConfigError(f"{file.place}: there is no judge prompt named '{name}'. {nearest(name, judgements)}")
        prompts[name] = read_text(file.place.path(file.value), str(file.place)).strip()
        for unknown in set(placeholders_in(prompts[name])).difference(judgements[name].inputs):
            raise ConfigError(
                f"{file.place}: {file.value} has an unknown placeholder '{unknown}'. "
                f"{nearest(unknown, judgements[name].inputs)}"
            )
    return prompts
