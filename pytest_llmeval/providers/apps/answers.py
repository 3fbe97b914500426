"""Answers that were made elsewhere, read from a file."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from pytest_llmeval.core.errors import CallError, ConfigError, nearest
from pytest_llmeval.core.text import fold, normalize
from pytest_llmeval.files.cells import to_text
from pytest_llmeval.files.columns import CASE_NAMES, Columns
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.records import Reading, read_records
from pytest_llmeval.files.table import Table, quoted
from pytest_llmeval.files.tables import Row
from pytest_llmeval.model.calls import Reply, Request
from pytest_llmeval.model.notice import Notice, note, warning
from pytest_llmeval.providers.apps.saved_row import SavedAnswer, read_saved_answer
from pytest_llmeval.providers.base import Provider, ProviderOptions

_NAMED_AFTER_A_MODEL = (
    "model_answer",
    "generated_answer",
    "model_output",
    "model_response",
    "generated_text",
    "generation",
    "bot_reply",
)
_SURELY_A_MODELS = ("actual_output", "completion", "prediction", *_NAMED_AFTER_A_MODEL, "reply")
"""Names of columns that, like `response` and unlike `answer`, never hold the reference."""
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
        *_NAMED_AFTER_A_MODEL,
    ),
    "context": ("contexts", "retrieved_contexts", "retrieval_context"),
    "model": ("model_id", "model_name"),
}


class AnswersOptions(ProviderOptions):
    file: str
    model: str | None = Field(None, description="Whose answers to take from a file with several; the label unless set.")
    columns: dict[str, str] = Field(
        {}, description="Our field (id, question, answer, context, model, repeat, messages, tool_calls): your column."
    )
    sheet: str | None = None
    encoding: str | None = None


class SavedAnswers(Provider[AnswersOptions]):
    options_type = AnswersOptions
    short_form = "file"
    takes_prompts = False
    free = True
    stored = False
    roles = frozenset({"answer"})

    def configure(self) -> None:
        self._path = self.place.path(self.options.file)
        self._wanted_model = self.options.model or self.label
        self._notices: list[Notice] = []
        self._sole_author = ""
        self._by_id: dict[str, list[SavedAnswer]] = defaultdict(list)
        self._by_question: dict[str, list[SavedAnswer]] = defaultdict(list)
        for where, fields in self._rows_of_the_model(self._read_table()):
            try:
                saved = read_saved_answer(where, fields)
            except ValueError as error:
                raise ConfigError(f"{where}: {error}.") from None
            if saved:
                self._by_id[saved.id].append(saved)
                self._by_question[saved.question].append(saved)

    def _read_table(self) -> Table:
        options = self.options
        name = shown(self._path)
        columns = Columns(_FIELDS, options.columns, str(self.place / "columns"))
        where = str(self.place / "file")
        reading = Reading(columns.recognise, options.sheet, options.encoding, self._notices.append, where)
        table = Table(read_records(self._path, reading), columns)
        if not table.rows:
            raise ConfigError(f"{name} holds no answers. Add a row under the header.")
        needs_question = "id" not in table.taken and "messages" not in table.taken
        columns.require(["question"] if needs_question else [], table.names, name)
        self._column = self._answer_column(table)
        if self._column != table.taken.get("answer", ""):
            table = Table(table.rows, Columns(_FIELDS, {**options.columns, "answer": self._column}))
        self._find_rivals(table)
        self._notices.append(note("columns-taken", f"{name}: {table.account()}."))
        return table

    def _answer_column(self, table: Table) -> str:
        """Empty if the answers are only in transcripts."""
        found = table.taken.get("answer")
        wanted = self._wanted_model
        if "answer" in self.options.columns:
            return str(found)
        if found is not None:
            # Beside a model's own column, `answer` is the reference.
            surer = self._column_among(table.unused, _SURELY_A_MODELS)
            if wanted in table.unused:
                return wanted
            return surer or found
        if wanted in table.names:
            return wanted
        if "messages" in table.taken or "tool_calls" in table.taken:
            return ""
        raise ConfigError(
            f"{shown(self._path)}: there is no column 'answer' or '{wanted}'. {nearest(wanted, table.names)} "
            "Name it with `model` or `columns`."
        )

    def _column_among(self, columns: list[str], names: tuple[str, ...]) -> str | None:
        """The one that is called `response`, or else has one of these names."""
        return Columns({"response": names}, {}).match(columns, shown(self._path)).get("response")

    def _find_rivals(self, table: Table) -> None:
        """The columns that may hold the model's answers, should `answer` turn out to hold the references."""
        others = [name for name in table.names if name != self._column]
        models_column = self._column_among(others, (*_SURELY_A_MODELS, "output"))
        self._rivals: list[str] = []
        self._has_blank_rival = False
        if fold(self._column) != "answer" or self.options.columns:
            return
        if models_column is not None:
            self._rivals.append(models_column)
            self._has_blank_rival = models_column not in table.unused  # as an outage would leave it
        self._rivals += table.unused

    def _rows_of_the_model(self, table: Table) -> list[Row]:
        """By our field names. A file may hold several models, with a column for each or with a `model` column."""
        rows = []
        for where, row in table.rows:
            rows.append((where, {field: row[column] for field, column in table.matched(row).items()}))
        wanted = self._wanted_model
        authors = [to_text(fields.get("model")) for _, fields in rows]
        if self._column == wanted or "model" not in table.taken:
            return rows
        if len(set(authors)) == 1 and self.options.model is None:
            self._sole_author = authors[0]
            return rows
        if wanted not in authors:
            raise ConfigError(
                f"{shown(self._path)}: no answer is by '{wanted}'. {nearest(wanted, set(authors))} Set `model`."
            )
        return [row for row, author in zip(rows, authors, strict=True) if author == wanted]

    def _answers(self) -> Iterator[SavedAnswer]:
        for answers in self._by_id.values():
            yield from answers

    def notices(self) -> list[Notice]:
        return list(dict.fromkeys(self._notices))

    def require_own_answers(
        self, references: Mapping[Path, str], labels: Collection[str], expected: Collection[str]
    ) -> None:
        """Raises if what was taken for this model's answers are the references, or another model's."""
        name = shown(self._path)
        if self._rivals and all(saved.whole.text in expected for saved in self._answers()):
            doubt = (
                f"every `answer` in {name} is a reference, word for word. If the model's are under "
                f"{quoted(self._rivals[:3])}, or if not, say so with `columns`."
            )
            if self._has_blank_rival:
                raise ConfigError(f"{self.place}: {doubt}")
            self._notices.append(warning("answers-are-references", doubt))
        if references.get(self._path.resolve()) == self._column and "answer" not in self.options.columns:
            raise ConfigError(
                f"{self.place}: '{self._column}' in {name} would be both the answer and its reference. "
                "Name the right columns with `columns`, here and in the suite."
            )
        if self._sole_author != self.label and self._sole_author in labels:
            raise ConfigError(
                f"{self.place}: every answer in {name} is by '{self._sole_author}', and none by "
                f"'{self.label}'. Check the file, or set `model`."
            )

    @property
    def most_tries(self) -> int:
        most = 1
        for key, answers in (*self._by_id.items(), *self._by_question.items()):
            if key:
                most = max(most, len(_tries_among(answers)))
        return most

    def content_version(self) -> Any:
        return sorted((saved.question, saved.whole.text) for saved in self._answers())

    async def call(self, request: Request) -> Reply:
        found = self._answers_to_case(request)
        if not found:
            raise CallError(f"{self.options.file} has no answer to this case")
        tries = _tries_among(found)
        if len(tries) > 1 or request.session:  # a suite of checks counts tries, so one must not stand for several
            if request.repeat >= len(tries):
                raise CallError(f"{self.options.file} has no answer to this try")
            found = [saved for saved in found if saved.repeat == tries[request.repeat]]
        first = found[0]
        if request.turn > len(first.turns):
            raise CallError(f"{self.options.file} has no answer to this turn")
        if len({(saved.whole.text, str(saved.whole.steps)) for saved in found}) > 1:
            raise CallError(f"{first.where} and {found[-1].where} answer this case differently. Keep one, or add ids")
        return first.turns[request.turn - 1] if request.turn else first.whole

    def _answers_to_case(self, request: Request) -> list[SavedAnswer]:
        question = normalize(_opening_question(request))
        with_its_id = self._by_id.get(request.inputs["case"]["id"], [])
        # An id that stands beside another question is a stale or unrelated row.
        found = [saved for saved in with_its_id if saved.question in ("", question)]
        return found or self._by_question.get(question, [])


def _opening_question(request: Request) -> str:
    case = request.inputs["case"]
    if case["question"]:
        return str(case["question"])
    for turn in case.get("turns") or ():
        if isinstance(turn, dict):
            return str(turn["user"])
    return str(request.inputs["question"])


def _tries_among(answers: list[SavedAnswer]) -> list[str]:
    """Their names, with `2` before `10`."""
    return sorted({saved.repeat for saved in answers}, key=lambda name: (len(name), name))


PROVIDER = SavedAnswers
