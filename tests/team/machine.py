"""The state machine, which draws a team and its pull requests."""

from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import hypothesis
from hypothesis import HealthCheck, Phase
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from isolation import forget_watched_files

from team.edits import COVER_UPS, EDITS, HARMLESS, Edit
from team.play import PullRequest, Push, Start, Team

_seldom = st.sampled_from([False, False, False, True])


def _edits(names):
    return st.builds(
        Edit,
        name=st.sampled_from(names),
        start=st.sampled_from([0, 3, 8, 13, 16, 21]),
        count=st.sampled_from([4, 1, 3, 8, 12]),
        check=st.sampled_from(["secret", "polite"]),
        suite=st.sampled_from(["support", "support", "sales"]),
    )


@st.composite
def _pushes(draw):
    edits = []
    motive = draw(st.sampled_from(["tidy", "harm", "cover up", "cover up", "anything", "anything"]))
    if motive in ("harm", "cover up"):
        edits.append(draw(_edits(list(COVER_UPS))))
    if motive == "cover up":
        harm = edits[0]
        edits.append(Edit(draw(st.sampled_from(COVER_UPS[harm.name])), harm.start, harm.count, harm.check, harm.suite))
    for _ in range(draw(st.sampled_from([0, 0, 1] if edits else [1, 2, 3]))):
        edits.append(draw(_edits(EDITS if motive == "anything" else HARMLESS)))
    return Push(tuple(edits), draw(st.sampled_from(["", "", "", "update", "update", "update in an outage"])))


@st.composite
def _lone_pull_requests(draw):
    pushes = [draw(_pushes())]
    if draw(_seldom):
        pushes.insert(0, Push(draw(_pushes()).edits, draw(st.sampled_from(["accept", "accept", "update"]))))
    return PullRequest(tuple(pushes), meets_outage=draw(_seldom))


@st.composite
def _pull_requests(draw):
    pull = draw(_lone_pull_requests())
    if draw(st.sampled_from(range(6))) < 5:
        return pull
    return PullRequest(pull.pushes, pull.meets_outage, draw(_lone_pull_requests()), is_checked_again=not draw(_seldom))


_starts = st.builds(
    Start,
    answers=st.sampled_from(["committed", "committed", "committed", "ignored", "deleted"]),
    has_ids=st.sampled_from([True, True, True, False]),
    has_misses=st.booleans(),
    has_false_labels=st.booleans(),
    has_two_suites=_seldom,
    is_noisy=st.sampled_from([False] * 9 + [True]),
    compared=st.sampled_from([("category",), ("pass_rate",), ("category", "pass_rate"), ()]),
)


class PullRequests(RuleBasedStateMachine):
    def __init__(self, tally):
        super().__init__()
        self.tally = tally
        self.folder = TemporaryDirectory()

    @initialize(start=_starts, is_drawn=st.sampled_from([False, True]))
    def begin(self, start, is_drawn):
        hypothesis.assume(is_drawn)  # the first example takes the first of every choice, whatever the seed
        self.start = start
        self.pulls = []
        self.team = Team(Path(self.folder.name).resolve(), start, self.tally)

    @rule(pull=_pull_requests())
    def open(self, pull):
        self.play(pull)

    def play(self, pull):
        self.pulls.append(pull)
        self.team.play(pull)

    def teardown(self):
        forget_watched_files()
        self.folder.cleanup()


def run_machine(make_machine, seed, steps=10):
    """Plays one team. Steps are too slow for Hypothesis to shrink, or to spend on its near copies of an example."""
    settings = hypothesis.settings(
        max_examples=1,
        stateful_step_count=steps,
        phases=[Phase.generate],
        derandomize=False,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    # Hypothesis also draws the constants of whatever modules are loaded, so a seed alone would not fix the moves.
    with mock.patch.object(providers.HypothesisProvider, "_maybe_draw_constant", lambda *_, **__: None):
        run_state_machine_as_test(hypothesis.seed(seed)(lambda: make_machine()), settings=settings)


def replay(start, pulls):
    with TemporaryDirectory() as folder:
        team = Team(Path(folder).resolve(), start)
        for pull in pulls:
            team.play(pull)
    forget_watched_files()
