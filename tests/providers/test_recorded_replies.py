"""Replays real replies of hosted models, from a public data set, and reads each a second time by plain lookups."""

import asyncio
import json

import pytest
from jmespath import search
from project import public_data

from pytest_llmeval.core.errors import CallError, RateLimited, Refused
from pytest_llmeval.providers.failures import classify
from pytest_llmeval.providers.hosted.chat import Chat
from pytest_llmeval.providers.hosted.messages import Messages
from pytest_llmeval.providers.hosted.responses import Responses

DIALECTS = {"chat": Chat(), "messages": Messages(), "responses": Responses()}
IN_A_BODY = {
    "chat": {
        "text": "[choices[0].message.content][] | map(&not_null(text, @), @)",
        "names": "choices[0].message.tool_calls[].function.name",
        "arguments": "choices[0].message.tool_calls[].function.arguments",
        "input": "[usage.prompt_tokens]",
        "output": "usage.completion_tokens",
        "total": "usage.total_tokens",
    },
    "messages": {
        "text": "content[?type=='text'].text",
        "names": "content[?type=='tool_use'].name",
        "arguments": "content[?type=='tool_use'].to_string(input)",
        "input": "usage.[input_tokens, cache_read_input_tokens, cache_creation_input_tokens]",
        "output": "usage.output_tokens",
    },
    "responses": {
        "text": "output[?type=='message' && phase!='commentary'].content[].text",
        "names": "output[?type=='function_call'].name",
        "arguments": "output[?type=='function_call'].arguments",
        "input": "[usage.input_tokens]",
        "output": "usage.output_tokens",
    },
}
IN_A_STREAM = {
    "chat": {
        "text": "[].choices[0].delta.content | [] | map(&not_null(text, @), @)",
        "names": "[].choices[0].delta.tool_calls[].function.name",
        "arguments": "[].choices[0].delta.tool_calls[].function.arguments",
        "input": "[[].usage.prompt_tokens | [-1]]",
        "output": "[].usage.completion_tokens | [-1]",
    },
    "messages": {
        "text": "[?delta.type=='text_delta'].delta.text",
        "names": "[?content_block.type=='tool_use'].content_block.name",
        "output": "[].usage.output_tokens | [-1]",
    },
    "responses": {
        "text": "[].item | [?type=='message' && phase!='commentary'].content[].text",
        "names": "[?type=='response.output_item.done' && item.type=='function_call'].item.name",
        "arguments": "[?type=='response.function_call_arguments.delta'].delta",
        "input": "[[].response.usage.input_tokens | [-1]]",
        "output": "[].response.usage.output_tokens | [-1]",
    },
}


@pytest.fixture(scope="module")
def rows():
    with (public_data("recorded-replies") / "replies.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def events_in(body):
    data = [line.removeprefix("data:").strip() for line in body.split("\n") if line.startswith("data:")]
    return [{"type": "done"} if each == "[DONE]" else json.loads(each) for each in data]


def assembled(dialect, events):
    async def arriving():
        for event in events:
            yield event

    return asyncio.run(dialect.assemble(arriving(), lambda: None))


def texts_in(found):
    return [each for each in found or () if isinstance(each, str) and each]


def differences(row):
    dialect = DIALECTS[row["api"]]
    is_stream = "event-stream" in row["content_type"]
    body = events_in(row["body"]) if is_stream else json.loads(row["body"])
    lookups = (IN_A_STREAM if is_stream else IN_A_BODY)[row["api"]]
    found = {name: search(lookup, body) for name, lookup in lookups.items()}
    text = "".join(texts_in(found["text"]))
    names = texts_in(found["names"])
    try:
        reply = dialect.read(assembled(dialect, body) if is_stream else body)
    except CallError as error:
        has_failed = is_stream and any("error" in event for event in body)
        return [f"refused: {error}"] if (text or names) and not has_failed else []
    calls = reply.tool_calls or []
    pairs = {
        "text": ("".join(reply.text.split()), "".join(text.split())),
        "names": ([call["name"] for call in calls], names),
    }
    if "input" in found:
        pairs["tokens"] = ((reply.input_tokens, reply.output_tokens), tokens_in(found))
    else:
        pairs["tokens"] = (reply.output_tokens, found["output"])
    if "arguments" in found:
        pairs["arguments"] = ([call["args"] for call in calls if call["args"]], objects_in(found["arguments"]))
    return [f"{name}: {ours!r:.80} for {theirs!r:.80}" for name, (ours, theirs) in pairs.items() if ours != theirs]


def tokens_in(found):
    """No prompt is free, so a count of 0 is no count. What the total has beyond the two is hidden reasoning."""
    given = sum(count or 0 for count in found["input"] or ())
    if not given:
        return None, None
    return given, max(found["output"], (found.get("total") or 0) - given)


def objects_in(pieces):
    """Those that are not empty, of JSON objects written one after another."""
    rest = "".join(texts_in(pieces))
    objects = []
    while rest.strip():
        each, end = json.JSONDecoder().raw_decode(rest.lstrip())
        objects.append(each)
        rest = rest.lstrip()[end:]
    return [each for each in objects if each]


def test_answers_calls_and_tokens(rows):
    edited_by_hand = '"status": "complete",'
    answered = [row for row in rows if row["status"] == 200 and edited_by_hand not in row["body"]]
    assert len(answered) > 1000
    assert {row["source"]: found for row in answered if (found := differences(row))} == {}


def test_the_class_of_each_error(rows):
    failed = [row for row in rows if row["status"] != 200]
    classes = {(row["status"], type(classify(row["status"], row["body"], {}))) for row in failed}
    assert classes == {(400, Refused), (404, Refused), (429, RateLimited)}
