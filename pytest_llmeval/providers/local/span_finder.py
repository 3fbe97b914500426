"""Runs a loaded extractive model, which points at the words of a text that answer a question."""

import threading

from pytest_llmeval.providers.local.base import LocalOptions
from pytest_llmeval.providers.local.pretrained import load_pretrained, torch, transformers

_MOST_TOKENS = 512
_LONGEST_SPAN = 30


class SpanFinder:
    def __init__(self, source: str, options: LocalOptions, stopping: threading.Event) -> None:
        kind = transformers.AutoModelForQuestionAnswering
        self._tokenizer, self._model = load_pretrained(kind, source, options, stopping)

    def find(self, question: str, text: str) -> tuple[str, float]:
        """The likeliest span, with its log-odds against there being no answer."""
        encoded = self._tokenizer(
            question,
            text,
            truncation=True,
            max_length=_MOST_TOKENS,
            split_special_tokens=True,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        offsets = encoded.pop("offset_mapping")[0].tolist()
        with torch.inference_mode():
            output = self._model(**encoded.to(self._model.device))
        starts = output.start_logits[0].tolist()
        ends = output.end_logits[0].tolist()
        no_answer = starts[0] + ends[0]

        tokens = [position for position, side in enumerate(encoded.sequence_ids()) if side == 1]
        candidates = []
        for at, first in enumerate(tokens):
            candidates += [(starts[first] + ends[last], first, last) for last in tokens[at : at + _LONGEST_SPAN]]
        score, first, last = max(candidates)
        return text[offsets[first][0] : offsets[last][1]].strip(), round(score - no_answer, 2)
