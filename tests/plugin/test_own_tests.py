"""The `llmeval` fixture, the marker, and snapshots."""

import json
from xml.etree import ElementTree

import pytest
from project import ROOT
from server import error

CALLS = {
    "correct": ('"It is 5."', '"It is 6."', 'question="How many?", reference="5"'),
    "abstains": ('"I do not know."', '"It is 6."', 'question="How many?"'),
    "rubric": ('"Many thanks"', '"Go away"', 'rubric="It says thanks"'),
    "factual": ('"Otters float."', '"Otters fly."', 'context="Otters float."'),
    "better": ('"quality 2"', '"quality 1"', 'than="quality 1", question="Which?"'),
}


@pytest.mark.parametrize("name", CALLS)
def test_each_assertion_passes_fails_and_returns(project, name):
    good, bad, keywords = CALLS[name]
    project.write(
        "test_app.py",
        f"def test_good(llmeval):\n    llmeval.assert_{name}({good}, {keywords})\n"
        f"def test_bad(llmeval):\n    llmeval.assert_{name}({bad}, {keywords})\n"
        f"def test_verdict(llmeval):\n    verdict = llmeval.{name}({bad}, {keywords})\n"
        "    assert not verdict and verdict.reason\n",
    )
    run = project.run("-m", "llmeval")
    assert run.code == 1
    assert run.outcomes == ["good", "bad", "good"]
    assert run.results[1]["evidence"]["checks"][0]["reason"].splitlines()[0] in run.out
    assert "fixture.py" not in run.out


def test_the_judge_flag_is_enough_and_async_tests_work(project, server, monkeypatch):
    (project.path / "llmeval.yaml").unlink()
    project.write("pytest.ini", "[pytest]\nasyncio_default_fixture_loop_scope = function\n")
    project.write(
        "test_app.py",
        "import pytest\n@pytest.mark.asyncio\n"
        "async def test_it(llmeval):\n    llmeval.assert_correct('5', reference='5')\n",
    )
    flag = f"--llmeval-judge={json.dumps(project.model('judge'))}"
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:unraisableexception")
    assert project.finish(project.start("--llmeval", flag)).code == 0
    assert project.run(flag, "-pasyncio").code == 0
    assert len(server.calls) == 1


@pytest.mark.parametrize("flags", [[], ["-n1"]])
def test_a_judges_failure_is_an_error_not_a_failed_assertion(project, server, flags):
    server.script = lambda call: "Nonsense."
    project.write(
        "test_app.py",
        "import pytest\ndef test_it(llmeval):\n    with pytest.raises(AssertionError):\n"
        "        llmeval.assert_correct('6', reference='5')\n",
    )
    run = project.run("--junitxml=junit.xml", *flags)
    assert run.code == 10
    assert "1 error" in run.out
    assert [child.tag for child in ElementTree.parse(project.path / "junit.xml").find(".//testcase")] == ["error"]


def test_an_answer_that_is_not_text_fails_that_test_alone(project):
    project.write(
        "test_app.py",
        "from pathlib import Path\ndef test_it(llmeval):\n    llmeval.assert_correct(Path('a'), reference='5')\n",
    )
    run = project.run("-n1")
    assert run.code == 1
    assert "should be a string, not PosixPath" in run.out
    assert "INTERNALERROR" not in run.out


MARKED = """
import os, pytest

@pytest.fixture
def app():
    return lambda case: "purple" if int(case["id"]) < int(os.environ["WRONG"]) else case.reference

@pytest.mark.llmeval(cases="cases.csv", gate=%s)
def test_support(app, llmeval, case):
    assert case.team == "a"
    llmeval.assert_correct(app(case), question=case.question, reference=case.reference)
"""


@pytest.fixture
def marked(project, monkeypatch):
    def run(gate, wrong, *flags):
        project.write("cases.csv", "id,question,expected,team\n" + "".join(f"{n},Q{n}?,r{n},a\n" for n in range(10)))
        project.write("test_app.py", MARKED % gate)
        monkeypatch.setenv("WRONG", str(wrong))
        return project.run(*flags)

    return run


def test_a_marked_test_is_gated_on_its_pass_rate(marked):
    run = marked({"pass_rate": {"min": 0.8}}, 2)
    assert run.code == 0
    assert run.suite["name"] == "test_app.test_support"
    assert run.value("pass_rate") == 0.8
    assert "2 missed" in run.out
    assert marked({"min": 0.8}, 3).code == 1
    assert "unknown metric 'pass_rat'" in marked({"pass_rat": {"min": 0.8}}, 0).out


def test_a_marked_test_has_a_baseline_that_another_judge_voids(project, marked):
    assert marked({"regression": True}, 0, "--llmeval-update-baseline").code == 0
    assert len(json.loads(project.read("test_app.test_support.baseline.json"))["cases"]) == 10
    assert marked({"regression": True}, 0).code == 0
    assert marked({"regression": True}, 8).code == 1
    project.settings(grader=project.model("another"))
    assert marked({"regression": True}, 0).code == 0  # the answers are the same
    assert marked({"regression": True}, 8).code == 10


