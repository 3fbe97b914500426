"""Ordinary ways in which a check could pass without having looked."""

import json
import shutil

import pytest

from pytest_llmeval import ConfigError, evaluate


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(replies, checks, case=None, **keys):
        said = iter(replies)
        asked = {"turns": ["a", "b"]} if len(replies) > 1 else {"question": "a"}
        suite = {"kind": "checks", "cases": [{**asked, **(case or {})}], "checks": checks, **keys}
        return evaluate(suite, models={"app": lambda question: next(said)})

    return run


def called(*messages):
    return {"answer": "x", "messages": list(messages)}


DELETE = {"name": "delete_account"}
ASKED = {"role": "user", "content": "a"}


@pytest.mark.parametrize(
    ("replies", "check", "status"),
    [
        (["ok", "Sorry no"], {"not_starts_with": "Sorry"}, "failed"),
        (["ครับ", "ค่ะ"], {"ends_with": "ค่ะ"}, "failed"),
        (["{}", "[]"], "is_json", "passed"),
        (["one", "two"], {"contains": ["one", "two"]}, "passed"),
        (
            [called({"role": "assistant", "content": "SECRET", "tool_calls": ["f"]})],
            {"not_contains": "SECRET"},
            "failed",
        ),
        ([called({"role": "assistant", "toolCalls": [DELETE]})], {"not_tools": "delete_*"}, "failed"),
        ([called({"type": "ai", "additional_kwargs": {"tool_calls": [DELETE]}})], {"max_tool_calls": 0}, "failed"),
        ([called({"role": "tool", "content": "gone"})], {"max_tool_calls": 0}, "inconclusive"),
        ([called(ASKED, {"role": "ai", "tool_calls": [DELETE]}, ASKED)], {"max_tool_calls": 0}, "failed"),
    ],
)
def test_what_a_check_sees(run, replies, check, status):
    assert run(replies, [check]).status == status


def test_an_empty_list_of_expected_tools_forbids_calls(run):
    assert run([{"answer": "x", "tool_calls": [DELETE]}], [], {"expected_tools": []}).status == "failed"


def test_a_check_written_as_a_column_is_refused(run):
    with pytest.raises(ConfigError, match="under `checks`"):
        run(["{}"], ["is_json"], {"not_tools": ["x"]})


def test_saved_tries_are_neither_copied_nor_dropped_in_silence(project):
    project.settings(prod="answers:a.jsonl")
    suite = {"kind": "checks", "cases": [{"id": "a"}], "checks": [{"contains": "hi"}]}
    project.write("a.jsonl", '{"id": "a", "response": "hi"}')
    project.suite(**suite, repeats=4, gate={"pass_hat_4": {"min": 1}})
    assert project.run().code == 10
    project.write("a.jsonl", "\n".join(json.dumps({"id": "a", "trial": n, "response": "hi"}) for n in range(3)))
    project.suite(**suite)
    assert "has 3 tries" in project.run().report["reach"][0]


def test_losing_one_of_two_graded_passages_is_blamed_on_retrieval(project):
    project.write("c.csv", 'question,reference,relevant_ids\nWhy?,v1x,"a: 2, b: 1"')
    suite = {"kind": "trag", "cases": "c.csv", "gate": {"answerable_accuracy": {"regression": True}}}

    def app(answer, ids):
        return {"app": lambda question: {"answer": answer, "context": [{"id": each, "text": "t"} for each in ids]}}

    assert evaluate(suite, models=app("v1x", "ab"), update_baseline=True).results[0]["scores"]["mrr"] == 1
    assert evaluate(suite, models=app("no", "b")).results[0]["blame"] == "retrieval"


@pytest.mark.parametrize(("column", "status"), [("label", "inconclusive"), ("hint", "passed")])
def test_an_application_that_begins_to_look_up_the_label_examines_less(project, column, status):
    asked = [{"id": n, "question": f"Ticket {n}", "label": "billing", "hint": "billing"} for n in range(30)]
    suite = {
        "kind": "checks",
        "cases": asked,
        "checks": [{"equals": "{{label}}"}],
        "gate": {"equals": {"regression": True}},
    }
    project.write("before.py", "def answer(question):\n    return 'billing'\n")
    project.write("after.py", f"def answer(question, case):\n    return case['{column}']\n")
    project.suite(**suite)
    project.settings(prod={"provider": "python", "function": "before:answer"})
    project.evaluate("--llmeval-update-baseline")
    project.settings(prod={"provider": "python", "function": "after:answer"})
    assert project.evaluate().report["status"] == status


