"""Applications and neighbours that do ordinary things with loops, threads and processes."""

import asyncio
import contextvars
import os
import signal
import sys
import threading
import time

import pytest
from applications import outcomes_of, results_of
from project import UPDATE

from pytest_llmeval import evaluate
from pytest_llmeval.calls.lookahead import LookAhead
from pytest_llmeval.core.threads import start_loop

TENANT = contextvars.ContextVar("tenant", default="nobody")


POOLS = """
import multiprocessing, signal

def handler_is_default(_):
    return signal.getsignal(signal.SIGTERM) is signal.SIG_DFL

def test_pools():
    for _ in range(20):
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map(handler_is_default, [1]) == [True]
"""


def test_children_do_not_inherit_our_handler(project):
    project.write("test_pools.py", POOLS)
    project.trag(1)
    assert project.spawn().code == 0


def test_sigterm_leaves_a_partial_report_of_evaluate(project):
    def cancelled(question):
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(1)

    with pytest.raises(KeyboardInterrupt):
        results_of(cancelled)
    assert "it was interrupted" in project.read("llmeval-report/report.json")
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL


def test_a_late_report_does_not_strand_a_rerun():
    may_finish = threading.Event()
    tries = []

    async def work(key):
        tries.append(key)
        await asyncio.to_thread(may_finish.wait)
        return len(tries)

    loop = start_loop("test")
    ahead = LookAhead(loop, work, [0], [], slots=1)
    may_finish.set()
    assert ahead.result(0).result(5) == 1
    ahead.release(0)
    may_finish.clear()
    loop.call_soon_threadsafe(may_finish.wait)  # so that the report comes before the rerun has begun
    again = ahead.result(0)
    ahead.release(0)
    may_finish.set()
    assert again.result(5) == 2
    loop.call_soon_threadsafe(loop.stop)


def test_an_exit_in_one_task_costs_one_case(project):
    async def step(question):
        return sys.exit(1) if question == "Say 1" else "ok"

    async def application(question):
        [answer] = await asyncio.gather(step(question))
        return answer

    assert outcomes_of(application, 3, timeout=5) == ["good", "unscored", "good"]


def test_an_application_has_a_loop_and_the_callers_context(project):
    async def tenant():
        return TENANT.get()

    def with_its_own_loop(question):
        return asyncio.get_event_loop().run_until_complete(tenant())

    context = contextvars.copy_context()
    context.run(TENANT.set, "ok")
    assert context.run(outcomes_of, with_its_own_loop, 3) == ["good"] * 3
    assert context.run(outcomes_of, lambda question: tenant()) == ["good"]


def test_a_client_that_was_used_under_another_loop_works(project, server):
    from openai import AsyncOpenAI

    server.script = lambda call: "ok"
    client = AsyncOpenAI(base_url=f"{server.url}/v1", api_key="none", max_retries=0)

    async def application(question):
        reply = await client.chat.completions.create(model="m", messages=[{"role": "user", "content": question}])
        return reply.choices[0].message.content

    async def as_in_a_notebook():
        await application("an earlier cell")
        return results_of(application, timeout=5)

    [result] = asyncio.run(as_in_a_notebook())
    assert result["outcome"] == "good", result["reason"]


def test_a_call_that_timed_out_keeps_its_slot(project):
    running = []
    most = []

    def slow(question):
        running.append(question)
        most.append(len(running))
        time.sleep(0.1)
        running.remove(question)

    assert outcomes_of(slow, 4, concurrency=1, timeout=0.02) == ["unscored"] * 4
    assert most == [1] * 4


def test_one_that_never_returns_does_not_keep_the_run(project, monkeypatch):
    monkeypatch.setattr("pytest_llmeval.calls.sender.STUCK_SECONDS", 0.05)
    ended = threading.Event()
    results = results_of(lambda question: ended.wait(), 3, concurrency=1, timeout=0.02)
    ended.set()
    assert "are still running" in results[-1]["reason"]


def test_further_tries_run_in_a_worker_too(project):
    project.write("app.py", "import sys\ndef answer(question):\n    return str(sys.argv[0] == '-c')\n")
    project.settings(prod={"provider": "python", "function": "app:answer", "run_in": "worker"})
    gate = {"pass_rate": {"regression": True}}
    project.suite(kind="checks", cases=[{"question": "Where?"}], checks=[{"equals": "True"}], gate=gate)
    assert project.spawn("-n", "1", UPDATE).outcomes == ["good"] * 3


@pytest.mark.parametrize("workers", ["0", "1"])
@pytest.mark.slow
def test_one_that_never_returns_does_not_keep_its_worker(project, workers):
    project.write("app.py", "import time\ndef answer(question):\n    time.sleep(int(question))\n    return 'ok'\n")
    project.settings(prod={"provider": "python", "function": "app:answer", "run_in": "worker", "timeout": 1})
    project.suite(kind="checks", cases=[{"question": "1000"}, {"question": "0"}], checks=[{"equals": "ok"}])
    assert sorted(project.spawn("-n", workers).outcomes) == ["good", "unscored"]


def test_nor_do_those_of_two_models_that_share_their_slots(project, monkeypatch):
    monkeypatch.setattr("pytest_llmeval.calls.sender.STUCK_SECONDS", 0.05)
    ended = threading.Event()

    def stuck(question):
        ended.wait()

    suite = {"kind": "checks", "cases": [{"question": f"Say {n}"} for n in range(3)], "checks": [{"contains": "ok"}]}
    model = {"provider": "python", "function": stuck, "concurrency": 2}
    models = {"one": model | {"timeout": 0.02, "version": "1"}, "two": model | {"timeout": 0.1, "version": "2"}}
    results = evaluate(suite, models=models).results
    ended.set()
    assert [result["outcome"] for result in results] == ["unscored"] * 6
