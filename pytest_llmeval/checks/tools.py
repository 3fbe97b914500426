"""Checks on the tools that a system called."""

from difflib import SequenceMatcher

from pytest_llmeval.checks import values
from pytest_llmeval.checks.base import CaseFields, Score, check, expected
from pytest_llmeval.checks.expected_calls import ActualCall, ExpectedCall, pair_calls, read_calls
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.model.sample import Sample

_CALLS_SHOWN = 20
_FORBIDDEN_CALLS_SHOWN = 5


@check(takes=read_calls, in_order=values.flag, only=values.flag, reads_tools=True)
async def tools(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """Its opposite is that none of them was called."""
    wanted: list[ExpectedCall] = case["value"]
    calls = [ActualCall(call["name"], call["args"]) for call in sample.tool_calls]
    if case.get("negated"):
        return _any_was_called(wanted, calls, case)
    pairs = pair_calls(wanted, calls)
    spare_calls = [call for position, call in enumerate(calls) if position not in pairs]
    met = set(pairs.values())
    for position, expectation in enumerate(wanted):
        if position not in met:
            return Score(False, "fail", _why_unmet(expectation, calls, spare_calls))
    made = _listing(calls[:_CALLS_SHOWN]) or "no call"
    if case.get("in_order") and not _are_in_order(wanted, calls):
        return expected(case, False, f"to call {_names(wanted, ', then ')}", made)
    called_too_much = case.get("only") and spare_calls
    return expected(case, not called_too_much, f"to call only {_names(wanted, ', ') or 'nothing'}", made)


def _any_was_called(wanted: list[ExpectedCall], calls: list[ActualCall], case: CaseFields) -> Score:
    matching = []
    for call in calls:
        if any(expectation.matches(call) for expectation in wanted):
            matching.append(call)
    made = _listing(matching[:_FORBIDDEN_CALLS_SHOWN])
    return expected(case, bool(matching), f"to call {_names(wanted, ' or ')}", made)


def _are_in_order(wanted: list[ExpectedCall], calls: list[ActualCall]) -> bool:
    """Other calls may come between."""
    met = 0
    for call in calls:
        if met < len(wanted) and wanted[met].matches(call):
            met += 1
    return met == len(wanted)


def _why_unmet(wanted: ExpectedCall, calls: list[ActualCall], spare_calls: list[ActualCall]) -> str:
    if not calls:
        return f"Expected a call of {wanted}, and there was no call."
    if not spare_calls:
        return f"Expected a call of {wanted}, and there was no further call."

    def closeness(call: ActualCall) -> tuple[float, int]:
        """By its name first, and then by its arguments."""
        return SequenceMatcher(None, wanted.name, call.name).ratio(), -len(wanted.differences(call))

    nearest = max(spare_calls, key=closeness)
    difference = "; ".join(wanted.differences(nearest)) if nearest.name == wanted.name else "another tool"
    return f"Expected a call of {wanted}. The nearest was {nearest}: {difference}."


def _names(wanted: list[ExpectedCall], separator: str) -> str:
    return separator.join(expectation.name for expectation in wanted)


def _listing(calls: list[ActualCall]) -> str:
    return ", ".join(map(str, calls))


@check(takes=values.count, reads_tools=True)
async def max_tool_calls(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    made = len(sample.tool_calls)
    return expected(case, made <= case["value"], f"to make at most {case['value']} tool calls", str(made))
