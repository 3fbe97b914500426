"""Hugging Face causal language models, run in this process."""

import threading
from collections.abc import Hashable, Sequence
from typing import Any

from pytest_llmeval.core.errors import CallError
from pytest_llmeval.model.calls import Reply, Request
from pytest_llmeval.providers.local.base import GenerationOptions, LocalProvider

_LABELS_A_TURN = 4


class HuggingFace(LocalProvider[GenerationOptions]):
    options_type = GenerationOptions
    scores_labels = True

    def load(self, stopping: threading.Event) -> Any:
        from pytest_llmeval.providers.local.causal import CausalModel

        return CausalModel(self.source, self.options, stopping)

    def next_batch(self, waiting: Sequence[Request]) -> list[int]:
        """Labels first, in an order that shares prefixes; then alike prompts of alike length, which pad least."""
        if labels := [at for at, request in enumerate(waiting) if request.choices]:
            return sorted(labels, key=lambda at: _text(waiting[at]))[:_LABELS_A_TURN]
        alike: dict[Hashable, list[int]] = {}
        for at, request in enumerate(waiting):
            alike.setdefault((request.max_tokens or 0, request.stop or "", len(request.messages) > 3), []).append(at)
        largest = max(alike.items(), key=lambda group: (len(group[1]), group[0]))[1]
        size = -(-len(largest) // -(-len(largest) // self.batch_size))
        return sorted(largest, key=lambda at: (len(text := _text(waiting[at])), text, waiting[at].repeat))[:size]

    def run_batch(self, loaded: Any, batch: list[Request]) -> Sequence[Reply | CallError]:
        replies: list[Reply | CallError] = (loaded.score if batch[0].choices else loaded.generate)(batch, self.options)
        return replies


def _text(request: Request) -> str:
    return "\n".join(message["content"] for message in request.messages)


PROVIDER = HuggingFace
