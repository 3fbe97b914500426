"""What a check is, and how one is found by name."""

import pkgutil
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from pytest_llmeval.checks.values import Reader
from pytest_llmeval.core.text import shorten
from pytest_llmeval.files.cells import as_text
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.model.metric import Scale
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.score import Score as Score

CaseFields = Mapping[str, Any]
"""The case's fields and the check's own settings. Any may be absent."""
CheckFunction = Callable[[Sample, CaseFields, Judging], Awaitable[Score]]

_MOST_QUOTED = 12


class Grading(NamedTuple):
    """Of a check whose metric is a score, beside whether it passed."""

    scale: Scale
    criteria: Sequence[Scale] = ()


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
    of_members: bool = False
    """It holds for each member of a list, though for a conversation as a whole."""
    reads_null: bool = False
    """A null at its `path` is a value to it. Any other check has nothing to read there."""
    reads_json: bool = False
    """A list that its `path` leads to is one JSON value to it, and is not checked member by member."""
    takes_one_value: bool = False
    """A list that it is given is the one value expected, as in `equals: [a, b]`, and not several."""
    is_given_the_answer: bool = False
    """Its value is what the system should say, so a system that is shown it need only copy."""
    is_scored: bool = False
    """Its metric is its value, and not whether it passed."""
    silent_values: tuple[Any, ...] = ()
    """Those with which it asks for a reply that says nothing."""
    grading: Callable[[Mapping[str, Any]], Grading | None] | None = None
    """From its settings, once they are read. It raises ValueError for those that cannot go together."""

    @property
    def sees_tool_calls(self) -> bool:
        """A judge is shown them, and a function of the user's is given them."""
        return self.reads_tools or self.is_scored or bool(self.judgements)

    def __call__(self, sample: Sample, case: CaseFields, judge: Judging) -> Awaitable[Score]:
        return self.function(sample, case, judge)


def check(*judgements: Judgement, **keywords: Any) -> Callable[[CheckFunction], Check]:
    """Names what a check asks, so that its judges are seated before any call. A failed call raises Unscored.

    The keywords are the fields of Check, and any other is an option, given with its reader.
    """
    fields = {}
    options = {}
    for name, value in keywords.items():
        if name in Check.__dataclass_fields__:
            fields[name] = value
        else:
            options[name] = value
    return lambda function: Check(function, judgements, options=options, **fields)


def expected(case: CaseFields, holds: bool, what: str, got: str) -> Score:
    """Worded for the check or for its opposite, whichever was asked for."""
    subject = f"`{case['path']}`" if case.get("path") else "it"
    if case.get("negated"):
        what = f"not {what}"
    return Score(holds, "pass" if holds else "fail", f"Expected {subject} {what}, and got {got}.")


def invalid(reason: str, label: str = "invalid") -> Score:
    """For a reply that can pass neither the check nor its opposite."""
    return Score(False, label, reason, is_valid=False)


def quote(*values: Any, last: str = "or") -> str:
    """As in `'a', 'b' or 'c'`."""
    if not values:
        return "nothing"
    if len(values) == 1:
        return _quote_one(values[0])
    *others, final = [_quote_one(value) for value in values[:_MOST_QUOTED]]
    return f"{', '.join(others)} {last} {final}"


def _quote_one(value: Any) -> str:
    opening = as_text(value)[:1000]  # shortening reads all that it is given
    return f"'{shorten(opening, 160)}'"


@cache
def all_checks() -> dict[str, Check]:
    """Every check of every module in this folder."""
    checks = {}
    for found in pkgutil.iter_modules([str(Path(__file__).parent)]):
        module = import_module(f"{__package__}.{found.name}")
        for name, member in vars(module).items():
            if isinstance(member, Check):
                checks[name] = member
    return checks
