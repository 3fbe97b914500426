"""A value means what its file says, in prompts, checks and users' code. The cases are model-written."""

import csv
import datetime
import io
import json
import random
from contextlib import nullcontext

import openpyxl
import pytest
import yaml
from project import UPDATE

from pytest_llmeval import ConfigError, evaluate
from pytest_llmeval.checks import values
from pytest_llmeval.checks.structured import is_same
from pytest_llmeval.files.cells import Formatted
from pytest_llmeval.files.delimited import delimited_rows
from pytest_llmeval.kinds.trag.qrels import qrels_in
from pytest_llmeval.kinds.trag.relevance import grades_in

FORMATS = ("csv", "jsonl", "yaml", "xlsx")


def save(path, rows):
    def cell(value):
        return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value

    table = [list(rows[0]), *([cell(value) for value in row.values()] for row in rows)]
    if path.suffix == ".csv":
        text = io.StringIO()
        csv.writer(text).writerows([[str(c).lower() if isinstance(c, bool) else c for c in row] for row in table])
        path.write_text(text.getvalue())
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in table:
            book.active.append(row)
        book.save(path)
    elif path.suffix == ".yaml":
        path.write_text(yaml.safe_dump(rows, allow_unicode=True))
    else:
        path.write_text("\n".join(map(json.dumps, rows)))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(rows, suffix="jsonl", app=lambda question: question, checks=({"max_chars": 999},), **keys):
        path = tmp_path / f"cases.{suffix}"
        path.write_text(rows) if isinstance(rows, str) else save(path, rows)
        suite = {"kind": "checks", "cases": path.name, "checks": list(checks), **keys}
        return evaluate(suite, models={"app": app}).results

    return run


def answers(results):
    return [result["answer"] for result in results]


def outcomes(results):
    return [result["outcome"] for result in results]


ROW = {"id": "a", "vip": False, "zero": 0, "tier": 2, "price": 1.5, "zip": "0812", "hint": None, "sizes": [7, 9]}
TEMPLATES = {
    "{% if vip %}y{% else %}n{% endif %}{% if zero %}y{% else %}n{% endif %}{% if tier %}y{% endif %}": "nny",
    "{% if tier == 2 and tier > 1 and price < tier and tier in [1, 2] and vip == false %}y{% endif %}": "y",
    "{% if vip is false and tier is number and zip == '0812' %}y{% endif %}": "y",
    "{% if true %}{{ tier + 1 }} {{ tier * price }} {{ 10 - tier }} {{ price | round | int }}{% endif %}": "3 3.0 8 2",
    "{% if true %}{{vip}} {{zip}} {{price}} {{sizes}} <{{hint}}>{% endif %}": "false 0812 1.5 [7, 9] <>",
    "{{vip}} {{zip}} {{price}} {{sizes}} <{{hint}}>": "false 0812 1.5 [7, 9] <>",
    "{% for size in sizes %}{{ size + 1 }};{% endfor %} {{ sizes | sum }} {{ sizes | join('/') }}": "8;10; 16 7/9",
    "{% for n in range(tier) %}{{zip}}{% endfor %}{% for each in zip %}[{{each}}]{% endfor %}": "08120812[0812]",
    "{{ [tier, price, 10] | max }} {{ (sizes + [10]) | sort | last }} {{ [tier * 6, price] | min }}": "10 10 1.5",
    "<{{ hint | upper }}{{ hint ~ vip }}> {{ vip | int }} {{ hint or 'none' }}": "<false> 0 none",
    "{{ 'y' if vip else 'n' }} {{ '%.2f' % price }} {{ '{:,.1f}'.format(tier) }}": "n 1.50 2.0",
    '{{tier}} as {{"a": 1}} or {{"b"}}': '2 as {{"a": 1}} or {{"b"}}',
    "{% set by = {1: 5, 2: 10, false: 'n', '0812': 'z'} %}{{ by.get(tier, 0) }}{{ by[vip] }}{{ by[zip] }}": "10nz",
    "{% set order = {'items': sizes} %}{{ order.items | length }} {{ tier | string | tojson }}": '2 "2"',
    "{{ {'z': 'สมชาย', 'a': 'A & B', 'n': tier} | tojson }}": '{"z": "สมชาย", "a": "A & B", "n": 2}',
    "{% if hint %}y{% endif %}{{ tier | tojson }} {{ vip | dump }} {{ zip | length }}": "2 false 4",
}


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_template_goes_by_type_and_prints_by_spelling(run, suffix):
    assert answers(run([ROW], suffix, prompts=list(TEMPLATES))) == list(TEMPLATES.values())


