"""Serves xdist's workers from the controller, each on a thread of its own."""

import json
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from pytest_llmeval.harness.desk import Desk
from pytest_llmeval.harness.link import CHANNEL, portable


class Workers:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._lines: dict[Any, _Line] = {}

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        # execnet has no lock on sending, and a long message on a socket goes out in pieces.
        node.gateway._io.write = _one_at_a_time(node.gateway._io.write)
        channel = node.workerinput[CHANNEL] = node.gateway.newchannel()
        line = self._lines[node] = _Line(self._desk, channel, node.config.rootpath)
        threading.Thread(target=line.serve, name=f"llmeval-{node.gateway.id}", daemon=True).start()

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: pytest.TestReport, sched: Any) -> None:
        """A worker that dies in the application takes that call with it, not the item that it was waiting for."""
        if self._lines[report.node].on_errand and crashitem in self._desk.keys:
            with suppress(NotImplementedError):  # these schedulers queue the item again by themselves
                sched.mark_test_pending(crashitem)
            report.outcome, report.when, report.longrepr = "passed", "setup", None


def _one_at_a_time(write: Callable[[bytes], None]) -> Callable[[bytes], None]:
    lock = threading.Lock()

    def locked(data: bytes) -> None:
        with lock:
            write(data)

    return locked


class _Line:
    def __init__(self, desk: Desk, channel: Any, root: Path) -> None:
        self.on_errand = False
        self._desk, self._channel, self._root = desk, channel, root

    def serve(self) -> None:
        with suppress(EOFError, OSError):  # the worker has gone, and xdist reports why
            while True:
                self._answer(json.loads(self._channel.receive()))

    def _answer(self, message: dict[str, Any]) -> None:
        try:
            outcome = {"reply": self._desk.serve(message["operation"], self._errand, message["arguments"])}
        except Exception:
            outcome = {"fault": traceback.format_exc()}
        self._channel.send(json.dumps({"number": message["number"], **outcome}, default=str))

    def _errand(self, call: dict[str, Any]) -> dict[str, Any]:
        self.on_errand = True
        self._channel.send(json.dumps({"errand": {**call, "folder": portable(Path(call["folder"]), self._root)}}))
        outcome: dict[str, Any] = json.loads(self._channel.receive())["errand"]
        self.on_errand = False
        return outcome
