"""Writes a working project, and says what it did. It never overwrites a file."""

import json
import os
import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.files.disk import shown
from pytest_llmeval.kinds.config import SUITE_SUFFIX
from pytest_llmeval.suite.settings import SETTINGS_FILE, Overrides, load_settings
from pytest_llmeval.tools.schema import SCHEMAS

_PACKAGE = Path(__file__).parents[2]
_TEMPLATES = Path(__file__).with_name("templates")
_STARTER = "quickstart"
_PLAYERS = ("candidate", "rival")
"""The labels that the starter's suites run."""
_MODELS_LINE = re.compile(r"^models: \[(.*)\].*$", re.MULTILINE)
_BASELINE_RULE = re.compile(r"^( +)- \{regression: true.*$", re.MULTILINE)


def _bundled_folder() -> Path:
    """A wheel carries the suites inside the package; a checkout has them beside it."""
    in_a_wheel = _PACKAGE / "suites"
    return in_a_wheel if in_a_wheel.is_dir() else _PACKAGE.parent / "suites"


def bundled_names() -> list[str]:
    return sorted({path.parent.name for path in _bundled_folder().glob(f"*/*{SUITE_SUFFIX}")})


def start_project(root: Path, suite: str | None, models: list[str], judge: str | None, github: bool) -> Iterator[str]:
    if suite and suite not in bundled_names():
        raise ConfigError(f"there is no bundled suite '{suite}'. {nearest(suite, bundled_names())}")
    if bool(models) != bool(judge):
        raise ConfigError("--model and --judge go together. Give both, or neither for small local models.")
    is_new = not (root / SETTINGS_FILE).exists()
    settings = _with_schema(_settings(models, judge), root, _schema_path(root, "settings"))
    yield _create(root / SETTINGS_FILE, settings)
    for name, make_schema in SCHEMAS.items():
        yield _create(_schema_path(root, name), json.dumps(make_schema(), indent=1) + "\n")
    wants_only_the_workflow = github and not suite and not is_new
    if not wants_only_the_workflow:
        yield from _copy_suite(suite or _STARTER, root)
    if github:
        yield _create(root / ".github" / "workflows" / "llmeval.yml", _template("github.yml"))
    yield "\nNext: `llmeval check`, then `pytest --llmeval`."
    if is_new and not models and not find_spec("torch"):
        yield "The models in llmeval.yaml need the `local` extra (torch). Install it, or name your own there."


def _template(name: str) -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8")


def _settings(models: list[str], judge: str | None) -> str:
    if judge:
        lines = []
        for number, spec in enumerate(models):
            lines.append(_model_line(_player_label(number), spec))
        lines.append(_model_line("grader", judge))
    else:
        lines = _template("local-models.yaml").splitlines()
    return _template(SETTINGS_FILE).replace("{{models}}", "\n".join(lines))


def _player_label(number: int) -> str:
    return _PLAYERS[number] if number < len(_PLAYERS) else f"rival{number}"


def _model_line(label: str, spec: str) -> str:
    is_mapping = spec.startswith("{")
    return f"  {label}: {spec if is_mapping else json.dumps(spec)}"


def _copy_suite(name: str, root: Path) -> Iterator[str]:
    labels = _labels_to_run(root)
    source = _bundled_folder() / name
    target = root / "evals" if name == _STARTER else root / "evals" / name
    # The starter's baseline and saved answers stand for its own tiny models, and for no others.
    has_bundled_models = name == _STARTER and _players(root) == _players(source)
    for path in _files_to_copy(source):
        if path.name.endswith((".baseline.json", "-answers.csv")) and not has_bundled_models:
            continue
        text = path.read_text(encoding="utf-8")
        copy = target / path.relative_to(source)
        if path.name.endswith(SUITE_SUFFIX):
            if "kind: arena" in text and len(labels) < 2:
                yield f"skipped  {shown(copy)}: an arena needs two models in {SETTINGS_FILE}"
                continue
            if not has_bundled_models:
                text = _without_baseline_rules(_with_models(text, labels))
            text = _with_schema(text, copy.parent, _schema_path(root, "suite"))
        yield _create(copy, text)


def _files_to_copy(source: Path) -> Iterator[Path]:
    for path in sorted(source.rglob("*")):
        top = path.relative_to(source).parts[0]
        is_left_by_a_run = top.startswith((".", "llmeval-report"))
        if path.is_file() and path.name != SETTINGS_FILE and not is_left_by_a_run:
            yield path


def _labels_to_run(root: Path) -> list[str]:
    """The project's models but its judges, unless it has no others."""
    settings = load_settings(root, Overrides())
    judges = {spec.label for spec in settings.judge_specs()}
    others = [label for label in settings.models if label not in judges]
    return others or list(settings.models)


def _players(folder: Path) -> dict[str, object]:
    models = load_settings(folder, Overrides()).models
    return {label: models[label].options for label in _PLAYERS if label in models}


def _with_models(suite: str, labels: list[str]) -> str:
    """The suite with these labels in place of its own, and no more of them than it had."""
    written = [label if label.isidentifier() else json.dumps(label) for label in labels]

    def replacement(line: re.Match[str]) -> str:
        count = len(line[1].split(","))
        return f"models: [{', '.join(written[:count])}]"

    return _MODELS_LINE.sub(replacement, suite)


def _without_baseline_rules(suite: str) -> str:
    return _BASELINE_RULE.sub(r"\1# - {regression: true}  # first record one, with --llmeval-update-baseline", suite)


def _schema_path(root: Path, name: str) -> Path:
    return root / "evals" / "schemas" / f"{name}.json"


def _with_schema(text: str, folder: Path, schema: Path) -> str:
    relative = Path(os.path.relpath(schema, folder)).as_posix()
    return f"# yaml-language-server: $schema={relative}\n{text}"


def _create(path: Path, text: str) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return f"kept     {shown(path)}"
    return f"created  {shown(path)}"
