"""Patterns and templates that would take for ever are refused."""

import pytest

from pytest_llmeval.checks import patterns
from pytest_llmeval.files.template import render_text


@pytest.mark.parametrize("pattern", ["(?:a{50000}){50000}", "((a{100}b){100}){100}", "a{400}{400}"])
def test_a_runaway_pattern_is_refused(pattern):
    with pytest.raises(ValueError, match="repeats a part over"):
        patterns.compiled(pattern)
    assert patterns.compiled(r"(\d{3}-){2}[({]{1000}\({1000}")


@pytest.mark.parametrize(
    "template",
    [
        "{% for a in range(100000) %}{% for b in range(100000) %}{% endfor %}{% endfor %}",
        "{{ ('a' * 10000000000) | length }}",
        "{{ 9 ** (9 ** 9) | int }}",
    ],
)
def test_so_is_a_runaway_template(template):
    with pytest.raises(ValueError, match="over"):
        render_text(template, {})
