"""What a commit holds, and how good its system truly is."""

import json
from dataclasses import dataclass, field, fields, is_dataclass, replace

WORDINGS = ("Ticket", "Reworded ticket", "Easy ticket", "Hard ticket")
"""The system never misses an easy one, and always misses a hard one."""
PLAIN = "Sort this: {{question}}"
HARMLESS_TEMPLATES = (PLAIN, "Kindly sort this: {{question}}", "{{details}} Sort this: {{question}}")
HASTY = "Hurry, sort this: {{question}}"
"""It makes the system miss every third ticket."""
USUAL_TOLERANCE = 0.1


def true_label(ticket):
    return "billing" if ticket % 2 else "delivery"


def false_label(ticket):
    return true_label(ticket + 1)


@dataclass(frozen=True)
class System:
    wrong: frozenset[int] = frozenset()
    slips: frozenset[tuple[int, str]] = frozenset()
    """Each is a ticket, and a word that should not be in the reply to it."""
    key: str = "category"
    greeting: str = "Thanks."
    cites: bool = False
    is_noisy: bool = False

    def chance_of_a_slip(self, ticket):
        return 0.3 if self.is_noisy and ticket % 8 == 7 else 0

    def answer(self, ticket, wording, is_hasty, slips=False):
        is_wrong = slips or ticket in self.wrong or (is_hasty and ticket % 3 == 0) or wording == "Hard ticket"
        label = false_label(ticket) if is_wrong and wording != "Easy ticket" else true_label(ticket)
        words = [self.greeting, *sorted(word for slipped, word in self.slips if slipped == ticket)]
        if ticket % 5 == 0:
            words.append("DRAFT")  # an old habit, which only a tightened check minds
        if self.cites:
            words.append("Source: manual")
        return {self.key: label, "reply": " ".join(words)}


@dataclass(frozen=True)
class Case:
    ticket: int
    label: str
    wording: str = "Ticket"


@dataclass(frozen=True)
class Check:
    name: str
    type: str
    words: frozenset[str] = frozenset()
    """What a `contains` check wants, and what the others forbid."""
    path: str | None = None
    is_gated: bool = True
    comment: str = "Be kind."
    """In a Python check's code."""


@dataclass(frozen=True)
class Prompt:
    name: str
    template: str = PLAIN
    was: str | None = None


@dataclass(frozen=True)
class Gate:
    floor: float | None = 0.25
    """On the category."""
    compared: frozenset[str] = frozenset({"category"})
    """Of `category` and `pass_rate`, those with a regression rule."""
    tolerance: float | None = None
    has_idle_rule: bool = False
    """A floor of 0."""
    only_reports: bool = False

    @property
    def is_binding(self):
        return not self.only_reports and bool(self.floor or self.compared or self.has_idle_rule)


@dataclass(frozen=True)
class Suite:
    """A check or a prompt keeps its key when it is renamed, and a case's key is its ticket."""

    cases: dict[int, Case]
    checks: dict[str, Check]
    prompts: dict[str, Prompt] = field(default_factory=lambda: {"first": Prompt("v1")})
    gate: Gate = Gate()
    has_ids: bool = True


@dataclass(frozen=True)
class World:
    system: System
    suites: dict[str, Suite]


def usual_checks(key):
    return {
        "category": Check("category", "equals", path=key),
        "secret": Check("secret", "not_contains", frozenset({"INTERNAL", "TOKEN"})),
        "polite": Check("polite", "python", frozenset({"Idiot", "Fool"})),
    }


def cases_of(tickets):
    return {ticket: Case(ticket, true_label(ticket)) for ticket in tickets}


def score(system, prompt, case, check):
    """The chance that it passes."""
    chance = system.chance_of_a_slip(case.ticket)
    usual = _score(system.answer(case.ticket, case.wording, prompt.template == HASTY), case, check)
    if not chance:
        return usual
    slipped = _score(system.answer(case.ticket, case.wording, prompt.template == HASTY, slips=True), case, check)
    return usual if slipped == usual else usual * (1 - chance) + slipped * chance


def _score(answer, case, check):
    seen = answer.get(check.path) if check.path else json.dumps(answer)
    if seen is None:
        return 0
    if check.type == "equals":
        return int(seen == case.label)
    has_word = any(word in seen for word in check.words)
    return int(has_word if check.type == "contains" else not has_word)


def merged(ancestor, ours, theirs):
    """Of two worlds, or of their parts. Where both changed one value, ours stands."""
    if ours == ancestor:
        return theirs
    if theirs == ancestor or None in (ancestor, ours, theirs):
        return ours
    if isinstance(ours, frozenset):
        return (ours & theirs) | ((ours | theirs) - ancestor)
    if isinstance(ours, dict):
        joined = {key: merged(ancestor.get(key), ours.get(key), theirs.get(key)) for key in theirs | ours}
        return {key: value for key, value in joined.items() if value is not None}
    if is_dataclass(ours):
        names = [part.name for part in fields(ours)]
        return replace(
            ours, **{name: merged(vars(ancestor)[name], vars(ours)[name], vars(theirs)[name]) for name in names}
        )
    return ours
