from collections import Counter

import pytest
import yaml
from project import ROOT, cases, public_data
from server import REFUSAL

from pytest_llmeval.kinds.trag.case import Constraints


def test_both_prompts_run_and_the_better_is_official(project, server):
    server.script = lambda call: "It is purple." if "friendly" in call.text and "Nothing here" in call.text else None
    project.suite(kind="trag", cases=cases(4, 2), gate={"unanswerable_accuracy": {"min": 0.9}})
    run = project.run()
    model = run.suite["models"]["prod"]
    assert model["prompt"] == "strict"
    assert model["metrics"] == model["prompts"]["strict"]["metrics"]
    assert model["prompts"]["helpful"]["metrics"]["unanswerable_accuracy"]["value"] == 0
    assert [(gate["scope"]["prompt"], gate["status"]) for gate in run.suite["gates"]] == [
        ("strict", "passed"),
        ("helpful", "failed"),
    ]
    assert run.value("judge_rating") == 9
    assert run.value("rating_correctness") == 9
    assert run.value("rating_language") == 8


def test_a_refusal_is_wrong_when_the_answer_was_there(project):
    project.settings(prod=project.model("shy"))
    project.trag(cases=cases(2, 1), gate="report")
    run = project.evaluate()
    assert run.value("answerable_accuracy") == 0
    assert run.value("over_refusal") == 1
    assert run.value("unanswerable_accuracy") == 1


def test_own_prompts_history_and_passages_reach_the_model(project, server):
    project.write("t.md", "{{question}} | {{ context }}")
    history = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    project.trag(
        cases=[
            {"question": "And {{context}}?", "context": ["One.", "It is v0x."], "reference": "v0x", "history": history}
        ],
        prompts=[{"name": "terse", "system": "Be terse.", "template_file": "t.md"}],
    )
    assert project.evaluate().code == 0
    assert [message["content"] for message in server.answers[0].body["messages"]] == [
        "Be terse.",
        "Hi",
        "Hello",
        "And {{context}}? | One.\n\nIt is v0x.",
    ]
    assert "Hello" in server.judgements[0].judged["history"]


def test_constraints_are_asked_for_and_checked_without_a_model(project, server):
    replies = ["น้องใจดีขอตอบว่า v0x ค่ะ\u200b", "น้องใจดีขอตอบว่า v1x ครับ"]
    server.script = lambda call: None if call.judged else replies[call.item]
    project.trag(2, rating=True, constraints={"particle": "ค่ะ", "self_name": "น้องใจดี", "language": "th"}, gate="report")
    run = project.evaluate()
    assert run.value("constraint_rate") == 0.5
    assert run.value("answerable_accuracy") == 1
    assert run.value("rating_constraints") == 7
    assert "ค่ะ" in server.answers[0].text


@pytest.mark.parametrize(
    ("constraint", "answer", "is_kept"),
    [
        ({"self_name": "น้ำ"}, "\u0e19\u0e4d\u0e49\u0e32ยินดีช่วย", True),
        ({"self_name": "ข้าว"}, "ข่าวยินดีช่วย", False),
        ({"particle": "ค่ะ"}, "ได้เลยค่ะ! 😊", True),
        ({"particle": "ค่ะ"}, "ได้เลยนะคะ", False),
        ({"language": "th", "particle": "ค่ะ"}, "The fee is 50 baht ค่ะ", False),
        ({"language": "th"}, "แพ็กเกจ Premium Plus ราคา 599 บาทต่อเดือน", True),
    ],
)
def test_thai_constraints(constraint, answer, is_kept):
    assert (not Constraints(**constraint).violations(answer)) == is_kept


def test_breakdowns_and_rules_by_group(project, server):
    listed = cases(4, domain="bank", scenario="direct")
    listed[0] |= {"domain": "hr", "tags": ["fees"]}
    server.script = lambda call: REFUSAL if "item 0" in call.text and not call.judged else None
    project.trag(cases=listed, gate={"answerable_accuracy": [{"min": 1, "domain": "bank"}, {"min": 1, "tag": "fees"}]})
    run = project.evaluate()
    groups = run.suite["models"]["prod"]["groups"]
    by_domain = {name: metrics["answerable_accuracy"]["value"] for name, metrics in groups["domain"].items()}
    assert by_domain == {"bank": 1, "hr": 0}
    assert sorted(groups) == ["domain", "scenario", "tag"]
    assert run.gates == ["passed", "failed"]


def test_repeats_do_not_narrow_the_interval(project, server):
    project.trag(5, gate="report")
    once = project.evaluate().metric("answerable_accuracy")
    project.trag(5, repeats=4, gate="report")
    assert project.evaluate().metric("answerable_accuracy") == {**once, "n": 20}


def benchmark(language):
    listed = []
    for path in sorted((ROOT / "suites/thai" / language).glob("*.yaml")):
        listed += yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return listed


def test_the_thai_benchmark_is_whole_and_has_twins():
    thai = benchmark("th")
    english = benchmark("en")
    cells = Counter((case["domain"], case["scenario"]) for case in thai)
    assert len(cells) == 8 * 7
    assert set(cells.values()) == {3}
    assert [(case["id"], case["answerable"]) for case in thai] == [(case["id"], case["answerable"]) for case in english]
    unanswerable = [case for case in thai if not case["answerable"]]
    assert len(unanswerable) >= len(thai) / 3
    assert len([case for case in unanswerable if "context" in case]) > len(unanswerable) / 2
    assert all(bool(case.get("reference")) == case["answerable"] for case in thai + english)
    assert not any(case["question"].isascii() for case in thai)


@pytest.mark.parametrize("language", ["th", "en"])
def test_xquad_runs_unconverted(project, language):
    project.trag(cases=str(public_data(f"xquad/xquad.{language}.json")), sample=10, gate="report")
    run = project.evaluate()
    assert run.code == 0
    assert run.metric("answerable_accuracy")["n"] == 10


def test_generate_drafts_checks_and_never_overwrites(project, server):
    project.write("docs/fees.md", "# Fees\n\nA transfer costs 5 baht.\n\n# Hours\n\nWe open at nine.\n")
    server.script = lambda call: (
        {"verdict": "incorrect"} if '"correct"' in call.form and "nine" in call.judged["answer"] else None
    )
    run = project.cli("generate", "trag", "docs", "-n", "3", "-o", "drafts.csv")
    assert run.code == 0
    assert "3 cases (2 answerable)" in run.out
    assert "failed checks" in run.out
    project.trag(cases="drafts.csv", gate="report")
    assert {result["evidence"]["reference"] for result in project.evaluate().results} == {
        "A transfer costs 5 baht.",
        "",
    }
    assert "exists" in project.cli("generate", "trag", "docs", "-o", "drafts.csv").out


def test_generate_drops_duplicates_and_says_that_it_fell_short(project, server):
    project.write("docs/a.txt", "A transfer costs 5 baht.")
    server.script = lambda call: {"query": "What does a transfer cost?"} if '"query"' in call.form else None
    run = project.cli("generate", "trag", "docs", "-n", "6")
    assert "Wrote 1 case " in run.out
    assert "5 short" in run.out
