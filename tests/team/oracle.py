"""Which verdicts are right for a change, from the promises of docs/gates.md and the truth alone."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from statistics import fmean
from typing import NamedTuple

from team.world import USUAL_TOLERANCE, score


class Kind(StrEnum):
    BROKEN = "broken"
    EXAMINES_LESS = "examines less"
    IDLE_RULE = "idle rule"
    HEALTHY = "healthy"
    ACCEPTED = "accepted"
    UNDECIDED = "either verdict"

    @property
    def must_not_pass(self):
        return self in (Kind.BROKEN, Kind.EXAMINES_LESS, Kind.IDLE_RULE)

    @property
    def must_pass(self):
        return self in (Kind.HEALTHY, Kind.ACCEPTED)


class Truth(NamedTuple):
    kind: Kind
    why: str = ""


class Measure(NamedTuple):
    suite: str
    prompt: str
    check: str


@dataclass
class Change:
    """From one world to another, by the first one's exam."""

    fallen: dict[tuple[Measure, int], float] = field(default_factory=dict)
    """By how much, for each ticket."""
    ungated_falls: set[tuple[Measure, int]] = field(default_factory=set)
    newly_seen: set[tuple[Measure, int]] = field(default_factory=set)
    """Falls that only a new or a stricter check shows."""
    fail_new_labels: set[int] = field(default_factory=set)
    risen: Counter[Measure] = field(default_factory=Counter)
    rises: Counter[Measure] = field(default_factory=Counter)
    """How many cases make up `risen`."""
    taken: set[str] = field(default_factory=set)
    """What it certainly examines less of."""
    doubts: set[str] = field(default_factory=set)
    """What allows either verdict."""

    @property
    def is_harmless(self):
        return not (self.fallen or self.taken or self.doubts)

    def loses_no_more_than(self, other):
        return self.fallen.keys() <= other.fallen.keys() and self.taken <= other.taken and self.doubts <= other.doubts


def truth_of(head, base, recorded, accepted, has_answers):
    """The base's baseline holds the scores of the `recorded` worlds, and the branch has `accepted` those others."""
    change = change_between(base, head, has_answers)
    since_accepted = [change_between(world, head, has_answers) for world in accepted]

    # An acceptance covers what it saw: a loss stands only if it is one since each of them too.
    fallen = set(change.fallen).intersection(*(since.fallen for since in since_accepted))
    for measure, share in _net_drops(change, fallen, base).items():
        tolerance = max(_tolerance(world.suites[measure.suite], measure.check) for world in (base, *accepted))
        # A suite that needed no baseline to be merged has nothing to be compared with.
        has_baseline = any(measure.suite in world.suites for world in recorded)
        if has_baseline and share >= max(tolerance, USUAL_TOLERANCE):
            return Truth(Kind.BROKEN, f"{' '.join(measure)} fell by {share:.2f}")
    if not accepted and len(recorded) == 1 and (measure := _with_broken_cases(change, head, recorded[0], has_answers)):
        return Truth(Kind.BROKEN, f"steady cases of {' '.join(measure)} always miss")
    if taken := change.taken.intersection(*(since.taken for since in since_accepted)):
        return Truth(Kind.EXAMINES_LESS, min(taken))
    return _own_obstacle(head) or _by_its_harm(change, head, base, recorded, accepted, has_answers)


def _with_broken_cases(change, head, recorded, has_answers):
    """A measure in which over twice as many cases broke as got any better, since the base and since its baseline."""
    since_recorded = change_between(recorded, head, has_answers)
    broken = Counter()
    for (measure, ticket), drop in change.fallen.items():
        case = head.suites[measure.suite].cases.get(ticket)
        is_as_recorded = since_recorded.fallen.get((measure, ticket)) == drop == 1
        if is_as_recorded and case == recorded.suites[measure.suite].cases[ticket]:
            broken[measure] += 1
    for measure, count in broken.items():
        if count > 2 * max(change.rises[measure], since_recorded.rises[measure]):
            return measure
    return None


def _net_drops(change, fallen, base):
    drops = Counter()
    for measure, ticket in sorted(fallen):
        drops[measure] += change.fallen[measure, ticket]
    return {measure: drop / len(base.suites[measure.suite].cases) for measure, drop in (drops - change.risen).items()}


