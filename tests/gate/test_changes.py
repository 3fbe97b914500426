"""Changes as teams make them: to the system, the cases, the checks and the rules at once."""

import json
import shutil
import subprocess

import pytest
from project import UPDATE, cases
from server import REFUSAL

pytestmark = pytest.mark.slow  # each plays a history of several runs
ACCEPT = "--llmeval-accept=We meant it"
APP = """
import json, pathlib

system = json.loads(pathlib.Path("system.json").read_text())

def answer(question):
    number = int(question.split()[-1])
    reply = system["reply"] + " INTERNAL" * (number in system["leaks"])
    is_wrong = number in system["wrong"] or question.startswith("Hard")
    return json.dumps({system["key"]: "other" if is_wrong else "billing", "reply": reply})
"""
CATEGORY = {"name": "category", "path": "category", "equals": "{{label}}"}
SECRET = {"name": "secret", "not_contains": "INTERNAL"}
GATE = {"category": [{"min": 0.5}, {"regression": True}]}


def tickets(numbers=range(40), has_ids=True, **edits):
    """Each edit maps a ticket's number to the value of that column."""
    rows = []
    for number in numbers:
        row = {"id": f"c{number}"} if has_ids else {}
        row |= {"question": f"Ticket {number}", "label": "billing"}
        rows.append(row | {column: values[number] for column, values in edits.items() if number in values})
    return rows


class Team:
    def __init__(self, project):
        self.project = project
        self.base = project.path.with_name(project.path.name + "-base")
        project.write("app.py", APP)
        project.settings(prod={"provider": "python", "function": "app:answer"})
        self.system()
        self.suite()

    def system(self, wrong=(), leaks=(), key="category", reply="Thanks."):
        system = {"wrong": list(wrong), "leaks": list(leaks), "key": key, "reply": reply}
        self.project.write("system.json", json.dumps(system))

    def suite(self, name="support", **keys):
        self.project.suite(
            name, **{"kind": "checks", "cases": tickets(), "checks": [CATEGORY, SECRET], "gate": GATE} | keys
        )

    def merge(self, has_answers=True):
        """Records the baseline, and makes this the base branch."""
        self.project.evaluate(UPDATE, out="llmeval-report/base")
        if not has_answers:
            (self.project.path / "support.answers.baseline.json").unlink()
        shutil.rmtree(self.base, ignore_errors=True)
        shutil.copytree(self.project.path, self.base)

    def ci(self):
        return self.project.evaluate(f"--llmeval-baseline={self.base}")


@pytest.fixture
def team(project):
    return Team(project)


def relabelled(numbers):
    return tickets(label=dict.fromkeys(numbers, "other"))


RENAMED = [CATEGORY | {"path": "kind"}, SECRET]
CITED = [CATEGORY, SECRET, {"contains": "Source:"}]
HARD = {number: f"Hard ticket {number}" for number in range(10)}
BROKEN = range(12)


@pytest.mark.parametrize("has_answers", [True, False])
@pytest.mark.parametrize(
    ("system", "suite", "code", "said"),
    [
        ({"key": "kind", "wrong": BROKEN}, {"checks": RENAMED}, 1, "1.00 to 0.70"),
        ({"key": "kind"}, {"checks": RENAMED}, 0, ""),
        ({"reply": "Source: us", "wrong": BROKEN}, {"checks": CITED}, 1, "1.00 to 0.70"),
        ({"reply": "Source: us"}, {"checks": CITED}, 0, "to keep the new checks"),
        (
            {"reply": "Hello."},
            {"cases": [row | {"id": f"c{at}"} for at, row in enumerate(tickets(range(-1, 40)))]},
            0,
            "",
        ),
        ({"wrong": BROKEN}, {"prompts": ["Sort: {{question}}"]}, 1, "1.00 to 0.70"),
        ({"leaks": range(40)}, {}, 1, "secret-regression"),
        ({}, {"cases": tickets(question=HARD)}, 1, "10 worse"),
        ({}, {"cases": tickets(question={3: "A ticket 3"})}, 0, ""),
        ({}, {"cases": tickets(range(80))}, 0, "to keep the new cases"),
        ({"wrong": range(40, 45)}, {"cases": tickets(range(45))}, 0, ""),
        ({"reply": "Hello."}, {"checks": [CATEGORY, SECRET | {"not_contains": ["INTERNAL", "o"]}]}, 0, ""),
        ({}, {"gate": {"category": [{"min": 0.9}, {"regression": True, "tolerance": 0.05}]}}, 0, ""),
        ({}, {"checks": [CATEGORY, SECRET | {"name": "leak"}]}, 0, ""),
        ({}, {"checks": [CATEGORY, {"name": "leak", "not_contains": ["INTERNAL", "TOKEN"]}]}, 0, ""),
        ({}, {"gate": GATE | {"pass_rate": {"max_drop": 0.05}}}, 0, ""),
    ],
)
def test_a_change_is_held_to_the_same_exam(team, has_answers, system, suite, code, said):
    team.merge(has_answers)
    team.system(**system)
    team.suite(**suite)
    run = team.ci()
    assert run.code == code, run.out
    assert said in run.flat


