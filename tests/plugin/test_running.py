"""Suites as pytest items: selection, outcomes, exit codes and JUnit."""

from xml.etree import ElementTree

import pytest
from project import cases
from server import error


def junit(project):
    return {case.get("name"): case for case in ElementTree.parse(project.path / "junit.xml").iter("testcase")}


def test_a_case_costs_one_answer_and_one_judgement_and_a_rerun_nothing(project, server):
    project.trag(5)
    first = project.run()
    assert first.code == 0
    assert len(server.answers) == 5
    assert len(server.judgements) == 5
    assert "5 fresh, 0 stored" in first.out
    latency = first.metric("latency_mean")
    figures = first.figures()
    second = project.run()
    assert len(server.calls) == 10
    assert "0 fresh, 5 stored" in second.out
    assert second.metric("latency_mean") == latency
    assert second.figures() == figures


def test_without_a_gate_a_bad_case_fails_and_shows_why(project):
    project.settings(prod=project.model("wrong"))
    project.trag(1)
    run = project.run()
    assert run.code == 1
    for shown in ("What is item 0?", "It is purple.", "reference: v0x", "The judge finds it incorrect."):
        assert shown in run.out
    assert "1 failed" in run.out


def test_with_a_gate_misses_are_counted_and_the_gate_decides(project, server):
    server.script = lambda call: "It is purple." if "item 0" in call.text and not call.judged else None
    project.trag(4, gate={"answerable_accuracy": [{"min": 0.7}, {"min": 0.9}]})
    run = project.run("--junitxml=junit.xml")
    assert run.code == 1
    assert run.gates == ["passed", "failed"]
    assert run.report["status"] == "failed"
    assert "1 missed" in run.out
    assert "straddles 0.7" in run.flat
    found = junit(project)
    assert found["gate[prod-strict-answerable_accuracy>=0.9]"].find("failure") is not None
    assert found["gate[prod-strict-answerable_accuracy>=0.7]"].find("failure") is None
    assert found["trag[prod-strict-c0]"].find("skipped").get("message").startswith("missed")
    assert found["trag[prod-strict-c1]"].find("properties/property[@name='answerable_accuracy']").get("value") == "1.0"
    totals = ElementTree.parse(project.path / "junit.xml").find("testsuite").attrib
    assert totals["tests"] == "6"
    assert totals["failures"] == "1"
    assert totals["errors"] == "0"
    assert totals["skipped"] == "1"


def test_a_critical_case_fails_whatever_the_gate_says(project):
    project.settings(prod=project.model("wrong"))
    project.trag(cases=cases(1, critical=True), gate="report")
    assert project.run().code == 1
    project.trag(1, gate="report")
    assert project.run().code == 0


@pytest.mark.parametrize("gate", [{}, {"gate": "report"}, {"gate": {"answerable_accuracy": {"min": 0.5}}}])
def test_a_judge_that_talks_nonsense_gives_no_score(project, server, gate):
    server.script = lambda call: "Bananas, probably." if call.judged else None
    project.trag(3, **gate)
    run = project.run("--junitxml=junit.xml")
    assert run.code == 10
    assert run.report["status"] == "inconclusive"
    assert run.metric("answerable_accuracy") == {"value": None, "low": None, "high": None, "n": 0, "unscored": 3}
    assert "Bananas" in run.out
    assert not any(case.find("failure") is not None for case in junit(project).values())
    assert any(case.find("error") is not None for case in junit(project).values())
    server.script = lambda call: None
    assert project.run().code == 0, "an unreadable verdict must not be stored"
    assert len(server.answers) == 3


@pytest.mark.parametrize(("threshold", "status"), [(0.1, "passed"), (0.5, "inconclusive"), (0.95, "failed")])
def test_unscored_cases_count_both_ways(project, server, threshold, status):
    def script(call):
        if call.item > 2:
            return error(400, "no")
        return "It is purple." if call.item == 2 and not call.judged else None

    server.script = script
    project.trag(10, max_unscored=1, gate={"answerable_accuracy": {"min": threshold}})
    assert project.evaluate().gates == [status]


def test_confident_tests_the_bound(project):
    project.trag(
        5,
        gate={"answerable_accuracy": [{"min": 0.9}, {"min": 0.9, "confident": True}, {"min": 0.5, "confident": True}]},
    )
    run = project.evaluate()
    assert run.code == 10
    assert run.gates == ["passed", "inconclusive", "passed"]


def test_a_rule_with_nothing_to_measure_is_inconclusive(project):
    project.trag(2, gate={"unanswerable_accuracy": {"min": 0.5}})
    run = project.evaluate()
    assert run.code == 10
    assert "nothing to measure" in run.flat


def test_a_failing_unit_test_outranks_an_inconclusive_gate(project):
    project.trag(2, gate={"unanswerable_accuracy": {"min": 0.5}})
    project.write("test_unit.py", "def test_unit():\n    assert False\n")
    assert project.run().code == 1


