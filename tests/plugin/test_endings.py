"""However a run ends, its report and its exit code agree, and nothing leaks into the log."""

import base64
import json
import signal
import time
from urllib.parse import quote

import pytest
from project import BASELINE, REGRESSION, UPDATE, cases
from server import error


def stale(project):
    project.trag(2, gate="report")
    assert project.run().code == 0
    return project.path / "llmeval-report"


@pytest.mark.parametrize("mistake", ["--no-such-flag", "--llmeval-concurrency=0", "absent.py", "-knothing"])
def test_bad_input_leaves_no_earlier_report(project, mistake):
    folder = stale(project)
    (folder / "mine.txt").touch()
    assert project.run("--co").code == 0
    assert (folder / "report.html").exists()
    assert project.run(mistake).code == 4
    assert sorted(path.name for path in folder.iterdir()) == [".gitignore", "mine.txt"]


def test_a_full_disk_leaves_no_earlier_report(project, monkeypatch):
    folder = stale(project)

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("pytest_llmeval.formats.stored_run.replacing", full)
    assert project.run().code == 10
    assert list(folder.glob("report.*")) == []


def test_a_report_never_overwrites_the_cases(project):
    project.write("cases.csv", "question,reference\nWhat?,five\n")
    project.trag(cases="cases.csv")
    assert project.run(out=".").code == 4
    assert project.read("cases.csv") == "question,reference\nWhat?,five\n"


def test_sigterm_acts_as_an_interrupt(project, server):
    server.script = lambda call: time.sleep(60)
    project.trag(2, gate="report")
    process = project.start_ours()
    while not server.calls and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(signal.SIGTERM)
    run = project.finish(process)
    assert run.code == 2
    assert run.report["status"] == "inconclusive"


STUCK = """
import asyncio, time
from concurrent.futures import ThreadPoolExecutor
async def answer(question):
    if "0" in question:
        await asyncio.to_thread(time.sleep, 600)
    await asyncio.wrap_future(ThreadPoolExecutor().submit(time.sleep, 600))
"""


def test_a_stuck_application_does_not_keep_the_process(project):
    project.write("app.py", STUCK)
    project.settings(prod={"provider": "python", "function": "app:answer", "timeout": 0.2})
    project.trag(2)
    assert project.spawn().code == 10


def test_a_key_that_a_nested_conftest_sets_reaches_the_controller(project, server):
    project.write("evals/conftest.py", "import os\nos.environ['LATE_KEY'] = 'set-in-a-conftest'\n")
    project.settings(prod=project.model("good", api_key_env="LATE_KEY", headers={"X-Also": "${LATE_KEY}"}))
    project.trag(1, name="evals/support")
    assert project.spawn("-n1").code == 0
    assert server.answers[0].headers["x-also"] == "set-in-a-conftest"


def test_pytest_timeout_and_the_report_agree(project, server):
    server.delay = 5
    project.trag(1)
    project.write("test_own.py", "def test_it(llmeval):\n    llmeval.assert_correct('a', reference='a')\n")
    run = project.run("-ptimeout", "--timeout=0.3")
    assert run.code == 10
    assert run.report["status"] == "inconclusive"


def test_an_ascii_locale(project):
    project.trag(cases=[{"question": "ค่าโอนเท่าไหร่", "reference": "ห้าบาท"}])
    run = project.spawn("--junitxml=junit.xml", LC_ALL="C", PYTHONCOERCECLOCALE="0", PYTHONUTF8="0")
    assert run.code == 1
    assert run.results[0]["question"] == "ค่าโอนเท่าไหร่"
    assert "INTERNALERROR" not in run.out


@pytest.mark.parametrize("damage", [{"tries": None}, {"groups": []}])
def test_a_damaged_baseline_is_named(project, damage):
    project.trag(2, gate=REGRESSION)
    project.evaluate(UPDATE)
    stored = json.loads(project.read(BASELINE))
    stored["cases"][1] |= damage
    project.write(BASELINE, json.dumps(stored))
    run = project.run()
    assert run.code == 4
    assert f"{BASELINE}, case {stored['cases'][1]['case']}: `{next(iter(damage))}`" in run.flat


def test_a_secret_is_kept_out_in_every_spelling(project, server):
    key = "k3y/with+odd=signs"
    password = "pass word:1"
    spellings = [quote(key, safe=""), quote(quote(key, safe="")), base64.b64encode(f"me:{password}".encode()).decode()]
    echo = f"?api_key={spellings[0]} %3Fapi_key%3D{spellings[1]} {spellings[2]} Basic dW5rbm93bjpzZWNyZXQ="
    server.script = lambda call: error(400, echo)
    address = server.url.replace("//", f"//me:{quote(password)}@") + f"/v1?api_key={spellings[0]}"
    project.settings(prod=project.model("good", base_url=address))
    project.trag(1)
    run = project.run("-o", "log_cli=true", "--log-cli-level=DEBUG", "--junitxml=junit.xml")
    written = run.out + project.read("junit.xml") + json.dumps(run.results)
    assert "HTTP Request" in run.out
    for secret in (key, quote(password), "dW5rbm93bjpzZWNyZXQ", *spellings):
        assert secret not in written


@pytest.mark.parametrize("gate", [{}, {"gate": "report"}])
def test_an_answer_cannot_command_the_ci_runner(project, server, gate):
    said = "a\n::error::broken\n ##[error]too ##vso[task.complete] std::vector::at"
    server.script = lambda call: {"reason": said, "verdict": "incorrect"} if call.judged else said
    project.trag(1, **gate)
    project.write("test_own.py", f"def test_it(llmeval):\n    llmeval.assert_correct({said!r}[:], reference='a')\n")
    out = project.run("-rA", "--tb=line").out
    assert "::error" not in out
    assert "##[" not in out
    assert "##vso[" not in out
    assert "std::vector::at" in out


def test_the_judges_input_grows_in_proportion_to_a_response(project, server):
    def characters(facts):
        server.calls.clear()
        project.safe(" ".join(f"The Moon has crater number {n} of {facts}, which is round." for n in range(facts)))
        project.evaluate(f"--llmeval-cache={facts}")
        return sum(len(call.text) for call in server.judgements)

    assert characters(200) < 6.5 * characters(40)


def test_an_arenas_dry_run_says_where_a_new_model_goes(project):
    project.arena(cases=cases(2))
    assert "at the end of an arena's `models`" in project.run("--llmeval-dry-run").flat
