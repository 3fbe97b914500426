"""`paper` against `fast` on people's labels of Factcheck-Bench claims: `safe_methods.py JUDGE [CLAIMS]`."""

import json
import sys

from common import caller, data, project, read_lines, verdict

from pytest_llmeval.checks.fact import Fact
from pytest_llmeval.checks.fact_checker import FactChecker
from pytest_llmeval.core.text import digest
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.prompts.facts import QUERY, SUPPORT
from pytest_llmeval.report.layout import figure
from pytest_llmeval.stats import agreement, intervals
from pytest_llmeval.suite.settings import Placed
from pytest_llmeval.tools.calibrate.sampling import is_for_tuning
from pytest_llmeval.tools.calling import settings_with

JUDGE = sys.argv[1]
CLAIMS = int(sys.argv[2]) if len(sys.argv) > 2 else 200
passages = {row["evidence"]: None for row in read_lines(data("factcheck-bench/subtask3_claim_evidence_stance.jsonl"))}
folder = project("factcheck", {"evidence.jsonl": "\n".join(json.dumps({"text": text}) for text in passages)})
rows = read_lines(data("factcheck-bench/subtask4_claim_factuality.jsonl"))
held_out = {row["claim"].strip(): row["label"] for row in rows if row["label"] in ("true", "false")}
claims = sorted((claim for claim in held_out if not is_for_tuning(claim)), key=lambda claim: digest(0, claim))[:CLAIMS]
truth = [held_out[claim] == "true" for claim in claims]
print(f"{len(claims)} claims, {sum(truth)} true; {len(passages)} passages")

verdicts, calls = {}, {}
for method in ("fast", "paper"):
    with caller() as run:
        judge = run.judge(settings_with(JUDGE), [QUERY, SUPPORT])
        search = run.catalog.search(Placed("local:evidence.jsonl", Place("", folder)))
        facts = [Fact(claim) for claim in claims]
        run.wait(FactChecker(Judging(judge, search), method, None).verify(facts))
        used = {row.role: (row.fresh + row.stored) / len(claims) for row in run.broker.ledger.rows()}
    given = verdicts[method] = [fact.verdict == "supported" for fact in facts]
    calls[method] = used["judge"]
    balanced = agreement.resampled(agreement.balanced_accuracy, truth, given, claims)
    plain = intervals.rate([float(a == b) for a, b in zip(truth, given, strict=True)])
    print(
        f"{method}: balanced accuracy {figure(balanced)}, agreement {figure(plain)}, "
        f"{used['judge']:.2f} model calls and {used['search']:.2f} searches a fact, "
        f"{sum(fact.verdict == 'unrated' for fact in facts)} unrated",
        flush=True,
    )
lead = agreement.resampled(agreement.balanced_accuracy, truth, verdicts["fast"], claims, verdicts["paper"])
print(f"fast less paper, balanced accuracy: {figure(lead, '+')}")
share = calls["fast"] / calls["paper"]
print(f"fast makes {share:.2f} of paper's model calls: {verdict(share <= 1 / 3)}")