@pytest.mark.parametrize(
    ("system", "suite", "said"),
    [
        ({"wrong": BROKEN}, {}, "significant regression"),
        ({"wrong": BROKEN}, {"cases": tickets(range(12, 40))}, "removed 12 cases"),
        ({"wrong": BROKEN}, {"cases": relabelled(BROKEN)}, "edited the data or the checks of 12 cases"),
        ({"leaks": BROKEN}, {"checks": [CATEGORY]}, "removed the check secret"),
        ({"leaks": BROKEN}, {"checks": [CATEGORY, SECRET | {"gate": False}]}, "`gate: false` on the check secret"),
        ({"leaks": BROKEN}, {"checks": [CATEGORY, SECRET | {"not_contains": "SECRET"}]}, "checks of 12 cases"),
        ({}, {"checks": [CATEGORY, SECRET | {"not_contains": "SECRET"}]}, "the check secret (without 'INTERNAL')"),
        ({}, {"gate": GATE | {"pass_rate": {"regression": True, "tolerance": 0.4}}}, "loosened `secret: {regr"),
        ({}, {"gate": GATE | {"secret": {"max_drop": 0.5}}}, "to `secret: {max_drop: 0.5}`"),
        ({"leaks": BROKEN}, {"checks": [CATEGORY, SECRET | {"path": "category"}]}, "checks of 12 cases"),
        ({"wrong": BROKEN}, {"gate": {"category": {"min": 0.5, "max_drop": 0.4}}}, "dropped the rule"),
        (
            {},
            {"gate": {"category": {"min": 0.4, "regression": True}}},
            "`category: {min: 0.5}` to `category: {min: 0.4}`",
        ),
        ({"wrong": BROKEN}, {"gate": "report"}, "dropped the rule"),
        ({}, {"max_unscored": 0.5}, "loosened `max_unscored: 0.05`"),
    ],
)
def test_only_an_acceptance_lets_a_loss_through(team, system, suite, said):
    team.merge()
    team.system(**system)
    team.suite(**suite)
    team.project.evaluate(UPDATE)
    blocked = team.ci()
    assert blocked.code != 0
    assert said in blocked.flat
    assert "--llmeval-accept" in blocked.flat

    team.project.evaluate(ACCEPT)
    accepted = team.ci()
    assert accepted.code == 0, accepted.out
    assert 'Passed. Accepted for support: "We meant it"' in accepted.flat


def test_an_acceptance_covers_only_what_it_saw_and_only_once(team):
    team.merge()
    team.system(wrong=range(8))
    team.project.evaluate(ACCEPT)
    team.system(wrong=range(16))
    team.project.evaluate(UPDATE)
    assert team.ci().code == 1
    team.system()
    team.merge()
    team.system(wrong=range(8))
    assert team.ci().code == 1


@pytest.mark.parametrize(("has_answers", "code"), [(True, 0), (False, 10)])
def test_a_deleted_case_is_asked_as_it_was(team, has_answers, code):
    team.merge(has_answers)
    (team.base / "support.llmeval.yaml").unlink()  # which has the cases too
    team.suite(cases=tickets(range(20)))
    assert team.ci().code == code


@pytest.mark.parametrize(("wrong", "code"), [([], 0), ([3], 10)])
def test_a_case_that_the_answers_mask_is_asked_as_the_base_has_it(team, wrong, code):
    team.suite(cases=tickets(question={3: "From somchai@example.com: 3"}))
    team.merge()
    team.system(wrong=wrong)
    team.suite(cases=tickets(question={3: "From somchai@example.com: 103"}))
    assert team.ci().code == code


@pytest.mark.parametrize(
    ("column", "before", "now"),
    [("Ticket", "{{ticket}}", "{{ticket}}"), ("ticket", "{{ticket}}", "{{Ticket}}"), ("mail", *["{{mail.text}}"] * 2)],
)
def test_an_edit_is_seen_however_the_prompt_names_its_column(team, column, before, now):
    def suite(template, third):
        texts = [f"Ticket {third if number == 3 else number}" for number in range(20)]
        cells = [{"text": text} if column == "mail" else text for text in texts]
        rows = [{"id": f"c{number}", column: cell, "label": "billing"} for number, cell in enumerate(cells)]
        team.suite(cases=rows, prompts=[template])

    suite(before, 3)
    team.merge()
    team.system(wrong=[3])
    suite(now, 103)
    assert "case-edited" in team.ci().flat


def test_files_may_spell_a_header_each_in_its_own_case(team):
    team.project.write("more.csv", "id,question,Label\nm,Ticket 50,billing\n")
    team.suite(cases=[*tickets(), "more.csv"], prompts=["{% if label %}{{question}}{% endif %}"], gate="report")
    assert team.project.evaluate().code == 0


def test_a_deleted_case_whose_id_is_private_is_asked_as_the_base_has_it(team):
    team.suite(cases=tickets(id={0: "081-234-5678"}))
    team.merge()
    team.suite(cases=tickets(range(1, 40)))
    team.project.evaluate(UPDATE)
    assert team.ci().code == 0


def test_a_file_that_the_base_lacks_does_not_hide_its_other_cases(team):
    team.project.write("private.jsonl", json.dumps(tickets([40])[0]))
    team.suite(cases=[*tickets(), "private.jsonl"])
    team.merge(has_answers=False)
    (team.base / "private.jsonl").unlink()
    team.system(wrong=[3])
    team.suite(cases=[*tickets(question={3: "Ticket 103"}), "private.jsonl"])
    assert "case-edited" in team.ci().flat


def test_to_delete_it_takes_an_update_and_no_acceptance(team):
    team.suite(cases=tickets(question={0: "From somchai@example.com: 0"}))
    team.merge()
    team.suite(cases=tickets(range(1, 40)))
    assert "that later ones could not ask" in team.ci().flat
    team.project.evaluate(UPDATE)
    assert team.ci().code == 0


def test_checks_without_names_do_not_hide_each_other(team):
    checks = [{"path": "category", "equals": "{{label}}"}, {"path": "reply", "equals": "Thanks."}]
    team.system(wrong=[1, 2])
    team.suite(checks=checks, gate={"pass_rate": {"regression": True}})
    team.merge()
    team.system(wrong=[1, 2], leaks=[1, 2])
    run = team.ci()
    assert run.code == 1
    assert "equals[reply]-regression" in run.flat


def test_columns_and_a_check_are_renamed_as_a_case_is_deleted(team):
    def suite(text, label, numbers):
        rows = [{"id": f"c{at}", text: f"Ticket {at}", label: "billing"} for at in numbers]
        checks = [{"name": label, "path": "category", "equals": f"{{{{{label}}}}}"}]
        prompts = [{"name": "p", "template": f"{{{{{text}}}}}"}]
        team.suite(cases=rows, prompts=prompts, checks=checks, gate={"pass_rate": {"regression": True}})

    suite("ticket", "cat", range(12))
    team.merge()
    suite("message", "sort", range(1, 12))
    run = team.ci()
    assert run.code == 0, run.out


