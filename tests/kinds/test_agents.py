"""Conversations and agents."""

import json

import pytest
from project import UPDATE, public_data
from protocols import message, response
from server import Response, completion, error

from pytest_llmeval import evaluate

TURNS = [
    {"user": "Where is A1?", "checks": [{"contains": "turn 1"}]},
    {"user": "Cancel it.", "checks": [{"contains": "turn 2"}]},
]
STATEFUL = """
import collections, pathlib
seen = collections.Counter()
def answer(messages, session):
    seen[session] += 1
    if pathlib.Path("down").exists() and seen[session] == 2:
        raise OSError("down")
    open("calls", "a").write("x")
    return f"turn {seen[session]} of {len(messages)} messages"
"""


def tool_call(name, args):
    return {"id": "t0", "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}


def calling(name, args):
    return completion(None, "tool_calls", tool_calls=[tool_call(name, args)])


def test_a_stateful_application_is_never_resumed_from_the_middle(project):
    project.write("app.py", STATEFUL)
    project.settings(prod={"provider": "python", "function": "app:answer", "version": "1"})
    project.suite(kind="checks", cases=[{"id": "a", "turns": TURNS}], checks=[{"rubric": "Has 3 messages"}])
    down = project.write("down", "")
    assert project.run().code == 10
    down.unlink()
    for _ in range(2):
        run = project.run()
        assert run.code == 0
        assert run.results[0]["answer"] == "turn 2 of 3 messages"
        assert project.read("calls") == "xxx"
    assert run.metric("pass_rate")["n"] == 1


def test_each_conversation_with_a_service_has_a_session_of_its_own(project, server):
    def script(call):
        turn = [made.body["id"] for made in server.calls].count(call.body["id"])
        return Response({"answer": f"turn {turn}", "tool_calls": [{"name": "look"}], "cost": 0.5})

    server.script = script
    body = {"text": "{{question}}", "id": "{{session}}"}
    project.settings(prod={"provider": "http", "url": server.url, "body": body})
    project.suite(
        kind="checks", cases=[{"id": n, "turns": TURNS} for n in "ab"], checks=[{"max_tool_calls": 2}], repeats=2
    )
    run = project.evaluate()
    assert run.code == 0
    assert len({call.body["id"] for call in server.calls}) == 4
    assert run.report["usage"][0]["spent"] == 4


CALL = {"id": "c", "name": "get", "args": {"id": "A1"}}
SHAPES = {
    "plain": {"answer": "Done.", "tool_calls": [{**CALL, "result": "found"}]},
    "chat": [
        {"role": "user", "content": "Well?"},
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"id": "c", "function": {"name": "get", "arguments": '{"id": "A1"}'}}],
        },
        {"role": "tool", "tool_call_id": "c", "content": "found"},
        {"role": "assistant", "content": "Done."},
    ],
    "responses": [
        {"type": "reasoning", "summary": []},
        {"type": "function_call", "id": "other", "call_id": "c", "name": "get", "arguments": '{"id": "A1"}'},
        {"type": "function_call_output", "call_id": "c", "output": "found"},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]},
    ],
    "anthropic": [
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "get", "input": CALL["args"]}]},
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "c", "content": [{"type": "text", "text": "found"}]}],
        },
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "Done."}]},
    ],
    "langchain": [
        {"type": "ai", "data": {"content": "", "tool_calls": [CALL]}},
        {"type": "tool", "content": "found", "tool_call_id": "c"},
        {"type": "ai", "content": "Done."},
    ],
    "pydantic-ai": [
        {"kind": "response", "parts": [{"part_kind": "tool-call", "tool_name": "get", "args": CALL["args"]}]},
        {"kind": "request", "parts": [{"part_kind": "tool-return", "tool_name": "get", "content": "found"}]},
        {"kind": "response", "parts": [{"part_kind": "text", "content": "Done."}]},
    ],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_transcript_live_and_saved(project, shape):
    record = SHAPES[shape] if shape == "plain" else {"messages": SHAPES[shape]}
    project.write("saved.jsonl", json.dumps({"id": "a", **record}))
    wanted = [{"name": "get", "args": {"id": "A1"}, "result": "found"}]
    checks = [{"equals": "Done."}, {"python": lambda answer, case: answer.tool_calls == wanted}]
    suite = {"kind": "checks", "cases": [{"id": "a", "question": "Well?"}], "checks": checks}
    assert evaluate(suite, models={"live": lambda: record, "saved": "answers:saved.jsonl"})


