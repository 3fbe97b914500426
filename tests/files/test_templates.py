"""Filling placeholders. The cases are model-written."""

import pytest

from pytest_llmeval.files.template import fill, fill_json, names_in, placeholders_in, render, render_text


def test_a_value_is_never_filled_again():
    values = {"a": "{{b}}", "b": "B"}
    assert fill("{{a}} {{ b }}", values) == "{{b}} B"
    assert render_text("{{a}} {{ b }}", values) == "{{b}} B"


@pytest.mark.parametrize("template", ["{{unknown}}", "{{a b}}", '{{"a": 1}}', "{{a|upper}}", "{% if a %}x{% endif %}"])
def test_fill_leaves_what_it_does_not_know(template):
    assert fill(template, {"a": "A", "a b": "AB"}) == template


def test_fill_knows_identifiers_and_render_knows_any_column():
    template = "{{a}} {{case.id}} {{คำถาม}} {{a b}}"
    assert placeholders_in(template) == ["a", "case.id"]
    assert list(names_in({"key": [template]})) == ["a", "case.id", "คำถาม", "a b"]


def test_no_value_changes_the_structure_of_json():
    template = {"alone": "{{list}}", "within": ["Q: {{text}} {{list}}{{none}}"], "number": 1}
    filled = fill_json(template, {"list": ["ก"], "text": '", "x', "none": None})
    assert filled == {"alone": ["ก"], "within": ['Q: ", "x ["ก"]'], "number": 1}


@pytest.mark.parametrize(
    ("template", "expected"),
    [("{{tags}}", ["x"]), ("is {{NAME}}", "is ann"), ("{{order.id}}", 7), ("{{ name | upper }}", "ANN")],
)
def test_a_cases_columns(template, expected):
    assert render(template, {"tags": ["x"], "name": "ann", "order": '{"id": 7}'}) == expected


def test_a_column_that_is_not_there_is_named():
    with pytest.raises(ValueError, match=r"no column 'nme'\. Did you mean 'name'"):
        render_text("{{nme}}", {"name": "ann"})


def test_what_is_no_number_is_not_zero():
    assert render_text("{{ fee | float }} {{ note | int(7) }}", {"fee": "1.5", "note": "N/A"}) == "1.5 7"
    with pytest.raises(ValueError, match="'N/A' is not a number"):
        render_text("{{ note | float }}", {"note": "N/A"})
