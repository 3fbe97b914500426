"""The corrected accuracy under a judge that is 10 points too lenient: 1,000 cases, 100 of them labelled."""

import numpy as np
from common import verdict

from pytest_llmeval.stats import agreement, intervals

RUNS = 2000
generator = np.random.default_rng(0)
for truth in (0.5, 0.6, 0.7, 0.8, 0.85):
    covered, widths, plain = 0, [], []
    for seed in range(RUNS):
        right = generator.random(1000) < truth
        judged = right | (generator.random(1000) < 0.1 / (1 - truth))
        found = agreement.corrected_accuracy(judged.tolist(), [*right[:100].tolist(), *[None] * 900], seed)
        covered += found.low <= truth <= found.high
        widths.append(found.high - found.low)
        plain.append(np.ptp(intervals.wilson(right[:100].mean(), 100)))
    met = 0.93 <= covered / RUNS <= 0.97 and np.mean(widths) < np.mean(plain)
    print(
        f"accuracy {truth}: covers {covered / RUNS:.1%}, "
        f"width {np.mean(widths):.3f} against {np.mean(plain):.3f}: {verdict(met)}"
    )