MADE = [{"name": "get", "args": {"id": "A1", "n": 2}}, {"name": "get", "args": {"id": "B2"}}, {"name": "pay"}]


@pytest.mark.parametrize(
    ("check", "failure"),
    [
        ({"tools": ["get", {"name": "get", "args": {"id": "A1", "n": 2.0}}]}, ""),
        ({"tools": ["get", "get", "get"]}, "The nearest was pay(): another tool"),
        ({"tools": [{"name": "get", "args": {"id": "A1", "n": "2"}}]}, '`n` is 2, not "2"'),
        ({"tools": [{"name": "get", "args": {"id": {"one_of": ["B2", "C"]}, "n": {"one_of": [None]}}}]}, ""),
        ({"tools": ["get", "pay"], "in_order": True}, ""),
        ({"tools": ["pay", "get"], "in_order": True}, "to call pay, then get"),
        ({"tools": ["get", "pay"], "only": True}, "to call only get, pay"),
        ({"not_tools": ["delete", "pay"]}, "not to call delete or pay, and got pay()"),
        ({"not_tools": [{"name": "get", "args": {"id": "C"}}]}, ""),
        ({"max_tool_calls": 2}, "at most 2 tool calls, and got 3"),
    ],
)
def test_tool_checks(project, check, failure):
    suite = {"kind": "checks", "cases": [{"question": "Well?"}], "checks": [check]}
    [result] = evaluate(suite, models={"app": lambda: {"answer": "", "tool_calls": MADE}}).results
    assert result["outcome"] == ("bad" if failure else "good")
    assert failure in result["reason"]


def test_calls_that_cannot_be_seen_are_no_pass_and_expected_tools_is_a_check(project):
    suite = {"kind": "checks", "cases": [{"question": "Well?"}], "checks": [{"not_tools": "delete"}]}
    for returned in ("Done.", {"answer": "Done.", "messages": [{"odd": "delete"}]}):
        assert evaluate(suite, models={"app": lambda returned=returned: returned}).status == "inconclusive"
    suite["cases"][0]["expected_tools"] = "get, refund"
    assert evaluate(suite, models={"app": lambda: {"answer": "", "tool_calls": MADE}}).status == "failed"


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("protocol", ["messages", "responses"])
def test_a_bare_model_gets_definitions_and_scripted_results(project, server, protocol, stream):
    reply = {"messages": message, "responses": response}[protocol]
    server.script = lambda call: (
        reply(call, "It has shipped.")
        if "shipped" in json.dumps(call.body)
        else reply(call, "", tools=[("orders_get", {"id": 1})])
    )
    options = {"provider": "anthropic"} if protocol == "messages" else {"api": "responses"}
    project.settings(prod=project.model("good", stream=stream, price={"call": 1}) | options)
    case = {"turns": ["Where is 1?", "Thanks."], "tool_results": {"orders.get": {"state": "shipped"}}}
    checks = [{"tools": [{"name": "orders.get", "args": {"id": 1}}], "only": True}]
    project.suite(kind="checks", cases=[case], checks=checks, tool_definitions=[{"name": "orders.get"}])
    run = project.evaluate()
    assert run.code == 0
    assert [answer["cost"] for answer in run.results[0]["answers"]] == [2, 1]
    assert server.calls[-1].body["tools"][0]["name"] == "orders_get"
    assert ("tool_use_id" if protocol == "messages" else "function_call_output") in json.dumps(server.calls[-1].body)


