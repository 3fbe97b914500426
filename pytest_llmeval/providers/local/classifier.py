"""Runs a loaded natural-language inference model."""

import threading
from itertools import chain, islice
from typing import Any

from pytest_llmeval.core.errors import CallError, FatalError
from pytest_llmeval.providers.local.base import LocalOptions
from pytest_llmeval.providers.local.pretrained import load_pretrained, torch, transformers

_MOST_TOKENS = 512
_SHORTEST_WINDOW = 100


class Classifier:
    def __init__(self, source: str, options: LocalOptions, stopping: threading.Event) -> None:
        kind = transformers.AutoModelForSequenceClassification
        if options.dtype == "auto":  # it is small, and 16 bits would move its chances across the thresholds
            options = options.model_copy(update={"dtype": "float32"})
        self._tokenizer, self._model = load_pretrained(kind, source, options, stopping)
        self.version = getattr(self._model.config, "_commit_hash", None)
        self._labels = {name.lower(): int(number) for number, name in self._model.config.id2label.items()}
        if "entailment" not in self._labels:
            raise FatalError(f"{options.model} has no `entailment` label. Choose a model that was trained for NLI")

    def infer(self, pairs: list[list[str]]) -> list[list[float] | CallError]:
        """For each premise and hypothesis, the chances of entailment and of contradiction."""
        windows_by_pair = [self._windows(*pair) for pair in pairs]
        chances = iter(self._chances(list(chain.from_iterable(windows_by_pair))))
        outcomes: list[list[float] | CallError] = []
        for windows in windows_by_pair:
            if windows:
                outcomes.append(max(islice(chances, len(windows))))  # the window that supports it best
            else:
                outcomes.append(CallError("a sentence is too long for the NLI model to read"))
        return outcomes

    def _windows(self, premise: str, hypothesis: str) -> list[Any]:
        """A premise that does not fit is read in overlapping halves. Nothing is cut off."""
        tokens = self._tokenizer(premise, hypothesis, split_special_tokens=True)
        if len(tokens["input_ids"]) <= _MOST_TOKENS:
            return [tokens]
        if len(premise) < _SHORTEST_WINDOW:
            return []
        size = len(premise) * 3 // 5
        first = self._windows(premise[:size], hypothesis)
        if not first:
            return []
        second = self._windows(premise[-size:], hypothesis)
        return first + second if second else []

    def _chances(self, windows: list[Any]) -> list[list[float]]:
        if not windows:
            return []
        padded = self._tokenizer.pad(windows, return_tensors="pt").to(self._model.device)
        with torch.inference_mode():
            rows = self._model(**padded).logits.float().softmax(-1).tolist()
        return [[self._chance(row, "entailment"), self._chance(row, "contradiction")] for row in rows]

    def _chance(self, row: list[float], label: str) -> float:
        """Rounded, so that the batch that a pair falls in does not show."""
        if label not in self._labels:
            return 0.0
        return round(row[self._labels[label]], 4)
