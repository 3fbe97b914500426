"""One item for each case, model and prompt: does the answer, or the whole conversation, pass its checks?"""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic import Field

from pytest_llmeval.checks.base import CaseFields
from pytest_llmeval.checks.listing import run_checks
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import digest, plural
from pytest_llmeval.files.cells import unpacked
from pytest_llmeval.files.template import as_text, names_in
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.kinds.base import Contents, Item, Kind
from pytest_llmeval.kinds.checking import CaseChecks, fields_for_checks, record
from pytest_llmeval.kinds.checks.case import ChecksCase
from pytest_llmeval.kinds.checks.prompts import Prompt, PromptKeys, resolve_prompts
from pytest_llmeval.kinds.checks.simulation import USER, simulated
from pytest_llmeval.kinds.checks.toolbox import playing, read_definitions, read_results
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.kinds.conversation import converse, scripted, transcript_of
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.turn import Turn
from pytest_llmeval.model.calls import Message
from pytest_llmeval.model.metric import PASS_RATE, Metric
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.strict import OneOrMore
from pytest_llmeval.model.transcript import in_words

_PASS_RATE = Metric(PASS_RATE, is_rate=True, is_verdict=True, has_tries=True)


class ChecksConfig(SuiteConfig):
    prompts: OneOrMore[str | PromptKeys] = Field([], description="Templates over any column.")
    tool_definitions: Any = Field(None, description="The tools that a bare model is offered, or their file.")
    max_steps: int = Field(10, ge=1, le=100, description="Replies that a bare model may take over one turn.")

    def columns_in_prompts(self, place: Place) -> set[str]:
        return set(names_in([prompt.messages for prompt in resolve_prompts(self.prompts, place / "prompts")]))

    def renamed_prompts(self) -> dict[str, str]:
        return {each.was: each.name for each in self.prompts if isinstance(each, PromptKeys) and each.was}


