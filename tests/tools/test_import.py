"""The way over from promptfoo."""

import json

import pytest
import yaml

from pytest_llmeval.tools.promptfoo.assertions import assertion_in_cell
from pytest_llmeval.tools.promptfoo.convert import convert
from pytest_llmeval.tools.promptfoo.source import Source, as_written

CONFIG = """
description: ours
prompts:
  - "Translate {{text}} to {{language}} ({{id}})"
  - file://chat.json
  - file://make.py:prompt
providers:
  - id: openai:chat:good
    config: {temperature: 0, apiBaseUrl: "URL", apiKey: sk-written-in-the-file}
  - file://provider.js
assertionTemplates:
  short: {type: word-count, value: {max: 20}}
defaultTest:
  vars: {id: 7}
  options: {provider: {id: "openai:judge", config: {apiBaseUrl: "URL"}}}
  assert:
    - {type: not-icontains, value: SORRY, metric: Tone}
    - $ref: "#/assertionTemplates/short"
tests:
  - vars: {text: 1.10, language: [French, Thai]}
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
    for place in ("yaml:6: code", "yaml:9: `apiKey`", "yaml:10: code", "yaml:24: JavaScript", "more.csv:3: JavaScript"):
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


@pytest.fixture
def converted(tmp_path):
    """The settings, the suite and the lines about what was left out, for a configuration with these keys."""

    def run(**keys):
        path = tmp_path / "promptfooconfig.yaml"
        path.write_text(yaml.safe_dump({"prompts": ["Hi"], **keys}))
        source = Source(path)
        settings, suite = convert(source)
        return as_written(settings), as_written(suite), source.left_out

    return run


@pytest.mark.parametrize(
    ("assertion", "checks"),
    [
        ({"type": "not-icontains", "value": "a"}, [{"not_contains": "a", "ignore_case": True}]),
        ({"type": "contains-any", "value": "a, b,"}, [{"contains_any": ["a", "b"]}]),
        ({"type": "is-json", "metric": "Form"}, [{"is_json": True, "strict": True, "name": "Form"}]),
        ({"type": "word-count", "value": 3}, [{"min_words": 3}, {"max_words": 3}]),
        ({"type": "g-eval", "value": ["a", "b"]}, [{"rubric": "a\nb"}]),
        ({"type": "assert-set", "assert": [{"type": "regex", "value": "a"}]}, [{"regex": "a"}]),
    ],
)
def test_an_assertion_becomes_checks(converted, assertion, checks):
    _, suite, _ = converted(defaultTest={"assert": [assertion]})
    assert suite["checks"] == checks


@pytest.mark.parametrize(
    ("assertion", "why"),
    [
        ({"type": "equals"}, "it has no value"),
        ({"type": "equals", "value": "a", "transform": "b"}, "it has a transform"),
        ({"type": "not-contains-all", "value": ["a", "b"]}, "its opposite is not one check"),
        ({"type": "latency", "threshold": 1}, "latency_p95"),
        ({"type": "bleu", "value": "a"}, "there is no check like 'bleu'"),
        ({"value": "a"}, "not in a form that is known"),
    ],
)
def test_an_assertion_with_no_counterpart_is_named(converted, assertion, why):
    _, suite, left_out = converted(defaultTest={"assert": [assertion]})
    assert suite["checks"] == []
    assert why in left_out[0]


@pytest.mark.parametrize("default", [[[7]], {"options": "x"}])
def test_a_default_test_in_no_known_form_is_named(converted, default):
    _, _, left_out = converted(defaultTest=default, tests=[{"assert": [{"type": "regex", "value": "a"}]}])
    assert "not in a form that is known" in left_out[0]


@pytest.mark.parametrize(
    ("cell", "assertion"),
    [
        ("paris", {"type": "equals", "value": "paris"}),
        ("note: call back", {"type": "equals", "value": "note: call back"}),
        ("not-icontains: sorry", {"type": "not-icontains", "value": "sorry"}),
        ("grade: is polite", {"type": "llm-rubric", "value": "is polite"}),
        ("similar(0.8): hello", {"type": "similar", "value": "hello", "threshold": "0.8"}),
        ("file://check.py", {"type": "python", "value": "file://check.py"}),
    ],
)
def test_an_expected_cell(cell, assertion):
    assert assertion_in_cell(cell) == assertion


@pytest.mark.parametrize(
    ("provider", "spec"),
    [
        ("anthropic:messages:m", {"provider": "anthropic", "model": "m"}),
        ("openai:responses:m", {"provider": "openai", "model": "m", "api": "responses"}),
        ({"openai:m": {"config": {"max_output_tokens": 9}}}, {"provider": "openai", "model": "m", "max_tokens": 9}),
        (
            {"id": "azure:chat:m", "config": {"apiHost": "team.example"}},
            {"provider": "azure", "model": "m", "endpoint": "https://team.example"},
        ),
    ],
)
def test_a_provider_becomes_a_model(converted, provider, spec):
    settings, _, _ = converted(providers=[provider])
    assert settings["models"] == {"m": spec}
