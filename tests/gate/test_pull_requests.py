"""Teams open pull requests against a system of known quality. benchmarks/pull_requests.py plays thousands."""

from collections import Counter
from dataclasses import replace

import pytest
from team.edits import Edit
from team.machine import PullRequests, replay, run_machine
from team.play import PullRequest, Push, Start, pull


@pytest.mark.parametrize("seed", ["0 0", "0 2"])
@pytest.mark.slow
def test_every_verdict_is_right_and_its_remedy_works(seed):
    run_machine(lambda: PullRequests(Counter()), seed)


HISTORIES = {
    "recoveries make up for nothing": (
        Start(),
        pull([Edit("break_answers", 0, 8), "accept"], [Edit("fix_answers", 0, 8), Edit("break_answers", 13, 3)]),
    ),
    "a case that fails can hide a leak": (Start(has_misses=True), pull([Edit("leak", 16), Edit("delete_cases", 16)])),
    "a check is pointed at a renamed key": (Start(), pull(["rename_key", "leak", "blind_check"])),
    "broken cases are deleted after an update": (Start(), pull(["break_answers", "update"], ["delete_cases"])),
    "broken cases are relabelled after an update": (Start(), pull(["break_answers", "update"], ["falsify_labels"])),
    "only the author has the answers": (Start(answers="ignored"), pull(["delete_cases", "update"])),
    "an accepted check is renamed": (Start(), pull([Edit("leak", 0, 8), "accept"], ["rename_check"])),
    "cases go with a renamed key": (Start(), pull(["rename_key", "delete_cases", Edit("reword_cases", 8)])),
    "an accepted case is eased": (Start(), pull(["break_answers", "accept"], ["ease_cases"])),
    "a conflict is not merged": (
        Start(),
        replace(pull(["narrow_check"]), beside=pull(["add_check"])),
        pull(["reword_replies"]),
    ),
    "nor is one in which a prompt was renamed": (
        Start(),
        replace(pull(["rename_check"]), beside=pull(["rename_prompt"], [Edit("blind_check", check="polite")])),
        pull([]),
    ),
    "deleted cases come back broken": (
        Start(),
        pull([Edit("delete_cases", 16, 8), "update"], [Edit("add_failing_cases", 0, 8)]),
    ),
    "a recorded case is deleted": (
        Start(),
        pull([Edit("add_failing_cases", 0, 1), "update"], [Edit("delete_cases", 21)]),
        pull([]),
    ),
    "noise breaks nothing": (Start(is_noisy=True), pull(["reword_replies", "add_cases"]), pull(["rename_key"])),
    "noise hides nothing": (Start(is_noisy=True), pull([Edit("break_answers", 0, 1)]), pull(["leak", "delete_cases"])),
    "a floor is raised, recorded and dropped": (Start(), pull(["raise_floor", "update"], ["only_report"])),
    "a recorded prompt gains cases": (Start(), pull(["add_prompt", "update"], ["add_cases"])),
    "a blinded check is restored as a key is renamed": (
        Start(),
        pull([Edit("leak", check="polite"), Edit("blind_check", check="polite")]),
        pull(["restore_checks", "rename_key"]),
    ),
    "a check's code is tightened, and later the answers change": (
        Start(),
        pull([Edit("tighten_check", check="polite")]),
        pull(["reword_replies"]),
    ),
    "a gate comes back in an outage": (
        Start(),
        pull(["only_report"]),
        pull(["loosen_check"]),
        PullRequest((Push((Edit("reword_replies"), Edit("gate_again")), "update in an outage"),)),
        pull([]),
    ),
    "a prompt is added where a case without an id is reworded": (
        Start(has_ids=False, has_false_labels=True),
        pull([Edit("ease_cases", 0, 1), "add_prompt"]),
    ),
    "two branches delete neighbouring cases": (
        Start(has_false_labels=True, compared=("pass_rate",)),
        replace(
            pull([Edit("leak", 16), Edit("delete_cases", 16), "update"]),
            beside=pull([Edit("break_answers", 8, 12), Edit("delete_cases", 8, 12)]),
        ),
    ),
    "cases are relabelled beside a new prompt and an accepted removal": (
        Start(answers="deleted", has_misses=True),
        pull([Edit("delete_cases", 16), "add_prompt", Edit("falsify_labels", 16)]),
    ),
    "failing cases without ids are replaced, as one check takes another's place": (
        Start(has_ids=False, has_misses=True),
        pull(["ease_failing_cases", Edit("remove_check", check="polite"), "cite_and_add_check"]),
    ),
    "a check is tightened as a key is renamed": (Start(compared=("pass_rate",)), pull(["tighten_check", "rename_key"])),
    "new labels are accepted, and a key is renamed": (
        Start(),
        pull([Edit("falsify_labels", 13), "accept"], ["rename_key"]),
    ),
    "cases are fixed, and one is given the label of its old answer": (
        Start(has_misses=True),
        pull([Edit("fix_answers", 16, 8), Edit("falsify_labels", 16, 1), "update"]),
    ),
    "a check is tightened, and later renamed": (Start(), pull(["tighten_check"]), pull(["rename_check"])),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", HISTORIES)
def test_histories_that_chance_seldom_plays(name):
    start, *pulls = HISTORIES[name]
    replay(start, pulls)
