"""A worker's link to the controller, over an execnet channel. workers.py has the other end.

Each message is JSON, in which a named tuple travels as the list of its fields. The worker sends a numbered request, and
gets a `reply` or a `fault` of that number. Before that it may be sent any number of `call`s to make, and answers each.
"""

import json
import os
import threading
from dataclasses import asdict
from enum import StrEnum, auto
from pathlib import Path
from typing import Any

from pytest_llmeval.model.calls import Json, Message, Reply
from pytest_llmeval.model.function_call import FunctionCall, FunctionFailure, FunctionOutcome
from pytest_llmeval.model.own_tests import AnswerOutcome, CheckOutcome, OwnTest
from pytest_llmeval.plugin.link import (
    FurtherTry,
    Group,
    ItemVerdict,
    ListedCase,
    ListedItem,
    Schedule,
    SelectedEval,
    Selection,
    resolved,
)

CHANNEL = "llmeval_channel"


class Operation(StrEnum):
    """One for each method of a Link."""

    ITEMS = auto()
    CASES = auto()
    PLAN = auto()
    RESULT = auto()
    CHECK = auto()
    ANSWER = auto()
    CHECK_NAMES = auto()
    FURTHER_TRIES = auto()
    RECORD_TRY = auto()


class ChannelLink:
    def __init__(self, channel: Any, root: Path) -> None:
        self._channel = channel
        self._root = root
        self._lock = threading.Lock()
        self._requests = 0
        self._environment = dict(os.environ)

    def items(self, path: str) -> list[ListedItem]:
        return [ListedItem(*fields) for fields in self._ask(Operation.ITEMS, path)]

    def cases(self, group: Group) -> list[ListedCase]:
        return [ListedCase(*fields) for fields in self._ask(Operation.CASES, group)]

    def plan(self, selection: Selection) -> Schedule | None:
        fields = self._ask(Operation.PLAN, selection)
        return None if fields is None else Schedule(*fields)

    def result(self, key: int) -> ItemVerdict:
        return ItemVerdict(*self._ask(Operation.RESULT, key))

    def check(self, key: int, name: str, inputs: Json) -> CheckOutcome:
        return CheckOutcome(*self._ask(Operation.CHECK, key, name, inputs))

    def answer(self, key: int, label: str, messages: list[Message]) -> AnswerOutcome:
        return AnswerOutcome(*self._ask(Operation.ANSWER, key, label, messages))

    def check_names(self) -> list[str]:
        return list(self._ask(Operation.CHECK_NAMES))

    def further_tries(self) -> list[FurtherTry]:
        return [FurtherTry(*fields) for fields in self._ask(Operation.FURTHER_TRIES)]

    def record_try(self, key: int, outcome: str, assertions: list[str] | None) -> None:
        self._ask(Operation.RECORD_TRY, key, outcome, assertions)

    def _ask(self, operation: Operation, *arguments: object) -> Any:
        with self._lock:
            self._requests += 1
            # Reading the environment for each item would slow a large suite, whose items run none of the user's tests.
            environment = {} if operation is Operation.RESULT else self._newly_set()
            request = {
                "number": self._requests,
                "operation": operation,
                "arguments": arguments,
                "environment": environment,
            }
            send(self._channel, request)
            response = self._await_response()
        if "fault" in response:
            raise RuntimeError(response["fault"])
        return response["reply"]

    def _await_response(self) -> Json:
        while True:
            message = receive(self._channel)
            if "call" in message:
                outcome = self._make_call(FunctionCall(*message["call"]))
                send(self._channel, {"call": outcome_as_json(outcome)})
            elif message["number"] == self._requests:  # an earlier request may have been abandoned on a timeout
                return message

    def _newly_set(self) -> dict[str, str]:
        """A conftest below the root is loaded by the workers alone, and may set the keys."""
        earlier = self._environment
        self._environment = dict(os.environ)
        changed = self._environment.items() - earlier.items()
        return {name: value for name, value in changed if "PYTEST" not in name}

    def _make_call(self, call: FunctionCall) -> FunctionOutcome:
        from pytest_llmeval.providers.apps.function import call_function

        return call_function(call._replace(folder=str(resolved(call.folder, self._root))))


def send(channel: Any, message: Json) -> None:
    channel.send(json.dumps(message, default=str))


def receive(channel: Any) -> Json:
    message: Json = json.loads(channel.receive())
    return message


def selection_from_json(fields: list[Any]) -> Selection:
    evals, groups, *others = fields
    return Selection([_eval_from_json(*row) for row in evals], [Group(*row) for row in groups], *others)


def _eval_from_json(nodeid: str, group: str, position: int, is_skipped: bool, test: list[Any] | None) -> SelectedEval:
    return SelectedEval(nodeid, group, position, is_skipped, OwnTest(*test) if test else None)


def outcome_as_json(outcome: FunctionOutcome) -> Json:
    if isinstance(outcome, FunctionFailure):
        return {"failure": outcome}
    return asdict(outcome)


def outcome_from_json(record: Json) -> FunctionOutcome:
    if "failure" in record:
        return FunctionFailure(*record["failure"])
    return Reply(**record)
