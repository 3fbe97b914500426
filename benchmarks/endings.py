"""Seeded runs that mix workers, reruns, forks, timeouts, signals and killed workers.

Each must end within a bound, with a true exit code and report, and leave no process behind.
"""

import argparse
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import psutil
from common import WORK, project

CASES = 8
BOUND_SECONDS = 90
INTERRUPTED = 2
APPLICATION = """
import multiprocessing, os, signal, sys, time

def answer(question):
    trouble = os.environ["TROUBLE"] if question == os.environ["TROUBLED_CASE"] else ""
    if trouble in ("SIGTERM", "SIGINT"):
        os.kill(os.getsid(0), getattr(signal, trouble))
        time.sleep(1)
    if trouble == "Ctrl-C":
        os.killpg(0, signal.SIGINT)
        time.sleep(1)
    if trouble == "hangs":
        time.sleep(1000)
    if trouble == "exits":
        sys.exit(3)
    if trouble == "forks":
        with multiprocessing.get_context("fork").Pool(1) as pool:
            pool.map(abs, [1])
    if trouble == "kills its worker" and os.getpid() != os.getsid(0):
        os.kill(os.getpid(), signal.SIGKILL)
    return "no" if trouble == "is wrong" else "ok"
"""
NEIGHBOURS = """
import multiprocessing, os, signal

import pytest

@pytest.mark.parametrize("number", range(3))
def test_pool(number):
    with multiprocessing.Pool(1) as pool:
        assert pool.map(abs, [-1]) == [1]

def test_crash():
    if os.environ["TROUBLE"] == "a test kills its worker":
        os.kill(os.getpid(), signal.SIGKILL)
"""
HARMLESS = ("none", "forks")
SIGNALS = ("SIGTERM", "SIGINT", "Ctrl-C")
KILLS = ("kills its worker", "a test kills its worker")
OF_ONE_CASE = ("is wrong", "hangs", "exits")


@dataclass(frozen=True)
class Plan:
    trouble: str
    case: int
    workers: int
    reruns: int
    is_gated: bool
    runs_in_workers: bool


def plan_of(seed):
    chance = random.Random(seed)
    trouble = chance.choice([*HARMLESS, *SIGNALS, *KILLS, *OF_ONE_CASE])
    workers = chance.choice([1, 2] if trouble in KILLS else [0, 0, 1, 2])
    runs_in_workers = trouble == "kills its worker" or (workers > 0 and chance.random() < 0.4)
    return Plan(
        trouble, chance.randrange(CASES), workers, chance.choice([0, 2]), chance.random() < 0.5, runs_in_workers
    )


def start(plan):
    shutil.rmtree(WORK / "endings", ignore_errors=True)
    model = {"provider": "python", "function": "app:answer", "timeout": 2 if plan.trouble == "hangs" else 30}
    if plan.runs_in_workers:
        model["run_in"] = "worker"
    cases = [{"question": str(number)} for number in range(CASES)]
    suite = {"kind": "checks", "models": ["app"], "cases": cases, "checks": [{"equals": "ok"}]}
    if plan.is_gated:
        suite["gate"] = {"pass_rate": {"min": 1}}
    files = {"llmeval.yaml": {"models": {"app": model}}, "app.py": APPLICATION, "test_neighbours.py": NEIGHBOURS}
    folder = project("endings", {**files, "suite.llmeval.yaml": suite})
    (folder / "llmeval-report").mkdir()
    (folder / "llmeval-report" / "report.json").write_text('{"status": "of an earlier run"}')
    command = [sys.executable, "-m", "pytest", "--llmeval", f"-n{plan.workers}", f"--reruns={plan.reruns}"]
    environment = os.environ | {"TROUBLE": plan.trouble, "TROUBLED_CASE": str(plan.case)}
    with (folder / "output.txt").open("w") as output:
        return folder, subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdout=output,
            stderr=output,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
        )


def survivors(session):
    found = []
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            if os.getsid(process.pid) == session and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return psutil.wait_procs(found, timeout=5)[1]


def untruth(plan, code, report):
    """What is false in the exit code or the report, if anything."""
    if report is None:
        return "it left no report"
    if report["status"] == "of an earlier run":
        return "it left an earlier report"
    [suite] = report["suites"]
    if plan.trouble in HARMLESS:
        return None if (code, suite["good"]) == (0, CASES) else f"exit {code}, with {suite['good']} good"
    if code == 0:
        return "it passed"
    if plan.trouble in SIGNALS and code != INTERRUPTED:
        return f"exit {code} after a signal"
    if suite["bad"] != (plan.trouble == "is wrong"):
        return f"it counts {suite['bad']} bad"
    if plan.trouble in (*OF_ONE_CASE, "kills its worker") and report["status"] == "passed":
        return "its report passed"
    if plan.trouble in OF_ONE_CASE and suite["good"] != CASES - 1:
        return f"it counts {suite['good']} good"
    return None


def fault_of(plan):
    folder, process = start(plan)
    with suppress(subprocess.TimeoutExpired):
        process.wait(BOUND_SECONDS)
    has_ended = process.returncode is not None
    left = survivors(process.pid)
    for survivor in left:
        survivor.kill()
    if not has_ended:
        process.wait()
        return "it did not end"
    if left:
        return f"it left {len(left)} processes"
    path = folder / "llmeval-report" / "report.json"
    return untruth(plan, process.returncode, json.loads(path.read_bytes()) if path.exists() else None)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=int, nargs="?", default=200)
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    options = parser.parse_args()
    troubles = Counter()
    longest = faults = 0
    for seed in range(options.seed, options.seed + options.runs):
        plan = plan_of(seed)
        started = time.monotonic()
        fault = fault_of(plan)
        longest = max(longest, time.monotonic() - started)
        troubles[plan.trouble] += 1
        if fault:
            faults += 1
            print(f"seed {seed}: {fault}. {plan}", flush=True)
    print(f"{options.runs} runs, {faults} faults, the longest {longest:.0f} s. {dict(troubles)}")
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
