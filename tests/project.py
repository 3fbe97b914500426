"""A user's project in a temporary folder, and what running it gives."""

import json
import os
import signal
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from pytest_llmeval.tools.main import main

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("LLMEVAL_DATA", ROOT.parent / "shared" / "data"))


BASELINE, UPDATE = "support.baseline.json", "--llmeval-update-baseline"
REGRESSION = {"answerable_accuracy": {"regression": True}}


def reason(run):
    return run.suite["gates"][0]["reason"]


def public_data(name):
    if not (DATA / name).exists():
        pytest.skip(f"the public data set {name} is absent; set LLMEVAL_DATA")
    return DATA / name


def cases(count, unanswerable=0, **fields):
    """Cases that the server's `good` model gets right."""
    known = [{"context": f"It is v{n}x.", "reference": f"v{n}x"} for n in range(count)]
    known += [{"context": "Nothing here."}] * unanswerable
    return [{"id": f"c{n}", "question": f"What is item {n}?", **own, **fields} for n, own in enumerate(known)]


def register(folder, name, toml):
    groups = tomllib.loads(toml)["project"]["entry-points"]
    (info := folder / f"{name}-0.1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {name}\nVersion: 0.1.0\n")
    lines = (
        f"[{group}]\n" + "".join(f"{key} = {value}\n" for key, value in own.items()) for group, own in groups.items()
    )
    (info / "entry_points.txt").write_text("".join(lines))


def refuse_constants(constant):
    raise AssertionError(f"{constant} is not strict JSON")


@dataclass
class Outcome:
    code: int
    out: str
    folder: Path

    @property
    def flat(self):
        """The output with its line wrapping undone."""
        return " ".join(self.out.split())

    @property
    def report(self):
        return json.loads((self.folder / "report.json").read_bytes(), parse_constant=refuse_constants)

    @property
    def results(self):
        return [json.loads(line) for line in (self.folder / "results.jsonl").read_bytes().splitlines()]

    @property
    def suite(self):
        return self.report["suites"][0]

    @property
    def gates(self):
        return [gate["status"] for suite in self.report["suites"] for gate in suite["gates"]]

    def metric(self, name, model=None):
        models = self.suite["models"]
        return models[model or next(iter(models))]["metrics"][name]

    def value(self, name, model=None):
        return self.metric(name, model)["value"]

    def figures(self):
        """Every figure that does not depend on the clock."""
        return {
            (suite["name"], label, name): estimate
            for suite in self.report["suites"]
            for label, model in suite["models"].items()
            for name, estimate in model["metrics"].items()
            if not name.startswith(("latency", "first_token"))
        }


class Project:
    def __init__(self, pytester, server, capsys, timeout=120):
        self.pytester, self.server, self.path, self._capsys = pytester, server, pytester.path, capsys
        self._timeout = timeout
        self.write("pytest.ini", "[pytest]\n")
        self.settings()

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = yaml.safe_dump(content, allow_unicode=True, sort_keys=False)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.path / name).read_text(encoding="utf-8-sig")

    def model(self, name, **options):
        return {"provider": "openai", "model": name, "base_url": f"{self.server.url}/v1", **options}

    def settings(self, keys=None, **models):
        usual = {"prod": self.model("good"), "grader": self.model("judge")}
        self.write("llmeval.yaml", {"models": usual | models, "judge": "grader", **(keys or {})})

    def suite(self, name="support", **keys):
        self.write(f"{name}.llmeval.yaml", {"models": ["prod"], **keys})

    def trag(self, count=3, name="support", **keys):
        """One answer call and one judge call for each case."""
        self.suite(name, **{"kind": "trag", "prompts": ["strict"], "rating": False, "cases": cases(count), **keys})

    def safe(self, response, **keys):
        self.write("corpus/moon.md", "# Moon\n\nThe Moon orbits the Earth. The Moon has craters. ดวงจันทร์โคจรรอบโลก\n")
        self.server.script = lambda call: response if call.model == "good" else None
        usual = {"kind": "safe", "search": "local:corpus", "cases": [{"id": "moon", "question": "Describe the Moon."}]}
        self.suite("facts", **usual | keys)

    def arena(self, qualities=(1, 2, 3), questions=8, **keys):
        players = {f"m{at}": self.model(f"q{quality}", seed=at) for at, quality in enumerate(qualities)}
        self.settings(**players)
        asked = [{"question": f"Question {n}?", "category": "ab"[n % 2]} for n in range(questions)]
        self.suite(
            "arena",
            **{"kind": "arena", "models": list(players), "cases": asked, "battles_per_pair": 3, "rounds": 50, **keys},
        )

    def run(self, *flags, out="llmeval-report"):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # listing every package's files takes half of a run
            flags = ("-pllmeval", "-pxdist", "-psyrupy", "--llmeval", f"--llmeval-out={out}", *flags)
            result = self.pytester.runpytest_inprocess(*flags, no_reraise_ctrlc=True)
        self._capsys.readouterr()
        return Outcome(int(result.ret), f"{result.stdout.str()}\n{result.stderr.str()}", self.path / out)

    def start(self, *flags, **environment):
        """As a process of its own."""
        command = [sys.executable, "-m", "pytest", *flags]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8", "errors": "replace"}
        # A shell's background job ignores SIGINT, and a child inherits that. It does not inherit a handler.
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            return subprocess.Popen(command, cwd=self.path, env=os.environ | environment, **pipes)
        finally:
            signal.signal(signal.SIGINT, previous)

    def finish(self, process):
        try:
            out = process.communicate(timeout=self._timeout)[0]
        finally:
            process.kill()
        return Outcome(process.returncode, out, self.path / "llmeval-report")

    def spawn(self, *flags, **environment):
        return self.finish(self.start("--llmeval", *flags, **environment))

    def cli(self, *arguments):
        self._capsys.readouterr()
        code = main([str(each) for each in arguments])
        captured = self._capsys.readouterr()
        return Outcome(code, captured.out + captured.err, self.path / "llmeval-report")

    def cli_json(self, *arguments):
        return json.JSONDecoder(parse_constant=refuse_constants).raw_decode(self.cli(*arguments, "--json").out)[0]
