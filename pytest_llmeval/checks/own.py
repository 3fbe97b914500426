"""A function of the user's as a check."""

import asyncio
import inspect
import numbers
import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pytest_llmeval.checks import values
from pytest_llmeval.checks.base import CaseFields, Score, check
from pytest_llmeval.core.errors import Unscored, with_place
from pytest_llmeval.core.secrets import redact_error
from pytest_llmeval.core.text import digest, encodable
from pytest_llmeval.core.threads import in_thread
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.model.answer import Answer, CaseArgument
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.providers.apps.function import awaited, import_function

_SECONDS = 120


@dataclass(frozen=True)
class _Function:
    name: str
    version: str
    """Of its file, so that a baseline is checked again after an edit."""
    call: Callable[..., Any] = field(repr=False)


def _function(given: Any, folder: Path) -> _Function:
    if not callable(given) and ":" not in (given := values.text(given, folder)):
        raise ValueError(f"'{given}' names no function. Write it as package.module:name")
    try:
        function = import_function(given, str(folder))
        inspect.signature(function).bind("", {})
    except Exception as error:
        raise ValueError(f"{given} cannot be called with an answer and a case ({with_place(error)})") from None
    source = Path(getattr(inspect.getmodule(function), "__file__", None) or "")
    is_named = isinstance(given, str) and source.is_file()
    version = digest(source.read_bytes() if is_named else time.time_ns())
    return _Function(given if isinstance(given, str) else getattr(given, "__name__", "python"), version, function)


@check(takes=_function, threshold=values.number, is_scored=True)
async def python(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    function: _Function = case["value"]
    answer, columns = Answer.of(sample), CaseArgument(deepcopy(case["columns"]))
    try:
        async with asyncio.timeout(_SECONDS):
            given = await in_thread(lambda: _called(function, answer, columns))
    except TimeoutError:
        raise Unscored(f"the check {function.name} took over {_SECONDS} s") from None
    value, reason = given if isinstance(given, tuple) and len(given) == 2 else (given, "")
    value = value.item() if type(value).__module__ == "numpy" and not value.shape else value
    if not isinstance(value, numbers.Real) or not 0 <= float(value) <= 1:
        raise Unscored(f"the check {function.name} returned {given!r:.60}. Return a bool or a score from 0 to 1")
    passed = float(value) >= case.get("threshold", 0.5) if not isinstance(value, bool) else value
    said = encodable(str(reason or f"{function.name} returned {value}."))
    return Score(passed, "pass" if passed else "fail", said, float(value))


def _called(function: _Function, answer: Answer, case: CaseArgument) -> Any:
    try:
        return awaited(function.call(answer, case))
    except BaseException as error:  # sys.exit and pytest.skip among them
        raise Unscored(redact_error(f"the check {function.name} raised {with_place(error)}")) from None
