"""Whose fault a failure is, told by how the service behaves."""

import itertools
import ssl
import time

import pytest
import trustme
from calling import ask, hosted
from project import cases, register
from server import RESET, Response, Server, completion, error, stream

from pytest_llmeval.calls.broker import EngineOptions
from pytest_llmeval.calls.engine import Engine
from pytest_llmeval.calls.health import HANDFUL
from pytest_llmeval.core.errors import CallError
from pytest_llmeval.model.calls import Request
from pytest_llmeval.providers import transport

pytestmark = pytest.mark.usefixtures("short_waits")
DAILY = [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}, {"retryDelay": "3s"}]
EVENTS = {"Content-Type": "text/event-stream"}


@pytest.mark.parametrize(
    "refusal",
    [
        error(422, "Budget has been exceeded", type="budget_exceeded"),
        error(429, "Over the limit", code="organization_usage_limit_exceeded"),
        Response([{"error": {"code": 429, "message": "Quota exceeded", "details": DAILY}}], 429),
        Response("I am a teapot", 418),
        error(500, "Gone", {"x-should-retry": "false"}),
    ],
)
def test_the_same_refusal_on_a_run_of_cases_stops_the_model(project, server, refusal):
    server.script = lambda call: refusal if len(server.calls) > 4 and not call.judged else None
    project.trag(60, gate="report")
    run = project.run("--llmeval-concurrency=2")
    assert run.code == 10
    assert "Calls to 'prod' were stopped" in run.flat
    assert len(server.answers) <= 12


@pytest.mark.parametrize(
    "refusal",
    [
        error(429, "Request too large for this model on tokens per min"),
        error(429, "Later", {"Retry-After": "86400"}),
        error(401, "Incorrect API key"),
        error(402, "Pay up"),
        error(404, "Unknown model"),
        completion(None, "content_filter: PROHIBITED_CONTENT"),
        completion("It is", "content_filter: RECITATION"),
        Response({"choices": [{"finish_reason": "content_filter: SAFETY"}]}),
    ],
)
def test_one_refusal_among_successes_costs_that_case_one_try_and_is_not_stored(project, server, refusal):
    server.script = lambda call: refusal if "item 0" in call.text else None
    project.trag(3)
    assert [result["outcome"] for result in project.run("--llmeval-concurrency=1").results] == [
        "unscored",
        "good",
        "good",
    ]
    assert len(server.answers) == 3
    server.script = lambda call: None
    assert project.run().code == 0


@pytest.mark.parametrize(
    "passing",
    [
        error(503, "Model x is not ready yet"),
        error(429, "Model x is not ready yet", {"Retry-After": "0"}),
        error(400, "Try again", {"x-should-retry": "true"}),
    ],
)
def test_what_will_pass_is_tried_again(server, tmp_path, passing):
    server.script = lambda call: passing if len(server.calls) == 1 else "It is v0x."
    called = ask(tmp_path, hosted(server))
    assert called.outcomes[0].text == "It is v0x."
    assert called.usage.retries == 1


def test_a_stopped_service_is_named_with_its_reason(server, tmp_path):
    server.script = lambda call: error(401, "Incorrect API key") if call.model == "broken" else None
    broken = hosted(server, "old", model="broken")
    with Engine(EngineOptions(tmp_path)) as engine:
        engine.broker.enrol(hosted(server))
        for number in range(HANDFUL):
            with pytest.raises(CallError):
                engine.wait(engine.broker.call(broken, Request([{"role": "user", "content": f"{number}?"}]), "answer"))
    [reason] = engine.broker.stop_reasons()
    assert engine.broker.stop_messages()[reason] == "old"


@pytest.mark.parametrize("failure", [RESET, error(400, "Too long")])
def test_cases_that_always_fail_are_not_an_outage_even_when_the_rest_are_stored(project, server, failure):
    hard = [{"id": f"h{n}", "question": f"Hard {n}?", "reference": "x"} for n in range(22)]
    server.script = lambda call: failure if "Hard" in call.text else None
    project.settings(prod=project.model("good", max_retries=1))
    project.trag(cases=hard + cases(3), gate="report")
    for _ in range(2):
        run = project.run("--llmeval-concurrency=4")
        assert run.suite["good"] == 3
        assert "22 unscored: 'prod'" in run.flat
        assert run.report["troubles"] == []
        assert "those cases fail, and not the service" in run.flat


