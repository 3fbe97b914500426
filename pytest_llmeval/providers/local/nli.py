"""A natural-language inference model: it gives the chances that one text entails another, and contradicts it."""

import threading
import time
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

from pydantic import Field

from pytest_llmeval.core.errors import CallError
from pytest_llmeval.files.disk import to_json
from pytest_llmeval.model.calls import Reply, Request
from pytest_llmeval.providers.local.base import LocalOptions, LocalProvider

# Short pairs are four times as fast in a batch, and long ones slower.
_CHARACTERS_IN_A_BATCH = 3000


class EntailmentOptions(LocalOptions):
    threshold: float = Field(
        0.25, gt=0, lt=1, description="The chance of entailment that counts as support; the model's own unless set."
    )
    extractor: str | None = Field(
        "deepset/roberta-base-squad2",
        description="The model that finds the words which answer an English question: a name, a folder or null.",
    )


class _Readers:
    """The second model is fetched and loaded only once it is needed."""

    def __init__(self, provider: "Entailment", stopping: threading.Event) -> None:
        from pytest_llmeval.providers.local.classifier import Classifier

        self.classifier = Classifier(provider.source, provider.options, stopping)
        self._provider = provider
        self._stopping = stopping

    @cached_property
    def span_finder(self) -> Any:
        from pytest_llmeval.providers.local.span_finder import SpanFinder

        name = self._provider.options.extractor or ""
        folder = self._provider.place.path(name)
        options = LocalOptions(model=f"its `extractor`, {name},", dtype="float32")
        return SpanFinder(str(folder) if folder.is_dir() else name, options, self._stopping)


class Entailment(LocalProvider[EntailmentOptions]):
    """A request's two messages are the premise and the hypothesis. After the extractor's name, they are a question and
    the text in which to find its answer."""

    options_type = EntailmentOptions
    roles = frozenset({"judge"})
    unkeyed = LocalProvider.unkeyed | {"extractor"}

    @property
    def weights(self) -> Hashable:
        return super().weights, self.options.extractor

    def load(self, stopping: threading.Event) -> Any:
        return _Readers(self, stopping)

    def next_batch(self, waiting: Sequence[Request]) -> list[int]:
        """The oldest, so that cases finish as the run goes, with those nearest to it in length, which pad least."""
        if _seeks_spans(waiting[0]):
            return [0]
        lengths = [sum(map(len, _pair(request))) for request in waiting]
        oldest = lengths[0]
        fitting = _CHARACTERS_IN_A_BATCH // max(oldest, 1)
        size = min(self.batch_size, max(fitting, 1))
        alike = [position for position, length in enumerate(lengths) if length <= 1.5 * oldest + 50]
        alike = [position for position in alike if not _seeks_spans(waiting[position])]
        alike.sort(key=lambda position: abs(lengths[position] - oldest))
        return alike[:size]

    def run_batch(self, loaded: Any, batch: list[Request]) -> Sequence[Reply | CallError]:
        started = time.perf_counter()
        if _seeks_spans(batch[0]):
            outcomes = [[loaded.span_finder.find(*_pair(request))] for request in batch]
        else:
            outcomes = loaded.classifier.infer([_pair(request) for request in batch])
        seconds = (time.perf_counter() - started) / len(batch)
        replies: list[Reply | CallError] = []
        for outcome in outcomes:
            if isinstance(outcome, CallError):
                replies.append(outcome)
            else:
                replies.append(Reply(to_json(outcome), model_version=loaded.classifier.version, seconds=seconds))
        return replies


def _pair(request: Request) -> list[str]:
    return [message["content"] for message in request.messages[-2:]]


def _seeks_spans(request: Request) -> bool:
    return len(request.messages) > 2


PROVIDER = Entailment
