"""A world as a folder of files, and the package run on it."""

import json
import shutil
import subprocess
from contextlib import chdir
from dataclasses import dataclass
from unittest import mock

from isolation import forgetting_the_projects_imports

from pytest_llmeval import evaluate
from team.application import Deployed

_BASELINES = "*.baseline.json"
_ANSWERS = "*.answers.*.json"
_SETTINGS = {"models": {"prod": {"provider": "python", "function": "team.application:answer"}}}
_PYTHON_CHECK = """
def {name}(answer, case):
    # {comment}
    return not any(word in answer for word in {words})
"""


def seed_noise(seed):
    Deployed.runs = seed


@dataclass(frozen=True)
class Verdict:
    status: str
    reasons: list[str]
    text: str


def write(world, folder):
    """JSON is YAML too. A suite that is deleted takes its baseline with it."""
    for path in folder.glob("*.llmeval.yaml"):
        name = path.name.partition(".")[0]
        if name not in world.suites:
            for file in folder.glob(f"{name}.*"):
                file.unlink()
    (folder / "llmeval.yaml").write_text(json.dumps(_SETTINGS))
    code = ""
    for name, suite in world.suites.items():
        (folder / f"{name}.llmeval.yaml").write_text(json.dumps(_suite_keys(name, suite)))
        if check := suite.checks.get("polite"):
            code += _PYTHON_CHECK.format(name=name, comment=check.comment, words=sorted(check.words))
    (folder / "manners.py").write_text(code)


def _suite_keys(name, suite):
    return {
        "kind": "checks",
        "models": ["prod"],
        "prompts": [_without_nulls(vars(prompt)) for prompt in suite.prompts.values()],
        "cases": [_row(case, suite.has_ids) for case in suite.cases.values()],
        "checks": [_check_keys(check, name) for check in suite.checks.values()],
        "gate": _gate_keys(suite),
    }


def _row(case, has_id):
    row = {
        "id": f"c{case.ticket}" if has_id else None,
        "question": f"{case.wording} {case.ticket}",
        "details": f"Customer number {case.ticket} has written to us at some length.",
        "label": case.label,
    }
    return _without_nulls(row)


def _check_keys(check, suite_name):
    values = {"equals": "{{label}}", "python": f"manners:{suite_name}"}
    keys = {"name": check.name, check.type: values.get(check.type, sorted(check.words)), "path": check.path}
    if not check.is_gated:
        keys["gate"] = False
    return _without_nulls(keys)


def _gate_keys(suite):
    gate = suite.gate
    if not gate.is_binding:
        return "report"
    rules = {"category": [], "pass_rate": []}
    if gate.floor:
        rules["category"].append({"min": gate.floor})
    if gate.has_idle_rule:
        rules["pass_rate"].append({"min": 0})
    for metric in gate.compared:
        rules[metric].append(_without_nulls({"regression": True, "tolerance": gate.tolerance}))
    named = {suite.checks["category"].name: rules["category"], "pass_rate": rules["pass_rate"]}
    return {metric: listed for metric, listed in named.items() if listed}


def _without_nulls(keys):
    return {key: value for key, value in keys.items() if value is not None}


def ignore_answers(folder):
    (folder / ".gitignore").write_text(f"{_ANSWERS}\n")


def run(world, folder, unreachable=(), **flags):
    """Only the pages are left out, which no verdict reads."""
    Deployed.system = world.system
    Deployed.unreachable = unreachable
    Deployed.runs += 1
    Deployed.asked.clear()
    with (
        chdir(folder),
        forgetting_the_projects_imports(),
        mock.patch("sys.dont_write_bytecode", True),  # two edits within a second would share their bytecode
        mock.patch("pytest_llmeval.report.publish.render", lambda stored: None),
    ):
        finished = evaluate(folder, out=folder.parent / "report", cache=folder.parent / "cache", **flags)
    return Verdict(finished.status, finished.report["reasons"], " ".join(repr(finished).split()))


def copy(source, target, with_answers=True):
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target)
    if not with_answers:
        drop_answers(target)


def drop_answers(folder):
    for path in folder.glob(_ANSWERS):
        path.unlink()


def merge_baselines(ancestor, ours, theirs):
    """Into `ours`, as git would under the .gitattributes that an update wrote. Conflict markers are left in."""
    flags = ["--union"] if "merge=union" in (ours / ".gitattributes").read_text() else []
    names = {path.name for path in (*ours.glob(_BASELINES), *theirs.glob(_BASELINES))}
    for name in sorted(names):
        original = ancestor / name
        if (ours / name).exists() and (theirs / name).exists():
            if not original.exists():
                original = ancestor / "empty"
                original.touch()
            subprocess.run(["git", "merge-file", "-q", *flags, ours / name, original, theirs / name], check=False)
        elif original.exists():
            (ours / name).unlink(missing_ok=True)
        elif (theirs / name).exists():
            shutil.copy(theirs / name, ours / name)
