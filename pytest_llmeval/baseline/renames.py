"""Carries a baseline over to models and prompts that have been renamed with `was`."""

import re
from dataclasses import replace

from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.battle import Bout
from pytest_llmeval.model.contract import Loss, LossKind
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.setup import Aspect
from pytest_llmeval.suite.suite import Suite


def renamed(baseline: Baseline, suite: Suite) -> Baseline:
    """Once the baseline has the new name, the old one is another's, or a leftover, and is left alone."""
    results = baseline.results
    models = {}
    prompts = {}
    for label, model in suite.models.items():
        former = model.options.was
        if not former or any(result.involves(label) for result in results.values()):
            continue
        moved = _by_id([_with_model(result, former, label) for result in results.values()])
        # Another model may have taken the old label, and is compared with the same results.
        results = moved | results if former in suite.models else moved
        models[former] = label
    for old, new in _renamed_prompts(baseline, suite).items():
        if not any(result.prompt == new for result in results.values()):
            results = _by_id([_with_prompt(result, old, new) for result in results.values()])
            prompts[old or ""] = new or ""

    def under_todays_names(loss: Loss) -> Loss:
        if loss.kind is not LossKind.WORSE:
            return loss
        return replace(loss, model=models.get(loss.model, loss.model), prompt=prompts.get(loss.prompt, loss.prompt))

    setup = dict(baseline.recorded.setup)
    for part, text in baseline.recorded.setup.items():
        names = prompts if part.aspect is Aspect.PROMPT else models
        if part.name in names:
            setup[part._replace(name=names[part.name])] = text
    recorded = replace(baseline.recorded, setup=setup)
    return replace(baseline, results=results, recorded=recorded).with_losses(under_todays_names)


def _renamed_prompts(baseline: Baseline, suite: Suite) -> dict[str | None, str | None]:
    """Having no prompt has no name for `was`. So a suite's first prompt follows from that, as does losing its last."""
    before = {result.prompt for result in baseline.results.values()}
    now = {item.prompt for item in suite.items}
    if len(before) == len(now) == 1 and None in before ^ now:
        return {before.pop(): now.pop()}
    return dict(suite.former_prompts.items())


def relabelled(baseline: Baseline, labels: dict[str, str]) -> Baseline:
    """A user's own test is known by its id, whatever label its parameters now give it. `labels` go by id."""
    results = {name: replace(result, model=labels.get(name, result.model)) for name, result in baseline.results.items()}
    return replace(baseline, results=results)


def _by_id(results: list[Result]) -> dict[str, Result]:
    return {result.id: result for result in results}


def _with_model(result: Result, old: str, new: str) -> Result:
    if not result.involves(old):
        return result

    def label(name: str) -> str:
        return new if name == old else name

    def relabelled(bout: Bout) -> Bout:
        battle = bout.battle._replace(model_a=label(bout.battle.model_a), model_b=label(bout.battle.model_b))
        return replace(bout, battle=battle)

    answers = []
    for answer in result.answers:
        answers.append(replace(answer, name=_swap_part(answer.name, "/", old, new), model=label(answer.model)))
    return replace(
        _with_id(result, _swap_part(result.id, "-", old, new)),
        model=label(result.model),
        opponent=result.opponent and label(result.opponent),
        answers=answers,
        bouts=tuple(map(relabelled, result.bouts)),
    )


def _with_prompt(result: Result, old: str | None, new: str | None) -> Result:
    if result.prompt != old:
        return result

    def swapped(name: str, separator: str) -> str:
        """The prompt follows the model's label."""
        start = separator.join(part for part in (result.model, old) if part)
        renamed_start = separator.join(part for part in (result.model, new) if part)
        return renamed_start + name.removeprefix(start) if name.startswith(start) else name

    answers = [replace(answer, name=swapped(answer.name, "/")) for answer in result.answers]
    return replace(_with_id(result, swapped(result.id, "-")), prompt=new, answers=answers)


def _with_id(result: Result, name: str) -> Result:
    """An item that has no case, such as a battle, goes by its id."""
    return replace(result, id=name, case=name if result.case == result.id else result.case)


def _swap_part(name: str, separator: str, old: str, new: str) -> str:
    """The first part of the name that is `old`."""
    part = f"(^|{separator}){re.escape(old)}(?={separator})"
    return re.sub(part, lambda found: found[1] + new, name, count=1)
