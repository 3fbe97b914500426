"""Each released commit is run, from git, and what it stored must then serve today's code with no request."""

import io
import re
import subprocess
import tarfile

import pytest
from project import ROOT, cases, register
from server import Response

RELEASES = {"71f3df1": "docs/architecture.md", "de1c30d": "docs/extending.md"}
"""Each commit, and the page of its manual that has the plugin examples."""
OWN_TESTS = """
import pytest

@pytest.mark.llmeval(cases=[{"question": "How long?", "reference": "five"}], gate={"regression": True})
def test_gated(llmeval, case):
    llmeval.assert_correct("five days", question=case.question, reference=case.reference)

def test_each(llmeval, llm_snapshot):
    llmeval.assert_abstains("I do not know.", question="Why?", context=["a", "b"])
    llmeval.assert_rubric("Many thanks", rubric="It says thanks")
    llmeval.assert_factual("Cats purr.", context="Cats purr.")
    llmeval.assert_better("quality 2", than="quality 1", question="Which?")
    assert llmeval.same_meaning("5 days", earlier="in 5 days")
    assert "It takes 5 days." == llm_snapshot
"""


@pytest.fixture(params=RELEASES)
def commit(request):
    return request.param


@pytest.fixture
def release(commit, tmp_path):
    paths = ("pytest_llmeval", "pyproject.toml", "examples/choice", RELEASES[commit])
    archive = subprocess.run(["git", "archive", commit, *paths], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this copy has no git history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path, filter="data")
    register(tmp_path, "pytest_llmeval_suite", (tmp_path / "pyproject.toml").read_text())
    return tmp_path


@pytest.mark.slow
def test_its_cache_recording_baselines_snapshots_log_and_run(project, server, release):
    regression = {"regression": True}
    project.arena(log="battles.jsonl", gate="report")
    project.suite("ranked", kind="arena", models=["m0", "m2"], cases=cases(4), gate={"win_rate": regression})
    project.safe("", gate={"precision": regression})
    project.write("paper.llmeval.yaml", project.read("facts.llmeval.yaml") + "method: paper\n")
    project.write("app.py", "def answer(question):\n    return {'answer': 'It is v0x.', 'context': ['found']}\n")
    service = {"provider": "http", "url": f"{server.url}/ask", "version": "1"}
    players = {f"m{at}": project.model(f"q{at}", temperature=0.5, headers={"x-team": "a"}) for at in range(3)}
    project.settings(
        app={"provider": "python", "function": "app:answer", "depends_on": "app.py"}, web=service, **players
    )

    def script(call):
        if call.path == "/ask":
            return Response({"answer": "It is v1x."})
        return "The Moon has craters." if "Describe" in call.text and not call.judged else None

    server.script = script
    asked = cases(2, 1, history=["Hello", "Hi"], constraints={"language": "en"}, tags="a")
    project.suite(kind="trag", models=["prod", "app", "web"], cases=asked, gate={"answerable_accuracy": regression})
    project.write("test_mine.py", OWN_TESTS)
    flags = ("--llmeval-update-baseline", "--llmeval-record=calls.jsonl", "--snapshot-update", "--llmeval-out=then")
    assert project.spawn(*flags, PYTHONPATH=str(release)).code == 0
    then = project.cli("report", "then")
    then.folder = project.path / "then"
    server.calls.clear()
    for flags in ((), ("--llmeval-replay=calls.jsonl", "--llmeval-cache=none"), ("--llmeval-baseline=then",)):
        now = project.run(*flags)
        assert now.code == 0, now.out
        assert server.calls == []
        assert now.report["answers"]["fresh"] == 0
        assert "judged again" not in now.flat
        assert values(now) == values(then)
    assert project.cli("compare", "then", "llmeval-report").code != 4
    assert project.cli_json("rate", "battles.jsonl")["battles"] == 9


def values(run):
    """The logged arena asks for no answer the second time, and so has no cost."""
    return {key: pytest.approx(each["value"]) for key, each in run.figures().items() if key[2] != "cost"}


@pytest.mark.slow
def test_its_manuals_plugins(project, commit, release):
    page = (release / RELEASES[commit]).read_text()
    project.write("my_package.py", re.search(r"file=my_package.py\n(.*?)```", page, re.DOTALL)[1])
    register(project.path, "mine", re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    project.write("llmeval_choice.py", (release / "examples/choice/llmeval_choice.py").read_text())
    register(project.path, "choice", (release / "examples/choice/pyproject.toml").read_text())
    project.settings(prod={"provider": "shouting", "marks": 2})
    project.suite("brief", kind="brevity", cases=[{"question": "Why"}])
    project.suite(
        "choice", kind="choice", cases=[{"question": "Why", "answer": "WHY", "distractors": "no"}], gate="report"
    )
    project.safe("", search="wiki", gate="report")
    brief, choice, facts = project.spawn().results
    assert brief["answer"] == "WHY!!"
    assert brief["scores"] == {"brief_rate": 1}
    assert choice["scores"] == {"open_accuracy": 1, "choice_accuracy": 0, "disagreement": 1}
    assert facts["evidence"]["facts"][0]["sources"][0]["url"] == "https://wiki.example/home"
