"""llmeval.yaml: the models, the judge and the search engine, with the command line's overrides."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import Field

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.secrets import SECRET_NAME, remember
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.validation import validate
from pytest_llmeval.files.yamlfile import Place, load_yaml, parse_yaml
from pytest_llmeval.formats.cache import FOLDER_NAME
from pytest_llmeval.kinds.config import JudgingKeys
from pytest_llmeval.providers.spec import Spec

SETTINGS_FILE = "llmeval.yaml"
_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}")


class SettingsFile(JudgingKeys):
    models: dict[str, Any] = Field({}, description="Models by label: `provider:model`, or a mapping with `provider`.")


@dataclass(frozen=True)
class Placed:
    value: Any
    place: Place


@dataclass(frozen=True)
class Overrides:
    """What the command line changes for every suite."""

    models: dict[str, Spec] = field(default_factory=dict)
    judge: Placed | None = None
    labels: list[str] = field(default_factory=list)

    @classmethod
    def parse(
        cls, models: list[str], judge: str | None, labels: str | None, folder: Path, prefix: str = "--llmeval-"
    ) -> "Overrides":
        specs = {}
        for text in models:
            label, equals, spec = text.partition("=")
            if not (label and equals and spec) or label.startswith("{"):
                raise ConfigError(f"{prefix}model takes LABEL=SPEC, as in {prefix}model=prod=openai:some-model.")
            given = placed(spec, Place(f"{prefix}model={label}", folder))
            specs[label] = Spec.parse(label, given.value, given.place)
        chosen = [label.strip() for label in (labels or "").split(",") if label.strip()]
        return cls(specs, placed(judge, Place(f"{prefix}judge", folder)) if judge else None, chosen)


def placed(value: Any, place: Place) -> Placed:
    """A spec from outside a file. As text, it may be a YAML mapping or list."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        value = parse_yaml(value, str(place), place.folder)[0]
    return Placed(_expand(value), place)


@dataclass(frozen=True)
class Settings:
    file: Path | None
    models: dict[str, Spec]
    judge: Placed | None
    search: Placed | None
    judge_prompts: dict[str, Placed]

    def judge_specs(self) -> list[Spec]:
        """Every judge, whatever its role."""
        if self.judge is None:
            return []
        value = self.judge.value
        panels = value.values() if isinstance(value, dict) and "provider" not in value else [value]
        names = (name for panel in panels for name in (panel if isinstance(panel, list) else [panel]))
        return [self.model(name, self.judge.place) for name in names]

    def model(self, name: Any, place: Place) -> Spec:
        """The model that a label names. A spec may stand wherever a label does."""
        if isinstance(name, dict) or callable(name):
            return Spec.parse("judge" if callable(name) else str(name.get("model", "judge")), name, place)
        name = str(name)
        if name in self.models:
            return self.models[name]
        require_set_variables(name, place)
        if ":" in name:
            return Spec.parse(name, name, place)
        home = shown(self.file) if self.file else f"a {SETTINGS_FILE} at or above this folder"
        raise ConfigError(
            f"{place}: unknown model label '{name}'. {nearest(name, self.models)} Labels are defined under `models` "
            f"in {home}."
        )

    def within(self, keys: JudgingKeys, place: Place, overrides: Overrides) -> "Settings":
        """These settings as one suite sees them."""
        judge = Placed(_expand(keys.judge), place / "judge") if keys.judge is not None else self.judge
        prompts = {
            name: Placed(_expand(file), place / "judge_prompts" / name) for name, file in keys.judge_prompts.items()
        }
        return Settings(
            self.file,
            self.models | overrides.models,
            overrides.judge or judge,
            Placed(_expand(keys.search), place / "search") if keys.search is not None else self.search,
            self.judge_prompts | prompts,
        )


def nearest_settings(folder: Path) -> Path | None:
    return next((each / SETTINGS_FILE for each in (folder, *folder.parents) if (each / SETTINGS_FILE).is_file()), None)


def default_cache(start: Path) -> Path:
    """Beside the settings, so that a run from a subfolder does not pay again."""
    settings = nearest_settings(start)
    return (settings.parent if settings else start) / FOLDER_NAME


def load_settings(folder: Path, overrides: Overrides) -> Settings:
    file = nearest_settings(folder)
    data, place = load_yaml(file) if file else ({}, Place(SETTINGS_FILE, folder))
    keys = validate(SettingsFile, {} if data is None else data, place)
    models = {label: Spec.parse(label, _expand(spec), place / "models" / label) for label, spec in keys.models.items()}
    return Settings(file, models, None, None, {}).within(keys, place, overrides)


def _expand(value: Any) -> Any:
    """Expand variables after parsing, so that a value cannot change the file's structure."""
    if isinstance(value, dict):
        return {key: _expand(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_expand(each) for each in value]
    return _VARIABLE.sub(_variable, value) if isinstance(value, str) else value


def _variable(match: re.Match[str]) -> str:
    name, default = match.groups()
    if value := os.environ.get(name):
        return remember(value) if SECRET_NAME.search(name) else value
    # An unset variable stays as it is: it matters only if the run uses what it belongs to.
    return match[0] if default is None else default


def require_set_variables(value: Any, place: Place) -> None:
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            require_set_variables(each, place / key)
    elif isinstance(value, str) and (match := _VARIABLE.search(value)):
        raise ConfigError(
            f"{place}: the environment variable {match[1]} is not set. Set it, or write ${{{match[1]}:-default}}."
        )
