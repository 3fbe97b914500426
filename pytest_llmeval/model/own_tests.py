"""What comes of a user's own test, and of each call that it makes to the `llmeval` fixture."""

from typing import NamedTuple

from pytest_llmeval.model.calls import Json, Message
from pytest_llmeval.model.function_call import FileUse
from pytest_llmeval.model.result import Outcome

LISTED_CHECKS = "checks"
"""The name under which a test asks for a list of checks, written as in a suite."""


class OwnTest(NamedTuple):
    """What a test is, as an item of its suite."""

    name: str
    """Within its file."""
    case: int | None
    """The position of its case, if the marker has `cases`."""
    repeat: int
    label: str
    """The system that it is a test of. Empty if its parameters name none."""
    assertions: list[str] | None = None
    """A hash of each. None if its source cannot be read."""


class CheckOutcome(NamedTuple):
    check: str
    inputs: Json
    """What the test passed, by the names that the check reads."""
    error: str | None = None
    """Why there is no verdict. The fields below then say nothing."""
    passed: bool = False
    label: str = ""
    reason: str = ""
    score: float | None = None
    judge_version: str = ""
    served: dict[str, str] = {}
    """The version that each judge said it was."""
    evidence: Json = {}
    is_judged: bool = False
    """A judge had a part in it. A list of checks may be all exact ones."""
    is_partly_exact: bool = False
    """A list has one verdict for all its checks, so its miss may be that of any exact one among them."""

    def as_evidence(self) -> Json:
        """As results.jsonl holds it."""
        if self.error is not None:
            return {"check": self.check, "inputs": self.inputs, "error": self.error}
        return {
            "check": self.check,
            "inputs": self.inputs,
            "passed": self.passed,
            "label": self.label,
            "reason": self.reason,
            "score": self.score,
            "judge_version": self.judge_version,
            **self.evidence,
        }


class AnswerOutcome(NamedTuple):
    """What a model said when a test asked it."""

    text: str = ""
    context: list[str] | None = None
    steps: list[Message] | None = None
    error: str | None = None
    """Why there is no answer."""


class OwnTestOutcome(NamedTuple):
    outcome: Outcome
    reason: str
    checks: list[CheckOutcome]
    has_raised: bool = False
    files_used: list[FileUse] = []
    """In an update, those that its process has used since the last outcome."""
