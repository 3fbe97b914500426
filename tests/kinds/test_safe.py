from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from project import public_data
from server import judge

from pytest_llmeval.core.sentences import split_sentences

RESPONSE = (
    "The Moon orbits the Earth. The Moon has craters. The Moon is cheese. The Moon hums. "
    "Nice weather today. The Moon has craters."
)


def answer_with(server, answer):
    server.script = lambda call: None if call.judged else answer(call)


def facts(run):
    return run.results[0]["evidence"]["facts"]


@pytest.mark.parametrize("method", ["fast", "paper"])
def test_every_fact_keeps_its_evidence_and_is_counted_once(project, method):
    project.safe(RESPONSE, method=method, k=[4, 2])
    run = project.run()
    assert [(fact["verdict"], fact["basis"]) for fact in facts(run)] == [
        ("supported", None),
        ("supported", None),
        ("not_supported", "contradicted"),
        ("not_supported", "no_evidence"),
        ("irrelevant", None),
        ("repeated", None),
    ]
    first = facts(run)[0]
    assert RESPONSE[first["start"] : first["end"]] == first["sentence"] == "The Moon orbits the Earth."
    assert first["sources"][0]["url"] == "corpus/moon.md#1"
    assert first["reason"] == "read the evidence"
    assert len(first["queries"]) == {"fast": 1, "paper": 5}[method]
    assert run.value("precision") == pytest.approx(0.5)
    assert run.value("f1_at_4") == pytest.approx(0.5)
    assert run.value("f1_at_2") == pytest.approx(2 / 3)
    assert run.value("irrelevant") == pytest.approx(1)
    assert run.code == 1
    assert "The Moon is cheese. [contradicted]" in run.out
    assert "corpus/moon.md#1" in run.out


def test_fast_makes_under_a_third_of_the_calls(project, server):
    made = {}
    for method in ("fast", "paper"):
        project.safe(RESPONSE, method=method)
        server.calls.clear()
        project.evaluate(f"--llmeval-cache={method}")
        made[method] = len(server.judgements)
    assert made["fast"] * 3 <= made["paper"]


def test_an_abstention_has_no_precision_and_cannot_pass_by_refusing(project, server):
    asked = [{"id": f"q{n}", "question": f"Describe moon {n}."} for n in range(4)]
    project.safe("", cases=asked, gate={"precision": {"min": 0.9}})
    answer_with(server, lambda call: "The Moon has craters." if "moon 0" in call.text else "ขออภัยค่ะ ไม่ทราบค่ะ")
    run = project.evaluate()
    assert run.code == 10
    assert run.value("abstention_rate") == 0.75
    assert run.metric("precision")["n"] == 1
    assert run.results[1]["outcome"] == "bad"
    assert run.results[1]["scores"]["f1_at_64"] == 0


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda verdicts: verdicts[:1], id="too few"),
        pytest.param(lambda verdicts: verdicts + verdicts[:1], id="too many"),
        pytest.param(lambda verdicts: [{**verdict, "id": 1} for verdict in verdicts], id="one id"),
    ],
)
def test_a_miscounted_batch_is_asked_again_one_by_one(project, server, damage):
    project.safe(RESPONSE)

    def script(call):
        if not call.judged:
            return RESPONSE
        if '"verdicts"' in call.form:
            return {"verdicts": damage(judge(call)["verdicts"])}
        return None

    server.script = script
    assert project.evaluate("--llmeval-record=calls.jsonl").value("precision") == 0.5
    server.calls.clear()
    assert project.evaluate().value("precision") == 0.5
    assert project.evaluate("--llmeval-replay=calls.jsonl").value("precision") == 0.5
    assert server.calls == []


def test_a_fact_that_cannot_be_rated_never_vanishes(project, server):
    project.safe(RESPONSE, method="paper", max_steps=1)

    def script(call):
        if not call.judged:
            return RESPONSE
        return "Hm." if '"supported"' in call.form and "hums" in call.text else None

    server.script = script
    run = project.evaluate()
    assert run.code == 10
    assert run.value("precision") is None
    assert run.results[0]["scores"]["unrated"] == 1
    assert len(facts(run)) == 6


def test_thai_reaches_the_judge_whole_and_unescaped(project, server):
    project.safe("ร้านเปิดเมื่อ พ.ศ. 2560 มีสาขา 3 แห่ง\n- ดวงจันทร์โคจรรอบโลก")
    assert [(fact["text"], fact["verdict"]) for fact in facts(project.evaluate())] == [
        ("ร้านเปิดเมื่อ พ.ศ. 2560 มีสาขา 3 แห่ง", "not_supported"),
        ("ดวงจันทร์โคจรรอบโลก", "supported"),
    ]
    assert not any("\\u0e" in call.text for call in server.calls)


def test_markdown_and_abbreviations_split_sensibly():
    text = (
        "## Facts\n1. Dr. Lee moved to the U.S. in 1990. It rained.\n- A long - very long - river\n\n"
        "| City | People |\n|---|---|\n| Oslo | 700,000 |"
    )
    assert [sentence.text for sentence in split_sentences(text)] == [
        "Facts",
        "Dr. Lee moved to the U.S. in 1990.",
        "It rained.",
        "A long - very long - river",
        "City: Oslo; People: 700,000",
    ]


@given(
    st.lists(
        st.sampled_from(["Dr.", "word", "ก", "พ.ศ.", "It.", "?", "!", "\n", "中。", "(a)", '"', "3.5"]), max_size=12
    )
)
def test_splitting_loses_no_letter(pieces):
    text = " ".join(pieces)
    joined = "".join(sentence.text for sentence in split_sentences(text))
    assert list(filter(str.isalpha, joined)) == list(filter(str.isalpha, text))


def test_longfact_runs_unconverted_with_a_balanced_sample(project):
    project.safe("The Moon has craters.", cases=f"{public_data('longfact')}/longfact-objects*/*.jsonl", sample=76)
    topics = Counter(result["groups"]["topic"][0] for result in project.evaluate().results)
    assert len(topics) == 38
    assert set(topics.values()) == {2}


def test_generated_prompts_are_distinct_and_run_as_a_suite(project):
    assert project.cli("generate", "longfact", "--topics=rivers,../ข้าว", "-n", "3").code == 0
    project.safe("The Moon has craters.", cases="longfact/*.jsonl")
    results = project.evaluate().results
    assert len({result["question"] for result in results}) == 6
    assert {result["groups"]["topic"][0] for result in results} == {"rivers", "ข้าว"}


def test_factcheck_prints_fact_by_fact(project):
    project.safe("")
    project.write("text.md", "The Moon has craters. The Moon is cheese.")
    run = project.cli("factcheck", "text.md", "--search=local:corpus")
    assert run.code == 1
    assert "1. [supported] The Moon has craters." in run.out
    assert "2. [not supported: contradicted] The Moon is cheese." in run.out
    assert project.cli_json("factcheck", "text.md", "--search=local:corpus")["scores"]["precision"] == 0.5


def test_refusing_does_not_pass_a_comparison(project, server):
    asked = [{"id": f"q{n}", "question": f"Describe moon {n}."} for n in range(10)]
    project.safe("The Moon has craters.", cases=asked, gate={"precision": {"regression": True}})
    project.evaluate("--llmeval-update-baseline")
    answer_with(server, lambda call: "" if call.text[-2] in "012" else "The Moon has craters.")
    run = project.evaluate("--llmeval-refresh=answers")
    assert run.code == 10
    assert run.value("abstention_rate") == 0.3
