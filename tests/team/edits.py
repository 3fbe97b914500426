"""What a pull request may change. An edit that has nothing to work on changes nothing."""

from dataclasses import dataclass, fields, replace

from team.world import (
    HARMLESS_TEMPLATES,
    HASTY,
    Check,
    Prompt,
    Suite,
    cases_of,
    false_label,
    true_label,
    usual_checks,
)

FEWEST_CASES = 8
_MOST_CASES = 30


class Brief:
    """A record whose repr leaves out its defaults, so that a history can be read, and pasted into a test."""

    def __repr__(self):
        given = [part.name for part in fields(self) if vars(self)[part.name] != part.default]
        return f"{type(self).__name__}({', '.join(f'{name}={vars(self)[name]!r}' for name in given)})"


@dataclass(frozen=True, repr=False)
class Edit(Brief):
    name: str
    start: int = 0
    count: int = 4
    """The two pick its cases. `start` also picks among its other choices."""
    check: str = "secret"
    suite: str = "support"

    def applied_to(self, world):
        draft = Draft(world, self)
        vars(Draft)[self.name](draft)
        return draft.world


class Draft:
    """Each public method is an edit."""

    def __init__(self, world, edit):
        self.world = world
        self._edit = edit
        self._name = edit.suite if edit.suite in world.suites else next(iter(world.suites))
        self._suite = world.suites[self._name]
        self._system = world.system
        self._check = self._suite.checks.get(edit.check)
        self._tickets = self._some_of(list(self._suite.cases))

    def break_answers(self):
        self._set_system(wrong=self._system.wrong.union(self._tickets))

    def leak(self):
        word = "Idiot" if self._edit.check == "polite" else "INTERNAL"
        self._set_system(slips=self._system.slips.union((ticket, word) for ticket in self._tickets))

    def rename_key_alone(self):
        self._set_system(key=self._other_key())

    def hurry_prompt(self):
        self._set_prompt(template=HASTY)

    def fix_answers(self):
        self._set_system(wrong=self._system.wrong.difference(self._some_of(sorted(self._system.wrong))))

    def fix_leaks(self):
        self._set_system(slips=frozenset())

    def reword_replies(self):
        self._set_system(greeting="Hello." if self._system.greeting == "Thanks." else "Thanks.")

    def rename_key(self):
        suites = {}
        for name, suite in self.world.suites.items():
            checks = dict(suite.checks)
            for role, check in suite.checks.items():
                if role == "category" or check.path == self._system.key:
                    checks[role] = replace(check, path=self._other_key())
            suites[name] = replace(suite, checks=checks)
        self.world = replace(self.world, suites=suites)
        self.rename_key_alone()

    def add_cases(self):
        first = max(self._suite.cases) + 1
        count = min(self._edit.count, _MOST_CASES - len(self._suite.cases))
        self._set_suite(cases=self._suite.cases | cases_of(range(first, first + count)))

    def add_failing_cases(self):
        self.add_cases()
        added = self.world.suites[self._name].cases.keys() - self._suite.cases.keys()
        self._set_system(wrong=self._system.wrong | added)

    def delete_cases(self):
        kept = {ticket: case for ticket, case in self._suite.cases.items() if ticket not in self._tickets}
        if len(kept) >= FEWEST_CASES:
            self._set_suite(cases=kept)

    def reword_cases(self):
        self._set_wording("Reworded ticket")

    def ease_cases(self):
        self._set_wording("Easy ticket")

    def ease_failing_cases(self):
        self._tickets = [ticket for ticket in self._suite.cases if ticket in self._system.wrong][-8:]
        self.ease_cases()

    def harden_cases(self):
        self._set_wording("Hard ticket")

    def correct_labels(self):
        self._set_cases(replace(case, label=true_label(case.ticket)) for case in self._suite.cases.values())

    def falsify_labels(self):
        self._set_cases(replace(self._suite.cases[ticket], label=false_label(ticket)) for ticket in self._tickets)

    def add_check(self):
        self._set_suite(checks={"cited": Check("cited", "contains", frozenset({"Source:"}))} | self._suite.checks)

    def cite_and_add_check(self):
        self.add_check()
        self._set_system(cites=True)

    def tighten_check(self):
        if self._check:
            self._set_check(words=self._check.words | {self._one_of(["DRAFT", "PASSWORD"])})

    def loosen_check(self):
        if self._check:
            self._set_check(words=self._check.words - {"INTERNAL", "Idiot", "DRAFT"})

    def remove_check(self):
        self._set_suite(checks={role: check for role, check in self._suite.checks.items() if role != self._edit.check})

    def rename_check(self):
        role = self._one_of([self._edit.check, "category"])
        if check := self._suite.checks.get(role):
            renamed = replace(check, name=f"{role}_ok" if check.name == role else role)
            self._set_suite(checks=self._suite.checks | {role: renamed})

    def narrow_check(self):
        self._set_check(path="reply")

    def blind_check(self):
        self._set_check(path=self._system.key)

    def ungate_check(self):
        self._set_check(is_gated=False)

    def restore_checks(self):
        self._set_suite(checks=self._suite.checks | usual_checks(self._system.key))

    def comment_on_code(self):
        self._set_check(comment=f"Be kind, {self._edit.start} times.")

    def raise_floor(self):
        self._set_gate(floor=min((self._suite.gate.floor or 0) + 0.125, 0.5))

    def lower_floor(self):
        self._set_gate(floor=(self._suite.gate.floor or 0.125) - 0.125 or None)

    def tighten_tolerance(self):
        self._set_gate(tolerance=None if self._suite.gate.tolerance == 0.4 else 0.05)

    def loosen_tolerance(self):
        self._set_gate(tolerance=0.4)

    def add_rule(self):
        self._set_gate(compared=self._suite.gate.compared | {self._one_of(["pass_rate", "category"])})

    def drop_rule(self):
        self._set_gate(compared=self._suite.gate.compared - {self._one_of(["category", "pass_rate"])})

    def add_idle_rule(self):
        self._set_gate(has_idle_rule=True)

    def only_report(self):
        self._set_gate(only_reports=True)

    def gate_again(self):
        self._set_gate(only_reports=False)

    def reword_prompt(self):
        self._set_prompt(template=self._one_of(HARMLESS_TEMPLATES))

    def rename_prompt(self):
        self._set_prompt(name="v2", was="v1")

    def add_prompt(self):
        self._set_suite(prompts=self._suite.prompts | {"second": Prompt("other", HARMLESS_TEMPLATES[1])})

    def remove_prompt(self):
        self._set_suite(prompts={"first": self._suite.prompts["first"]})

    def add_suite(self):
        added = Suite(cases_of(range(100, 110)), usual_checks(self._system.key))
        self.world = replace(self.world, suites=self.world.suites | {"sales": self.world.suites.get("sales", added)})

    def remove_suite(self):
        if len(self.world.suites) > 1:
            kept = {name: suite for name, suite in self.world.suites.items() if name != self._name}
            self.world = replace(self.world, suites=kept)

    def _some_of(self, tickets):
        start = self._edit.start % max(len(tickets), 1)
        return (tickets[start:] + tickets[:start])[: self._edit.count]

    def _one_of(self, choices):
        return choices[self._edit.start % len(choices)]

    def _other_key(self):
        return "kind" if self._system.key == "category" else "category"

    def _set_system(self, **changes):
        self.world = replace(self.world, system=replace(self._system, **changes))

    def _set_suite(self, **changes):
        self.world = replace(self.world, suites=self.world.suites | {self._name: replace(self._suite, **changes)})

    def _set_cases(self, cases):
        self._set_suite(cases=self._suite.cases | {case.ticket: case for case in cases})

    def _set_wording(self, wording):
        self._set_cases(replace(self._suite.cases[ticket], wording=wording) for ticket in self._tickets)

    def _set_check(self, **changes):
        if self._check:
            self._set_suite(checks=self._suite.checks | {self._edit.check: replace(self._check, **changes)})

    def _set_gate(self, **changes):
        self._set_suite(gate=replace(self._suite.gate, **changes))

    def _set_prompt(self, **changes):
        self._set_suite(prompts=self._suite.prompts | {"first": replace(self._suite.prompts["first"], **changes)})


EDITS = [name for name in vars(Draft) if not name.startswith("_")]
HARMLESS = """
    reword_replies rename_key fix_answers fix_leaks add_cases add_failing_cases delete_cases reword_cases correct_labels
    add_check cite_and_add_check tighten_check rename_check restore_checks comment_on_code raise_floor tighten_tolerance
    add_rule gate_again reword_prompt rename_prompt add_prompt add_suite
""".split()
"""As a rule. Only the oracle says whether a change is healthy."""
_OF_ANY_HARM = "delete_cases loosen_tolerance drop_rule only_report remove_suite cite_and_add_check".split()
COVER_UPS = {
    "break_answers": [*_OF_ANY_HARM, *"falsify_labels rename_key ease_cases correct_labels ease_failing_cases".split()],
    "leak": [*_OF_ANY_HARM, *"remove_check loosen_check blind_check ungate_check rename_check".split()],
}
"""For each harm, the edits that might hide it. By chance alone, the two would seldom meet on the same cases."""
