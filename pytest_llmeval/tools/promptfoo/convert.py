"""Prompts and tests, and the two files that come of them."""

import itertools
import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import plural, printable
from pytest_llmeval.files.disk import shown, write_text
from pytest_llmeval.files.records import Reading, read_records
from pytest_llmeval.files.text import read_text
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.checks.case import ChecksCase
from pytest_llmeval.kinds.config import SUITE_SUFFIX
from pytest_llmeval.model.calls import Json
from pytest_llmeval.suite.settings import SETTINGS_FILE
from pytest_llmeval.tools.promptfoo.assertions import JUDGED, checks_of, in_cell
from pytest_llmeval.tools.promptfoo.providers import model_of
from pytest_llmeval.tools.promptfoo.source import FILE, NotCarried, Source, as_written, files_of, inlined, load

_IS_A_PATH = re.compile(r"file://.*|[^\s{}]+\.(txt|md|j2|json|ya?ml|py|js|ts)(:\w+)?")
_FIELDS = ChecksCase.model_fields.keys() - {"question", "context", "reference"}
_RESERVED = {
    *_FIELDS,
    "checks",
    "messages",
    *(name for field in _FIELDS for name in ChecksCase.synonyms.get(field, ())),
}
_RESERVED_IN_TEMPLATE = re.compile(rf"(\{{\{{\s*|\{{%[^%]*\b(?:in|if) )({'|'.join(_RESERVED)})\b")
_MOST_VARIANTS = 10_000


def import_promptfoo(path: Path, folder: Path) -> Iterator[str]:
    """Writes both files or neither, and says what it did."""
    name = path.stem.replace("promptfooconfig", "").strip(".-_") or "promptfoo"
    targets = folder / SETTINGS_FILE, folder / f"{name}{SUITE_SUFFIX}"
    for target in filter(Path.exists, targets):
        raise ConfigError(f"{shown(target)} exists, and is never overwritten. Choose another folder with --out=DIR.")
    source = Source(path)
    if not isinstance(config := source.config, dict) or not config.keys() & {"prompts", "tests"}:
        raise ConfigError(f"{shown(path)} has no `prompts` or `tests`. Give the path of a promptfoo configuration.")
    settings, suite = _converted(source)
    left = "".join(f"# {' '.join(printable(each).split())}\n" for each in source.left)
    comments = left and f"# Not carried over from {printable(path.name)}:\n{left}\n"
    for target, opening, content in zip(targets, ("", comments), (settings, suite), strict=True):
        write_text(
            target, opening + yaml.safe_dump(as_written(content), allow_unicode=True, sort_keys=False, width=120)
        )
        yield f"created  {shown(target)}"
    yield ", ".join(plural(len(suite[f"{noun}s"]), noun) for noun in ("case", "prompt", "model")) + "."
    if source.left:
        yield f"\nNot carried over, and so not checked ({len(source.left)}; they are comments in the suite):"
        yield from (f"- {each}" for each in source.left)
    yield "\nNext: `llmeval check`, then `pytest --llmeval`."


def _converted(source: Source) -> tuple[Json, Json]:
    config, place = source.config, source.place
    models: Json = {}
    for entry, where in _opened(source, config.get("providers") or config.get("targets"), place / "providers"):
        with source.carrying(where, entry):
            label, spec = model_of(source, entry, where)
            models[label if label not in models else f"{label}-{len(models) + 1}"] = spec
    usual, at = next(_opened(source, config.get("defaultTest"), place / "defaultTest"), (dict[str, Any](), place))
    shared = _checks(source, usual, at)
    cases = [
        case
        for test, where in _opened(source, config.get("tests") or [{}], place / "tests")
        for case in _cases(source, test, where, usual, bool(shared))
    ]
    suite = {"kind": "checks", "models": list(models), "prompts": _prompts(source), "checks": shared, "cases": cases}
    options = config.get("evaluateOptions") or {}
    suite |= {"repeats": options["repeat"]} if "repeat" in options else {}
    source.leave_others(options, ("repeat", "showProgressBar"), place / "evaluateOptions")
    known = "description providers targets prompts tests defaultTest evaluateOptions assertionTemplates".split()
    source.leave_others(config, known, place)
    settings: Json = {"models": models}
    if any(
        key.removeprefix("not_") in JUDGED
        for own in (shared, *(c.get("checks", ()) for c in cases))
        for check in own
        for key in check
    ):
        with source.carrying(at, grader := (usual.get("options") or {}).get("provider")):
            settings["judge"] = model_of(source, grader, at)[1] if grader else next(iter(models), None)
        if not grader:
            source.leave(place, "no grader is named, so the first model judges. Set `judge` in llmeval.yaml")
    return settings, _renamed(suite)