@pytest.mark.parametrize("selection", [["-k", "c1"], ["-m", "fees"], ["support.llmeval.yaml::trag[prod-strict-c1]"]])
def test_a_selection_calls_for_its_cases_alone(project, server, selection):
    listed = cases(4)
    listed[1]["tags"] = "fees, skip"
    project.trag(cases=listed, gate={"answerable_accuracy": {"min": 1}})
    run = project.run("--strict-markers", *selection)
    assert run.code == 0
    assert len(server.calls) == 2
    assert "1 of 4 items selected" in run.out


def test_collection_calls_nothing_writes_nothing_and_keeps_thai(project, server):
    project.trag(cases=[{"question": "ค่าธรรมเนียมเท่าไหร่", "reference": "50"}])
    run = project.run("--co", "-q")
    assert "trag[prod-strict-ค่าธรรมเนียมเท่าไหร่-" in run.out
    assert not server.calls
    assert not {".llmeval", "llmeval-report"} & {path.name for path in project.path.iterdir()}


def test_last_failed_reruns_the_whole_suite_after_a_failed_gate(project):
    project.settings(bad=project.model("wrong"))
    project.trag(3, models=["bad"], gate={"answerable_accuracy": {"min": 0.5}})
    project.trag(2, name="other")
    assert project.run().code == 1
    project.settings(bad=project.model("good"))
    run = project.run("--lf")
    assert run.code == 0
    assert [(suite["name"], suite["selected"]) for suite in run.report["suites"]] == [("support", 3)]
    assert len(project.run("--lf").results) == 5


def test_exitfirst_cancels_what_is_outstanding(project, server):
    server.delay = 0.02
    project.settings(prod=project.model("wrong"))
    project.trag(200)
    run = project.run("-x", "--llmeval-concurrency=2")
    assert run.code == 1
    assert len(server.calls) < 100
    assert run.suite["unscored"] == 199


def test_items_marked_skip_are_not_started_and_autouse_fixtures_do_not_apply(project, server):
    project.trag(3)
    project.write(
        "conftest.py",
        "import pytest\n"
        "@pytest.fixture(autouse=True)\ndef broken():\n    raise RuntimeError\n"
        "def pytest_collection_modifyitems(items):\n    items[0].add_marker(pytest.mark.skip('later'))\n",
    )
    run = project.run()
    assert run.code == 0
    assert len(server.calls) == 4
    assert run.metric("answerable_accuracy")["unscored"] == 0


def test_suites_run_as_one_block_that_no_other_test_overlaps(project):
    project.trag(2, name="a")
    project.trag(2, name="z")
    project.write("test_middle.py", "def test_unit():\n    pass\n")
    lines = [line for line in project.run("-v").out.splitlines() if "PASSED" in line]
    assert [line[0] for line in lines] == list("aazzt")


def test_suites_of_one_name_are_told_apart(project):
    project.trag(1, name="th/support")
    project.trag(1, name="en/support")
    assert [suite["name"] for suite in project.run().report["suites"]] == ["en/support", "th/support"]


def test_no_eval_is_an_error_that_says_where_it_looked(project):
    project.write("test_unit.py", "def test_unit():\n    pass\n")
    run = project.run()
    assert run.code == 4
    assert "no eval was collected" in run.out
    assert project.path.name in run.out


def test_flags_swap_models_and_judge(project, server):
    project.trag(1, gate="report")
    spec = f"{{provider: openai, model: %s, base_url: '{server.url}/v1'}}"
    run = project.run(
        f"--llmeval-model=new={spec % 'wrong'}", "--llmeval-models=prod,new", f"--llmeval-judge={spec % 'other'}"
    )
    assert run.value("answerable_accuracy", "prod") == 1
    assert run.value("answerable_accuracy", "new") == 0
    assert {call.model for call in server.judgements} == {"other"}


def test_settings_are_ini_options_too(project, server):
    server.delay = 0.01
    project.trag(12)
    project.write("pytest.ini", "[pytest]\nllmeval_concurrency = 2\nllmeval_cache = elsewhere\n")
    assert project.run().code == 0
    assert server.most_in_flight == 2
    assert project.read("elsewhere/.gitignore") == project.read("llmeval-report/.gitignore") == "*\n"


def test_installed_but_not_asked_for_it_does_nothing(project, server):
    project.trag(1)
    heavy = ("openai", "numpy", "yaml", "httpx", "pydantic", "torch", "pytest_llmeval.core")
    project.write(
        "test_plain.py",
        f"import sys, pytest\ndef test_light():\n    assert not set({heavy}) & set(sys.modules)\n"
        "def test_eval(llmeval):\n    assert False\n"
        "@pytest.mark.llmeval(cases='absent.csv')\ndef test_marked(case):\n    assert False\n",
    )
    before = set(project.path.iterdir())
    run = project.finish(project.start("-q", "-p", "no:cacheprovider", PYTHONDONTWRITEBYTECODE="1"))
    assert "1 passed, 2 skipped" in run.out
    assert "llmeval" not in run.out
    assert set(project.path.iterdir()) == before
    assert server.calls == []