def test_a_model_that_never_stops_calling_has_missed(project, server):
    server.script = lambda call: calling("get", {})
    case = {"question": "Well?", "tool_results": {"get": "nothing"}}
    project.suite(
        kind="checks", cases=[case], checks=[{"tools": "get"}], tool_definitions=[{"name": "get"}], max_steps=3
    )
    assert project.evaluate().code == 1
    assert len(server.calls) == 3


def test_a_simulated_user(project, server):
    def script(call):
        if not call.judged:
            return f"Reply to {call.body['messages'][-1]['content']}"
        if "goal" not in call.judged:
            return None
        if "broken" in call.text:
            return error(400, "no")
        heard = call.judged.get("conversation", "").count("assistant:")
        return {"reason": "", "message": f"Ask {heard}", "done": heard == 2}

    server.script = script
    goals = [{"goal": "a"}, {"goal": "b", "max_turns": 1}, {"goal": "broken"}, {"goal": "c", "max_turns": 2}]
    keys = {"kind": "checks", "cases": [{"simulate": goal} for goal in goals], "max_unscored": 1, "top_up": 1}
    project.suite(**keys, checks=[{"rubric": "Says Reply"}], gate={"pass_rate": {"max_drop": 1}})
    run = project.evaluate(UPDATE)
    assert run.outcomes == ["good", "bad", "unscored", "good"]
    assert run.results[1]["reason"] == "The user's goal was not reached in 1 turn."
    assert [len(result["answers"]) for result in run.results] == [3, 1, 0, 2]
    assert [row["role"] for row in run.report["usage"]] == ["answer", "judge", "user"]
    assert any("user: Ask 1\nassistant: Reply to Ask 1" in call.judged.get("context", "") for call in server.judgements)
    project.suite(**keys, checks=[{"contains": "Ask 1"}], gate={"pass_rate": {"max_drop": 1}})
    assert [result["baseline"]["outcome"] for result in project.evaluate().results[:2]] == ["good", "bad"]


def test_tau_bench(project):
    folder = public_data("tau-bench")
    tasks = [{"id": str(task)} for task in range(50)]
    rewards = {"provider": "answers", "file": str(folder / "rewards.csv"), "columns": {"answer": "reward"}}
    suite = {"kind": "checks", "cases": tasks, "checks": [{"number": 1}], "gate": "report"}
    found = evaluate({**suite, "repeats": 4}, models={"agent": rewards})
    metrics = found.report["suites"][0]["models"]["agent"]["metrics"]
    assert [round(metrics[f"pass_hat_{k}"]["value"], 3) for k in (1, 2, 3, 4)] == [0.42, 0.273, 0.22, 0.2]
    assert metrics["pass_at_4"]["n"] == 50
    assert metrics["pass_at_4"]["low"] < 0.72
    assert metrics["pass_at_4"]["value"] == 0.72
    said = {(result["case"], result["repeat"]): result["answer"] for result in found.results}
    trials = {f"t{n}": lambda case, n=n: said[case["id"], n] for n in range(4)}
    for trial in trials:
        assert evaluate({**suite, "gate": {"pass_rate": {"against": trial}}}, models=trials).status != "failed"
    runs = str(folder / "gpt-4o-airline.json")
    checks = [{"tools": "{{info.task.actions}}"}, {"not_tools": "delete_account"}]
    keys = {"cases": runs, "checks": checks, "repeats": 4}
    results = evaluate(suite | keys, models={"agent": f"answers:{runs}"}).results
    assert len(results) == 140
    assert {result["outcome"] for result in results} == {"good", "bad"}


def accepted(values):
    """BFCL lists the values that an argument may have."""
    if not isinstance(values, list):
        return values
    return {"one_of": [accepted_value(value) for value in values]}


def accepted_value(value):
    if isinstance(value, dict):
        return {key: accepted(values) for key, values in value.items()}
    if isinstance(value, list):
        return [accepted_value(member) for member in value]
    return None if value == "" else value


