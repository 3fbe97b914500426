"""The calls of one item, as a recording holds them and a replay sees them.

A recording holds stand-ins for private values. So an item's later calls are recorded under the keys that those
stand-ins will lead to, and a replay counts only if it scores the item as the real replies did.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, replace

from pytest_llmeval.core.fences import fenced_again
from pytest_llmeval.core.text import digest
from pytest_llmeval.formats.concealing import LOST, Quotable, private_in, replaced, stand_in, texts_in
from pytest_llmeval.formats.recording import Recorded
from pytest_llmeval.formats.records import without_nulls
from pytest_llmeval.model.calls import Reply, Request
from pytest_llmeval.model.result import Result

_CONTENT = ("text", "context", "context_ids", "context_aliases", "tool_calls", "native", "steps")
"""The fields of a Reply that may hold something private."""
_SHORTEST_QUOTATION = 12
MASKED = "the recording masks a secret or personal data that this may depend on. Record it again, or ask the model"


class Trail:
    def __init__(self, checks: object = ()) -> None:
        self._checks = checks
        self._private: set[str] = set()
        self._hidden: set[str] = set()
        """Those of them that the replay will not have."""
        self._searched: set[str] = set()
        self._sent_private: set[str] = set()
        self._questions: set[str] = set()
        self._recorded: list[Recorded] = []
        self._replayed: list[Recorded] = []

    def as_replayed(self, request: Request) -> Request:
        if not self._hidden:
            return request
        messages = replaced(request.messages, self._hidden, stand_in)
        if request.judging:
            for message in messages:
                message["content"] = fenced_again(message["content"])
        return replace(request, messages=messages, inputs=replaced(request.inputs, self._hidden, stand_in))

    def conceal(self, reply: Reply, request: Request, received: object) -> Recorded:
        """`request` is as it will be replayed, and `received` is the part of it that is in its key."""
        fields = without_nulls(reply)
        content = {name: fields[name] for name in _CONTENT if name in fields}
        said = "\n".join(texts_in(content))
        quotable = self._quotable(request, received)
        self._private |= private_in(content)
        self._private |= {text for text in self._private_in_requests(request) if text in said}
        pointers = {text: quotable.pointer_to(text) for text in self._private - self._hidden}
        self._hidden |= {text for text, pointer in pointers.items() if pointer is None}
        for text in self._quotations(said, reply, request, received):
            pointers[text] = quotable.pointer_to(text)

        concealed = replaced(content, {*pointers, *self._hidden}, lambda text: pointers.get(text) or stand_in(text))
        is_masked = quotable.restored(concealed) != content
        recorded = Recorded(fields | concealed, is_masked)
        if is_masked:
            self._recorded.append(recorded)
        return recorded

    def _private_in_requests(self, request: Request) -> set[str]:
        """Each turn of a conversation sends the earlier ones again, and they are searched only once."""
        parts = list(request.messages)
        for name, value in request.inputs.items():
            parts += [{name: member} for member in (value if isinstance(value, list) else [value])]
        for part in parts:
            if repr(part) not in self._searched:
                self._searched.add(repr(part))
                self._sent_private |= private_in(part)
        return self._sent_private

    def _quotations(self, said: str, reply: Reply, request: Request, received: object) -> list[str]:
        """The request's own words, which a transcript repeats, and which may come from a private file of cases."""
        self._questions.add(request.inputs.get("question") or "")
        texts = {*self._questions, *(message["content"] for message in request.messages), *(reply.context or ())}
        repeated = [text for text in texts if len(text) >= _SHORTEST_QUOTATION and text in said]
        return [text for text in repeated if any(text in keyed for keyed in texts_in(received))]

    def restore(self, recorded: Recorded, request: Request, received: object) -> tuple[Reply, bool]:
        """The reply, and whether it is just what was said."""
        fields = recorded.reply
        is_exact = not recorded.is_masked
        if any("[[quoted " in text for text in texts_in(fields)):
            fields = self._quotable(request, received).restored(fields)
            is_exact = is_exact and not any(LOST in text for text in texts_in(fields))
        if not is_exact:
            self._replayed.append(recorded)
        return Reply(**fields), is_exact

    def _quotable(self, request: Request, received: object) -> Quotable:
        # What is in the key comes first, since it cannot have changed.
        return Quotable(texts_in([received, request.inputs, self._checks]), salt=digest(received))

    def settle(self, result: Result) -> None:
        if not self._recorded and not self._replayed:
            return
        scored = digest(asdict(result.provenance), result.outcome, result.scores)
        for recorded in self._recorded:
            recorded.scored.add(scored)
        if any(scored not in recorded.scored for recorded in self._replayed):
            result.scores = dict.fromkeys(result.scores)
            result.end_as("unscored", result.reason if result.outcome == "unscored" else MASKED)


CURRENT: ContextVar[Trail | None] = ContextVar("trail", default=None)
"""None for a call that is no item's, such as one that a user's own test makes."""


@contextmanager
def trail_of(result: Result, checks: object) -> Iterator[None]:
    """Around all of an item's calls and scoring. `checks` is what the suite wrote under that key."""
    trail = Trail(checks)
    token = CURRENT.set(trail)
    try:
        yield
    finally:
        CURRENT.reset(token)
    trail.settle(result)