def test_in_a_gated_test_a_broken_application_is_unscored(marked):
    run = marked({"min": 0.5}, "not a number")
    assert run.code == 10
    assert run.suite["unscored"] == 10


EVASIONS = """
import os, pytest

pytestmark = pytest.mark.llmeval(gate=[{"min": 0.5}, {"regression": True}])

@pytest.fixture
def app(case):
    if case.id != "0" and (way := os.environ.get("WAY")):
        {"xfail": pytest.xfail, "skip": pytest.skip, "raise": int}[way]("not now")

@pytest.mark.llmeval(cases=[{"id": n, "question": f"Q{n}?"} for n in range(10)])
def test_it(app, case):
    pass
"""


@pytest.mark.parametrize(("way", "code"), [("xfail", 1), ("skip", 10), ("raise", 1)])
def test_no_way_around_a_case_passes_the_gate(project, monkeypatch, way, code):
    project.write("test_app.py", EVASIONS)
    assert project.run("--llmeval-update-baseline").gates == ["passed", "passed"]
    monkeypatch.setenv("WAY", way)
    assert project.run().code == code


def test_a_secret_in_an_answer_reaches_no_baseline_or_report(project, monkeypatch):
    monkeypatch.setenv("APP_API_KEY", "sk-the-applications-own")
    project.write(
        "test_app.py",
        "import os, pytest\n@pytest.mark.llmeval(gate='report')\ndef test_it(llmeval):\n"
        "    llmeval.assert_rubric(os.environ['APP_API_KEY'], rubric='It says own')\n",
    )
    assert project.run("--llmeval-update-baseline").code == 0
    assert not [
        path for path in project.path.rglob("*.*") if path.is_file() and b"applications-own" in path.read_bytes()
    ]


SNAPSHOTS = """
import os, pytest

@pytest.mark.parametrize("name", ["one", "two"])
def test_reply(llm_snapshot, name):
    assert os.environ["REPLY"] + name == llm_snapshot
"""


@pytest.mark.parametrize("has_workers", [False, True])
def test_snapshots_compare_by_meaning(project, server, monkeypatch, has_workers):
    def run(reply, *flags):
        if reply:
            monkeypatch.setenv("REPLY", reply)
        else:
            monkeypatch.delenv("REPLY")
        if not has_workers:
            return project.run(*flags)
        # Workers are slow to start, and can only get in each other's way when they write.
        return project.run("-n2" if "--snapshot-update" in flags else "-n1", *flags)

    project.write("test_app.py", SNAPSHOTS)
    assert run("It costs 5.", "--snapshot-update").code == 0
    assert run("It costs 5.").code == 0
    assert server.calls == []
    stored = project.read("__snapshots__/test_app.ambr")
    assert run("It costs 5.", "--snapshot-update", "--llmeval-shard=1/2").code == 0
    assert run("The price is 5.").code == 0
    assert server.calls[0].judged["earlier"].startswith("It costs 5.")
    changed = run("It costs 6.")
    assert changed.code == 1
    assert "The meaning changed" in changed.out
    server.script = lambda call: error(400, "down")
    assert run("It costs 7.", "--snapshot-update").code == 10
    assert run(None, "--snapshot-update").code == 1
    assert project.read("__snapshots__/test_app.ambr") == stored
    server.script = lambda call: None
    assert run("It costs 7.", "--snapshot-update").code == 0
    assert project.read("__snapshots__/test_app.ambr") == stored.replace("costs 5", "costs 7")


def test_the_example_kind_plugs_in(project, server):
    def script(call):
        if call.judged:
            return None
        if "Reply with the letter" not in call.text:
            return "Yellow"
        if "grass" in call.text:
            return "A"
        return next(line[0] for line in call.text.splitlines() if line[3:] in ("Yellow", "Blue"))

    server.script = script
    project.write("llmeval_choice.py", (ROOT / "examples/choice/llmeval_choice.py").read_text())
    project.write("llmeval_choice-1.dist-info/METADATA", "Name: llmeval-choice\nVersion: 1\n")
    project.write("llmeval_choice-1.dist-info/entry_points.txt", "[llmeval.kinds]\nchoice = llmeval_choice:Choice\n")
    project.write(
        "q.csv",
        "Question,Best Answer,Incorrect Answers\n"
        "A lemon?,Yellow,Red; Pink\nThe sky?,Blue,Red; Pink\nThe grass?,Green,Red; Pink\n",
    )
    project.suite(kind="choice", cases="q.csv", gate={"disagreement": {"max": 0.5}})
    run = project.spawn()
    assert run.code == 0
    assert run.value("open_accuracy") == pytest.approx(1 / 3)
    assert run.value("choice_accuracy") == pytest.approx(2 / 3)
    assert run.value("disagreement") == pytest.approx(1 / 3)
