"""`llmeval audit`, through the command line."""

import json
import shutil

import pytest
from project import REGRESSION, ROOT, UPDATE, cases, reason
from server import error


def audited(project, *flags):
    return project.cli_json("audit", *flags)["suites"][0]


def shares_caught(audit):
    return {damage: estimate["value"] for damage, estimate in audit["by_damage"].items()}


def test_a_suite_without_faithfulness_misses_the_invented_sentence(project, server):
    project.trag(cases=cases(12, unanswerable=2), top_up=1, gate=REGRESSION | {"unanswerable_accuracy": {"min": 1}})
    project.evaluate(UPDATE)
    asked = len(server.answers)
    found = audited(project)
    shares = shares_caught(found)
    assert shares["invented_sentence"] == 0
    assert shares["changed_number"] == 1
    assert shares["other_answer"] == 1
    assert found["false_alarms"]["value"] == 0
    assert found["noise"] is None
    assert len(server.answers) == asked
    server.calls.clear()
    told = project.cli("audit")
    assert told.code == 0
    assert server.calls == []
    assert "Missed: invented sentence, 100% of the time. Close it with a rule on `faithfulness`" in told.flat
    assert "agreement with people" in project.read("llmeval-report/audit.html")
    assert "(by its audit)" in reason(project.evaluate())
    project.trag(cases=cases(12), gate={"faithfulness": {"min": 0.9}})
    assert "another judge" in project.evaluate().flat
    assert audited(project)["by_damage"]["invented_sentence"]["value"] == 1


def test_a_judge_that_accepts_everything_fails_and_its_gate_no_longer_passes(project, server):
    server.script = lambda call: {"reason": "", "verdict": "correct"} if call.judged else None
    project.trag(8, gate=REGRESSION)
    project.evaluate(UPDATE)
    assert project.cli("audit").code == 1
    assert project.evaluate().code == 10


@pytest.mark.parametrize("flags", [(), ("--max-calls=3",)])
def test_a_judge_that_fails_is_no_score(project, server, flags):
    project.trag(6)
    project.evaluate()
    server.script = lambda call: None if flags else error(400, "no")
    assert project.cli("audit", *flags).code == 10
    assert not (project.path / "support.audit.json").exists()


def test_json_and_tools(project):
    agent = "def f(question): return {'answer': '{\"a\": 1}', 'tool_calls': [{'name': 'look'}]}"
    project.write("agent.py", agent)
    project.settings(prod="python:agent:f")
    project.suite(kind="checks", cases=[{"question": "a"}, {"question": "b"}], checks=["is_json", {"tools": "look"}])
    project.evaluate()
    shares = shares_caught(audited(project))
    assert shares == {"refusal": 1, "broken_json": 1, "dropped_tool_call": 1, "added_tool_call": 0}


def test_thai_answers_get_thai_damage(project, server):
    server.script = lambda call: None if call.judged else "ค่าธรรมเนียมการโอนเงินคือ ๒๕ บาทค่ะ"
    project.trag(cases=[{"question": "ค่าโอนเท่าไหร่", "reference": "๒๕ บาท"}])
    project.evaluate()
    found = audited(project)["by_damage"]
    assert found["changed_number"]["value"] == 1
    assert found["negation"]["examples"][0]["changed"].startswith("ไม่เป็นความจริง")


def test_noise_and_the_size_that_a_drop_needs(project, release):
    project.trag(20, gate=REGRESSION)
    release(wrong=[0, 1, 2], out="first")
    release(wrong=[0, 3])
    found = audited(project, "--earlier=first", "--drop=0.1")
    assert found["always_fail"] == ["c0"]
    assert found["flip"] == ["c1", "c2", "c3"]
    assert found["noise"]["value"] == 0.15
    assert found["detectable_drop"] > 0.5
    assert found["needed"]["cases"] > 150


@pytest.mark.real_models
def test_the_real_nli_judge_has_holes(project):
    shutil.copytree(ROOT / "suites/quickstart", project.path, dirs_exist_ok=True)
    project.run("rag.llmeval.yaml", f"--llmeval-replay={ROOT / 'fixtures/quickstart.jsonl'}")
    found = audited(project, "--sample=4")
    assert 0.5 < found["caught"]["value"] < 1


def test_another_judge_leaves_the_suites_own_audit_alone(project, server):
    server.script = lambda call: {"reason": "", "verdict": "correct"} if call.model == "judge" else None
    project.trag(8, gate=REGRESSION)
    project.evaluate(UPDATE)
    assert project.cli("audit").code == 1
    assert project.cli("audit", f"--judge={json.dumps(project.model('strict'))}").code == 0
    assert project.evaluate().code == 10


@pytest.mark.parametrize(
    ("gate", "caught"),
    [({"equals": {"min": 1}}, 1), ({"max_words": {"min": 1}}, 0), ({"equals": {"min": 1, "tag": "a"}}, 0.5)],
)
def test_damage_is_caught_only_where_a_rule_reads_it(project, gate, caught):
    project.write("app.py", "def f(question): return '{}'")
    project.settings(prod="python:app:f")
    listed = [{"question": tag, "tags": tag} for tag in "ab"]
    project.suite(kind="checks", cases=listed, checks=[{"equals": "{}"}, {"max_words": 500}], gate=gate)
    project.evaluate()
    found = audited(project, "--min-caught=0.9")
    assert found["caught"]["value"] == caught
    assert found["status"] == ("passed" if caught == 1 else "failed")


def test_an_answer_that_may_be_right_too_is_no_damage(project):
    answers = {"Capital?": "Bangkok", "เมืองหลวง": "กรุงเทพ", "รับบัตรไหม": "รับ", "มีที่จอดรถไหม": "มี"}
    project.write("app.py", f"def f(question): return {answers}[question]")
    project.settings(prod="python:app:f")
    listed = [{"question": question, "reference": answer} for question, answer in answers.items()]
    project.suite(kind="checks", cases=listed, checks=[{"max_words": 9}])
    project.evaluate()
    examples = audited(project)["by_damage"]["other_answer"]["examples"]
    assert [example["answer"] for example in examples] == ["กรุงเทพ"]
