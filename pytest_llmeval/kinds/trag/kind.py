"""One item for each question, model and prompt: is the answer right, or an honest admission, and how good is it?"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

from pytest_llmeval.checks.grounded import context_recall, faithful
from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.text import fold, plural
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.prompts.answers import ANSWERABLE, RATING, UNANSWERABLE
from pytest_llmeval.kinds.base import Contents, Item, Kind
from pytest_llmeval.kinds.delivery import require_prompts_to_reach
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.prompt import Prompt
from pytest_llmeval.kinds.trag.case import Constraints, TragCase
from pytest_llmeval.kinds.trag.config import TragConfig
from pytest_llmeval.kinds.trag.grading import Grader, Task
from pytest_llmeval.kinds.trag.grounding import CONTEXT_RECALL, FAITHFULNESS, Ranking, notes_on
from pytest_llmeval.kinds.trag.prompts import OwnPrompt, read_prompts, require_to_fill
from pytest_llmeval.kinds.trag.relevance import Grades, relevant_ids, spelled_like
from pytest_llmeval.model.findings import Findings
from pytest_llmeval.model.metric import PASS_RATE, Metric
from pytest_llmeval.model.notice import Notice, note, warning
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.suite_run import SuiteRun

_ONE_TO_TEN = (1.0, 10.0)
_LONGEST_REFUSAL = 120
_REFUSAL = re.compile(
    r"ไม่มีข้อมูล|ไม่พบข้อมูล|ไม่ทราบ|ไม่ได้ระบุ|ตอบไม่ได้|ไม่สามารถตอบ|^(n/a|-|unknown|unanswerable|no answer)\.?$"
    r"|\bi (do not|don't) (know|have)|no information|not (mentioned|stated) in|cannot be answered"
)


class Trag(Kind[TragConfig, TragCase]):
    """Its state says whether any case has relevant ids."""

    config_type = TragConfig
    case_type = TragCase
    judgements = (ANSWERABLE, UNANSWERABLE, RATING)
    judging_keys = ("rating", "constraints")

    def __init__(self, config: TragConfig, state: Any = None, relevant: Mapping[str, Grades] | None = None) -> None:
        """`relevant` is by the case's id. Summing up a stored run does not need it."""
        super().__init__(config, state)
        self._relevant = relevant or {}
        self._measures_faithfulness = any(metric.name in config.asked_for for metric in FAITHFULNESS)
        self._measures_recall = CONTEXT_RECALL.name in config.asked_for
        self._ranking = Ranking(config.cutoffs, config.min_grade, config.asked_for)
        self._grader = Grader(self._ranking, config.rating, self._measures_faithfulness)

    def metrics(self) -> list[Metric]:
        metrics = [
            Metric("answerable_accuracy", is_rate=True, is_verdict=True, is_blamed=True, ranks_prompts=True),
            Metric("unanswerable_accuracy", is_rate=True, is_verdict=True, ranks_prompts=True),
            Metric("over_refusal", is_rate=True, lower_is_better=True, is_blamed=True),
            Metric("constraint_rate", is_rate=True, is_judged=False),
        ]
        if self.config.rating:
            metrics.insert(0, Metric("judge_rating", _ONE_TO_TEN, is_blamed=True, ranks_prompts=True))
            metrics += [Metric(name, _ONE_TO_TEN) for name in RATING.sub_ratings]
        if self._measures_faithfulness:
            metrics += FAITHFULNESS
        if self._measures_recall:
            metrics.append(CONTEXT_RECALL)
        if self.state:
            metrics += [Metric(name, is_judged=False) for name in self._ranking.names]
        featured = {*self.config.measure, f"recall_at_{self._ranking.cutoffs[0]}"}
        return [replace(metric, is_featured=metric.name in featured) for metric in metrics]

    async def evaluate(self, item: Item, evaluation: Evaluation) -> None:
        await self._grader.evaluate(item, evaluation)

    def judgements_needed(self, cases: Sequence[TragCase]) -> Sequence[Judgement]:
        needed = [ANSWERABLE, UNANSWERABLE]
        if self.config.rating:
            needed.append(RATING)
        if self._measures_faithfulness:
            needed += faithful.judgements
        if self._measures_recall:
            needed += context_recall.judgements
        return needed

    def for_suite(self, suite: Contents) -> Self:
        suite.notices += _case_notices(suite.cases)
        relevant = relevant_ids(suite.cases, self.config.qrels, suite.place / "qrels", suite.notices.append)
        needing_ids = self.config.asked_for.intersection(self._ranking.names)
        if needing_ids and not relevant:
            raise ConfigError(
                f"{suite.place}: {min(needing_ids)} needs cases with `relevant_ids`, or `qrels`. Add either."
            )
        kind = type(self)(self.config, True if relevant else None, relevant)
        known = [metric.name for metric in (*kind.metrics(), *FAITHFULNESS, CONTEXT_RECALL)] + self._ranking.names
        for name in self.config.measure:
            if name not in known:
                raise ConfigError(f"{suite.place / 'measure'}: unknown metric '{name}'. {nearest(name, known)}")
        return kind

    def items(self, suite: Contents) -> Iterator[Item]:
        prompts_by_model = self._prompts_by_model(suite)
        if self._tests_prompts():
            for label, prompts in prompts_by_model.items():
                require_prompts_to_reach(suite.models[label], prompts, rewords_question=False)
        for prompt in {prompt.name: prompt for prompts in prompts_by_model.values() for prompt in prompts}.values():
            require_to_fill(prompt, suite.cases)
        for case in suite.cases:
            constraints = self.config.constraints.overridden_by(case.constraints)
            grades = self._relevant.get(case.id)
            of_answer = self._metrics_of_answer(case, constraints)
            for repeat in range(self.config.repeats):
                for label, prompts in prompts_by_model.items():
                    metrics = of_answer
                    if grades and not suite.models[label].takes_prompts:  # a bare model retrieves nothing
                        metrics += tuple(self._ranking.names)
                    for prompt in prompts:
                        item = Item.of_case(case, label, metrics, repeat, prompt.name)
                        item.detail = Task(prompt, constraints, grades)
                        yield item

    def prompt_texts(self, suite: Contents) -> dict[str, str]:
        texts = {}
        for prompts in self._prompts_by_model(suite).values():
            for prompt in prompts:
                texts[prompt.name or ""] = "\n\n".join(message["content"] for message in prompt.messages).strip()
        return texts

    def revise(self, pair: Pair) -> None:
        """With several relevant passages, the one that it has lost may be the one that it needed."""
        result = pair.now
        before = pair.before
        if not (result.blame and before and before.answers and before.outcome == "good"):
            return
        lost = set(before.answers[0].context_ids or ()) - set(result.answers[0].context_ids or ())
        grades = spelled_like(lost, result.grades or {})
        lost_relevant = any(grade >= self.config.min_grade for passage, grade in grades.items() if passage in lost)
        if lost_relevant and not result.scores.get(CONTEXT_RECALL.name):
            result.blame = "retrieval"

    def overrule(self, result: Result, good: bool) -> None:
        """The label is about correctness alone, so an answer that fails on another count still fails."""
        super().overrule(result, good)
        scores = result.scores
        if good and "over_refusal" in scores:
            scores["over_refusal"] = 0.0
            result.blame = None
        if scores.get("hallucination_rate") or scores.get("constraint_rate") == 0 or scores.get(PASS_RATE) == 0:
            result.outcome = "bad"

    def findings(self, run: SuiteRun) -> Findings:
        results = [result for result in run.results if result.outcome != "skipped"]
        return Findings(notes=notes_on(results, self._measures_faithfulness))

    def _tests_prompts(self) -> bool:
        """One built-in prompt is only how a bare model is to be asked. It is neither the user's, nor compared."""
        entries = self.config.prompts or []
        return len(entries) > 1 or any(isinstance(entry, OwnPrompt) for entry in entries)

    def _prompts_by_model(self, suite: Contents) -> dict[str, list[Prompt]]:
        if self.config.prompts == []:
            raise ConfigError(f"{suite.place / 'prompts'}: the list of prompts is empty. Name one, or remove the key.")
        if self.config.prompts:
            return dict.fromkeys(suite.models, read_prompts(self.config.prompts, suite.place))
        prompts = {}
        for label, model in suite.models.items():
            is_bare = model.takes_prompts and not model.system
            prompts[label] = read_prompts(["strict", "helpful"] if is_bare else ["plain"], suite.place)
        return prompts

    def _metrics_of_answer(self, case: TragCase, constraints: Constraints) -> tuple[str, ...]:
        """All that apply to the case but those of retrieval, which depend on the model too."""
        is_constrained = bool(constraints.instructions())
        names = ["answerable_accuracy", "over_refusal"] if case.answerable else ["unanswerable_accuracy"]
        if self.config.rating:
            names += ["judge_rating", "rating_correctness", "rating_language"]
            if is_constrained:
                names.append("rating_constraints")
        if is_constrained:
            names.append("constraint_rate")
        if self._measures_faithfulness:
            names += [metric.name for metric in FAITHFULNESS]
        if self._measures_recall and case.answerable and case.reference:
            names.append(CONTEXT_RECALL.name)
        return tuple(names)


def _case_notices(cases: list[TragCase]) -> list[Notice]:
    answerable = [case for case in cases if case.answerable]
    counts = f"{plural(len(cases), 'case')}: {len(answerable):,} answerable, {len(cases) - len(answerable):,} not."
    notices = [note("cases", counts)]
    refusals = [case for case in answerable if _reads_like_refusal(case.reference)]
    if refusals:
        text = (
            f"{plural(len(refusals), 'answerable case')} with a reference that reads like a refusal "
            f"({refusals[0].id}: {refusals[0].reference}). If there is no answer, set `answerable` to false."
        )
        notices.append(warning("reference-refuses", text))
    bare = [case for case in answerable if not case.reference]
    if bare:
        text = f"{plural(len(bare), 'answerable case')} without a reference will be judged by the context alone."
        notices.append(note("judged-by-context", text))
    return notices


def _reads_like_refusal(reference: str) -> bool:
    return len(reference) < _LONGEST_REFUSAL and bool(_REFUSAL.search(fold(reference)))
