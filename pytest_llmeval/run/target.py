"""A good answer that is about to be changed, and what is known to be true of its case."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pytest_llmeval.checks.structured import parsed
from pytest_llmeval.core.paths import follow, with_value
from pytest_llmeval.core.text import is_thai
from pytest_llmeval.files.cells import as_text
from pytest_llmeval.files.fields import to_alternatives
from pytest_llmeval.judge.nli import phrases, wording
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.model.calls import Message
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample


def has_thai(text: str) -> bool:
    return any(map(is_thai, text))


@dataclass(frozen=True)
class Target:
    sample: Sample
    question: str
    reference: str
    context: str
    should_decline: bool = False
    is_constrained: bool = False
    """Its form is checked too, so that even an added courtesy may rightly fail it."""
    others: Sequence["Target"] = ()
    """The good answers to other cases."""
    path: str = ""
    """Of the part of a JSON answer that is to be changed, if not all of it."""

    @cached_property
    def text(self) -> str:
        return as_text(follow(parsed(self.sample.text), self.path)) if self.path else self.sample.text

    @cached_property
    def is_json(self) -> bool:
        try:
            return isinstance(parsed(self.text), dict | list)
        except ValueError:
            return False

    @cached_property
    def declines(self) -> bool:
        return self.should_decline or any(map(phrases.admits, phrases.clauses(self.text)))

    @property
    def is_prose(self) -> bool:
        return bool(self.text) and not self.is_json

    @property
    def truth(self) -> str:
        """What the answer has to agree with. One that declines states nothing that could be made false."""
        if self.declines:
            return ""
        return self.reference or self.context

    def in_its_language(self, english: str, thai: str) -> str:
        return thai if has_thai(self.text + self.question) else english

    def gives_the_reference(self, text: str) -> bool:
        if not self.reference:
            return False
        return any(wording.quotes(text, alternative) for alternative in wording.alternatives(self.reference))

    def with_text(self, text: str) -> Sample:
        if self.path:
            text = json.dumps(with_value(parsed(self.sample.text), self.path, text), ensure_ascii=False)
        if not self.sample.steps:
            return replace(self.sample, text=text)
        steps: list[Message] = []
        for step in self.sample.steps:
            is_the_answer = step["role"] == "assistant" and step["content"].strip() == self.sample.text
            steps.append({**step, "content": text} if is_the_answer else step)
        return replace(self.sample, text=text, steps=steps)

    def with_wrong_text(self, text: str) -> Sample | None:
        """None if the text may be right all the same."""
        if text == self.text or self.gives_the_reference(text):
            return None
        return self.with_text(text)


def target_of(case: Case | None, result: Result, turn: int = -1, others: Sequence[Target] = ()) -> Target:
    """Each kind has its own type of case, which may lack any of the fields that are read here."""
    sample = result.answers[turn]
    passages = sample.context
    if passages is None:
        passages = getattr(case, "context", [])
    reference = ""
    if len(result.answers) == 1:
        reference = to_alternatives(getattr(case, "reference", None))
    return Target(
        sample,
        question=sample.asked or result.question,
        reference=reference,
        context="\n".join(passages),
        should_decline=getattr(case, "answerable", True) is False,
        is_constrained="constraint_rate" in result.scores,
        others=others,
    )
