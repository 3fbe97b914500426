"""What real endpoints do: refusals, limits, outages and odd replies."""

import json
import random
import signal
import time
from collections import Counter

import pytest
from calling import ask, hosted
from project import cases
from server import RESET, Response, completion, error, free_port, stream

from pytest_llmeval.calls import health

pytestmark = pytest.mark.usefixtures("short_waits")


def test_a_fifth_of_all_calls_failing_changes_no_score(project, server):
    def stall():
        time.sleep(1.5)

    faults = [
        lambda: error(429, "slow down", {"Retry-After": "1"}),
        lambda: error(500, "oops"),
        lambda: RESET,
        stall,
        lambda: stream("It is", ends=False),
        lambda: Response('{"choices": [', cut=True),
        lambda: Response("<html>Bad gateway</html>", headers={"Content-Type": "text/html"}),
        lambda: completion("It is", "abort"),
        lambda: Response('event: error\ndata: {"message": "busy"}\n\ndata: [DONE]\n\n', headers=stream("").headers),
        lambda: error(200, "upstream failed", code=502),
    ]
    options = {"timeout": 1, "stream": True, "max_retries": 10}
    project.settings(prod=project.model("good", **options), grader=project.model("judge", **options))
    project.suite(kind="trag", cases=cases(20, 10), gate="report")
    clean = project.run("--llmeval-cache=clean").figures()
    attempts = Counter()
    met = Counter()

    def script(call):
        key = json.dumps(call.body["messages"])
        attempts[key] += 1
        draw = random.Random(f"{key}{attempts[key]}")
        if draw.random() < 0.2:
            fault = draw.choice(faults)
            met[fault] += 1
            return fault()
        return None

    server.script = script
    run = project.run()
    assert run.code == 0
    assert run.figures() == clean
    assert len(met) == len(faults)
    slow = sum(answer["seconds"] >= 1 for result in run.results for answer in result["answers"])
    assert slow <= met[stall], "only an attempt that timed out is in a time"
    assert sum(row["retries"] for row in run.report["usage"]) > 0


def test_retry_after_is_obeyed(project, server):
    server.script = lambda call: error(429, "later", {"retry-after-ms": "400"}) if len(server.calls) == 1 else None
    project.trag(1)
    run = project.run()
    assert run.code == 0
    assert server.calls[1].at - server.calls[0].at >= 0.4
    assert run.report["usage"][0]["waited"] >= 0.4


def test_concurrency_backs_off_when_throttled(project, server):
    server.delay = 0.02
    server.script = lambda call: error(429, "busy", {"Retry-After": "0"}) if server.in_flight > 3 else None
    project.trag(40)
    assert project.run().code == 0
    assert len(server.calls) < 160


@pytest.mark.parametrize("limit", [{"rpm": 1200}, {"tpm": 20 * 60 * 110}])
def test_rate_limits_hold_for_the_whole_run(project, server, limit):
    project.settings(prod=project.model("good", **limit))
    project.trag(4, name="a")
    project.trag(name="b", cases=cases(8)[4:])
    assert project.run().code == 0
    assert server.answers[-1].at - server.answers[1].at >= 0.25


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (error(401, "Incorrect API key"), "refused the key"),
        (error(429, "Pay up", type="insufficient_quota", code="credit_balance_exhausted"), "quota or credit is spent"),
        (error(404, "The model does not exist", code="model_not_found"), "model or address is unknown"),
        (Response([{"error": {"message": "API key not valid"}}], 400), "refused the key"),
        (None, "cannot connect"),
    ],
)
def test_a_permanent_fault_stops_that_model_alone(project, server, response, cause):
    address = {} if response else {"base_url": f"http://127.0.0.1:{free_port()}/v1"}
    project.settings(broken=project.model("broken", **address))
    server.script = lambda call: response if call.model == "broken" else None
    project.trag(60, models=["prod", "broken"], gate={"answerable_accuracy": {"min": 0.5}})
    run = project.run("--llmeval-concurrency=4")
    assert run.code == 10
    assert run.gates == ["passed", "inconclusive"]
    assert sum(call.model == "broken" for call in server.calls) <= 4 + health.HANDFUL
    assert run.flat.count(cause) == 1


def test_a_firewall_that_blocks_one_prompt_costs_one_case(project, server):
    server.script = lambda call: Response("<html>Blocked</html>", 403) if "item 2" in call.text else None
    project.trag(5)
    assert project.run("--llmeval-concurrency=1").suite["unscored"] == 1


def test_an_outage_without_a_gate_is_not_shown_case_by_case(project, server):
    server.script = lambda call: error(401, "Incorrect API key")
    project.trag(50)
    run = project.run()
    assert run.code == 10
    assert "50 errors" in run.out
    assert run.out.count("ERROR at setup") <= 2


