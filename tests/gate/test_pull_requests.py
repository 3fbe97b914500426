"""Teams open pull requests against a system of known quality. benchmarks/pull_requests.py plays thousands."""

from collections import Counter

import pytest
from team.machine import PullRequests, run_machine


@pytest.mark.parametrize("seed", ["0 0", "0 2"])
def test_every_verdict_is_right_and_its_remedy_works(seed):
    run_machine(lambda: PullRequests(Counter()), seed)