class Checks(Kind[ChecksConfig, ChecksCase]):
    config_type = ChecksConfig
    case_type = ChecksCase
    judgements = (USER,)
    runs_checks = True

    def metrics(self) -> list[Metric]:
        return [_PASS_RATE]

    def judgements_needed(self, cases: Sequence[ChecksCase]) -> Sequence[Judgement]:
        return (USER,) if any(case.simulate for case in cases) else ()

    def prompt_texts(self, suite: Contents) -> dict[str, str]:
        prompts = resolve_prompts(self.config.prompts, suite.place / "prompts")
        return {prompt.name: in_words(prompt.messages) for prompt in prompts if prompt.name}

    def items(self, suite: Contents) -> Iterator[Item]:
        prompts = resolve_prompts(self.config.prompts, suite.place / "prompts")
        try:
            shared = read_definitions(self.config.tool_definitions, suite.place.folder)
        except ValueError as error:
            raise ConfigError(f"{suite.place / 'tool_definitions'}: {error}.") from None
        is_sent = any(model.takes_prompts for model in suite.models.values())
        for case in suite.cases:
            try:
                scripts = [(prompt, *self._script(prompt, case, is_sent)) for prompt in prompts]
                tools = read_definitions(case.tool_definitions, suite.place.folder) or shared
                results = read_results(case.tool_results)
            except ValueError as error:
                raise ConfigError(f"{case.loaded_row.where}: {error}.") from None
            for repeat in range(self.config.repeats):
                for label in suite.models:
                    for prompt, opening, said in scripts:
                        item = Item.of_case(case, label, (), repeat, prompt.name)
                        item.detail = prompt, opening, said, tools, results, suite.checks.of(case)
                        yield item

    def _script(self, prompt: Prompt, case: ChecksCase, is_sent: bool) -> tuple[list[Message], list[str]]:
        """The messages that come first, and what the user then says."""
        columns, said = case.template_values(), [turn.user for turn in case.turns]
        try:
            opening = prompt.opening(columns, case.history)
            if prompt.asks and said and "question" not in names_in(prompt.messages[-1]):
                raise ValueError("the case has `turns`, and the prompt has no {{question}} for them")
            if prompt.asks:
                return opening, [prompt.question({**columns, "question": each}) for each in said] or [
                    prompt.question(columns)
                ]
        except ValueError as error:
            raise ValueError(f"in the prompt at {prompt.where}, {error}") from None
        if not (said or case.question or case.simulate) and is_sent:
            raise ValueError("it has no question. Add one, or `prompts` with a template over its columns")
        return opening, said or ([case.display_title() or case.id] if case.question or not case.simulate else [])

    async def evaluate(self, item: Item, evaluation: Evaluation) -> None:
        case: ChecksCase = item.case
        prompt, opening, said, tools, results, checks = item.detail
        result, columns, provider = evaluation.result, case.template_values(), evaluation.models[item.model]
        result.provenance.inputs = {
            name: digest(as_text(columns.get(name)), length=6) for name in names_in(prompt.messages)
        }
        if case.reference is not None:
            result.evidence["reference"] = as_text(case.reference)
        if case.context and provider.takes_prompts and not prompt.messages and said:
            said = ["Context:\n{}\n\nQuestion: {}".format("\n\n".join(case.context), said[0]), *said[1:]]

        def usual() -> Turn:
            script = None if results is None else playing(results)
            return Turn(
                keeps_steps=True,
                tools=tools if provider.takes_prompts else [],
                results=script,
                max_steps=self.config.max_steps,
            )

        if len(said) == 1 and not case.simulate:
            turn = replace(usual(), question=said[0], session=uuid.uuid4().hex)
            samples = [
                await evaluation.answer(item.model, case, [*opening, {"role": "user", "content": said[0]}], "", turn)
            ]
        else:
            user = simulated(said, case.simulate, evaluation) if case.simulate else scripted(said)
            samples = await converse(evaluation, item.model, case, opening, user, usual)
        await self._check(case, checks, samples, evaluation)

    async def _check(self, case: ChecksCase, checks: CaseChecks, samples: list[Sample], evaluation: Evaluation) -> None:
        result, findings = evaluation.result, []
        for number, (own, sample) in enumerate(zip(checks.turns, samples, strict=False), 1):
            fields = _fields(case, samples[:number], number - 1)
            findings += [replace(each, turn=number) for each in await run_checks(own, sample, fields, evaluation)]
        whole = samples[0] if len(samples) == 1 else _as_one(samples)
        findings += await run_checks(checks.whole, whole, _fields(case, samples, None), evaluation)
        record(result, findings, is_whole_verdict=True)
        if any(each.check.reads_tools for each in checks.in_order()):
            result.reports_tool_calls = any(sample.steps is not None for sample in samples)
        if any(sample.finish == "steps" for sample in samples):
            result.scores[PASS_RATE] = 0.0
            ran_out = f"It was still calling tools after {plural(self.config.max_steps, 'step')}."
            result.decide(False, f"{ran_out}\n{result.reason}" if result.outcome == "bad" else ran_out)


def _as_one(samples: list[Sample]) -> Sample:
    """Checks on a whole conversation read all that the system said, retrieved and called."""
    passages = [each for sample in samples for each in sample.context or ()]
    steps = [each for sample in samples for each in sample.steps or ()]
    text = "\n\n".join(sample.text for sample in samples)
    return replace(samples[-1], text=text, steps=steps, context=passages or samples[-1].context)


def _fields(case: ChecksCase, samples: list[Sample], turn: int | None) -> CaseFields:
    last, reference = samples[-1], unpacked(case.reference)
    fields = fields_for_checks(case) | {"question": last.asked if turn is not None else samples[0].asked}
    if isinstance(reference, list) and len(reference) == len(case.turns) > 1:
        fields = {**fields, "reference": "\n\n".join(map(as_text, reference if turn is None else [reference[turn]]))}
    if turn is None and len(samples) > 1:
        fields = {**fields, "replies": [each.text for each in samples if each.text]}
    is_long = len(samples) > 1 or last.steps or case.history
    return {**fields, "transcript": in_words([*case.history, *transcript_of(samples)])} if is_long else fields