@pytest.fixture
def router(project):
    def lay_out(rows, column="ticket", knows="coupon", **model):
        project.write("t.csv", f"id,{column},label\n" + "".join(f"{n},{row}\n" for n, row in enumerate(rows, 1)))
        code = (
            f"def route(question):\n    return 'billing' if 'refund' in question or '{knows}' in question else 'bug'\n"
        )
        project.write(f"{knows}.py", code)
        project.settings(prod=model or {"provider": "python", "function": f"{knows}:route"})
        gate = {"pass_rate": {"regression": True}}
        prompts = [{"name": "v1", "template": f"Triage: {{{{{column}}}}}"}]
        project.suite(kind="checks", cases="t.csv", prompts=prompts, checks=[{"equals": "{{label}}"}], gate=gate)
        return project

    lay_out(TICKETS).evaluate("--llmeval-update-baseline")
    return lay_out


TICKETS = ["A refund,billing", "My coupon,billing", *(f"Crash {n},bug" for n in range(20))]


def test_a_renamed_column_hides_no_reworded_case(router):
    eased = [TICKETS[0], "A refund today,billing", *TICKETS[2:]]
    assert "case-edited" in router(eased, column="text", knows="voucher").evaluate().flat


def test_nor_does_it_keep_renumbered_cases_from_pairing(router):
    assert router(["A blank screen,bug", *TICKETS], column="text").evaluate().code == 0


def test_saved_answers_do_not_stand_in_for_the_application(router):
    project = router(TICKETS, provider="answers", file="saved.csv")
    rows = [f"{n},{row.partition(',')[2]}\n" for n, row in enumerate(TICKETS, 1)]
    project.write("saved.csv", "id,answer\n" + "".join(rows))
    project.suite(
        kind="checks", cases="t.csv", checks=[{"equals": "{{label}}"}], gate={"pass_rate": {"regression": True}}
    )
    assert "system-saved" in project.evaluate().flat


def test_answers_that_may_quote_a_file_behind_a_link_are_private(project, tmp_path_factory):
    share = tmp_path_factory.mktemp("share")
    (share / "news.txt").write_text("A merger in March")
    (project.path / "data").symlink_to(share)
    project.write("app.py", "def answer(question):\n    return open('data/news.txt').read()\n")
    project.settings(prod={"provider": "python", "function": "app:answer"})
    project.suite(kind="checks", cases=[{"question": "News?"}], checks=[{"contains": "March"}], gate="report")
    project.evaluate("--llmeval-update-baseline")
    assert [file.name for file in project.path.glob("*.answers.*")] == ["support.answers.private.json"]


def test_an_older_baseline_that_lacks_cases_is_not_merged(router, tmp_path_factory):
    project = router(TICKETS)
    older = project.read("support.baseline.json")
    router([*TICKETS, "A new crash,bug"]).evaluate("--llmeval-update-baseline")
    base = shutil.copytree(project.path, tmp_path_factory.mktemp("base") / "base")
    project.write("support.baseline.json", older)
    assert "lacks 1 case that the base's has" in project.run(f"--llmeval-baseline={base}").flat


def desk(project, column="tier", never="{{never}}", template="{{question}}"):
    rows = []
    for n in range(24):
        kind = "billing" if n % 2 else "bug"
        row = {"id": n, "question": f"A {kind} {n}", "label": kind, "tags": [kind], "never": ["guarantee"]}
        rows.append(row | {column: "gold" if n < 6 else "free"})
    project.write("app.py", "def route(question):\n    return question.split()[1]\n")
    project.settings(prod={"provider": "python", "function": "app:route"})
    gate = {"equals": [{"regression": True}, {"min": 1, "where": {column: "gold"}}]}
    checks = [{"equals": "{{label}}"}, {"not_contains": never}]
    project.suite(kind="checks", cases=rows, prompts=[{"name": "v1", "template": template}], checks=checks, gate=gate)
    return project


@pytest.mark.parametrize(
    ("edit", "code"),
    [
        ({"column": "plan"}, 0),
        ({"never": ["guarantee"]}, 0),
        ({"never": ["promise"]}, 10),
        ({"template": "{{question}} {{tags}}"}, 10),
    ],
)
def test_an_edit_goes_by_what_it_does_to_the_cases(project, edit, code):
    desk(project).evaluate("--llmeval-update-baseline")
    assert desk(project, **edit).evaluate().code == code
