"""Whether Bradley–Terry intervals cover the truth, and how many battles adaptive matchmaking saves."""

import itertools
import sys

import numpy as np
from common import verdict
from scipy.stats import kendalltau

from pytest_llmeval.kinds.arena.adaptive import round_size
from pytest_llmeval.model.elo import Scale
from pytest_llmeval.stats import bradley_terry
from pytest_llmeval.stats.matchmaking import choose_pairs
from pytest_llmeval.stats.ratings import Ratings

POINTS = Scale().points
LEADERBOARD = (
    "1443 1289 1241 1205 1190 1184 1165 1161 1146 1130 1125 1078 1048 1032 943 870 827 805 669 646 626 594 586"
)
FIELDS = {"leaderboard": np.array(LEADERBOARD.split(), dtype=float), "even": np.linspace(1200, 800, 23)}
SEEDS, TIES, TAU = 100, 0.3, 0.95


def scores(gaps, generator):
    """Ties are likeliest between equals, and leave the expected score what the gap says."""
    chance = 1 / (1 + np.exp(-gaps))
    tie, draw = 2 * TIES * chance * (1 - chance), generator.random(np.shape(gaps))
    return np.where(draw < chance - tie / 2, 1, np.where(draw < chance + tie / 2, 0.5, 0))


def covered(first, second, results, questions, truth, seed):
    names = [[f"{model:02}" for model in seat] for seat in (first, second)]
    found = Ratings(*names, results, questions, rounds=300, seed=seed).bradley_terry
    return [each.low <= true <= each.high for each, true in zip(found, truth - truth.mean() + 1000, strict=True)]


def coverage():
    strengths, effect, hits = np.linspace(1, -1, 8), 0.6, []
    # With model-by-question effects, the truth is the fit to each pair's expected score over all questions.
    noise = np.random.default_rng(0).normal(0, effect * 2**0.5, 200_000)
    expected = np.array([[np.mean(1 / (1 + np.exp(b - a + noise))) for b in strengths] for a in strengths])
    truth = bradley_terry.fit(expected * (1 - np.eye(8))) * POINTS
    first, second, questions = np.array(
        [(a, b, q) for a, b in itertools.combinations(range(8), 2) for q in range(100)]
    ).T
    for seed in range(400):
        generator = np.random.default_rng(seed)
        skill = strengths[:, None] + generator.normal(0, effect, (8, 100))
        results = scores(skill[first, questions] - skill[second, questions], generator)
        hits += covered(first, second, results, questions.tolist(), truth, seed)
    print(
        f"8 models, 100 questions: intervals cover {np.mean(hits):.1%}: {verdict(0.93 <= np.mean(hits) <= 0.97)}",
        flush=True,
    )


class Arena:
    def __init__(self, ratings, seed, is_adaptive):
        self.ratings, self.generator, self.is_adaptive = ratings, np.random.default_rng(seed), is_adaptive
        self.wins, self.battles = np.zeros((len(ratings),) * 2), []

    def play_round(self):
        size = len(self.ratings)
        if self.is_adaptive:
            pairs = choose_pairs(self.wins, np.full((size, size), 10**6), round_size(size), self.generator)
        else:
            pairs = list(itertools.combinations(range(size), 2))
        a, b = np.array(pairs).T
        results = scores((self.ratings[a] - self.ratings[b]) / POINTS, self.generator)
        np.add.at(self.wins, (a, b), results)
        np.add.at(self.wins, (b, a), 1 - results)
        self.battles += zip(a, b, results, strict=True)
        return kendalltau(bradley_terry.fit(self.wins), self.ratings).statistic


def matchmaking(name):
    needed = {}
    for is_adaptive in (False, True):
        arenas = [Arena(FIELDS[name], seed, is_adaptive) for seed in range(SEEDS)]
        while np.mean([arena.play_round() for arena in arenas]) < TAU:
            pass
        needed[is_adaptive] = len(arenas[0].battles)
    hits = np.mean([covered(*zip(*arena.battles, strict=True), None, arena.ratings, 0) for arena in arenas])
    share = needed[True] / needed[False]
    print(
        f"{name}: a mean tau of {TAU} takes {needed[True]:,} adaptive battles against {needed[False]:,}, {share:.2f}; "
        f"intervals cover {hits:.1%}: {verdict(share <= 0.6 and hits >= 0.92)}",
        flush=True,
    )


for section in sys.argv[1:] or ("coverage", *FIELDS):
    coverage() if section == "coverage" else matchmaking(section)
