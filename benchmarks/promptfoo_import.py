"""Does an imported suite mean what the configuration meant to promptfoo?

Each configuration in promptfoo/configurations.txt is run by promptfoo, and is imported and run by us, on one server
that echoes what it is asked. Every request and every verdict must agree, unless the import names the line that is
marked `# listed`. It is a fault, too, if the import lists anything in a configuration that has no such mark.
The few differences that turn on a reply have no line: the import's closing note tells them, and they count apart.

PROMPTFOO_DIR names a folder in which promptfoo is installed. Without it, npm installs it. Arguments select by name.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from collections import Counter, defaultdict
from contextlib import chdir
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from common import WORK

from pytest_llmeval import evaluate
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.tools.promptfoo.writing import import_promptfoo

VERSION = "0.121.20"
HERE = Path(__file__).resolve().parent / "promptfoo"
SCRATCH = WORK / "promptfoo-import"
CONFIG = "promptfooconfig.yaml"
DEFAULTS = {"prompts": '["{{say}}"]', "providers": '["openai:chat:echo"]'}
KEYS = {"OPENAI_API_KEY": "usual-key-of-the-benchmark", "TEAM_KEY": "team-key-of-the-benchmark"}
COMPARED_HEADERS = ("authorization", "x-team")
OFFLINE = ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")
received = defaultdict(list)


class Configuration(NamedTuple):
    name: str
    files: dict[str, str]
    marked: list[str]
    """The places that the import has to list."""
    noted: str
    """A word that its closing note has to have."""


def configurations():
    _, *blocks = re.split(r"^=== ", (HERE / "configurations.txt").read_text(encoding="utf-8"), flags=re.MULTILINE)
    for block in blocks:
        heading, _, body = block.partition("\n")
        heading, _, noted = heading.partition(" # noted ")
        name, *marked = heading.replace("# listed", "").split()
        config, *others = re.split(r"^>>> (\S+)\n", body, flags=re.MULTILINE)
        marked += [f"{CONFIG}:{number}" for number, line in enumerate(config.split("\n"), 1) if "# listed" in line]
        for key, value in DEFAULTS.items():
            if not re.search(f"^{key}:", config, re.MULTILINE):
                config += f"{key}: {value}\n"
        files = dict(zip(others[::2], others[1::2], strict=True))
        yield Configuration(name, {CONFIG: config, **files}, marked, noted)


class Echo(BaseHTTPRequestHandler):
    """The path is /SIDE/CONFIGURATION/..."""

    def respond(self):
        address = urlsplit(self.path)
        _, side, name, route = address.path.split("/", 3)
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        body = json.loads(content) if content else dict(parse_qsl(address.query))
        headers = {header: self.headers.get(header) for header in COMPARED_HEADERS}
        received[side, name].append(canonical([self.command, route, headers, body]))
        reply = json.dumps(reply_to(route, body)).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST = do_PUT = respond

    def log_message(self, *arguments):
        pass


def canonical(value):
    return json.dumps(json.loads(json.dumps(value), parse_int=float), sort_keys=True, ensure_ascii=False)


def reply_to(route, body):
    if route == "ask":
        return {"data": {"replies": [{"text": str(body.get("q"))}]}}
    messages = body.get("messages")
    text = str(messages[-1]["content"]) if isinstance(messages, list) else "That is no chat."
    if body["model"] == "grader":
        text = json.dumps({"reason": "It does.", "pass": True, "score": 1, "category": "A", "verdict": "pass"})
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 5000, "completion_tokens": 5, "total_tokens": 5005}
    return {"id": "1", "object": "chat.completion", "model": body["model"], "choices": [choice], "usage": usage}


def installed_main():
    folder = Path(os.environ.get("PROMPTFOO_DIR", WORK / "promptfoo"))
    main = folder / "node_modules/promptfoo/dist/src/main.js"
    if "PROMPTFOO_DIR" not in os.environ and not main.exists():
        subprocess.run(["npm", "install", "--include=optional", "--prefix", folder, f"promptfoo@{VERSION}"], check=True)
    return main.resolve(strict=True)


def run_promptfoo(server, folders):
    """It gets none of the caller's keys or settings."""
    settings = {f"PROMPTFOO_DISABLE_{feature}": "1" for feature in OFFLINE}
    settings |= {"PROMPTFOO_CONFIG_DIR": str(SCRATCH / ".promptfoo"), "PATH": os.environ["PATH"], **KEYS}
    with (SCRATCH / "promptfoo.log").open("w") as log:
        command = ["node", HERE / "drive.mjs", installed_main(), server, *folders]
        subprocess.run(command, env=settings, stdout=log, stderr=log, check=True)


