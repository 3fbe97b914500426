"""Broken, fixed or flaky, through each door and by simulation. benchmarks/small_suites.py has the full table."""

import csv
import itertools
import json
import random
import re
import shutil
from collections import Counter, defaultdict

import pytest
from noisy import NoisySuite, settled
from project import REGRESSION, UPDATE, cases, public_data, reason
from server import completion

from pytest_llmeval.core.errors import is_a_services
from pytest_llmeval.gate.gate import decide
from pytest_llmeval.model.contract import Contract, Kept, Measure
from pytest_llmeval.model.decision import Conditions

APP = """
import json, pathlib, threading

COUNTING = threading.Lock()

def answer(question):
    system = json.loads(pathlib.Path("system.json").read_text())
    number = question.split()[-1]
    with COUNTING, open("calls.log", "a+") as log:
        log.seek(0)
        asked = log.read().split().count(number)
        log.write(number + "\\n")
    tries = system.get(number, "r")
    said = tries[asked % len(tries)]
    if said in "kc":
        raise {"k": KeyError, "c": ConnectionError}[said](number)
    return ("right" if said == "r" else "wrong") + " " * asked * system.get("rewords", 0) + system.get("ending", "")
"""
OWN_TEST = """
import pytest
from app import answer

@pytest.mark.llmeval(cases="cases.jsonl", gate={"regression": True})
def test_it(case):
    assert answer(case["question"]) == "right"
"""


class Shop:
    """Each case's tries are spelled out, and then start again: right, wrong, KeyError, or a connection that fails."""

    def __init__(self, project):
        self.project = project
        project.write("app.py", APP)
        project.settings(prod={"provider": "python", "function": "app:answer"})

    def suite(self, count, rule=None, **keys):
        rows = [{"id": f"c{number}", "question": f"Ticket {number}"} for number in range(count)]
        self.project.write("cases.jsonl", "\n".join(map(json.dumps, rows)))
        usual = {"kind": "checks", "cases": "cases.jsonl", "checks": [{"starts_with": "right"}]}
        self.project.suite(**usual | {"gate": {"pass_rate": rule or {"regression": True}}} | keys)

    def run(self, tries, *flags, door="evaluate", **keywords):
        self.project.write("system.json", json.dumps(tries))
        self.project.write("calls.log", "")
        return getattr(self.project, door)(*flags, **keywords)

    @property
    def calls(self):
        return len(self.project.read("calls.log").split())


@pytest.fixture
def shop(project):
    return Shop(project)


def each(numbers, tries):
    return dict.fromkeys(numbers, tries)


def test_a_system_that_answers_identically_costs_little_more(shop):
    shop.suite(50)
    shop.run({}, UPDATE)
    assert shop.calls == 100
    assert (shop.run({}).code, shop.calls) == (0, 50)
    one = shop.run({7: "w"})
    assert (one.code, one.suite["broken"], shop.calls) == (1, ["prod-c7"], 60)
    assert (len(shop.run(each(range(20), "w")).suite["broken"]), shop.calls) == (20, 70)


def test_a_system_that_has_varied_is_not_taken_for_identical_after_a_few_lucky_rounds(shop):
    shop.suite(50)
    shop.run({7: "rw"}, UPDATE)
    shop.run({7: "rrrw"}, UPDATE)
    assert shop.calls == 400


def test_broken_fixed_and_flaky_are_told_apart_and_shown_first(shop):
    shop.suite(30)
    shop.run({0: "w", 1: "rw", 2: "w"}, UPDATE)
    run = shop.run({1: "wr", 2: "w", 5: "wwr", **each([20, 21, 22], "w")}, door="run")
    assert run.code == 1
    assert [run.suite[state] for state in ("broken", "fixed", "flaky")] == [
        ["prod-c20", "prod-c21", "prod-c22"],
        ["prod-c0"],
        ["prod-c1", "prod-c5"],
    ]
    assert "3 cases broke, and 1 got fixed. Broken: c20, c21, c22" in run.flat
    assert re.search(r"broken prod-c20\s+question: +Ticket 20\s+before: +right\s+answer: +wrong", run.out)
    assert len(run.results) == 30  # follow-ups enter no score
    assert "↓ broken" in shop.project.read("llmeval-report/report.html")


