"""Fits an NLI model's thresholds on the tuning parts: `nli_thresholds.py [MODEL]`. The model reads each pair once."""

import sys
from dataclasses import replace
from itertools import product
from statistics import fmean

from common import NLI_MODEL, caller, data

from pytest_llmeval.judge.nli.thresholds import FITTED, Thresholds
from pytest_llmeval.tools.calibrate.examples import read_examples
from pytest_llmeval.tools.calibrate.measure import judge_examples
from pytest_llmeval.tools.calibrate.sampling import choose
from pytest_llmeval.tools.calibrate.tasks import TASKS
from pytest_llmeval.tools.calling import settings_with

MODEL = sys.argv[1] if len(sys.argv) > 1 else NLI_MODEL
FITS = {
    "supported": (
        {"factcheck-bench/subtask3_claim_evidence_stance.jsonl": 300},
        {
            "supports": (0.3, 0.5),
            "supports_alike": (0.005, 0.01, 0.02, 0.05),
            "alike": (0.5, 0.55, 0.6, 0.65),
            "refutes": (0.5, 0.8),
        },
    ),
    "correct": (
        {"evouna/TQ.json": 300, "chie-th/gpt4-100.csv": 144},
        {"agrees": (0.2, 0.3, 0.5, 0.7), "disputes": (0.3, 0.5, 0.8), "rules_out": (0.5, 0.8, 0.9)},
    ),
}


def balanced_accuracy(run, judge, task, examples):
    judged = run.wait(judge_examples(task, examples, judge))
    labels = {example.label for example in examples}
    return fmean(fmean(each.label == label for each in judged if each.example.label == label) for label in labels)


with caller() as run:
    for name, (files, grid) in FITS.items():
        task = TASKS[name]
        judge = run.judge(settings_with(f"nli:{MODEL}"), [task.judgement])
        sets = [
            choose(read_examples([data(file)], name, {}, print).examples, "tune", n, 0, True)
            for file, n in files.items()
        ]
        start, scored = FITTED.get(MODEL, Thresholds()), []
        for values in product(*grid.values()):
            FITTED[MODEL] = replace(start, **dict(zip(grid, values, strict=True)))
            scores = [round(balanced_accuracy(run, judge, task, examples), 3) for examples in sets]
            scored.append((fmean(scores), values, scores))
        for _, values, scores in sorted(scored, reverse=True)[:8]:
            print(name, dict(zip(grid, values, strict=True)), scores, flush=True)
