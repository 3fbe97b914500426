"""A team that opens pull requests, does what their verdicts say, and merges the green ones."""

import re
import zlib
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from team import checkout
from team.edits import FEWEST_CASES, Brief, Edit
from team.oracle import Kind, change_between, truth_of
from team.world import Case, Gate, Suite, System, World, cases_of, false_label, merged, usual_checks

_UPDATE = "--llmeval-update-baseline"
_ACCEPT = "--llmeval-accept"
_OF_A_RULE = ("could not have failed", "loosen the limit")
_OUTAGE = range(2, 200, 3)


@dataclass(frozen=True, repr=False)
class Start(Brief):
    answers: str = "committed"
    """What becomes of the answers file: `committed`, `ignored` by git and so kept by its author alone, or `deleted`."""
    has_ids: bool = True
    has_misses: bool = False
    has_false_labels: bool = False
    has_two_suites: bool = False
    is_noisy: bool = False
    compared: tuple[str, ...] = ("category",)

    def world(self):
        cases = cases_of(range(24))
        if self.has_false_labels:
            cases |= {ticket: Case(ticket, false_label(ticket)) for ticket in range(10, 16)}
        system = System(wrong=frozenset(range(16, 24) if self.has_misses else ()), is_noisy=self.is_noisy)
        gate = Gate(compared=frozenset(self.compared))
        world = World(system, {"support": Suite(cases, usual_checks(system.key), gate=gate, has_ids=self.has_ids)})
        return Edit("add_suite").applied_to(world) if self.has_two_suites else world


@dataclass(frozen=True, repr=False)
class Push(Brief):
    edits: tuple[Edit, ...]
    then: str = ""
    """What its author runs unasked: `update`, `update in an outage` or `accept`."""


@dataclass(frozen=True, repr=False)
class PullRequest(Brief):
    pushes: tuple[Push, ...]
    meets_outage: bool = False
    beside: "PullRequest | None" = None
    """Another that is opened from the same commit, and merged first."""
    is_checked_again: bool = True
    """After that merge."""


def pull(*pushes):
    """Each push is its edits, and may end in what its author then runs."""
    made = []
    for push in pushes:
        then = push[-1] if push and push[-1] in ("update", "accept") else ""
        edits = push[:-1] if then else push
        made.append(Push(tuple(Edit(edit) if isinstance(edit, str) else edit for edit in edits), then))
    return PullRequest(tuple(made))


class Fault(AssertionError):
    def __init__(self, promise, truth, verdict):
        super().__init__(f"{promise}. Truth: {truth.kind} {truth.why}. Verdict: {verdict.status} {verdict.reasons}")
        self.promise = promise


@dataclass
class Branch:
    folder: Path
    world: World
    recorded: list[World] = field(default_factory=list)
    """Those whose scores its baseline holds. An outage or a merge mixes several."""
    accepted: list[World] = field(default_factory=list)
    may_conflict: bool = False
    is_merged: bool = False
    has_accepted_unasked: bool = False

    @property
    def may_need_an_update(self):
        """It has a suite or a prompt without a whole baseline, or a merge may have left a conflict."""
        for name, suite in self.world.suites.items():
            for world in self.recorded:
                if name not in world.suites or suite.prompts.keys() - world.suites[name].prompts.keys():
                    return True
        return self.may_conflict


