"""Paths, figures, sentences and reasoning. The cases are model-written."""

import pytest

from pytest_llmeval.core.paths import follow
from pytest_llmeval.core.reasoning import Reasoning
from pytest_llmeval.core.sentences import split_sentences
from pytest_llmeval.core.text import number


@pytest.mark.parametrize(
    ("path", "expected"),
    [("a.0.b", 1), ("$.a[-1].b", 2), ("a.b", [1, 2]), ("a.c", None), ("a.2", None), ("a.0.b.c", None)],
)
def test_a_path(path, expected):
    assert follow({"a": [{"b": 1, "c": 3}, {"b": 2}]}, path) == expected


@pytest.mark.parametrize(
    ("value", "shown"),
    [(None, "-"), (-1e-15, "0.00"), (0.00123, "0.00123"), (0.0123, "0.012"), (0.5, "0.50"), (12.34, "12.3")],
)
def test_a_number_has_the_digits_that_its_size_deserves(value, shown):
    assert number(value) == shown


def test_what_is_not_a_number_is_not_shown_as_zero():
    assert number(float("nan")) == "-"


def test_sentences_know_their_place():
    text = "# Fees\n- It is **five**. It was six.\n\n| plan | fee |\n|--|--|\n| gold | 5 |"
    sentences = split_sentences(text)
    assert [sentence.text for sentence in sentences] == ["Fees", "It is five.", "It was six.", "plan: gold; fee: 5"]
    assert text[sentences[2].start : sentences[2].end] == "It was six."


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("<think>hm</think>Five.", "Five."),
        ("hm</think>Five.", "Five."),
        ("<think>cut off", ""),
        ("Write </think> to end it.", "Write </think> to end it."),
    ],
)
def test_what_was_only_thought_is_removed(reply, said):
    assert Reasoning().removed_from(reply) == said
