"""Which models and prompts a list of results holds, in the order in which they first appear."""

from collections.abc import Sequence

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