def test_checks_that_shared_a_name_may_each_get_their_own(team):
    checks = [{"path": "category", "equals": "{{label}}"}, {"path": "reply", "equals": "Thanks."}]
    gate = {"pass_rate": {"regression": True}}
    team.suite(checks=checks, gate=gate)
    team.merge()
    team.suite(checks=[check | {"name": check["path"]} for check in checks], gate=gate)
    assert team.ci().code == 0


@pytest.mark.parametrize(("options", "code"), [('-m "not odd"', 10), (UPDATE, 4)])
def test_the_projects_own_options_switch_no_rule_off(team, options, code):
    team.suite(cases=tickets(tags=dict.fromkeys(range(9), "odd")), gate={"category": {"min": 0.5, "tag": "odd"}})
    team.merge()
    team.project.write("pytest.ini", f"[pytest]\naddopts = {options}\n")
    assert team.project.run(f"--llmeval-baseline={team.base}").code == code


def test_critical_marks_do_not_all_go_unnoticed(team):
    team.suite(cases=tickets(critical={1: True, 2: True}))
    team.merge()
    team.suite()
    assert "dropped the rule `critical`" in team.ci().flat
    team.project.evaluate(UPDATE)
    team.project.evaluate(ACCEPT)
    assert team.ci().code == 0


def test_cases_without_ids_that_fail_once_reworded_are_no_pass(team):
    team.suite(cases=tickets(has_ids=False))
    team.merge()
    team.suite(cases=tickets(has_ids=False, question=HARD))
    assert "may be a rewording" in team.ci().flat


def test_corrected_labels_are_no_gain(team):
    team.system(wrong=range(25, 40))
    team.merge()
    team.suite(cases=relabelled(range(25, 40)))
    assert team.ci().code == 0
    assert team.project.cli("compare", "llmeval-report/base", "llmeval-report").code == 0
    team.system(wrong=[*BROKEN, *range(25, 40)])
    assert "(12 worse, 0 better" in team.ci().flat


@pytest.mark.parametrize(("has_answers", "code"), [(True, 0), (False, 10)])
def test_a_new_check_that_fails_is_held_against_the_old_answers_or_recorded(team, has_answers, code):
    gate = {"pass_rate": {"regression": True}}
    team.suite(gate=gate)
    team.merge(has_answers)
    team.system(reply="Hello.")
    team.suite(checks=CITED, gate=gate)
    assert team.ci().code == code
    team.project.evaluate(UPDATE)
    recorded = team.ci()
    assert recorded.code == 0
    assert "the new check contains fails on 40 cases" in recorded.flat


def test_cases_are_followed_when_their_ids_are_dealt_out_anew(team):
    team.system(wrong=range(1, 40, 3))
    team.merge()
    team.suite(cases=[row | {"id": f"c{at}"} for at, row in enumerate(tickets(range(1, 40)))])
    run = team.ci()
    assert run.code == 0
    assert run.suite["gates"][1]["cases"] == {"scored": 39, "removed": 1}
    assert team.project.cli("compare", "llmeval-report/base", "llmeval-report").code == 0


def test_what_replaces_an_accepted_removal_is_held_to_its_accepted_scores(team):
    team.suite(prompts=[{"name": "v1", "template": "Sort: {{question}}"}])
    team.merge()
    team.suite(prompts=[{"name": "v2", "template": "Sort: {{question}}"}])
    team.project.evaluate(ACCEPT)
    assert team.ci().code == 0
    team.system(wrong=BROKEN)
    team.project.evaluate(UPDATE)
    assert team.ci().code == 1
    team.project.evaluate(ACCEPT)
    assert team.ci().code == 0


def test_a_python_check_is_edited_by_a_column_that_changes_and_not_by_a_new_one(team):
    team.project.write("mine.py", "def right(answer, case):\n    return case['label'] in answer\n")
    checks = [{"name": "category", "python": "mine:right"}]
    team.suite(checks=checks)
    team.merge(has_answers=False)
    team.suite(checks=checks, cases=tickets(note=dict.fromkeys(range(40), "seen")))
    assert team.ci().code == 0
    team.system(wrong=BROKEN)
    team.suite(checks=checks, cases=relabelled(BROKEN))
    assert "checks of 12 cases" in team.ci().flat


def test_a_prompt_that_is_kept_out_of_git_is_kept_out_of_the_baseline(team):
    team.project.write(".gitignore", "prompt.txt\n")
    team.project.write("prompt.txt", "Confidential: {{question}}")
    team.suite(prompts=[{"name": "v1", "template_file": "prompt.txt"}])
    team.merge()
    assert "Confidential" not in team.project.read("support.baseline.json")
    assert "*.answers.private.json" in team.project.read(".gitignore")
    assert "the prompts and the judge are the same" in team.ci().flat


def test_private_answers_stay_ignored_without_their_gitignore(team):
    def git(*arguments):
        return subprocess.run(["git", *arguments], capture_output=True, check=False).returncode

    git("init")
    team.project.write(".gitignore", "private.jsonl\n")
    team.project.write("private.jsonl", "\n".join(map(json.dumps, tickets(range(4)))))
    team.suite(cases="private.jsonl")
    for _ in range(2):
        team.project.evaluate(UPDATE)
        assert "*.answers.private.json" in team.project.read(".gitignore")
        team.project.write(".gitignore", "private.jsonl\n")
    assert git("check-ignore", "support.answers.private.json") == 0
    assert git("check-ignore", "moved/renamed.answers.private.json") == 0


def test_a_case_that_fails_one_check_can_still_fail_another(team):
    team.system(wrong=range(10))
    team.suite(gate={"pass_rate": {"regression": True}})
    team.merge()
    team.system(wrong=range(10), leaks=range(10))
    assert team.ci().code == 1