@pytest.mark.parametrize(
    ("suffix", "text"),
    [("yaml", "- {id: a, vip: no}\n- {id: b, vip: Yes}\n"), ("csv", "id,vip\na,N\nb,Y\n")],
)
def test_a_word_for_no_is_false_in_a_condition(run, suffix, text):
    results = run(text, suffix, prompts=["{{id}} {% if vip %}VIP{% else %}std{% endif %}"])
    assert answers(results) == ["a std", "b VIP"]


@pytest.mark.parametrize("seed", range(3))
def test_a_table_earns_the_same_scores_however_it_is_saved(run, seed):
    draw = random.Random(seed)
    rows = []
    for number in range(12):
        row = {"id": f"c{number}", "vip": draw.random() < 0.5, "n": draw.choice([0, 1, -3, 2.5, 1200])}
        words = draw.sample(["a", "ข", 'say "hi"', "x, y", "007"], draw.randint(0, 3))
        rows.append(row | {"words": words, "note": draw.choice([None, "None", "a;b", "two\nlines"])})
    prompt = '{"vip": {{vip}}, "n": {% if n > 0 %}{{n}}{% else %}7{% endif %}, "said": {{ (words | join) | tojson }}}'
    checks = [
        {"name": "flag", "path": "vip", "equals": "{{vip}}"},
        {"name": "same", "path": "n", "equals": "{{n}}"},
        {"path": "n", "number": "{{n}}"},
        {"contains": "{{words}}"},
    ]
    told = []
    for suffix in FORMATS:
        results = run(rows, suffix, checks=checks, prompts=[prompt, "{{id}} {{note}}"])
        told.append([(result["answer"], result["scores"]) for result in results])
    assert all(each == told[0] for each in told)
    assert {scores["number"] for _, scores in told[0]} == {0, 1}


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("name", ["documents", "context"])
def test_a_loop_goes_over_passages(run, suffix, name):
    rows = [{"id": "a", "documents": ["one", "two"]}, {"id": "b", "documents": "three"}, {"id": "c", "documents": None}]
    prompt = "{{id}}{% for each in NAME %}<{{each}}>{% endfor %} {{NAME}}".replace("NAME", name)
    assert answers(run(rows, suffix, prompts=[prompt])) == ["a<one><two> one\n\ntwo", "b<three> three", "c"]


def test_a_column_that_one_row_lacks_is_false_there_and_one_that_all_lack_is_a_mistake(run):
    rows = [{"id": "a", "hint": "x"}, {"id": "b"}]
    assert answers(run(rows, prompts=["{{id}}{% if hint %} {{hint}}{% endif %}"])) == ["a x", "b"]
    with pytest.raises(ConfigError, match=r"cases\.jsonl:2.*this case has no 'hint'"):
        run(rows, prompts=["{{hint}}"])
    with pytest.raises(ConfigError, match="'hnit' is undefined"):
        run(rows, prompts=["{% if hnit %}x{% endif %}"])


@pytest.mark.parametrize(
    ("suffix", "seen"),
    [("csv", ["0.99", "false", "0812", "42"]), *((suffix, [0.99, False, "0812", 42]) for suffix in FORMATS[1:])],
)
def test_a_users_code_gets_the_files_types(run, suffix, seen):
    got = []

    def note(case):
        got.append([(type(case[name]), case[name]) for name in ("score", "vip", "zip", "reference")])
        return "ok"

    rows = [{"id": "a", "score": 0.99, "vip": False, "zip": "0812", "expected": 42}]
    run(rows, suffix, app=note, checks=[{"python": lambda answer, case: bool(note(case))}])
    assert got == [[(type(value), value) for value in seen]] * 2


def test_a_column_reads_the_same_whatever_field_it_feeds(run):
    rows = [{"question": "billing", "Label": "billing"}]
    assert outcomes(run(rows, "csv", checks=[{"equals": "{{Label}}"}], columns={"tags": "Label"})) == ["good"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_object_may_be_what_is_expected(run, suffix):
    rows = [{"question": '{"total": 5}', "gold": {"total": total}} for total in (5, 6)]
    assert outcomes(run(rows, suffix, checks=[{"equals": "{{gold}}"}])) == ["good", "bad"]


@pytest.mark.parametrize("column", ["due", "expected"])
def test_null_empty_and_absent_are_three_things(run, column):
    said = ['{"due": null}', '{"due": ""}', '{"due": "null"}', "{}"]
    for wanted, good in ((None, 0), ("", 1)):
        rows = [{"question": answer, column: wanted} for answer in said]
        found = outcomes(run(rows, checks=[{"path": "due", "equals": f"{{{{{column}}}}}"}]))
        assert found == ["good" if position == good else "bad" for position in range(4)]


def test_an_empty_list_skips_its_check_in_that_row_alone(run):
    rows = [{"question": "a", "must": ["b"]}, {"question": "c", "must": []}]
    listed = {"contains": "{{must}}"}
    assert outcomes(run(rows, checks=[listed, {"max_words": 3}])) == ["bad", "good"]
    with pytest.raises(ConfigError, match=r"cases\.jsonl:2: nothing is checked"):
        run(rows, checks=[listed])
    with pytest.raises(ConfigError, match="empty for every case"):
        run(rows[1:], checks=[listed, {"max_words": 3}])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("question,reference\na,1\nb\n", r"cases\.csv:3: this row has 1 cell, and the header has 2"),
        ("question;reference\n1;1,250\n", r"cases\.csv:2.*'1,250' is ambiguous"),
        ('question,reference\n1,"12,50"\n2,1.250\n', r"cases\.csv:3.*'1\.250' is ambiguous"),
        ("question,reference\n1,about 5\n", "is not a number"),
    ],
)
def test_what_is_in_doubt_is_an_error_with_its_line(run, text, problem):
    with pytest.raises(ConfigError, match=problem):
        run(text, "csv", checks=[{"number": "{{reference}}"}])