@pytest.mark.parametrize(
    ("rule", "now", "code"),
    [
        ({}, {0: "r", 5: "w", 6: "w"}, 0),
        ({}, {0: "r", 5: "w", 6: "w", 7: "w"}, 1),
        ({"max_broken": 0}, {0: "r", 5: "w"}, 1),
        ({"max_broken": 8}, {0: "w", **each(range(1, 9), "w")}, 0),
        ({"max_broken": 2}, {0: "w", **each(range(1, 4), "w")}, 1),
        ({"margin": 0.05}, {0: "w", 5: "w"}, 0),
        ({}, {0: "w", **each(range(1, 5), "k")}, 1),
        ({}, {0: "w", 5: "kr"}, 0),
        ({}, {0: "w", 5: "c"}, 10),
        ({}, {0: "w", 5: "wc"}, 10),
        ({}, {0: "k"}, 0),
    ],
)
def test_what_fails_a_rule(shop, rule, now, code):
    shop.suite(100, {"regression": True} | rule)
    shop.run({0: "w"}, UPDATE)
    run = shop.run(now)
    assert run.code == code, run.out


def test_a_baseline_of_one_try_works_and_says_what_an_update_would_gain(shop):
    shop.suite(100, top_up=1)
    shop.run({}, UPDATE)
    shop.suite(100)
    one = shop.run({0: "w"})
    assert (one.code, shop.calls) == (0, 100)
    assert "After an update, a single broken case" in one.flat
    assert len(shop.run(each(range(4), "w")).suite["broken"]) == 4
    assert (shop.run(each(range(7), "w")).code, shop.calls) == (1, 100)


@pytest.mark.parametrize(
    ("tries", "code", "calls"),
    [({}, 0, 30), (each(range(4), "wr"), 0, 60), (each(range(4), "w"), 1, 90), (each(range(20), "w"), 1, 30)],
)
def test_a_floor_that_may_be_missed_by_chance_is_asked_again(shop, tries, code, calls):
    shop.suite(30, {"min": 0.9})
    assert (shop.run(tries).code, shop.calls) == (code, calls)


def test_small_losses_do_not_add_up(shop):
    shop.suite(100, {"regression": True}, top_up=1)
    codes = []
    for broken in (0, 4, 8, 12):
        codes.append(shop.run(each(range(broken), "w")).code)
        shop.run(each(range(broken), "w"), UPDATE)
    assert codes[1:] == [0, 0, 1]
    assert shop.run(each(range(12), "w")).code == 0


def test_an_update_drops_the_tries_of_the_system_before(shop):
    shop.suite(20)
    shop.run({0: "rw"}, UPDATE)
    shop.run({}, UPDATE)
    assert '"bad"' not in shop.project.read("support.baseline.json")
    shop.run({}, UPDATE)
    assert '"count": 3' in shop.project.read("support.baseline.json")


def test_a_cost_that_only_repeats_itself_is_not_asked_on_and_on(project, server):
    def run(tokens_of_the_first, *flags):
        def script(call):
            reply = completion(f"It is v{call.item}x.")
            reply.body["usage"]["completion_tokens"] = 10 if call.item else tokens_of_the_first
            return reply

        server.script = script
        server.calls.clear()
        project.settings(prod=project.model("good", price={"output": 1}, version=str(tokens_of_the_first)))
        return project.evaluate(*flags)

    project.suite(kind="checks", cases=cases(24), checks=[{"contains": "It"}], gate={"cost": {"regression": True}})
    run(10, UPDATE)
    assert run(60).code == 10
    assert len(server.calls) == 2 * 24


def test_one_try_is_not_enough_by_a_judge_that_seems_to_err():
    generator = random.Random(0)
    statuses = Counter()
    for _ in range(10):
        suite = NoisySuite("s", [0.95] * 100, [0.95] * 100, generator, info={"judges": ["judge"]})
        statuses[settled(suite).status] += 1
        assert suite.rounds > 1
    assert statuses["passed"] >= 9


def test_a_pass_names_the_broken_case_that_a_fix_made_up_for(shop):
    shop.suite(30)
    shop.run({3: "w"}, UPDATE)
    run = shop.run({4: "w"})
    assert (run.code, "it passes, though 1 case broke: prod-c4" in run.flat) == (0, True)


def test_a_flaky_case_that_now_always_raises_is_broken(shop):
    shop.suite(30)
    shop.run({3: "rwr"}, UPDATE)
    run = shop.run({3: "k"})
    assert (run.code, run.suite["broken"]) == (1, ["prod-c3"])


def test_a_system_that_no_longer_answers_identically_is_held_to_its_exact_scores(shop):
    shop.suite(20)
    shop.run({}, UPDATE)
    assert shop.run({"ending": "."}).code == 0
    assert shop.calls == 2 * 20
    # No case misses in the first round, and from then on a tenth do in each.
    slips = {number: "r" * (1 + number % 10) + "w" + "r" * (9 - number % 10) for number in range(20)}
    assert shop.run(slips | {"rewords": 1, "ending": "."}).code == 1


