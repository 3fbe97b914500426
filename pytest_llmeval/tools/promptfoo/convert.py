"""The two files that come of a configuration."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import yaml

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import plural, printable
from pytest_llmeval.files.disk import shown, write_text
from pytest_llmeval.kinds.config import SUITE_SUFFIX
from pytest_llmeval.model.calls import Json
from pytest_llmeval.suite.settings import SETTINGS_FILE
from pytest_llmeval.tools.promptfoo.assertions import needs_a_judge
from pytest_llmeval.tools.promptfoo.cases import DefaultTest, cases_of, default_test_of
from pytest_llmeval.tools.promptfoo.listings import listed_providers
from pytest_llmeval.tools.promptfoo.prompts import prompts_of
from pytest_llmeval.tools.promptfoo.providers import model_of
from pytest_llmeval.tools.promptfoo.source import Source, as_written
from pytest_llmeval.tools.promptfoo.variables import with_variables_renamed

_KNOWN_KEYS = "description providers targets prompts tests defaultTest evaluateOptions assertionTemplates".split()


class Converted(NamedTuple):
    """The content of each YAML file."""

    settings: Json
    suite: Json


def import_promptfoo(path: Path, folder: Path) -> Iterator[str]:
    """Writes both files or neither, and says what it did."""
    name = path.stem.replace("promptfooconfig", "").strip(".-_") or "promptfoo"
    settings_path = folder / SETTINGS_FILE
    suite_path = folder / f"{name}{SUITE_SUFFIX}"
    _require_new(settings_path)
    _require_new(suite_path)
    source = Source(path)
    if not _is_a_configuration(source.config):
        raise ConfigError(f"{shown(path)} has no `prompts` or `tests`. Give the path of a promptfoo configuration.")
    settings, suite = convert(source)
    write_text(settings_path, _as_yaml(settings))
    yield f"created  {shown(settings_path)}"
    write_text(suite_path, _as_comments(source.left_out, path) + _as_yaml(suite))
    yield f"created  {shown(suite_path)}"
    yield _counts(suite)
    if source.left_out:
        yield f"\nNot carried over, and so not checked ({len(source.left_out)}; they are comments in the suite):"
    for line in source.left_out:
        yield f"- {line}"
    yield "\nNext: `llmeval check`, then `pytest --llmeval`."


def _require_new(path: Path) -> None:
    if path.exists():
        raise ConfigError(f"{shown(path)} exists, and is never overwritten. Choose another folder with --out=DIR.")


def _is_a_configuration(content: object) -> bool:
    return isinstance(content, dict) and ("prompts" in content or "tests" in content)


def _as_yaml(content: Json) -> str:
    return yaml.safe_dump(as_written(content), allow_unicode=True, sort_keys=False, width=120)


def _as_comments(left_out: list[str], path: Path) -> str:
    if not left_out:
        return ""
    lines = [f"# Not carried over from {printable(path.name)}:"]
    for text in left_out:
        one_line = " ".join(printable(text).split())
        lines.append(f"# {one_line}")
    return "\n".join(lines) + "\n\n"


def _counts(suite: Json) -> str:
    cases = plural(len(suite["cases"]), "case")
    prompts = plural(len(suite["prompts"]), "prompt")
    models = plural(len(suite["models"]), "model")
    return f"{cases}, {prompts}, {models}."


def convert(source: Source) -> Converted:
    models = _models(source)
    default = default_test_of(source)
    cases = cases_of(source, default)
    prompts = prompts_of(source)
    suite = {"kind": "checks", "models": list(models), "prompts": prompts, "checks": default.checks, "cases": cases}
    options = source.config.get("evaluateOptions") or {}
    if "repeat" in options:
        suite["repeats"] = options["repeat"]
    source.leave_out_unknown_keys(options, ("repeat", "showProgressBar"), source.place / "evaluateOptions")
    source.leave_out_unknown_keys(source.config, _KNOWN_KEYS, source.place)
    settings: Json = {"models": models}
    if _has_judged_checks(default, cases):
        _name_the_judge(settings, source, default)
    return Converted(settings, with_variables_renamed(suite))


def _models(source: Source) -> Json:
    given = source.config.get("providers") or source.config.get("targets")
    models: Json = {}
    for provider, place in listed_providers(source, given, source.place / "providers"):
        with source.carrying(place, provider):
            label, spec = model_of(source, provider, place)
            if label in models:
                label = f"{label}-{len(models) + 1}"
            models[label] = spec
    return models


def _has_judged_checks(default: DefaultTest, cases: list[Json]) -> bool:
    checks = list(default.checks)
    for case in cases:
        checks += case.get("checks", [])
    return any(needs_a_judge(check) for check in checks)


def _name_the_judge(settings: Json, source: Source, default: DefaultTest) -> None:
    grader = default.options.get("provider")
    if grader:
        with source.carrying(default.place, grader):
            settings["judge"] = model_of(source, grader, default.place).spec
    else:
        settings["judge"] = next(iter(settings["models"]), None)
        source.leave_out(source.place, "no grader is named, so the first model judges. Set `judge` in llmeval.yaml")
