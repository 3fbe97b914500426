"""An answer and a case, as a user's own code receives them."""

from typing import Any, Self

from pytest_llmeval.model.calls import Message
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.transcript import ToolCall


class Answer(str):
    """The text, with what the system did on the way to it."""

    context: list[str] | None = None
    tool_calls: list[ToolCall]
    steps: list[Message] | None = None

    @classmethod
    def of(cls, sample: Sample) -> Self:
        answer = cls(sample.text)
        answer.context = sample.context
        answer.tool_calls = sample.tool_calls
        answer.steps = sample.steps
        return answer


class CaseArgument(dict[str, Any]):
    """A case's fields and the file's other columns, as keys and as attributes."""

    place: tuple[int, int]
    """Its position among the cases, and its repeat."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"the case has no '{name}'; it has {', '.join(self)}") from None
