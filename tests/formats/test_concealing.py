"""What is taken out of a recorded reply, and what comes back."""

import json

import pytest

from pytest_llmeval.calls.trail import Trail
from pytest_llmeval.formats.concealing import private_in, stand_in
from pytest_llmeval.model.calls import Reply, Request
from pytest_llmeval.model.result import Result

QUESTION = "Where is the order of ann@mail.example?"
REQUEST = Request([{"role": "user", "content": QUESTION}], {"question": QUESTION})


@pytest.mark.parametrize(
    ("value", "private"),
    [
        ("Write to a@b.example or call 081-234-5678.", {"a@b.example", "081-234-5678"}),
        ({"content": '{"access_token":"abc-def", "n":1}'}, {"abc-def"}),
        ({"authorization": "Bearer abcdefgh"}, {"Bearer abcdefgh", "abcdefgh"}),
        ({"pin": 1234, "auth": "yes"}, {"1234"}),
        ("Nothing here.", set()),
    ],
)
def test_private_values(value, private):
    assert private_in(value) == private


@pytest.mark.parametrize(("text", "shape"), [("a1@b.co", "x9@x.xx"), ("รหัส", "xxxx"), ("\\u0e01\\n", "x\\n")])
def test_a_stand_in_keeps_only_the_shape(text, shape):
    assert stand_in(text) == shape


def test_what_the_request_holds_comes_back_exactly():
    reply = Reply("It is with ann@mail.example.", steps=[{"role": "user", "content": QUESTION}])
    recorded = Trail().conceal(reply, REQUEST, REQUEST.messages)
    assert "ann@" not in json.dumps(recorded.reply)
    assert "Where is" not in json.dumps(recorded.reply)
    assert Trail().restore(recorded, REQUEST, REQUEST.messages) == (reply, True)


@pytest.mark.parametrize(("replayed_score", "outcome"), [(0.0, "bad"), (1.0, "unscored")])
def test_a_stand_in_counts_only_if_it_scores_as_the_real_value_did(replayed_score, outcome):
    recording = Trail()
    recorded = recording.conceal(Reply("Ask bob@mail.example."), REQUEST, REQUEST.messages)
    recording.settle(Result("suite", "id", "case", "model", outcome="bad", scores={"check": 0.0}))
    replay = Trail()
    replay.restore(recorded, REQUEST, REQUEST.messages)
    result = Result("suite", "id", "case", "model", outcome="bad", scores={"check": replayed_score})
    replay.settle(result)
    assert result.outcome == outcome
