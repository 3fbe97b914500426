"""Checks on the tools that a system called."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pytest_llmeval.checks import values
from pytest_llmeval.checks.base import CaseFields, Score, check, expected
from pytest_llmeval.checks.structured import is_same
from pytest_llmeval.core.errors import nearest
from pytest_llmeval.core.text import shorten
from pytest_llmeval.files.cells import unpacked
from pytest_llmeval.files.fields import to_tags
from pytest_llmeval.files.template import as_text
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.sample import Sample

_ARGUMENTS = ("args", "arguments", "kwargs", "input_parameters")
_ABSENT = object()


@dataclass(frozen=True)
class _Wanted:
    name: str
    args: Json

    def differences(self, call: Json) -> list[str]:
        given = call["args"] if isinstance(call["args"], dict) else {}
        return [
            f"`{key}` is {_shown(given[key]) if key in given else 'missing'}, not {_shown(value)}"
            for key, value in self.args.items()
            if not _accepts(value, given.get(key, _ABSENT))
        ]

    def matches(self, call: Json) -> bool:
        return fnmatchcase(call["name"], self.name) and not self.differences(call)


def _accepts(wanted: Any, got: Any) -> bool:
    """`{one_of: [...]}` lists what will do, at any depth. A null among them lets the argument be left out."""
    if isinstance(wanted, dict) and wanted.keys() == {"one_of"} and isinstance(wanted["one_of"], list):
        return any(_accepts(each, None if got is _ABSENT else got) for each in wanted["one_of"])
    if isinstance(wanted, dict) and isinstance(got, dict):
        return got.keys() <= wanted.keys() and all(_accepts(wanted[key], got.get(key, _ABSENT)) for key in wanted)
    if isinstance(wanted, list) and isinstance(got, list):
        return len(wanted) == len(got) and all(map(_accepts, wanted, got))
    return is_same(wanted, got)


def _shown(value: Any) -> str:
    return shorten(as_text([value])[1:-1], 120)


def _called(name: str, args: Any) -> str:
    listed = ", ".join(f"{key}={_shown(value)}" for key, value in args.items()) if isinstance(args, dict) else args
    return shorten(f"{name}({listed})", 240)


def _calls(given: Any, folder: Path) -> list[_Wanted]:
    listed = unpacked(given)
    if isinstance(listed, str):
        listed = to_tags(values.text(listed, folder))
    return [_wanted(each, folder) for each in (listed if isinstance(listed, list) else [listed])]


def _wanted(given: Any, folder: Path) -> _Wanted:
    if not isinstance(given, dict):
        return _Wanted(values.text(given, folder), {})
    given = given.get("function", given)
    for key in given.keys() - {"name", "id", "type", *_ARGUMENTS}:
        raise ValueError(f"a call has no '{key}'. {nearest(key, ('name', 'args')).rstrip('.')}")
    args = unpacked(next((given[key] for key in _ARGUMENTS if given.get(key)), {}))
    if not given.get("name") or not isinstance(args := {} if args == "{}" else args, dict):
        raise ValueError("a call is a name, or a `name` with a mapping of `args`")
    return _Wanted(values.text(given["name"], folder), args)


def _paired(wanted: list[_Wanted], calls: list[Json]) -> dict[int, int]:
    """The most pairs of an actual call and an expected one. Greed would let a loose one take a strict one's call."""
    pairs: dict[int, int] = {}
    fits = [[at for at, call in enumerate(calls) if each.matches(call)] for each in wanted]

    def place(which: int, tried: set[int]) -> bool:
        for at in (at for at in fits[which] if at not in tried):
            tried.add(at)
            if at not in pairs or place(pairs[at], tried):
                pairs[at] = which
                return True
        return False

    for which in range(len(wanted)):
        place(which, set())
    return pairs


def _unmatched(wanted: _Wanted, free: list[Json], has_others: bool) -> str:
    missing = f"Expected a call of {_called(wanted.name, wanted.args)}"
    if not free:
        return f"{missing}, and there was no {'further ' * has_others}call."
    call = max(
        free,
        key=lambda each: (SequenceMatcher(None, wanted.name, each["name"]).ratio(), -len(wanted.differences(each))),
    )
    how = "; ".join(wanted.differences(call)) if call["name"] == wanted.name else "another tool"
    return f"{missing}. The nearest was {_called(call['name'], call['args'])}: {how}."


@check(takes=_calls, in_order=values.flag, only=values.flag, reads_tools=True)
async def tools(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """Its opposite is that none of them was called."""
    wanted, calls = case["value"], sample.tool_calls
    made = ", ".join(_called(call["name"], call["args"]) for call in calls[:20]) or "no call"
    if case.get("negated"):
        hits = [_called(call["name"], call["args"]) for call in calls if any(each.matches(call) for each in wanted)]
        return expected(case, bool(hits), f"to call {' or '.join(each.name for each in wanted)}", ", ".join(hits[:5]))
    pairs, remaining = _paired(wanted, calls), iter(calls)
    free = [call for at, call in enumerate(calls) if at not in pairs]
    for which in sorted(set(range(len(wanted))) - set(pairs.values())):
        return Score(False, "fail", _unmatched(wanted[which], free, bool(calls)))
    if case.get("in_order") and not all(any(map(each.matches, remaining)) for each in wanted):
        return expected(case, False, f"to call {', then '.join(each.name for each in wanted)}", made)
    is_spare = bool(case.get("only") and free)
    return expected(case, not is_spare, f"to call only {', '.join(each.name for each in wanted) or 'nothing'}", made)


@check(takes=values.count, reads_tools=True)
async def max_tool_calls(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    made = len(sample.tool_calls)
    return expected(case, made <= case["value"], f"to make at most {case['value']} tool calls", str(made))
