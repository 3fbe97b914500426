"""Seats the judges that the settings name."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pytest_llmeval.checks.base import all_checks
from pytest_llmeval.checks.fingerprint.walk import fingerprint
from pytest_llmeval.core import plugins
from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.files.template import placeholders_in
from pytest_llmeval.files.text import read_text
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.judge import editions
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.panels import Panels
from pytest_llmeval.judge.versions import version_of
from pytest_llmeval.providers.apps.function import import_function
from pytest_llmeval.providers.base import Provider
from pytest_llmeval.providers.local.nli import Entailment
from pytest_llmeval.suite.catalog import Catalog
from pytest_llmeval.suite.settings import CASCADE, SETTINGS_FILE, Placed, Settings, is_by_role


class RoleRefused(ConfigError):
    """The judge is of a sort that cannot do this."""


def seat_judges(
    settings: Settings, catalog: Catalog, needed: Sequence[Judgement], where: str, edition: int | None = None
) -> Panels:
    """`where` is the suite's place, and empty for a command. `edition` is of the built-in prompts, or the latest."""
    if edition is None:
        edition = editions.latest()
    editions.require(edition, where)
    if needed and settings.judge is None:
        raise _no_judge(where)
    known = _known_judgements(settings, needed)
    panels = {}
    cheap = {}
    for role, named in _named_for_roles(settings, needed, known).items():
        if isinstance(named.value, dict) and CASCADE in named.value:
            first, named = _cascade(named)
            judge = catalog.model(settings.model(first.value, first.place), role)
            if _can_go_first(judge, role, needed):
                cheap[role] = judge
        panels[role] = _panel(named.value, named.place, role, settings, catalog)
    prompts = _own_prompts(settings, known)
    version = version_of(needed, panels, cheap, prompts, editions.load(edition))
    names = tuple(judgement.name for judgement in needed)
    seated = Panels(panels, prompts, version, names, edition, cheap=cheap)
    return replace(seated, version=version + seated.method_suffix, code=_code_of(seated.members))


def _code_of(judges: Sequence[Provider[Any]]) -> dict[str, str]:
    """With `version` or `depends_on`, the user has said when it changes."""
    code = {}
    for judge in judges:
        function = getattr(judge.options, "function", None)
        if isinstance(function, str) and not judge.reusable:
            with suppress(Exception, SystemExit):  # `check` reports it, and a replay needs no judge
                code[judge.name] = f"code {fingerprint(import_function(function, str(judge.place.folder)))}"
    return code


def _no_judge(where: str) -> ConfigError:
    problem = f"there is no judge. Set `judge` in {SETTINGS_FILE}"
    if where:
        return ConfigError(f"{where}: {problem}, or pass --llmeval-judge=SPEC.")
    return ConfigError(f"{problem}, or pass --judge=SPEC.")


def _known_judgements(settings: Settings, needed: Sequence[Judgement]) -> Sequence[Judgement]:
    """The settings may name these, and no others."""
    names_roles = settings.judge is not None and is_by_role(settings.judge.value)
    if not (names_roles or settings.judge_prompts):
        return needed  # which saves loading every kind
    known: list[Judgement] = []
    for check in all_checks().values():
        known += check.judgements
    for name in plugins.names("kinds"):
        known += plugins.load("kinds", name, where="").judgements
    return [*known, *needed]


def _named_for_roles(settings: Settings, needed: Sequence[Judgement], known: Sequence[Judgement]) -> dict[str, Placed]:
    if settings.judge is None:
        return {}
    place = settings.judge.place
    by_role = settings.judge.value
    if not is_by_role(by_role):
        by_role = {"default": by_role}
    roles = {"default", *(judgement.role for judgement in known)}
    for role in by_role:
        if role not in roles:
            raise ConfigError(f"{place / role}: unknown judge role '{role}'. {nearest(role, roles)}")
    named = {}
    for role in dict.fromkeys(judgement.role for judgement in needed):
        key = role if role in by_role else "default"
        if key not in by_role:
            raise ConfigError(f"{place}: no judge has the role '{role}'. Add it, or add `default`.")
        named[role] = Placed(by_role[key], place / key)
    return named


def _cascade(named: Placed) -> tuple[Placed, Placed]:
    place = named.place / CASCADE
    judges = named.value[CASCADE]
    if len(named.value) > 1 or not isinstance(judges, list) or len(judges) != 2 or isinstance(judges[0], list):
        raise ConfigError(
            f"{place}: write `{{cascade: [CHEAP, STRONG]}}`, with no other key. The second may be a panel. "
            "To name roles too, put the cascade under `default`."
        )
    return Placed(judges[0], place / 0), Placed(judges[1], place / 1)


def _can_go_first(judge: Provider[Any], role: str, needed: Sequence[Judgement]) -> bool:
    """It is passed over where it could never be sure: of text that it writes, and of most things if it only infers."""
    from pytest_llmeval.judge.nli.roles import MAY_BE_SURE

    if isinstance(judge, Entailment):
        return role in MAY_BE_SURE
    return all(judgement.is_grade for judgement in needed if judgement.role == role)


def _panel(value: object, place: Place, role: str, settings: Settings, catalog: Catalog) -> list[Provider[Any]]:
    names = value if isinstance(value, list) else [value]
    if len(names) % 2 == 0:
        raise ConfigError(
            f"{place}: a panel needs an odd number of judges, and this has {len(names)}. Add or drop one."
        )
    panel = [catalog.model(settings.model(name, place / position), role) for position, name in enumerate(names)]
    for member in panel:
        if isinstance(member, Entailment) and not _nli_can_take(role):
            raise RoleRefused(
                f"{place}: '{member.label}' cannot take the role '{role}': an NLI model only tells whether one text "
                f"follows from another. {_remedy(role)}"
            )
    return panel


def _nli_can_take(role: str) -> bool:
    from pytest_llmeval.judge.nli.roles import ROLES

    return role in ROLES


def _remedy(role: str) -> str:
    """For a role that an NLI model cannot take."""
    family = role.partition("_")[0]
    other_judge = "Choose a judge that writes, or name one for this role:"
    if family == "draft":  # the roles of `llmeval generate`
        return "Name a model that writes, with --model."
    if family == "rating":
        return (
            f"Set `rating: false` and drop the rules on ratings. {other_judge} "
            "`judge: {default: LABEL, rating: OTHER}`."
        )
    return f"{other_judge} `judge: {{default: LABEL, {role}: OTHER}}`."


def _own_prompts(settings: Settings, known: Sequence[Judgement]) -> dict[str, str]:
    judgements = {judgement.name: judgement for judgement in known}
    prompts = {}
    for name, file in settings.judge_prompts.items():
        if name not in judgements:
            raise ConfigError(f"{file.place}: there is no judge prompt named '{name}'. {nearest(name, judgements)}")
        prompt = read_text(file.place.path(file.value), str(file.place)).strip()
        inputs = judgements[name].inputs
        for placeholder in placeholders_in(prompt):
            if placeholder not in inputs:
                raise ConfigError(
                    f"{file.place}: {file.value} has an unknown placeholder '{placeholder}'. "
                    f"{nearest(placeholder, inputs)}"
                )
        prompts[name] = prompt
    return prompts
