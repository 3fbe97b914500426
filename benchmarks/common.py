"""What the benchmarks share: the public data, the local models, and running our commands."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("LLMEVAL_DATA", ROOT.parent / "shared" / "data"))
WORK = Path(os.environ.get("LLMEVAL_WORK", ROOT / ".bench"))
CACHE = WORK / "cache"
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
NLI_MODEL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
NLI = f"nli:{NLI_MODEL}"
LLMEVAL = [sys.executable, "-m", "pytest_llmeval.tools"]


def data(name):
    if not (DATA / name).exists():
        sys.exit(f"skipped: {DATA / name} is absent. Set LLMEVAL_DATA to the folder of public data sets.")
    return DATA / name


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def project(name, files):
    """A folder of settings and suites. JSON is YAML too."""
    folder = WORK / name
    folder.mkdir(parents=True, exist_ok=True)
    for file, content in {"pytest.ini": "[pytest]\n", **files}.items():
        (folder / file).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return folder


def environment(name, *requirements):
    """The interpreter of an environment that holds only those."""
    folder = WORK / f"env-{name}"
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-q", *requirements], check=True)
        (folder / "ready").touch()
    return folder / "bin/python"


def run_evals(folder, *flags):
    subprocess.run(
        [sys.executable, "-m", "pytest", "--llmeval", f"--llmeval-cache={CACHE}", *flags], cwd=folder, check=False
    )
    return json.loads((folder / "llmeval-report" / "report.json").read_bytes())


def caller():
    from pytest_llmeval.tools.calling import calling

    return calling(argparse.Namespace(cache=CACHE, concurrency=16, max_calls=None, max_cost=None))


def verdict(met):
    return "met" if met else "MISSED"