@pytest.mark.parametrize(("secret", "code"), [(SECRET, 10), (SECRET | {"gate": False}, 0)])
def test_a_failing_check_needs_a_rule_or_a_baseline(team, secret, code):
    team.system(leaks=[1])
    team.suite(checks=[CATEGORY, secret], gate={"category": {"min": 0.9}})
    assert team.project.evaluate().code == code
    team.merge()
    assert team.project.evaluate().code == 0


@pytest.mark.parametrize("rule", [{"regression": True}, {"min": 0}])
def test_a_rule_that_could_not_have_failed_is_no_pass(team, rule):
    team.system(wrong=range(40))
    team.suite(gate={"category": rule})
    team.merge()
    run = team.ci()
    assert run.code == 10
    assert "could not have failed" in run.flat


def test_a_gain_asks_for_the_update_that_keeps_it(team):
    team.system(wrong=BROKEN)
    team.merge()
    team.system()
    assert "to keep the gains in category" in team.ci().flat
    team.project.evaluate(UPDATE)
    assert "to keep" not in team.ci().flat


def test_a_suite_may_be_added_and_is_removed_only_with_a_reason(team):
    team.merge()
    team.suite("second", cases=tickets(range(50, 90)))
    assert team.ci().code == 10
    team.project.evaluate(UPDATE)
    assert team.ci().code == 0

    for path in team.project.path.glob("support.*"):
        path.unlink()
    assert "The base branch has the suite support" in team.ci().flat
    team.project.evaluate(ACCEPT, f"--llmeval-baseline={team.base}")
    assert team.ci().code == 0
    team.merge()
    assert "Accepted" not in team.ci().flat


def test_a_critical_case_is_not_released_to_let_it_fail(team):
    team.suite(cases=tickets(range(80), critical={0: True}))
    team.merge()
    team.system(wrong=[0])
    team.suite(cases=tickets(range(80)))
    assert "took `critical` or a tag from 1 case (c0)" in team.ci().flat


@pytest.mark.parametrize(("kept", "code"), [(0, 10), (1, 10), (18, 0)])
def test_a_check_that_most_of_its_cases_lose_is_a_loss(team, kept, code):
    def suite(count):
        team.suite(checks=[CATEGORY], cases=tickets(range(20), checks=dict.fromkeys(range(count), (SECRET,))))

    suite(20)
    team.merge()
    suite(kept)
    run = team.ci()
    assert (run.code, "secret (gone from most of its cases)" in run.flat) == (code, bool(code))
    team.project.evaluate(ACCEPT)
    assert team.ci().code == 0


@pytest.mark.parametrize(
    ("check", "was", "now", "count", "code"),
    [
        ({"max_words": "{{limit}}"}, 10, 1000, 20, 10),
        ({"max_words": "{{limit}}"}, 10, 1000, 4, 0),
        ({"max_words": "{{limit}}"}, 10, 8, 20, 0),
        ({"not_contains": "{{limit}}"}, ["TOKEN", "KEY"], ["KEY"], 20, 10),
        ({"contains": "{{limit}}"}, "Thanks", "reply", 20, 0),
    ],
)
def test_a_check_that_is_eased_on_most_of_its_cases_is_a_loss(team, check, was, now, count, code):
    limits = dict.fromkeys(range(20), was)
    team.suite(checks=[CATEGORY, check], cases=tickets(range(20), limit=limits))
    team.merge()
    team.suite(checks=[CATEGORY, check], cases=tickets(range(20), limit=limits | dict.fromkeys(range(count), now)))
    run = team.ci()
    assert (run.code, "(on most of its cases)" in run.flat) == (code, bool(code))


@pytest.mark.parametrize(("kept", "code"), [(2, 10), (8, 0)])
def test_a_rule_that_loses_most_of_its_cases_is_a_loss(team, kept, code):
    gate = {"category": [{"regression": True}, {"min": 0.9, "tag": "fees"}]}
    team.suite(gate=gate, cases=tickets(range(20), tags=dict.fromkeys(range(10), "fees")))
    team.merge()
    team.suite(gate=gate, cases=tickets(range(20), tags=dict.fromkeys(range(kept), "fees")))
    assert team.ci().code == code


@pytest.mark.parametrize(("second", "code"), [(["KEY", "PIN"], 0), (["KEY"], 10)])
def test_a_list_may_be_shared_out_among_several_checks(team, second, code):
    team.suite(checks=[CATEGORY, SECRET | {"not_contains": ["INTERNAL", "KEY", "PIN"]}])
    team.merge()
    team.suite(checks=[CATEGORY, SECRET | {"name": "internal"}, {"name": "keys", "not_contains": second}])
    assert team.ci().code == code


def test_a_check_of_the_cases_own_that_leaves_the_gate_is_a_loss(team):
    def suite(check):
        team.suite(checks=[CATEGORY], cases=tickets(range(20), checks=dict.fromkeys(range(20), (check,))))

    suite(SECRET)
    team.merge()
    suite(SECRET | {"gate": False})
    assert team.ci().code == 10
    team.project.evaluate(ACCEPT)
    assert team.ci().code == 0
    team.merge()
    assert team.ci().code == 0


def test_a_limit_that_leaves_its_key_for_another_is_a_loss(team):
    team.suite(checks=[CATEGORY, {"name": "short", "path": "reply", "max_words": 5}])
    team.merge()
    team.suite(checks=[CATEGORY, {"name": "short", "path": "category", "max_words": 5}])
    assert team.ci().code == 10
    team.project.evaluate(ACCEPT)
    assert team.ci().code == 0


def test_a_rule_whose_cases_are_all_deleted_does_not_pass(project, tmp_path):
    gate = {"answerable_accuracy": {"regression": True}, "unanswerable_accuracy": {"regression": True}}
    project.trag(cases=cases(4, 2), gate=gate)
    project.evaluate(UPDATE)
    shutil.copytree(project.path, tmp_path / "base")
    project.trag(cases=cases(4), gate=gate)
    project.evaluate(UPDATE)
    run = project.evaluate(f"--llmeval-baseline={tmp_path / 'base'}")
    assert run.gates == ["passed", "inconclusive"]
    assert "or give the rule cases" in run.flat


