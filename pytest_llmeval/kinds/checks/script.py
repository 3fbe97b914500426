"""What a case says to a system under one prompt, and the holding of that conversation."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pytest_llmeval.files.template import names_in
from pytest_llmeval.kinds.checking import CaseChecks
from pytest_llmeval.kinds.checks.case import ChecksCase
from pytest_llmeval.kinds.checks.simulation import simulated
from pytest_llmeval.kinds.checks.toolbox import Scripted, playing
from pytest_llmeval.kinds.conversation import converse, scripted
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.prompt import Prompt, with_context
from pytest_llmeval.kinds.turn import Turn
from pytest_llmeval.model.calls import Json, Message
from pytest_llmeval.model.sample import Sample


@dataclass(slots=True)
class Lines:
    """A prompt, filled in for one case."""

    prompt: Prompt
    opening: list[Message]
    """The messages that come first."""
    said: list[str]
    """What the user then says, turn by turn. A simulated user goes on from there."""

    def places_context(self, passages: list[str]) -> bool:
        """Whether the prompt decides where the context goes: it words the question, or has the context already."""
        if self.prompt.asks or "context" in self.prompt.columns:
            return True
        written = "\n".join(message["content"] for message in self.opening)
        return bool(self.prompt.messages) and all(passage in written for passage in passages)


@dataclass(slots=True)
class Script:
    """The `detail` of an item."""

    lines: Lines
    tools: list[Json]
    tool_results: list[Scripted] | None
    max_steps: int
    checks: CaseChecks

    async def play(self, model: str, case: ChecksCase, evaluation: Evaluation) -> list[Sample]:
        """One sample for each turn."""
        is_bare = evaluation.models[model].takes_prompts
        opening = self.lines.opening
        said = self.lines.said
        if is_bare and case.context and said and not self.lines.places_context(case.context):
            said = [with_context(said[0], case.context), *said[1:]]

        def new_turn() -> Turn:
            """Each playing starts the scripted results afresh."""
            results = None if self.tool_results is None else playing(self.tool_results)
            tools = self.tools if is_bare else []
            return Turn(keeps_steps=True, tools=tools, results=results, max_steps=self.max_steps)

        if case.simulate:
            user = simulated(said, case.simulate, evaluation)
            return await converse(evaluation, model, case, opening, user, new_turn)
        if len(said) > 1:
            return await converse(evaluation, model, case, opening, scripted(said), new_turn)
        turn = replace(new_turn(), question=said[0], session=uuid.uuid4().hex)
        messages = [*opening, {"role": "user", "content": said[0]}]
        return [await evaluation.answer(model, case, messages, turn=turn)]


def lines_of(prompt: Prompt, case: ChecksCase, is_sent: bool) -> Lines:
    """`is_sent` says that some model needs words to answer, as an application may not. Raises ValueError."""
    columns = case.columns_for_templates()
    try:
        opening = prompt.opening(columns, case.history)
        if prompt.asks:
            return Lines(prompt, opening, _in_the_prompts_words(prompt, case, columns))
    except ValueError as error:
        raise ValueError(f"in the prompt at {prompt.where}, {error}") from None
    return Lines(prompt, opening, _in_the_cases_words(case, is_sent))


def _in_the_prompts_words(prompt: Prompt, case: ChecksCase, columns: Mapping[str, Any]) -> list[str]:
    if not case.turns:
        return [prompt.question(columns)]
    if "question" not in names_in(prompt.messages[-1]):
        raise ValueError("the case has `turns`, and the prompt has no {{question}} for them")
    return [prompt.question({**columns, "question": turn.user}) for turn in case.turns]


def _in_the_cases_words(case: ChecksCase, is_sent: bool) -> list[str]:
    if case.turns:
        return [turn.user for turn in case.turns]
    if case.question:
        return [case.question]
    if case.simulate:
        return []
    if is_sent:
        raise ValueError("it has no question. Add one, or `prompts` with a template over its columns")
    return [case.display_title() or case.id]
