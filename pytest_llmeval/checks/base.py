"""What a check is, and how one is found by name."""

import pkgutil
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from pytest_llmeval.checks.values import Reader
from pytest_llmeval.core.text import shorten
from pytest_llmeval.files.template import as_text
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.score import Score as Score

CaseFields = Mapping[str, Any]
"""The case's fields and the check's own settings. Any may be absent."""
CheckFunction = Callable[[Sample, CaseFields, Judging], Awaitable[Score]]


@dataclass(frozen=True)
class Check:
    function: CheckFunction
    judgements: tuple[Judgement, ...]
    takes: Reader | None = None
    """Reads its value, which arrives as `case["value"]`. Only a check that has this can be listed in a suite."""
    options: dict[str, Reader] = field(default_factory=dict)
    needs: tuple[str, ...] = ()
    """Without a value, the case must have one of these fields."""
    uses_search: bool = False
    reads_tools: bool = False
    of_each: bool = False
    """It holds for each reply of a conversation, and each member of a list, and not for them run together."""
    is_scored: bool = False
    """Its metric is its value, and not whether it passed."""

    def __call__(self, sample: Sample, case: CaseFields, judge: Judging) -> Awaitable[Score]:
        return self.function(sample, case, judge)


def check(*judgements: Judgement, **keywords: Any) -> Callable[[CheckFunction], Check]:
    """Names what a check asks, so that its judges are seated before any call. A failed call raises Unscored.

    The keywords are the fields of Check, and any other is an option, given with its reader.
    """
    own = {name: keywords.pop(name) for name in keywords.keys() & Check.__dataclass_fields__}
    return lambda function: Check(function, judgements, options=keywords, **own)


def expected(case: CaseFields, holds: bool, what: str, got: str) -> Score:
    """Worded for the check or for its opposite, whichever was asked for."""
    subject = f"`{case['path']}`" if case.get("path") else "it"
    reason = f"Expected {subject} {'not ' * bool(case.get('negated'))}{what}, and got {got}."
    return Score(holds, "pass" if holds else "fail", reason)


def invalid(reason: str, label: str = "invalid") -> Score:
    return Score(False, label, reason, is_valid=False)


def quote(*values: Any, last: str = "or") -> str:
    *others, final = [f"'{shorten(as_text(value)[:1000], 160)}'" for value in values[:12]] or ["nothing"]
    return f"{', '.join(others)} {last} {final}" if others else final


@cache
def all_checks() -> dict[str, Check]:
    """Every check of every module in this folder."""
    modules = (
        import_module(f"{__package__}.{each.name}") for each in pkgutil.iter_modules([str(Path(__file__).parent)])
    )
    return {name: each for module in modules for name, each in vars(module).items() if isinstance(each, Check)}
