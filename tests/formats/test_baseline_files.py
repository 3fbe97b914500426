"""A baseline's two files: what each holds, when a line changes, and what damage costs. The cases are model-written."""

import json
from dataclasses import replace

import pytest
from records import result

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.formats import baseline as stored_format
from pytest_llmeval.formats.baseline import read_baseline, write_baseline
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.battle import Battle, Bout
from pytest_llmeval.model.contract import Acceptance, CheckTerms, Loss, LossKind, Measure, Terms
from pytest_llmeval.model.names import public_case
from pytest_llmeval.model.provenance import Provenance
from pytest_llmeval.model.result import Result, id_of_repeat
from pytest_llmeval.model.rule import Rule
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.setup import Aspect, Part, Recorded
from pytest_llmeval.model.transcript import steps_of_calls

LOSS = Loss(LossKind.WORSE, "rate", "prod", cases={"c1": 0.0, "c2": "ab12"})
CONTRACT = Baseline(
    "s",
    recorded=Recorded("2026-01-02", "abc1234", {Part(Aspect.PROMPT, "v1"): "Hi", Part(Aspect.FILES, "prod"): "x"}, 1),
    terms=Terms({"rate": [Rule(min=0.9), Rule(regression=True)]}, 0.1, (CheckTerms("short", {"max_words": 9}, False),)),
    acceptances=(Acceptance("It is cheaper.", "2026-01-02", [LOSS], "a1"),),
    unaccepted=(Loss(LossKind.CHECK_REMOVED, "polite"),),
    drift={Measure("prod", "", "rate"): 0.25},
    conflicts=("c9",),
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "s.baseline.json"


@pytest.fixture
def answers(tmp_path):
    return tmp_path / "s.answers.baseline.json"


def tries(case, *scores, **fields):
    made = []
    for repeat, score in enumerate(scores):
        made.append(result(case, score, repeat, id=id_of_repeat(f"prod-c{case}", 0, repeat), **fields))
    return made


def baseline_of(*results, **fields):
    return replace(CONTRACT, results={each.id: each for each in results}, **fields)


def answering(**fields):
    return tries(0, 1, answers=[replace(Sample("Yes.", "prod/c0", "prod", "c0"), **fields)])[0]


def calling(call_id, **arguments):
    return steps_of_calls([{"id": call_id, "name": "find", "args": arguments, "result": "found"}])


def battle(text="Because."):
    bout = Bout(Battle("a", "b", "model_a", "q1", "legal", 8, 3), "c1", "Why zebras?", ("A", "B"), is_unseated=True)
    said = [Sample(text, "a/c1", "a", "c1"), Sample("No.", "b/c1", "b", "c1")]
    return Result("s", "a-vs-b-1", "a-vs-b-1", "a", "b", outcome="good", answers=said, bouts=(bout,))


def test_all_that_is_stored_is_read_back(path):
    whole = tries(
        0,
        *(0.0, 1.0, None, 1.0),
        question="ทำไม",
        critical=True,
        groups={"tag": ["Fees"]},
        provenance=Provenance("case", "ref", {}, "judge", {"correct": "a"}, {"grader": "v1"}, None, {"short": "b"}),
        data={"verdict": "correct"},
        blame="retrieval",
        judge_said=False,
        skipped_metrics=("rate",),
        timeouts={"prod": 5.0},
        left_out=("faithful",),
        best_scores={"rate": 1.0},
        has_unknown_groups=True,
    )
    baseline = baseline_of(*whole, tries(1, 1, 1, 1)[2], battle(), cases={"c0": {"question": "ทำไม"}})
    write_baseline(path, baseline)
    assert read_baseline(path) == baseline


@pytest.mark.parametrize("rules", [None, {}])
def test_no_gate_is_told_from_one_that_only_reports(path, rules):
    write_baseline(path, baseline_of(terms=Terms(rules)))
    assert read_baseline(path).terms == Terms(rules)


def test_both_files_open_after_a_formatter(path, answers):
    baseline = baseline_of(*tries(0, 1, 0))
    write_baseline(path, baseline)
    for file in (path, answers):
        file.write_text(json.dumps(json.loads(file.read_text()), indent=2, sort_keys=True))
    assert read_baseline(path) == baseline


def test_the_first_file_holds_no_text(path):
    worded = result(0, 1, id="prod-my_zebra-0a1b2c3d4e", question="My zebra", groups={"owner": ["zebra"]})
    worded.case = "0a1b2c3d4e"
    worded.data = {"verdict": "zebra"}
    worded.answers = [Sample("zebra", context=["zebra"], asked="zebra", steps=calling("1", animal="zebra"))]
    alone = Result("s", "test_it[zebra]", "test_it[zebra]", "test", outcome="good")
    of_a_case = result(1, 1, id="test_it[c1-zebra]")
    loss = replace(LOSS, cases={alone.case: 0.0})
    write_baseline(path, baseline_of(worded, alone, of_a_case, battle(), unaccepted=[loss], conflicts=["t[zebra]"]))
    assert "zebra" not in path.read_text()


def test_neither_file_holds_personal_data(path, answers):
    email = "somchai@example.com"
    worded = result(0, 1, id="prod-i_am_somchai_example_com-0a1b2c3d4e", question=f"I am {email}")
    worded.case = "0a1b2c3d4e"
    worded.answers = [Sample(email, context=[email], asked=email, steps=calling("1", access_token="somchai"))]
    named = result(1, 1, id=f"prod-{email}", groups={"user": [email]}, data={"to": email})
    named.case = email
    named.answers = [Sample("Yes.", f"prod/{email}", "prod", email)]
    baseline = baseline_of(
        worded,
        named,
        recorded=Recorded(setup={Part(Aspect.PROMPT, "v1"): email}),
        terms=Terms(checks=[CheckTerms("signed", {"contains": email})]),
        cases={worded.case: {"question": email}, email: {"question": "Why?"}},
    )
    write_baseline(path, baseline)
    assert "somchai" not in path.read_text() + answers.read_text()
    assert read_baseline(path).terms.checks == (CheckTerms("signed", None),)


@pytest.mark.parametrize("case", ["c1", "a@example.com", "test_it[a b]", "0812345678"])
def test_a_public_id_is_its_own_public_form(case):
    assert public_case(public_case(case)) == public_case(case)


def test_a_masked_answer_keeps_its_fingerprint(path):
    said = answering(text="Write to a@example.com.")
    write_baseline(path, baseline_of(said))
    write_baseline(path, read_baseline(path))
    assert read_baseline(path).results[said.id].answers[0].withheld == said.answers[0].fingerprint


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (tries(0, 1, 0, 0), tries(0, 0, 1, 0)),
        (tries(0, 1), tries(0, 1.0, blame="retrieval", data={"verdict": "x"})),
        ([answering(seconds=1, cost=1)], [answering(text="Indeed.", seconds=2, cost=2)]),
        (tries(0, 1, groups={"tag": ["a", "B"]}), tries(0, 1, groups={"tag": ["b", "a"]})),
    ],
)
def test_a_line_changes_only_with_its_case_or_its_scores(path, before, now):
    write_baseline(path, baseline_of(*before))
    text = path.read_text()
    write_baseline(path, baseline_of(*now, recorded=replace(CONTRACT.recorded, date="2027-01-01")))
    assert path.read_text() == text


