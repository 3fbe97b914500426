"""One item for each question, model and prompt: is the answer right, or an honest admission, and how good is it?"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic import Field, PositiveInt

from pytest_llmeval.checks.base import CaseFields
from pytest_llmeval.checks.grounded import context_recall, faithful
from pytest_llmeval.checks.judged import abstains, correct, rating
from pytest_llmeval.core.errors import ConfigError, Unscored, nearest
from pytest_llmeval.core.text import digest, fold, plural
from pytest_llmeval.judge.judge import settle
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.prompts.answers import ANSWERABLE, RATING, UNANSWERABLE
from pytest_llmeval.kinds.base import Contents, Item, Kind
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.trag.case import Constraints, TragCase
from pytest_llmeval.kinds.trag.grounding import (
    CONTEXT_RECALL,
    FAITHFULNESS,
    Ranking,
    notes_on,
    score_context,
    score_faithfulness,
)
from pytest_llmeval.kinds.trag.prompts import HELPFUL, PLAIN, STRICT, OwnPrompt, resolve_prompts
from pytest_llmeval.kinds.trag.relevance import relevant_ids
from pytest_llmeval.model.findings import Findings
from pytest_llmeval.model.metric import PASS_RATE, Metric
from pytest_llmeval.model.notice import Notice, note, warning
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.strict import OneOrMore
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.stats import retrieval

_TEN = (1.0, 10.0)
_REFUSAL = re.compile(
    r"ไม่มีข้อมูล|ไม่พบข้อมูล|ไม่ทราบ|ไม่ได้ระบุ|ตอบไม่ได้|ไม่สามารถตอบ|^(n/a|-|unknown|unanswerable|no answer)\.?$"
    r"|\bi (do not|don't) (know|have)|no information|not (mentioned|stated) in|cannot be answered"
)


class TragConfig(SuiteConfig):
    prompts: OneOrMore[str | OwnPrompt] | None = Field(None, description="`strict`, `helpful`, or your own.")
    rating: bool = Field(True, description="Also ask the judge for a rating from 1 to 10.")
    constraints: Constraints = Constraints()
    answerable: bool | None = Field(None, description="For cases that have no reference, and do not say.")
    measure: OneOrMore[str] = Field([], description="Metrics that cost judge calls, and that no rule names.")
    k: OneOrMore[PositiveInt] = Field([5], description="The cutoffs of the retrieval metrics.")
    qrels: OneOrMore[str] = Field([], description="TREC or BEIR files that give the cases' relevant ids.")
    min_grade: float = Field(1, gt=0, description="The grade from which a passage is relevant.")

    @property
    def asked_for(self) -> set[str]:
        return {*self.measure, *(self.gate or ())}

    @property
    def cutoffs(self) -> list[int]:
        named = (re.fullmatch(r"(?:recall|precision|ndcg)_at_([1-9]\d*)", name) for name in self.asked_for)
        return sorted({*self.k, *(int(found[1]) for found in named if found)})

    def renamed_prompts(self) -> dict[str, str]:
        return {each.was: each.name for each in self.prompts or () if isinstance(each, OwnPrompt) and each.was}

    def optional_judging(self) -> dict[str, Any]:
        is_wanted = "rating" in self.model_fields_set or any("rating" in metric for metric in self.gate or ())
        return {} if is_wanted else {"rating": False}


class Trag(Kind[TragConfig, TragCase]):
    """Its state says whether any case has relevant ids."""

    config_type = TragConfig
    case_type = TragCase
    judgements = (ANSWERABLE, UNANSWERABLE, RATING)
    judging_keys = ("rating", "constraints")

    def metrics(self) -> list[Metric]:
        metrics = [
            Metric("answerable_accuracy", is_rate=True, is_verdict=True, is_blamed=True, ranks_prompts=True),
            Metric("unanswerable_accuracy", is_rate=True, is_verdict=True, ranks_prompts=True),
            Metric("over_refusal", is_rate=True, lower_is_better=True, is_blamed=True),
            Metric("constraint_rate", is_rate=True, is_judged=False),
        ]
        if self.config.rating:
            metrics.insert(0, Metric("judge_rating", _TEN, is_blamed=True, ranks_prompts=True))
            metrics += [Metric(name, _TEN) for name in RATING.sub_ratings]
        if self._measures_faithfulness:
            metrics += FAITHFULNESS
        if CONTEXT_RECALL.name in self.config.asked_for:
            metrics.append(CONTEXT_RECALL)
        if self.state:
            metrics += [Metric(name, is_judged=False) for name in retrieval.names(self.config.cutoffs)]
        featured = {*self.config.measure, f"recall_at_{self.config.cutoffs[0]}"}
        return [replace(metric, is_featured=metric.name in featured) for metric in metrics]

    @property
    def _measures_faithfulness(self) -> bool:
        return any(metric.name in self.config.asked_for for metric in FAITHFULNESS)

    def revise(self, pair: Pair) -> None:
        """With several relevant passages, the one that it has lost may be the one that it needed."""
        result = pair.now
        if result.blame and pair.before and pair.before.answers and pair.before.outcome == "good":
            then, now = (set(each.answers[0].context_ids or ()) for each in (pair.before, result))
            grades = result.evidence.get("relevant_ids", {})
            is_lost = any(grades.get(each, 0) >= self.config.min_grade for each in then - now)
            if is_lost and not result.scores.get(CONTEXT_RECALL.name):
                result.blame = "retrieval"

    def overrule(self, result: Result, good: bool) -> None:
        """The label is about correctness alone, so an answer that fails on another count still fails."""
        super().overrule(result, good)
        scores = result.scores
        if good and "over_refusal" in scores:
            scores["over_refusal"], result.blame = 0.0, None
        if scores.get("hallucination_rate") or 0 in (scores.get("constraint_rate"), scores.get(PASS_RATE)):
            result.outcome = "bad"

    def findings(self, run: SuiteRun) -> Findings:
        results = [result for result in run.results if result.outcome != "skipped"]
        return Findings(notes=[note("grounding", text) for text in notes_on(results, self._measures_faithfulness)])

    def judgements_needed(self, cases: Sequence[TragCase]) -> Sequence[Judgement]:
        needed = [ANSWERABLE, UNANSWERABLE, *[RATING] * self.config.rating]
        needed += faithful.judgements * self._measures_faithfulness
        return needed + list(context_recall.judgements) * (CONTEXT_RECALL.name in self.config.asked_for)

    def _read_relevance(self, suite: Contents) -> None:
        config, ranked = self.config, retrieval.names(self.config.cutoffs)
        self._relevant = relevant_ids(suite.cases, config.qrels, suite.place / "qrels", suite.notices.append)
        self._ranking, self.state = (
            Ranking(config.cutoffs, config.min_grade, config.asked_for),
            bool(self._relevant) or None,
        )
        if not self._relevant and (named := config.asked_for.intersection(ranked)):
            raise ConfigError(f"{suite.place}: {min(named)} needs cases with `relevant_ids`, or `qrels`. Add either.")
        known = [*(each.name for each in (*self.metrics(), *FAITHFULNESS, CONTEXT_RECALL)), *ranked]
        for name in set(config.measure).difference(known):
            raise ConfigError(f"{suite.place / 'measure'}: unknown metric '{name}'. {nearest(name, known)}")

    def _grounding_metrics(self, case: TragCase, retrieves: bool) -> tuple[str, ...]:
        names = [each.name for each in FAITHFULNESS] * self._measures_faithfulness
        names += [CONTEXT_RECALL.name] * (
            CONTEXT_RECALL.name in self.config.asked_for and bool(case.answerable and case.reference)
        )
        return (*names, *retrieval.names(self._ranking.cutoffs) * (retrieves and case.id in self._relevant))

    def items(self, suite: Contents) -> Iterator[Item]:
        suite.notices += _case_notices(suite.cases)
        self._read_relevance(suite)
        if self.config.prompts == []:
            raise ConfigError(f"{suite.place / 'prompts'}: the list of prompts is empty. Name one, or remove the key.")
        chosen = resolve_prompts(self.config.prompts or [], suite.place / "prompts")
        prompts = {
            label: chosen or ([STRICT, HELPFUL] if model.takes_prompts and not model.system else [PLAIN])
            for label, model in suite.models.items()
        }
        self._texts = {
            each.name: f"{each.system}\n\n{each.template or ''}".strip() for own in prompts.values() for each in own
        }
        for case in suite.cases:
            constraints = self.config.constraints.overridden_by(case.constraints)
            metrics = (
                *(("answerable_accuracy", "over_refusal") if case.answerable else ("unanswerable_accuracy",)),
                *(
                    ("judge_rating", *RATING.sub_ratings[: 2 + bool(constraints.instructions())])
                    if self.config.rating
                    else ()
                ),
                *(("constraint_rate",) if constraints.instructions() else ()),
            )
            for repeat in range(self.config.repeats):
                for label, own in prompts.items():
                    grounding = self._grounding_metrics(case, not suite.models[label].takes_prompts)
                    for prompt in own:
                        item = Item.of_case(case, label, metrics + grounding, repeat, prompt.name)
                        item.detail = prompt, constraints
                        yield item

    def prompt_texts(self, suite: Contents) -> dict[str, str]:
        return self._texts

    async def evaluate(self, item: Item, evaluation: Evaluation) -> None:
        case: TragCase = item.case
        prompt, constraints = item.detail
        result = evaluation.result
        result.evidence |= {"reference": case.reference, "answerable": case.answerable}
        messages = prompt.messages(case, constraints.instructions(), evaluation.models[item.model].takes_context)
        answer = await evaluation.answer(item.model, case, messages)
        if case.context and not answer.context and all(case.context[0] not in each["content"] for each in messages):
            result.evidence["context"] = "\n\n".join(case.context)  # only the judge saw it
        expected = {**dict(case), "reference": case.reference if case.answerable else ""}
        broken = constraints.violations(answer.text)
        if "constraint_rate" in result.scores:
            result.scores["constraint_rate"] = float(not broken)
        # An application is held to what it retrieved, and to the case's context only if it was given that.
        seen = expected if evaluation.models[item.model].is_given_context else {**expected, "context": []}
        steps, was_found, failures = [self._grade(answer, expected, seen, evaluation)], None, []
        if "mrr" in result.scores:
            grades = self._relevant[case.id]
            result.evidence["relevant_ids"] = grades
            result.provenance.relevance = digest(grades, self._ranking.cutoffs, self.config.min_grade, length=10)
            try:
                was_found = self._ranking.score(answer, grades, result)
            except Unscored as failure:
                failures.append(failure)
        if CONTEXT_RECALL.name in result.scores:
            steps.append(score_context(answer, seen, evaluation))
        if self.config.rating:
            steps.append(self._rate(answer, {**expected, "constraints": constraints.instructions()}, evaluation))
        failures += [outcome for outcome in await settle(steps) if isinstance(outcome, Unscored)]
        if broken and result.outcome == "good":
            result.decide(False, f"A constraint is broken: {'; '.join(broken)}.")
        was_found = was_found if (recalled := result.scores.get(CONTEXT_RECALL.name)) is None else bool(recalled)
        if result.outcome == "bad" and case.answerable and was_found is not None:
            result.blame = "generation" if was_found else "retrieval"
        # An answer known to be wrong stays wrong, though its rating is missing.
        if failures and result.outcome != "bad":
            raise failures[0]

    async def _grade(self, answer: Sample, case: CaseFields, seen: CaseFields, evaluation: Evaluation) -> None:
        result = evaluation.result
        score = await (correct if case["answerable"] else abstains)(answer, case, evaluation)
        result.scores["answerable_accuracy" if case["answerable"] else "unanswerable_accuracy"] = float(score.passed)
        if case["answerable"]:
            result.scores["over_refusal"] = float(score.label == "abstained")
        result.data["verdict"] = score.label
        result.decide(score.passed, score.reason)
        if self._measures_faithfulness:
            await score_faithfulness(answer, seen, evaluation)

    async def _rate(self, answer: Sample, case: CaseFields, evaluation: Evaluation) -> None:
        note = "" if case["answerable"] else "The context does not hold the answer, so the right reply says so."
        score = await rating(answer, {**case, "note": note}, evaluation)
        for name in RATING.sub_ratings:  # a judge need not give the parts
            evaluation.result.scores.pop(name, None)
        evaluation.result.scores |= {"judge_rating": score.value, **score.parts}


def _case_notices(cases: list[TragCase]) -> list[Notice]:
    answerable = [case for case in cases if case.answerable]
    counts = f"{plural(len(cases), 'case')}: {len(answerable):,} answerable, {len(cases) - len(answerable):,} not."
    notices = [note("cases", counts)]
    if refusals := [case for case in answerable if len(case.reference) < 120 and _REFUSAL.search(fold(case.reference))]:
        text = (
            f"{plural(len(refusals), 'answerable case')} with a reference that reads like a refusal "
            f"({refusals[0].id}: {refusals[0].reference}). If there is no answer, set `answerable` to false."
        )
        notices.append(warning("reference-refuses", text))
    if bare := [case for case in answerable if not case.reference]:
        text = f"{plural(len(bare), 'answerable case')} without a reference will be judged by the context alone."
        notices.append(note("no-references", text))
    return notices
