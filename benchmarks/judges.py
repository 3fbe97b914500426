"""Agreement of the local judges with people, on examples that no prompt was tuned on."""

import subprocess

from common import CACHE, JUDGE, LLMEVAL, NLI, data

SETS = (
    (["evouna/TQ.json"], [JUDGE, NLI], ["--balanced"]),
    (["factcheck-bench/subtask3_claim_evidence_stance.jsonl"], [JUDGE, NLI], ["--balanced"]),
    (["llmbar/LLMBar/Natural/dataset.json", "llmbar/Processed/MT-Bench/dataset.json"], [JUDGE], []),
)

for files, judges, flags in SETS:
    held_out = ["--part=report", "--sample=200", "--show=0", f"--cache={CACHE}", *flags]
    subprocess.run(
        [*LLMEVAL, "calibrate", *map(data, files), *(f"--judge={each}" for each in judges), *held_out], check=True
    )
