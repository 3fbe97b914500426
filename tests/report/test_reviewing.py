"""What a reviewer does with a run that regressed: in the page, the comment and the terminal."""

import itertools
import json
import re
import shlex
import subprocess

import pytest
from playwright.sync_api import expect
from project import REGRESSION, UPDATE, cases
from server import error


def prompts(second="Be brief."):
    return [{"name": "a", "system": "Be exact."}, {"name": "b", "system": second}]


def purple_under(word, numbers):
    def script(call):
        is_hit = not call.judged and word in call.text and call.item in numbers
        return "It is purple." if is_hit else None

    return script


@pytest.fixture
def regressed(project, server):
    """Case 0 has always missed. Under the prompt `b`, which was reworded, cases 10 to 29 now do."""
    rows = [case | {"tier": tier} for case, tier in zip(cases(40), itertools.cycle(["gold", "basic"]))]
    project.trag(2, name="fine", gate=REGRESSION)
    project.trag(cases=rows, prompts=prompts(), gate=REGRESSION)
    server.script = purple_under("Be ", [0])
    for command in ("init -q", "-c user.name=a -c user.email=a@a.example commit -q --allow-empty -m a"):
        subprocess.run(["git", *command.split()], cwd=project.path, check=True)
    project.evaluate(UPDATE, out="before")
    project.trag(cases=rows, prompts=prompts("Be playful."), gate=REGRESSION)
    server.script = purple_under("playful", [0, *range(10, 30)])
    return project.run()


def test_the_failed_rule_is_on_the_first_screen_and_leads_to_its_cases(project, regressed, browse):
    page = browse(regressed.folder / "report.html", viewport={"width": 1280, "height": 720})
    link = page.get_by_role("link", name="See the 20 cases")
    assert link.bounding_box()["y"] < 400
    assert [suite.get_attribute("open") for suite in page.locator(".suite").all()] == ["", None]
    commit = subprocess.check_output(["git", "rev-parse", "--short", "HEAD"], cwd=project.path, text=True).strip()
    expect(page.locator("#changes")).to_contain_text(f"(commit {commit})")
    expect(page.locator("#changes details ins")).to_have_text("playful")
    link.click()
    expect(page.locator(".case")).to_have_count(20)
    page.locator(".case > summary").first.click()
    opened = page.locator(".case[open]")
    expect(opened.locator("ins")).to_contain_text("purple")
    expect(opened.locator("del")).to_contain_text("v10x")
    again = project.run(*shlex.split(opened.locator(".command").inner_text())[2:], out="llmeval-report/rerun")
    assert [result["id"] for result in again.results] == ["prod-b-c10"]
    assert again.outcomes == ["bad"]


def test_the_address_holds_the_view(regressed, browse):
    page = browse(regressed.folder / "report.html")
    rows = page.locator(".case")
    page.select_option("#prompt", "b")
    page.select_option("#change", "worse")
    expect(rows).to_have_count(20)
    page.select_option("#column", "tier")
    page.fill("#value", "gold")
    expect(rows).to_have_count(10)
    page.fill("#search", "v12x PURPLE")
    rows.first.locator("summary").first.click()
    shared = browse(regressed.folder / "report.html", "#" + page.url.partition("#")[2])
    page.goto((regressed.folder.parent / "before/report.html").as_uri())
    page.go_back()
    for view in (shared, page):
        expect(view.locator(".case")).to_have_count(1)
        expect(view.locator(".case[open]")).to_contain_text("prod-b-c12")
        expect(view.locator("#prompt")).to_have_value("b")
    page.go_back()
    page.go_back()
    expect(rows).to_have_count(10)
    page.reload()
    expect(rows).to_have_count(10)
    far = browse(regressed.folder / "report.html", "#case=support::prod-b-c39")
    expect(far.locator(".case[open]")).to_be_in_viewport()


def test_the_comment_and_the_terminal_put_new_failures_first_and_a_rule_once(project, regressed):
    comment = project.read("llmeval-report/report.md")
    assert len(re.sub(r"<details>.*?</details>", "", comment, flags=re.DOTALL).split("\n")) < 30
    assert comment.index("**failed**") < comment.index("the prompt b changed") < comment.index("<summary>Broken")
    first = comment.partition("<summary>Broken")[2].partition("open:")
    for said in ("id: prod-b-c10", "reference: v10x", "reason:", "context:", "It is v10x"):
        assert said in first[0]
    assert first[2].startswith(" `report.html#case=support::prod-b-c10`")
    assert regressed.flat.count("a significant regression") == 1
    assert "1 failed" in regressed.out.strip().splitlines()[-1]
    assert re.search(r"^(broken|got worse|missed) \S+", regressed.out, re.MULTILINE)[0] == "broken prod-b-c10"
    assert not re.search(r"\bbad\b", regressed.out + comment)