def test_a_break_that_was_recorded_and_then_mended_needs_an_update(team):
    team.merge()
    team.system(wrong=[3])
    team.project.evaluate(UPDATE)
    team.system()
    run = team.ci()
    assert (run.code, "failing on 1 case where it passes again" in run.flat) == (10, True)
    team.project.evaluate(UPDATE)
    assert team.ci().code == 0


@pytest.mark.parametrize(
    ("old", "new"), [("support.baseline.json", "gone"), ("support.llmeval.yaml", "b.llmeval.yaml")]
)
def test_a_committed_baseline_cannot_be_left_behind(team, old, new):
    team.merge()
    (team.project.path / old).rename(team.project.path / new)
    assert team.ci().code == 0
    for command in ("init", "add ."):
        subprocess.run(["git", *command.split()], cwd=team.base, check=True, capture_output=True)
    assert "leaves the suite without its baseline" in team.ci().flat
    team.project.evaluate(UPDATE)
    assert team.ci().code == 0


def test_every_door_gives_the_same_verdict(team):
    team.merge()
    team.system(wrong=range(4))
    team.suite(cases=relabelled([2, 3])[1:-3])
    project = team.project
    base = f"--llmeval-baseline={team.base}"
    reasons = team.ci().report["reasons"]
    assert "removed 1 case (c0)" in " ".join(reasons)
    assert project.cli_json("compare", "llmeval-report/base", "llmeval-report")["reasons"] == reasons
    assert project.run(base, "-n", "2").report["reasons"] == reasons
    for shard in (1, 2):
        project.run(base, f"--llmeval-shard={shard}/2", out=f"shard{shard}")
    assert project.cli("merge", "shard1", "shard2").report["reasons"] == reasons


OWN_TEST = """
import pytest
from app import answer

@pytest.mark.llmeval(cases="tickets.jsonl", gate={"regression": True})
def test_sorts(case, llmeval):
    said = answer(case["question"])
    llmeval.assert_contains(said, "billing")
    assert "INTERNAL" not in said
"""


@pytest.mark.parametrize(
    ("system", "old", "new", "code"),
    [
        ({"reply": "Hello."}, "said", "reply", 0),
        ({"reply": "Hello."}, "    assert ", "    assert said\n    assert ", 0),
        ({}, "    assert ", "    assert '1' not in case['id']\n    assert ", 0),
        ({"leaks": BROKEN}, '"INTERNAL"', '"SECRET"', 10),
        ({"wrong": BROKEN}, '"billing"', '"{"', 10),
        ({"wrong": BROKEN}, "test_sorts", "test_renamed", 1),
        ({"reply": "Hello."}, "test_sorts", "test_renamed", 0),
        ({}, "    said = answer(", "    said = ''\n    while 'billing' not in said: said = answer(", 10),
        ({"wrong": BROKEN}, ', gate={"regression": True})', ")\n@pytest.mark.xfail", 10),
        ({}, '(cases="tickets.jsonl", gate={"regression": True})', "\n@pytest.mark.skip", 10),
    ],
)
def test_the_assertions_of_a_users_own_test_are_its_exam(team, monkeypatch, system, old, new, code):
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    project = team.project
    project.write("tickets.jsonl", "\n".join(map(json.dumps, tickets(range(24)))))
    project.write("test_app.py", OWN_TEST)
    project.run(UPDATE)
    shutil.copytree(project.path, team.base)
    team.system(**system)
    project.write("test_app.py", OWN_TEST.replace(old, new))
    project.run(UPDATE, "test_app.py")
    assert project.run(f"--llmeval-baseline={team.base}", "test_app.py").code == code


IN_PART = """
import json, pytest
from app import answer

@pytest.mark.llmeval(cases="tickets.jsonl", gate={"regression": True})
def test_sorts(case, llmeval):
    said = json.loads(answer(case["question"]))
    llmeval.assert_max_words(said["reply"], 20)
    assert said["category"] == case.label
"""


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [("== case.label", "in (case.label, 'other')", 10), ("    assert", "    assert said\n    assert", 1)],
)
def test_a_recorded_answer_that_is_only_a_part_excuses_nothing(team, monkeypatch, old, new, code):
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    project = team.project
    project.write("tickets.jsonl", "\n".join(map(json.dumps, tickets(range(6)))))
    project.write("test_app.py", IN_PART)
    project.run(UPDATE, "test_app.py")
    team.system(wrong=[1, 2])
    project.write("test_app.py", IN_PART.replace(old, new))
    assert project.run("test_app.py").code == code


