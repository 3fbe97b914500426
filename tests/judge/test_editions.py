"""The editions of the judge prompts, and the judge's version."""

import asyncio
from dataclasses import replace

import pytest
from seating import NLI, SMALL, WRITER, StubBroker, ask, seat

from pytest_llmeval import ANSWERABLE, ConfigError, Judgement
from pytest_llmeval.core.text import digest
from pytest_llmeval.judge import editions, versions
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.prompts import answers, battles, facts, rubrics
from pytest_llmeval.kinds.checks.simulation import USER
from pytest_llmeval.tools.generate import longfact, trag

FOR_ANY_JUDGE = [
    *(ANSWERABLE, answers.UNANSWERABLE, battles.BATTLE, facts.ABSTENTION, facts.SPLIT, facts.EXTRACT, facts.REVISE),
    *(facts.RELEVANCE, facts.QUERY, facts.SUPPORT, facts.FAITHFUL),
]
BUILT_IN = [
    *FOR_ANY_JUDGE,
    *(answers.RATING, rubrics.RUBRIC, rubrics.SNAPSHOT, USER),
    *trag.JUDGEMENTS,
    *longfact.PROMPTS.values(),
]
BRIEF = Judgement("brief", "Pass the answer if it wastes no words.", inputs=("answer",), labels=("pass", "fail"))
OWN_PROMPT = {"answerable": "Mark {{answer}} strictly."}
SEATINGS = {
    "writer": (WRITER, BUILT_IN, None),
    "small": (SMALL, BUILT_IN, None),
    "nli": (NLI, FOR_ANY_JUDGE, None),
    "panel": ([WRITER, SMALL, NLI], FOR_ANY_JUDGE, None),
    "own judgement": (WRITER, [BRIEF], None),
    "borrowed instructions": (WRITER, [replace(ANSWERABLE, name="mine", labels=("correct", "wrong"))], None),
    "own prompt": (WRITER, [ANSWERABLE], OWN_PROMPT),
}
# For each seating, what release 0.1.0 gave: its version less an NLI judge's method, and a hash of `requests_of`.
RELEASED = {
    "writer": ("15e04d2bd6", "35435cc990c0b360"),
    "nli": ("86475d7f65", "a07f751cc64ac3e5"),
    "own judgement": ("0c774a0c49", "389be3f6cd72d682"),
    "borrowed instructions": ("30b8072afe", "c31ef25fbf58a40b"),
    "own prompt": ("2d9fb9ca8c", "095f4f4c13a0fcba"),
}


def seated(folder, seating, **keywords):
    return seat(folder, *SEATINGS[seating], **keywords)


def requests_of(panels, judgements):
    """Each judgement is asked with all of its inputs, and each that gives a verdict also as a batch."""
    broker = StubBroker()
    judge = Judge(broker, panels)

    async def ask_all():
        for judgement in judgements:
            inputs = {name: f"The {name}." for name in judgement.inputs}
            await judge.ask(judgement, inputs)
            if judgement.field == "verdict":
                await judge.ask_each(judgement, {}, [inputs, inputs])

    asyncio.run(ask_all())
    return broker.requests + broker.looked_up


def hash_of(requests):
    sent = {digest(r.messages, r.inputs, r.schema, r.choices, None, None) for r in requests}
    return digest(sorted(sent))


@pytest.fixture(autouse=True)
def _usual_endpoint(monkeypatch):
    """A judge's address is part of its version."""
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)


@pytest.mark.parametrize("seating", RELEASED)
def test_the_first_edition_has_the_released_version_and_requests(tmp_path, seating):
    version, requests = RELEASED[seating]
    panels = seated(tmp_path, seating, edition=editions.FIRST)
    assert panels.version.removesuffix(panels.method_suffix) == version
    assert hash_of(requests_of(panels, SEATINGS[seating][1])) == requests