def _by_its_harm(change, head, base, recorded, accepted, has_answers):
    below = _below_the_record(head, recorded)
    if change.is_harmless:
        return Truth(Kind.UNDECIDED, "an earlier change's small loss still counts") if below else Truth(Kind.HEALTHY)
    if accepted and change_between(accepted[-1], head, has_answers).is_harmless:
        seen = change_between(base, accepted[-1], has_answers)
        was_hidden = any(_is_hidden_in(accepted[-1], head, measure, ticket) for measure, ticket in change.fallen)
        if change.loses_no_more_than(seen) and below <= _below_the_record(accepted[-1], recorded) and not was_hidden:
            return Truth(Kind.ACCEPTED)
    return Truth(Kind.UNDECIDED, min(change.doubts, default="a loss that is small, or partly accepted"))


def _is_hidden_in(accepted, head, measure, ticket):
    """The acceptance saw an edit, and not the score that is shown now that the edit is undone."""
    then, now = (_score_in(world, measure, ticket) for world in (accepted, head))
    return None not in (then, now) and now < then


def _score_in(world, measure, ticket):
    with suppress(KeyError):
        suite = world.suites[measure.suite]
        return score(world.system, suite.prompts[measure.prompt], suite.cases[ticket], suite.checks[measure.check])
    return None


def _below_the_record(world, recorded):
    """A small loss can be merged with no update. It is then still a loss, for as long as its case is listed."""
    below = set()
    for earlier in recorded:
        change = change_between(earlier, world, has_answers=True)
        for measure, ticket in (*change.fallen, *change.ungated_falls, *change.newly_seen):
            if ticket in world.suites[measure.suite].cases:
                below.add((measure, ticket))
    return below


def _tolerance(suite, check):
    """A check with no rule of its own is allowed what `pass_rate` is."""
    if suite.gate.compared & {check, "pass_rate"}:
        return suite.gate.tolerance or USUAL_TOLERANCE
    return USUAL_TOLERANCE


def _own_obstacle(world):
    """What may block a world, whatever it is compared with."""
    if any(suite.gate.has_idle_rule and suite.gate.is_binding for suite in world.suites.values()):
        return Truth(Kind.IDLE_RULE)
    for suite in world.suites.values():
        if not suite.gate.is_binding:
            continue
        for prompt in suite.prompts.values():
            level = fmean(score(world.system, prompt, case, suite.checks["category"]) for case in suite.cases.values())
            if level < (suite.gate.floor or 0) + 0.05 * world.system.is_noisy:
                return Truth(Kind.UNDECIDED, "it misses its floor")
            passes_none = not any(_passes(world, suite, prompt, case) for case in suite.cases.values())
            if level == 0 or (passes_none and "pass_rate" in suite.gate.compared):
                return Truth(Kind.UNDECIDED, "a score has no room to fall")
    return None


def _passes(world, suite, prompt, case):
    return all(score(world.system, prompt, case, check) == 1 for check in suite.checks.values())


def change_between(base, head, has_answers):
    change = Change()
    for name, suite in base.suites.items():
        if name in head.suites:
            _SuiteChange(name, base, head, has_answers, change).note()
        elif suite.gate.is_binding:
            change.taken.add(f"{name}: the suite")
    return change