def their_verdicts(folder):
    if not (folder / "theirs.json").exists():
        sys.exit(f"promptfoo did not run {folder.name}. See {SCRATCH / 'promptfoo.log'}.")
    verdicts = []
    for result in json.loads((folder / "theirs.json").read_bytes())["results"]["results"]:
        answer = (result.get("response") or {}).get("output")
        verdicts.append(canonical([str(answer).strip(), "good" if result["success"] else "bad"]))
    return verdicts


def our_verdicts(folder, server):
    """With what the import said."""
    os.environ["SERVER"] = os.environ["OPENAI_BASE_URL"] = f"{server}/ours/{folder.name}"
    with chdir(folder):
        said = list(import_promptfoo(Path(CONFIG), Path()))
        try:
            results = evaluate("promptfoo.llmeval.yaml").results
        except ConfigError as error:
            return [f"refused: {error}"], said
    verdicts = [canonical([str(each["answer"]).strip(), each["outcome"]]) for each in results]
    return verdicts, said


def differences(theirs, ours):
    lines = [f"only promptfoo: {each}" for each in Counter(theirs) - Counter(ours)]
    return lines + [f"only we: {each}" for each in Counter(ours) - Counter(theirs)]


def outcome_of(configuration, found, listed, note):
    named = {line.split(": ")[0] for line in listed}
    if configuration.marked and named.issuperset(configuration.marked):
        return "listed"
    if found and configuration.noted and configuration.noted in note:
        return "noted"
    if found:
        return "silent difference"
    return "wrongly listed" if listed or configuration.marked else "agree"


def write(configuration):
    for name, text in {"pytest.ini": "[pytest]\n", **configuration.files}.items():
        path = SCRATCH / configuration.name / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.replace("␍", "\r").encode())
    return SCRATCH / configuration.name


def main(words):
    chosen = [each for each in configurations() if not words or any(word in each.name for word in words)]
    shutil.rmtree(SCRATCH, ignore_errors=True)
    folders = [write(configuration) for configuration in chosen]
    server = ThreadingHTTPServer(("127.0.0.1", 0), Echo)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    os.environ.update(KEYS)
    run_promptfoo(address, folders)

    counts = Counter({"agree": 0, "listed": 0, "noted": 0, "silent difference": 0, "wrongly listed": 0})
    agreed = Counter()
    for configuration, folder in zip(chosen, folders, strict=True):
        theirs = their_verdicts(folder)
        ours, said = our_verdicts(folder, address)
        listed = [line[2:] for line in said if line.startswith("- ")]
        note = " ".join(line for line in said if line.startswith("* "))
        # We send a request once, however many tests make it.
        requests = [set(received[side, folder.name]) for side in ("theirs", "ours")]
        found = differences(*requests) + differences(theirs, ours)
        outcome = outcome_of(configuration, found, listed, note)
        counts[outcome] += 1
        if outcome == "agree":
            agreed.update(json.loads(verdict)[1] for verdict in theirs)
        print(f"{outcome:18} {folder.name}" + (" (alike on these replies)" if listed and not found else ""))
        if words or outcome not in ("agree", "listed", "noted"):
            print("".join(f"    {line}\n" for line in found + listed), end="")
    print(f"\n{len(chosen)} configurations: " + ", ".join(f"{count} {name}" for name, count in counts.items()))
    print(f"Those that agree hold {agreed['good']} passes and {agreed['bad']} failures.")
    return 1 if counts["silent difference"] or counts["wrongly listed"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
