"""One item for each prompt and model: how many of the response's facts does a search support?"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Self

from pydantic import Field, PositiveInt

from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.results import Result
from pytest_llmeval.core.text import shorten
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.kinds.base import Item, Kind
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.metrics import COUNT, Metric
from pytest_llmeval.kinds.safe.judgements import ABSTENTION, EXTRACT, QUERY, RELEVANCE, REVISE, SPLIT, SUPPORT
from pytest_llmeval.kinds.safe.pipeline import Fact, FactChecker, Method
from pytest_llmeval.suite.cases import Case
from pytest_llmeval.suite.config import Share, SuiteConfig
from pytest_llmeval.suite.fields import Text
from pytest_llmeval.suite.validation import OneOrMore

_COUNTED = ("supported", "not_supported", "irrelevant")
_FACTS_SHOWN = 10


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
        if not self.topic and (named := re.fullmatch(r"longfact-(?:objects|concepts)_(.+)", path.stem)):
            self.topic = named[1]
        return self


def f1_at(k: int, supported: int, not_supported: int) -> float:
    if not supported:
        return 0.0
    precision, recall = supported / (supported + not_supported), min(supported / k, 1)
    return 2 * precision * recall / (precision + recall)


class Safe(Kind[SafeConfig, SafeCase]):
    config_type = SafeConfig
    case_type = SafeCase
    judgements = (ABSTENTION, SPLIT, EXTRACT, REVISE, RELEVANCE, QUERY, SUPPORT)
    judging_keys = ("method", "k", "max_steps")
    uses_search = True

    def metrics(self) -> list[Metric]:
        return [
            *(Metric(f"f1_at_{k}") for k in self.config.k),
            Metric("precision", min_coverage=0.5),
            Metric("supported", COUNT),
            *(
                Metric(name, COUNT, lower_is_better=True)
                for name in ("not_supported", "irrelevant", "contradicted", "unrated")
            ),
            Metric("abstention_rate", is_rate=True, lower_is_better=True),
        ]

    def judgements_needed(self) -> Sequence[Judgement]:
        unused = (EXTRACT,) if self.config.method == "paper" else (SPLIT, REVISE)
        return [judgement for judgement in self.judgements if judgement not in unused]

    async def evaluate(self, item: Item, evaluation: Evaluation) -> None:
        case: SafeCase = item.case
        asked = "\n\n".join(filter(None, (case.question, self.config.instructions)))
        answer = await evaluation.answer(item.model, case, [{"role": "user", "content": asked}])
        evaluation.result.evidence["truncated"] = answer.finish == "length"
        await self.check_text(evaluation, case.question, answer.text, answer.finish == "length")

    async def check_text(self, evaluation: Evaluation, question: str, text: str, truncated: bool = False) -> None:
        result = evaluation.result
        abstained = not text.strip()
        if not abstained and question and not truncated:
            abstained = (await evaluation.grade(ABSTENTION, question=question, answer=text)).value == "abstained"
        result.scores["abstention_rate"] = float(abstained)
        checker = FactChecker(evaluation, self.config.method, self.config.max_steps)
        facts = [] if abstained else await checker.check(question, text)
        result.evidence["facts"] = [asdict(fact) for fact in facts]
        self._score(result, facts, abstained)

    def _score(self, result: Result, facts: list[Fact], abstained: bool) -> None:
        counts = Counter(str(fact.verdict) for fact in facts)
        supported, unsupported, unrated = counts["supported"], counts["not_supported"], counts["unrated"]
        result.scores["unrated"] = unrated
        rated = supported + unsupported
        if unrated:
            worst, best = (
                share / (rated + unrated) >= self.config.min_precision for share in (supported, supported + unrated)
            )
            if unrated > self.config.max_unscored * (rated + unrated) or worst != best:
                cause = next(fact.reason for fact in facts if fact.verdict == "unrated")
                raise Unscored(f"{unrated} of {rated + unrated} facts are unrated: {cause}")
        result.scores |= {name: counts[name] for name in _COUNTED}
        result.scores["contradicted"] = sum(fact.basis == "contradicted" for fact in facts)
        result.scores |= {f"f1_at_{k}": f1_at(k, supported, unsupported) for k in self.config.k}
        if not rated:
            result.scores.pop("precision", None)
            result.decide(False, "The model abstained." if abstained else "The response has no relevant fact to check.")
            return
        result.scores["precision"] = precision = supported / rated
        needed = self.config.min_precision
        headline = f"{supported} of {rated} facts are supported (precision {precision:.2f}; {needed:g} needed)."
        result.decide(precision >= needed, "\n".join([headline, *_unsupported(facts)]))


def _unsupported(facts: list[Fact]) -> Iterator[str]:
    failed = [fact for fact in facts if fact.verdict == "not_supported"]
    for fact in failed[:_FACTS_SHOWN]:
        yield f"- {fact.text} [{(fact.basis or '').replace('_', ' ')}] {shorten(fact.reason, 200)}"
        yield from (f"    {hit.url}: {shorten(hit.text, 160)}" for hit in fact.sources[:2])
    if len(failed) > _FACTS_SHOWN:
        yield f"- and {len(failed) - _FACTS_SHOWN} more, in the report"
