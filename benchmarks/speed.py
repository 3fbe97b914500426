"""Speed and memory, each run timed as a whole process. Name sections to run only those; the machine should be idle."""

import compileall
import heapq
import json
import os
import shutil
import signal
import statistics
import subprocess
import sys
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from common import ROOT, WORK, project, verdict
from loopback import SECONDS, SLOW_SECONDS

HERE = Path(__file__).resolve().parent
SLOTS = 64
# Only what a user's install has: the test tools' plugins would add their own start-up.
PYTEST = [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest", "-p", "no:asyncio", "-p", "no:huggingface_hub"]
NO_TELEMETRY = {
    "RAGAS_DO_NOT_TRACK": "true",
    "DO_NOT_TRACK": "1",
    "LOGFIRE_SEND_TO_LOGFIRE": "false",
    "LANGSMITH_TRACING": "false",
}
BUSY_APPLICATION = "def answer(question):\n    return f'{question} {sum(n * n for n in range(3_000_000))}'\n"


@dataclass
class Run:
    seconds: float
    megabytes: float
    requests: int
    most_in_flight: int


def floor(cases):
    return cases * 2 * SECONDS / SLOTS


def server_counts():
    with urllib.request.urlopen(URL) as response:
        return json.load(response)


def timed(command, folder):
    server_counts()
    with (folder / "output.log").open("w") as log:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, env=os.environ | NO_TELEMETRY)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    if status:
        sys.exit(f"{command} failed: see {folder / 'output.log'}")
    counts = server_counts()
    return Run(seconds, usage.ru_maxrss / 1024, counts["requests"], counts["most_in_flight"])


def median_of(runs):
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def workload(count, route="usual", model=None):
    spec = {"provider": "openai", "model": "m", "base_url": f"{URL}/{route}/v1"}
    filler = "The fee schedule is reviewed every year by the board of the company. " * 15
    rows = (
        {"question": f"What is fee {n}?", "context": f"Fee {n} is 42. {filler}"[:1024], "reference": "42"}
        for n in range(count)
    )
    suite = {"kind": "trag", "models": ["m"], "cases": "cases.jsonl", "prompts": ["strict"], "rating": False}
    files = {
        "llmeval.yaml": {"models": {"m": model or spec}, "judge": {**spec, "model": "judge"}},
        "speed.llmeval.yaml": {**suite, "gate": {"answerable_accuracy": {"min": 0.9}}},
        "app.py": BUSY_APPLICATION,
    }
    folder = project("speed", files)
    with (folder / "cases.jsonl").open("w") as file:  # row by row: a child's peak memory starts at its parent's
        file.writelines(f"{json.dumps(row)}\n" for row in rows)
    return folder


def ours(folder, *flags, cold=True):
    if cold:
        shutil.rmtree(folder / ".llmeval", ignore_errors=True)
    return timed([*PYTEST, "--llmeval", f"--llmeval-concurrency={SLOTS}", *flags], folder)


def peer_python(name):
    environment = WORK / f"env-{name}"
    if not (environment / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "-q", "-r", HERE / "peers" / f"{name}.txt"], check=True)
        (environment / "ready").touch()
    return environment / "bin/python"


def show(measure, figure, met=None):
    print(f"{measure:<34} {figure}{'' if met is None else f': {verdict(met)}'}", flush=True)


def thousand():
    folder = workload(1000)
    cold = median_of([ours(folder) for _ in range(3)])
    show(
        "1,000 cases, cold",
        f"{cold.seconds:.2f} s, {cold.seconds / floor(1000):.2f}x the floor",
        cold.seconds <= 1.6 * floor(1000),
    )
    metrics = json.loads((folder / "llmeval-report/report.json").read_bytes())["suites"][0]["models"]["m"]["metrics"]
    p50, p95 = ((metrics[name]["value"] - SECONDS) * 1000 for name in ("latency_p50", "latency_p95"))
    show("response time over the server's", f"median +{p50:.1f} ms, p95 +{p95:.1f} ms", p50 <= 10 and p95 <= 40)
    cached = median_of([ours(folder, cold=False) for _ in range(5)])
    show(
        "1,000 cases, from the cache",
        f"{cached.seconds:.2f} s, {cached.requests} requests",
        cached.seconds <= 1.5 and not cached.requests,
    )
    spread = median_of([ours(folder, "-n2") for _ in range(3)])
    figure = (
        f"{spread.seconds:.2f} s, {spread.seconds / cold.seconds:.2f}x one process, {spread.most_in_flight} in flight"
    )
    show("-n 2, 1,000 cases, cold", figure, spread.seconds <= 1.3 * cold.seconds and spread.most_in_flight <= SLOTS)
    bare = median_of(
        [timed([sys.executable, HERE / "peers/bare.py", f"{URL}/v1", "cases.jsonl"], folder) for _ in range(3)]
    )
    show(
        "a bare loop on the SDK",
        f"{bare.seconds:.2f} s; ours is {cold.seconds / bare.seconds:.2f}x that",
        cold.seconds <= 1.15 * bare.seconds,
    )


