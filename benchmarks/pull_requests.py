"""Plays pull requests against a system whose true quality is known, and counts the wrong verdicts.

`--without all` takes each of the gate's mechanisms out in turn, to show that the machine would notice.
"""

import argparse
import gc
import itertools
import sys
import time
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import NamedTuple
from unittest import mock

from common import ROOT

sys.path.append(str(ROOT / "tests"))

from team.edits import Edit
from team.machine import PullRequests, replay, run_machine
from team.oracle import Kind
from team.play import Fault, PullRequest, Start, pull

from pytest_llmeval.gate.limits import decide_limit
from pytest_llmeval.model.pair import Match, Pair
from pytest_llmeval.model.reasons import CouldNotHaveFailed

NOISY = Counter()
STATUSES = ("passed", "failed", "inconclusive")


def _paired_as_the_same(now, before, later_tries=(), metrics=None, retakes=None):
    return Pair(now, before, tuple(later_tries), Match.SAME if before else Match.NEW)


def _checked_again(scores):
    return scores.was if scores.again is None else scores.again


def _idle_limit_passes(test):
    decision = decide_limit(test)
    if isinstance(decision.reason, CouldNotHaveFailed):
        decision.status = "passed"
    return decision


async def _all_pass(evaluator, removed):
    return list(removed)


async def _not_asked(evaluator, was, repeat, now=None):
    return None


MECHANISMS = {
    "same-exam": {"run.evaluator.pair": _paired_as_the_same},
    "never-lower": {"baseline.levelling._Scores.to_compare": property(_checked_again)},
    "no-gain": {"model.pair.Pair.differs_in": lambda pair, metric: False},
    "hidden-losses": {"baseline.levelling._Scores._hides_loss": lambda scores: False},
    "former-cases": {"run.evaluator.Evaluator._sit_former_exam": _not_asked},
    "removed-cases": {"run.evaluator.Evaluator.still_passing": _all_pass},
    "every-check": {"gate.rules._tests_of_checks": lambda *_: ()},
    "new-checks": {"model.pair.Pair.compared": property(lambda pair: pair.now), "gate.contrast.Contrast.is_new": False},
    "renamed-checks": {
        "baseline.contract.renamed_checks": lambda *_: {},
        "baseline.contract._by_their_fingerprints": lambda *_, **__: {},
    },
    "terms-of-checks": {"baseline.terms._checks_lost": lambda *_: []},
    "terms-of-rules": {"baseline.terms._demands_lost": lambda *_: []},
    "acceptances": {"run.baselines.acceptances_since": lambda base, own: []},
    "accepted-once": {"run.baselines.acceptances_since": lambda base, own: list(own)},
    "coverage": {"baseline.losses.not_covered": lambda losses, covered: [] if covered else list(losses)},
    "owed-after-update": {"baseline.update.still_owing": lambda own, run: []},
    "removed-suites": {"baseline.checkout.Checkout.removed_suites": lambda checkout: []},
    "could-not-have-failed": {"gate.gate.decide_limit": _idle_limit_passes},
    "broken-cases": {"gate.regression.is_too_many": lambda *_: False},
    "looser-checks": {"baseline.terms.loosenings": lambda *_: [], "baseline.case_checks.loosenings": lambda *_: []},
    "gains-kept": {"report.caveats._worth_an_update": lambda *_: ()},
}
"""For each, what stands in for the package's own code."""
AIMED = {
    "no-gain": (Start(has_misses=True), [pull([Edit("break_answers", 0, 2), "ease_failing_cases"])]),
    "never-lower": (Start(), [pull([Edit("break_answers", 0, 8), "rename_key"])]),
    "could-not-have-failed": (Start(), [pull(["add_idle_rule"])]),
    "broken-cases": (Start(), [pull([Edit("break_answers", 0, 1)])]),
    "renamed-checks": (Start(), [pull(["rename_check"])]),
    "looser-checks": (Start(), [pull(["loosen_check"])]),
    "coverage": (Start(), [pull(["remove_check", "accept"], [Edit("remove_check", check="polite")])]),
    "removed-suites": (Start(has_two_suites=True), [pull(["remove_suite"])]),
    "accepted-once": (
        Start(),
        [pull([Edit("break_answers", 0, 8)]), pull([Edit("fix_answers", 0, 8)]), pull([Edit("break_answers", 0, 8)])],
    ),
    "gains-kept": (
        Start(has_misses=True),
        [pull([Edit("fix_answers", 0, 8)]), pull([Edit("break_answers", 16, 8)])],
    ),
}
"""Histories that are played where chance has not met the need for a mechanism."""


class Found(NamedTuple):
    after: int
    fault: Fault
    start: Start
    pulls: list[PullRequest]


class Enough(BaseException):
    """Hypothesis would take an Exception for a failure."""