@pytest.mark.parametrize("text", ["question;n\n12.5;12,50\n", 'question,n\n1250,"1,250"\n', "question;n\n0.5;50 %\n"])
def test_an_expected_number_is_read_as_an_answer_is(run, text):
    assert outcomes(run(text, "csv", checks=[{"number": "{{n}}"}])) == ["good"]


def test_a_code_that_an_export_has_wrapped_for_a_spreadsheet_is_that_code(run):
    assert outcomes(run('question,code\n00123,="00123"\n', "csv", checks=[{"equals": "{{code}}"}])) == ["good"]


def test_among_choices_yes_is_a_word(project):
    project.write("app.py", "def echo(question):\n    return question\n")
    project.settings(prod={"provider": "python", "function": "app:echo"})
    lines = ["kind: checks", "models: [prod]", """cases: [{question: '"yes"'}, {question: 'true'}]"""]
    project.write("s.llmeval.yaml", "\n".join([*lines, "checks: [{json_schema: {enum: [yes, no]}}]"]))
    assert outcomes(evaluate(project.path).results) == ["good", "bad"]


@pytest.mark.parametrize(
    ("value", "layout", "shown"),
    [
        (-50, "0.00;[Red]0.00", "-50.00"),
        (-50, "0.00;[Red]-0.00", "-50.00"),
        (-50, "0_);[Red](0)", "(50)"),
        (-50, "0;[Red]0;0", "-50"),
        (0.145, "0%", "15%"),
        (10.165, "#,##0.00", "10.17"),
        (-1.005, "0.00", "-1.01"),
        (1234, "t#,##0", "๑,๒๓๔"),
        (1250, '"Rs."#,##0', "Rs.1,250"),
        (1250, r"[$kr.-406]\ #,##0", "kr. 1,250"),
    ],
)
def test_a_workbooks_number_reads_as_it_is_shown_and_keeps_its_sign(tmp_path, monkeypatch, value, layout, shown):
    monkeypatch.chdir(tmp_path)
    book = openpyxl.Workbook()
    book.active.append(["id", "sum"])
    book.active.append(["a", value])
    book.active["B2"].number_format = layout
    book.save("cases.xlsx")
    suite = {"kind": "checks", "cases": "cases.xlsx", "prompts": ["{{sum}}"], "checks": [{"max_words": 5}]}
    assert answers(evaluate(suite, models={"app": lambda question: question}).results) == [shown]


@pytest.mark.parametrize(
    ("yes", "no"), [("1", "0"), ("1.0", "0.0"), ("SANT", "FALSKT"), ("PRAWDA", "FAŁSZ"), ("ผ่าน", "ไม่ผ่าน")]
)
def test_a_column_of_flags_is_met_by_truth_values(run, yes, no):
    rows = f'question;vip\n{{"vip": true}};{yes}\n{{"vip": false}};{no}\n{{"vip":true}};{no}\n'
    assert outcomes(run(rows, "csv", checks=[{"path": "vip", "equals": "{{vip}}"}])) == ["good", "good", "bad"]


def test_a_workbooks_padded_codes_are_all_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    book = openpyxl.Workbook()
    for row in (["id", "zip"], ["a", 2134], ["b", 90210]):
        book.active.append(row)
        book.active.cell(book.active.max_row, 2).number_format = "00000"
    book.save("cases.xlsx")
    suite = {"kind": "checks", "cases": "cases.xlsx", "prompts": ["{{zip | tojson}}"], "checks": [{"max_words": 5}]}
    assert answers(evaluate(suite, models={"app": lambda question: question}).results) == ['"02134"', '"90210"']


def test_an_accountants_cell_is_zero_or_is_refused(run):
    rows = "id,a,b\nc1, $-  ,($50.00)\nc2,$5.00,($100.00)\n"
    assert answers(run(rows, "csv", prompts=["{% if a %}owes{% else %}none{% endif %}"])) == ["none", "owes"]
    with pytest.raises(ConfigError, match="may be meant as a negative"):
        run(rows, "csv", prompts=["{% if a > b %}more{% endif %}"])


