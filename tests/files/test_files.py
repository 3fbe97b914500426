"""A file as people really save it reads like a clean one, or the message names the cause."""

import io
import json
import zipfile

import openpyxl
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from tables import load, table, workbook

from pytest_llmeval.core.errors import ConfigError

HEADER = ["question", "context", "reference", "answerable"]
ROWS = [
    ["ค่าธรรมเนียมเท่าไหร่", "| ราคา | 50 |\nบรรทัดที่สอง, ต่อ; อีก", "0812", "true"],
    ['Is it "None"?', "Some text", "None", "true"],
    ["Who knows?", "", "", "false"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


CLEAN = table([HEADER, *ROWS], lineterminator="\n")
SAVED = {
    "excel.csv": table([HEADER, *ROWS]).encode("utf-8-sig"),
    "thai_excel.csv": CLEAN.encode("cp874"),
    "unicode.txt": table([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "semicolons.csv": table([HEADER, *ROWS], delimiter=";"),
    "titled.csv": table([["Support cases", "", "", ""], [], HEADER, ROWS[0], ["", "", "", ""], *ROWS[1:]]),
    "pandas.csv": table([["", *HEADER], *([n, *row] for n, row in enumerate(ROWS))]),
    "synonyms.csv": table(
        [
            [" QUERY", "Contexts", "Ground Truth", "Answerable"],
            *([*row[:3], flag] for row, flag in zip(ROWS, ("Yes", "ใช่", "FALSE"), strict=True)),
        ]
    ),
    "thai_header.csv": table([["คำถาม", "context", "คำตอบ"], *(row[:3] for row in ROWS)]),
    "book.xlsx": workbook([["Title"], HEADER, *([*row[:3], row[3] == "true"] for row in ROWS)]),
    "pasted.csv": f"```csv\n{CLEAN}```\n",
    "list.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"version": 1, "cases": RECORDS}),
    "lines.jsonl": "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS)),
    "list.yaml": yaml.safe_dump(RECORDS, allow_unicode=True).replace("'0812'", "0812"),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_cases(tmp_path, name):
    clean = load(tmp_path, "clean.csv", CLEAN)
    assert [(case.reference, case.answerable, len(case.context)) for case in clean] == [
        ("0812", True, 1),
        ("None", True, 1),
        ("", False, 0),
    ]
    assert [case.model_dump(exclude={"metadata"}) for case in load(tmp_path, name, SAVED[name])] == [
        case.model_dump(exclude={"metadata"}) for case in clean
    ]


TEXT = st.text(st.characters(categories=["L", "N", "P", "Sm"]) | st.sampled_from(" \n,;\t"), max_size=20).map(
    lambda text: f"q{text}z"
)


@given(
    st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_text_survives_a_table(tmp_path_factory, rows, delimiter, encoding):
    content = table([["id", "question", "reference"], *([n, *row] for n, row in enumerate(rows))], delimiter=delimiter)
    loaded = load(tmp_path_factory.getbasetemp(), "any.csv", content.encode(encoding))
    assert [(case.question, case.reference) for case in loaded] == rows


@given(
    st.binary(max_size=60) | st.text('question,"\n{}[]:- a', max_size=60).map(str.encode),
    st.sampled_from(["csv", "json", "jsonl", "yaml", "xlsx"]),
)
def test_any_bytes_give_cases_or_a_message_with_the_place(tmp_path_factory, content, suffix):
    try:
        assert all(case.question for case in load(tmp_path_factory.getbasetemp(), f"any.{suffix}", content))
    except ConfigError as error:
        assert f"any.{suffix}" in str(error)


def test_the_run_says_what_it_took(project):
    rows = [
        ["query", "answer", "ground_truth"],
        ["ค่าส่งเท่าไร", "model's", "ไม่มีข้อมูล"],
        ["ค่าส่งเท่าไร", "model's", "ไม่มีข้อมูล"],
    ]
    project.write("cases.csv", table(rows).encode("cp874"))
    project.trag(cases="cases.csv", gate="report")
    said = project.run().flat
    for notice in (
        "read as cp874",
        "question from 'query'",
        "reference from 'ground_truth'",
        "1 answerable",
        "reads like a refusal",
        "Merged 1 duplicate",
    ):
        assert notice in said


def test_ids_survive_reordering_and_the_context_only_breaks_ties(tmp_path):
    def ids(rows):
        return [case.id for case in load(tmp_path, "a.csv", table([["question", "context"], *rows]))]

    assert ids([["A?", "x"], ["B?", "y"]]) == ids([["B?", "edited"], ["A?", "x"]])[::-1]
    assert len(set(ids([["A?", "x"], ["A?", "y"]]))) == 2


def test_tags_that_differ_only_in_spelling_are_one(tmp_path):
    loaded = load(tmp_path, "a.csv", "question,tags,domain\nA?,Fees.,HR\nB?,fees,hr\nC?,fees,HR\nD?,ｆｅｅｓ,\n")
    assert [(case.tags, case.domain) for case in loaded] == [(["fees"], "HR")] * 3 + [(["fees"], "")]


def test_one_records_mistyped_key_is_named(tmp_path):
    notices = []
    load(tmp_path, "a.yaml", "- {question: A, reference: x}\n- {question: B, refrence: y}\n", notices)
    assert "a.yaml:2: 'refrence' is not used" in notices[0]


def bomb():
    """Its directory gives a member's size as 600 MiB, which is all that is read of it."""
    data = io.BytesIO(workbook([HEADER]))
    with zipfile.ZipFile(data, "a") as archive:
        archive.writestr("xl/big.xml", "")
        archive.getinfo("xl/big.xml").file_size = 600 * 2**20
    return data.getvalue()


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", lambda: "id,question\n1,A?\n1,B?\n", r"a.csv(:| row )3.*'1' is already used.*2"),
        ("a.csv", lambda: "question,reference\nA?,x\n,y\n", r"3.*question is empty"),
        ("a.csv", lambda: "question,answerable\nA?,perhaps\n", r"2.*neither yes nor no"),
        ("a.csv", lambda: "question,reference\nA?,x,y,z\n", r"a.csv(:| row )2"),
        ("a.csv", lambda: 'question,reference\n"A?,x\nB?,y\n', r"quot"),
        ("a.csv", lambda: "question\n", r"holds no cases"),
        ("a.csv", lambda: "question\n" + "x" * 5_000_001, r"limit"),
        ("a.csv", lambda: workbook([HEADER, *ROWS]), r"is not utf-8 text"),
        ("a.jsonl", lambda: '{"question": "A?"}\n{"question": "B\n', r"a.jsonl:2"),
        ("a.json", lambda: "[" * 100_000, r"nested"),
        ("a.yaml", lambda: LAUGHS, r"aliases"),
        ("a.xlsx", bomb, r"limit"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, name, content, expected):
    with pytest.raises(ConfigError, match=expected):
        load(tmp_path, name, content())


def test_a_long_context_and_western_accents_load_whole(tmp_path):
    [case] = load(
        tmp_path, "a.csv", table([["question", "context"], ["Où est le café?", "x" * 200_000]]).encode("cp1252")
    )
    assert case.question == "Où est le café?"
    assert len(case.context[0]) == 200_000


def test_the_sheet_is_the_one_visible_sheet_with_cases_or_else_the_one_named(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for title in ("old", "new"):
        sheet = book.create_sheet(title)
        sheet.append(["question"])
        sheet.append([f"The {title} one?"])
    data = io.BytesIO()
    book.save(data)
    with pytest.raises(ConfigError, match=r"several sheets .*'old', 'new'"):
        load(tmp_path, "a.xlsx", data.getvalue())
    assert load(tmp_path, "a.xlsx", data.getvalue(), sheet="old")[0].question == "The old one?"
    book["old"].sheet_state = "hidden"
    data = io.BytesIO()
    book.save(data)
    notices = []
    assert load(tmp_path, "a.xlsx", data.getvalue(), notices)[0].question == "The new one?"
    assert "read the sheet 'new'" in notices[0]
