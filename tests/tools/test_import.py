"""The way over from promptfoo."""

import json

import pytest
import yaml

from pytest_llmeval.tools.promptfoo.convert import convert
from pytest_llmeval.tools.promptfoo.source import Source

CONFIG = """
description: ours
prompts:
  - "Translate {{text}} to {{language}} ({{id}})"
  - file://chat.json
  - file://make.py:prompt
providers:
  - id: openai:chat:good
    config: {apiBaseUrl: "URL", apiKey: sk-written-in-the-file}
  - file://provider.js
assertionTemplates:
  short: {type: word-count, value: {max: 20}}
defaultTest:
  vars: {id: 7}
  options: {provider: {id: "openai:judge", config: {apiBaseUrl: "URL", apiKeyRequired: false}}}
  assert:
    - {type: not-icontains, value: SORRY, metric: Tone}
    - $ref: "#/assertionTemplates/short"
tests:
  - vars: {text: "1.10", language: [French, Thai]}
    assert:
      - {type: contains-all, value: "1.10, said"}
      - {type: llm-rubric, value: "Mentions {{language}}"}
      - type: javascript
        value: require('fs').writeFileSync('ran', '')
  - file://more.csv
"""


def test_a_configuration_becomes_a_suite_that_runs(project, server):
    server.script = lambda call: None if call.judged else f"You said {call.text}"
    (project.path / "llmeval.yaml").unlink()
    project.write("promptfooconfig.yaml", CONFIG.replace("URL", server.url))
    project.write(
        "chat.json", '[{"role": "system", "content": "{{language}}"}, {"role": "user", "content": {{ text | dump }} }]'
    )
    project.write("make.py", "open('ran', 'w')")
    project.write("more.csv", "text,language,__expected1,__expected2\nHi,Lao,icontains: HI,\nBye,Lao,is-json,fn:1\n")
    said = project.cli("import", "promptfooconfig.yaml")
    written = project.read("promptfoo.llmeval.yaml")
    listed = (
        "yaml:6: left out: code",
        "yaml:9: left out: `apiKey`",
        "yaml:10: left out: code",
        "yaml:23: differs: `llm-rubric`",
        "yaml:24: left out: JavaScript",
        "more.csv:3: left out: JavaScript",
    )
    for place in listed:
        assert place in said.out
        assert place in written
    assert "sk-written" not in said.out + written + project.read("llmeval.yaml")
    run = project.run()
    assert [result["outcome"] for result in run.results] == ["good"] * 6 + ["bad"] * 2
    assert run.value("Tone") == 1
    assert run.metric("rubric")["n"] == 2
    assert not (project.path / "ran").exists()
    assert "Translate 1.10 to Thai (7)" in json.dumps([call.body for call in server.answers])
    assert project.cli("import").code == 4
    assert project.read("promptfoo.llmeval.yaml") == written


CHECKED = {"assert": [{"type": "is-json"}]}
SERVICE = {"url": "http://localhost/ask", "method": "POST", "body": {"q": "{{prompt}}"}, "transformResponse": "json.a"}


@pytest.fixture
def converted(tmp_path):
    """The settings, the suite and the listed lines, for a configuration with these keys and files."""

    def run(files=None, **keys):
        for name, text in (files or {}).items():
            (tmp_path / name).write_text(text)
        path = tmp_path / "promptfooconfig.yaml"
        config = {"prompts": ["Say {{a}}"], "defaultTest": CHECKED, "tests": [{"vars": {"a": "x"}}], **keys}
        path.write_text(yaml.safe_dump(config, sort_keys=False))
        source = Source(path)
        settings, suite = convert(source)
        return settings, suite, "\n".join(source.listed)

    return run


