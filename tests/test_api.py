"""`evaluate()`."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from project import Outcome, cases

from pytest_llmeval import ConfigError, evaluate

EACH_KIND = """
import sys
from pytest_llmeval import evaluate
run = evaluate(".", out="mine")
print(run.status, len(run.results), len(run.to_pandas()), "pytest" in sys.modules, "_pytest" in sys.modules)
run
"""
TRAG = {"kind": "trag", "rating": False}


def right(context):
    return context


@pytest.fixture
def each_kind(project):
    project.arena(gate="report")
    project.trag(4, gate={"answerable_accuracy": {"min": 0.5}})
    project.safe("It is v1x. The Moon has craters.", gate="report")
    return project


def test_a_script_shares_pytests_cache_and_figures(each_kind, server):
    by_pytest = each_kind.run()
    server.calls.clear()
    printed = subprocess.run([sys.executable, "-c", EACH_KIND], capture_output=True, text=True, check=True).stdout
    assert printed == "failed 22 22 False False\n"
    assert server.calls == []
    assert Outcome(0, "", each_kind.path / "mine").figures() == by_pytest.figures()


@pytest.mark.slow
def test_a_jupyter_kernel_draws_the_summary(each_kind):
    import nbformat  # slow to import, and only this test needs them
    from nbclient import NotebookClient

    book = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(EACH_KIND)])
    *_, printed, drawn = NotebookClient(book, timeout=120).execute().cells[0].outputs
    assert printed.text == "failed 22 22 False False\n"
    assert "answerable_accuracy&gt;=0.5" in drawn.data["text/html"]


def test_functions_are_told_apart_though_they_share_a_name(project):
    async def slow(context):
        return context

    models = {"good": lambda context: context, "bad": lambda context: "No.", "async": slow}
    run = evaluate({**TRAG, "cases": cases(2), "gate": "report"}, models=models)
    assert run.to_pandas().groupby("model")["answerable_accuracy"].mean().to_dict() == {"good": 1, "bad": 0, "async": 1}


def test_a_data_frame_reads_as_a_file_would(project):
    table = pd.DataFrame(
        {"Query": ["How many?", "Why?"], "expected": [5, np.nan], "contexts": [np.array(["It is 5.", "b"]), None]}
    )
    run = evaluate({**TRAG, "cases": table, "gate": "report"}, models={"app": right})
    assert [result["evidence"]["reference"] for result in run.results] == ["5", ""]
    assert [result["outcome"] for result in run.results] == ["good", "bad"]


def test_a_baseline_gates_a_mapping(project):
    suite = {**TRAG, "cases": cases(10), "gate": {"answerable_accuracy": {"regression": True}}}
    assert evaluate(suite, models={"app": right}, name="mine").status == "inconclusive"
    assert evaluate(suite, models={"app": right}, name="mine", update_baseline=True).status == "passed"
    assert evaluate(suite, models={"app": right}, name="mine").status == "passed"
    assert evaluate(suite, models={"app": lambda: "No."}, name="mine").status == "failed"


def test_a_function_may_judge(project):
    run = evaluate(
        {**TRAG, "cases": cases(1)}, models={"app": right}, judge=lambda messages: json.dumps({"verdict": "incorrect"})
    )
    assert run.status == "failed"


@pytest.mark.parametrize(
    ("suite", "keywords", "said"),
    [
        ("nowhere.llmeval.yaml", {}, "there is no file"),
        (".", {}, r"there is no \*.llmeval.yaml"),
        ({**TRAG, "cases": [{"question": "a"}, {"question": ""}]}, {}, r"suite\['cases'\]\[1\].*is empty"),
        ({**TRAG, "cases": cases(1), "gtae": {}}, {}, "Did you mean 'gate'"),
        ({**TRAG, "cases": cases(1)}, {"concurrency": 0}, "`concurrency` takes a whole number"),
        ({**TRAG, "cases": cases(1)}, {"update_baseline": "false"}, "`update_baseline` cannot be"),
        ({**TRAG, "cases": cases(1)}, {"cache": False}, "`cache` cannot be"),
        ({**TRAG, "cases": cases(1)}, {"basline": "x"}, "Did you mean 'baseline'"),
        ({**TRAG, "cases": cases(1), "models": ["prod"]}, {}, "nothing runs 'app'"),
    ],
)
def test_bad_input_raises_before_any_call(project, server, suite, keywords, said):
    with pytest.raises(ConfigError, match=said):
        evaluate(suite, models={"app": right}, **keywords)
    assert server.calls == []


def test_each_function_on_a_panel_is_asked(project):
    panel = [lambda messages, said=said: {"verdict": said} for said in ("correct", "incorrect", "incorrect")]
    assert not evaluate({**TRAG, "cases": cases(1)}, models={"app": right}, judge=panel)


def test_a_redefined_judge_judges_the_baseline_again(project):
    def judge(accepted):
        return lambda messages: "correct" if accepted in messages[-1]["content"] else "incorrect"

    suite = {**TRAG, "cases": cases(10), "gate": {"answerable_accuracy": {"regression": True}}}
    evaluate(suite, models={"app": lambda: "decent"}, judge=judge("perfect"), update_baseline=True)
    assert evaluate(suite, models={"app": lambda: "junk"}, judge=judge("decent")).status == "failed"


def test_a_module_that_was_edited_after_its_import_is_refused(project):
    app = {"provider": "python", "function": "edited:answer", "depends_on": "edited.py"}
    project.write("edited.py", "def answer(context): return context")
    assert evaluate({**TRAG, "cases": cases(1)}, models={"app": app})
    project.write("edited.py", "def answer(context): return 'No.'")
    with pytest.raises(ConfigError, match="has changed since this process imported it"):
        evaluate({**TRAG, "cases": cases(1)}, models={"app": app})


def test_a_run_returns_its_own_results_though_another_ends_beside_it(project, monkeypatch):
    def suite(word):
        return {"kind": "checks", "cases": [{"question": "a"}], "checks": [{"equals": word}]}

    def render_after_another_run(stored):
        monkeypatch.undo()
        monkeypatch.chdir(project.path)
        assert evaluate(suite("a"), models={"app": lambda question: question}, name="other")

    monkeypatch.setattr("pytest_llmeval.report.publish.render", render_after_another_run)
    run = evaluate(suite("b"), models={"app": lambda question: question})
    assert (run.status, [result["outcome"] for result in run.results]) == ("failed", ["bad"])


def test_a_frames_yes_and_no_are_read_as_a_tables(project):
    table = pd.DataFrame({"question": ["a", "b"], "vip": ["No", "Yes"], "land": ["NO", "SE"]})
    prompts = ["{% if vip %}v{% endif %}{% if land %}l{% endif %}"]
    suite = {"kind": "checks", "cases": table, "prompts": prompts, "checks": [{"equals": "l"}]}
    run = evaluate(suite, models={"app": lambda question: question})
    assert [result["answers"][0]["text"] for result in run.results] == ["l", "vl"]


def test_a_frames_truth_values_stay_such(project):
    table = pd.DataFrame({"question": ["a", "b"], "paid": [False, True]})
    suite = {"kind": "checks", "cases": table, "checks": [{"path": "paid", "equals": "{{paid}}"}]}
    run = evaluate(suite, models={"app": lambda question: '{"paid": false}'})
    assert [result["outcome"] for result in run.results] == ["good", "bad"]


@pytest.mark.parametrize(
    "table",
    [
        {"question": ["a", "b"], "reference": [0.1, None]},
        [{"question": "a", "reference": np.float32(0.1)}, {"question": "b", "reference": pd.NA}],
        pd.DataFrame({"question": ["a", "b"], "reference": np.float32([0.1, np.nan]), "content": "x"}).set_index(
            "question"
        ),
    ],
)
def test_other_shapes_of_a_table(project, table):
    run = evaluate({**TRAG, "cases": table}, models={"app": right})
    assert [result["question"] for result in run.results] == ["a", "b"]
    assert [result["evidence"]["reference"] for result in run.results] == ["0.1", ""]
