"""Gating any prompt."""

import json
import re
import shutil

import pytest
from project import ROOT, UPDATE, cases

TICKETS = "Ticket text,tier,label\n" + "".join(
    f"Ticket {n} {{{{tier}}}},{'gold' if n < 8 else 'free'},billing\n" for n in range(40)
)
GOOD = {"name": "good", "template": "good {{tier}}: {{ticket text}}"}
BROKEN = {"name": "broken", "template": "broken {{tier}}: {{ticket text}}"}
CHECKS = ["is_json", {"name": "category", "path": "category", "equals": "{{label}}"}]


@pytest.fixture
def tickets(project, server):
    def script(call):
        if call.judged:
            return None
        reply = json.dumps({"category": "billing", "reply": "polite"})
        is_broken = "broken" in call.text and int(re.search(r"Ticket (\d+)", call.text)[1]) < 8
        return reply.removeprefix("{") if is_broken else reply

    server.script = script
    project.write("tickets.csv", TICKETS)
    return lambda **keys: project.suite(**{"kind": "checks", "cases": "tickets.csv", "checks": CHECKS, **keys})


def test_a_prompt_that_breaks_a_fifth_of_the_json_is_red(project, server, tickets):
    keys = {"gate": {"pass_rate": {"regression": True}}, "checks": [*CHECKS, {"rubric": "Is polite"}]}
    tickets(prompts=[GOOD], **keys)
    assert project.evaluate(UPDATE).code == 0
    assert project.evaluate().code == 0
    assert "good gold: Ticket 0 {{tier}}" in [call.text for call in server.answers]
    tickets(prompts=[{**BROKEN, "name": "good"}], **keys)
    run = project.run()
    assert run.code == 1
    assert run.value("is_json") == 0.8
    assert run.value("category") == 0.8
    assert run.value("rubric") == 1
    assert 'category: Expected JSON with `category`, and got \'"category"' in run.results[0]["reason"]
    assert project.cli("report").code == 0


def test_prompts_are_compared_and_rules_select_by_any_column(project, tickets):
    by_tier = [{"min": 1, "prompt": "broken", "where": {"tier": tier}} for tier in ("Gold", "free")]
    project.write("llmeval.yaml", {"models": {"prod": project.model("good")}})
    tickets(prompts=[BROKEN, GOOD], gate={"pass_rate": {"against_prompt": "good"}, "category": by_tier})
    run = project.evaluate()
    assert run.gates == ["failed", "failed", "passed"]
    assert run.suite["models"]["prod"]["prompt"] == "good"
    tickets(prompts=[GOOD], gate={"pass_rate": {"min": 1, "where": {"teir": "gold"}}})
    assert "Did you mean 'tier'" in project.evaluate().flat


def test_a_new_check_is_no_loss_and_an_edited_input_is_named(project, server, tickets):
    keys = {"prompts": [GOOD], "gate": {"pass_rate": {"regression": True}}}
    tickets(**keys)
    project.evaluate(UPDATE)
    tickets(**keys, checks=[*CHECKS, {"max_words": 1}])
    assert project.evaluate().suite["gates"][0]["reason"][:12] == "1.00 to 1.00"
    assert len(server.calls) == 80  # the update's two rounds
    project.write("tickets.csv", TICKETS.replace("gold", "silver", 3))
    assert project.evaluate().suite["gates"][0]["cases"] == {"scored": 37, "edited": 3}


def test_a_chat_template_jinja_and_a_missing_column(project, server, tickets):
    chat = [{"role": "system", "content": "Tier {{ tier | upper }}"}, {"role": "user", "content": "{{Ticket text}}"}]
    tickets(prompts=[{"name": "chat", "template": chat}], sample=1)
    project.evaluate()
    assert server.calls[0].body["messages"][0] == {"role": "system", "content": "Tier FREE"}
    tickets(prompts=["{{tiket}}"])
    run = project.evaluate()
    assert run.code == 4
    assert "no column 'tiket'" in run.flat
    assert len(server.calls) == 1


def test_checks_on_a_trag_suite_and_on_one_case(project):
    rows = cases(3)
    rows[1]["checks"] = [{"contains": "purple"}]
    project.trag(cases=rows, checks=[{"contains": "{{reference}}", "name": "quoted"}])
    run = project.evaluate()
    assert run.outcomes == ["good", "bad", "good"]
    counts = {name: run.metric(name)["n"] for name in ("answerable_accuracy", "quoted", "contains", "pass_rate")}
    assert counts == {"answerable_accuracy": 3, "quoted": 3, "contains": 1, "pass_rate": 3}


def test_values_keep_their_spelling_and_schemas_their_types(project, server):
    server.script = lambda call: '{"v": "1.10", "n": 2}'
    checks = "[{path: v, equals: 1.10}, {json_schema: {properties: {n: {maximum: 1}}, additionalProperties: true}}]"
    project.write("a.llmeval.yaml", f"kind: checks\nmodels: [prod]\ncases: [{{question: a, checks: {checks}}}]")
    assert project.evaluate().results[0]["scores"] == {"pass_rate": 0, "equals": 1, "json_schema": 0}


OWN = """
def test_good(llmeval):
    answer = llmeval.answer("prod", "It is fine.", system="Be brief.")
    llmeval.assert_not_contains(answer, ["{{x}}", "SORRY"], ignore_case=True)
    llmeval.assert_checks(answer, [{"max_words": 3}, {"contains": "{{word}}"}, {"not_tools": ["rm"]}], word="fine")
def test_bad(llmeval):
    llmeval.assert_tools("Done.", ["search"], tool_calls=[{"name": "delete"}])
def test_unscored(llmeval):
    llmeval.answer("absent", "Hello")
"""


def test_own_tests_have_the_checks_and_their_calls_are_cached_and_priced(project, server):
    project.write("llmeval.yaml", {"models": {"prod": project.model("good", price={"call": 1})}})
    project.write("test_own.py", OWN)
    first = project.run().report
    again = project.run()
    assert again.outcomes == ["good", "bad", "unscored"]
    assert first["usage"][0]["spent"] == 1
    assert again.report["usage"][0]["saved"] == 1
    assert len(server.calls) == 1


def test_the_starter(project, server):
    server.script = lambda call: "Paris Tokyo Bangkok Cairo"
    assert project.cli("init", "prompt").code == 0
    assert project.run().code == 0


@pytest.mark.real_models
def test_the_example_on_a_real_model(project):
    shutil.copytree(ROOT / "examples/tickets", project.path, dirs_exist_ok=True)
    run = project.spawn()
    assert run.code == 0
    assert run.value("json_schema") == 1
