"""What a suite is being run with."""

import subprocess
from pathlib import Path

from pytest_llmeval.core.secrets import redact
from pytest_llmeval.core.text import digest
from pytest_llmeval.files.records import has_a_known_suffix
from pytest_llmeval.model.names import hashed
from pytest_llmeval.model.setup import Aspect, Part, Setup
from pytest_llmeval.suite.suite import Suite
from pytest_llmeval.suite.variables import has_a_variable


def setup_of(suite: Suite) -> Setup:
    setup = {Part(Aspect.PROMPT, name): text for name, text in suite.prompt_texts.items()}
    for label, model in suite.models.items():
        _, files = model.revision
        setup[Part(Aspect.MODEL, label)] = model.name
        setup[Part(Aspect.SYSTEM_PROMPT, label)] = model.system or ""
        setup[Part(Aspect.VERSION, label)] = model.options.version or ""
        setup[Part(Aspect.FILES, label)] = digest(files, length=8)
        setup[Part(Aspect.SETTINGS, label)] = digest(_without_name(model.settings(), model.name), length=8)
    setup[Part(Aspect.JUDGE)] = ", ".join(judge.name for judge in suite.judges.members)
    setup[Part(Aspect.JUDGING)] = suite.judges.version
    if suite.judges.code:
        setup[Part(Aspect.FILES, "the judge")] = digest(suite.judges.code, length=8)
    return {part: redact(text) for part, text in setup.items()}


def models_now_saved(suite: Suite, before: Setup) -> list[str]:
    """The labels that stand for saved answers, and used not to. Those go by the name of their file."""
    names = {label: before.get(Part(Aspect.MODEL, label), "") for label in suite.saved_models}
    return [label for label, name in names.items() if name and hashed(name) != name and not has_a_known_suffix(name)]


def as_committed(setup: Setup, has_private_prompts: bool) -> Setup:
    """What the repository does not hold already becomes a hash, which still tells when it has changed."""
    committed = {}
    for part, text in setup.items():
        is_private = has_a_variable(text) or (has_private_prompts and part.aspect.is_prompt)
        committed[part] = hashed(text) if text and is_private else text
    return committed


def _without_name(settings: object, name: str) -> object:
    """The name is a part of its own, and one change should be told once."""
    if not isinstance(settings, dict):
        return settings
    return {key: value for key, value in settings.items() if value != name}


def commit_at(folder: Path) -> str | None:
    command = ["git", "rev-parse", "--short", "HEAD"]
    try:
        return subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=5).stdout.decode().strip()
    except (OSError, subprocess.SubprocessError):
        return None
