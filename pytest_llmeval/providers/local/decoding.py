"""Follows a batch as it is generated: each row's tokens, and the moment that it finished."""

import time
from typing import Any

from pytest_llmeval.model.calls import Reply


class Decoding:
    def __init__(self, tokenizer: Any, ends: set[int], stops: list[str], size: int) -> None:
        self.rows = list(range(size))
        """Those that are still in the batch."""
        self.finished: dict[int, float] = {}
        """The seconds that each finished row took."""
        self.steps = 0
        self._tokenizer = tokenizer
        self._ends = ends
        self._stops = stops
        self._tokens: list[list[int]] = [[] for _ in range(size)]
        self._started = time.perf_counter()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    def note(self, tokens: list[int]) -> list[bool]:
        """Takes a step's tokens, and says which rows have finished."""
        self.steps += 1
        for row, token in zip(self.rows, tokens, strict=True):
            if row in self.finished:
                continue
            self._tokens[row].append(token)
            if token in self._ends or any(stop in self._decoded(row) for stop in self._stops):
                self.finished[row] = self.seconds
        return [row in self.finished for row in self.rows]

    def reply(self, row: int, input_tokens: int, version: str | None) -> Reply:
        text = self._decoded(row)
        for stop in self._stops:
            text = text.partition(stop)[0]
        return Reply(
            text.strip(),
            "stop" if row in self.finished else "length",
            input_tokens=input_tokens,
            output_tokens=len(self._tokens[row]),
            model_version=version,
            seconds=self.finished.get(row, self.seconds),
            batch=len(self._tokens),
        )

    def _decoded(self, row: int) -> str:
        return str(self._tokenizer.decode(self._tokens[row], skip_special_tokens=True)).lstrip()