def test_a_later_edition_needs_only_the_files_that_it_changes(tmp_path, second_edition):
    second_edition({"instructions/answerable.txt": "Grade it anew."})
    first = StubBroker()
    second = StubBroker()
    ask(seat(tmp_path, WRITER, [ANSWERABLE], edition=1), ANSWERABLE, first, answer="Five.")
    ask(seat(tmp_path, WRITER, [ANSWERABLE]), ANSWERABLE, second, answer="Five.")
    system, prompt = first.requests[0].messages
    assert editions.latest() == 2
    assert prompt["content"].startswith("Grade the answer to the question.")
    reworded = prompt["content"].replace(str(ANSWERABLE.instructions), "Grade it anew.")
    assert second.requests[0].messages == [system, {**prompt, "content": reworded}]


WRITTEN = SEATINGS.keys() - {"nli"}


@pytest.mark.parametrize(
    ("file", "text", "changed"),
    [
        ("system.txt", "You are a fair judge.", WRITTEN),
        ("batch.txt", "Judge all {{count}}.", WRITTEN),
        ("reply_format.yaml", "{line: 'JSON: {{form}}', choice: '{{labels}}', scale: n, other: x}", WRITTEN),
        ("instructions/answerable.txt", "Grade it.", {"writer", "small", "panel", "borrowed instructions"}),
    ],
)
def test_rewording_changes_the_version_of_just_those_who_are_sent_it(tmp_path, second_edition, file, text, changed):
    second_edition({file: text})
    first = {name: seated(tmp_path, name, edition=1).version for name in SEATINGS}
    assert {name for name in SEATINGS if seated(tmp_path, name).version != first[name]} == changed
    assert first["writer"] == RELEASED["writer"][0]


@pytest.mark.parametrize(
    ("reader", "seating"),
    [
        ("WRITTEN_READER", "writer"),
        ("WRITTEN_READER", "own judgement"),
        ("LOCAL_WRITER", "small"),
        ("NLI_READER", "nli"),
    ],
)
def test_another_reader_is_another_version(tmp_path, monkeypatch, reader, seating):
    before = seated(tmp_path, seating).version
    monkeypatch.setattr(versions, reader, 99)
    assert seated(tmp_path, seating).version != before


def test_rewording_a_note_changes_the_version(tmp_path, second_edition):
    second_edition({"instructions/rating_unanswerable.txt": "It cannot be answered."})
    assert seated(tmp_path, "writer").version != RELEASED["writer"][0]


def test_own_instructions_count_in_a_later_edition_too(tmp_path, second_edition):
    second_edition({"system.txt": "You are a fair judge."})
    reworded = replace(BRIEF, instructions="Pass it if it is short.")
    assert seat(tmp_path, WRITER, [BRIEF]).version != seat(tmp_path, WRITER, [reworded]).version


@pytest.mark.parametrize("edition", [1, 2])
def test_every_request_names_its_edition(tmp_path, second_edition, edition):
    second_edition({"system.txt": "You are a fair judge."})
    for seating in ("writer", "small", "nli"):
        requests = requests_of(seated(tmp_path, seating, edition=edition), SEATINGS[seating][1])
        assert {request.edition for request in requests} == {edition}


def test_an_edition_that_this_release_lacks_calls_for_an_upgrade(tmp_path):
    with pytest.raises(ConfigError, match=r"suite\.yaml: edition 99 .* Upgrade pytest-llmeval"):
        seat(tmp_path, WRITER, [ANSWERABLE], edition=99)


def test_a_whole_verdict_is_found_under_the_first_editions_prompt_and_is_not_judged_again(tmp_path, second_edition):
    second_edition({"system.txt": "You are a fair judge."})
    panels = seat(tmp_path, NLI, [ANSWERABLE]).scoring_with(None, {})
    broker = StubBroker(whole_verdict='{"verdict": "correct"}')
    judging = Judging(Judge(broker, panels))
    assert asyncio.run(judging.ask(ANSWERABLE, answer="Five.")).value == "correct"
    assert broker.looked_up[0].messages[0]["content"].startswith("You are an impartial evaluator.")
    assert broker.requests == []
    assert panels.version == judging.judge_version + panels.method_suffix != judging.judge_version


def test_the_search_and_a_kinds_keys_join_the_version_before_its_suffix(tmp_path):
    panels = seated(tmp_path, "nli")
    judges, suffix = panels.version.split("+")
    joined = digest(judges, ["local"], {"method": "fast"}, length=10)
    assert panels.scoring_with(["local"], {"method": "fast"}).version == f"{joined}+{suffix}"