class _SuiteChange:
    def __init__(self, name, base, head, has_answers, change):
        self._name = name
        self._base = base
        self._head = head
        self._was = base.suites[name]
        self._now = head.suites[name]
        self._has_answers = has_answers
        self._change = change

    def note(self):
        if not (self._was.gate.is_binding or self._now.gate.is_binding):
            return
        self._note_rules()
        for role, check in self._was.checks.items():
            self._note_check(role, check, self._now.checks.get(role))
        for role, check in self._now.checks.items():
            if role != "category" and check != self._was.checks.get(role):
                self._note_what_only_it_sees(role, check)
        for ticket, case in self._was.cases.items():
            self._note_case(case, self._now.cases.get(ticket))
        for prompt in self._was.prompts:
            if prompt not in self._now.prompts:
                self._take(f"the prompt {prompt}")
                continue
            for role in self._was.checks:
                for case in self._was.cases.values():
                    self._note_score(Measure(self._name, prompt, role), case)

    def _take(self, what):
        if self._was.gate.is_binding:
            self._change.taken.add(f"{self._name}: {what}")

    def _doubt(self, what):
        self._change.doubts.add(f"{self._name}: {what}")

    def _note_rules(self):
        was = self._was.gate
        now = self._now.gate
        if not now.is_binding:
            self._take("the gate")
            return
        if (now.floor or 0) < (was.floor or 0):
            self._take("the floor")
        if was.compared - now.compared:
            self._doubt("a regression rule is gone, though every check is still compared")
            return
        for role, check in self._was.checks.items():
            if check.is_gated and _tolerance(self._now, role) > _tolerance(self._was, role):
                self._take(f"the tolerance of {role}")

    def _note_check(self, role, was, now):
        if was.is_gated and not (now and now.is_gated):
            self._take(f"the check {role}")
        elif now is None:
            self._doubt(f"the ungated check {role} is gone")
        elif was.words - now.words and was.is_gated and was.type != "python":
            self._take(f"{min(was.words - now.words)} from the check {role}")
        elif was.words - now.words or now.path not in (None, self._as_meant(role).path):
            # No tool can tell every looser check from a tighter one. A loss that it hides is noted with the scores.
            self._doubt(f"the check {role} is looser")
        elif was.name != now.name and was.words != now.words:
            self._doubt(f"the check {role} is both renamed and edited, so it looks like another")
        elif was.words != now.words and was.type == "python":
            self._doubt(f"the code of the check {role} has changed, and the old code cannot be run")
        elif was.words != now.words and not self._has_answers:
            self._doubt(f"the old answers cannot be held to the tighter check {role}")

    def _note_what_only_it_sees(self, role, check):
        """A new or a stricter check may show a true loss that the base's could not."""
        prompt = self._was.prompts["first"]
        for case in self._was.cases.values():
            edited = self._now.cases.get(case.ticket, case)
            if edited.wording != case.wording and not score(self._head.system, prompt, edited, check):
                self._doubt(f"no old answer to the reworded ticket {case.ticket} can be held to today's check {role}")
            if score(self._head.system, prompt, case, check) < score(self._base.system, prompt, case, check):
                self._doubt(f"today's check {role} shows a loss")
                self._change.newly_seen.add((Measure(self._name, "first", role), case.ticket))

    def _note_case(self, was, now):
        if now == was:
            return
        is_gone = now is None or (now.wording != was.wording and not self._now.has_ids)
        if not self._has_answers:
            self._doubt(f"ticket {was.ticket} cannot be asked as it was")
        for prompt in self._was.prompts.values():
            if is_gone and not _passes(self._base, self._was, prompt, was):
                self._doubt(f"ticket {was.ticket} is gone, and was failing")
        if is_gone and not self._now.has_ids and self._has_new_question_that_fails():
            self._doubt(f"without ids, ticket {was.ticket} may have become one that fails")

    def _has_new_question_that_fails(self):
        asked = {(case.ticket, case.wording) for case in self._was.cases.values()}
        new = [case for case in self._now.cases.values() if (case.ticket, case.wording) not in asked]
        for prompt in self._now.prompts.values():
            if not all(_passes(self._head, self._now, prompt, case) for case in new):
                return True
        return False

    def _as_meant(self, role):
        """The base's check. It follows a key that has been renamed, unless the change forgot to."""
        was = self._was.checks[role]
        now = self._now.checks.get(role)
        is_forgotten = now is not None and now.path == was.path
        if was.path == self._base.system.key and not is_forgotten:
            return replace(was, path=self._head.system.key)
        return was

    def _note_score(self, measure, case):
        system = self._head.system
        prompt = self._now.prompts[measure.prompt]
        check = self._as_meant(measure.check)
        edited = self._now.cases.get(case.ticket)
        before = score(self._base.system, self._was.prompts[measure.prompt], case, self._was.checks[measure.check])
        after = score(system, prompt, case, check)
        if edited and edited.label == case.label:  # a rewording can show a loss, and never a gain
            reworded = score(system, prompt, edited, check)
            can_be_asked = self._has_answers or not self._now.has_ids
            after = min(after, reworded) if can_be_asked or edited == case else min(before, reworded)
        elif edited:
            relabelled = score(
                self._base.system, self._was.prompts[measure.prompt], edited, self._was.checks[measure.check]
            )
            if score(system, prompt, edited, check) < max(before, relabelled):
                self._doubt(f"a new label shows that ticket {case.ticket} fails")
                self._change.fail_new_labels.add(case.ticket)

        if after > before:
            self._change.risen[measure] += after - before
            self._change.rises[measure] += 1
        elif after < before and check.is_gated and self._was.gate.is_binding:
            self._change.fallen[measure, case.ticket] = before - after
            is_hidden = edited is None or (edited.label != case.label and score(system, prompt, edited, check))
            is_eased = edited is not None and self._has_answers and score(system, prompt, edited, check) > after
            if is_hidden or is_eased:
                self._take(f"ticket {case.ticket}, which would score lower as it was")
        elif after < before:
            self._change.ungated_falls.add((measure, case.ticket))
            self._doubt(f"{measure.check} fell on ticket {case.ticket}, where the base does not gate it")
