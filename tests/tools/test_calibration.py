"""Measuring the judge, and correcting for it."""

import csv
import io
import json

import openpyxl
import pytest
from project import cases, public_data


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
    assert [(each["agreement"]["value"], each["kappa"]["value"], each["unreadable"]) for each in (grader, lenient)] == [
        (1, 1, 1),
        (0.5, 0, 1),
    ]
    assert lenient["confusion"] == {
        "correct": {"correct": 10, "incorrect": 0},
        "incorrect": {"correct": 10, "incorrect": 0},
    }
    assert (found["rule"]["name"], lenient["lead_over_rule"]["value"]) == ("string match", -0.5)
    assert "people: incorrect, judge: correct (examples.jsonl:3)" in project.cli(*arguments).out


def test_seat_and_length_bias(project, server):
    rows = [{"input": f"Q{n}?", "output_1": "short", "output_2": "a much longer one", "label": 1} for n in range(6)]
    server.script = lambda call: {"verdict": "A" if len(call.judged["answer_a"]) > 5 else "B"}
    [wordy] = project.cli_json("calibrate", lines(project, rows))["judges"].values()
    server.script = lambda call: {"verdict": "A"}
    [seated] = project.cli_json("calibrate", "examples.jsonl", "--cache=other")["judges"].values()
    assert (wordy["length_bias"]["value"], wordy["seat_bias"]["value"], seated["seat_bias"]["value"]) == (1, 0.5, 1)


@pytest.mark.parametrize(
    ("row", "judgement"),
    [
        ({"answer": "I do not know.", "label": "abstained"}, "abstained"),
        ({"answer": "five", "reference": "five", "rating": 9}, "rating"),
    ],
)
def test_the_judgement_is_told_from_the_labels(project, row, judgement):
    found = project.cli_json("calibrate", lines(project, [{"question": "How many?", **row}]))
    assert (found["judgement"], found["judges"]["grader"]["agreement"]["value"]) == (judgement, 1)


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
        assert (found["judgement"], found["judges"]["grader"]["agreement"]["n"]) == (judgement, 12)
        asked.append({call.judged.get("claim") or call.judged["question"] for call in server.calls})
        server.calls.clear()
    assert not asked[0] & asked[1]


def test_labels_correct_a_lenient_judge_and_go_stale_with_the_answer(project, server):
    def lenient(call):
        return {"verdict": "correct"} if call.judged else "=purple" if call.text.endswith(("0?", "1?")) else None

    server.script = lenient
    project.trag(50, gate="report")
    project.run()
    assert project.cli("label", "-n", "50").code == 0
    rows = list(csv.DictReader(io.StringIO(project.read("labels.csv"))))
    assert list(rows[0]) == ["key", "context", "question", "reference", "answer", "label"]
    filled = "".join(
        f"{row['key']},{'incorrect' if row['answer'] == chr(39) + '=purple' else 'Correct'}\n" for row in rows
    )
    project.write("labels.csv", f"key,label\n{filled}")
    assert "exists" in project.cli("label").out
    gate = {"answerable_accuracy": {"min": 0.9}, "corrected_accuracy": {"min": 0.9}, "judge_agreement": {"min": 0.9}}
    project.trag(50, gate=gate, labels="labels.csv")
    run = project.run()
    assert (run.gates, run.value("corrected_accuracy"), run.value("judge_agreement")) == (
        ["passed", "failed", "failed"],
        0.8,
        0.8,
    )
    server.script = lambda call: None
    run = project.run("--llmeval-refresh=answers")
    assert (run.metric("judge_agreement")["n"], "Ignored 10 stale labels" in run.flat) == (40, True)


def test_a_workbook_of_labels_holds_no_formula(project, server):
    server.script = lambda call: None if call.judged else "=2+2\x07"
    project.trag(1, gate="report")
    project.run()
    project.cli("label", "-o", "labels.xlsx")
    cell = openpyxl.load_workbook(project.path / "labels.xlsx").active["E2"]
    assert (cell.value, cell.data_type) == ("=2+2\\x07", "s")


def test_calibrate_reads_a_labelled_abstention_as_the_suite_does(project):
    project.trag(cases=cases(2, 2), gate="report")
    project.run()
    project.cli("label", "-o", "labels.jsonl")
    project.write("labels.jsonl", project.read("labels.jsonl").replace('"label": ""', '"label": "correct"'))
    assert project.cli_json("calibrate", "labels.jsonl")["judges"]["grader"]["agreement"]["value"] == 1