def test_worse_is_a_filter_with_only_a_threshold_and_past_two_hundred(project, release, browse):
    project.trag(232, gate={"answerable_accuracy": {"min": 0.9}})
    release(UPDATE, wrong=[0])
    page = browse(release(wrong=range(1, 231)).folder / "report.html")
    for way, count in (("worse", 230), ("better", 1)):
        page.get_by_role("link", name=f"{count} {way}").click()
        expect(page.locator("#count")).to_have_text(f"{count} of 232 cases.")


def test_of_several_repeats_the_one_that_failed_is_shown(project, server, browse):
    project.trag(1, repeats=3, gate=REGRESSION)
    project.evaluate(UPDATE)
    answers = iter(["v0x", "It is purple.", "v0x"])
    server.script = lambda call: None if call.judged else next(answers)
    page = browse(project.evaluate("--llmeval-refresh=answers").folder / "report.html", "#change=worse")
    page.click(".case > summary")
    expect(page.locator(".case .sides > div")).to_contain_text(["v0x", "It is purple."])


def test_a_transcript_marks_where_it_first_differs(project, browse):
    def agent(tool):
        calls = [{"name": "get_order", "args": {"id": 1}, "result": "sent"}, {"name": tool, "args": {}}]
        project.write("calls.jsonl", json.dumps({"id": "a", "answer": "Done.", "tool_calls": calls}))

    project.settings(prod={"provider": "answers", "file": "calls.jsonl"})
    checks = [{"not_tools": ["delete_account"]}, {"contains": "Done"}]
    project.suite(kind="checks", cases=[{"id": "a", "question": "Cancel."}], checks=checks)
    agent("cancel")
    project.evaluate(UPDATE)
    agent("delete_account")
    page = browse(project.evaluate().folder / "report.html", "#check=not_tools")
    page.click(".case > summary")
    expect(page.locator(".parted .text")).to_have_text(["cancel({})", "delete_account({})"])
    expect(page.locator(".case > div .badge")).to_contain_text(["✕ not_tools", "✓ contains"])


def test_labels_chosen_by_hand_correct_their_cases_and_no_interval(project, server, browse):
    server.script = lambda call: "=1+1 ม่วง" if not call.judged and "item 0?" in call.text else None
    gate = {"answerable_accuracy": {"min": 1}}
    project.trag(12, gate=gate)
    page = browse(project.evaluate().folder / "report.html", "#case=support::prod-strict-c0")
    page.get_by_role("button", name="Wrong").click()
    page.reload()
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(project.path / "reviewed.csv")
    assert "'=1+1 ม่วง" in project.read("reviewed.csv")
    assert "chosen by hand" in project.cli("calibrate", "reviewed.csv").flat
    project.cli("label", "-n", "12", "-o", "sample.jsonl")
    project.write("sample.jsonl", project.read("sample.jsonl").replace('"label": ""', '"label": "correct"'))
    runs = []
    for labels in ("reviewed.csv", "sample.jsonl", ["sample.jsonl", "reviewed.csv"]):
        project.trag(12, gate=gate, labels=labels)
        runs.append(project.evaluate(out=f"r{len(runs)}"))
    assert [run.code for run in runs] == [0, 1, 0]
    assert "a reviewer overruled the judge on 1 answer" in runs[0].flat
    assert "corrected_accuracy" not in runs[0].suite["models"]["prod"]["metrics"]
    for name in ("corrected_accuracy", "judge_agreement"):
        assert runs[1].metric(name) == runs[2].metric(name)


def test_compare_is_the_same_page_with_a_line_for_each_prompt(project, regressed, browse):
    project.write("extra.llmeval.yaml", project.read("fine.llmeval.yaml"))
    project.evaluate(out="after")
    found = project.cli_json("compare", "before", "after")
    trends = [trend for trend in found["trends"] if trend["suite"] == "support"]
    [lines] = [trend["models"] for trend in trends if trend["metric"] == "answerable_accuracy"]
    assert lines.keys() == {"prod (a)", "prod (b)"}
    assert [point["value"] for point in lines["prod (a)"]] == [0.975, 0.975]
    assert [point["value"] for point in lines["prod (b)"]] == [0.975, 0.475]
    page = browse(project.path / "llmeval-report/compare.html")
    expect(page.locator("#trust")).to_contain_text("extra is not in before, and so is not compared")
    expect(page.locator("#changes table")).to_contain_text("the prompt b changed")
    page.get_by_role("link", name="See the 20 cases").click()
    page.locator(".case > summary").first.click()
    expect(page.locator(".case[open] del")).to_contain_text("v10x")


