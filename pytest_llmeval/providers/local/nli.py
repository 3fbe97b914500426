"""A natural-language inference model: it gives the chances that one text entails another, and contradicts it."""

import threading
import time
from collections.abc import Sequence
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


class Entailment(LocalProvider[EntailmentOptions]):
    """A request's two messages are the premise and the hypothesis."""

    options_type = EntailmentOptions
    roles = frozenset({"judge"})

    def load(self, stopping: threading.Event) -> Any:
        from pytest_llmeval.providers.local.classifier import Classifier

        return Classifier(self.source, self.options, stopping)

    def next_batch(self, waiting: Sequence[Request]) -> list[int]:
        """The oldest, so that cases finish as the run goes, with those nearest to it in length, which pad least."""
        lengths = [sum(map(len, _pair(request))) for request in waiting]
        oldest = lengths[0]
        fitting = _CHARACTERS_IN_A_BATCH // max(oldest, 1)
        size = min(self.batch_size, max(fitting, 1))
        alike = [position for position, length in enumerate(lengths) if length <= 1.5 * oldest + 50]
        alike.sort(key=lambda position: abs(lengths[position] - oldest))
        return alike[:size]

    def run_batch(self, loaded: Any, batch: list[Request]) -> Sequence[Reply | CallError]:
        started = time.perf_counter()
        outcomes = loaded.infer([_pair(request) for request in batch])
        seconds = (time.perf_counter() - started) / len(batch)
        replies: list[Reply | CallError] = []
        for outcome in outcomes:
            if isinstance(outcome, CallError):
                replies.append(outcome)
            else:
                replies.append(Reply(to_json(outcome), model_version=loaded.version, seconds=seconds))
        return replies


def _pair(request: Request) -> list[str]:
    return [message["content"] for message in request.messages]


PROVIDER = Entailment
