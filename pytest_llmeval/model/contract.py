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


@dataclass(frozen=True)
class Terms:
    """What a suite demands of every change."""

    rules: Mapping[str, Sequence[Rule]] | None = None
    """As in a Policy: None without a gate, and empty for `gate: report`."""
    max_unscored: float = 0.05
    checks: Sequence[CheckTerms] = ()


class LossKind(StrEnum):
    WORSE = "worse"
    """Cases score lower by one metric."""
    CASE_REMOVED = "case_removed"
    CASE_EDITED = "case_edited"
    """Its data or its checks were edited, and it no longer passes as it was, or that cannot be told."""
    CASE_RELEASED = "case_released"
    """It got worse, and has lost the `critical` mark or the tag by which that would have counted."""
    CASE_CONFLICTED = "case_conflicted"
    """A merge left the baseline with two results for it."""
    CHECK_REMOVED = "check_removed"
    CHECK_UNGATED = "check_ungated"
    RULE_LOOSENED = "rule_loosened"
    SYSTEM_REMOVED = "system_removed"
    """A model or a prompt."""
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
    """What a rule has become."""


@dataclass(frozen=True)
class Acceptance:
    reason: str
    date: str
    losses: Sequence[Loss]
    id: str
    """Tells a change's own acceptances from those that its base branch has already."""


class Measure(NamedTuple):
    """One metric of one model under one prompt."""

    model: str
    prompt: str
    metric: str
