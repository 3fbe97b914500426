"""A result loses nothing on its way through a line of results.jsonl."""

import json
from dataclasses import fields, replace

import pytest
from records import result

from pytest_llmeval.baseline.pair import pair
from pytest_llmeval.formats.results import read_line, write_line
from pytest_llmeval.model.battle import Battle, Bout
from pytest_llmeval.model.pair import Match
from pytest_llmeval.model.provenance import Provenance
from pytest_llmeval.model.result import Alias, Result

WHOLE = replace(
    result(0, 1.0, repeat=2),
    opponent="rival",
    prompt="strict",
    question="ทำไม",
    reason="Right.",
    critical=True,
    groups={"tag": ["fees"]},
    provenance=Provenance("case", "ref", {"ticket": "a"}, "judge", {"correct": "a"}, {"grader": "v1"}, "checks"),
    evidence={"reference": "five"},
    data={"verdict": "correct"},
    position=3,
    cluster="x",
    blame="retrieval",
    label="good",
    judge_said=False,
    overruled_verdicts={"polite": False},
    check_labels={"polite": True},
    is_unfinished=True,
    skipped_metrics=("rate",),
    timeouts={"prod": 5.0},
    has_raised=True,
    left_out=("faithful",),
    lacks_paths=("category",),
    bouts=(
        Bout(Battle("prod", "rival", "tie", "q1"), "c1", "Why?", ("A", "A"), is_unseated=True),
        Bout(Battle("prod", "rival", "invalid", "q2")),
    ),
    is_scored_again=True,
    least_scores={"rate": 0.5},
    best_scores={"rate": 1.0},
    has_unknown_groups=True,
    alias=Alias("prod-c9", "c9", "earlier"),
)
NOT_STORED = ["is_failed_only_by_judges", "grades"]


def test_the_sample_sets_every_field():
    blank = Result("", "", "", "")
    unset = [field.name for field in fields(Result) if getattr(WHOLE, field.name) == getattr(blank, field.name)]
    assert unset == NOT_STORED


@pytest.mark.parametrize("before", [None, WHOLE, result(0, 0.0)])
def test_a_pair_is_read_as_it_was_written(before):
    paired = pair(WHOLE, before, [WHOLE] if before else [])
    assert read_line(write_line(paired)) == paired


@pytest.mark.parametrize(("version", "match"), [("1", Match.SAME), ("another judge", Match.EDITED)])
def test_an_older_line_tells_its_match_by_the_case_version(version, match):
    line = json.loads(write_line(pair(result(0, 1), result(0, 1))))
    del line["match"]
    line["baseline"]["case_version"] = version
    assert read_line(json.dumps(line)).match is match
