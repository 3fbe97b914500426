"""Keeps two suites from sharing a baseline, where each one's update would erase the other's."""

from pathlib import Path

from pytest_llmeval.baseline.find import stored_baseline
from pytest_llmeval.baseline.names import with_names
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.disk import shown
from pytest_llmeval.kinds.config import SUITE_SUFFIX
from pytest_llmeval.model.result import Result
from pytest_llmeval.suite.suite import Suite

_SUFFIX = ".baseline.json"
_OF_ANSWERS = ".answers"


def require_own_baseline(suite: Suite) -> None:
    """Before an update. A suite file has the first claim to its name, and then a test."""
    name = suite.baseline_path.name.removesuffix(_SUFFIX)
    remedy = "Rename one of them." if suite.file else "Give this one another `name`."
    if name.casefold().endswith(_OF_ANSWERS):
        raise ConfigError(f"{suite.place}: '{name}' is how the answers of another suite's baseline are named. {remedy}")
    folder = suite.baseline_path.parent
    for path in sorted(folder.glob("*")):
        if _claims(path, name, suite):
            raise ConfigError(
                f"{suite.place}: the baseline of '{name}' would be mixed up with that of {shown(path)}. {remedy}"
            )


def _claims(path: Path, name: str, suite: Suite) -> bool:
    """Many file systems do not tell capitals from small letters."""
    if path.name.casefold() == f"{name}{SUITE_SUFFIX}".casefold():
        return suite.file is None or path.name != suite.file.name
    if path.name.casefold() == f"{name}{_SUFFIX}".casefold():
        return path.name != suite.baseline_path.name
    module, _, _ = name.partition(".")
    if suite.file is None and path.name.casefold() == f"{module}.py".casefold():
        return b"mark.llmeval" in path.read_bytes()
    return False


def require_same_suite(suite: Suite) -> None:
    """Before the update of a mapping that has no name: an edit keeps some case, model, prompt and check."""
    stored = list(with_names(stored_baseline(suite), suite, ()).results.values())
    if not stored:
        return
    if lacking := _nothing_in_common(suite, stored):
        raise ConfigError(
            f"{shown(suite.baseline_path)} has none of this suite's {lacking}, so it may be that of another mapping "
            f"without a name. Give each its own `name`. To replace that baseline, pass name='{suite.name}'."
        )


def _nothing_in_common(suite: Suite, stored: list[Result]) -> str | None:
    # Any two suites may number their cases alike, so an id alone tells nothing.
    versions = {case.version() for case in suite.cases}
    if versions.isdisjoint(result.provenance.case for result in stored):
        return "cases"
    if {item.model for item in suite.items}.isdisjoint(result.model for result in stored):
        return "models"
    prompts = {item.prompt for item in suite.items}.union(suite.former_prompts)
    if prompts.isdisjoint(result.prompt for result in stored):
        return "prompts"
    scored: set[str] = set()
    for result in stored:
        scored.update(result.scores)
    if suite.kind.runs_checks and scored and scored.isdisjoint(suite.check_names):
        return "checks"
    return None
