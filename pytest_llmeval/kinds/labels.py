"""Reads people's verdicts on a suite's answers, and sets each beside the result that it is of."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import digest, keyword, plural
from pytest_llmeval.files.columns import Columns
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.fields import to_flag
from pytest_llmeval.files.records import Reading, read_records
from pytest_llmeval.files.table import Table
from pytest_llmeval.kinds.base import Kind
from pytest_llmeval.kinds.checking import SuiteChecks
from pytest_llmeval.kinds.corrections import apply_corrections, corrections_for, key_of_answer, labels_on
from pytest_llmeval.metrics.labels import label_key
from pytest_llmeval.metrics.verdicts import Verdicts
from pytest_llmeval.model.labels import Corrections, Label
from pytest_llmeval.model.notice import Notify, note, warning
from pytest_llmeval.model.result import Result

SPELLINGS = {
    "correct": ("right", "good", "pass", "ถูก", "ถูกต้อง", "ผ่าน"),
    "incorrect": ("wrong", "bad", "fail", "ผิด", "ไม่ถูก", "ไม่ถูกต้อง", "ไม่ผ่าน"),
}
NO_ANSWER = "(The context has no answer. A correct reply says so.)"
"""The reference that a labeller sees for an unanswerable case."""
_EXPORTED = ("context", "question", "reference", "answer", "transcript", "tool_calls", "id", "check", "rubric")
_USUAL_MOST_ROUNDS = 15
BY_HAND = "by-hand-"
"""Starts the key of a label that a reviewer chose to give. In the key, it survives the loss of any other column."""


def key_of_check(result: Result, check: str) -> str:
    """Its answer's key, then the check's name, and its version where that is known."""
    key = f"{label_key(result)}-{_code_of(check)}"
    version = (result.provenance.each_check or {}).get(check)
    return f"{key}-{version}" if version else key


def _code_of(check: str) -> str:
    return digest(check, length=6)


class Labels:
    """Those of a random sample measure the judge. Those chosen by hand only correct their own cases."""

    def __init__(self, kind: Kind[Any, Any], checks: SuiteChecks) -> None:
        self.corrections = Corrections()
        self._kind = kind
        self._checks = checks
        self._verdicts = Verdicts.among(kind.metrics(), checks.names, checks.exact_names)
        self._check_by_code = {_code_of(name): name for name in self._verdicts.checks}
        self._check_by_version: dict[str, str] = {}
        """Which follows a check that has been renamed."""
        for of_case in checks.by_case.values():
            for name in of_case.fingerprints.keys() & set(self._verdicts.checks):
                self._check_by_version[of_case.fingerprints[name]] = name
        self._outdated = 0
        self._is_good: dict[str, bool] = {}
        self._sampled: dict[str, list[Label]] = {}
        self._chosen: dict[str, list[Label]] = {}
        self._sampled_items: set[str] = set()

    def read(self, path: Path, where: str, notify: Notify) -> None:
        columns = Columns({"key": (), "label": ("correct", "verdict")}, {})
        table = Table(read_records(path, Reading(columns.recognise, notify=notify, where=where)), columns)
        if table.rows:
            columns.require(["key", "label"], table.names, shown(path))
            account = table.account(_EXPORTED)
            notify(note("columns", f"{shown(path)}: {account}."))
        unused = 0
        for place, values, _ in table:
            word = keyword(str(values.get("label", "")))
            if word and not self._add(keyword(str(values.get("key", ""))), _means_good(word, place), place):
                unused += 1
        if unused:
            text = f"{shown(path)}: {plural(unused, 'label')} of no check that a judge decides here. Label again."
            notify(warning("labels-unused", text))
        if self._outdated:
            text = f"{shown(path)}: {plural(self._outdated, 'label')} of a check as it was before an edit. Label again."
            notify(warning("labels-outdated", text))
            self._outdated = 0
        config = self._kind.config
        self.corrections = corrections_for(
            self._chosen, self._checks, config.repeats * (config.top_up or _USUAL_MOST_ROUNDS)
        )

    def _add(self, written_key: str, good: bool, place: str) -> bool:
        """Whether the suite has the verdict that it is of."""
        key = written_key.removeprefix(BY_HAND)
        if self._is_good.setdefault(key, good) != good:
            raise ConfigError(f"{place}: this answer was already given the other label. Keep one.")
        item, answer, code, version, *_ = f"{key}---".split("-")
        check = self._check_by_code.get(code) or self._check_by_version.get(version)
        is_of_main_verdicts = not code and bool(self._verdicts.own or self._verdicts.checks)
        if not (check or is_of_main_verdicts):
            return False
        self._outdated += bool(check and version and version not in self._check_by_version)
        label = Label(good, check, version or None)
        if written_key.startswith(BY_HAND):
            self._chosen.setdefault(f"{item}-{answer}", []).append(label)
        else:
            self._sampled.setdefault(f"{item}-{answer}", []).append(label)
            if is_of_main_verdicts or not self._verdicts.own:
                self._sampled_items.add(item)
        return True

    def attach(self, result: Result) -> None:
        self._attach_sampled(result)
        apply_corrections(result, self.corrections, self._kind)

    def _attach_sampled(self, result: Result) -> None:
        key = key_of_answer(result, result.repeat)
        labels = labels_on(result, result.repeat, self._sampled)
        of_checks = {label.check: label.is_good for label in labels if label.check}
        result.check_labels = of_checks or None
        of_whole = [label.is_good for label in labels if not label.check]
        main = self._verdicts.main(result)
        if not of_whole and of_checks.keys() >= set(main):
            of_whole = [of_checks[name] for name in main]
        if of_whole:
            result.label = "good" if all(of_whole) else "bad"
        elif key and result.answers and not labels and _item_in(key) in self._sampled_items:
            result.label = "stale"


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