@pytest.mark.parametrize(("count", "tolerance"), [(20, 0.1), (50, 0.05)])
def test_a_system_that_keeps_its_words_and_begins_to_slip_does_not_pass_on_one_lucky_round(shop, count, tolerance):
    shop.suite(count, {"regression": True, "tolerance": tolerance})
    shop.run({}, UPDATE)
    assert (shop.run({}).code, shop.calls) == (0, 2 * count)
    slips = {number: "r" * (1 + number % 5) + "w" + "r" * (4 - number % 5) for number in range(count)}
    assert shop.run(slips).code == 1


@pytest.mark.parametrize("flaky", [{}, {0: "rw", 1: "rrw", 2: "wrr"}])
def test_an_easier_check_does_not_hide_a_drop_that_is_spread_thin(shop, flaky):
    shop.suite(24, checks=[{"name": "right", "regex": "^right"}])
    shop.run(flaky, UPDATE)
    shop.suite(24, checks=[{"name": "right", "regex": "^right|^wrong"}])
    assert shop.run(flaky).code == 0
    slips = {number: "r" * (number % 7) + "w" + "r" * (6 - number % 7) for number in range(24)}
    run = shop.run(slips | flaky)
    assert (run.code, "case-edited" in run.flat) == (10, True)
    assert "the checks of 2 cases (c8, c9)" in shop.run(flaky | each((8, 9), "w")).flat


@pytest.mark.parametrize("failure", ["k", "c"])
def test_a_rewording_does_not_hide_that_the_system_fails_on_the_old_words(shop, failure):
    shop.suite(30)
    shop.run({}, UPDATE)
    shop.project.write("cases.jsonl", shop.project.read("cases.jsonl").replace('"Ticket 7"', '"Ticket seven"'))
    assert shop.run({}).code == 0
    assert shop.run({7: failure}).code == 10


def test_a_case_that_has_only_become_flaky_makes_up_for_no_break(shop):
    shop.suite(30)
    shop.run({29: "w"}, UPDATE)
    run = shop.run({3: "w", 29: "rrrrrw"})
    assert (run.code, run.suite["broken"], run.suite["fixed"]) == (1, ["prod-c3"], [])


def test_a_timeout_in_a_group_of_tasks_is_a_services():
    assert is_a_services(ExceptionGroup("tasks", [KeyError("a"), TimeoutError()]))
    assert not is_a_services(ExceptionGroup("tasks", [KeyError("a")]))


def test_a_case_that_raises_now_and_then_is_flaky(shop):
    shop.suite(40)
    shop.run({}, UPDATE)
    run = shop.run({3: "kr"})
    assert (run.suite["flaky"], run.report["answers"]["fresh"]) == (["prod-c3"], shop.calls - 1)


def test_a_steady_system_that_slips_by_the_tolerance_is_red_at_the_last_round(shop):
    shop.suite(20)
    shop.run({}, UPDATE)
    assert shop.run({number: "r" * (number % 8) + "w" + "r" * (7 - number % 8) for number in range(20)}).code == 1


def test_the_tolerance_that_a_verdict_names_would_pass():
    def decision(seed, **rule):
        suite = NoisySuite("s", [0.9] * 12, [0.85] * 12, random.Random(seed), ({"regression": True, **rule},))
        suite.rounds = suite.most_rounds
        return decide([suite.run()], Conditions()).suites[0].rules[0]

    named = {seed: getattr(decision(seed).reason, "tolerance", None) for seed in range(30)}
    passes = [decision(seed, tolerance=tolerance).status for seed, tolerance in named.items() if tolerance]
    assert len(passes) > 5
    assert set(passes) == {"passed"}


@pytest.mark.parametrize(("recorded", "fails"), [(0.105, False), (0.16, True)])
def test_recording_a_noisy_system_again_is_no_last_straw(recorded, fails):
    measure = Measure("m", "", "rate")
    contract = Contract(drift=[(measure, 0.099)], kept=Kept(drift=[(measure, recorded)]))
    rates = [1] * 30 + [0.6] * 10
    statuses = [
        settled(NoisySuite("s", rates, rates, random.Random(seed), info={"contract": contract})).status
        for seed in range(12)
    ]
    assert (statuses.count("failed") > 1) == fails


def test_the_interval_of_a_change_holds_zero_where_one_case_has_moved():
    def change(before, now):
        verdict = settled(NoisySuite("s", [1] * 23 + [before], [1] * 23 + [now], random.Random(0)))
        return verdict.suites[0].rules[0].comparison.change

    loss = change(1, 0)
    gain = change(0, 1)
    assert loss.low < 0 < loss.high
    assert (loss.low, loss.high) == pytest.approx((-gain.high, -gain.low), abs=0.01)