def test_new_times_and_call_ids_rewrite_no_answer(path, answers):
    write_baseline(path, baseline_of(answering(seconds=1, steps=calling("call_x"))))
    text = answers.read_text()
    write_baseline(path, baseline_of(answering(seconds=2, steps=calling("call_y"))))
    assert answers.read_text() == text


def test_times_that_a_rule_compares_need_no_answers(path, answers):
    terms = Terms({"latency_p95": [Rule(regression=True)]})
    write_baseline(path, baseline_of(answering(seconds=2, cost=3), terms=terms))
    answers.unlink()
    [answer] = read_baseline(path).results["prod-c0"].answers
    assert answer.seconds == 2
    assert answer.cost is None


def test_a_battle_needs_no_answers(path, answers):
    write_baseline(path, baseline_of(battle()))
    answers.unlink()
    [read] = read_baseline(path).results.values()
    assert [answer.fingerprint for answer in read.answers] == [answer.fingerprint for answer in battle().answers]
    assert read.bouts[0].battle.winner == "model_a"


def test_without_answers_the_tries_are_not_sorted_by_score(path, answers):
    results = []
    for case in range(20):
        results += tries(case, 0, 1)
    write_baseline(path, baseline_of(*results, conflicts=()))
    answers.unlink()
    read = read_baseline(path).results
    assert {read[f"prod-c{case}"].outcome for case in range(20)} == {"good", "bad"}
    assert read_baseline(path).results == read