@pytest.mark.parametrize("suffix", FORMATS)
def test_euros_with_a_point_before_three_digits_are_ambiguous_in_every_file(run, suffix):
    with pytest.raises(ConfigError, match="is ambiguous"):
        run([{"question": "1,25 €", "total": "1.250 €"}], suffix, checks=[{"number": "{{total}}"}])


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_text_is_neither_repeated_nor_taken_for_its_letters(run, suffix):
    row = {"id": "c1", "lines": [{"price": "19.90", "count": 3}], "goods": "shoes"}
    prompt = "{{goods | length}} {% for good in goods %}{{good}}{% endfor %} {{lines[0].count * lines[0].price}}"
    assert answers(run([row], suffix, prompts=[prompt])) == ["1 shoes 59.7"]


def test_a_loop_goes_over_a_tuple_and_refuses_a_list_without_quotes(run):
    prompts = ["{% for good in goods %}<{{good}}>{% endfor %}"]
    assert answers(run([{"id": "c1", "goods": "('mug', 'hat')"}], "csv", prompts=prompts)) == ["<mug><hat>"]
    with pytest.raises(ConfigError, match="may be a list or one phrase"):
        run([{"id": "c1", "goods": "[mug, hat]"}], "csv", prompts=prompts)


@pytest.mark.parametrize("cell", ["{'101', '102'}", "('101', '102')", "{101, 102}", "101 102", "[101 102]"])
def test_relevant_ids_as_python_prints_them(cell):
    assert grades_in(cell) == {"101": 1, "102": 1}


def test_a_number_equals_a_cell_as_it_is_shown_or_stored():
    cell = Formatted("$21.39")
    cell.number = 21.3893
    assert [is_same(cell, got) for got in (21.39, 21.3893, 21.4)] == [True, True, False]


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_column_that_is_named_like_a_field_prints_as_it_was_typed(run, suffix):
    rows = [
        {"ID": "A1", "note": "One", "Tags": "Billing, refund", "History": "3 orders", "vip": "yes", "language": "no"},
        {"ID": "", "note": "Two", "Tags": "billing", "History": "None", "vip": "no", "language": "sv"},
        {"ID": "A3", "note": "Three", "Tags": "", "History": "1 order", "vip": "no", "language": "en"},
    ]
    prompt = "{{note}}|{{id}}|{{tags}}|{{history}}|{% if vip %}VIP{% endif %}|{% if language %}{{language}}{% endif %}"
    assert sorted(answers(run(rows, suffix, prompts=[prompt]))) == [
        "One|A1|Billing, refund|3 orders|VIP|no",
        "Three|A3||1 order||en",
        "Two||billing|None||sv",
    ]


def test_a_frames_dates_have_no_time():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"id": ["a", "b"], "due": pandas.to_datetime(["2026-01-05", None])})
    suite = {"kind": "checks", "cases": frame, "prompts": ["Due {{due}}."], "checks": [{"max_words": 5}]}
    assert answers(evaluate(suite, models={"app": lambda question: question}).results) == ["Due 2026-01-05.", "Due ."]


@pytest.mark.parametrize(
    ("answer", "wanted", "outcome"),
    [
        ("$12 and 50 cents", "$12.50", "good"),
        ("2 hours and 30 minutes", 30, "unscored"),
        ("2 x $250", 250, "unscored"),
        ("2 thousand 500", 500, "unscored"),
        ("It is 2*pi", 2, "bad"),
        ("The total is **$60** for 3 items.", 60, "unscored"),
        ("**3 steps** give 60", 60, "good"),
        ("The total is $36 for 3 items.", 36, "unscored"),
        ("3 items for $36", 36, "good"),
        ("It is $80, down from $100.", 100, "bad"),
        ("For Q3 500 units", 500, "good"),
        ("1.5 * 10^3", 1500, "good"),
        ("1.5 * 10**-3", 0.0015, "good"),
        ("3.14 to 2 decimal places", 3.14, "unscored"),
        ("The point is (2, 3).", 3, "unscored"),
        ("3 dozen", 3, "bad"),
        ("5.6 L/100km", 5.6, "good"),
        ("10 km / 6.2 miles", 6.2, "good"),
        ("42 kcal per 100 g", 42, "good"),
        ("Total for 2024: $250", 250, "good"),
    ],
)
def test_no_part_of_an_amount_passes_for_the_whole(run, answer, wanted, outcome):
    assert outcomes(run([{"question": answer}], checks=[{"number": wanted}])) == [outcome]


