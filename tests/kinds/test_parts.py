"""The pure parts of the kinds: a case's own checks, scores from findings, scripted tools, and relevance."""

import pytest

from pytest_llmeval import Case, ConfigError
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.case import LoadedRow
from pytest_llmeval.kinds.checking import SharedChecks
from pytest_llmeval.kinds.checks.case import ChecksCase
from pytest_llmeval.kinds.checks.toolbox import playing, read_results
from pytest_llmeval.kinds.findings import record
from pytest_llmeval.kinds.trag.case import Constraints
from pytest_llmeval.kinds.trag.grounding import notes_on
from pytest_llmeval.kinds.trag.relevance import grades_in
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.score import Finding


def test_the_row_that_a_case_came_from_is_no_part_of_it():
    case = Case(question="Why?")
    version = case.version()
    dumped = case.as_dict()
    case.loaded_row = LoadedRow(
        "cases.csv:2", {"checks": ["is_json"]}, {"Prompt": "question"}, cells={"Prompt": "Why?"}
    )
    assert case.version() == version
    assert case.as_dict() == dumped
    assert case.template_values()["Prompt"] == "Why?"


@pytest.mark.parametrize(
    ("shared", "fields", "metrics"),
    [
        ([{"contains": "a"}], {"question": "Why?"}, ("pass_rate", "contains")),
        ([], {"question": "Why?", "expected_tools": []}, ("pass_rate", "tools")),
        ([{"not_tools": "{{expected_tools}}"}], {"question": "?", "expected_tools": ["a"]}, ("pass_rate", "not_tools")),
        (
            [{"contains": "a"}],
            {"question": "", "turns": [{"user": "Hi", "checks": {"equals": "b"}}]},
            ("pass_rate", "equals", "contains"),
        ),
    ],
)
def test_a_case_adds_its_own_checks_to_the_suites(tmp_path, shared, fields, metrics):
    case = ChecksCase(id="a", **fields)
    checks = SharedChecks(shared, Place("suite", tmp_path)).for_cases([case])
    assert checks.metrics_of(case) == metrics


def test_only_some_kinds_of_case_need_a_check(tmp_path):
    shared = SharedChecks([], Place("suite", tmp_path))
    assert shared.for_cases([Case(question="Why?")]).names == []
    with pytest.raises(ConfigError, match="nothing is checked"):
        shared.for_cases([ChecksCase(question="Why?")])


@pytest.mark.parametrize(
    ("passed", "score", "outcome"),
    [
        ([True, True], 1, "good"),
        ([True, False], 0, "bad"),
        ([True, None], None, "unscored"),
        ([None, False], 0, "bad"),
    ],
)
def test_a_failed_check_outweighs_one_that_could_not_tell(passed, score, outcome):
    result = Result("suite", "a", "a", "model")
    record(result, [Finding("tone", verdict, "Why.") for verdict in passed], is_whole_verdict=True)
    assert result.scores == {"tone": score, "pass_rate": score}
    assert result.outcome == outcome


def test_scripted_results_come_in_turn_and_the_last_repeats():
    script = [
        {"name": "find", "args": {"id": 2}, "result": "other"},
        {"name": "find", "result": "first"},
        {"name": "find", "result": "last"},
    ]
    result_of = playing(read_results(script))
    assert [result_of({"name": "find", "args": {"id": 1}}) for _ in range(3)] == ["first", "last", "last"]
    assert result_of({"name": "find", "args": {"id": 2}}) == "other"
    assert result_of({"name": "pay", "args": {}}) is None


@pytest.mark.parametrize(
    ("cell", "grades"),
    [
        (["a", "b"], {"a": 1, "b": 1}),
        ({"a": 2, "b": None}, {"a": 2}),
        ("a: 2, b: 0", {"a": 2, "b": 0}),
        ("a: 2, b", {"a: 2": 1, "b": 1}),
        ("[12 34]", {"12": 1, "34": 1}),
    ],
)
def test_relevant_ids_in_a_cell(cell, grades):
    assert grades_in(cell) == grades


def test_each_note_on_grounding_has_its_own_code():
    answer = Sample("Five.", context_ids=["doc-1"])
    miss = Result("suite", "a", "a", "app", scores={"mrr": 0.0}, answers=[answer], blame="retrieval")
    notes = notes_on([miss], measures_faithfulness=True)
    assert [notice.code for notice in notes] == ["blame", "no-id-is-relevant", "faithfulness-leaves-out"]


@pytest.mark.parametrize(
    ("language", "answer", "is_kept"),
    [("en", "Le remboursement prend cinq jours.", False), ("en", "It takes five days.", True), ("th", "5 ค่ะ", True)],
)
def test_a_constraint_tells_languages_as_the_check_does(language, answer, is_kept):
    assert (not Constraints(language=language).violations(answer)) == is_kept
