"""Passages, wherever they come from. The cases are model-written."""

from types import SimpleNamespace

import pytest

from pytest_llmeval.files.passages import Passage, as_retrieved, passages_in_cell, read_passages, retrieved_in_cells


@pytest.mark.parametrize(
    ("context", "expected"),
    [
        (" one ", [Passage(" one ")]),
        (["", "two"], [Passage(""), Passage("two")]),
        (("one", 0.5), [Passage("one", score=0.5)]),
        ([{"page_content": "one", "metadata": {"source": "a.md"}}], [Passage("one", "a.md")]),
        ([SimpleNamespace(node=SimpleNamespace(text="one", id_=7), score=1)], [Passage("one", "7", 1.0)]),
        ({"documents": [{"body": "one", "embedding": [0.1]}]}, [Passage('{"body": "one"}')]),
    ],
)
def test_what_an_application_retrieved(context, expected):
    assert read_passages(context) == expected


@pytest.mark.parametrize(
    ("cell", "texts"),
    [
        (" one ", ["one"]),
        ('["", "two"]', ["two"]),
        ([{"title": "Fees", "text": "one"}], ["Fees\none"]),
        ('[{"price": 5}]', ['[{"price": 5}]']),
        (None, []),
    ],
)
def test_what_a_person_wrote(cell, texts):
    assert [passage.text for passage in passages_in_cell(cell)] == texts


def test_ids_and_scores_are_left_out_unless_some_passage_has_one():
    retrieved = as_retrieved([Passage("one", "a"), Passage("two")])
    assert retrieved == {"context": ["one", "two"], "context_ids": ["a", None]}


def test_a_column_of_ids_wins_over_the_passages_own():
    cell = '[{"text": "one", "id": "a", "score": 2}]'
    assert retrieved_in_cells(cell, []) == {"context": ["one"], "context_ids": ["a"], "context_scores": [2.0]}
    assert retrieved_in_cells(cell, ["b"])["context_ids"] == ["b"]


def test_a_saved_passage_without_text_keeps_its_rank_beside_its_id():
    cell = '[{"text": "", "id": "a"}, {"text": "two", "id": "b"}]'
    assert retrieved_in_cells(cell, []) == {"context": ["", "two"], "context_ids": ["a", "b"]}
    assert retrieved_in_cells('["", "two"]', []) == {"context": ["two"]}
