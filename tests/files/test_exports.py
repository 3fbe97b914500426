"""What this field's tools export, and columns that would be misread."""

import datetime
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from project import cases
from tables import load, table

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.fields import to_passages

Q = "What is the fee?"
PASSAGES = ["The fee is 5", "10 days is the limit"]
R = "5 kg"
FRAME = pd.DataFrame([{"user_input": Q, "retrieved_contexts": np.array(PASSAGES, object), "reference": R}])
NESTED = {"inputs": {"question": Q, "context": PASSAGES}, "outputs": {"answer": R}}
CHAT = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": Q}]
SQUAD = str({"text": np.array([R], object), "answer_start": np.array([3], "int32")})
EXPORTS = {
    "ragas.csv": FRAME.to_csv(),
    "hub.parquet": FRAME.to_parquet(),
    **{f"pandas_{orient}.json": FRAME.to_json(orient=orient) for orient in ("columns", "index", "split", "table")},
    "old_ragas.csv": table([["question", "contexts", "answer", "ground_truths"], [Q, PASSAGES, "a model's", [R]]]),
    "squad.csv": table([["question", "context", "answers"], [Q, json.dumps(PASSAGES), SQUAD]]),
    "deepeval.json": json.dumps(
        [{"input": Q, "actual_output": "x", "expected_output": R, "context": None, "retrieval_context": PASSAGES}]
    ),
    "langsmith.jsonl": json.dumps(NESTED),
    "langsmith_cells.csv": table([NESTED, map(json.dumps, NESTED.values())]),
    "langsmith.csv": table([["input_question", "input_context", "output_answer"], [Q, PASSAGES, R]]),
    "evals.jsonl": json.dumps({"input": CHAT, "context": PASSAGES, "ideal": [R]}),
    "inspect.csv": table([["input", "context", "target"], [json.dumps(CHAT), PASSAGES, R]]),
    "empty_column.csv": table([["question", "context", "reference", "Expected response"], [Q, PASSAGES, "", R]]),
    "thai.csv": table([["คำถาม", "บริบท", "คำตอบที่คาดหวัง"], [Q, PASSAGES, R]]),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_each_gives_the_same_case(tmp_path, name):
    [case] = load(tmp_path, name, EXPORTS[name])
    assert case.question == Q
    assert case.context == PASSAGES
    assert case.reference == R


@given(st.lists(st.text(max_size=50).map(lambda text: f"a{text}z"), min_size=1, max_size=4))
def test_any_list_of_texts_survives_a_cell(texts):
    for cell in (json.dumps(texts), str(texts), str(np.array(texts, object)), repr(np.array(texts, object))):
        assert to_passages(cell) == to_passages(texts)


@pytest.mark.parametrize(
    ("cell", "reference"), [("[]", ""), ("['a', 'b']", "a / b"), ('{"a": 1}', '{"a": 1}'), ("[1, 2]", "[1, 2]")]
)
def test_a_list_of_references(tmp_path, cell, reference):
    [case] = load(tmp_path, "a.csv", table([["question", "gold"], [Q, cell]]))
    assert case.reference == reference
    assert case.answerable == bool(reference)


def test_dotted_paths(tmp_path):
    row = {"ask": {"turns": [{"text": Q}]}, "want": json.dumps({"best": R})}
    [case] = load(
        tmp_path, "a.jsonl", json.dumps(row), columns={"question": "ask.turns.0.text", "reference": "want.best"}
    )
    assert case.question == Q
    assert case.reference == R


def test_references_under_an_unknown_name_need_the_users_word(project):
    project.settings(prod=project.model("shy"))
    project.write("a.csv", "question,approved\nWhat?,five\n")
    project.trag(cases="a.csv")
    run = project.run()
    assert run.code == 4
    assert "'approved'" in run.flat
    assert "`answerable: false`" in run.flat
    project.trag(cases="a.csv", columns={"reference": "approved"})
    assert project.run().code == 1
    project.trag(cases="a.csv", answerable=False)
    run = project.run()
    assert run.code == 0
    assert "not used: 'approved'" in run.flat
    assert run.report["reach"] == []


def test_a_suite_that_rightly_has_no_references_runs_and_says_so(project):
    project.write("a.csv", "question,notes\nWhat?,from Ann\n")
    project.trag(cases="a.csv")
    run = project.run()
    assert run.code == 0
    assert "every case in it is unanswerable" in run.report["reach"][0]


def test_a_rows_own_system_message_is_sent(project, server):
    project.trag(cases=[{"input": CHAT, "ideal": R}], prompts="plain")
    project.run()
    assert server.answers[0].body["messages"] == CHAT


def test_a_second_turn_is_named_and_its_reference_kept_apart(tmp_path):
    notices = []
    [case] = load(tmp_path, "a.jsonl", json.dumps({"turns": [Q, "And then?"], "reference": [R, "later"]}), notices)
    assert case.reference == R
    assert "only the first of several turns" in notices[0]


@pytest.mark.parametrize(
    ("text", "count", "notice"),
    [
        ("question\tnote\nA?\tx\nB?\tx\nInput\tOutput\nC?\tx\n", 4, ""),
        ("Questions\nPrompt:\tv2\nquestion\tanswer\nA?\tx\n", 1, "Warning: "),
        ("Our cases\nquestion\tanswer\nA?\tx\n", 1, "taken for the header"),
    ],
)
def test_which_row_is_the_header(tmp_path, text, count, notice):
    notices = []
    assert len(load(tmp_path, "a.tsv", text, notices)) == count
    assert notice in notices[0]


def sheet(value, layout="General", other=None, last_styled_row=100):
    book = openpyxl.Workbook()
    for row in (["question", "reference", "note"], [Q, value, other]):
        book.active.append(row)
    book.active["B2"].number_format = layout
    book.active.cell(last_styled_row, 1).number_format = "0.0"
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize(
    ("value", "layout", "shown"),
    [
        (812345678, r"000\-000\-0000", "081-234-5678"),
        (0.05, "0.0%", "5.0%"),
        (datetime.date(2026, 3, 4), r"[$-107041E]d\ mmm\ yyyy;@", "4 มี.ค. 2569"),
        (datetime.date(2026, 3, 4), "mm-dd-yy", "2026-03-04"),
    ],
)
def test_a_workbooks_cells_read_as_they_are_shown(tmp_path, value, layout, shown):
    assert load(tmp_path, "a.xlsx", sheet(value, layout, "=1+1"))[0].reference == shown


def test_a_styled_cell_at_the_very_bottom_adds_no_case(tmp_path):
    [case] = load(tmp_path, "a.xlsx", sheet(R, last_styled_row=1_048_576))
    assert case.reference == R


def test_a_formula_with_no_stored_value(tmp_path):
    with pytest.raises(ConfigError, match="the cell B2 is a formula with no stored value"):
        load(tmp_path, "a.xlsx", sheet("=2+3"))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("환불은 영업일 기준으로 며칠이 걸립니까", "euc-kr"), ("退款需要多少个工作日才能到达我的银行账户", "gbk")],
)
def test_every_reader_names_a_guessed_encoding(project, text, encoding):
    project.write("cases.csv", f"question,reference\n{text}?,{text}\n".encode(encoding))
    project.write("answers.csv", f"question,answer\n{text}?,{text}\n".encode(encoding))
    project.write("labels.csv", f"key,label,note\nk1,Correct.,{text} {text}\n".encode(encoding))
    project.write("log.csv", f"model_a,model_b,winner,prompt\na,b,a,{text} {text}\n".encode(encoding))
    project.settings(prod="answers:answers.csv")
    project.trag(kind="TRAG", cases="cases.csv", labels="labels.csv")
    run = project.run()
    assert run.code == 0
    assert run.results[0]["answer"] == text
    assert run.flat.count("is not UTF-8") == 3
    assert "is not UTF-8" in project.cli("rate", "log.csv", "--rounds=2").flat


