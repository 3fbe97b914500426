"""How well a judge agrees with people, and accuracy corrected for its errors."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from pytest_llmeval.model.estimate import NOTHING, Estimate
from pytest_llmeval.stats.intervals import Floats, Indexes, index_of, percentile_interval

_DRAWS = 2000
Statistic = Callable[[Floats], Floats]
"""Maps confusion matrices (people by row, judge by column) in the last two axes to numbers."""


def kappa(matrices: Floats) -> Floats:
    """Cohen's: the share of the agreement that chance leaves open."""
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
    # One row of numbered labels for people, and one for each judge.
    codes = index_of([*truth, *judged, *(less or ())]).reshape(-1, len(truth))
    by_people = codes[0]
    label_count = max(int(codes.max()) + 1, 2)
    cluster_of = index_of(clusters)
    cluster_count = int(cluster_of.max()) + 1
    generator = np.random.default_rng(0)
    # The first row weighs every cluster alike, and so gives the value itself. The others are the draws.
    weights = np.vstack([np.ones(cluster_count), generator.exponential(size=(_DRAWS, cluster_count))])

    def for_each_draw(by_judge: Indexes, unseen: Floats | float) -> Floats:
        matrices = np.zeros((cluster_count, label_count, label_count))
        np.add.at(matrices, (cluster_of, by_people, by_judge), 1)
        with np.errstate(invalid="ignore", divide="ignore"):
            return statistic(np.tensordot(weights, matrices, 1) + unseen)

    if less:  # what is unseen would fall on both sides
        values = for_each_draw(codes[1], 0.0) - for_each_draw(codes[2], 0.0)
    else:
        values = for_each_draw(codes[1], _unseen_weights(generator, by_people, label_count))
    if np.isnan(values[0]):
        return Estimate(None, None, None, len(truth))
    return percentile_interval(float(values[0]), values[1:], len(truth))


def _unseen_weights(generator: "np.random.Generator", by_people: Indexes, label_count: int) -> Floats:
    """A little weight for each cell of each draw, since a disagreement that the sample never showed is possible."""
    unseen = generator.gamma(1 / label_count, size=(_DRAWS + 1, label_count, label_count))
    unseen[0] = 0
    never_given = np.setdiff1d(np.arange(label_count), by_people)
    unseen[:, never_given] = 0
    return unseen


def correlation(truth: Sequence[float], judged: Sequence[float], clusters: Sequence[Hashable]) -> Estimate:
    """Pearson's, with a Bayesian bootstrap of its clusters. Unknown if either side never varies."""
    if min(len(set(truth)), len(set(judged))) < 2:
        return Estimate(None, None, None, len(truth))
    cluster_of = index_of(clusters)
    draws = np.random.default_rng(0).exponential(size=(_DRAWS, int(cluster_of.max()) + 1))
    weights = np.vstack([np.ones(len(truth)), draws[:, cluster_of]])
    weights /= weights.sum(axis=1, keepdims=True)
    ours, theirs = (np.asarray(side) - (weights @ side)[:, None] for side in (truth, judged))
    spread = np.sqrt((weights * ours**2).sum(axis=1) * (weights * theirs**2).sum(axis=1))
    values = (weights * ours * theirs).sum(axis=1) / spread
    return percentile_interval(float(values[0]), values[1:], len(truth))


def corrected_accuracy(
    judged_good: Sequence[bool], labels: Sequence[bool | None], seed: int = 0, cases: Sequence[Hashable] | None = None
) -> Estimate:
    """People's labels, stratified by the judge's verdict, with Jeffreys Beta draws for each unknown share."""
    if all(label is None for label in labels):
        return NOTHING
    cases = cases or range(len(labels))
    verdicts = _Share()
    labels_by_verdict = {True: _Share(), False: _Share()}
    for is_good, label, case in zip(judged_good, labels, cases, strict=True):
        verdicts.add(is_good, case)
        if label is not None:
            labels_by_verdict[is_good].add(label, case)
    accepted = labels_by_verdict[True]
    rejected = labels_by_verdict[False]

    # Where people labelled none, the judge is taken at its word.
    value = verdicts.yes / verdicts.total * accepted.value(default=1.0)
    value += (verdicts.total - verdicts.yes) / verdicts.total * rejected.value(default=0.0)

    generator = np.random.default_rng(seed)
    share_accepted = verdicts.draw(generator)
    draws = share_accepted * accepted.draw(generator)
    draws += (1 - share_accepted) * rejected.draw(generator)
    return percentile_interval(value, draws, accepted.total + rejected.total)


@dataclass
class _Share:
    """How many of some answers are good, and how many cases they come from."""

    yes: int = 0
    total: int = 0
    cases: set[Hashable] = field(default_factory=set)

    def add(self, is_good: bool, case: Hashable) -> None:
        self.total += 1
        self.cases.add(case)
        if is_good:
            self.yes += 1

    def value(self, default: float) -> float:
        return self.yes / self.total if self.total else default

    def draw(self, generator: "np.random.Generator") -> Floats:
        """From its Jeffreys posterior. Repeats of a case are worth one observation together."""
        effective_n = len(self.cases)
        effective_yes = self.yes * effective_n / max(self.total, 1)
        return generator.beta(effective_yes + 0.5, effective_n - effective_yes + 0.5, 4 * _DRAWS)


def informedness(accepted: int, good: int, rejected: int, bad: int) -> float:
    """Sensitivity + specificity - 1, with half an error added to each, since a small sample proves no judge perfect."""
    sensitivity = (accepted + 0.5) / (good + 1)
    specificity = (rejected + 0.5) / (bad + 1)
    return max(sensitivity + specificity - 1, 0.0)
