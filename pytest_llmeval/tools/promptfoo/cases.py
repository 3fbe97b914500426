"""A test, as a case."""

from dataclasses import dataclass, field

from pytest_llmeval.model.calls import Json, Message
from pytest_llmeval.tools.promptfoo.columns import Renaming, is_reserved
from pytest_llmeval.tools.promptfoo.tests import Test


@dataclass
class Case:
    test: Test
    columns: Json
    history: list[Message] = field(default_factory=list)
    checks: list[Json] = field(default_factory=list)

    def as_written(self) -> Json:
        """With an id, so that two tests with the same variables stay two."""
        row = {"id": self.test.id}
        for name, value in self.test.notes.items():
            if value and name not in self.columns:
                row[f"note_{name}" if is_reserved(name) else name] = value
        written: Json = row | self.columns
        if self.history:
            written["history"] = self.history
        if self.checks:
            written["checks"] = self.checks
        return written


def case_of(test: Test, renaming: Renaming) -> Case:
    return Case(test, {renaming.column(name): value for name, value in test.rendered_variables.items()})