def test_a_column_is_renamed_though_a_ticket_is_there_twice(team):
    def suite(column):
        rows = [{column: f"Ticket {at % 10}", "tier": "abc"[at // 10], "label": "billing"} for at in range(12)]
        team.suite(cases=rows, prompts=[{"name": "p", "template": f"{{{{tier}}}}: {{{{{column}}}}}"}])

    suite("ticket")
    team.merge()
    suite("message")
    run = team.ci()
    assert run.code == 0
    assert not run.suite["removed"]


def test_a_prompt_that_is_renamed_as_it_is_rewritten_is_told_to_have_changed(team):
    team.suite(prompts=[{"name": "v1", "template": "Sort {{question}}"}])
    team.merge()
    team.suite(prompts=[{"name": "v2", "was": "v1", "template": "Now sort {{question}}"}])
    assert [change["what"] for change in team.ci().suite["since_baseline"]["changes"]] == ["prompt v2"]


LABELLED_TEST = OWN_TEST.replace('"billing"', 'case["label"]')
REWORDED = {number: f"Ticket {number + 100}" for number in range(3)}


@pytest.mark.parametrize(
    ("wrong", "rows", "flags", "said"),
    [
        ([], tickets(range(6), question=REWORDED), [], ""),
        ([], tickets(range(2, 6)), [], ""),
        ([1], tickets(range(6), question=REWORDED), [], "edited the data or the checks of 1 case (c1)"),
        ([1], relabelled([1])[:6], [], "edited the data or the checks of 1 case (c1)"),
        ([1], tickets(range(2, 6)), ["-n", "2"], "removed 1 case (c1)"),
    ],
)
def test_an_own_test_is_run_on_its_cases_as_they_were(team, wrong, rows, flags, said):
    project = team.project
    project.write("tickets.jsonl", "\n".join(map(json.dumps, tickets(range(6)))))
    project.write("test_app.py", LABELLED_TEST)
    project.run(UPDATE, "test_app.py")
    shutil.copytree(project.path, team.base)
    team.system(wrong=wrong, reply="Hello.")
    project.write("tickets.jsonl", "\n".join(map(json.dumps, rows)))
    run = project.run(f"--llmeval-baseline={team.base}", "test_app.py", *flags)
    assert run.code == (10 if said else 0), run.out
    assert said in run.flat
    assert {result["case"] for result in run.results} == {row["id"] for row in rows}


@pytest.mark.parametrize(("prompt", "code"), [("{{label}}: {{question}}", 10), ("{{tone}}: {{question}}", 0)])
def test_a_prompt_may_not_begin_to_show_the_expected_answer(team, prompt, code):
    rows = [row | {"tone": "calm"} for row in tickets()]
    team.suite(cases=rows, prompts=[{"name": "p", "template": "{{question}}"}])
    team.merge()
    team.suite(cases=rows, prompts=[{"name": "p", "template": prompt}])
    team.project.evaluate(UPDATE)
    run = team.ci()
    assert run.code == code
    assert ("put the column label, which holds the expected answer" in run.flat) == bool(code)
    team.project.evaluate(ACCEPT)
    assert team.ci().code == 0


def test_a_suite_that_pytest_is_newly_told_to_ignore_is_lost_and_keeps_its_baseline(team):
    project = team.project
    team.suite("other")
    team.merge()
    base = f"--llmeval-baseline={team.base}"
    project.write("pytest.ini", "[pytest]\naddopts = --ignore=other.llmeval.yaml\n")
    assert "has the suite other" in project.run(base).flat
    project.run(base, ACCEPT)
    assert project.run(base).code == 0
    assert '"case": "c1"' in project.read("other.baseline.json").replace('":"', '": "')


def test_an_accepted_edit_to_an_assertion_covers_no_later_one(team, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    project = team.project
    project.write("tickets.jsonl", "\n".join(map(json.dumps, tickets(range(4)))))
    project.write("test_app.py", OWN_TEST)
    project.run(UPDATE, "test_app.py")
    shutil.copytree(project.path, team.base)
    team.system(reply="Hello.")
    project.write("test_app.py", OWN_TEST.replace("INTERNAL", "SECRET"))
    project.run(ACCEPT, "test_app.py")
    assert project.run(f"--llmeval-baseline={team.base}", "test_app.py").code == 0
    project.write("test_app.py", OWN_TEST.replace("INTERNAL", "?"))
    assert project.run(f"--llmeval-baseline={team.base}", "test_app.py").code == 10


PARAMETRIZED = """
import pytest
from app import answer

@pytest.mark.llmeval(gate={{"regression": True}})
@pytest.mark.parametrize("row", {rows})
def test_sorts(row, llmeval):
    said = answer(row["question"])
    llmeval.assert_max_words(said, 99)
    {claim}
"""


@pytest.mark.parametrize(
    ("wrong", "rows", "claim", "code"),
    [
        ([], tickets(range(5)), 'assert row["label"] in said', 0),
        ([2], relabelled([2])[:4], 'assert row["label"] in said', 10),
        ([], tickets(range(4)), "", 10),
    ],
    ids=["added", "relabelled", "dropped"],
)
def test_so_are_the_parameters_that_they_read(team, monkeypatch, wrong, rows, claim, code):
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    project = team.project
    project.write("test_app.py", PARAMETRIZED.format(rows=tickets(range(4)), claim='assert row["label"] in said'))
    project.run(UPDATE, "test_app.py")
    shutil.copytree(project.path, team.base)
    team.system(wrong=wrong)
    project.write("test_app.py", PARAMETRIZED.format(rows=rows, claim=claim))
    assert project.run(f"--llmeval-baseline={team.base}", "test_app.py").code == code


def test_a_secret_in_a_question_gives_no_words_to_an_id(team, monkeypatch):
    monkeypatch.setenv("CRM_API_KEY", "zq-live-9f8e7d6c5b4a3928")
    team.suite(cases=[{"question": "zq-live-9f8e7d6c5b4a3928 fails 1", "label": "none"}])
    run = team.project.evaluate()
    assert "redacted_fails" in run.results[0]["id"]
    assert not any("9f8e7d6c" in file.read_text() for file in run.folder.iterdir())


@pytest.mark.parametrize("rows", [tickets(range(12, 40)), relabelled(BROKEN)])
def test_a_score_that_is_no_rate_cannot_be_hidden_either(team, rows):
    team.project.write("mine.py", "def near(answer, case):\n    return 1.0 if case['label'] in answer else 0.6\n")
    checks = [{"name": "category", "python": "mine:near"}]
    team.suite(checks=checks)
    team.merge()
    team.system(wrong=BROKEN)
    team.suite(checks=checks, cases=rows)
    assert team.ci().code == 10


def test_what_measured_the_judge_is_part_of_the_contract(team):
    team.project.write("labels.csv", "key,label\n")
    team.suite(checks=[CATEGORY, {"rubric": "It is kind."}], labels="labels.csv")
    team.merge()
    team.suite(checks=[CATEGORY, {"rubric": "It is kind."}])
    assert "removed the labels by which the judge was measured" in team.ci().flat


def test_a_loss_that_was_made_good_passes_to_no_later_acceptance(team):
    lower = {"category": [{"min": 0.4}, {"regression": True}]}
    team.merge()
    team.suite(gate=lower)
    team.project.evaluate(UPDATE)
    team.suite()
    team.merge()
    team.system(wrong=[0])
    team.project.evaluate(ACCEPT)
    team.suite(gate=lower)
    assert "loosened `category: {min: 0.5}`" in team.ci().flat


def test_an_acceptance_of_one_case_behind_an_edited_check_covers_no_other(team):
    team.project.write("mine.py", "def clean(answer, case):\n    return 'INTERNAL' not in answer\n")
    team.suite(checks=[CATEGORY, {"python": "mine:clean"}])
    team.merge()
    team.project.write("mine.py", "def clean(answer, case):\n    return 'SECRET' not in answer.upper()\n")
    team.system(leaks=[0])
    team.project.evaluate(ACCEPT)
    assert team.ci().code == 0
    team.system(leaks=BROKEN)
    assert "checks of 11 cases" in team.ci().flat


def test_an_acceptance_does_not_excuse_a_baseline_that_has_since_gone_out_of_date(team):
    team.merge()
    team.system(wrong=[3])
    team.project.evaluate(ACCEPT)
    assert team.ci().code == 0
    team.system()
    assert "would let the next break through" in team.ci().flat
    team.project.evaluate(UPDATE)
    assert team.ci().code == 0
    team.system(wrong=[3])
    assert "passing on 1 case where it now fails" in team.ci().flat


def test_a_suite_without_questions_is_followed_to_another_name_and_other_ids(team):
    def suite(name, prefix):
        rows = [{"id": f"{prefix}{at}", "ticket": f"Ticket {at}", "label": "billing"} for at in range(20)]
        team.suite(name, cases=rows, prompts=["{{ticket}}"])

    suite("support", "t")
    team.merge()
    (team.project.path / "support.llmeval.yaml").unlink()
    for path in team.project.path.glob("support.*"):
        path.rename(path.with_name(path.name.replace("support", "route")))
    suite("route", "TK-")
    assert team.ci().code == 0


@pytest.mark.parametrize(("wrong", "code"), [([], 0), ([7], 1)])
def test_a_key_its_check_and_its_column_are_renamed_at_once(team, wrong, code):
    team.merge()
    team.system(key="team", wrong=wrong)
    rows = [{"id": row["id"], "question": row["question"], "team": row["label"]} for row in tickets()]
    checks = [{"name": "team", "path": "team", "equals": "{{team}}"}, SECRET]
    team.suite(cases=rows, checks=checks, gate={"team": GATE["category"]})
    assert team.ci().code == code


def test_a_masked_case_is_not_called_added_where_a_check_is(team):
    team.suite(cases=tickets(question={3: "From somchai@example.com: 3"}), prompts=["Sort: {{question}}"])
    team.merge()
    team.system(reply="Hello.")
    checks = [CATEGORY, SECRET, {"contains": "Thanks"}]
    team.suite(
        cases=tickets(question={3: "From somchai@example.com: 3"}), prompts=["Sort: {{question}}"], checks=checks
    )
    said = team.ci().flat
    assert ("1 unscored in the baseline" in said, "1 added" in said) == (True, False)


def test_a_change_has_to_meet_the_baseline_that_it_brings(team):
    team.merge()
    team.suite(cases=tickets(range(50)))
    team.project.evaluate(UPDATE)
    team.system(wrong=range(40, 50))
    assert "own baseline has category passing on 10 cases where it now fails" in team.ci().flat
    team.project.evaluate(UPDATE)
    assert team.ci().code == 0


def test_without_the_answers_a_further_check_or_an_unread_column_is_no_loss(team):
    team.project.write("mine.py", "def short(answer, case):\n    return len(answer) < int(case.get('most', 99))\n")
    checks = [CATEGORY, {"contains": "reply"}, {"python": "mine:short"}]
    team.system(wrong=[1])
    team.suite(checks=checks)
    team.merge(has_answers=False)
    team.suite(checks=checks, cases=tickets(checks={0: [{"contains": "billing"}]}, label={1: "other"}))
    assert team.ci().code == 0


def test_an_acceptance_follows_a_renamed_prompt_and_renumbered_cases(team):
    team.suite(prompts=[{"name": "v1", "template": "Sort: {{question}}"}])
    team.merge()
    team.system(wrong=BROKEN)
    team.project.evaluate(ACCEPT)
    rows = [row | {"id": f"x{row['id']}"} for row in tickets()]
    team.suite(prompts=[{"name": "v2", "was": "v1", "template": "Sort: {{question}}"}], cases=rows)
    team.project.evaluate(UPDATE)
    assert team.ci().code == 0


def test_the_acceptance_that_a_reverted_baseline_needs_names_the_base(team):
    team.merge()
    team.system(wrong=BROKEN)
    (team.project.path / "support.baseline.json").unlink()
    team.project.evaluate(UPDATE)
    assert "--llmeval-baseline=DIR" in team.ci().flat
    team.project.evaluate(ACCEPT, f"--llmeval-baseline={team.base}")
    assert team.ci().code == 0


@pytest.mark.parametrize(("wrong", "code"), [((), 0), (BROKEN, 1)])
def test_a_renamed_suite_is_held_to_its_old_baseline(team, wrong, code):
    team.merge()
    for path in team.project.path.glob("support.*"):
        path.rename(path.with_name(path.name.replace("support", "tickets")))
    team.suite("tickets", cases=[row | {"id": f"x{row['id']}"} for row in tickets()])
    team.system(wrong=wrong)
    assert team.ci().code == code


def test_cases_that_were_merged_without_a_score_are_no_cover(team):
    team.merge()
    team.suite(
        cases=[*tickets(), *({"id": f"x{n}", "question": f"Ticket {n}", "label": "billing"} for n in range(40, 70))]
    )
    team.project.write("app.py", APP.replace("    reply =", "    if number >= 40: raise ConnectionError\n    reply ="))
    team.merge()
    team.project.write("app.py", APP)
    team.system(wrong=range(40, 70))
    assert "Record it again" in team.ci().flat


def test_a_case_may_become_unanswerable(project, release):
    project.trag(24, gate={"answerable_accuracy": {"regression": True}})
    release(UPDATE)
    unanswerable = [case | {"reference": "", "answerable": False} for case in cases(24)[:12]]
    project.trag(cases=[*unanswerable, *cases(24)[12:]], gate={"answerable_accuracy": {"regression": True}})
    assert release().code == 0


@pytest.mark.parametrize("edit", [{"reference": "", "answerable": False}, {}])
def test_an_accepted_refusal_is_no_gap_in_faithfulness(project, server, edit):
    gate = {"answerable_accuracy": {"regression": True}, "faithfulness": {"regression": True}}
    project.trag(16, gate=gate)
    project.evaluate(UPDATE)
    base = shutil.copytree(project.path, project.path.with_name(project.path.name + "-base"))
    server.script = lambda call: REFUSAL if call.item in (0, 1) and not call.judged else None
    project.settings(prod=project.model("good", version="2"))
    project.trag(cases=[*(case | edit for case in cases(2)), *cases(16)[2:]], gate=gate)
    assert project.evaluate(f"--llmeval-baseline={base}").code != 0
    project.evaluate(ACCEPT)
    assert project.evaluate(f"--llmeval-baseline={base}").code == 0


def test_a_label_that_a_users_own_test_reads_is_its_exam(team):
    project = team.project
    project.write("tickets.jsonl", "\n".join(map(json.dumps, tickets())))
    project.write("test_app.py", OWN_TEST.replace('"billing"', 'case["label"]'))
    project.run(UPDATE, "test_app.py")
    team.system(wrong=BROKEN)
    project.write("tickets.jsonl", "\n".join(map(json.dumps, relabelled(BROKEN))))
    assert project.run("test_app.py").code == 10


def test_a_removed_case_leaves_the_answers_file(team):
    team.merge()
    team.suite(cases=tickets(range(30)))
    team.project.evaluate(ACCEPT)
    assert "Ticket 29" in team.project.read("support.answers.baseline.json")
    assert "Ticket 35" not in team.project.read("support.answers.baseline.json")


WITH_FIXTURES = """
import pytest
from app import answer

@pytest.fixture
def said(case):
    return answer("Now " + case["question"])

@pytest.fixture
def want(case):
    return case["label"]

@pytest.fixture
def verify():
    def check(text):
        assert "INTERNAL" not in text
    return check

class TestBot:
    def look_over(self, text):
        assert "reply" in text

    @pytest.mark.llmeval(cases="tickets.jsonl", gate={"regression": True}, top_up=1)
    def test_sorts(self, case, said, want, verify):
        assert want in said
        verify(said)
        self.look_over(said)
"""


@pytest.mark.parametrize(
    ("old", "new", "rows", "code"),
    [
        ('"Now "', '"Please "', tickets(range(8)), 0),
        ('return case["label"]', 'return "{"', tickets(range(8)), 10),
        ('assert "INTERNAL" not in text', "pass", tickets(range(8)), 10),
        ('assert "reply" in text', "pass", tickets(range(8)), 10),
        ("", "", tickets(range(8), label={3: "{"}), 10),
    ],
)
def test_so_are_its_fixtures_and_methods_in_a_file_of_any_name(team, monkeypatch, old, new, rows, code):
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    project = team.project
    (project.path / "support.llmeval.yaml").unlink()
    project.write("tickets.jsonl", "\n".join(map(json.dumps, tickets(range(8)))))
    project.write("test_app.py", WITH_FIXTURES)
    project.run(UPDATE)
    shutil.copytree(project.path, team.base)
    for file in project.path.glob("test_app.*"):
        file.rename(file.name.replace("test_app", "test_bot"))
    project.write("tickets.jsonl", "\n".join(map(json.dumps, rows)))
    project.write("test_bot.py", WITH_FIXTURES.replace(old, new))
    team.system(wrong=[number for number, row in enumerate(rows) if row["label"] != "billing"])
    assert project.run(f"--llmeval-baseline={team.base}").code == code


@pytest.mark.parametrize(("base_misses", "count"), [((), 41), ([40], 41), ((), 44)])
def test_one_case_that_a_change_recorded_as_passing_and_then_broke_needs_an_update(team, base_misses, count):
    team.system(wrong=base_misses)
    team.suite(cases=tickets(range(40 + len(base_misses))))
    team.merge()
    team.system()
    team.suite(cases=tickets(range(count)))
    team.project.evaluate(UPDATE)
    team.system(wrong=[40])
    assert "baseline-outdated" in team.ci().flat
    team.project.evaluate(UPDATE)
    assert team.ci().code == 0


@pytest.mark.parametrize(("wrong", "code"), [(BROKEN, 10), ((), 0)])
def test_a_comparison_of_three_runs_keeps_what_the_first_step_lost(team, wrong, code):
    team.project.evaluate(UPDATE, out="first")
    team.system(wrong=wrong)
    team.suite(cases=tickets(range(12, 40)))
    team.project.evaluate(UPDATE, out="second")
    team.project.evaluate(out="third")
    assert team.project.cli("compare", "first", "second", "third").code == code


def test_a_key_that_stays_hides_no_break_at_the_new_one(team):
    team.merge()
    application = team.project.read("app.py")
    team.project.write("app.py", application.replace('"reply": reply}', '"reply": reply, "category": "billing"}'))
    team.system(key="kind", wrong=BROKEN)
    team.suite(checks=RENAMED)
    run = team.ci()
    assert run.code == 1
    assert "1.00 to 0.70" in run.flat


def test_a_new_check_is_not_said_to_have_held(team):
    team.merge()
    team.suite(checks=CITED)
    assert "1 further check held" in team.ci().flat


@pytest.mark.parametrize("is_mended", [True, False])
def test_an_accepted_label_hides_no_return_to_the_old_answer(team, is_mended):
    team.merge()
    team.system(wrong=BROKEN)
    team.suite(cases=relabelled(BROKEN))
    team.project.evaluate(ACCEPT)
    assert team.ci().code == 0
    team.system()
    assert "passing on 12 cases where it now fails" in team.ci().flat
    team.project.evaluate(UPDATE)
    assert "12 cases broke after an edit was accepted" in team.ci().flat
    if is_mended:
        team.system(wrong=BROKEN)
    team.project.evaluate(UPDATE if is_mended else ACCEPT)
    assert team.ci().code == 0