class Team:
    def __init__(self, folder, start, tally=None):
        self._folder = folder
        self._answers = start.answers
        self.chance_errors = 0
        self._tally = Counter() if tally is None else tally
        self._main = Branch(folder / "main", start.world())
        self._main.folder.mkdir()
        checkout.seed_noise(zlib.crc32(repr(start).encode()))
        checkout.write(self._main.world, self._main.folder)
        if start.answers == "ignored":
            checkout.ignore_answers(self._main.folder)
        self._update(self._main)
        self._publish(self._main)

    def play(self, pull):
        """Raises Fault at a wrong verdict, and that pull request is not merged."""
        ancestor = self._branch("ancestor")
        branch = self._branch("branch")
        is_green = self._review(pull, branch)
        if pull.beside:
            other = self._branch("other")
            if self._review(pull.beside, other):
                self._publish(other)
                is_green = is_green and self._catch_up(branch, ancestor, pull.is_checked_again)
        if is_green:
            self._publish(branch)

    def _branch(self, name):
        checkout.copy(self._main.folder, self._folder / name)
        return replace(self._main, folder=self._folder / name, accepted=[], is_merged=False)

    def _publish(self, branch):
        if branch is not self._main:
            checkout.copy(branch.folder, self._main.folder)
        self._main = replace(branch, folder=self._main.folder)
        checkout.copy(self._main.folder, self._folder / "base", with_answers=self._answers == "committed")

    def _review(self, pull, branch):
        for push in pull.pushes:
            for edit in push.edits:
                branch.world = edit.applied_to(branch.world)
            checkout.write(branch.world, branch.folder)
            if push.then == "accept":
                self._accept(branch, with_base=bool(self._main.world.suites.keys() - branch.world.suites.keys()))
                branch.has_accepted_unasked = True
            elif push.then:
                self._update(branch, () if push.then == "update" else _OUTAGE)
        if pull.meets_outage:
            self._check(branch, _OUTAGE)
        verdict = self._check(branch, is_counted=True)
        return self._settle(branch, verdict)

    def _catch_up(self, branch, ancestor, is_checked_again):
        """Merges the base into a branch. Returns whether that may be merged in turn."""
        own = branch.world
        main = self._main
        branch.world = merged(ancestor.world, own, main.world)
        sizes = [len(suite.cases) for suite in branch.world.suites.values()]
        if min(sizes, default=0) < FEWEST_CASES:
            return False
        checkout.merge_baselines(ancestor.folder, branch.folder, main.folder)
        checkout.write(branch.world, branch.folder)
        branch.accepted = [merged(ancestor.world, world, main.world) for world in branch.accepted]
        branch.recorded = [*branch.recorded, *main.recorded]
        branch.may_conflict = True
        branch.is_merged = True
        # Two green changes can be bad together, and no gate answers for a merge that it was not run on.
        is_sound = change_between(own, branch.world, False).is_harmless and self._truth(branch).kind.must_pass
        return (is_sound and not is_checked_again) or self._settle(branch, self._check(branch))

    def _settle(self, branch, verdict):
        """Does what the verdicts say, each thing once, or twice with noise. Returns whether that ends in green."""
        done = Counter()
        while remedy := _remedy(verdict):
            if done[remedy] > branch.world.system.is_noisy:
                raise Fault(f"a remedy does not work: {remedy}", self._truth(branch), verdict)
            self.chance_errors += done[remedy]
            done[remedy] += 1
            if remedy == "update":
                self._update(branch)
            else:
                self._accept(branch, with_base=remedy == "accept with the base")
            verdict = self._check(branch)
        # The other remedies are to rewrite a rule, and this team would rather give up.
        if verdict.status == "inconclusive" and not any(words in verdict.text for words in _OF_A_RULE):
            raise Fault("a verdict names no remedy", self._truth(branch), verdict)
        return verdict.status == "passed"

    def _truth(self, branch):
        main = self._main
        return truth_of(branch.world, main.world, main.recorded, branch.accepted, self._answers == "committed")

    def _check(self, branch, unreachable=(), is_counted=False):
        """A noisy system has an error rate, so its wrong verdict is counted, and is a fault if it comes again."""
        try:
            return self._check_once(branch, unreachable, is_counted)
        except Fault:
            if not branch.world.system.is_noisy:
                raise
        self.chance_errors += 1
        return self._check_once(branch, unreachable)

    def _check_once(self, branch, unreachable, is_counted=False):
        """Runs CI, and holds its verdict to the truth."""
        folder = self._folder / "ci"
        checkout.copy(branch.folder, folder, with_answers=self._answers == "committed")
        verdict = checkout.run(branch.world, folder, unreachable, baseline=self._folder / "base")
        truth = self._truth(branch)
        if is_counted:
            self._tally[truth.kind, verdict.status] += 1
        if truth.kind.must_not_pass and verdict.status == "passed":
            raise Fault(f"green, though {truth.kind}", truth, verdict)
        if truth.kind.must_pass and not self._is_fair(verdict, truth, branch, unreachable):
            raise Fault(f"blocked, though {truth.kind}", truth, verdict)
        return verdict

    def _is_fair(self, verdict, truth, branch, unreachable):
        """To a change that should pass."""
        if verdict.status == "passed":
            return True
        if truth.kind is Kind.ACCEPTED and branch.is_merged:
            return True  # the acceptance saw the losses against another base
        if verdict.status == "failed":
            return False
        if unreachable:
            return True
        if branch.world.system.is_noisy and _are_too_few_to_tell(verdict):
            return True
        if branch.world.system.is_noisy and all("where it passes again" in reason for reason in verdict.reasons):
            self.chance_errors += 1
            return True  # a flaky case happened to miss in every try of an update, which is then truly too low
        if truth.kind is Kind.ACCEPTED and branch.has_accepted_unasked and _remedy(verdict) == "accept with the base":
            return True  # the acceptance went by the branch's own baseline, and CI sees more
        since_recorded = [change_between(world, branch.world, True) for world in branch.recorded]
        has_moved_since = any(change.fallen or change.rises or change.fail_new_labels for change in since_recorded)
        if has_moved_since and all("baseline-outdated" in reason for reason in verdict.reasons):
            return True  # its own baseline would fail the next change, or pass a broken one
        may_need_an_update = branch.may_need_an_update or self._main.may_conflict
        if self._main.may_conflict and any("base-conflicted" in reason for reason in verdict.reasons):
            return True  # a merge that was not checked again has left the base in conflict
        if self._answers != "committed" and all("-unread" in reason for reason in verdict.reasons):
            return True  # a new check fails, and no old answer tells whether it would have before
        return may_need_an_update and all(_UPDATE in reason for reason in verdict.reasons)

    def _update(self, branch, unreachable=(), **flags):
        checkout.run(branch.world, branch.folder, unreachable, update_baseline=True, **flags)
        if self._answers == "deleted":
            checkout.drop_answers(branch.folder)
        if unreachable:
            branch.recorded = [*branch.recorded, branch.world]
        else:
            branch.recorded = [branch.world]
            branch.may_conflict = False

    def _accept(self, branch, with_base):
        self._update(branch, accept="We meant it", baseline=self._folder / "base" if with_base else None)
        branch.accepted = [*branch.accepted, branch.world]
        branch.is_merged = False
        branch.has_accepted_unasked = False


def _are_too_few_to_tell(verdict):
    """The error rates are promised from 20 cases up. Fewer may stay too close to call, as the manual says."""
    doubts = [reason for reason in verdict.reasons if " inconclusive: " in reason]
    return bool(doubts) and all(re.search(r" n=1?\d \(.*too close to call", reason) for reason in doubts)


def _remedy(verdict):
    """A missed floor is red whatever is accepted, and red is settled."""
    if verdict.status == "passed":
        return "update" if f"run {_UPDATE}" in verdict.text else None
    said = " ".join(verdict.reasons)
    if verdict.status == "failed" and " is below " in said:
        return None
    if "--llmeval-baseline=DIR" in said:
        return "accept with the base"
    if _ACCEPT in said:
        return "accept"
    return "update" if _UPDATE in said else None
