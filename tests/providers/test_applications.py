"""The user's own function, service or saved answers as the model under test."""

import asyncio
import json
from functools import partial

import pytest
from project import cases, public_data
from server import Response, completion

from pytest_llmeval.core.errors import CallError
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Request
from pytest_llmeval.model.function_call import FunctionCall
from pytest_llmeval.providers.apps.answers import AnswersOptions, SavedAnswers
from pytest_llmeval.providers.apps.function import accepted_arguments, call_function
from pytest_llmeval.providers.apps.returned import read_returned

FUNCTIONS = {
    "sync": "def answer(context):\n    return context\n",
    "async": "import asyncio\nasync def answer(*, case):\n    await asyncio.sleep(0)\n    return case['reference']\n",
    "everything": "def answer(**given):\n"
    "    assert sorted(given) == ['case', 'context', 'history', 'messages', 'question']\n"
    "    return given['messages'][-1]['content']\n",
}


@pytest.mark.parametrize("run_in", ["engine", "worker"])
@pytest.mark.parametrize("source", FUNCTIONS.values(), ids=FUNCTIONS)
def test_a_function_takes_what_it_declares(project, source, run_in):
    project.write("app/rag.py", source)
    project.settings(prod={"provider": "python", "function": "app.rag:answer", "run_in": run_in})
    project.suite(kind="trag", cases=cases(2))
    run = project.run()
    assert run.code == 0
    assert [result["prompt"] for result in run.results] == ["plain", "plain"]


def test_the_judge_sees_the_context_that_the_application_retrieved(project, server):
    project.write(
        "app.py",
        "def answer(question):\n    return {'answer': 'v0x', 'context': ['found one', {'text': 'found two'}]}\n",
    )
    project.settings(prod="python:app:answer")
    project.trag(1)
    assert project.run().code == 0
    assert server.judgements[0].judged["context"] == "found one\n\nfound two"


@pytest.mark.parametrize(
    ("function", "in_session", "expected"),
    [
        (lambda context, question: "", False, ["question", "context"]),
        (lambda question, top_k=3: "", False, ["question"]),
        (lambda question, session=None: "", False, ["question"]),
        (lambda question, session=None: "", True, ["question", "session"]),
        (lambda session: "", False, ["session"]),
        (partial(lambda question, context: "", context="ours"), False, ["question"]),
    ],
)
def test_the_arguments_that_a_function_takes(function, in_session, expected):
    assert accepted_arguments(function, in_session) == expected


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (lambda question: None, "returned NoneType"),
        (lambda question: pytest.skip("not now"), "not now"),
        (lambda query: "", "it needs 'query'"),
    ],
)
def test_whatever_stops_a_function_comes_back_as_an_error(function, said):
    outcome = call_function(FunctionCall(function, ".", {"question": "Why?"}))
    assert said in outcome.reason


def test_a_function_that_breaks_leaves_the_case_unscored(project):
    project.write("app.py", "def answer(question):\n    raise KeyError('index')\n")
    project.settings(prod="python:app:answer")
    project.trag(1)
    run = project.run()
    assert run.code == 10
    assert "KeyError at app.py:2" in run.results[0]["reason"]


def test_an_application_is_reused_only_with_a_version_or_dependencies(project):
    project.write("app.py", "def answer(context):\n    return context\n")
    project.write("prompts/a.md", "one")
    project.trag(1)

    def source(**options):
        project.settings(prod={"provider": "python", "function": "app:answer", **options})
        return project.run().results[0]["answers"][0]["source"]

    assert [source(), source()] == ["fresh", "fresh"]
    assert [source(version="1"), source(version="1"), source(version="2")] == ["fresh", "stored", "fresh"]
    assert [source(depends_on="prompts/*"), source(depends_on="prompts/*")] == ["fresh", "stored"]
    project.write("prompts/a.md", "two")
    assert source(depends_on="prompts/*") == "fresh"


@pytest.mark.parametrize("method", ["POST", "GET"])
def test_a_json_service(project, server, method):
    question = 'Is "{{context}}" & ค่ะ?\n'.strip()
    reply = Response({"data": [{"text": "It is v0x."}], "hits": [{"body": "one"}, {"body": "two"}]})
    server.script = lambda call: reply if call.path == "/ask" else None
    template = {"q": "Q: {{question}}", "turns": "{{history}}", "id": "{{case.id}}"}
    paths = {"answer": "data.0.text", "context": "hits.body"}
    project.settings(
        prod={"provider": "http", "url": f"{server.url}/ask?v=2", "method": method, "body": template, **paths}
    )
    project.trag(cases=cases(1, question=question))
    assert project.run().code == 0
    sent = server.calls[0].body | server.calls[0].query
    assert sent == {"q": f"Q: {question}", "turns": [] if method == "POST" else "[]", "id": "c0", "v": "2"}
    assert server.judgements[0].judged["context"] == "one\n\ntwo"


