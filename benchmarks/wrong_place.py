"""How often a judge accepts the right words in the wrong place: `wrong_place.py [tune|report [JUDGE]]`.

Both answers of each pair quote the reference. The pairs are model-written and model-labelled, and the judge's method
was worked out on the first file alone.
"""

import sys
from collections import Counter

from common import NLI, ROOT, caller, read_lines

from pytest_llmeval.tools.calibrate.examples import Example
from pytest_llmeval.tools.calibrate.measure import judge_examples
from pytest_llmeval.tools.calibrate.tasks import TASKS
from pytest_llmeval.tools.calling import settings_with

PART = sys.argv[1] if len(sys.argv) > 1 else "report"
task = TASKS["correct"]
examples = []
for pair in read_lines(ROOT / "benchmarks" / "pairs" / f"{PART}.jsonl"):
    for side, label in (("right", "correct"), ("wrong", "incorrect")):
        inputs = {"question": pair["question"], "reference": pair["reference"], "answer": pair[side]}
        examples.append(Example(f"{side}, {pair['language']}", inputs, label))

with caller() as run:
    judge = run.judge(settings_with(sys.argv[2] if len(sys.argv) > 2 else NLI), [task.judgement])
    judged = run.wait(judge_examples(task, examples, judge))
tally = Counter((each.example.where, each.label or "undecided") for each in judged)
for group in sorted({example.where for example in examples}):
    print(f"{group:10}", *(f"{tally[group, label]:3} {label}" for label in ("correct", "incorrect", "undecided")))
for each in judged:
    if PART == "tune" and not each.agrees:
        print(f"{each.example.where}: {each.example.inputs['answer']!r}: {each.reason or each.failure}")