def first(wanted):
    """Arguments that take the first of each choice."""
    if isinstance(wanted, list):
        return [first(member) for member in wanted]
    if not isinstance(wanted, dict):
        return wanted
    if "one_of" in wanted:
        return first(wanted["one_of"][0])
    chosen = {key: first(choices) for key, choices in wanted.items()}
    return {key: value for key, value in chosen.items() if value is not None}


def bfcl_rows(folder):
    path = public_data(f"{folder}/BFCL_v4_parallel_multiple.json")
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_bfcl(project, server):
    asked = bfcl_rows("bfcl")
    for row, answer in zip(asked, bfcl_rows("bfcl/possible_answer"), strict=True):
        row["expected_tools"] = []
        for call in answer["ground_truth"]:
            for name, arguments in call.items():
                row["expected_tools"].append({"name": name, "args": accepted_value(arguments)})
    by_question = {row["question"][0][-1]["content"].strip(): row for row in asked}

    def script(call):
        row = by_question[call.body["messages"][-1]["content"]]
        made = [tool_call(tool["name"].replace(".", "_"), first(tool["args"])) for tool in row["expected_tools"]]
        if row is asked[0]:
            del made[0]
        return completion(None, "tool_calls", tool_calls=made[::-1])

    server.script = script
    project.write("bfcl.jsonl", "\n".join(map(json.dumps, asked)))
    project.suite(kind="checks", cases="bfcl.jsonl", gate="report")
    assert project.evaluate().outcomes == ["bad"] + ["good"] * 199
    assert '"dict"' not in json.dumps(server.calls[0].body["tools"])


def test_mt_benchs_two_turns(project, server):
    folder = public_data("mt-bench")
    project.suite(kind="checks", cases=str(folder / "question.jsonl"), checks=[{"min_words": 1}], sample=2)
    assert project.evaluate().code == 0
    assert sorted(len(call.body["messages"]) for call in server.answers) == [1, 1, 3, 3]
    project.settings(saved=f"answers:{folder / 'gpt-4.jsonl'}")
    question = json.loads((folder / "question.jsonl").read_bytes().splitlines()[20])
    project.suite(kind="arena", models=["prod", "saved"], cases=[question])
    assert project.evaluate().code == 0
    assert all(question["turns"][1] in server.judgements[-1].judged[seat] for seat in ("answer_a", "answer_b"))


AGENTS = """
import os
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from pydantic_ai import Agent

def delete_account(user: str) -> str:
    "Deletes an account."
    return "deleted"

def with_langchain(messages):
    return create_agent(ChatOpenAI(model="lc"), [delete_account]).invoke({"messages": messages})

async def with_pydantic_ai(question):
    return await Agent("openai-chat:pa", tools=[delete_account]).run(question)
"""


@pytest.mark.real_models
def test_real_frameworks(project, server):
    def script(call):
        last = call.body["messages"][-1]
        reply = calling("delete_account", {"user": "me"}) if "angry" in last["content"] else completion("Done.")
        reply.body["choices"][0]["index"] = 0
        reply.body["usage"]["total_tokens"] = 110
        return Response({**reply.body, "id": "x", "object": "chat.completion", "created": 1})

    server.script = script
    project.write("agents.py", AGENTS)
    project.settings(lc="python:agents:with_langchain", pa="python:agents:with_pydantic_ai")
    rows = [{"id": "calm", "question": "Hello"}, {"id": "angry", "turns": ["Hello", "I am angry"]}]
    project.suite(kind="checks", models=["lc", "pa"], cases=rows, checks=[{"not_tools": ["delete_account"]}])
    run = project.spawn(OPENAI_BASE_URL=server.url, OPENAI_API_KEY="none")
    assert run.code == 1
    assert run.outcomes == ["good", "good", "bad", "bad"]
    for result in run.results[2:]:
        assert 'delete_account(user="me")' in result["reason"]
        assert result["answer"] == "Done."
