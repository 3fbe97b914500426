"""Loading a suite's cases, rules and settings, without a run."""

import random
from pathlib import Path

import pytest

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.arena.config import ArenaCase
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.suite.cases import load_cases
from pytest_llmeval.suite.conversation import take_question
from pytest_llmeval.suite.loading import suites_in
from pytest_llmeval.suite.rules import Nameable, check_rules
from pytest_llmeval.suite.variables import expand, require_set_variables

PLACE = Place("suite", Path())
HELLO = {"role": "user", "content": "Hello"}
REPLY = {"role": "assistant", "content": "Hi"}
AGAIN = {"role": "user", "content": "Again"}


def load(rows, notices=None, **keys):
    notices = [] if notices is None else notices
    return load_cases(ArenaCase, SuiteConfig(kind="arena", cases=rows, **keys), PLACE, notices.append)


@pytest.mark.parametrize(
    ("question", "fields", "values", "is_whole"),
    [
        ([HELLO, REPLY], ["reference"], {"question": "Hello", "reference": "Hi"}, True),
        ([[HELLO, REPLY, AGAIN]], ["history"], {"question": "Again", "history": [HELLO, REPLY]}, True),
        ([HELLO, REPLY, AGAIN], [], {"question": "Again"}, False),
        (["One", "Two"], ["later_turns"], {"question": "One", "later_turns": ["Two"]}, True),
        (["One", "Two"], [], {"question": "One"}, False),
        ('["One", "Two"]', [], {"question": '["One", "Two"]'}, True),
    ],
)
def test_a_listed_question_is_shared_out_among_the_fields(question, fields, values, is_whole):
    row = {"question": question}
    loss = take_question(row, "question", fields)
    assert row == values
    assert (loss is None) == is_whole


def test_ids_and_the_sample_survive_reordering():
    rows = [{"question": f"Question {number}?"} for number in range(20)]
    sample = {case.id: case.question for case in load(rows, sample=5)}
    assert len(sample) == 5
    random.Random(0).shuffle(rows)
    assert {case.id: case.question for case in load(rows, sample=5)} == sample


def test_duplicates_merge_and_tags_take_their_commonest_spelling():
    notices = []
    rows = [
        {"question": "Why?", "tags": "Fees", "source": "mail"},
        {"question": "Why?", "tags": "fees, late", "source": "chat", "critical": True},
        {"question": "How?", "tags": "fees"},
    ]
    merged, _ = load(rows, notices)
    assert merged.tags == ["fees", "late"]
    assert merged.critical
    assert [notice.code for notice in notices] == ["columns", "cases-merged", "merged-cases-differ"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "the suite has no cases"),
        ([{"question": "Why?"}, {"question": " "}], "the question is empty"),
        ([{"question": "Why?", "categroy": "x"}], "Did you mean 'category'"),
        ([{"question": [REPLY]}], "none of its messages is the user's"),
        ([{"id": "a", "question": "Why?"}, {"id": "a", "question": "How?"}], "the id 'a' is already used"),
        ([{"question": "Why?", "reference": "A"}, {"question": "Why?", "reference": "B"}], "already asked"),
    ],
)
def test_a_mistake_in_the_cases_is_an_error(rows, message):
    with pytest.raises(ConfigError, match=message):
        load(rows)


def notices_of(rule, strictly=True):
    gate = {"score": rule}
    cases = load([{"question": "Why?", "tags": "fees", "Tier": ["gold", " "]}], gate=gate)
    suite = Nameable({"score": Metric("score", is_rate=True)}, {"prod"}, set(), cases)
    return [notice.code for notice in check_rules(SuiteConfig(kind="arena", gate=gate), suite, PLACE, strictly)]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"min": 80}, "80 is out of range"),
        ({"max_drop": 5}, "would allow any drop"),
        ({"min": 0.5, "model": "prdo"}, "no model 'prdo'"),
        ({"min": 0.5, "prompt": "v2"}, "no prompt 'v2'"),
        ({"min": 0.5, "where": {"plan": "gold"}}, "no case has a value in the column 'plan'"),
    ],
)
def test_a_rule_that_does_not_fit_its_suite_is_an_error(rule, message):
    with pytest.raises(ConfigError, match=message):
        notices_of(rule)


def test_a_rule_that_selects_nothing_says_so():
    assert notices_of({"min": 0.5, "tag": "Fees", "where": {"tier": "gold"}}) == []
    assert notices_of({"min": 0.5, "tag": "refunds"}) == ["group-empty"]
    assert notices_of({"min": 0.5, "model": "other"}, strictly=False) == ["rule-unused"]


def test_an_unset_variable_stays_until_it_is_needed(monkeypatch):
    monkeypatch.setenv("SIZE", "small")
    monkeypatch.delenv("COLOUR", raising=False)
    expanded = expand({"names": ["${SIZE}", "${COLOUR:-red}", "${COLOUR}"], "count": 1})
    assert expanded == {"names": ["small", "red", "${COLOUR}"], "count": 1}
    with pytest.raises(ConfigError, match="COLOUR is not set"):
        require_set_variables(expanded, PLACE)


def test_other_peoples_folders_are_not_searched_for_suites(tmp_path):
    for folder in ("evals", ".hidden", "node_modules", "env"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.llmeval.yaml").touch()
    (tmp_path / "env" / "pyvenv.cfg").touch()
    assert list(suites_in(tmp_path)) == [tmp_path / "evals" / "a.llmeval.yaml"]
