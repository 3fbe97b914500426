"""People's verdicts on a sample of a run, and what they say about the judge."""

from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import digest, keyword
from pytest_llmeval.files.columns import Columns
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.fields import to_flag
from pytest_llmeval.files.records import Reading, read_records
from pytest_llmeval.files.table import Table
from pytest_llmeval.kinds.metrics import Metric
from pytest_llmeval.model.estimate import NOTHING, Estimate
from pytest_llmeval.model.notice import Notify
from pytest_llmeval.model.result import Result, id_of_repeat
from pytest_llmeval.stats import agreement, intervals

SPELLINGS = {
    "correct": ("right", "good", "pass", "ถูก", "ถูกต้อง"),
    "incorrect": ("wrong", "bad", "fail", "ผิด", "ไม่ถูกต้อง"),
}
NO_ANSWER = "(The context has no answer. A correct reply says so.)"
"""The reference that a labeller sees for an unanswerable case."""
BY_HAND = "by-hand-"
"""Starts the key of a label that a reviewer chose to give. In the key, it survives the loss of any other column."""
_WORDS = {word: label == "correct" for label, others in SPELLINGS.items() for word in (label, *others)}


def label_key(result: Result, item: str | None = None) -> str:
    """Names the item without naming its model, then the answer that was labelled. It starts with a letter, so that no
    spreadsheet takes it for a number."""
    return f"k{digest(item or result.id, length=10)}-{digest(result.case_version, result.answer, length=10)}"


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
            notify(f"{shown(path)}: {table.account(('context', 'question', 'reference', 'answer'))}.")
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
        is_open = good is not None and "judge_said" not in result.data and result.outcome in ("good", "bad")
        if is_open and verdict_of(result, self._metrics) == (not good):
            result.data["judge_said"] = not good
            self._overrule(result, bool(good))

    def _said_by_hand(self, result: Result) -> bool | None:
        """Of this answer, in this repeat or in another that gave the same."""
        items = (id_of_repeat(result.id, result.repeat, other) for other in (result.repeat, *range(self._tries)))
        return next((self._labels[key] for item in items if (key := label_key(result, item)) in self._chosen), None)


def verdict_of(result: Result, metrics: Sequence[Metric]) -> bool | None:
    """The judge's own, whatever a reviewer has said since."""
    score = next((result.scores[each.name] for each in metrics if each.is_verdict and each.name in result.scores), None)
    return None if score is None else bool(result.data.get("judge_said", score))


def label_estimate(
    metric: Metric, results: Sequence[Result], metrics: Sequence[Metric], seed: int, missing_as: float | None = None
) -> Estimate:
    if not any(result.label in ("good", "bad") for result in results):
        return NOTHING
    judged = [(verdict, result) for result in results if (verdict := verdict_of(result, metrics)) is not None]
    labels = [{"good": True, "bad": False}.get(result.label or "") for _, result in judged]
    if metric.name == "corrected_accuracy":
        return _corrected(judged, labels, len(judged) / len(results), seed, missing_as)
    checked = [
        (label, verdict, result.case)
        for (verdict, result), label in zip(judged, labels, strict=True)
        if label is not None
    ]
    truth, verdicts, cases = ([row[column] for row in checked] for column in range(3))
    if metric.name == "judge_kappa":
        return agreement.resampled(agreement.kappa, truth, verdicts, cases)
    return intervals.rate([float(label == verdict) for label, verdict, _ in checked], cases)


def _corrected(
    judged: list[tuple[bool, Result]], labels: list[bool | None], scored: float, seed: int, missing_as: float | None
) -> Estimate:
    """Answers that changed since they were labelled are a stratum that nobody has seen. The sample gives its size."""
    found = agreement.corrected_accuracy([good for good, _ in judged], labels, seed, [each.case for _, each in judged])
    if found.value is None or found.low is None or found.high is None:
        return found
    changed = [good for good, result in judged if result.label == "stale"]
    seen = found.n / (found.n + len(changed)) * (1 if missing_as is None else scored)
    rest = (fmean(changed or [0]), 0.0, 1.0) if missing_as is None else (missing_as,) * 3
    value, low, high = (
        seen * own + (1 - seen) * other for own, other in zip((found.value, found.low, found.high), rest, strict=True)
    )
    return Estimate(value, low, high, found.n, len(changed))
