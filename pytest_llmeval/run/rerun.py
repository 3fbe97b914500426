"""The flags with which pytest would run a suite again as it ran."""

from collections.abc import Iterable

from pytest_llmeval.core.secrets import may_hold_a_secret
from pytest_llmeval.files.disk import shown
from pytest_llmeval.run.options import RunOptions
from pytest_llmeval.suite.suite import Suite


def flags_to_repeat(suite: Suite, options: RunOptions) -> list[str] | None:
    """None if Python code defined the suite, a model or the judge."""
    given = options.given
    has_models_from_code = options.overrides.models and not given.get("model")
    has_judge_from_code = options.overrides.judge and not given.get("judge")
    if not suite.file or has_models_from_code or has_judge_from_code:
        return None

    flags = _model_flags(suite, given.get("model") or ())
    for name in ("judge", "models"):
        if given.get(name):
            flags.append(f"{name}={_without_secrets(given[name])}")
    paths = {"cache": options.engine.cache, "replay": options.engine.replay, "baseline": options.baseline}
    for name, path in paths.items():
        if path and given.get(name):
            flags.append(f"{name}={shown(path)}")
    # Another folder, or it would replace the report that is being read.
    flags.append(f"out={shown(options.out / 'rerun')}")
    return [f"--llmeval-{flag}" for flag in flags]


def _model_flags(suite: Suite, definitions: Iterable[str]) -> list[str]:
    """Only for the models that the suite uses."""
    used = {service.label for service in suite.services}
    flags = []
    for definition in definitions:
        label, _, spec = definition.partition("=")
        if label in used or suite.is_tests:
            flags.append(f"model={label}={_without_secrets(spec)}")
    return flags


def _without_secrets(spec: str) -> str:
    return "SPEC" if may_hold_a_secret(spec) else spec
