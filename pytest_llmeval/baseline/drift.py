"""What an update accepts. Small steps add up, so a case that has drifted keeps its score from the best accepted run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from pytest_llmeval.baseline.moves import Direction, direction, moves
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.pair import Match, Pair


@dataclass(frozen=True)
class Accepted:
    """How one metric moved, for one model under one prompt."""

    model: str
    prompt: str | None
    metric: str
    before: float
    now: float
    worse: int
    better: int
    best: float | None
    """In the best accepted run, if it has drifted from that."""


class _Scores(NamedTuple):
    id: str
    best: float
    before: float
    now: float


class Drift:
    def __init__(self, pairs: Sequence[Pair], metrics: Sequence[Metric]) -> None:
        """Each Pair sets a result of the new baseline beside the one that it replaces."""
        self.accepted: list[Accepted] = []
        self.best_scores: dict[str, dict[str, float]] = {}
        """By id, for each result that can be compared: what `Result.best_scores` should now hold."""
        by_system = defaultdict(list)
        for pair in pairs:
            if pair.before and pair.match is Match.SAME:
                by_system[pair.now.model, pair.now.prompt].append(pair)
                self.best_scores[pair.now.id] = dict(pair.before.best_scores or {})
        for of_system in by_system.values():
            for metric in metrics:
                self._follow(of_system, metric)

    def _take_scores(self, pairs: list[Pair], metric: Metric) -> list[_Scores]:
        """Their best scores are taken out of `best_scores`, for `_follow` to put back those that still stand."""
        rows = []
        for pair in pairs:
            before = pair.before.scores.get(metric.name) if pair.before else None
            now = pair.now.scores.get(metric.name)
            if before is not None and now is not None:
                best = self.best_scores[pair.now.id].pop(metric.name, before)
                rows.append(_Scores(pair.now.id, best, before, now))
        return rows

    def _follow(self, pairs: list[Pair], metric: Metric) -> None:
        rows = self._take_scores(pairs, metric)
        if not rows:
            return

        mean_best = fmean(row.best for row in rows)
        mean_now = fmean(row.now for row in rows)
        has_drifted = direction(mean_best, mean_now, metric.lower_is_better) is Direction.WORSE
        for row in rows:
            if has_drifted and row.best != row.now:
                self.best_scores[row.id][metric.name] = row.best

        moved = Counter(move.by_metric.get(metric.name) for move in moves(pairs, {metric.name: metric.lower_is_better}))
        if has_drifted or moved[Direction.WORSE] or moved[Direction.BETTER]:
            accepted = Accepted(
                model=pairs[0].now.model,
                prompt=pairs[0].now.prompt,
                metric=metric.name,
                before=fmean(row.before for row in rows),
                now=mean_now,
                worse=moved[Direction.WORSE],
                better=moved[Direction.BETTER],
                best=mean_best if has_drifted else None,
            )
            self.accepted.append(accepted)
