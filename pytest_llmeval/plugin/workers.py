"""Serves xdist's workers from the controller, each on a thread of its own. channel.py describes the messages."""

import os
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.function_call import FunctionCall, FunctionOutcome
from pytest_llmeval.plugin.channel import CHANNEL, Operation, outcome_from_json, receive, selection_from_json, send
from pytest_llmeval.plugin.internals import lock_writes
from pytest_llmeval.plugin.link import FurtherTry, Group, portable
from pytest_llmeval.plugin.run_server import RunServer

_SECONDS_FOR_REPORTS = 30


class Workers:
    def __init__(self, server: RunServer) -> None:
        self._server = server
        self._connections: dict[Any, _Connection] = {}
        """By xdist's node for the worker."""
        self._busy = _Busy()

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        lock_writes(node.gateway)
        channel = node.gateway.newchannel()
        node.workerinput[CHANNEL] = channel
        connection = _Connection(self._server, channel, node.config.rootpath, self._busy)
        self._busy.add(connection)
        self._connections[node] = connection
        threading.Thread(target=connection.serve, name=f"llmeval-{node.gateway.id}", daemon=True).start()

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: pytest.TestReport, sched: Any) -> None:
        """A worker that dies in the application takes that call with it, not the item that it was waiting for."""
        if self._connections[report.node].in_application and crashitem in self._server.keys:
            with suppress(NotImplementedError):  # these schedulers queue the item again by themselves
                sched.mark_test_pending(crashitem)
            report.outcome = "passed"
            report.when = "setup"
            report.longrepr = None


class _Busy:
    """The workers that are still running items. The last to finish runs the tests that need further tries."""

    def __init__(self) -> None:
        self._workers: set[object] = set()
        self._last: object = None
        self._lock = threading.Lock()

    def add(self, worker: object) -> None:
        with self._lock:
            self._workers.add(worker)

    def finish(self, worker: object) -> bool:
        """Whether it is the last."""
        with self._lock:
            if self._workers == {worker}:
                self._last = worker
            self._workers.discard(worker)
            return self._last is worker


class _Connection:
    def __init__(self, server: RunServer, channel: Any, root: Path, busy: _Busy) -> None:
        self.in_application = False
        self._busy = busy
        self._server = server
        self._channel = channel
        self._root = root

    def serve(self) -> None:
        with suppress(EOFError, OSError):  # the worker has gone, and xdist reports why
            while True:
                self._respond(receive(self._channel))
        self._busy.finish(self)

    def _respond(self, request: Json) -> None:
        os.environ.update(request["environment"])
        response = {"number": request["number"]}
        try:
            response["reply"] = self._perform(Operation(request["operation"]), request["arguments"])
        except Exception:
            response["fault"] = traceback.format_exc()
        send(self._channel, response)

    def _perform(self, operation: Operation, arguments: list[Any]) -> object:
        server = self._server
        match operation:
            case Operation.RESULT:
                return server.result(arguments[0], self._call_in_worker)
            case Operation.CHECK:
                key, name, inputs = arguments
                return server.check(key, name, inputs, self._call_in_worker)
            case Operation.ANSWER:
                key, label, messages = arguments
                return server.answer(key, label, messages, self._call_in_worker)
            case Operation.ITEMS:
                return server.items(arguments[0])
            case Operation.CASES:
                return server.cases(Group(*arguments[0]))
            case Operation.PLAN:
                return server.plan(selection_from_json(arguments[0]))
            case Operation.CHECK_NAMES:
                return server.check_names()
            case Operation.FURTHER_TRIES:
                return self._further_tries()
            case Operation.RECORD_TRY:
                server.record_try(*arguments)
                return None

    def _further_tries(self) -> list[FurtherTry]:
        server = self._server
        if not self._busy.finish(self):
            return []
        # Its last reports travel apart from this request, and the main thread may not have read them yet.
        deadline = time.monotonic() + _SECONDS_FOR_REPORTS
        while server.run and not (server.run.tally.is_complete or server.stopped) and time.monotonic() < deadline:
            time.sleep(0.01)
        server.top_up_through(self._call_in_worker)
        return server.further_tries()

    def _call_in_worker(self, call: FunctionCall) -> FunctionOutcome:
        self.in_application = True
        send(self._channel, {"call": call._replace(folder=portable(Path(call.folder), self._root))})
        outcome = outcome_from_json(receive(self._channel)["call"])
        self.in_application = False
        return outcome
