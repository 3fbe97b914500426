"""Snapshots that compare by meaning."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from syrupy.extensions.amber import AmberSnapshotExtension

from pytest_llmeval.core.text import printable
from pytest_llmeval.plugin.fixture import LLMEval, Verdict


class MeaningExtension(AmberSnapshotExtension):
    """Identical text needs no judge. The `llm_snapshot` fixture supplies the judge for the rest."""

    llmeval: LLMEval
    _verdict: Verdict | None = None

    def matches(self, *, serialized_data: Any, snapshot_data: Any) -> bool:
        self._verdict = None
        if serialized_data == snapshot_data:
            return True
        self._verdict = self.llmeval.same_meaning(_text(serialized_data), earlier=_text(snapshot_data))
        return self._verdict.passed

    def diff_lines(self, serialized_data: Any, snapshot_data: Any) -> Iterator[str]:
        if self._verdict is not None:
            yield f"The meaning changed: {printable(self._verdict.reason)}"
        yield from super().diff_lines(serialized_data, snapshot_data)


def _text(serialized: str) -> str:
    """A string without the quotes that the snapshot file gives it."""
    if serialized.startswith("'''\n"):
        return "\n".join(line.removeprefix("  ") for line in serialized.split("\n")[1:-1])
    with suppress(ValueError, SyntaxError):
        value = ast.literal_eval(serialized)
        if isinstance(value, str):
            return value
    return serialized