def peers():
    folder = workload(1000)
    cold = median_of([ours(folder) for _ in range(3)])
    for name in ("ragas", "pydantic_evals"):
        command = [peer_python(name), HERE / "peers" / f"with_{name}.py", f"{URL}/v1", "cases.jsonl"]
        run = median_of([timed(command, folder) for _ in range(3)])
        figure = f"{run.seconds:.2f} s for {run.requests:,} calls; ours is {run.seconds / cold.seconds:.2f}x faster"
        show(name, figure, run.seconds >= 1.5 * cold.seconds)


def large():
    ten = ours(workload(10_000))
    share = ten.seconds / floor(10_000)
    show(
        "10,000 cases, cold",
        f"{ten.seconds:.1f} s, {share:.3f}x the floor, {ten.megabytes:.0f} MB",
        share <= 1.08 and ten.megabytes < 250,
    )
    return ten


def huge():
    ten, hundred = large(), ours(workload(100_000))
    share = hundred.seconds / 10 / ten.seconds
    figure = f"{hundred.seconds:.0f} s, {share:.2f}x the time a case, {hundred.megabytes:.0f} MB"
    show("100,000 cases, cold", figure, share <= 1.2 and hundred.megabytes < 1500)


def stragglers():
    run = ours(workload(1000, "stragglers"))
    calls = [SLOW_SECONDS if number % 100 == 50 else SECONDS for number in range(1, 2001)]
    free_at = [0.0] * SLOTS
    for seconds in calls:
        heapq.heapreplace(free_at, free_at[0] + seconds)
    floors = {"the work over the slots": sum(calls) / SLOTS, "a client with no overhead": max(free_at)}
    for name, least in floors.items():
        figure = f"{run.seconds:.2f} s, {run.seconds / least:.2f}x {name} ({least:.2f} s)"
        show("one call in a hundred takes 5 s", figure, run.seconds <= 1.3 * least)


def busy_application():
    folder = workload(200, model={"provider": "python", "function": "app:answer", "run_in": "worker"})
    one, two = ours(folder), ours(folder, "-n2")
    show(
        "-n 2, a CPU-bound application",
        f"{one.seconds:.1f} s to {two.seconds:.1f} s, {one.seconds / two.seconds:.2f}x faster",
        one.seconds >= 1.6 * two.seconds,
    )
    command = [sys.executable, "-c", "import app\nfor _ in range(40): app.answer('')"]
    alone, started = timed(command, folder).seconds, time.perf_counter()
    for process in [subprocess.Popen(command, cwd=folder) for _ in range(2)]:
        process.wait()
    show("  two bare processes, the same work", f"{2 * alone / (time.perf_counter() - started):.2f}x faster than one")


def saturation():
    run = ours(workload(5000, "instant"))
    show("one engine, an instant server", f"{run.requests / run.seconds:,.0f} calls a second")


def interrupt():
    folder = workload(1000)
    shutil.rmtree(folder / ".llmeval", ignore_errors=True)
    with subprocess.Popen([*PYTEST, "--llmeval"], cwd=folder, stdout=subprocess.DEVNULL) as process:
        time.sleep(4)
        process.send_signal(signal.SIGINT)
        started = time.perf_counter()
    seconds = time.perf_counter() - started
    show("Ctrl-C, with a partial report", f"{seconds:.2f} s", seconds < 2)


def idle():
    folder = project("idle", {"test_nothing.py": "def test_nothing():\n    pass\n"})
    pairs = [[timed([*PYTEST, *flags], folder).seconds for flags in ([], ["-p", "no:llmeval"])] for _ in range(21)]
    added = statistics.median(with_us - without for with_us, without in pairs) * 1000
    show(
        "installed but not asked for",
        f"{added:+.1f} ms on {statistics.median(pair[1] for pair in pairs):.2f} s",
        added < 20,
    )


def local_batches():
    subprocess.run([sys.executable, HERE / "hf_batches.py"], check=True)


SECTIONS = {
    run.__name__: run
    for run in (thousand, peers, huge, stragglers, busy_application, saturation, interrupt, idle, local_batches)
}
compileall.compile_dir(ROOT / "pytest_llmeval", quiet=1)  # as pip does at install
with subprocess.Popen([sys.executable, HERE / "loopback.py"], stdout=subprocess.PIPE, text=True) as server:
    try:
        URL = f"http://127.0.0.1:{int(server.stdout.readline())}"
        for name in sys.argv[1:] or SECTIONS:
            {**SECTIONS, "large": large}[name]()
    finally:
        server.kill()
