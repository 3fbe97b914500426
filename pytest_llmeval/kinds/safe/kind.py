"""One item for each prompt and model: how many of the response's facts does a search support?"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from pydantic import Field, PositiveInt

from pytest_llmeval.checks.fact_checker import Method
from pytest_llmeval.checks.factual import factual
from pytest_llmeval.files.fields import Text
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.prompts.facts import ABSTENTION, EXTRACT, QUERY, RELEVANCE, REVISE, SPLIT, SUPPORT
from pytest_llmeval.kinds.base import Contents, Item, Kind
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.config import Share, SuiteConfig
from pytest_llmeval.kinds.delivery import require_to_reach
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.model.metric import COUNT, Metric
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.strict import OneOrMore


class SafeConfig(SuiteConfig):
    method: Method = "fast"
    k: OneOrMore[PositiveInt] = Field([64, 178], min_length=1, description="Supported facts that make a full answer.")
    max_steps: int | None = Field(None, ge=1, le=50, description="Searches for one fact: 5 for `paper`, 2 for `fast`.")
    min_precision: Share = 0.8
    instructions: str = Field("", description="Added after every prompt, such as a request for detail.")


class SafeCase(Case):
    group_fields = ("topic",)
    balanced_by = "topic"

    topic: Text = ""

    def from_file(self, path: Path) -> Self:
        named = re.fullmatch(r"longfact-(?:objects|concepts)_(.+)", path.stem)
        if named and not self.topic:
            self.topic = named[1]
        return self


def f1_at(k: int, supported: int, not_supported: int) -> float:
    if not supported:
        return 0.0
    precision = supported / (supported + not_supported)
    recall = min(supported / k, 1)
    return 2 * precision * recall / (precision + recall)


class Safe(Kind[SafeConfig, SafeCase]):
    config_type = SafeConfig
    case_type = SafeCase
    judgements = (ABSTENTION, SPLIT, EXTRACT, REVISE, RELEVANCE, QUERY, SUPPORT)
    judging_keys = ("method", "k", "max_steps")
    uses_search = True

    def metrics(self) -> list[Metric]:
        metrics = [Metric(f"f1_at_{k}") for k in self.config.k]
        metrics.append(Metric("precision", min_coverage=0.5))
        metrics.append(Metric("supported", COUNT))
        for name in ("not_supported", "irrelevant", "contradicted", "unrated"):
            metrics.append(Metric(name, COUNT, lower_is_better=True, min_coverage=0.5, covered_by="precision"))
        metrics.append(Metric("abstention_rate", is_rate=True, lower_is_better=True))
        return metrics

    def judgements_needed(self, cases: Sequence[SafeCase]) -> Sequence[Judgement]:
        unused = (EXTRACT,) if self.config.method == "paper" else (SPLIT, REVISE)
        return [judgement for judgement in self.judgements if judgement not in unused]

    def for_suite(self, suite: Contents) -> Self:
        if self.config.instructions:
            for model in suite.models.values():
                require_to_reach(model, "`instructions`", str(suite.place / "instructions"))
        return self

    def prompt_texts(self, suite: Contents) -> dict[str, str]:
        return {"instructions": self.config.instructions}

    async def evaluate(self, item: Item, evaluation: Evaluation) -> None:
        case: SafeCase = item.case
        asked = case.question
        if self.config.instructions:
            asked += f"\n\n{self.config.instructions}"
        answer = await evaluation.answer(item.model, case, [{"role": "user", "content": asked}])
        evaluation.result.evidence["truncated"] = answer.finish == "length"
        await self.score(answer, case.question, evaluation, evaluation.result)

    async def score(self, sample: Sample, question: str, judge: Judging, result: Result) -> None:
        settings = self.config.model_dump(include={"method", "max_steps", "min_precision", "max_unscored"})
        try:
            score = await factual(sample, {**settings, "question": question}, judge)
        finally:
            if judge.unrated_facts is not None:  # these are known even of a response that cannot be scored
                result.scores["unrated"] = judge.unrated_facts
                result.scores["abstention_rate"] = 0.0
        result.scores.update(score.parts)
        supported = int(score.parts["supported"])
        not_supported = int(score.parts["not_supported"])
        for k in self.config.k:
            result.scores[f"f1_at_{k}"] = f1_at(k, supported, not_supported)
        if score.value is None:
            result.scores.pop("precision", None)
        else:
            result.scores["precision"] = score.value
        result.decide(score.passed, score.reason)
