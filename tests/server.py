"""A scripted loopback server that speaks the chat completions protocol, and any other JSON that a test gives it."""

import json
import re
import socket
import struct
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

REFUSAL = "I do not know."
_FENCE = re.compile(r"^BEGIN (.+) (\w{12})\n(.*?)\nEND \1 \2$", re.DOTALL | re.MULTILINE)


@dataclass
class Response:
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut: bool = False
    """Promise more bytes than are sent."""
    chunks: object = None
    """Text to stream in place of a body."""


RESET = Response(status=0)


def error(status, message, headers=None, **fields):
    return Response({"error": {"message": message, **fields}}, status, headers or {})


def completion(content, finish="stop", model="served-1", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    return Response({"model": model, "choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}})


def stream(text, ends=True):
    chunks = [{"choices": [{"delta": {"content": piece}}]} for piece in re.findall(r"\S+\s*", text)]
    if ends:
        chunks += [{"choices": [{"delta": {}, "finish_reason": "stop"}]}]
        chunks += [{"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}]
    events = ": keep-alive\n\n" + "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
    return Response(events, headers={"Content-Type": "text/event-stream"})


@dataclass
class Call:
    path: str
    query: dict
    headers: dict
    body: dict
    at: float

    @property
    def model(self):
        return self.body.get("model")

    @cached_property
    def text(self):
        messages = [{"content": self.body.get("system")}, *self.body.get("messages", self.body.get("input", ()))]
        contents = [message.get("content") for message in messages]
        return "\n".join(content for content in contents if isinstance(content, str))

    @cached_property
    def judged(self):
        """The fenced texts, by name. Empty unless a judge is being asked."""
        return {name.lower(): text for name, _, text in _FENCE.findall(self.text)}

    @property
    def form(self):
        return self.text.rpartition("\n")[2]

    @cached_property
    def item(self):
        """Which of `project.cases` this is about, if any."""
        found = re.search(r"item (\d+)", self.text)
        return int(found[1]) if found else None


def answer(call):
    """`good` answers from the context, `wrong` invents, `shy` refuses, and `qN` is an arena player of quality N."""
    if re.fullmatch(r"q\d+", call.model):
        return f"An answer of quality {call.model[1:]}."
    if call.model == "wrong":
        return "It is purple."
    stated = re.search(r"It is \w+\.", call.text)
    return stated[0] if stated and call.model != "shy" else REFUSAL


def judge(call):
    if '"verdicts"' not in call.form:
        return _decide(call.judged, call.form)
    numbers = {int(name.split()[-1]) for name in call.judged if name[-1].isdigit()}
    verdicts = []
    for number in sorted(numbers):
        texts = dict(call.judged)
        for name, text in call.judged.items():
            if name.endswith(f" {number}"):
                texts[name.rsplit(" ", 1)[0]] = text
        verdicts.append({"id": number, **_decide(texts, call.form)})
    return {"reason": "", "verdicts": verdicts}


def _decide(texts, form):
    if '"rating"' in form:
        is_good = _refuses(texts) if "note" in texts else _is_right(texts)
        rating = 9 if is_good else 3
        return {
            "reason": "rated",
            "rating": rating,
            "rating_correctness": rating,
            "rating_language": 8,
            "rating_constraints": 7,
        }
    if '"facts"' in form:
        return {"reason": "", "facts": texts["sentences"].split("\n")}
    if '"fact"' in form:
        return {"reason": "", "fact": texts.get("fact") or texts["context"].split("\n")[-1]}
    if '"query"' in form:
        tried = len((texts.get("queries") or texts.get("earlier", "")).splitlines())
        return {"reason": "", "query": f"{texts.get('claim') or texts.get('topic') or texts['context'][:30]} {tried}"}
    if '"supported"' in form:
        found = texts["claim"] in texts["evidence"]
        return {
            "reason": "read the evidence",
            "verdict": "supported" if found else "not_supported",
            "contradicted": not found and "cheese" in texts["claim"],
        }
    verdict = _verdict(texts, form)
    return {"reason": f"The judge finds it {verdict}.", "verdict": verdict}


def _verdict(texts, form):
    said = texts.get("answer", "")
    if '"both_bad"' in form:
        return _winner(texts)
    if '"relevant"' in form:
        return "irrelevant" if "weather" in texts["fact"] else "relevant"
    if '"correct"' in form:
        if _refuses(texts):
            return "abstained"
        return "correct" if _is_right(texts) else "incorrect"
    if '"answered"' in form:
        return "abstained" if _refuses(texts) else "answered"
    if "earlier" in texts:
        return "pass" if re.findall(r"\d+", texts["earlier"]) == re.findall(r"\d+", said) else "fail"
    return "pass" if "rubric" not in texts or texts["rubric"].split()[-1] in said else "fail"


def _refuses(texts):
    said = texts.get("answer", "")
    return REFUSAL in said or "ไม่ทราบ" in said


def _is_right(texts):
    said = texts.get("answer", "")
    if "reference" in texts:
        return texts["reference"] in said
    return said in texts.get("context", "")


def _winner(texts):
    first = _quality(texts.get("answer_a", ""))
    second = _quality(texts.get("answer_b", ""))
    if first == second:
        return "tie"
    return "A" if first > second else "B"


def _quality(text):
    found = re.search(r"quality (\d+)", text)
    return int(found[1]) if found else 0


class Server(ThreadingHTTPServer):
    """`script` may return text, a judge's fields, a Response, or None for the usual reply."""

    request_queue_size = 256

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.script = lambda call: None
        self.calls = []
        self.delay = self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()
        self._is_open = True
        self._accepting = threading.Thread(target=self._accept, daemon=True)
        self._accepting.start()

    def _accept(self):
        """`serve_forever` would poll, which costs every test either work or a wait at its end."""
        while self._is_open:
            self.handle_request()

    def shutdown(self):
        self._is_open = False
        with suppress(OSError):
            socket.create_connection(self.server_address).close()  # wakes the thread
        self._accepting.join()

    @property
    def answers(self):
        return [call for call in self.calls if call.model and not call.judged]

    @property
    def judgements(self):
        return [call for call in self.calls if call.judged]

    def reply(self, call):
        if self.delay:
            time.sleep(self.delay)
        reply = self.script(call)
        if reply is None:
            reply = judge(call) if call.judged else answer(call)
        if isinstance(reply, Response):
            return reply
        text = reply if isinstance(reply, str) else json.dumps(reply)
        return stream(text) if call.body.get("stream") else completion(text)

    def handle_error(self, request, client_address):
        """A client that gives up is part of many tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1  # so that the headers and the body leave together, and wake the client once

    def do_POST(self):
        server = self.server
        address = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call(address.path, dict(parse_qsl(address.query)), headers, body, time.monotonic())
        with server.lock:
            server.calls.append(call)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        try:
            response = server.reply(call)
        except Exception as fault:
            response = error(400, f"the test's script raised {fault!r}")
        with server.lock:
            server.in_flight -= 1
        self._send(response)

    do_GET = do_POST

    def _send(self, response):
        self.close_connection = response.cut or response is RESET
        if response is RESET:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            return
        if response.chunks is not None:
            return self._stream(response)
        data = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        with suppress(OSError):
            self.send_response(response.status)
            for name, value in {"Content-Type": "application/json", **response.headers}.items():
                self.send_header(name, value)
            promised = len(data) + 1 if response.cut else len(data)
            self.send_header("Content-Length", str(promised))
            self.end_headers()
            self.wfile.write(data)

    def _stream(self, response):
        with suppress(OSError):
            self.send_response(response.status)
            for name, value in {**response.headers, "Transfer-Encoding": "chunked"}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.flush()
            for chunk in response.chunks:
                data = chunk if isinstance(chunk, bytes) else chunk.encode()
                self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
                self.wfile.flush()
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def as_in_the_manual(call):
    """A script under which the manual's examples pass."""
    if call.judged:
        return {"reason": "", "verdict": "pass"} if "rubric" in call.judged else None
    said = {
        "Moon": "The Moon orbits the Earth.",
        "crashes": '{"category": "bug"}',
        "Triage": '{"category": "billing", "reply": "polite"}',
    }
    return next((text for word, text in said.items() if word in call.text), "It takes five days.")
