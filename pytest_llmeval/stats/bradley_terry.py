"""Bradley–Terry strengths in natural-log units, for many tables of results at once."""

import numpy as np
from numpy.typing import NDArray

from pytest_llmeval.stats.intervals import Floats

Flags = NDArray[np.bool_]
_MOST_STEPS = 100


def reachable(edges: Flags) -> Flags:
    """The transitive closure of each graph in the last two axes."""
    reach = edges | np.eye(edges.shape[-1], dtype=bool)
    while not reach.all():
        paths = reach.astype(np.float32)
        further = (paths @ paths) > 0
        if (further == reach).all():
            break
        reach = further
    return reach


def connected(wins: Floats) -> Flags:
    return reachable((wins + wins.swapaxes(-1, -2)) > 0)


def one_sided(wins: Floats) -> Flags:
    """The pairs that met across a divide which no win or tie crosses back. Any such pair leaves no finite maximum."""
    reach = reachable(wins > 0)
    return np.asarray(((wins + wins.swapaxes(-1, -2)) > 0) & ~(reach & reach.swapaxes(-1, -2)))


def with_finite_maximum(wins: Floats) -> Floats:
    """Spread one virtual tie over a model's one-sided pairings. Pairs that never met are untouched."""
    pairs = one_sided(wins)
    degree = np.maximum(pairs.sum(axis=-1, keepdims=True), 1)
    return np.asarray(wins + pairs * 0.5 / np.maximum(degree, degree.swapaxes(-1, -2)))


def win_chances(strengths: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(strengths[..., None, :] - strengths[..., :, None])))


def laplacian(weights: Floats) -> Floats:
    return np.asarray(np.eye(weights.shape[-1]) * weights.sum(axis=-1, keepdims=True) - weights)


def information(wins: Floats, strengths: Floats) -> Floats:
    chances = win_chances(strengths)
    return laplacian((wins + wins.swapaxes(-1, -2)) * chances * (1 - chances))


def fit(wins: Floats, start: Floats | None = None, ridge: float = 0.0) -> Floats:
    """Newton's method. `wins[..., i, j]` counts i's wins over j, a tie as half. Each connected group has mean zero."""
    if not ridge:
        wins = with_finite_maximum(wins)
    games, scored = wins + wins.swapaxes(-1, -2), wins.sum(axis=-1)
    together = connected(wins).astype(float)
    anchor = np.eye(wins.shape[-1]) * ridge if ridge else together
    strengths = np.zeros(wins.shape[:-1]) + (0 if start is None else start)
    for _ in range(_MOST_STEPS):
        chances = win_chances(strengths)
        expected = games * chances
        slope = scored - expected.sum(axis=-1) - ridge * strengths
        step = np.linalg.solve(laplacian(expected * (1 - chances)) + anchor, slope[..., None])[..., 0]
        longest = np.abs(step).max(axis=-1, keepdims=True)
        strengths += step / np.maximum(longest, 1)  # full steps overshoot far from the maximum
        if longest.max() < 1e-6:
            break
    return np.asarray(strengths - (together @ strengths[..., None])[..., 0] / together.sum(axis=-1))


def fit_with_covariate(
    first: NDArray[np.intp], second: NDArray[np.intp], scores: Floats, covariate: Floats, clusters: NDArray[np.intp]
) -> tuple[Floats, Floats]:
    """Strengths with the covariate's effect taken out, and their cluster-robust standard errors."""
    size = int(max(first.max(), second.max())) + 1
    design = np.zeros((len(scores), size + 1), dtype=np.float32)
    rows = np.arange(len(scores))
    design[rows, first], design[rows, second], design[:, -1] = 1, -1, covariate
    penalty = np.eye(size + 1) * 0.1  # keeps an undefeated model finite, and each group centred
    weights = np.zeros(size + 1)
    for _ in range(_MOST_STEPS):
        chances = 1 / (1 + np.exp(-(design @ weights)))
        curvature = (design.T * (chances * (1 - chances))) @ design + penalty
        step = np.linalg.solve(curvature, design.T @ (scores - chances) - penalty @ weights)
        weights += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-6:
            break
    pulls = np.column_stack([np.bincount(clusters, column * (scores - chances)) for column in design.T])
    centring = np.eye(size, size + 1) - np.append(np.full(size, 1 / size), 0)
    inverse = np.linalg.inv(curvature)
    robust = np.square(pulls @ inverse @ centring.T).sum(axis=0)
    # With few battles the robust variance can vanish; the model's own never does.
    return weights[:-1], np.sqrt(np.maximum(robust, np.diag(centring @ inverse @ centring.T)))
