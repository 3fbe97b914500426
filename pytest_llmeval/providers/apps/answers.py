"""Answers that were made elsewhere, read from a file."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import Field

from pytest_llmeval.core.errors import CallError, ConfigError, nearest
from pytest_llmeval.core.text import fold, normalize
from pytest_llmeval.files.cells import is_blank, to_text, typed, unpacked
from pytest_llmeval.files.columns import CASE_NAMES, Columns
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.fields import to_tags
from pytest_llmeval.files.passages import Retrieved, retrieved_in_cells
from pytest_llmeval.files.records import Reading, read_records
from pytest_llmeval.files.table import Table, quoted
from pytest_llmeval.files.tables import Row
from pytest_llmeval.model.calls import Json, Reply, Request
from pytest_llmeval.model.notice import Notice
from pytest_llmeval.model.transcript import last_words
from pytest_llmeval.providers.apps.returned import read_doings
from pytest_llmeval.providers.base import Provider, ProviderOptions

_SURELY_A_MODELS = (
    *("actual_output", "completion", "prediction", "model_answer", "generated_answer"),
    *("model_output", "model_response", "generated_text", "generation", "bot_reply", "reply"),
)
_FIELDS = {
    **CASE_NAMES,
    "id": (*CASE_NAMES["id"], "task_id"),
    "question": tuple(name for name in CASE_NAMES["question"] if name != "messages"),
    "repeat": ("trial", "attempt"),
    "messages": ("traj", "trajectory", "transcript"),
    "tool_calls": ("tools_called",),
    "context_ids": ("retrieved_context_ids", "retrieved_ids"),
    "answer": (
        "response",
        "actual_output",
        "output",
        "completion",
        "prediction",
        "result",
        "choices",
        "คำตอบ",
        *_SURELY_A_MODELS[3:-1],
    ),
    "context": ("contexts", "retrieved_contexts", "retrieval_context"),
    "model": ("model_id", "model_name"),
}
_NOT_GENERATED = "NaN"


class AnswersOptions(ProviderOptions):
    file: str
    model: str | None = Field(None, description="Whose answers to take from a file with several; the label unless set.")
    columns: dict[str, str] = Field(
        {}, description="Our field (id, question, answer, context, model, repeat, messages, tool_calls): your column."
    )
    sheet: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class _Saved:
    where: str
    question: str
    repeat: str
    turns: list[Reply]
    whole: Reply


class SavedAnswers(Provider[AnswersOptions]):
    options_type = AnswersOptions
    short_form = "file"
    takes_prompts = False
    free = True
    stored = False
    roles = frozenset({"answer"})

    def configure(self) -> None:
        self._by_id: dict[str, list[_Saved]] = defaultdict(list)
        self._by_question: dict[str, list[_Saved]] = defaultdict(list)
        self._said: list[Notice | str] = []
        self._path, self._author = self.place.path(self.options.file), ""
        for where, values in self._own_rows():
            try:
                if saved := _saved(where, values):
                    self._by_id[to_text(values.get("id"))].append(saved)
                    self._by_question[saved.question].append(saved)
            except ValueError as error:
                raise ConfigError(f"{where}: {error}.") from None

    def _own_rows(self) -> list[Row]:
        """A file may hold several models, with a column for each or with a `model` column."""
        options, name, wanted = self.options, shown(self._path), self.options.model or self.label
        columns = Columns(_FIELDS, options.columns, str(self.place / "columns"))
        reading = Reading(
            columns.recognise, options.sheet, options.encoding, self._said.append, str(self.place / "file")
        )
        table = Table(read_records(self._path, reading), columns)
        if not table.rows:
            raise ConfigError(f"{name} holds no answers. Add a row under the header.")
        columns.require([] if table.taken.keys() & {"id", "messages"} else ["question"], table.names, name)
        if (column := self._answer_column(table)) != table.taken.get("answer", ""):
            table = Table(table.rows, Columns(_FIELDS, {**options.columns, "answer": column}))
        self._column = column
        own = Columns({"response": (*_SURELY_A_MODELS, "output")}, {}).match(
            [n for n in table.names if n != column], name
        )
        self._rivals = [*own.values(), *table.unused] if fold(column) == "answer" and not options.columns else []
        self._is_outage = bool(self._rivals) and self._rivals[0] not in table.unused
        self._said.append(f"{name}: {table.account()}.")
        # An empty answer is an answer, and a bad one. A row with none at all was not generated.
        rows = [(where, {field: row[each] for field, each in table.matched(row).items()}) for where, row in table.rows]
        models = [to_text(values.get("model")) for _, values in rows]
        if column == wanted or "model" not in table.taken:
            return rows
        if len(set(models)) == 1 and options.model is None:
            self._author = models[0]
            return rows
        if wanted not in models:
            raise ConfigError(f"{name}: no answer is by '{wanted}'. {nearest(wanted, set(models))} Set `model`.")
        return [row for row, model in zip(rows, models, strict=True) if model == wanted]

    def _answer_column(self, table: Table) -> str:
        wanted, found = self.options.model or self.label, table.taken.get("answer")
        if "answer" in self.options.columns:
            return str(found)
        if found is None and wanted not in table.names:
            if table.taken.keys() & {"messages", "tool_calls"}:
                return ""
            raise ConfigError(
                f"{shown(self._path)}: there is no column 'answer' or '{wanted}'. {nearest(wanted, table.names)} "
                "Name it with `model` or `columns`."
            )
        # Beside a model's own column, `answer` is the reference.
        surer = Columns({"response": _SURELY_A_MODELS}, {}).match(table.unused, shown(self._path)).get("response")
        return wanted if wanted in table.unused or found is None else surer or found

    def notices(self) -> list[Notice | str]:
        return list(dict.fromkeys(self._said))

    def require_own_answers(
        self, references: Mapping[Path, str], labels: Collection[str], expected: Collection[str]
    ) -> None:
        if self._rivals and all(each.whole.text in expected for saved in self._by_id.values() for each in saved):
            doubt = (
                f"every `answer` in {shown(self._path)} is a reference, word for word. If the model's are under "
                f"{quoted(self._rivals[:3])}, or if not, say so with `columns`."
            )
            if self._is_outage:
                raise ConfigError(f"{self.place}: {doubt}")
            self._said.append(f"Warning: {doubt}")
        if references.get(self._path.resolve()) == self._column and "answer" not in self.options.columns:
            raise ConfigError(
                f"{self.place}: '{self._column}' in {shown(self._path)} would be both the answer and its reference. "
                "Name the right columns with `columns`, here and in the suite."
            )
        if self._author != self.label and self._author in labels:
            raise ConfigError(
                f"{self.place}: every answer in {shown(self._path)} is by '{self._author}', and none by "
                f"'{self.label}'. Check the file, or set `model`."
            )

    @property
    def most_tries(self) -> int:
        by_case = (own for key, own in (*self._by_id.items(), *self._by_question.items()) if key)
        return max((len({each.repeat for each in own}) for own in by_case), default=1)

    def content_version(self) -> Any:
        return sorted((each.question, each.whole.text) for saved in self._by_id.values() for each in saved)

    async def call(self, request: Request) -> Reply:
        case = request.inputs["case"]
        opening = [turn["user"] for turn in case.get("turns") or () if isinstance(turn, dict)]
        question = normalize(case["question"] or next(iter(opening), request.inputs["question"]))
        # An id that stands beside another question is a stale or unrelated row.
        found = [each for each in self._by_id.get(case["id"], ()) if each.question in ("", question)]
        found = found or self._by_question.get(question, [])
        tries = sorted({each.repeat for each in found}, key=lambda name: (len(name), name))
        if len(tries) > 1 or request.session:  # a suite of checks counts tries, so one must not stand for several
            found = [each for each in found if [each.repeat] == tries[request.repeat : request.repeat + 1]]
        if not found or request.turn > len(found[0].turns):
            raise CallError(
                f"{self.options.file} has no answer to this {'turn' if found else 'try' if tries else 'case'}"
            )
        if len({(each.whole.text, str(each.whole.steps)) for each in found}) > 1:
            raise CallError(
                f"{found[0].where} and {found[-1].where} answer this case differently. Keep one, or add ids"
            )
        return found[0].turns[request.turn - 1] if request.turn else found[0].whole


def _saved(where: str, values: Json) -> _Saved | None:
    try:
        doings = read_doings(
            {
                name: typed(unpacked(values[name]))
                for name in ("messages", "tool_calls")
                if not is_blank(values.get(name)) or values.get(name) == []
            }
        )
    except ValueError:
        if values.get("answer") is None:
            raise
        doings = {}
    steps = [step for step in doings.get("steps", ()) if step["role"] != "system"]
    if values.get("answer") == _NOT_GENERATED or (values.get("answer") is None and not doings):
        return None
    said = last_words(steps) if values.get("answer") is None else to_text(_opening(values["answer"]))
    whole = Reply(said, steps=steps if doings else None, **_passages(values))
    starts = [at for at, step in enumerate(steps) if step["role"] == "user"]
    parts = [steps[start + 1 : end] for start, end in pairwise([*starts, len(steps)])]
    turns = [Reply(last_words(part), steps=part) for part in parts if part] or [
        whole,
        *(Reply(to_text(each)) for each in _later(values.get("answer"))),
    ]
    question = normalize(to_text(_asked(values.get("question"))))
    if not (question or values.get("id") is not None) and starts:
        question = normalize(steps[starts[0]]["content"])
    return _Saved(where, question, to_text(values.get("repeat")), turns, whole)


def _passages(values: Json) -> Retrieved:
    context = values.get("context")
    ids = values.get("context_ids")
    if not context and not ids and context != []:
        return {}
    return retrieved_in_cells(context, to_tags(ids))


def _later(value: Any) -> list[Any]:
    """MT-Bench's answers to the turns after the first."""
    first = value[0] if isinstance(value, list) and value else value
    return list(first["turns"][1:]) if isinstance(first, dict) and "turns" in first else []


def _asked(value: Any) -> Any:
    listed = unpacked(value)
    if isinstance(listed, list) and listed and all(isinstance(each, dict) and "role" in each for each in listed):
        return next((each for each in reversed(listed) if each["role"] == "user"), None)
    return _opening(value)


def _opening(value: Any) -> Any:
    """The first turn of MT-Bench's lists of turns and choices."""
    if isinstance(value, list):
        return _opening(value[0]) if value else None
    return _opening(value["turns"]) if isinstance(value, dict) and "turns" in value else value


PROVIDER = SavedAnswers
