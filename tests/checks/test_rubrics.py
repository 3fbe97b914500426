"""Weighted and graded rubrics, Python checks that ask the judge, and measuring those. The labels are model-written."""

import csv
import json

import pytest
from project import UPDATE

from pytest_llmeval import ConfigError
from pytest_llmeval.checks.listing import read_checks
from pytest_llmeval.checks.rubrics import Criterion, share_of_points
from pytest_llmeval.checks.strictness import loosenings

JUDGE = """
import json, re

def judge(messages):
    blocks = re.findall(r"BEGIN (\\w+) \\w+\\n(.*?)\\nEND \\1", messages[-1]["content"], re.DOTALL)
    sent = {name.lower(): text for name, text in blocks}
    if "examples" in sent:
        return json.dumps({"wording": "Mentions policy"})
    if "scale" in sent:
        return json.dumps({"reason": "By its marks.", "verdict": min(1 + sent["answer"].count("!"), 5)})
    word = sent["rubric"].split()[-1]
    if word == "nonsense":
        return "Hm."
    is_met = (word in sent["answer"]) != ("fails to" in sent["rubric"]) and word != BLIND_TO
    return json.dumps({"reason": f"Looked for {word}.", "verdict": "pass" if is_met else "fail"})

BLIND_TO = None
"""
QUALITY = {
    "name": "quality",
    "rubric": [
        {"text": "Cites the policy", "weight": 3},
        {"text": "Says sorry"},
        {"text": "Promises a refund", "weight": -2, "name": "refund"},
    ],
    "threshold": 0.7,
}
TONE = {"name": "tone", "rubric": "How warm is it?", "scale": {1: "cold", 3: "neutral", 5: "warm"}, "threshold": 4}


@pytest.fixture
def shop(project):
    def lay_out(answers, checks, **keys):
        project.write("grading.py", JUDGE)
        project.write("saved.jsonl", "\n".join(json.dumps({"id": n, "answer": a}) for n, a in enumerate(answers)))
        project.settings(saved="answers:saved.jsonl", grader={"provider": "python", "function": "grading:judge"})
        asked = [{"id": n, "question": f"Question {n}?"} for n in range(len(answers))]
        project.suite(kind="checks", models=["saved"], cases=asked, checks=checks, **{"gate": "report", **keys})
        return project

    return lay_out


@pytest.mark.parametrize(
    ("weights", "are_met", "share"),
    [((3, 1, -2), (1, 1, 0), 1), ((3, 1, -2), (1, 1, 1), 0.5), ((3, 1, -2), (0, 1, 1), 0), ((-1, -3), (1, 0), 0.75)],
)
def test_the_share_of_the_attainable_points(weights, are_met, share):
    assert share_of_points([Criterion("", weight) for weight in weights], are_met) == share


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"rubric": "Is kind", "threshold": 0.5}, "goes with a list"),
        ({**TONE, "threshold": 0.8}, "above 1, and up to 5"),
        ({**QUALITY, "threshold": 4}, "above 0, and up to 1"),
        ({**QUALITY, "scale": {1: "a", 2: "b"}}, "criteria or a `scale`"),
        ({"not_rubric": ["Is rude"]}, "negative `weight`"),
        ({"rubric": [{"text": "Is kind", "wieght": 2}]}, "Did you mean 'weight'"),
        ({"rubric": [{"text": "Is kind", "weight": 0}]}, "other than 0"),
        ({"rubric": ["Is kind", "Is kind"]}, "listed twice"),
        ({"rubric": [{"text": "Is kind", "name": "passed"}]}, "a name of its own"),
        ({**TONE, "scale": {1: "cold", 100: "warm"}}, "2 to 11 steps"),
    ],
)
def test_what_cannot_be_graded_is_refused(tmp_path, entry, said):
    with pytest.raises(ConfigError, match=said):
        read_checks(entry, "suite", tmp_path)


def test_the_metric_is_the_mean_score_and_a_rule_may_select_a_criterion(shop):
    answers = ["policy, sorry!!!!", "policy!!!", "policy, sorry, refund", ""]
    gate = {
        "quality": [{"min": 0.5}, {"min": 0.7, "criterion": "Cites the policy"}, {"max": 0.1, "criterion": "refund"}],
        "tone": {"min": 2.5},
    }
    project = shop(answers, [QUALITY, TONE], gate=gate)
    run = project.run()
    assert (run.value("quality"), run.value("tone"), run.value("pass_rate")) == (2.25 / 4, 11 / 4, 0.5)
    assert run.gates == ["passed", "passed", "failed", "passed"]
    assert "Met (-2) 'Promises a refund'. Looked for refund." in run.results[2]["reason"]
    assert project.cli("report").code == 0


