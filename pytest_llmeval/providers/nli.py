"""A natural-language inference model as a judge: local, free and fast, for questions that are about entailment."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from pydantic import Field

from pytest_llmeval.core.calls import Reply, Request
from pytest_llmeval.core.errors import CallError
from pytest_llmeval.core.files import to_json
from pytest_llmeval.core.sentences import closest_alternative, closest_sentences
from pytest_llmeval.providers.hf import LocalOptions, LocalProvider

Infer = Callable[[str, str], tuple[float, float]]
"""From a premise and a hypothesis to the chances of entailment and of contradiction."""
_PREMISE_CHARACTERS = 1000
_UNKNOWN = "The speaker does not know or cannot say."


class EntailmentOptions(LocalOptions):
    threshold: float = Field(0.25, gt=0, lt=1, description="The chance of entailment that counts as support.")


class Entailment(LocalProvider[EntailmentOptions]):
    options_type = EntailmentOptions
    roles = frozenset({"support", "answerable", "unanswerable", "abstention"})

    def load(self, stopping: threading.Event) -> Any:
        from pytest_llmeval.providers.classifier import Classifier

        return Classifier(self.source, self.options, stopping)

    def next_batch(self, waiting: Sequence[Request]) -> list[int]:
        return list(range(min(len(waiting), 4)))

    def run_batch(self, loaded: Any, batch: list[Request]) -> Sequence[Reply | CallError]:
        replies = []
        for request in batch:
            started = time.perf_counter()
            verdict = to_json(self._decide(loaded.infer, request))
            replies.append(Reply(verdict, model_version=loaded.version, seconds=time.perf_counter() - started))
        return replies

    def _decide(self, infer: Infer, request: Request) -> dict[str, Any]:
        inputs = request.inputs
        labels = (request.schema or {})["properties"]["verdict"]["enum"]
        if "supported" in labels:
            chance, refuted = _follows(infer, inputs["evidence"], inputs["claim"])
            verdict = "supported" if chance > self.options.threshold else "not_supported"
            return {**_verdict(verdict, chance), "contradicted": verdict != "supported" and refuted > 0.5}
        answer = inputs["answer"][:_PREMISE_CHARACTERS]
        if "correct" in labels and (chance := _chance_of_right(infer, inputs, answer)) > 0.5:
            return _verdict("correct", chance)
        if (unknown := infer(answer, _UNKNOWN)[0]) > 0.5:
            return _verdict("abstained", unknown)
        return _verdict("incorrect", chance) if "correct" in labels else _verdict("answered", unknown)


def _follows(infer: Infer, evidence: str, claim: str) -> tuple[float, float]:
    if len(evidence) > _PREMISE_CHARACTERS:
        evidence = closest_sentences(evidence, claim, _PREMISE_CHARACTERS)
    return infer(evidence, claim)


def _chance_of_right(infer: Infer, inputs: dict[str, str], answer: str) -> float:
    if not inputs.get("reference"):
        return _follows(infer, inputs.get("context", ""), answer)[0]
    asked = inputs["question"]
    return infer(f"{asked} {answer}", f"{asked} {closest_alternative(inputs['reference'], answer)}")[0]


def _verdict(label: str, chance: float) -> dict[str, Any]:
    return {"reason": f"Entailment {chance:.1%}; an NLI model gives no reasons.", "verdict": label}
