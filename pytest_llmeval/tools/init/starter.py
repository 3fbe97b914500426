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
from pytest_llmeval.tools.schemas import SCHEMAS

_PACKAGE = Path(__file__).parents[2]
_TEMPLATES = Path(__file__).with_name("templates")
# A wheel carries the suites inside the package; a checkout has them beside it.
_BUNDLED = next((folder for folder in (_PACKAGE / "suites", _PACKAGE.parent / "suites") if folder.is_dir()), _PACKAGE)
_STARTER = "quickstart"
_MODELS_LINE = re.compile(r"^models: \[(.*)\].*$", re.MULTILINE)
_BASELINE_RULE = re.compile(r"^( +)- \{regression: true.*$", re.MULTILINE)


def bundled_names() -> list[str]:
    return sorted({path.parent.name for path in _BUNDLED.glob(f"*/*{SUITE_SUFFIX}")})


def start_project(root: Path, suite: str | None, models: list[str], judge: str | None, github: bool) -> Iterator[str]:
    if suite and suite not in bundled_names():
        raise ConfigError(f"there is no bundled suite '{suite}'. {nearest(suite, bundled_names())}")
    if bool(models) != bool(judge):
        raise ConfigError("--model and --judge go together. Give both, or neither for small local models.")
    schemas = {name: root / "evals" / "schemas" / f"{name}.json" for name in SCHEMAS}
    text = _template(SETTINGS_FILE).replace("{{models}}", _models(models, judge or "").rstrip("\n"))
    is_new = not (root / SETTINGS_FILE).exists()
    yield _create(root / SETTINGS_FILE, _with_schema(text, root, schemas["settings"]))
    for name, path in schemas.items():
        yield _create(path, json.dumps(SCHEMAS[name](), indent=1) + "\n")
    if suite or is_new or not github:  # a workflow for an existing project brings no suites with it
        yield from _copy_suite(suite or _STARTER, root, schemas["suite"])
    if github:
        yield _create(root / ".github" / "workflows" / "llmeval.yml", _template("github.yml"))
    yield "\nNext: `llmeval check`, then `pytest --llmeval`."
    if is_new and not models and not find_spec("torch"):
        yield "The models in llmeval.yaml need the `local` extra (torch). Install it, or name your own there."


def _template(name: str) -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8")


def _models(models: list[str], judge: str) -> str:
    if not models:
        return _template("local-models.yaml")
    labels = ["candidate", "rival", *(f"rival{number}" for number in range(2, len(models)))]
    specs = [*zip(labels, models, strict=False), ("grader", judge)]
    return "\n".join(f"  {label}: {spec if spec.startswith('{') else json.dumps(spec)}" for label, spec in specs)


def _copy_suite(name: str, root: Path, schema: Path) -> Iterator[str]:
    settings = load_settings(root, Overrides())
    judges = {spec.label for spec in settings.judge_specs()}
    labels = [label for label in settings.models if label not in judges] or list(settings.models)
    source, target = _BUNDLED / name, root / "evals" / ("" if name == _STARTER else name)
    # The starter's baseline and saved answers stand for its own tiny models, and for no others.
    is_as_bundled = name == _STARTER and _players(root) == _players(source)
    for path in sorted(source.rglob("*")):
        parts = path.relative_to(source).parts
        if not path.is_file() or path.name == SETTINGS_FILE or parts[0].startswith((".", "llmeval-report")):
            continue
        if path.name.endswith((".baseline.json", "-answers.csv")) and not is_as_bundled:
            continue
        text, copy = path.read_text(encoding="utf-8"), target.joinpath(*parts)
        if path.name.endswith(SUITE_SUFFIX):
            if "kind: arena" in text and len(labels) < 2:
                yield f"skipped  {shown(copy)}: an arena needs two models in {SETTINGS_FILE}"
                continue
            text = _with_schema(text if is_as_bundled else _pointed_at(labels, text), copy.parent, schema)
        yield _create(copy, text)


def _players(folder: Path) -> list[object]:
    models = load_settings(folder, Overrides()).models
    return [label in models and models[label].options for label in ("candidate", "rival")]


def _pointed_at(labels: list[str], suite: str) -> str:
    written = [label if label.isidentifier() else json.dumps(label) for label in labels]
    suite = _MODELS_LINE.sub(lambda line: f"models: [{', '.join(written[: line[1].count(',') + 1])}]", suite)
    return _BASELINE_RULE.sub(r"\1# - {regression: true}  # first record one, with --llmeval-update-baseline", suite)


def _with_schema(text: str, folder: Path, schema: Path) -> str:
    return f"# yaml-language-server: $schema={Path(os.path.relpath(schema, folder)).as_posix()}\n{text}"


def _create(path: Path, text: str) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return f"kept     {shown(path)}"
    return f"created  {shown(path)}"
