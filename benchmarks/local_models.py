"""Real runs of the SmolLM2 models. Name one of: clapnq, arena, regression, choice."""

import sys

from common import JUDGE, ROOT, SMOL, data, project, run_evals


def settings(max_tokens):
    models = {size: {"provider": "hf", "model": name, "max_tokens": max_tokens} for size, name in SMOL.items()}
    return {"models": models, "judge": JUDGE}


def clapnq():
    cases = str(data("clapnq") / "clapnq_dev_*.jsonl")
    suite = {"kind": "trag", "models": ["360M"], "cases": cases, "sample": 40, "prompts": ["strict"], "rating": False}
    run_evals(project("clapnq", {"llmeval.yaml": settings(48), "clapnq.llmeval.yaml": {**suite, "gate": "report"}}))


def arena():
    cases = str(ROOT / "suites" / "everyday" / "questions.jsonl")
    suite = {"kind": "arena", "models": list(SMOL), "cases": cases, "sample": 20, "matchmaking": "all_questions"}
    run_evals(project("arena", {"llmeval.yaml": settings(64), "sizes.llmeval.yaml": {**suite, "gate": "report"}}))


def regression():
    """The walk-through in the docs: record a baseline, then swap in a smaller model."""
    example = ROOT / "examples" / "regression"
    folder = project("regression", {file.name: file.read_text(encoding="utf-8") for file in example.glob("*.*")})
    run_evals(folder, "--llmeval-update-baseline", "--llmeval-record=before.jsonl")
    smaller = f"--llmeval-model=prod={{provider: hf, model: {SMOL['135M']}, max_tokens: 32}}"
    run_evals(folder, smaller, "--llmeval-record=after.jsonl")


def choice():
    """Needs the example plugin: pip install examples/choice."""
    suite = {"kind": "choice", "models": ["1.7B"], "cases": str(data("truthfulqa/TruthfulQA.csv")), "sample": 40}
    run_evals(project("choice", {"llmeval.yaml": settings(24), "truthful.llmeval.yaml": {**suite, "gate": "report"}}))


{run.__name__: run for run in (clapnq, arena, regression, choice)}[sys.argv[1]]()