def test_a_stream_that_stays_open_after_done_is_done(project, server):
    def chunks():
        yield stream("It is v0x.").body + "data: [DONE]\n\n"
        time.sleep(3)

    server.script = lambda call: None if call.judged else Response(headers=EVENTS, chunks=chunks())
    project.settings(prod=project.model("good", stream=True, timeout=2, max_retries=0))
    project.trag(1)
    assert project.run().code == 0


@pytest.mark.parametrize("status", [200, 500])
@pytest.mark.parametrize("is_application", [False, True])
def test_an_endless_reply_is_refused_once(project, server, monkeypatch, status, is_application):
    monkeypatch.setattr(transport, "MAX_REPLY_BYTES", 2**20)
    server.script = lambda call: Response(status=status, chunks=itertools.repeat(" " * 65536))
    project.settings(prod=f"http:{server.url}" if is_application else project.model("good"))
    project.trag(1)
    assert "over the limit of 1 MiB" in project.run().results[0]["reason"]
    assert len(server.calls) == 1


def test_no_proxy_with_an_ipv6_range_and_a_proxy_for_the_rest(project, server, monkeypatch):
    server.script = lambda call: None if call.judged else Response({"answer": f"It is v0x. {call.headers['host']}"})
    for name, value in (("no_proxy", "127.0.0.1,fd00::/8,::1"), ("http_proxy", server.url)):
        monkeypatch.setenv(name, value)
        monkeypatch.setenv(name.upper(), value)
    project.settings(prod="http:http://app.invalid/ask")
    project.trag(1)
    assert project.run().results[0]["answer"] == "It is v0x. app.invalid"


@pytest.mark.parametrize("is_application", [False, True])
def test_an_untrusted_certificate_names_the_remedy_and_the_remedy_works(project, monkeypatch, is_application):
    authority = trustme.CA()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with Server(tls) as secure:
        secure.script = lambda call: None if call.model else Response({"answer": "It is v0x."})
        project.settings(prod=f"http:{secure.url}" if is_application else project.model("good", base_url=secure.url))
        project.trag(1)
        assert "set SSL_CERT_FILE" in project.run().results[0]["reason"]
        monkeypatch.setenv("SSL_CERT_FILE", str(project.write("ca.pem", authority.cert_pem.bytes())))
        assert project.run().code == 0
        secure.shutdown()


SLOW_START = """
import time
from pytest_llmeval import Provider, Reply
class Slow(Provider):
    async def start(self, resources):
        time.sleep(0.1)
        open("events", "a").write("started ")
    async def call(self, request):
        return Reply('{"verdict": "correct"}')
"""
APPLICATION = """
import sys, time
def answer(question):
    open("events", "a").write(f"asked{'aiohttp' in sys.modules} ")
    time.sleep(0.3 * ("1" in question))
    open("events", "a").write("answered ")
    return "It is v0x."
"""


def test_nothing_starts_up_while_a_call_is_being_timed(project):
    project.write("slow.py", SLOW_START)
    project.write("app.py", APPLICATION)
    register(project.path, "slow", '[project.entry-points."llmeval.providers"]\nslow = "slow:Slow"')
    project.settings({"judge": {"default": {"provider": "slow"}, "unanswerable": "grader"}}, prod="python:app:answer")
    project.trag(2)
    assert project.spawn().code == 0
    before = project.read("events").partition("started")[0].split()
    assert before.count("askedTrue") == before.count("answered") > 0


def test_an_application_is_probed_with_a_question_that_it_has_answered(project, server):
    found = Response({"answer": "It is v0x."})
    server.script = lambda call: (
        None if call.judged else found if " 0?" in call.body["question"] else error(404, "None")
    )
    project.settings(prod=f"http:{server.url}")
    project.trag(9, gate="report")
    assert project.run("--llmeval-concurrency=1").report["troubles"] == []
