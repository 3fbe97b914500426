"""A function of the user's as a check."""

import asyncio
import inspect
import numbers
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from pytest_llmeval.checks import values
from pytest_llmeval.checks.base import CaseFields, Check, Score, check
from pytest_llmeval.checks.fingerprint.columns import columns_read_by
from pytest_llmeval.checks.fingerprint.walk import fingerprint
from pytest_llmeval.checks.own_judge import OwnJudge, Verdict
from pytest_llmeval.core.errors import Unscored, with_place
from pytest_llmeval.core.secrets import redact_error
from pytest_llmeval.core.text import encodable
from pytest_llmeval.core.threads import in_thread
from pytest_llmeval.files.cells import typed
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.prompts.rubrics import RUBRIC
from pytest_llmeval.model.answer import Answer, CaseArgument
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.providers.apps.function import awaited, import_function

_SECONDS = 120
_SECONDS_WITH_A_JUDGE = 1800
THRESHOLD = 0.5


@dataclass(frozen=True)
class _Function:
    """Baselines hold a hash of its repr, and so of these names."""

    name: str = field(repr=False)
    version: str
    """Of all the code that decides its score, so that a baseline is checked again after an edit."""
    call: Callable[..., Any] = field(repr=False)

    @property
    def takes_judge(self) -> bool:
        return _takes_judge(self.call)

    def may_read(self, column: str) -> bool:
        columns = columns_read_by(self.call.__code__) if inspect.isfunction(self.call) else None
        return columns is None or column in columns


def _read_function(given: Any, folder: Path) -> _Function:
    if callable(given):
        return _Function(getattr(given, "__name__", "python"), fingerprint(_imported(given, folder)), given)
    name = values.text(given, folder)
    if ":" not in name:
        raise ValueError(f"'{name}' names no function. Write it as package.module:name")
    return _named_function(name, folder, id(folder))


@lru_cache(maxsize=256)
def _named_function(name: str, folder: Path, loading: int) -> _Function:
    """Every case may name it, so it is read once for each loading of a suite, which has a `folder` object to itself."""
    function = _imported(name, folder)
    return _Function(name, fingerprint(function), function)


def _imported(given: str | Callable[..., Any], folder: Path) -> Callable[..., Any]:
    try:
        function = import_function(given, str(folder))
        inspect.signature(function).bind("", {}, **({"judge": None} if _takes_judge(function) else {}))
    except Exception as error:
        raise ValueError(f"{given} cannot be called with an answer and a case ({with_place(error)})") from None
    return function


def _takes_judge(function: Callable[..., Any]) -> bool:
    return "judge" in inspect.signature(function).parameters


@check(takes=_read_function, threshold=values.share, is_scored=True)
async def python(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    function: _Function = case["value"]
    answer = Answer.of(sample)
    columns = CaseArgument(typed(case["columns"]))
    given = {"judge": OwnJudge(judge, sample, case)} if function.takes_judge else {}
    try:
        async with asyncio.timeout(_SECONDS_WITH_A_JUDGE if given else _SECONDS):
            returned = await in_thread(lambda: _call(function, answer, columns, given))
    except TimeoutError:
        raise Unscored(
            f"the check {function.name} took over {_SECONDS_WITH_A_JUDGE if given else _SECONDS} s"
        ) from None
    if given and (failure := given["judge"].failure):
        raise failure
    return _as_score(returned, function.name, case.get("threshold", THRESHOLD))


@cache
def python_with_a_judge() -> Check:
    """Only a function that asks for the judge needs one seated, and has a metric that a judge has a part in."""
    return replace(python, judgements=(RUBRIC,))


def _call(function: _Function, answer: Answer, case: CaseArgument, given: dict[str, OwnJudge]) -> Any:
    try:
        return awaited(function.call(answer, case, **given))
    except Unscored:
        raise
    except BaseException as error:  # sys.exit and pytest.skip among them
        raise Unscored(redact_error(f"the check {function.name} raised {with_place(error)}")) from None


def _as_score(returned: Any, name: str, threshold: float) -> Score:
    """A function returns a bool or a number, alone or with a reason."""
    value = returned
    reason = ""
    if isinstance(returned, tuple) and len(returned) == 2:
        value, reason = returned
    if isinstance(value, Verdict):
        reason = reason or value.reason
        value = value.passed
    is_numpy_scalar = type(value).__module__ == "numpy" and not value.shape
    if is_numpy_scalar:
        value = value.item()
    if not isinstance(value, numbers.Real) or not 0 <= float(value) <= 1:
        raise Unscored(f"the check {name} returned {returned!r:.60}. Return a bool or a score from 0 to 1")
    passed = value if isinstance(value, bool) else float(value) >= threshold
    reason = encodable(str(reason or f"{name} returned {value}."))
    return Score(passed, "pass" if passed else "fail", reason, float(value))
