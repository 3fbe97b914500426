"""A suite's own judged check as a task, so that it is measured as the suite runs it."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pytest_llmeval.checks.base import CaseFields
from pytest_llmeval.checks.listing import Listed, read_checks, run_checks
from pytest_llmeval.core.errors import ConfigError, Unscored, nearest
from pytest_llmeval.core.text import normalize
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.config import SUITE_SUFFIX
from pytest_llmeval.kinds.findings import fields_for_checks
from pytest_llmeval.model.calls import Inputs
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.transcript import steps_of_calls
from pytest_llmeval.suite.loading import may_hold_suites
from pytest_llmeval.suite.suite import Suite
from pytest_llmeval.tools.calibrate.tasks import PASS_OR_FAIL, Opinion, Task


def find_suite(name: str) -> Path:
    """By its file, or by its name in or below the current folder."""
    if Path(name).is_file():
        return Path(name).resolve()
    found = []
    for folder, subfolders, files in os.walk(Path.cwd()):
        subfolders[:] = [each for each in subfolders if may_hold_suites(Path(folder, each))]
        found += [Path(folder, file) for file in files if file.endswith(SUITE_SUFFIX)]
    named = [path for path in found if path.name == name + SUITE_SUFFIX]
    if len(named) != 1:
        others = nearest(name, (path.name.removesuffix(SUITE_SUFFIX) for path in found))
        raise ConfigError(f"--suite: {len(named)} suites are named '{name}' here. {others} Or give its file.")
    return named[0]


@dataclass(frozen=True)
class SuiteTask(Task):
    suite: Suite = field(kw_only=True)
    name: str = field(kw_only=True)
    wording: str | None = field(default=None, kw_only=True)
    """In place of the rubric that the suite has."""

    @property
    def is_rating(self) -> bool:
        return self.spellings is not PASS_OR_FAIL

    def judgements(self, examples: Iterable[Inputs]) -> list[Judgement]:
        return list(self.check.judgements)

    def with_labels(self, words: Sequence[str]) -> "SuiteTask":
        """People may have graded on the check's scale, or only said whether each answer should pass."""
        scale = _first_named(self.suite, self.name).settings.get("scale")
        if not scale or not all(word.isdigit() for word in words):
            return self
        steps = range(min(scale), max(scale) + 1)
        return replace(self, spellings=dict.fromkeys(map(str, steps), ()))

    async def ask(self, inputs: Inputs, judge: Judging) -> Opinion:
        checks, fields = self.exam_of(inputs)
        findings = await run_checks(checks, sample_of(inputs), fields, judge)
        failed = [finding for finding in findings if finding.passed is False]
        unknown = [finding for finding in findings if finding.passed is None]
        if unknown and not failed:
            raise Unscored(unknown[0].reason)
        reason = (failed or findings)[0].reason or ""
        if self.is_rating:
            return Opinion(f"{min(finding.score or 0 for finding in findings):g}", reason)
        return Opinion(self.label_for(not failed), reason)

    def exam_of(self, inputs: Inputs) -> tuple[list[Listed], CaseFields]:
        """Those of the suite's case, if the example is one. What the example itself says goes first."""
        own: dict[str, Any] = {name: text for name, text in inputs.items() if text and name != "answer"}
        if "context" in own:
            own["context"] = [own["context"]]
        case = self._case_of(inputs)
        fields = fields_for_checks(case) if case else {"columns": {}}
        columns = {**fields["columns"], **inputs}
        checks = _named_in(self.suite, case, self.name) if case and self.wording is None else []
        checks = checks or [listed.filled(columns) for listed in self.as_written()]
        if not checks:
            raise ConfigError(f"only some cases have the check {self.name}, and this is none of them. Give its `id`")
        return checks, fields | own | {"columns": columns}

    def as_written(self) -> list[Listed]:
        """The suite's entries of that name, before a case fills them in."""
        entries = self.suite.config.checks
        if self.wording is not None:
            entries = [{**entry, "rubric": self.wording} for entry in entries if self._is_its_rubric(entry)]
        place = self.suite.place / "checks"
        return [listed for listed in read_checks(entries, str(place), place.folder) if listed.name == self.name]

    @property
    def rubric(self) -> str | None:
        """As the suite words it. None unless the check is one rubric in one text."""
        texts = [entry["rubric"] for entry in self.suite.config.checks if self._is_its_rubric(entry)]
        return texts[0] if len(texts) == len(self.as_written()) == 1 and isinstance(texts[0], str) else None

    def _is_its_rubric(self, entry: object) -> bool:
        return isinstance(entry, dict) and "rubric" in entry and entry.get("name", "rubric") == self.name

    def _case_of(self, inputs: Inputs) -> Case | None:
        question = normalize(inputs.get("question", ""))
        cases = [case for case in self.suite.cases if case.id == inputs.get("id")]
        cases = cases or [case for case in self.suite.cases if question and normalize(case.display_title()) == question]
        return cases[0] if len(cases) == 1 else None


def sample_of(inputs: Inputs) -> Sample:
    try:
        steps = steps_of_calls(json.loads(inputs["tool_calls"])) if inputs.get("tool_calls") else None
    except ValueError:
        raise ConfigError("`tool_calls` is not a list of calls in JSON. Export the answers again") from None
    context = inputs["context"].split("\n\n") if inputs.get("context") else None
    return Sample(inputs["answer"], context=context, steps=steps)


def task_of(suite: Suite, name: str | None) -> SuiteTask:
    judged = [each for each in suite.check_names if each not in suite.exact_checks and "[" not in each]
    if name is None and len(judged) == 1:
        [name] = judged
    if name is None or name not in judged:
        raise ConfigError(
            f"--check: name a check of '{suite.name}' that a judge decides. {nearest(name or '', judged)}"
        )
    return SuiteTask(_first_named(suite, name).check, ("answer",), PASS_OR_FAIL, suite=suite, name=name)


def _named_in(suite: Suite, case: Case, name: str) -> list[Listed]:
    checks = suite.checks.of(case)
    return [listed for listed in checks.in_order() if listed.name == name] if checks else []


def _first_named(suite: Suite, name: str) -> Listed:
    return next(listed for case in suite.cases for listed in _named_in(suite, case, name) if listed.check.judgements)
