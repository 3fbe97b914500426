"""Agreement of a judge with the labels, on examples that nothing was tuned on: `judges.py [JUDGE [DATA_SET...]]`."""

import sys

from common import NLI, caller, data

from pytest_llmeval.stats import intervals
from pytest_llmeval.tools.calibrate.examples import read_examples
from pytest_llmeval.tools.calibrate.measure import judge_examples, measure, strongest_rule
from pytest_llmeval.tools.calibrate.sampling import choose
from pytest_llmeval.tools.calibrate.tasks import TASKS
from pytest_llmeval.tools.calibrate.views import written
from pytest_llmeval.tools.calling import settings_with

JUDGE = sys.argv[1] if len(sys.argv) > 1 else NLI
SETS = [["evouna/TQ.json"], ["chie-th/gpt4-100.csv"], ["factcheck-bench/subtask3_claim_evidence_stance.jsonl"]]
SETS += [["wice/test.jsonl"], ["ragtruth/response.jsonl"]]
PREFERENCES = ["llmbar/LLMBar/Natural/dataset.json", "llmbar/Processed/MT-Bench/dataset.json"]


def share(hits, judged):
    return written(intervals.rate([float(hit) for hit in hits], [each.example.subject for each in judged]))


for files in SETS if JUDGE.startswith("nli:") else [*SETS, PREFERENCES]:
    if sys.argv[2:] and files[0].partition("/")[0] not in sys.argv[2:]:
        continue
    name, examples = read_examples([data(file) for file in files], None, {}, print)
    task, examples = TASKS[name], choose(examples, "report", 200, 0, balanced=name != "better")
    with caller() as run:
        judge = run.judge(settings_with(JUDGE), task.check.judgements)
        judged = run.wait(judge_examples(task, examples, judge))
    rule = strongest_rule(task, examples)
    found = measure(task, judged, rule)
    lead = written(found.lead_over_rule, signed=True)
    print(f"{files[0]}: {written(found.balanced_accuracy)}; over {rule.name}: {lead}")
    if name == "faithful":
        print(f"  {found.confusion}", flush=True)
    if name == "correct":
        unquoted = [each for each in judged if rule.label(each.example.inputs) == "incorrect"]
        by_judge = share((each.label == each.example.label for each in unquoted), unquoted)
        by_rule = share((each.example.label == "incorrect" for each in unquoted), unquoted)
        print(f"  where the reference is not quoted: {by_judge}, against the rule's {by_rule}", flush=True)
