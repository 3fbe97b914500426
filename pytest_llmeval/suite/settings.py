"""llmeval.yaml: the models, the judge and the search engine, with the command line's overrides."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import Field

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.validation import validate
from pytest_llmeval.files.yamlfile import Place, load_yaml, parse_yaml
from pytest_llmeval.formats.cache import FOLDER_NAME
from pytest_llmeval.kinds.config import JudgingKeys
from pytest_llmeval.providers.spec import Spec
from pytest_llmeval.suite.variables import expand, require_set_variables

SETTINGS_FILE = "llmeval.yaml"
CASCADE = "cascade"


class SettingsFile(JudgingKeys):
    models: dict[str, Any] = Field({}, description="Models by label: `provider:model`, or a mapping with `provider`.")


@dataclass(frozen=True)
class Placed:
    """A value as the user wrote it, and where, for when it turns out to be wrong."""

    value: Any
    place: Place


@dataclass(frozen=True)
class Overrides:
    """What the command line changes for every suite."""

    models: dict[str, Spec] = field(default_factory=dict)
    judge: Placed | None = None
    labels: list[str] = field(default_factory=list)
    """The models to run, in place of each suite's own."""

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
        placed_judge = placed(judge, Place(f"{prefix}judge", folder)) if judge else None
        return cls(specs, placed_judge, chosen)


def placed(value: Any, place: Place) -> Placed:
    """A spec from outside a file. As text, it may be a YAML mapping or list."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        value, _ = parse_yaml(value, str(place), place.folder)
    return Placed(expand(value), place)


def is_by_role(judge: object) -> bool:
    """A mapping with `provider` is one model's spec."""
    return isinstance(judge, dict) and not judge.keys() & {"provider", CASCADE}


def _judges_in(seat: Any) -> list[Any]:
    if isinstance(seat, dict) and CASCADE in seat:
        return _judges_in(seat[CASCADE])
    if isinstance(seat, list):
        return [judge for member in seat for judge in _judges_in(member)]
    return [seat]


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
        seats = list(value.values()) if is_by_role(value) else [value]
        return [self.model(name, self.judge.place) for name in _judges_in(seats)]

    def model(self, name: Any, place: Place) -> Spec:
        """The model that a label names. A spec may stand wherever a label does."""
        if callable(name):
            return Spec.parse("judge", name, place)
        if isinstance(name, dict):
            return Spec.parse(str(name.get("model", "judge")), name, place)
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
        judge = self.judge
        if keys.judge is not None:
            judge = Placed(expand(keys.judge), place / "judge")
        search = self.search
        if keys.search is not None:
            search = Placed(expand(keys.search), place / "search")
        prompts = dict(self.judge_prompts)
        for name, file in keys.judge_prompts.items():
            prompts[name] = Placed(expand(file), place / "judge_prompts" / name)
        return Settings(self.file, self.models | overrides.models, overrides.judge or judge, search, prompts)


def nearest_settings(start: Path) -> Path | None:
    for folder in (start, *start.parents):
        if (folder / SETTINGS_FILE).is_file():
            return folder / SETTINGS_FILE
    return None


def default_cache(start: Path) -> Path:
    """Beside the settings, so that a run from a subfolder does not pay again."""
    settings = nearest_settings(start)
    return (settings.parent if settings else start) / FOLDER_NAME


def load_settings(folder: Path, overrides: Overrides) -> Settings:
    file = nearest_settings(folder)
    data = None
    place = Place(SETTINGS_FILE, folder)
    if file:
        data, place = load_yaml(file)
    keys = validate(SettingsFile, {} if data is None else data, place)
    models = {}
    for label, spec in keys.models.items():
        models[label] = Spec.parse(label, expand(spec), place / "models" / label)
    return Settings(file, models, judge=None, search=None, judge_prompts={}).within(keys, place, overrides)
