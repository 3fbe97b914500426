"""Answers the `llmeval` fixture's calls, with the run's judge, cache and budget."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pytest_llmeval.calls.broker import Broker
from pytest_llmeval.checks.base import all_checks
from pytest_llmeval.checks.listing import read_checks, run_checks
from pytest_llmeval.core.errors import ConfigError, Unscored
from pytest_llmeval.core.secrets import redact
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.delivery import require_to_reach
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.turn import Turn
from pytest_llmeval.model.calls import Json, Message
from pytest_llmeval.model.own_tests import LISTED_CHECKS, AnswerOutcome, CheckOutcome
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.score import Finding, Score
from pytest_llmeval.model.transcript import in_words
from pytest_llmeval.providers.apps.returned import read_steps
from pytest_llmeval.search.base import SearchEngine
from pytest_llmeval.search.given import GivenPassages
from pytest_llmeval.suite.catalog import Catalog
from pytest_llmeval.suite.judges import seat_judges
from pytest_llmeval.suite.settings import SETTINGS_FILE
from pytest_llmeval.suite.suite import Suite

_USUAL_COLUMNS = {"question", "reference"}
_IF_RIGHT_TO_REFUSE = "Where a refusal is right, assert that it `abstains` instead"


class Checker:
    """Judges are seated on first use, since a test names no judgement until it runs."""

    def __init__(self, suite: Suite, catalog: Catalog, broker: Broker) -> None:
        self._suite = suite
        self._catalog = catalog
        self._broker = broker
        self._judges: dict[tuple[str, ...], Judge] = {}
        """By the names of the judgements that each was seated for."""
        self._cut_off: set[str] = set()
        """The answers that a model was stopped in. A test hands them back as plain text."""

    async def check(self, item: Item, name: str, inputs: Json) -> CheckOutcome:
        try:
            if name == LISTED_CHECKS:
                return await self._run_listed(item, inputs)
            return await self._run_one(item, name, inputs)
        except (Unscored, ConfigError) as failure:
            return CheckOutcome(name, inputs, error=redact(str(failure)))

    async def _run_one(self, item: Item, name: str, inputs: Json) -> CheckOutcome:
        check = all_checks()[name]
        search = self._search(inputs["context"]) if check.uses_search else None
        judging = Judging(self._judge(item, check.judgements), search)
        score = await check(self._sample(inputs["answer"]), inputs, judging)
        return _outcome(name, inputs, score, judging)._replace(is_judged=True)

    async def _run_listed(self, item: Item, inputs: Json) -> CheckOutcome:
        place = self._suite.place
        passages = inputs["context"]
        columns = {**inputs["columns"], "context": "\n\n".join(passages)}
        # A value that the test has worked out is no template, unless it passes columns to fill it from.
        is_literal = inputs["columns"].keys() <= _USUAL_COLUMNS
        entries = read_checks(inputs["checks"], str(place), place.folder, is_literal=is_literal)
        checks = [entry.filled(columns) for entry in entries]
        judgements: list[Judgement] = []
        for listed in checks:
            judgements += listed.check.judgements
        judging = Judging(self._judge(item, judgements))

        sample = replace(self._sample(inputs["answer"]), context=passages or None, steps=read_steps(inputs))
        if sample.steps is None and any(listed.check.reads_tools for listed in checks):
            raise Unscored("the answer does not say which tools were called. Pass `tool_calls` or `messages`")
        fields = {**inputs["columns"], "context": passages, "columns": columns}
        if sample.steps:
            fields["transcript"] = in_words(sample.exchange)
        score = _overall(await run_checks(checks, sample, fields, judging))
        is_partly_exact = not all(listed.check.judgements for listed in checks)
        outcome = _outcome(LISTED_CHECKS, inputs, score, judging)
        return outcome._replace(is_judged=judging.has_ruled, is_partly_exact=is_partly_exact)

    def _sample(self, answer: str) -> Sample:
        return Sample(answer, finish="length" if answer.strip() in self._cut_off else "stop")

    async def answer(self, item: Item, label: str, messages: list[Message]) -> AnswerOutcome:
        suite = self._suite
        question = messages[-1]["content"]
        try:
            provider = self._catalog.model(suite.settings.model(label, suite.place), "answer")
            if any(message["role"] == "system" for message in messages):
                require_to_reach(provider, "the system message", str(suite.place))
            evaluation = Evaluation(suite.blank_result(item), self._judge(item, ()), {label: provider})
            turn = Turn(question, keeps_steps=True)
            sample = await evaluation.answer(label, item.case or Case(question=question), messages, "", turn)
        except (Unscored, ConfigError) as failure:
            return AnswerOutcome(error=redact(str(failure)))
        if sample.finish == "length":
            self._cut_off.add(sample.text)
        else:
            self._cut_off.discard(sample.text)
        return AnswerOutcome(sample.text, sample.context, sample.steps)

    def _judge(self, item: Item, needed: Sequence[Judgement]) -> Judge:
        names = tuple(judgement.name for judgement in needed)
        if names not in self._judges:
            suite = self._suite
            judges = seat_judges(suite.settings, self._catalog, needed, str(suite.place), suite.judges.edition)
            panels = suite.judges.panels | judges.panels
            suite.judges = replace(judges, panels=panels, cheap=suite.judges.cheap | judges.cheap, version="")
            self._judges[names] = Judge(self._broker, judges)
        judge = self._judges[names]
        return judge.afresh(item.repeat) if self._suite.policy.is_further_try(item.repeat) else judge

    def _search(self, context: list[str]) -> SearchEngine[Any]:
        if context:
            return GivenPassages(context, self._suite.place)
        if self._suite.settings.search is None:
            raise ConfigError(
                f"there is no evidence to check facts by. Pass `context`, or set `search` in {SETTINGS_FILE}"
            )
        if self._suite.search is None:
            self._suite.search = self._catalog.search(self._suite.settings.search)
        return self._suite.search


def _outcome(name: str, inputs: Json, score: Score, judging: Judging) -> CheckOutcome:
    return CheckOutcome(
        name,
        inputs,
        passed=score.passed,
        label=score.label,
        reason=score.reason,
        score=score.value,
        judge_version=judging.judge_version,
        served=judging.served,
        evidence=judging.evidence,
    )


def _overall(findings: Sequence[Finding]) -> Score:
    """One failure settles it, even if another check could not tell."""
    failures = [f"{finding.name}: {finding.reason}" for finding in findings if finding.passed is False]
    if failures:
        return Score(False, "fail", "\n".join(failures))
    for finding in findings:
        if finding.is_excused:
            continue
        if finding.is_left_out:
            raise Unscored(f"the answer states nothing, so {finding.name} has nothing to go by. {_IF_RIGHT_TO_REFUSE}")
        if finding.passed is None:
            raise Unscored(finding.reason)
    return Score(True, "pass", "Every check passed.")