@pytest.mark.parametrize(
    ("content", "models", "code"),
    [
        ("question,answer,response\nWhat?,five,six\n", ["prod"], 1),
        ("question,answer\nWhat?,five\n", ["prod"], 4),
        ("question,reference,answer,model\nWhat?,five,five,grader\n", ["prod", "grader"], 4),
    ],
)
def test_saved_answers_are_the_models_own(project, content, models, code):
    project.write("a.csv", content)
    project.settings(prod="answers:a.csv")
    project.trag(cases="a.csv", models=models)
    assert project.run().code == code


def test_a_log_with_a_column_for_each_outcome_keeps_every_line_of_the_users(project):
    lines = ["Battles of May;;", "model_a;model_b;winner_model_a;winner_model_b;winner_tie;", "m0;m1;0;1;0;my note"]
    project.write("log.csv", "\n".join(lines))
    project.arena((1, 2), log="log.csv")
    assert project.run().suite["details"]["battles"] == project.run().suite["details"]["battles"] == 3
    kept = project.read("log.csv").split("\n")
    assert kept[0] == lines[0]
    assert kept[1].startswith(lines[1])
    assert kept[2] == lines[2]
    assert kept[3].startswith("m0;m1;0;1;0;")


@pytest.mark.parametrize(("arguments", "code"), [("messages", 1), ("messages, context", 0)])
def test_an_application_gets_what_a_user_would_type(project, arguments, code):
    project.write("app.py", f"def answer({arguments}):\n    return messages[-1]['content']\n")
    project.settings(prod="python:app:answer")
    project.suite(kind="trag", rating=False, cases=cases(1))
    assert project.run().code == code


def test_check_shows_the_first_case_and_what_would_be_sent(project, server):
    project.trag(2)
    shown = project.cli("check", "--offline").flat
    assert server.calls == []
    assert 'context: ["It is v0x."] reference: v0x' in shown
    project.run("-k", "c0")
    sent = (f"{message['role']}: {message['content']}" for message in server.answers[0].body["messages"])
    assert f"Sent to prod (strict): {' '.join(' '.join(sent).split())}" in shown