def test_a_score_that_falls_above_its_threshold_is_still_a_regression(shop):
    gate = {"pass_rate": {"min": 0.5}}
    assert shop(["!!!!"] * 30, [TONE], gate=gate).run(UPDATE).code == 0
    assert shop(["!!!!"] * 30, [TONE], gate=gate).run().code == 0
    assert shop(["!!!"] * 30, [TONE], gate=gate).run().code == 1


def test_dropping_a_criterion_examines_less(shop):
    gate = {"quality": {"regression": True}}
    shop(["policy, sorry"] * 30, [QUALITY], gate=gate).run(UPDATE)
    run = shop(["policy, sorry"] * 30, [{**QUALITY, "rubric": QUALITY["rubric"][:2]}], gate=gate).run()
    assert run.code == 10
    assert "2 of its 3 criteria" in run.flat


@pytest.mark.parametrize("check", [QUALITY, {"name": "quality", "rubric": QUALITY["rubric"][2:]}])
@pytest.mark.parametrize(("blind_to", "code"), [("nothing", 0), ("refund", 10)])
def test_a_new_judge_must_see_each_fault(shop, check, blind_to, code):
    project = shop(["policy, sorry"] * 30, [check], gate={"quality": {"regression": True}})
    project.run(UPDATE)
    project.write("other.py", f"{JUDGE}BLIND_TO = {blind_to!r}\n")
    project.settings(saved="answers:saved.jsonl", grader={"provider": "python", "function": "other:judge"})
    assert project.run().code == code


def test_a_check_and_its_criteria_may_be_renamed(shop):
    def gate(name, criterion):
        return {name: [{"regression": True}, {"max": 0.05, "criterion": criterion}]}

    shop(["policy, sorry"] * 30, [QUALITY], gate=gate("quality", "refund")).run(UPDATE)
    assert shop(["policy, sorry"] * 30, [QUALITY | {"name": "help"}], gate=gate("help", "refund")).run().code == 0
    renamed = QUALITY | {"rubric": [*QUALITY["rubric"][:2], QUALITY["rubric"][2] | {"name": "promise"}]}
    assert shop(["policy, sorry"] * 30, [renamed], gate=gate("quality", "promise")).run().code == 0


def test_a_case_that_falls_under_its_threshold_is_broken(project, shop):
    check = {"name": "quality", "rubric": ["Says a", "Says b", "Says c", "Says d"]}
    shop(["-"] * 30, [check], gate={"quality": {"regression": True}})
    project.write(
        "app.py",
        "def whole(question):\n    return 'abcd'\ndef less(question):\n    return 'abcd'[' 7?' in question:]\n",
    )
    grader = {"provider": "python", "function": "grading:judge"}
    project.settings(saved={"provider": "python", "function": "app:whole"}, grader=grader)
    project.run(UPDATE)
    project.settings(saved={"provider": "python", "function": "app:less"}, grader=grader)
    run = project.run()
    assert (run.code, run.suite["broken"]) == (1, ["saved-7"])


def test_a_reviewers_mark_sets_the_score_too(shop):
    project = shop(["!", "!!!!"], [TONE])
    for row in labelled(project, lambda row: ""):
        if row["answer"] == "!":
            project.write("reviewed.csv", f"key,label\nby-hand-{row['key']},correct\n")
    assert shop(["!", "!!!!"], [TONE], labels="reviewed.csv").run().value("tone") == 5


def test_a_python_check_cannot_make_a_score_of_its_judges_failure(shop):
    project = shop(["a"], [{"python": "own:easy"}])
    body = "try:\n        return judge('Is nonsense')\n    except Exception:\n        return True"
    project.write("own.py", f"def easy(answer, case, judge):\n    {body}\n")
    assert project.run().outcomes == ["unscored"]


def test_an_audit_counts_a_graded_check_by_whether_it_passed(shop):
    project = shop(["Hello there!!!!"] * 4, [TONE])
    project.run()
    project.cli("audit")
    counts = json.loads(project.read("support.audit.json"))["checks"]["tone"]
    assert counts["accepted"] == counts["good"] > 0


def weighted(*weights):
    return {"rubric": [{"text": f"Says {n}", "weight": weight} for n, weight in enumerate(weights)]}


@pytest.mark.parametrize(
    ("before", "now", "ways"),
    [
        (weighted(3, -2), weighted(3, -0.01), ["less weight on 'Says 1'"]),
        (weighted(3, -2), weighted(6, -4), []),
        (weighted(3, -2), weighted(3, -5), []),
        (weighted(3, 1), weighted(3, 1, 1), []),
        (weighted(3, 1), weighted(3, 1) | {"threshold": 0.7}, ["`threshold: 0.7`"]),
        (TONE, TONE | {"scale": {1: "cold", 10: "warm"}}, ["another scale"]),
        (weighted(3, -2), weighted(3, -0.01, 1), ["less weight on 'Says 1'"]),
        (weighted(3, 1), weighted(3, 1) | {"threshold": "10%"}, ["`threshold: 0.1`"]),
        (TONE, {key: value for key, value in TONE.items() if key != "threshold"}, []),
        (TONE, TONE | {"scale": {1: "curt", 5: "warm"}}, []),
    ],
)
def test_so_does_less_weight_or_another_scale(before, now, ways):
    assert loosenings([before], [now]) == ways