def test_an_empty_cell_that_pandas_saved_as_yaml_is_null(run):
    rows = yaml.safe_dump([{"id": "c1", "note": float("nan")}])
    assert answers(run(rows, "yaml", prompts=["Note: {{note}}{% if note %}!{% endif %}."])) == ["Note: ."]


def test_a_truth_value_in_another_language_is_one(run):
    rows = 'question;vip\n{"vip": true};WAHR\n{"vip":true};FALSCH\n'
    assert outcomes(run(rows, "csv", checks=[{"path": "vip", "equals": "{{vip}}"}])) == ["good", "bad"]


@pytest.mark.parametrize(("layout", "shown"), [("dd.mm.yyyy", "05.01.2026"), ("d.m.yy", "5.1.26"), ('"x', None)])
def test_a_workbooks_date_reads_as_it_is_shown_or_is_an_error(tmp_path, monkeypatch, layout, shown):
    monkeypatch.chdir(tmp_path)
    book = openpyxl.Workbook()
    book.active.append(["id", "due"])
    book.active.append(["a", datetime.date(2026, 1, 5) if shown else "#REF!"])
    book.active["B2"].number_format = layout
    book.save("cases.xlsx")
    suite = {"kind": "checks", "cases": "cases.xlsx", "prompts": ["{{due}}"], "checks": [{"max_words": 5}]}
    with nullcontext() if shown else pytest.raises(ConfigError, match="B2"):
        assert answers(evaluate(suite, models={"app": lambda question: question}).results) == [shown]


@pytest.mark.parametrize(
    ("value", "layout", "right", "wrong"),
    [
        (7, '0"%"', "7%", "700%"),
        (0.07, "0%", "7%", "700%"),
        (2.5, '0.0" million"', "2,500,000", "2.5"),
        (1_234_567, '$0.0,,"M"', "$1.2M", "$1.3M"),
        (2.5, '$0.0"M"', "$2.5 million", "$2.50"),
        (2_500_000, '0.0,," million"', "2,500,000", "2.5"),
    ],
)
def test_a_scale_that_a_format_only_writes_counts(tmp_path, monkeypatch, value, layout, right, wrong):
    monkeypatch.chdir(tmp_path)
    book = openpyxl.Workbook()
    book.active.append(["question", "amount"])
    for row, answer in enumerate((right, wrong), 2):
        book.active.append([f"It is {answer}", value])
        book.active.cell(row, 2).number_format = layout
    book.save("cases.xlsx")
    suite = {"kind": "checks", "cases": "cases.xlsx", "checks": [{"number": "{{amount}}"}]}
    results = evaluate(suite, models={"app": lambda question: question}).results
    assert [result["outcome"] for result in results] == ["good", "bad"]


@pytest.mark.parametrize(
    ("rows", "check", "said"),
    [
        ("1250,1.250 €\n3400,3.400 €", {"number": "{{total}}"}, "is ambiguous"),
        ("Fine,#WERT!", {"not_contains": "{{total}}"}, "formula error"),
        ("15000,Rp 15.000\n1250000,Rp 1.250.000", {"number": "{{total}}"}, "is ambiguous"),
        ('"{""a"": -50}",($50.00)', {"equals": "{{total}}", "path": "a"}, "may be meant as a negative"),
    ],
)
def test_an_amount_that_reads_in_two_ways_is_not_scored(tmp_path, monkeypatch, rows, check, said):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cases.csv").write_text(f"question,total\n{rows}\n")
    try:
        suite = {"kind": "checks", "cases": "cases.csv", "checks": [check]}
        told = evaluate(suite, models={"app": lambda question: question}).results[0]["reason"]
    except ConfigError as error:
        told = str(error)
    assert said in told


def test_a_list_in_a_cell_keeps_its_spelling(run):
    rows = 'question,prices\n19.95 5.05,"[19.90, 5.00]"\n19.90 5.00,"[19.90, 5.00]"\n'
    assert outcomes(run(rows, "csv", checks=[{"contains": "{{prices}}"}])) == ["bad", "good"]


def test_a_filter_makes_no_zero_of_a_number_in_doubt(run):
    with pytest.raises(ConfigError, match="is ambiguous"):
        run("id;v\na;1.250\nb;19,99\n", "csv", prompts=["{{ v | float }}"])


@pytest.mark.parametrize(
    ("shown", "stored", "wanted"), [("50.00", -50, -50), ("(50)", -50, -50), ("0.33", 1 / 3, 0.33), ("20%", 0.2, 20)]
)
def test_a_workbooks_number_is_expected_as_rounded_and_never_as_disguised(shown, stored, wanted):
    cell = Formatted(shown)
    cell.number = stored
    expected = values.number(cell, None)
    assert expected == wanted
    assert getattr(expected, "stored", expected) == pytest.approx(stored * (100 if "%" in shown else 1))