def test_a_case_that_always_raised_now_and_then_is_not_broken_by_a_few_more_raises(shop):
    shop.suite(30)
    shop.run({1: "rkk", 2: "rw"}, UPDATE)
    run = shop.run({1: "kkkkkkrr", 2: "rw"})
    assert (run.code, run.suite["broken"]) == (0, [])
    assert shop.run({1: "k", 2: "rw"}).suite["broken"] == ["prod-c1"]


def test_a_break_that_is_allowed_does_not_fail_the_mean():
    rates = [1] * 15 + [0.9] * 5
    rules = ({"regression": True, "max_broken": 1},)
    suites = [NoisySuite("s", rates, [0, *rates[1:]], random.Random(seed), rules) for seed in range(12)]
    assert "failed" not in [settled(suite).status for suite in suites]


def test_a_raise_that_a_fix_made_up_for_does_not_fail_the_next_change(shop):
    shop.suite(30)
    shop.run({29: "w"}, UPDATE)
    assert shop.run({2: "k"}).code == 0
    shop.run({2: "k"}, UPDATE)
    assert shop.run({2: "k"}).code == 0


def test_what_passed_early_is_not_then_too_close_to_call():
    def status(conditions):
        rates = [1] * 40 + [0.5, 0.7, 0.8, 0.9]
        suite = NoisySuite("s", rates, rates, random.Random(4))
        return decide([suite.run()], conditions).status

    assert status(Conditions()) == "inconclusive"
    assert status(Conditions(early_pass=True, passed_early={"s": 16})) == "passed"


def test_a_cap_on_further_tries_earns_no_pass(shop):
    shop.suite(30)
    shop.run({}, UPDATE)
    run = shop.run({3: "w"}, "--llmeval-max-calls=33")
    assert (run.code, shop.calls) == (10, 33)


def test_the_dry_run_prices_a_round(project):
    project.settings(prod=project.model("good", price={"input": 1000, "output": 1000}))
    project.trag(20, gate=REGRESSION)
    assert re.search(
        r"up to 14 further rounds, each of \d+ calls and about \$", project.run("--llmeval-dry-run", UPDATE).flat
    )


def test_further_tries_are_cached_by_their_number(project, server, release):
    project.trag(20, gate=REGRESSION)
    release(UPDATE)
    assert release(wrong=[3]).code == 1
    server.calls.clear()
    assert (project.evaluate().code, server.calls) == (1, [])


@pytest.mark.parametrize("now", [{1: "wr", 2: "wrr", 3: "rrw"}, {1: "wr", 9: "w"}])
@pytest.mark.slow
def test_every_door_agrees(shop, now):
    shop.suite(24)
    shop.run({1: "rw", 2: "rrw", 3: "wrr"}, UPDATE, out="before")

    def told(run):
        return run.code, run.figures(), [run.suite[state] for state in ("broken", "fixed")], len(run.results)

    whole = shop.run(now, out="after")
    assert told(shop.run(now, "-n2", door="run")) == told(whole)
    for shard in (1, 2):
        shop.run(now, f"--llmeval-shard={shard}/2", door="run", out=f"shard{shard}")
    assert told(shop.project.cli("merge", "shard1", "shard2")) == told(whole)
    compared = shop.project.cli_json("compare", "before", "after")
    assert (compared["status"], compared["suites"][0]["broken"]) == (whole.report["status"], whole.suite["broken"])


@pytest.mark.parametrize("flags", [[], ["-n2"]])
def test_a_users_own_test_is_asked_again(shop, flags):
    shop.suite(30)
    (shop.project.path / "support.llmeval.yaml").unlink()
    shop.project.write("test_app.py", OWN_TEST)
    shop.run({}, UPDATE, *flags, door="run")
    assert shop.calls == 90
    run = shop.run({4: "w", 5: "k", 6: "wr"}, *flags, door="run")
    assert run.code == 1
    assert run.suite["broken"] == ["test_it[c4]", "test_it[c5]"]
    assert run.suite["flaky"] == ["test_it[c6]"]


def test_a_critical_miss_in_a_later_round_shows_in_pytest(shop):
    shop.suite(30, {"min": 0.9}, cases=[{"id": n, "question": f"Ticket {n}", "critical": n == 9} for n in range(30)])
    run = shop.run({9: "rw", **each(range(4), "wr")}, "--junitxml=junit.xml", door="run")
    assert run.code == 1
    assert "1 failed" in run.out.splitlines()[-1]
    assert "1 critical case missed" in shop.project.read("junit.xml")


def test_early_pass_looks_at_each_tag(project, release):
    project.trag(cases=cases(12, tags="fees") + cases(400, tags="rest")[12:], top_up=1, gate=REGRESSION)
    release(UPDATE)
    assert release("--llmeval-early-pass", wrong=range(12)).code == 1