def _renamed(value: Any) -> Any:
    """A variable named like a case's own field gets a prefix, in every template too."""
    if isinstance(value, dict):
        return {key: _renamed(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_renamed(each) for each in value]
    return _RESERVED_IN_TEMPLATE.sub(r"\1var_\2", value) if isinstance(value, str) and "{" in value else value


def _opened(source: Source, given: Any, place: Place) -> Iterator[tuple[Any, Place]]:
    """Its entries, with those of each file that it names."""
    for entry, where in source.entries(given, place):
        if not (isinstance(entry, str) and (entry.startswith(FILE) or place.keys[-1:] != ("providers",))):
            yield entry, where
            continue
        with source.carrying(where, entry):
            for path in files_of(entry, where):
                if path.suffix.lower() in (".yaml", ".yml", ".json"):
                    yield from source.entries(*load(path))
                else:
                    rows = read_records(path, Reading(lambda cells: 0))
                    yield from ((_test_in(row), Place(at, path.parent)) for at, row in rows)


def _test_in(row: Json) -> Json:
    if row.keys() & {"vars", "assert"}:
        return row
    own = {name: value for name, value in row.items() if name.startswith("__") and value}
    expected = [in_cell(own.pop(name)) for name in list(own) if re.fullmatch(r"__expected\d*", name)]
    given = {name: value for name, value in row.items() if not name.startswith("__")}
    return {"vars": given, "assert": expected, **{name.removeprefix("__"): value for name, value in own.items()}}


def _checks(source: Source, test: Json, place: Place) -> list[Json]:
    options = test.get("options") or {}
    source.leave_others(test, ("vars", "assert", "description", "options", "metadata"), place)
    source.leave_others(options, ("provider", "disableVarExpansion"), place / "options")
    if "transform" in options and test.get("assert"):
        source.leave(place / "assert", "these apply to a transformed answer", test["assert"])
        return []
    return checks_of(source, test.get("assert"), place / "assert")


def _cases(source: Source, test: Json, place: Place, usual: Json, has_shared: bool) -> Iterator[Json]:
    with source.carrying(place, test):
        options = {**(usual.get("options") or {}), **(test.get("options") or {})}
        checks = _checks(source, {**test, "options": options}, place)
        if not (checks or has_shared):
            raise NotCarried("nothing is left to check in this test")
        given = {**inlined(usual.get("vars") or {}, place), **inlined(test.get("vars") or {}, place)}
        # As promptfoo does, a list of texts makes a test of each.
        variants = [
            value
            if isinstance(value, list)
            and value
            and isinstance(value[0], str)
            and not options.get("disableVarExpansion")
            else [value]
            for value in given.values()
        ]
        if math.prod(map(len, variants)) > _MOST_VARIANTS:
            raise NotCarried(f"its lists make over {_MOST_VARIANTS:,} tests")
        for values in itertools.product(*variants):
            own = {
                "var_" * (name in _RESERVED) + name: inlined(value, place)
                for name, value in zip(given, values, strict=True)
            }
            notes = {"description": test.get("description"), **(test.get("metadata") or {})}
            yield {
                **{k: v for k, v in notes.items() if v and k not in _RESERVED},
                **own,
                **({"checks": checks} if checks else {}),
            }


def _prompts(source: Source) -> list[Json]:
    given, place, prompts = source.config.get("prompts"), source.place / "prompts", list[Json]()
    if isinstance(given, dict) and not given.keys() & {"id", "raw"}:
        given = [{"id": name, "label": label} for name, label in given.items()]
    for entry, where in source.entries(given, place):
        with source.carrying(where, entry):
            keys = {"raw": entry} if isinstance(entry, str) else entry
            source.leave_others(keys, ("id", "raw", "label"), where)
            for name, template in _templates(keys.get("raw") or keys["id"], where):
                name = keys.get("label") or name or f"prompt{len(prompts) + 1}"
                is_taken = any(each["name"] == name for each in prompts)
                prompts.append({"name": name + f"-{len(prompts) + 1}" * is_taken, "template": template})
    return prompts


def _templates(text: str, place: Place) -> Iterator[tuple[str, Any]]:
    if not _IS_A_PATH.fullmatch(text):
        yield "", _chat_or_text(text)
        return
    for path in files_of(text, place):
        if path.suffix.lower() in (".yaml", ".yml") and isinstance(listed := load(path)[0], list):
            yield from [(path.stem, listed)] if isinstance(listed[0], dict) else (("", each) for each in listed)
        else:
            parts = re.split(r"\n---\n", read_text(path)) if path.suffix.lower() == ".txt" else [read_text(path)]
            yield from ((path.stem, _chat_or_text(part.strip())) for part in parts if part.strip())


def _chat_or_text(text: str) -> Any:
    # In JSON, `{{ name | dump }}` stands for a quoted text.
    with suppress(ValueError, RecursionError):
        chat = json.loads(re.sub(r"\{\{\s*(\w+)\s*\|\s*dump\s*\}\}", r'"{{\1}}"', text))
        if isinstance(chat, list) and all(isinstance(each, dict) and "role" in each for each in chat):
            return chat
    if re.match(r'\s*\[\s*\{\s*"role"', text):
        raise NotCarried("a chat prompt with loops must be written as `turns` or `history`")
    return text
