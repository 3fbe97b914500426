"""What a baseline promises besides its scores, what a change can take from that, and what has been accepted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.rule import Rule


@dataclass(frozen=True)
class CheckTerms:
    """One of a suite's own `checks`."""

    name: str
    entry: Json | None
    """As the user wrote it. None if JSON cannot hold that, as with a function."""
    is_gated: bool = True

    @property
    def path(self) -> str | None:
        return self.entry.get("path") if self.entry else None


@dataclass(frozen=True)
class Terms:
    """What a suite demands of every change."""

    rules: Mapping[str, Sequence[Rule]] | None = None
    """As in a Policy: None without a gate, and empty for `gate: report`."""
    max_unscored: float = 0.05
    checks: Sequence[CheckTerms] = ()
    judge_evidence: tuple[str, ...] = ()
    """Of `labels` and `audit`, those by which its judge is measured."""

    @property
    def is_binding(self) -> bool:
        """`gate: report` promises nothing."""
        return self.rules is None or bool(self.rules)

    @property
    def checks_by_name(self) -> dict[str, list[CheckTerms]]:
        """Checks of one name share a metric."""
        by_name: dict[str, list[CheckTerms]] = {}
        for check in self.checks:
            by_name.setdefault(check.name, []).append(check)
        return by_name


class LossKind(StrEnum):
    WORSE = "worse"
    """Cases score lower by one metric."""
    CASE_REMOVED = "case_removed"
    CASE_EDITED = "case_edited"
    """Its data or its checks were edited, and it no longer passes as it was, or that cannot be told."""
    ASSERTION_REMOVED = "assertion_removed"
    RETRIED = "retried"
    LABEL_GIVEN = "label_given"
    KEY_UNCHECKED = "key_unchecked"
    """A check that forbids something has left a key that the answers still have."""
    ANSWER_SHOWN = "answer_shown"
    """A prompt has begun to fill in a column that says what the right answer is."""
    CASE_REPLACED = "case_replaced"
    """It had no id of its own and is gone, and a new case fails, which may be the same one reworded."""
    CASE_OTHER_JUDGE = "case_other_judge"
    """Another judge scored it, and its old answer could not be scored again."""
    JUDGE_LENIENT = "judge_lenient"
    """Its answer has changed, and a new judge that passes bad answers is all that vouches for it."""
    CASE_RELEASED = "case_released"
    """It got worse, and has lost the `critical` mark or the tag by which that would have counted."""
    CASE_CONFLICTED = "case_conflicted"
    """A merge left the baseline with two results for it, which an update settles."""
    BASE_CONFLICTED = "base_conflicted"
    """The same in the base branch's baseline, which no update settles."""
    CHECK_REMOVED = "check_removed"
    CHECK_LOOSENED = "check_loosened"
    CHECK_UNGATED = "check_ungated"
    JUDGE_UNMEASURED = "judge_unmeasured"
    RULE_LOOSENED = "rule_loosened"
    SYSTEM_REMOVED = "system_removed"
    """A model or a prompt."""
    SYSTEM_SAVED = "system_saved"
    """A file of saved answers has taken the place of a model that was asked."""
    SUITE_REMOVED = "suite_removed"


@dataclass(frozen=True)
class Loss:
    """Something that the baseline had and a change has not. It holds no text of a case."""

    kind: LossKind
    subject: str = ""
    """The metric, check, rule or suite."""
    model: str = ""
    prompt: str = ""
    cases: dict[str, float | str] = field(default_factory=dict)
    """By id, what each has become: its score, or the fingerprint of its exam. An acceptance covers just that."""
    now: str = ""
    """What a rule or a check has become."""

    @property
    def topic(self) -> tuple[LossKind, str, str, str, str]:
        """All but its cases."""
        return self.kind, self.subject, self.model, self.prompt, self.now


@dataclass(frozen=True)
class Acceptance:
    reason: str
    date: str
    losses: Sequence[Loss]
    id: str
    """Tells a change's own acceptances from those that its base branch has already."""


def accepted_cases(acceptances: Sequence[Acceptance]) -> set[str]:
    """The public ids of those that have an accepted loss of any kind."""
    cases: set[str] = set()
    for acceptance in acceptances:
        for loss in acceptance.losses:
            cases.update(loss.cases)
    return cases


class Measure(NamedTuple):
    """One metric of one model under one prompt."""

    model: str
    prompt: str
    metric: str


@dataclass
class Kept:
    """What a suite's own baseline holds, which need not be the one that it is compared with."""

    means: list[tuple[Measure, float]] = field(default_factory=list)
    systems: list[tuple[str, str]] = field(default_factory=list)
    """Each model and prompt that it has scores of."""
    lacks_items: bool = False
    has_removed_cases: bool = False
    has_edited_cases: bool = False
    """A later change, whose answers differ, would be held to account for the edit."""
    varies: bool = False
    """A case's tries have different scores in it."""
    has_unscored: bool = False
    lacks_terms: bool = False
    acceptances: list[Acceptance] = field(default_factory=list)
    drift: list[tuple[Measure, float]] = field(default_factory=list)
    promises: list[tuple[Measure, list[str]]] = field(default_factory=list)
    """The cases that always have a full score in it, and not in the base branch's."""
    fallen: list[tuple[Measure, list[str]]] = field(default_factory=list)
    """The other way round: an update has recorded these as always missing."""
    is_deleted: bool = False
    """The base branch has committed one, and the change has none under the suite's name."""
    dropped_cases: int = 0
    """How many of today's cases the base branch's has, and it has not."""
    rescored_cases: list[str] = field(default_factory=list)
    """Those that it has other scores or another exam for than the base branch's has."""
    is_rewritten: bool = False
    """It is not the base branch's, or lacks cases that could be read from there."""
    stranded: list[str] = field(default_factory=list)
    """The cases that it has as they were, and whose old form only the base branch's files still hold."""
    broken_since_accepted: list[str] = field(default_factory=list)
    """The cases that an update has recorded as broken, after their edit was accepted."""

    def has(self, measure: Measure) -> bool:
        return (measure.model, measure.prompt) in self.systems


@dataclass
class Contract:
    """How a run stands to what its baseline promises, as far as that can be known without its Pairs."""

    is_binding: bool = False
    had_no_gate: bool = False
    is_with_base: bool = False
    """It is compared with a baseline that the change cannot rewrite."""
    losses: list[Loss] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    """The baseline's cases that the suite no longer has."""
    still_passing: list[str] = field(default_factory=list)
    """Those of them that were asked again, and passed."""
    missed_as_asked_before: list[tuple[str, str]] = field(default_factory=list)
    """Broken items, each with a metric by which it misses under the baseline's prompts too."""
    drift: list[tuple[Measure, float]] = field(default_factory=list)
    """How far the baseline already stands below its best accepted run."""
    new_metrics: list[str] = field(default_factory=list)
    answers_in_prompts: list[str] = field(default_factory=list)
    """The columns that say what the right answer is, and that today's prompts fill in."""
    acceptances: list[Acceptance] = field(default_factory=list)
    """Those that the change itself brings."""
    kept: Kept | None = None

    @property
    def accepted_cases(self) -> set[str]:
        return accepted_cases(self.acceptances)

    def accepted_scores(self, measure: Measure) -> dict[str, float]:
        """By the case's public id. A later acceptance goes before an earlier one."""
        scores: dict[str, float] = {}
        for acceptance in self.acceptances:
            for loss in acceptance.losses:
                if loss.kind is LossKind.WORSE and (loss.model, loss.prompt, loss.subject) == measure:
                    scores |= {case: float(score) for case, score in loss.cases.items()}
        return scores
