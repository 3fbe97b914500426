"""A user's project in a temporary folder, and what running it gives."""

import importlib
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
from isolation import forgetting_the_projects_imports

from pytest_llmeval import ConfigError, evaluate
from pytest_llmeval.tools.main import main

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("LLMEVAL_DATA", ROOT.parent / "shared" / "data"))

BASELINE = "support.baseline.json"
UPDATE = "--llmeval-update-baseline"
REGRESSION = {"answerable_accuracy": {"regression": True}}

_EXIT_CODES = {"passed": 0, "failed": 1, "inconclusive": 10}
_BAD_INPUT = 4
_PYTEST_ONLY = ("--llmeval-model", "--llmeval-models", "--llmeval-judge", "--llmeval-shard", "--llmeval-dry-run")
# To find plugins by itself, pytest lists the files of every installed package, which takes longer than most runs.
_PLUGINS = {"llmeval": "pytest_llmeval.plugin", "xdist": "xdist.plugin", "syrupy": "syrupy"}
_NO_SEARCH = "PYTEST_DISABLE_PLUGIN_AUTOLOAD"


def reason(run):
    return run.suite["gates"][0]["reason"]


def public_data(name):
    if not (DATA / name).exists():
        pytest.skip(f"the public data set {name} is absent; set LLMEVAL_DATA")
    return DATA / name


def cases(count, unanswerable=0, **fields):
    """Cases that the server's `good` model gets right."""
    listed = []
    for number in range(count + unanswerable):
        case = {"id": f"c{number}", "question": f"What is item {number}?"}
        if number < count:
            case |= {"context": f"It is v{number}x.", "reference": f"v{number}x"}
        else:
            case["context"] = "Nothing here."
        listed.append(case | fields)
    return listed


def register(folder, name, toml):
    """Makes the entry points of a pyproject.toml look installed, to a process that is started in this folder."""
    lines = []
    for group, entry_points in tomllib.loads(toml)["project"]["entry-points"].items():
        lines.append(f"[{group}]\n")
        lines += [f"{key} = {value}\n" for key, value in entry_points.items()]
    info = folder / f"{name}-0.1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {name}\nVersion: 0.1.0\n")
    (info / "entry_points.txt").write_text("".join(lines))


def _as_keywords(flags):
    """`--llmeval-max-calls=3` is `max_calls="3"`, and `--llmeval-early-stop` is `early_stop=True`."""
    keywords = {}
    for flag in flags:
        name, has_value, value = flag.partition("=")
        assert name.startswith("--llmeval-") and name not in _PYTEST_ONLY, f"{flag} needs pytest: use project.run"
        keyword = name.removeprefix("--llmeval-").replace("-", "_")
        keywords[keyword] = value if has_value else True
    return keywords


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
        statuses = []
        for suite in self.report["suites"]:
            statuses += [gate["status"] for gate in suite["gates"]]
        return statuses

    @property
    def outcomes(self):
        return [result["outcome"] for result in self.results]

    @property
    def notices(self):
        """The text of the run's notices, and then of each suite's."""
        report = self.report
        notices = list(report["notices"])
        for suite in report["suites"]:
            notices += suite["notices"]
        return [notice if isinstance(notice, str) else notice["text"] for notice in notices]

    def metric(self, name, model=None):
        models = self.suite["models"]
        return models[model or next(iter(models))]["metrics"][name]

    def value(self, name, model=None):
        return self.metric(name, model)["value"]

    def figures(self):
        """Every figure that does not depend on the clock."""
        figures = {}
        for suite in self.report["suites"]:
            for label, model in suite["models"].items():
                for name, estimate in model["metrics"].items():
                    if not name.startswith(("latency", "first_token")):
                        figures[suite["name"], label, name] = estimate
        return figures


class Project:
    """From the cheapest way to run it to the dearest: `evaluate`, `run` (pytest), `spawn` (pytest in a process)."""

    def __init__(self, path, server, capsys, timeout):
        self.path = path
        self.server = server
        self._capsys = capsys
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

    def evaluate(self, *flags, out="llmeval-report"):
        """Runs every suite without pytest. It takes those of pytest's flags that `evaluate()` has a keyword for."""
        keywords = _as_keywords(flags)
        self._capsys.readouterr()
        with forgetting_the_projects_imports():
            try:
                finished = evaluate(self.path, out=out, **keywords)
            except ConfigError as error:
                return self._outcome(_BAD_INPUT, out, f"ERROR: {error}")
        return self._outcome(_EXIT_CODES[finished.status], out, repr(finished))

    def run(self, *flags, out="llmeval-report"):
        """Runs pytest in this process."""
        plugins = [importlib.import_module(module) for module in _PLUGINS.values()]
        self._capsys.readouterr()
        with pytest.MonkeyPatch.context() as patch, forgetting_the_projects_imports():
            patch.setenv(_NO_SEARCH, "1")
            patch.setenv("PYTEST_PLUGINS", ",".join(_PLUGINS.values()))  # for xdist's workers
            code = pytest.main(["--llmeval", f"--llmeval-out={out}", *map(str, flags)], plugins)
        return self._outcome(int(code), out)

    def _outcome(self, code, folder, summary=""):
        captured = self._capsys.readouterr()
        return Outcome(code, captured.out + captured.err + summary, self.path / folder)

    def start(self, *flags, **environment):
        """Starts pytest as a user does: in a process of its own, which finds the installed plugins by itself."""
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

    def start_ours(self, *flags, **environment):
        """Starts `pytest --llmeval` with only the plugins that it works with, which is much faster."""
        plugins = [f"-p{name}" for name in _PLUGINS]
        return self.start(*plugins, "--llmeval", *flags, **{_NO_SEARCH: "1", **environment})

    def spawn(self, *flags, **environment):
        """Runs pytest in a process of its own."""
        return self.finish(self.start_ours(*flags, **environment))

    def cli(self, *arguments):
        self._capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        return self._outcome(code, "llmeval-report")

    def cli_json(self, *arguments):
        return json.JSONDecoder(parse_constant=refuse_constants).raw_decode(self.cli(*arguments, "--json").out)[0]
