"""Which models and prompts a list of results holds, in the order in which they first appear."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from pytest_llmeval.model.contract import Measure
from pytest_llmeval.model.result import Result


def models_in(results: Sequence[Result]) -> list[str]:
    models: dict[str, None] = {}
    for result in results:
        if result.model:
            models[result.model] = None
        if result.opponent:
            models[result.opponent] = None
    return list(models)


def prompts_of(results: Sequence[Result], model: str) -> list[str | None]:
    return list(dict.fromkeys(result.prompt for result in results if result.involves(model)))


def mean_scores(results: Iterable[Result]) -> dict[Measure, float]:
    scores = defaultdict(list)
    for result in results:
        for name, score in result.scores.items():
            if score is not None:
                scores[result.model, result.prompt or "", name].append(score)
    return {Measure(*measure): fmean(values) for measure, values in scores.items()}


def scores_vary(results: Iterable[Result]) -> bool:
    """Between two tries of any one case."""
    first_tries: dict[tuple[str, str | None, str | None, str], Result] = {}
    for result in results:
        if result.is_scored:
            first = first_tries.setdefault((result.model, result.opponent, result.prompt, result.case), result)
            if first.scores != result.scores:
                return True
    return False