def faults_among(count, seed, tally):
    """A fault ends its team. `tally` counts each pull request's truth and first verdict."""
    faults = []

    class Counting(PullRequests):
        def play(self, request):
            played = tally.total()
            errors = self.team.chance_errors
            try:
                super().play(request)
            except Fault as fault:
                faults.append(Found(tally.total(), fault, self.start, self.pulls))
                raise Enough from None
            finally:
                NOISY["pull requests"] += (tally.total() - played) * self.start.is_noisy
                NOISY["wrong once"] += self.team.chance_errors - errors
            if tally.total() >= count:
                raise Enough

    for team in itertools.count():
        with suppress(Enough):
            run_machine(lambda: Counting(tally), f"{seed} {team}")
        yield from faults
        faults.clear()
        if tally.total() >= count:
            return


def fault_in(start, pulls):
    try:
        replay(start, pulls)
    except Fault as fault:
        return fault
    return None


def reduced(found):
    for start, pulls in _simpler_histories(found.start, found.pulls):
        fault = fault_in(start, pulls)
        if fault and fault.promise == found.fault.promise:
            return reduced(Found(found.after, fault, start, pulls))
    return found


def _simpler_histories(start, pulls):
    if len(pulls) > 1:
        yield start, pulls[-1:]
        yield start, pulls[len(pulls) // 2 :]
        for at in range(len(pulls)):
            yield start, pulls[:at] + pulls[at + 1 :]
    for at, request in enumerate(pulls):
        for simpler in _simpler_pulls(request):
            yield start, [*pulls[:at], simpler, *pulls[at + 1 :]]
    for name, usual in vars(Start()).items():
        if vars(start)[name] != usual:
            yield replace(start, **{name: usual}), pulls


def _simpler_pulls(request):
    if request.beside:
        yield replace(request, beside=None)
        yield request.beside
        yield from (replace(request, beside=simpler) for simpler in _simpler_pulls(request.beside))
    if request.meets_outage:
        yield replace(request, meets_outage=False)
    for at, push in enumerate(request.pushes):
        before = request.pushes[:at]
        after = request.pushes[at + 1 :]
        if before or after:
            yield replace(request, pushes=before + after)
        if push.then:
            yield replace(request, pushes=(*before, replace(push, then=""), *after))
        for left_out in range(len(push.edits)):
            edits = push.edits[:left_out] + push.edits[left_out + 1 :]
            yield replace(request, pushes=(*before, replace(push, edits=edits), *after))


def measure(count, seed, most_reduced):
    began = time.process_time()
    tally = Counter()
    faults = []
    for found in faults_among(count, seed, tally):
        shown = reduced(found) if len(faults) < most_reduced else found
        print(f"After {shown.after:,}: {shown.fault}\n    replay({shown.start}, {shown.pulls})\n", flush=True)
        faults.append(found)
    print(f"{tally.total():,} pull requests in {time.process_time() - began:.0f} s of CPU. Their first verdicts:\n")
    print(f"{'':16}" + "".join(f"{status:>14}" for status in STATUSES))
    for kind in Kind:
        print(f"{kind:16}" + "".join(f"{tally[kind, status]:14,}" for status in STATUSES))
    print(f"\nWith noise: {NOISY['pull requests']:,} of them, and {NOISY['wrong once']} verdicts wrong on a first run.")
    print(f"Faults: {len(faults)}")
    return not faults


def taken_out(mechanism):
    patches = ExitStack()
    for target, substitute in MECHANISMS[mechanism].items():
        patches.enter_context(mock.patch(f"pytest_llmeval.{target}", substitute))
    return patches


def notices_loss_of(mechanism, count, seed):
    """A fault counts only if the same pull requests have none with the mechanism in place."""
    faults = faults_among(count, seed, Counter())
    while True:
        with taken_out(mechanism):
            found = next(faults, None)
        if found is None:
            return notices_when_aimed(mechanism, count)
        if fault_in(found.start, found.pulls) is None:
            print(f"{mechanism:24}after {found.after:5,}: {found.fault.promise}", flush=True)
            return True


def notices_when_aimed(mechanism, count):
    history = AIMED.get(mechanism)
    with taken_out(mechanism):
        fault = history and fault_in(*history)
    if fault and fault_in(*history) is None:
        print(f"{mechanism:24}not in {count:,}, but by its own history: {fault.promise}", flush=True)
        return True
    print(f"{mechanism:24}MISSED in {count:,}", flush=True)
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", nargs="?", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--reduce", type=int, default=0, metavar="N", help="reduce N faults, in minutes each")
    parser.add_argument("--without", nargs="+", choices=["all", *MECHANISMS], metavar="MECHANISM")
    arguments = parser.parse_args()
    gc.set_threshold(50_000)
    if not arguments.without:
        return measure(arguments.count, arguments.seed, arguments.reduce)
    mechanisms = MECHANISMS if "all" in arguments.without else arguments.without
    noticed = [notices_loss_of(mechanism, arguments.count, arguments.seed) for mechanism in mechanisms]
    return all(noticed)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