@pytest.mark.parametrize(
    ("cell", "said", "outcome"),
    [
        ("7.5%", "0.075", "good"),
        ("$1,299.00", "1299", "good"),
        ("1.299,00", "1299", "good"),
        ("3.10", "3.1", "good"),
        ("3.10", '"3.1"', "bad"),
        ("0812", "812", "bad"),
        ("NO", '"false"', "bad"),
        ("1.299", "1.299", "unscored"),
    ],
)
def test_a_cell_takes_the_type_of_what_it_is_set_beside(run, cell, said, outcome):
    def app(question):
        return f'{{"p": {said}}}'

    results = run(f"id;p\na;{cell}\nb;19,90\n", "csv", app, checks=[{"path": "p", "equals": "{{p}}"}])
    assert results[0]["outcome"] == outcome


def test_a_template_reads_a_cell_as_a_check_does(run):
    prompt = "{% if paid is true %}{{ 200 * rate }} {{ prices }}{% endif %}"
    assert answers(run("id;paid;rate;prices\na;WAHR;7,5%;[19.90]\n", "csv", prompts=[prompt])) == ["15.0 [19.90]"]
    assert answers(run('{"id": "a", "prices": [19.90]}', prompts=["{{prices}}"])) == ["[19.90]"]


def test_two_cells_are_equal_as_amounts_unless_one_is_a_code(run):
    rows = "id,a,b\nzip,01067,1067\namount,20.00,20\nsame,1.10,1.10\nother,1.10,1.2\nmoney,$5,€5\n"
    assert answers(run(rows, "csv", prompts=["{% if a == b %}y{% else %}n{% endif %}"])) == ["n", "y", "y", "n", "n"]


@pytest.mark.parametrize(
    ("cells", "operator", "said"),
    [
        ("1.10,1.1", "==", "equal as numbers, and not as text"),
        ("15.12.2025,05.01.2026", "<", "cannot be put in order"),
        ("46027,2026-02-01", "<", "cannot be put in order"),
        ("12/15/25,1/5/26", ">=", "cannot be put in order"),
        ("9:30 PM,10:00 AM", "<", "cannot be put in order"),
        ("15-Dec-25,5-Jan-26", "<", "cannot be put in order"),
    ],
)
def test_a_comparison_that_could_go_either_way_is_refused(run, cells, operator, said):
    with pytest.raises(ConfigError, match=f"cases.csv:2.*{said}"):
        run(f"id,a,b\nx,{cells}\n", "csv", prompts=[f"{{% if a {operator} b %}}y{{% endif %}}?"])


@pytest.mark.parametrize("suffix", FORMATS)
def test_texts_are_put_in_order_alike_in_every_format(run, suffix):
    rows = [{"id": "time", "a": "9:05", "b": "17:00"}, {"id": "sum", "a": "900", "b": "1,290"}]
    rows.append({"id": "word", "a": "pear", "b": "apple"})
    assert answers(run(rows, suffix, prompts=["{% if a < b %}y{% else %}n{% endif %}"])) == ["y", "y", "n"]


@pytest.mark.parametrize(
    ("template", "cell", "sent"),
    [
        ('{{ x < "2026-02-01" }}', "2026/1/5", "true"),
        ('{{ x < "2026/02/01" }}', "2026-12-05", "false"),
        ('{{ x < "2026-02-01 10:00" }}', "2026-02-01T09:00", "true"),
        ("{% if x %}y{% else %}n{% endif %}", "✗", "n"),
        ('{{ {1: "Junior"}.get(x, "Staff") | string }}', "1", "Junior"),
        ("{% if x | trim | lower %}y{% else %}n{% endif %} {{ x | lower }}", "FALSE", "n false"),
        ('{{ x and "wrap" or "plain" }}', "FALSE", "plain"),
        ('{{ x or "unknown" }}', "No", "No"),
        ('{{ x | default("unknown", true) }}', "No", "No"),
        ('{{ x or "none" }}', "0", "none"),
        ('{{ x or "unknown" }}', "", "unknown"),
    ],
)
def test_a_cell_in_an_expression(run, template, cell, sent):
    assert answers(run(f"id,question,x\na,q,{cell}\n", "csv", prompts=[template])) == [sent]


def test_a_word_is_not_multiplied(run):
    with pytest.raises(ConfigError, match="'N/A' is not a number"):
        run("id,price\na,N/A\n", "csv", prompts=["{{ price * 2 | int }}{% set line = '-' %}{{ line * 2 }}"])


def test_times_and_dates_are_ordered_by_their_numbers(run):
    rows = "id,a,b\ntime,9:30,17:00\ndate,2026/9/1,2026/10/1\nlater,2026-01-05,2025-12-15\n"
    assert answers(run(rows, "csv", prompts=["{% if a < b %}y{% else %}n{% endif %}"])) == ["y", "y", "n"]


