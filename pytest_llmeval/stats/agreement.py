"""How well a judge agrees with people, and accuracy corrected for its errors."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from pytest_llmeval.model.estimate import NOTHING, Estimate
from pytest_llmeval.stats.intervals import Floats, index_of, percentile_interval

_DRAWS = 2000
Statistic = Callable[[Floats], Floats]
"""Maps confusion matrices (people by row, judge by column) in the last two axes to numbers."""


def kappa(matrices: Floats) -> Floats:
    total = matrices.sum(axis=(-2, -1))
    observed = np.trace(matrices, axis1=-2, axis2=-1) / total
    by_chance = (matrices.sum(axis=-1) * matrices.sum(axis=-2)).sum(axis=-1) / total**2
    return np.asarray((observed - by_chance) / (1 - by_chance))


def balanced_accuracy(matrices: Floats) -> Floats:
    """The mean recall over the labels that people used, of which it takes two."""
    used = matrices.sum(axis=-1)
    recalls = np.diagonal(matrices, axis1=-2, axis2=-1) / np.maximum(used, 1)
    labels = (used > 0).sum(axis=-1)
    return np.where(labels > 1, recalls.sum(axis=-1) / labels, np.nan)


def resampled(
    statistic: Statistic,
    truth: Sequence[Hashable],
    judged: Sequence[Hashable],
    clusters: Sequence[Hashable],
    less: Sequence[Hashable] | None = None,
) -> Estimate:
    """The statistic with a Bayesian bootstrap of its clusters. With `less`, its paired lead over that other judge."""
    if not truth:
        return NOTHING
    codes = index_of([*truth, *judged, *(less or ())]).reshape(-1, len(truth))
    groups, labels = index_of(clusters), max(int(codes.max()) + 1, 2)
    count = int(groups.max()) + 1
    generator = np.random.default_rng(0)
    weights = np.vstack([np.ones(count), generator.exponential(size=(_DRAWS, count))])
    # A disagreement that the sample never showed is still possible. In a paired lead it would fall on both sides.
    unseen = generator.gamma(1 / labels, size=(_DRAWS + 1, labels, labels)) * (not less)
    unseen[0], unseen[:, np.setdiff1d(np.arange(labels), codes[0])] = 0, 0
    values = []
    for verdicts in codes[1:]:
        cells = np.zeros((count, labels, labels))
        np.add.at(cells, (groups, codes[0], verdicts), 1)
        with np.errstate(invalid="ignore", divide="ignore"):
            values.append(statistic(np.tensordot(weights, cells, 1) + unseen))
    result = values[0] - values[1] if less else values[0]
    if np.isnan(result[0]):
        return Estimate(None, None, None, len(truth))
    return percentile_interval(float(result[0]), result[1:], len(truth))


def corrected_accuracy(
    judged_good: Sequence[bool], labels: Sequence[bool | None], seed: int = 0, cases: Sequence[Hashable] | None = None
) -> Estimate:
    """People's labels, stratified by the judge's verdict, with Jeffreys Beta draws for each unknown share."""
    if all(label is None for label in labels):
        return NOTHING
    generator = np.random.default_rng(seed)
    rows = list(zip(judged_good, labels, cases or range(len(labels)), strict=True))

    def drawn(outcomes: list[tuple[bool, Hashable]]) -> Floats:
        """Repeats of a case are worth one observation together."""
        worth = len({case for _, case in outcomes})
        yes = sum(outcome for outcome, _ in outcomes) * worth / max(len(outcomes), 1)
        return generator.beta(yes + 0.5, worth - yes + 0.5, 4 * _DRAWS)

    share = drawn([(good, case) for good, _, case in rows])
    value, draws = 0.0, np.zeros_like(share)
    for verdict, weight in ((True, share), (False, 1 - share)):
        known = [(label, case) for good, label, case in rows if good == verdict and label is not None]
        draws += weight * drawn(known)
        right = sum(label for label, _ in known) / len(known) if known else float(verdict)
        value += judged_good.count(verdict) / len(rows) * right
    return percentile_interval(value, draws, sum(label is not None for label in labels))


def informedness(accepted: int, good: int, rejected: int, bad: int) -> float:
    """Sensitivity + specificity - 1, with half an error added to each, since a small sample proves no judge perfect."""
    return max((accepted + 0.5) / (good + 1) + (rejected + 0.5) / (bad + 1) - 1, 0.0)
