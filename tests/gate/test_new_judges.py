"""A change of judge, together with answers that have changed."""

import itertools
from collections import Counter

import pytest
from project import REGRESSION, UPDATE, cases

ACCEPT = "--llmeval-accept=We meant it"
SUITES = {
    "trag": {"kind": "trag", "prompts": ["strict"], "rating": False, "gate": REGRESSION},
    "correct": {"checks": [{"correct": True}]},
    "rubric": {"checks": [{"rubric": "It says what it is"}]},
    "a negative rubric": {"checks": [{"rubric": "It is not rude"}]},
}


def sound(texts):
    if "It is not rude" in texts.get("rubric", ""):
        return {"reason": "", "verdict": "fail" if "fails to meet" in texts["rubric"] else "pass"}
    if "rubric" in texts:
        return {"reason": "", "verdict": "pass" if "It is" in texts["answer"] else "fail"}
    return None


def blind(texts):
    return {"reason": "", "verdict": "pass" if "rubric" in texts else "correct"}


def careless(texts):
    """It passes whatever is on the subject."""
    return {"reason": "", "verdict": "correct" if "It is" in texts["answer"] else "incorrect"}


@pytest.fixture
def run(project, server):
    versions = itertools.count()

    def run(suite, judge, says, *flags, rows=None, broken=(), refused=()):
        def script(call):
            if call.judged:
                return judge(call.judged)
            if call.item in refused:
                return "I do not know."
            return "Purple." if call.item in broken else says.format(call.item)

        server.script = script
        usual = {"kind": "checks", "prompts": ["{{context}} {{question}}"], "gate": {"pass_rate": {"regression": True}}}
        project.suite(cases=rows or cases(8), top_up=1, **usual | SUITES[suite])
        prod = project.model("good", version=str(next(versions)))
        project.settings(prod=prod, grader=project.model(judge.__name__))
        return project.evaluate(*flags)

    return run


def also_sound(texts):
    return sound(texts)


@pytest.mark.parametrize("suite", SUITES)
@pytest.mark.parametrize(
    ("judge", "says", "code"),
    [
        (also_sound, "It is v{}x.", 0),
        (also_sound, "Well. It is v{}x.", 0),
        (blind, "It is v{}x.", 10),
        (blind, "Purple.", 10),
    ],
)
def test_a_new_judge_is_believed_only_if_it_fails_bad_answers(run, suite, judge, says, code):
    run(suite, sound, "It is v{}x.", UPDATE)
    after = run(suite, judge, says)
    assert after.code == code, after.out
    assert ("did not fail bad answers to 8 cases" in after.flat) == bool(code)


@pytest.mark.parametrize("suite", ["trag", "correct"])
def test_a_judge_of_truth_has_to_notice_a_wrong_number(run, suite):
    run(suite, sound, "It is v{}x.", UPDATE)
    assert run(suite, careless, "It is v99x.").code == 10


@pytest.mark.parametrize(
    ("check", "judge", "says", "code"),
    [
        ({"correct": True}, also_sound, "Well. It is v{}x.", 0),
        ({"correct": True}, careless, "It is v99x.", 10),
        ({"rubric": "It says what it is"}, also_sound, "Well. It is v{}x.", 0),
        ({"rubric": "It says what it is"}, blind, "Purple.", 10),
    ],
)
def test_a_decoy_stands_at_the_path_that_the_judge_reads(run, monkeypatch, check, judge, says, code):
    monkeypatch.setitem(SUITES, "at a path", {"checks": [{"path": "replies.text", **check}]})
    as_json = '{{"replies": {{"text": "%s"}}}}'
    run("at a path", sound, as_json % "It is v{}x.", UPDATE)
    assert run("at a path", judge, as_json % says).code == code


@pytest.mark.parametrize(
    ("judge", "says", "code"), [(also_sound, "Well. It is v{}x.", 0), (careless, "It is v99x.", 10)]
)
def test_a_decoy_is_wrong_by_the_reference_that_the_check_names(run, monkeypatch, judge, says, code):
    monkeypatch.setitem(SUITES, "a column", {"prompts": ["{{question}}"], "checks": [{"correct": "{{fact}}"}]})
    rows = [{"id": row["id"], "question": row["question"], "fact": row["reference"]} for row in cases(8)]
    run("a column", sound, "It is v{}x.", UPDATE, rows=rows)
    assert run("a column", judge, says, rows=rows).code == code


