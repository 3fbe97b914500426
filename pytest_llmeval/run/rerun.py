"""The flags with which pytest would run a suite again as it ran."""

import re

from pytest_llmeval.files.disk import shown
from pytest_llmeval.run.options import RunOptions
from pytest_llmeval.suite.suite import Suite

_MAY_HOLD_A_SECRET = re.compile(r"key|secret|auth|passw|header|cookie|token(?!s)|@|\?", re.IGNORECASE)


def flags_to_repeat(suite: Suite, options: RunOptions) -> list[str] | None:
    given, overrides = options.given, options.overrides
    if not suite.file or (overrides.models and not given.get("model")) or (overrides.judge and not given.get("judge")):
        return None
    used = {service.label for service in suite.services}
    specs = (each.partition("=") for each in given.get("model") or ())
    flags = [f"model={label}={_shown(spec)}" for label, _, spec in specs if label in used or suite.is_tests]
    flags += [f"{name}={_shown(given[name])}" for name in ("judge", "models") if given.get(name)]
    paths = {"cache": options.engine.cache, "replay": options.engine.replay, "baseline": options.baseline}
    flags += [f"{name}={shown(path)}" for name, path in paths.items() if path and given.get(name)]
    # Another folder, or it would replace the report that is being read.
    return [f"--llmeval-{flag}" for flag in (*flags, f"out={shown(options.out / 'rerun')}")]


def _shown(spec: str) -> str:
    return "SPEC" if _MAY_HOLD_A_SECRET.search(spec) else spec
