"""Serial, xdist and sharded runs give the same figures from the same calls."""

import json
import shutil
import subprocess
import sys
from collections import Counter

import pytest
from project import ROOT, cases
from server import free_port

OWN_TEST = """
import pytest

@pytest.mark.llmeval(cases=[{"question": f"Own {n}?", "reference": f"r{n % 2}"} for n in range(4)], gate={"min": 0.5})
def test_own(llmeval, case):
    llmeval.assert_correct("It is r0.", question=case.question, reference=case.reference)
"""
CRASH = "import os\ndef pytest_runtest_call(item):\n    if item.name.endswith('-c3]'):\n        os._exit(1)\n"


@pytest.fixture
def every_kind(project, server):
    project.arena(gate="report")
    project.safe("The Moon has craters. The Moon is cheese.", models=["grader2"], gate="report")
    project.settings(grader2=project.model("essayist"), **{f"m{n}": project.model(f"q{n}") for n in range(3)})
    server.script = lambda call: "The Moon has craters. The Moon is cheese." if call.model == "essayist" else None
    project.suite(
        kind="trag",
        models=["prod", "m0"],
        cases=cases(6, 2),
        gate={"answerable_accuracy": {"min": 0.9, "model": "prod"}},
    )
    project.write("test_own.py", OWN_TEST)


def requests(server):
    made = Counter(json.dumps(call.body, sort_keys=True) for call in server.calls)
    server.calls.clear()
    return made


@pytest.mark.parametrize("mode", ["load", "loadscope", "loadfile", "loadgroup", "worksteal"])
@pytest.mark.slow
def test_workers_make_the_same_calls_once_each(project, server, every_kind, mode):
    serial = project.run("--llmeval-cache=serial", out="one")
    made = requests(server)
    server.most_in_flight = 0
    server.delay = 0.005
    spread = project.run("-n2", f"--dist={mode}", "--llmeval-concurrency=3")
    assert serial.code == 0, serial.out
    assert spread.code == 0, spread.out
    assert spread.figures() == serial.figures()
    assert spread.gates == serial.gates
    assert [result["id"] for result in spread.results] == [result["id"] for result in serial.results]
    assert requests(server) == made
    assert set(made.values()) == {1}
    assert server.most_in_flight <= 3


@pytest.mark.parametrize("gate", [{}, {"gate": {"answerable_accuracy": {"min": 1}}}])
def test_a_crashed_workers_item_is_unscored(project, gate):
    project.trag(8, **gate)
    project.write("conftest.py", CRASH)
    run = project.run("-n2")
    assert run.code == 10
    assert Counter(result["outcome"] for result in run.results) == {"good": 7, "unscored": 1}
    assert "crashed" in run.results[3]["reason"]


def test_an_application_runs_in_the_workers_and_a_crash_there_costs_one_case(project):
    project.write(
        "app.py",
        "import os, time\ndef answer(question, context):\n    if 'item 5' in question:\n        os._exit(1)\n"
        "    time.sleep(0.05)\n    return f\"{context} by {os.environ['PYTEST_XDIST_WORKER']}\"\n",
    )
    project.settings(prod={"provider": "python", "function": "app:answer", "run_in": "worker"})
    project.trag(20)
    run = project.run("-n2")
    assert run.code == 10, run.out
    assert [result["case"] for result in run.results if result["outcome"] != "good"] == ["c5"]
    assert len({result["answer"].split()[-1] for result in run.results if result["answer"]}) > 1


def test_a_mistake_is_reported_once(project, server):
    project.trag(1, ratnig=False)
    run = project.run("-n2")
    assert run.code == 4
    assert run.out.count("Did you mean 'rating'") == 1
    assert server.calls == []


def test_exitfirst_stops_the_workers(project, server):
    server.delay = 0.02
    project.settings(prod=project.model("wrong"))
    project.trag(300)
    assert project.run("-n2", "-x", "--llmeval-concurrency=2").code == 1
    assert len(server.calls) < 200


@pytest.fixture
def gateways(project, tmp_path_factory, monkeypatch):
    """Socket servers that stand for other machines: each has its own copy of the project, and no key."""
    processes = []

    def start(count):
        flags = ["--dist=load", "--max-worker-restart=0"]
        for _ in range(count):
            copy = tmp_path_factory.mktemp("machine") / project.path.name
            port = free_port()
            shutil.copytree(project.path, copy, ignore=shutil.ignore_patterns(".llmeval", "llmeval-report"))
            command = [sys.executable, "-u", "-m", "execnet.script.socketserver", f"127.0.0.1:{port}"]
            environment = {"PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}  # `spawn` names the plugins
            processes.append(subprocess.Popen(command, cwd=copy, env=environment, stdout=subprocess.PIPE, text=True))
            assert any("Accept" in line for line in processes[-1].stdout), "the socket server did not start"
            flags.append(f"--tx=socket=127.0.0.1:{port}//chdir={copy}")
        return flags

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.mark.slow
def test_remote_gateways_need_no_key_and_give_the_same_figures(project, server, every_kind, gateways, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", "sk-only-on-the-controller")
    project.write(
        "llmeval.yaml", project.read("llmeval.yaml").replace("model: judge", "model: judge\n    api_key_env: JUDGE_KEY")
    )
    serial = project.run("--llmeval-cache=serial", out="one")
    made = requests(server)
    server.most_in_flight = 0
    server.delay = 0.005
    remote = project.spawn(*gateways(2), "--llmeval-concurrency=3")
    assert remote.code == 0, remote.out
    assert remote.figures() == serial.figures()
    assert requests(server) == made
    assert server.most_in_flight <= 3
    again = project.spawn(*gateways(2))
    assert again.figures() == serial.figures()
    assert server.calls == []


@pytest.mark.slow
def test_a_killed_remote_worker_is_accounted_for(project, gateways):
    project.trag(8)
    project.write("conftest.py", CRASH)
    run = project.spawn(*gateways(2))
    assert run.code == 10, run.out
    assert len(run.results) == 8
    assert "crashed" in run.results[3]["reason"]


def test_shards_merge_into_the_serial_run(project, server, every_kind):
    serial = project.run("--llmeval-cache=serial", out="whole")
    shards = [project.run(f"--llmeval-shard={n}/3", out=f"shard{n}") for n in (1, 2, 3)]
    for shard in shards:
        assert shard.code == 0
        assert shard.gates == []
    assert max(len(shard.results) for shard in shards) < len(serial.results) / 2
    merged = project.cli("merge", "shard3", "shard1", "shard2")
    assert merged.code == 0
    assert merged.figures() == serial.figures()
    assert merged.gates == serial.gates
    assert [result["id"] for result in merged.results] == [result["id"] for result in serial.results]
    assert "shard 2/3 is missing" in project.cli("merge", "shard1", "shard3").out
    assert "given twice" in project.cli("merge", "shard1", "shard2", "shard2", "shard3").out
    project.run("--llmeval-shard=2/3", "-k", "trag", out="shard2")
    assert "different runs" in project.cli("merge", "shard1", "shard2", "shard3").out


def test_a_merge_gates_the_whole_though_a_shard_is_empty(project):
    project.settings(prod=project.model("wrong"))
    project.trag(1, gate={"answerable_accuracy": {"min": 0.5}})
    assert [project.run(f"--llmeval-shard={n}/2", out=f"shard{n}").code for n in (1, 2)] == [0, 0]
    assert project.cli("merge", "shard2", "shard1").code == 1
