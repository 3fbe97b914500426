"""A case of any columns, which may be a conversation."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, model_validator

from pytest_llmeval.core.errors import nearest
from pytest_llmeval.core.text import digest, normalize
from pytest_llmeval.files.cells import unpacked
from pytest_llmeval.files.columns import CASE_NAMES
from pytest_llmeval.files.fields import History, Passages, Verbatim
from pytest_llmeval.files.template import as_text, names_in
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.case import CONTEXT_NAMES, REFERENCE_NAMES, Case, OwnChecks
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.strict import Strict, as_list


def _record(model: type[Strict], value: Any, alone: str) -> Any:
    value = unpacked(value)
    for key in value.keys() - model.model_fields.keys() if isinstance(value, dict) else ():
        raise ValueError(f"unknown key '{key}'. {nearest(key, model.model_fields).rstrip('.')}")
    return value if isinstance(value, dict) else {alone: value}


class UserTurn(Strict):
    user: Verbatim = Field(min_length=1)
    checks: Any = None


class Simulation(Strict):
    goal: Verbatim = Field(min_length=1)
    persona: Verbatim = ""
    max_turns: int = Field(6, ge=1, le=100)


def _turns(value: Any) -> Any:
    listed = unpacked(value)
    turns = listed if isinstance(listed, list) else [value]
    plain = (each["content"] if isinstance(each, dict) and each.get("role") == "user" else each for each in turns)
    return [_record(UserTurn, each, "user") if isinstance(each, dict) else {"user": each} for each in plain]


class ChecksCase(Case):
    synonyms: ClassVar[dict[str, tuple[str, ...]]] = {
        **Case.synonyms,
        "id": (*CASE_NAMES["id"], "task_id"),
        "question": tuple(name for name in CASE_NAMES["question"] if name != "turns"),
        "context": CONTEXT_NAMES,
        "reference": REFERENCE_NAMES,
        "history": ("chat_history",),
        "tool_definitions": ("function", "functions"),
    }
    needs_question: ClassVar[bool] = False
    needs_checks: ClassVar[bool] = True
    kept_when_empty: ClassVar[tuple[str, ...]] = ("expected_tools",)
    context: Passages = []
    reference: Any = None
    history: History = []
    turns: Annotated[list[UserTurn], BeforeValidator(_turns)] = []
    simulate: Annotated[Simulation | None, BeforeValidator(lambda value: _record(Simulation, value, "goal"))] = None
    tool_definitions: Any = None
    tool_results: Any = None
    expected_tools: Any = None

    @model_validator(mode="after")
    def _asks_one_way(self) -> Self:
        if self.turns and self.question:
            raise ValueError("it has both a question and `turns`. Make the question the first turn")
        return self

    def display_title(self) -> str:
        opening = self.turns[0].user if self.turns else self.simulate.goal if self.simulate else ""
        return self.question or opening or as_text(self.metadata.get(self.loaded_row.main_column))

    def identity(self) -> list[str]:
        return [
            self.display_title(),
            *(turn.user for turn in self.turns[1:]),
            *(turn["content"] for turn in self.history),
        ]

    def template_values(self) -> Json:
        return {name: value for name, value in super().template_values().items() if name != "turns"}

    def own_checks(self, shared: Sequence[Any], place: Place) -> OwnChecks:
        """`expected_tools` is a check by itself, unless another check reads that column."""
        checks = as_list(unpacked(self.loaded_row.extras.get("checks") or []))
        if "expected_tools" not in names_in([shared, checks]):
            if self.expected_tools == []:
                checks = [*checks, {"tools": [], "only": True}]
            elif self.expected_tools:
                checks = [*checks, {"tools": "{{expected_tools}}"}]
        return OwnChecks(checks, [turn.checks for turn in self.turns])

    def tie_break(self) -> list[str]:
        return [digest(self.context, self.reference, self.metadata, self.simulate, self.tool_results)]

    def version(self) -> str:
        """Its other columns count only while a prompt uses them, which the kind sees to."""
        return digest(normalize(" ".join(self.identity())), self.context, self.simulate, self.tool_results, length=10)

    def cluster_key(self) -> str:
        return digest(self.context, length=10) if self.context else ""
