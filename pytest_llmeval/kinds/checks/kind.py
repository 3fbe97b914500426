"""One item for each case, model and prompt: does the answer, or the whole conversation, pass its checks?"""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import Field

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import digest
from pytest_llmeval.files.cells import as_text
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.kinds.base import Contents, Item, Kind
from pytest_llmeval.kinds.checks.case import ChecksCase
from pytest_llmeval.kinds.checks.prompts import read_prompts
from pytest_llmeval.kinds.checks.script import Script, lines_of
from pytest_llmeval.kinds.checks.simulation import USER
from pytest_llmeval.kinds.checks.toolbox import read_definitions, read_results
from pytest_llmeval.kinds.checks.verdict import check_samples
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.kinds.delivery import require_prompts_to_reach
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.prompt import Prompt, PromptKeys
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.metric import PASS_RATE, Metric
from pytest_llmeval.model.names import hashed
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.strict import OneOrMore
from pytest_llmeval.model.transcript import in_words


class ChecksConfig(SuiteConfig):
    prompts: OneOrMore[str | PromptKeys] = Field([], description="Templates over any column.")
    tool_definitions: Any = Field(None, description="The tools that a bare model is offered, or their file.")
    max_steps: int = Field(10, ge=1, le=100, description="Replies that a bare model may take over one turn.")

    def columns_in_prompts(self, place: Place) -> set[str]:
        columns: set[str] = set()
        for prompt in read_prompts(self.prompts, place):
            columns.update(prompt.columns)
        return columns

    def prompts_in_full(self, place: Place) -> list[Json]:
        prompts = read_prompts(self.prompts, place)
        return [prompt.as_written() for prompt in prompts if prompt.name]

    def renamed_prompts(self) -> dict[str, str]:
        renamed = {}
        for entry in self.prompts:
            if isinstance(entry, PromptKeys) and entry.was:
                renamed[entry.was] = entry.name
        return renamed


class Checks(Kind[ChecksConfig, ChecksCase]):
    config_type = ChecksConfig
    case_type = ChecksCase
    judgements = (USER,)
    runs_checks = True

    def metrics(self) -> list[Metric]:
        return [Metric(PASS_RATE, is_rate=True, is_verdict=True, has_tries=True)]

    async def evaluate(self, item: Item, evaluation: Evaluation) -> None:
        case: ChecksCase = item.case
        script: Script = item.detail
        result = evaluation.result
        result.provenance.inputs = case.hashes_of(sorted(script.lines.prompt.columns))
        if case.reference is not None:
            result.evidence["reference"] = as_text(case.reference)
        samples = await script.play(item.model, case, evaluation)
        await check_samples(case, script, samples, evaluation)

    def overrule(self, result: Result, good: bool) -> None:
        """A conversation that was never finished stays a miss."""
        is_unfinished = result.is_unfinished or any(answer.finish == "steps" for answer in result.answers)
        super().overrule(result, good and not is_unfinished)

    def judgements_needed(self, cases: Sequence[ChecksCase]) -> Sequence[Judgement]:
        return (USER,) if any(case.simulate for case in cases) else ()

    def items(self, suite: Contents) -> Iterator[Item]:
        prompts = read_prompts(self.config.prompts, suite.place)
        for model in suite.models.values():
            require_prompts_to_reach(model, prompts, rewords_question=True)
        try:
            shared_tools = read_definitions(self.config.tool_definitions, suite.place.folder)
        except ValueError as error:
            raise ConfigError(f"{suite.place / 'tool_definitions'}: {error}.") from None
        for case in suite.cases:
            scripts = self._scripts(case, prompts, shared_tools, suite)
            for repeat in range(self.config.repeats):
                for label in suite.models:
                    for script in scripts:
                        item = Item.of_case(case, label, (), repeat, script.lines.prompt.name)
                        item.detail = script
                        yield item

    def prompt_texts(self, suite: Contents) -> dict[str, str]:
        prompts = read_prompts(self.config.prompts, suite.place)
        texts = {prompt.name: in_words(prompt.messages) for prompt in prompts if prompt.name}
        if tools := read_definitions(self.config.tool_definitions, suite.place.folder):
            texts["tool_definitions"] = hashed(digest(tools))
        return texts

    def _scripts(
        self, case: ChecksCase, prompts: list[Prompt], shared_tools: list[Json], suite: Contents
    ) -> list[Script]:
        """One for each prompt."""
        is_sent = any(model.takes_prompts for model in suite.models.values())
        try:
            by_prompt = [lines_of(prompt, case, is_sent) for prompt in prompts]
            tools = read_definitions(case.tool_definitions, suite.place.folder) or shared_tools
            results = read_results(case.tool_results)
        except ValueError as error:
            raise ConfigError(f"{case.loaded_row.where}: {error}.") from None
        checks = suite.checks.by_case[case.id]
        return [Script(lines, tools, results, self.config.max_steps, checks) for lines in by_prompt]