def test_text_among_lists_is_a_list_of_one(run):
    rows = [{"id": "a", "sizes": ["S", "L"]}, {"id": "b", "sizes": "XL"}]
    template = "{{sizes | length}} {{sizes[0]}} {{'L' in sizes}} {{sizes == 'XL'}}"
    assert answers(run(rows, "csv", prompts=[template])) == ["2 S true false", "1 XL false true"]


def test_tojson_types_only_what_json_would_spell_that_way(run):
    rows = "id,a\nphone,+66812345678\nexpiry,12/26\nprice,1.5\nflag,TRUE\n"
    assert answers(run(rows, "csv", prompts=["{{a | tojson}}"])) == ['"+66812345678"', '"12/26"', "1.5", "true"]


def test_a_sum_prints_no_binary_rounding(run):
    assert answers(run("id,a\nx,1.10\n", "csv", prompts=["{% if a %}{{a * 3}}{% endif %}"])) == ["3.3"]


@pytest.mark.parametrize(
    "row", ["question: Hello, I lost my card", "question: Hi, there", "question: a, sum: 1,250.50"]
)
def test_a_comma_that_would_cut_a_value_short_is_refused(run, row):
    with pytest.raises(ConfigError, match=r"cases\.yaml:1: within braces, a comma ends the value"):
        run(f"- {{id: a, {row}}}\n", "yaml")


def test_decimal_commas_in_a_sheets_text_leave_its_points_in_doubt(run):
    with pytest.raises(ConfigError, match=r"'1\.250 €' is ambiguous"):
        run(
            [{"id": "a", "n": "900,50 €"}, {"id": "b", "n": "1.250 €"}],
            "xlsx",
            prompts=["{{id}}"],
            checks=[{"number": "{{n}}"}],
        )


def test_tags_and_flags_print_as_they_were_typed(run):
    rows = 'id,tags,critical\na,"VIP, late",Yes\nb,vip,No\n'
    template = "{{tags}} {{critical}} {% if critical %}!{% endif %}{% for tag in tags %}<{{tag}}>{% endfor %}"
    assert answers(run(rows, "csv", prompts=[template])) == ["VIP, late Yes !<VIP><late>", "vip No <vip>"]


def test_cases_that_differ_only_in_their_checks_are_both_checked(run):
    rows = [{"turns": [{"user": "a", "checks": [{"equals": wanted}]}]} for wanted in "abb"]
    assert outcomes(run(rows)) == ["good", "bad"]
    with pytest.raises(ConfigError, match="already used by a different case"):
        run([row | {"id": "same"} for row in rows])


def test_a_deleted_case_is_asked_again_with_its_types(project):
    project.write("app.py", "def answer(question):\n    return question\n")
    project.settings(prod="python:app:answer")
    prompt = "{% if vip %}dear {% endif %}{{Price}} {{documents}}{% if hint %}!{% endif %}"
    keys = {"kind": "checks", "prompts": [prompt], "gate": {"pass_rate": {"regression": True}}}
    project.suite(cases=["a.csv", "b.jsonl"], checks=[{"regex": r"^1\.10 x"}], **keys)
    project.write("b.jsonl", '{"id": "z", "vip": false, "Price": 1.10, "documents": ["x"], "hint": 1}')
    project.write("a.csv", "id,vip,Price,documents\na,FALSE,1.10,x\nb,no,1.10,x y\n")
    project.evaluate(UPDATE)
    project.write("a.csv", "id,vip,Price,documents\na,FALSE,1.10,x\n")
    assert project.evaluate().code == 0