def test_compare_sees_small_steps_add_up(project, release, browse):
    project.trag(16, gate="report")
    for name, wrong in (("v1", 0), ("v2", 4), ("v3", 8)):
        release(wrong=range(wrong), out=name)
    assert project.cli("compare", "v2", "v3").code == 10
    run = project.cli("compare", "v1", "v2", "v3")
    assert run.code == 1
    assert "regression-since-v1: 1.00 to 0.50" in run.flat
    assert "the version of prod went from 1 to 2" in run.flat
    page = browse(project.path / "llmeval-report/compare.html")
    page.get_by_role("link", name="See the 8 cases").first.click()
    page.locator(".case > summary").last.click()
    expect(page.locator(".case[open]")).to_contain_text("First run (good)")


def test_errors_are_grouped_by_cause_whatever_their_ids(project, server):
    def script(call):
        number = call.item
        cause = "too long" if number % 4 else "not allowed"
        return error(400, f"{cause} (request id req_{number}a{number * 7919:x})") if number % 3 == 0 else None

    server.script = script
    project.trag(72, gate="report")
    assert list(project.evaluate().suite["causes"].values()) == [18, 6]


def test_a_battle_names_its_winner_its_seats_and_each_bout(project, server, browse):
    project.arena((1, 1), questions=4, battles_per_pair=1)
    page = browse(project.evaluate().folder / "report.html")
    expect(page.locator(".case > summary .badge")).to_have_text("tie")
    first = project.evaluate().results[0]["evidence"]["battles"][0]["question"]
    server.script = lambda call: error(400, "no") if call.judged and first not in call.text else None
    page = browse(project.evaluate("--llmeval-refresh=all").folder / "report.html")
    page.click(".case > summary")
    titles = ["Bout 1 of 2: tie", "A: m0", "B: m1", "Bout 2 of 2: unscored", "A: m0", "B: m1"]
    expect(page.locator(".case h4")).to_contain_text(titles)


def test_evidence_stands_beside_its_fact_and_names_stay_on_a_phone(project, browse):
    project.safe(" ".join(f"The Moon has {n} craters on one of its many sides." for n in range(54)), gate="report")
    page = browse(project.evaluate().folder / "report.html", viewport={"width": 390, "height": 700})
    page.click(".case > summary")
    fact = page.locator("button.fact").first
    fact.click()
    assert page.locator(".fact-detail").bounding_box()["y"] - fact.bounding_box()["y"] < 60
    name = page.locator(".suite tbody th").first
    left = name.bounding_box()["x"]
    assert page.locator(".suite .scroll").first.evaluate("table => (table.scrollLeft = 300, table.scrollLeft)") > 100
    assert name.bounding_box()["x"] == left


def test_adding_a_case_leaves_the_stamp_of_the_baseline_alone(project):
    project.trag(2, gate=REGRESSION)
    project.evaluate(UPDATE)
    answers = "support.answers.baseline.json"
    project.write(answers, re.sub(r'"date": "[^"]+"', '"date": "2020-01-01"', project.read(answers)))
    project.trag(3, gate=REGRESSION)
    project.evaluate(UPDATE)
    project.settings(prod=project.model("good", temperature=0.5), grader=project.model("another"))
    said = project.evaluate().flat
    for part in ("baseline of 2020-01-01", "the settings of prod changed", "the judge went from judge to another"):
        assert part in said


def test_a_command_to_rerun_holds_no_secret(project):
    project.trag(1)
    spec = json.dumps(project.model("good", headers={"X-Gate": "hunter2hunter2"}))
    assert "--llmeval-model=prod=SPEC" in project.run(f"--llmeval-model=prod={spec}").suite["flags"]
    assert "hunter2" not in project.read("llmeval-report/report.html")


def test_a_label_has_the_context_that_the_judge_saw_and_holds_for_each_repeat(project, browse):
    project.write("app.py", "def f(question): return 'A paraphrase.'")
    project.settings(prod="python:app:f")
    keys = {"repeats": 3, "prompts": [{"name": "bare", "template": "{{question}}"}]}
    keys["gate"] = {"answerable_accuracy": {"min": 1}}
    project.trag(1, **keys)
    page = browse(project.evaluate().folder / "report.html", "#search=%22is+v0x%22&case=support::prod-bare-c0-r2")
    expect(page.locator("#count")).to_contain_text("3 of 3")
    page.get_by_role("button", name="Wrong").click()
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(project.path / "reviewed.csv")
    assert '"It is v0x.","What is item 0?"' in project.read("reviewed.csv")
    project.trag(1, labels="reviewed.csv", **keys)
    assert project.evaluate().code == 0


def test_an_arena_whose_winner_changed_does_not_say_that_none_got_worse(project):
    gate = {"win_rate": {"min": 0.6, "model": "m0"}}
    project.arena((2, 1), gate=gate)
    project.evaluate("--llmeval-update-baseline")
    project.arena((0, 1), gate=gate)
    run = project.evaluate()
    assert run.code == 1
    assert "Since the baseline" in run.flat
    assert "0 cases worse" not in run.flat
    assert "none worse" not in project.read("llmeval-report/report.html")