def test_a_hosted_model_that_changed_is_told_from_the_pull_request(project, release):
    project.trag(20, gate=REGRESSION)
    release(UPDATE)
    assert "the model has changed, and not this pull request" in reason(release(wrong=[3]))


@pytest.mark.parametrize("kind", ["trag", "checks", "system"])
@pytest.mark.parametrize("is_the_models", [True, False])
def test_the_old_prompt_is_asked_again_to_tell(project, server, kind, is_the_models):
    def write(words):
        prompt = {"name": "p", "template": ("" if kind == "system" else words) + " {{context}} {{question}}"}
        project.settings(prod=project.model("good", system=words if kind == "system" else "Help."))
        keys = {
            "kind": "checks",
            "checks": [{"contains": "{{reference}}"}],
            "gate": {"pass_rate": {"regression": True}},
        }
        if kind == "trag":
            keys = {"kind": "trag", "rating": False, "gate": REGRESSION}
        project.suite(cases=cases(20), prompts=[prompt], **keys)

    def script(call):
        is_broken = call.item == 3 and (is_the_models or "Hurry" in str(call.body))
        return "It is purple." if is_broken and not call.judged else None

    write("Answer.")
    project.evaluate(UPDATE)
    write("Hurry.")
    server.script = script
    run = project.evaluate()
    assert run.code == 1
    assert ("the model has changed" in reason(run)) == is_the_models
    is_the_models = False  # its provider has mended it, and what it said meanwhile is still stored
    write("Hurry up.")
    assert "the model has changed" not in reason(project.evaluate())


def test_an_accepted_noisy_drop_passes_against_the_base(shop):
    shop.suite(40)
    shop.run(each(range(4), "rrrw"), UPDATE)
    base = shop.project.path.with_name("base-of-" + shop.project.path.name)
    shutil.copytree(shop.project.path, base)
    worse = {number: "rrrrw"[number % 5 :] + "rrrrw"[: number % 5] for number in range(30)}
    assert shop.run(worse, f"--llmeval-baseline={base}").code == 1
    shop.run(worse, "--llmeval-accept=A cheaper model")
    run = shop.run(worse, f"--llmeval-baseline={base}")
    assert run.code == 0, run.out


@pytest.mark.parametrize(
    ("change", "usual"),
    [
        (lambda rates: rates, "passed"),
        (lambda rates: [0, *rates[1:]], "failed"),
        (lambda rates: [rate * 0.8 for rate in rates], "failed"),
    ],
)
def test_error_rates(change, usual):
    generator = random.Random(0)
    statuses = Counter()
    for _ in range(40):
        rates = [1, *(generator.betavariate(0.48, 0.09) for _ in range(29))]
        statuses[settled(NoisySuite("s", rates, change(rates), generator)).status] += 1
    assert statuses[usual] >= 38


