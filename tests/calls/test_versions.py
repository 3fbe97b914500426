"""A model that changes behind its name is asked again."""

import time

import pytest
from calling import ask, hosted
from server import completion

from pytest_llmeval.calls import versions


@pytest.fixture
def serve(server):
    def set_version(version):
        server.script = lambda call: completion(f"Said by {version}.", model=version)

    return set_version


@pytest.fixture
def a_day_on(monkeypatch):
    def move():
        later = time.time() + versions.CONFIRM_AFTER_SECONDS + 1
        monkeypatch.setattr(time, "time", lambda: later)

    return move


def said(server, cache, question="Old?", **options):
    return ask(cache, hosted(server), question=question, **options).outcomes[0].text


@pytest.mark.parametrize("history", [["v1", "v2"], ["v1", "v2", "v1"]])
def test_any_reply_of_another_version_makes_stored_ones_stale(server, serve, tmp_path, history):
    for number, version in enumerate(history):
        serve(version)
        ask(tmp_path, hosted(server, temperature=0.5), question=f"New {number}?")
        assert said(server, tmp_path) == f"Said by {version}."


def test_a_router_settles(server, tmp_path):
    server.script = lambda call: completion("Yes.", model=f"for {call.body['temperature']}")
    for _ in range(3):
        server.calls.clear()
        ask(tmp_path, hosted(server, temperature=0.1), hosted(server, temperature=0.2))
    assert not server.calls


@pytest.mark.parametrize(("version", "calls"), [("v1", 2), ("v2", 3)])
def test_a_version_is_confirmed_once_a_day(server, serve, a_day_on, tmp_path, version, calls):
    serve("v1")
    said(server, tmp_path)
    serve(version)
    assert said(server, tmp_path) == "Said by v1."
    a_day_on()
    assert said(server, tmp_path) == f"Said by {version}."
    said(server, tmp_path)
    assert len(server.calls) == calls


@pytest.mark.parametrize("options", [{}, {"max_calls": 0}])
def test_a_version_that_cannot_be_confirmed_stops_nothing(server, serve, a_day_on, tmp_path, options):
    serve("v1")
    said(server, tmp_path)
    server.script = lambda call: completion(None)
    a_day_on()
    called = ask(tmp_path, hosted(server), question="Old?", **options)
    assert called.outcomes[0].text == "Said by v1."
    assert called.broker.stop_reasons() == []
    assert "could not be asked whether it is still v1" in called.notices[0]