@pytest.mark.parametrize("refused", ["temperature", "max_tokens", "seed"])
def test_a_refused_parameter_is_renamed_or_dropped(server, tmp_path, refused):
    refusal = error(400, f"Unsupported parameter: '{refused}'", param=refused, code="unsupported_parameter")
    server.script = lambda call: refusal if refused in call.body or "n" in call.body else "It is v0x."
    [reply] = ask(tmp_path, hosted(server, temperature=0, max_tokens=50, seed=1)).outcomes
    assert reply.text == "It is v0x."
    assert server.answers[-1].body.get("max_completion_tokens") == (50 if refused == "max_tokens" else None)


def test_a_server_without_json_schema_still_judges(project, server):
    server.script = lambda call: (
        error(400, "response_format is not supported") if "response_format" in call.body else None
    )
    project.trag(1)
    assert project.run().code == 0
    assert server.judgements[0].body["response_format"]["json_schema"]["strict"] is True


@pytest.mark.parametrize(
    ("response", "outcome", "text"),
    [
        (completion(None, "length"), "unscored", "max_tokens"),
        (completion("partial", "content_filter"), "unscored", "content filter"),
        (error(400, "filtered", code="content_filter"), "unscored", "content filter"),
        (completion(""), "bad", "empty"),
        (completion("I do not know. But", "length"), "bad", "not an abstention"),
        (completion(None, refusal="I do not know."), "good", "abstained"),
        (completion("<think>It is purple.</think>I do not know."), "good", "abstained"),
        (
            completion([{"type": "text", "text": "I do not know."}], reasoning_content="It is purple."),
            "good",
            "abstained",
        ),
    ],
)
def test_odd_replies_to_an_unanswerable_question(project, server, response, outcome, text):
    server.script = lambda call: None if call.judged else response
    project.trag(cases=cases(0, 1))
    [result] = project.run().results
    assert result["outcome"] == outcome
    assert len(server.answers) == 1
    assert text in result["reason"]
    assert not any("purple" in call.text for call in server.judgements)


def test_streaming_adds_the_time_to_the_first_token(project, server):
    project.settings(prod=project.model("good", stream=True, headers={"X-Team": "a"}, extra_body={"top_k": 5}))
    project.trag(2)
    run = project.run()
    assert 0 < run.value("first_token_p50") <= run.value("latency_p50")
    assert server.answers[0].headers["x-team"] == "a"
    assert server.answers[0].body["top_k"] == 5
    assert run.results[0]["answers"][0]["output_tokens"] == 10


