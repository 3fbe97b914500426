"""People's verdicts on a sample of a run, and what they say about the judge."""

from collections.abc import Callable, Sequence
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import keyword
from pytest_llmeval.files.columns import Columns
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.fields import to_flag
from pytest_llmeval.files.records import Reading, read_records
from pytest_llmeval.files.table import Table
from pytest_llmeval.metrics.labels import label_key, verdict_of
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.notice import Notify, note
from pytest_llmeval.model.result import Result, id_of_repeat

SPELLINGS = {
    "correct": ("right", "good", "pass", "ถูก", "ถูกต้อง"),
    "incorrect": ("wrong", "bad", "fail", "ผิด", "ไม่ถูกต้อง"),
}
NO_ANSWER = "(The context has no answer. A correct reply says so.)"
"""The reference that a labeller sees for an unanswerable case."""
BY_HAND = "by-hand-"
"""Starts the key of a label that a reviewer chose to give. In the key, it survives the loss of any other column."""
_WORDS = {word: label == "correct" for label, others in SPELLINGS.items() for word in (label, *others)}


class Labels:
    """Those of a random sample measure the judge. Those chosen by hand only correct their own cases."""

    def __init__(self, metrics: Sequence[Metric], overrule: Callable[[Result, bool], None], tries: int) -> None:
        self._metrics, self._overrule, self._tries = metrics, overrule, tries
        self._labels: dict[str, bool] = {}
        self._sampled: set[str] = set()
        self._sampled_items: set[str] = set()
        self._chosen: set[str] = set()

    def read(self, path: Path, where: str, notify: Notify) -> None:
        columns = Columns({"key": (), "label": ("correct", "verdict")}, {})
        table = Table(read_records(path, Reading(columns.recognise, notify=notify, where=where)), columns)
        if table.rows:
            columns.require(["key", "label"], table.names, shown(path))
            notify(note("columns", f"{shown(path)}: {table.account(('context', 'question', 'reference', 'answer'))}."))
        for place, values, _ in table:
            key, word = (keyword(str(values.get(name, ""))) for name in ("key", "label"))
            if not word:
                continue
            try:
                good = _WORDS[word] if word in _WORDS else to_flag(word.replace("x", "a tick, or a cross"))
            except ValueError:
                raise ConfigError(f"{place}: the label '{word}' is unclear. Write correct or incorrect.") from None
            if self._labels.setdefault(own := key.removeprefix(BY_HAND), good) != good:
                raise ConfigError(f"{place}: this answer was already given the other label. Keep one.")
            (self._sampled if own == key else self._chosen).add(own)
        self._sampled_items = {key.partition("-")[0] for key in self._sampled}

    def attach(self, result: Result) -> None:
        key = label_key(result)
        if key in self._sampled:
            result.label = "good" if self._labels[key] else "bad"
        elif result.answers and key.partition("-")[0] in self._sampled_items:
            result.label = "stale"
        good = self._said_by_hand(result) if self._chosen else None
        is_open = good is not None and result.judge_said is None and result.outcome in ("good", "bad")
        if is_open and verdict_of(result, self._metrics) == (not good):
            result.judge_said = not good
            self._overrule(result, bool(good))

    def _said_by_hand(self, result: Result) -> bool | None:
        """Of this answer, in this repeat or in another that gave the same."""
        items = (id_of_repeat(result.id, result.repeat, other) for other in (result.repeat, *range(self._tries)))
        return next((self._labels[key] for item in items if (key := label_key(result, item)) in self._chosen), None)
