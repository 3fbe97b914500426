"""What each kind accepts as a prompt, and the messages that it then sends."""

import pytest

from pytest_llmeval import ConfigError
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.checks import prompts as checks
from pytest_llmeval.kinds.checks.case import ChecksCase
from pytest_llmeval.kinds.checks.script import lines_of
from pytest_llmeval.kinds.prompt import PromptKeys
from pytest_llmeval.kinds.trag import prompts as trag
from pytest_llmeval.kinds.trag.case import TragCase


@pytest.fixture
def place(tmp_path):
    (tmp_path / "chat.json").write_text('[{"role": "user", "content": "{{question}}!"}]')
    (tmp_path / "empty.yaml").write_text("null")
    return Place("suite", tmp_path)


def system(text):
    return {"role": "system", "content": text}


def user(text):
    return {"role": "user", "content": text}


@pytest.mark.parametrize(
    ("keys", "takes_context", "sent"),
    [
        ({}, True, [user("Context:\na\n\nb\n\nQuestion: Why?")]),
        ({}, False, [user("Why?")]),
        ({"system": "Be {{brief}}."}, False, [system("Be short."), user("Why?")]),
        ({"template": "{{question}} {{context}}"}, False, [user("Why? a\n\nb")]),
        ({"template": "{% if x %}{{question}}{% endif %}"}, True, [user("Why?")]),
        ({"template_file": "chat.json"}, True, [user("Why?!")]),
    ],
)
def test_trag_fills_in_any_column_too(place, keys, takes_context, sent):
    [prompt] = trag.read_prompts([trag.OwnPrompt(name="mine", **keys)], place)
    case = TragCase(question="Why?", context=["a", "b"], metadata={"brief": "short", "x": True})
    assert trag.messages_for(prompt, case, "", takes_context) == sent


def test_trag_joins_the_system_messages_and_ends_them_with_the_constraints(place):
    [prompt] = trag.read_prompts([trag.OwnPrompt(name="mine", system="First.")], place)
    case = TragCase(question="Why?", history=[user("Hello"), system("Second.")])
    sent = trag.messages_for(prompt, case, "Third.", takes_context=True)
    assert sent == [system("First.\n\nSecond.\n\nThird."), user("Hello"), user("Why?")]


@pytest.mark.parametrize(
    ("entries", "problem"),
    [
        (["strick"], "no built-in prompt 'strick'"),
        (["plain", "plain"], "two prompts are named 'plain'"),
        ([trag.OwnPrompt(name="a", template="")], "never asks the question"),
        ([trag.OwnPrompt(name="a", template="{{context}}")], "never asks the question"),
        ([trag.OwnPrompt(name="a", template="{{question}} {{topic}}")], "there is no column 'topic'"),
        ([trag.OwnPrompt(name="a", system="", system_file="a")], "give `system` or `system_file`, not both"),
    ],
)
def test_what_trag_refuses(place, entries, problem):
    with pytest.raises(ConfigError, match=problem):
        trag.require_to_fill(trag.read_prompts(entries, place)[0], [TragCase(question="Why?")])


@pytest.mark.parametrize(
    ("entries", "opening", "said"),
    [
        ([], [], "Why?"),
        (["On {{topic}}: {{question}}"], [], "On tax: Why?"),
        (["{{ topic | upper }}"], [], "TAX"),
        ([PromptKeys(system="Know {{topic}}.")], [system("Know tax.")], "Why?"),
        ([PromptKeys(template_file="chat.json")], [], "Why?!"),
    ],
)
def test_checks_fill_in_any_column(place, entries, opening, said):
    [prompt] = checks.read_prompts(entries, place)
    lines = lines_of(prompt, ChecksCase(question="Why?", metadata={"topic": "tax"}), is_sent=True)
    assert lines.opening == opening
    assert lines.said == [said]


@pytest.mark.parametrize(
    ("entries", "problem"),
    [
        (["Hello"], "uses no column"),
        (["{% if %}"], "not valid Jinja"),
        (["{{a}}", PromptKeys(name="prompt1")], "two prompts are named 'prompt1'"),
        ([PromptKeys(template="{{a}}", messages=[])], "give `template` or `messages`, not both"),
        ([PromptKeys(template_file="empty.yaml")], "empty.yaml is empty"),
    ],
)
def test_what_checks_refuse(place, entries, problem):
    with pytest.raises(ConfigError, match=problem):
        checks.read_prompts(entries, place)
