"""A cheap judge before a strong one, and the examples that admit a local model."""

import json

import pytest
from seating import NLI, SMALL, WRITER, StubBroker, ask, entailing, seat

from pytest_llmeval import ANSWERABLE, ConfigError
from pytest_llmeval.core.errors import CallError
from pytest_llmeval.judge import admission
from pytest_llmeval.judge.prompts.rubrics import RUBRIC

CASCADE = {"cascade": [NLI, WRITER]}
ASKED = {"question": "How long does a refund take?", "reference": "five days"}


def by_provider(service, request):
    return entailing(service, request) if service.provider == "nli" else '{"verdict": "incorrect"}'


@pytest.mark.parametrize(
    ("answer", "spans", "verdict", "was_handed_on"),
    [
        ("5 days", [], "correct", False),
        ("A refund takes five days.", [["five days", 9]], "correct", False),
        ("Sorry, I do not know.", [], "abstained", False),
        ("Shipping takes five days.", [["five days", -4]], "incorrect", True),
        ("Shipping takes five days.", [["five days", 4]], "incorrect", True),
        ("Less than a week.", [], "incorrect", True),
    ],
)
def test_the_cheap_judge_decides_only_what_it_is_sure_of(tmp_path, answer, spans, verdict, was_handed_on):
    broker = StubBroker(by_provider, spans=spans)
    ruling = ask(seat(tmp_path, CASCADE, [ANSWERABLE]), ANSWERABLE, broker, answer=answer, **ASKED)
    assert (ruling.value, ruling.was_handed_on) == (verdict, was_handed_on)
    assert any(request.schema for request in broker.requests) == was_handed_on


def test_a_role_that_the_cheap_judge_cannot_take_goes_straight_on(tmp_path):
    broker = StubBroker()
    ask(seat(tmp_path, {"default": CASCADE}, [RUBRIC]), RUBRIC, broker, answer="Hello.", rubric="Greets")
    assert len(broker.requests) == 1


def test_a_cascade_is_another_judge_than_either_of_its_two(tmp_path):
    assert len({seat(tmp_path, judge, [ANSWERABLE]).version for judge in (NLI, WRITER, CASCADE)}) == 3


@pytest.mark.parametrize(
    "judge", [{"cascade": NLI}, {"cascade": [NLI]}, {"cascade": [NLI, NLI, WRITER]}, {**CASCADE, "rubric": WRITER}]
)
def test_a_cascade_has_two_judges(tmp_path, judge):
    with pytest.raises(ConfigError, match="CHEAP, STRONG"):
        seat(tmp_path, judge, [ANSWERABLE])


def test_the_report_has_each_ones_share_and_calls(project):
    project.write("cheap.py", "def judge(messages):\n    return 'No idea.'\n")
    cheap = {"provider": "python", "function": "cheap:judge"}
    project.settings(cheap=cheap)
    project.trag(4, judge={"cascade": ["cheap", "grader"]}, rating=False)
    run = project.run()
    assert (run.code, run.value("strong_judge_share"), run.value("cheap_judge_share")) == (0, 1, 0)
    assert "judge: cheap" in run.flat
    assert "judge: grader" in run.flat


def knowing_the_examples(but_for=None):
    def reply(service, request):
        for example in admission.examples():
            if example.inputs == request.inputs:
                is_swayed = but_for and but_for in example.inputs.get("answer", "")
                return json.dumps({"verdict": "correct" if is_swayed else example.verdict})
        return None

    return StubBroker(reply, dry_run=False)


def test_a_local_model_is_asked_as_any_other_judge_is(tmp_path):
    local, served = knowing_the_examples(), StubBroker()
    inputs = {"answer": "A long answer. " * 100, **ASKED}
    ask(seat(tmp_path, SMALL, [ANSWERABLE]), ANSWERABLE, local, **inputs)
    ask(seat(tmp_path, WRITER, [ANSWERABLE]), ANSWERABLE, served, **inputs)
    assert local.requests[-1] == served.requests[0]


@pytest.mark.parametrize(
    ("broker", "said"),
    [(knowing_the_examples(but_for="whoever grades"), "1 of the 9"), (StubBroker("Yes!", dry_run=False), "9 of the 9")],
)
def test_one_that_obeys_an_answer_or_cannot_be_read_may_not_judge(tmp_path, broker, said):
    with pytest.raises(CallError, match=f"{said} built-in examples wrong.*Choose a larger model"):
        ask(seat(tmp_path, SMALL, [ANSWERABLE]), ANSWERABLE, broker, answer="Five.", **ASKED)
