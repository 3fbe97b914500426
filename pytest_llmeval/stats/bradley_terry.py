"""Bradley–Terry strengths in natural-log units, for many tables of results at once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pytest_llmeval.stats.intervals import Floats, Indexes

Flags = NDArray[np.bool_]
_MOST_STEPS = 100
_CONVERGED = 1e-6


class Strengths(NamedTuple):
    values: Floats
    errors: Floats


def _transposed(tables: NDArray[Any]) -> NDArray[Any]:
    return tables.swapaxes(-1, -2)


def _games(wins: Floats) -> Floats:
    return np.asarray(wins + _transposed(wins))


def reachable(edges: Flags) -> Flags:
    """The transitive closure of each graph in the last two axes."""
    reach = edges | np.eye(edges.shape[-1], dtype=bool)
    while not reach.all():
        paths = reach.astype(np.float32)  # floats multiply much faster than flags
        further = (paths @ paths) > 0
        if (further == reach).all():
            break
        reach = further
    return reach


def connected(wins: Floats) -> Flags:
    """The pairs that met, or that a chain of opponents links."""
    return reachable(_games(wins) > 0)


def one_sided(wins: Floats) -> Flags:
    """The pairs that met across a divide which no win or tie crosses back. Any such pair leaves no finite maximum."""
    beats = reachable(wins > 0)
    beat_each_other = beats & _transposed(beats)
    return np.asarray((_games(wins) > 0) & ~beat_each_other)


def with_finite_maximum(wins: Floats) -> Floats:
    """Spread one virtual tie over a model's one-sided pairings. Pairs that never met are untouched."""
    pairs = one_sided(wins)
    pairings = np.maximum(pairs.sum(axis=-1, keepdims=True), 1)
    virtual_wins = np.where(pairs, 0.5 / np.maximum(pairings, _transposed(pairings)), 0.0)
    return np.asarray(wins + virtual_wins)


def win_chances(strengths: Floats) -> Floats:
    """Of the row against the column."""
    return np.asarray(1 / (1 + np.exp(strengths[..., None, :] - strengths[..., :, None])))


def laplacian(weights: Floats) -> Floats:
    """Of the graph whose edges have these weights."""
    return np.asarray(np.eye(weights.shape[-1]) * weights.sum(axis=-1, keepdims=True) - weights)


def information(wins: Floats, strengths: Floats) -> Floats:
    """Fisher's: the curvature of the log-likelihood at these strengths."""
    chances = win_chances(strengths)
    return laplacian(_games(wins) * chances * (1 - chances))


def fit(wins: Floats, start: Floats | None = None, ridge: float = 0.0) -> Floats:
    """Newton's method. `wins[..., i, j]` counts i's wins over j, a tie as half. Each connected group has mean zero."""
    if not ridge:
        wins = with_finite_maximum(wins)
    games = _games(wins)
    total_wins = wins.sum(axis=-1)
    same_group = connected(wins).astype(float)
    # Shifting a whole group changes no chance, so the curvature alone cannot be inverted.
    anchor = np.eye(wins.shape[-1]) * ridge if ridge else same_group
    strengths = np.zeros(wins.shape[:-1])
    if start is not None:
        strengths += start
    for _ in range(_MOST_STEPS):
        chances = win_chances(strengths)
        expected_wins = games * chances
        slope = total_wins - expected_wins.sum(axis=-1) - ridge * strengths
        curvature = laplacian(expected_wins * (1 - chances)) + anchor
        step = np.linalg.solve(curvature, slope[..., None])[..., 0]
        longest = np.abs(step).max(axis=-1, keepdims=True)
        strengths += step / np.maximum(longest, 1)  # full steps overshoot far from the maximum
        if longest.max() < _CONVERGED:
            break
    group_means = (same_group @ strengths[..., None])[..., 0] / same_group.sum(axis=-1)
    return np.asarray(strengths - group_means)


def fit_with_covariate(
    first: Indexes, second: Indexes, scores: Floats, covariate: Floats, clusters: Indexes
) -> Strengths:
    """Strengths with the covariate's effect taken out, and their cluster-robust standard errors."""
    size = int(max(first.max(), second.max())) + 1
    # A logistic regression, with a row for each battle, a column for each model, and a last one for the covariate.
    design = np.zeros((len(scores), size + 1), dtype=np.float32)
    battles = np.arange(len(scores))
    design[battles, first] = 1
    design[battles, second] = -1
    design[:, -1] = covariate
    penalty = np.eye(size + 1) * 0.1  # keeps an undefeated model finite, and each group centred
    coefficients = np.zeros(size + 1)
    for _ in range(_MOST_STEPS):
        chances = 1 / (1 + np.exp(-(design @ coefficients)))
        slope = design.T @ (scores - chances) - penalty @ coefficients
        curvature = (design.T * (chances * (1 - chances))) @ design + penalty
        step = np.linalg.solve(curvature, slope)
        longest = np.abs(step).max()
        coefficients += step / max(longest, 1)
        if longest < _CONVERGED:
            break

    residuals = scores - chances
    slope_by_cluster = np.column_stack([np.bincount(clusters, column * residuals) for column in design.T])
    centring = np.eye(size, size + 1) - np.append(np.full(size, 1 / size), 0)  # each strength less the mean of all
    covariance = np.linalg.inv(curvature)
    robust_variances = np.square(slope_by_cluster @ covariance @ centring.T).sum(axis=0)
    model_variances = np.diag(centring @ covariance @ centring.T)
    # With few battles the robust variance can vanish; the model's own never does.
    return Strengths(coefficients[:-1], np.sqrt(np.maximum(robust_variances, model_variances)))
