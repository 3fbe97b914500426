"""A new edition of the judge prompts costs nothing until its user updates the baseline."""

import pytest
from project import BASELINE, REGRESSION, UPDATE

from pytest_llmeval.baseline.edition import edition_for
from pytest_llmeval.formats.baseline import read_baseline
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.setup import Recorded

REWORDED = {"system.txt": "Reworded: you are an impartial evaluator."}


def edition_of(project):
    return read_baseline(project.path / BASELINE).recorded.edition


@pytest.mark.parametrize(
    ("baseline", "replayed", "expected"),
    [
        (Baseline("s"), set(), 2),
        (Baseline("s", {"a": None}), set(), 1),
        (Baseline("s", {"a": None}, Recorded(edition=2)), set(), 2),
        (Baseline("s"), {1}, 1),
        (Baseline("s", {"a": None}), {2}, 2),
        (Baseline("s", {"a": None}), {1, 2}, 1),
    ],
)
def test_which_edition(second_edition, baseline, replayed, expected):
    second_edition(REWORDED)
    assert edition_for(baseline, replayed) == expected


def test_a_suite_follows_its_baseline_until_that_is_updated(project, server, second_edition, monkeypatch):
    project.trag(gate=REGRESSION)
    with monkeypatch.context() as before_the_upgrade:
        before_the_upgrade.setattr("pytest_llmeval.judge.editions.latest", lambda: 1)
        second_edition(REWORDED)
        project.evaluate(UPDATE, "--llmeval-record=calls.jsonl")
    assert edition_of(project) == 1

    server.calls.clear()
    upgraded = project.evaluate()
    assert upgraded.code == 0
    assert server.calls == []
    assert "judged again" not in upgraded.flat

    project.evaluate(UPDATE)
    assert edition_of(project) == 2
    assert len(server.calls) == len(server.judgements) == 3 * 5  # each case, in three rounds and on two decoys
    assert all("Reworded" in call.body["messages"][0]["content"] for call in server.calls)

    (project.path / BASELINE).unlink()
    project.trag()
    assert project.evaluate("--llmeval-replay=calls.jsonl").code == 0


def test_a_baseline_of_a_later_edition_asks_for_an_upgrade(project):
    project.trag(gate=REGRESSION)
    project.evaluate(UPDATE)
    project.write(BASELINE, project.read(BASELINE).replace('"edition": 1', '"edition": 99'))
    refused = project.evaluate()
    assert refused.code == 4
    assert "Upgrade" in refused.out
