"""Runs a loaded natural-language inference model."""

import threading

from pytest_llmeval.core.errors import FatalError
from pytest_llmeval.providers.hf import LocalOptions
from pytest_llmeval.providers.pretrained import load_pretrained, torch, transformers

_MOST_TOKENS = 512


class Classifier:
    def __init__(self, source: str, options: LocalOptions, stopping: threading.Event) -> None:
        kind = transformers.AutoModelForSequenceClassification
        self._tokenizer, self._model = load_pretrained(kind, source, options, stopping)
        self.version = getattr(self._model.config, "_commit_hash", None)
        self._labels = {name.lower(): int(number) for number, name in self._model.config.id2label.items()}
        if "entailment" not in self._labels:
            raise FatalError(f"{options.model} has no `entailment` label. Choose a model that was trained for NLI")

    def infer(self, premise: str, hypothesis: str) -> tuple[float, float]:
        """The chances of entailment and of contradiction."""
        tokens = self._tokenizer(
            premise,
            hypothesis,
            truncation=True,
            max_length=_MOST_TOKENS,
            split_special_tokens=True,
            return_tensors="pt",
        )
        with torch.inference_mode():
            chances = self._model(**tokens.to(self._model.device)).logits[0].float().softmax(-1).tolist()
        refuted = self._labels.get("contradiction")
        return chances[self._labels["entailment"]], 0.0 if refuted is None else chances[refuted]
