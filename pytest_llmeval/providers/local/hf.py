"""Hugging Face causal language models, run in this process."""

import math
import threading
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from pytest_llmeval.core.errors import CallError
from pytest_llmeval.model.calls import Reply, Request
from pytest_llmeval.providers.local.base import GenerationOptions, LocalProvider

_LABELS_A_TURN = 4


class _Shape(NamedTuple):
    """Requests of one shape can be generated together."""

    max_tokens: int
    stop: str
    has_many_turns: bool


class HuggingFace(LocalProvider[GenerationOptions]):
    options_type = GenerationOptions
    scores_labels = True

    def load(self, stopping: threading.Event) -> Any:
        from pytest_llmeval.providers.local.causal import CausalModel

        return CausalModel(self.source, self.options, stopping)

    def next_batch(self, waiting: Sequence[Request]) -> list[int]:
        """Labels first, in an order that shares prefixes; then alike prompts of alike length, which pad least."""
        labels = [position for position, request in enumerate(waiting) if request.choices]
        if labels:
            labels.sort(key=lambda position: _text(waiting[position]))
            return labels[:_LABELS_A_TURN]
        alike = _largest_group(waiting)
        alike.sort(key=lambda position: _shortest_first(waiting[position]))
        batches = math.ceil(len(alike) / self.batch_size)
        even_size = math.ceil(len(alike) / batches)
        return alike[:even_size]

    def run_batch(self, loaded: Any, batch: list[Request]) -> Sequence[Reply | CallError]:
        run = loaded.score if batch[0].choices else loaded.generate
        replies: list[Reply | CallError] = run(batch, self.options)
        return replies


def _largest_group(waiting: Sequence[Request]) -> list[int]:
    groups: dict[_Shape, list[int]] = defaultdict(list)
    for position, request in enumerate(waiting):
        shape = _Shape(request.max_tokens or 0, request.stop or "", len(request.messages) > 3)
        groups[shape].append(position)
    # The shape settles a tie, so that the order of arrival does not.
    largest = max(groups, key=lambda shape: (len(groups[shape]), shape))
    return groups[largest]


def _shortest_first(request: Request) -> tuple[int, str, int]:
    text = _text(request)
    return len(text), text, request.repeat


def _text(request: Request) -> str:
    return "\n".join(message["content"] for message in request.messages)


PROVIDER = HuggingFace
