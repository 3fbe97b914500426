"""How many facts a judge finds in FActScore's responses, against how many people found: `fact_counts.py JUDGE`."""

import asyncio
import sys

from common import caller, data, read_lines
from scipy.stats import pearsonr, spearmanr

from pytest_llmeval.checks.fact_checker import FactChecker
from pytest_llmeval.core.text import digest
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.prompts.facts import EXTRACT
from pytest_llmeval.tools.calling import settings_with

RESPONSES = 10
rows = [row for file in sorted(data("factscore").glob("*.jsonl")) for row in read_lines(file) if row["annotations"]]
rows = sorted(rows, key=lambda row: digest(0, row["output"]))[:RESPONSES]


async def split_all(checker):
    return await asyncio.gather(*(checker.split(row["input"], row["output"]) for row in rows))


with caller() as run:
    judge = run.judge(settings_with(sys.argv[1]), [EXTRACT])
    found = run.wait(split_all(FactChecker(Judging(judge), "fast", None)))
ours = [len(facts) for facts in found]
theirs = [sum(len(each["human-atomic-facts"] or ()) for each in row["annotations"]) for row in rows]
correlation = pearsonr(ours, theirs)
low, high = correlation.confidence_interval()
print(f"{len(rows)} responses: {sum(ours)} facts against people's {sum(theirs)}")
print(f"Pearson {correlation.statistic:.2f} [{low:.2f}, {high:.2f}], Spearman {spearmanr(ours, theirs).statistic:.2f}")
