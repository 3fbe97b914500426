"""Measuring the judge, and correcting for it."""

import csv
import io
import json

import openpyxl
import pytest
from project import cases, public_data

from pytest_llmeval.tools.calibrate.examples import Example, read_examples
from pytest_llmeval.tools.calibrate.measure import strongest_rule
from pytest_llmeval.tools.calibrate.sampling import choose
from pytest_llmeval.tools.calibrate.tasks import TASKS


def lines(project, rows):
    project.write("examples.jsonl", "\n".join(map(json.dumps, rows)))
    return "examples.jsonl"


def test_judges_compare_side_by_side(project, server):
    project.settings(lenient=project.model("lenient"))
    server.script = lambda call: (
        "Hm." if "Q0?" in call.text else {"verdict": "correct"} if call.model == "lenient" else None
    )
    rows = [
        {"q": f"Q{n}?", "expected": "five", "answer": "five" if n % 2 else "six", "mine": "yes" if n % 2 else "no"}
        for n in range(21)
    ]
    arguments = ("calibrate", lines(project, rows), "--columns=label=mine", "--judge=grader", "--judge=lenient")
    found = project.cli_json(*arguments)
    grader, lenient = found["judges"].values()
    assert grader["agreement"]["value"] == 1
    assert grader["kappa"]["value"] == 1
    assert grader["unreadable"] == 1
    assert lenient["agreement"]["value"] == 0.5
    assert lenient["kappa"]["value"] == 0
    assert lenient["unreadable"] == 1
    assert lenient["confusion"] == {
        "correct": {"correct": 10, "incorrect": 0},
        "incorrect": {"correct": 10, "incorrect": 0},
    }
    assert found["rule"]["name"] == "string match"
    assert lenient["lead_over_rule"]["value"] == -0.5
    assert "people: incorrect, judge: correct (examples.jsonl:3)" in project.cli(*arguments).out


def test_seat_and_length_bias(project, server):
    rows = [{"input": f"Q{n}?", "output_1": "short", "output_2": "a much longer one", "label": 1} for n in range(6)]
    server.script = lambda call: {"verdict": "A" if len(call.judged["answer_a"]) > 5 else "B"}
    [wordy] = project.cli_json("calibrate", lines(project, rows))["judges"].values()
    server.script = lambda call: {"verdict": "A"}
    [seated] = project.cli_json("calibrate", "examples.jsonl", "--cache=other")["judges"].values()
    assert wordy["length_bias"]["value"] == 1
    assert wordy["seat_bias"]["value"] == 0.5
    assert seated["seat_bias"]["value"] == 1


@pytest.mark.parametrize(
    ("row", "judgement"),
    [
        ({"answer": "I do not know.", "label": "abstained"}, "abstained"),
        ({"answer": "five", "reference": "five", "rating": 9}, "rating"),
    ],
)
def test_the_judgement_is_told_from_the_labels(project, row, judgement):
    found = project.cli_json("calibrate", lines(project, [{"question": "How many?", **row}]))
    assert found["judgement"] == judgement
    assert found["judges"]["grader"]["agreement"]["value"] == 1


@pytest.mark.parametrize(
    ("name", "judgement"),
    [
        ("evouna/TQ.json", "correct"),
        ("factcheck-bench/subtask3_claim_evidence_stance.jsonl", "supported"),
        ("llmbar/LLMBar/Natural/dataset.json", "better"),
    ],
)
def test_public_layouts_read_directly_and_their_parts_do_not_overlap(project, server, name, judgement):
    asked = []
    for part in ("tune", "report"):
        found = project.cli_json("calibrate", public_data(name), "--sample=12", f"--part={part}")
        assert found["judgement"] == judgement
        assert found["judges"]["grader"]["agreement"]["n"] == 12
        asked.append({call.judged.get("claim") or call.judged["question"] for call in server.calls})
        server.calls.clear()
    assert not asked[0] & asked[1]


