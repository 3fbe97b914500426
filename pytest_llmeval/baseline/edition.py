"""Which edition of the judge prompts a suite is judged by. An upgrade must not cost its user a call."""

from collections.abc import Set

from pytest_llmeval.judge import editions
from pytest_llmeval.model.baseline import Baseline


def edition_for(baseline: Baseline, replayed: Set[int] = frozenset()) -> int:
    """Its baseline's, until that is updated. A replay can only use one of those in its recording."""
    own = editions.latest()
    if baseline.results:
        own = baseline.recorded.edition or editions.FIRST
    if replayed and own not in replayed:
        return max(replayed)
    return own
