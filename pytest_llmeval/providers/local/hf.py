"""Hugging Face causal language models, run in this process."""

import math
import threading
from collections.abc import Sequence
from typing import Any

from pytest_llmeval.core.errors import CallError
from pytest_llmeval.model.calls import Reply, Request
from pytest_llmeval.providers.local.base import GenerationOptions, LocalProvider


class HuggingFace(LocalProvider[GenerationOptions]):
    options_type = GenerationOptions

    def load(self, stopping: threading.Event) -> Any:
        from pytest_llmeval.providers.local.causal import CausalModel

        return CausalModel(self.source, self.options, stopping)

    def next_batch(self, waiting: Sequence[Request]) -> list[int]:
        """Alike prompts of alike length, which pad least."""
        alike = _largest_group(waiting)
        alike.sort(key=lambda position: _shortest_first(waiting[position]))
        batches = math.ceil(len(alike) / self.batch_size)
        even_size = math.ceil(len(alike) / batches)
        return alike[:even_size]

    def run_batch(self, loaded: Any, batch: list[Request]) -> Sequence[Reply | CallError]:
        replies: list[Reply | CallError] = loaded.generate(batch, self.options)
        return replies


def _largest_group(waiting: Sequence[Request]) -> list[int]:
    """Conversations are far longer than single turns, so the two go apart."""
    long = [position for position, request in enumerate(waiting) if len(request.messages) > 3]
    short = [position for position, request in enumerate(waiting) if len(request.messages) <= 3]
    return max(long, short, key=len)


def _shortest_first(request: Request) -> tuple[int, str, int]:
    text = _text(request)
    return len(text), text, request.repeat


def _text(request: Request) -> str:
    return "\n".join(message["content"] for message in request.messages)


PROVIDER = HuggingFace