def test_labels_that_were_chosen_by_hand_or_left_blank_are_pointed_out(tmp_path):
    path = tmp_path / "reviewed.csv"
    path.write_text("key,question,answer,label\nby-hand-k1,Why?,Because.,yes\nby-hand-k2,How?,So.,\n")
    notices = []
    labelled = read_examples([path], None, {}, notices.append)
    assert [example.label for example in labelled.examples] == ["correct"]
    assert [notice.code for notice in notices] == ["columns-taken", "labels-chosen-by-hand", "unlabelled-rows"]


def test_parts_share_no_example_and_a_balanced_sample_takes_each_label_alike():
    examples = [Example("", {"question": f"Q{n}?"}, "correct" if n % 8 else "incorrect") for n in range(80)]
    tune = choose(examples, "tune", None, 0, balanced=False)
    report = choose(examples, "report", None, 0, balanced=False)
    assert sorted(tune + report, key=examples.index) == examples
    assert 0 < len(tune) < len(report)
    sample = choose(examples, "all", 6, 0, balanced=True)
    assert [example.label for example in sample] == ["correct", "incorrect"] * 3


@pytest.mark.parametrize(
    ("judgement", "inputs", "label"),
    [
        ("correct", {"answer": "About Five days.", "reference": "5 days/five days"}, "correct"),
        ("correct", {"answer": "Anything.", "reference": ""}, "incorrect"),
        ("supported", {"claim": "cats purr a lot", "evidence": "Cats purr."}, "supported"),
        ("supported", {"claim": "แมวชอบกินปลา", "evidence": "ทุกคนรู้ว่าแมวชอบกินปลาทู"}, "supported"),
        ("faithful", {"answer": "dogs bark a lot", "context": "Cats purr."}, "hallucinated"),
        ("better", {"answer_a": "Short", "answer_b": "Much longer"}, "B"),
    ],
)
def test_a_trivial_rule(judgement, inputs, label):
    rule = strongest_rule(TASKS[judgement], [Example("", inputs, label)])
    assert not rule.name.startswith("always")
    assert rule.label(inputs) == label


def test_labels_correct_a_lenient_judge_and_go_stale_with_the_answer(project, server):
    def lenient(call):
        return {"verdict": "correct"} if call.judged else "=purple" if call.text.endswith(("0?", "1?")) else None

    server.script = lenient
    project.trag(50, gate="report")
    project.run()
    assert project.cli("label", "-n", "50").code == 0
    rows = list(csv.DictReader(io.StringIO(project.read("labels.csv"))))
    assert list(rows[0]) == ["key", "context", "question", "reference", "answer", "label"]
    filled = "key,label\n"
    for row in rows:
        label = "incorrect" if row["answer"] == "'=purple" else "Correct"
        filled += f"{row['key']},{label}\n"
    project.write("labels.csv", filled)
    assert "exists" in project.cli("label").out
    gate = {"answerable_accuracy": {"min": 0.9}, "corrected_accuracy": {"min": 0.9}, "judge_agreement": {"min": 0.9}}
    project.trag(50, gate=gate, labels="labels.csv")
    run = project.run()
    assert run.gates == ["inconclusive", "failed", "failed"]
    assert run.value("corrected_accuracy") == 0.8
    assert run.value("judge_agreement") == 0.8
    server.script = lambda call: None
    run = project.run("--llmeval-refresh=answers")
    assert run.metric("judge_agreement")["n"] == 40
    assert "Ignored 10 stale labels" in run.flat


def test_a_workbook_of_labels_holds_no_formula(project, server):
    server.script = lambda call: None if call.judged else "=2+2\x07"
    project.trag(1, gate="report")
    project.run()
    project.cli("label", "-o", "labels.xlsx")
    cell = openpyxl.load_workbook(project.path / "labels.xlsx").active["E2"]
    assert cell.value == "=2+2\\x07"
    assert cell.data_type == "s"


def test_calibrate_reads_a_labelled_abstention_as_the_suite_does(project):
    project.trag(cases=cases(2, 2), gate="report")
    project.run()
    project.cli("label", "-o", "labels.jsonl")
    project.write("labels.jsonl", project.read("labels.jsonl").replace('"label": ""', '"label": "correct"'))
    assert project.cli_json("calibrate", "labels.jsonl")["judges"]["grader"]["agreement"]["value"] == 1