@pytest.mark.parametrize(
    ("assertion", "check"),
    [
        ({"type": "not-icontains", "value": "a"}, {"not_contains": "a", "ignore_case": True, "verbatim": True}),
        ({"type": "contains-any", "value": 'a, "b,c",'}, {"contains_any": ["a", "b,c"], "verbatim": True}),
        ({"type": "contains", "value": '["a"]'}, {"contains": ['["a"]'], "verbatim": True}),
        ({"type": "equals", "value": 2.0}, {"equals": "2", "verbatim": True}),
        (
            {"type": "equals", "value": "{% raw %}{{a}}{% endraw %}"},
            {"equals": "{% raw %}{{a}}{% endraw %}", "verbatim": True},
        ),
        ({"type": "is-json", "metric": "Form"}, {"is_json": True, "strict": True, "name": "Form"}),
        ({"type": "assert-set", "assert": [{"type": "regex", "value": "a$"}]}, {"regex": r"a\Z", "verbatim": True}),
        ({"type": "starts-with", "value": "{{a}}"}, {"starts_with": "{{a}}", "verbatim": True}),
    ],
)
def test_an_assertion_becomes_a_check(converted, assertion, check):
    _, suite, listed = converted(defaultTest={"assert": [assertion]})
    assert suite["checks"] == [check]
    assert not listed


@pytest.mark.parametrize(
    ("assertion", "line"),
    [
        ({"type": "equals"}, "left out: it has no value"),
        ({"type": "equals", "value": "a", "transform": "b"}, "left out: its `transform`"),
        ({"type": "equals", "value": "a", "weight": 0}, "left out: with no weight"),
        ({"type": "not-contains-all", "value": ["a", "b"]}, "left out: `not_contains` forbids each"),
        ({"type": "latency", "threshold": 1}, "latency_p95"),
        ({"type": "bleu", "value": "a"}, "left out: there is no check like `bleu`"),
        ({"type": "context-faithfulness"}, "left out: it needs a `context`"),
        ({"value": "a"}, "not in a form that is known"),
        ({"type": "factuality", "value": "a"}, "also passes a subset"),
        ({"type": "is-json", "value": {"items": {"pattern": "a"}}}, "differs: the schema has `pattern`"),
    ],
)
def test_an_assertion_that_is_not_the_same_is_listed(converted, assertion, line):
    _, _, listed = converted(defaultTest={"assert": [assertion]})
    assert line in listed


def test_a_shared_template_that_would_read_otherwise_is_filled_for_each_case(converted):
    default = {"assert": [{"type": "not-contains-any", "value": "{{a}}"}]}
    _, suite, _ = converted(defaultTest=default, tests=[{"vars": {"a": ["x, y", "z"]}}])
    assert [case["checks"][0]["not_contains_any"] for case in suite["cases"]] == [["x", "y"], ["z"]]


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        ({"defaultTest": [[7]]}, "not in a form that is known"),
        ({"defaultTest": {"options": {"transform": "x"}}}, "depends on `transform`"),
        ({"defaultTest": "file://absent.yaml"}, "absent.yaml"),
        ({"defaultTest": {}}, "nothing to check"),
        ({"tests": [{"providerOutput": "x"}]}, "depends on `providerOutput`"),
        ({"tests": [{"vars": {"a": "file://make.js"}}]}, "code and remote files"),
    ],
)
def test_a_test_that_depends_on_what_is_not_carried_is_left_out(converted, keys, line):
    _, suite, listed = converted(**keys)
    assert suite["cases"] == []
    assert line in listed


@pytest.mark.parametrize(
    ("variables", "columns"),
    [
        ({"a": "to {{b}}", "b": "{{c}}!", "c": 1}, [{"a": "to 1!", "b": "1!", "c": 1}]),
        ({"a": "file://*.txt"}, [{"a": "one"}, {"a": "two"}]),
        ({"a": "x\n", "Query": "y"}, [{"a": "x", "var_Query": "y"}]),
        ({"question": "Why?", "context": " x"}, [{"question": "Why?", "var_context": " x", "a": ""}]),
    ],
)
def test_variables_become_columns(converted, variables, columns):
    _, suite, listed = converted({"1.txt": "one\n", "2.txt": "two"}, tests=[{"vars": variables}])
    for case in suite["cases"]:
        del case["id"]
    assert suite["cases"] == columns
    assert not listed