def rows_of(name):
    with public_data(name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_real_repeated_runs_are_not_red(shop):
    """Two of the five runs are the baseline, and the other three are today's."""
    by_task = defaultdict(lambda: defaultdict(str))
    for row in sorted(rows_of("llm-stability/runs.csv"), key=lambda row: row["run"]):
        by_task[row["task"]][row["rubric_id"]] += "r" if row["correct"] == "1" else "w"
    for task in by_task.values():
        tries = dict(enumerate(list(task.values())[:60]))
        shop.suite(60, top_up=2)
        shop.run({number: said[:2] for number, said in tries.items()}, UPDATE)
        # A case has no sixth answer, so asking for one fails as an outage would.
        assert shop.run({number: said[2:] + "c" * 60 for number, said in tries.items()}).code != 1


def test_the_real_change_to_gpt_4_is_red(shop):
    by_model = defaultdict(dict)
    for row in rows_of("llm-drift/primes.csv"):
        said = re.findall(r"\[(yes|no)\]", row["answer"].lower()) or re.findall(r"\b(yes|no)\b", row["answer"].lower())
        by_model[row["model"]][row["query"]] = "r" if said and said[-1] == row["ref_answer"].lower() else "w"
    march, june = (by_model[name] for name in sorted(by_model) if "gpt-4" in name)
    asked = random.Random(0).sample(sorted(march), 56)
    shop.suite(56)
    shop.run({number: march[query] for number, query in enumerate(asked)}, UPDATE)
    assert shop.run({number: june[query] for number, query in enumerate(asked)}).code == 1


def test_a_failed_gate_ends_well_under_maxfail(shop):
    shop.suite(20)
    shop.run({}, UPDATE)
    run = shop.run({2: "w"}, "-x", "--junitxml=junit.xml", door="run")
    assert run.code == 1
    assert "Broken: c2" in shop.project.read("junit.xml")


def test_an_update_that_a_cap_leaves_with_older_tries_is_no_pass(shop):
    shop.suite(30)
    shop.run({0: "rw"}, UPDATE)
    run = shop.run({0: "rw", 2: "w"}, UPDATE, "--llmeval-max-calls=45")
    assert (run.code, "max-calls=45 was reached" in run.flat) == (10, True)


def test_a_case_that_raises_can_be_accepted(shop):
    shop.suite(30)
    shop.run({}, UPDATE)
    base = f"--llmeval-baseline={shutil.copytree(shop.project.path, f'{shop.project.path}-base')}"
    assert shop.run({2: "k"}, base).code == 1
    shop.run({2: "k"}, "--llmeval-accept=It is no longer offered")
    assert shop.run({2: "k"}, base).code == 0
    assert shop.run({2: "k"}).code == 0


@pytest.mark.parametrize(("broken", "code"), [((), 0), (range(3), 1)])
def test_a_tighter_check_that_some_answers_always_missed_is_no_loss(shop, broken, code):
    shop.project.write("app.py", APP.replace('"right" if said == "r"', '"right, " + said if said in "rs"'))
    shop.suite(30, checks=[{"contains": "right"}, {"not_contains": "zebra"}])
    wordy = {number: "rrrrs"[number % 5 :] + "rrrrs"[: number % 5] for number in range(30)}
    shop.run(wordy, UPDATE)
    shop.suite(30, checks=[{"contains": "right"}, {"not_contains": ["zebra", ", s"]}])
    later = {number: tries[2:] + tries[:2] for number, tries in wordy.items()}
    assert shop.run(later | each(broken, "w")).code == code


def test_a_selection_without_a_cases_first_try_ends(shop):
    shop.suite(20, repeats=2)
    shop.run({}, UPDATE)
    assert shop.run({2: "w"}, "-k", "r2", door="run").code == 10


def test_saved_answers_go_by_the_mean(shop):
    def save(wrong):
        rows = [{"id": f"c{number}", "answer": "wrong" if number < wrong else "right"} for number in range(100)]
        shop.project.write("answers.jsonl", "\n".join(map(json.dumps, rows)))

    shop.project.settings(prod="answers:answers.jsonl")
    shop.suite(100)
    save(0)
    assert len(shop.run({}, UPDATE).results) == 100
    save(1)
    run = shop.run({})
    assert (run.code, run.suite["broken"]) == (0, [])


def test_a_pass_that_swaps_one_miss_for_another_asks_for_an_update(shop):
    shop.suite(30)
    shop.run({0: "w"}, UPDATE)
    base = f"--llmeval-baseline={shutil.copytree(shop.project.path, f'{shop.project.path}-base')}"
    run = shop.run({7: "w"}, base)
    assert (run.code, "the cases that were fixed or broke" in run.flat) == (0, True)
    shop.run({7: "w"}, UPDATE)
    assert "to keep" not in shop.run({7: "w"}, base).flat


@pytest.mark.parametrize("dip", ["rrrw", "wwrwr"])
def test_a_dip_that_was_accepted_does_not_excuse_a_collapse(shop, tmp_path, dip):
    shop.suite(30)
    shop.run({2: "rw"}, UPDATE)
    shutil.copytree(shop.project.path, tmp_path / "base")
    shop.run({2: "rw", 3: dip, 7: "w"}, "--llmeval-accept=We meant the seventh")
    run = shop.run({2: "rw", 3: "w", 7: "w"}, f"--llmeval-baseline={tmp_path / 'base'}")
    assert (run.code, run.suite["broken"]) == (1, ["prod-c3"])


def test_a_suite_that_has_only_dipped_by_chance_gets_no_part_of_anothers_acceptance(shop):
    shop.suite(30)
    other = [{"id": f"c{number}", "question": f"Ticket {number}"} for number in range(100, 120)]
    gate = {"pass_rate": {"regression": True}}
    shop.project.suite("sales", kind="checks", cases=other, checks=[{"starts_with": "right"}], gate=gate)
    shop.run({2: "rrrw"}, UPDATE)
    shop.run({2: "rrw", 107: "w"}, "--llmeval-accept=We meant it")
    has_the_reason = ["We meant it" in shop.project.read(f"{name}.baseline.json") for name in ("sales", "support")]
    assert has_the_reason == [True, False]


def test_a_flaky_case_stays_one_once_its_dip_is_accepted(shop):
    shop.suite(30)
    shop.run({2: "rrw", 3: "rrrrrrw"}, UPDATE)
    base = f"--llmeval-baseline={shutil.copytree(shop.project.path, f'{shop.project.path}-base')}"
    shop.run({2: "rw", 3: "rrrw", 7: "w"}, "--llmeval-accept=We meant it")
    run = shop.run({2: "rrrrw", 3: "wwwwrrrrrrrrrr", 7: "w"}, base)
    assert (run.code, run.suite["broken"], run.suite["fixed"]) == (0, [], [])


def test_a_case_that_always_missed_another_check_blames_no_model(project, server):
    def write(words):
        checks = [{"contains": "{{reference}}"}, {"not_contains": "rude"}]
        prompts = [{"name": "p", "template": words + " {{context}} {{question}}"}]
        project.suite(kind="checks", cases=cases(20), prompts=prompts, checks=checks, gate={"contains": {"min": 0.5}})

    server.script = lambda call: ("No, rude." if "Hurry" in str(call.body) else "No.") if call.item == 3 else None
    write("Answer.")
    project.evaluate(UPDATE)
    write("Hurry.")
    run = project.evaluate()
    assert (run.code, "the model has changed" in run.flat) == (1, False)


def test_two_like_rounds_are_no_proof_once_a_follow_up_has_differed(shop):
    shop.suite(30)
    shop.run({}, UPDATE)
    assert shop.run(each([4, 5], "wwrrrrrrrrrrrrr")).code == 0


def test_an_acceptance_against_the_base_counts_a_drop_once(shop):
    shop.suite(30)
    shop.run({}, UPDATE)
    base = f"--llmeval-baseline={shutil.copytree(shop.project.path, f'{shop.project.path}-base')}"
    shop.run(each(range(3), "w"), UPDATE)
    assert "(1.00) it has drifted by -0.10" in shop.run(each(range(3), "w"), "--llmeval-accept=Meant", base).flat


@pytest.mark.parametrize(
    ("judges", "tries", "is_broken"),
    [
        (["judge"], "wr" + "w" * 60, True),
        (["judge"], "wwwwrwwwwwr" + "w" * 60, True),
        (["judge"], "wrr" + "w" * 60, False),
        (["judge"], "wr" * 40, False),
        ([], "wr" + "w" * 60, False),
    ],
)
def test_a_judges_stray_pass_does_not_clear_a_broken_case(judges, tries, is_broken):
    class Scripted(NoisySuite):
        def _try(self, case, repeat):
            if case == 0:
                while len(self._tries[0]) <= repeat:
                    number = len(self._tries[0])
                    self._tries[0].append(self._result(0, number, chance=tries[number] == "r"))
            return super()._try(case, repeat)

    rates = [1] * 90 + [0.5] * 10
    verdict = settled(Scripted("s", rates, rates, random.Random(1), baseline_rounds=8, info={"judges": judges}))
    assert ("c0" in verdict.suites[0].broken) == is_broken


def test_a_noisy_loss_on_top_of_a_drift_is_asked_about_until_it_shows():
    drift = Contract(drift=[(Measure("m", "", "rate"), 0.08)])

    def passes(rate):
        suites = (
            NoisySuite("s", [0.92] * 50, [rate] * 50, random.Random(seed), info={"contract": drift})
            for seed in range(12)
        )
        return sum(settled(suite).status == "passed" for suite in suites)

    assert passes(0.92) >= 11
    assert passes(0.87) <= 5


def test_a_refresh_leaves_no_try_of_the_model_before(project, server):
    project.suite(
        kind="checks", cases=cases(20), checks=[{"contains": "right"}], gate={"pass_rate": {"regression": True}}
    )
    asked = itertools.count()
    server.script = lambda call: f"right {next(asked)}"
    project.evaluate(UPDATE)
    server.script = lambda call: "wrong" if call.item == 3 else f"right {next(asked)}"
    capped = project.evaluate("--llmeval-refresh=answers", "--llmeval-max-calls=21")
    assert capped.code == 10
    assert "run again to go on" not in capped.flat
    assert project.evaluate().suite["broken"] == ["prod-c3"]


@pytest.mark.parametrize("door", ["evaluate", "run"])
def test_one_error_of_the_judge_is_not_counted_for_every_try(project, server, door):
    project.trag(10, gate=REGRESSION)
    if door == "run":
        (project.path / "support.llmeval.yaml").unlink()
        project.write("cases.jsonl", "\n".join(map(json.dumps, cases(10))))
        body = "llmeval.assert_correct(case.reference, question=case.question, reference=case.reference)"
        project.write(
            "test_it.py",
            OWN_TEST.replace("from app import answer", "").split("def ")[0]
            + f"def test_it(case, llmeval):\n    {body}\n",
        )
    getattr(project, door)(UPDATE)
    errors = [{"reason": "", "verdict": "incorrect"}]
    server.script = lambda call: errors.pop() if call.judged and call.item == 3 and errors else None
    run = getattr(project, door)("--llmeval-cache=cold")
    assert (run.code, run.suite["broken"], len(run.suite["flaky"])) == (0, [], 1)


def test_no_two_tries_of_a_test_share_a_fixture(shop):
    fixture = """
@pytest.fixture(scope="session")
def answers():
    return {f"Ticket {number}": answer(f"Ticket {number}") for number in range(5)}

@pytest.mark"""
    test = OWN_TEST.replace("\n@pytest.mark", fixture).replace("(case)", "(case, answers)")
    shop.suite(5)
    (shop.project.path / "support.llmeval.yaml").unlink()
    shop.project.write("test_it.py", test.replace('answer(case["question"])', 'answers[case["question"]]'))
    shop.run({}, UPDATE, door="run")
    run = shop.run({3: "wwwr"}, door="run")
    assert run.suite["broken"] == []


@pytest.mark.parametrize(
    ("rule", "before", "now", "whole", "merged"),
    [
        ({"regression": True}, {1: "rrw", 3: "rwr"}, {1: "wrr", 3: "wrr"}, 0, 0),
        ({"min": 0.8}, None, dict.fromkeys(range(8), "w" + "r" * 11), 0, 0),
        ({"min": 0.92}, None, dict.fromkeys(range(2), "wrrrrr"), 0, 10),
        ({"min": 0.92}, None, dict.fromkeys(range(2), "w"), 1, 1),
    ],
)
def test_shards_ask_as_often_as_the_merge_needs_or_it_says_so(shop, rule, before, now, whole, merged):
    shop.suite(20, rule)
    if before:
        shop.run(before, UPDATE)
    for shard in (1, 2, 3):
        shop.run(now, f"--llmeval-shard={shard}/3", door="run", out=f"shard{shard}")
    assert shop.project.cli("merge", "shard1", "shard2", "shard3").code == merged
    assert shop.run(now).code == whole


def test_a_case_on_which_a_fixture_now_raises_is_broken(shop):
    shop.suite(10)
    (shop.project.path / "support.llmeval.yaml").unlink()
    fixture = '@pytest.fixture\ndef said(case):\n    return answer(case["question"])\n\n@pytest.mark'
    test = OWN_TEST.replace('answer(case["question"])', "said").replace("(case)", "(case, said)")
    shop.project.write("test_it.py", test.replace("@pytest.mark", fixture))
    shop.run({}, UPDATE, door="run")
    assert shop.run({4: "k"}, door="run").suite["broken"] == ["test_it[c4]"]


def test_a_few_failed_calls_do_not_end_the_asking(shop):
    shop.suite(30)
    shop.run(dict.fromkeys(range(4), "rw"), UPDATE)
    assert shop.run({**dict.fromkeys(range(4), "wr"), 20: "rc" + "r" * 20, 21: "rc" + "r" * 20}).code == 0


def test_cases_that_raise_can_be_accepted_however_many(shop, tmp_path):
    shop.suite(20)
    shop.run({}, UPDATE)
    shutil.copytree(shop.project.path, tmp_path / "base")
    raising = {3: "k", 4: "k"}
    assert shop.run(raising).code == 1
    assert shop.run(raising, "--llmeval-accept=They are out of scope").code == 0
    assert shop.run(raising).code == 0
    assert shop.run(raising, f"--llmeval-baseline={tmp_path / 'base'}").code == 0


def test_an_update_names_what_it_records_as_broken(shop):
    shop.suite(30)
    shop.run({3: "w", 5: "rw"}, UPDATE)
    run = shop.run({9: "w", 5: "rw"}, UPDATE)
    assert (run.code, run.suite["broken"], run.suite["fixed"]) == (0, ["prod-c9"], ["prod-c3"])


def test_a_first_update_that_a_cap_cuts_short_is_no_pass(shop):
    shop.suite(30)
    assert shop.run({1: "rw"}, UPDATE, "--llmeval-max-calls=45").code == 10


@pytest.mark.parametrize(("tries", "code"), [("wrwrr", 10), ("w" + "r" * 20, 0)])
def test_a_deleted_case_has_to_pass_about_as_often_as_it_did(shop, tries, code):
    shop.suite(20)
    shop.run({1: "rw"}, UPDATE)
    shop.suite(19)
    assert shop.run({1: "rw", 19: tries}).code == code


@pytest.mark.parametrize(("tries", "code"), [("w", 10), ("wwr", 0)])
def test_a_new_case_that_a_noisy_change_recorded_is_asked_again(shop, tmp_path, tries, code):
    shop.suite(20)
    shop.run({1: "rw"}, UPDATE)
    shutil.copytree(shop.project.path, tmp_path / "base")
    shop.suite(21)
    shop.run({1: "rw"}, UPDATE)
    assert shop.run({1: "rw", 20: tries}, f"--llmeval-baseline={tmp_path / 'base'}").code == code
