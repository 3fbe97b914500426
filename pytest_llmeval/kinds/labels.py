"""People's verdicts on a sample of a run, and what they say about the judge."""

from collections.abc import Callable, Sequence
from contextlib import suppress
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


class Labels:
    """Those of a random sample measure the judge. Those chosen by hand only correct their own cases."""

    def __init__(self, metrics: Sequence[Metric], overrule: Callable[[Result, bool], None], tries: int) -> None:
        self._metrics = metrics
        self._overrule = overrule
        self._tries = tries
        self._is_good: dict[str, bool] = {}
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
            word = keyword(str(values.get("label", "")))
            if word:
                self._add(keyword(str(values.get("key", ""))), _means_good(word, place), place)

    def _add(self, written_key: str, good: bool, place: str) -> None:
        key = written_key.removeprefix(BY_HAND)
        if self._is_good.setdefault(key, good) != good:
            raise ConfigError(f"{place}: this answer was already given the other label. Keep one.")
        if written_key.startswith(BY_HAND):
            self._chosen.add(key)
        else:
            self._sampled.add(key)
            self._sampled_items.add(_item_in(key))

    def attach(self, result: Result) -> None:
        key = label_key(result)
        if key in self._sampled:
            result.label = "good" if self._is_good[key] else "bad"
        elif result.answers and _item_in(key) in self._sampled_items:
            result.label = "stale"
        if self._chosen and result.is_scored and result.judge_said is None:
            self._correct_the_judge(result)

    def _correct_the_judge(self, result: Result) -> None:
        good = self._said_by_hand(result)
        if good is None:
            return
        judge_said = verdict_of(result, self._metrics)
        if judge_said is not None and judge_said != good:
            result.judge_said = not good
            self._overrule(result, good)

    def _said_by_hand(self, result: Result) -> bool | None:
        """Of this answer, in this repeat or in another that gave the same."""
        for repeat in (result.repeat, *range(self._tries)):
            key = label_key(result, id_of_repeat(result.id, result.repeat, repeat))
            if key in self._chosen:
                return self._is_good[key]
        return None


def _item_in(key: str) -> str:
    """The rest of a key stands for the answer."""
    return key.partition("-")[0]


def _means_good(word: str, place: str) -> bool:
    for label, spellings in SPELLINGS.items():
        if word == label or word in spellings:
            return label == "correct"
    if word != "x":  # which may be a tick, or a cross
        with suppress(ValueError):
            return to_flag(word)
    raise ConfigError(f"{place}: the label '{word}' is unclear. Write correct or incorrect.")
