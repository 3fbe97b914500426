"""Cost as it is billed."""

import pytest
from calling import ask, azure, hosted
from server import Response, completion

USUAL = {"prompt_tokens": 1000, "completion_tokens": 10}
CACHED = {**USUAL, "prompt_tokens_details": {"cached_tokens": 800}}


def billing(usage, content="It is v0x.", finish="stop", **fields):
    return lambda call: (
        None if call.judged else Response({**completion(content, finish).body, "usage": usage, **fields})
    )


@pytest.mark.parametrize(
    ("options", "script", "millionths"),
    [
        ({"price": {"input": 1, "output": 2}}, billing({**USUAL, "total_tokens": 1500}), 2000),
        ({"price": {"input": 1, "output": 2, "cached_input": 0.1}}, billing(CACHED), 300),
        ({"price": {"input": 1, "output": 2}}, billing(USUAL, None, "content_filter"), 1020),
        ({"model": "gpt-4o-mini"}, billing(CACHED), 200 * 0.15 + 800 * 0.075 + 6),
        ({"model": "gpt-4"}, billing(USUAL, model="gpt-4o-mini-2024-07-18"), 156),
        ({"model": "claude-sonnet-4-5"}, billing({**USUAL, "prompt_tokens": 300_000}), 300_000 * 6 + 225),
        ({"model": "gpt-5"}, billing(USUAL, service_tier="flex"), 625 + 50),
        ({"model": "deepseek-r1:8b"}, billing(USUAL, model="deepseek-r1:8b"), None),
        ({"price": {"input": 1}}, billing(dict.fromkeys(USUAL, 0)), None),
        ({"model": "gpt-oss-20b"}, billing(USUAL), None),
    ],
)
def test_what_a_call_costs(server, tmp_path, options, script, millionths):
    server.script = script
    spent = ask(tmp_path, hosted(server, **options)).usage.spent
    assert spent == (None if millionths is None else pytest.approx(millionths / 1e6))


def test_an_azure_deployments_name_is_no_price(server, tmp_path, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-secret-1")
    usage = ask(tmp_path, azure(deployment="gpt-4", endpoint=server.url)).usage
    assert usage.fresh == 1
    assert usage.spent is None


def test_the_cap_holds_when_thinking_is_most_of_the_bill(project, server):
    server.script = billing({**USUAL, "total_tokens": 3000})
    server.delay = 0.02
    project.settings(prod=project.model("good", price={"output": 10}), grader=project.model("judge", price={}))
    project.trag(40, gate="report")
    run = project.run("--llmeval-max-cost=0.11")
    assert run.code == 10
    assert run.report["usage"][0]["spent"] == pytest.approx(0.1)


def test_what_is_known_is_shown_and_capped(project):
    project.write("app.py", "def answer(context):\n    return context\n")
    project.settings(prod="python:app:answer", grader=project.model("judge", price={"call": 0.1}))
    project.trag(5, gate="report")
    run = project.run("--llmeval-max-cost=0.25")
    assert run.code == 10
    assert "Spent: $0.2000, and an unknown amount on prod" in run.flat
    project.settings(prod="python:app:answer")
    assert project.run("--llmeval-max-cost=0.25").code == 4
