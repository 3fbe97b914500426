"""Replies of the Messages and Responses protocols, each validated against its SDK's own types."""

import base64
import json
import struct
import zlib

from anthropic.types import Message, RawMessageStreamEvent
from openai.types.responses import Response as ResponsesReply
from openai.types.responses import ResponseStreamEvent
from pydantic import TypeAdapter
from server import Response, answer, judge

MESSAGE_EVENT = TypeAdapter(RawMessageStreamEvent)
RESPONSE_EVENT = TypeAdapter(ResponseStreamEvent)


def as_events(events):
    text = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Response(text, headers={"Content-Type": "text/event-stream"})


def as_bedrock_frames(events):
    def frame(event):
        payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
        fields = ((b":event-type", b"chunk"), (b":message-type", b"event"))
        headers = b"".join(struct.pack(f">B{len(k)}sBH{len(v)}s", len(k), k, 7, len(v), v) for k, v in fields)
        prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
        framed = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
        return framed + struct.pack(">I", zlib.crc32(framed))

    return Response(headers={"Content-Type": "application/vnd.amazon.eventstream"}, chunks=map(frame, events))


def message(call, text, stop="end_turn", tools=()):
    blocks = [{"type": "thinking", "thinking": "It is purple.", "signature": "s"}]
    if text:
        blocks.append({"type": "text", "text": text})
    blocks += [{"type": "tool_use", "id": f"t{n}", "name": name, "input": args} for n, (name, args) in enumerate(tools)]
    usage = {"input_tokens": 100, "output_tokens": 10, "cache_read_input_tokens": 900}
    body = {"id": "m", "type": "message", "role": "assistant", "model": "claude-sonnet-4-5", "usage": usage}
    whole = {**body, "content": blocks, "stop_reason": stop}
    Message.model_validate(whole, strict=True)
    if not (call.body.get("stream") or call.path.endswith("stream")):
        return Response(whole)
    events = [{"type": "message_start", "message": {**body, "content": [], "usage": {**usage, "output_tokens": 1}}}]
    for index, block in enumerate(blocks):
        empty, delta = {
            "thinking": ({"thinking": ""}, {"type": "thinking_delta", "thinking": block.get("thinking")}),
            "text": ({"text": ""}, {"type": "text_delta", "text": text}),
            "tool_use": ({"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block.get("input"))}),
        }[block["type"]]
        events += [
            {"type": "content_block_start", "index": index, "content_block": block | empty},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    events += [{"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 10}}]
    events += [{"type": "message_stop"}]
    for event in events:
        MESSAGE_EVENT.validate_python(event)
    return as_bedrock_frames(events) if call.path.endswith("stream") else as_events(events)


def response(call, text, incomplete=None, tools=()):
    part = {"type": "output_text", "text": text, "annotations": []}
    items = [{"type": "reasoning", "id": "r", "summary": [{"type": "summary_text", "text": "It is purple."}]}]
    if text:
        items.append({"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [part]})
    items += [
        {"type": "function_call", "call_id": f"t{n}", "name": name, "arguments": json.dumps(args)}
        for n, (name, args) in enumerate(tools)
    ]
    usage = {"input_tokens": 1000, "output_tokens": 10, "total_tokens": 1010}
    usage |= {"input_tokens_details": {"cached_tokens": 900, "cache_write_tokens": 0}}
    usage |= {"output_tokens_details": {"reasoning_tokens": 5}}
    whole = {"id": "r", "object": "response", "created_at": 1, "model": "gpt-4o-mini", "output": items, "usage": usage}
    whole |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "status": "completed"}
    if incomplete:
        whole |= {"status": "incomplete", "incomplete_details": {"reason": incomplete}}
    ResponsesReply.model_validate(whole)
    if not call.body.get("stream"):
        return Response(whole)
    place = {"item_id": "m", "output_index": 1, "content_index": 0, "logprobs": []}
    events = [
        {"type": "response.output_text.delta", "delta": text, "sequence_number": 0, **place},
        {"type": f"response.{whole['status']}", "response": whole, "sequence_number": 1},
    ]
    for event in events:
        RESPONSE_EVENT.validate_python(event)
    return as_events(events)


def in_its_protocol(call):
    call.body.setdefault("model", "good")  # the clouds have it in the path
    text = json.dumps(judge(call)) if call.judged else answer(call)
    if call.path.endswith("responses"):
        return response(call, text)
    return message(call, text)