def test_a_trag_prompt_takes_any_column_and_an_edit_to_it_is_an_edit(project, server):
    def run(tier, *flags):
        rows = [{"id": "a", "question": "What is item 0?", "context": "It is v0x.", "reference": "v0x", "tier": tier}]
        project.trag(cases=rows, prompts=[{"name": "p", "template": "{{tier}}: {{context}} {{question}}"}])
        return project.evaluate(*flags)

    run("gold", UPDATE)
    assert server.answers[0].text == "gold: It is v0x. What is item 0?"
    assert run("silver").results[0]["match"] == "edited"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "q1 0 d1 2\nq1 0 d2 0\n"),
        ("a.tsv", "query-id\tcorpus-id\tscore\nq1\td1\t2\nq1\td2\t0\n"),
        ("a.tsv", "\tquery-id\tcorpus-id\tscore\n0\tq1\td1\t2\n1\tq1\td2\t0\n"),
        ("a.csv", ',score,"corpus-id",query-id,note\n0,2.0,"d1",q1,"a, b"\n1,0,d2,q1,\n'),
        ("a.csv", "Judged in May\nqid;docno;rel\nq1;d1;2,0\nq1;d2;0\n"),
        ("a.csv", "q1, d1, 2\nq1,d2,0\n"),
        ("a.qrels", "frage\tdokument\tnote\nq1\td1\t2\nq1\td2\t0\n"),
        ("a.jsonl", '{"query_id": "q1", "doc_id": "d1", "relevance": 2}\n{"qid": "q1", "pid": "d2", "score": 0}'),
    ],
)
def test_qrels_read_as_any_table_does(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert list(qrels_in(tmp_path / name)) == [("q1", "d1", 2), ("q1", "d2", 0)]


def test_beside_a_grade_a_score_is_the_retrievers(tmp_path):
    (tmp_path / "a.csv").write_text("query_id,doc_id,score,label\nq1,d1,12.4,0\n")
    assert list(qrels_in(tmp_path / "a.csv")) == [("q1", "d1", 0)]


@pytest.mark.parametrize("text", ["0\tq1\td1\t2\n", "qid,docno,rel\nq1,d1,\n", "qid,docno,stufe\nq1,d1,0\n"])
def test_qrels_that_cannot_be_told_are_refused(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(ConfigError, match=r"a\.csv"):
        list(qrels_in(tmp_path / "a.csv"))


@pytest.mark.parametrize(
    ("column", "told"),
    [
        ("NO SE DK", "yyy"),
        ("N S E", "yyy"),
        ("M F", "yy"),
        ("x no", "yn"),
        ("O N", "yn"),
        ("Yes(gift) No", "yn"),
        ("T F", "yn"),
        ("ผ่าน ไม่ผ่าน ผ่าน", "yny"),
        ("ชำระแล้ว ยังไม่ชำระ", "yn"),
        ("ผ่าน ไม่พอใจ", "yy"),
        ("J N", "yn"),
        ("Y N M", "yny"),
        ("no maybe n/a #N/A nan Nan", "nynnny"),
        ("false x y2", "nyy"),
    ],
)
def test_the_whole_column_tells_whether_a_word_is_a_truth_value(run, column, told):
    text = "id,x\n" + "".join(f"c{at},{cell}\n" for at, cell in enumerate(column.split()))
    assert "".join(answers(run(text, "csv", prompts=["{% if x %}y{% else %}n{% endif %}"]))) == told


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('question,banned\nWhy?,"[sorry, as an AI]"\n', "cases.csv:2.*may be a list or one phrase"),
        ("question,banned\nWhy?,1\nHow?,2\nTotal,3\n", "cases.csv:4: this last row looks like a total"),
    ],
)
def test_what_may_not_mean_what_it_says_is_refused(run, text, said):
    with pytest.raises(ConfigError, match=said):
        run(text, "csv", checks=[{"not_contains": "{{banned}}"}])


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    ("check", "cell", "answer", "outcome"),
    [
        ("not_contains", "Acme, Globex", "Try Globex", "unscored"),
        ("not_contains_any", "Acme;Globex", "Try Globex", "unscored"),
        ("not_contains", '"Acme", "Globex"', "Try Globex", "unscored"),
        ("not_contains", "- Acme\n- Globex", "Try Globex", "unscored"),
        ("not_contains", "Acme/Globex", "Try Globex", "unscored"),
        ("not_contains", "ขอโทษ ขออภัย", "ขอโทษค่ะ", "unscored"),
        ("not_contains", "12345.0", "Order 12345 is late", "unscored"),
        ("not_one_of", "spam | abuse", "spam", "unscored"),
        ("not_contains", "Acme, Globex", "Try ours", "good"),
        ("not_contains", "Acme, Inc.", "Try Acme, Inc.", "bad"),
        ("not_contains", ["Acme, Inc."], "Try Acme", "good"),
        ("not_contains", "1,000", "Only 1 left", "good"),
        ("contains", "Paris, France", "Paris is in France", "bad"),
    ],
)
def test_a_list_typed_with_commas_earns_no_pass_as_one_phrase(run, suffix, check, cell, answer, outcome):
    [result] = run([{"question": answer, "words": cell}], suffix, checks=[{check: "{{words}}"}])
    assert result["outcome"] == outcome


@pytest.mark.parametrize(
    ("rows", "is_refused"),
    [
        ('a,"I was charged,billing\nb,It froze,bug\nc,A monitor of 27",billing', True),
        ('a,"I was charged,billing\nc,A monitor of 27",billing', True),
        ('a,"Hello, team\nThanks, Ann",billing', False),
        ('a,"Sum these:\n1,2,3\n4,5,6",billing', False),
    ],
)
def test_a_stray_quote_swallows_no_rows(tmp_path, rows, is_refused):
    def read():
        return list(delimited_rows(f"id,question,label\n{rows}\n", tmp_path / "c.csv", lambda names: 0, print))

    if is_refused:
        with pytest.raises(ConfigError, match=r"c\.csv:2: a quote opens a cell"):
            read()
    else:
        assert len(read()) == 1