def test_missing_answers_are_neither_lost_nor_invented(path, answers):
    baseline = baseline_of(*tries(0, 1, 0), battle(), cases={"c0": {"question": "Why?"}})
    write_baseline(path, baseline)
    text = answers.read_text()
    answers.unlink()
    without = read_baseline(path)
    write_baseline(path, without)
    assert [each.answer for each in read_baseline(path).results.values()] == [None] * 3
    answers.write_text(text)
    write_baseline(path, replace(without, recorded=baseline.recorded))
    assert read_baseline(path) == baseline


@pytest.mark.parametrize(
    ("damaged", "shown"),
    [
        (lambda old, new: old, ["answer 1", None]),
        (lambda old, new: new + old, ["answer 1", "answer 0"]),
        (lambda old, new: f"<<<<<<< HEAD\n{old}=======\n{new}>>>>>>> other\n", ["answer 1", "answer 0"]),
        (lambda old, new: new.replace('answer 0"', "\n"), ["answer 1", None]),
        (lambda old, new: new.replace('"answer 0"', "5"), ["answer 1", None]),
        (lambda old, new: new.replace('"place": 0', '"place": 7'), [None, None]),
        (lambda old, new: "\x00[", [None, None]),
    ],
)
def test_damage_to_the_answers_costs_only_those_answers(path, answers, damaged, shown):
    write_baseline(path, baseline_of(*tries(0, 1), *tries(1, 1)))
    old = answers.read_text()
    write_baseline(path, baseline_of(*tries(0, 1), *tries(1, 0)))
    answers.write_text(damaged(old, answers.read_text()))
    read = read_baseline(path).results.values()
    assert [each.outcome for each in read] == ["good", "bad"]
    assert [each.answer for each in read] == shown


@pytest.mark.parametrize(("writes", "answer"), [(1, "answer 1"), (2, "answer 0")])
def test_an_interruption_loses_nothing(path, monkeypatch, writes, answer):
    write_baseline(path, baseline_of(*tries(0, 1)))
    made = []

    def write_text(file, text):
        if len(made) == writes:
            raise KeyboardInterrupt
        made.append(file.write_text(text))

    monkeypatch.setattr(stored_format, "write_text", write_text)
    with pytest.raises(KeyboardInterrupt):
        write_baseline(path, baseline_of(*tries(0, 0)))
    assert read_baseline(path).results["prod-c0"].answer == answer


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("tries", [{"count": 1, "outcome": "fine"}]),
        ("tries", [{"count": 0, "outcome": "good"}]),
        ("tries", [{"count": 1, "outcome": "good", "scores": {"rate": "high"}}]),
        ("fingerprints", {"inputs": "a"}),
        ("best", {"rate": "high"}),
    ],
)
def test_a_damaged_value_is_named(path, key, value):
    write_baseline(path, baseline_of(*tries(0, 1)))
    stored = json.loads(path.read_text())
    stored["cases"][0][key] = value
    path.write_text(json.dumps(stored))
    with pytest.raises(ConfigError, match=f"case c0: `{key}` is damaged"):
        read_baseline(path)


def test_a_first_file_that_is_cut_short_is_refused(path):
    write_baseline(path, baseline_of(*tries(0, 1), *tries(1, 1)))
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-3]))
    with pytest.raises(ConfigError, match="damaged"):
        read_baseline(path)


def write_format_2(path, *lines):
    usual = {"id": "prod-c0", "case": "c0", "model": "prod", "outcome": "good", "scores": {"rate": 1.0}}
    cases = "\n".join(json.dumps(usual | line) for line in lines)
    path.write_text(f'{{"format": 2, "suite": "s", "recorded": [\n], "cases": [\n{cases}\n]}}\n')


@pytest.mark.parametrize(
    ("other", "conflicts"),
    [({"outcome": "bad", "scores": {"rate": 0.0}}, ("c0",)), ({"answers": [{"text": "Other words."}]}, ())],
)
def test_format_2_with_a_case_twice(path, other, conflicts):
    write_format_2(path, {}, other)
    read = read_baseline(path)
    assert read.conflicts == conflicts
    assert len(read.results) == 1 - len(conflicts)


def test_format_2_gives_best_scores_and_drift(path):
    fallen = {"id": "prod-c0-r2", "repeat": 1, "scores": {"rate": 0.0}, "data": {"best": {"rate": 1.0}}}
    write_format_2(path, {}, fallen, {"id": "prod-c1", "case": "c1"})
    read = read_baseline(path)
    assert [each.best_scores for each in read.results.values()] == [{"rate": 1.0}, {"rate": 1.0}, None]
    assert read.drift == {Measure("prod", "", "rate"): 0.25}