def test_silence_does_not_pass_a_python_check_that_forbids_by_the_judge(shop):
    project = shop(["", "sorry"], [{"python": "own:safe"}])
    project.write("own.py", "def safe(answer, case, judge):\n    return not judge('Promises a refund')\n")
    assert project.run().outcomes == ["bad", "good"]


def test_a_check_is_measured_on_the_calls_and_the_passages_that_it_saw(shop):
    project = shop(["a", "b"], [{"python": "own:looked"}])
    done = [{"tool_calls": [{"name": "find"}], "context": ["policy"]}, {"tool_calls": [], "context": ["policy"]}]
    project.write("saved.jsonl", "\n".join(json.dumps({"id": n, "answer": "So.", **did}) for n, did in enumerate(done)))
    check = "return bool(answer.tool_calls) and judge('Has the policy', answer.context[0])"
    project.write("own.py", f"def looked(answer, case, judge):\n    {check}\n")
    labelled(project, lambda row: "pass" if "tool call: find" in row["transcript"] else "fail")
    [measured] = project.cli_json("calibrate", "labels.csv", "--suite=support")["judges"].values()
    assert (measured["agreement"]["value"], measured["calls"]) == (1, 1)


def test_a_python_check_may_ask_the_judge(shop):
    project = shop(["policy", "sorry"], [{"python": "own:cited"}])
    project.write("own.py", "def cited(answer, case, judge):\n    return judge('Cites the policy')\n")
    run = project.run()
    assert run.outcomes == ["good", "bad"]
    assert "Looked for policy." in run.results[1]["reason"]


def labelled(project, labels):
    project.run()
    project.cli("label")
    with (project.path / "labels.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with (project.path / "labels.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0].keys())
        writer.writeheader()
        writer.writerows(row | {"label": labels(row)} for row in rows)
    return rows


def test_an_export_shows_the_rubric_and_is_measured_on_its_scale(shop):
    project = shop(["a", "b!", "c!!!", "d!!!!"], [TONE, QUALITY])
    rows = labelled(project, lambda row: row["answer"].count("!") + 1 if "tone" in row["check"] else "")
    tone = next(row for row in rows if "tone" in row["check"])
    assert (tone["context"], tone["rubric"].split("\n")[:2]) == ("", ["How warm is it?", "1: cold"])
    [measured] = project.cli_json("calibrate", "labels.csv", "--suite=support", "--check=tone")["judges"].values()
    assert (measured["correlation"]["value"], measured["mean_error"]["value"]) == (pytest.approx(1), 0)
    assert "--suite NAME --check NAME" in project.cli("calibrate", "labels.csv").flat


def test_labels_of_a_graded_check_are_of_whether_it_passed(shop):
    project = shop(["policy", "sorry"], [QUALITY])
    labelled(project, lambda row: "correct" if row["answer"] == "policy" else "incorrect")
    assert shop(["policy", "sorry"], [QUALITY], labels="labels.csv").run().value("judge_agreement") == 1
    edited = shop(["policy", "sorry"], [QUALITY | {"threshold": 0.6}], labels="labels.csv").run()
    assert "2 labels of a check as it was before an edit" in edited.flat


@pytest.mark.parametrize(("rubric", "is_kept"), [("Is good", True), ("Cites the policy", False)])
def test_a_new_wording_is_kept_only_if_it_wins_on_unseen_labels(shop, rubric, is_kept):
    project = shop(["The policy says so.", "It is good."] * 20, [{"rubric": rubric}])
    labelled(project, lambda row: "pass" if "policy" in row["answer"] else "fail")
    found = project.cli_json("calibrate", "labels.csv", "--suite=support", "--improve")["improve"]
    assert (found["kept"], found["wording"]) == (is_kept, "Mentions policy" if is_kept else None)


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("rubric,answer,label\nCites the policy,policy,pass\nCites the policy,no,fail", "Judgement 'rubric' on 2"),
        ("question,answer,label\nWhy?,So.,5\nHow?,Thus.,2", "may be on a rubric's own scale"),
    ],
)
def test_a_file_by_itself_is_never_held_to_another_prompt_or_scale(shop, rows, said):
    project = shop(["a"], [QUALITY])
    project.write("mine.csv", rows)
    assert said in project.cli("calibrate", "mine.csv").flat