def content_with_silence(texts):
    return blind(texts) if "It is" not in texts["answer"] else None


def test_it_has_to_notice_a_refusal_too(run):
    run("trag", sound, "It is v{}x.", UPDATE)
    assert run("trag", content_with_silence, "I do not know.").code == 10


def credulous(texts):
    """It takes any answer to an unanswerable question for a refusal."""
    return None if "reference" in texts else {"reason": "", "verdict": "abstained"}


def test_a_judge_may_be_lenient_on_a_few_cases_of_one_sort(run):
    run("trag", sound, "It is v{}x.", UPDATE, rows=cases(12, 3), refused=(12, 13, 14))
    assert run("trag", credulous, "It is v{}x.", rows=cases(12, 3)).code == 10


def test_a_lenient_judge_can_be_accepted(project, run, tmp_path):
    run("trag", sound, "It is v{}x.", UPDATE)
    (tmp_path / "support.baseline.json").write_text(project.read("support.baseline.json"))
    (tmp_path / "support.answers.baseline.json").write_text(project.read("support.answers.baseline.json"))
    base = f"--llmeval-baseline={tmp_path}"
    run("trag", blind, "Purple.", UPDATE)
    assert run("trag", blind, "Purple.", base).code == 10
    run("trag", blind, "Purple.", ACCEPT, base)
    assert run("trag", blind, "Purple.", base).code == 0


REWORDED = [case | {"question": f"Please: {case['question']}"} for case in cases(8)]


@pytest.mark.parametrize("rows", [REWORDED, cases(5)], ids=["reworded", "deleted"])
@pytest.mark.parametrize(("judge", "broken", "code"), [(also_sound, (), 0), (blind, (5, 6, 7), 10)])
def test_nor_does_it_vouch_for_cases_that_are_reworded_or_deleted(run, rows, judge, broken, code):
    run("correct", sound, "It is v{}x.", UPDATE)
    says = "It is v{}x." if broken else "Well. It is v{}x."
    assert run("correct", judge, says, rows=rows, broken=broken).code == code


OWN_JUDGE = """
def judge(messages):
    {comment}
    answer = messages[-1]["content"].split("BEGIN ANSWER")[1].splitlines()[1]
    return {{"reason": "", "verdict": "correct" if {test} else "incorrect"}}
"""


@pytest.mark.parametrize(("comment", "test", "code"), [("# Tidied.", "answer == 'It is v0x.'", 0), ("", "answer", 10)])
def test_an_edit_to_a_python_judge_makes_it_another(project, monkeypatch, comment, test, code):
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    project.settings(grader={"provider": "python", "function": "mine:judge"})
    project.trag(1, gate=REGRESSION, top_up=1)
    project.write("mine.py", OWN_JUDGE.format(comment="", test="answer == 'It is v0x.'"))
    project.evaluate(UPDATE)
    project.write("mine.py", OWN_JUDGE.format(comment=comment, test=test))
    assert project.evaluate().code == code


@pytest.mark.parametrize("is_reworded", [False, True])
def test_another_judge_that_errs_as_often_invents_no_loss(project, server, is_reworded):
    asked = Counter()

    def script(call):
        asked[call.model, call.item] += 1
        if not call.judged:
            return f"It is v{call.item}x." + "!" * asked[call.model, call.item] * is_reworded
        errs = (asked[call.model, call.item] + call.item + len(call.model)) % 6 == 0
        return {"reason": "", "verdict": "incorrect" if errs else "correct"}

    server.script = script
    project.trag(6, gate={"answerable_accuracy": {"regression": True}}, top_up=6)
    project.evaluate(UPDATE)
    project.settings(grader=project.model("second"))
    assert project.evaluate().suite["gates"][0]["comparison"]["before"] < 0.9


def test_the_odd_pass_of_one_wrong_answer_does_not_clear_it(project, server):
    project.trag(12, gate=REGRESSION)
    project.evaluate(UPDATE)
    judged = itertools.count(1)

    def script(call):
        if call.item == 0 and call.judged:
            return {"reason": "", "verdict": "incorrect" if next(judged) % 5 != 2 else "correct"}
        return "It is purple." if call.item == 0 else None

    server.script = script
    project.settings(prod=project.model("good", version="2"))
    run = project.evaluate()
    assert (run.code, run.suite["broken"]) == (1, ["prod-strict-c0"])
