import pytest

from pytest_llmeval.checks.strictness import loosenings


@pytest.mark.parametrize(
    ("stricter", "looser", "said"),
    [
        ([{"not_contains": ["a", "b"]}], [{"not_contains": "a"}], "without 'b'"),
        ([{"not_tools": ["delete_*"]}], [{"not_tools": ["delete_account"]}], "without 'delete_*'"),
        ([{"not_contains": "INTERN"}], [{"not_contains": "INTERNAL"}], "without 'INTERN'"),
        ([{"contains": "Source:"}], [{"contains": "Source"}], "without 'Source:'"),
        ([{"contains": "a"}, {"contains": "b"}], [{"contains": "a"}], "without 'b'"),
        ([{"one_of": ["a"]}], [{"one_of": ["a", "b"]}], "with 'b'"),
        ([{"one_of": "{{a}}"}], [{"one_of": ["{{a}}", "b"]}], "with 'b'"),
        ([{"equals": "{{a}}"}], [{"one_of": ["{{a}}", "b"]}], "no `equals`"),
        ([{"json_schema": "a.json"}], [{"is_json": True}], "no `json_schema`"),
        (
            [{"json_schema": {"required": ["a", "b"]}}],
            [{"json_schema": {"required": ["a"]}}],
            "its schema's `required`",
        ),
        (
            [{"json_schema": {"items": {"enum": [1]}}}],
            [{"json_schema": {"items": {"title": "a"}}}],
            "its schema's `items.enum`",
        ),
        ([{"json_schema": {"maxLength": 5}}], [{"json_schema": {"maxLength": 9}}], "its schema's `maxLength`"),
        ([{"not_contains": "a"}], [{"not_contains": "a", "path": "b"}], "only at `b`"),
        ([{"max_words": 50}], [{"max_words": 60}], "`max_words: 60`"),
        ([{"not_max_words": 50}], [{"not_max_words": 40}], "`not_max_words: 40`"),
        ([{"number": "{{n}}"}], [{"number": "{{n}}", "within": 2}], "`within: 2`"),
        ([{"python": "a:b", "threshold": 0.8}], [{"python": "a:b", "threshold": 0.5}], "`threshold: 0.5`"),
        ([{"equals": "a"}], [{"equals": "a", "ignore_case": True}], "`ignore_case: true`"),
        ([{"not_contains": "a", "ignore_case": True}], [{"not_contains": "a"}], "`ignore_case: false`"),
        ([{"is_json": True, "strict": True}], [{"is_json": True}], "`strict: false`"),
        ([{"rubric": "a"}, {"rubric": "b"}], [{"rubric": "a"}], "1 of its 2 `rubric` entries"),
    ],
)
def test_only_the_looser_way_is_a_loss(stricter, looser, said):
    assert loosenings(stricter, looser) == [said]
    assert loosenings(looser, stricter) == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([{"contains": "a"}, {"contains": "b"}], [{"contains": ["b", "a"]}]),
        ([{"contains": "{{old}}"}], [{"contains": "{{new}}"}]),
        ([{"one_of": "{{old}}"}], [{"one_of": "{{new}}"}]),
        ([{"regex": "a"}], [{"regex": "b"}]),
    ],
)
def test_what_it_cannot_tell_is_left_to_the_cases(first, second):
    assert loosenings(first, second) == loosenings(second, first) == []


def test_a_wildcard_bans_at_least_the_name_that_it_matches():
    assert loosenings([{"not_tools": ["delete_account"]}], [{"not_tools": ["delete_*"]}]) == []
