"""A case of any columns, which may be a conversation."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, model_validator

from pytest_llmeval.core.errors import nearest
from pytest_llmeval.core.text import digest, normalize
from pytest_llmeval.files.cells import as_text, unpacked
from pytest_llmeval.files.columns import CASE_NAMES
from pytest_llmeval.files.fields import History, Passages, Verbatim
from pytest_llmeval.files.template import names_in
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.case import CONTEXT_NAMES, REFERENCE_NAMES, Case, Known, OwnChecks
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.names import DEFAULT_ID
from pytest_llmeval.model.strict import Strict, as_list


def _require_known_keys(model: type[Strict], given: dict[Any, Any]) -> None:
    for key in given:
        if key not in model.model_fields:
            raise ValueError(f"unknown key '{key}'. {nearest(key, model.model_fields).rstrip('.')}")


class UserTurn(Strict):
    user: Verbatim = Field(min_length=1)
    checks: Any = None


class Simulation(Strict):
    goal: Verbatim = Field(min_length=1)
    persona: Verbatim = ""
    max_turns: int = Field(6, ge=1, le=100)


def _turns_cell(cell: Any) -> list[Json]:
    listed = unpacked(cell)
    turns = listed if isinstance(listed, list) else [cell]
    return [_turn(turn) for turn in turns]


def _turn(given: Any) -> Json:
    """What the user says, a chat message of theirs, or a mapping with `user` and `checks`."""
    if isinstance(given, dict) and given.get("role") == "user":
        given = given["content"]
    if not isinstance(given, dict):
        return {"user": given}
    _require_known_keys(UserTurn, given)
    return given


def _simulate_cell(cell: Any) -> Json:
    """A mapping, or the goal alone."""
    given = unpacked(cell)
    if not isinstance(given, dict):
        return {"goal": given}
    _require_known_keys(Simulation, given)
    return given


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
    turns: Annotated[list[UserTurn], BeforeValidator(_turns_cell)] = []
    simulate: Annotated[Simulation | None, BeforeValidator(_simulate_cell)] = None
    tool_definitions: Any = None
    tool_results: Any = None
    expected_tools: Any = None

    @model_validator(mode="after")
    def _asks_one_way(self) -> Self:
        if self.turns and self.question:
            raise ValueError("it has both a question and `turns`. Make the question the first turn")
        return self

    def display_title(self) -> str:
        return self._title_by(self.loaded_row.main_column)

    def identity(self) -> list[str]:
        return self._identity_by(self.loaded_row.main_column)

    def known_by(self, column: str) -> Known:
        identity = self._identity_by(column)
        version = digest(normalize(" ".join(identity)), self.context, self.simulate, self.tool_results, length=10)
        return Known(identity[0], identity, version)

    def _title_by(self, column: str) -> str:
        if self.question:
            return self.question
        if self.turns:
            return self.turns[0].user
        if self.simulate:
            return self.simulate.goal
        return as_text(self.metadata.get(column))

    def _identity_by(self, column: str) -> list[str]:
        texts = [self._title_by(column)]
        for turn in self.turns[1:]:
            texts.append(turn.user)
        for message in self.history:
            texts.append(message["content"])
        return texts

    def template_values(self) -> Json:
        values = super().template_values()
        values.pop("turns", None)
        return values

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
        has_own_id = self.id and not DEFAULT_ID.fullmatch(self.id)
        return self.known_by("" if has_own_id else self.loaded_row.main_column).version

    def cluster_key(self) -> str:
        return digest(self.context, length=10) if self.context else ""
