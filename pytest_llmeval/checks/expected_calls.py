"""The tool calls that a user expects: how they are written, and which actual calls fit them."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from pytest_llmeval.checks import values
from pytest_llmeval.checks.structured import is_same
from pytest_llmeval.core.errors import nearest
from pytest_llmeval.core.text import shorten
from pytest_llmeval.files.cells import as_text, unpacked
from pytest_llmeval.files.fields import to_tags

_ARGUMENT_KEYS = ("args", "arguments", "kwargs", "input_parameters", "inputParameters")
_CALL_KEYS = {"name", "id", "type", "description", "reasoning", "output", *_ARGUMENT_KEYS}
"""DeepEval saves the last three named ones, which say nothing of what is called."""
_ABSENT = object()


class ActualCall(NamedTuple):
    name: str
    args: Any
    """A mapping, unless the system wrote something else."""

    def __str__(self) -> str:
        return _show_call(self.name, self.args)


@dataclass(frozen=True, repr=False)
class ExpectedCall:
    name: str
    """It may hold wildcards."""
    args: dict[str, Any]
    """A call may have others too."""

    def __str__(self) -> str:
        return _show_call(self.name, self.args)

    def __repr__(self) -> str:
        """Baselines hold a hash of this very text."""
        return f"_Wanted(name={self.name!r}, args={self.args!r})"

    def matches(self, call: ActualCall) -> bool:
        return fnmatchcase(call.name, self.name) and not self.differences(call)

    def differences(self, call: ActualCall) -> list[str]:
        """A phrase for each argument that is not as expected."""
        given = call.args if isinstance(call.args, dict) else {}
        differences = []
        for key, wanted in self.args.items():
            if not _accepts(wanted, given.get(key, _ABSENT)):
                got = _show_value(given[key]) if key in given else "missing"
                differences.append(f"`{key}` is {got}, not {_show_value(wanted)}")
        return differences


def _accepts(wanted: Any, got: Any) -> bool:
    """`{one_of: [...]}` lists what will do, at any depth. A null among them lets the argument be left out.

    Further keys are free at any depth.
    """
    if _is_a_choice(wanted):
        if got is _ABSENT:
            got = None
        return any(_accepts(choice, got) for choice in wanted["one_of"])
    if isinstance(wanted, dict) and isinstance(got, dict):
        return all(_accepts(wanted[key], got.get(key, _ABSENT)) for key in wanted)
    if isinstance(wanted, list) and isinstance(got, list):
        return len(wanted) == len(got) and all(map(_accepts, wanted, got))
    return is_same(wanted, got)


def _is_a_choice(wanted: Any) -> bool:
    return isinstance(wanted, dict) and wanted.keys() == {"one_of"} and isinstance(wanted["one_of"], list)


def _show_value(value: Any) -> str:
    as_json = as_text([value])[1:-1]  # within a list, a text keeps its quotes and a null its name
    return shorten(as_json, 120)


def _show_call(name: str, args: Any) -> str:
    if isinstance(args, dict):
        args = ", ".join(f"{key}={_show_value(value)}" for key, value in args.items())
    return shorten(f"{name}({args})", 240)


def read_calls(given: Any, folder: Path) -> list[ExpectedCall]:
    listed = unpacked(given)
    if isinstance(listed, str):
        listed = to_tags(values.text(listed, folder))
    if not isinstance(listed, list):
        listed = [listed]
    return [_read_call(call, folder) for call in listed]


def _read_call(given: Any, folder: Path) -> ExpectedCall:
    if not isinstance(given, dict):
        return ExpectedCall(values.text(given, folder), {})
    call = given.get("function", given)  # as OpenAI's replies hold one
    if not isinstance(call, dict):
        raise ValueError("a call is a name, or a `name` with a mapping of `args`")
    if unknown := call.keys() - _CALL_KEYS:
        key = min(unknown, key=str)
        raise ValueError(f"a call has no '{key}'. {nearest(key, ('name', 'args')).rstrip('.')}")
    args = _read_arguments(call)
    if not call.get("name") or not isinstance(args, dict):
        raise ValueError("a call is a name, or a `name` with a mapping of `args`")
    return ExpectedCall(values.text(call["name"], folder), args)


def _read_arguments(call: dict[str, Any]) -> Any:
    for key in _ARGUMENT_KEYS:
        if args := call.get(key):
            return {} if args == "{}" else unpacked(args)
    return {}


def pair_calls(wanted: list[ExpectedCall], calls: list[ActualCall]) -> dict[int, int]:
    """For the position of each call that was expected, that of its expectation, in as many pairs as there can be.

    Taking the first call that fits would let a loose expectation use up a strict one's call. So an expectation that
    finds its call taken asks the holder to move to another (Kuhn's augmenting paths).
    """
    fitting = []
    for expectation in wanted:
        fitting.append([position for position, call in enumerate(calls) if expectation.matches(call)])
    holder_of: dict[int, int] = {}

    def find_call(expectation: int, tried: set[int]) -> bool:
        for call in fitting[expectation]:
            if call in tried:
                continue
            tried.add(call)
            if call not in holder_of or find_call(holder_of[call], tried):
                holder_of[call] = expectation
                return True
        return False

    for position in range(len(wanted)):
        find_call(position, set())
    return holder_of