@pytest.mark.parametrize(
    ("prompt", "value", "line"),
    [
        ("Say {{a}}", [1, 2], "promptfoo sends"),
        ("Say{% if a %} it{% endif %}", [], "promptfoo sends"),
        ("{{a}}", "12", "promptfoo sends"),
        ("{{a | title}}", "x", "the filter `title`"),
        ('[{"role": "user", "content": "{{a}}", "name": "Ann"}]', "x", "left out: a chat has to be"),
    ],
)
def test_a_request_that_would_differ_is_listed(converted, prompt, value, line):
    _, _, listed = converted(prompts=[prompt], tests=[{"vars": {"a": value}}])
    assert line in listed


def test_a_loop_over_messages_becomes_history(converted):
    loop = '{% for each in said %}{"role": "{{each.role}}", "content": {{each.content | dump}} },{% endfor %}'
    said = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": '"Hello"'}]
    prompt = "[" + loop + '{"role": "user", "content": "{{a}}"}]'
    _, suite, listed = converted(prompts=[prompt], tests=[{"vars": {"a": "x", "said": said}}])
    assert suite["cases"][0]["history"] == said
    assert not listed


@pytest.mark.parametrize(
    ("provider", "spec", "is_listed"),
    [
        ("openai:chat:m", {"temperature": 0, "max_tokens": 1024}, False),
        ({"openai:chat:m": {"config": {"omitDefaults": True, "seed": 1}}}, {"seed": 1}, False),
        ({"id": "openai:chat:o3", "label": "m", "config": {"temperature": 1}}, {"model": "o3"}, False),
        ("anthropic:messages:m", {"provider": "anthropic", "temperature": 0, "max_tokens": 1024}, True),
        ("ollama:chat:m", {"base_url": "http://localhost:11434/v1"}, True),
    ],
)
def test_a_provider_becomes_a_model(converted, provider, spec, is_listed):
    settings, _, listed = converted(providers=[provider])
    assert settings["models"] == {"m": {"provider": "openai", "model": "m", **spec}}
    assert bool(listed) == is_listed


def test_an_http_provider_becomes_ours(converted):
    config = {
        **SERVICE,
        "headers": {"Authorization": "Bearer {{env.TOKEN}}"},
        "body": {"q": "{{prompt}}", "who": "{{id}}"},
        "transformResponse": "json.choices[0]?.text",
    }
    settings, _, listed = converted(providers=[{"id": "http", "config": config}], tests=[{"vars": {"id": "ann"}}])
    assert settings["models"]["service"] == {
        "provider": "http",
        "url": "http://localhost/ask",
        "method": "POST",
        "headers": {"Authorization": "Bearer ${TOKEN}"},
        "body": {"q": "{{question}}", "who": "{{case.var_id}}"},
        "answer": "choices.0.text",
    }
    assert not listed


@pytest.mark.parametrize(
    "config",
    [
        {"headers": {"X-Api-Key": "hunter2"}},
        {"headers": {"X-Who": "Bearer hunter2"}},
        {"url": "http://ann:hunter2@localhost/ask"},
        {"url": "http://localhost/ask?token=hunter2"},
        {"body": {"q": "{{prompt}}", "auth": {"value": "hunter2"}}},
        {"body": "key=hunter2&q={{prompt}}"},
        {"auth": {"type": "bearer", "token": "hunter2"}},
    ],
)
def test_no_secret_is_copied_or_shown(converted, config):
    settings, suite, listed = converted(providers=[{"id": "http", "config": SERVICE | config}])
    assert "hunter2" not in json.dumps([settings, suite, listed])
    assert "left out" in listed
