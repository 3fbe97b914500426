"""A response time holds the service's time. Where our own load gets into it, no rule is decided by that."""

import asyncio
import json
import time

import pytest
from project import reason, register

from pytest_llmeval.calls.lag import Lag

BLOCKING_JUDGE = """
import time
from pytest_llmeval import Provider, Reply
class Blocking(Provider):
    async def call(self, request):
        time.sleep(0.1)
        return Reply('{"verdict": "correct"}')
"""


@pytest.fixture
def crowded(project, server):
    """The judge holds up the loop while answers, which take 0.02 s, are waiting to be read."""
    project.write("blocking.py", BLOCKING_JUDGE)
    register(project.path, "blocking", '[project.entry-points."llmeval.providers"]\nblocking = "blocking:Blocking"')
    project.settings({"judge": {"provider": "blocking"}}, prod=project.model("good", concurrency=3))
    server.delay = 0.02
    return project


def test_our_own_load_is_said_and_cannot_fail_a_rule(crowded):
    crowded.trag(18, gate={"latency_p95": [{"max": 0.09}, {"max": 30}]})
    for run in (crowded.spawn(), crowded.spawn()):  # stored times are no better
        assert run.code == 10
        assert run.gates == ["inconclusive", "passed"]
        assert "too busy to take some of these times" in reason(run)
        assert "Warning: this process was too busy to time" in run.flat


def recorded(project, times):
    project.run("--llmeval-record=calls.jsonl")
    calls = [json.loads(line) for line in project.read("calls.jsonl").splitlines()]
    for call in calls:
        if call["role"] == "answer":
            call["reply"] = {"text": call["reply"]["text"], **times}
    project.write("calls.jsonl", "\n".join(map(json.dumps, calls)))
    return "--llmeval-replay=calls.jsonl"


@pytest.mark.parametrize(
    ("times", "status"),
    [
        ({"seconds": 1.0}, "failed"),
        ({"seconds": 1.0, "own_delay": 0.1}, "failed"),
        ({"seconds": 1.0, "own_delay": 0.6}, "inconclusive"),
        ({"seconds": 0.4, "own_delay": 0.3}, "passed"),
    ],
)
def test_a_limit_is_decided_only_if_the_delay_cannot_matter(project, times, status):
    project.trag(5, gate={"latency_mean": {"max": 0.5}})
    assert project.run(recorded(project, times)).gates == [status]


def test_a_baseline_that_was_timed_under_load_cannot_hide_a_slower_model(project, server):
    project.trag(20, gate={"latency_mean": {"regression": True}})
    project.run(recorded(project, {"seconds": 2.0, "own_delay": 1.999}), "--llmeval-update-baseline")
    server.delay = 0.05
    run = project.run("--llmeval-refresh=answers")
    assert run.code == 10
    assert "too busy" in reason(run)


def test_a_limit_on_stored_times_says_so(project):
    project.trag(3, gate={"latency_mean": {"max": 30}})
    assert ["stored replies" in str(project.run().report["reach"]) for _ in range(2)] == [False, True]


def test_a_retry_does_not_hide_the_attempt_that_timed_out(project, server):
    server.script = lambda call: time.sleep(3) if len(server.calls) == 1 else None
    project.settings(prod=project.model("good", timeout=1))
    project.trag(1)
    assert project.run().value("latency_mean") > 1


def test_a_stall_as_a_request_leaves_is_counted_however_quiet_its_end():
    async def stalled_call():
        lag = Lag()
        lag.watch()
        sent = time.perf_counter()
        time.sleep(0.2)
        await asyncio.sleep(0.1)
        return lag.within(time.perf_counter() - sent - 0.001)

    assert asyncio.run(stalled_call()) > 0.15
