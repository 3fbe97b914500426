"""All of a prompt reaches the system, or the suite is refused before any call."""

import pytest
from project import cases

from pytest_llmeval import ConfigError, evaluate

SYSTEM = {"name": "a", "system": "Be brief."}
TEMPLATE = {"name": "b", "template": "Briefly: {{question}}"}
CHAT = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hi"}]


def by_question(question):
    return "It is v0x."


def by_history(question, history):
    return "It is v0x."


def by_messages(messages):
    return "It is v0x."


def by_case(case):
    return "It is v0x."


def run(kind, prompts, model):
    suite = {"kind": kind, "prompts": prompts, "cases": cases(1), "checks": [{"contains": "v0x"}]}
    return evaluate(suite, models={"app": model})


@pytest.mark.parametrize(
    ("kind", "prompts", "model", "problem"),
    [
        ("checks", [SYSTEM], by_question, "system message cannot reach 'app'"),
        ("checks", [{**SYSTEM, **TEMPLATE}], by_history, "system message cannot reach"),
        ("checks", [{"template": CHAT}], by_question, "does not take `history` or `messages`"),
        ("checks", [TEMPLATE], by_case, "template cannot reach"),
        ("checks", [], {"provider": "python", "function": by_question, "system": "Hi"}, "`system` cannot reach"),
        ("checks", [SYSTEM, TEMPLATE], "answers:saved.jsonl", "the same under every prompt"),
        ("trag", [TEMPLATE], by_question, "template cannot reach"),
        ("trag", ["strict", "helpful"], by_question, "system message cannot reach"),
    ],
)
def test_what_cannot_arrive_is_refused(project, kind, prompts, model, problem):
    project.write("saved.jsonl", '{"id": "c0", "response": "It is v0x."}')
    with pytest.raises(ConfigError, match=problem):
        run(kind, prompts, model)


def test_a_service_is_held_to_its_placeholders(project, server):
    with pytest.raises(ConfigError, match="system message cannot reach"):
        run("checks", [SYSTEM], {"provider": "http", "url": server.url})
    assert server.calls == []


@pytest.mark.parametrize(
    ("kind", "prompts", "model"),
    [
        ("checks", [SYSTEM, TEMPLATE], by_messages),
        ("checks", [TEMPLATE], by_question),
        ("checks", [{"template": CHAT}], by_history),
        ("trag", ["strict"], by_question),
        ("trag", [{"name": "bare", "template": "{{question}}"}], by_question),
    ],
)
def test_what_arrives_is_run(project, kind, prompts, model):
    assert run(kind, prompts, model).status == "passed"


@pytest.mark.parametrize("system", ["Be brief.", "Go by this: {{context}}"])
def test_the_context_is_sent_once_beside_a_system_message(project, server, system):
    run("checks", [{"system": system}], project.model("good"))
    assert server.calls[0].text.count("It is v0x.") == 1