def test_the_default_key_goes_only_to_the_default_endpoint(project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai-alone")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    monkeypatch.setenv("JUDGE_KEY", "sk-for-the-judge")
    project.settings(grader=project.model("judge", api_key_env="JUDGE_KEY"))
    project.trag(1)
    project.run()
    assert not {"authorization", "openai-organization"} & server.answers[0].headers.keys()
    assert server.judgements[0].headers["authorization"] == "Bearer sk-for-the-judge"
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/default")
    project.settings(prod="openai:good")
    project.run()
    assert server.answers[-1].headers["authorization"] == "Bearer sk-for-openai-alone"


@pytest.mark.parametrize(
    ("variable", "header", "sent"),
    [
        ("AZURE_OPENAI_API_KEY", "api-key", "azure-secret-1"),
        ("AZURE_OPENAI_AD_TOKEN", "authorization", "Bearer azure-secret-1"),
    ],
)
def test_azure(project, server, monkeypatch, variable, header, sent):
    monkeypatch.setenv(variable, "azure-secret-1")
    project.settings(
        prod={"provider": "azure", "deployment": "prod-east", "endpoint": server.url, "api_version": "2026-01-01"}
    )
    project.trag(1)
    assert project.run().code == 0
    call = server.answers[0]
    assert call.path == "/openai/deployments/prod-east/chat/completions"
    assert call.query == {"api-version": "2026-01-01"}
    assert {name: call.headers[name] for name in ("api-key", "authorization") if name in call.headers} == {header: sent}


@pytest.mark.parametrize("status", [200, 401])
def test_no_secret_is_printed_or_stored(project, server, monkeypatch, status):
    secrets = {
        "KEY": "sk-in-the-variable",
        "HEADER_TOKEN": "in-a-header-123",
        "URL_PASSWORD": "in-the-address-456",
        "OTHER_API_KEY": "never-named-in-settings",
    }
    for name, value in secrets.items():
        monkeypatch.setenv(name, value)
    address = server.url.replace("//", "//me:${URL_PASSWORD}@")
    project.settings(
        prod=project.model("good", base_url=address, api_key_env="KEY", headers={"X-Auth": "${HEADER_TOKEN}"})
    )
    echo = " ".join(secrets.values())
    response = error(401, echo) if status == 401 else echo
    server.script = lambda call: None if call.judged else response
    project.trag(1)
    run = project.run("--showlocals", "--junitxml=junit.xml", "--llmeval-record=calls.jsonl", "-vv")
    assert "[redacted]" in run.out
    written = b"".join(path.read_bytes() for path in project.path.rglob("*") if path.is_file()) + run.out.encode()
    assert not [secret for secret in secrets.values() if secret.encode() in written]


def test_cost_by_model_and_role_and_what_the_cache_saved(project):
    project.settings(prod=project.model("good", price={"input": 1000, "output": 2000}))
    project.trag(2)
    first = project.run()
    assert [(row["role"], row["input_tokens"], row["spent"]) for row in first.report["usage"]] == [
        ("answer", 200, 0.24),
        ("judge", 200, None),
    ]
    assert first.value("cost") == 0.12
    assert "unknown" in first.out
    assert [(row["spent"], row["saved"]) for row in project.run().report["usage"]] == [(0, 0.24), (0, None)]


def test_a_known_model_has_its_list_price(project):
    project.settings(prod=project.model("gpt-4o-mini"))
    project.trag(1)
    assert project.run().value("cost") == pytest.approx((100 * 0.15 + 10 * 0.6) / 1e6)


@pytest.mark.parametrize("cap", ["--llmeval-max-calls=10", "--llmeval-max-cost=1.05"])
def test_a_cap_stops_the_run_and_a_rerun_goes_on(project, server, cap):
    project.settings(
        prod=project.model("good", price={"call": 0.1}), grader=project.model("judge", price={"call": 0.1})
    )
    project.trag(20, gate="report")
    run = project.run(cap)
    assert run.code == 10
    assert len(server.calls) == 10
    assert cap in run.out
    assert project.run().code == 0
    assert len(server.calls) == 40


def test_a_dry_run_counts_without_calling(project, server):
    project.trag(3)
    project.run("-k", "c0")
    report = project.read("llmeval-report/report.json")
    run = project.run("--llmeval-dry-run")
    assert run.code == 0
    assert len(server.calls) == 2
    assert project.read("llmeval-report/report.json") == report
    assert "answer: prod 1 2 unknown" in run.flat
    assert "About 4 calls to make" in run.flat


def test_mixed_model_versions_are_flagged(project, server):
    server.script = lambda call: None if call.judged else completion("It is v0x.", model=f"v{'item 0' in call.text}")
    project.trag(2, gate="report")
    assert "mix model versions (vFalse, vTrue)" in project.run().flat


@pytest.mark.parametrize(
    ("signal_sent", "workers"), [(signal.SIGINT, "0"), (signal.SIGINT, "2"), (signal.SIGKILL, "0")]
)
@pytest.mark.slow
def test_an_interrupted_run_keeps_what_it_paid_for(project, server, signal_sent, workers):
    server.script = lambda call: time.sleep(60) if "item 7" in call.text else None
    project.trag(8, gate="report")
    process = project.start_ours(f"-n{workers}")
    while len(server.calls) < 15:
        assert process.poll() is None
        time.sleep(0.05)
    time.sleep(1)
    process.send_signal(signal_sent)
    run = project.finish(process)
    if signal_sent == signal.SIGINT:
        assert run.code == 2
        assert run.report["status"] == "inconclusive"
        assert len(run.results) == 8
        assert run.suite["good"] >= 4
    server.script = lambda call: None
    assert project.run().code == 0
    assert len(server.calls) == 17


def test_the_sdk_is_loaded_only_where_it_has_work_to_do(project, server):
    project.write("conftest.py", "import sys\ndef pytest_unconfigure(): print('SDK', 'openai' in sys.modules)")
    project.settings(prod="openai:good")
    project.trag(1)
    assert "SDK False" in project.spawn(OPENAI_BASE_URL=server.url).out
    assert "SDK True" in project.spawn("--llmeval-refresh=all", OPENAI_BASE_URL=server.url, OPENAI_ORG_ID="org-1").out
    plain, through_sdk = server.answers
    assert plain.path == through_sdk.path
    assert plain.body == through_sdk.body
    assert through_sdk.headers["openai-organization"] == "org-1"


def test_a_redirect_is_named_and_not_followed(project, server):
    server.script = lambda call: Response("", 307, {"Location": f"{server.url}/moved?token=abc"})
    project.trag(1, gate="report")
    run = project.run()
    assert run.code == 10
    assert {call.path for call in server.calls} == {"/v1/chat/completions"}
    assert f"it redirects to {server.url}/moved (HTTP 307)" in run.results[0]["reason"]


def test_a_missing_certificate_file_names_its_variable(project, server, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "absent.pem")
    project.settings(prod=project.model("good", base_url=server.url.replace("http", "https")))
    project.trag(1)
    assert "Check SSL_CERT_FILE" in project.run().flat


def test_a_byte_order_mark_is_read_and_lost_letters_are_said(project, server):
    body = b'\xef\xbb\xbf{"choices": [{"message": {"content": "It is v0x. \xca\xc7 ok"}, "finish_reason": "stop"}]}'
    server.script = lambda call: None if call.judged else Response(chunks=[body])
    project.trag(1)
    run = project.run()
    assert run.code == 0
    assert "text that is not UTF-8" in run.flat
