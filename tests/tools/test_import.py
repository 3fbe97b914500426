"""The way over from promptfoo."""

import json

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
    assert (run.value("Tone"), run.metric("rubric")["n"], (project.path / "ran").exists()) == (1, 2, False)
    assert "Translate 1.10 to Thai (7)" in json.dumps([call.body for call in server.answers])
    assert (project.cli("import").code, project.read("promptfoo.llmeval.yaml")) == (4, written)
