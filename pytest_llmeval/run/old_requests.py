"""Tells a prompt that broke a case from a hosted model that changed meanwhile, by sending the old prompt again."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from pytest_llmeval.baseline.setup import setup_of
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import digest
from pytest_llmeval.gate.streaks import is_miss
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.names import hashed
from pytest_llmeval.model.setup import Aspect, Part
from pytest_llmeval.suite.scoring import score_item
from pytest_llmeval.suite.suite import Suite

_MOST_CASES = 10
_TRIES = 3
_PAST_EVERY_ROUND = 10_000


async def miss_as_they_were_asked(
    suite: Suite, baseline: Baseline, items: Sequence[Item], metric: Metric, judge: Judge
) -> bool:
    """Whether the first few of these miss by this metric every time, under the baseline's prompts too."""
    items = items[:_MOST_CASES]
    try:
        former = _as_prompted_before(suite, baseline, items)
        by_id = {item.id: item for item in former.kind.items(former)}
    except (ConfigError, ValueError, LookupError):
        return False
    # Each edit has numbers of its own, so that no reply from before the model changed, or was mended, is served.
    first = _PAST_EVERY_ROUND + _TRIES * int(digest(list(setup_of(suite).values()), length=6), 16)
    for item in items:
        if item.id not in by_id:
            return False
        for repeat in range(first, first + _TRIES):
            result = await score_item(former, replace(item, detail=by_id[item.id].detail, repeat=repeat), judge)
            score = result.scores.get(metric.name)
            if score is None or not is_miss(metric, score):
                return False
    return True


def _as_prompted_before(suite: Suite, baseline: Baseline, items: Sequence[Item]) -> Suite:
    """Raises LookupError if the baseline does not hold its prompts."""
    config = suite.config
    if baseline.prompts:
        config = type(config).model_validate({**config.model_dump(exclude_unset=True), "prompts": baseline.prompts})
    elif config.prompts_in_full(suite.place):
        raise LookupError
    models = dict(suite.models)
    for label in {item.model for item in items}:
        system = baseline.recorded.setup[Part(Aspect.SYSTEM_PROMPT, label)]
        if system and system == hashed(system):
            raise LookupError
        if system != (models[label].system or ""):
            models[label] = copy(models[label])
            models[label].system = system or None
    former = replace(suite, cases=[item.case for item in items], models=models, notices=[])
    former.kind = type(suite.kind)(config).for_suite(former)
    return former
