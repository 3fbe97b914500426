"""promptfoo's small languages: templates, patterns and the cells of a CSV file."""

import pytest

from pytest_llmeval.checks.patterns import search
from pytest_llmeval.tools.promptfoo import nunjucks, patterns
from pytest_llmeval.tools.promptfoo.cells import assertion_in_cell
from pytest_llmeval.tools.promptfoo.files import NotCarried, parsed_yaml

VARIABLES = {"text": "Hi", "sizes": [1, 2.0], "empty": [], "user": {"name": "Ann"}, "yes": True}


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{sizes}} {{user}} {{yes}} {{absent}}{{absent.field}}", "1,2 [object Object] true "),
        ("{% if empty %}true{% endif %}", "true"),
        ("{% if absent %}a{% elif text == 'Hi' %}b{% else %}c{% endif %}", "b"),
        ("{% for size in sizes %}{{loop.index0}}:{{size}} {% endfor %}", "0:1 1:2 "),
        ("{{user | dump}} {{sizes.length}} {{absent | default('-')}}", '{"name":"Ann"} 2 -'),
        ("{{text}}\r\n", "Hi\r\n"),
    ],
)
def test_a_template_is_filled_as_nunjucks_does(template, text):
    assert nunjucks.render(template, VARIABLES) == text


@pytest.mark.parametrize(
    "template",
    [
        "{{text | title}}",
        "{{1 + 1}}",
        "{{env.HOME}}",
        "{{text.upper()}}",
        "{% set a = 1 %}",
        "{{yes == 1}}",
        "{{True}}",
    ],
)
def test_other_template_syntax_is_refused(template):
    with pytest.raises(NotCarried):
        nunjucks.render(template, VARIABLES)


@pytest.mark.parametrize(
    ("pattern", "found_in", "not_in"),
    [
        (r"^\w+$", "cafe", "café"),
        (r"[\d]", "1", "๑"),
        (r"a$", "a", "a\n"),
        (r"a.b", "a-b", "a\rb"),
        (r"\w\s\w", "a\xa0b", "a\x85b"),
        (r"a{,2}", "a{,2}", "aa"),
        (r"[[:alpha:]]", "a]", "b"),
    ],
)
def test_a_pattern_matches_as_in_javascript(pattern, found_in, not_in):
    assert search(patterns.translated(pattern), found_in)
    assert not search(patterns.translated(pattern), not_in)


@pytest.mark.parametrize("pattern", ["(?i)a", r"\p{L}", r"(a)\1", r"\Aa", "a++", "[]", "[😀]", "😀+", r"[\w-a]", "(a"])
def test_other_pattern_syntax_is_refused(pattern):
    with pytest.raises(NotCarried):
        patterns.translated(pattern)


@pytest.mark.parametrize(("text", "fits"), [("one", False), (" one - ", True), ("a b\nc", True), ("a b c d", False)])
def test_words_are_what_stands_between_spaces(text, fits):
    assert bool(search(patterns.of_word_count(2, 3), text)) == fits


@pytest.mark.parametrize(
    ("cell", "assertion"),
    [
        ("paris", {"type": "equals", "value": "paris"}),
        ("is-fine", {"type": "equals", "value": "is-fine"}),
        ("note: call back", {"type": "equals", "value": "note: call back"}),
        ("not-icontains: sorry", {"type": "not-icontains", "value": "sorry"}),
        ("contains-any: a, b", {"type": "contains-any", "value": ["a", "b"]}),
        ("finish-reason:stop", {"type": "finish-reason", "value": "stop"}),
        ("grade: is polite", {"type": "llm-rubric", "value": "is polite"}),
        ("similar(0.8): hello", {"type": "similar", "value": "hello"}),
        ("file://check.py", {"type": "python", "value": "file://check.py"}),
    ],
)
def test_an_expected_cell(cell, assertion):
    assert assertion_in_cell(cell) == assertion


def test_yaml_is_read_as_promptfoo_reads_it():
    assert parsed_yaml("[no, 012, +1, 1.10, True, 1:30]") == ["no", 12, 1, 1.1, True, "1:30"]