def test_a_wrong_path_shows_the_reply(project, server):
    server.script = lambda call: Response({"output": "hello"})
    project.settings(prod=f"http:{server.url}/ask")
    project.trag(1)
    assert """no answer at 'answer' in {"output": "hello"}""" in project.run().results[0]["reason"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", json.dumps({"question": "What is item 0?", "answer": "v0x"})),
        ("a.csv", "id,response\nc0,v0x\n"),
        ("a.csv", "question,model,answer\nWhat is item 0?,other,no\nWhat is item 0?,prod,v0x\n"),
        ("q_and_as.csv", ",question,other,prod\n0,What is item 0?,no,v0x\n1,What is item 1?,no,NaN\n"),
        ("a.jsonl", json.dumps({"question_id": "c0", "model_id": "x", "choices": [{"turns": ["v0x", "later"]}]})),
    ],
)
def test_saved_answers_are_found_by_id_or_by_question(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    saved = SavedAnswers("prod", "answers", AnswersOptions(file=name), Place("settings", tmp_path))
    answered, missing = (Request([], {"case": case, "question": case["question"]}) for case in cases(2))
    reply = asyncio.run(saved.call(answered))
    assert reply.text == "v0x"
    assert reply.seconds is None
    with pytest.raises(CallError, match="has no answer to this case"):
        asyncio.run(saved.call(missing))


def test_saved_answers_have_no_latency_and_a_missing_one_is_unscored(project):
    project.write("a.csv", "id,response\nc0,v0x\n")
    project.settings(prod="answers:a.csv")
    project.trag(2)
    run = project.run()
    assert [result["outcome"] for result in run.results] == ["good", "unscored"]
    assert run.value("latency_p50") is None


def test_mt_bench_files_run_unconverted(project):
    folder = public_data("mt-bench")
    project.settings(prod=f"answers:{folder / 'gpt-4.jsonl'}", rival=project.model("q1"))
    project.suite(
        kind="arena",
        models=["prod", "rival"],
        cases=str(folder / "question.jsonl"),
        matchmaking="all_questions",
        gate="report",
        max_unscored=1,
    )
    assert project.run().suite["details"]["battles"] == 30


def test_an_async_application_has_one_loop(project):
    source = "import asyncio\nasync def answer(context):\n    return f'{context} {id(asyncio.get_running_loop())}'\n"
    project.write("app.py", source)
    project.settings(prod="python:app:answer")
    project.trag(16)
    assert len({result["answer"].split()[-1] for result in project.spawn().results}) == 1


def test_two_applications_of_one_name_are_refused(project):
    for folder in "ab":
        project.write(f"{folder}/app.py", "def answer(context):\n    return context\n")
        project.write(f"{folder}/llmeval.yaml", {"models": {"prod": "python:app:answer"}, "judge": project.model("j")})
        project.trag(1, name=f"{folder}/support")
    run = project.run()
    assert run.code == 4
    assert "Rename one" in run.out


@pytest.mark.parametrize(
    ("calls", "roles"),
    [([], ["user", "assistant"]), ([{"name": "find", "result": "x"}], ["user", "assistant", "tool", "assistant"])],
)
def test_tool_calls_join_messages_that_show_none(calls, roles):
    messages = [{"role": "user", "content": "Why?"}, {"role": "assistant", "content": "Because."}]
    reply = read_returned({"messages": messages, "tool_calls": calls}, is_agent=True)
    assert [step["role"] for step in reply.steps] == roles
    assert reply.text == "Because."


def test_a_body_takes_a_column_with_a_thai_name(project, server):
    server.script = lambda call: completion("Yes.")
    body = {"q": "{{case.ไทย}}"}
    project.settings(prod={"provider": "http", "url": server.url, "body": body, "answer": "choices.0.message.content"})
    project.suite(kind="checks", models=["prod"], cases=[{"question": "Q", "ไทย": "ก"}], checks=[{"contains": "Yes"}])
    project.evaluate()
    assert server.calls[0].body == {"q": "ก"}
